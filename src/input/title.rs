//! Lines such as "Sample Input", which are copied along with the data.

use super::sheet::glyph_count;
use super::{Once, Reader, fields, table};
use crate::budget::Stop;
use crate::diagnostic::words::clip;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Form, Item, MapRead, Part, Token};

const MOST_LINES: usize = 3;

/// The word with which a form must begin, if a pattern gives one.
fn first_text(form: &Form) -> Option<&str> {
    match form {
        Form::Pattern(parts) if let Some(Part::Text(text)) = parts.first() => text.split_whitespace().next(),
        _ => first_text(form.item()?),
    }
}

impl Reader<'_> {
    /// `first` is what the input begins with; `None` for the number of cases.
    pub(super) fn skip_title(&mut self, first: Option<&Item>) -> Result<(), Stop> {
        for _ in 0..MOST_LINES {
            let start = self.scanner.cursor;
            if self.is_literal_next()? && !self.is_sep_line_next()? {
                break;
            }
            let Some(word) = self.scanner.word(true, true)? else { break };
            let line = word.through(self.scanner.rest_of_line()?);
            let word = self.scanner.text(word).into_owned();
            let text = self.scanner.text(line).into_owned();
            if !self.is_title(&word, &text, first)? {
                self.scanner.rewind(start);
                break;
            }
            let message = format!("`{}` was taken for a title, and skipped", clip(text.trim(), 40));
            let warning = Diagnostic::warning(Code::InputAllowance, message)
                .label_if(self.scanner.excerpt(line), "not data")
                .advise("remove the line");
            self.warn(Once::Title, warning)?;
        }
        Ok(())
    }

    fn is_sep_line_next(&mut self) -> Result<bool, Stop> {
        let start = self.scanner.cursor;
        self.scanner.skip_space(true)?;
        let is_next = self.scanner.is_next(0, "sep=")?;
        self.scanner.rewind(start);
        Ok(is_next)
    }

    /// `word` is the first of `line`. The cursor is at the line's end.
    fn is_title(&mut self, word: &str, line: &str, first: Option<&Item>) -> Result<bool, Stop> {
        if let Some(Item::Map(map)) = first {
            let is_fence = line.starts_with("```") && self.is_punctuation('`', map);
            // Excel's way to name the separator.
            let is_sep_line = matches!(line.trim_end(), "sep=," | "sep=;" | "sep=");
            if is_fence || is_sep_line {
                return Ok(true);
            }
        }
        if !self.is_prose(line, first) {
            return Ok(false);
        }
        if self.reads_lists && !self.is_typed && line.to_lowercase().contains("input") && self.is_literal_next()? {
            return Ok(true);
        }
        Ok(!self.could_begin_with(word, first) && !self.is_first_row(line, first)?)
    }

    fn is_prose(&self, line: &str, first: Option<&Item>) -> bool {
        // Before a number, letters can be nothing but a title; before a grid, only those that no tile has.
        let is_data = |c: char| matches!(first, Some(Item::Map(map)) if map.token == Token::Glyph) && self.is_glyph(c);
        let foreign = line.chars().filter(|&c| (c.is_alphabetic() || c == '`') && !is_data(c)).count();
        let all = line.chars().filter(|&c| c.is_alphanumeric() || is_data(c) && c != ' ').count();
        foreign >= 2 && line.len() < 200 && 2 * foreign >= all
    }

    fn could_begin_with(&self, word: &str, first: Option<&Item>) -> bool {
        match first {
            Some(Item::Words(words, _)) => words.first().is_none_or(|expected| expected.eq_ignore_ascii_case(word)),
            Some(Item::Map(map)) if map.token == Token::Glyph => !self.knows_cells(map),
            Some(Item::Field(_, field)) if let Some(text) = first_text(&field.form) => {
                let (word, text) = (word.to_lowercase(), text.to_lowercase());
                word.starts_with(&text) || text.starts_with(&word)
            }
            Some(Item::Field(_, field)) if fields::begins_with_text(&field.form) => true,
            _ => word.chars().any(|c| c.is_ascii_digit()),
        }
    }

    /// Whether a line that reads like prose has the shape of the grid's rows. The cursor is at its end.
    fn is_first_row(&mut self, line: &str, first: Option<&Item>) -> Result<bool, Stop> {
        let Some(Item::Map(map)) = first else { return Ok(false) };
        let mut below = Vec::new();
        if !self.is_typed {
            below = self.scanner.peek_lines(2 * MOST_LINES + 2, |_| false)?;
        }
        let is_set_apart = below.get(1).is_some_and(|next| table::words(next).next().is_none());
        let has_a_cell = self.has_a_cell(line, map);
        let Some(row) = below.iter().find(|line| table::words(line).next().is_some() && !self.is_prose(line, first))
        else {
            // Nothing below is any more of a row than this.
            return Ok(has_a_cell && !self.is_typed);
        };
        let numbers = table::words(line).filter(|word| fields::parse_int(word).is_ok()).count();
        if map.token == Token::Int && numbers > 1 && numbers == table::words(row).count() {
            return Ok(true);
        }
        let is_as_wide = self.outline(row, map) == self.outline(line, map);
        // Words above numbers head their columns.
        let may_be_row = has_a_cell || map.token == Token::Glyph && !is_set_apart && self.outline(line, map).0 == 1;
        Ok(is_as_wide && may_be_row)
    }

    fn has_a_cell(&self, line: &str, map: &MapRead) -> bool {
        match map.token {
            Token::Int => table::words(line).any(|word| fields::parse_int(word).is_ok()),
            Token::Digit => line.contains(|c: char| c.is_ascii_digit()),
            _ => {
                let is_tile = |c: char| self.is_glyph(c) || self.in_other_case(c).is_some();
                let mut signs = line.chars().filter(|&c| !table::is_space(c));
                signs.clone().all(is_tile) || signs.any(|c| self.is_glyph(c) && !c.is_alphabetic())
            }
        }
    }

    /// How many words a line has, and for a grid of glyphs or digits how many characters.
    fn outline(&self, line: &str, map: &MapRead) -> (usize, usize) {
        match map.token {
            Token::Int => (table::words(line).count(), 0),
            Token::Glyph if self.is_glyph(' ') => (1, glyph_count(line.trim_matches(table::is_space))),
            _ => (table::words(line).count(), table::words(line).map(glyph_count).sum()),
        }
    }
}

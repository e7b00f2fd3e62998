//! Grids that a spreadsheet or a program wrote: separators, empty cells, padding, quotes and brackets.

use std::ops::Range;

use super::rows::Rows;
use super::scanner::Piece;
use super::table::{self, CLOSERS, Gap, OPENERS, SEPARATORS, TableRow};
use super::{Once, Reader};
use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{MapRead, Token};
use crate::value::is_glyph_modifier;

/// How many of its first rows show how a grid is laid out.
const SAMPLE_ROWS: usize = 64;

/// The layout of a grid that has no size to hold its rows to.
pub struct Sheet {
    pub separator: char,
    /// The columns that hold values. Empty ones around them are a margin.
    columns: Range<usize>,
}

impl Reader<'_> {
    /// Whether the digits or the tiles say what a cell of this map may be.
    pub(super) fn knows_cells(&self, map: &MapRead) -> bool {
        map.token != Token::Glyph || map.is_grid && !self.program.tiles.is_empty()
    }

    /// Whether `sign` can stand between or around the cells of a map, since the spec does not name it as a glyph.
    pub(super) fn is_punctuation(&self, sign: char, map: &MapRead) -> bool {
        match map.token {
            Token::Glyph if self.knows_cells(map) => !self.is_glyph(sign),
            Token::Glyph => !self.quoted_signs.get_or_init(|| quoted_signs(&self.program.source.text)).contains(&sign),
            _ => true,
        }
    }

    fn separator_of(&self, line: &str, map: &MapRead) -> Option<char> {
        let comma = line.chars().find(|sign| SEPARATORS.contains(sign) && self.is_punctuation(*sign, map));
        comma.or(line.contains('\t').then_some('\t'))
    }

    /// Looks over the rows ahead, to see whether they are a table. The cursor is at the start of the first.
    pub(super) fn survey(&mut self, map: &MapRead) -> Result<Option<Sheet>, Stop> {
        if self.scanner.is_line_plain()? && !self.scanner.is_at(b"\"") {
            return Ok(None);
        }
        let ends_grid = |line: &str| table::is_blank(line) || line.trim_start().starts_with("```");
        let mut lines = self.scanner.peek_lines(SAMPLE_ROWS, ends_grid)?;
        let is_empty = |line: &str| ends_grid(line) || table::is_padding(line) && self.knows_cells(map);
        lines.retain(|line| !is_empty(line));
        let is_quoted = |line: &String| !line.contains(SEPARATORS) && table::unquoted(line.trim()) != line.trim();
        if !lines.iter().any(|line| line.contains('\t')) && lines.iter().all(is_quoted) {
            return Ok(Some(Sheet { separator: ',', columns: 0..1 }));
        }
        let Some(separator) = lines.first().and_then(|first| self.separator_of(first, map)) else { return Ok(None) };
        let rows: Vec<TableRow> = lines.iter().map(|line| TableRow::new(line, separator)).collect();
        let is_table = match separator {
            '\t' => holds_single_cells(&rows, map) && !table::is_aligned_with_tabs(&lines),
            _ => self.knows_cells(map) || self.is_table_of_glyphs(&lines, &rows, map),
        };
        let columns = rows.iter().filter_map(TableRow::extent).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let (true, Some(columns)) = (is_table, columns) else { return Ok(None) };
        let has_margin = columns.start > 0 || rows.iter().all(|row| row.cell_count() > columns.end);
        if has_margin && separator != '\t' && columns.len() > 1 {
            let first = self.scanner.peek_whole_line()?;
            self.allow_padding(first)?;
        }
        Ok(Some(Sheet { separator, columns }))
    }

    /// With no tiles any sign may be a cell, so commas separate only if every row bears that out.
    fn is_table_of_glyphs(&self, lines: &[String], rows: &[TableRow], map: &MapRead) -> bool {
        let is_list = |line: &String| {
            let line = line.trim_matches(table::is_space).trim_end_matches(SEPARATORS);
            line.starts_with(|sign| OPENERS.contains(&sign) && self.is_punctuation(sign, map))
                && line.ends_with(CLOSERS)
        };
        let is_numbers = |row: &TableRow| row.values().all(|value| value.parse::<f64>().is_ok());
        let are_all_split = rows.iter().all(|row| row.cell_count() > 1);
        lines.iter().all(is_list) || are_all_split && (holds_single_cells(rows, map) || rows.iter().all(is_numbers))
    }

    /// Refuses the line at the cursor if it has an empty cell, or numbers that its separators would split.
    pub(super) fn vet_line(&mut self, rows: &Rows) -> Result<(), Stop> {
        if rows.is_by_line || self.scanner.is_line_plain()? {
            return Ok(());
        }
        let line = self.scanner.peek_whole_line()?;
        let text = self.scanner.text(line);
        if let Some((column, at)) = self.empty_cell_in(&text, rows) {
            let place = line.part(at, 0);
            return Err(self.empty_cell(place, Some(column)).label(rows.map.span, "read here").into());
        }
        if rows.map.token == Token::Int
            && let Some(mixed) = table::mixed_gaps(&text)
            // A size holds white space to one reading.
            && (rows.shape.is_none() || mixed.inside == Gap::Comma || mixed.between == Gap::Semicolon)
        {
            let (between, inside) = (mixed.between.name(), mixed.inside.name());
            let message =
                format!("the row on line {} has both {between} and {inside} in it", self.scanner.line_of(line));
            let help = format!(
                "the {inside} may mark decimals or group thousands; write whole numbers in digits alone, with one kind of separator"
            );
            let diagnostic = Diagnostic::error(Code::InputMismatch, message)
                .label_if(self.scanner.excerpt(line.part(mixed.at, 0)), "inside a number, or between two?");
            return Err(diagnostic.label(rows.map.span, "read here").advise(help).into());
        }
        Ok(())
    }

    fn empty_cell_in(&self, line: &str, rows: &Rows) -> Option<(usize, usize)> {
        let Some(shape) = rows.shape else {
            let sheet = rows.sheet.as_ref()?;
            let row = TableRow::new(line, sheet.separator);
            let is_one_word = rows.map.token != Token::Int && sheet.columns.len() == 1;
            return if is_one_word { None } else { row.first_empty(sheet.columns.clone()) };
        };
        let cols = shape.cols as usize;
        let row = TableRow::new(line, self.separator_of(line, rows.map)?);
        let is_a_row_of_glyphs =
            !self.knows_cells(rows.map) && line.trim().chars().count() == cols && !line.contains('\t');
        let is_short = row.values().count() < cols && row.cell_count() >= cols;
        if is_short && !is_a_row_of_glyphs && holds_single_cells(std::slice::from_ref(&row), rows.map) {
            return row.first_empty(0..cols);
        }
        None
    }

    /// `column` counts from 0.
    pub(super) fn empty_cell(&self, place: Piece, column: Option<usize>) -> Diagnostic {
        let column = column.map_or(String::new(), |column| format!(", in column {}", column + 1));
        Diagnostic::error(
            Code::InputMismatch,
            format!("line {} has an empty cell{column}", self.scanner.line_of(place)),
        )
        .label_if(self.scanner.excerpt(place), "no value here")
        .advise("give every cell a value; leaving one out would shift those after it")
    }

    /// Skips the empty cells with which a sheet fills its lines out to one width, and whole lines of them.
    pub(super) fn skip_padding(&mut self) -> Result<(), Stop> {
        loop {
            let start = self.scanner.cursor;
            let may_be_padding = self.scanner.skip_space(true)? && self.scanner.is_rest_of_line_among(b",;\" \t")?;
            if !may_be_padding {
                self.scanner.rewind(start);
                return Ok(());
            }
            let rest = self.scanner.rest_of_line()?;
            let text = self.scanner.text(rest);
            if !table::is_padding(&text) || text.chars().any(|sign| !table::is_space(sign) && self.is_glyph(sign)) {
                self.scanner.rewind(start);
                return Ok(());
            }
            self.allow_padding(rest)?;
        }
    }

    fn allow_padding(&mut self, place: Piece) -> Result<(), Stop> {
        let warning = Diagnostic::warning(Code::InputAllowance, "empty cells around the data were skipped")
            .label_if(self.scanner.excerpt(place), "the first")
            .advise("a spreadsheet pads its lines so; if these are cells of the grid, give them values");
        self.warn(Once::Padding, warning)
    }

    /// The glyphs of a word such as `A,.,#`, `"A",` or `[0,1],`. `None` if it is not punctuated so.
    pub(super) fn punctuated_glyphs(&self, word: &str, map: &MapRead) -> Option<Vec<char>> {
        let is_one_of = |signs: [char; 3]| move |sign: char| signs.contains(&sign) && self.is_punctuation(sign, map);
        let inner = word.trim_end_matches(is_one_of(SEPARATORS));
        let inner = inner.trim_start_matches(is_one_of(OPENERS)).trim_end_matches(is_one_of(CLOSERS));
        let cells = inner.split(is_one_of(SEPARATORS));
        let cells = cells.map(|cell| if self.is_punctuation('"', map) { table::unquoted(cell) } else { cell });
        let cells: Vec<&str> = cells.filter(|cell| !cell.is_empty()).collect();
        // A sheet of one column holds a whole row in each cell.
        let is_whole_row = cells.len() == 1 && !word.contains(is_one_of(OPENERS)) && !word.contains(is_one_of(CLOSERS));
        let is_row = is_whole_row || cells.iter().all(|cell| glyph_count(cell) == 1);
        let is_punctuated = cells != [word];
        (is_row && is_punctuated).then(|| cells.concat().chars().filter(|&c| !is_glyph_modifier(c)).collect())
    }

    /// Warns that `place` has signs that were not taken for values.
    pub(super) fn allow_punctuation(&mut self, place: Piece) -> Result<(), Stop> {
        let is_separated = self.scanner.text(place).contains(SEPARATORS);
        let (kind, message) = match is_separated {
            true => (Once::Separators, "commas or semicolons between values were read as spaces"),
            false => (Once::Quotes, "quotes or brackets around values were skipped"),
        };
        if self.said.contains(&kind) {
            return Ok(());
        }
        let warning = Diagnostic::warning(Code::InputAllowance, message)
            .label_if(self.scanner.excerpt(place), "the first")
            .advise("a judge's input has only spaces; if such a sign is a cell, name it in `tiles`");
        self.warn(kind, warning)
    }
}

pub fn glyph_count(text: &str) -> usize {
    text.chars().filter(|&c| !is_glyph_modifier(c)).count()
}

fn holds_single_cells(rows: &[TableRow], map: &MapRead) -> bool {
    let is_single = |value: &str| match map.token {
        Token::Int => !value.contains(table::is_space),
        _ => glyph_count(value) == 1,
    };
    rows.iter().flat_map(TableRow::values).all(is_single)
}

/// The glyph literals of a spec.
fn quoted_signs(spec: &str) -> Vec<char> {
    let mut signs = Vec::new();
    let mut rest = spec;
    while let Some((_, after)) = rest.split_once('\'') {
        let mut chars = after.chars();
        rest = after;
        if let (Some(sign), Some('\'')) = (chars.next(), chars.next()) {
            signs.push(sign);
            rest = chars.as_str();
        }
    }
    signs.sort_unstable();
    signs.dedup();
    signs
}

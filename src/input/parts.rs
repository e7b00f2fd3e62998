//! Values that are not simply words apart: the holes of patterns, and the items of lists that have no count.

use super::Reader;
use super::fields::{Wanted, begins_with_text, parse_int};
use super::literals::{Bracket, QUOTES};
use super::scanner::Piece;
use super::table::{self, CLOSERS, OPENERS};
use crate::budget::Stop;
use crate::diagnostic::words::counted;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Instance;
use crate::ir::{Field, Form, Part, Token};
use crate::limits;
use crate::value::{Value, is_glyph_modifier};

/// What a value stands among, which decides where it ends.
#[derive(Clone, Copy)]
pub struct Bounds<'p> {
    setting: Setting,
    is_on_one_line: bool,
    /// The first word of the text that a pattern has next, if it has any.
    until: &'p str,
    /// More of the pattern follows with no space between.
    is_touched: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Setting {
    /// White space ends a word.
    Free,
    /// So does a comma.
    Listed,
    /// So does a closing bracket, and a word may be in quotes.
    Bracketed,
}

impl Bounds<'_> {
    pub const FREE: Bounds<'static> =
        Bounds { setting: Setting::Free, is_on_one_line: false, until: "", is_touched: false };
    pub const BRACKETED: Bounds<'static> = Bounds { setting: Setting::Bracketed, ..Bounds::FREE };

    /// For a field that follows another. A list that has no items must not take those of the next line.
    pub fn for_later_field(self, form: &Form) -> Self {
        let is_open_list = matches!(form, Form::List(_)) && self.setting != Setting::Bracketed;
        Bounds { is_on_one_line: self.is_on_one_line || is_open_list, ..self }
    }

    fn listed(self) -> Self {
        if self.setting == Setting::Free { Bounds { setting: Setting::Listed, ..self } } else { self }
    }
}

/// How many brackets a form begins with, if it is written with all of them.
fn depth(form: &Form) -> usize {
    match form {
        Form::Single(token, _) => matches!(token, Token::Cell(_)).into(),
        Form::Repeated(_, item) | Form::List(item) => 1 + depth(item),
        Form::Record(fields) => 1 + fields.first().map_or(0, |first| depth(&first.form)),
        Form::Lines(_) | Form::Pattern(_) => 0,
    }
}

impl Reader<'_> {
    pub(super) fn part(
        &mut self,
        form: &Form,
        bounds: Bounds,
        wanted: &Wanted,
        case: &Instance,
    ) -> Result<Value, Stop> {
        let has_more = self.scanner.skip_space(!bounds.is_on_one_line)?;
        let bracket = if has_more && self.is_bracket_of(form, bounds)? { self.open()? } else { None };
        match form {
            Form::Single(token, range) => {
                let value = match *token {
                    Token::Cell(coordinates) => {
                        let count = coordinates.axes(self.program.is_layered()).len();
                        let numbers = self.so_many(count, bracket, bounds, wanted, &mut |this, _, bounds| {
                            this.token_part(Token::Int, bounds, wanted, case)
                        })?;
                        self.cell(coordinates, numbers.iter().filter_map(Value::number), wanted)?
                    }
                    token => self.token_part(token, bounds, wanted, case)?,
                };
                range.as_ref().map_or(Ok(()), |range| self.check_range(&value, range, wanted, self.last, case))?;
                Ok(value)
            }
            Form::Record(fields) => {
                let outer = self.fields.len();
                let values = self.so_many(fields.len(), bracket, bounds, wanted, &mut |this, index, bounds| {
                    let bounds = if index > 0 { bounds.for_later_field(&fields[index].form) } else { bounds };
                    this.field_part(&fields[index], bounds, case)
                });
                self.fields.truncate(outer);
                values.map(Value::from)
            }
            Form::Repeated(count, item) => {
                let count = self.length(count, case)?;
                let read = &mut |this: &mut Self, _, bounds: Bounds| this.part(item, bounds, wanted, case);
                self.so_many(count, bracket, bounds, wanted, read).map(Value::from)
            }
            Form::List(item) if let Some(bracket) = bracket => {
                let read = &mut |this: &mut Self, _| this.part(item, Bounds::BRACKETED, wanted, case);
                self.bracketed(bracket, usize::MAX, wanted, read).map(Value::from)
            }
            Form::List(_) if bounds.setting == Setting::Bracketed || !has_more && !bounds.is_on_one_line => {
                Err(self.unexpected("a list", wanted, case))
            }
            Form::List(item) => self.rest_of_line(item, bounds, wanted, case),
            Form::Lines(item) => self.lines(item, wanted, case),
            Form::Pattern(parts) => self.pattern(parts, bounds, wanted, case),
        }
    }

    /// Whether the cursor is at a bracket that belongs to this form, and not to one inside it or to a word.
    pub(super) fn is_bracket_of(&mut self, form: &Form, bounds: Bounds) -> Result<bool, Stop> {
        let (depth, opening) = (depth(form), self.opening()?);
        if depth == 0 || opening.count == 0 {
            return Ok(false);
        }
        let has_quote = opening.inside.is_some_and(|next| QUOTES.contains(&next));
        let is_plain_list = matches!(form, Form::List(_)) && opening.first == Some('[');
        let may_be_text =
            begins_with_text(form) && bounds.setting != Setting::Bracketed && !has_quote && !is_plain_list;
        Ok(!may_be_text && (opening.count >= depth || opening.inside.is_some_and(|next| CLOSERS.contains(&next))))
    }

    fn field_part(&mut self, field: &Field, bounds: Bounds, case: &Instance) -> Result<Value, Stop> {
        let value = self.part(&field.form, bounds, &Wanted { name: &field.name, span: field.span }, case)?;
        self.fields.extend(field.local.map(|local| (local, value.clone())));
        Ok(value)
    }

    /// Just so many items: inside the bracket if there is one, and otherwise with spaces or commas between them.
    fn so_many(
        &mut self,
        count: usize,
        bracket: Option<Bracket>,
        bounds: Bounds,
        wanted: &Wanted,
        read: &mut dyn FnMut(&mut Self, usize, Bounds) -> Result<Value, Stop>,
    ) -> Result<Vec<Value>, Stop> {
        let Some(bracket) = bracket else {
            let mut items = Vec::new();
            for index in 0..count {
                if index > 0 {
                    self.skip_comma()?;
                }
                self.make_room(&items, wanted)?;
                items.push(read(self, index, bounds.listed())?);
            }
            return Ok(items);
        };
        let items = self.bracketed(bracket, count, wanted, &mut |this, index| read(this, index, Bounds::BRACKETED))?;
        if items.len() < count {
            return Err(self.miscounted(bracket, &counted(items.len(), "item"), count, wanted));
        }
        Ok(items)
    }

    fn bracketed(
        &mut self,
        bracket: Bracket,
        most: usize,
        wanted: &Wanted,
        read: &mut dyn FnMut(&mut Self, usize) -> Result<Value, Stop>,
    ) -> Result<Vec<Value>, Stop> {
        let mut items = Vec::new();
        while self.has_item(bracket, items.is_empty(), wanted)? {
            if items.len() == most {
                return Err(self.miscounted(bracket, "more items", most, wanted));
            }
            self.make_room(&items, wanted)?;
            let start = self.scanner.cursor;
            items.push(read(self, items.len())?);
            self.expect_progress(start, wanted)?;
        }
        Ok(items)
    }

    fn miscounted(&self, bracket: Bracket, has: &str, count: usize, wanted: &Wanted) -> Stop {
        Diagnostic::error(Code::InputMismatch, format!("these brackets hold {has}, where the spec reads {count}"))
            .label_if(self.scanner.excerpt(bracket.place), "opened here")
            .label(wanted.span, "read here")
            .advise("mend the input; or read any number of items with `list of`")
            .into()
    }

    fn rest_of_line(&mut self, item: &Form, bounds: Bounds, wanted: &Wanted, case: &Instance) -> Result<Value, Stop> {
        let until = if bounds.until == "," { "" } else { bounds.until };
        let bounds = Bounds { is_on_one_line: true, until, ..bounds.listed() };
        let mut items = Vec::new();
        while self.scanner.skip_space(false)? && (until.is_empty() || !self.scanner.is_next(0, until)?) {
            self.make_room(&items, wanted)?;
            let start = self.scanner.cursor;
            items.push(self.part(item, bounds, wanted, case)?);
            self.expect_progress(start, wanted)?;
            self.skip_comma()?;
        }
        Ok(items.into())
    }

    fn lines(&mut self, item: &Form, wanted: &Wanted, case: &Instance) -> Result<Value, Stop> {
        let (mut items, mut has_line) = (Vec::new(), self.scanner.skip_space(true)?);
        while has_line && !self.scanner.is_at(b"```") {
            self.make_room(&items, wanted)?;
            items.push(self.part(item, Bounds { is_on_one_line: true, ..Bounds::FREE }, wanted, case)?);
            if self.scanner.skip_space(false)? {
                let rest = self.scanner.rest_of_line()?;
                let help = "each line is one item, and a blank line ends the list";
                return Err(self.mismatch("the end of the line", rest, wanted, help).into());
            }
            has_line = self.scanner.next_line()? && self.scanner.skip_space(false)?;
        }
        Ok(items.into())
    }

    fn pattern(&mut self, parts: &[Part], bounds: Bounds, wanted: &Wanted, case: &Instance) -> Result<Value, Stop> {
        let (outer, mut values) = (self.fields.len(), Vec::new());
        for (index, part) in parts.iter().enumerate() {
            let own = match parts.get(index + 1) {
                Some(Part::Text(text)) => Bounds {
                    until: text.split_whitespace().next().unwrap_or(""),
                    is_touched: !text.starts_with(char::is_whitespace),
                    ..bounds
                },
                Some(_) => Bounds { until: "", is_touched: true, ..bounds },
                None => bounds,
            };
            let begins_a_line =
                parts[..index].last().is_none_or(|last| matches!(last, Part::Text(it) if it.contains('\n')));
            match part {
                Part::Text(text) => {
                    text.split_whitespace().try_for_each(|word| self.fixed_text(word, bounds, wanted, case))?
                }
                Part::Skip => drop(self.token_part(Token::Word, own, wanted, case)?),
                Part::Hole(field) if begins_a_line => values.push(self.field_part(field, own, case)?),
                Part::Hole(field) => values.push(self.field_part(field, own.for_later_field(&field.form), case)?),
            }
        }
        self.fields.truncate(outer);
        Ok(values.into())
    }

    fn fixed_text(&mut self, word: &str, bounds: Bounds, wanted: &Wanted, case: &Instance) -> Result<(), Stop> {
        if !self.scanner.skip_space(!bounds.is_on_one_line)? || !self.scanner.is_next(0, word)? {
            return Err(self.unexpected(&format!("`{word}`"), wanted, case));
        }
        let piece = self.scanner.take(word.len());
        self.last = Some(piece);
        if self.scanner.bytes(piece) == word.as_bytes() {
            Ok(())
        } else {
            self.allow_letter_case(self.scanner.excerpt(piece))
        }
    }

    /// Any token but a cell.
    pub(super) fn token_part(
        &mut self,
        token: Token,
        bounds: Bounds,
        wanted: &Wanted,
        case: &Instance,
    ) -> Result<Value, Stop> {
        let expected = match token {
            Token::Int | Token::Cell(_) => "a number",
            Token::Digit => "a digit",
            Token::Glyph => "one character",
            Token::Word => "a word",
        };
        self.scanner.skip_space(!bounds.is_on_one_line)?;
        let quoted = if bounds.setting == Setting::Bracketed { self.quoted(wanted)? } else { None };
        let (text, piece) = match quoted {
            Some(quoted) => quoted,
            None => {
                let length = self.token_length(token, bounds)?;
                if length == 0 {
                    return Err(self.unexpected(expected, wanted, case));
                }
                let piece = self.scanner.take(length);
                let text = self.scanner.text(piece).into_owned();
                if bounds.setting == Setting::Bracketed {
                    self.check_unquoted(&text, piece, wanted)?;
                }
                self.advise_on_comma(&text, piece);
                (text, piece)
            }
        };
        self.last = Some(piece);
        let mut glyphs = text.chars().filter(|&c| !is_glyph_modifier(c));
        match (token, glyphs.next(), glyphs.next()) {
            (Token::Word, ..) => Ok(text.into()),
            (Token::Int, ..) => {
                parse_int(&text).map(Value::Int).map_err(|kind| self.not_a_number(kind, piece, wanted, case))
            }
            (Token::Digit, Some(_), None) if let Ok(digit) = parse_int(&text) => Ok(Value::Int(digit)),
            (Token::Glyph, Some(glyph), None) => Ok(Value::Glyph(glyph)),
            _ => Err(self.mismatch(expected, piece, wanted, "mend the input, or read an `int` or a `word`").into()),
        }
    }

    fn token_length(&mut self, token: Token, bounds: Bounds) -> Result<usize, Stop> {
        let is_end = |c: char| {
            table::is_space(c)
                || c == ',' && (bounds.setting >= Setting::Listed || token == Token::Int)
                || bounds.setting == Setting::Bracketed && (CLOSERS.contains(&c) || OPENERS.contains(&c))
        };
        let Some(first) = self.scanner.peek(0)?.filter(|&first| !is_end(first)) else { return Ok(0) };
        let mut length = first.len_utf8();
        match token {
            Token::Digit | Token::Glyph if bounds.setting != Setting::Bracketed => {
                self.scanner.run_end(length, is_glyph_modifier)
            }
            Token::Int if bounds.is_touched && (first.is_numeric() || "+-−".contains(first)) => {
                self.scanner.run_end(length, char::is_numeric)
            }
            _ => {
                let until = if bounds.is_touched { bounds.until } else { "" };
                while let Some(next) = self.scanner.peek(length)?.filter(|&next| !is_end(next)) {
                    if until.starts_with(next) && self.scanner.is_next(length, until)? {
                        break;
                    }
                    length += next.len_utf8();
                }
                Ok(length)
            }
        }
    }

    pub(super) fn skip_comma(&mut self) -> Result<(), Stop> {
        if self.scanner.skip_space(false)? && self.scanner.is_at(b",") {
            self.scanner.take(1);
        }
        Ok(())
    }

    fn make_room(&self, items: &[Value], wanted: &Wanted) -> Result<(), Stop> {
        if items.len() >= limits::COLLECTION_ITEMS {
            let message = format!("this list has more items than the limit of {}", limits::COLLECTION_ITEMS);
            let error = Diagnostic::error(Code::TooLarge, message).label(wanted.span, "read here");
            return Err(error.advise("check that this is the right file").into());
        }
        if items.len() % 4096 == 4095 { self.budget.check() } else { Ok(()) }
    }

    fn expect_progress(&self, start: super::scanner::Cursor, wanted: &Wanted) -> Result<(), Stop> {
        if !self.scanner.cursor.is_at(start) {
            return Ok(());
        }
        Err(Diagnostic::error(Code::InputMismatch, "an item reads nothing, so the list would never end")
            .label(wanted.span, "this list")
            .advise("let each item read at least one value")
            .into())
    }

    /// The error for whatever is at the cursor, or for the end of the line or of the input.
    #[cold]
    pub(super) fn unexpected(&mut self, expected: &str, wanted: &Wanted, case: &Instance) -> Stop {
        let help = "the input must be laid out as the spec reads it; check the text between its values";
        let here = Piece { start: self.scanner.cursor, length: 0 };
        match (self.scanner.peek(0), self.scanner.word(false, false)) {
            (Err(stop), _) | (_, Err(stop)) => stop,
            (_, Ok(Some(found))) => self.mismatch(expected, found, wanted, help).into(),
            (Ok(None), _) => self.ended_before(wanted, case),
            (Ok(Some(_)), _) => {
                let line = self.scanner.line_of(here);
                Diagnostic::error(Code::InputMismatch, format!("line {line} ends where {expected} is due"))
                    .label_if(self.scanner.excerpt(here), "nothing more on this line")
                    .label(wanted.span, "read here")
                    .advise(help)
                    .into()
            }
        }
    }
}

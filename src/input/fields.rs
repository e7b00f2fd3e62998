//! Numbers, words, lists and records.

use std::num::IntErrorKind;

use super::literals::{Labelled, QUOTES};
use super::parts::Bounds;
use super::scanner::Piece;
use super::{Once, Reader, place_name, table};
use crate::budget::Stop;
use crate::diagnostic::words::clip;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::eval::Instance;
use crate::ir::{CaseCount, ConstId, Coordinates, Expr, Field, Form, Part, Token};
use crate::value::{Cell, Value};

/// What a `read` is after, for its messages.
pub struct Wanted<'a> {
    pub name: &'a str,
    pub span: Span,
}

/// Takes full-width digits and typographic minus signs too: they have only one reading.
pub fn parse_int(word: &str) -> Result<i64, IntErrorKind> {
    let plain = |c: char| match c {
        '０'..='９' => char::from_digit(c as u32 - '０' as u32, 10).unwrap_or(c),
        '−' | '–' | '－' => '-',
        _ => c,
    };
    word.parse().or_else(|_| word.chars().map(plain).collect::<String>().parse::<i64>()).map_err(|error| *error.kind())
}

pub fn begins_with_text(form: &Form) -> bool {
    match form {
        Form::Single(token, _) => matches!(token, Token::Word | Token::Glyph),
        Form::Repeated(_, item) | Form::List(item) | Form::Lines(item) => begins_with_text(item),
        Form::Pattern(parts) => !matches!(parts.first(), Some(Part::Hole(field)) if !begins_with_text(&field.form)),
        Form::Record(fields) => fields.first().is_some_and(|field| begins_with_text(&field.form)),
    }
}

impl<'p> Reader<'p> {
    pub(super) fn top_field(&mut self, id: ConstId, field: &Field, case: &mut Instance<'p>) -> Result<(), Stop> {
        let wanted = Wanted { name: &field.name, span: field.span };
        let value = match &field.form {
            Form::Single(Token::Int, range) => Value::Int(self.int_within(range.as_ref(), &wanted, case)?),
            form @ (Form::Pattern(_) | Form::Lines(_)) => self.part(form, Bounds::FREE, &wanted, case)?,
            form => self.labelled(form, &wanted, case)?,
        };
        if let (Form::Single(..), Some(piece)) = (&field.form, self.last)
            && let Some((file, quotation)) = self.scanner.quotation(piece)
        {
            case.origins.add(id, file, quotation);
        }
        case.keep(id, value);
        Ok(())
    }

    /// A value that may have a label, and be in quotes.
    fn labelled(&mut self, form: &Form, wanted: &Wanted, case: &Instance) -> Result<Value, Stop> {
        let is_text = begins_with_text(form);
        let own_label = (self.is_literal || self.reads_lists).then_some(wanted.name);
        let is_labelled =
            self.skip_label(if is_text { Labelled::BracketOrQuote(own_label) } else { Labelled::Anything }, wanted)?;
        if self.is_literal || is_text && self.reads_lists {
            self.skip_to_value()?;
            let has_quote = self.scanner.peek(0)?.is_some_and(|next| QUOTES.contains(&next));
            let is_one_literal = matches!(form, Form::Single(..)) && (has_quote || is_labelled && is_text);
            if is_one_literal || is_labelled && self.is_bracket_of(form, Bounds::BRACKETED)? {
                return self.part(form, Bounds::BRACKETED, wanted, case);
            }
        }
        self.form(form, wanted, case)
    }

    pub(super) fn is_in_brackets(&mut self, form: &Form) -> Result<bool, Stop> {
        let start = self.scanner.cursor;
        let is_bracketed = self.scanner.skip_space(true)? && self.is_bracket_of(form, Bounds::FREE)?;
        self.scanner.rewind(start);
        Ok(is_bracketed)
    }

    pub(super) fn form(&mut self, form: &Form, wanted: &Wanted, case: &Instance) -> Result<Value, Stop> {
        match form {
            // Looking for a bracket would wait for input that an empty list does not need.
            Form::Repeated(count, _) if !self.is_literal && self.length(count, case)? == 0 => Ok(vec![].into()),
            Form::Single(Token::Int, range) => self.int_within(range.as_ref(), wanted, case).map(Value::Int),
            Form::List(_) | Form::Lines(_) | Form::Pattern(_) => self.part(form, Bounds::FREE, wanted, case),
            _ if self.is_in_brackets(form)? => self.part(form, Bounds::FREE, wanted, case),
            Form::Single(token, range) => {
                let value = self.token(*token, wanted, case)?;
                range.as_ref().map_or(Ok(()), |range| self.check_range(&value, range, wanted, self.last, case))?;
                Ok(value)
            }
            Form::Record(fields) => self.record(fields, case),
            Form::Repeated(count, item) => self.list(count, item, wanted, case),
        }
    }

    fn record(&mut self, fields: &[Field], case: &Instance) -> Result<Value, Stop> {
        let (outer, mut values) = (self.fields.len(), Vec::with_capacity(fields.len()));
        for field in fields {
            let wanted = Wanted { name: &field.name, span: field.span };
            let value = match &field.form {
                form @ Form::List(_) if !values.is_empty() => {
                    self.part(form, Bounds::FREE.for_later_field(form), &wanted, case)?
                }
                form => self.form(form, &wanted, case)?,
            };
            self.fields.extend(field.local.map(|local| (local, value.clone())));
            values.push(value);
        }
        self.fields.truncate(outer);
        Ok(values.into())
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn int_within(&mut self, range: Option<&Expr>, wanted: &Wanted, case: &Instance) -> Result<i64, Stop> {
        let (number, piece) = self.int(wanted, case)?;
        let is_surely_inside = |range| case.range(range).is_some_and(|range| range.contains(&number));
        if let Some(range) = range.filter(|&range| !is_surely_inside(range)) {
            self.check_range(&Value::Int(number), range, wanted, Some(piece), case)?;
        }
        Ok(number)
    }

    fn token(&mut self, token: Token, wanted: &Wanted, case: &Instance) -> Result<Value, Stop> {
        Ok(match token {
            Token::Int => Value::Int(self.int(wanted, case)?.0),
            Token::Digit => match self.int(wanted, case)? {
                (digit @ 0..=9, _) => Value::Int(digit),
                (_, piece) => return Err(self.mismatch("a digit", piece, wanted, "write one digit, 0 to 9").into()),
            },
            Token::Cell(coordinates) => {
                let (mut numbers, mut whole) = (Vec::new(), None::<Piece>);
                for _ in coordinates.axes(self.program.is_layered()) {
                    let (number, piece) = self.int(wanted, case)?;
                    numbers.push(number);
                    let first = whole.filter(|first| first.start.line == piece.start.line);
                    whole = Some(first.map_or(piece, |first| first.through(piece)));
                }
                self.last = whole;
                self.cell(coordinates, numbers.into_iter(), wanted)?
            }
            Token::Word | Token::Glyph => {
                let piece = self.any_word(wanted, case)?;
                let text = self.scanner.text(piece).into_owned();
                let mut glyphs = text.chars().filter(|&c| !crate::value::is_glyph_modifier(c));
                match (token, glyphs.next(), glyphs.next(), glyphs.next()) {
                    (Token::Word, ..) => {
                        self.advise_on_comma(&text, piece);
                        text.into()
                    }
                    (_, Some(glyph), None | Some(','), None) => Value::Glyph(glyph),
                    _ => {
                        return Err(self
                            .mismatch("one character", piece, wanted, "put spaces between glyphs, or read a `word`")
                            .into());
                    }
                }
            }
        })
    }

    pub(super) fn advise_on_comma(&mut self, word: &str, piece: Piece) {
        if word.len() > 1 && word.ends_with(',') && !self.said.contains(&Once::CommaInWord) {
            let advice = Diagnostic::advice(Code::CommaInWord, "this word was read with the comma at its end")
                .label_if(self.scanner.excerpt(piece), "one word")
                .advise("remove the comma; or read it with a pattern, as in `read \"{a: word}, {b: word}\"`");
            self.say_once(Once::CommaInWord, advice);
        }
    }

    /// The cell that was just read as these numbers.
    pub(super) fn cell(
        &self,
        coordinates: Coordinates,
        numbers: impl Iterator<Item = i64>,
        wanted: &Wanted,
    ) -> Result<Value, Stop> {
        let mut axes = [0; 3];
        for (&axis, number) in coordinates.axes(self.program.is_layered()).iter().zip(numbers) {
            let place = self.last.unwrap_or_default();
            let too_large = || self.mismatch("a row and a column", place, wanted, "this is too large for any grid");
            axes[axis] = coordinates.coordinate(number).ok_or_else(too_large)?;
        }
        Ok(Value::Cell(Cell::from_axes(axes)))
    }

    fn any_word(&mut self, wanted: &Wanted, case: &Instance) -> Result<Piece, Stop> {
        let piece = self.scanner.word(true, false)?.ok_or_else(|| self.ended_before(wanted, case))?;
        self.last = Some(piece);
        Ok(piece)
    }

    pub(super) fn ended_before(&self, wanted: &Wanted, case: &Instance) -> Stop {
        let within = if case.case == 0 { String::new() } else { format!(" of {}", place_name(case)) };
        self.ended(format!("the input ends before {}{within}", quoted(wanted)), wanted.span)
    }

    /// The next word where a number is due, past any commas.
    #[inline]
    pub(super) fn number_word(&mut self, across_lines: bool) -> Result<Option<Piece>, Stop> {
        match self.scanner.word(across_lines, true)? {
            Some(piece) if self.is_filler(piece) => self.number_word_after(piece, across_lines),
            word => Ok(word),
        }
    }

    /// Whether a word is a separator, or an empty cell in quotes.
    #[inline]
    fn is_filler(&self, word: Piece) -> bool {
        matches!(self.scanner.bytes(word), b"," | b";" | b"\"\"" | [0xef, 0xbc, 0x8c])
    }

    fn number_word_after(&mut self, mut comma: Piece, across_lines: bool) -> Result<Option<Piece>, Stop> {
        let mut empty = None;
        let before = self.last;
        while let Some(piece) = self.scanner.word(across_lines, true)? {
            if self.is_filler(piece) {
                empty = empty.or(Some(piece));
                comma = piece;
                continue;
            }
            // Empty cells at either end of a line are padding; between two values, one is missing.
            if let Some(empty) = empty
                && before.is_some_and(|before| before.start.line == piece.start.line)
            {
                return Err(self.empty_cell(empty, None).into());
            }
            self.allow_comma(comma, piece)?;
            return Ok(Some(piece));
        }
        Ok(None)
    }

    #[cold]
    fn allow_comma(&mut self, comma: Piece, next: Piece) -> Result<(), Stop> {
        let (place, digits) = (self.scanner.excerpt(comma), self.scanner.bytes(next));
        let is_tight = comma.through(next).length == comma.length + next.length && self.scanner.bytes(comma) == b",";
        let has_bare_gap = |line: &str| {
            line.split_whitespace()
                .zip(line.split_whitespace().skip(1))
                .any(|(word, _)| word.ends_with(|c: char| c.is_ascii_digit()))
        };
        if is_tight
            && digits.len() == 3
            && (digits[0] == b'0' || place.as_ref().is_some_and(|place| has_bare_gap(&place.text)))
        {
            let diagnostic = Diagnostic::error(
                Code::InputMismatch,
                "this comma could group thousands, or stand between two numbers",
            );
            return Err(diagnostic
                .label_if(place, "ambiguous")
                .advise("write numbers without commas, and put spaces between them")
                .into());
        }
        self.allow_punctuation(comma)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn int(&mut self, wanted: &Wanted, case: &Instance) -> Result<(i64, Piece), Stop> {
        let Some((number, piece)) = self.scanner.with_numbers(
            #[inline(always)]
            |numbers| numbers.next(),
        ) else {
            return self.any_int(wanted, case);
        };
        self.last = Some(piece);
        Ok((number, piece))
    }

    #[inline(never)]
    fn any_int(&mut self, wanted: &Wanted, case: &Instance) -> Result<(i64, Piece), Stop> {
        if self.scanner.skip_space(true)?
            && let Some((number, piece)) = self.scanner.plain_number()
        {
            self.last = Some(piece);
            return Ok((number, piece));
        }
        self.skip_label(Labelled::Anything, wanted)?;
        let piece = self.number_word(true)?.ok_or_else(|| self.ended_before(wanted, case))?;
        Ok((self.int_in(piece, wanted, case)?, piece))
    }

    #[inline]
    pub(super) fn int_in(&mut self, piece: Piece, wanted: &Wanted, case: &Instance) -> Result<i64, Stop> {
        self.last = Some(piece);
        let digits = self.scanner.bytes(piece);
        if digits.len() < 19 && digits.iter().all(u8::is_ascii_digit) {
            return Ok(digits.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0')));
        }
        let word = self.scanner.text(piece);
        let number = parse_int(table::unquoted(&word)).map_err(|kind| self.not_a_number(kind, piece, wanted, case))?;
        if word.starts_with('"') {
            self.allow_punctuation(piece)?;
        }
        Ok(number)
    }

    #[cold]
    pub(super) fn not_a_number(&self, kind: IntErrorKind, piece: Piece, wanted: &Wanted, case: &Instance) -> Stop {
        if matches!(kind, IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) {
            let diagnostic = Diagnostic::error(
                Code::InputMismatch,
                format!("the number for {} does not fit 64 bits", quoted(wanted)),
            )
            .label_if(self.scanner.excerpt(piece), "too large");
            return diagnostic
                .label(wanted.span, "read here")
                .advise(
                    "if this is several numbers, put spaces between them; a grid of single digits is read `of digit`",
                )
                .into();
        }
        let count = self.announced.as_ref().and_then(|(_, place)| place.as_ref());
        let is_counted = self.program.input.as_ref().is_some_and(|input| matches!(input.count, CaseCount::Counted));
        let help = match () {
            _ if is_counted
                && case.case == 1
                && count.is_some_and(|count| case.origins.excerpts().any(|(_, first)| first.line == count.line)) =>
            {
                "the input must begin with the number of cases; is that count missing? If so, put `1` on a line before it"
            }
            _ if self.scanner.text(piece).matches('"').count() == 1 => {
                "a separator stands inside these quotes; numbers are whole, with no decimal comma or thousands mark"
            }
            _ if table::unquoted(&self.scanner.text(piece)).parse::<f64>().is_ok() => {
                "numbers are whole, with no decimal point or exponent"
            }
            _ => "a value may be missing before this, or a size may be smaller than what follows it",
        };
        self.mismatch("a number", piece, wanted, help).into()
    }

    pub(super) fn mismatch(&self, expected: &str, found: Piece, wanted: &Wanted, help: &str) -> Diagnostic {
        let message =
            format!("expected {expected} for {}, but found `{}`", quoted(wanted), clip(&self.scanner.text(found), 40));
        Diagnostic::error(Code::InputMismatch, message)
            .label_if(self.scanner.excerpt(found), format!("not {expected}"))
            .label(wanted.span, "read here")
            .advise(help)
    }

    pub(super) fn expect_words(&mut self, words: &[String], span: Span, case: &Instance) -> Result<(), Stop> {
        let wanted = Wanted { name: "the fixed text", span };
        for expected in words {
            let piece = self.any_word(&wanted, case)?;
            match self.scanner.text(piece) {
                found if found == *expected => {}
                found if found.to_lowercase() == expected.to_lowercase() => {
                    self.allow_letter_case(self.scanner.excerpt(piece))?
                }
                found => {
                    let help = if found.contains(expected.as_str()) {
                        "fixed text is a word of its own; text that touches a value goes in a pattern, as in `read \"{a},{b}\"`"
                    } else {
                        "the input must have these very words"
                    };
                    return Err(self.mismatch(&format!("`{expected}`"), piece, &wanted, help).into());
                }
            }
        }
        Ok(())
    }

    pub(super) fn allow_letter_case(&mut self, place: Option<crate::diagnostic::Excerpt>) -> Result<(), Stop> {
        let warning = Diagnostic::warning(
            Code::InputAllowance,
            "some letters are in the wrong case, and were read as the spec has them",
        );
        self.warn(Once::LetterCase, warning.label_if(place, "the first").advise("write them as the spec does"))
    }

    pub(super) fn check_range(
        &mut self,
        value: &Value,
        range: &Expr,
        wanted: &Wanted,
        piece: Option<Piece>,
        case: &Instance,
    ) -> Result<(), Stop> {
        let allowed = case.with_locals(range, &self.fields)?;
        if allowed.set().is_some_and(|allowed| allowed.contains(value)) {
            return Ok(());
        }
        let message = format!("{} is {}, outside {}", quoted(wanted), case.show(value), case.show(&allowed));
        let warning = Diagnostic::warning(Code::OutOfRange, message)
            .label_if(piece.and_then(|piece| self.scanner.excerpt(piece)), "out of range");
        self.warn(
            Once::Range,
            warning
                .label(range.span, "the range")
                .advise("a plain run solves it all the same; widen the range if such values are valid"),
        )
    }
}

fn quoted(wanted: &Wanted) -> String {
    if wanted.name.contains(' ') { wanted.name.to_string() } else { format!("`{}`", wanted.name) }
}

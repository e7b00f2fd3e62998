//! Labels, brackets and quotes, as a problem page writes them: `grid = [[0,1]], target = "0202"`.

use super::Reader;
use super::fields::Wanted;
use super::scanner::Piece;
use super::table::{self, CLOSERS, OPENERS};
use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::Item;

pub const QUOTES: [char; 4] = ['"', '\'', '“', '‘'];
const CLOSING_QUOTES: [char; 4] = ['"', '\'', '”', '’'];

/// What may follow a label.
#[derive(Clone, Copy, PartialEq)]
pub enum Labelled<'n> {
    Anything,
    /// Where `a = b` could itself be the data, unless `a` is this name.
    BracketOrQuote(Option<&'n str>),
}

/// The brackets that open at the cursor, one inside another.
pub struct Opening {
    pub count: usize,
    pub first: Option<char>,
    /// What follows the last of them.
    pub inside: Option<char>,
}

/// A bracket that has been opened.
#[derive(Clone, Copy)]
pub struct Bracket {
    closer: char,
    pub place: Piece,
}

impl Reader<'_> {
    /// Moves past `name =`, and a comma or `Input:` before it. Gives the name, or `None` and stays where it was.
    fn label(&mut self, labelled: Labelled) -> Result<Option<Piece>, Stop> {
        let start = self.scanner.cursor;
        let name = self.read_label(labelled)?;
        if name.is_none() {
            self.scanner.rewind(start);
        }
        Ok(name)
    }

    fn read_label(&mut self, labelled: Labelled) -> Result<Option<Piece>, Stop> {
        self.scanner.skip_space(true)?;
        match self.scanner.peek(0)? {
            Some(',') => _ = self.scanner.take(1),
            Some('I') if self.scanner.is_next(0, "Input:")? => _ = self.scanner.take("Input:".len()),
            Some(first) if first.is_alphabetic() => {}
            _ => return Ok(None),
        }
        self.scanner.skip_space(true)?;
        let length = self.scanner.run_end(0, |c| c.is_alphanumeric() || c == '_')?;
        let name = self.scanner.take(length);
        if length == 0 || !self.scanner.skip_space(false)? || !self.scanner.is_at(b"=") {
            return Ok(None);
        }
        self.scanner.take(1);
        self.scanner.skip_space(true)?;
        let is_marked = self.scanner.peek(0)?.is_some_and(|next| next == '[' || QUOTES.contains(&next));
        let text = self.scanner.text(name);
        let is_label = match labelled {
            Labelled::Anything => true,
            Labelled::BracketOrQuote(own) => (is_marked || own == Some(&text)) && !self.expects_an_equals_sign(),
        };
        Ok((is_label && text.starts_with(char::is_alphabetic)).then_some(name))
    }

    fn items_of_input(&self) -> impl Iterator<Item = &Item> {
        self.program.input.iter().flat_map(|input| input.items())
    }

    fn expects_an_equals_sign(&self) -> bool {
        self.items_of_input()
            .any(|item| matches!(item, Item::Words(words, _) if words.iter().any(|it| it.contains('='))))
    }

    /// Moves past the label of a value, if it has one. It may be any name but that of another value of the spec.
    pub(super) fn skip_label(&mut self, labelled: Labelled, wanted: &Wanted) -> Result<bool, Stop> {
        let Some(label) = self.label(labelled)? else { return Ok(false) };
        self.is_literal = true;
        let name = self.scanner.text(label);
        let is_another = |item: &Item| match item {
            Item::Field(_, field) => field.name == name && field.span != wanted.span,
            Item::Map(map) => self.program.constants[map.target].name == name && map.span != wanted.span,
            _ => false,
        };
        if name == wanted.name || !self.items_of_input().any(is_another) {
            return Ok(true);
        }
        Err(Diagnostic::error(
            Code::InputMismatch,
            format!("the input gives `{name}` where the spec reads something else"),
        )
        .label_if(self.scanner.excerpt(label), "this label")
        .label(wanted.span, "read here")
        .advise("values are read in order, whatever their labels; put the `read`s in the order of the input")
        .into())
    }

    /// Whether a label or a list in brackets comes next. The cursor stays.
    pub(super) fn is_literal_next(&mut self) -> Result<bool, Stop> {
        let start = self.scanner.cursor;
        let is_next = self.label(Labelled::Anything)?.is_some() || {
            self.scanner.skip_space(true)?;
            let opening = self.opening()?;
            opening.count > 1 || opening.count == 1 && opening.inside.is_some_and(|next| QUOTES.contains(&next))
        };
        self.scanner.rewind(start);
        Ok(is_next)
    }

    /// Moves to the next value, past the comma that parts it from a literal before it.
    pub(super) fn skip_to_value(&mut self) -> Result<(), Stop> {
        if self.scanner.skip_space(true)? && self.is_literal && self.scanner.is_at(b",") {
            self.scanner.take(1);
            self.scanner.skip_space(true)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn opening(&mut self) -> Result<Opening, Stop> {
        let first = self.scanner.peek(0)?;
        let (mut opening, mut at) = (Opening { count: 0, first, inside: first }, 0);
        while opening.inside.is_some_and(|next| OPENERS.contains(&next)) {
            at = self.scanner.run_end(at + 1, table::is_space)?;
            (opening.count, opening.inside) = (opening.count + 1, self.scanner.peek(at)?);
        }
        Ok(opening)
    }

    /// Moves past the opening bracket at the cursor, if there is one.
    pub(super) fn open(&mut self) -> Result<Option<Bracket>, Stop> {
        let next = self.scanner.peek(0)?;
        let Some(kind) = OPENERS.iter().position(|&opener| Some(opener) == next) else { return Ok(None) };
        self.is_literal = true;
        Ok(Some(Bracket { closer: CLOSERS[kind], place: self.scanner.take(1) }))
    }

    /// Moves to the next item inside a bracket, or else past the bracket's end. A comma may follow each item.
    pub(super) fn has_item(&mut self, bracket: Bracket, is_first: bool, wanted: &Wanted) -> Result<bool, Stop> {
        if self.scanner.skip_space(true)? && !is_first && self.scanner.is_at(b",") {
            self.scanner.take(1);
            self.scanner.skip_space(true)?;
        }
        match self.scanner.peek(0)? {
            Some(next) if next == bracket.closer => {
                self.last = Some(self.scanner.take(1));
                Ok(false)
            }
            Some(_) => self.budget.check().map(|()| true),
            None => Err(Diagnostic::error(Code::InputEnded, format!("the input ends before the `{}`", bracket.closer))
                .label_if(self.scanner.excerpt(bracket.place), "opened here")
                .label(wanted.span, "read here")
                .advise("check that the whole input was copied")
                .into()),
        }
    }

    /// Checks a word that stands among literals with no quote before it.
    pub(super) fn check_unquoted(&self, word: &str, piece: Piece, wanted: &Wanted) -> Result<(), Stop> {
        if word.ends_with(CLOSING_QUOTES) {
            return Err(self.mismatch("text in quotes", piece, wanted, "the opening quote is missing").into());
        }
        Ok(())
    }

    /// The text in the quotes at the cursor, if there are any. A backslash keeps the next character.
    pub(super) fn quoted(&mut self, wanted: &Wanted) -> Result<Option<(String, Piece)>, Stop> {
        let first = self.scanner.peek(0)?;
        let Some(kind) = QUOTES.iter().position(|&quote| Some(quote) == first) else { return Ok(None) };
        let quote = CLOSING_QUOTES[kind];
        let (mut text, mut length, mut is_escaped) = (String::new(), QUOTES[kind].len_utf8(), false);
        while let Some(next) = self.scanner.peek(length)?.filter(|next| !matches!(next, '\n' | '\r')) {
            length += next.len_utf8();
            if next == quote && !is_escaped {
                // A quote that a word follows opens the next text.
                if self.scanner.peek(length)?.is_some_and(char::is_alphanumeric) {
                    break;
                }
                let piece = self.scanner.take(length);
                self.last = Some(piece);
                return Ok(Some((text, piece)));
            }
            is_escaped = next == '\\' && !is_escaped;
            text.extend((!is_escaped).then_some(next));
        }
        let piece = self.scanner.take(length);
        Err(self.mismatch("text in quotes", piece, wanted, "the closing quote is missing").into())
    }
}

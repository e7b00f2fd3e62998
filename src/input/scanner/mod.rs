//! Words and lines from a stream. It never reads further ahead than it must, so that typed input is answered at once.

mod plain;

use std::borrow::Cow;

use super::sources::{Sources, line_too_long};
use crate::budget::{Budget, Stop};
use crate::diagnostic::{Excerpt, Quotation};
use crate::limits;

const CHUNK: usize = 64 << 10;
/// How much text before the cursor is kept, for messages to quote.
const HISTORY: usize = 128 << 10;

/// A place in the stream.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    offset: usize,
    pub line: usize,
    line_start: usize,
    after_return: bool,
}

impl Cursor {
    /// How many bytes of its line come before it.
    pub fn column(self) -> usize {
        self.offset - self.line_start
    }

    pub fn is_at(self, other: Cursor) -> bool {
        self.offset == other.offset
    }
}

/// A word or a line that has been read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Piece {
    pub start: Cursor,
    pub length: usize,
}

impl Piece {
    /// The bytes `from..from + length` of this piece.
    pub fn part(self, from: usize, length: usize) -> Piece {
        Piece { start: Cursor { offset: self.start.offset + from, ..self.start }, length }
    }

    pub fn through(self, last: Piece) -> Piece {
        Piece { length: last.start.offset + last.length - self.start.offset, ..self }
    }
}

pub struct Scanner<'r> {
    pub sources: Sources<'r>,
    budget: Budget,
    /// `buffer[..filled]` holds the stream from the offset `base` on.
    buffer: Vec<u8>,
    filled: usize,
    base: usize,
    has_ended: bool,
    pub cursor: Cursor,
}

impl<'r> Scanner<'r> {
    pub fn new(sources: Sources<'r>, budget: Budget) -> Self {
        let cursor = Cursor { line: 1, ..Cursor::default() };
        Scanner { sources, budget, buffer: vec![], filled: 0, base: 0, has_ended: false, cursor }
    }

    /// The number that the piece's line has in its file.
    pub fn line_of(&self, piece: Piece) -> usize {
        self.sources.locate(piece.start.line).line
    }

    /// How many bytes have come so far.
    pub fn arrived(&self) -> usize {
        self.base + self.filled
    }

    /// Whether what is at hand has a NUL in it, as most files do that are not text.
    pub fn is_binary(&self) -> bool {
        self.buffer[..self.filled].contains(&0)
    }

    /// The character so many bytes past the cursor.
    #[inline]
    pub fn peek(&mut self, at: usize) -> Result<Option<char>, Stop> {
        if !self.want(at + 1)? {
            return Ok(None);
        }
        let first = self.ahead()[at];
        if first.is_ascii() {
            return Ok(Some(first.into()));
        }
        let length = first.leading_ones().clamp(1, 4) as usize;
        self.want(at + length)?;
        let text = self.ahead().get(at..at + length).and_then(|bytes| std::str::from_utf8(bytes).ok());
        Ok(text.and_then(|text| text.chars().next()))
    }

    /// How far past the cursor the characters end, from `at` on, that pass the test.
    #[inline]
    pub fn run_end(&mut self, mut at: usize, test: impl Fn(char) -> bool) -> Result<usize, Stop> {
        while let Some(next) = self.peek(at)?.filter(|&next| test(next)) {
            at += next.len_utf8();
        }
        Ok(at)
    }

    /// Whether this text stands so many bytes past the cursor, with its ASCII letters in either case.
    pub fn is_next(&mut self, at: usize, text: &str) -> Result<bool, Stop> {
        for (place, byte) in (at..).zip(text.bytes()) {
            if !self.want(place + 1)? || !self.ahead()[place].eq_ignore_ascii_case(&byte) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn ahead(&self) -> &[u8] {
        &self.buffer[self.cursor.offset - self.base..self.filled]
    }

    /// Makes `count` bytes available at the cursor, unless the stream ends first.
    #[inline]
    fn want(&mut self, count: usize) -> Result<bool, Stop> {
        while self.ahead().len() < count && !self.has_ended {
            self.fill()?;
        }
        Ok(self.ahead().len() >= count)
    }

    #[cold]
    fn fill(&mut self) -> Result<(), Stop> {
        self.budget.check()?;
        if self.ahead().len() > limits::INPUT_WORD_BYTES {
            return Err(line_too_long(self.sources.locate(self.cursor.line).line));
        }
        let spare = (self.cursor.offset - self.base).saturating_sub(HISTORY);
        if spare > 3 * HISTORY {
            self.discard(spare);
        }
        // Start small: most inputs are, and fresh pages are dear.
        let room = self.filled + (self.base + self.filled).clamp(4096, CHUNK);
        self.buffer.resize(self.buffer.len().max(room), 0);
        let count = self.sources.read(&mut self.buffer[self.filled..room])?;
        (self.filled, self.has_ended) = (self.filled + count, count == 0);
        Ok(())
    }

    fn discard(&mut self, count: usize) {
        self.buffer.copy_within(count..self.filled, 0);
        (self.base, self.filled) = (self.base + count, self.filled - count);
    }

    /// Lets go of the lines before this one, while that is still cheap.
    pub fn forget_history(&mut self) {
        let spare = self.cursor.line_start.saturating_sub(self.base);
        if spare > CHUNK && spare > 4 * self.ahead().len() {
            self.discard(spare);
        }
    }

    /// Goes back to a place that was passed a few words ago.
    pub fn rewind(&mut self, to: Cursor) {
        if to.offset >= self.base {
            self.cursor = to;
        }
    }

    /// The length of the white space character `at` bytes past the cursor, or 0.
    #[inline]
    fn space_at(&mut self, at: usize) -> Result<usize, Stop> {
        let first = self.ahead()[at];
        Ok(match first {
            b' ' | b'\t' | b'\n' | b'\r' | 0x0b | 0x0c | 0x1a => 1,
            0xc2 => usize::from(self.want(at + 2)? && matches!(self.ahead()[at + 1], 0x85 | 0xa0)) * 2,
            0xe1..=0xe3 | 0xef if self.want(at + 2)? && self.ahead()[at + 1] >= 0x80 && self.want(at + 3)? => {
                let text = std::str::from_utf8(&self.ahead()[at..at + 3]).unwrap_or("");
                usize::from(
                    text.starts_with(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')),
                ) * 3
            }
            _ => 0,
        })
    }

    /// Skips white space, past line ends too if `across_lines`. Returns whether a word follows.
    #[inline]
    pub fn skip_space(&mut self, across_lines: bool) -> Result<bool, Stop> {
        match self.ahead() {
            [b'\n', b'!'..=b'~', ..] if across_lines && !self.cursor.after_return => self.end_line(),
            [b'\n', b'\n', b'!'..=b'~', ..] if across_lines && !self.cursor.after_return => {
                self.end_line();
                self.end_line();
            }
            [b' ', b'!'..=b'~', ..] => self.advance(1),
            _ => return self.skip_any_space(across_lines),
        }
        Ok(true)
    }

    fn skip_any_space(&mut self, across_lines: bool) -> Result<bool, Stop> {
        while self.want(1)? {
            match self.ahead()[0] {
                b'\n' if self.cursor.after_return => {
                    self.cursor = Cursor {
                        offset: self.cursor.offset + 1,
                        line_start: self.cursor.offset + 1,
                        after_return: false,
                        ..self.cursor
                    }
                }
                b'\n' | b'\r' if across_lines => self.end_line(),
                b'\n' | b'\r' => return Ok(false),
                _ => match self.space_at(0)? {
                    0 => return Ok(true),
                    length => self.advance(length),
                },
            }
        }
        Ok(false)
    }

    #[inline]
    fn advance(&mut self, length: usize) {
        (self.cursor.offset, self.cursor.after_return) = (self.cursor.offset + length, false);
    }

    #[inline]
    fn end_line(&mut self) {
        let offset = self.cursor.offset + 1;
        self.cursor =
            Cursor { offset, line: self.cursor.line + 1, line_start: offset, after_return: self.ahead()[0] == b'\r' };
    }

    /// Moves past the line end at the cursor. Returns false at the end of the stream.
    pub fn next_line(&mut self) -> Result<bool, Stop> {
        if !self.want(1)? {
            return Ok(false);
        }
        self.end_line();
        if self.cursor.after_return && self.want(1)? && self.ahead()[0] == b'\n' {
            self.advance(1);
            self.cursor.line_start += 1;
        }
        self.want(1)
    }

    /// Moves past so many bytes of this line, which must have been looked at.
    #[inline]
    pub fn take(&mut self, length: usize) -> Piece {
        let piece = Piece { start: self.cursor, length };
        self.advance(length);
        piece
    }

    /// The next word. With `splits_at_commas`, a comma or a semicolon is a word of its own.
    #[inline]
    pub fn word(&mut self, across_lines: bool, splits_at_commas: bool) -> Result<Option<Piece>, Stop> {
        if !self.skip_space(across_lines)? {
            return Ok(None);
        }
        // Digits, and most glyphs, are neither white space nor separators.
        let mut length = self.ahead().iter().take_while(|byte| matches!(byte, b'-'..=b':')).count();
        if matches!(self.ahead().get(length), Some(b' ' | b'\n')) {
            return Ok(Some(self.take(length)));
        }
        while self.want(length + 1)? && self.space_at(length)? == 0 {
            let comma = match self.ahead()[length..] {
                [b',' | b';', ..] if splits_at_commas => 1,
                [0xef, 0xbc, 0x8c, ..] if splits_at_commas => 3,
                _ => 0,
            };
            if comma > 0 {
                return Ok(Some(self.take(if length == 0 { comma } else { length })));
            }
            length += 1;
        }
        Ok(Some(self.take(length)))
    }

    /// How far past the cursor the line ends that goes on `from` bytes past it.
    fn line_end(&mut self, from: usize) -> Result<usize, Stop> {
        let mut end = from;
        while self.want(end + 1)? {
            match self.ahead()[end..].iter().position(|byte| matches!(byte, b'\n' | b'\r')) {
                Some(length) => return Ok(end + length),
                None => end = self.ahead().len(),
            }
        }
        Ok(end)
    }

    /// What is left of the line, without its end.
    pub fn rest_of_line(&mut self) -> Result<Piece, Stop> {
        let length = self.line_end(0)?;
        Ok(self.take(length))
    }

    /// The line that the cursor is on, with its indent if nothing else of it has been read.
    pub fn peek_whole_line(&mut self) -> Result<Piece, Stop> {
        let length = self.line_end(0)?;
        let indent = self.indent().unwrap_or(0);
        Ok(Piece { start: Cursor { offset: self.cursor.offset - indent, ..self.cursor }, length: indent + length })
    }

    /// How many spaces and tabs stand before the cursor on its line; `None` if anything else does.
    pub fn indent(&self) -> Option<usize> {
        let before = self.buffer.get(self.cursor.line_start.checked_sub(self.base)?..self.cursor.offset - self.base)?;
        let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
        before.iter().all(|byte| matches!(byte, b' ' | b'\t')).then_some(before.len())
    }

    /// This line as `peek_whole_line` gives it, and those after it: `most` in all, or up to one that `is_last`.
    pub fn peek_lines(&mut self, most: usize, is_last: impl Fn(&str) -> bool) -> Result<Vec<String>, Stop> {
        let first = self.peek_whole_line()?;
        let mut lines = vec![self.text(first).into_owned()];
        let mut end = self.line_end(0)?;
        while lines.len() < most && !lines.last().is_some_and(|line| is_last(line)) && self.want(end + 2)? {
            let start = end + if self.ahead()[end..].starts_with(b"\r\n") { 2 } else { 1 };
            end = self.line_end(start)?;
            lines.push(String::from_utf8_lossy(&self.ahead()[start..end]).into_owned());
        }
        Ok(lines)
    }

    /// Whether what is left of the line has no other bytes than these.
    pub fn is_rest_of_line_among(&mut self, bytes: &[u8]) -> Result<bool, Stop> {
        let mut length = 0;
        while self.want(length + 1)? && bytes.contains(&self.ahead()[length]) {
            length += 1;
        }
        Ok(matches!(self.ahead().get(length), None | Some(b'\n' | b'\r')))
    }

    /// Whether the next byte that has already arrived is one of these.
    #[inline]
    pub fn is_at_any(&self, bytes: &[u8]) -> bool {
        self.ahead().first().is_some_and(|next| bytes.contains(next))
    }

    /// Whether what has already arrived goes on with `count` digits and the end of the line.
    pub fn is_at_line_of_digits(&self, count: usize) -> bool {
        matches!(self.ahead().get(count), None | Some(b'\n' | b'\r'))
            && self.ahead().get(..count).is_some_and(|word| word.iter().all(u8::is_ascii_digit))
    }

    /// Whether what has already arrived goes on with these bytes.
    pub fn is_at(&self, bytes: &[u8]) -> bool {
        self.ahead().starts_with(bytes)
    }

    pub fn is_at_line_start(&self) -> bool {
        self.cursor.offset == self.cursor.line_start
    }

    /// Empty if the piece is too far back.
    #[inline]
    pub fn bytes(&self, piece: Piece) -> &[u8] {
        piece.start.offset.checked_sub(self.base).map_or(&[], |from| &self.buffer[from..from + piece.length])
    }

    pub fn text(&self, piece: Piece) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(piece))
    }

    /// The piece in its line, if that is still at hand.
    pub fn excerpt(&self, piece: Piece) -> Option<Excerpt> {
        self.quotation(piece).map(|(file, quotation)| quotation.excerpt(&self.sources.names[file]))
    }

    /// With the number of its file.
    #[inline]
    pub fn quotation(&self, piece: Piece) -> Option<(usize, Quotation<'_>)> {
        const REACH: usize = 400;
        let at = piece.start.offset.checked_sub(self.base)?;
        let from = piece.start.line_start.saturating_sub(self.base).max(at.saturating_sub(REACH));
        let marked_end = at + piece.length.min(REACH);
        let place = self.sources.locate(piece.start.line);
        let quotation = Quotation {
            line: place.line,
            skipped: (from + self.base).saturating_sub(piece.start.line_start),
            bytes: &self.buffer[from..self.filled.min(marked_end + REACH)],
            marked: at - from..marked_end - from,
        };
        Some((place.file, quotation))
    }
}

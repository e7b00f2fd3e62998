//! Words and lines from a stream. It never reads further ahead than it must, so that typed input is answered at once.

use std::borrow::Cow;

use super::digits;
use super::numbers::Numbers;
use super::sources::{Sources, line_too_long};
use crate::budget::{Budget, Stop};
use crate::diagnostic::{Excerpt, Quotation};
use crate::limits;
use crate::simd::bytes_between;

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

    /// A quick test for the usual case: a line end or two, and then a row that has no label, bracket or quote at its start.
    #[inline]
    pub fn is_plainly_no_literal(&self) -> bool {
        let ([b'\n', b'\n', row @ ..] | [b'\n', row @ ..]) = self.ahead() else { return false };
        let name = row.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        matches!(row.first(), Some(b'0'..=b'9'))
            || matches!(row.get(name), Some(b'.' | b'#' | b'*' | b'@' | b'^' | b'|' | b'+' | b'-'))
            || name > 0 && row.get(name) == Some(&b'\n')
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

    /// What `read` makes of the plain numbers that have already arrived, and the last that it took. It must take at
    /// least one. If it gives `None`, the cursor stays where it is.
    #[inline(always)]
    pub fn with_numbers<T>(&mut self, read: impl FnOnce(&mut Numbers) -> Option<T>) -> Option<(T, Piece)> {
        let Cursor { offset, line, line_start, after_return: false } = self.cursor else { return None };
        let bytes = &self.buffer[..self.filled];
        let mut numbers = Numbers { bytes, base: self.base, at: offset - self.base, line, line_start, length: 0 };
        let value = read(&mut numbers)?;
        let Numbers { at, line, line_start, length, .. } = numbers;
        let start = Cursor { offset: self.base + at - length, line, line_start, after_return: false };
        self.cursor = Cursor { offset: self.base + at, ..start };
        Some((value, Piece { start, length }))
    }

    /// The plain number that begins at the cursor, if it has already arrived.
    #[inline]
    pub fn plain_number(&mut self) -> Option<(i64, Piece)> {
        let (number, length) = digits::plain_number(self.ahead())?;
        Some((number, self.take(length)))
    }

    /// Fills `row`, if the cursor is at the start of a line of just so many plain numbers that has already arrived.
    pub fn plain_numbers(&mut self, row: &mut [i64]) -> Option<Piece> {
        let length = digits::plain_row(self.ahead(), row).filter(|_| self.is_at_line_start())?;
        Some(self.take(length))
    }

    /// The next word, if it is `length` plain ASCII characters: the usual row of a grid.
    #[inline]
    pub fn plain_word(&mut self, length: usize) -> Result<Option<Piece>, Stop> {
        // More is awaited only while the word goes on, so a short row that is typed is refused at once.
        let mut checked = 0;
        while self.ahead().len() <= length {
            if self.has_ended || !is_plain(&self.ahead()[checked..]) {
                return Ok(None);
            }
            checked = self.ahead().len();
            self.fill()?;
        }
        let is_whole = is_plain(&self.ahead()[checked..length]) && matches!(self.ahead()[length], b'\n' | b'\r' | b' ');
        Ok(is_whole.then(|| self.take(length)))
    }

    /// Takes up to `most` lines of `length` characters that have already arrived, and appends their text and their
    /// places. Returns false if it stopped at one that is not plain ASCII.
    pub fn plain_lines(&mut self, length: usize, most: usize, text: &mut Vec<u8>, places: &mut Vec<Piece>) -> bool {
        let (mut rest, mut start) = (&self.buffer[self.cursor.offset - self.base..self.filled], self.cursor);
        for _ in 0..most {
            if rest.get(length) != Some(&b'\n') {
                break;
            }
            if !append_if_plain(rest, length, text) {
                return false;
            }
            places.push(Piece { start, length });
            self.cursor = Cursor { offset: start.offset + length, after_return: false, ..start };
            let offset = start.offset + length + 1;
            start = Cursor { offset, line: start.line + 1, line_start: offset, after_return: false };
            rest = &rest[length + 1..];
        }
        true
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

    /// Whether this line is ASCII, with no tab, comma or semicolon in it: nothing but spaces part its values.
    pub fn is_line_plain(&mut self) -> Result<bool, Stop> {
        let is_odd = |byte: u8| !(b' '..=b'~').contains(&byte) | (byte == b',') | (byte == b';');
        let mut checked = 0;
        while self.want(checked + 1)? {
            let rest = &self.ahead()[checked..];
            // A whole chunk at a time has no branch in it, so it is vectorised.
            let is_plain = |chunk: &&[u8; 16]| !chunk.iter().fold(false, |any, &byte| any | is_odd(byte));
            let skipped = 16 * rest.as_chunks::<16>().0.iter().take_while(is_plain).count();
            match rest[skipped..].iter().find(|&&byte| is_odd(byte)) {
                Some(b'\n' | b'\r') => break,
                Some(_) => return Ok(false),
                None => checked = self.ahead().len(),
            }
        }
        Ok(self.is_at_line_start() || self.buffer.get((self.cursor.offset - self.base).wrapping_sub(1)) != Some(&b'\t'))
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

/// Appends the first so many bytes if they are plain, and returns whether they are.
#[inline(always)]
fn append_if_plain(bytes: &[u8], length: usize, text: &mut Vec<u8>) -> bool {
    // A short row is copied and tested as a whole block, which takes no call and no loop.
    if let Some(block) = bytes.first_chunk::<32>().filter(|block| length < block.len()) {
        let is_plain = bytes_between(block, b'!', b'~').trailing_ones() as usize >= length;
        let kept = text.len() + if is_plain { length } else { 0 };
        text.extend_from_slice(block);
        text.truncate(kept);
        return is_plain;
    }
    let row = &bytes[..length];
    if !is_plain(row) {
        return false;
    }
    text.extend_from_slice(row);
    true
}

/// Whether every byte is a visible ASCII character.
#[inline]
fn is_plain(bytes: &[u8]) -> bool {
    // The last chunk overlaps the one before it, so that there is no tail to go through byte by byte.
    let Some(last) = bytes.last_chunk::<16>() else { return bytes.iter().all(u8::is_ascii_graphic) };
    let mut most = last.map(|byte| byte.wrapping_sub(b'!'));
    for chunk in bytes.as_chunks::<16>().0 {
        most = std::array::from_fn(|lane| most[lane].max(chunk[lane].wrapping_sub(b'!')));
        crate::simd::keep_rounds_apart();
    }
    most.iter().fold(0, |all, &lane| lane.max(all)) <= b'~' - b'!'
}

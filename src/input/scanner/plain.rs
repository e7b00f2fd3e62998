//! The quick ways through plain text: ASCII rows, and numbers with single spaces between. Each declines anything else.

use super::{Cursor, Piece, Scanner};
use crate::budget::Stop;
use crate::input::digits;
use crate::input::numbers::Numbers;
use crate::simd::bytes_between;

impl Scanner<'_> {
    /// A quick test for the usual case: a line end or two, and then a row that has no label, bracket or quote at its start.
    #[inline]
    pub fn is_plainly_no_literal(&self) -> bool {
        let ([b'\n', b'\n', row @ ..] | [b'\n', row @ ..]) = self.ahead() else { return false };
        let name = row.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        matches!(row.first(), Some(b'0'..=b'9'))
            || matches!(row.get(name), Some(b'.' | b'#' | b'*' | b'@' | b'^' | b'|' | b'+' | b'-'))
            || name > 0 && row.get(name) == Some(&b'\n')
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

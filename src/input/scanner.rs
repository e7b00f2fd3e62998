//! Words and lines from a stream. It never reads further ahead than it must, so that typed input is answered at once.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};
use std::sync::Arc;

use super::decode;
use crate::budget::{Budget, Stop};
use crate::diagnostic::{Code, Diagnostic, Excerpt};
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
    pub name: Arc<str>,
    source: Box<dyn Read + Send + 'r>,
    budget: Budget,
    decoder: Option<encoding_rs::Decoder>,
    /// `buffer[..filled]` holds the stream from the offset `base` on.
    buffer: Vec<u8>,
    filled: usize,
    base: usize,
    has_ended: bool,
    pub cursor: Cursor,
    /// Some text was not UTF-8, so its encoding was guessed.
    pub guessed_encoding: std::cell::Cell<Option<&'static str>>,
}

impl<'r> Scanner<'r> {
    pub fn new(name: &str, source: Box<dyn Read + Send + 'r>, budget: Budget) -> Self {
        let cursor = Cursor { line: 1, ..Cursor::default() };
        Scanner {
            name: name.into(),
            source,
            budget,
            decoder: None,
            buffer: vec![],
            filled: 0,
            base: 0,
            has_ended: false,
            cursor,
            guessed_encoding: None.into(),
        }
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
            let message = format!(
                "line {} of the input is longer than the limit of {} MiB",
                self.cursor.line,
                limits::INPUT_WORD_BYTES >> 20
            );
            return Err(Diagnostic::error(Code::TooLarge, message).advise("check that this is the right file").into());
        }
        let spare = (self.cursor.offset - self.base).saturating_sub(HISTORY);
        if spare > 3 * HISTORY {
            self.discard(spare);
        }
        let (is_first, from) = (self.base + self.filled == 0 && self.decoder.is_none(), self.filled);
        self.read_more()?;
        // A byte order mark may arrive a byte at a time; a typed "1\n" must not be held up for it.
        while is_first && !self.has_ended && (self.filled < 2 || self.filled < 3 && self.buffer[0] == 0xef) {
            self.read_more()?;
        }
        if is_first {
            let (encoding, _) = decode::sniff(&self.buffer[..self.filled]);
            self.decoder = (encoding != encoding_rs::UTF_8).then(|| encoding.new_decoder_with_bom_removal());
        }
        if let Some(decoder) = &mut self.decoder {
            let raw = self.buffer[from..self.filled].to_vec();
            self.buffer.resize(self.buffer.len().max(from + 3 * raw.len() + 16), 0);
            self.filled = from + decoder.decode_to_utf8(&raw, &mut self.buffer[from..], self.has_ended).2;
        }
        Ok(())
    }

    fn read_more(&mut self) -> Result<(), Stop> {
        // Start small: most inputs are, and fresh pages are dear.
        let room = self.filled + (self.base + self.filled).clamp(4096, CHUNK);
        self.buffer.resize(self.buffer.len().max(room), 0);
        match self.source.read(&mut self.buffer[self.filled..room]) {
            Ok(count) => (self.filled, self.has_ended) = (self.filled + count, count == 0),
            Err(error) if error.kind() == ErrorKind::Interrupted => self.budget.check()?,
            Err(error) => {
                return Err(Diagnostic::error(Code::File, format!("cannot read {}: {error}", self.name)).into());
            }
        }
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

    #[inline]
    fn take(&mut self, length: usize) -> Piece {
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
        let mut length = 0;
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
    /// places. Returns false, and takes none, if they are not all plain ASCII.
    pub fn plain_lines(&mut self, length: usize, most: usize, text: &mut Vec<u8>, places: &mut Vec<Piece>) -> bool {
        let (lines, before) = (self.ahead().chunks_exact(length + 1).take(most), text.len());
        lines.take_while(|line| line[length] == b'\n').for_each(|line| text.extend_from_slice(&line[..length]));
        if !is_plain(&text[before..]) {
            text.truncate(before);
            return false;
        }
        places.extend((0..(text.len() - before) / length).map(|index| {
            if index > 0 {
                self.end_line();
            }
            self.take(length)
        }));
        true
    }

    /// What is left of the line, without its end.
    pub fn rest_of_line(&mut self) -> Result<Piece, Stop> {
        let mut length = 0;
        while self.want(length + 1)? && !matches!(self.ahead()[length], b'\n' | b'\r') {
            length += 1;
        }
        Ok(self.take(length))
    }

    pub fn rewind_to_line_start(&mut self) {
        self.rewind(Cursor { offset: self.cursor.line_start, ..self.cursor });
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
        std::str::from_utf8(self.bytes(piece)).map(Cow::Borrowed).unwrap_or_else(|_| {
            let (text, encoding) = decode::guess_legacy(self.bytes(piece));
            self.guessed_encoding.set(Some(encoding.name()));
            Cow::Owned(text)
        })
    }

    /// The piece in its line, if that is still at hand.
    pub fn excerpt(&self, piece: Piece) -> Option<Excerpt> {
        const REACH: usize = 400;
        let at = piece.start.offset.checked_sub(self.base)?;
        let from = piece.start.line_start.saturating_sub(self.base).max(at.saturating_sub(REACH));
        let marked_end = at + piece.length.min(REACH);
        let after = self.buffer[marked_end..self.filled]
            .iter()
            .take(REACH)
            .take_while(|byte| !matches!(byte, b'\n' | b'\r'))
            .count();
        let skipped = (from + self.base).saturating_sub(piece.start.line_start);
        // Every field of every case is quoted in advance, so the usual line takes a short way.
        if let Ok(line) = std::str::from_utf8(&self.buffer[from..marked_end + after])
            && line.is_ascii()
        {
            let excerpt = Excerpt::new(&self.name, piece.start.line, line, at - from..marked_end - from);
            return Some(Excerpt { column: excerpt.column + skipped, ..excerpt });
        }
        let part = |from: usize, to: usize| String::from_utf8_lossy(&self.buffer[from..to]);
        let (before, marked) = (part(from, at), part(at, marked_end));
        let before = before.trim_start_matches('\u{feff}');
        let line = [before, &marked, &part(marked_end, marked_end + after)].concat();
        let mut excerpt = Excerpt::new(&self.name, piece.start.line, &line, before.len()..before.len() + marked.len());
        excerpt.column += skipped;
        Some(excerpt)
    }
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

//! Places in text.

use std::ops::Range;
use std::sync::Arc;

/// Byte offsets into a spec.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A spec's text, with no byte order mark and with `\n` for every line end.
#[derive(Debug)]
pub struct Source {
    pub name: Arc<str>,
    pub text: String,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Arc<Self> {
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        Arc::new(Source { name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") })
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or("")
    }

    /// The first line of a span, short enough to quote in a sentence.
    pub fn quote(&self, span: Span) -> String {
        let text = self.slice(span);
        let first = text.lines().next().unwrap_or("").trim_end();
        super::words::clip(first, 70) + if first.len() < text.len() { " …" } else { "" }
    }

    pub fn line_of(&self, span: Span) -> usize {
        self.text.bytes().take(span.start as usize).filter(|&byte| byte == b'\n').count() + 1
    }

    /// The whole line on which a span starts.
    pub fn line_around(&self, span: Span) -> Range<usize> {
        let at = self.text.floor_char_boundary(span.start as usize);
        let start = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        start..self.text[at..].find('\n').map_or(self.text.len(), |length| at + length)
    }

    pub fn excerpt(&self, span: Span) -> Excerpt {
        let line = self.line_around(span);
        let within = |offset: u32| (offset as usize).clamp(line.start, line.end) - line.start;
        Excerpt::new(&self.name, self.line_of(span), &self.text[line.clone()], within(span.start)..within(span.end))
    }
}

/// One line of a file, clipped and safe to print, with a part marked.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
    pub text: String,
    pub marked: Range<usize>,
}

impl Excerpt {
    pub fn new(file: &Arc<str>, line: usize, text: &str, marked: Range<usize>) -> Self {
        // miette panics on very long lines, and nobody reads them.
        const CONTEXT: usize = 120;
        let start = text.floor_char_boundary(marked.start);
        let end = text.ceil_char_boundary(marked.end.clamp(start, start + CONTEXT));
        let (from, to) =
            (text.floor_char_boundary(start.saturating_sub(CONTEXT)), text.ceil_char_boundary(end + CONTEXT));
        let mut shown = String::from(if from > 0 { "…" } else { "" }) + &super::words::printable(&text[from..start]);
        let mark = shown.len();
        shown += &super::words::printable(&text[start..end]);
        let marked = mark..shown.len();
        shown += &super::words::printable(&text[end..to]);
        shown += if to < text.len() { "…" } else { "" };
        Excerpt { file: file.clone(), line, column: text[..start].chars().count() + 1, text: shown, marked }
    }
}

/// The raw bytes of which an excerpt can be made, should a message need one.
pub struct Quotation<'t> {
    pub line: usize,
    /// How many bytes of the line come before these.
    pub skipped: usize,
    /// They may go on past the end of the line.
    pub bytes: &'t [u8],
    pub marked: Range<usize>,
}

impl Quotation<'_> {
    pub fn excerpt(&self, file: &Arc<str>) -> Excerpt {
        let Quotation { bytes, marked, .. } = self;
        let rest = bytes[marked.end..].split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
        let [before, marked, after] =
            [&bytes[..marked.start], &bytes[marked.clone()], rest].map(String::from_utf8_lossy);
        let before = before.trim_start_matches('\u{feff}');
        let text = [before, &marked, &after].concat();
        let excerpt = Excerpt::new(file, self.line, &text, before.len()..before.len() + marked.len());
        Excerpt { column: excerpt.column + self.skipped, ..excerpt }
    }
}

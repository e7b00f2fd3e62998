//! A rough split into tokens that works on any text, for repairs and for the editor. The grammar does not use it.

use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    /// In single or double quotes, closed or not.
    Quoted,
    Open,
    Close,
    Symbol,
    Comment,
    Newline,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.end())
    }
}

const LONG_SYMBOLS: [&str; 24] = [
    "===", "!==", "..=", "...", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "|=", "..", "&&", "||", "<>",
    "=<", "=>", ":=", "++", "--", "/*",
];

fn is_space(c: char) -> bool {
    c != '\n' && c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

pub fn scan(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start_matches(is_space);
        let first = rest.chars().next()?;
        let until = |stop: fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
        let (kind, length) = match first {
            '\n' => (TokenKind::Newline, 1),
            '/' if rest.starts_with("//") => (TokenKind::Comment, until(|c| c == '\n')),
            '(' | '[' | '{' => (TokenKind::Open, 1),
            ')' | ']' | '}' => (TokenKind::Close, 1),
            '"' => (TokenKind::Quoted, string_length(rest)),
            '\'' => (TokenKind::Quoted, glyph_length(rest)),
            '0'..='9' => (TokenKind::Number, until(|c| !c.is_ascii_digit() && c != '_')),
            _ if first.is_alphabetic() || first == '_' => {
                (TokenKind::Word, until(|c| !c.is_alphanumeric() && c != '_'))
            }
            _ => (
                TokenKind::Symbol,
                LONG_SYMBOLS.iter().find(|long| rest.starts_with(**long)).map_or(first.len_utf8(), |long| long.len()),
            ),
        };
        let start = text.len() - rest.len();
        at = start + length;
        Some(Token { kind, text: &rest[..length], start })
    })
}

fn string_length(rest: &str) -> usize {
    if let Some(body) = rest.strip_prefix("\"\"\"") {
        return body.find("\"\"\"").map_or(3, |length| length + 6);
    }
    let (mut holes, mut escaped, mut first_quote) = (0usize, false, None);
    for (at, c) in rest.char_indices().skip(1) {
        match c {
            '\n' => return first_quote.unwrap_or(at),
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '{' => holes += 1,
            '}' => holes = holes.saturating_sub(1),
            '"' if holes == 0 => return at + 1,
            '"' => first_quote = first_quote.or(Some(at + 1)),
            _ => {}
        }
    }
    first_quote.unwrap_or(rest.len())
}

/// A glyph, or a short word in single quotes, or else the lone quote.
fn glyph_length(rest: &str) -> usize {
    let mut after_first = rest.char_indices().take_while(|&(_, c)| c != '\n').skip(2).take(40);
    match after_first.find(|&(_, c)| !c.is_alphanumeric() && !matches!(c, ' ' | '!' | '.' | '#')) {
        Some((at, '\'')) if !rest[at + 1..].chars().take(2).skip(1).eq(['\'']) || rest[..at].chars().count() == 2 => {
            at + 1
        }
        _ if rest.starts_with("''") => 2,
        _ => 1,
    }
}

/// The start of the next declaration at or after `at`.
pub fn skip_blank(text: &str, at: usize) -> usize {
    let blank = |token: &Token| matches!(token.kind, TokenKind::Newline | TokenKind::Comment) || token.text == ";";
    scan(&text[at..]).find(|token| !blank(token)).map_or(text.len(), |token| at + token.start)
}

//! What colour each part of a spec gets.

use rustc_hash::FxHashMap;

use crate::check::{Mention, built_ins};
use crate::diagnostic::Span;
use crate::syntax::{self, TokenKind, scan};

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Colour {
    Keyword,
    Comment,
    String,
    Number,
    Operator,
    Function,
    Variable,
    Tile,
    BuiltIn,
}

/// In order. Few keywords are reserved, so a word is one only if the checker has not taken it for a name.
pub fn colours(text: &str, mentions: &[Mention]) -> Vec<(Span, Colour)> {
    let names: FxHashMap<Span, &str> = mentions.iter().map(|mention| (mention.span, mention.what)).collect();
    let is_called = |word: &str| built_ins().any(|known| known.name == word && known.usage.contains('('));
    let coloured = scan(text).filter_map(|token| {
        let colour = match (token.kind, names.get(&token.span())) {
            (TokenKind::Comment, _) => Colour::Comment,
            (TokenKind::Quoted, _) => Colour::String,
            (TokenKind::Number, _) => Colour::Number,
            (TokenKind::Symbol, _) if !",;:.".contains(token.text) => Colour::Operator,
            (TokenKind::Word, Some(&"tile")) => Colour::Tile,
            (TokenKind::Word, Some(&"function")) => Colour::Function,
            (TokenKind::Word, Some(&"built in") | None)
                if text[token.end()..].starts_with('(') && is_called(token.text) =>
            {
                Colour::Function
            }
            (TokenKind::Word, Some(&"built in")) => Colour::BuiltIn,
            (TokenKind::Word, None) if syntax::keywords().any(|keyword| keyword == token.text) => Colour::Keyword,
            (TokenKind::Word, _) => Colour::Variable,
            _ => return None,
        };
        Some((token.span(), colour))
    });
    coloured.collect()
}

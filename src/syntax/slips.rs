//! The slips that people make, each with its message and the edit that would mend it.

use std::ops::Range;

use super::scan::{Token, TokenKind, scan};
use super::words::{DECLARATION_WORDS, KEYWORDS, OMISSIONS, RESERVED, STATEMENT_WORDS, TRANSLATIONS};
use super::{Failure, Rule};
use crate::diagnostic::Code;
use crate::diagnostic::words::{clip, closest};

pub struct Slip {
    pub code: Code,
    pub message: String,
    pub at: Range<usize>,
    pub label: String,
    pub help: String,
    pub edit: Option<(Range<usize>, String)>,
    /// The token is wrong wherever it stands, so the edit need not mend the whole line.
    pub is_sure: bool,
    pub intent: Intent,
}

/// How well an edit is known to keep the writer's meaning.
#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    Known,
    /// The slip is plain, but another edit may mend it too. The edit is shown, and never applied.
    Possible,
    /// The edit only lets the parse go on.
    Unknown,
}

impl Slip {
    pub fn new(code: Code, message: impl Into<String>, at: Range<usize>, label: impl Into<String>) -> Self {
        let (message, label) = (message.into(), label.into());
        Slip { code, message, at, label, help: String::new(), edit: None, is_sure: false, intent: Intent::Known }
    }

    fn edit(self, help: impl Into<String>, range: Range<usize>, with: impl Into<String>) -> Self {
        Slip { help: help.into(), edit: Some((range, with.into())), ..self }
    }

    fn replace(self, help: impl Into<String>, with: impl Into<String>) -> Self {
        let at = self.at.clone();
        self.edit(help, at, with)
    }

    fn meant(self, is_meant: bool) -> Self {
        Slip { intent: if is_meant { self.intent } else { Intent::Unknown }, ..self }
    }

    fn one_of_several(self, has_others: bool) -> Self {
        Slip { intent: if has_others { Intent::Possible } else { self.intent }, ..self }
    }

    fn sure(self, is_sure: bool) -> Self {
        Slip { is_sure, ..self }
    }
}

pub fn line_around(text: &str, at: usize) -> Range<usize> {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
        ..text[at..].find('\n').map_or(text.len(), |length| at + length)
}

pub fn range(token: &Token) -> Range<usize> {
    token.start..token.end()
}

/// The tokens around a fault.
pub struct Scene<'a> {
    text: &'a str,
    fault: usize,
    /// From the start of the declaration to the end of the fault's line, without comments or line ends.
    pub tokens: Vec<Token<'a>>,
    /// The tokens of that line which may be to blame, nearest the fault first.
    suspects: Vec<Token<'a>>,
}

impl<'a> Scene<'a> {
    pub fn new(text: &'a str, failure: &Failure) -> Self {
        let line = line_around(text, failure.at);
        let is_code = |token: &Token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline);
        let tokens: Vec<Token> = scan(text).take_while(|token| token.start < line.end).filter(is_code).collect();
        let before = tokens.iter().rev().filter(|token| token.start <= failure.at && token.end() > line.start);
        let mut suspects: Vec<Token> = before.take(6).copied().collect();
        suspects.extend(tokens.iter().find(|token| token.start >= line.start));
        suspects.extend(tokens.iter().find(|token| token.start > failure.at));
        Scene { text, fault: failure.at, tokens, suspects }
    }

    pub fn culprit(&self) -> Option<&Token<'a>> {
        self.tokens.iter().find(|token| token.end() > self.fault)
    }

    fn is_in_a_definition(&self) -> bool {
        let line = line_around(self.text, self.fault);
        let first = self.tokens.iter().find(|token| token.start >= line.start);
        first.is_some_and(|first| matches!(first.text, "let" | "var" | "param" | "fn" | "state"))
    }

    fn count(&self, bracket: &str) -> usize {
        scan(self.text).filter(|token| token.text == bracket).count()
    }

    pub fn previous(&self, at: usize) -> Option<&Token<'a>> {
        self.tokens.iter().rev().find(|token| token.end() <= at)
    }

    /// The place just after the last token before `at`.
    fn gap_before(&self, at: usize) -> usize {
        self.previous(at).map_or(at, Token::end)
    }

    fn unclosed(&self) -> Option<&Token<'a>> {
        let mut open = Vec::new();
        for token in self.tokens.iter().filter(|token| token.start < self.fault) {
            match token.kind {
                TokenKind::Open => open.push(token),
                TokenKind::Close => drop(open.pop()),
                _ => {}
            }
        }
        open.pop()
    }

    /// `word`, with the spaces that it needs to stand in place of `range`.
    fn spaced(&self, range: &Range<usize>, word: &str) -> String {
        let joins = |c: Option<char>| c.is_some_and(|c| !c.is_whitespace() && !"()[],".contains(c));
        let is_word = word.starts_with(char::is_alphabetic) || word.contains('=') || word == "{";
        let before = is_word && joins(self.text[..range.start].chars().next_back());
        let after = (is_word || word == "," || word == ":")
            && self.text[range.end..].starts_with(|c: char| !c.is_whitespace() && !")],".contains(c));
        format!("{}{word}{}", if before { " " } else { "" }, if after { " " } else { "" })
    }
}

/// Edits that might mend the fault, the likeliest first.
pub fn guesses(text: &str, failure: &Failure) -> Vec<Slip> {
    let scene = Scene::new(text, failure);
    let mut slips = Vec::new();
    slips.extend(look_alikes(&scene).or_else(|| colour_codes(&scene)));
    let is_repeat = |token: &&Token| {
        token.kind != TokenKind::Open && scene.previous(token.start).is_some_and(|previous| previous.text == token.text)
    };
    let is_a_stutter = |token: &Token| match (token.text, text[..token.start].ends_with(char::is_whitespace)) {
        // An item or an operator may be missing between these.
        (",", true) => false,
        _ if token.kind == TokenKind::Number => false,
        (word, _) if token.kind == TokenKind::Word => super::keywords().any(|keyword| keyword == word),
        // A sign that is doubled with no space between is an operator of some other language.
        (sign, is_apart) => is_apart || ",;)]}".contains(sign),
    };
    let repeats = scene.suspects.iter().take(3).filter(is_repeat);
    slips.extend(repeats.map(|token| surplus(&scene, token).meant(is_a_stutter(token))));
    slips.extend(scene.culprit().and_then(|token| foreign_comment(&scene, token)));
    slips.extend(scene.suspects.iter().flat_map(|token| quoting(&scene, token)));
    for token in scene.suspects.iter().filter(|token| token.kind == TokenKind::Word) {
        slips.extend(misspellings(token));
    }
    for token in &scene.suspects {
        for (ours, _) in TRANSLATIONS.iter().filter(|(_, theirs)| theirs.contains(&token.text)) {
            let message = format!("a spec says `{ours}` here, not `{}`", token.text);
            let slip = Slip::new(Code::ForeignSyntax, message, range(token), format!("write `{ours}`"));
            let is_sure = (token.kind == TokenKind::Symbol || matches!(token.text, "mod" | "div" | "equals"))
                && range(token).contains(&scene.fault)
                && !matches!(token.text, "," | "-" | "*" | ":" | "|");
            slips.push(slip.replace("this reads as meant:", scene.spaced(&range(token), ours)).sure(is_sure));
        }
    }
    slips.extend(closers(&scene));
    slips.extend(omissions(&scene, failure.expected.contains(&Rule::operator)));
    let is_stray = |token: &&Token| {
        token.start == scene.fault
            && token.start > 0
            && (matches!(token.kind, TokenKind::Symbol | TokenKind::Open)
                || token.kind == TokenKind::Close && scene.unclosed().is_none()
                || KEYWORDS.contains(&token.text))
    };
    slips.extend(scene.culprit().filter(is_stray).map(|token| surplus(&scene, token).meant(false)));
    slips
}

fn surplus(scene: &Scene, token: &Token) -> Slip {
    let slip = Slip::new(
        Code::Syntax,
        format!("`{}` does not belong here", clip(token.text, 30)),
        range(token),
        "not expected",
    );
    slip.edit(
        "without it the line reads:",
        scene.gap_before(token.start).max(line_around(scene.text, token.start).start)..token.end(),
        "",
    )
}

fn plain_twin(c: char) -> Option<char> {
    Some(match c {
        '“' | '”' | '„' | '「' | '」' => '"',
        '‘' | '’' | '`' | '´' => '\'',
        '–' | '—' | '−' => '-',
        '。' => '.',
        '、' => ',',
        '【' => '[',
        '】' => ']',
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(c as u32 - 0xfee0)?,
        _ => return None,
    })
}

/// What a terminal shows as colour, and so hides from whoever copies its text.
fn colour_codes(scene: &Scene) -> Option<Slip> {
    let line = scene.fault..line_around(scene.text, scene.fault).end;
    let parts = scene.text[line.clone()].strip_prefix("\x1b[")?.split("\x1b[");
    let mended: String = parts.map(|part| part.split_once('m').map_or(part, |(_, after)| after)).collect();
    let slip =
        Slip::new(Code::LookAlike, "the line holds a terminal's colour codes", line.start..line.start + 2, "the first");
    Some(slip.edit("they were copied along with the text; without them the line reads:", line, mended).sure(true))
}

/// Curly quotes and full-width punctuation: all of those on the line are one slip.
fn look_alikes(scene: &Scene) -> Option<Slip> {
    let first = scene.text[scene.fault..].chars().next()?;
    let twin = plain_twin(first)?;
    let mut mended = String::new();
    let mut end = scene.fault;
    for token in scene.tokens.iter().filter(|token| token.end() > scene.fault) {
        let start = token.start.max(scene.fault);
        mended += &scene.text[end..start];
        let keeps = token.kind == TokenKind::Quoted && token.start > scene.fault;
        mended.extend(scene.text[start..token.end()].chars().map(|c| plain_twin(c).filter(|_| !keeps).unwrap_or(c)));
        end = token.end();
    }
    let slip = Slip::new(
        Code::LookAlike,
        format!("`{first}` only looks like `{twin}`"),
        scene.fault..scene.fault + first.len_utf8(),
        format!("write a plain `{twin}`"),
    );
    Some(
        slip.edit(
            "word processors and Chinese keyboards put these in; with plain punctuation the line reads:",
            scene.fault..end,
            mended,
        )
        .sure(true),
    )
}

fn foreign_comment(scene: &Scene, token: &Token) -> Option<Slip> {
    let begins_line = scene.text[line_around(scene.text, token.start).start..token.start].trim().is_empty();
    let in_tiles = scene.text.starts_with("tiles") && !begins_line;
    (matches!(token.text, "#" | "/*") && !in_tiles || matches!(token.text, "--" | "%") && begins_line).then(|| {
        let message = format!("a comment begins with `//`, not `{}`", token.text);
        Slip::new(Code::ForeignSyntax, message, range(token), "write `//`")
            .replace("`#` is kept free for walls; as a comment the line reads:", "//")
            .sure(true)
    })
}

fn quoting(scene: &Scene, token: &Token) -> Vec<Slip> {
    let (at, text) = (range(token), token.text);
    let inner = text.trim_matches(['"', '\'']);
    let unclosed = |what: &str| {
        Slip::new(Code::Unclosed, format!("this {what} is never closed"), token.start..token.start + 1, "opened here")
    };
    let mut slips = Vec::new();
    if text == "'" {
        let after = scene.text[at.end..].chars().next().map_or(at.end, |glyph| at.end + glyph.len_utf8());
        slips.push(unclosed("glyph").edit("close it with `'`:", after..after, "'"));
        let before = scene.text[..at.start].chars().next_back().map_or(at.start, |glyph| at.start - glyph.len_utf8());
        let slip =
            Slip::new(Code::Unclosed, "this glyph has no opening quote", before..at.end, "closed, but never opened");
        slips.push(slip.edit("open it with `'`:", before..before, "'"));
        // A stray quote and the next glyph's opening one look like the glyph of a space.
        let has_a_space = scene.tokens.iter().any(|other| other.text == "' '");
        slips = slips.into_iter().map(|slip| slip.one_of_several(has_a_space)).collect();
    } else if text.starts_with('\'') && inner.chars().count() > 1 {
        let slip = || {
            Slip::new(
                Code::BadLiteral,
                "a glyph is one character",
                at.clone(),
                format!("{} characters", inner.chars().count()),
            )
        };
        slips.push(slip().replace("text goes in double quotes:", format!("\"{inner}\"")).sure(true));
        slips.push(
            slip()
                .replace(
                    "give each glyph its own quotes:",
                    inner.chars().map(|c| format!("'{c}'")).collect::<Vec<_>>().join(" "),
                )
                .sure(true),
        );
    } else if text.starts_with('"') && (text.len() == 1 || !text.ends_with('"')) {
        let end = token.start + text.trim_end().len();
        slips.push(unclosed("string").edit("close it with `\"`:", end..end, "\""));
    } else if text.starts_with('"') && text.matches('{').count() > text.matches('}').count() {
        let hole = token.start + text.rfind('{').unwrap_or(0);
        let slip = || Slip::new(Code::Unclosed, "this `{` in a string is never closed", hole..hole + 1, "opened here");
        slips.push(
            slip()
                .edit("close it with `}`, or write `\\{` for a plain brace:", scene.fault..scene.fault, "}")
                .one_of_several(true),
        );
        slips.push(slip().replace("write `\\{` for a plain brace:", "\\{"));
    } else if scene.text.starts_with("tiles")
        && inner.chars().count() == 1
        && !text.starts_with('\'')
        && token.start == scene.fault
        && !matches!(text, "," | "}" | "{" | "=" | ":")
    {
        let slip = Slip::new(Code::BadLiteral, "a glyph goes in single quotes", at, format!("write `'{inner}'`"));
        let stands_apart = scene.text[..token.start].ends_with(' ') || scene.text[..token.start].ends_with("..");
        slips.push(slip.replace("this reads as meant:", format!("'{inner}'")).sure(true).one_of_several(!stands_apart));
    }
    slips
}

fn misspellings(token: &Token) -> Vec<Slip> {
    let mut words: Vec<&str> = DECLARATION_WORDS.iter().chain(&STATEMENT_WORDS).chain(&KEYWORDS).copied().collect();
    let mut slips = Vec::new();
    // Every short word is one letter from some keyword.
    let is_keyword = words.contains(&token.text) || RESERVED.contains(&token.text) || token.text.len() < 3;
    while let Some(word) = closest(token.text, words.iter().copied()).filter(|_| slips.len() < 4 && !is_keyword) {
        let slip = Slip::new(
            Code::MisspeltKeyword,
            format!("`{}` is not a word of the language", token.text),
            range(token),
            format!("did you mean `{word}`?"),
        );
        slips.push(slip.replace(format!("with `{word}` the line reads:"), word).sure(token.text.len() > 3));
        words.retain(|other| *other != word);
    }
    slips
}

fn closers(scene: &Scene) -> Vec<Slip> {
    let Some(open) = scene.unclosed() else { return vec![] };
    let closer = match open.text {
        "(" => ")",
        "[" => "]",
        _ => "}",
    };
    let slip =
        || Slip::new(Code::Unclosed, format!("this `{}` is never closed", open.text), range(open), "opened here");
    let mut slips = Vec::new();
    if let Some(wrong) = scene.culprit().filter(|token| token.kind == TokenKind::Close && token.text != closer) {
        slips.push(slip().edit(format!("close it with `{closer}`:"), range(wrong), closer));
    }
    if scene.count(open.text) <= scene.count(closer) {
        return slips;
    }
    // The bracket belongs before the first line that is indented no deeper than the one which opened it.
    let indent = |at: usize| scene.text[line_around(scene.text, at)].chars().take_while(|c| c.is_whitespace()).count();
    let open_line = line_around(scene.text, open.start);
    let is_outside = |token: &&Token| {
        token.start > open_line.end && indent(token.start) <= indent(open.start) && token.kind != TokenKind::Close
    };
    let outside = scene.tokens.iter().find(is_outside).map(|token| token.start);
    for before in outside.into_iter().chain([scene.fault, open_line.end]) {
        let at = scene.gap_before(before);
        let text = match closer {
            "}" if at > open_line.end => format!("\n{}}}", " ".repeat(indent(open.start))),
            "}" if scene.text[open.end()..].starts_with(' ') => " }".to_string(),
            _ => closer.to_string(),
        };
        let could_end_sooner =
            closer != "}" && ends_in_an_operation(scene.text.get(open.end()..at).unwrap_or_default());
        slips.push(slip().edit(format!("close it with `{closer}`:"), at..at, text).one_of_several(could_end_sooner));
    }
    slips
}

/// Whether the last item of a list is more than one operand.
fn ends_in_an_operation(items: &str) -> bool {
    let (mut depth, mut has_operator) = (0, false);
    for token in scan(items) {
        match (token.kind, token.text) {
            (TokenKind::Open, _) => depth += 1,
            (TokenKind::Close, _) => depth -= 1,
            _ if depth > 0 => {}
            (_, ",") => has_operator = false,
            (_, "." | ":") => {}
            (TokenKind::Symbol, _) | (_, "and" | "or" | "else" | "in") => has_operator = true,
            _ => {}
        }
    }
    has_operator
}

/// `in` fits between any two values, so it is not offered where a whole value has just been read.
fn omissions(scene: &Scene, follows_value: bool) -> Vec<Slip> {
    let line = line_around(scene.text, scene.fault);
    let fits = |word: &str| match word {
        "in" => !follows_value,
        "{" => scene.count("{") < scene.count("}") && scene.culprit().is_some_and(|token| token.text != "}"),
        "(" => scene.count("(") < scene.count(")"),
        _ => true,
    };
    let starts = scene.suspects.iter().map(|token| token.start).filter(|&start| start < scene.fault);
    let mut slips = Vec::new();
    for before in [scene.fault].into_iter().chain(starts) {
        let next = scene.tokens.iter().find(|token| token.start == before);
        let previous = scene.previous(before).filter(|previous| previous.end() > line.start);
        let at = previous.map_or(before, Token::end);
        for word in OMISSIONS.iter().chain(&["("]).filter(|word| fits(word)) {
            let (marked, label) = match (next, previous) {
                (Some(next), _) => (range(next), format!("`{word}` goes before this")),
                (None, Some(previous)) => (range(previous), format!("`{word}` goes after this")),
                (None, None) => continue,
            };
            let at = if *word == "(" { before } else { at };
            let is_meant = match *word {
                // It may as well be `+=`, or an operator in place of the comma.
                "=" => next.is_some() && scene.is_in_a_definition(),
                "," => !follows_value && at < before,
                "read" | "let" if previous.is_some_and(|previous| previous.end() == before) => false,
                _ => next.is_none_or(|next| next.text != *word),
            };
            let slip = Slip::new(Code::Syntax, format!("`{word}` is missing"), marked, label).meant(is_meant);
            slips.push(slip.edit(format!("with `{word}` the line reads:"), at..at, scene.spaced(&(at..at), word)));
        }
    }
    slips
}

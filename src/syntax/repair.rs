//! Recovery from a syntax error: try small edits near it, and report the one after which the text parses.
//!
//! The repaired declaration goes on to the checker, which also has the last word on whether the edit is offered.

use std::ops::Range;

use super::scan::{TokenKind, scan};
use super::slips::{self, Intent, Slip};
use super::{Failure, Rule, ast, attempt, build};
use crate::diagnostic::{Code, Diagnostic, Span};

const MOST_REPAIRS: usize = 16;
/// Every guess parses the declaration again, so guesses are made only within this much text.
const WINDOW: usize = 32 << 10;

/// A declaration's text under repair.
struct Draft {
    text: String,
    /// For each byte of `text`, and for its end, the offset in the file.
    origin: Vec<usize>,
}

impl Draft {
    fn replace(&mut self, range: Range<usize>, with: &str) {
        let from = self.origin[range.start];
        self.origin.splice(range.clone(), std::iter::repeat_n(from, with.len()));
        self.text.replace_range(range, with);
    }

    fn span(&self, range: &Range<usize>) -> Span {
        Span::new(self.origin[range.start], self.origin[range.end])
    }

    fn report(&self, slip: &Slip) -> Diagnostic {
        let diagnostic =
            Diagnostic::error(slip.code, &slip.message).label(self.span(&slip.at), &slip.label).advise(&slip.help);
        match (&slip.edit, slip.intent) {
            (Some((range, text)), Intent::Known) => diagnostic.fix(self.span(range), text),
            (Some((range, text)), Intent::Possible) => diagnostic.example(self.span(range), text),
            _ => diagnostic,
        }
    }
}

/// Deals with the declaration at `start`, which does not parse. Returns where the next may begin.
pub fn recover(text: &str, start: usize, file: &mut ast::File, diagnostics: &mut Vec<Diagnostic>) -> usize {
    let reached = attempt(Rule::declaration, &text[start..]).err().map_or(0, |failure| failure.at);
    let end = text.ceil_char_boundary(start + reached + WINDOW);
    let mut draft = Draft { text: text[start..end].to_string(), origin: (start..=end).collect() };
    let mut has_guessed = false;
    for _ in 0..MOST_REPAIRS {
        let failure = match attempt(Rule::declaration, &draft.text) {
            Err(failure) => failure,
            Ok(pair) => {
                let end = draft.origin[pair.as_span().end()];
                file.declarations
                    .push(build::Builder::new(&|offset| draft.origin[offset], diagnostics).declaration(pair));
                return end.max(text.ceil_char_boundary(start + 1));
            }
        };
        if failure.too_deep {
            diagnostics.push(super::too_deep(draft.span(&(failure.at..failure.at))));
            break;
        }
        let guess = if failure.at <= WINDOW { best_guess(&draft.text, &failure) } else { None };
        let unguessed = super::unexpected::unexpected(&draft.text, &failure);
        let plain = draft.report(&unguessed);
        let slip = guess.unwrap_or(unguessed);
        diagnostics.push(match slip.intent {
            Intent::Unknown => plain,
            Intent::Known if !slip.is_sure => draft.report(&slip).or_else(plain),
            _ => draft.report(&slip),
        });
        // What is found after a mere guess may be of its making.
        if has_guessed && !slip.is_sure {
            diagnostics.pop();
        }
        has_guessed |= !slip.is_sure && slip.edit.is_some();
        let Some((range, with)) = slip.edit else {
            let line = slips::line_around(&draft.text, slip.at.start);
            if !is_inner_line(&draft.text, &line) {
                break;
            }
            file.unparsed.push(draft.span(&line));
            draft.replace(line, "");
            continue;
        };
        // A guess may be wrong, so what the checker makes of its line is not to be trusted.
        file.unparsed.extend((!slip.is_sure).then(|| draft.span(&slips::line_around(&draft.text, range.start))));
        draft.replace(range, &with);
        // The repair may have turned the whole line into a comment.
        let first_line = slips::line_around(&draft.text, 0);
        if super::scan::skip_blank(&draft.text, 0) >= first_line.end {
            return draft.origin[first_line.end].max(text.ceil_char_boundary(start + 1));
        }
    }
    let end = start + extent(&text[start..], reached);
    file.unparsed.push(Span::new(start, end));
    end
}

/// The guess after which the parse gets furthest, if it gets clear of the fault. Earlier guesses win ties.
fn best_guess(text: &str, failure: &Failure) -> Option<Slip> {
    let line_end = slips::line_around(text, failure.at).end;
    let mut best: Option<(usize, Slip)> = None;
    for slip in slips::guesses(text, failure) {
        let Some((range, with)) = &slip.edit else { continue };
        let reached = reach(text, range, with);
        // A keyword that gets no further than any name would has been read as a name.
        if slip.code != Code::LookAlike
            && with.trim() != "not"
            && with.trim().starts_with(char::is_alphabetic)
            && reach(text, range, &with.replace(char::is_alphabetic, "z")) >= reached
        {
            continue;
        }
        if reached == usize::MAX {
            return Some(slip);
        }
        let needed = if slip.is_sure { failure.at.max(range.start) } else { line_end };
        if reached > needed && best.as_ref().is_none_or(|(furthest, _)| reached > *furthest) {
            best = Some((reached, slip));
        }
    }
    best.map(|(_, slip)| slip)
}

/// How far a parse gets once `range` is replaced, as an offset in `text`; `usize::MAX` if it gets through.
fn reach(text: &str, range: &Range<usize>, with: &str) -> usize {
    let edited = format!("{}{with}{}", &text[..range.start], &text[range.end..]);
    match attempt(Rule::declaration, &edited) {
        _ if scan(&edited).next().is_none_or(|first| first.kind == TokenKind::Comment) => usize::MAX,
        Ok(pair) if pair.as_span().end() >= range.start => usize::MAX,
        Ok(_) => 0,
        Err(next) => (next.at + range.len()).saturating_sub(with.len()),
    }
}

/// Whether the line is a whole statement in a block, so that the rest can be parsed without it.
fn is_inner_line(text: &str, line: &Range<usize>) -> bool {
    let depth = |text: &str| {
        scan(text)
            .map(|token| i32::from(token.kind == TokenKind::Open) - i32::from(token.kind == TokenKind::Close))
            .sum::<i32>()
    };
    let begins_indented = text[line.clone()].starts_with(char::is_whitespace);
    line.start > 0
        && begins_indented
        && !text[line.clone()].trim().is_empty()
        && depth(&text[..line.start]) > 0
        && depth(&text[line.clone()]) == 0
}

/// Where the first line after `at` begins that is not indented and begins with a word.
pub fn next_declaration(text: &str, at: usize) -> usize {
    at + extent(&text[at..], 0)
}

/// How much text a broken declaration takes up: through its fault, to the next line that is not indented.
fn extent(text: &str, fault: usize) -> usize {
    let mut tokens = scan(text).peekable();
    while let Some(token) = tokens.next() {
        let Some(next) = tokens.peek().filter(|next| token.kind == TokenKind::Newline && next.start == token.end())
        else {
            continue;
        };
        let begins_another = super::DECLARATION_WORDS.contains(&next.text);
        if next.kind == TokenKind::Word && (next.start > fault || begins_another && next.start == fault) {
            return token.start;
        }
    }
    text.len()
}

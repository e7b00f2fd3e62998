//! Makes one error of one slip, and lets a repair stand only if the spec then checks.

use std::collections::VecDeque;
use std::ops::Range;

use super::habits::Habits;
use crate::diagnostic::{Code, Diagnostic, Fix, Source, Span};
use crate::syntax::{self, TokenKind, scan};

/// Each repair is tried by checking the whole spec again, so only so much text is checked in all.
const MOST_BYTES_CHECKED: usize = 1 << 20;

/// The errors of a text.
pub type Recheck<'r> = &'r dyn Fn(&str) -> Vec<Diagnostic>;

struct Review<'r> {
    source: &'r Source,
    recheck: Recheck<'r>,
    bytes_left: usize,
    /// The errors of the text as it is.
    known: Vec<Diagnostic>,
    /// Those that may yet be reported.
    pending: VecDeque<Diagnostic>,
}

fn is_syntax(error: &Diagnostic) -> bool {
    use Code::{BadLiteral, ForeignSyntax, LookAlike, MisspeltKeyword, Syntax, Unclosed};
    [Syntax, Unclosed, ForeignSyntax, LookAlike, MisspeltKeyword, BadLiteral].into_iter().any(|code| error.is(code))
}

fn is_a_wrong_word(error: &Diagnostic) -> bool {
    use Code::{ForeignSyntax, LookAlike, MisspeltKeyword, UnknownName};
    error.repair().is_some()
        && [ForeignSyntax, LookAlike, MisspeltKeyword, UnknownName].into_iter().any(|code| error.is(code))
}

fn are_alike(a: &Diagnostic, b: &Diagnostic) -> bool {
    a.code() == b.code() && a.message() == b.message()
}

fn is_in(error: &Diagnostic, range: &Range<usize>) -> bool {
    error.span().is_some_and(|span| range.contains(&(span.start as usize)))
}

pub fn reviewed(source: &Source, diagnostics: Vec<Diagnostic>, recheck: Recheck) -> Vec<Diagnostic> {
    let (mut errors, remarks): (Vec<_>, Vec<_>) = diagnostics.into_iter().partition(Diagnostic::is_error);
    // A fault in the syntax may be the cause of an error above it.
    errors.sort_by_key(|error| (!is_syntax(error), error.span()));
    let mut review =
        Review { source, recheck, bytes_left: MOST_BYTES_CHECKED, known: errors.clone(), pending: errors.into() };
    let habits = Habits::new(source);
    if review.known.is_empty() {
        return remarks.into_iter().chain(review.comments_as_divisions()).chain(habits.pitfalls()).collect();
    }
    let mut reported = remarks;
    while let Some(error) = review.pending.pop_front() {
        reported.push(review.error(error, &habits));
    }
    reported.dedup_by(|a, b| are_alike(a, b) && a.span() == b.span());
    reported
}

impl Review<'_> {
    /// What to report for an error. It drops the pending ones that may follow from it.
    fn error(&mut self, error: Diagnostic, habits: &Habits) -> Diagnostic {
        let division = error.span().and_then(|span| self.division_on(self.source.line_around(span)));
        if let Some(division) = division.filter(|division| self.is_mended(division)) {
            return division;
        }
        for habit in habits.behind(&error) {
            if self.is_mended(&habit.error) {
                return habit.error;
            }
            if !habit.needs_its_repair {
                self.pending.retain(|other| is_syntax(other) && !is_in(other, &habit.lines));
                return habit.error.without_repair();
            }
        }
        if self.is_mended(&error) {
            return error;
        }
        let error = error.without_repair();
        self.drop_what_follows_from(&error);
        error
    }

    fn drop_what_follows_from(&mut self, error: &Diagnostic) {
        let Some(span) = error.span() else { return };
        let (source, line) = (self.source, self.source.line_around(span));
        if error.is(Code::Unclosed) {
            self.pending.clear();
        } else if is_syntax(error) {
            let rest = line.start..syntax::next_declaration(&source.text, line.end);
            self.pending.retain(|other| is_syntax(other) && !is_in(other, &rest));
        } else {
            let is_another_name = |other: &Diagnostic| error.is(Code::UnknownName) && other.is(Code::UnknownName);
            // A name that was declared with the wrong type is wrong at each use.
            let is_the_same_use = |other: &Diagnostic| {
                other.code() == error.code() && other.span().is_some_and(|own| source.slice(own) == source.slice(span))
            };
            self.pending.retain(|other| is_another_name(other) || !is_in(other, &line) && !is_the_same_use(other));
        }
    }

    /// Whether it has a repair that takes an error away and brings no new one. If so, drops the errors that go with it.
    fn is_mended(&mut self, error: &Diagnostic) -> bool {
        let Some(repair) = error.repair() else { return false };
        let Some(repaired) = self.repaired(repair) else { return false };
        let left = (self.recheck)(&repaired);
        // Another error on its line speaks against a repair, unless that is a slip of its own.
        let line = self.source.line_around(repair.span);
        let end = self.source.line_around(Span { start: repair.span.end, ..repair.span }).end;
        let line = line.start..=end + repair.text.len() - self.source.slice(repair.span).len();
        let is_on_it = |other: &Diagnostic| other.span().is_some_and(|span| line.contains(&(span.start as usize)));
        let stands_alone = |other: &Diagnostic| is_a_wrong_word(other) && is_a_wrong_word(error);
        if left.iter().any(|other| is_on_it(other) && !stands_alone(other)) {
            return false;
        }
        let is_known = |error: &Diagnostic| self.known.iter().any(|known| are_alike(known, error));
        // Only the first use of an unknown name is reported, so the next takes its place.
        let has_fewer = left.len() < self.known.len() || error.is(Code::UnknownName);
        let is_mended = has_fewer && left.iter().all(is_known);
        if is_mended {
            self.pending.retain(|other| left.iter().any(|left| are_alike(left, other)));
        }
        is_mended
    }

    /// `None` once too much text has been checked.
    fn repaired(&mut self, repair: &Fix) -> Option<String> {
        self.bytes_left = self.bytes_left.checked_sub(self.source.text.len())?;
        Some(repair.applied_to(&self.source.text))
    }

    /// The error that a line has, if its comment was meant as Python's division.
    fn division_on(&self, line: Range<usize>) -> Option<Diagnostic> {
        let slashes = slashes_before_a_value(&self.source.text, line)?;
        let error = Diagnostic::error(Code::ForeignSyntax, "`//` begins a comment, and is no division");
        Some(
            error
                .label(slashes, "the rest of the line is a comment")
                .advise("a single `/` divides, and floors:")
                .fix(slashes, "/"),
        )
    }

    /// For a spec with no error: the comments that would check as divisions too.
    fn comments_as_divisions(&mut self) -> Vec<Diagnostic> {
        let source = self.source;
        let comments = scan(&source.text).filter(|token| token.kind == TokenKind::Comment);
        let divisions = comments.filter_map(|comment| self.division_on(source.line_around(comment.span())));
        let divisions: Vec<Diagnostic> = divisions.take(crate::limits::DIAGNOSTICS).collect();
        let advice = divisions.iter().filter_map(Diagnostic::repair).filter_map(|repair| {
            let advice =
                Diagnostic::advice(Code::CommentAsDivision, "`//` begins a comment, so nothing is divided here")
                    .label(repair.span, "the rest of the line is a comment")
                    .advise("a single `/` divides, and floors:")
                    .example(repair.span, "/")
                    .note("if this is meant, put a word into the comment");
            let divided = self.repaired(repair)?;
            (syntax::is_grammatical(&divided) && (self.recheck)(&divided).is_empty()).then_some(advice)
        });
        advice.collect()
    }
}

/// The `//` of a line's comment, if a value stands before it and what follows could go on from a `/`.
fn slashes_before_a_value(text: &str, line: Range<usize>) -> Option<Span> {
    let tokens: Vec<_> = scan(&text[line.clone()]).collect();
    let [.., before, comment] = tokens[..] else { return None };
    let follows_a_value =
        matches!(before.kind, TokenKind::Word | TokenKind::Number) || matches!(before.text, ")" | "]");
    let after: Vec<_> = scan(comment.text.strip_prefix("//").filter(|_| follows_a_value)?).take(2).collect();
    let is_prose =
        matches!(&after[..], [_, second] if second.kind == TokenKind::Word && !syntax::RESERVED.contains(&second.text));
    let start = line.start + comment.start;
    (!after.is_empty() && !is_prose && !comment.text.contains("allow(")).then(|| Span::new(start, start + 2))
}

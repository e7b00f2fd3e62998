//! Tells an error for a habit from another language, by the text around it.

mod table;

use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::{Captures, Regex};

use crate::diagnostic::words::clip;
use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::syntax::{TokenKind, scan};
use table::{HABITS, PITFALLS};

/// How much text around an error is looked at, each way.
const WINDOW: usize = 2 << 10;

pub struct Habit {
    pattern: &'static str,
    /// A line in which this is found is something else.
    unless: Option<&'static str>,
    message: &'static str,
    help: &'static str,
    /// What takes the place of the whole match, if that is surely what is meant.
    repair: Option<&'static str>,
    // These two are for a pattern that legal text can match too.
    code: Option<Code>,
    needs_its_repair: bool,
}

const fn habit(pattern: &'static str, message: &'static str) -> Habit {
    Habit { pattern, unless: None, message, help: "", repair: None, code: None, needs_its_repair: false }
}

impl Habit {
    const fn says(self, help: &'static str) -> Self {
        Habit { help, ..self }
    }

    const fn repair(self, repair: &'static str) -> Self {
        Habit { repair: Some(repair), ..self }
    }

    const fn unless(self, pattern: &'static str) -> Self {
        Habit { unless: Some(pattern), ..self }
    }

    /// It stands only for an error with this code.
    const fn on(self, code: Code) -> Self {
        Habit { code: Some(code), ..self }
    }

    const fn only_if_it_checks(self) -> Self {
        Habit { needs_its_repair: true, ..self }
    }
}

/// A habit that the text shows.
pub struct Found {
    pub error: Diagnostic,
    /// Other errors here are the same slip.
    pub lines: Range<usize>,
    pub needs_its_repair: bool,
}

pub struct Habits<'s> {
    source: &'s Source,
    /// The text with its comments and quotations blotted out, byte for byte.
    plain: String,
}

impl<'s> Habits<'s> {
    pub fn new(source: &'s Source) -> Self {
        Habits { source, plain: blotted(&source.text) }
    }

    /// The habits that may be the cause of an error, the likeliest first.
    pub fn behind(&self, error: &Diagnostic) -> Vec<Found> {
        let Some(span) = error.span() else { return vec![] };
        let line = self.source.line_around(span);
        let before = self.plain.floor_char_boundary(line.start.saturating_sub(WINDOW));
        let start = self.source.line_around(Span::new(before, before)).start;
        let end = self.plain.floor_char_boundary(line.end.saturating_add(WINDOW));
        if end - start > 4 * WINDOW {
            return vec![];
        }
        let fitting = HABITS.iter().zip(compiled()).filter(|(habit, _)| habit.code.is_none_or(|code| error.is(code)));
        let found = fitting.filter_map(|(habit, (pattern, unless))| {
            let mut each = pattern.captures_iter(&self.plain[start..end]).map(|groups| Match { groups, start });
            let own = each.find(|own| self.lines(own.whole()).contains(&line.start))?;
            let is_ruled_out =
                unless.as_ref().is_some_and(|unless| unless.is_match(&self.plain[self.lines(own.whole())]));
            (!is_ruled_out).then(|| self.found(habit, &own))
        });
        found.collect()
    }

    /// Advice on habits that are legal, and mean something else here.
    pub fn pitfalls(&self) -> Vec<Diagnostic> {
        static PATTERNS: OnceLock<Vec<Regex>> = OnceLock::new();
        let patterns = PATTERNS.get_or_init(|| PITFALLS.iter().map(|habit| compile(habit.pattern)).collect());
        let advice = PITFALLS.iter().zip(patterns).filter_map(|(habit, pattern)| {
            let place = pattern.captures(&self.plain)?.name("at")?;
            let advice = Diagnostic::advice(Code::LegalHabit, habit.message);
            Some(advice.label(Span::new(place.start(), place.end()), "here").advise(habit.help))
        });
        advice.collect()
    }

    /// The whole lines of a range, with the last one's end.
    fn lines(&self, range: Range<usize>) -> Range<usize> {
        let line_at = |at: usize| self.source.line_around(Span::new(at, at));
        line_at(range.start).start..self.plain.len().min(line_at(range.end).end + 1)
    }

    fn found(&self, habit: &Habit, own: &Match) -> Found {
        let span = |range: Range<usize>| Span::new(range.start, range.end);
        let in_words = |template| self.filled(template, own, &|text| clip(text, 60));
        let error = Diagnostic::error(Code::ForeignSyntax, in_words(habit.message))
            .label(span(own.group("at").unwrap_or_else(|| own.whole())), "here")
            .advise(in_words(habit.help));
        let error = match habit.repair {
            Some(repair) => {
                error.clone().fix(span(self.repaired(own)), self.filled(repair, own, &str::to_string)).or_else(error)
            }
            None => error,
        };
        Found { error, lines: self.lines(own.whole()), needs_its_repair: habit.needs_its_repair }
    }

    /// The match without the blanks at its end, which may be a comment.
    fn repaired(&self, own: &Match) -> Range<usize> {
        let whole = own.whole();
        let is_at_a_line_end = self.plain[whole.end..].chars().next().is_none_or(|next| next == '\n');
        let last_group = own.groups.iter().skip(1).flatten().map(|group| own.start + group.end()).max().unwrap_or(0);
        let code_end = whole.start + self.plain[whole.clone()].trim_end().len();
        whole.start..if is_at_a_line_end { code_end.max(last_group) } else { whole.end }
    }

    /// The template with each `$group` replaced by the spec's own text, as `quoted` has it.
    fn filled(&self, template: &str, own: &Match, quoted: &dyn Fn(&str) -> String) -> String {
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap_or_default().to_string();
        for part in parts {
            let (name, rest) = part.split_at(part.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(part.len()));
            text.extend(own.group(name).map(|group| quoted(&self.source.text[group])));
            text += rest;
        }
        text
    }
}

/// A match in a part of the spec that begins at `start`.
struct Match<'t> {
    groups: Captures<'t>,
    start: usize,
}

impl Match<'_> {
    fn whole(&self) -> Range<usize> {
        self.groups.get(0).map_or(0..0, |whole| self.start + whole.start()..self.start + whole.end())
    }

    fn group(&self, name: &str) -> Option<Range<usize>> {
        self.groups.name(name).map(|group| self.start + group.start()..self.start + group.end())
    }
}

/// Each habit's pattern, and what rules it out.
fn compiled() -> &'static [(Regex, Option<Regex>)] {
    static COMPILED: OnceLock<Vec<(Regex, Option<Regex>)>> = OnceLock::new();
    COMPILED.get_or_init(|| HABITS.iter().map(|habit| (compile(habit.pattern), habit.unless.map(compile))).collect())
}

fn compile(pattern: &str) -> Regex {
    let brackets = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)";
    let value = format!(r"(?:@name|{brackets}|\x22[^\x22\n]*\x22)(?:{brackets}|\[[^\]\n]*\]|\.@name)*");
    let pattern = pattern.replace("@begin", r"(?:^ |^(?:on|move|after) [^{\n]*\{ ?|; ?)");
    let pattern = pattern.replace(r"[ \t", r"[\x20\t").replace(" ?", r"[\x20\t]*").replace(' ', r"[\x20\t]+");
    let pattern =
        pattern.replace("@value", &value).replace("@rest", r".*\S").replace("@name", r"[\w\x{80}-\x{10FFFF}]+");
    Regex::new(&format!("(?m){pattern}")).expect("the table's patterns are tested")
}

fn blotted(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for token in scan(text) {
        plain += &text[plain.len()..token.start];
        let is_open = |quote: &str| token.text.len() < 2 * quote.len() || !token.text.ends_with(quote);
        let quote = ["\"\"\"", "\"", "'"].into_iter().find(|quote| token.text.starts_with(quote));
        match quote {
            _ if token.kind == TokenKind::Comment => plain += &" ".repeat(token.text.len()),
            // Some habits are of quotes and escapes.
            Some(quote) if !is_open(quote) && !matches!(token.text, "'''" | r"'\'") => {
                let inside = token.text[quote.len()..token.text.len() - quote.len()].bytes();
                let inside: String = inside.map(|byte| if byte == b'\n' { '\n' } else { '_' }).collect();
                plain.extend([quote, &inside, quote]);
            }
            _ => plain += token.text,
        }
    }
    plain += &text[plain.len()..];
    plain
}

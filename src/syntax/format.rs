//! The formatter. It sets spaces and indents, and keeps the author's line breaks, comments, strings and grids.

use pest::iterators::Pair;

use super::{Rule, attempt, scan};
use crate::diagnostic::Diagnostic;

struct Piece<'a> {
    rule: Rule,
    parent: Rule,
    start: usize,
    text: &'a str,
}

/// Formats text whose lines end in `\n`, or says why it does not parse.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let (_, diagnostics) = super::parse(text);
    if !diagnostics.is_empty() {
        return Err(diagnostics);
    }
    let mut writer = Writer::default();
    let (mut done, mut at) = (0, scan::skip_blank(text, 0));
    while let Ok(declaration) = attempt(Rule::declaration, &text[at..]) {
        let mut pieces = Vec::new();
        collect(declaration, Rule::declaration, &mut pieces);
        let mut previous: Option<&Piece> = None;
        for piece in &pieces {
            let gap = &text[done..at + piece.start];
            writer.gap(gap, previous.is_none_or(|previous| spaced(previous, piece)));
            writer.token(piece, previous);
            done = at + piece.start + piece.text.len();
            previous = Some(piece);
        }
        at = scan::skip_blank(text, done);
    }
    writer.gap(&text[done..], false);
    Ok(if writer.out.trim().is_empty() { String::new() } else { format!("{}\n", writer.out.trim_end()) })
}

fn collect<'a>(node: Pair<'a, Rule>, parent: Rule, pieces: &mut Vec<Piece<'a>>) {
    let rule = node.as_rule();
    if matches!(rule, Rule::string | Rule::pattern) || node.clone().into_inner().next().is_none() {
        pieces.push(Piece { rule, parent, start: node.as_span().start(), text: node.as_str() });
    } else {
        node.into_inner().for_each(|child| collect(child, rule, pieces));
    }
}

/// Whether a space goes between two tokens on one line.
fn spaced(left: &Piece, right: &Piece) -> bool {
    let is_padded = |brace: &Piece| matches!(brace.parent, Rule::tiles | Rule::record);
    match (left.rule, right.rule) {
        (Rule::block_open, Rule::block_close) | (Rule::brace_open, Rule::brace_close) => false,
        (
            _,
            Rule::comma
            | Rule::colon
            | Rule::semicolon
            | Rule::dot
            | Rule::range
            | Rule::paren_close
            | Rule::square_close,
        ) => false,
        (Rule::negate | Rule::dot | Rule::range | Rule::paren_open | Rule::square_open, _) => false,
        (Rule::brace_open, _) => is_padded(left),
        (_, Rule::brace_close) => is_padded(right),
        (_, Rule::paren_open) => right.parent == Rule::parens,
        (_, Rule::square_open) => right.parent == Rule::list,
        _ => true,
    }
}

#[derive(Default)]
struct Writer {
    out: String,
    /// For each open bracket, the indent of the line that opened it.
    open: Vec<usize>,
    indent: usize,
}

impl Writer {
    fn at_line_start(&self) -> bool {
        self.out.is_empty() || self.out.ends_with('\n')
    }

    fn inner_indent(&self) -> usize {
        self.open.last().map_or(0, |indent| indent + 1)
    }

    /// Writes what lies between two tokens: line ends, comments, and the `;` between declarations.
    fn gap(&mut self, gap: &str, wants_space: bool) {
        for token in scan::scan(gap) {
            match token.text {
                "\n" if self.out.is_empty() || self.out.ends_with("\n\n") => {}
                text if text.starts_with("//") => {
                    let lead = if self.at_line_start() { "  ".repeat(self.inner_indent()) } else { "  ".to_string() };
                    self.out += &(lead + text.trim_end());
                }
                text => self.out += text,
            }
        }
        if wants_space && !self.at_line_start() {
            self.out.push(' ');
        }
    }

    fn token(&mut self, piece: &Piece, previous: Option<&Piece>) {
        let closes =
            matches!(piece.rule, Rule::paren_close | Rule::square_close | Rule::brace_close | Rule::block_close);
        let opened_at = if closes { self.open.pop() } else { None };
        if self.at_line_start() {
            let carried_on = previous.is_some_and(|last| match last.rule {
                Rule::operator
                | Rule::range
                | Rule::assign
                | Rule::add_assign
                | Rule::sub_assign
                | Rule::k_then
                | Rule::k_and
                | Rule::k_or
                | Rule::k_else
                | Rule::k_in => true,
                Rule::comma => matches!(last.parent, Rule::read | Rule::prune),
                _ => false,
            });
            let carries_on =
                matches!(piece.rule, Rule::k_and | Rule::k_or | Rule::k_then | Rule::k_else | Rule::operator)
                    && piece.parent != Rule::branch;
            self.indent = opened_at.unwrap_or(self.inner_indent() + usize::from(carried_on || carries_on));
            self.out += &"  ".repeat(self.indent);
        }
        self.out += piece.text;
        if matches!(piece.rule, Rule::paren_open | Rule::square_open | Rule::brace_open) {
            self.open.push(self.indent);
        } else if piece.rule == Rule::block_open {
            // A block is indented from its statement, even when the condition before it took several lines.
            self.indent = self.indent.min(self.inner_indent());
            self.open.push(self.indent);
        }
    }
}

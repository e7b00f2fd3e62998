//! Text to a tree with spans, recovering from errors; and the formatter. This stage knows nothing of meaning.

pub mod ast;
mod build;
mod build_expr;
mod build_input;
mod format;
mod repair;
mod scan;
mod slips;
mod unexpected;
mod words;

pub use format::format;
use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;
pub use repair::next_declaration;
pub use scan::{TokenKind, scan};
pub use words::{DECLARATION_WORDS, KEYWORDS, RESERVED, STATEMENT_WORDS};

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::limits;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/maze.pest"]
struct Grammar;

/// Parses as much as it can. The tree holds every declaration that parsed, as written or after a repair.
pub fn parse(text: &str) -> (ast::File, Vec<Diagnostic>) {
    let (mut file, mut diagnostics) = (ast::File::default(), Vec::new());
    if let Some(refusal) = past_a_limit(text) {
        file.unparsed.push(Span::new(0, text.len().min(limits::SPEC_BYTES)));
        return (file, vec![refusal]);
    }
    let mut at = scan::skip_blank(text, 0);
    while at < text.len() {
        let end = if diagnostics.len() >= limits::DIAGNOSTICS {
            file.unparsed.push(Span::new(at, text.len()));
            text.len()
        } else if let Ok(pair) = attempt(Rule::declaration, &text[at..]) {
            let end = at + pair.as_span().end();
            file.declarations.push(build::Builder::new(&|offset| at + offset, &mut diagnostics).declaration(pair));
            end
        } else {
            repair::recover(text, at, &mut file, &mut diagnostics)
        };
        at = scan::skip_blank(text, end);
    }
    if !diagnostics.is_empty() && text.contains('\0') {
        let refusal = Diagnostic::error(Code::File, "this file is not text, so it cannot be a spec")
            .advise("name the spec first and its input after it; a spec is saved as plain text");
        return (ast::File { declarations: vec![], unparsed: vec![Span::new(0, text.len())] }, vec![refusal]);
    }
    (file, diagnostics)
}

/// Whether the grammar takes all of the text. Where it does not, this is far quicker than `parse`, which seeks repairs.
pub fn is_grammatical(text: &str) -> bool {
    if past_a_limit(text).is_some() {
        return false;
    }
    let mut at = scan::skip_blank(text, 0);
    while at < text.len() {
        let Ok(pair) = attempt(Rule::declaration, &text[at..]) else { return false };
        at = scan::skip_blank(text, at + pair.as_span().end());
    }
    true
}

/// Every word that the grammar knows.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    let rules = include_str!("../../grammar/maze.pest").lines();
    rules.filter_map(|rule| rule.strip_prefix("k_")?.split_whitespace().next())
}

/// Parses text that holds one expression and nothing else.
pub fn parse_expression(text: &str) -> Option<ast::Expr> {
    let text = text.trim();
    if past_a_limit(text).is_some() {
        return None;
    }
    let pair = attempt(Rule::expr, text).ok().filter(|pair| pair.as_span().end() == text.len())?;
    let mut diagnostics = Vec::new();
    let expr = build::Builder::new(&|_| 0, &mut diagnostics).expr(pair);
    diagnostics.is_empty().then_some(expr)
}

/// The furthest place that a parse reached, and what would have let it go on.
struct Failure {
    at: usize,
    expected: Vec<Rule>,
    too_deep: bool,
}

fn attempt(rule: Rule, text: &str) -> Result<Pair<'_, Rule>, Failure> {
    let error = match Grammar::parse(rule, text) {
        Ok(mut pairs) => return pairs.next().ok_or(Failure { at: 0, expected: vec![], too_deep: false }),
        Err(error) => error,
    };
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    Err(match error.variant {
        ErrorVariant::ParsingError { positives, .. } => Failure { at, expected: positives, too_deep: false },
        ErrorVariant::CustomError { .. } => Failure { at, expected: vec![], too_deep: true },
    })
}

fn past_a_limit(text: &str) -> Option<Diagnostic> {
    if text.len() > limits::SPEC_BYTES {
        let message = format!("the spec is larger than the limit of {} MiB", limits::SPEC_BYTES >> 20);
        let help = "keep a large maze in a file of its own, and read it with `input { read grid }`";
        return Some(Diagnostic::error(Code::TooLarge, message).label(Span::default(), "this file").advise(help));
    }
    let mut depth = 0usize;
    let too_deep = scan(text).find(|token| {
        match token.kind {
            TokenKind::Open => depth += 1,
            TokenKind::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > limits::BRACKET_DEPTH
    })?;
    let message = format!("brackets are nested past the limit of {}", limits::BRACKET_DEPTH);
    let help = "give the inner part a name with `let` or `fn`";
    Some(Diagnostic::error(Code::TooLarge, message).label(too_deep.span(), "one too many").advise(help))
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(Code::TooLarge, format!("this is nested past the limit of {} levels", limits::EXPRESSION_DEPTH))
        .label(span, "too deep from here")
        .advise("put long runs of values in a list, and combine them with `sum`, `any` or `all`")
}

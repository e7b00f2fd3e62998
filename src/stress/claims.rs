//! The rules that a spec's author vouches for.

use crate::diagnostic::Span;
use crate::options::Hint;
use crate::solve::Spec;
use crate::syntax::{self, ast::Decl};

pub struct Claim {
    pub hint: Hint,
    /// Its declaration.
    pub span: Span,
    /// If there are others of its kind, the spec without them.
    pub alone: Option<Spec>,
}

/// `load` checks another text with the same settings.
pub fn claims(spec: &Spec, load: impl Fn(&str) -> Option<Spec>) -> Vec<Claim> {
    let text = &spec.program.source.text;
    let hint_of = |declaration: &Decl| match declaration {
        Decl::PruneWhen(_) => Some(Hint::When),
        Decl::Dominated(_) => Some(Hint::Dominated),
        Decl::Estimate(_) => Some(Hint::Estimate),
        _ => None,
    };
    let (file, _) = syntax::parse(text);
    let all: Vec<(Hint, Span)> =
        file.declarations.iter().filter_map(|it| Some((hint_of(&it.kind)?, it.span))).collect();
    let claim = |&(hint, span): &(Hint, Span)| {
        // Each `prune when` is a claim of its own; the measures of dominance only hold together.
        let others = all.iter().filter(|other| hint == Hint::When && other.0 == hint && other.1 != span);
        let mut without = text.to_string();
        for (_, other) in others.rev() {
            without.replace_range(other.start as usize..other.end as usize, "prune when false");
        }
        Claim { hint, span, alone: (without != *text).then(|| load(&without)).flatten() }
    };
    all.iter().map(claim).collect()
}

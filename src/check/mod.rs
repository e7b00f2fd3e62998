//! Names, types and lints; desugars the tree to a `Program`. This stage never sees any input.

mod advice;
mod builtins;
mod calls;
mod chance;
mod completeness;
mod comprehensions;
mod expr;
mod first_values;
mod forms;
mod grid;
mod habits;
mod hoist;
mod input;
mod lints;
mod moves;
mod names;
mod operators;
mod opponent;
mod questions;
mod reals;
mod review;
mod rules;
mod shared_routes;
mod state;
mod statements;

use std::sync::Arc;

pub use builtins::built_ins;
pub use names::Mention;
use names::{Binding, Global};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, Place, Source, Span};
use crate::ir::{ConstId, Constant, Expr, Kind, Local, Needs, Op, Program, Type};
use crate::limits;
use crate::syntax::{self, ast};
use crate::value::Value;

pub struct Checked {
    /// Fit to run only if no diagnostic is an error.
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    pub mentions: Vec<Mention>,
}

/// How `bisect` finds its member.
#[derive(Clone, Copy)]
pub enum Bisect {
    Halves,
    /// It tries each in turn, which shows whether halving was right.
    Scans,
}

/// `settings` replace the values of `param`s, by name.
pub fn check(source: &Arc<Source>, settings: &[(String, String)], bisect: Bisect) -> Checked {
    let Checked { program, diagnostics, mentions } = check_once(source, settings, bisect);
    let errors_of = |text: &str| {
        let diagnostics = check_once(&Source::new(&source.name, text), settings, bisect).diagnostics;
        diagnostics.into_iter().filter(Diagnostic::is_error).collect()
    };
    let mut diagnostics = review::reviewed(source, diagnostics, &errors_of);
    diagnostics.retain(|diagnostic| !diagnostic.is_silenced(source));
    diagnostics.sort_by_key(|diagnostic| (diagnostic.severity(), diagnostic.span()));
    diagnostics.truncate(limits::DIAGNOSTICS);
    let diagnostics = diagnostics.into_iter().map(|diagnostic| diagnostic.in_spec(source)).collect();
    Checked { program, diagnostics, mentions }
}

fn check_once(source: &Arc<Source>, settings: &[(String, String)], bisect: Bisect) -> Checked {
    let (file, diagnostics) = syntax::parse(&source.text);
    let unparsed = file.unparsed.iter().flat_map(|&span| syntax::scan(source.slice(span)));
    let mut checker = Checker {
        file: &file,
        settings,
        bisect,
        doubtful: unparsed.map(|token| token.text).collect(),
        maps_that_may_merge: vec![],
        program: Program {
            source: source.clone(),
            constants: vec![Constant {
                name: "case".into(),
                span: Span::default(),
                definition: None,
                needs: Needs::CASE,
            }],
            params: vec![],
            local_count: Program::SAID + 1,
            grid: None,
            tiles: vec![],
            input: None,
            rules: Default::default(),
            hints: Default::default(),
            questions: vec![],
            outputs: vec![],
            accepted: Default::default(),
            examples: vec![],
            compiled: Default::default(),
            clock_uses: Default::default(),
            uniform_steps: Default::default(),
        },
        diagnostics,
        mentions: vec![],
        globals: FxHashMap::default(),
        scope: vec![],
        expanding: vec![],
        grid: grid::GridFacts::default(),
        patterns: FxHashMap::default(),
        nesting: 0,
        nodes: 0,
        gave_up: false,
    };
    checker.run();
    let Checker { program, diagnostics, mentions, .. } = checker;
    Checked { program, diagnostics, mentions }
}

struct Checker<'a> {
    file: &'a ast::File,
    settings: &'a [(String, String)],
    bisect: Bisect,
    /// The words of text that did not parse. Nothing is reported as missing or unused on their account.
    doubtful: FxHashSet<&'a str>,
    program: Program,
    diagnostics: Vec<Diagnostic>,
    mentions: Vec<Mention>,
    globals: FxHashMap<&'a str, Global<'a>>,
    /// Local names, innermost last.
    scope: Vec<Binding>,
    /// The functions being expanded, each with the place of its call.
    expanding: Vec<(&'a str, Span)>,
    grid: grid::GridFacts<'a>,
    /// The record of each pattern that stands alone, by its place among the input's items.
    patterns: FxHashMap<usize, ConstId>,
    /// The written maps in which two keys may be equal, which would lose a weight of `chance`.
    maps_that_may_merge: Vec<(Span, Type)>,
    nesting: usize,
    nodes: usize,
    /// A limit was passed, so the rest is not checked.
    gave_up: bool,
}

impl<'a> Checker<'a> {
    fn run(&mut self) {
        self.choose_clocks();
        self.declare_names();
        self.declare_grid();
        self.check_input();
        self.check_rules();
        self.check_leftovers();
        self.check_play();
        self.settle_demands();
        self.check_completeness();
        if !self.has_errors() {
            self.lint();
        }
        if !self.has_errors() {
            shared_routes::share(&mut self.program);
            first_values::note_first_value_settings(&mut self.program);
            hoist::hoist(&mut self.program);
        }
    }

    fn declarations(&self) -> impl Iterator<Item = (&'a ast::Decl, Span)> + use<'a> {
        self.file.declarations.iter().map(|declaration| (&declaration.kind, declaration.span))
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn text(&self, span: Span) -> String {
        self.program.source.quote(span)
    }

    fn is_past_reporting(&self) -> bool {
        self.gave_up || self.diagnostics.len() > 4 * limits::DIAGNOSTICS
    }

    fn report(&mut self, mut diagnostic: Diagnostic) {
        // A function is checked at each of its calls, but a fault in it is one fault.
        let is_repeat = |seen: &Diagnostic| {
            seen.span() == diagnostic.span()
                && seen.code() == diagnostic.code()
                && (seen.span().is_some_and(|span| span.end > 0) || seen.message() == diagnostic.message())
        };
        let is_guessed = diagnostic.labels().iter().any(|label| matches!(label.place, Place::Spec(span) if self.file.unparsed.iter().any(|line| line.start <= span.start && span.start < line.end)));
        if is_guessed || self.is_past_reporting() || self.diagnostics.iter().any(is_repeat) {
            return;
        }
        if let Some(&(name, call)) = self.expanding.first().filter(|_| diagnostic.is(Code::TypeMismatch)) {
            diagnostic = diagnostic.label(call, format!("in this call of `{name}`"));
        }
        self.diagnostics.push(diagnostic);
    }

    /// Reports an error, and gives a stand-in that causes no further ones.
    fn fail(&mut self, diagnostic: Diagnostic) -> Expr {
        let span = diagnostic.span().unwrap_or_default();
        self.report(diagnostic);
        unknown(span)
    }

    fn give_up(&mut self, span: Span, what: String) -> Expr {
        let help = "functions are expanded at every call: keep results in `let`s, and use a list or a loop for long runs of like parts";
        self.report(Diagnostic::error(Code::TooLarge, what).label(span, "the limit is passed here").advise(help));
        self.gave_up = true;
        unknown(span)
    }

    /// Runs `check` one level deeper, unless that is past a limit.
    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.nodes += 1;
        if self.nodes > limits::EXPANDED_NODES {
            self.give_up(span, format!("the spec grows past the limit of {} parts", limits::EXPANDED_NODES));
        } else if self.nesting >= limits::EXPRESSION_DEPTH {
            self.too_deep(span);
        }
        if self.gave_up {
            return None;
        }
        self.nesting += 1;
        let checked = stacker::maybe_grow(256 << 10, 4 << 20, || check(self));
        self.nesting -= 1;
        Some(checked)
    }

    fn too_deep(&mut self, span: Span) -> Expr {
        self.give_up(span, format!("this is nested past the limit of {} levels", limits::EXPRESSION_DEPTH))
    }

    fn new_local(&mut self) -> Local {
        self.program.local_count += 1;
        self.program.local_count - 1
    }

    /// Names an expression as a constant, and gives a reference to it.
    fn define(&mut self, name: &str, value: Expr) -> Expr {
        hoist::define(&mut self.program.constants, name, value)
    }

    /// A constant whose value comes from outside: from the input, or from a question.
    fn supplied(&mut self, name: &str, ty: Type, span: Span, needs: Needs) -> Expr {
        self.program.constants.push(Constant { name: name.to_string(), span, definition: None, needs });
        Expr { kind: Kind::Const(self.program.constants.len() - 1), ty, span, needs, free: vec![], depth: 1 }
    }

    /// Reports a part of `expr` that is not known yet at `place`, which comes before any search.
    fn before_search(&mut self, expr: Expr, place: &str) -> Expr {
        let expr = self.without_state(expr, place);
        self.without_questions(expr, place)
    }

    fn without_state(&mut self, expr: Expr, place: &str) -> Expr {
        let Some(part) = expr.find(&|part| matches!(part.kind, Kind::Pos | Kind::Clock(_) | Kind::Var(_))) else {
            return expr;
        };
        let name = self.text(part.span);
        let help = match place {
            "an output" => format!("ask a question about it, such as `least({name})` or `ends({name})`"),
            "a `let`" => "a `let` has one value for the whole case; write `fn name() = …` for something that changes along a route".to_string(),
            "an arrival time" => "write `arrive when CONDITION` for a condition on the state".to_string(),
            _ => "use only constants and what the input gives".to_string(),
        };
        self.fail(
            Diagnostic::error(Code::Misplaced, format!("`{name}` changes along a route, so {place} cannot use it"))
                .label(part.span, "part of the state")
                .advise(help),
        )
    }

    fn without_questions(&mut self, expr: Expr, place: &str) -> Expr {
        let is_answer =
            |part: &Expr| matches!(part.kind, Kind::Ask(..) | Kind::Const(_)) && part.needs.any_of(Needs::ANSWER);
        let Some(part) = expr.find(&is_answer) else { return expr };
        let message = format!("{place} cannot depend on the answer to a question");
        let help = "questions belong in `let` and `output`; to feed an answer into the rules, make it a `param` and pass it: `least(t, name: answer)`";
        self.fail(Diagnostic::error(Code::Misplaced, message).label(part.span, "this needs a search").advise(help))
    }
}

fn literal(value: Value, ty: Type, span: Span) -> Expr {
    Expr::new(Kind::Lit(value), ty, span)
}

fn int(number: i64, span: Span) -> Expr {
    literal(Value::Int(number), Type::Int, span)
}

fn truth(value: bool, span: Span) -> Expr {
    literal(Value::Bool(value), Type::Bool, span)
}

fn unknown(span: Span) -> Expr {
    literal(Value::None, Type::Any, span)
}

fn op(op: Op, operands: impl Into<Vec<Expr>>, ty: Type, span: Span) -> Expr {
    Expr::new(Kind::Op(op, operands.into()), ty, span)
}

fn choose(condition: Expr, then: Expr, otherwise: Expr, ty: Type, span: Span) -> Expr {
    Expr::new(Kind::If(Box::new([condition, then, otherwise])), ty, span)
}

fn and(left: Expr, right: Expr, span: Span) -> Expr {
    choose(left, right, truth(false, span), Type::Bool, span)
}

fn or(left: Expr, right: Expr, span: Span) -> Expr {
    choose(left, truth(true, span), right, Type::Bool, span)
}

fn not(condition: Expr, span: Span) -> Expr {
    op(Op::Not, [condition], Type::Bool, span)
}

fn bind(local: Local, value: Expr, body: Expr) -> Expr {
    let (ty, span) = (body.ty.clone(), body.span);
    Expr::new(Kind::Let(local, Box::new([value, body])), ty, span)
}

/// A string as the list of its glyphs. Anything else stays as it is.
fn glyphs_of(value: Expr) -> Expr {
    let span = value.span;
    if value.ty == Type::Text { op(Op::Glyphs, [value], Type::list(Type::Glyph), span) } else { value }
}

fn cell_set() -> Type {
    Type::set(Type::Cell)
}

fn const_id(expr: &Expr) -> usize {
    if let Kind::Const(id) = expr.kind { id } else { Program::CASE }
}

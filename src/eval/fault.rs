//! How an error at run time is told.

use super::Eval;
use crate::budget::Stop;
use crate::builtins::Fault;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Constant, Expr, Kind, Needs};
use crate::limits;
use crate::value::Value;

impl Eval<'_> {
    #[cold]
    pub fn unusable(&self, expr: &Expr, value: &Value) -> Stop {
        self.explain(Fault::of(&[value]), expr, &[])
    }

    /// For the value of one member of a comprehension, which an `else` around the whole does not catch.
    #[cold]
    pub(super) fn missing_item(&self, item: &Expr) -> Stop {
        let Stop::Error(error) = self.unusable(item, &Value::None) else { unreachable!("`none` is an error") };
        error.note("this is the value for one member: put the `else` inside the brackets, or leave that member out with `where`").into()
    }

    /// `values` are those of the operands of `expr`, where they are known.
    #[cold]
    #[inline(never)]
    pub(super) fn explain(&self, fault: Fault, expr: &Expr, values: &[&Value]) -> Stop {
        let program = self.instance.program;
        let (code, message, help) = match fault {
            Fault::Stopped(stop) => return *stop,
            Fault::Overflow => (
                Code::Overflow,
                "this overflows".into(),
                "numbers have 64 bits and a cell's coordinates 32; take a remainder sooner, or use smaller units"
                    .into(),
            ),
            Fault::NoGlyph => (
                Code::Overflow,
                "this overflows: no character has such a code".into(),
                "a glyph plus or minus a number is a glyph; for a number, subtract another glyph, as in `g - 'a'`"
                    .into(),
            ),
            Fault::DivisionByZero => (
                Code::DivisionByZero,
                "this divides by zero".into(),
                "make sure that the divisor is not 0, or test it first with `if`".into(),
            ),
            Fault::NoItem => (
                Code::NoValue,
                "an item of this is `none`, and a value is needed".into(),
                "say what to use instead with an `else` inside the brackets, after what gives each item".into(),
            ),
            Fault::NoValue => {
                let cause = if expr.needs.any_of(Needs::ANSWER) {
                    "a question gives `none` when there is no route, or under chance no certain one"
                } else {
                    "a look-up off the grid, or of a missing key, gives `none`"
                };
                (
                    Code::NoValue,
                    "this is `none`, and a value is needed".into(),
                    format!("{cause}; say what to use instead with `else`, as in `… else -1`"),
                )
            }
            Fault::TooMany => (
                Code::TooLarge,
                format!("this has more members than the limit of {}", limits::COLLECTION_ITEMS),
                "narrow the range".to_string(),
            ),
            Fault::GridSize => (
                Code::TooLarge,
                format!("a grid's sides cannot be negative, and the limit is {} cells", limits::GRID_CELLS),
                "check the sizes".into(),
            ),
            Fault::Bad(message, help) => (Code::BadValue, message.into(), help.into()),
        };
        let operands = expr.op().map_or(&[][..], |(_, operands)| operands);
        let is_worth_naming = |operand: &Expr| operand.literal().is_none() && operand.span != expr.span;
        let named = operands.iter().zip(values).filter(|(operand, _)| is_worth_naming(operand));
        let named: Vec<String> = named
            .map(|(operand, value)| {
                format!("`{}` is {}", program.source.quote(operand.span), self.instance.show(value))
            })
            .collect();
        let mut diagnostic = Diagnostic::error(code, message)
            .label(expr.span, if named.is_empty() { "here".to_string() } else { named.join(" and ") })
            .advise(help);
        let suspect = if code == Code::DivisionByZero { operands.last().unwrap_or(expr) } else { expr };
        for (id, excerpt) in self.instance.origins.excerpts() {
            if program.reaches(suspect, &mut |part| matches!(part.kind, Kind::Const(used) if used == id))
                && diagnostic.labels().len() < 3
            {
                diagnostic = diagnostic.label(excerpt, format!("`{}` was read here", program.constants[id].name));
            }
        }
        diagnostic.into()
    }
}

#[cold]
pub fn not_read_yet(constant: &Constant) -> Stop {
    let message = format!("`{}` is not known until the input is read", constant.name);
    Diagnostic::error(Code::Misplaced, message).label(constant.span, "read here").advise("give an input").into()
}

#[cold]
pub fn asked_too_soon(span: Span) -> Stop {
    Diagnostic::error(Code::Misplaced, "a question cannot be asked here")
        .label(span, "a question")
        .advise("ask it in an `output`")
        .into()
}

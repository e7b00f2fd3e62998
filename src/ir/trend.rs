//! Whether an expression follows what `prune dominated` calls better.

use super::{Expr, Kind, Needs, Op, Rank};
use crate::value::Value;

/// How a value changes when a state is replaced by one that dominates it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trend {
    Flat,
    Rises,
    Falls,
    Unknown,
}

impl Trend {
    fn reversed(self) -> Trend {
        match self {
            Trend::Rises => Trend::Falls,
            Trend::Falls => Trend::Rises,
            other => other,
        }
    }

    /// The trend of a value that rises with each of two others.
    fn with(self, other: Trend) -> Trend {
        match (self, other) {
            (Trend::Flat, trend) | (trend, Trend::Flat) => trend,
            _ if self == other => self,
            _ => Trend::Unknown,
        }
    }
}

pub fn trend(expr: &Expr, ranks: &[Rank]) -> Trend {
    if let Some(rank) = ranks.iter().find(|rank| is_same(expr, &rank.measure)) {
        return if rank.more_is_better { Trend::Rises } else { Trend::Falls };
    }
    // States that are compared are on the same cell.
    if !ranks.iter().any(|rank| expr.needs.any_of(rank.measure.needs.without(Needs::POS))) {
        return Trend::Flat;
    }
    let of = |part: &Expr| trend(part, ranks);
    let is_positive = |part: &Expr| matches!(part.literal(), Some(Value::Int(1..)));
    match &expr.kind {
        Kind::Op(op, parts) => match (op, &parts[..]) {
            (Op::Add | Op::Min | Op::Max | Op::MakeList, _) => parts.iter().map(of).fold(Trend::Flat, Trend::with),
            (Op::Neg | Op::Not, [only]) => of(only).reversed(),
            (Op::Sub | Op::Gt | Op::Ge, [left, right]) => of(left).with(of(right).reversed()),
            (Op::Lt | Op::Le, [left, right]) => of(left).reversed().with(of(right)),
            (Op::Mul | Op::Div, [left, right]) if is_positive(right) => of(left),
            (Op::Mul, [left, right]) if is_positive(left) => of(right),
            _ => Trend::Unknown,
        },
        Kind::If(parts) => {
            let [condition, then, otherwise] = &**parts;
            let is_and = otherwise.literal() == Some(&Value::Bool(false));
            let is_or = then.literal() == Some(&Value::Bool(true));
            if is_and || is_or || of(condition) == Trend::Flat {
                of(condition).with(of(then)).with(of(otherwise))
            } else {
                Trend::Unknown
            }
        }
        _ => Trend::Unknown,
    }
}

/// Whether two expressions are plainly the same.
fn is_same(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (Kind::Lit(a), Kind::Lit(b)) => a == b,
        (Kind::Const(a), Kind::Const(b)) | (Kind::Var(a), Kind::Var(b)) => a == b,
        (Kind::Clock(a), Kind::Clock(b)) => a == b,
        (Kind::Pos, Kind::Pos) => true,
        (Kind::Op(op, parts), Kind::Op(other_op, others)) => {
            op == other_op && parts.len() == others.len() && parts.iter().zip(others).all(|(a, b)| is_same(a, b))
        }
        _ => false,
    }
}

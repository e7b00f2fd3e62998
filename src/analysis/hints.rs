//! Which of the author's hints hold for a question.
//!
//! A hint speaks of reaching the spec's goal at least cost. It may be true, and still cut just the routes that another
//! question is about, so there it lapses.

use super::{ClockUse, Query, asked_clock};
use crate::ir::{Asks, Clock, Expr, Kind, Needs, Op, Rank};
use crate::value::Value;

/// How a value changes when a state is replaced by one that dominates it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trend {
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

pub fn prune_when_holds(query: &Query) -> bool {
    let conditions = &query.instance.program.hints.prune_when;
    !conditions.is_empty()
        && asks_for_the_best(query)
        && keeps_the_goal(query)
        && !query.question.has_start
        && conditions.iter().all(|condition| follows_the_params(query, condition))
}

/// An estimate only orders a search by cost, so what is asked of that search does not matter.
pub fn estimate_holds(query: &Query) -> bool {
    let estimate = query.instance.program.hints.estimate.as_ref();
    keeps_the_goal(query) && estimate.is_some_and(|estimate| follows_the_params(query, estimate))
}

/// `uses` are those of the clocks in this query.
pub fn dominance_holds(query: &Query, uses: &[ClockUse; 3]) -> bool {
    let question = query.question;
    let ranks = &query.instance.program.hints.ranks;
    let goal_trend = question.goal.as_ref().map_or(Trend::Flat, |goal| trend(goal, ranks));
    if !matches!(goal_trend, Trend::Flat | Trend::Rises) {
        return false;
    }
    if asks_for_the_best(query) && keeps_the_goal(query) {
        return true;
    }
    // A rank that grows without bound is what lets a search end, so the author vouches for it whatever the goal.
    let subject_trend = question.subject.as_ref().map_or(Trend::Flat, |subject| trend(subject, ranks));
    let is_indifferent = subject_trend == Trend::Flat || asks_for_the_best(query);
    is_indifferent && ranks.iter().any(|rank| is_unbounded(rank, query, uses))
}

/// With no goal of its own, a spec can only mean those of its questions.
fn keeps_the_goal(query: &Query) -> bool {
    query.question.goal.is_none() || query.rules().goal.is_none()
}

/// Whether one best route settles the question: best by its cost, or by what `prune dominated` calls better.
fn asks_for_the_best(query: &Query) -> bool {
    let (question, rules) = (query.question, query.rules());
    let ranks = &query.instance.program.hints.ranks;
    let clock = asked_clock(rules, question);
    let subject_trend = question.subject.as_ref().map(|subject| trend(subject, ranks));
    match question.asks {
        Asks::Solvable | Asks::Route => true,
        Asks::Least | Asks::Most if clock == Some(Clock::Time) && query.exactly_at.is_some() => true,
        Asks::Least => clock == Some(rules.cost_clock()) || subject_trend == Some(Trend::Falls),
        Asks::Most => clock.is_none() && subject_trend == Some(Trend::Rises),
        _ => false,
    }
}

/// A hint that ignores a `param` was written for the param's usual value.
fn follows_the_params(query: &Query, hint: &Expr) -> bool {
    let program = query.instance.program;
    let mut params = query.question.settings.iter().filter(|&&id| program.constants[id].definition.is_some());
    params.all(|&id| program.reaches(hint, &mut |part| matches!(part.kind, Kind::Const(used) if used == id)))
}

fn is_unbounded(rank: &Rank, query: &Query, uses: &[ClockUse; 3]) -> bool {
    let needs = rank.measure.needs;
    let mut variables = query.rules().variables.iter().enumerate();
    let reads_any_number =
        variables.any(|(index, variable)| variable.domain.is_none() && needs.any_of(Needs::variable(index)));
    let is_endless = |clock: Clock| query.latest.is_none() && uses[clock as usize].period(true).is_none();
    reads_any_number || Clock::ALL.into_iter().any(|clock| needs.any_of(clock.needs()) && is_endless(clock))
}

fn trend(expr: &Expr, ranks: &[Rank]) -> Trend {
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

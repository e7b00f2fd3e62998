//! `least` and `most`.

use std::cmp::Ordering;

use super::{QuestionKind, Subject, beside_an_opponent, strategy};
use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic};
use crate::execute::{Search, clock_value, cure_for_cycles, endless};
use crate::graph::{Cost, StateGraph};
use crate::ir::{Clock, Demand, Program, Question, Sound, Trend, Type, Wanted, trend};
use crate::search::{Greatest, Longest, Recorded, Swept, sweep};
use crate::shortcuts::Found;
use crate::value::Value;

pub static LEAST: QuestionKind = QuestionKind {
    name: "least",
    usage: "least(t)",
    about: "The least value at the end of any route, or `none`.",
    subject: Subject::Measure,
    ty: std::convert::identity::<Type>,
    demand: |program, question| demand(program, question, Ordering::Less),
    refusal: |rules, question| {
        let help = "ask for `least(cost)`, and let each move say with `costs` what it adds; or put a bound in the goal";
        beside_an_opponent(rules, help).filter(|_| question.clock().is_none())
    },
    answer: |search| answer(search, Ordering::Less),
    with_route: Some(|query, route| Ok(clock_value(query, Some(route.cost(route.len() - 1))))),
    without_route: || Value::None,
};

pub static MOST: QuestionKind = QuestionKind {
    name: "most",
    usage: "most(t)",
    about: "The greatest value at the end of any route, or `none`.",
    demand: |program, question| demand(program, question, Ordering::Greater),
    refusal: |rules, _| {
        beside_an_opponent(rules, "ask for `least` of a clock; or `solvable` with a goal that demands at least so much")
    },
    answer: |search| answer(search, Ordering::Greater),
    with_route: None,
    ..LEAST
};

/// `better` is how a better value compares with a worse one.
fn demand(program: &Program, question: &Question, better: Ordering) -> Demand {
    let rules = &program.rules;
    if rules.opponent.is_some() {
        return strategy(question.clock());
    }
    let wanted = match question.clock() {
        Some(Clock::Time) if rules.arrive_exactly.is_some() => Wanted::AnyRoute,
        Some(clock) if better == Ordering::Less => Wanted::Least(clock),
        Some(clock) => Wanted::Most(clock),
        None => Wanted::GoalStates,
    };
    let favoured = if better == Ordering::Less { Trend::Falls } else { Trend::Rises };
    let follows_dominance =
        question.subject.as_ref().is_some_and(|subject| trend(subject, &program.hints.ranks) == favoured);
    let sound = match wanted {
        Wanted::AnyRoute => Sound::Hints,
        Wanted::Least(clock) if clock == rules.cost_clock() => Sound::Hints,
        Wanted::Least(_) | Wanted::GoalStates if follows_dominance => Sound::Hints,
        _ => Sound::DeadEnds,
    };
    Demand { wanted, sound }
}

fn answer(search: &mut Search, better: Ordering) -> Result<Value, Stop> {
    let cost = match search.query.question.demand.wanted {
        Wanted::GoalStates => return best_value(search, better),
        Wanted::Most(_) => greatest_cost(search)?,
        _ => search.cost()?,
    };
    Ok(clock_value(&search.query, cost))
}

fn best_value(search: &mut Search, better: Ordering) -> Result<Value, Stop> {
    let mut best = Value::None;
    search.each_value(true, &mut |value| {
        if best == Value::None || value.cmp(&best) == better {
            best = value;
        }
    })?;
    Ok(best)
}

fn greatest_cost(search: &mut Search) -> Result<Option<Cost>, Stop> {
    if let Some(Found::Cost(cost)) = search.shortcut()? {
        return Ok(cost);
    }
    let asked_at = search.query.question.span;
    search.on_graph(|graph, meter| {
        let recorded = if graph.profile().cost_items > 1 {
            Recorded::whole(graph, meter)?
        } else {
            let counted = meter.states();
            match sweep(graph, (), meter)? {
                Swept::Cyclic(whole) => Recorded::of(whole, graph, meter)?,
                // A cost that saturated may just fit.
                Swept::Total(Greatest(i64::MAX)) => {
                    meter.rewind(counted);
                    Recorded::whole(graph, meter)?
                }
                Swept::Total(Greatest(cost)) => return Ok((cost >= 0).then(|| cost.into())),
            }
        };
        recorded.reserve_for_parts(meter)?;
        match recorded.longest_route() {
            Longest::NoRoute => Ok(None),
            Longest::Costs(cost) => Ok(Some(cost)),
            Longest::Overflows => Err(Diagnostic::error(Code::Overflow, "the greatest value overflows 64 bits")
                .label(asked_at, "this question")
                .advise("use smaller units")
                .into()),
            Longest::Endless(cycle) => {
                let cure = cure_for_cycles(&graph.reference.query);
                Err(endless(graph, &recorded, cycle, "is unbounded: it has no largest value", cure))
            }
        }
    })
}

//! `ends` and `reached`.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{QuestionKind, Subject, beside_an_opponent};
use crate::budget::Stop;
use crate::execute::Search;
use crate::ir::{Demand, Sound, Type, Wanted};
use crate::value::{Scalar, Set, Value};

pub static ENDS: QuestionKind = QuestionKind {
    name: "ends",
    usage: "ends(pos)",
    about: "The set of values over the goal states.",
    subject: Subject::Value,
    ty: Type::set,
    demand: |_, _| Demand { wanted: Wanted::GoalStates, sound: Sound::DeadEnds },
    refusal: |rules, _| {
        beside_an_opponent(rules, "ask `solvable(goal: …)` of each end; `reached` says what can happen")
    },
    answer,
    with_route: None,
    without_route: || Set::Items(vec![]).into(),
};

pub static REACHED: QuestionKind = QuestionKind {
    name: "reached",
    usage: "reached(pos)",
    about: "The set of values over all reachable states.",
    demand: |_, _| Demand::default(),
    refusal: |_, _| None,
    ..ENDS
};

fn answer(search: &mut Search) -> Result<Value, Stop> {
    if search.query.question.is_only_counted
        && let Some(count) = search.count_values()?
    {
        return Ok(Set::Range(Scalar::Int, 1, count as i64).into());
    }
    // Numbers are the most numerous, and are sooner hashed than kept in order.
    let (mut numbers, mut others) = (FxHashSet::default(), BTreeSet::new());
    search.each_value(false, &mut |value| {
        match value {
            Value::Int(number) => numbers.insert(number),
            other => others.insert(other),
        };
    })?;
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable();
    let mut values: Vec<Value> = numbers.into_iter().map(Value::Int).chain(others).collect();
    values.sort();
    Ok(Set::Items(values).into())
}

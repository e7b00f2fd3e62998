//! `solvable`.

use super::{QuestionKind, Subject, strategy};
use crate::ir::{Demand, Sound, Type, Wanted};
use crate::value::Value;

pub static SOLVABLE: QuestionKind = QuestionKind {
    name: "solvable",
    usage: "solvable",
    about: "Whether a route exists; beside an opponent, whether the walker can be sure to win.",
    subject: Subject::Nothing,
    ty: |_| Type::Bool,
    demand: |program, _| match program.rules.opponent {
        Some(_) => strategy(None),
        None => Demand { wanted: Wanted::AnyRoute, sound: Sound::Hints },
    },
    refusal: |_, _| None,
    answer: |search| Ok(Value::Bool(search.cost()?.is_some())),
    with_route: Some(|_, _| Ok(Value::Bool(true))),
    without_route: || Value::Bool(false),
};

//! `expected`.

use super::{QuestionKind, Subject, beside_an_opponent, strategy};
use crate::ir::Type;
use crate::search::Objective;
use crate::value::Value;

pub static EXPECTED: QuestionKind = QuestionKind {
    name: "expected",
    usage: "expected(t)",
    about: "The least mean of a clock, over the ways of playing that reach the goal for certain; or `none`.",
    subject: Subject::Clock,
    ty: |_| Type::Real,
    demand: |_, question| strategy(question.clock()),
    refusal: |rules, _| {
        beside_an_opponent(
            rules,
            "the opponent plays best and never at random; `least` is what the walker can be sure of",
        )
    },
    answer: |search| Ok(search.chances(Objective::MeanCost)?.answer.map_or(Value::None, Value::from)),
    with_route: None,
    without_route: || Value::None,
};

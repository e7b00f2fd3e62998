//! `probability`.

use super::{QuestionKind, Subject, beside_an_opponent, strategy};
use crate::ir::Type;
use crate::search::Objective;
use crate::value::Value;

pub static PROBABILITY: QuestionKind = QuestionKind {
    name: "probability",
    usage: "probability",
    about: "The greatest chance of reaching the goal that any way of playing gives.",
    subject: Subject::Nothing,
    ty: |_| Type::Real,
    demand: |_, _| strategy(None),
    refusal: |rules, _| beside_an_opponent(rules, "the opponent plays best and never at random; ask for `outcome`"),
    answer: |search| Ok(search.chances(Objective::Probability)?.answer.map_or(Value::None, Value::from)),
    with_route: None,
    without_route: || Value::Real(Default::default()),
};

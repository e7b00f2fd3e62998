//! `solvable`.

use super::{QuestionKind, Subject};
use crate::ir::{Demand, Sound, Type, Wanted};
use crate::value::Value;

pub static SOLVABLE: QuestionKind = QuestionKind {
    name: "solvable",
    usage: "solvable",
    about: "Whether a route exists.",
    subject: Subject::Nothing,
    ty: |_| Type::Bool,
    demand: |_, _| Demand { wanted: Wanted::AnyRoute, sound: Sound::Hints },
    answer: |search| Ok(Value::Bool(search.cost()?.is_some())),
    with_route: Some(|_, _| Ok(Value::Bool(true))),
    without_route: || Value::Bool(false),
};

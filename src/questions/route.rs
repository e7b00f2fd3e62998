//! `route`.

use super::{QuestionKind, Subject};
use crate::budget::Stop;
use crate::execute::Search;
use crate::ir::{Demand, Sound, Type, Wanted};
use crate::value::Value;

pub static ROUTE: QuestionKind = QuestionKind {
    name: "route",
    usage: "route",
    about: "The moves of a least-cost route, or `none`.",
    subject: Subject::Nothing,
    ty: |_| Type::list(Type::Text),
    demand: |_, _| Demand { wanted: Wanted::BestRoute, sound: Sound::Hints },
    answer,
    without_route: || Value::None,
};

fn answer(search: &mut Search) -> Result<Value, Stop> {
    let Some(route) = search.best_route()? else { return Ok(Value::None) };
    let names: Vec<Value> = route.steps.into_iter().skip(1).map(|step| step.name.into()).collect();
    Ok(names.into())
}

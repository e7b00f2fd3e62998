//! `route` and `along`.

use super::{QuestionKind, Subject};
use crate::analysis::Query;
use crate::budget::Stop;
use crate::eval::{Eval, Frame};
use crate::execute::{Route, Search};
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
    with_route: Some(names),
    without_route: || Value::None,
};

pub static ALONG: QuestionKind = QuestionKind {
    name: "along",
    usage: "along(pos)",
    about: "The list of values over the states of `route`, its start included; or `none`.",
    subject: Subject::Value,
    ty: Type::list,
    with_route: Some(values),
    ..ROUTE
};

fn answer(search: &mut Search) -> Result<Value, Stop> {
    let route = search.best_route()?;
    super::get(search.query.question.kind).answer_from(&search.query, route.as_ref())
}

fn names(_: &Query, route: &Route) -> Result<Value, Stop> {
    const MOST_SHARED: usize = 16;
    // Most routes have a few names over and over, which then share their text.
    let mut shared: Vec<Value> = Vec::new();
    let mut names = Vec::with_capacity(route.steps.len());
    for step in &route.steps[1..] {
        let known = shared.iter().find(|name| matches!(name, Value::Text(text) if **text == step.name));
        let (name, is_new) = (known.cloned().unwrap_or_else(|| step.name.clone().into()), known.is_none());
        if is_new && shared.len() < MOST_SHARED {
            shared.push(name.clone());
        }
        names.push(name);
    }
    Ok(names.into())
}

fn values(query: &Query, route: &Route) -> Result<Value, Stop> {
    let Some(subject) = &query.question.subject else { return Ok(Value::None) };
    let mut frame = Frame::new(query.instance.program);
    let mut eval = Eval::new(&query.instance, &mut frame);
    let mut values = Vec::with_capacity(route.steps.len());
    for step in &route.steps {
        if values.len() % 1024 == 1023 {
            query.instance.budget.check()?;
        }
        eval.enter(&step.state);
        values.push(eval.value(subject)?);
    }
    Ok(values.into())
}

//! `route` and `along`.

use super::{QuestionKind, Subject, beside_an_opponent, strategy};
use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::Trace;
use crate::eval::{Eval, Frame};
use crate::execute::Search;
use crate::ir::{Demand, Sound, Type, Wanted};
use crate::value::Value;

pub static ROUTE: QuestionKind = QuestionKind {
    name: "route",
    usage: "route",
    about: "The moves of a least-cost route, or `none`.",
    subject: Subject::Nothing,
    ty: |_| Type::list(Type::Text),
    demand: |program, _| match program.rules.opponent {
        Some(_) => strategy(Some(program.rules.cost_clock())),
        None => Demand { wanted: Wanted::BestRoute, sound: Sound::Hints },
    },
    refusal: |_, _| None,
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
    refusal: |rules, _| beside_an_opponent(rules, "ask for `route`, and let each move tell what you need with `says`"),
    with_route: Some(values),
    ..ROUTE
};

fn answer(search: &mut Search) -> Result<Value, Stop> {
    let route = search.best_route()?;
    super::get(search.query.question.kind).answer_from(&search.query, route.as_ref())
}

fn names(_: &Query, route: &Trace) -> Result<Value, Stop> {
    Ok(route.names()[1..].iter().cloned().map(Value::Text).collect::<Vec<_>>().into())
}

fn values(query: &Query, route: &Trace) -> Result<Value, Stop> {
    let Some(subject) = &query.question.subject else { return Ok(Value::None) };
    let mut frame = Frame::new(query.instance.program);
    let mut eval = Eval::new(&query.instance, &mut frame);
    let mut values = Vec::with_capacity(route.len());
    for step in 0..route.len() {
        if values.len() % 1024 == 1023 {
            query.instance.budget.check()?;
        }
        route.load(step, &mut eval.frame.state);
        values.push(eval.value(subject)?);
    }
    Ok(values.into())
}

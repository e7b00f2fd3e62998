//! `routes` and `best_routes`.

use super::{QuestionKind, Subject, beside_an_opponent};
use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::SpecGraph;
use crate::execute::{Search, endless};
use crate::graph::Meter;
use crate::ir::{Demand, Sound, Type, Wanted};
use crate::search::{BestRoutes, Recorded};
use crate::shortcuts::Found;
use crate::value::Value;

pub static ROUTES: QuestionKind = QuestionKind {
    name: "routes",
    usage: "routes",
    about: "How many routes there are.",
    subject: Subject::Nothing,
    ty: |_| Type::Int,
    demand: |_, _| Demand { wanted: Wanted::AllRoutes, sound: Sound::DeadEnds },
    refusal: |rules, _| beside_an_opponent(rules, "the walker does not choose the route alone; ask for `outcome`"),
    answer: routes,
    with_route: None,
    without_route: || Value::Int(0),
};

pub static BEST_ROUTES: QuestionKind = QuestionKind {
    name: "best_routes",
    usage: "best_routes",
    about: "How many routes have the least cost.",
    demand: |_, _| Demand { wanted: Wanted::BestRoutes, sound: Sound::DeadEnds },
    answer: best_routes,
    ..ROUTES
};

fn routes(search: &mut Search) -> Result<Value, Stop> {
    if let Some(Found::Count(count)) = search.shortcut()? {
        return Ok(count.into());
    }
    search.on_graph(|graph, meter| {
        let recorded = Recorded::whole(graph, meter)?;
        count(graph, &recorded, meter, "bound the routes with `arrive by`, or with `no revisits`")
    })
}

fn best_routes(search: &mut Search) -> Result<Value, Stop> {
    if let Some(Found::Count(count)) = search.shortcut()? {
        return Ok(count.into());
    }
    search.on_graph(|graph, meter| {
        let best = BestRoutes::find(graph, meter)?;
        count(graph, &best.graph, meter, "give those moves a cost")
    })
}

fn count(graph: &SpecGraph, recorded: &Recorded, meter: &mut Meter, cure: &str) -> Result<Value, Stop> {
    if let Some(count) = modulus(&graph.reference.query).and_then(|modulus| recorded.count_routes_modulo(modulus)) {
        return Ok(count.into());
    }
    match recorded.count_routes(meter)? {
        Ok(count) => Ok(count.into()),
        Err(cycle) => Err(endless(graph, recorded, cycle, "is endless: there are infinitely many", cure)),
    }
}

fn modulus(query: &Query) -> Option<u64> {
    let Ok(Value::Int(modulus @ 1..)) = query.instance.fixed(query.question.modulus.as_ref()?) else { return None };
    Some(modulus as u64)
}

//! `routes` and `best_routes`.

use num_bigint::BigUint;

use super::{QuestionKind, Subject, beside_an_opponent};
use crate::analysis::{Query, uniform_step};
use crate::budget::Stop;
use crate::compile::SpecGraph;
use crate::execute::{Search, cure_for_cycles, endless};
use crate::graph::Meter;
use crate::ir::{Clock, Demand, Sound, Type, Wanted};
use crate::layout::{Keep, Slot};
use crate::search::{
    BestRoutes, Count, LargeCount, Recorded, Remainder, Swept, TimeBits, count_by_layers, fits_a_flat_table, sweep,
};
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
    let keeps_the_time = search.plan.model.clocks[Clock::Time as usize] == Keep::WHOLE;
    let has_layers = keeps_the_time && search.query.latest.is_some();
    let duration = if has_layers { uniform_step(&search.query.instance, Clock::Time)? } else { None };
    search.on_graph(|graph, meter| {
        // Only moves of one duration are found in an order in which they can be counted at once.
        if has_layers && duration.is_none_or(|duration| duration > 0 && !fits_a_flat_table(graph)) {
            let Slot { word, shift, bits } = graph.reference.layout.clocks[Clock::Time as usize];
            let modulus = modulus(&graph.reference.query);
            if let Some(count) = count_by_layers(graph, TimeBits { word, shift, bits }, modulus, meter)? {
                return Ok(count.into());
            }
        }
        let recorded = match count_if_acyclic(graph, meter)? {
            Swept::Total(routes) => return Ok(routes.into()),
            Swept::Cyclic(whole) => Recorded::of(whole, graph, meter)?,
        };
        count(graph, &recorded, meter, cure_for_cycles(&graph.reference.query))
    })
}

fn count_if_acyclic(graph: &mut SpecGraph, meter: &mut Meter) -> Result<Swept<BigUint>, Stop> {
    if let Some(modulus) = modulus(&graph.reference.query) {
        return Ok(sweep(graph, modulus, meter)?.map(|Remainder(routes)| routes.into()));
    }
    let counted = meter.states();
    match sweep(graph, (), meter)? {
        Swept::Total(Count(u128::MAX)) => {
            meter.rewind(counted);
            Ok(sweep(graph, (), meter)?.map(|LargeCount(routes)| routes))
        }
        swept => Ok(swept.map(|Count(routes)| routes.into())),
    }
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

//! Watches an engine at work, one state at a time, and writes down what it does and why.

mod log;
mod observer;
mod reasons;
mod stack;
mod variants;

pub use log::{Attempted, Ending, Fate, Frontier, Log, Node, Step};
use observer::Observer;
pub use variants::{Variant, variants};

use crate::budget::{Limit, Stop};
use crate::engines::{ASTAR, BFS, DIJKSTRA};
use crate::execute;
use crate::graph::Meter;
use crate::ir::Wanted;
use crate::search::Aim;

/// Past the end of its log a search goes on to be counted, up to so many states.
const MOST_STATES: u64 = 200_000;

/// `room` is about how many moves the log may hold.
pub fn observe(variant: &Variant, room: usize) -> Result<Log, Stop> {
    let (query, mut plan) = (&variant.query, variant.plan()?);
    // Every edge is to be told of, even one that cannot improve on another.
    plan.model.wants_least_only = false;
    let frontier = match plan.engine.id {
        Some(BFS) => Frontier::Queue,
        Some(DIJKSTRA | ASTAR) => Frontier::PriorityQueue,
        _ => Frontier::Stack,
    };
    let graph = execute::graph(query, &plan, &variant.options)?;
    let mut observer = Observer::new(graph, &plan, frontier, room)?;

    let budget = &query.instance.budget;
    let mut meter = Meter::new(budget.clone().states(MOST_STATES.min(budget.state_limit())));
    let takes_any = plan.dives || query.question.demand.wanted == Wanted::AnyRoute;
    let aim = if takes_any { Aim::Any } else { Aim::Least };
    let ending = match plan.engine.engine.search(&mut observer, aim, &mut meter) {
        Ok(Some(_)) => Ending::Found,
        Ok(None) => Ending::Exhausted,
        Err(Stop::Error(error)) => Ending::Failed(error.message().to_string()),
        Err(interrupt @ Stop::Limit(Limit::Interrupted)) => return Err(interrupt),
        Err(_) => Ending::Unknown,
    };
    let mut log = Log { ending, ..observer.into_log() };
    if frontier == Frontier::Stack {
        stack::mark_those_passed_over(&mut log, !plan.engine.engine.abilities().explores);
    }
    Ok(log)
}

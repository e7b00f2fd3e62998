//! Adds an engine and a pruning rule from outside the crate.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use mazec::engine::{Aim, Cut, Edges, Engine, Facts, Links, Meter, Prune, StateGraph, States, Visited};
use mazec::{Cost, Diagnostic, Options, Spec, Stop};

/// Uniform-cost search, one state at a time.
struct CheapestFirst;

/// The states of a route of least cost.
fn cheapest_route(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Option<States>, Stop> {
    let mut visited = Visited::new(graph);
    let mut links = Links::new(graph);
    let mut queue = BinaryHeap::new();
    let mut edges = Edges::of_starts(graph)?;
    let mut parent = None;
    loop {
        visited.sift(&mut edges, meter)?;
        let targets = edges.targets();
        for index in 0..targets.len() {
            let (state, cost) = (targets.state(index), targets.cost(index));
            queue.push(Reverse((cost, links.add(state, cost, parent), state.to_vec())));
        }
        edges.clear();
        let Some(Reverse((cost, number, state))) = queue.pop() else { return Ok(None) };
        if !visited.is_still_best(&state, cost) {
            continue;
        }
        meter.report_bound(cost);
        let (mut one, mut is_goal) = (States::new(graph), Vec::new());
        one.push(&state, cost);
        graph.goals(one.batch(), &mut is_goal)?;
        if is_goal[0] {
            return Ok(Some(links.route_to(number)));
        }
        meter.visit(1)?;
        graph.expand(one.batch(), &mut edges)?;
        parent = Some(number);
    }
}

impl Engine for CheapestFirst {
    fn name(&self) -> &str {
        "cheapest-first"
    }

    fn search(&self, graph: &mut dyn StateGraph, _: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        Ok(cheapest_route(graph, meter)?.map(|route| route.batch().cost(route.batch().len() - 1)))
    }

    /// Left out, this would be a second search that settles ties as the stock engines do.
    fn route(&self, graph: &mut dyn StateGraph, _: Aim, meter: &mut Meter) -> Result<Option<States>, Stop> {
        cheapest_route(graph, meter)
    }
}

/// Cuts a state whose cell is too far from the goal for the time that is left.
struct TooFar;

impl Prune for TooFar {
    fn name(&self) -> &str {
        "too-far"
    }

    fn prepare(&self, facts: &Arc<Facts>) -> Result<Cut, Diagnostic> {
        let latest = facts.latest_arrival().ok_or_else(|| Diagnostic::custom("`too-far` needs an `arrive` rule"))?;
        let facts = facts.clone();
        Ok(Box::new(move |state| {
            state
                .cell()
                .zip(state.time())
                .is_some_and(|(cell, time)| facts.time_to_goal(cell).is_none_or(|needed| time + needed > latest))
        }))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = format!("{}\narrive by 8\noutput least(t)\noutput route", include_str!("../problems/first-maze.maze"));
    let spec = Spec::new("first-maze.maze", &text)?;
    let options = Options::default().engine(CheapestFirst).prune(TooFar);
    let answer = spec.case("", &options)?.answer()?;
    println!("{} by {}, with the cuts {:?}", answer.lines[0], answer.stats.engine, answer.stats.pruned);
    println!("{}", answer.lines[1]);
    Ok(())
}

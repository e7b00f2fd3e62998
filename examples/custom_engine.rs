//! Adds an engine and a pruning rule from outside the crate.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use mazec::engine::{Aim, Cut, Edges, Engine, Facts, Meter, Prune, StateGraph, States};
use mazec::{Cost, Diagnostic, Options, Spec, Stop};

/// Uniform-cost search, one state at a time.
struct CheapestFirst;

impl Engine for CheapestFirst {
    fn name(&self) -> &str {
        "cheapest-first"
    }

    fn search(&self, graph: &mut dyn StateGraph, _: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        let (mut one, mut edges, mut done) = (States::new(graph), Edges::new(graph), HashSet::new());
        graph.starts(&mut one)?;
        let starts = one.batch();
        let mut queue: BTreeSet<_> =
            (0..starts.len()).map(|index| (starts.cost(index), starts.state(index).to_vec())).collect();
        while let Some((cost, state)) = queue.pop_first() {
            if !done.insert(state.clone()) {
                continue;
            }
            let mut is_goal = Vec::new();
            one.clear();
            one.push(&state, cost);
            graph.goals(one.batch(), &mut is_goal)?;
            if is_goal[0] {
                return Ok(Some(cost));
            }
            meter.visit(1)?;
            edges.clear();
            graph.expand(one.batch(), &mut edges)?;
            let next = edges.targets();
            queue.extend((0..next.len()).map(|index| (next.cost(index), next.state(index).to_vec())));
        }
        Ok(None)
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

fn main() -> Result<(), Stop> {
    let text = format!("{}\narrive by 8\noutput least(t)", include_str!("../problems/first-maze.maze"));
    let spec = Spec::load("first-maze.maze", &text).map_err(|mut errors| errors.remove(0))?;
    let options = Options::default().engine(CheapestFirst).prune(TooFar);
    let answer = spec.case("", &options)?.answer()?;
    println!("{} by {}, with the cuts {:?}", answer.lines[0], answer.stats.engine, answer.stats.pruned);
    Ok(())
}

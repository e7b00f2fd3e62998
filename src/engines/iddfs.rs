//! Iterative deepening: depth-first searches under a rising limit on the cost, which for plain moves is the depth.
//!
//! Its first route costs least, and it ends wherever a breadth-first search does. Each round remembers its states, and
//! searches again all that the round before it did.

use super::Engine;
use crate::budget::Stop;
use crate::graph::{Cost, Meter, StateGraph, States};
use crate::search::{Aim, DepthFirst, Proof, settle_ties};

/// Searches depth first, again and again, each time one move deeper.
#[derive(Clone, Copy, Debug, Default)]
pub struct IdDfs;

impl Engine for IdDfs {
    fn name(&self) -> &str {
        "iddfs"
    }

    fn search(&self, graph: &mut dyn StateGraph, _: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        Ok(last_round(graph, meter)?.best_cost)
    }

    fn route(&self, graph: &mut dyn StateGraph, _: Aim, meter: &mut Meter) -> Result<Option<States>, Stop> {
        let round = last_round(graph, meter)?;
        match round.best_cost {
            Some(least) if !graph.profile().best_routes_have_equal_lengths() => {
                settle_ties(graph, Proof { least, visited: Some(round.visited), uses_estimates: false }, meter)
            }
            _ => Ok(round.best),
        }
    }
}

/// The first round that finds a route, or that the limit does not cut short.
fn last_round(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<DepthFirst, Stop> {
    let mut limit = Cost::default();
    loop {
        meter.report_bound(limit);
        let round = DepthFirst::new(graph, Some(limit), false).with_route().run(graph, Aim::Any, meter)?;
        match round.beyond {
            Some(beyond) if round.best.is_none() => limit = beyond,
            _ => return Ok(round),
        }
    }
}

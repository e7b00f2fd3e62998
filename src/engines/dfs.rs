//! Depth-first search.
//!
//! It stops on any finite graph. For a least cost it goes on after the first route, slowly, and cuts what cannot beat
//! the best so far, by the estimates if there are any. Memory grows with the states seen.

use super::{Abilities, Engine};
use crate::budget::Stop;
use crate::graph::{Cost, Meter, StateGraph, States};
use crate::search::{Aim, DepthFirst, Proof, settle_ties};

/// Follows one route as far as it goes before trying another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dfs;

impl Engine for Dfs {
    fn name(&self) -> &str {
        "dfs"
    }

    fn abilities(&self) -> Abilities {
        Abilities { uses_estimates: true, ignores_costs: true, dives: true, explores: true, ..Abilities::default() }
    }

    fn search(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        Ok(DepthFirst::new(graph, None, true).run(graph, aim, meter)?.best_cost)
    }

    fn route(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<States>, Stop> {
        let search = DepthFirst::new(graph, None, true).with_route().run(graph, aim, meter)?;
        match search.best_cost {
            Some(least) if aim == Aim::Least && !graph.profile().best_routes_have_equal_lengths() => {
                settle_ties(graph, Proof { least, visited: Some(search.visited), uses_estimates: true }, meter)
            }
            _ => Ok(search.best),
        }
    }
}

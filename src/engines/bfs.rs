//! Breadth-first search.
//!
//! Its first route has the fewest edges, and so the least cost if all edges cost the same. Otherwise it must search
//! on until no cheaper route is left. Memory grows with the states seen.

use super::{Abilities, Engine};
use crate::budget::Stop;
use crate::graph::{Cost, Meter, StateGraph, States};
use crate::search::{Aim, BreadthFirst, Proof, settle_ties};

/// Searches in order of the number of moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bfs;

impl Engine for Bfs {
    fn name(&self) -> &str {
        "bfs"
    }

    fn abilities(&self) -> Abilities {
        Abilities { ignores_costs: true, needs_equal_costs: true, explores: true, ..Abilities::default() }
    }

    fn search(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        BreadthFirst::for_a_cost(graph).run(graph, aim, meter)
    }

    fn route(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<States>, Stop> {
        if aim == Aim::Any || graph.profile().uniform_cost.is_some() {
            return BreadthFirst::first_route(graph, None, meter);
        }
        let mut search = BreadthFirst::for_a_cost(graph);
        let Some(least) = search.run(graph, aim, meter)? else { return Ok(None) };
        settle_ties(graph, Proof { least, visited: Some(search.visited), uses_estimates: false }, meter)
    }
}

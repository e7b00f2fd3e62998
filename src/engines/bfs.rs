//! Breadth-first search.
//!
//! Its first route has the fewest edges, and so the least cost if all edges cost the same. Otherwise it must search
//! on until no cheaper route is left. Memory grows with the states seen.

use super::{Abilities, Engine};
use crate::budget::Stop;
use crate::graph::{Cost, Links, Meter, StateGraph, States};
use crate::search::{Aim, Proof, breadth_first, settle_ties};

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
        Ok(breadth_first(graph, aim, None, meter)?.goal.map(|(cost, _)| cost))
    }

    fn route(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<States>, Stop> {
        if aim == Aim::Any || graph.profile().uniform_cost.is_some() {
            let mut links = Links::new(graph);
            let goal = breadth_first(graph, aim, Some(&mut links), meter)?.goal;
            return Ok(goal.map(|(_, number)| links.route_to(number)));
        }
        let layers = breadth_first(graph, aim, None, meter)?;
        let Some((least, _)) = layers.goal else { return Ok(None) };
        settle_ties(graph, &Proof { least, visited: Some(&layers.visited), uses_estimates: false }, meter)
    }
}

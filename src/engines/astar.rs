//! A*.
//!
//! It finds a least-cost route if the estimates are never too high. Among equally promising states it takes the
//! deepest. Memory grows with the states seen.

use super::{Abilities, Engine};
use crate::budget::Stop;
use crate::graph::{Cost, Meter, StateGraph, States};
use crate::search::{Aim, BestFirst};

/// Searches in order of cost plus estimate.
#[derive(Clone, Copy, Debug, Default)]
pub struct AStar;

impl Engine for AStar {
    fn name(&self) -> &str {
        "astar"
    }

    fn abilities(&self) -> Abilities {
        Abilities { uses_estimates: true, explores: true, ..Abilities::default() }
    }

    fn search(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        BestFirst::new(graph, true, meter)?.find(graph, aim, meter)
    }

    fn route(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<States>, Stop> {
        BestFirst::route(graph, aim, true, meter)
    }
}

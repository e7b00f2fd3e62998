//! Dijkstra's algorithm.
//!
//! It finds a least-cost route for any costs of zero or more. Memory grows with the states seen.

use super::{Abilities, Engine};
use crate::budget::Stop;
use crate::graph::{Cost, Meter, StateGraph, States};
use crate::search::{Aim, BestFirst};

/// Searches in order of cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dijkstra;

impl Engine for Dijkstra {
    fn name(&self) -> &str {
        "dijkstra"
    }

    fn abilities(&self) -> Abilities {
        Abilities { explores: true, ..Abilities::default() }
    }

    fn search(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        BestFirst::for_a_cost(graph, meter)?.find(graph, aim, meter)
    }

    fn route(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<States>, Stop> {
        BestFirst::route(graph, aim, false, meter)
    }
}

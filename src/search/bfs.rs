//! Breadth-first search, a layer at a time.
//!
//! Its first route has the fewest edges, and so the least cost if all edges cost the same. Otherwise it must search
//! on until no cheaper route is left. Memory grows with the states seen.

use super::visited::Visited;
use super::{Aim, BATCH, Engine, Meter, cheapest_goal, lesser};
use crate::budget::Stop;
use crate::graph::{Cost, Edges, StateGraph, States};

/// Searches in order of the number of moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bfs;

impl Engine for Bfs {
    fn name(&self) -> &str {
        "bfs"
    }

    fn search(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        let is_uniform = graph.profile().uniform_cost.is_some();
        let mut visited = Visited::new(graph.profile(), is_uniform);
        let (mut layer, mut next, mut edges) = (States::new(graph), States::new(graph), Edges::new(graph));
        let (mut best, mut marks) = (None, Vec::new());
        graph.starts(&mut next)?;
        visited.admit(next.batch(), &mut layer, meter)?;
        while !layer.is_empty() {
            best = lesser(best, cheapest_goal(graph, layer.batch(), &mut marks)?);
            if let Some(best) = best {
                if is_uniform || aim == Aim::Any {
                    break;
                }
                let is_hopeful: Vec<bool> = (0..layer.len()).map(|index| layer.batch().cost(index) < best).collect();
                layer.retain_from(0, |index| is_hopeful[index]);
            }
            if is_uniform {
                meter.bound = Some(layer.batch().spent(0));
            }
            next.clear();
            for batch in layer.batch().chunks(BATCH) {
                meter.visit(batch.len())?;
                edges.clear();
                graph.expand(batch, &mut edges)?;
                visited.admit(edges.targets(), &mut next, meter)?;
            }
            std::mem::swap(&mut layer, &mut next);
        }
        Ok(best)
    }
}

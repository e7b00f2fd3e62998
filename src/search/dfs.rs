//! Depth-first search, on a stack of its own.
//!
//! It remembers the least cost of every state and searches a state again when that improves, so it stops on any
//! finite graph and can find a least cost, slowly. Memory grows with the states seen.

use super::visited::Visited;
use super::{Aim, Engine, Meter, cheapest_goal, lesser};
use crate::budget::Stop;
use crate::graph::{Cost, Edges, StateGraph, States};

/// A small search goes strictly one state at a time. A long one takes several off the stack, to fill batches.
const STATES_PER_EXTRA_LANE: u64 = 1 << 12;
const MOST_LANES: u64 = 64;

/// Follows one route as far as it goes before trying another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dfs;

impl Engine for Dfs {
    fn name(&self) -> &str {
        "dfs"
    }

    fn search(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        let mut visited = Visited::new(graph.profile(), false);
        let (mut stack, mut batch, mut edges) = (States::new(graph), States::new(graph), Edges::new(graph));
        let (mut best, mut marks) = (None, Vec::new());
        graph.starts(&mut edges.to)?;
        loop {
            batch.clear();
            visited.admit(edges.targets(), &mut batch, meter)?;
            best = lesser(best, cheapest_goal(graph, batch.batch(), &mut marks)?);
            // Reversed, so that the first move declared is the first followed.
            let fresh = batch.batch();
            for index in (0..fresh.len()).rev().filter(|&index| best.is_none_or(|best| fresh.cost(index) < best)) {
                stack.push_items(fresh.state(index), fresh.cost_items(index));
            }
            if stack.is_empty() || best.is_some() && aim == Aim::Any {
                return Ok(best);
            }
            let lanes = (1 + meter.states() / STATES_PER_EXTRA_LANE).min(MOST_LANES) as usize;
            let rest = stack.len().saturating_sub(lanes);
            batch.clear();
            visited.still_best(stack.batch().slice(rest..stack.len()), &mut batch);
            stack.set_len(rest);
            meter.visit(batch.len())?;
            edges.clear();
            graph.expand(batch.batch(), &mut edges)?;
        }
    }
}

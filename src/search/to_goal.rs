//! The least cost from any state to a goal, found for all that the states asked about so far can reach.

use std::cmp::Reverse;

use radix_heap::RadixHeapMap;

use super::Whole;
use super::recorded::Adjacency;
use super::whole::ALL;
use crate::budget::Stop;
use crate::graph::{Batch, Meter, StateGraph};

/// No cost is negative, so as an unsigned number this is above them all.
const NO_ROUTE: u64 = u64::MAX;

/// No edge leaves the states that it knows, so their costs are final. A cost must be one number.
pub struct CostsToGoal {
    whole: Whole,
    costs: Vec<u64>,
}

/// An edge between two states that are new, which are numbered from the first of those.
struct NewEdge {
    from: u32,
    to: u32,
    cost: u64,
}

fn sum(cost: u64, rest: u64) -> u64 {
    if rest == NO_ROUTE { NO_ROUTE } else { (cost + rest).min(i64::MAX as u64) }
}

impl CostsToGoal {
    pub fn new(graph: &dyn StateGraph) -> Self {
        CostsToGoal { whole: Whole::empty(graph), costs: vec![] }
    }

    /// The least cost from any of `starts`, which saturates. After a failure it must not be asked again.
    pub fn least(&mut self, starts: Batch, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Option<i64>, Stop> {
        self.whole.start_from(starts, meter)?;
        if self.costs.len() < self.whole.states.len() {
            self.take_in_new_states(graph, meter)?;
        }
        let least = self.whole.starts.iter().map(|&start| self.costs[start as usize]).min();
        Ok(least.and_then(|cost| i64::try_from(cost).ok()))
    }

    fn take_in_new_states(&mut self, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<(), Stop> {
        let CostsToGoal { whole, costs } = self;
        let (known, uniform_cost, mut edges) = (costs.len() as u32, graph.profile().uniform_cost, Vec::new());
        whole.go_on(ALL, graph, meter, &mut |expanded, _| {
            costs.resize(expanded.found, NO_ROUTE);
            for (edge, (from, to)) in expanded.ends().enumerate() {
                let cost = uniform_cost.unwrap_or_else(|| expanded.edges.targets().spent(edge)) as u64;
                match to.checked_sub(known) {
                    Some(to) => edges.push(NewEdge { from: from - known, to, cost }),
                    None => costs[from as usize] = costs[from as usize].min(sum(cost, costs[to as usize])),
                }
            }
            Ok(())
        })?;
        let new = &mut costs[known as usize..];
        for (cost, &is_goal) in new.iter_mut().zip(&whole.is_goal[known as usize..]) {
            if is_goal {
                *cost = 0;
            }
        }
        meter.budget.reserve(edges.len() * size_of::<u32>() + new.len() * 20)?;
        settle(new, &edges, meter)
    }
}

/// Dijkstra's algorithm, back along the edges from every state that has a cost.
fn settle(costs: &mut [u64], edges: &[NewEdge], meter: &mut Meter) -> Result<(), Stop> {
    let incoming = Adjacency::new(costs.len(), edges.iter().map(|edge| edge.to));
    let with_costs = costs.iter().copied().zip(0u32..).filter(|&(cost, _)| cost != NO_ROUTE);
    let mut queue: RadixHeapMap<_, _> = with_costs.map(|(cost, state)| (Reverse(cost), state)).collect();
    let mut taken = 0usize;
    while let Some((Reverse(cost), state)) = queue.pop() {
        taken += 1;
        if taken.is_multiple_of(1 << 14) {
            meter.poll()?;
        }
        if costs[state as usize] != cost {
            continue;
        }
        for edge in incoming.of(state as usize).map(|edge| &edges[edge]) {
            let total = sum(edge.cost, cost);
            if total < costs[edge.from as usize] {
                costs[edge.from as usize] = total;
                queue.push(Reverse(total), edge.from);
            }
        }
    }
    Ok(())
}

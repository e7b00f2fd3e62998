//! Picks among the routes of least cost: the fewest edges, then the first start, then the first edges.
//!
//! An engine whose own order does not settle that goes over the states once more, now that it knows the least cost. The
//! second pass needs no priority queue, and follows only edges that the first did not find a better way round.

use std::ops::Range;

use super::{BATCH, BreadthFirst, best_route, cheapest_goal};
use crate::budget::Stop;
use crate::graph::{Batch, Cost, Edges, Meter, Profile, StateGraph, States, Visited};

/// A dive takes one more state at a time for each so many that it has reached.
const DIVE_WIDENING: usize = 16;

/// What a search found out on its way to the least cost.
pub struct Proof {
    pub least: Cost,
    pub visited: Option<Visited>,
    /// The graph's estimates may be relied on.
    pub uses_estimates: bool,
}

/// A graph without the edges that are known to lie on no route of least cost.
struct Tight<'a> {
    graph: &'a mut dyn StateGraph,
    proof: Proof,
    estimates: Vec<i64>,
}

impl Tight<'_> {
    fn trim(&mut self, edges: &mut Edges, first: usize) -> Result<(), Stop> {
        let Proof { least, ref visited, uses_estimates } = self.proof;
        let added = edges.targets().slice(first..edges.to.len());
        if visited.is_some() || added.costs.iter().any(|&item| item >= least.number()) {
            edges.retain_targets(first, |targets, index| {
                let cost = targets.cost(index);
                cost <= least
                    && visited.as_ref().is_none_or(|visited| visited.is_still_best(targets.state(index), cost))
            });
        }
        if uses_estimates {
            self.estimates.clear();
            self.graph.estimates(edges.targets().slice(first..edges.to.len()), &mut self.estimates)?;
            let estimates = &self.estimates;
            edges.retain_targets(first, |targets, index| {
                targets.cost(index).with_estimate(estimates[index - first]) <= least
            });
        }
        Ok(())
    }
}

impl StateGraph for Tight<'_> {
    fn profile(&self) -> Profile {
        self.graph.profile()
    }

    fn starts(&mut self, out: &mut States) -> Result<(), Stop> {
        let mut starts = Edges::of_starts(self.graph)?;
        self.trim(&mut starts, 0)?;
        out.append(starts.targets());
        Ok(())
    }

    fn expand(&mut self, batch: Batch<'_>, out: &mut Edges) -> Result<(), Stop> {
        let first = out.to.len();
        self.graph.expand(batch, out)?;
        self.trim(out, first)
    }

    fn expand_unseen(
        &mut self,
        batch: Batch<'_>,
        visited: &mut Visited,
        out: &mut Edges,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let first = out.to.len();
        if self.proof.visited.is_none() && self.graph.profile().ranks == 0 {
            self.graph.expand_unseen(batch, visited, out, meter)?;
            return self.trim(out, first);
        }
        // A state that is trimmed must not have the chance to dominate another.
        self.expand(batch, out)?;
        out.sort_by_source(first);
        visited.sift_from(out, first, meter)
    }

    fn goals(&mut self, batch: Batch<'_>, out: &mut Vec<bool>) -> Result<(), Stop> {
        self.graph.goals(batch, out)
    }
}

pub fn settle_ties(graph: &mut dyn StateGraph, proof: Proof, meter: &mut Meter) -> Result<Option<States>, Stop> {
    let has_equal_lengths = graph.profile().best_routes_have_equal_lengths();
    let mut tight = Tight { graph, proof, estimates: vec![] };
    let reopened = tight.proof.visited.take_if(Visited::reopen);
    let route = if has_equal_lengths && tight.proof.uses_estimates {
        // An estimate may leave a vast number of states level, of which going deep sees few.
        let visited = reopened.unwrap_or_else(|| Visited::new(&tight));
        dive(&mut tight, visited, meter)?
    } else {
        BreadthFirst::first_route(&mut tight, reopened, meter)?
    };
    match route {
        Some(route) => Ok(Some(route)),
        // Only a false hint can hide in the second pass the route that the first one found.
        None => best_route(graph, meter),
    }
}

/// The first route, where all have the same length. It goes deep a few states at a time, and takes each depth's states
/// in order, so the first edge to reach a state is the one that its route must use.
fn dive(graph: &mut Tight, mut visited: Visited, meter: &mut Meter) -> Result<Option<States>, Stop> {
    let mut starts = Edges::of_starts(graph)?;
    visited.sift(&mut starts, meter)?;
    let mut reached = starts.into_roots();
    let (mut batch, mut marks) = (States::new(graph), Vec::new());
    // For each depth, the places of the states that wait.
    let mut waiting: Vec<Range<usize>> = Vec::new();
    let mut newest = 0..reached.to.len();
    loop {
        if let Some((_, index)) = cheapest_goal(graph, reached.targets().slice(newest.clone()), &mut marks)? {
            return Ok(Some(reached.route_to(newest.start + index)));
        }
        waiting.push(newest);
        while waiting.pop_if(|places| places.start == places.end).is_some() {}
        let Some(deepest) = waiting.last_mut() else { return Ok(None) };
        let count = deepest.len().min(BATCH).min(1 + reached.to.len() / DIVE_WIDENING);
        let taken = deepest.start..deepest.start + count;
        deepest.start = taken.end;
        meter.visit(count)?;
        batch.clear();
        batch.append(reached.targets().slice(taken.clone()));
        let first = reached.to.len();
        graph.expand_unseen(batch.batch(), &mut visited, &mut reached, meter)?;
        newest = first..reached.to.len();
        reached.place_sources(first, taken.start);
    }
}

//! Picks among the routes of least cost: the fewest edges, then the first start, then the first edges.
//!
//! An engine whose own order does not settle that goes over the states once more, now that it knows the least cost. The
//! second pass needs no priority queue, and follows only edges that the first did not find a better way round.

use super::{Aim, BreadthFirst, DepthFirst, best_route};
use crate::budget::Stop;
use crate::graph::{Batch, Cost, Edges, Meter, Profile, StateGraph, States, Visited};

/// What a search found out on its way to the least cost.
pub struct Proof<'a> {
    pub least: Cost,
    pub visited: Option<&'a Visited>,
    /// The graph's estimates may be relied on.
    pub uses_estimates: bool,
}

/// A graph without the edges that are known to lie on no route of least cost.
struct Tight<'a> {
    graph: &'a mut dyn StateGraph,
    proof: &'a Proof<'a>,
    estimates: Vec<i64>,
}

impl Tight<'_> {
    fn trim(&mut self, edges: &mut Edges, first: usize) -> Result<(), Stop> {
        let Proof { least, visited, uses_estimates } = *self.proof;
        edges.retain_targets(first, |targets, index| {
            let cost = targets.cost(index);
            cost <= least && visited.is_none_or(|visited| visited.is_still_best(targets.state(index), cost))
        });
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

    fn goals(&mut self, batch: Batch<'_>, out: &mut Vec<bool>) -> Result<(), Stop> {
        self.graph.goals(batch, out)
    }
}

pub fn settle_ties(graph: &mut dyn StateGraph, proof: &Proof, meter: &mut Meter) -> Result<Option<States>, Stop> {
    let has_equal_lengths = graph.profile().best_routes_have_equal_lengths();
    let mut tight = Tight { graph, proof, estimates: vec![] };
    let route = if has_equal_lengths && proof.uses_estimates {
        // An estimate may leave a vast number of states level, of which going deep sees few.
        DepthFirst::new(&tight, None, false).with_route().run(&mut tight, Aim::Any, meter)?.best
    } else {
        BreadthFirst::first_route(&mut tight, meter)?
    };
    match route {
        Some(route) => Ok(Some(route)),
        // Only a false hint can hide in the second pass the route that the first one found.
        None => best_route(graph, meter),
    }
}

//! Depth-first search, one state at a time, with each state's edges followed in the order declared.
//!
//! It remembers the least cost of every state and searches a state again when that improves, so it stops on any finite
//! graph. Of the routes that cost least, it meets first the one with the first start and the first edges.

use super::{Aim, lesser};
use crate::budget::Stop;
use crate::graph::{Batch, Cost, Edges, Meter, Standing, StateGraph, States, Visited};

pub struct DepthFirst {
    /// No state is searched whose cost, with its estimate, is above this.
    limit: Option<Cost>,
    uses_estimates: bool,
    pub visited: Visited,
    /// The cheapest route found.
    pub best: Option<States>,
    /// The least cost, with its estimate, that was above the limit.
    pub beyond: Option<Cost>,
    /// The states that are still to be tried, the next one last, each with its depth as its source.
    pending: Edges,
    route: States,
    estimates: Vec<i64>,
}

impl DepthFirst {
    pub fn new(graph: &dyn StateGraph, limit: Option<Cost>, uses_estimates: bool) -> Self {
        DepthFirst {
            limit,
            uses_estimates,
            visited: Visited::new(graph),
            best: None,
            beyond: None,
            pending: Edges::new(graph),
            route: States::new(graph),
            estimates: vec![],
        }
    }

    pub fn best_cost(&self) -> Option<Cost> {
        self.best.as_ref().map(|route| route.batch().cost(route.len() - 1))
    }

    pub fn run(mut self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Self, Stop> {
        let mut edges = Edges::of_starts(graph)?;
        let mut marks = Vec::new();
        self.push(edges.targets(), 0);
        while let Some(top) = self.pending.to.len().checked_sub(1) {
            let (state, cost) = (self.pending.to.state(top), self.pending.targets().cost(top));
            let depth = self.pending.source(top);
            let is_fresh = self.visited.insert(state, cost, meter)?;
            if is_fresh {
                self.route.set_len(depth);
                self.route.push(state, cost);
            }
            self.pending.to.set_len(top);
            if !is_fresh || !self.is_promising(graph)? {
                continue;
            }
            let here = self.route.batch().slice(depth..depth + 1);
            marks.clear();
            graph.goals(here, &mut marks)?;
            if marks[0] {
                self.best = Some(self.route.clone());
                if aim == Aim::Any {
                    break;
                }
                continue;
            }
            meter.visit(1)?;
            edges.clear();
            graph.expand(here, &mut edges)?;
            self.push(edges.targets(), depth + 1);
        }
        Ok(self)
    }

    fn push(&mut self, states: Batch, depth: usize) {
        for index in (0..states.len()).rev() {
            let (state, cost) = (states.state(index), states.cost(index));
            if self.visited.standing(state, cost) == Standing::Better {
                self.pending.push(depth, state, cost);
            }
        }
    }

    /// Whether the route so far may still keep to the limit, and beat the best.
    fn is_promising(&mut self, graph: &mut dyn StateGraph) -> Result<bool, Stop> {
        if self.limit.is_none() && self.best.is_none() {
            return Ok(true);
        }
        let here = self.route.batch().slice(self.route.len() - 1..self.route.len());
        let mut promise = here.cost(0);
        if self.uses_estimates {
            self.estimates.clear();
            graph.estimates(here, &mut self.estimates)?;
            promise = promise.with_estimate(self.estimates[0]);
        }
        if self.limit.is_some_and(|limit| promise > limit) {
            self.beyond = lesser(self.beyond, Some(promise));
            return Ok(false);
        }
        Ok(self.best_cost().is_none_or(|best| promise < best))
    }
}

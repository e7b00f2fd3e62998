//! Depth-first search, one state at a time, with each state's edges followed in the order declared.
//!
//! It remembers the least cost of every state and searches a state again when that improves, so it stops on any finite
//! graph. Of the routes that cost least, it meets first the one with the first start and the first edges.

use super::{Aim, cheapest_goal, lesser};
use crate::budget::Stop;
use crate::graph::{Advance, Batch, Cost, Edges, Meter, Order, Standing, StateGraph, States, Visited};

pub struct DepthFirst {
    /// No state is searched whose cost, with its estimate, is above this.
    limit: Option<Cost>,
    uses_estimates: bool,
    pub visited: Visited,
    /// The cost of the cheapest route found.
    pub best_cost: Option<Cost>,
    /// That route, if it was asked for.
    pub best: Option<States>,
    wants_route: bool,
    /// The least cost, with its estimate, that was above the limit.
    pub beyond: Option<Cost>,
    /// The states still to be tried, the next one last, each with the place of its source. One that is expanded stays
    /// below its edges, and is dropped as seen when it is on top again.
    stack: Edges,
    estimates: Vec<i64>,
}

impl DepthFirst {
    pub fn new(graph: &dyn StateGraph, limit: Option<Cost>, uses_estimates: bool) -> Self {
        DepthFirst {
            limit,
            uses_estimates,
            visited: Visited::for_one_sweep(graph.profile(), Order::Any),
            best_cost: None,
            best: None,
            wants_route: false,
            beyond: None,
            stack: Edges::new(graph),
            estimates: vec![],
        }
    }

    pub fn with_route(self) -> Self {
        DepthFirst { wants_route: true, ..self }
    }

    pub fn run(mut self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Self, Stop> {
        let mut edges = Edges::of_starts(graph)?;
        let mut marks = Vec::new();
        self.push(edges.targets(), 0);
        self.stack = self.stack.into_roots();
        let is_costless = graph.profile().uniform_cost == Some(0) && self.limit.is_none() && aim == Aim::Any;
        loop {
            let mut is_at_a_goal = false;
            if is_costless {
                let (advance, expanded) = graph.run_stack(&mut self.stack, &mut self.visited)?;
                meter.visit(expanded)?;
                if advance == Advance::Paused && !self.stack.to.is_empty() {
                    continue;
                }
                is_at_a_goal = advance == Advance::AtGoal;
            }
            let Some(top) = self.stack.to.len().checked_sub(1) else { break };
            let cost = self.stack.targets().cost(top);
            if !self.visited.insert(self.stack.to.state(top), cost, meter)? || !self.is_promising(top, graph)? {
                self.stack.to.set_len(top);
                continue;
            }
            let here = self.stack.targets().slice(top..top + 1);
            if is_at_a_goal || cheapest_goal(graph, here, &mut marks)?.is_some() {
                self.best_cost = Some(cost);
                self.best = self.wants_route.then(|| self.stack.route_to(top));
                if aim == Aim::Any {
                    break;
                }
                continue;
            }
            meter.visit(1)?;
            edges.clear();
            graph.expand(here, &mut edges)?;
            self.push(edges.targets(), top);
        }
        Ok(self)
    }

    fn push(&mut self, states: Batch, source: usize) {
        for index in (0..states.len()).rev() {
            let (state, cost) = (states.state(index), states.cost(index));
            if self.visited.standing(state, cost) == Standing::Better {
                self.stack.push(source, state, cost);
            }
        }
    }

    /// Whether the route to the state at this place may still keep to the limit, and beat the best.
    fn is_promising(&mut self, place: usize, graph: &mut dyn StateGraph) -> Result<bool, Stop> {
        if self.limit.is_none() && self.best_cost.is_none() {
            return Ok(true);
        }
        let here = self.stack.targets().slice(place..place + 1);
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
        Ok(self.best_cost.is_none_or(|best| promise < best))
    }
}

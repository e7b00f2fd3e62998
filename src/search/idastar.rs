//! IDA*: depth-first searches under a rising bound on cost plus estimate.
//!
//! It finds a least-cost route if the estimates are never too high. It skips states that are already on the route, so
//! it stops on any finite graph. Memory grows only with the route's length, past a table of fixed size.

use super::visited::Visited;
use super::{Aim, BATCH, Engine, Meter, cheapest_goal, lesser};
use crate::budget::Stop;
use crate::graph::{Cost, Edges, StateGraph, States};

/// Each round remembers this many states, which spares a small graph from being walked along every path.
const REMEMBERED: usize = 1 << 14;
/// Past that, whole routes are searched for repeats only at every so many levels, which still ends every cycle.
const CHECKED_EVERY: usize = 16;

/// Searches depth first, again and again, each time a little further.
#[derive(Clone, Copy, Debug, Default)]
pub struct IdaStar;

/// The children of one batch. The search goes down a batch at a time, not a state at a time.
struct Level {
    edges: Edges,
    /// Where the batch that they came from begins in the level above.
    parents_at: usize,
    /// How many have been expanded.
    done: usize,
}

impl Engine for IdaStar {
    fn name(&self) -> &str {
        "idastar"
    }

    fn search(&self, graph: &mut dyn StateGraph, _: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        let mut bound = Cost::default();
        loop {
            meter.bound = Some(bound.number());
            let visited = Visited::new(graph.profile(), false);
            let mut round = Round {
                bound,
                beyond: None,
                levels: vec![],
                visited,
                remembered: 0,
                fresh: States::new(graph),
                estimates: vec![],
                keep: vec![],
            };
            match (round.run(graph, meter)?, round.beyond) {
                (None, Some(beyond)) => bound = beyond,
                (found, _) => return Ok(found),
            }
        }
    }
}

struct Round {
    bound: Cost,
    /// The least cost plus estimate that was past the bound.
    beyond: Option<Cost>,
    levels: Vec<Level>,
    visited: Visited,
    remembered: usize,
    fresh: States,
    estimates: Vec<i64>,
    keep: Vec<bool>,
}

impl Round {
    fn run(&mut self, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        let mut edges = Edges::new(graph);
        graph.starts(&mut edges.to)?;
        edges.from = vec![0; edges.to.len()];
        let (mut parents_at, mut unused) = (0, Vec::new());
        loop {
            self.sift(&mut edges, parents_at, graph, meter)?;
            if let Some(found) = cheapest_goal(graph, edges.targets(), &mut self.keep)? {
                return Ok(Some(found));
            }
            self.levels.push(Level { edges, parents_at, done: 0 });
            while let Some(spent) = self.levels.pop_if(|level| level.done == level.edges.to.len()) {
                unused.push(spent.edges);
            }
            let Some(level) = self.levels.last_mut() else { return Ok(None) };
            parents_at = level.done;
            level.done = level.edges.to.len().min(parents_at + BATCH);
            meter.visit(level.done - parents_at)?;
            edges = unused.pop().unwrap_or_else(|| Edges::new(graph));
            edges.clear();
            graph.expand(level.edges.targets().slice(parents_at..level.done), &mut edges)?;
        }
    }

    /// Keeps the edges that are within the bound and do not go round in a circle.
    fn sift(
        &mut self,
        edges: &mut Edges,
        parents_at: usize,
        graph: &mut dyn StateGraph,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let is_remembering = self.remembered < REMEMBERED;
        self.keep.clear();
        for index in 0..edges.to.len() {
            let keep = if is_remembering {
                self.fresh.clear();
                self.visited.admit(edges.targets().slice(index..index + 1), &mut self.fresh, meter)?;
                self.remembered += self.fresh.len();
                !self.fresh.is_empty()
            } else {
                !self.is_on_route(edges.targets().state(index), parents_at + edges.source(index), 2)
            };
            self.keep.push(keep);
        }
        edges.retain_from(0, |index, _| self.keep[index]);
        self.estimates.clear();
        graph.estimates(edges.targets(), &mut self.estimates)?;
        self.keep.clear();
        let targets = edges.targets();
        for index in 0..targets.len() {
            let number = targets.spent(index).saturating_add(self.estimates[index].max(0));
            if self.beyond.is_some_and(|beyond| number > beyond.number()) {
                self.keep.push(false);
                continue;
            }
            let mut promise = targets.cost(index);
            promise.0[0] = number;
            let is_checked = !is_remembering && self.levels.len().is_multiple_of(CHECKED_EVERY);
            let is_new =
                !(is_checked && self.is_on_route(targets.state(index), parents_at + edges.source(index), usize::MAX));
            if is_new && promise > self.bound {
                self.beyond = lesser(self.beyond, Some(promise));
            }
            self.keep.push(is_new && promise <= self.bound);
        }
        edges.retain_from(0, |index, _| self.keep[index]);
        Ok(())
    }

    #[inline]
    fn is_on_route(&self, state: &[u64], mut parent: usize, steps_back: usize) -> bool {
        for level in self.levels.iter().rev().take(steps_back) {
            if level.edges.to.state(parent).iter().zip(state).all(|(a, b)| a == b) {
                return true;
            }
            parent = level.parents_at + level.edges.source(parent);
        }
        false
    }
}

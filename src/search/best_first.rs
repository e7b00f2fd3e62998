//! Dijkstra and A*: one loop that takes the most promising states first.
//!
//! It finds a least-cost route for any costs of zero or more. A* needs estimates that are never too high, and
//! reopens a state when it finds a cheaper way there. Memory grows with the states seen.

use super::queue::Queue;
use super::visited::Visited;
use super::{Aim, BATCH, Engine, Meter, cheapest_goal, lesser};
use crate::budget::Stop;
use crate::graph::{Cost, Edges, StateGraph, States};

/// Searches in order of cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dijkstra;

/// Searches in order of cost plus estimate.
#[derive(Clone, Copy, Debug, Default)]
pub struct AStar;

impl Engine for Dijkstra {
    fn name(&self) -> &str {
        "dijkstra"
    }

    fn search(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        BestFirst::new(graph, false, meter)?.find(graph, aim, meter)
    }
}

impl Engine for AStar {
    fn name(&self) -> &str {
        "astar"
    }

    fn search(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        BestFirst::new(graph, true, meter)?.find(graph, aim, meter)
    }
}

/// A search that its caller steps, so that it can be left and taken up again.
pub struct BestFirst {
    visited: Visited,
    queue: Queue,
    uses_estimates: bool,
    /// The states that `next` took, which `expand` expands.
    pub batch: States,
    edges: Edges,
    scratch: States,
    estimates: Vec<i64>,
}

impl BestFirst {
    pub fn new(graph: &mut dyn StateGraph, uses_estimates: bool, meter: &mut Meter) -> Result<Self, Stop> {
        let profile = graph.profile();
        let visited = Visited::new(profile, profile.uniform_cost.is_some() && !uses_estimates);
        let (batch, edges, scratch) = (States::new(graph), Edges::new(graph), States::new(graph));
        let mut search =
            BestFirst { visited, queue: Queue::new(profile), uses_estimates, batch, edges, scratch, estimates: vec![] };
        graph.starts(&mut search.edges.to)?;
        search.admit_edges(graph, meter)?;
        Ok(search)
    }

    /// Takes the next states of least priority into `batch`, which may turn out empty, and returns that priority.
    pub fn next(&mut self) -> Option<Cost> {
        self.scratch.clear();
        self.batch.clear();
        let least = self.queue.least()?;
        self.queue.pop(least, BATCH, &mut self.scratch);
        self.visited.still_best(self.scratch.batch(), &mut self.batch);
        Some(least)
    }

    pub fn expand(&mut self, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<(), Stop> {
        if self.batch.is_empty() {
            return Ok(());
        }
        meter.visit(self.batch.len())?;
        self.edges.clear();
        graph.expand(self.batch.batch(), &mut self.edges)?;
        self.admit_edges(graph, meter)
    }

    /// Whether nothing is left to take or to expand.
    pub fn is_finished(&self) -> bool {
        self.batch.is_empty() && self.queue.least().is_none()
    }

    /// The edges that the last `expand` found.
    pub fn edges(&self) -> &Edges {
        &self.edges
    }

    fn admit_edges(&mut self, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<(), Stop> {
        self.scratch.clear();
        self.visited.admit(self.edges.targets(), &mut self.scratch, meter)?;
        self.estimates.clear();
        if self.uses_estimates {
            graph.estimates(self.scratch.batch(), &mut self.estimates)?;
        }
        self.queue.push(self.scratch.batch(), &self.estimates);
        Ok(())
    }

    fn find(mut self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        // Where all edges cost the same, only a state's first visit is kept, so none may be made out of turn.
        let (mut best, mut marks, mut may_run_ahead) = (None, Vec::new(), graph.profile().uniform_cost.is_none());
        while let Some(least) = self.next().filter(|&least| best.is_none_or(|best| least < best)) {
            meter.bound = Some(least.number());
            // Where costs rarely tie, batches would be of one state. Taking a few out of turn is cheaper than that,
            // and harmless: a state that improves is searched again.
            let due = self.batch.len();
            self.scratch.clear();
            for _ in due..if may_run_ahead { (self.queue.parked() / 16).min(64) } else { 0 } {
                self.queue.pop_parked(&mut self.scratch);
            }
            self.visited.still_best(self.scratch.batch(), &mut self.batch);
            let ahead = (self.batch.len() > due).then(|| self.batch.clone());
            let step = cheapest_goal(graph, self.batch.batch(), &mut marks).and_then(|found| {
                best = lesser(best, found);
                if best.is_some_and(|best| aim == Aim::Any || best <= least) {
                    return Ok(true);
                }
                if found.is_some() {
                    self.batch.retain_from(0, |index| !marks[index]);
                }
                self.expand(graph, meter).map(|()| false)
            });
            match (step, ahead) {
                (Ok(true), _) => break,
                (Ok(false), _) => {}
                // The fault may lie in a state whose turn would never have come.
                (Err(Stop::Error(_)), Some(taken)) => {
                    may_run_ahead = false;
                    self.queue.push(taken.batch(), &[]);
                }
                (Err(stop), _) => return Err(stop),
            }
        }
        Ok(best)
    }
}

/// Shows every reachable state to `visit`, in order of cost, with whether each is a goal. Routes end at goals.
pub fn explore<G: StateGraph>(graph: &mut G, meter: &mut Meter, visit: &mut super::Visit<G>) -> Result<(), Stop> {
    let (mut search, mut marks) = (BestFirst::new(graph, false, meter)?, Vec::new());
    while search.next().is_some() {
        cheapest_goal(graph, search.batch.batch(), &mut marks)?;
        visit(graph, search.batch.batch(), &marks)?;
        search.batch.retain_from(0, |index| !marks[index]);
        search.expand(graph, meter)?;
    }
    Ok(())
}

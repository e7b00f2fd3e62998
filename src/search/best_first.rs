//! The loop of Dijkstra and A*, which takes the most promising states first.
//!
//! It finds a least-cost route for any costs of zero or more. With estimates that are never too high it still does,
//! because it reopens a state when it finds a cheaper way there.

use super::queue::Queue;
use super::{Aim, BATCH, BreadthFirst, Proof, cheapest_goal, lesser, settle_ties};
use crate::budget::Stop;
use crate::graph::{Cost, Edges, Meter, Order, StateGraph, States, Visited};

/// At most this many states are taken out of turn at once, and only this share of those that wait.
const MOST_AHEAD: usize = 64;
const SHARE_AHEAD: usize = 16;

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
        let order = if profile.uniform_cost.is_some() && !uses_estimates { Order::Rising } else { Order::Any };
        let mut search = BestFirst {
            visited: Visited::shaped(profile, order),
            queue: Queue::new(profile, uses_estimates),
            uses_estimates,
            batch: States::new(graph),
            edges: Edges::of_starts(graph)?,
            scratch: States::new(graph),
            estimates: vec![],
        };
        search.visited.sift(&mut search.edges, meter)?;
        search.enqueue(graph)?;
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
        graph.expand_unseen(self.batch.batch(), &mut self.visited, &mut self.edges, meter)?;
        self.enqueue(graph)
    }

    /// Whether nothing is left to take or to expand.
    pub fn is_finished(&self) -> bool {
        self.batch.is_empty() && self.queue.is_empty()
    }

    fn enqueue(&mut self, graph: &mut dyn StateGraph) -> Result<(), Stop> {
        self.estimates.clear();
        if self.uses_estimates {
            graph.estimates(self.edges.targets(), &mut self.estimates)?;
        }
        self.queue.push(self.edges.targets(), &self.estimates);
        Ok(())
    }

    /// The cost of a route.
    pub fn find(&mut self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        // Where all edges cost the same, only a state's first visit is kept, so none may be made out of turn.
        let mut may_run_ahead = graph.profile().uniform_cost.is_none();
        let (mut best, mut marks, mut taken) = (None, Vec::new(), States::new(graph));
        self.queue.set_loose(may_run_ahead);
        while let Some(least) = self.next() {
            if best.is_some_and(|best| best <= least) {
                break;
            }
            meter.report_bound(least);
            let is_ahead = may_run_ahead && (self.run_ahead() || self.queue.is_loose());
            if is_ahead {
                taken.clear();
                taken.append(self.batch.batch());
            }
            let is_settled = |best: Cost| aim == Aim::Any || best <= least;
            let step = cheapest_goal(graph, self.batch.batch(), &mut marks).and_then(|goal| {
                let Some((cost, _)) = goal else { return self.expand(graph, meter) };
                best = lesser(best, Some(cost));
                self.batch.retain_from(0, |index| !marks[index]);
                if is_settled(cost) { Ok(()) } else { self.expand(graph, meter) }
            });
            match step {
                Ok(()) if best.is_some_and(is_settled) => break,
                Ok(()) => {}
                // The fault may lie in a state whose turn would never have come.
                Err(Stop::Error(_)) if is_ahead => {
                    may_run_ahead = false;
                    self.queue.set_loose(false);
                    self.queue.push(taken.batch(), &[]);
                }
                Err(stop) => return Err(stop),
            }
        }
        Ok(best)
    }

    /// Where costs rarely tie, batches would be of one state. Taking a few out of turn is cheaper than that, and
    /// harmless: a state that improves is searched again. Returns whether any was taken.
    fn run_ahead(&mut self) -> bool {
        let due = self.batch.len();
        self.scratch.clear();
        for _ in due..(self.queue.parked() / SHARE_AHEAD).min(MOST_AHEAD) {
            self.queue.pop_parked(&mut self.scratch);
        }
        self.visited.still_best(self.scratch.batch(), &mut self.batch);
        self.batch.len() > due
    }

    /// The states of a route; of a best one, with its ties settled.
    pub fn route(
        graph: &mut dyn StateGraph,
        aim: Aim,
        uses_estimates: bool,
        meter: &mut Meter,
    ) -> Result<Option<States>, Stop> {
        if graph.profile().uniform_cost.is_some() && !uses_estimates {
            // The order of cost is then the order of the layers.
            return BreadthFirst::first_route(graph, None, meter);
        }
        let mut search = BestFirst::new(graph, uses_estimates, meter)?;
        let Some(least) = search.find(graph, aim, meter)? else { return Ok(None) };
        settle_ties(graph, Proof { least, visited: Some(search.visited), uses_estimates }, meter)
    }
}

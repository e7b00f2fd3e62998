//! The loop of Dijkstra and A*, which takes the most promising states first.
//!
//! It finds a least-cost route for any costs of zero or more. With estimates that are never too high it still does,
//! because it reopens a state when it finds a cheaper way there.

use super::{Aim, BreadthFirst, Proof, cheapest_goal, lesser, settle_ties};
use crate::budget::Stop;
use crate::graph::{Advance, Cost, Edges, Frontier, Meter, Order, Queue, StateGraph, States, Visited};

/// A search that its caller steps, so that it can be left and taken up again.
pub struct BestFirst {
    visited: Visited,
    queue: Queue,
    uses_estimates: bool,
    batch_size: usize,
    /// The states that `next` took, which `expand` expands.
    pub batch: States,
    /// On their way into the queue.
    edges: Edges,
    estimates: Vec<i64>,
}

impl BestFirst {
    pub fn new(graph: &mut dyn StateGraph, uses_estimates: bool, meter: &mut Meter) -> Result<Self, Stop> {
        let profile = graph.profile();
        let order = if profile.uniform_cost.is_some() && !uses_estimates { Order::Rising } else { Order::Any };
        Self::with_table(graph, Visited::shaped(profile, order), uses_estimates, meter)
    }

    /// Dijkstra's search for a cost alone, which need not remember the costs of the states behind it.
    pub fn for_a_cost(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Self, Stop> {
        let profile = graph.profile();
        match profile.uniform_cost {
            Some(_) => Self::new(graph, false, meter),
            None => Self::with_table(graph, Visited::for_settling(profile), false, meter),
        }
    }

    fn with_table(
        graph: &mut dyn StateGraph,
        visited: Visited,
        uses_estimates: bool,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let mut search = BestFirst {
            visited,
            queue: Queue::new(graph.profile(), uses_estimates),
            uses_estimates,
            batch_size: graph.profile().batch_size(),
            batch: States::new(graph),
            edges: Edges::of_starts(graph)?,
            estimates: vec![],
        };
        search.visited.sift(&mut search.edges, meter)?;
        search.enqueue(graph)?;
        Ok(search)
    }

    /// Takes the next states of least priority into `batch`, which may turn out empty, and returns that priority.
    pub fn next(&mut self) -> Option<Cost> {
        let has_taken = self.queue.take(self.batch_size, &mut self.batch);
        self.visited.settle(&mut self.batch);
        has_taken.then(|| self.queue.least())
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
        // The queue has no use for estimates beside a list.
        if self.uses_estimates && !self.edges.to.is_empty() && graph.profile().cost_items == 1 {
            graph.estimates(self.edges.targets(), &mut self.estimates)?;
        }
        self.queue.push(self.edges.targets(), &self.estimates);
        self.edges.clear();
        Ok(())
    }

    /// The cost of a route.
    pub fn find(&mut self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        // Where all edges cost the same, only a state's first visit is kept, so none may be made out of turn.
        let profile = graph.profile();
        self.queue.set_loose(profile.uniform_cost.is_none() && !profile.is_watched);
        let (mut best, mut marks) = (None, Vec::new());
        loop {
            let advance = if best.is_none() { self.let_the_graph_run(graph, meter)? } else { Advance::Stuck };
            if self.batch.is_empty() && self.next().is_none() {
                return Ok(best);
            }
            let least = self.queue.least();
            let is_settled = |best: &Cost| aim == Aim::Any || *best <= least;
            if advance == Advance::AtGoal {
                best = Some(self.batch.batch().cost(0));
            }
            if best.as_ref().is_some_and(is_settled) {
                return Ok(best);
            }
            meter.report_bound(least);
            if advance == Advance::Paused {
                continue;
            }
            let step = cheapest_goal(graph, self.batch.batch(), &mut marks).and_then(|goal| {
                let Some((cost, _)) = goal else { return self.expand(graph, meter) };
                best = lesser(best, Some(cost));
                self.batch.retain_from(0, |index| !marks[index]);
                if is_settled(&cost) { Ok(()) } else { self.expand(graph, meter) }
            });
            match step {
                Ok(()) if best.as_ref().is_some_and(is_settled) => return Ok(best),
                Ok(()) => {}
                // The fault may lie in a state whose turn would never have come.
                Err(Stop::Error(_)) if self.queue.is_loose() => {
                    self.queue.set_loose(false);
                    self.queue.push(self.batch.batch(), &[]);
                    self.enqueue(graph)?;
                }
                Err(stop) => return Err(stop),
            }
            self.batch.clear();
        }
    }

    fn let_the_graph_run(&mut self, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Advance, Stop> {
        let BestFirst { visited, queue, uses_estimates, batch, edges, estimates, .. } = self;
        let estimates = (*uses_estimates && graph.profile().cost_items == 1).then_some(estimates);
        let advance = graph.run_frontier(Frontier { queue, visited, batch, edges, estimates }, meter)?;
        self.enqueue(graph)?;
        Ok(advance)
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

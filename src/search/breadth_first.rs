//! Breadth-first search.
//!
//! The first route that it meets has the fewest edges, and then the first start and the first edges. That is the least
//! cost too if all edges cost the same. Otherwise it must search on until no cheaper route is left.

use super::{Aim, BATCH, cheapest_goal};
use crate::budget::Stop;
use crate::graph::{Advance, Cost, Fifo, Meter, Order, Profile, StateGraph, States, Visited};

pub struct BreadthFirst {
    pub visited: Visited,
    queue: Fifo,
    /// No state leaves the queue, so that the route to any can be rebuilt.
    keeps_all: bool,
    is_uniform: bool,
    /// A state that waits may be bettered, and need then not be expanded.
    drops_bettered: bool,
    /// The cost of the best route so far, and the place of its goal in the queue.
    goal: Option<(Cost, usize)>,
    batch: States,
    marks: Vec<bool>,
}

impl BreadthFirst {
    /// A search for the cost of a route. It is large, so it is made where it will stay, and only then run.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn for_a_cost(graph: &dyn StateGraph) -> Self {
        Self::new(graph.profile(), None, false)
    }

    /// The first route that the search meets, among the states that `visited` lets through.
    pub fn first_route(
        graph: &mut dyn StateGraph,
        visited: Option<Visited>,
        meter: &mut Meter,
    ) -> Result<Option<States>, Stop> {
        let mut search = Self::new(graph.profile(), visited, true);
        search.run(graph, Aim::Any, meter)?;
        Ok(search.goal.map(|(_, place)| search.queue.reached.route_to(place)))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn new(profile: Profile, visited: Option<Visited>, keeps_all: bool) -> Self {
        let is_uniform = profile.uniform_cost.is_some();
        let order = if is_uniform { Order::Rising } else { Order::Any };
        BreadthFirst {
            queue: Fifo::new(profile),
            keeps_all,
            is_uniform,
            drops_bettered: !keeps_all && (profile.ranks > 0 || !is_uniform),
            goal: None,
            batch: States::shaped(profile),
            marks: vec![],
            visited: visited.unwrap_or_else(|| Visited::for_one_sweep(profile, order)),
        }
    }

    /// Gives the cost of a route.
    pub fn run(&mut self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        let starts = &mut self.queue.reached;
        starts.add_roots(graph)?;
        self.visited.sift(starts, meter)?;
        let takes_the_first = self.is_uniform || aim == Aim::Any;
        while !self.queue.waiting().is_empty() {
            // Left alone, states that are bettered would multiply, so a long queue goes a layer at a time.
            let is_due_a_sweep = self.drops_bettered && self.queue.waiting().len() > BATCH;
            let advance =
                if self.is_uniform && !is_due_a_sweep { self.run_queue(graph, meter)? } else { Advance::Stuck };
            match advance {
                Advance::Paused => continue,
                Advance::AtGoal => self.goal = Some((self.queue.waiting().cost(0), self.queue.next)),
                Advance::Stuck => self.look_for_goals(graph)?,
            }
            if takes_the_first && self.goal.is_some() {
                break;
            }
            self.expand_layer(graph, meter)?;
        }
        Ok(self.goal.map(|(cost, _)| cost))
    }

    fn run_queue(&mut self, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Advance, Stop> {
        if !self.keeps_all {
            self.queue.forget_expanded();
        }
        let before = self.queue.next;
        let advance = graph.run_queue(&mut self.queue, &mut self.visited)?;
        if !self.queue.waiting().is_empty() {
            meter.bound = Some(self.queue.waiting().spent(0));
        }
        meter.visit(self.queue.next - before)?;
        Ok(advance)
    }

    /// In what is left of the layer.
    fn look_for_goals(&mut self, graph: &mut dyn StateGraph) -> Result<(), Stop> {
        let queue = &mut self.queue;
        if queue.layer_end == queue.next {
            // Later on, a better rank could have come at a greater cost.
            if self.drops_bettered {
                self.visited.drop_bettered_targets(&mut queue.reached, queue.next);
            }
            queue.layer_end = queue.reached.to.len();
        }
        let layer = queue.reached.targets().slice(queue.next..queue.layer_end);
        let found = cheapest_goal(graph, layer, &mut self.marks)?.map(|(cost, index)| (cost, queue.next + index));
        self.goal = self.goal.into_iter().chain(found).min();
        Ok(())
    }

    fn expand_layer(&mut self, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<(), Stop> {
        while self.queue.next < self.queue.layer_end {
            if !self.keeps_all {
                self.queue.forget_expanded();
            }
            let Fifo { reached, next, layer_end } = &mut self.queue;
            let taken = *next..(*next + BATCH).min(*layer_end);
            self.batch.clear();
            self.batch.append(reached.targets().slice(taken.clone()));
            if let Some((best, _)) = self.goal {
                self.batch.retain_from(0, |index| reached.targets().cost(taken.start + index) < best);
            }
            meter.visit(self.batch.len())?;
            let first = reached.to.len();
            graph.expand_unseen(self.batch.batch(), &mut self.visited, reached, meter)?;
            if self.keeps_all {
                reached.place_sources(first, taken.start);
            }
            *next = taken.end;
        }
        Ok(())
    }
}

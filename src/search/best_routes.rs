//! The graph of all least-cost routes.

use std::cmp::Ordering;

use super::{BATCH, Recorded, cheapest_goal};
use crate::budget::Stop;
use crate::graph::{Cost, Edges, Meter, Order, Queue, StateGraph, StateTable, States, Visited};

/// The first item of the cost of a state that no edge has reached yet.
const UNREACHED: i64 = -1;

/// The states up to the least cost of a route, with only the edges that reach a state at its least cost.
pub struct BestRoutes {
    pub graph: Recorded,
    cost_items: usize,
    /// For each state, the least cost of reaching it.
    costs: Vec<i64>,
    /// For each state, how many edges were recorded when its cost last fell: those that came before are not its best.
    improved_at: Vec<u32>,
    /// Of the targets of the edges at hand.
    numbers: Vec<u32>,
}

impl BestRoutes {
    pub fn find(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Self, Stop> {
        let profile = graph.profile();
        let mut best = BestRoutes {
            graph: Recorded::empty(graph),
            cost_items: profile.cost_items,
            costs: vec![],
            improved_at: vec![],
            numbers: vec![],
        };
        let mut dominance = (profile.ranks > 0).then(|| Visited::shaped(profile, Order::Any));
        let (mut queue, mut batch) = (Queue::new(profile, false), States::new(graph));
        let (mut least_goal, mut marks, mut sources) = (None, Vec::new(), Vec::new());
        let mut edges = Edges::of_starts(graph)?;
        best.note(&mut edges, None, meter)?;
        best.graph.starts = best.numbers.clone();
        loop {
            if let Some(dominance) = &mut dominance {
                dominance.sift(&mut edges, meter)?;
            }
            queue.push(edges.targets(), &[]);
            edges.clear();
            if !queue.take(BATCH, &mut batch) || least_goal.is_some_and(|goal| queue.least() != goal) {
                break;
            }
            meter.report_bound(queue.least());
            best.keep_current(&mut batch, dominance.as_ref(), &mut sources);
            if let Some((cost, _)) = cheapest_goal(graph, batch.batch(), &mut marks)? {
                least_goal = Some(cost);
                sources.iter().zip(&marks).for_each(|(&state, &is_goal)| best.graph.is_goal[state as usize] = is_goal);
                sources.retain(|&state| !best.graph.is_goal[state as usize]);
                batch.retain_from(0, |index| !marks[index]);
            }
            // Past the goal's cost only moves that cost nothing matter.
            if least_goal.is_none() || !profile.best_routes_have_equal_lengths() {
                meter.visit(batch.len())?;
                graph.expand(batch.batch(), &mut edges)?;
                best.note(&mut edges, Some(&sources), meter)?;
            }
        }
        if profile.uniform_cost.is_none() {
            let mut edge = 0;
            best.graph.edges.retain(|&(_, to)| {
                edge += 1;
                edge > best.improved_at[to as usize]
            });
        }
        best.improved_at = vec![];
        meter.budget.reserve(best.graph.edges.len() * 8 + best.graph.states.len() * 12)?;
        Ok(best)
    }

    /// Drops the states that were bettered while they waited, and gives the numbers of the others.
    fn keep_current(&self, batch: &mut States, dominance: Option<&Visited>, numbers: &mut Vec<u32>) {
        const BETTERED: u32 = u32::MAX;
        let taken = batch.batch();
        numbers.clear();
        numbers.extend((0..taken.len()).map(|index| {
            let (state, cost) = (taken.state(index), taken.cost_items(index));
            let is_current = |&number: &usize| {
                self.cost_items_of(number).iter().eq(cost)
                    && dominance.is_none_or(|seen| seen.is_still_best(state, taken.cost(index)))
            };
            self.graph.states.find(state).filter(is_current).map_or(BETTERED, |number| number as u32)
        }));
        if numbers.contains(&BETTERED) {
            batch.retain_from(0, |index| numbers[index] != BETTERED);
            numbers.retain(|&number| number != BETTERED);
        }
    }

    /// Records the edges that are, so far, the best ways to their targets, and keeps those that are better than any
    /// before. With no `sources`, the targets are the starts.
    fn note(&mut self, edges: &mut Edges, sources: Option<&[u32]>, meter: &Meter) -> Result<(), Stop> {
        self.graph.make_room(edges.to.len(), meter)?;
        self.numbers.clear();
        self.graph.states.intern_all(edges.targets(), &mut self.numbers);
        let known = self.graph.states.len();
        self.costs.resize(known * self.cost_items, UNREACHED);
        self.improved_at.resize(known, 0);
        self.graph.is_goal.resize(known, false);
        let BestRoutes { graph, cost_items, costs, improved_at, numbers } = self;
        if let (Some(sources), true) = (sources, edges.targets().is_narrow()) {
            // Which edges are best cannot be foreseen, so each is written down as if it were.
            let mut count = graph.edges.len();
            graph
                .edges
                .extend(edges.from.iter().zip(&*numbers).map(|(&source, &target)| (sources[source as usize], target)));
            let (first, recorded) = (count, &mut graph.edges[..]);
            edges.retain_sized::<1>(0, |_, index, offer| {
                let edge = recorded[first + index];
                let (held, offer) = (costs[edge.1 as usize] as u64, offer as u64);
                let since = &mut improved_at[edge.1 as usize];
                *since = std::hint::select_unpredictable(offer < held, count as u32, *since);
                costs[edge.1 as usize] = held.min(offer) as i64;
                recorded[count] = edge;
                count += usize::from(offer <= held);
                offer < held
            });
            graph.edges.truncate(count);
            return Ok(());
        }
        edges.retain(0, |targets, index, source| {
            let target = numbers[index];
            let (held, offer) = (&mut costs[target as usize * *cost_items..][..*cost_items], targets.cost_items(index));
            let order = if held[0] == UNREACHED { Ordering::Less } else { offer.cmp(held) };
            if order.is_lt() {
                held.iter_mut().zip(offer).for_each(|(held, &item)| *held = item);
                improved_at[target as usize] = graph.edges.len() as u32;
            }
            if let (Some(sources), true) = (sources, order.is_le()) {
                graph.edges.push((sources[source], target));
            }
            order.is_lt()
        });
        Ok(())
    }

    #[inline]
    fn cost_items_of(&self, state: usize) -> &[i64] {
        &self.costs[state * self.cost_items..][..self.cost_items]
    }

    /// Appends states, by number, with their least costs.
    pub fn collect(&self, states: impl Iterator<Item = usize>, out: &mut States) {
        states.for_each(|state| out.push(self.graph.states.state(state), Cost::from_items(self.cost_items_of(state))));
    }

    /// The states of the best route. Ties go to the fewest edges, then the first start, then the first edge.
    pub fn first_route(&self) -> Option<Vec<usize>> {
        let (steps, outgoing) = (self.graph.steps_to_goal(), self.graph.outgoing());
        let start = self
            .graph
            .starts
            .iter()
            .map(|&start| start as usize)
            .min_by_key(|&start| steps[start])
            .filter(|&start| steps[start] != u32::MAX)?;
        let onward = |&state: &usize| {
            outgoing
                .of(state)
                .map(|edge| self.graph.edges[edge].1 as usize)
                .find(|&next| steps[state].checked_sub(1) == Some(steps[next]))
        };
        Some(std::iter::successors(Some(start), onward).collect())
    }
}

/// The states of a least-cost route, from its start to its goal; `None` if there is no route.
///
/// Ties go to the fewest edges, then the first start, then the first edge.
pub fn best_route(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Option<States>, Stop> {
    let best = BestRoutes::find(graph, meter)?;
    Ok(best.first_route().map(|route| {
        let mut states = States::new(graph);
        best.collect(route.into_iter(), &mut states);
        states
    }))
}

/// Some route with few edges to one particular state, for a message. States that fail to expand are passed over.
pub fn route_to(graph: &mut dyn StateGraph, target: &[u64], meter: &mut Meter) -> Result<Option<States>, Stop> {
    let (mut all, mut edges, mut marks) = (States::new(graph), Edges::new(graph), Vec::new());
    let (mut table, mut parents, mut costs) = (StateTable::new(graph.profile().words), Vec::new(), Vec::new());
    graph.starts(&mut edges.to)?;
    let (mut done, mut first_source, mut size) = (0, None, BATCH);
    loop {
        let targets = edges.targets();
        table.reserve(targets.len(), &meter.budget)?;
        for index in 0..targets.len() {
            let (id, is_new) = table.intern(targets.state(index));
            costs.extend(is_new.then_some(targets.cost(index)));
            if is_new || targets.cost(index) < costs[id] {
                costs[id] = targets.cost(index);
                all.push(targets.state(index), targets.cost(index));
                parents.push(first_source.map(|first: usize| first + edges.source(index)));
                if targets.state(index) == target {
                    let trail: Vec<usize> =
                        std::iter::successors(Some(all.len() - 1), |&state| parents[state]).collect();
                    let mut route = States::new(graph);
                    trail.iter().rev().for_each(|&state| route.append(all.batch().slice(state..state + 1)));
                    return Ok(Some(route));
                }
            }
        }
        if done == all.len() {
            return Ok(None);
        }
        let batch = all.batch().slice(done..all.len().min(done + size));
        meter.visit(batch.len())?;
        edges.clear();
        match cheapest_goal(graph, batch, &mut marks).and_then(|_| graph.expand(batch, &mut edges)) {
            Ok(()) => edges.retain(0, |_, _, source| !marks[source]),
            Err(Stop::Error(_)) => {
                edges.clear();
                if std::mem::replace(&mut size, 1) > 1 {
                    continue;
                }
            }
            Err(stop) => return Err(stop),
        }
        (first_source, done) = (Some(done), done + batch.len());
    }
}

//! The states that lie on routes of least cost, found with no edge kept.
//!
//! The states are noted in the order of their costs. Each is then expanded once more, from the last to the first: it is
//! on such a route if it leads, at just the right cost, to one that is.

use super::{BATCH, BestFirst, BestRoutes, cheapest_goal};
use crate::budget::Stop;
use crate::graph::{Batch, Cost, Edges, Meter, StateGraph, StateTable, States};

/// A larger sieve would not stay in the cache.
const MOST_SIEVE_BITS: u32 = 19;

/// The states that are known to be on a best route, each with its least cost.
struct Found {
    states: States,
    numbers: StateTable,
    /// A bit for the top of each one's hash. Nearly every look-up fails, and here it does so at once.
    sieve: Vec<u64>,
    sieve_bits: u32,
}

impl Found {
    /// For some of so many states.
    fn among(count: usize, graph: &dyn StateGraph) -> Self {
        let sieve_bits = (8 * count).max(64).ilog2().min(MOST_SIEVE_BITS);
        let numbers = StateTable::new(graph.profile().words);
        Found { states: States::new(graph), numbers, sieve: vec![0; (1 << sieve_bits) / 64], sieve_bits }
    }

    #[inline]
    fn place_in_sieve(&self, state: &[u64]) -> (usize, u64) {
        let top = StateTable::hash(state) >> (64 - self.sieve_bits);
        (top as usize / 64, 1 << (top % 64))
    }

    fn add(&mut self, from: Batch, index: usize, meter: &Meter) -> Result<(), Stop> {
        self.numbers.reserve(1, &meter.budget)?;
        if self.numbers.intern(from.state(index)).1 {
            self.states.push_items(from.state(index), from.cost_items(index));
            let (word, bit) = self.place_in_sieve(from.state(index));
            self.sieve[word] |= bit;
        }
        Ok(())
    }

    #[inline]
    fn has(&self, state: &[u64], cost: &[i64]) -> bool {
        let (word, bit) = self.place_in_sieve(state);
        self.sieve[word] & bit != 0
            && self.numbers.find(state).is_some_and(|number| self.states.batch().cost_items(number) == cost)
    }
}

/// Each comes once, with its least cost.
pub fn states_on_best_routes(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<States, Stop> {
    if let Some(states) = by_sweeping_back(graph, meter)? {
        return Ok(states);
    }
    let (best, mut states) = (BestRoutes::find(graph, meter)?, States::new(graph));
    best.collect(best.graph.states_on_routes(), &mut states);
    Ok(states)
}

/// `None` if it meets a move that costs nothing, whose target may be found only later.
fn by_sweeping_back(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Option<States>, Stop> {
    let mut goals = States::new(graph);
    let settled = settle_up_to_goals(graph, &mut goals, meter)?;
    let mut found = Found::among(settled.len() + goals.len(), graph);
    for goal in 0..goals.len() {
        found.add(goals.batch(), goal, meter)?;
    }
    let (mut end, mut edges) = (settled.len(), Edges::new(graph));
    while end > 0 && !found.states.is_empty() {
        let batch = settled.batch().slice(end.saturating_sub(BATCH)..end);
        end -= batch.len();
        meter.poll()?;
        edges.clear();
        graph.expand(batch, &mut edges)?;
        edges.sort_by_source(0);
        let targets = edges.targets();
        for edge in (0..targets.len()).rev() {
            let (source, cost) = (edges.source(edge), targets.cost_items(edge));
            if found.has(targets.state(edge), cost) {
                found.add(batch, source, meter)?;
            } else if cost.iter().eq(batch.cost_items(source)) {
                return Ok(None);
            }
        }
    }
    Ok(Some(found.states))
}

/// The states that cost no more than the best route, in order, but for the goals, which are added to `goals`.
fn settle_up_to_goals(graph: &mut dyn StateGraph, goals: &mut States, meter: &mut Meter) -> Result<States, Stop> {
    let has_free_moves = !graph.profile().best_routes_have_equal_lengths();
    let (mut search, mut settled) = (BestFirst::for_a_cost(graph, meter)?, States::new(graph));
    let (mut least_goal, mut marks) = (None::<Cost>, Vec::new());
    while let Some(least) = search.next().filter(|&least| least_goal.is_none_or(|goal| goal == least)) {
        meter.report_bound(least);
        if let Some((cost, _)) = cheapest_goal(graph, search.batch.batch(), &mut marks)? {
            least_goal = Some(cost);
            for goal in (0..marks.len()).filter(|&index| marks[index]) {
                goals.push(search.batch.state(goal), search.batch.batch().cost(goal));
            }
            search.batch.retain_from(0, |index| !marks[index]);
        }
        // Past the goal's cost only moves that cost nothing matter.
        if least_goal.is_none() || has_free_moves {
            settled.append(search.batch.batch());
            search.expand(graph, meter)?;
        }
    }
    Ok(settled)
}

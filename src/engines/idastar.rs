//! IDA*: depth-first searches under a rising bound on cost plus estimate.
//!
//! It finds a least-cost route if the estimates are never too high. It skips states that are already on the route, so
//! it stops on any finite graph. Memory grows only with the route's length, past a table of fixed size.

use super::{Abilities, Engine};
use crate::budget::Stop;
use crate::graph::{Cost, Edges, Meter, StateGraph, States, Visited};
use crate::search::{Aim, Proof, cheapest_goal, lesser, settle_ties};
use crate::simd::wide;

/// Each round remembers this many states, which spares a small graph from being walked along every path.
const REMEMBERED: usize = 1 << 14;
/// Past that, whole routes are searched for repeats only at every so many levels, which still ends every cycle.
const CHECKED_EVERY: usize = 16;
/// Where every step has a cost, the bound ends a cycle soon enough.
const CHECKED_EVERY_UNDER_COSTS: usize = 128;

/// Searches depth first, again and again, each time a little further.
#[derive(Clone, Copy, Debug, Default)]
pub struct IdaStar;

impl Engine for IdaStar {
    fn name(&self) -> &str {
        "idastar"
    }

    fn abilities(&self) -> Abilities {
        Abilities { uses_estimates: true, ..Abilities::default() }
    }

    fn search(&self, graph: &mut dyn StateGraph, _: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        Ok(first_route(graph, false, meter)?.map(|route| route.batch().cost(route.len() - 1)))
    }

    fn route(&self, graph: &mut dyn StateGraph, _: Aim, meter: &mut Meter) -> Result<Option<States>, Stop> {
        match first_route(graph, true, meter)? {
            Some(route) if !graph.profile().best_routes_have_equal_lengths() => {
                let least = route.batch().cost(route.len() - 1);
                settle_ties(graph, Proof { least, visited: None, uses_estimates: true }, meter)
            }
            route => Ok(route),
        }
    }
}

/// With `in_order`, the routes of one length are met in the order of their starts and edges.
fn first_route(graph: &mut dyn StateGraph, in_order: bool, meter: &mut Meter) -> Result<Option<States>, Stop> {
    let mut bound = Cost::default();
    loop {
        meter.report_bound(bound);
        let visited = Visited::new(graph);
        let mut round =
            Round { bound, beyond: None, in_order, levels: vec![], visited, remembered: 0, estimates: vec![] };
        match (round.run(graph, meter)?, round.beyond) {
            (None, Some(beyond)) => bound = beyond,
            (found, _) => return Ok(found),
        }
    }
}

/// The children of one batch. The search goes down a batch at a time, not a state at a time.
struct Level {
    edges: Edges,
    /// Where the batch that they came from begins in the level above.
    parents_at: usize,
    /// How many have been expanded.
    done: usize,
}

struct Round {
    bound: Cost,
    /// The least cost plus estimate that was past the bound.
    beyond: Option<Cost>,
    in_order: bool,
    levels: Vec<Level>,
    visited: Visited,
    remembered: usize,
    estimates: Vec<i64>,
}

/// The places, from the deepest level up, of the states on the way to the one at `index` of the deepest.
fn ancestors(levels: &[Level], mut index: usize) -> impl Iterator<Item = (&Level, usize)> {
    levels.iter().rev().map(move |level| {
        let here = index;
        index = level.parents_at + level.edges.source(here);
        (level, here)
    })
}

#[inline(always)]
fn are_same(state: &[u64], other: &[u64]) -> bool {
    match (state, other) {
        ([a], [b]) => a == b,
        ([a, b], [c, d]) => (a == c) & (b == d),
        _ => state == other,
    }
}

fn is_on_route(levels: &[Level], state: &[u64], parent: usize) -> bool {
    ancestors(levels, parent).any(|(level, index)| are_same(state, level.edges.to.state(index)))
}

/// Drops the edges that stay where they are, or undo the step before.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn drop_steps_back(levels: &[Level], edges: &mut Edges, parents_at: usize) {
    let [.., grandparents, parents] = levels else { return };
    let (parent_words, grandparent_words) = (parents.edges.targets().data, grandparents.edges.targets().data);
    let (grandparents_at, parent_sources) = (parents.parents_at, &parents.edges.from[..]);
    edges.retain(
        0,
        #[inline(always)]
        |targets, index, source| {
            let (state, parent) = (targets.state(index), parents_at + source);
            let grandparent = grandparents_at + parent_sources[parent] as usize;
            let is_at = |words: &[u64], place: usize| are_same(state, &words[place * state.len()..][..state.len()]);
            !(is_at(parent_words, parent) | is_at(grandparent_words, grandparent))
        },
    );
}

impl Round {
    fn run(&mut self, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Option<States>, Stop> {
        let mut edges = Edges::of_starts(graph)?;
        let (mut parents_at, mut unused, mut marks) = (0, Vec::new(), Vec::new());
        let batch_size = graph.profile().batch_size();
        loop {
            wide(
                #[inline(always)]
                || self.sift(&mut edges, parents_at, graph, meter),
            )?;
            let goal = cheapest_goal(graph, edges.targets(), &mut marks)?;
            self.levels.push(Level { edges, parents_at, done: 0 });
            if let Some((_, index)) = goal {
                return Ok(Some(self.route_to(index, graph)));
            }
            while let Some(spent) = self.levels.pop_if(|level| level.done == level.edges.to.len()) {
                unused.push(spent.edges);
            }
            let Some(level) = self.levels.last_mut() else { return Ok(None) };
            parents_at = level.done;
            level.done = level.edges.to.len().min(parents_at + batch_size);
            meter.visit(level.done - parents_at)?;
            edges = unused.pop().unwrap_or_else(|| Edges::new(graph));
            edges.clear();
            graph.expand(level.edges.targets().slice(parents_at..level.done), &mut edges)?;
            if self.in_order {
                edges.sort_by_source(0);
            }
        }
    }

    fn route_to(&self, index: usize, graph: &dyn StateGraph) -> States {
        let mut route = States::new(graph);
        let places: Vec<_> = ancestors(&self.levels, index).collect();
        for (level, index) in places.into_iter().rev() {
            route.push(level.edges.to.state(index), level.edges.targets().cost(index));
        }
        route
    }

    /// Keeps the edges that are within the bound and do not go round in a circle.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn sift(
        &mut self,
        edges: &mut Edges,
        parents_at: usize,
        graph: &mut dyn StateGraph,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let Round { bound, beyond, levels, estimates, .. } = self;
        let is_remembering = self.remembered < REMEMBERED;
        if is_remembering {
            self.visited.sift(edges, meter)?;
            self.remembered += edges.to.len();
        } else {
            drop_steps_back(levels, edges, parents_at);
        }
        estimates.clear();
        graph.estimates(edges.targets(), estimates)?;
        let interval =
            if graph.profile().best_routes_have_equal_lengths() { CHECKED_EVERY_UNDER_COSTS } else { CHECKED_EVERY };
        let is_checked = !is_remembering && levels.len().is_multiple_of(interval);
        if !is_checked && graph.profile().cost_items == 1 {
            let (bound, estimates) = (bound.number(), &estimates[..]);
            // A promise that is within the bound wraps round to more than any that is past it.
            let mut least_excess = u64::MAX;
            edges.retain_targets(
                0,
                #[inline(always)]
                |targets, index| {
                    let promise = targets.costs[index].saturating_add(estimates[index].max(0));
                    least_excess = least_excess.min((promise - bound).wrapping_sub(1) as u64);
                    promise <= bound
                },
            );
            let least_past = i64::try_from(least_excess).ok().map(|excess| bound + excess + 1);
            *beyond = lesser(*beyond, least_past.map(Cost::from));
            return Ok(());
        }
        edges.retain(0, |targets, index, source| {
            let number = targets.spent(index).saturating_add(estimates[index].max(0));
            if beyond.is_some_and(|beyond| number > beyond.number()) {
                return false;
            }
            if is_checked && is_on_route(levels, targets.state(index), parents_at + source) {
                return false;
            }
            let promise = targets.cost(index).with_estimate(estimates[index]);
            if promise > *bound {
                *beyond = lesser(*beyond, Some(promise));
            }
            promise <= *bound
        });
        Ok(())
    }
}

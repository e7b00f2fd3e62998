//! What engines search: a graph of packed states. Nothing here knows the language.

mod corridors;
mod cuts;
mod density;
mod edges;
mod facts;
mod fifo;
mod flat;
mod fronts;
mod keys;
mod links;
mod marks;
mod meter;
mod queue;
mod reach;
mod slots;
mod spare;
mod states;
mod table;
mod visited;
mod wheel;

pub use cuts::{Cut, Cuts};
pub use density::Density;
pub use edges::Edges;
pub use facts::{CellGraph, CellInfo, Facts, Link, StateView};
pub use fifo::{Advance, Fifo};
pub use keys::KeySet;
pub use links::Links;
pub use meter::Meter;
pub use queue::{Frontier, Queue};
pub use reach::Reach;
pub use slots::Slots;
pub use states::{Batch, Cost, States};
pub use table::StateTable;
pub use visited::{MarkWidth, Marks, Order, Standing, Visited};

use crate::budget::Stop;

/// How many states are handed to a graph at once.
pub const BATCH: usize = 256;

/// A graph whose states are a fixed number of `u64` words. Two states are the same if their words are.
///
/// States travel in batches, each with the cost of the route that reached it. What a state leads to may depend on
/// that cost, but only in one way: a cheaper arrival must never be worse. So an engine must search a state again
/// when it finds a cheaper way there, and need not otherwise.
pub trait StateGraph {
    /// How many words a state has.
    fn state_words(&self) -> usize {
        1
    }

    /// Adds the start states, at cost 0. An engine that starts over calls this again.
    fn starts(&mut self, out: &mut States) -> Result<(), Stop>;

    /// Adds the edges that leave each state. One state's edges must come in the same order every time.
    fn expand(&mut self, batch: Batch<'_>, out: &mut Edges) -> Result<(), Stop>;

    /// As `expand`, but adds only the edges whose targets `visited` finds worth searching, and remembers those.
    /// They come in the order of their sources.
    fn expand_unseen(
        &mut self,
        batch: Batch<'_>,
        visited: &mut Visited,
        out: &mut Edges,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let first = out.to.len();
        self.expand(batch, out)?;
        out.sort_by_source(first);
        visited.sift_from(out, first, meter)
    }

    /// Takes a breadth-first search on by many layers in one call, if the graph has a way to. It stops before a goal.
    #[doc(hidden)]
    fn run_queue(&mut self, _queue: &mut Fifo, _visited: &mut Visited) -> Result<Advance, Stop> {
        Ok(Advance::Stuck)
    }

    /// Likewise for a depth-first search with no costs; see `DepthFirst::stack`. Also gives how many states it expanded.
    #[doc(hidden)]
    fn run_stack(&mut self, _stack: &mut Edges, _visited: &mut Visited) -> Result<(Advance, usize), Stop> {
        Ok((Advance::Stuck, 0))
    }

    /// Likewise for a best-first search. At a goal, that is the first state of the frontier's batch.
    #[doc(hidden)]
    fn run_frontier(&mut self, _frontier: Frontier<'_>, _meter: &mut Meter) -> Result<Advance, Stop> {
        Ok(Advance::Stuck)
    }

    /// Pushes, for each state, whether a route ends there.
    fn goals(&mut self, batch: Batch<'_>, out: &mut Vec<bool>) -> Result<(), Stop>;

    /// Pushes, for each state, a lower bound on the cost that is left.
    fn estimates(&mut self, batch: Batch<'_>, out: &mut Vec<i64>) -> Result<(), Stop> {
        out.resize(out.len() + batch.len(), 0);
        Ok(())
    }

    /// What the graph can promise about itself, which lets an engine use cheaper tables.
    fn profile(&self) -> Profile {
        Profile::plain(self.state_words())
    }
}

/// What a [`StateGraph`] promises about its states and edges. A graph that wraps another passes the other's on.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub(crate) words: usize,
    /// The leading words, which say whether two states are "otherwise equal".
    pub(crate) key_words: usize,
    /// The trailing words, each an `i64` of which less is better.
    pub(crate) ranks: usize,
    pub(crate) density: Density,
    pub(crate) cost_items: usize,
    /// What every edge costs, if they all cost the same.
    pub(crate) uniform_cost: Option<i64>,
    /// Someone is watching, so an engine takes its states one at a time and strictly in turn.
    pub(crate) is_watched: bool,
}

impl Profile {
    pub(crate) fn plain(words: usize) -> Self {
        let density = Density::default();
        Profile { words, key_words: words, ranks: 0, density, cost_items: 1, uniform_cost: None, is_watched: false }
    }

    /// How many states an engine may take at once, where that changes their order.
    #[inline]
    pub(crate) fn batch_size(&self) -> usize {
        if self.is_watched { 1 } else { BATCH }
    }

    /// The bits of a state, if it is one word with no rank, and its cost one item.
    #[inline]
    pub(crate) fn plain_key_bits(&self) -> Option<u32> {
        self.density.key_bits.filter(|_| (self.words, self.cost_items) == (1, 1))
    }

    /// A table that numbers whole states.
    pub(crate) fn state_table(&self) -> StateTable {
        StateTable::with_density(self.words, if self.words == 1 { self.density } else { Density::default() })
    }

    /// Whether routes of equal cost are sure to have equally many edges.
    pub(crate) fn best_routes_have_equal_lengths(&self) -> bool {
        self.uniform_cost.is_some_and(|cost| cost > 0)
    }
}

//! Engines, pruning rules, and the algorithms that run on a recorded graph. Nothing here knows the language.

mod best_first;
mod best_routes;
mod bfs;
mod dfs;
mod idastar;
mod queue;
mod recorded;
pub mod rules;
mod sweep;
mod visited;
pub mod walk;

pub use best_first::{AStar, BestFirst, Dijkstra, explore};
pub use best_routes::{BestRoutes, best_route, route_to};
pub use bfs::Bfs;
pub use dfs::Dfs;
pub use idastar::IdaStar;
pub use recorded::{Endless, Recorded};
pub use rules::{Cut, Prune};
pub use sweep::sweep;

use crate::budget::{Budget, Limit, Stop};
use crate::graph::{Batch, Cost, StateGraph};

/// How many states an engine hands to a graph at once.
pub const BATCH: usize = 256;

/// Is shown states of a graph, with whether each is a goal.
type Visit<'v, G> = dyn FnMut(&mut G, Batch, &[bool]) -> Result<(), Stop> + 'v;

/// Which route an engine must find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aim {
    /// Any route will do.
    Any,
    /// A route of least cost.
    Least,
}

/// A way to search a [`StateGraph`]. It changes the time that a run takes, never its answer.
pub trait Engine: Send + Sync {
    /// The name shown in statistics.
    fn name(&self) -> &str;

    /// The cost of the route found, or `None` once it is proved that there is none.
    ///
    /// A route ends at its first goal state. Report every state expanded to `meter`, and stop when it says so.
    fn search(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop>;
}

/// Counts the states of one search, and holds it to its [`Budget`].
#[derive(Debug)]
pub struct Meter {
    pub(crate) budget: Budget,
    states: u64,
    reported: u64,
    counted: u64,
    /// No route costs less than this.
    pub(crate) bound: Option<i64>,
    /// The states that dominance cut.
    pub(crate) dominated: u64,
    /// The bit-parallel kernel that had the last word, if one ran.
    pub(crate) kernel: Option<&'static str>,
}

impl Meter {
    /// A meter that has counted nothing.
    pub fn new(budget: Budget) -> Self {
        Meter { budget, states: 0, reported: 0, counted: 0, bound: None, dominated: 0, kernel: None }
    }

    /// Counts `count` more states, and fails once the budget has run out.
    #[inline]
    pub fn visit(&mut self, count: usize) -> Result<(), Stop> {
        self.states += count as u64;
        if self.states > self.budget.state_limit() {
            return Err(Stop::Limit(Limit::States));
        }
        if self.states - self.reported < 1 << 13 { Ok(()) } else { self.poll() }
    }

    /// Looks at the budget now, for work whose states are slow or few.
    pub(crate) fn poll(&mut self) -> Result<(), Stop> {
        self.budget.report_states(self.states - self.reported);
        self.reported = self.states;
        self.budget.check()
    }

    /// The states since the last call, for a search that is taken up again.
    pub(crate) fn take_uncounted(&mut self) -> u64 {
        self.states - std::mem::replace(&mut self.counted, self.states)
    }

    /// The states counted so far.
    pub fn states(&self) -> u64 {
        self.states
    }
}

/// The least cost among the goal states of `batch`. `marks` is left saying which they are.
fn cheapest_goal(graph: &mut dyn StateGraph, batch: Batch, marks: &mut Vec<bool>) -> Result<Option<Cost>, Stop> {
    marks.clear();
    graph.goals(batch, marks)?;
    if !marks.contains(&true) {
        return Ok(None);
    }
    Ok((0..batch.len()).filter(|&index| marks[index]).map(|index| batch.cost(index)).min())
}

/// The lesser of two costs, either of which may be absent.
fn lesser(a: Option<Cost>, b: Option<Cost>) -> Option<Cost> {
    a.into_iter().chain(b).min()
}

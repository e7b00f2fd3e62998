//! Orders of search. The checker, the planner, the command line and the editor read one table.

mod astar;
mod bfs;
mod dfs;
mod dijkstra;
mod idastar;
mod iddfs;

pub use {astar::AStar, bfs::Bfs, dfs::Dfs, dijkstra::Dijkstra, idastar::IdaStar, iddfs::IdDfs};

use crate::budget::Stop;
use crate::graph::{Cost, Meter, StateGraph, States};
use crate::ir::EngineId;
use crate::search::{Aim, Proof, settle_ties};

/// The planner picks among the first four by their places here.
static ENGINES: &[&dyn Engine] = &[&Bfs, &Dfs, &Dijkstra, &AStar, &IdaStar, &IdDfs];

pub const BFS: EngineId = EngineId(0);
pub const DFS: EngineId = EngineId(1);
pub const DIJKSTRA: EngineId = EngineId(2);
pub const ASTAR: EngineId = EngineId(3);

pub fn get(id: EngineId) -> &'static dyn Engine {
    ENGINES[id.0]
}

pub fn names() -> Vec<&'static str> {
    ENGINES.iter().map(|engine| engine.name()).collect()
}

pub fn named(name: &str) -> Option<EngineId> {
    ENGINES.iter().position(|engine| engine.name() == name).map(EngineId)
}

/// A way to search a [`StateGraph`]. It changes the time that a run takes, never its answer.
pub trait Engine: Send + Sync {
    /// The name shown in statistics.
    fn name(&self) -> &str;

    /// The cost of the route found, or `None` once it is proved that there is none.
    ///
    /// A route ends at its first goal state. Report every state expanded to `meter`, and stop when it says so.
    fn search(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<Cost>, Stop>;

    /// The states of a route, from its start to its goal.
    ///
    /// Under [`Aim::Least`], ties go to the fewest edges, then the first start, then the first edges. By default the
    /// engine finds the cost, and a second pass finds that route.
    fn route(&self, graph: &mut dyn StateGraph, aim: Aim, meter: &mut Meter) -> Result<Option<States>, Stop> {
        let Some(least) = self.search(graph, aim, meter)? else { return Ok(None) };
        settle_ties(graph, Proof { least, visited: None, uses_estimates: self.abilities().uses_estimates }, meter)
    }

    /// What the planner may count on.
    fn abilities(&self) -> Abilities {
        Abilities::default()
    }
}

/// What an [`Engine`] can do, and what it needs. The default promises nothing.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Abilities {
    /// It reads the graph's estimates.
    pub uses_estimates: bool,
    /// Its order does not depend on costs, so where any route will do the edges need have none.
    pub ignores_costs: bool,
    /// It is meant only for edges that all cost the same, and a spec that names it for others is refused.
    pub needs_equal_costs: bool,
    /// It may follow an endless branch and never come back.
    pub dives: bool,
    /// With no goal it tests every reachable state, and seldom twice. It then answers `reached` and `ends` too.
    pub explores: bool,
}

//! The algorithms that engines and questions are made of. Nothing here knows the language.

mod acyclic;
mod best_first;
mod best_routes;
mod breadth_first;
mod chance;
mod depth_first;
mod exhaustive;
mod game;
mod landmarks;
mod layers;
mod on_best_routes;
mod recorded;
mod tally;
mod ties;
mod timeline;
mod to_goal;
pub mod walk;
mod whole;

pub use acyclic::{Swept, fits_a_flat_table, sweep};
pub use best_first::BestFirst;
pub use best_routes::{BestRoutes, best_route, route_to};
pub use breadth_first::BreadthFirst;
pub use chance::{Chances, Objective};
pub use depth_first::DepthFirst;
pub use exhaustive::Exhaustive;
pub use game::{Game, Liking, Verdict};
pub use layers::{TimeBits, count_by_layers};
pub use on_best_routes::states_on_best_routes;
pub use recorded::{Endless, Longest, Recorded};
pub use tally::{Count, Greatest, LargeCount, Remainder};
pub use ties::{Proof, settle_ties};
pub use timeline::states_at;
pub use to_goal::CostsToGoal;
pub use whole::Whole;

use crate::budget::Stop;
pub use crate::graph::BATCH;
use crate::graph::{Batch, Cost, StateGraph};

/// For a game or for chance, a graph gives an edge for each outcome of each possible move, in order. The first item of
/// its cost is what it adds to the measure; or this, if the walker loses by it.
pub const LOSING_COST: i64 = -1;
/// Under chance three more items follow: the two parts of its probability, and 0 if it is its move's first.
pub const ITEMS_WITH_ODDS: usize = 4;

/// Is shown states of a graph, with whether each is a goal.
pub type Visit<'v, G> = dyn FnMut(&mut G, Batch, &[bool]) -> Result<(), Stop> + 'v;

/// Which route an engine must find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aim {
    /// Any route will do.
    Any,
    /// A route of least cost.
    Least,
}

/// The first of the cheapest goal states of `batch`, and its cost. `marks` is left saying which states are goals.
#[inline]
pub fn cheapest_goal(
    graph: &mut dyn StateGraph,
    batch: Batch,
    marks: &mut Vec<bool>,
) -> Result<Option<(Cost, usize)>, Stop> {
    marks.clear();
    graph.goals(batch, marks)?;
    if !marks.contains(&true) {
        return Ok(None);
    }
    Ok((0..batch.len()).filter(|&index| marks[index]).map(|index| (batch.cost(index), index)).min())
}

/// The lesser of two costs, either of which may be absent.
#[inline]
pub fn lesser(a: Option<Cost>, b: Option<Cost>) -> Option<Cost> {
    a.into_iter().chain(b).min()
}

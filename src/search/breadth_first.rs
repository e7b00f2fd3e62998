//! Breadth-first search, a layer at a time.
//!
//! The first route that it meets has the fewest edges, and then the first start and the first edges. That is the least
//! cost too if all edges cost the same. Otherwise it must search on until no cheaper route is left.

use super::{Aim, BATCH, cheapest_goal};
use crate::budget::Stop;
use crate::graph::{Cost, Edges, Links, Meter, StateGraph, Visited};

pub struct Layers {
    /// The cost of the route found, and the number of its goal among the states in the order reached.
    pub goal: Option<(Cost, usize)>,
    pub visited: Visited,
}

/// With `links`, every state is added to them.
pub fn breadth_first(
    graph: &mut dyn StateGraph,
    aim: Aim,
    mut links: Option<&mut Links>,
    meter: &mut Meter,
) -> Result<Layers, Stop> {
    let is_uniform = graph.profile().uniform_cost.is_some();
    let mut visited = Visited::shaped(graph.profile(), is_uniform);
    let mut layer = Edges::of_starts(graph)?;
    visited.sift(&mut layer, meter)?;
    if let Some(links) = &mut links {
        links.add_starts(layer.targets());
    }
    let (mut next, mut marks) = (Edges::new(graph), Vec::new());
    let mut goal: Option<(Cost, usize)> = None;
    let mut first_in_layer = 0;
    while !layer.targets().is_empty() {
        if let Some((cost, index)) = cheapest_goal(graph, layer.targets(), &mut marks)? {
            goal = goal.into_iter().chain([(cost, first_in_layer + index)]).min();
            if is_uniform || aim == Aim::Any {
                break;
            }
        }
        if let Some((best, _)) = goal {
            debug_assert!(links.is_none(), "dropping states would renumber them");
            layer.retain_targets(0, |targets, index| targets.cost(index) < best);
        }
        if is_uniform {
            meter.bound = Some(layer.targets().spent(0));
        }
        next.clear();
        for batch in layer.targets().chunks(BATCH) {
            meter.visit(batch.len())?;
            let first = next.to.len();
            match &mut links {
                None => graph.expand_unseen(batch, &mut visited, &mut next, meter)?,
                Some(links) => {
                    graph.expand(batch, &mut next)?;
                    next.sort_by_source(first);
                    visited.sift_from(&mut next, first, meter)?;
                    links.add_targets(&next, first, first_in_layer);
                }
            }
            first_in_layer += batch.len();
        }
        std::mem::swap(&mut layer, &mut next);
    }
    Ok(Layers { goal, visited })
}

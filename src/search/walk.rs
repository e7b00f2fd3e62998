//! Every route that visits no cell twice, by do and undo on an exact graph of cells.
//!
//! The trail belongs to the walk, so a step costs the same on a grid of any size, and memory is the route's length.

use std::cmp::Reverse;

use crate::budget::Stop;
use crate::graph::{CellGraph, Cuts, Facts, Meter, StateView};
use crate::value::CellSet;

/// A place on the route.
#[derive(Clone, Copy)]
pub struct Waypoint {
    pub cell: u32,
    pub time: i64,
    pub cost: i64,
    /// The place among the cell's links of the one that the route takes, from 1.
    pub tried: u32,
    is_fork: bool,
}

/// What the caller wants of a walk.
pub trait RouteVisitor {
    /// Whether to try first the cell with the fewest ways onward, in place of the order declared.
    fn wants_fewest_ways_first(&self) -> bool {
        false
    }

    /// Whether no extension of this route could be of interest.
    fn is_hopeless(&self, _route: &[Waypoint]) -> bool {
        false
    }

    /// Whether to go on from the fork at the end of the route. If so, `leave_fork` follows once all ways are tried.
    fn enter_fork(&mut self, _route: &[Waypoint], _trail: &CellSet) -> bool {
        true
    }

    fn leave_fork(&mut self) {}

    /// Takes a whole route. Returns whether that settles the question.
    fn accept(&mut self, route: &[Waypoint]) -> bool;
}

/// The place of the link to try after the one at `last`, when those with the fewest ways onward come first.
fn next_by_ways_onward(cells: &CellGraph, from: usize, last: Option<usize>, trail: &CellSet) -> Option<usize> {
    let links = cells.links_from(from);
    let rank = |place: usize| {
        let to = links[place].to as usize;
        let ways = cells.links_from(to).iter().filter(|link| !trail.has(link.to as usize)).count();
        (ways, Reverse(cells.shape.remoteness(cells.shape.cell(to))), place)
    };
    let (open, last) = ((0..links.len()).filter(|&place| !trail.has(links[place].to as usize)), last.map(rank));
    open.map(rank).filter(|&rank| Some(rank) > last).min().map(|(.., place)| place)
}

/// Routes come in the order that the visitor wants. No link may stay on its cell, and times and costs must be too small to overflow.
pub fn walk(
    facts: &Facts,
    cells: &CellGraph,
    cuts: &mut Cuts,
    visitor: &mut impl RouteVisitor,
    meter: &mut Meter,
) -> Result<(), Stop> {
    let latest = facts.latest.unwrap_or(i64::MAX);
    let (mut trail, mut route) = (CellSet::empty(cells.shape), Vec::<Waypoint>::new());
    let steps_per_poll = ((1 << 20) / (cells.runs.len() as u64 + 1)).max(16).next_power_of_two();
    let mut starts = cells.starts.iter();
    loop {
        let (cell, time, cost) = match route.last_mut() {
            None => match starts.next() {
                Some(&cell) => (cell, 0, 0),
                None => return Ok(()),
            },
            Some(last) => {
                let (links, tried) = (cells.links_from(last.cell as usize), last.tried as usize);
                let place = if visitor.wants_fewest_ways_first() {
                    next_by_ways_onward(cells, last.cell as usize, tried.checked_sub(1), &trail)
                } else {
                    links[tried..].iter().position(|link| !trail.has(link.to as usize)).map(|skipped| tried + skipped)
                };
                let Some(place) = place else {
                    trail.remove(last.cell as usize);
                    if last.is_fork {
                        visitor.leave_fork();
                    }
                    route.pop();
                    continue;
                };
                last.tried = place as u32 + 1;
                let link = links[place];
                (link.to, last.time + link.duration.unwrap_or(0), last.cost + link.cost)
            }
        };
        if time > latest {
            continue;
        }
        let here = cell as usize;
        trail.insert(here);
        // Made in its place, it need not wait to be copied.
        route.extend(std::iter::once_with(|| Waypoint { cell, time, cost, tried: 0, is_fork: false }));
        meter.visit(1)?;
        let is_end = cells.goals.has(here) && (!facts.is_exact || time == latest);
        if is_end && visitor.accept(&route) {
            return Ok(());
        }
        // In a corridor there is nothing to choose, so a cut can wait for the next fork.
        let is_fork = cells.links_from(here).iter().filter(|link| !trail.has(link.to as usize)).nth(1).is_some();
        let mut is_cut = || {
            cuts.cut(&StateView {
                cell: Some(cells.shape.cell(here)),
                time: Some(time),
                trail: Some((cells.shape, trail.words())),
                variable: &|_| None,
            })
        };
        let is_dropped = is_end || visitor.is_hopeless(&route) || (route.len() == 1 || is_fork) && is_cut();
        if is_dropped || is_fork && !visitor.enter_fork(&route, &trail) {
            trail.remove(here);
            route.pop();
        } else if let Some(last) = route.last_mut() {
            last.is_fork = is_fork;
        }
        // A rule may take time in proportion to the grid.
        if meter.states() & (steps_per_poll - 1) == 0 {
            meter.poll()?;
        }
    }
}

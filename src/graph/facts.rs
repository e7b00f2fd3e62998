//! What a pruning rule may know, as plain data.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use crate::value::{Cell, CellSet, Shape};

/// A way from one cell to another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub to: u32,
    /// `None` if it depends on the state.
    pub duration: Option<i64>,
    /// The first item of its cost. It means something only in an exact graph.
    pub cost: i64,
}

/// The cells that the walker may reach and the moves between them, with every condition that depends on the time or
/// on a variable taken to allow the move. Cells are numbered as in a `CellSet`.
#[derive(Debug)]
pub struct CellGraph {
    pub shape: Shape,
    pub starts: Vec<u32>,
    /// The cells on which a route may end.
    pub goals: CellSet,
    /// For each cell, its run of `links`, which are in the order declared.
    pub runs: Vec<(u32, u32)>,
    pub links: Vec<Link>,
    /// No condition had to be assumed, so the links are the moves.
    pub is_exact: bool,
}

impl CellGraph {
    #[inline]
    pub fn links_from(&self, cell: usize) -> &[Link] {
        let (start, end) = self.runs[cell];
        &self.links[start as usize..end as usize]
    }

    pub fn all_links(&self) -> impl Iterator<Item = (usize, Link)> + '_ {
        (0..self.runs.len()).flat_map(|from| self.links_from(from).iter().map(move |&link| (from, link)))
    }

    /// For each cell, the cells that link to it and how long they take.
    pub fn reversed(&self) -> Vec<Vec<(u32, Option<i64>)>> {
        let mut sources = vec![vec![]; self.runs.len()];
        self.all_links().for_each(|(from, link)| sources[link.to as usize].push((from as u32, link.duration)));
        sources
    }

    pub fn has_stays(&self) -> bool {
        self.all_links().any(|(from, link)| link.to as usize == from)
    }
}

/// What is known about one question of one case before it is searched.
#[derive(Debug)]
pub struct Facts {
    /// `None` if the moves could not be followed from cell to cell.
    pub(crate) cells: Option<CellGraph>,
    pub(crate) latest: Option<i64>,
    pub(crate) is_exact: bool,
    pub(crate) times_to_goal: OnceLock<Vec<i64>>,
}

impl Facts {
    /// The time after which no route may end, if there is one.
    pub fn latest_arrival(&self) -> Option<i64> {
        self.latest
    }

    /// Whether a route must end at exactly the latest arrival.
    pub fn arrival_is_exact(&self) -> bool {
        self.is_exact
    }

    /// A lower bound on the time from `cell` to the goal; `None` if no route leads there.
    pub fn time_to_goal(&self, cell: Cell) -> Option<i64> {
        let Some(cells) = &self.cells else { return Some(0) };
        let times = self.times_to_goal.get_or_init(|| {
            let (sources, mut times) = (cells.reversed(), vec![i64::MAX; cells.runs.len()]);
            let mut queue: BinaryHeap<_> = cells.goals.indices().map(|goal| Reverse((0i64, goal))).collect();
            while let Some(Reverse((time, cell))) = queue.pop() {
                if times[cell] == i64::MAX {
                    times[cell] = time;
                    let unseen = sources[cell].iter().filter(|(from, _)| times[*from as usize] == i64::MAX);
                    queue.extend(unseen.map(|&(from, duration)| {
                        Reverse((time.saturating_add(duration.unwrap_or(0)).min(i64::MAX - 1), from as usize))
                    }));
                }
            }
            times
        });
        Some(times[cells.shape.index(cell)?]).filter(|&time| time != i64::MAX)
    }
}

/// A state, as a pruning rule sees it.
pub struct StateView<'a> {
    pub(crate) cell: Option<Cell>,
    pub(crate) time: Option<i64>,
    pub(crate) trail: Option<&'a [u64]>,
    pub(crate) variable: &'a dyn Fn(&str) -> Option<i64>,
}

impl StateView<'_> {
    /// The walker's cell, if the spec has a walker.
    pub fn cell(&self) -> Option<Cell> {
        self.cell
    }

    /// The true time, if the search keeps it. It does wherever there is a latest arrival.
    pub fn time(&self) -> Option<i64> {
        self.time
    }

    /// A state variable that holds a number, a glyph (as its code) or a condition (as 0 or 1).
    pub fn variable(&self, name: &str) -> Option<i64> {
        (self.variable)(name)
    }
}

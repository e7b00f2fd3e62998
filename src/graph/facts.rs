//! What a pruning rule may know, as plain data.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use petgraph::graph::DiGraph;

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

/// A node of [`Facts::cell_graph`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CellInfo {
    /// The cell.
    pub cell: Cell,
    /// Whether a route may begin here.
    pub is_start: bool,
    /// Whether a route may end here.
    pub is_goal: bool,
}

/// What is known about one question of one case before it is searched.
#[derive(Debug)]
pub struct Facts {
    /// `None` if the moves could not be followed from cell to cell.
    pub(crate) cells: Option<CellGraph>,
    pub(crate) latest: Option<i64>,
    pub(crate) is_exact: bool,
    times_to_goal: OnceLock<Vec<i64>>,
}

impl Facts {
    pub(crate) fn new(cells: Option<CellGraph>, latest: Option<i64>, is_exact: bool) -> Self {
        Facts { cells, latest, is_exact, times_to_goal: OnceLock::new() }
    }

    /// Every cell of the grid, and the moves that leave those that the walker may reach. An edge holds the move's
    /// duration, if that does not depend on the state.
    ///
    /// A condition that depends on the time or on a variable is taken to allow the move, so every real move is there.
    /// `None` if the moves cannot be followed from cell to cell.
    pub fn cell_graph(&self) -> Option<DiGraph<CellInfo, Option<i64>>> {
        let cells = self.cells.as_ref()?;
        let mut graph = DiGraph::new();
        for index in 0..cells.runs.len() {
            graph.add_node(CellInfo {
                cell: cells.shape.cell(index),
                is_start: false,
                is_goal: cells.goals.has(index),
            });
        }
        for &start in &cells.starts {
            graph[petgraph::graph::NodeIndex::from(start)].is_start = true;
        }
        for (from, link) in cells.all_links() {
            graph.add_edge((from as u32).into(), link.to.into(), link.duration);
        }
        Some(graph)
    }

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
    /// The grid, and a bit for each of its cells.
    pub(crate) trail: Option<(Shape, &'a [u64])>,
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

    /// Under `no revisits`, whether the route so far has been on a cell. `None` if the search keeps no trail.
    pub fn has_visited(&self, cell: Cell) -> Option<bool> {
        let (shape, words) = self.trail?;
        Some(shape.index(cell).is_some_and(|index| words[index / 64] >> (index % 64) & 1 == 1))
    }

    /// A state variable that holds a number, a glyph (as its code) or a condition (as 0 or 1).
    pub fn variable(&self, name: &str) -> Option<i64> {
        (self.variable)(name)
    }
}

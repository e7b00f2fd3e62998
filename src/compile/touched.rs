//! The cells of the states expanded so far, to tell how close a stopped search came.

use crate::graph::Batch;
use crate::layout::Layout;
use crate::value::{CellSet, Shape};

/// Unless a limit on states may stop the search early, only one state in so many is noted.
const STRIDE: usize = 251;

pub struct Touched {
    pub cells: CellSet,
    stride: usize,
    /// How many states are passed over before the next is noted.
    passed_over: usize,
}

impl Touched {
    pub fn new(shape: Shape, is_limited: bool) -> Self {
        Touched { cells: CellSet::empty(shape), stride: if is_limited { 1 } else { STRIDE }, passed_over: 0 }
    }

    #[inline]
    pub fn note(&mut self, layout: &Layout, batch: Batch) {
        while self.passed_over < batch.len() && layout.has_walker {
            self.cells.insert(layout.cell_index(batch.state(self.passed_over)[0]));
            self.passed_over += self.stride;
        }
        self.passed_over = self.passed_over.saturating_sub(batch.len());
    }
}

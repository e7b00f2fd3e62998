//! The queue of a breadth-first search.

use super::{Batch, Edges, Profile};

/// The states in the order reached, each with the place of the one that it came from as its source.
pub struct Fifo {
    pub(crate) reached: Edges,
    /// The first state that is not yet expanded.
    pub(crate) next: usize,
    /// Where the layer of that state ends; or where it begins, if none of it has been looked at.
    pub(crate) layer_end: usize,
}

/// Why a graph stopped running through a queue or a stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Advance {
    /// No state is left, or the budget is due a look.
    Paused,
    /// The next state is a goal.
    AtGoal,
    /// The engine itself must take the next state, or the rest of its layer.
    Stuck,
}

impl Fifo {
    #[inline]
    pub(crate) fn new(profile: Profile) -> Self {
        Fifo { reached: Edges::shaped(profile), next: 0, layer_end: 0 }
    }

    #[inline(always)]
    pub(crate) fn waiting(&self) -> Batch<'_> {
        self.reached.targets().slice(self.next..self.reached.to.len())
    }

    /// Drops the states that have been expanded, once they are most of the queue. The sources then mean nothing.
    #[inline]
    pub(crate) fn forget_expanded(&mut self) {
        const FEW: usize = 1024;
        if self.next > FEW.max(self.reached.to.len() / 2) {
            self.reached.to.drop_first(self.next);
            self.layer_end -= std::mem::take(&mut self.next);
        }
    }
}

//! The queue of a breadth-first search.

use super::{Batch, Edges, States};

/// A route begins at a state that has this for its source.
const NO_SOURCE: u32 = u32::MAX;

/// The states in the order reached, each with the place of the one that it came from as its source.
pub struct Fifo {
    pub(crate) reached: Edges,
    /// The first state that is not yet expanded.
    pub(crate) next: usize,
    /// Where the layer of that state ends; or where it begins, if none of it has been looked at.
    pub(crate) layer_end: usize,
}

/// Why a graph stopped running through a queue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Advance {
    /// The queue is empty, or the budget is due a look.
    Paused,
    /// The next state is a goal.
    AtGoal,
    /// The rest of the layer must be taken a batch at a time.
    Stuck,
}

impl Fifo {
    pub(crate) fn new(mut starts: Edges) -> Self {
        starts.from.fill(NO_SOURCE);
        Fifo { reached: starts, next: 0, layer_end: 0 }
    }

    pub(crate) fn waiting(&self) -> Batch<'_> {
        self.reached.targets().slice(self.next..self.reached.to.len())
    }

    /// Drops the states that have been expanded, once they are most of the queue. The sources then mean nothing.
    pub(crate) fn forget_expanded(&mut self) {
        const FEW: usize = 1024;
        if self.next > FEW.max(self.reached.to.len() / 2) {
            self.reached.to.drop_first(self.next);
            self.layer_end -= std::mem::take(&mut self.next);
        }
    }

    /// The states from a start to the one at this place.
    pub(crate) fn route_to(&self, place: usize) -> States {
        let source = |&place: &u32| Some(self.reached.from[place as usize]).filter(|&source| source != NO_SOURCE);
        let mut places: Vec<u32> = std::iter::successors(Some(place as u32), source).collect();
        places.reverse();
        let mut route = self.reached.targets().alike();
        route.pick(self.reached.targets(), &places);
        route
    }
}

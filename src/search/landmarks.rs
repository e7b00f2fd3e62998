//! Notices that a search which forgets its states is going through the same ones again.

use super::Whole;
use crate::budget::{Limit, Stop};
use crate::graph::{Meter, StateGraph, StateTable};

/// One state in so many is a landmark, by its hash.
const SPACING: u64 = 256;

/// A sample of the states that have been forgotten.
pub struct Landmarks {
    states: StateTable,
    forgotten: usize,
}

impl Landmarks {
    pub fn new(graph: &dyn StateGraph) -> Self {
        Landmarks { states: StateTable::new(graph.profile().words), forgotten: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.forgotten == 0
    }

    /// Takes a sample of the states that are done, and says whether any of it was taken before.
    pub fn meet_again(&mut self, whole: &Whole, meter: &Meter) -> Result<bool, Stop> {
        self.forgotten += whole.done();
        // An endless graph fills no table, so it is held to what one could number.
        if self.forgotten > i32::MAX as usize {
            return Err(Stop::Limit(Limit::States));
        }
        for number in 0..whole.done() {
            let state = whole.states.state(number);
            // The first is always taken, so that no cycle goes unnoticed for ever.
            if number == 0 || (StateTable::hash(state) >> 24).is_multiple_of(SPACING) {
                self.states.reserve(1, &meter.budget)?;
                let (_, is_new) = self.states.intern(state);
                if !is_new {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

//! How many states a program's searches have at hand at a time.
//!
//! Code with no branches is quickest where the work on many states overlaps. Where each waits for the one before it, a
//! branch lets the processor run ahead.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

// The crate's own tests have few long searches, and must try both kinds of code.
const LEAST_SAMPLES: usize = if cfg!(test) { 1 } else { 64 };
/// After so many the matter is settled, and threads need not fight over it.
const MOST_SAMPLES: usize = 1 << 10;
const MOST_STATES_IF_THIN: usize = 4;

#[derive(Default)]
pub struct Breadth {
    samples: AtomicUsize,
    states: AtomicUsize,
}

impl Breadth {
    /// Notes that so many batches, or looks at a queue, had so many states in all.
    #[inline]
    pub fn note(&self, samples: usize, states: usize) {
        if self.samples.load(Relaxed) < MOST_SAMPLES {
            self.samples.fetch_add(samples, Relaxed);
            self.states.fetch_add(states, Relaxed);
        }
    }

    #[inline]
    pub fn is_thin(&self) -> bool {
        let samples = self.samples.load(Relaxed);
        samples >= LEAST_SAMPLES && self.states.load(Relaxed) <= MOST_STATES_IF_THIN * samples
    }
}

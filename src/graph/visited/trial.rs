//! Whether a search in order of cost is better off with a bit for each state than with its cost.
//!
//! A large table of costs misses the cache, and bits do not. But then a state waits in the queue once for each edge to it.

// The crate's own tests have no large graphs, and must try both.
const LEAST_KEY_BITS: u32 = if cfg!(test) { 5 } else { 20 };
const STATES_WATCHED: usize = if cfg!(test) { 2 } else { 256 };
const MOST_EDGES_PER_STATE: usize = 4;

/// What the search has done so far.
#[derive(Default)]
pub struct Trial {
    pub offers: usize,
    pub taken: usize,
    /// Every state that costs less has had its turn.
    pub floor: i64,
}

pub enum Verdict {
    TooEarly,
    Settle,
    KeepCosts,
}

impl Trial {
    /// `None` if a table of costs is small anyway.
    pub fn new(key_bits: u32) -> Option<Self> {
        (key_bits >= LEAST_KEY_BITS).then(Trial::default)
    }

    pub fn verdict(&self) -> Verdict {
        if self.taken < STATES_WATCHED {
            Verdict::TooEarly
        } else if self.offers <= MOST_EDGES_PER_STATE * self.taken + STATES_WATCHED {
            Verdict::Settle
        } else {
            Verdict::KeepCosts
        }
    }
}

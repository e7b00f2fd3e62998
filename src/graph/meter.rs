//! Counts the states of one search, and holds it to its budget.

use super::Cost;
use crate::budget::{Budget, Limit, Stop};

const STATES_PER_POLL: u64 = 1 << 13;

/// Counts the states of one search, and holds it to its [`Budget`].
#[derive(Debug)]
pub struct Meter {
    pub(crate) budget: Budget,
    states: u64,
    reported: u64,
    counted: u64,
    /// No route costs less than this.
    pub(crate) bound: Option<i64>,
    /// The states that dominance cut.
    pub(crate) dominated: u64,
    /// The bit-parallel kernel that had the last word, if one ran.
    pub(crate) kernel: Option<&'static str>,
}

impl Meter {
    /// A meter that has counted nothing.
    pub fn new(budget: Budget) -> Self {
        Meter { budget, states: 0, reported: 0, counted: 0, bound: None, dominated: 0, kernel: None }
    }

    /// Counts `count` more states, and fails once the budget has run out.
    #[inline]
    pub fn visit(&mut self, count: usize) -> Result<(), Stop> {
        self.states += count as u64;
        if self.states > self.budget.state_limit() {
            return Err(Stop::Limit(Limit::States));
        }
        if self.states - self.reported < STATES_PER_POLL { Ok(()) } else { self.poll() }
    }

    /// Notes that no route costs less than `bound`. A search that is stopped tells the user so.
    #[inline]
    pub fn report_bound(&mut self, bound: Cost) {
        self.bound = Some(bound.number());
    }

    /// The bound that was reported last; of a cost that is a list, its first item.
    pub fn bound(&self) -> Option<i64> {
        self.bound
    }

    /// Looks at the budget now, for work whose states are slow or few.
    pub(crate) fn poll(&mut self) -> Result<(), Stop> {
        self.budget.report_states(self.states - self.reported);
        self.reported = self.states;
        self.budget.check()
    }

    /// Goes back to an earlier count, for a search that begins again.
    pub(crate) fn rewind(&mut self, states: u64) {
        self.states = states;
        self.reported = self.reported.min(states);
    }

    /// The states since the last call, for a search that is taken up again.
    pub(crate) fn take_uncounted(&mut self) -> u64 {
        self.states - std::mem::replace(&mut self.counted, self.states)
    }

    /// The states counted so far.
    pub fn states(&self) -> u64 {
        self.states
    }
}

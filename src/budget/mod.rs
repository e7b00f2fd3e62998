//! What a run may spend, and the ways in which it can stop short of an answer.

#[cfg_attr(feature = "cli", path = "measured.rs")]
#[cfg_attr(not(feature = "cli"), path = "portable.rs")]
pub(crate) mod memory;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use web_time::Instant;

use crate::diagnostic::Diagnostic;

/// Why there is no answer. "No route" is an answer, and never a `Stop`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stop {
    /// The spec, the input or a rule at run time is at fault.
    Error(Diagnostic),
    /// The budget ran out, so the answer is unknown.
    Limit(Limit),
}

/// The part of a [`Budget`] that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The time limit.
    Time,
    /// The memory limit.
    Memory,
    /// The limit on the states of one search.
    States,
    /// [`Budget::interrupt`] was called.
    Interrupted,
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Stop::Error(diagnostic)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Error(diagnostic) => diagnostic.fmt(f),
            Stop::Limit(Limit::Time) => f.write_str("the time limit was reached"),
            Stop::Limit(Limit::Memory) => f.write_str("the memory limit was reached"),
            Stop::Limit(Limit::States) => f.write_str("the limit on states was reached"),
            Stop::Limit(Limit::Interrupted) => f.write_str("the run was interrupted"),
        }
    }
}

impl std::error::Error for Stop {}

/// Limits on time, memory and states. Clones share one deadline and one interrupt.
///
/// The default limits only memory, to a share of what the machine or container allows; without the
/// feature `cli`, to 1 GiB.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    deadline: Option<Instant>,
    memory: Option<usize>,
    states: Option<u64>,
    /// How many more times the budget may be looked at: a measure of work that is the same on every machine.
    checks_left: Option<Arc<AtomicU64>>,
    shared: Arc<Shared>,
}

#[derive(Debug, Default)]
struct Shared {
    interrupted: AtomicBool,
    states: AtomicU64,
    gauge: memory::Gauge,
}

/// Below this, the default limit cannot be in reach, and asking the system for it would only slow small runs.
const SURELY_AVAILABLE: usize = 24 << 20;

impl Budget {
    /// Stops once `limit` has passed, counted from now.
    pub fn time(mut self, limit: Duration) -> Self {
        self.deadline = Instant::now().checked_add(limit);
        self
    }

    /// Stops before the whole process holds more than `bytes`.
    ///
    /// On WebAssembly this is the module's memory, which never shrinks. Elsewhere, it takes the feature `cli` to ask
    /// the system; without it, only a single table of more than `bytes` is refused.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Stops any one search that visits more than `count` states.
    pub fn states(mut self, count: u64) -> Self {
        self.states = Some(count);
        self
    }

    /// Asks everything that runs under this budget to stop. It may be called from any thread.
    pub fn interrupt(&self) {
        self.shared.interrupted.store(true, Relaxed);
    }

    /// Stops, as at a limit on states, once the budget has been looked at `checks` times.
    pub(crate) fn effort(mut self, checks: u64) -> Self {
        self.checks_left = Some(Arc::new(AtomicU64::new(checks)));
        self
    }

    /// With a count of checks of its own, which `lower_effort` can cut short without touching this budget's.
    pub(crate) fn countable(self) -> Self {
        let left = self.checks_left.as_ref().map_or(u64::MAX, |left| left.load(Relaxed));
        self.effort(left)
    }

    /// Leaves a budget that has a limit on effort, and all its clones, no more than so many checks.
    pub(crate) fn lower_effort(&self, checks: u64) {
        if let Some(left) = &self.checks_left {
            left.fetch_min(checks, Relaxed);
        }
    }

    /// For working out constants while a spec is checked, where the outcome must not depend on the machine's speed.
    pub(crate) fn for_a_glance() -> Self {
        Budget::default().effort(1000)
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.shared.interrupted.load(Relaxed)
    }

    pub(crate) fn state_limit(&self) -> u64 {
        self.states.unwrap_or(u64::MAX)
    }

    pub(crate) fn report_states(&self, count: u64) {
        self.shared.states.fetch_add(count, Relaxed);
    }

    /// The states that all searches under this budget have reported, for a progress line.
    pub(crate) fn states_so_far(&self) -> u64 {
        self.shared.states.load(Relaxed)
    }

    /// A clock that costs nothing to read. Any long work moves it on, by looking at the budget.
    #[cfg(feature = "cli")]
    pub(crate) fn rough_time(&self) -> Duration {
        self.shared.gauge.last_reading()
    }

    /// Cheap enough to call every few microseconds.
    pub(crate) fn check(&self) -> Result<(), Stop> {
        if self.is_interrupted() {
            return Err(Stop::Limit(Limit::Interrupted));
        }
        if let Some(left) = &self.checks_left
            && left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err()
        {
            return Err(Stop::Limit(Limit::States));
        }
        let now = self.deadline.map(|_| Instant::now());
        if let (Some(now), Some(deadline)) = (now, self.deadline)
            && now >= deadline
        {
            return Err(Stop::Limit(Limit::Time));
        }
        if self.shared.gauge.is_due(self.memory.is_some(), now) { self.fits(0) } else { Ok(()) }
    }

    /// Call before filling a large block, which would otherwise pass the limit between two checks.
    #[inline]
    pub(crate) fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        if bytes < 1 << 20 { Ok(()) } else { self.fits(bytes) }
    }

    fn fits(&self, more: usize) -> Result<(), Stop> {
        let needed = memory::held_bytes().saturating_add(more);
        let fits = match self.memory {
            Some(limit) => needed <= limit,
            None => needed <= SURELY_AVAILABLE || needed <= memory::default_limit(),
        };
        if fits { Ok(()) } else { Err(Stop::Limit(Limit::Memory)) }
    }
}

//! What was found of how the rules use a clock.

use crate::analysis::bounds::FAR;
use crate::diagnostic::Span;
use crate::kernel::Period;

#[derive(Clone, Debug)]
pub struct ClockUse {
    pub(super) threshold: i128,
    pub(super) period: i128,
    /// The threshold of the uses that only forbid things from some time on.
    pub(super) deadline: i128,
    /// The first use that nothing absorbs.
    pub unfolded: Option<Span>,
    /// The uses that gave a period, a threshold and a deadline.
    pub periodic_at: Option<Span>,
    pub threshold_at: Option<Span>,
    pub deadline_at: Option<Span>,
    /// Some constant was not known, so the numbers mean nothing.
    pub is_guess: bool,
}

/// A use that may be one of those which the program remembers. It is small, since every case has three.
pub enum Used<'p> {
    Known(&'p ClockUse),
    Found(Box<ClockUse>),
}

static UNUSED: ClockUse = ClockUse::UNUSED;

impl Used<'_> {
    pub const NOT: Self = Used::Known(&UNUSED);

    /// Whether it is `NOT`.
    #[inline]
    pub fn is_unused(&self) -> bool {
        matches!(self, Used::Known(used) if std::ptr::eq(*used, &UNUSED))
    }
}

impl std::ops::Deref for Used<'_> {
    type Target = ClockUse;

    #[inline]
    fn deref(&self) -> &ClockUse {
        match self {
            Used::Known(used) => used,
            Used::Found(used) => used,
        }
    }
}

impl ClockUse {
    pub const UNUSED: ClockUse = ClockUse {
        threshold: 0,
        period: 1,
        deadline: 0,
        unfolded: None,
        periodic_at: None,
        threshold_at: None,
        deadline_at: None,
        is_guess: false,
    };

    /// `None` if the whole clock must be kept. Deadlines can be left out if an earlier arrival is searched again.
    #[inline]
    pub fn period(&self, with_deadlines: bool) -> Option<Period> {
        let start = if with_deadlines { self.threshold.max(self.deadline) } else { self.threshold };
        (self.unfolded.is_none() && start + self.period < FAR)
            .then_some(Period { start: start as i64, length: self.period as i64 })
    }

    /// The use to blame when `period` gives `None`.
    pub fn culprit(&self) -> Option<Span> {
        self.unfolded.or(if self.period >= FAR {
            self.periodic_at
        } else if self.threshold >= FAR {
            self.threshold_at
        } else {
            self.deadline_at
        })
    }
}

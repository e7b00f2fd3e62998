//! What every routine of a search is compiled for. It is compared whole, which is sooner than one assumption at a time.

use super::probes::identity;
use crate::ir::Clock;
use crate::kernel::Period;
use crate::layout::{Keep, Searched};

/// All that the form of the code depends on, of how a clock is kept.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Kept {
    pub is_carried: bool,
    pub is_whole: bool,
    pub is_dropped: bool,
    pub has_start: bool,
}

impl Kept {
    #[inline]
    fn of(Keep { period, is_carried }: Keep) -> Self {
        let has_start = period.is_some_and(|period| period.start > 0);
        Kept { is_carried, is_whole: period.is_none(), is_dropped: period == Some(Period::NONE), has_start }
    }
}

/// The default is that of a routine which belongs to no search.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Outline {
    pub words: usize,
    pub cost_items: usize,
    /// The first of its words.
    pub trail: Option<usize>,
    pub measure: Option<Clock>,
    pub clocks: [Kept; 3],
    /// A digest of which they are.
    ranks: i64,
    pub has_latest: bool,
    pub is_arrival_exact: bool,
    pub prunes_when: bool,
    pub counts_cuts: bool,
    pub wants_least_only: bool,
    pub has_outcomes: bool,
}

impl Outline {
    #[inline]
    pub fn of(search: Option<Searched>) -> Self {
        let Some(Searched { query, model, layout }) = search else { return Outline::default() };
        Outline {
            words: layout.words,
            cost_items: model.cost_items(query.rules()),
            trail: model.has_trail.then_some(layout.trail.start),
            measure: model.measure,
            clocks: std::array::from_fn(|clock| Kept::of(layout.keeps[clock])),
            ranks: model.ranks.iter().fold(0, |all: i64, rank| all.rotate_left(7) ^ identity(Some(&rank.measure))),
            has_latest: query.latest.is_some(),
            is_arrival_exact: query.exactly_at.is_some(),
            prunes_when: model.prunes_when,
            counts_cuts: model.counts_cuts,
            wants_least_only: model.wants_least_only,
            has_outcomes: model.has_outcomes,
        }
    }
}

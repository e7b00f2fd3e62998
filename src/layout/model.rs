//! What a search keeps in its states, and what it asks of them.

use crate::ir::{Clock, Expr, Program, Rank, Rules};
use crate::kernel::Period;

/// What a state keeps of a clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keep {
    /// `None`: all of it.
    pub period: Option<Period>,
    /// The rules read the true value from the cost of the route, so an earlier arrival must be searched again.
    pub is_carried: bool,
}

impl Keep {
    pub const NOTHING: Keep = Keep { period: Some(Period::NONE), is_carried: false };
    pub const WHOLE: Keep = Keep { period: None, is_carried: false };
}

/// What a search keeps in its states and counts as its cost.
#[derive(Clone, Debug)]
pub struct Model<'p> {
    /// The clock that is the cost of an edge; with none, edges cost nothing.
    pub measure: Option<Clock>,
    /// What each edge adds to the measure, if all add the same.
    pub uniform_cost: Option<i64>,
    pub clocks: [Keep; 3],
    /// The measures of dominance that the cost does not already stand for.
    pub ranks: Vec<&'p Rank>,
    pub has_trail: bool,
    pub prunes_when: bool,
    pub has_estimate: bool,
    /// The search wants each state only at its least cost, so edges that cannot improve on one may be left out.
    pub wants_least_only: bool,
    /// Someone may ask how many states the hints have cut.
    pub counts_cuts: bool,
    /// The edges are outcomes; see `LOSING_COST`.
    pub has_outcomes: bool,
}

impl Model<'_> {
    #[inline]
    pub fn cost_items(&self, rules: &Rules) -> usize {
        if self.has_outcomes && rules.chance.is_some() {
            return crate::search::ITEMS_WITH_ODDS;
        }
        rules.cost_items.filter(|_| self.measure == Some(Clock::Cost)).unwrap_or(1)
    }

    pub fn keeps_only_pos_and_variables(&self) -> bool {
        self.clocks == [Keep::NOTHING; 3] && !self.has_trail && self.ranks.is_empty()
    }

    /// The author's estimate, if it speaks of this search's goal and measure.
    pub fn estimate<'p>(&self, program: &'p Program) -> Option<&'p Expr> {
        let is_of_the_cost = self.measure == Some(program.rules.cost_clock());
        program.hints.estimate.as_ref().filter(|_| self.has_estimate && is_of_the_cost)
    }
}

/// A number that is worked out for a state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Probe {
    /// 0 or 1.
    Goal,
    Estimate,
    /// The question's `goal_key`, as `Layout::key_number` gives it. One that has no number gives the least.
    GoalKey,
    /// The question's subject, if that is a whole number, and otherwise the least.
    Subject,
}

impl Probe {
    pub const COUNT: usize = 4;
}

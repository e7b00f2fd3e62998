//! `if solvable then least(t)` takes one search, where the first question's went in order of that clock anyway.

use super::Search;
use crate::engines::{BFS, DIJKSTRA};
use crate::graph::Cost;
use crate::ir::{Sound, Wanted};

impl Search<'_, '_> {
    /// Whether it is about the spec's own routes, under all of its hints.
    fn is_plain(&self) -> bool {
        let question = self.query.question;
        let has_own_routes = question.goal.is_some() || question.has_start || !question.settings.is_empty();
        !has_own_routes && question.demand.sound == Sound::Hints && self.query.exactly_at.is_none()
    }

    /// For the cost of any route, as the plan's engine found it.
    pub(super) fn note_if_least(&mut self, cost: Option<Cost>) {
        let (model, engine) = (&self.plan.model, self.plan.engine.id);
        let is_in_order = engine == Some(DIJKSTRA) || engine == Some(BFS) && model.uniform_cost.is_some();
        if let Some(clock) = model.measure
            && is_in_order
            && self.is_plain()
            && self.query.rules().cost_items.is_none()
        {
            self.report.least = Some((clock, cost));
        }
    }

    #[inline]
    pub(super) fn least_found_before(&self) -> Option<Option<Cost>> {
        let (clock, cost) = self.report.least?;
        (self.query.question.demand.wanted == Wanted::Least(clock) && self.is_plain()).then_some(cost)
    }
}

//! A short search on the general back end, ahead of a shortcut that would go over the whole grid.
//!
//! That is no loss where the grid was read for just this search. Where many share one, most may end near their start.

use super::Search;
use crate::budget::{Limit, Stop};
use crate::compile::SpecGraph;
use crate::graph::Meter;
use crate::ir::Needs;
use crate::options::Backend;
use crate::plan::Method;

/// One state takes about as long as setting up planes for so many cells.
const CELLS_PER_STATE: usize = 64;
/// On a smaller grid the planes are soon set up. The crate's own tests have few such grids, and must try both ways.
const LEAST_CELLS: usize = if cfg!(test) { 1 << 10 } else { 1 << 14 };

impl<'p> Search<'_, 'p> {
    /// What `work` finds, if it is worth trying and ends soon.
    #[inline]
    pub(super) fn nearby<T>(
        &mut self,
        work: impl FnOnce(&mut SpecGraph<'p>, &mut Meter) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        let Some(states) = self.states_worth_trying() else { return Ok(None) };
        self.on_graph(|graph, meter| {
            meter.budget = meter.budget.clone().states(states);
            match work(graph, meter) {
                Err(Stop::Limit(Limit::States)) => Ok(None),
                found => found.map(Some),
            }
        })
    }

    #[inline]
    fn states_worth_trying(&self) -> Option<u64> {
        let (instance, plan) = (&self.query.instance, &self.plan);
        let cells = instance.shape().ok().map(|shape| shape.size()).filter(|&cells| cells >= LEAST_CELLS)?;
        let may_use_planes = self.options.backend == Backend::Auto
            && !self.options.is_customised()
            && self.report.ruled_out.is_none()
            && matches!(plan.method, Method::Engine | Method::Explore)
            && !plan.model.has_trail
            && !plan.dives
            && self.query.rules().is_solitary()
            && plan.model.ranks.is_empty()
            && !plan.model.has_estimate
            && plan.rules.is_empty();
        let states = (cells / CELLS_PER_STATE) as u64;
        (may_use_planes && self.is_grid_shared() && states < instance.budget.state_limit()).then_some(states)
    }

    fn is_grid_shared(&self) -> bool {
        let (program, question) = (self.query.instance.program, self.query.question);
        let is_read_once =
            program.grid.as_ref().is_some_and(|grid| !program.constants[grid.cells].needs.any_of(Needs::CASE));
        program.has_many_cases() && is_read_once || question.has_start || !question.settings.is_empty()
    }
}

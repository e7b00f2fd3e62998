//! Notices when a route that was found shows the author's `estimate` to be too high.

use super::{Search, describe_state, plain_reference};
use crate::compile::Trace;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::{Eval, Frame, State};
use crate::graph::Cost;

impl Search<'_, '_> {
    /// `None` if no estimate has a say in this search, or if it fails, which the search itself reports.
    fn estimate_at(&self, state: &State) -> Option<i64> {
        let estimate = self.plan.model.estimate(self.query.instance.program)?;
        let mut frame = Frame::default();
        let mut eval = Eval::new(&self.query.instance, &mut frame);
        eval.enter(state);
        eval.int(estimate).ok()
    }

    fn has_estimate(&self) -> bool {
        self.plan.model.estimate(self.query.instance.program).is_some()
    }

    /// Which start the route has is not known, so the estimate must be too high at all of them.
    pub(super) fn hold_estimate_against_cost(&mut self, cost: Cost) {
        let Some(Ok(mut reference)) = self.has_estimate().then(|| plain_reference(&self.query)) else { return };
        let (mut first, mut are_all_too_high) = (None, true);
        let listed = reference.start_states(&mut |state, _| {
            are_all_too_high = are_all_too_high && self.estimate_at(state) > Some(cost.number());
            first.get_or_insert_with(|| state.clone());
        });
        if let Some(start) = first.filter(|_| listed.is_ok() && are_all_too_high) {
            self.advise_on_estimate(&start, cost.number());
        }
    }

    pub(super) fn hold_estimate_against_route(&mut self, route: &Trace) {
        let (mut state, total) = (State::default(), route.cost(route.len() - 1).number());
        for step in 0..if self.has_estimate() { route.len() } else { 0 } {
            route.load(step, &mut state);
            let left = total - route.cost(step).number();
            if self.estimate_at(&state) > Some(left) {
                return self.advise_on_estimate(&state, left);
            }
        }
    }

    fn advise_on_estimate(&mut self, state: &State, left: i64) {
        let program = self.query.instance.program;
        let Some((estimate, value)) = program.hints.estimate.as_ref().zip(self.estimate_at(state)) else { return };
        let advice = Diagnostic::advice(Code::HighEstimate, "the estimate is too high, so the answer may be too")
            .label(estimate.span, format!("this is {value} at {}", describe_state(program, state)))
            .advise(format!("a route from there costs {left}, and an estimate must never pass that; `--no-prune estimate` does without it"))
            .note("if this is meant, end the line with `// allow(high-estimate)`");
        self.report.remark(&self.query, advice);
    }
}

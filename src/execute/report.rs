//! All that the searches of one case have to say, besides their answers.

use super::{Stats, route};
use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::SpecGraph;
use crate::diagnostic::Diagnostic;
use crate::graph::{Cost, Meter};
use crate::ir::{Clock, EngineId, Wanted};
use crate::options::{Backend, Hint};
use crate::plan::{Plan, unbounded};
use crate::shortcuts::Obstacle;
use crate::value::{Cell, CellSet};

#[derive(Default)]
pub struct Report {
    pub stats: Stats,
    /// Nobody will ask for the names in the statistics.
    pub only_counts_states: bool,
    pub progress: Progress,
    /// Warnings and advice, at most one of each kind.
    pub remarks: Vec<Diagnostic>,
    /// The shortcut that ran last, if one did.
    pub shortcut: Option<Backend>,
    /// What the search for a plain `solvable` found, if it went in order of a clock.
    pub least: Option<(Clock, Option<Cost>)>,
    /// If present, the shortcuts that did not fit are added.
    pub ruled_out: Option<Vec<(Backend, Obstacle)>>,
}

/// How far a search had got when it was stopped.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// No route has less of this clock.
    pub bound: Option<(Clock, i64)>,
    /// The cell nearest to the goal that was reached, and how many side steps away that is.
    pub closest: Option<(Cell, i64)>,
}

pub(super) fn backend_of(graph: &SpecGraph) -> Backend {
    if graph.is_compiled() { Backend::Batch } else { Backend::Reference }
}

impl Report {
    pub(super) fn rule_out(&mut self, backend: Backend, obstacle: Obstacle) {
        if let Some(ruled_out) = &mut self.ruled_out {
            ruled_out.push((backend, obstacle));
        }
    }

    /// Notes what the user should know about a plan that is about to be followed.
    pub fn remark_on(&mut self, query: &Query, plan: &Plan) {
        if let Some(warning) = unforeseen_endlessness(query, plan) {
            self.remark(query, warning);
        }
    }

    /// Tells the user if another search runs than the one that they named.
    pub fn note_engine(&mut self, query: &Query, plan: &Plan, running: Option<EngineId>) {
        let why = plan.engine.objection.unwrap_or("the back end that was asked for does a search of its own");
        if let Some(passed_over) = plan.engine.named.filter(|named| named.id != running) {
            self.remark(query, passed_over.advice(why, query.question));
        }
    }

    pub(super) fn remark(&mut self, query: &Query, remark: Diagnostic) {
        let source = &query.instance.program.source;
        if !remark.is_silenced(source) && !self.remarks.iter().any(|known| known.code() == remark.code()) {
            self.remarks.push(remark.in_spec(source));
        }
    }

    /// Moves what the graph and the meter have counted since the last call into the statistics.
    pub fn count(&mut self, graph: &mut SpecGraph, engine: &str, meter: &mut Meter) {
        if self.only_counts_states {
            self.stats.states += meter.take_uncounted();
            return;
        }
        self.stats.ran(engine, backend_of(graph).name(), meter.take_uncounted());
        graph.cuts.take_counts().for_each(|(rule, count)| self.stats.cut(rule, count));
        if graph.reference.model.prunes_when {
            self.stats.cut(Hint::When.name(), graph.take_pruned());
        }
        if !graph.reference.model.ranks.is_empty() {
            self.stats.cut(Hint::Dominated.name(), std::mem::take(&mut meter.dominated));
        }
    }

    /// Adds the route to an error, or notes how far a stopped search got.
    pub fn with_context(&mut self, stop: Stop, graph: &SpecGraph, meter: &Meter) -> Stop {
        let reference = &graph.reference;
        match stop {
            Stop::Error(error) => route::to_failure(reference).into_iter().fold(error, Diagnostic::note).into(),
            limit => {
                self.note_progress(
                    &reference.query,
                    reference.model.measure.zip(meter.bound),
                    Some(&graph.touched.cells),
                );
                limit
            }
        }
    }

    pub(super) fn note_progress(&mut self, query: &Query, bound: Option<(Clock, i64)>, reached: Option<&CellSet>) {
        // Where play is valued, having been at the goal says nothing.
        let reached = reached.filter(|_| !matches!(query.question.demand.wanted, Wanted::Strategy(_)));
        let closest = reached
            .and_then(|reached| route::closest(reached, &route::goal_cells(query)?, query.instance.program.wraps()));
        let wants_one_route =
            matches!(query.question.demand.wanted, Wanted::AnyRoute | Wanted::Least(_) | Wanted::BestRoute);
        let bound = if wants_one_route && query.exactly_at.is_none() { bound } else { None };
        self.progress = Progress { bound, closest };
    }
}

/// What no reading of the spec alone could tell: that this case's periods have too large a common multiple.
fn unforeseen_endlessness(query: &Query, plan: &Plan) -> Option<Diagnostic> {
    let (program, used) = (query.instance.program, &plan.uses[Clock::Time as usize]);
    let is_folded = plan.model.clocks[Clock::Time as usize].period.is_some();
    let is_bounded =
        query.latest.is_some() || !program.hints.ranks.is_empty() || used.deadline_at.is_some() || plan.model.has_trail;
    let was_foreseen = used.unfolded.is_some() || program.input.is_none();
    if is_folded || is_bounded || was_foreseen {
        return None;
    }
    Some(unbounded(Clock::Time, used.culprit()?))
}

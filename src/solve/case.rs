//! One case, and what can be asked of it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use petgraph::graph::DiGraph;

use super::advice::Adviser;
use super::export::{MoveInfo, StateInfo, export};
use super::solver::Solver;
use super::values::Value;
use crate::budget::Stop;
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::Instance;
use crate::execute::{Route, Stats};
use crate::ir::Program;
use crate::limits::with_stack;
use crate::options::Options;
use crate::value;

/// One case of a spec, read and ready to be searched.
#[derive(Clone)]
pub struct Case<'s> {
    pub(crate) instance: Arc<Instance<'s>>,
    pub(crate) options: &'s Options,
    /// The instance's program, in the form that an owned case can share.
    pub(super) program: &'s Arc<Program>,
    pub(super) remarks: Remarks,
}

/// What a case prints, and what it took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The lines of the spec's outputs.
    pub lines: Vec<String>,
    /// What the searches did.
    pub stats: Stats,
    outputs: Vec<value::Value>,
}

impl Answer {
    /// The value of each `output`, in order, built anew on each call. One whose `when` does not hold is `None`.
    ///
    /// A spec with no `output` has no values. Its lines describe [`Case::best_route`].
    pub fn values(&self) -> Vec<Value> {
        self.outputs.iter().map(Value::of).collect()
    }

    /// The lines as they are printed.
    pub(crate) fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect()
    }
}

impl<'s> Case<'s> {
    pub(super) fn new(program: &'s Arc<Program>, instance: Arc<Instance<'s>>, options: &'s Options) -> Self {
        Case { instance, options, program, remarks: Remarks::default() }
    }

    /// Its place in the input, from 1.
    pub fn number(&self) -> usize {
        self.instance.case
    }

    /// Evaluates the spec's outputs.
    pub fn answer(&self) -> Result<Answer, Stop> {
        self.with_solver(|solver| {
            let mut outputs = Vec::new();
            let lines = solver.lines_and_values(|value| outputs.push(value))?;
            let stats = std::mem::take(&mut solver.report.borrow_mut().stats);
            Ok(Answer { lines, stats, outputs })
        })
    }

    /// A least-cost route to the spec's goal, or to the goal of its first question; `None` if there is none.
    pub fn best_route(&self) -> Result<Option<Route>, Stop> {
        let Some(mut route) = self.with_solver(|solver| solver.best_route())? else { return Ok(None) };
        let variables = self.program.rules.own_variables();
        let names: Arc<[String]> = variables.iter().map(|variable| variable.name.clone()).collect();
        for step in &mut route.steps {
            step.variable_names = names.clone();
        }
        Ok(Some(route))
    }

    /// Every reachable state and move, with time folded and nothing pruned.
    ///
    /// Fails with [`Limit::States`](crate::Limit::States) if there are more than `most_states`.
    pub fn graph(&self, most_states: u64) -> Result<DiGraph<StateInfo, MoveInfo>, Stop> {
        self.with_solver(|solver| export(&solver.route_query()?, self.options, most_states))
    }

    /// The warnings that searching this case has raised so far.
    ///
    /// They are kept here and not in the [`Answer`], because they may say why a search was stopped without one.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.remarks.of(Severity::Warning)
    }

    /// What is legal in this case but may be why its answer surprises, such as a goal off the grid; with the advice
    /// that searching it has raised so far.
    pub fn advice(&self) -> Vec<Diagnostic> {
        let mut advice = self.remarks.of(Severity::Advice);
        advice.extend(with_stack(|| Adviser::new(self.program).advise(&self.instance)));
        advice
    }

    pub(crate) fn with_solver<T>(&self, work: impl FnOnce(&Solver<'s>) -> Result<T, Stop>) -> Result<T, Stop> {
        let solver = Solver::new(self.instance.clone(), self.options);
        let found = with_stack(|| work(&solver).map_err(|stop| solver.located(stop)));
        self.remarks.add(solver.report.take().remarks);
        found
    }
}

/// The warnings and advice about one case. Several threads may be searching it.
#[derive(Default)]
pub(super) struct Remarks(Mutex<Vec<Diagnostic>>);

impl Remarks {
    fn lock(&self) -> MutexGuard<'_, Vec<Diagnostic>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A second search says the same again, so repeats are dropped.
    pub(super) fn add(&self, remarks: Vec<Diagnostic>) {
        let mut kept = self.lock();
        for remark in remarks {
            if !kept.iter().any(|known| known.code() == remark.code() && known.message() == remark.message()) {
                kept.push(remark);
            }
        }
    }

    fn of(&self, severity: Severity) -> Vec<Diagnostic> {
        self.lock().iter().filter(|remark| remark.severity() == severity).cloned().collect()
    }
}

impl Clone for Remarks {
    fn clone(&self) -> Self {
        Remarks(Mutex::new(self.lock().clone()))
    }
}

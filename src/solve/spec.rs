//! Loading a spec, reading its cases and answering them.

use std::io::Read;
use std::sync::Arc;

use petgraph::graph::DiGraph;

use super::export::export;
use super::faults::search_faults;
use super::{MoveInfo, Solver, StateInfo};
use crate::budget::Stop;
use crate::check::{Checked, check};
use crate::diagnostic::{Code, Diagnostic, Source};
use crate::eval::Instance;
use crate::execute::{Route, Stats};
use crate::input::Reader;
use crate::ir::Program;
use crate::limits::with_stack;
use crate::options::Options;

/// A spec that has been checked.
#[derive(Debug)]
pub struct Spec {
    pub(crate) program: Program,
    warnings: Vec<Diagnostic>,
}

impl Spec {
    /// Checks a spec's text. `name` is what messages call the file. On failure, gives every error and warning.
    pub fn load(name: &str, text: &str) -> Result<Spec, Vec<Diagnostic>> {
        Self::load_with(name, text, &[])
    }

    /// As [`Spec::load`], with some `param`s replaced. A value is written as in a spec: `("k", "3")`.
    pub fn load_with(name: &str, text: &str, params: &[(&str, &str)]) -> Result<Spec, Vec<Diagnostic>> {
        let settings: Vec<(String, String)> =
            params.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let Checked { program, diagnostics, .. } = Self::examine(&Source::new(name, text), &settings);
        if diagnostics.iter().any(Diagnostic::is_error) {
            Err(diagnostics)
        } else {
            Ok(Spec { program, warnings: diagnostics })
        }
    }

    /// Everything that can be said of a spec with no input.
    pub(crate) fn examine(source: &Arc<Source>, settings: &[(String, String)]) -> Checked {
        with_stack(|| {
            let mut checked = check(source, settings);
            if !checked.diagnostics.iter().any(Diagnostic::is_error) {
                let found = search_faults(&checked.program).into_iter().filter(|fault| !fault.is_silenced(source));
                checked.diagnostics.extend(found.map(|fault| fault.in_spec(source)));
            }
            checked
        })
    }

    /// What is legal in the spec, but probably not what was meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Reads cases from `input`, one at a time. `name` is what messages call the input.
    ///
    /// A spec with no `input` block has one case, and reads nothing.
    pub fn cases<'s>(&'s self, name: &str, input: impl Read + Send + 's, options: &'s Options) -> Cases<'s> {
        Cases {
            reader: Reader::new(&self.program, name, Box::new(input), options.rigour, options.budget.clone()),
            program: &self.program,
            options,
        }
    }

    /// The first case of `input`, for a spec that carries its own maze or is given one.
    pub fn case<'s>(&'s self, input: &'s str, options: &'s Options) -> Result<Case<'s>, Stop> {
        let none = || Diagnostic::error(Code::InputEnded, "the input holds no case").advise("give at least one").into();
        self.cases("input", input.as_bytes(), options).next().unwrap_or_else(|| Err(none()))
    }
}

/// The cases of an input. After an error there are no more.
pub struct Cases<'s> {
    pub(crate) reader: Reader<'s>,
    program: &'s Program,
    options: &'s Options,
}

impl Cases<'_> {
    /// The warnings about the input that have come up since the last call.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.reader.warnings.drain(..).map(|warning| warning.in_spec(&self.program.source)).collect()
    }

    /// Those warnings, and the advice about the input too.
    pub(crate) fn take_remarks(&mut self) -> Vec<Diagnostic> {
        let mut remarks = self.take_warnings();
        remarks.append(&mut self.reader.advice);
        remarks
    }
}

impl<'s> Iterator for Cases<'s> {
    type Item = Result<Case<'s>, Stop>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match with_stack(|| self.reader.next_case()).transpose()? {
            Ok(instance) => Ok(Case { instance: Arc::new(instance), options: self.options }),
            Err(Stop::Error(error)) => Err(error.in_spec(&self.program.source).into()),
            Err(limit) => Err(limit),
        })
    }
}

/// One case of a spec, read and ready to be searched.
#[derive(Clone)]
pub struct Case<'s> {
    pub(crate) instance: Arc<Instance<'s>>,
    pub(crate) options: &'s Options,
}

/// What a case prints, and what it took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The lines of the spec's outputs.
    pub lines: Vec<String>,
    /// What the searches did.
    pub stats: Stats,
}

impl Answer {
    /// The lines as they are printed.
    pub(crate) fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect()
    }
}

impl<'s> Case<'s> {
    /// Its place in the input, from 1.
    pub fn number(&self) -> usize {
        self.instance.case
    }

    /// Evaluates the spec's outputs.
    pub fn answer(&self) -> Result<Answer, Stop> {
        self.with_solver(|solver| Ok(Answer { lines: solver.lines()?, stats: solver.report.take().stats }))
    }

    /// A least-cost route to the spec's goal, or to the goal of its first question; `None` if there is none.
    pub fn best_route(&self) -> Result<Option<Route>, Stop> {
        self.with_solver(|solver| solver.best_route())
    }

    /// Every reachable state and move, with time folded and nothing pruned.
    ///
    /// Fails with [`Limit::States`](crate::Limit::States) if there are more than `most_states`.
    pub fn graph(&self, most_states: u64) -> Result<DiGraph<StateInfo, MoveInfo>, Stop> {
        self.with_solver(|solver| export(&solver.route_query()?, self.options, most_states))
    }

    pub(crate) fn with_solver<T>(&self, work: impl FnOnce(&Solver<'s>) -> Result<T, Stop>) -> Result<T, Stop> {
        let solver = Solver::new(self.instance.clone(), self.options);
        with_stack(|| work(&solver).map_err(|stop| solver.located(stop)))
    }
}

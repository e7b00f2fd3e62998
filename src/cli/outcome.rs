//! What came of one case, for `run` and its sweeps to print.

use super::console::{Console, Exit};
use super::json;
use crate::budget::Stop;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::counted;
use crate::execute::{Progress, Report, Stats};
use crate::ir::Program;
use crate::solve::{Adviser, Case, Solver};

pub struct Outcome {
    pub lines: Result<Vec<String>, Stop>,
    pub stats: Stats,
    progress: Progress,
    pub warnings: Vec<Diagnostic>,
    pub advice: Vec<Diagnostic>,
}

impl Outcome {
    /// Unless it `shows_stats`, they only count the states.
    pub fn of(case: Result<Case, Stop>, adviser: &Adviser, shows_stats: bool) -> Outcome {
        match case {
            Ok(case) => {
                let solver = Solver::new(case.instance, case.options);
                solver.report.borrow_mut().only_counts_states = !shows_stats;
                let lines = solver.lines().map_err(|stop| solver.located(stop));
                let advice = adviser.advise(&solver.case);
                let Report { stats, progress, remarks, .. } = solver.report.into_inner();
                Outcome { lines, stats, progress, warnings: remarks, advice }
            }
            Err(stop) => Outcome {
                lines: Err(stop),
                stats: Stats::default(),
                progress: Progress::default(),
                warnings: vec![],
                advice: vec![],
            },
        }
    }

    pub fn to_json(&self, case: usize) -> json::Case<'_> {
        json::Case {
            case,
            status: if self.lines.is_ok() { json::Status::Answered } else { json::Status::Limit },
            output: self.lines.as_deref().unwrap_or_default(),
            stats: json::Stats::new(&self.stats),
            set: None,
        }
    }

    /// Says why the case has no answer, and how far its search got.
    pub fn explain_stop(&self, stop: &Stop, case: usize, program: &Program, console: &Console) -> Exit {
        let is_limit = matches!(stop, Stop::Limit(_));
        if is_limit && console.is_json {
            let _ = console.json(&self.to_json(case));
        }
        let exit = console.stopped(stop, &format!("the answer to case {case}"));
        if is_limit && self.stats.states > 0 {
            console.note(&self.progress_text(program));
        }
        exit
    }

    fn progress_text(&self, program: &Program) -> String {
        let mut text = format!("it got through {}", counted(self.stats.states, "state"));
        if let Some((clock, bound @ 1..)) = self.progress.bound {
            text += &format!("; no route has `{}` below {bound}", clock.name());
        }
        if let Some((cell, steps)) = self.progress.closest {
            let cell = cell.show(program.is_layered());
            text += &format!("; the closest approach was {cell}, {} from the goal", counted(steps, "step"));
        }
        text
    }
}

pub fn stats_text(stats: &Stats) -> String {
    let engine = if stats.engine.is_empty() { "none" } else { &stats.engine };
    let backend = if stats.backend.is_empty() { "none" } else { &stats.backend };
    let mut text = format!("engine: {engine}\nback end: {backend}\nstates: {}", stats.states);
    for (rule, count) in &stats.pruned {
        text += &format!("\npruned by {rule}: {count}");
    }
    text
}

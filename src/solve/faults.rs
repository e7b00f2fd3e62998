//! The faults of a spec that take an analysis of its rules to find.

use crate::analysis::uniform_step;
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::engines;
use crate::eval::Instance;
use crate::ir::{Clock, Needs, Program, Question, Stmt, Wanted};
use crate::plan::{cannot_find_least, unbounded, use_of};

const MOST_QUESTIONS: usize = 64;

pub fn search_faults(program: &Program) -> Vec<Diagnostic> {
    let instance = Instance::new(program, Budget::for_a_glance());
    let questions = if program.outputs.is_empty() {
        &program.questions[..=Program::BEST_ROUTE]
    } else {
        &program.questions[Program::FIRST_ASKED..]
    };
    let mut faults = Vec::<Diagnostic>::new();
    for question in questions.iter().take(MOST_QUESTIONS) {
        let endless = Clock::ALL.into_iter().filter_map(|clock| endless_clock(&instance, question, clock));
        for fault in unfit_engine(&instance, question).into_iter().chain(endless) {
            if !faults.iter().any(|known| known.span() == fault.span()) {
                faults.push(fault);
            }
        }
    }
    faults
}

fn unfit_engine(instance: &Instance, question: &Question) -> Option<Diagnostic> {
    let program = instance.program;
    let (id, named_at) = program.hints.engine?;
    let Wanted::Least(clock) = question.demand.wanted else { return None };
    let engine = engines::get(id);
    if !engine.abilities().needs_equal_costs || steps_await_input(program) {
        return None;
    }
    matches!(uniform_step(instance, clock), Ok(None))
        .then(|| cannot_find_least(engine, Some(named_at), program, question))
}

fn steps_await_input(program: &Program) -> bool {
    let mut awaits = false;
    program.rules.each_stmt(&mut |stmt| {
        if let Stmt::Takes(amount) | Stmt::Costs(amount) = stmt {
            let comes_later = amount.needs.items_read > 0 || amount.needs.any_of(Needs::CASE | Needs::PARAM);
            awaits |= amount.is_fixed() && comes_later;
        }
    });
    awaits
}

fn endless_clock(instance: &Instance, question: &Question, clock: Clock) -> Option<Diagnostic> {
    let Program { rules, hints, .. } = instance.program;
    let has_arrival = rules.arrive_exactly.is_some() || !rules.arrive_by.is_empty();
    let is_ranked = hints.ranks.iter().any(|rank| rank.measure.needs.any_of(clock.needs()));
    // The best routes end at the least cost, whatever is asked of their states.
    let asks_of_best_routes = question.demand.wanted == Wanted::BestRoutes && question.subject.is_some();
    if has_arrival || rules.no_revisits.is_some() || is_ranked || asks_of_best_routes {
        return None;
    }
    let used = use_of(instance, question, None, clock, true);
    let is_certain = used.unfolded.is_some() || !used.is_guess;
    if used.deadline_at.is_some() || used.period(false).is_some() || !is_certain {
        return None;
    }
    Some(unbounded(clock, used.culprit()?))
}

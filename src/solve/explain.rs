//! What the compiler made of a spec, in words. It reports the very plan that a run follows.

use std::sync::Arc;

use serde::Serialize;

use super::solver::{Asked, Solver};
use crate::analysis::{ClockUse, Query};
use crate::budget::{Limit, Stop};
use crate::diagnostic::Span;
use crate::diagnostic::words::counted;
use crate::eval::{Instance, Oracle};
use crate::execute::Report;
use crate::ir::{Clock, Program, Wanted};
use crate::kernel::Period;
use crate::layout::{Form, Keep, Layout};
use crate::options::{Backend, Hint, Options};
use crate::plan::{Method, Plan, Purpose, plan, use_of};
use crate::prune;
use crate::shortcuts::SHORTCUTS;

/// How one question is searched. The fields are those of `explain --json`.
#[derive(Serialize)]
pub struct Explanation {
    pub question: String,
    pub state: String,
    pub size: String,
    pub t: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<String>,
    pub method: &'static str,
    pub engine: String,
    pub engine_reason: String,
    pub backend: String,
    pub backend_reason: String,
    /// The faster back ends that did not fit, each with the cause.
    pub ruled_out: Vec<String>,
    pub rules: String,
}

pub fn explain(case: &Instance, options: &Options) -> Result<Vec<Explanation>, Stop> {
    // A search that may visit no state gets just far enough to show which back end takes it.
    let solver = Solver::new(Arc::new(case.with_budget(case.budget.clone().states(0))), options);
    let explanations = solver.askings().into_iter().map(|asking| explain_one(&solver, asking));
    explanations.collect::<Result<_, _>>().map_err(|stop| solver.located(stop))
}

fn explain_one(
    solver: &Solver,
    Asked { asking: (question, arguments), is_repeated }: Asked,
) -> Result<Explanation, Stop> {
    let program = solver.case.program;
    let query = solver.query(question, &arguments)?;
    let plan = plan(&query, solver.options, Purpose::Answer)?;
    solver.report.replace(Report { ruled_out: Some(vec![]), ..Report::default() });
    // The askings after the first may share one search.
    for _ in 0..=usize::from(is_repeated) {
        match solver.ask(question, &arguments) {
            Ok(_) | Err(Stop::Limit(Limit::States)) => {}
            Err(stop) => return Err(stop),
        }
    }
    let report = solver.report.take();
    let layout = Layout::new(&query, &plan.model)?;
    let (state, size) = state_text(&query, &plan, &layout);
    let if_kept =
        |clock: Clock| (layout.keeps[clock as usize] != Keep::NOTHING).then(|| clock_text(&query, &plan, clock));
    let ruled_out = report.ruled_out.iter().flatten().map(|(backend, obstacle)| {
        let cause = obstacle.span.map_or(String::new(), |span| format!(", by {}", quoted(program, span)));
        format!("{}{cause}: {}", backend.name(), obstacle.what)
    });
    let mut ruled_out: Vec<String> = ruled_out.collect();
    ruled_out.dedup();
    let source = &program.source;
    Ok(Explanation {
        question: match query.question.place() {
            Some(span) => format!("{} (line {})", source.quote(span), source.line_of(span)),
            None => "the best route".to_string(),
        },
        state,
        size,
        t: clock_text(&query, &plan, Clock::Time),
        cost: if_kept(Clock::Cost),
        moves: if_kept(Clock::Moves),
        method: method_text(&query, &plan),
        engine_reason: engine_reason(&plan, &report),
        backend_reason: backend_reason(solver.options, &report),
        ruled_out,
        rules: rules_text(&query, &plan),
        engine: report.stats.engine,
        backend: report.stats.backend,
    })
}

fn quoted(program: &Program, span: Span) -> String {
    format!("`{}` (line {})", program.source.quote(span), program.source.line_of(span))
}

fn engine_reason(plan: &Plan, report: &Report) -> String {
    let (choice, running) = (&plan.engine, &report.stats.engine);
    let reason = match running.split_once('+') {
        Some((first, later)) => format!(
            "`{first}` answers the first asking, and the later ones share one `{later}` search in order of cost"
        ),
        None if running == choice.engine.name() => choice.reason.to_string(),
        None => "that is the search which the back end does".to_string(),
    };
    match choice.named.zip(choice.objection).filter(|(named, _)| named.engine.name() != running) {
        Some((named, why)) => format!("{reason}; `{}` does not run: {why}", named.engine.name()),
        None => reason,
    }
}

fn backend_reason(options: &Options, report: &Report) -> String {
    let shortcut = SHORTCUTS.iter().find(|shortcut| report.shortcut == Some(shortcut.backend()));
    match shortcut {
        _ if options.backend != Backend::Auto => "it was asked for".to_string(),
        Some(shortcut) => format!("{}; it is the same search, done faster", shortcut.reason()),
        None if report.stats.backend == Backend::Reference.name() => "the rules cannot be compiled".to_string(),
        None => "no shortcut fits".to_string(),
    }
}

/// A part of a state: its name, its bits, and how many values it may have.
struct Part {
    name: String,
    bits: usize,
    values: f64,
}

fn parts(query: &Query, plan: &Plan, layout: &Layout) -> Vec<Part> {
    let mut parts = Vec::new();
    let cells = layout.shape.size();
    if layout.has_walker {
        let bits = layout.pos.iter().map(|slot| slot.bits as usize).sum();
        parts.push(Part { name: "pos".to_string(), bits, values: cells as f64 });
    }
    for clock in Clock::ALL.into_iter().filter(|&clock| layout.clocks[clock as usize].bits > 0) {
        let values = match (layout.keeps[clock as usize].period, query.latest) {
            (Some(period), _) => period.phases() as f64,
            (None, Some(latest)) if clock == Clock::Time => latest as f64 + 1.0,
            (None, _) => f64::INFINITY,
        };
        parts.push(Part { name: clock.name().to_string(), bits: layout.clocks[clock as usize].bits as usize, values });
    }
    for (packing, variable) in layout.variables.iter().zip(&query.rules().variables) {
        let each = if matches!(packing.form, Form::Subset) { 2.0 } else { packing.domain.last_code() as f64 + 1.0 };
        let bits = packing.items * packing.item_bits as usize;
        parts.push(Part { name: variable.name.clone(), bits, values: each.powf(packing.items as f64) });
    }
    if plan.model.has_trail {
        parts.push(Part { name: "the cells visited".to_string(), bits: cells, values: 2f64.powf(cells as f64) });
    }
    parts
}

/// What a state holds, and how large it and the space of states are.
fn state_text(query: &Query, plan: &Plan, layout: &Layout) -> (String, String) {
    let parts = parts(query, plan, layout);
    let listed: Vec<String> =
        parts.iter().map(|part| format!("{} ({})", part.name, counted(part.bits, "bit"))).collect();
    let states = match parts.iter().map(|part| part.values).product::<f64>() {
        count if count < 1e12 => format!("at most {}", counted(count, "state")),
        count if count.is_finite() => format!("at most {count:.1e} states"),
        _ => "no useful bound on the states".to_string(),
    };
    let state = if listed.is_empty() { "nothing".to_string() } else { listed.join(", ") };
    (state, format!("{}; {states}", counted(layout.words, "word")))
}

fn clock_text(query: &Query, plan: &Plan, clock: Clock) -> String {
    let program = query.instance.program;
    let (keep, used) = (plan.model.clocks[clock as usize], &plan.uses[clock as usize]);
    let is_ranked = plan.has_dominance && program.hints.ranks.iter().any(|rank| rank.measure.clock() == Some(clock));
    let is_carried = keep.is_carried && plan.method != Method::Ticks;
    match (keep.period, query.latest) {
        (None, Some(latest)) if clock == Clock::Time && used.period(true).is_some() => {
            format!("keeps all of it, up to the arrival at {latest}")
        }
        (Some(_), _) if is_ranked && is_carried => {
            "keeps nothing, because `prune dominated` makes an earlier arrival the better one".to_string()
        }
        (period, _) if is_carried => {
            kept_text(program, clock, period, used)
                + "; deadlines need nothing kept, but an earlier arrival is searched again"
        }
        (period, _) => kept_text(program, clock, period, used),
    }
}

fn kept_text(program: &Program, clock: Clock, period: Option<Period>, used: &ClockUse) -> String {
    let name = clock.name();
    let because = |spans: &[Option<Span>]| {
        spans.iter().flatten().map(|&span| quoted(program, span)).collect::<Vec<_>>().join(" and ")
    };
    let threshold = used.threshold_at.or(used.deadline_at);
    match period {
        None if used.culprit().is_some() => format!("keeps all of it, because of {}", because(&[used.culprit()])),
        None => "keeps all of it".to_string(),
        Some(Period::NONE) if used.deadline_at.is_some() => {
            format!("keeps nothing: {} only forbids things from some time on", because(&[used.deadline_at]))
        }
        Some(Period::NONE) => "keeps nothing: no rule depends on it".to_string(),
        Some(Period { start: 0, length }) => {
            format!("keeps {name} % {length}, because of {}", because(&[used.periodic_at]))
        }
        Some(Period { start, length: 1 }) => {
            format!("keeps min({name}, {start}), because of {}", because(&[threshold]))
        }
        Some(Period { start, length }) => format!(
            "keeps {name} below {start}, then {name} % {length}, because of {}",
            because(&[threshold, used.periodic_at])
        ),
    }
}

/// What a state keeps of a clock, as far as can be told with no input.
pub fn describe_clock(program: &Program, clock: Clock) -> String {
    let instance = Instance::new(program, crate::budget::Budget::for_a_glance());
    let used = use_of(
        &instance,
        program.questions.get(Program::FIRST_ASKED).unwrap_or(&program.questions[Program::SOLVABLE]),
        None,
        program.rules.clocks[clock as usize],
        true,
    );
    let place = |span: Span| format!("`{}`", program.source.quote(span));
    match (used.is_guess && used.unfolded.is_none(), used.periodic_at, used.threshold_at) {
        (true, Some(period), None) => {
            format!("keeps it modulo a period that the input decides, because of {}", place(period))
        }
        (true, _, Some(threshold)) => {
            format!("keeps it up to a threshold that the input decides, because of {}", place(threshold))
        }
        _ => kept_text(program, clock, used.period(false), &used),
    }
}

fn method_text(query: &Query, plan: &Plan) -> &'static str {
    match plan.method {
        Method::Engine if query.question.demand.wanted == Wanted::AnyRoute => "find any route",
        Method::Engine => "find a least route",
        Method::Ticks => "go tick by tick to the arrival, skipping ahead once the states repeat",
        Method::Explore => "look at every reachable state",
        Method::Record => "go through every route",
        Method::BestRoutes => "record the least-cost routes",
        Method::Strategy => "record every move's every outcome, and value the states from the goal backwards",
    }
}

fn rules_text(query: &Query, plan: &Plan) -> String {
    let program = query.instance.program;
    let mut all = Vec::new();
    for &rule in &plan.rules {
        let is_declared = program.hints.rules.iter().any(|&(declared, _)| declared == rule);
        let origin = if is_declared { "declared" } else { "added by the compiler" };
        all.push(format!("{} ({origin})", prune::get(rule).prune.name()));
    }
    let has_estimate = plan.model.has_estimate && plan.model.measure == Some(program.rules.cost_clock());
    let uses_estimate = has_estimate && plan.method == Method::Engine && plan.engine.engine.abilities().uses_estimates;
    for (hint, applies) in
        [(Hint::When, plan.model.prunes_when), (Hint::Dominated, plan.has_dominance), (Hint::Estimate, uses_estimate)]
    {
        if applies {
            all.push(format!("{} (the author vouches for it)", hint.name()));
        }
    }
    if all.is_empty() { "none".to_string() } else { all.join(", ") }
}

//! What the compiler made of a spec, in words. It reports the very plan that a run follows.

use std::cell::RefCell;
use std::sync::Arc;

use super::Options;
use super::plan::{Method, Plan, Purpose, plan, use_of};
use super::solver::Solver;
use crate::analysis::{ClockUse, Query};
use crate::budget::{Limit, Stop};
use crate::compile::Layout;
use crate::diagnostic::Span;
use crate::diagnostic::words::counted;
use crate::eval::{Eval, Frame, Instance, Oracle};
use crate::ir::{Asks, Clock, Program};
use crate::kernel::Period;
use crate::value::{Set, Value};

pub struct Explanation {
    pub question: String,
    /// Each with a short heading.
    pub facts: Vec<(&'static str, String)>,
}

/// Notes the first arguments of each question that the outputs ask, and answers "no route".
struct Listener<'p> {
    program: &'p Program,
    asked: RefCell<Vec<(usize, Vec<Value>)>>,
}

impl Oracle for Listener<'_> {
    fn ask(&self, question: usize, arguments: Vec<Value>) -> Result<Value, Stop> {
        let mut asked = self.asked.borrow_mut();
        if !asked.iter().any(|(known, _)| *known == question) {
            asked.push((question, arguments));
        }
        Ok(match self.program.questions[question].asks {
            Asks::Solvable => Value::Bool(false),
            Asks::Routes | Asks::BestRoutes => Value::Int(0),
            Asks::Ends | Asks::AlongBest | Asks::Reached => Set::Items(vec![]).into(),
            Asks::Least | Asks::Most | Asks::Route => Value::None,
        })
    }
}

/// The questions that a case's outputs ask, each with its first arguments, found without searching.
pub fn questions_asked(case: &Instance) -> Vec<(usize, Vec<Value>)> {
    let listener = Listener { program: case.program, asked: RefCell::default() };
    // Answers are kept with the parameters, so fresh ones keep the made-up answers out of the real case.
    let (scratch, mut frame) = (case.with_fresh_params(), Frame::new(case.program));
    case.program
        .outputs
        .iter()
        .for_each(|output| drop(Eval::new(&scratch, &mut frame).asking(&listener).value(output)));
    let asked = listener.asked.into_inner();
    if case.program.outputs.is_empty() { vec![(Program::BEST_ROUTE, vec![])] } else { asked }
}

pub fn explain(case: &Instance, options: &Options) -> Result<Vec<Explanation>, Stop> {
    // A search that may visit no state gets just far enough to show which back end takes it.
    let solver = Solver::new(Arc::new(case.with_budget(case.budget.clone().states(0))), options);
    let explain_one = |(question, arguments): (usize, Vec<Value>)| {
        let query = solver.query(question, &arguments)?;
        let plan = plan(&query, options, Purpose::Answer)?;
        solver.stats.take();
        match solver.search(&query) {
            Ok(_) | Err(Stop::Limit(Limit::States)) => {}
            Err(stop) => return Err(stop),
        }
        let (stats, span) = (solver.stats.take(), query.question.span);
        let mut facts = state_facts(&query, &plan)?;
        facts.extend([
            ("method", method_text(&plan).to_string()),
            ("engine", stats.engine),
            ("back end", stats.backend),
            ("rules", rules_text(&query, &plan)),
        ]);
        let source = &case.program.source;
        Ok(Explanation {
            question: if span.end == 0 {
                "the best route".to_string()
            } else {
                format!("{} (line {})", source.quote(span), source.line_of(span))
            },
            facts,
        })
    };
    questions_asked(case).into_iter().map(explain_one).collect::<Result<_, _>>().map_err(|stop| solver.located(stop))
}

fn state_facts(query: &Query, plan: &Plan) -> Result<Vec<(&'static str, String)>, Stop> {
    let (layout, program) = (Layout::new(query, &plan.model)?, query.instance.program);
    let mut parts: Vec<(String, usize, f64)> = Vec::new();
    parts.extend(layout.has_walker.then(|| {
        ("pos".to_string(), layout.pos.iter().map(|slot| slot.bits as usize).sum(), layout.shape.size() as f64)
    }));
    for clock in Clock::ALL.into_iter().filter(|&clock| layout.clocks[clock as usize].bits > 0) {
        let latest = query.latest.filter(|_| clock == Clock::Time).map_or(f64::INFINITY, |latest| latest as f64 + 1.0);
        parts.push((
            clock.name().to_string(),
            layout.clocks[clock as usize].bits as usize,
            layout.keeps[clock as usize].period.map_or(latest, |period| period.phases() as f64),
        ));
    }
    for packing in &layout.variables {
        let values = if matches!(packing.form, crate::compile::Form::Subset) {
            2.0
        } else {
            packing.domain.last_code() as f64 + 1.0
        };
        parts.push((
            packing.name.clone(),
            packing.items * packing.item_bits as usize,
            values.powf(packing.items as f64),
        ));
    }
    parts.extend(
        plan.model
            .has_trail
            .then(|| ("the cells visited".to_string(), layout.shape.size(), 2f64.powf(layout.shape.size() as f64))),
    );
    let listed: Vec<String> =
        parts.iter().map(|(name, bits, _)| format!("{name} ({})", counted(bits, "bit"))).collect();
    let size = match parts.iter().map(|part| part.2).product::<f64>() {
        size if size < 1e12 => format!("at most {}", counted(size, "state")),
        size if size.is_finite() => format!("at most {size:.1e} states"),
        _ => "no useful bound on the states".to_string(),
    };
    let mut facts = vec![
        ("state", if listed.is_empty() { "nothing".to_string() } else { listed.join(", ") }),
        ("size", format!("{}; {size}", counted(layout.words, "word"))),
    ];
    for clock in Clock::ALL
        .into_iter()
        .filter(|&clock| clock == Clock::Time || layout.keeps[clock as usize] != crate::compile::Keep::NOTHING)
    {
        let (keep, used) = (layout.keeps[clock as usize], &plan.uses[clock as usize]);
        let is_dominated = program.hints.ranks.iter().any(|rank| rank.measure.clock() == Some(clock))
            && (keep.is_carried || keep.period.is_none())
            && plan.method != Method::Sweep;
        let mut text = match (keep.period, query.latest.filter(|_| clock == Clock::Time)) {
            (None, Some(latest)) if used.period(true).is_some() => {
                format!("keeps all of it, up to the arrival at {latest}")
            }
            (Some(_), _) if is_dominated => {
                "keeps nothing, because `prune dominated` makes an earlier arrival the better one".to_string()
            }
            (period, _) => kept_text(program, clock, period, used),
        };
        if keep.is_carried && plan.method != Method::Sweep && !is_dominated {
            text += "; deadlines need nothing kept, but an earlier arrival is searched again";
        }
        facts.push((clock.name(), text));
    }
    Ok(facts)
}

fn kept_text(program: &Program, clock: Clock, period: Option<Period>, used: &ClockUse) -> String {
    let (name, quote) = (clock.name(), |span: Span| {
        format!("`{}` (line {})", program.source.quote(span), program.source.line_of(span))
    });
    let because =
        |spans: &[Option<Span>]| spans.iter().flatten().map(|&span| quote(span)).collect::<Vec<_>>().join(" and ");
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

fn method_text(plan: &Plan) -> &'static str {
    match plan.method {
        Method::Engine if plan.needs_any_route => "find any route",
        Method::Engine => "find a least route",
        Method::Sweep => "go tick by tick to the arrival, skipping ahead once the states repeat",
        Method::Explore => "look at every reachable state",
        Method::Record => "go through every route",
        Method::BestRoutes => "record the least-cost routes",
    }
}

fn rules_text(query: &Query, plan: &Plan) -> String {
    let hints = &query.instance.program.hints;
    let built_in = plan.rules.iter().map(|rule| {
        format!(
            "{rule} ({})",
            if hints.rules.iter().any(|(name, _)| name == rule) { "declared" } else { "added by the compiler" }
        )
    });
    let uses_dominance = !plan.model.ranks.is_empty()
        || hints
            .ranks
            .iter()
            .any(|rank| rank.measure.clock().is_some_and(|clock| plan.model.clocks[clock as usize].is_carried));
    let vouched = [
        ("when", plan.model.prunes_when),
        ("dominated", uses_dominance),
        ("estimate", plan.model.has_estimate && plan.engine.ends_with("star")),
    ];
    let all: Vec<String> = built_in
        .chain(vouched.iter().filter(|rule| rule.1).map(|rule| format!("{} (the author vouches for it)", rule.0)))
        .collect();
    if all.is_empty() { "none".to_string() } else { all.join(", ") }
}

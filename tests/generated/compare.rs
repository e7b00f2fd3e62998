//! Runs one generated spec in every way that must give the same answer.

use std::cell::{Cell, RefCell};

use super::coverage::Coverage;
use super::dice::Dice;
use super::specs::{Generated, generate};
use super::verdict::{Verdict, hints_are_true, verdict};
use super::world::Size;
use crate::budget::{Budget, Stop};
use crate::diagnostic::Code;
use crate::eval::{Eval, Frame, Oracle};
use crate::options::{Backend, Options, Switch};
use crate::solve::{Case, Solver, Spec};
use crate::value::Value;

/// What went wrong.
pub type Failure = String;

#[derive(Clone, Debug, PartialEq)]
enum Outcome {
    Lines(Vec<String>),
    Error(&'static str),
    /// A budget ran out, or the options do not fit the spec.
    Unknown,
}

fn is_refusal(error: &crate::Diagnostic) -> bool {
    // A drawn move may turn out to do nothing, and so be a wait.
    let is_beside_a_wait = error.is(Code::UnusableRule) && error.message().contains("`move wait`");
    error.is(Code::WrongEngine) || error.is(Code::OddCycle) || is_beside_a_wait
}

fn outcome(lines: Result<Vec<String>, Stop>) -> Outcome {
    match lines {
        Ok(lines) => Outcome::Lines(lines),
        Err(Stop::Error(error)) if !is_refusal(&error) => Outcome::Error(error.code()),
        Err(_) => Outcome::Unknown,
    }
}

fn options(size: Size) -> Options {
    let budget = match size {
        Size::Tiny => Budget::default().states(2000).effort(400),
        Size::Board => Budget::default().states(30_000),
        Size::Wide => Budget::default().states(12_000).effort(600),
        // With no limit on states the kernels count in another way.
        Size::Huge => Budget::default().effort(1500),
    };
    Options::default().budget(budget)
}

/// The ways to search, besides the compiler's own choice. `turn` varies those that are not tried every time.
fn variants(size: Size, turn: usize) -> Vec<(String, Options)> {
    let on = |backend: Backend| (format!("--backend {}", backend.name()), Options { backend, ..options(size) });
    let engines = crate::engines::names();
    let engine = engines[turn % engines.len()];
    let by_engine =
        (format!("--engine {engine}"), Options { named_engine: crate::engines::named(engine), ..options(size) });
    let unpruned = ("--no-prune".to_string(), Options { switched_off: vec![Switch::All], ..options(size) });
    match size {
        Size::Tiny => vec![
            on(Backend::Reference),
            on(Backend::Batch),
            on(Backend::Walk),
            on(Backend::Bitplane),
            by_engine,
            unpruned,
        ],
        Size::Board => vec![("--backend walk".to_string(), Options { backend: Backend::Walk, ..options(Size::Tiny) })],
        Size::Wide => vec![on(Backend::Batch), on(Backend::Bitplane), by_engine, unpruned],
        Size::Huge => vec![on(Backend::Batch)],
    }
}

/// Passes each question on to the product, and holds the answer against the oracle's.
struct Examiner<'a, 'p> {
    solver: &'a Solver<'p>,
    failure: RefCell<Option<Failure>>,
    /// The oracle saw every state of every question, and no rule failed.
    is_settled: Cell<bool>,
    /// A question may be asked for every cell, so the oracle stops once it has failed to settle a few.
    patience: Cell<u8>,
}

impl Oracle for Examiner<'_, '_> {
    fn ask(&self, question: usize, arguments: &[Value]) -> Result<Value, Stop> {
        let program = self.solver.case.program;
        let asked = &program.questions[question];
        let answer = self.solver.ask(question, arguments);
        let expected = match self.patience.get() {
            0 => Verdict::Unknown,
            _ => verdict(&self.solver.case.with_budget(Budget::default()), asked, arguments, answer.as_ref().ok()),
        };
        let is_settled = matches!(expected, Verdict::Is(_) | Verdict::Endless);
        self.is_settled.set(self.is_settled.get() && is_settled);
        self.patience.set(self.patience.get().saturating_sub((!is_settled).into()));
        let is_right = match (&answer, &expected) {
            // Any set of the right size may stand for the answer.
            (Ok(value), Verdict::Is(set)) if asked.is_only_counted => value.size() == set.size(),
            (Ok(value), Verdict::Includes(members)) if asked.is_only_counted => value.size() >= members.len(),
            // So may any number with the right remainder.
            (Ok(value), Verdict::Is(count)) if let Some(modulus) = &asked.modulus => {
                let modulus = self.solver.case.fixed(modulus)?;
                remainder(value, &modulus) == remainder(count, &modulus)
            }
            (Ok(value), _) => expected.admits(value),
            (Err(Stop::Error(error)), Verdict::Is(_)) => is_refusal(error),
            (Err(_), _) => true,
        };
        if !is_right {
            let asked = program.source.quote(asked.span);
            self.failure
                .replace(Some(format!("`{asked}` with {arguments:?} gives {answer:?}; the oracle: {expected:?}")));
        }
        // The outputs are made from the true answer, which shows whether another could indeed stand for it.
        match (answer, expected) {
            (Ok(_), Verdict::Is(whole)) => Ok(whole),
            (answer, _) => answer,
        }
    }
}

/// Other values than counts, and counts under other moduli than positive ones, stay as they are.
fn remainder(count: &Value, modulus: &Value) -> Value {
    match (count, modulus) {
        (Value::Int(count @ 0..), Value::Int(modulus @ 1..)) => Value::Int(count % modulus),
        (Value::Big(count), Value::Int(modulus @ 1..)) => (&**count % modulus.unsigned_abs()).into(),
        _ => count.clone(),
    }
}

/// What the case prints, and whether the oracle has settled all of it.
fn examined(case: &Case) -> Result<(Outcome, bool), Failure> {
    let solver = Solver::new(case.instance.clone(), case.options);
    let examiner =
        Examiner { solver: &solver, failure: RefCell::new(None), is_settled: Cell::new(true), patience: Cell::new(2) };
    let program = case.instance.program;
    let mut frame = Frame::new(program);
    let mut eval = Eval::new(&case.instance, &mut frame).asking(&examiner);
    let outputs: Result<Vec<_>, Stop> =
        program.outputs.iter().filter_map(|output| eval.output(output).transpose()).collect();
    let lines =
        outputs.map(|outputs| outputs.iter().flat_map(|(_, text)| text.split('\n')).map(str::to_string).collect());
    match examiner.failure.take() {
        Some(failure) => Err(failure),
        None => Ok((outcome(lines), examiner.is_settled.get())),
    }
}

/// `None` if the spec is rightly refused.
fn load(generated: &Generated) -> Result<Option<Spec>, Failure> {
    match Spec::load("generated.maze", &generated.text) {
        Ok(spec) => Ok(Some(spec)),
        Err(diagnostics) => match diagnostics.iter().find(|found| found.is_error() && !is_refusal(found)) {
            Some(error) => Err(format!("the spec is refused: {error}")),
            None => Ok(None),
        },
    }
}

fn cases<'s>(spec: &'s Spec, input: &'s str, options: &'s Options) -> Result<Vec<Case<'s>>, Failure> {
    let cases: Result<Vec<Case>, Stop> = spec.cases("input", input.as_bytes(), options).collect();
    cases.map_err(|stop| format!("the input is refused: {stop}"))
}

fn outcomes(spec: &Spec, input: &str, options: &Options, coverage: &mut Coverage) -> Result<Vec<Outcome>, Failure> {
    let mut outcomes = Vec::new();
    // Each case is dropped before the next is read, so that its memory is used again.
    for case in spec.cases("input", input.as_bytes(), options) {
        let case = match case {
            Ok(case) => case,
            // An earlier case has used up the budget.
            Err(Stop::Limit(_)) => break,
            Err(stop) => return Err(format!("the input is refused: {stop}")),
        };
        let answer = case.answer().inspect(|answer| coverage.count_search(&answer.stats));
        outcomes.push(outcome(answer.map(|answer| answer.lines)));
    }
    Ok(outcomes)
}

/// What is known of one case's output.
struct Expected {
    outcome: Outcome,
    /// Otherwise a search may meet an error that another does not.
    is_settled: bool,
    source: String,
}

impl Expected {
    /// Returns whether there were two outcomes to compare.
    fn meet(&mut self, found: Outcome, source: &str) -> Result<bool, Failure> {
        let are_both_lines = matches!((&self.outcome, &found), (Outcome::Lines(_), Outcome::Lines(_)));
        let are_both_known = self.outcome != Outcome::Unknown && found != Outcome::Unknown;
        if are_both_lines || are_both_known && self.is_settled {
            if found != self.outcome {
                return Err(format!("{source} gives {found:?}; {} gives {:?}", self.source, self.outcome));
            }
        } else if matches!(found, Outcome::Lines(_)) {
            *self = Expected { outcome: found, is_settled: false, source: source.to_string() };
        }
        Ok(are_both_lines)
    }
}

pub fn compare(generated: &Generated, turn: usize, coverage: &mut Coverage) -> Result<(), Failure> {
    let (size, input) = (generated.size, generated.input.as_str());
    let Some(spec) = load(generated)? else { return Ok(()) };
    let mut expected = Vec::new();
    for case in cases(&spec, input, &options(size))? {
        let (mut outcome, mut is_settled) = (Outcome::Unknown, false);
        if size == Size::Tiny {
            if !hints_are_true(&case.instance).unwrap_or(false) {
                return Ok(());
            }
            (outcome, is_settled) = examined(&case)?;
        }
        expected.push(Expected { outcome, is_settled, source: "the oracle".to_string() });
    }
    if expected.iter().all(|case| case.is_settled && case.outcome != Outcome::Unknown) {
        coverage.count("settled by the oracle");
    }

    let mut runs = vec![("the usual search".to_string(), outcomes(&spec, input, &options(size), coverage)?)];
    let is_hopeless = |(expected, usual): (&Expected, &Outcome)| !expected.is_settled && *usual == Outcome::Unknown;
    if expected.iter().zip(&runs[0].1).all(is_hopeless) {
        return Ok(());
    }
    for (flags, options) in variants(size, turn) {
        runs.push((flags, outcomes(&spec, input, &options, coverage)?));
    }
    let rewrites = if size == Size::Board { 2 } else { 1 };
    for &rewrite in generated.rewrites.iter().cycle().skip(turn / 7 % 4).take(rewrites) {
        let rewritten = generate(Dice::repeating(&generated.choices), rewrite);
        if let Some(spec) = load(&rewritten)? {
            let mut found = outcomes(&spec, &rewritten.input, &options(size), coverage)?;
            // A set of cells is worked out also where no route goes.
            found
                .iter_mut()
                .filter(|found| matches!(found, Outcome::Error(_)))
                .for_each(|found| *found = Outcome::Unknown);
            runs.push((format!("the rewrite {rewrite:?}\n{}\n", rewritten.text), found));
        }
    }
    let mut is_compared = false;
    for (source, found) in runs {
        for (expected, found) in expected.iter_mut().zip(found) {
            is_compared |= expected.meet(found, &source)?;
        }
    }
    if is_compared {
        coverage.count("compared");
        coverage.count_text(&generated.text);
    }
    Ok(())
}

//! Feeds inputs, tiny ones first, to a suspect until it answers one wrongly; then shrinks that one.

use std::time::{Duration, Instant};

use super::breed::Breeder;
use super::child::{Ending, Program};
use super::claims::Claim;
use super::draft::Draft;
use super::finding::{Culprit, Finding, Symptom, case_of_line};
use super::shrink::shrink;
use super::{Generator, disagreement};
use crate::budget::{Limit, Stop};
use crate::input::Rigour;
use crate::ir::Accepted;
use crate::options::Switch;
use crate::options::{Backend, Options};
use crate::solve::Spec;
use crate::verify::{Tolerance, Verdict, judge};

/// A case that takes the spec more than this is passed over: a hunt needs many cases more than hard ones.
const MOST_STATES: u64 = 300_000;
const MOST_SIZE: i64 = 24;
/// Trying every member of a `bisect` may take for ever, so such a case is passed over.
const SCANNING_EFFORT: u64 = 20_000;
/// A hunt counts its work, so that a seed repeats it on any machine. The clock only ends it, and a shrinking this long.
const SHRINKING_TIME: Duration = Duration::from_secs(60);
/// How many cases are bred in a round. A slow program gets few rounds, so the first ones breed more.
const BROOD: usize = 20;
const EARLY_BROOD: usize = 600;
const EARLY_ROUNDS: i64 = 40;

pub enum Suspect {
    Program(Program),
    /// The back ends, and the rules that the spec's author vouches for, and where.
    Claims(Vec<Claim>),
}

pub struct Hunt<'p> {
    pub spec: &'p Spec,
    /// If the spec has a `bisect`, the spec in which that tries every member.
    pub scanning: Option<Spec>,
    /// `None` for a spec that reads no input, or whose input cannot be generated.
    pub generator: Option<Generator<'p>>,
    pub suspect: Suspect,
    pub tolerance: Tolerance,
    pub trusted: Options,
    pub cases: usize,
    pub skipped: usize,
    /// How many runs printed a route that could not be judged.
    pub unjudged: std::cell::Cell<usize>,
    pub most_cells: usize,
    pub answers: rustc_hash::FxHashSet<String>,
}

/// What the spec prints for each case of a valid input; `None` if it is not valid, or too hard.
fn answers(spec: &Spec, input: &str, options: &Options) -> Result<Option<Vec<String>>, Stop> {
    let mut answers = Vec::new();
    for case in spec.cases("the generated input", input.as_bytes(), options) {
        match case.map(|case| case.answer()) {
            Ok(Ok(answer)) => answers.push(answer.text()),
            Err(Stop::Error(_)) | Ok(Err(Stop::Limit(Limit::States | Limit::Memory))) => return Ok(None),
            Ok(Err(Stop::Error(error))) => {
                return Err(error
                    .note(format!("on this generated input:\n{}", crate::diagnostic::words::clip(input, 600)))
                    .into());
            }
            Err(stop) | Ok(Err(stop)) => return Err(stop),
        }
    }
    Ok(Some(answers))
}

/// As few inputs as can hold the same cases.
fn merged(drafts: Vec<Draft>) -> Vec<Draft> {
    let mut merged: Vec<Draft> = Vec::new();
    for draft in drafts {
        match merged.iter_mut().find(|known| known.header == draft.header) {
            Some(known) => known.cases.extend(draft.cases),
            None => merged.push(draft),
        }
    }
    merged
}

impl Hunt<'_> {
    /// The options under which the spec is trusted: for claims, with all of them switched off.
    pub fn trusting(options: &Options, suspect: &Suspect, generator: Option<&Generator>) -> Options {
        let rigour = if generator.is_some_and(Generator::has_pins) { Rigour::Pinned } else { Rigour::Validating };
        let mut options = Options {
            budget: options.budget.clone().states(MOST_STATES.min(options.budget.state_limit())),
            rigour,
            ..options.clone()
        };
        if let Suspect::Claims(claims) = suspect {
            options.switched_off.extend(claims.iter().map(|claim| Switch::Hint(claim.hint)));
        }
        options
    }

    /// `right` is what the trusted options print for each case.
    fn judge(&self, input: String, right: &[String]) -> Result<Option<Finding>, Stop> {
        match &self.suspect {
            Suspect::Claims(claims) => match self.judge_back_ends(&input, right)? {
                None => self.judge_claims(claims, &input, right),
                finding => Ok(finding),
            },
            Suspect::Program(program) => match self.judge_program(program, &input, right)? {
                Some(finding) if finding.symptom == Symptom::WrongAnswer => {
                    Ok(self.fault_in_mazec(&input, right, &self.trusted)?.or(Some(finding)))
                }
                finding => Ok(finding),
            },
        }
    }

    /// Holds what `options` printed against the reference back end.
    fn fault_in_mazec(&self, input: &str, found: &[String], options: &Options) -> Result<Option<Finding>, Stop> {
        let blamed = |right: Vec<String>| {
            Finding::wrong_answer(Culprit::Mazec, "gave a wrong answer", input, &right, found.concat())
        };
        Ok(disagreement(self.spec, input, found, options)?.map(blamed))
    }

    fn judge_back_ends(&self, input: &str, usual: &[String]) -> Result<Option<Finding>, Stop> {
        // The usual choice may be a shortcut, which hides the general back end that other inputs will get.
        let general = Options { backend: Backend::Batch, ..self.trusted.clone() };
        if let Ok(Some(found)) = answers(self.spec, input, &general)
            && found != usual
            && let Some(finding) = self.fault_in_mazec(input, &found, &general)?
        {
            return Ok(Some(finding));
        }
        self.fault_in_mazec(input, usual, &self.trusted)
    }

    fn judge_claims(&self, claims: &[Claim], input: &str, right: &[String]) -> Result<Option<Finding>, Stop> {
        for claim in claims {
            let mut claiming = self.trusted.clone();
            claiming.switched_off.retain(|&off| off != Switch::Hint(claim.hint));
            let found = answers(claim.alone.as_ref().unwrap_or(self.spec), input, &claiming)?;
            let Some(found) = found.filter(|found| found != right).map(|found| found.concat()) else { continue };
            if !matches!(self.verdict_on_routes(input, right, &found)?, Some(Verdict::Right)) {
                let culprit = Culprit::Claim(claim.span);
                return Ok(Some(Finding::wrong_answer(culprit, "changes the answer", input, right, found)));
            }
        }
        Ok(self.judge_bisect(input, right))
    }

    /// `None` unless the spec accepts other routes than its own.
    fn verdict_on_routes(&self, input: &str, right: &[String], found: &str) -> Result<Option<Verdict>, Stop> {
        if self.spec.program.accepted == Accepted::FirstBest {
            return Ok(None);
        }
        let cases = self.spec.cases("the generated input", input.as_bytes(), &self.trusted);
        judge(cases.zip(right).map(|(case, own)| Ok((case?, own.clone()))), found, self.tolerance).map(Some)
    }

    /// `halved` is what the spec itself prints.
    fn judge_bisect(&self, input: &str, halved: &[String]) -> Option<Finding> {
        let (scanning, span) = self.scanning.as_ref().zip(self.spec.program.hints.bisect)?;
        let options = Options { budget: self.trusted.budget.clone().effort(SCANNING_EFFORT), ..self.trusted.clone() };
        let right = answers(scanning, input, &options).ok()?.filter(|right| right != halved)?;
        let fault = "has a `bisect` whose condition turns false again";
        Some(Finding::wrong_answer(Culprit::Bisect(span), fault, input, &right, halved.concat()))
    }

    fn judge_program(&self, program: &Program, input: &str, right: &[String]) -> Result<Option<Finding>, Stop> {
        let expected = right.concat();
        let report = program.run(input, expected.len(), &self.trusted.budget)?;
        let wrong_line = self.tolerance.first_wrong_line(&expected, &report.output);
        let (mut case, mut reason) = (case_of_line(right, wrong_line.unwrap_or(1)), None);
        if wrong_line.is_some() && matches!(report.ending, Ending::Finished) {
            match self.verdict_on_routes(input, right, &report.output)? {
                Some(Verdict::Right) => return Ok(None),
                Some(Verdict::Unjudged { .. }) => {
                    self.unjudged.set(self.unjudged.get() + 1);
                    return Ok(None);
                }
                Some(Verdict::Wrong { case: wrong, reason: why }) => (case, reason) = (wrong, Some(why)),
                None => {}
            }
        }
        let (symptom, fault) = match report.ending {
            Ending::Finished if wrong_line.is_none() => return Ok(None),
            Ending::Crashed(status) => (Symptom::Crash, format!("crashed ({status})")),
            Ending::Flooded => (Symptom::Flood, "printed endless output".to_string()),
            Ending::TimedOut => {
                let unread = if report.has_read { "" } else { ", and never read its input" };
                (Symptom::TimeOut, format!("timed out after {:?}{unread}", program.patience))
            }
            Ending::Finished if !report.has_read => (Symptom::UnreadInput, "never read its input".to_string()),
            Ending::Finished => (Symptom::WrongAnswer, "gave a wrong answer".to_string()),
        };
        let finding = Finding::wrong_answer(Culprit::Program, &fault, input, right, report.output);
        Ok(Some(Finding { errors: report.errors, reason, symptom, case, ..finding }))
    }

    /// For a spec whose input cannot be generated, or that reads none.
    fn run_on_examples(&mut self) -> Result<Option<Finding>, Stop> {
        let program = &self.spec.program;
        let examples = program.examples.iter().map(|example| example.input.clone());
        for input in if program.input.is_some() { examples.collect() } else { vec![String::new()] } {
            let Some(right) = answers(self.spec, &input, &self.trusted)? else {
                self.skipped += 1;
                continue;
            };
            self.cases += right.len();
            if let Some(finding) = self.judge(input, &right)? {
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }

    /// `None` if nothing is found within `time`.
    pub fn run(&mut self, time: Duration) -> Result<Option<Finding>, Stop> {
        let (began, trusted) = (Instant::now(), self.trusted.clone());
        let Some(mut generator) = self.generator.take() else { return self.run_on_examples() };
        let is_batched = generator.takes_many_cases() && matches!(self.suspect, Suspect::Program(_));
        let within_time = Options { budget: trusted.budget.clone().time(time), ..trusted.clone() };
        let mut breeder = Breeder::new(self.spec, &within_time);
        generator.budget = within_time.budget.clone();
        for round in (0..).take_while(|_| began.elapsed() < time) {
            // Most faults show on a few cells, so sizes keep coming back to the smallest as they grow.
            let grown = (4 + self.cases.isqrt() as i64 / 2).min(MOST_SIZE);
            generator.size = 1 + round % grown.min(1 + round);
            let batch = if is_batched { (8 << round.min(6)).min(2000 / generator.size as usize) } else { 1 };
            let brood = if round < EARLY_ROUNDS { EARLY_BROOD } else { BROOD + batch };
            let inputs = match self.inputs(&mut generator, breeder.as_mut(), batch, brood, &within_time) {
                Err(Stop::Limit(Limit::Time)) => break,
                inputs => inputs?,
            };
            for draft in if is_batched { merged(inputs) } else { inputs } {
                let text = draft.text(generator.program);
                let Some(right) = answers(self.spec, &text, &trusted)? else { continue };
                self.cases += draft.cases.len();
                if let Some(finding) = self.judge(text, &right)? {
                    generator.budget = trusted.budget.clone();
                    return self.smallest(generator, draft, finding, &trusted).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// A round's inputs that the spec can answer: `count` random ones, and some of those that were bred.
    fn inputs(
        &mut self,
        generator: &mut Generator,
        breeder: Option<&mut Breeder>,
        count: usize,
        brood: usize,
        options: &Options,
    ) -> Result<Vec<Draft>, Stop> {
        let mut drafts = vec![generator.draft(1)?];
        for _ in 1..count {
            drafts.push(Draft { header: drafts[0].header.clone(), cases: vec![generator.another_case(&drafts[0])?] });
        }
        if let Some(breeder) = breeder {
            breeder.breed(generator, brood, MOST_SIZE)?;
            drafts.extend(breeder.untried(2 + count / 8));
        }
        let mut answered = Vec::new();
        for draft in drafts {
            match answers(self.spec, &draft.text(generator.program), options) {
                Ok(Some(right)) => self.answers.extend(right),
                Err(Stop::Limit(Limit::Time)) => break,
                outcome => {
                    self.skipped += outcome.map(|_| 1)?;
                    continue;
                }
            }
            self.most_cells = self.most_cells.max(draft.cells());
            answered.push(draft);
        }
        Ok(answered)
    }

    fn smallest(
        &self,
        mut generator: Generator,
        draft: Draft,
        mut finding: Finding,
        trusted: &Options,
    ) -> Result<Finding, Stop> {
        let program = generator.program;
        let (culprit, symptom) = (finding.culprit, finding.symptom);
        generator.budget = generator.budget.clone().time(SHRINKING_TIME);
        let budget = generator.budget.clone();
        let failure = |draft: &Draft| {
            let text = draft.text(program);
            let right = budget.check().ok().and_then(|()| answers(self.spec, &text, trusted).ok().flatten())?;
            self.judge(text, &right).ok().flatten().filter(|again| again.culprit == culprit && again.symptom == symptom)
        };
        let mut fails = |draft: &Draft| failure(draft).map(|again| finding = again).is_some();
        let first = Draft { cases: draft.cases[..1.min(draft.cases.len())].to_vec(), ..draft.clone() };
        let mut best = if first != draft && fails(&first) { first } else { draft };
        best = shrink(&generator, best, &mut fails);
        // Shrinking can stall well above the smallest failure, so look for a while among inputs smaller than this one.
        for _ in 0..if generator.takes_many_cases() { 60 } else { 200 } {
            if best.cells() <= 4 || best.cases.len() != 1 || symptom == Symptom::TimeOut {
                break;
            }
            let mut smaller = Draft { header: best.header.clone(), cases: vec![] };
            for _ in 0..if generator.takes_many_cases() { 400 } else { 1 } {
                generator.size = generator.dice.i64(1..=(best.cells() as i64).min(8));
                let Ok(case) = generator.another_case(&smaller) else { break };
                let alone = Draft { header: smaller.header.clone(), cases: vec![case] };
                smaller.cases.extend(if alone.cells() < best.cells() { alone.cases } else { vec![] });
            }
            let Some(case) = failure(&smaller).and_then(|found| smaller.cases.get(found.case - 1).cloned()) else {
                continue;
            };
            smaller.cases = vec![case];
            if fails(&smaller) {
                best = shrink(&generator, smaller, &mut fails);
            }
        }
        if self.trusted.budget.is_interrupted() { Err(Stop::Limit(Limit::Interrupted)) } else { Ok(finding) }
    }
}

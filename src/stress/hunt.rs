//! Feeds inputs, tiny ones first, to a suspect until it answers one wrongly; then shrinks that one.

use std::time::{Duration, Instant};

use super::child::{Ending, Program};
use super::draft::Draft;
use super::shrink::shrink;
use super::tolerance::Tolerance;
use super::{Generator, disagreement};
use crate::budget::{Limit, Stop};
use crate::diagnostic::Span;
use crate::diagnostic::words::first_difference;
use crate::input::Rigour;
use crate::options::{Backend, Options};
use crate::options::{Hint, Switch};
use crate::solve::Spec;

/// A case that takes the spec more than this is passed over: a hunt needs many cases more than hard ones.
const MOST_STATES: u64 = 300_000;
const MOST_SIZE: i64 = 24;
/// Trying every member of a `bisect` may take for ever, so such a case is passed over.
const SCANNING_TIME: Duration = Duration::from_millis(500);
const SHRINKING_TIME: Duration = Duration::from_secs(20);

pub enum Suspect {
    Program(Program),
    /// The back ends, and the rules that the spec's author vouches for, and where.
    Claims(Vec<(Hint, Span)>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Culprit {
    Program,
    /// The rule at this place in the spec.
    Claim(Span),
    Bisect(Span),
    Mazec,
}

/// How a suspect went wrong. Shrinking keeps to one way.
#[derive(Clone, Copy, PartialEq)]
enum Symptom {
    Crash,
    Flood,
    TimeOut,
    UnreadInput,
    WrongAnswer,
}

pub struct Finding {
    pub input: String,
    /// What went wrong, as the end of a sentence about the suspect.
    pub fault: String,
    pub culprit: Culprit,
    pub expected: String,
    pub found: String,
    pub errors: String,
    /// The first case whose answer differs, from 1.
    pub case: usize,
    symptom: Symptom,
}

impl Finding {
    /// `right` is what each case should print.
    fn wrong_answer(culprit: Culprit, fault: &str, input: &str, right: &[String], found: String) -> Self {
        let expected = right.concat();
        let case = case_of_line(right, first_difference(&expected, &found).map_or(1, |difference| difference.0));
        let (input, fault) = (input.to_string(), fault.to_string());
        Finding { input, fault, culprit, expected, found, errors: String::new(), case, symptom: Symptom::WrongAnswer }
    }
}

/// Both count from 1. `right` is what each case should print.
fn case_of_line(right: &[String], line: usize) -> usize {
    let ends = right.iter().scan(0, |lines, answer| {
        *lines += answer.lines().count();
        Some(*lines)
    });
    (ends.take_while(|&end| end < line).count() + 1).min(right.len())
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
            options.switched_off.extend(claims.iter().map(|&(hint, _)| Switch::Hint(hint)));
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

    fn judge_claims(&self, claims: &[(Hint, Span)], input: &str, right: &[String]) -> Result<Option<Finding>, Stop> {
        for (hint, span) in claims {
            let mut claiming = self.trusted.clone();
            claiming.switched_off.retain(|&off| off != Switch::Hint(*hint));
            if let Some(found) = answers(self.spec, input, &claiming)?.filter(|found| found != right) {
                let blamed =
                    Finding::wrong_answer(Culprit::Claim(*span), "changes the answer", input, right, found.concat());
                return Ok(Some(blamed));
            }
        }
        Ok(self.judge_bisect(input, right))
    }

    /// `halved` is what the spec itself prints.
    fn judge_bisect(&self, input: &str, halved: &[String]) -> Option<Finding> {
        let (scanning, span) = self.scanning.as_ref().zip(self.spec.program.hints.bisect)?;
        let options = Options { budget: self.trusted.budget.clone().time(SCANNING_TIME), ..self.trusted.clone() };
        let right = answers(scanning, input, &options).ok()?.filter(|right| right != halved)?;
        let fault = "has a `bisect` whose condition turns false again";
        Some(Finding::wrong_answer(Culprit::Bisect(span), fault, input, &right, halved.concat()))
    }

    fn judge_program(&self, program: &Program, input: &str, right: &[String]) -> Result<Option<Finding>, Stop> {
        let expected = right.concat();
        let report = program.run(input, expected.len(), &self.trusted.budget)?;
        let wrong_line = self.tolerance.first_wrong_line(&expected, &report.output);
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
        let case = case_of_line(right, wrong_line.unwrap_or(1));
        Ok(Some(Finding { errors: report.errors, symptom, case, ..finding }))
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
        for round in (0..).take_while(|_| began.elapsed() < time) {
            // Most faults show on a few cells, so sizes keep coming back to the smallest as they grow.
            let grown = 2 + (MOST_SIZE as f64 * began.elapsed().as_secs_f64() / time.as_secs_f64()) as i64;
            generator.size = 1 + round % (grown + 2).min(1 + round);
            let (mut draft, batch) = (
                generator.draft(1)?,
                if is_batched { (8 << round.min(6)).min(2000 / generator.size as usize) } else { 1 },
            );
            let mut pending = std::mem::take(&mut draft.cases);
            (1..batch).try_for_each(|_| generator.another_case(&draft).map(|case| pending.push(case)))?;
            let groups = if is_batched { pending.into_iter().map(|case| vec![case]).collect() } else { vec![pending] };
            for cases in groups {
                let alone = Draft { header: draft.header.clone(), cases };
                match answers(self.spec, &alone.text(generator.program), &within_time) {
                    Ok(Some(right)) => self.answers.extend(right),
                    Err(Stop::Limit(Limit::Time)) => break,
                    outcome => {
                        self.skipped += outcome.map(|_| 1)?;
                        continue;
                    }
                }
                self.most_cells = self.most_cells.max(alone.cells());
                draft.cases.extend(alone.cases);
            }
            let text = draft.text(generator.program);
            let Some(right) = answers(self.spec, &text, &trusted)?.filter(|_| !draft.cases.is_empty()) else {
                continue;
            };
            self.cases += draft.cases.len();
            if let Some(finding) = self.judge(text, &right)? {
                return self.smallest(generator, draft, finding, &trusted).map(Some);
            }
        }
        Ok(None)
    }

    fn smallest(
        &self,
        mut generator: Generator,
        draft: Draft,
        mut finding: Finding,
        trusted: &Options,
    ) -> Result<Finding, Stop> {
        let (began, program) = (Instant::now(), generator.program);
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
        let patience = began.elapsed() + Duration::from_millis(1500);
        while best.cells() > 4 && best.cases.len() == 1 && symptom != Symptom::TimeOut && began.elapsed() < patience {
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

//! A set of tests with their answers, from the smallest inputs to the largest.

use rustc_hash::FxHashSet;

use super::breed::{Breeder, Trait};
use super::{Draft, Generator};
use crate::budget::{Limit, Stop};
use crate::options::Options;
use crate::solve::Spec;

/// How many cases are bred for the tests with winding routes.
const BROOD: usize = 10_000;
/// No side or list grows past this, whatever its range.
const FULL_SIZE: i64 = 1_000_000;
const MOST_DRAWS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Tiny(i64),
    Bred,
    Random(i64),
    FullSize,
}

pub struct Test {
    pub about: String,
    pub input: String,
    pub answer: String,
}

pub struct TestSet<'p> {
    spec: &'p Spec,
    generator: Generator<'p>,
    options: &'p Options,
    /// How many cases a file has, where the format leaves that open.
    cases: usize,
    most_size: i64,
    /// Whether `most_size` was lowered, because larger cases could not be answered.
    is_cut_down: bool,
    /// What is said of each bred case that is left, the best last. `None` until they are bred.
    bred: Option<Vec<(String, Draft)>>,
    inputs: FxHashSet<String>,
    answers: FxHashSet<String>,
}

impl<'p> TestSet<'p> {
    pub fn new(
        spec: &'p Spec,
        generator: Generator<'p>,
        options: &'p Options,
        cases: usize,
        size: Option<i64>,
    ) -> Self {
        let (most_size, inputs, answers) = (size.unwrap_or(FULL_SIZE), FxHashSet::default(), FxHashSet::default());
        TestSet { spec, generator, options, cases, most_size, is_cut_down: false, bred: None, inputs, answers }
    }

    /// A fifth tiny, a third bred, a fifth of full size, and the rest between.
    pub fn kinds(&self, count: usize) -> Vec<Kind> {
        let (tiny, bred, full) = (count / 5, count / 3, count.div_ceil(5));
        let between = count - tiny - bred - full;
        let mut kinds: Vec<Kind> = (0..tiny).map(|number| Kind::Tiny((number as i64 / 2).min(2))).collect();
        kinds.extend(vec![Kind::Bred; bred]);
        let size = |number| 4.0 * (self.most_size.min(300) as f64 / 4.0).powf(number as f64 / between as f64);
        kinds.extend((1..=between).map(|number| Kind::Random(size(number) as i64)));
        kinds.extend(vec![Kind::FullSize; full]);
        kinds
    }

    /// `None` if no input turns up that differs from those before it, and can be answered.
    pub fn make(&mut self, kind: Kind) -> Result<Option<Test>, Stop> {
        self.generator.takes_the_most = kind == Kind::FullSize;
        let test = match kind {
            Kind::Tiny(size) => self.random("tiny", size)?,
            Kind::Bred => self.next_bred()?.map_or_else(|| self.random("random", 6), |test| Ok(Some(test)))?,
            Kind::Random(size) => self.random("random", size)?,
            Kind::FullSize => self.random("full size", FULL_SIZE)?,
        };
        self.inputs.extend(test.iter().map(|test| test.input.clone()));
        self.answers.extend(test.iter().map(|test| test.answer.clone()));
        Ok(test)
    }

    /// Draws again while the answer is one that the set has, and at a smaller size while there is none.
    fn random(&mut self, about: &str, mut size: i64) -> Result<Option<Test>, Stop> {
        let mut latest = None;
        for _ in 0..MOST_DRAWS {
            self.generator.size = size.min(self.most_size);
            let about = if self.is_cut_down && size > self.most_size { "as large as could be answered" } else { about };
            match self.generator.draft(self.cases).and_then(|draft| self.answered(about, &draft)) {
                // There may be no other input so small.
                Ok(test) if self.inputs.contains(&test.input) => size += 1,
                Ok(test) if !self.answers.contains(&test.answer) => return Ok(Some(test)),
                Ok(test) if test.input.len() > 100_000 && latest.is_some() => return Ok(Some(test)),
                Ok(test) => latest = Some(test),
                Err(Stop::Limit(Limit::States | Limit::Memory)) if latest.is_some() => break,
                Err(Stop::Limit(Limit::States | Limit::Memory)) => {
                    let size = self.generator.size;
                    (self.most_size, self.is_cut_down) = (size / if size > 5000 { 8 } else { 2 }, true);
                }
                Err(stop) => return Err(stop),
            }
        }
        Ok(latest)
    }

    fn next_bred(&mut self) -> Result<Option<Test>, Stop> {
        if self.bred.is_none() {
            self.bred = Some(self.breed()?);
        }
        while let Some((about, draft)) = self.bred.as_mut().and_then(Vec::pop) {
            match self.answered(&about, &draft) {
                Ok(test) if !self.inputs.contains(&test.input) => return Ok(Some(test)),
                Err(stop @ Stop::Limit(Limit::Time | Limit::Interrupted)) => return Err(stop),
                _ => {}
            }
        }
        Ok(None)
    }

    fn breed(&mut self) -> Result<Vec<(String, Draft)>, Stop> {
        let Some(mut breeder) = Breeder::new(self.spec, self.options) else { return Ok(vec![]) };
        breeder.breed(&mut self.generator, BROOD, self.most_size)?;
        let program = &self.spec.program;
        let about = |own: &Trait| match own {
            Trait::Move(name) => format!("a long route with the move {name}"),
            Trait::Enters(tile) => format!("a long route over `{}`", program.tiles[*tile].name),
            Trait::Changes(variable) => {
                format!("a long route that changes `{}`", program.rules.variables[*variable].name)
            }
            Trait::Turn(..) | Trait::Spans(..) => "a long route".to_string(),
        };
        Ok(breeder.kept().into_iter().rev().map(|(own, draft)| (about(own), draft.clone())).collect())
    }

    fn answered(&self, about: &str, draft: &Draft) -> Result<Test, Stop> {
        let input = draft.text(&self.spec.program);
        let cases = self.spec.cases("the generated input", input.as_bytes(), self.options);
        let answer = cases.map(|case| Ok(case?.answer()?.text())).collect::<Result<String, Stop>>()?;
        Ok(Test { about: about.to_string(), input, answer })
    }
}

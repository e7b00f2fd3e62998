//! A set of tests with their answers, from the smallest inputs to the largest.

use super::breed::{Breeder, Trait};
use super::{Draft, Generator};
use crate::budget::{Limit, Stop};
use crate::options::Options;
use crate::solve::Spec;

/// How many cases are bred for the tests with winding routes.
const GENERATIONS: usize = 10_000;
/// The most that a side or a list grows to where its range does not say.
const FULL_SIZE: i64 = 100_000;

pub struct Test {
    pub kind: String,
    pub input: String,
    pub answer: String,
}

pub struct TestSet<'p> {
    pub spec: &'p Spec,
    pub generator: Generator<'p>,
    pub options: &'p Options,
    /// How many cases a file has, where the format leaves that open.
    pub cases: usize,
    pub tests: Vec<Test>,
}

impl TestSet<'_> {
    /// Makes up to `count` different tests: a fifth tiny, a third bred, a fifth of full size, and the rest between.
    pub fn fill(&mut self, count: usize, most_size: Option<i64>) -> Result<(), Stop> {
        let most_size = most_size.unwrap_or(FULL_SIZE);
        let (tiny, full) = (count / 5, count.div_ceil(5));
        for number in 0..tiny {
            self.add_random("tiny", (number as i64 / 2).min(2).min(most_size))?;
        }
        self.add_bred(count / 3, most_size)?;
        let between = (count - full).saturating_sub(self.tests.len());
        for number in 1..=between {
            let size = 4.0 * (most_size.min(300) as f64 / 4.0).powf(number as f64 / between as f64);
            self.add_random("random", size as i64)?;
        }
        self.generator.takes_the_most = true;
        (0..full).try_for_each(|_| self.add_random("full size", most_size))
    }

    /// Draws again while the answer is one that the set has, and at a smaller size while there is none.
    fn add_random(&mut self, kind: &str, mut size: i64) -> Result<(), Stop> {
        let (mut kind, mut fallback) = (kind, None);
        for _ in 0..24 {
            self.generator.size = size;
            match self.generator.draft(self.cases).and_then(|draft| self.test(kind, &draft)) {
                Ok(test) if self.tests.iter().any(|known| known.input == test.input) => {}
                Ok(test) => {
                    let is_new = self.tests.iter().all(|known| known.answer != test.answer);
                    let is_costly = test.input.len() > 100_000 && fallback.is_some();
                    fallback = Some(test);
                    if is_new || is_costly {
                        break;
                    }
                }
                Err(Stop::Limit(Limit::States | Limit::Memory)) => {
                    size /= 2;
                    kind = "as large as could be answered";
                }
                Err(stop) => return Err(stop),
            }
        }
        self.tests.extend(fallback);
        Ok(())
    }

    fn add_bred(&mut self, count: usize, most_size: i64) -> Result<(), Stop> {
        let Some(mut breeder) = Breeder::new(self.spec, self.options).filter(|_| count > 0) else { return Ok(()) };
        breeder.breed(&mut self.generator, GENERATIONS, most_size)?;
        let wanted = self.tests.len() + count;
        for (own, draft) in breeder.kept() {
            let program = &self.spec.program;
            let kind = match own {
                Trait::Move(name) => format!("a long route with the move {name}"),
                Trait::Enters(tile) => format!("a long route over `{}`", program.tiles[*tile].name),
                Trait::Changes(variable) => {
                    format!("a long route that changes `{}`", program.rules.variables[*variable].name)
                }
                Trait::Turn(..) | Trait::Spans(..) => "a long route".to_string(),
            };
            match self.test(&kind, draft) {
                _ if self.tests.len() >= wanted => break,
                Ok(test) if self.tests.iter().all(|known| known.input != test.input) => self.tests.push(test),
                Err(stop @ Stop::Limit(Limit::Time | Limit::Interrupted)) => return Err(stop),
                _ => {}
            }
        }
        Ok(())
    }

    fn test(&self, kind: &str, draft: &Draft) -> Result<Test, Stop> {
        let input = draft.text(&self.spec.program);
        let cases = self.spec.cases("the generated input", input.as_bytes(), self.options);
        let answer = cases.map(|case| Ok(case?.answer()?.text())).collect::<Result<String, Stop>>()?;
        Ok(Test { kind: kind.to_string(), input, answer })
    }
}

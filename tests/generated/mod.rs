//! Tests mazec as a compiler is tested: random specs, drawn from the types, against an oracle and against rewrites.
//!
//! It is part of the library's tests because the oracle needs the meaning of one step, which is not public.
//! `MAZEC_CASES` asks for a longer run, `MAZEC_SEED` sets its first seed, and `MAZEC_FAILURES` lets it go on past the
//! first failure.

mod compare;
mod coverage;
mod dice;
mod features;
mod moves;
mod oracle;
mod outline;
mod outputs;
mod pictures;
mod play;
mod productions;
mod specs;
mod statements;
mod variables;
mod verdict;
mod world;
mod writer;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use compare::Failure;
use coverage::Coverage;
use dice::Dice;
use specs::{Generated, generate};
use writer::Rewrite;

const USUAL_SPECS: u64 = 3000;
const MOST_SHRINKING_TRIES: usize = 2500;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok()?.parse().ok()
}

fn check(generated: &Generated, seed: u64, coverage: &mut Coverage) -> Result<(), Failure> {
    let compare = AssertUnwindSafe(|| compare::compare(generated, seed as usize, coverage));
    catch_unwind(compare).unwrap_or_else(|_| Err("mazec panicked".to_string()))
}

/// The smallest spec to be found on which `fails` gives a failure.
fn shrink(
    mut smallest: Generated,
    mut failure: Failure,
    fails: &dyn Fn(&Generated) -> Option<Failure>,
) -> (Generated, Failure) {
    let length = |generated: &Generated| generated.text.len() + generated.input.len();
    let mut tries = 0;
    smallest.choices.clone().shrunk(&mut |choices| {
        let simpler = generate(Dice::repeating(choices), Rewrite::Plain);
        if length(&simpler) >= length(&smallest) || tries >= MOST_SHRINKING_TRIES {
            return false;
        }
        tries += 1 + length(&simpler) / 2000;
        let Some(again) = fails(&simpler) else { return false };
        (smallest, failure) = (simpler, again);
        true
    });
    (smallest, failure)
}

fn report(seed: u64, generated: Generated, failure: Failure) -> String {
    let (smallest, failure) =
        shrink(generated, failure, &|simpler| check(simpler, seed, &mut Coverage::default()).err());
    let input = crate::diagnostic::words::clip(&smallest.input, 3000);
    format!("seed {seed}: {failure}\n\n{}\non the input:\n{input}", smallest.text)
}

#[test]
fn generated_specs_agree() {
    let first = setting("MAZEC_SEED").unwrap_or(0);
    let count = setting("MAZEC_CASES").unwrap_or(USUAL_SPECS);
    let (next, end) = (AtomicU64::new(first), first + count);
    let (failures, most_failures) = (AtomicU64::new(0), setting("MAZEC_FAILURES").unwrap_or(1));
    let work = || {
        let mut coverage = Coverage::default();
        while let Some(seed) = Some(next.fetch_add(1, Relaxed)).filter(|&seed| seed < end) {
            let generated = generate(Dice::random(seed), Rewrite::Plain);
            if let Err(failure) = check(&generated, seed, &mut coverage) {
                if failures.fetch_add(1, Relaxed) + 1 >= most_failures {
                    next.store(end, Relaxed);
                }
                eprintln!("seed {seed} fails, and is being shrunk");
                eprintln!("{}", report(seed, generated, failure));
            }
        }
        coverage
    };
    let mut coverage = Coverage::default();
    std::thread::scope(|scope| {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(|| crate::limits::with_stack(work))).collect();
        workers.into_iter().for_each(|worker| coverage.absorb(worker.join().unwrap()));
    });
    assert_eq!(failures.into_inner(), 0, "specs failed");
    for what in Coverage::machinery().iter().map(String::as_str).chain(["compared", "settled by the oracle"]) {
        println!("{:>8} {what}", coverage.of(what));
    }
    if count >= USUAL_SPECS {
        assert_eq!(coverage.missed(), [""; 0], "no spec that was compared reached these");
        assert!(coverage.of("compared") as u64 > count * 2 / 3, "too few specs could be compared");
        assert!(coverage.of("settled by the oracle") as u64 > count / 2, "the oracle settled too few specs");
    }
}

#[test]
fn a_failure_is_shrunk_to_a_few_lines() {
    let fails = |generated: &Generated| generated.text.contains("manhattan(").then(Failure::new);
    let specs = (0..).map(|seed| generate(Dice::random(seed), Rewrite::Plain));
    for large in specs.filter(|generated| fails(generated).is_some() && generated.text.len() > 1000).take(5) {
        let (smallest, _) = shrink(large, Failure::new(), &fails);
        assert!(fails(&smallest).is_some() && smallest.text.len() < 400, "{}", smallest.text);
    }
}

#[test]
fn the_manual_names_every_entry_of_the_tables() {
    let manual = include_str!("../../docs/language.md");
    let words: Vec<&str> = manual.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let functions = crate::builtins::FUNCTIONS.iter().map(|function| function.name);
    let questions = crate::questions::all().iter().map(|question| question.name);
    let engines = crate::engines::names();
    let rules = crate::prune::all().map(|id| crate::prune::get(id).prune.name());
    let missing: Vec<&str> =
        functions.chain(questions).chain(engines).chain(rules).filter(|name| !words.contains(name)).collect();
    assert_eq!(missing, [""; 0]);
}

//! `mazec test`.

use std::time::Duration;

use super::args::TestArgs;
use super::console::{Console, Ended, Exit};
use super::files::{SpecText, spec_paths};
use super::json;
use super::outcome::stats_text;
use super::watch::catch_interrupts;
use crate::budget::Stop;
use crate::diagnostic::words::{clip, counted, first_difference, printable};
use crate::diagnostic::{Code, Diagnostic};
use crate::execute::Stats;
use crate::ir::Example;
use crate::options::{Backend, Options};
use crate::solve::Spec;
use crate::stress::{AVOIDING_FLAG, disagreement};

pub fn test(args: &TestArgs, console: &Console) -> Ended {
    let options = args.search.options();
    catch_interrupts(&options.budget, Duration::from_millis(500));
    let (mut passed, mut failed, mut stats) = (0, 0, Stats::default());
    for path in spec_paths(&args.paths, console)? {
        let Ok(spec) = SpecText::find(&path, console).and_then(|text| text.load(&args.search.set, &options, console))
        else {
            failed += 1;
            continue;
        };
        let (before, examples) = (failed, &spec.program.examples);
        for example in examples {
            match run_example(&spec, example, &options, &mut stats) {
                Ok(()) => passed += 1,
                Err(Stop::Error(error)) => {
                    console.report(&error);
                    failed += 1;
                }
                Err(limit) => return Err(console.stopped(&limit, &format!("the outcome of {}", path.display()))),
            }
        }
        if console.is_json {
            let file = path.display().to_string();
            console.json(&json::Test { file, examples: examples.len(), failed: failed - before })?;
        } else {
            let verdict = if failed > before {
                "FAILED"
            } else if examples.is_empty() {
                "none"
            } else {
                "ok"
            };
            console.line(&format!(
                "{verdict:<6} {} ({})",
                printable(&path.to_string_lossy()),
                counted(examples.len(), "example")
            ))?;
        }
    }
    if !console.is_json {
        console.line(&format!("{passed} passed, {failed} failed"))?;
    }
    if args.search.stats {
        console.note(&stats_text(&stats));
    }
    if failed > 0 { Err(Exit::Error) } else { Ok(()) }
}

fn run_example(spec: &Spec, example: &Example, options: &Options, stats: &mut Stats) -> Result<(), Stop> {
    let source = &spec.program.source;
    let mut answers = Vec::new();
    for case in
        spec.cases(&format!("the example on line {}", source.line_of(example.span)), example.input.as_bytes(), options)
    {
        let answer = case?.answer()?;
        stats.absorb(&answer.stats);
        answers.push(answer.text());
    }
    let printed = answers.concat();
    if options.backend != Backend::Reference
        && let Some(reference) = disagreement(spec, &example.input, &answers, options)?
    {
        compare_back_ends(example, &reference.concat(), &printed).map_err(|fault| fault.in_spec(source))?;
    }
    let Some((line, expected, found)) = first_difference(&example.output, &printed) else { return Ok(()) };
    let (expected, found) = (quoted(expected), quoted(found));
    let message = format!("the example expects {expected} on line {line} of the output, and the spec gives {found}");
    Err(Diagnostic::error(Code::ExampleFailed, message)
        .label(example.span, "this example")
        .advise("`mazec show` draws the route behind an answer; mend the rules or the example")
        .in_spec(source)
        .into())
}

fn compare_back_ends(example: &Example, reference: &str, printed: &str) -> Result<(), Diagnostic> {
    let Some((line, right, wrong)) = first_difference(reference, printed) else { return Ok(()) };
    let (right, wrong) = (quoted(right), quoted(wrong));
    let message =
        format!("mazec's back ends disagree on line {line} of the output: {wrong}, where the reference gives {right}");
    Err(Diagnostic::error(Code::FaultInMazec, message)
        .label(example.span, "on this example")
        .advise(format!("this is a fault in mazec, not in the spec; `{AVOIDING_FLAG}` avoids it")))
}

fn quoted(line: Option<&str>) -> String {
    line.map_or("nothing".to_string(), |line| format!("`{}`", clip(line, 100)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disagreement_is_blamed_on_mazec_and_names_the_flag() {
        let example = Example { span: Default::default(), input: String::new(), output: String::new() };
        assert!(compare_back_ends(&example, "1\n2\n", "1\n2\n").is_ok());
        let fault = compare_back_ends(&example, "1\n2\n", "1\n3\n").unwrap_err();
        assert!(fault.code() == "fault-in-mazec" && fault.message().contains("line 2"));
        assert!(fault.help().contains("--backend reference"));
    }
}

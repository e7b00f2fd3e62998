//! `mazec test`.

use std::time::Duration;

use super::args::TestArgs;
use super::console::{Console, Ended, Exit, catch_interrupts};
use super::files::{SpecText, spec_paths};
use super::run::stats_text;
use crate::budget::Stop;
use crate::diagnostic::words::{clip, counted};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::Example;
use crate::solve::{Options, Spec, Stats};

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
            console.json(&serde_json::json!({ "file": path.display().to_string(), "examples": examples.len(), "failed": failed - before }))?;
        } else {
            let verdict = if failed > before {
                "FAILED"
            } else if examples.is_empty() {
                "none"
            } else {
                "ok"
            };
            console.line(&format!("{verdict:<6} {} ({})", path.display(), counted(examples.len(), "example")))?;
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
    let mut printed = String::new();
    for case in
        spec.cases(&format!("the example on line {}", source.line_of(example.span)), example.input.as_bytes(), options)
    {
        let answer = case?.answer()?;
        stats.absorb(&answer.stats);
        printed.extend(answer.lines.iter().flat_map(|line| [line, "\n"]));
    }
    let Some((line, expected, found)) = crate::diagnostic::words::first_difference(&example.output, &printed) else {
        return Ok(());
    };
    let quoted = |line: Option<&str>| line.map_or("nothing".to_string(), |line| format!("`{}`", clip(line, 100)));
    let diagnostic = Diagnostic::error(
        Code::ExampleFailed,
        format!(
            "the example expects {} on line {line} of the output, and the spec gives {}",
            quoted(expected),
            quoted(found)
        ),
    );
    Err(diagnostic
        .label(example.span, "this example")
        .advise("`mazec show` draws the route behind an answer; mend the rules or the example")
        .in_spec(source)
        .into())
}

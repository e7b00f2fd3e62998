//! `mazec stress`.

use std::time::Duration;

use super::args::StressArgs;
use super::console::{Console, Ended, Exit};
use super::files::{SpecText, write_whole};
use super::generate::{load, stopped};
use super::json;
use super::screen::style;
use super::watch::catch_interrupts;
use crate::budget::Stop;
use crate::diagnostic::words::{clip, counted};
use crate::options::Options;
use crate::solve::Spec;
use crate::stress::{AVOIDING_FLAG, Culprit, Finding, Generator, Hunt, Solution, Suspect, claims};
use crate::verify::{Tolerance, UNJUDGED};
use crate::view::{Scene, terminal};

pub fn stress(args: &StressArgs, console: &Console) -> Ended {
    // Here the time limit ends the hunt, and is no failure.
    let options = super::args::SearchArgs { time_limit: None, ..args.search.clone() }.options();
    let (spec, pins, params) = load(&SpecText::find(&args.spec, console)?, &args.search.set, &options, console)?;
    catch_interrupts(&options.budget, Duration::from_secs(5));
    let (hints, seed) = (&spec.program.hints, args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)));
    let settings: Vec<(&str, &str)> = params.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    let claims = claims(&spec, |text| Spec::load_with(&spec.program.source.name, text, &settings).ok());
    let only_back_ends = args.program.is_empty() && claims.is_empty() && hints.bisect.is_none();
    let suspect = if args.program.is_empty() {
        Suspect::Claims(claims)
    } else {
        Suspect::Program(Solution { command: args.program.clone(), patience: args.timeout })
    };
    let mut generator = Generator::new(&spec.program, pins, seed, options.budget.clone());
    if only_back_ends {
        // A missing range shows only once a value is drawn.
        generator = generator.and_then(|mut generator| generator.draft(1).map(|_| generator));
    }
    let generator = match generator {
        _ if spec.program.input.is_none() && args.program.is_empty() => None,
        Ok(generator) => Some(generator),
        Err(Stop::Error(error)) if only_back_ends => {
            console.note(&format!("only the examples are tried, because {}", error.message()));
            None
        }
        Err(stop) => return Err(stopped(stop, &spec, console)),
    };
    let mut hunt = Hunt {
        spec: &spec,
        scanning: spec.scanning(&params),
        trusted: Hunt::trusting(&options, &suspect, generator.as_ref()),
        generator,
        tolerance: Tolerance::new(args.tolerance, &spec.program),
        suspect,
        cases: 0,
        skipped: 0,
        unjudged: Default::default(),
        most_cells: 0,
        answers: Default::default(),
    };
    let finding = hunt
        .run(args.search.time_limit.unwrap_or(Duration::from_secs(10)))
        .map_err(|stop| stopped(stop, &spec, console))?;
    let Some(finding) = finding else {
        if hunt.cases == 0 {
            console.note("the result is unknown: no case could be answered within the limits, so nothing was tested");
            return Err(Exit::Unknown);
        } else if hunt.unjudged.get() > 0 {
            let runs = counted(hunt.unjudged.get(), "run");
            console.note(&format!("the result is unknown: in {runs} the answer could not be judged, since {UNJUDGED}"));
            return Err(Exit::Unknown);
        } else if console.is_json {
            return console.json(&json::Stress::Passed { cases: hunt.cases, skipped: hunt.skipped, seed });
        }
        let skipped = if hunt.skipped > 0 {
            format!("; {} too hard, and skipped", counted(hunt.skipped, "case"))
        } else {
            String::new()
        };
        let grids =
            if hunt.most_cells > 0 { format!(" of up to {}", counted(hunt.most_cells, "cell")) } else { String::new() };
        return console.line(&format!(
            "no fault found in {}{grids}, with {}{skipped} (seed {seed})",
            counted(hunt.cases, "case"),
            counted(hunt.answers.len().max(1), "different answer")
        ));
    };
    report(&finding, &spec, &hunt.trusted, seed, console)?;
    args.output.as_deref().map_or(Ok(()), |path| write_whole(path, finding.input.as_bytes(), console))?;
    console.flush().and(Err(Exit::Error))
}

fn report(finding: &Finding, spec: &Spec, options: &Options, seed: u64, console: &Console) -> Ended {
    let source = &spec.program.source;
    let quoted_line = |span| {
        let rule = source.text[source.line_around(span)].split("//").next().unwrap_or("").trim();
        format!("`{}` (line {})", clip(rule, 100), source.line_of(span))
    };
    let (culprit, right, wrong) = match finding.culprit {
        Culprit::Program => ("the program".to_string(), "the spec says", "the program says"),
        Culprit::Claim(span) => (quoted_line(span), "without the rule", "with it"),
        Culprit::Bisect(span) => (quoted_line(span), "trying every value", "by halving"),
        Culprit::Mazec => {
            let culprit = format!("mazec itself (not the spec; `{AVOIDING_FLAG}` avoids the fault)");
            (culprit, "the reference back end says", "another says")
        }
    };
    let verdict = format!("{culprit} {}", finding.fault);
    if console.is_json {
        return console.json(&json::Stress::Failed {
            fault: &verdict,
            input: &finding.input,
            expected: &finding.expected,
            found: &clip(&finding.found, 10_000),
            reason: finding.reason.as_deref(),
            seed,
        });
    }
    let shown = |text: &str| {
        if text.trim().is_empty() {
            "(nothing)".to_string()
        } else {
            clip(&text.lines().take(20).collect::<Vec<_>>().join("\n"), 1000)
        }
    };
    console.line(&format!(
        "{verdict} on this input (seed {seed}):\n\n{}\n{right}:\n{}\n\n{wrong}:\n{}",
        finding.input,
        shown(&finding.expected),
        shown(&finding.found)
    ))?;
    if let Some(reason) = &finding.reason {
        console.line(&format!("\nwrong in case {}: {reason}", finding.case))?;
    }
    if !finding.errors.trim().is_empty() {
        console.line(&format!("\nand on standard error:\n{}", shown(&finding.errors)))?;
    }
    if spec.program.rules.moves.is_empty() {
        return Ok(());
    }
    let case = spec.cases("the input", finding.input.as_bytes(), options).nth(finding.case - 1).and_then(Result::ok);
    let proof = case.and_then(|case| {
        case.with_solver(|solver| terminal::still(&Scene::solved(solver)?, style(console, None))).ok()
    });
    proof.map_or(Ok(()), |lines| console.write(&format!("\nin case {}: {}\n", finding.case, lines.join("\n"))))
}

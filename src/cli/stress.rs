//! `mazec gen` and `mazec stress`.

use std::time::Duration;

use super::args::{GenArgs, StressArgs, int_range};
use super::console::{Console, Ended, Exit, catch_interrupts};
use super::files::{SpecText, write_whole};
use super::json;
use super::screen::style;
use crate::budget::{Budget, Limit, Stop};
use crate::diagnostic::words::{clip, counted};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Form, Item};
use crate::options::Hint;
use crate::options::Options;
use crate::solve::Spec;
use crate::stress::{AVOIDING_FLAG, Culprit, Finding, Generator, Hunt, Solution, Suspect, Tolerance};
use crate::view::{Scene, terminal};

type Params = Vec<(String, String)>;
type Pins = Vec<(String, (i64, i64))>;

/// How many cases may be drawn, for each one wanted, in the search for those that meet `--where`.
const MOST_DRAWS: usize = 20_000;

fn names_in(form: &Form, name: &str) -> bool {
    form.contains(&|part| part.fields().iter().any(|field| field.name == name))
}

/// `--set` pins a value that the input has, or else replaces a `param`.
fn load(
    text: &SpecText,
    settings: &[(String, String)],
    options: &Options,
    console: &Console,
) -> Result<(Spec, Pins, Params), Exit> {
    let plain = text.load_quietly(&[]).ok();
    let items =
        || plain.iter().flat_map(|spec| &spec.program.input).flat_map(|input| input.header.iter().chain(&input.case));
    let is_read = |name: &str| {
        items().any(|item| matches!(item, Item::Field(_, field) if field.name == name || names_in(&field.form, name)))
    };
    let (pinned, params): (Vec<_>, Vec<_>) = settings.iter().cloned().partition(|(name, _)| is_read(name));
    let pin = |(name, value): (String, String)| match int_range(&value)
        .or_else(|| value.parse().ok().map(|number| (number, number)))
    {
        Some((low, high)) if low <= high => Ok((name, (low, high))),
        _ => Err(console.usage(&format!("`--set {name}={value}`: give a number, or a range such as 2..5"))),
    };
    Ok((text.load(&params, options, console)?, pinned.into_iter().map(pin).collect::<Result<_, _>>()?, params))
}

fn stopped(stop: Stop, spec: &Spec, console: &Console) -> Exit {
    console.stopped(
        &if let Stop::Error(error) = stop { error.in_spec(&spec.program.source).into() } else { stop },
        "the result",
    )
}

pub fn generate(args: &GenArgs, console: &Console) -> Ended {
    let text = SpecText::find(&args.spec, console)?;
    let ((spec, pins, params), seed) = (
        load(&text, &args.set, &Options::default(), console)?,
        args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)),
    );
    // The condition is asked as one more output, so that it can use everything that an output can.
    let judge = args
        .condition
        .as_ref()
        .map(|condition| text.with_line(&format!("output not not ({condition})")).load_quietly(&params));
    let judge = judge
        .transpose()
        .map_err(|errors| errors.iter().filter(|error| error.is_error()).for_each(|error| console.report(error)))
        .map_err(|()| Exit::Usage)?;
    let options = Options::default().budget(Budget::default().states(args.max_states));
    catch_interrupts(&options.budget, Duration::from_millis(200));
    let mut generator = Generator::new(&spec.program, pins, seed, options.budget.clone())
        .map_err(|stop| stopped(stop, &spec, console))?;
    let wanted = args.cases.unwrap_or(1);
    if wanted != 1 && !generator.takes_many_cases() {
        return Err(console.usage("this spec's input does not leave the number of cases open; to choose it, read them in `cases counted { … }`"));
    }
    let mut choose = || -> Result<String, Stop> {
        generator.size = (args.size as i64 - 1).max(0);
        let (mut draft, mut kept) = (generator.draft(1)?, Vec::new());
        let draws = if args.hardest { 200 + 20 * wanted } else { wanted };
        for attempt in 0..MOST_DRAWS.saturating_mul(wanted.max(1)) {
            if kept.len() >= draws {
                break;
            } else if !generator.takes_many_cases() {
                draft = generator.draft(1)?;
            } else {
                draft.cases = vec![generator.another_case(&draft)?];
            }
            let text = draft.text(&spec.program);
            let solve = |spec: &Spec| spec.case(&text, &options).and_then(|case| case.answer());
            let effort = match judge.as_ref().map(solve).or_else(|| args.hardest.then(|| solve(&spec))) {
                Some(Ok(answer)) if judge.is_none() || answer.lines.last().is_some_and(|line| line == "true") => {
                    answer.stats.states
                }
                Some(Err(stop @ Stop::Limit(Limit::Interrupted))) => return Err(stop),
                Some(_) => continue,
                // Left to chance, most mazes of some kinds have no route and of others all do; so take turns.
                None if attempt % 16 < 15
                    && wanted > 1
                    && wanted <= 5000
                    && !is_turn(&spec, &text, kept.len().is_multiple_of(2)) =>
                {
                    continue;
                }
                None => 0,
            };
            kept.push((std::cmp::Reverse(effort), draft.clone()));
        }
        if kept.len() < wanted {
            let diagnostic = Diagnostic::error(
                Code::CannotGenerate,
                format!("only {} met the condition", counted(kept.len(), "case")),
            );
            return Err(diagnostic.advise("loosen `--where`, or raise `--size` or `--max-states`").into());
        }
        kept.sort_by_key(|(effort, _)| *effort);
        let chosen = kept.into_iter().take(wanted).map(|(_, draft)| draft);
        Ok(chosen
            .reduce(|mut all, next| {
                all.cases.extend(next.cases);
                all
            })
            .unwrap_or(crate::stress::Draft { cases: vec![], ..draft })
            .text(&spec.program))
    };
    let text = choose().map_err(|stop| stopped(stop, &spec, console))?;
    if args.seed.is_none() {
        console.note(&format!("seed {seed}"));
    }
    args.output.as_deref().map_or_else(|| console.write(&text), |path| write_whole(path, text.as_bytes(), console))
}

/// Whether the case has a route just when one is wanted. If that cannot be told quickly, it will do.
fn is_turn(spec: &Spec, text: &str, wants_route: bool) -> bool {
    let options = Options::default().budget(Budget::default().states(20_000));
    let has_route = spec.case(text, &options).and_then(|case| {
        case.with_solver(|solver| crate::eval::Oracle::ask(solver, crate::ir::Program::SOLVABLE, &[]))
    });
    spec.program.rules.goal.is_none()
        || !has_route.is_ok_and(|has_route| has_route != crate::value::Value::Bool(wants_route))
}

pub fn stress(args: &StressArgs, console: &Console) -> Ended {
    // Here the time limit ends the hunt, and is no failure.
    let options = super::args::SearchArgs { time_limit: None, ..args.search.clone() }.options();
    let (spec, pins, params) = load(&SpecText::find(&args.spec, console)?, &args.search.set, &options, console)?;
    catch_interrupts(&options.budget, Duration::from_secs(5));
    let (hints, seed) = (&spec.program.hints, args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)));
    let claims = [
        (Hint::When, hints.prune_when.first()),
        (Hint::Dominated, hints.ranks.first().map(|rank| &rank.measure)),
        (Hint::Estimate, hints.estimate.as_ref()),
    ];
    let claims: Vec<_> = claims.into_iter().filter_map(|(rule, expr)| Some((rule, expr?.span))).collect();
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
    if !finding.errors.trim().is_empty() {
        console.line(&format!("\nand on standard error:\n{}", shown(&finding.errors)))?;
    }
    if spec.program.rules.moves.is_empty() {
        return Ok(());
    }
    let case = spec.cases("the input", finding.input.as_bytes(), options).nth(finding.case - 1).and_then(Result::ok);
    let proof = case.and_then(|case| {
        case.with_solver(|solver| Ok(terminal::still(&Scene::solved(solver)?, style(console, None)))).ok()
    });
    proof.map_or(Ok(()), |lines| console.write(&format!("\nin case {}: {}\n", finding.case, lines.join("\n"))))
}

//! `mazec gen`.

use std::path::Path;
use std::time::Duration;

use super::args::{GenArgs, int_range};
use super::console::{Console, Ended, Exit};
use super::files::{SpecText, cannot, write_whole};
use super::watch::catch_interrupts;
use crate::budget::{Budget, Limit, Stop};
use crate::diagnostic::words::counted;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::Rigour;
use crate::ir::{Form, Item};
use crate::options::Options;
use crate::solve::Spec;
use crate::stress::{Generator, Test, TestSet};

type Params = Vec<(String, String)>;
type Pins = Vec<(String, (i64, i64))>;

/// How many cases may be drawn, for each one wanted, in the search for those that meet `--where`.
const MOST_DRAWS: usize = 20_000;

fn names_in(form: &Form, name: &str) -> bool {
    form.contains(&|part| part.fields().iter().any(|field| field.name == name))
}

/// `--set` pins a value that the input has, or else replaces a `param`.
pub fn load(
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

pub fn stopped(stop: Stop, spec: &Spec, console: &Console) -> Exit {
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
    let budget = args.time_limit.into_iter().fold(Budget::default().states(args.max_states), Budget::time);
    let options = Options::default().budget(args.memory_limit.into_iter().fold(budget, Budget::memory));
    catch_interrupts(&options.budget, Duration::from_millis(200));
    let mut generator = Generator::new(&spec.program, pins, seed, options.budget.clone())
        .map_err(|stop| stopped(stop, &spec, console))?;
    let wanted = args.cases.unwrap_or(1);
    if wanted != 1 && !generator.takes_many_cases() {
        return Err(console.usage("this spec's input does not leave the number of cases open; to choose it, read them in `cases counted { … }`"));
    }
    let tell_the_seed = || {
        if args.seed.is_none() {
            console.note(&format!("seed {seed}"));
        }
    };
    let is_folder = |path: &&Path| {
        args.tests.is_some() || path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
    };
    if let Some(folder) = args.output.as_deref().filter(is_folder) {
        let rigour = if generator.has_pins() { Rigour::Pinned } else { Rigour::Validating };
        let options = Options { rigour, ..options.clone() };
        let size = args.size.map(|size| i64::from(size) - 1);
        let set = TestSet::new(&spec, generator, &options, args.cases.unwrap_or(3), size);
        tell_the_seed();
        return write_tests(set, &spec, folder, args, console);
    }
    let mut choose = || -> Result<String, Stop> {
        generator.size = i64::from(args.size.unwrap_or(10)) - 1;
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
                Some(Err(stop @ Stop::Limit(Limit::Interrupted | Limit::Time))) => return Err(stop),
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
    tell_the_seed();
    args.output.as_deref().map_or_else(|| console.write(&text), |path| write_whole(path, text.as_bytes(), console))
}

fn write_tests(mut set: TestSet, spec: &Spec, folder: &Path, args: &GenArgs, console: &Console) -> Ended {
    if args.condition.is_some() || args.hardest {
        return Err(console.usage("a set of tests is a mix, so it takes neither `--where` nor `--hardest`"));
    }
    let count = usize::from(args.tests.unwrap_or(20));
    let width = count.to_string().len().max(2);
    let path_of = |number: usize, extension: &str| folder.join(format!("{number:0width$}.{extension}"));
    let mut paths = (1..=count).flat_map(|number| [path_of(number, "in"), path_of(number, "ans")]);
    if let Some(taken) = paths.find(|path| path.exists()) {
        let error = Diagnostic::error(Code::File, format!("{} is there already", taken.display()));
        return Err(console.fail(&error.advise("remove the old tests, or name another folder")));
    }
    let mut written = 0;
    for kind in set.kinds(count) {
        let test = set.make(kind).map_err(|stop| {
            let exit = stopped(stop, spec, console);
            if exit == Exit::Unknown {
                console.note(&format!(
                    "{} written; a lower `--size` or `--max-states` makes them sooner",
                    counted(written, "test")
                ));
            }
            exit
        })?;
        let Some(Test { about, input, answer }) = test else { continue };
        written += 1;
        std::fs::create_dir_all(folder).map_err(|error| console.fail(&cannot("create", folder, &error)))?;
        write_whole(&path_of(written, "ans"), answer.as_bytes(), console)?;
        write_whole(&path_of(written, "in"), input.as_bytes(), console)?;
        console.line(&format!("{}  {about}", path_of(written, "in").display()))?;
        console.flush()?;
    }
    if written < count {
        console.note(&format!("only {} turned up that differ and can be answered", counted(written, "test")));
    }
    Ok(())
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

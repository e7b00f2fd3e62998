//! `mazec check`.

use std::path::Path;

use super::args::CheckArgs;
use super::authoring::saved_alike;
use super::console::{Console, Ended};
use super::files::{Input, KeptInput, SpecText, read_spec_file, spec_paths, write_whole};
use crate::diagnostic::Source;
use crate::diagnostic::words::{counted, printable};
use crate::input::Rigour;
use crate::options::Options;
use crate::solve::{Adviser, Spec};

/// Repairs are made one at a time, and each checks the spec anew.
const MOST_REPAIRS: usize = 500;

pub fn check(args: &CheckArgs, console: &Console) -> Ended {
    let paths = spec_paths(&args.specs, console)?;
    let options =
        Options { rigour: if args.strict { Rigour::Strict } else { Rigour::Validating }, ..Options::default() };
    // A pipe can be read only once, and there may be several specs.
    let mut piped: Option<KeptInput> = None;
    let mut check_one = |path: &Path| {
        if args.fix && path.is_file() {
            fix(path, &args.set, console)?;
        }
        let spec = SpecText::find(path, console)?.load(&args.set, &options, console)?;
        if args.input.is_empty() {
            Adviser::without_input(&spec.program).iter().for_each(|advice| console.report(advice));
            return Ok(String::new());
        }
        let input = Input::of(&spec, &args.input, console)?;
        let name = input.name();
        let files = match &mut piped {
            Some(kept) => kept.files(),
            None if input.may_block && paths.len() > 1 => piped.insert(input.keep(console)?).files(),
            None => input.files,
        };
        let mut cases = spec.cases_in(files, &options);
        let adviser = Adviser::new(&spec.program);
        let mut advice = Vec::new();
        let count = cases.by_ref().try_fold(0, |count, case| {
            advice.extend(adviser.advise(&case?.instance));
            Ok(count + 1)
        });
        cases.take_remarks().iter().chain(&advice).for_each(|remark| console.report(remark));
        Ok(format!(
            ", nor in the {} of {}",
            counted(count.map_err(|stop| console.stopped(&stop, "the input's validity"))?, "case"),
            name
        ))
    };
    let results: Vec<_> = paths.iter().map(|path| check_one(path)).collect();
    let input = results.into_iter().collect::<Result<Vec<String>, _>>()?.pop().unwrap_or_default();
    if !console.is_json && console.is_terminal() {
        console.line(&format!("no errors in {}{input}", counted(paths.len(), "spec")))?;
    }
    Ok(())
}

/// Applies the repairs that are offered, and replaces the file in one step.
fn fix(path: &Path, settings: &[(String, String)], console: &Console) -> Ended {
    let (file, name) = (read_spec_file(path).map_err(|error| console.fail(&error))?, path.display().to_string());
    let (mut source, mut made) = (Source::new(&name, &file.text), Vec::new());
    while made.len() < MOST_REPAIRS {
        let diagnostics = Spec::examine(&source, settings).diagnostics;
        let Some((error, repair)) = diagnostics.iter().find_map(|error| Some((error, error.repair()?))) else { break };
        made.push(format!("{name}:{}: repaired: {}", source.line_of(repair.span), error.message()));
        source = Source::new(&name, &repair.applied_to(&source.text));
    }
    if made.is_empty() {
        return Ok(());
    }
    write_whole(path, &saved_alike(&file, &source.text, path, console)?, console)?;
    made.iter().for_each(|line| console.note(&printable(line)));
    Ok(())
}

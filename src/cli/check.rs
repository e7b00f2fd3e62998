//! `mazec check`.

use super::args::CheckArgs;
use super::console::{Console, Ended};
use super::files::{Input, KeptInput, SpecText, spec_paths};
use crate::diagnostic::words::counted;
use crate::input::Rigour;
use crate::options::Options;
use crate::solve::Adviser;

pub fn check(args: &CheckArgs, console: &Console) -> Ended {
    let paths = spec_paths(&args.specs, console)?;
    let options =
        Options { rigour: if args.strict { Rigour::Strict } else { Rigour::Validating }, ..Options::default() };
    // A pipe can be read only once, and there may be several specs.
    let mut piped: Option<KeptInput> = None;
    let mut check_one = |path| {
        let spec = SpecText::find(path, console)?.load(&args.set, &options, console)?;
        if args.input.is_empty() {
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

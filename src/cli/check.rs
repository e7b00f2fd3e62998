//! `mazec check`.

use std::io::Read;

use super::args::CheckArgs;
use super::console::{Console, Ended};
use super::files::{Input, SpecText, cannot, spec_paths};
use crate::diagnostic::words::counted;
use crate::input::Rigour;
use crate::options::Options;
use crate::solve::Adviser;

pub fn check(args: &CheckArgs, console: &Console) -> Ended {
    let paths = spec_paths(&args.specs, console)?;
    let options =
        Options { rigour: if args.strict { Rigour::Strict } else { Rigour::Validating }, ..Options::default() };
    // A pipe can be read only once, and there may be several specs.
    let mut piped: Option<Vec<u8>> = None;
    let mut check_one = |path| {
        let spec = SpecText::find(path, console)?.load(&args.set, &options, console)?;
        let Some(file) = &args.input else { return Ok(String::new()) };
        let mut input = Input::of(&spec, Some(file), console)?;
        if input.may_block && paths.len() > 1 {
            let bytes = piped.get_or_insert_default();
            input.source.read_to_end(bytes).map_err(|error| console.fail(&cannot("read", file, &error)))?;
            input.source = Box::new(std::io::Cursor::new(bytes.clone()));
        }
        let mut cases = spec.cases(&input.name, input.source, &options);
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
            input.name
        ))
    };
    let results: Vec<_> = paths.iter().map(|path| check_one(path)).collect();
    let input = results.into_iter().collect::<Result<Vec<String>, _>>()?.pop().unwrap_or_default();
    if !console.is_json && console.is_terminal() {
        console.line(&format!("no errors in {}{input}", counted(paths.len(), "spec")))?;
    }
    Ok(())
}

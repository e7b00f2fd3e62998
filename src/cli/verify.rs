//! `mazec verify`.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use super::args::VerifyArgs;
use super::console::{Console, Ended, Exit};
use super::files::{Input, SpecText, cannot};
use super::json;
use super::watch::catch_interrupts;
use crate::input::Decoded;
use crate::verify::{Tolerance, UNJUDGED, Verdict, judge};

pub fn verify(args: &VerifyArgs, console: &Console) -> Ended {
    let options = args.search.options();
    catch_interrupts(&options.budget, Duration::from_millis(500));
    let spec = SpecText::find(&args.spec, console)?.load(&args.search.set, &options, console)?;
    let Some((answer, inputs)) = args.files.split_last() else { return Err(console.usage("give the answer's file")) };
    let is_piped = |path: &Path| path == Path::new("-");
    if spec.program.input.is_some() && inputs.is_empty() {
        return Err(console.usage("this spec reads input, so give that file and then the answer's"));
    } else if is_piped(answer) && inputs.iter().any(|input| is_piped(input)) {
        return Err(console.usage("only one of the input and the answer can be `-`"));
    }
    let mut bytes = Vec::new();
    let read = match is_piped(answer) {
        true => std::io::stdin().read_to_end(&mut bytes),
        false => std::fs::File::open(answer).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.map_err(|error| console.fail(&cannot("read", answer, &error)))?;
    let mut cases = spec.cases_in(Input::of(&spec, inputs, console)?.files, &options);
    let solved = cases.by_ref().map(|case| case.and_then(|case| Ok((case.clone(), case.answer()?.text()))));
    let verdict = judge(solved, &Decoded::new(bytes).text, Tolerance::new(args.tolerance, &spec.program));
    let remarks = cases.take_remarks();
    remarks.iter().for_each(|remark| console.report(remark));
    let (status, case, reason, ended) = match verdict.map_err(|stop| console.stopped(&stop, "the verdict"))? {
        Verdict::Right => ("right", None, None, Ok(())),
        Verdict::Wrong { case, reason } => ("wrong", Some(case), Some(reason), Err(Exit::Error)),
        Verdict::Unjudged { case } => ("unjudged", Some(case), Some(UNJUDGED.to_string()), Err(Exit::Unknown)),
    };
    match case.zip(reason.as_ref()) {
        _ if console.is_json => console.json(&json::Verify { status, case, reason })?,
        None => console.line(status)?,
        Some((case, reason)) if ended == Err(Exit::Error) => {
            console.line(&format!("wrong in case {case}: {reason}"))?
        }
        Some((case, reason)) => console.line(&format!("the answer to case {case} cannot be judged: {reason}"))?,
    }
    console.flush().and(ended)
}

//! `mazec explain`.

use super::args::CaseArgs;
use super::console::{Console, Ended};
use super::files::{SpecText, chosen_case};
use crate::solve::Explanation;

pub fn explain(args: &CaseArgs, console: &Console) -> Ended {
    let options = args.search.options();
    let spec = SpecText::find(&args.spec, console)?.load(&args.search.set, &options, console)?;
    let case = chosen_case(&spec, args, &options, console)?;
    let explanations =
        crate::solve::explain(&case.instance, &options).map_err(|stop| console.stopped(&stop, "the plan"))?;
    if explanations.is_empty() && !console.is_json {
        return console.line("the outputs ask no question, so nothing is searched");
    }
    for (index, explanation) in explanations.iter().enumerate() {
        if console.is_json {
            console.json(explanation)?;
            continue;
        }
        if index > 0 {
            console.line("")?;
        }
        console.line(&explanation.question)?;
        for (heading, text) in rows(explanation) {
            console.line(&format!("  {heading:<9} {text}"))?;
        }
    }
    Ok(())
}

fn rows(explanation: &Explanation) -> Vec<(&'static str, String)> {
    let mut rows =
        vec![("state", explanation.state.clone()), ("size", explanation.size.clone()), ("t", explanation.t.clone())];
    rows.extend(explanation.cost.clone().map(|kept| ("cost", kept)));
    rows.extend(explanation.moves.clone().map(|kept| ("moves", kept)));
    rows.extend([
        ("method", explanation.method.to_string()),
        ("engine", explanation.engine.clone()),
        ("", format!("because {}", explanation.engine_reason)),
        ("back end", explanation.backend.clone()),
        ("", format!("because {}", explanation.backend_reason)),
    ]);
    rows.extend(explanation.ruled_out.iter().map(|cause| ("ruled out", cause.clone())));
    rows.push(("rules", explanation.rules.clone()));
    rows
}

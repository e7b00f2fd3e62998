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
    for (index, Explanation { question, facts }) in explanations.iter().enumerate() {
        if console.is_json {
            let facts = facts.iter().map(|(heading, text)| (heading.replace(' ', ""), text.as_str().into()));
            console.json(
                &[("question".to_string(), question.as_str().into())]
                    .into_iter()
                    .chain(facts)
                    .collect::<serde_json::Map<_, _>>()
                    .into(),
            )?;
        } else {
            console.line(&format!("{}{question}", if index > 0 { "\n" } else { "" }))?;
            facts.iter().try_for_each(|(heading, text)| console.line(&format!("  {heading:<9} {text}")))?;
        }
    }
    Ok(())
}

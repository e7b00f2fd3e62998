//! Holds what a search printed against the reference back end, so that a fault in mazec is never blamed on anyone else.

use crate::budget::{Limit, Stop};
use crate::options::{Backend, Hint, Options, Switch};
use crate::solve::Spec;

/// The reference is slow, so it is given this many states, and this much effort, for each input.
const MOST_STATES: u64 = 300_000;
const MOST_EFFORT: u64 = 20_000;

/// The flag with which a user steps round a fault in any other back end.
pub const AVOIDING_FLAG: &str = "--backend reference";

/// What the reference back end prints for each case, if that is not `found` and mazec is to blame.
pub fn disagreement(
    spec: &Spec,
    input: &str,
    found: &[String],
    options: &Options,
) -> Result<Option<Vec<String>>, Stop> {
    let on_reference =
        |options: &Options| answers(spec, input, &Options { backend: Backend::Reference, ..options.clone() });
    let Some(right) = on_reference(options)?.filter(|right| right != found) else { return Ok(None) };
    let hints = &spec.program.hints;
    if hints.ranks.is_empty() && hints.estimate.is_none() {
        return Ok(Some(right));
    }
    // What a false hint does to an answer depends on the order of the search.
    let mut unhinted = options.clone();
    unhinted.switched_off.extend(Hint::ALL.map(Switch::Hint));
    Ok(match (on_reference(&unhinted)?, answers(spec, input, &unhinted)?) {
        (Some(reference), Some(other)) if reference != other => Some(right),
        _ => None,
    })
}

/// `None` if a case fails, or needs more than its share of work.
fn answers(spec: &Spec, input: &str, options: &Options) -> Result<Option<Vec<String>>, Stop> {
    let states = MOST_STATES.min(options.budget.state_limit());
    let options = Options { budget: options.budget.clone().states(states).effort(MOST_EFFORT), ..options.clone() };
    let mut answers = Vec::new();
    for case in spec.cases("the input", input.as_bytes(), &options) {
        match case.and_then(|case| case.answer()) {
            Ok(answer) => answers.push(answer.text()),
            Err(interrupted @ Stop::Limit(Limit::Interrupted)) => return Err(interrupted),
            Err(_) => return Ok(None),
        }
    }
    Ok(Some(answers))
}

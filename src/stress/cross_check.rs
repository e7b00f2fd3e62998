//! Holds what a search printed against the reference back end, so that a fault in mazec is never blamed on anyone else.

use crate::budget::{Limit, Stop};
use crate::options::{Backend, Options};
use crate::solve::Spec;

/// The reference is slow, so it is given this many states, and this much effort, for each input.
const MOST_STATES: u64 = 300_000;
const MOST_EFFORT: u64 = 20_000;

/// The flag with which a user steps round a fault in any other back end.
pub const AVOIDING_FLAG: &str = "--backend reference";

/// What the reference back end prints for each case. `None` if it fails, or needs more than its share of work.
pub fn reference_answers(spec: &Spec, input: &str, options: &Options) -> Result<Option<Vec<String>>, Stop> {
    let states = MOST_STATES.min(options.budget.state_limit());
    let budget = options.budget.clone().states(states).effort(MOST_EFFORT);
    let options = Options { backend: Backend::Reference, budget, ..options.clone() };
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

//! Pruning rules. The built-in ones use the same trait as any other.

mod distance;
mod parity;
mod room;

pub use distance::Distance;
pub use parity::{Parity, odd_cycle};
pub use room::Room;

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::graph::{Facts, StateView};

/// A prepared rule: says whether a state can be dropped.
pub type Cut = Box<dyn FnMut(&StateView<'_>) -> bool>;

/// A rule that drops states from which no route leads to the goal.
pub trait Prune: Send + Sync {
    /// The name under which its cuts are counted.
    fn name(&self) -> &str;

    /// Gets ready for one search, or refuses with the reason. A refusal ends the run as an error.
    fn prepare(&self, facts: &Arc<Facts>) -> Result<Cut, Diagnostic>;
}

/// The rules of one search, each with how many states it has cut.
#[derive(Default)]
pub struct Cuts(pub Vec<(String, Cut, u64)>);

impl Cuts {
    /// Which rule cuts the state, if any does.
    #[inline]
    pub fn cut(&mut self, state: &StateView) -> Option<&str> {
        self.0.iter_mut().find_map(|(name, cut, count)| {
            cut(state).then(|| {
                *count += 1;
                name.as_str()
            })
        })
    }

    pub fn counts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(name, _, count)| (name.as_str(), *count))
    }
}

fn cuts_nothing() -> Result<Cut, Diagnostic> {
    Ok(Box::new(|_| false))
}

fn time_left(facts: &Facts, state: &StateView) -> Option<i64> {
    Some(facts.latest?.saturating_sub(state.time?))
}

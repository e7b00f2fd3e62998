//! The uses of clocks that earlier cases had, each with all that it was worked out from.

use std::sync::{Mutex, PoisonError};

use super::ClockUse;
use crate::eval::Instance;
use crate::ir::ConstId;
use crate::value::{Set, Shape, Value};

/// Past this many, cases are taken to differ too much for more to be of use.
const MOST_KEPT: usize = 24;

/// Something that the analysis learnt of a case.
#[derive(PartialEq)]
pub enum Fact {
    Shape(Option<Shape>),
    Value(ConstId, Value),
    IsOnGrid(ConstId, bool),
    /// It is too large to be worth comparing, or has no name.
    Unrepeatable,
}

impl Fact {
    fn holds(&self, instance: &Instance) -> bool {
        match self {
            Fact::Shape(shape) => instance.shape().ok() == *shape,
            Fact::Value(id, value) => instance.available(*id) == Some(value),
            Fact::IsOnGrid(id, was) => instance.available(*id).is_some_and(|set| is_on_grid(set) == *was),
            Fact::Unrepeatable => false,
        }
    }
}

pub fn is_on_grid(set: &Value) -> bool {
    matches!(set.set(), Some(Set::Cells(_)))
}

/// The clock, and the addresses of the expressions that were looked at.
pub type Key = Vec<usize>;

#[derive(Default)]
pub struct Memo(Mutex<Vec<(Key, Vec<Fact>, ClockUse)>>);

impl Memo {
    pub fn recall(&self, key: &Key, instance: &Instance) -> Option<ClockUse> {
        let entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut fitting = entries
            .iter()
            .filter(|(own, facts, _)| own.iter().eq(key) && facts.iter().all(|fact| fact.holds(instance)));
        fitting.next().map(|(.., used)| used.clone())
    }

    pub fn remember(&self, key: Key, facts: Vec<Fact>, used: &ClockUse) {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.len() < MOST_KEPT && !facts.contains(&Fact::Unrepeatable) {
            entries.push((key, facts, used.clone()));
        }
    }
}

//! The uses of clocks that earlier cases had, each with all that it was worked out from.

use std::sync::OnceLock;

use super::{Analysis, ClockUse, Readers};
use crate::eval::Instance;
use crate::ir::{Clock, ConstId, Expr, Kind, Needs, Rules};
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
            Fact::Value(id, value) => match (instance.available(*id), value) {
                (Some(Value::Int(number)), Value::Int(wanted)) => number == wanted,
                (found, _) => found.is_some_and(|found| found.is_same_object(value) || found == value),
            },
            Fact::IsOnGrid(id, was) => instance.available(*id).is_some_and(|set| is_on_grid(set) == *was),
            Fact::Unrepeatable => false,
        }
    }
}

fn is_on_grid(set: &Value) -> bool {
    matches!(set.set(), Some(Set::Cells(_)))
}

/// The clock, and what was looked at, with expressions by their addresses.
#[derive(Clone, Copy, PartialEq)]
pub struct Key {
    clock: Clock,
    goal: usize,
    subject: usize,
    prunes_when: bool,
}

impl Key {
    pub fn new(clock: Clock, Readers { goal, subject, prunes_when }: Readers) -> Self {
        let address = |expr: Option<&Expr>| expr.map_or(0, |expr| std::ptr::from_ref(expr) as usize);
        Key { clock, goal: address(goal), subject: address(subject), prunes_when }
    }
}

struct Entry {
    key: Key,
    facts: Vec<Fact>,
    used: ClockUse,
}

#[derive(Default)]
pub struct Memo {
    step_needs: OnceLock<Needs>,
    /// They are filled from the first on and never change, so they are read with no lock.
    entries: [OnceLock<Entry>; MOST_KEPT],
}

impl Memo {
    pub fn step_needs(&self, rules: &Rules) -> Needs {
        *self.step_needs.get_or_init(|| rules.needs())
    }

    pub fn recall(&self, key: Key, instance: &Instance) -> Option<&ClockUse> {
        let fits = |entry: &&Entry| entry.key == key && entry.facts.iter().all(|fact| fact.holds(instance));
        self.entries.iter().map_while(OnceLock::get).find(fits).map(|entry| &entry.used)
    }

    pub fn remember(&self, key: Key, all: Vec<Fact>, used: &ClockUse) {
        let Some(free) = self.entries.iter().find(|entry| entry.get().is_none()) else { return };
        if all.contains(&Fact::Unrepeatable) {
            return;
        }
        let mut facts = Vec::new();
        for fact in all {
            if !facts.contains(&fact) {
                facts.push(fact);
            }
        }
        free.get_or_init(|| Entry { key, facts, used: used.clone() });
    }
}

/// The case is seen only through these.
impl Analysis<'_> {
    pub(super) fn shape(&mut self) -> Option<Shape> {
        let shape = self.instance.shape().ok();
        self.facts.push(Fact::Shape(shape));
        shape
    }

    pub(super) fn fixed(&mut self, expr: &Expr) -> Option<Value> {
        let value = self.instance.fixed(expr).ok();
        match (&expr.kind, &value) {
            (Kind::Lit(_), _) => {}
            (Kind::Const(id), Some(value)) if value.size() <= 64 => self.facts.push(Fact::Value(*id, value.clone())),
            _ => self.facts.push(Fact::Unrepeatable),
        }
        value
    }

    pub(super) fn is_on_grid(&mut self, set: &Expr) -> bool {
        if let Kind::Const(id) = set.kind
            && let Ok(value) = self.instance.constant(id)
        {
            self.facts.push(Fact::IsOnGrid(id, is_on_grid(value)));
            return is_on_grid(value);
        }
        set.is_fixed() && self.fixed(set).is_some_and(|set| is_on_grid(&set))
    }
}

//! The built-in pruning rules. The checker, the planner, the command line and the editor read one table.

mod distance;
mod parity;
mod room;

use std::sync::Arc;

pub use parity::Parity;

use crate::diagnostic::Diagnostic;
use crate::graph::{Cut, Facts, StateView};
use crate::ir::{RuleId, Rules};
use crate::value::Cell;

/// The `bitboard` shortcut has the first three built in, and knows them by their places here.
static RULES: &[&Rule] = &[&distance::RULE, &parity::RULE, &room::RULE];

pub const DISTANCE: RuleId = RuleId(0);
pub const PARITY: RuleId = RuleId(1);
pub const ROOM: RuleId = RuleId(2);

pub fn get(id: RuleId) -> &'static Rule {
    RULES[id.0]
}

pub fn all() -> impl Iterator<Item = RuleId> {
    (0..RULES.len()).map(RuleId)
}

pub fn names() -> Vec<&'static str> {
    RULES.iter().map(|rule| rule.prune.name()).collect()
}

pub fn named(name: &str) -> Option<RuleId> {
    all().find(|&id| get(id).prune.name() == name)
}

/// A rule that drops states from which no route leads to the goal.
pub trait Prune: Send + Sync {
    /// The name under which its cuts are counted.
    fn name(&self) -> &str;

    /// Gets ready for one search, or refuses with the reason. A refusal ends the run as an error.
    fn prepare(&self, facts: &Arc<Facts>) -> Result<Cut, Diagnostic>;
}

/// A built-in rule. All of them need a walker.
pub struct Rule {
    pub prune: &'static dyn Prune,
    /// What a spec lacks, if it may not declare the rule.
    pub lacks: fn(&Rules) -> Option<Lack>,
    /// It reads the trail, so a search must keep one.
    pub reads_trail: bool,
    /// Whether the compiler adds it unbidden. That is asked only of a search that has a trail or is long.
    pub pays: fn(&Outlook) -> bool,
    /// Why an author who declared it is mistaken about this case, if so. The flag says whether the grid has layers.
    pub objection: fn(&Facts, bool) -> Option<Diagnostic>,
    /// Why it cut a state, in words, given the state's cell and time.
    pub reason: fn(&Facts, Cell, i64) -> String,
}

pub struct Lack {
    pub what: &'static str,
    pub help: &'static str,
}

/// What a search will be like, as far as that decides whether a rule pays.
pub struct Outlook {
    pub has_trail: bool,
    pub is_exact: bool,
    /// It goes through every state, and each holds the whole time up to a distant arrival.
    pub is_long: bool,
    /// It wants the greatest of something.
    pub is_maximising: bool,
}

fn cuts_nothing() -> Result<Cut, Diagnostic> {
    Ok(Box::new(|_| false))
}

fn time_left(facts: &Facts, state: &StateView) -> Option<i64> {
    Some(facts.latest?.saturating_sub(state.time?))
}

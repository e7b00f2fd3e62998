//! `prune distance`: the goal is too far for the time left.

use std::sync::Arc;

use super::{Prune, Rule, time_left};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::counted;
use crate::graph::{Cut, Facts};
use crate::value::Cell;

pub static RULE: Rule = Rule {
    prune: &Distance,
    lacks: |_| None,
    reads_trail: false,
    pays: |search| search.has_trail || search.is_long,
    objection: |_, _| None,
    reason,
};

fn reason(facts: &Facts, cell: Cell, time: i64) -> String {
    match facts.time_to_goal(cell).zip(facts.latest) {
        Some((needed, latest)) => {
            format!("the goal is at least {} away, with {} left", counted(needed, "tick"), latest - time)
        }
        None => "no moves lead from there to the goal".to_string(),
    }
}

struct Distance;

impl Prune for Distance {
    fn name(&self) -> &str {
        "distance"
    }

    fn prepare(&self, facts: &Arc<Facts>) -> Result<Cut, Diagnostic> {
        let facts = facts.clone();
        Ok(Box::new(move |state| {
            let left = time_left(&facts, state).unwrap_or(i64::MAX);
            state.cell.is_some_and(|cell| facts.time_to_goal(cell).is_none_or(|needed| needed > left))
        }))
    }
}

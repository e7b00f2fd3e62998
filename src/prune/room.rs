//! `prune room`: under `no revisits`, the cells that remain cannot lead to the goal or fill the time left.

use std::sync::Arc;

use super::{Lack, Prune, Rule, cuts_nothing, time_left};
use crate::diagnostic::Diagnostic;
use crate::graph::{Cut, Facts};

pub static RULE: Rule = Rule {
    prune: &Room,
    lacks: |rules| rules.no_revisits.is_none().then_some(NO_TRAIL),
    reads_trail: true,
    // The longest route seldom cuts itself off, and the test costs as much as many steps.
    pays: |search| search.has_trail && (search.is_exact || !search.is_maximising),
    objection: |_, _| None,
};

const NO_TRAIL: Lack = Lack {
    what: "`no revisits`",
    help: "cells run out only if they cannot be used again; add `no revisits`, or remove `room`",
};

struct Room;

impl Prune for Room {
    fn name(&self) -> &str {
        "room"
    }

    fn prepare(&self, facts: &Arc<Facts>) -> Result<Cut, Diagnostic> {
        let Some(cells) = &facts.cells else { return cuts_nothing() };
        // A move that stays on its cell fills time without using a cell up.
        let durations = cells
            .links
            .iter()
            .map(|link| link.duration)
            .collect::<Option<Vec<i64>>>()
            .filter(|_| facts.is_exact && !cells.has_stays());
        let longest = durations.as_ref().map(|durations| durations.iter().copied().max().unwrap_or(0));
        let colours = super::parity::parities(cells);
        let alternates =
            durations.is_some_and(|durations| durations.iter().all(|&duration| duration == 1)) && !colours.contains(&3);
        let (facts, mut seen, mut pending) = (facts.clone(), Vec::new(), Vec::new());
        Ok(Box::new(move |state| {
            let (Some(cells), Some(cell), Some((_, trail))) = (&facts.cells, state.cell, state.trail) else {
                return false;
            };
            let here = cells.shape.delta(cell) as usize;
            seen.clear();
            seen.extend_from_slice(trail);
            pending.push(here);
            // How many cells can still be entered: of the other colour, and of this one.
            let (mut counts, mut meets_goal) = ([0i64; 2], cells.goals.has(here));
            while let Some(from) = pending.pop() {
                for to in cells.links_from(from).iter().map(|link| link.to as usize) {
                    if seen[to / 64] >> (to % 64) & 1 == 0 {
                        seen[to / 64] |= 1 << (to % 64);
                        meets_goal |= cells.goals.has(to);
                        counts[usize::from(colours[to] == colours[here])] += 1;
                        pending.push(to);
                    }
                }
            }
            let left = time_left(&facts, state).unwrap_or(0);
            let cannot_fill = longest.is_some_and(|longest| (counts[0] + counts[1]).saturating_mul(longest) < left);
            !meets_goal || cannot_fill || alternates && (counts[0] < left - left / 2 || counts[1] < left / 2)
        }))
    }
}

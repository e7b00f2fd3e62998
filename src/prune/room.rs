//! `prune room`: under `no revisits`, the cells that remain cannot lead to the goal or fill the time left.

use std::sync::Arc;

use super::{Lack, Prune, Rule, cuts_nothing, time_left};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::counted;
use crate::graph::{CellGraph, Cut, Facts, Reach};
use crate::simd::wide;

pub static RULE: Rule = Rule {
    prune: &Room,
    lacks: |rules| rules.no_revisits.is_none().then_some(NO_TRAIL),
    reads_trail: true,
    // The longest route seldom cuts itself off, and the test costs as much as many steps.
    pays: |search| search.has_trail && (search.is_exact || !search.is_maximising),
    objection: |_, _| None,
    reason: |facts, _, time| match facts.latest.filter(|_| facts.is_exact) {
        Some(latest) => {
            format!("the unused cells hold no way to the goal that takes {}", counted(latest - time, "tick"))
        }
        None => "the route has cut itself off from the goal".to_string(),
    },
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
        let mut survey = Survey::new(cells, colours);
        let facts = facts.clone();
        Ok(Box::new(move |state| {
            let (Some(cells), Some(cell), Some((_, trail))) = (&facts.cells, state.cell, state.trail) else {
                return false;
            };
            let here = cells.shape.delta(cell) as usize;
            let left = time_left(&facts, state).unwrap_or(0);
            let is_cramped = |[others, alike]: [i64; 2]| {
                let cannot_fill = longest.is_some_and(|longest| (others + alike).saturating_mul(longest) < left);
                cannot_fill || alternates && (others < left - left / 2 || alike < left / 2)
            };
            wide(
                #[inline(always)]
                || {
                    // Dead ends are far quicker to find than cells that are cut off, and settle most cuts.
                    longest.is_some() && survey.passable_cells(here, trail).is_some_and(is_cramped)
                        || survey.usable_cells(cells, here, trail).is_none_or(is_cramped)
                },
            )
        }))
    }
}

struct Survey {
    colours: Vec<u8>,
    /// On a small grid, with the cells of each colour.
    reach: Option<(Reach, [u128; 4])>,
    seen: Vec<u64>,
    pending: Vec<usize>,
}

impl Survey {
    fn new(cells: &CellGraph, colours: Vec<u8>) -> Self {
        let of_colour = |colour| colours.iter().rev().fold(0, |all: u128, &own| all << 1 | u128::from(own == colour));
        let reach = Reach::new(cells).map(|reach| (reach, [0, 1, 2, 3].map(of_colour)));
        Survey { colours, reach, seen: vec![], pending: vec![] }
    }

    /// As `usable_cells`, but with those that are cut off. `None` unless the grid is small.
    #[inline(always)]
    fn passable_cells(&self, here: usize, trail: &[u64]) -> Option<[i64; 2]> {
        let (reach, coloured) = self.reach.as_ref()?;
        let passable = reach.without_dead_ends(here, !Reach::cells(trail));
        Some(by_colour(passable, coloured[usize::from(self.colours[here])]))
    }

    /// At most how many cells a route can still enter: of the other colour, and of this one. `None` if no goal is left.
    #[inline(always)]
    fn usable_cells(&mut self, cells: &CellGraph, here: usize, trail: &[u64]) -> Option<[i64; 2]> {
        let Survey { colours, reach, seen, pending } = self;
        let mut meets_goal = cells.goals.has(here);
        if let Some((reach, coloured)) = reach {
            let usable = reach.without_dead_ends(here, reach.region(here, trail));
            let alike = coloured[usize::from(colours[here])];
            meets_goal |= usable & reach.goals != 0;
            return meets_goal.then_some(by_colour(usable, alike));
        }
        seen.clear();
        seen.extend_from_slice(trail);
        pending.push(here);
        let mut counts = [0; 2];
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
        meets_goal.then_some(counts)
    }
}

/// How many of the cells are not `alike`, and how many are.
#[inline(always)]
fn by_colour(cells: u128, alike: u128) -> [i64; 2] {
    [(cells & !alike).count_ones().into(), (cells & alike).count_ones().into()]
}

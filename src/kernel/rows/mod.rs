//! Breadth-first search by whole rows, for a small grid and a few phases.
//!
//! Modes take turns, each for a window of many ticks, so that the one at work stays in the cache. That is sound only if
//! walkers never pass to a mode whose turn is over, as when they gather keys; the search gives up where one does.

mod front;
mod lattice;
mod phase;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use front::Front;
use lattice::{Spot, spots_of};
use phase::{Phase, Rules};

use super::{Flood, Halt, Period, Planes};
use crate::search::Meter;
use crate::simd::wide;
use crate::value::CellSet;

/// Finding where the front is costs more than a few steps over too many rows.
const TICKS_BETWEEN_TRIMS: u32 = 8;
const TICKS_BETWEEN_POLLS: u32 = 256;

pub enum Failure {
    /// The modes do not suit this search.
    Tangled,
    Halted(Halt),
}

impl<T: Into<Halt>> From<T> for Failure {
    fn from(halt: T) -> Self {
        Failure::Halted(halt.into())
    }
}

#[derive(Default)]
struct Mode {
    /// How many changes of mode first led here. Modes take their turns in this order.
    depth: Option<usize>,
    phases: Vec<Option<Phase>>,
    /// The walkers that are due to join the front, and when.
    entries: Vec<(i64, Spot)>,
}

struct Search<'a> {
    rules: Rules<'a>,
    period: Period,
    has_one_mode: bool,
    /// A later arrival is too late, or no better than one that was found.
    latest: i64,
    meter: &'a mut Meter,
    /// Counting each front costs a third as much as finding it, so unless a limit needs that, it is done at the end.
    counts_fronts: bool,
    front: Front,
    /// The walkers that have just left the mode at work: when, where, and for which mode.
    leavers: Vec<(i64, Spot, usize)>,
    ticks: u32,
}

pub fn run(
    flood: &Flood,
    period: Period,
    planes: &mut dyn Planes,
    meter: &mut Meter,
    reached: &mut Option<CellSet>,
) -> Result<Option<i64>, Failure> {
    let rules = Rules::new(flood, planes);
    let mut search = Search {
        period,
        has_one_mode: flood.has_one_mode,
        latest: flood.latest,
        counts_fronts: meter.budget.state_limit() < u64::MAX,
        meter,
        front: Front::new(rules.lattice),
        leavers: vec![],
        ticks: 0,
        rules,
    };
    let arrival = search.find(&flood.starts);
    if let Err(Failure::Halted(Halt::Stopped(_))) = arrival {
        *reached = Some(search.rules.lattice.cells(&search.front.words));
    }
    arrival
}

impl Search<'_> {
    fn find(&mut self, starts: &CellSet) -> Result<Option<i64>, Failure> {
        let entries = self.rules.lattice.spots(starts).into_iter().map(|spot| (0, spot)).collect();
        let mut modes = vec![Mode { depth: Some(0), phases: vec![], entries }];
        let (mut waiting, mut first, mut arrival, mut unexpanded) = (BTreeSet::from([(0, 0)]), 0, None, 0);
        while !waiting.is_empty() && first <= self.latest {
            // A window is short beside the time gone by, since the modes that go first may run past the answer.
            let last = if self.has_one_mode { self.latest } else { first + first / 4 + 3 };
            let mut due = std::mem::take(&mut waiting);
            self.meter.bound = Some(first);
            while let Some((depth, number)) = due.pop_first() {
                let mode = &mut modes[number];
                if let Some(time) = wide(
                    #[inline(always)]
                    || self.take_turn(number, mode, last.min(self.latest)),
                )? {
                    (arrival, self.latest, unexpanded) = (Some(time), time - 1, count_cells(&self.front.words));
                }
                self.front.clear();
                waiting.extend((!mode.entries.is_empty()).then_some((depth, number)));
                for (time, spot, other) in self.leavers.drain(..) {
                    modes.resize_with(modes.len().max(other + 1), Mode::default);
                    let other_depth = *modes[other].depth.get_or_insert(depth + 1);
                    if other_depth <= depth {
                        return Err(Failure::Tangled);
                    }
                    modes[other].entries.push((time, spot));
                    due.insert((other_depth, other));
                }
            }
            first = last.saturating_add(1);
        }
        if !self.counts_fronts {
            let phases = modes.iter().flat_map(|mode| &mode.phases).flatten();
            let found = phases.map(|phase| phase.open - count_cells(&phase.unseen)).sum::<usize>();
            self.meter.visit((starts.len() + found).saturating_sub(unexpanded))?;
        }
        Ok(arrival)
    }

    /// Runs one mode through the time `last`, and keeps its next front as entries. Stops at a goal, and gives its time.
    #[inline(always)]
    fn take_turn(&mut self, number: usize, mode: &mut Mode, last: i64) -> Result<Option<i64>, Failure> {
        let Mode { phases, entries, .. } = mode;
        phases.resize_with(self.period.phases() as usize, || None);
        entries.sort_unstable_by_key(|entry| Reverse(entry.0));
        while let Some(&(mut time, _)) = entries.last().filter(|entry| entry.0 <= last) {
            let mut at = self.period.fold(time) as usize;
            loop {
                while let Some((_, spot)) = entries.pop_if(|entry| entry.0 == time) {
                    self.front.add(spot);
                }
                let phase = self.phase(number, phases, at)?;
                if phase.goals.iter().any(|goal| self.front.words[goal.word] & goal.bits != 0) {
                    return Ok(Some(time));
                }
                self.count_tick(time)?;
                if time == self.latest {
                    return Ok(None);
                }
                if self.ticks.is_multiple_of(TICKS_BETWEEN_TRIMS) && !self.front.trim() {
                    break;
                }
                let stencil = phase.stencil.clone();
                time += 1;
                at = if at + 1 == phases.len() { self.period.start as usize } else { at + 1 };
                let phase = self.phase(number, phases, at)?;
                self.front.advance(&stencil, &mut phase.unseen);
                for &(exit, other) in &phase.exits {
                    self.leavers.extend(self.front.take(exit).map(|spot| (time, spot, other)));
                }
                if time > last {
                    entries.extend(spots_of(&self.front.words).map(|spot| (time, spot)));
                    return Ok(None);
                }
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn phase<'m>(&mut self, mode: usize, phases: &'m mut [Option<Phase>], at: usize) -> Result<&'m mut Phase, Failure> {
        Ok(match &mut phases[at] {
            Some(phase) => phase,
            unmade => unmade.insert(self.rules.phase(mode, at)?),
        })
    }

    #[inline(always)]
    fn count_tick(&mut self, time: i64) -> Result<(), Failure> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.has_one_mode {
            self.meter.bound = Some(time);
        }
        if self.counts_fronts {
            self.meter.visit(count_cells(&self.front.words))?;
        }
        if self.ticks.is_multiple_of(TICKS_BETWEEN_POLLS) {
            self.meter.poll()?;
        }
        Ok(())
    }
}

fn count_cells(words: &[u64]) -> usize {
    wide(
        #[inline(always)]
        || words.iter().map(|word| word.count_ones() as usize).sum(),
    )
}

//! Breadth-first search by vectors of 256 cells, for a few phases.
//!
//! Modes take turns, each for a window of many ticks, so that the one at work stays in the cache. That is sound only if
//! walkers never pass to a mode whose turn is over, as when they gather keys; the search gives up where one does.

mod band;
mod front;
mod lattice;
mod patches;
mod phase;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use band::Band;
use front::{Front, TICKS_BETWEEN_TRIMS};
use lattice::{Lattice, Order, Spot};
use patches::Patches;
use phase::{Phase, PhaseBuilder};

use super::{Flood, Halt, Period, Planes};
use crate::graph::Meter;
use crate::simd::{count_ones, wide};
use crate::value::CellSet;

/// On a larger grid the front is a small part of the rows that it spans.
const MOST_CELLS_BY_ROWS: usize = 400 * 400;
/// A thin grid in strips is mostly padding.
const MOST_BITS_PER_CELL: usize = 4;

pub enum Failure {
    /// The grid, the moves or the modes do not suit this search.
    Unsuited,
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

struct Search<'a, F> {
    rules: PhaseBuilder<'a>,
    period: Period,
    has_one_mode: bool,
    /// A later arrival is too late, or no better than one that was found.
    latest: i64,
    meter: &'a mut Meter,
    /// Counting each front costs a third as much as finding it, so unless a limit needs that, it is done at the end.
    counts_fronts: bool,
    front: F,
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
    // Steps by colour read words at any byte.
    let (shape, by_colour) = (flood.starts.shape(), flood.free_sides.is_some() && cfg!(target_endian = "little"));
    let rules = |order, planes| PhaseBuilder::new(flood, Lattice::new(shape, order), planes);
    if shape.size() <= MOST_CELLS_BY_ROWS {
        meter.kernel = Some(if by_colour { "rows" } else { "stencil" });
        let order = if by_colour { Order::Rows } else { Order::Reading };
        Search::<Band>::new(flood, period, rules(order, planes), meter).find(&flood.starts, reached)
    } else if by_colour && 64 * Lattice::new(shape, Order::Strips).words() <= MOST_BITS_PER_CELL * shape.size() {
        meter.kernel = Some("patches");
        Search::<Patches>::new(flood, period, rules(Order::Strips, planes), meter).find(&flood.starts, reached)
    } else {
        Err(Failure::Unsuited)
    }
}

impl<'a, F: Front> Search<'a, F> {
    fn new(flood: &Flood, period: Period, rules: PhaseBuilder<'a>, meter: &'a mut Meter) -> Self {
        Search {
            period,
            has_one_mode: flood.has_one_mode,
            latest: flood.latest,
            counts_fronts: meter.budget.state_limit() < u64::MAX,
            meter,
            front: F::new(rules.lattice),
            leavers: vec![],
            ticks: 0,
            rules,
        }
    }

    fn find(mut self, starts: &CellSet, reached: &mut Option<CellSet>) -> Result<Option<i64>, Failure> {
        let entries = self.rules.lattice.spots(starts).into_iter().map(|spot| (0, spot)).collect();
        let mut modes = vec![Mode { depth: Some(0), phases: vec![], entries }];
        let (arrival, unexpanded) = match self.take_turns(&mut modes) {
            Ok(Some((time, size))) => (Ok(Some(time)), size),
            Ok(None) => (Ok(None), 0),
            Err(stopped @ Failure::Halted(Halt::Stopped(_))) => {
                *reached = Some(self.rules.lattice.cells(self.front.spots()));
                (Err(stopped), 0)
            }
            Err(failure) => return Err(failure),
        };
        if !self.counts_fronts {
            let phases = modes.iter().flat_map(|mode| &mode.phases).flatten();
            let found = phases.map(|phase| phase.open - count_ones(&phase.unseen)).sum::<usize>();
            self.meter.visit((starts.len() + found).saturating_sub(unexpanded))?;
        }
        arrival
    }

    /// The time of the earliest arrival, and the size of the front that made it.
    fn take_turns(&mut self, modes: &mut Vec<Mode>) -> Result<Option<(i64, usize)>, Failure> {
        let (mut waiting, mut first, mut arrival) = (BTreeSet::from([(0, 0)]), 0, None);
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
                    (arrival, self.latest) = (Some((time, self.front.count())), time - 1);
                }
                self.front.clear();
                waiting.extend((!mode.entries.is_empty()).then_some((depth, number)));
                for (time, spot, other) in self.leavers.drain(..) {
                    modes.resize_with(modes.len().max(other + 1), Mode::default);
                    let other_depth = *modes[other].depth.get_or_insert(depth + 1);
                    if other_depth <= depth {
                        return Err(Failure::Unsuited);
                    }
                    modes[other].entries.push((time, spot));
                    due.insert((other_depth, other));
                }
            }
            first = last.saturating_add(1);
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
                if phase.goals.meet(&mut self.front) {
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
                if !phase.jumps.is_empty() {
                    self.jump(number, time, &phase.jumps);
                }
                if time > last {
                    entries.extend(self.front.spots().map(|spot| (time, spot)));
                    return Ok(None);
                }
            }
        }
        Ok(None)
    }

    /// Carries on the walkers of the mode at work that have just landed on jumps. One jump does not lead to another.
    #[inline(always)]
    fn jump(&mut self, mode: usize, time: i64, jumps: &[(Spot, Spot, usize)]) {
        let first = self.leavers.len();
        for &(from, to, other) in jumps {
            self.leavers.extend(self.front.take(from).map(|_| (time, to, other)));
        }
        for (_, to, _) in self.leavers.extract_if(first.., |leaver| leaver.2 == mode) {
            self.front.add(to);
        }
    }

    #[inline(always)]
    fn phase<'m>(&mut self, mode: usize, phases: &'m mut [Option<Phase>], at: usize) -> Result<&'m mut Phase, Failure> {
        Ok(match &mut phases[at] {
            Some(phase) => phase,
            unmade => {
                self.meter.poll()?;
                self.meter.budget.reserve(self.rules.lattice.words() * size_of::<u64>())?;
                unmade.insert(self.rules.phase(mode, at)?)
            }
        })
    }

    #[inline(always)]
    fn count_tick(&mut self, time: i64) -> Result<(), Failure> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.has_one_mode {
            self.meter.bound = Some(time);
        }
        if self.counts_fronts {
            self.meter.visit(self.front.count())?;
        }
        if self.ticks.is_multiple_of(F::TICKS_BETWEEN_POLLS) {
            self.meter.poll()?;
        }
        Ok(())
    }
}

//! Counts the routes that arrive by a deadline: for each tick, how many ways lead to each cell.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::digits::{MOST_ADDENDS, carry, total};
use super::{Flood, Halt, Hop, Landings, Planes};
use crate::graph::Meter;
use crate::simd::{keep_rounds_apart, wide};
use crate::value::{CellSet, Shape, Shift};

/// Counts are added four at a time.
type Group = [u64; 4];

/// For each four bits of a plane, a mask for each.
const MASKS: [Group; 16] = {
    let (mut masks, mut bit) = ([[0; 4]; 16], 0);
    while bit < 64 {
        masks[bit / 4][bit % 4] = (((bit / 4) >> (bit % 4) & 1) as u64).wrapping_neg();
        bit += 1;
    }
    masks
};

/// A search of single states takes as long for each as this takes for so many cells.
const CELLS_PER_STATE: u64 = 24;
/// Every front is thin at first.
const CELLS_ON_TRUST: u64 = 1 << 17;

/// A count for each cell, with as many zeros before and after them, which spare a shift any test at the ends.
struct Ways {
    digits: Vec<Vec<u64>>,
    /// The words of a plane whose cells may have any.
    live: Range<usize>,
    /// No digit is greater than the sum of so many carried ones.
    addends: usize,
}

/// The planes of a mode at a phase, as they are first needed.
#[derive(Default)]
struct Phase {
    hops: Option<Rc<Vec<Hop>>>,
    landings: Option<Rc<Landings>>,
    goals: Option<Rc<Vec<usize>>>,
}

struct Counter<'a> {
    flood: &'a Flood,
    shape: Shape,
    /// The length of a plane.
    words: usize,
    planes: &'a mut dyn Planes,
    phases: FxHashMap<(usize, i64), Phase>,
    /// The walkers under way, by their time of arrival and their mode before it.
    moving: BTreeMap<(i64, usize), Ways>,
    /// Those that have landed at the present time, by mode.
    landed: Vec<(usize, Ways)>,
    /// All zero.
    spare: Vec<Ways>,
    meter: &'a mut Meter,
    /// The work done so far, in cells.
    effort: u64,
}

/// Every move must take some time.
pub fn count_routes(flood: &Flood, planes: &mut dyn Planes, meter: &mut Meter) -> Result<BigUint, Halt> {
    meter.kernel = Some("counts");
    let (shape, words) = (flood.starts.shape(), flood.starts.words().len());
    let (phases, moving, landed, spare) = Default::default();
    let mut counter = Counter { flood, shape, words, planes, phases, moving, landed, spare, meter, effort: 0 };
    let mut starts = counter.blank()?;
    flood.starts.indices().for_each(|cell| starts.add_one(cell, &[1]));
    counter.landed.push((0, starts));
    wide(
        #[inline(always)]
        || counter.run(),
    )
}

impl Counter<'_> {
    #[inline(always)]
    fn run(&mut self) -> Result<BigUint, Halt> {
        let (mut routes, mut time) = (BigUint::ZERO, 0);
        while time <= self.flood.latest {
            while let Some((mode, mut ways)) = self.landed.pop() {
                if !self.flood.is_exact || time == self.flood.latest {
                    ways.take_out(&self.goals(mode, time)?, &mut routes);
                } else {
                    self.goals(mode, time)?;
                }
                self.depart(mode, time, &mut ways)?;
                self.recycle(ways);
            }
            let Some((&(next, _), _)) = self.moving.first_key_value() else { break };
            time = next;
            while let Some(entry) = self.moving.first_entry().filter(|entry| entry.key().0 == time) {
                let ((_, mode), ways) = entry.remove_entry();
                self.land(mode, time, ways)?;
            }
        }
        Ok(routes)
    }

    #[inline(always)]
    fn depart(&mut self, mode: usize, time: i64, ways: &mut Ways) -> Result<(), Halt> {
        let states = ways.trim();
        self.meter.visit(states)?;
        self.effort += 64 * ways.live.len() as u64;
        if self.flood.may_give_up && self.effort > CELLS_ON_TRUST + CELLS_PER_STATE * self.meter.states() {
            return Err(Halt::Unfit);
        }
        if states == 0 || time == self.flood.latest {
            return Ok(());
        }
        if ways.digits.len() > 1 {
            self.meter.poll()?;
        }
        let hops = self.hops(mode, time)?;
        for hop in hops.iter().filter(|hop| hop.duration <= self.flood.latest - time) {
            if hop.duration == 0 {
                return Err(Halt::Unfit);
            }
            let key = (time + hop.duration, hop.mode);
            let mut moved = self.moving.remove(&key).map_or_else(|| self.blank(), Ok)?;
            for shifts in hop.shifts.chunks(4) {
                moved.make_room(ways, shifts.len());
                moved.add_shifted(ways, shifts, self.shape);
            }
            self.moving.insert(key, moved);
        }
        Ok(())
    }

    #[inline(always)]
    fn land(&mut self, mode: usize, time: i64, mut ways: Ways) -> Result<(), Halt> {
        let landings = self.landings(mode, time)?;
        if let ([only], []) = (&landings.areas[..], &landings.jumps[..])
            && self.landed.iter().all(|landed| landed.0 != only.mode)
        {
            ways.keep(&only.cells);
            self.landed.push((only.mode, ways));
            return Ok(());
        }
        for area in &landings.areas {
            let (shape, stay) = (self.shape, Shift { offset: Default::default(), onto: CellSet::clone(&area.cells) });
            let landed = self.landed_in(area.mode)?;
            landed.make_room(&mut ways, 1);
            landed.add_shifted(&ways, &[stay], shape);
        }
        for jump in &landings.jumps {
            let landed = self.landed_in(jump.mode)?;
            landed.make_room(&mut ways, 1);
            let count: Vec<u64> = ways.digits.iter().map(|digit| digit[digit.len() / 3 + jump.from]).collect();
            landed.add_one(jump.to, &count);
            landed.addends += ways.addends;
        }
        self.recycle(ways);
        Ok(())
    }

    fn landed_in(&mut self, mode: usize) -> Result<&mut Ways, Halt> {
        let at = self.landed.iter().position(|landed| landed.0 == mode).unwrap_or(self.landed.len());
        if at == self.landed.len() {
            let blank = self.blank()?;
            self.landed.push((mode, blank));
        }
        Ok(&mut self.landed[at].1)
    }

    #[inline(always)]
    fn blank(&mut self) -> Result<Ways, Halt> {
        if let Some(ways) = self.spare.pop() {
            return Ok(ways);
        }
        self.meter.budget.reserve(3 * 64 * self.words * size_of::<u64>())?;
        Ok(Ways { digits: vec![vec![0; 3 * 64 * (self.words + 1)]], live: 0..0, addends: 1 })
    }

    #[inline(always)]
    fn recycle(&mut self, mut ways: Ways) {
        let cells = ways.places(&ways.live);
        ways.digits.iter_mut().for_each(|digit| digit[cells.clone()].fill(0));
        self.spare.push(Ways { live: 0..0, addends: 1, ..ways });
    }

    /// The planes at a time, and its phase. They are not kept if the rules never repeat.
    #[inline(always)]
    fn phase(&mut self, mode: usize, time: i64) -> (&mut Phase, &mut dyn Planes, i64) {
        let phase = self.flood.period.map_or(time, |period| period.fold(time));
        if self.phases.len() > super::MOST_PHASES as usize {
            self.phases.clear();
        }
        (self.phases.entry((mode, phase)).or_default(), self.planes, phase)
    }

    fn hops(&mut self, mode: usize, time: i64) -> Result<Rc<Vec<Hop>>, Halt> {
        let (known, planes, phase) = self.phase(mode, time);
        let hops = known.hops.take().map_or_else(|| planes.hops(mode, phase), Ok)?;
        Ok(known.hops.insert(hops).clone())
    }

    fn landings(&mut self, mode: usize, time: i64) -> Result<Rc<Landings>, Halt> {
        let (known, planes, phase) = self.phase(mode, time);
        let landings = known.landings.take().map_or_else(|| planes.landings(mode, phase), Ok)?;
        Ok(known.landings.insert(landings).clone())
    }

    fn goals(&mut self, mode: usize, time: i64) -> Result<Rc<Vec<usize>>, Halt> {
        let (known, planes, phase) = self.phase(mode, time);
        let listed = |goals: Rc<CellSet>| Rc::new(goals.indices().collect());
        let goals = known.goals.take().map_or_else(|| planes.goals(mode, phase).map(listed), Ok)?;
        Ok(known.goals.insert(goals).clone())
    }
}

impl Ways {
    /// Where the cells of some words of a plane are in a digit.
    #[inline(always)]
    fn places(&self, words: &Range<usize>) -> Range<usize> {
        let origin = self.digits[0].len() / 3;
        origin + 64 * words.start..origin + 64 * words.end
    }

    #[inline(always)]
    fn widen(&mut self, words: Range<usize>) {
        self.live =
            if self.live.is_empty() { words } else { self.live.start.min(words.start)..self.live.end.max(words.end) };
    }

    fn add_one(&mut self, cell: usize, count: &[u64]) {
        let place = self.places(&(0..0)).start + cell;
        self.digits.iter_mut().zip(count).for_each(|(digit, addend)| digit[place] += addend);
        self.widen(cell / 64..cell / 64 + 1);
    }

    /// Makes sure that `other` can be added so many times, which must be few.
    #[inline(always)]
    fn make_room(&mut self, other: &mut Ways, times: usize) {
        if self.addends + times * other.addends > MOST_ADDENDS {
            for ways in [&mut *self, &mut *other].into_iter().filter(|ways| ways.addends > 1) {
                let places = ways.places(&ways.live);
                carry(&mut ways.digits, places);
                ways.addends = 1;
            }
        }
        let length = self.digits[0].len();
        self.digits.resize_with(self.digits.len().max(other.digits.len()), || vec![0; length]);
    }

    /// Adds the counts of `from`, moved by each of up to four shifts.
    #[inline(always)]
    fn add_shifted(&mut self, from: &Ways, shifts: &[Shift], shape: Shape) {
        let deltas: [isize; 4] = std::array::from_fn(|at| shifts.get(at).map_or(0, |shift| shape.delta(shift.offset)));
        let reach = deltas.iter().map(|delta| delta.unsigned_abs().div_ceil(64)).max().unwrap_or(0);
        let words = from.live.start.saturating_sub(reach)..(from.live.end + reach).min(shape.size().div_ceil(64));
        for (sums, addends) in self.digits.iter_mut().zip(&from.digits) {
            for word in words.clone() {
                let first = from.places(&(word..word)).start;
                let sources = deltas.map(|delta| &addends[first.wrapping_add_signed(-delta)..].as_chunks().0[..16]);
                let onto: [u64; 4] =
                    std::array::from_fn(|at| shifts.get(at).map_or(0, |shift| shift.onto.words()[word]));
                for (group, sum) in sums[first..].as_chunks_mut::<4>().0[..16].iter_mut().enumerate() {
                    let mut added = *sum;
                    for (source, onto) in sources.iter().zip(onto) {
                        let (source, mask): (Group, Group) =
                            (source[group], MASKS[(onto >> (4 * group)) as usize % 16]);
                        (0..4).for_each(|lane| added[lane] += source[lane] & mask[lane]);
                    }
                    *sum = added;
                    keep_rounds_apart();
                }
            }
        }
        self.widen(words);
        self.addends += shifts.len() * from.addends;
    }

    #[inline(always)]
    fn keep(&mut self, cells: &CellSet) {
        let places = self.places(&self.live);
        for digit in &mut self.digits {
            let words = digit[places.clone()].as_chunks_mut::<64>().0.iter_mut().zip(&cells.words()[self.live.clone()]);
            for (counts, bits) in words {
                for (group, counts) in counts.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                    let (old, mask) = (*counts, MASKS[(bits >> (4 * group)) as usize % 16]);
                    *counts = std::array::from_fn(|lane| old[lane] & mask[lane]);
                    keep_rounds_apart();
                }
            }
        }
    }

    /// Moves the counts of some cells to `sum`.
    #[inline(always)]
    fn take_out(&mut self, cells: &[usize], sum: &mut BigUint) {
        let origin = self.places(&(0..0)).start;
        let places = cells.iter().map(|cell| origin + cell);
        if self.digits.iter().any(|digit| places.clone().any(|place| digit[place] != 0)) {
            *sum += total(&self.digits, places.clone());
            self.digits.iter_mut().for_each(|digit| places.clone().for_each(|place| digit[place] = 0));
        }
    }

    /// Narrows `live` to the counts that are not zero, and gives their number.
    #[inline(always)]
    fn trim(&mut self) -> usize {
        let (mut states, words) = (0, std::mem::take(&mut self.live));
        for word in words {
            let (first, mut any) = (self.places(&(word..word)).start, [0; 64]);
            for digit in &self.digits {
                any.iter_mut().zip(&digit[first..first + 64]).for_each(|(any, count)| *any |= count);
            }
            let count = any.iter().filter(|&&count| count != 0).count();
            if count > 0 {
                self.widen(word..word + 1);
            }
            states += count;
        }
        states
    }
}

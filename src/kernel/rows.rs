//! Breadth-first search by whole rows, for a small grid, one mode and a few phases.

use std::ops::Range;
use std::rc::Rc;

use super::{Flood, Halt, Hop, Period, Planes};
use crate::search::Meter;
use crate::simd::{keep_rounds_apart, wide};
use crate::value::{CellSet, Shape, Shift};

/// Planes are worked through four words at a time.
type Group = [u64; 4];

/// How cells are laid out in a plane. For free side steps each row is padded to whole bytes with at least one closed
/// cell, so that a step up or down is a load at another address and no step needs a mask.
#[derive(Clone, Copy)]
struct Lattice {
    shape: Shape,
    row_bytes: Option<usize>,
    groups: usize,
}

impl Lattice {
    fn lay(&self, cells: &CellSet) -> Vec<u64> {
        let mut plane = vec![0; 4 * self.groups];
        let Some(row_bytes) = self.row_bytes else {
            plane[..cells.words().len()].copy_from_slice(cells.words());
            return plane;
        };
        // Seven bytes at a time, since a row may begin at any bit of a byte.
        let (bytes, cols) = (bytemuck::cast_slice_mut::<u64, u8>(&mut plane), self.shape.cols as usize);
        let source = [cells.words(), &[0]].concat();
        let (source, live) = (bytemuck::cast_slice::<u64, u8>(&source), occupied(cells.words()));
        for row in 64 * live.start / cols..(64 * live.end).div_ceil(cols).min(self.shape.rows as usize) {
            let mut col = 0;
            while col < cols {
                let at = row * cols + col;
                let bits = source[at / 8..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word)) >> (at % 8);
                bytes[row * row_bytes + col / 8..][..8]
                    .copy_from_slice(&(bits & !(!0 << (cols - col).min(56))).to_le_bytes());
                col += 56;
            }
        }
        plane
    }

    fn cells(&self, plane: &[u64]) -> CellSet {
        let (mut cells, cols) = (CellSet::empty(self.shape), self.shape.cols as usize);
        let bit = |index: usize| self.row_bytes.map_or(index, |bytes| index / cols * bytes * 8 + index % cols);
        (0..self.shape.size())
            .filter(|&index| plane[bit(index) / 64] >> (bit(index) % 64) & 1 == 1)
            .for_each(|index| cells.insert(index));
        cells
    }
}

struct Phase {
    /// The cells that are open at this phase and have not been reached at it.
    unseen: Vec<u64>,
    /// How many there were at first.
    open: usize,
    /// The words that hold a goal, and those bits.
    goals: Rc<Vec<(usize, u64)>>,
    stencil: Rc<Stencil>,
}

/// A plane with zero words on either side, so that a shift needs no test at the ends.
struct Front {
    words: Vec<u64>,
    margin: usize,
    /// The groups outside this range, counted without the margin, are zero.
    live: Range<usize>,
}

impl Front {
    fn plane(&self) -> &[u64] {
        &self.words[self.margin..self.words.len() - self.margin]
    }
}

fn occupied(words: &[u64]) -> Range<usize> {
    let start = words.iter().position(|&word| word != 0).unwrap_or(0);
    start..words.iter().rposition(|&word| word != 0).map_or(start, |last| last + 1)
}

fn count_cells(words: &[u64]) -> usize {
    wide(
        #[inline(always)]
        || words.iter().map(|word| word.count_ones() as usize).sum(),
    )
}

/// What was last made from a plane, since most phases have the same ones.
struct Recent<K, V>(Option<(Rc<K>, Rc<V>)>);

impl<K, V> Recent<K, V> {
    fn get(&mut self, key: Rc<K>, is_same: impl Fn(&Rc<K>, &Rc<K>) -> bool, make: impl FnOnce(&K) -> V) -> Rc<V> {
        let known = self.0.take().filter(|(known, _)| is_same(known, &key));
        self.0.insert(known.unwrap_or_else(|| (key.clone(), Rc::new(make(&key))))).1.clone()
    }
}

pub fn run(
    flood: &Flood,
    period: Period,
    planes: &mut dyn Planes,
    meter: &mut Meter,
    reached: &mut Option<CellSet>,
) -> Result<Option<i64>, Halt> {
    let shape = flood.starts.shape();
    let row_bytes = flood.free_sides.filter(|_| cfg!(target_endian = "little")).map(|_| shape.cols as usize / 8 + 1);
    let lattice = Lattice {
        shape,
        row_bytes,
        groups: row_bytes.map_or(shape.size(), |bytes| (bytes * shape.rows as usize + 8) * 8).div_ceil(256),
    };
    let margin = row_bytes.map_or(4 * lattice.groups + 4, |bytes| bytes.div_ceil(32) * 4);
    let blank = || Front { words: vec![0; 4 * lattice.groups + 2 * margin], margin, live: 0..0 };
    let (mut front, mut next, starts) = (blank(), blank(), lattice.lay(&flood.starts));
    front.words[margin..][..starts.len()].copy_from_slice(&starts);
    front.live = occupied(&starts).start / 4..occupied(&starts).end.div_ceil(4);

    let (mut opens, mut goals, mut stencils) = (Recent(None), Recent(None), Recent(None));
    let sides = row_bytes.zip(flood.free_sides).map(|(row_bytes, waits)| Rc::new(Stencil::Sides { row_bytes, waits }));
    let mut prepare = |planes: &mut dyn Planes, time: i64| -> Result<Phase, Halt> {
        let cells = planes
            .landings(0, time)?
            .first()
            .map_or_else(|| Rc::new(CellSet::empty(shape)), |landing| landing.cells.clone());
        let open = opens.get(cells, |a, b| a == b, |cells| (lattice.lay(cells), cells.len()));
        let goals = goals.get(planes.goals(0, time)?, Rc::ptr_eq, |goals| {
            lattice.lay(goals).into_iter().enumerate().filter(|&(_, bits)| bits != 0).collect()
        });
        let stencil = match &sides {
            Some(sides) => sides.clone(),
            None => stencils.get(planes.hops(0, time)?, Rc::ptr_eq, |hops| Stencil::of(hops, lattice)),
        };
        Ok(Phase { unseen: open.0.clone(), open: open.1, goals, stencil })
    };
    // Counting each front costs a third as much as finding it, so unless a limit needs that, it is done at the end.
    let counts_fronts = meter.budget.state_limit() < u64::MAX;
    let (mut phases, mut phase, mut arrival) = (vec![prepare(planes, 0)?], 0, None);
    for time in 0..=flood.latest {
        if phases[phase].goals.iter().any(|&(word, bits)| front.words[margin + word] & bits != 0) {
            arrival = Some(time);
            break;
        }
        meter.bound = Some(time);
        let counted = if counts_fronts { meter.visit(count_cells(front.plane())) } else { Ok(()) };
        if let Err(stop) = counted.and_then(|()| if time % 256 == 255 { meter.poll() } else { Ok(()) }) {
            *reached = Some(lattice.cells(front.plane()));
            return Err(stop.into());
        }
        if front.live.is_empty() || time == flood.latest {
            break;
        }
        let stencil = phases[phase].stencil.clone();
        phase = if phase as i64 + 1 == period.phases() { period.start as usize } else { phase + 1 };
        if phase == phases.len() {
            phases.push(prepare(planes, phase as i64)?);
        }
        wide(
            #[inline(always)]
            || advance(&front, &stencil, phases[phase].unseen.as_chunks_mut().0, &mut next),
        );
        std::mem::swap(&mut front, &mut next);
    }
    if !counts_fronts {
        let found =
            flood.starts.len() + phases.iter().map(|phase| phase.open - count_cells(&phase.unseen)).sum::<usize>();
        meter.visit(found - arrival.map_or(0, |_| count_cells(front.plane())))?;
    }
    Ok(arrival)
}

enum Stencil {
    Sides {
        row_bytes: usize,
        waits: bool,
    },
    /// Repeated as needed to make a multiple of four, with how many groups a cell can move.
    Shifts(Vec<WordShift>, usize),
}

struct WordShift {
    words: isize,
    bits: u32,
    onto: Vec<u64>,
}

impl Stencil {
    fn of(hops: &[Hop], lattice: Lattice) -> Self {
        let (all, delta) =
            (hops.first().map_or(&[][..], |hop| &hop.shifts), |shift: &Shift| lattice.shape.delta(shift.offset));
        let convert = |shift: &Shift| WordShift {
            words: delta(shift).div_euclid(64),
            bits: delta(shift).rem_euclid(64) as u32,
            onto: lattice.lay(&shift.onto),
        };
        let reach = all.iter().map(|shift| delta(shift).unsigned_abs().div_ceil(256)).max().unwrap_or(0);
        Stencil::Shifts(all.iter().cycle().take(all.len().next_multiple_of(4)).map(convert).collect(), reach)
    }
}

#[inline(always)]
fn groups(words: &[u64], from: usize, count: usize) -> &[Group] {
    &words[from..].as_chunks().0[..count]
}

/// Fills `next` from `front`.
#[inline(always)]
fn advance(front: &Front, stencil: &Stencil, unseen: &mut [Group], next: &mut Front) {
    let reach = match stencil {
        Stencil::Sides { row_bytes, .. } => row_bytes.div_ceil(32),
        Stencil::Shifts(_, reach) => *reach,
    };
    // It covers what `next` held two ticks ago as well, and so overwrites it.
    let start =
        front.live.start.saturating_sub(reach).min(if next.live.is_empty() { usize::MAX } else { next.live.start });
    let count = (front.live.end + reach).min(unseen.len()).max(next.live.end) - start;
    let (at, unseen) = (front.margin + 4 * start, &mut unseen[start..][..count]);
    let out = &mut next.words[at..].as_chunks_mut::<4>().0[..count];
    match stencil {
        Stencil::Sides { row_bytes, waits: false } => side_steps::<false>(&front.words, at, *row_bytes, unseen, out),
        Stencil::Sides { row_bytes, waits: true } => side_steps::<true>(&front.words, at, *row_bytes, unseen, out),
        Stencil::Shifts(shifts, _) => {
            out.fill([0; 4]);
            for four in shifts.as_chunks::<4>().0 {
                any_steps(four, &front.words, at, start, unseen, out);
            }
        }
    }
    let is_live = |group: &Group| group[0] | group[1] | group[2] | group[3] != 0;
    next.live = out
        .iter()
        .position(is_live)
        .zip(out.iter().rposition(is_live))
        .map_or(0..0, |(first, last)| start + first..start + last + 1);
}

#[inline(always)]
fn side_steps<const WAITS: bool>(front: &[u64], at: usize, row_bytes: usize, unseen: &mut [Group], out: &mut [Group]) {
    let (count, bytes) = (out.len(), bytemuck::cast_slice::<u64, u8>(front));
    let (above, below) = (
        &bytes[8 * at - row_bytes..].as_chunks::<32>().0[..count],
        &bytes[8 * at + row_bytes..].as_chunks::<32>().0[..count],
    );
    let (before, own, after, unseen) =
        (groups(front, at - 1, count), groups(front, at, count), groups(front, at + 1, count), &mut unseen[..count]);
    for group in 0..count {
        let (above, below): (Group, Group) = (bytemuck::cast(above[group]), bytemuck::cast(below[group]));
        let (before, own, after, mut open, mut fresh) =
            (before[group], own[group], after[group], unseen[group], [0; 4]);
        for word in 0..4 {
            let sideways = own[word] >> 1 | after[word] << 63 | own[word] << 1 | before[word] >> 63;
            fresh[word] = (above[word] | below[word] | sideways | if WAITS { own[word] } else { 0 }) & open[word];
            open[word] ^= fresh[word];
        }
        (unseen[group], out[group]) = (open, fresh);
        keep_rounds_apart();
    }
}

#[inline(always)]
fn any_steps(shifts: &[WordShift; 4], front: &[u64], at: usize, start: usize, unseen: &mut [Group], out: &mut [Group]) {
    let count = out.len();
    let sources = shifts.each_ref().map(|shift| {
        let at = at.wrapping_add_signed(-shift.words);
        (groups(front, at, count), groups(front, at - 1, count), groups(&shift.onto, 4 * start, count), shift.bits % 64)
    });
    for (group, (unseen, out)) in unseen.iter_mut().zip(out).enumerate() {
        let (mut open, mut reached, mut moved) = (*unseen, *out, [0; 4]);
        for (high, low, onto, bits) in sources {
            let (high, low, onto) = (high[group], low[group], onto[group]);
            for word in 0..4 {
                moved[word] |= (high[word] << bits | (low[word] >> 1) >> (63 - bits)) & onto[word];
            }
        }
        for word in 0..4 {
            reached[word] |= moved[word] & open[word];
            open[word] &= !moved[word];
        }
        (*unseen, *out) = (open, reached);
        keep_rounds_apart();
    }
}

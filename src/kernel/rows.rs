//! Breadth-first search by whole rows, for a small grid, one mode and a few phases.

use std::rc::Rc;

use super::{Flood, Halt, Hop, Period, Planes};
use crate::search::Meter;
use crate::simd::{keep_rounds_apart, wide};
use crate::value::{CellSet, Shift};

/// Zero words after a plane, so that it can be worked through four words at a time.
const PADDING: usize = 4;

struct Phase {
    /// The cells that are open at this phase and have not been reached at it.
    unseen: Vec<u64>,
    goals: Rc<CellSet>,
    /// The words of `goals` that hold any.
    goal_words: std::ops::Range<usize>,
    stencil: Rc<Stencil>,
}

/// A plane with zero words on either side, so that a shift needs no test at the ends.
struct Front {
    words: Vec<u64>,
    margin: usize,
    /// The words outside this range, counted without the margin, are zero.
    live: std::ops::Range<usize>,
}

#[inline(always)]
fn occupied(words: &[u64]) -> std::ops::Range<usize> {
    let start = words.iter().position(|&word| word != 0).unwrap_or(0);
    start..words.iter().rposition(|&word| word != 0).map_or(start, |last| last + 1)
}

pub fn run(flood: &Flood, period: Period, planes: &mut dyn Planes, meter: &mut Meter, reached: &mut Option<CellSet>) -> Result<Option<i64>, Halt> {
    let (shape, count) = (flood.starts.shape(), flood.starts.words().len());
    let blank = || Front { words: vec![0; 3 * count + 2 + PADDING], margin: count + 1, live: 0..0 };
    let (mut front, mut next) = (blank(), blank());
    front.words[front.margin..][..count].copy_from_slice(flood.starts.words());
    front.live = occupied(flood.starts.words());
    let mut phases: Vec<Phase> = Vec::new();
    let mut last: Option<(Rc<Vec<Hop>>, Rc<Stencil>)> = None;
    let mut prepare = |planes: &mut dyn Planes, time: i64| -> Result<Phase, Halt> {
        let unseen = planes.landings(0, time)?.first().map_or_else(|| vec![0; count + PADDING], |landing| padded(&landing.cells));
        let (goals, hops) = (planes.goals(0, time)?, planes.hops(0, time)?);
        let stencil = last.take().filter(|(known, _)| Rc::ptr_eq(known, &hops)).map_or_else(|| Rc::new(Stencil::new(&hops)), |(_, stencil)| stencil);
        last = Some((hops, stencil.clone()));
        Ok(Phase { unseen, goal_words: occupied(goals.words()), goals, stencil })
    };
    phases.push(prepare(planes, 0)?);
    let (mut phase, mut size) = (0, flood.starts.len());
    for time in 0..=flood.latest {
        let Phase { goals, goal_words, .. } = &phases[phase];
        if goal_words.clone().any(|word| goals.words()[word] & front.words[front.margin + word] != 0) {
            return Ok(Some(time));
        }
        meter.bound = Some(time);
        if let Err(stop) = meter.visit(size) {
            let mut cells = CellSet::empty(shape);
            cells.words_mut().copy_from_slice(&front.words[front.margin..][..count]);
            *reached = Some(cells);
            return Err(stop.into());
        }
        let stencil = phases[phase].stencil.clone();
        phase = if phase as i64 + 1 == period.phases() { period.start as usize } else { phase + 1 };
        if phase == phases.len() {
            phases.push(prepare(planes, phase as i64)?);
        }
        if stencil.shifts.is_empty() {
            break;
        }
        size = wide(#[inline(always)] || advance(&front, &stencil, &mut phases[phase].unseen, &mut next));
        if size == 0 {
            break;
        }
        std::mem::swap(&mut front, &mut next);
    }
    Ok(None)
}

type Group = [u64; 4];

#[inline(always)]
fn groups(words: &[u64], from: usize, count: usize) -> &[Group] {
    &words[from..].as_chunks().0[..count]
}

/// Fills `next` from `front`, and returns how many cells it has.
#[inline(always)]
fn advance(front: &Front, stencil: &Stencil, unseen: &mut [u64], next: &mut Front) -> usize {
    // It covers what `next` held two ticks ago as well, and so overwrites it.
    let start = front.live.start.saturating_sub(stencil.reach).min(if next.live.is_empty() { usize::MAX } else { next.live.start });
    let end = (front.live.end + stencil.reach).min(unseen.len() - PADDING).max(next.live.end);
    let count = (end - start).div_ceil(4);
    let out = &mut next.words[next.margin + start..].as_chunks_mut::<4>().0[..count];
    let unseen = &mut unseen[start..].as_chunks_mut::<4>().0[..count];
    // Four shifts share a pass, so side steps need only one.
    for (pass, [a, b, c, d]) in stencil.shifts.as_chunks::<4>().0.iter().enumerate() {
        let (a, b, c, d) = (a.over(front, start, count), b.over(front, start, count), c.over(front, start, count), d.over(front, start, count));
        let earlier = if pass == 0 { 0 } else { !0 };
        for group in 0..count {
            let (a, b, c, d) = (a.moved(group), b.moved(group), c.moved(group), d.moved(group));
            let (mut open, mut reached) = (unseen[group], out[group]);
            for word in 0..4 {
                let fresh = (a[word] | b[word] | c[word] | d[word]) & open[word];
                open[word] ^= fresh;
                reached[word] = reached[word] & earlier | fresh;
            }
            (unseen[group], out[group]) = (open, reached);
            keep_rounds_apart();
        }
    }
    let out = out.as_flattened();
    let live = occupied(out);
    next.live = start + live.start..start + live.end;
    let mut size = 0;
    for word in &out[live] {
        size += word.count_ones() as usize;
    }
    size
}

/// The shifts of a hop, repeated as needed to make a multiple of four.
struct Stencil {
    shifts: Vec<WordShift>,
    /// How many words a cell can move.
    reach: usize,
}

struct WordShift {
    words: isize,
    bits: u32,
    onto: Vec<u64>,
}

struct Source<'a> {
    high: &'a [Group],
    low: &'a [Group],
    onto: &'a [Group],
    bits: u32,
}

fn padded(cells: &CellSet) -> Vec<u64> {
    [cells.words(), &[0; PADDING]].concat()
}

impl Stencil {
    fn new(hops: &[Hop]) -> Self {
        let all = hops.first().map_or(&[][..], |hop| &hop.shifts);
        let convert = |shift: &Shift| {
            let delta = shift.onto.shape().delta(shift.offset);
            WordShift { words: delta.div_euclid(64), bits: delta.rem_euclid(64) as u32, onto: padded(&shift.onto) }
        };
        let shifts: Vec<WordShift> = all.iter().cycle().take(all.len().next_multiple_of(4)).map(convert).collect();
        Stencil { reach: shifts.iter().map(|shift| shift.words.max(-shift.words - 1) as usize + 1).max().unwrap_or(0), shifts }
    }
}

impl WordShift {
    #[inline(always)]
    fn over<'a>(&'a self, front: &'a Front, start: usize, count: usize) -> Source<'a> {
        let at = (front.margin + start).wrapping_add_signed(-self.words);
        Source { high: groups(&front.words, at, count), low: groups(&front.words, at - 1, count), onto: groups(&self.onto, start, count), bits: self.bits % 64 }
    }
}

impl Source<'_> {
    #[inline(always)]
    fn moved(&self, group: usize) -> Group {
        let (high, low, mut moved) = (self.high[group], self.low[group], self.onto[group]);
        for word in 0..4 {
            moved[word] &= high[word] << self.bits | (low[word] >> 1) >> (63 - self.bits);
        }
        moved
    }
}

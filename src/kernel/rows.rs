//! Breadth-first search by whole rows, for a small grid, one mode and a few phases.

use std::rc::Rc;

use super::{Flood, Halt, Hop, Period, Planes};
use crate::search::Meter;
use crate::simd::{keep_rounds_apart, wide};
use crate::value::{Cell, CellSet, Shift};

/// Zero words after a plane, so that it can be worked through four words at a time.
const PADDING: usize = 4;

struct Phase {
    /// The cells that are open at this phase and have not been reached at it.
    unseen: Vec<u64>,
    /// How many there were at first.
    open: usize,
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

pub fn run(
    flood: &Flood,
    period: Period,
    planes: &mut dyn Planes,
    meter: &mut Meter,
    reached: &mut Option<CellSet>,
) -> Result<Option<i64>, Halt> {
    let (shape, count) = (flood.starts.shape(), flood.starts.words().len());
    let blank = || Front { words: vec![0; 3 * count + 2 + PADDING], margin: count + 1, live: 0..0 };
    let (mut front, mut next) = (blank(), blank());
    front.words[front.margin..][..count].copy_from_slice(flood.starts.words());
    front.live = occupied(flood.starts.words());
    let mut phases: Vec<Phase> = Vec::new();
    let mut last: Option<(Rc<Vec<Hop>>, Rc<Stencil>)> = None;
    let mut prepare = |planes: &mut dyn Planes, time: i64| -> Result<Phase, Halt> {
        let unseen = planes
            .landings(0, time)?
            .first()
            .map_or_else(|| vec![0; count + PADDING], |landing| padded(&landing.cells));
        let (goals, hops) = (planes.goals(0, time)?, planes.hops(0, time)?);
        let stencil = last
            .take()
            .filter(|(known, _)| Rc::ptr_eq(known, &hops))
            .map_or_else(|| Rc::new(Stencil::new(&hops)), |(_, stencil)| stencil);
        last = Some((hops, stencil.clone()));
        Ok(Phase { open: count_cells(&unseen), unseen, goal_words: occupied(goals.words()), goals, stencil })
    };
    phases.push(prepare(planes, 0)?);
    // Counting each front costs a third as much as finding it, so unless a limit needs that, the states are counted at the end.
    let counts_fronts = meter.budget.state_limit() < u64::MAX;
    let (mut phase, mut arrival) = (0, None);
    for time in 0..=flood.latest {
        let Phase { goals, goal_words, .. } = &phases[phase];
        if goal_words.clone().any(|word| goals.words()[word] & front.words[front.margin + word] != 0) {
            arrival = Some(time);
            break;
        }
        meter.bound = Some(time);
        let counted = if counts_fronts {
            meter.visit(count_cells(&front.words[front.margin..][front.live.clone()]))
        } else {
            Ok(())
        };
        if let Err(stop) = counted.and_then(|()| if time % 256 == 255 { meter.poll() } else { Ok(()) }) {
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
        if stencil.reach == 0 || time == flood.latest {
            break;
        }
        wide(
            #[inline(always)]
            || advance(&front, &stencil, &mut phases[phase].unseen, &mut next),
        );
        if next.live.is_empty() {
            break;
        }
        std::mem::swap(&mut front, &mut next);
    }
    if !counts_fronts {
        let found =
            flood.starts.len() + phases.iter().map(|phase| phase.open - count_cells(&phase.unseen)).sum::<usize>();
        meter
            .visit(found - if arrival.is_some() { count_cells(&front.words[front.margin..][front.live]) } else { 0 })?;
    }
    Ok(arrival)
}

fn count_cells(words: &[u64]) -> usize {
    wide(
        #[inline(always)]
        || words.iter().map(|word| word.count_ones() as usize).sum(),
    )
}

type Group = [u64; 4];

#[inline(always)]
fn groups(words: &[u64], from: usize, count: usize) -> &[Group] {
    &words[from..].as_chunks().0[..count]
}

/// Fills `next` from `front`.
#[inline(always)]
fn advance(front: &Front, stencil: &Stencil, unseen: &mut [u64], next: &mut Front) {
    // It covers what `next` held two ticks ago as well, and so overwrites it.
    let start = front.live.start.saturating_sub(stencil.reach).min(if next.live.is_empty() {
        usize::MAX
    } else {
        next.live.start
    });
    let end = (front.live.end + stencil.reach).min(unseen.len() - PADDING).max(next.live.end);
    let count = (end - start).div_ceil(4);
    let out = &mut next.words[next.margin + start..].as_chunks_mut::<4>().0[..count];
    let unseen = &mut unseen[start..].as_chunks_mut::<4>().0[..count];
    if let Some([up, left, right, down]) = &stencil.sides {
        // Nothing can come in from above or below the grid, and the sideways shifts are by one known bit.
        let (up, down) = (up.over(front, start, count), down.over(front, start, count));
        let (leftwards, rightwards) = (groups(&left.onto, start, count), groups(&right.onto, start, count));
        let at = front.margin + start;
        let (before, own, after) =
            (groups(&front.words, at - 1, count), groups(&front.words, at, count), groups(&front.words, at + 1, count));
        for group in 0..count {
            let (up, down, before, own, after) =
                (up.shifted(group), down.shifted(group), before[group], own[group], after[group]);
            let (leftwards, rightwards, mut open, mut fresh) =
                (leftwards[group], rightwards[group], unseen[group], [0; 4]);
            for word in 0..4 {
                let sideways = (own[word] >> 1 | after[word] << 63) & leftwards[word]
                    | (own[word] << 1 | before[word] >> 63) & rightwards[word];
                fresh[word] = (up[word] | down[word] | sideways) & open[word];
                open[word] ^= fresh[word];
            }
            (unseen[group], out[group]) = (open, fresh);
            keep_rounds_apart();
        }
    }
    // Four shifts share a pass.
    for (pass, [a, b, c, d]) in stencil.shifts.as_chunks::<4>().0.iter().enumerate() {
        let (a, b, c, d) = (
            a.over(front, start, count),
            b.over(front, start, count),
            c.over(front, start, count),
            d.over(front, start, count),
        );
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
    let is_live = |group: &Group| group[0] | group[1] | group[2] | group[3] != 0;
    let first = out.iter().position(is_live).unwrap_or(0);
    next.live = start + 4 * first..out.iter().rposition(is_live).map_or(start, |last| end.min(start + 4 * last + 4));
}

/// The shifts of a hop, repeated as needed to make a multiple of four.
struct Stencil {
    /// If the moves are the side steps: up, left, right and down. `shifts` is then empty.
    sides: Option<[WordShift; 4]>,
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

        let reach =
            all.iter().map(|shift| shift.onto.shape().delta(shift.offset).unsigned_abs() / 64 + 1).max().unwrap_or(0);
        let side = |row, col| all.iter().find(|shift| shift.offset == Cell::flat(row, col));
        let is_free = |shift: &&Shift| shift.onto.len() + shift.onto.shape().cols as usize == shift.onto.shape().size();
        match [side(-1, 0).filter(is_free), side(0, -1), side(0, 1), side(1, 0).filter(is_free)] {
            [Some(up), Some(left), Some(right), Some(down)] if all.len() == 4 && up.onto.shape().cols % 64 != 0 => {
                Stencil { sides: Some([up, left, right, down].map(convert)), shifts: vec![], reach }
            }
            _ => Stencil {
                sides: None,
                shifts: all.iter().cycle().take(all.len().next_multiple_of(4)).map(convert).collect(),
                reach,
            },
        }
    }
}

impl WordShift {
    #[inline(always)]
    fn over<'a>(&'a self, front: &'a Front, start: usize, count: usize) -> Source<'a> {
        let at = (front.margin + start).wrapping_add_signed(-self.words);
        Source {
            high: groups(&front.words, at, count),
            low: groups(&front.words, at - 1, count),
            onto: groups(&self.onto, start, count),
            bits: self.bits % 64,
        }
    }
}

impl Source<'_> {
    /// With no mask. The shift must not be by whole words.
    #[inline(always)]
    fn shifted(&self, group: usize) -> Group {
        let (mut high, low) = (self.high[group], self.low[group]);
        for word in 0..4 {
            high[word] = high[word] << self.bits | low[word].wrapping_shr(64 - self.bits);
        }
        high
    }

    #[inline(always)]
    fn moved(&self, group: usize) -> Group {
        let (high, low, mut moved) = (self.high[group], self.low[group], self.onto[group]);
        for word in 0..4 {
            moved[word] &= high[word] << self.bits | (low[word] >> 1) >> (63 - self.bits);
        }
        moved
    }
}

//! Breadth-first search by whole rows, for a small grid, one mode and a few phases.

use std::rc::Rc;

use super::{Flood, Halt, Hop, Period, Planes};
use crate::search::Meter;
use crate::simd::wide;
use crate::value::CellSet;

struct Phase {
    /// The cells that are open at this phase and have not been reached at it.
    unseen: CellSet,
    goals: Rc<CellSet>,
    /// The words of `goals` that hold any.
    goal_words: std::ops::Range<usize>,
    hops: Rc<Vec<Hop>>,
}

/// A plane with zero words on either side, so that a shift needs no test at the ends.
struct Front {
    words: Vec<u64>,
    margin: usize,
    /// The words outside this range, counted without the margin, are zero.
    live: std::ops::Range<usize>,
}

fn occupied(words: &[u64]) -> std::ops::Range<usize> {
    let start = words.iter().position(|&word| word != 0).unwrap_or(0);
    start..words.iter().rposition(|&word| word != 0).map_or(start, |last| last + 1)
}

pub fn run(flood: &Flood, period: Period, planes: &mut dyn Planes, meter: &mut Meter, reached: &mut Option<CellSet>) -> Result<Option<i64>, Halt> {
    let (shape, count) = (flood.starts.shape(), flood.starts.words().len());
    let blank = || Front { words: vec![0; 3 * count + 2], margin: count + 1, live: 0..0 };
    let (mut front, mut next) = (blank(), blank());
    front.words[front.margin..][..count].copy_from_slice(flood.starts.words());
    front.live = occupied(flood.starts.words());
    let mut phases: Vec<Phase> = Vec::new();
    let prepare = |planes: &mut dyn Planes, time: i64| -> Result<Phase, Halt> {
        let unseen = planes.landings(0, time)?.first().map_or_else(|| CellSet::empty(shape), |landing| (*landing.cells).clone());
        let goals = planes.goals(0, time)?;
        Ok(Phase { unseen, goal_words: occupied(goals.words()), goals, hops: planes.hops(0, time)? })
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
        let hops = phases[phase].hops.clone();
        phase = if phase as i64 + 1 == period.phases() { period.start as usize } else { phase + 1 };
        if phase == phases.len() {
            phases.push(prepare(planes, phase as i64)?);
        }
        let Some(hop) = hops.first() else { break };
        size = wide(#[inline(always)] || advance(&front, hop, phases[phase].unseen.words_mut(), &mut next));
        if size == 0 {
            break;
        }
        std::mem::swap(&mut front, &mut next);
    }
    Ok(None)
}

/// Fills `next` from `front`, and returns how many cells it has.
#[inline(always)]
fn advance(front: &Front, hop: &Hop, unseen: &mut [u64], next: &mut Front) -> usize {
    let shape = hop.shifts.first().map(|shift| shift.onto.shape()).unwrap_or_default();
    let reach = hop.shifts.iter().map(|shift| shape.delta(shift.offset).unsigned_abs() / 64 + 1).max().unwrap_or(0);
    // It covers what `next` held two ticks ago as well, and so overwrites it.
    let start = front.live.start.saturating_sub(reach).min(if next.live.is_empty() { usize::MAX } else { next.live.start });
    let end = (front.live.end + reach).min(unseen.len()).max(next.live.end);
    let out = &mut next.words[next.margin + start..next.margin + end];
    let length = out.len();
    let source = |index: usize| {
        let shift = &hop.shifts[index];
        let delta = shape.delta(shift.offset);
        let at = (front.margin + start).wrapping_add_signed(-delta.div_euclid(64));
        (&front.words[at..][..length], &front.words[at - 1..][..length], &shift.onto.words()[start..][..length], delta.rem_euclid(64) as u32)
    };
    let moved = |(high, low, onto, bits): (&[u64], &[u64], &[u64], u32), word: usize| (high[word] << bits | (low[word] >> 1) >> (63 - bits)) & onto[word];
    let unseen = &mut unseen[start..][..length];
    // The last four shifts share one pass with the test against `unseen`; for side steps that is the only pass.
    let fused = hop.shifts.len().saturating_sub(4);
    out.fill(0);
    for index in 0..fused {
        let from = source(index);
        (0..length).for_each(|word| out[word] |= moved(from, word));
    }
    if hop.shifts.is_empty() {
        return 0;
    }
    let last = hop.shifts.len() - 1;
    let (a, b, c, d) = (source(fused), source(last.min(fused + 1)), source(last.min(fused + 2)), source(last));
    let mut size = 0;
    for word in 0..length {
        let fresh = (out[word] | moved(a, word) | moved(b, word) | moved(c, word) | moved(d, word)) & unseen[word];
        unseen[word] ^= fresh;
        out[word] = fresh;
    }
    out.iter().for_each(|word| size += word.count_ones() as usize);
    let live = occupied(out);
    next.live = start + live.start..start + live.end;
    size
}

//! Turns the living lanes of a routine's registers into edges.

use super::run::{GROUP, LANES};
use crate::graph::Edges;
use crate::simd::keep_rounds_apart;

/// The lanes of a register, and a constant to add to each.
pub type Column<'r> = (&'r [i64], i64);

/// For states of one word and costs of one item.
#[inline(always)]
pub fn narrow(mask: &[i64], (words, word_add): Column, (costs, cost_add): Column, sources: &[u32], out: &mut Edges) {
    let (first, count, mut kept, mut done) = (out.to.len(), mask.len(), 0, 0);
    let (words, costs, sources) = (&words[..count], &costs[..count], &sources[..count]);
    let (data, totals, from) = out.spare(count);
    let (data, totals) = (&mut data[..count], &mut totals[..count]);
    // Testing whole groups pays only where nearly all of them pass.
    let is_dense = mask.iter().map(|mask| mask & 1).sum::<i64>() as usize * 16 >= count * 15;
    while done < count {
        let end = if is_dense { count.min(done + GROUP) } else { count };
        if end == done + GROUP && group(mask, done).iter().fold(1, |all, mask| all & mask) == 1 {
            data[kept..kept + GROUP]
                .copy_from_slice(&group(words, done).map(|word| word.wrapping_add(word_add) as u64));
            totals[kept..kept + GROUP].copy_from_slice(&group(costs, done).map(|cost| cost.wrapping_add(cost_add)));
            from[kept..kept + GROUP].copy_from_slice(&group(sources, done));
            kept += GROUP;
            keep_rounds_apart();
        } else {
            for lane in done..end {
                data[kept] = words[lane].wrapping_add(word_add) as u64;
                (totals[kept], from[kept]) = (costs[lane].wrapping_add(cost_add), sources[lane]);
                kept += (mask[lane] & 1) as usize;
            }
        }
        done = end;
    }
    out.to.set_len(first + kept);
}

#[inline(always)]
fn group<T: Copy>(lanes: &[T], first: usize) -> [T; GROUP] {
    lanes[first..first + GROUP].as_chunks().0[0]
}

#[inline(always)]
pub fn broad<'r, C>(mask: &[i64], words: C, costs: C, sources: &[u32], out: &mut Edges)
where
    C: ExactSizeIterator<Item = Column<'r>>,
{
    let (first, mut living, mut kept) = (out.to.len(), [0u8; LANES], 0);
    for (lane, mask) in mask.iter().enumerate() {
        living[kept] = lane as u8;
        kept += (mask & 1) as usize;
    }
    let ((data, totals, from), living) = (out.spare(mask.len()), &living[..kept]);
    interleave(words, living, bytemuck::cast_slice_mut(data));
    interleave(costs, living, totals);
    from.iter_mut().zip(living).for_each(|(from, &lane)| *from = sources[lane as usize]);
    out.to.set_len(first + kept);
}

/// Writes a row for each living lane, with an item from each column.
#[inline(always)]
fn interleave<'r>(columns: impl ExactSizeIterator<Item = Column<'r>>, living: &[u8], rows: &mut [i64]) {
    let width = columns.len();
    for (index, (lanes, add)) in columns.enumerate() {
        for (item, &lane) in rows[index..].iter_mut().step_by(width).zip(living) {
            *item = lanes[lane as usize].wrapping_add(add);
        }
    }
}

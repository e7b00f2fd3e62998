//! The front on a small grid, where a step goes through every row from its first to its last.

use std::ops::Range;

use super::front::{Front, Stencil, WordShift};
use super::lattice::{Lattice, Spot, spots_of};
use crate::simd::keep_rounds_apart;

/// Planes are worked through four words at a time.
type Group = [u64; 4];

/// The groups of a part that may hold cells.
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    end: usize,
}

impl Span {
    const EMPTY: Span = Span { start: usize::MAX, end: 0 };

    fn is_empty(self) -> bool {
        self.start >= self.end
    }

    fn with(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    fn grown(self, by: usize, groups: usize) -> Span {
        if self.is_empty() {
            self
        } else {
            Span { start: self.start.saturating_sub(by), end: groups.min(self.end + by) }
        }
    }

    fn words(self, origin: usize) -> Range<usize> {
        if self.is_empty() { 0..0 } else { origin + 4 * self.start..origin + 4 * self.end }
    }
}

pub struct Band {
    lattice: Lattice,
    words: Vec<u64>,
    live: [Span; 2],
    /// The front of the tick before, which the next one overwrites.
    stale: Vec<u64>,
    stale_live: [Span; 2],
}

impl Front for Band {
    const TICKS_BETWEEN_POLLS: u32 = 256;

    fn new(lattice: Lattice) -> Self {
        let (words, stale) = (lattice.blank(), lattice.blank());
        Band { lattice, words, live: [Span::EMPTY; 2], stale, stale_live: [Span::EMPTY; 2] }
    }

    fn add(&mut self, spot: Spot) {
        let (part, group) = self.lattice.group_of(spot);
        self.live[part] = self.live[part].with(Span { start: group, end: group + 1 });
        self.words[spot.word] |= spot.bits;
    }

    #[inline(always)]
    fn words(&mut self) -> &mut [u64] {
        &mut self.words
    }

    #[inline(always)]
    fn spots(&self) -> impl Iterator<Item = Spot> {
        (0..2).flat_map(|part| spots_of(&self.words, self.live[part].words(self.lattice.start_of(part))))
    }

    fn clear(&mut self) {
        for (part, live) in self.live.iter_mut().enumerate() {
            self.words[std::mem::replace(live, Span::EMPTY).words(self.lattice.start_of(part))].fill(0);
        }
    }

    #[inline(always)]
    fn trim(&mut self) -> bool {
        let is_live = |group: &Group| group[0] | group[1] | group[2] | group[3] != 0;
        for (part, live) in self.live.iter_mut().enumerate() {
            let groups = self.words[live.words(self.lattice.start_of(part))].as_chunks().0;
            *live = match (groups.iter().position(is_live), groups.iter().rposition(is_live)) {
                (Some(first), Some(last)) => Span { start: live.start + first, end: live.start + last + 1 },
                _ => Span::EMPTY,
            };
        }
        !self.live[0].with(self.live[1]).is_empty()
    }

    #[inline(always)]
    fn advance(&mut self, stencil: &Stencil, unseen: &mut [u64]) {
        match *stencil {
            Stencil::Sides { waits: false } => {
                self.side_steps::<0, false>(unseen);
                self.side_steps::<1, false>(unseen);
            }
            Stencil::Sides { waits: true } => {
                self.side_steps::<0, true>(unseen);
                self.side_steps::<1, true>(unseen);
            }
            Stencil::Shifts(ref shifts, reach) => {
                let live = self.live[0].grown(reach, self.lattice.groups);
                let words = live.with(std::mem::replace(&mut self.stale_live[0], live)).words(self.lattice.margin);
                let (at, out) = (words.start, self.stale[words.clone()].as_chunks_mut().0);
                out.fill([0; 4]);
                for four in shifts.as_chunks::<4>().0.iter().filter(|_| !words.is_empty()) {
                    any_steps(four, &self.words, at, unseen[words.clone()].as_chunks_mut().0, out);
                }
            }
        }
        std::mem::swap(&mut self.words, &mut self.stale);
        std::mem::swap(&mut self.live, &mut self.stale_live);
    }
}

impl Band {
    /// Fills the part `COLOUR` of the next front.
    #[inline(always)]
    fn side_steps<const COLOUR: usize, const WAITS: bool>(&mut self, unseen: &mut [u64]) {
        let row_bytes = self.lattice.row_bytes();
        let stepped = self.live[1 - COLOUR].grown(row_bytes / 32 + 1, self.lattice.groups);
        let live = if WAITS { stepped.with(self.live[COLOUR]) } else { stepped };
        let span = live.with(std::mem::replace(&mut self.stale_live[COLOUR], live));
        if span.is_empty() {
            return;
        }
        let (to, count) = (span.words(self.lattice.start_of(COLOUR)), span.end - span.start);
        let (from, bytes) =
            (8 * span.words(self.lattice.start_of(1 - COLOUR)).start, bytemuck::cast_slice(&self.words));
        let load = |at: usize| -> &[[u8; 32]] { &bytes[at..].as_chunks().0[..count] };
        // Two neighbours are at the same bit of a word, and two are one bit off, which carries between words.
        let (straight, slanted, carry) = match COLOUR {
            0 => (from + row_bytes, from - row_bytes, -8),
            _ => (from - row_bytes, from + row_bytes, 8),
        };
        let (level, level_carry) = (load(from), load(from.wrapping_add_signed(carry)));
        let (straight, slanted, slanted_carry) =
            (load(straight), load(slanted), load(slanted.wrapping_add_signed(carry)));
        let waiting = groups(&self.words, to.start, count);
        let (unseen, out) = (groups_mut(unseen, to.start, count), groups_mut(&mut self.stale, to.start, count));
        for group in 0..count {
            let read = |bytes: &[[u8; 32]]| -> Group { bytemuck::cast(bytes[group]) };
            let (level, straight, slanted) = (read(level), read(straight), read(slanted));
            let (level_carry, slanted_carry, waiting) = (read(level_carry), read(slanted_carry), waiting[group]);
            let (mut open, mut fresh) = (unseen[group], [0; 4]);
            for word in 0..4 {
                let (near, far) = (level[word] | slanted[word], level_carry[word] | slanted_carry[word]);
                let off = if COLOUR == 0 { near << 1 | far >> 63 } else { near >> 1 | far << 63 };
                fresh[word] = (level[word] | straight[word] | off | if WAITS { waiting[word] } else { 0 }) & open[word];
                open[word] ^= fresh[word];
            }
            (unseen[group], out[group]) = (open, fresh);
            keep_rounds_apart();
        }
    }
}

#[inline(always)]
fn groups(words: &[u64], from: usize, count: usize) -> &[Group] {
    &words[from..].as_chunks().0[..count]
}

#[inline(always)]
fn groups_mut(words: &mut [u64], from: usize, count: usize) -> &mut [Group] {
    &mut words[from..].as_chunks_mut().0[..count]
}

#[inline(always)]
fn any_steps(shifts: &[WordShift; 4], front: &[u64], at: usize, unseen: &mut [Group], out: &mut [Group]) {
    let count = out.len();
    let sources = shifts.each_ref().map(|shift| {
        let from = at.wrapping_add_signed(-shift.words);
        (groups(front, from, count), groups(front, from - 1, count), groups(&shift.onto, at, count), shift.bits % 64)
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

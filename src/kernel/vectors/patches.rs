//! The front on a large grid in strips, where a step goes through only the patches that it is on or near.

use super::front::{Front, Stencil, TICKS_BETWEEN_TRIMS};
use super::lattice::{Lattice, Spot, spots_of};
use crate::simd::keep_rounds_apart;

/// One group of a lattice in strips: 16 rows, each with 16 cells of one colour.
type Patch = [u16; 16];

/// `relist` looks this many cells ahead: half a patch up or down, and a quarter of one sideways.
const REACH: u32 = 8;
const _: () = assert!(TICKS_BETWEEN_TRIMS <= REACH, "a trim would not last until the next");

/// A plane that is empty outside the listed patches, and in each colour that it does not hold.
struct Buffer {
    words: Vec<u64>,
    holds: [bool; 2],
}

pub struct Patches {
    lattice: Lattice,
    now: Buffer,
    /// The front of the tick before, which the next one overwrites.
    stale: Buffer,
    listed: Vec<u32>,
    /// A bit for each listed patch, counted from the start of the margin.
    marks: Vec<u64>,
    /// How many more steps the front is sure to stay within the list.
    steps_left: u32,
}

impl Front for Patches {
    const TICKS_BETWEEN_POLLS: u32 = 4;

    fn new(lattice: Lattice) -> Self {
        let [now, stale] = [(); 2].map(|()| Buffer { words: lattice.blank(), holds: [false; 2] });
        let marks = vec![0; lattice.start_of(1) / 256 + 2];
        Patches { lattice, now, stale, listed: vec![], marks, steps_left: 0 }
    }

    #[inline(always)]
    fn words(&mut self) -> &mut [u64] {
        &mut self.now.words
    }

    #[inline(always)]
    fn spots(&self) -> impl Iterator<Item = Spot> {
        (0..2).filter(|&colour| self.now.holds[colour]).flat_map(move |colour| {
            let firsts = self.listed.iter().map(move |&patch| self.lattice.start_of(colour) + 4 * patch as usize);
            firsts.flat_map(|first| spots_of(&self.now.words, first..first + 4))
        })
    }

    fn add(&mut self, spot: Spot) {
        let (colour, patch) = self.lattice.group_of(spot);
        let mark = self.lattice.margin / 4 + patch;
        if self.marks[mark / 64] >> (mark % 64) & 1 == 0 {
            self.marks[mark / 64] |= 1 << (mark % 64);
            self.listed.push(patch as u32);
        }
        self.now.words[spot.word] |= spot.bits;
        (self.now.holds[colour], self.steps_left) = (true, 0);
    }

    fn clear(&mut self) {
        (0..2).for_each(|colour| self.now.wipe(&self.lattice, colour, &self.listed));
    }

    #[inline(always)]
    fn trim(&mut self) -> bool {
        self.relist();
        !self.listed.is_empty()
    }

    #[inline(always)]
    fn advance(&mut self, stencil: &Stencil, unseen: &mut [u64]) {
        if self.steps_left == 0 {
            self.relist();
        }
        self.steps_left -= 1;
        let waits = matches!(stencil, Stencil::Sides { waits: true });
        for colour in 0..2 {
            match (waits && self.now.holds[colour], self.now.holds[1 - colour]) {
                (true, _) => self.side_steps::<true>(colour, unseen),
                (false, true) => self.side_steps::<false>(colour, unseen),
                (false, false) => self.stale.wipe(&self.lattice, colour, &self.listed),
            }
        }
        std::mem::swap(&mut self.now, &mut self.stale);
    }
}

impl Buffer {
    fn wipe(&mut self, lattice: &Lattice, colour: usize, listed: &[u32]) {
        if std::mem::take(&mut self.holds[colour]) {
            let groups = self.words[lattice.start_of(colour)..].as_chunks_mut().0;
            listed.iter().for_each(|&patch| groups[patch as usize] = [0; 4]);
        }
    }
}

impl Patches {
    /// Lists the patches that the front can reach in `REACH` steps.
    #[inline(always)]
    fn relist(&mut self) {
        let (lattice, marks) = (&self.lattice, &mut self.marks[..]);
        let (height, origin, mut first, mut last) = (lattice.strip_height(), lattice.margin / 4, usize::MAX, 0);
        for patch in self.listed.iter().map(|&patch| origin + patch as usize) {
            (marks[patch / 64], first, last) = (0, first.min(patch), last.max(patch));
        }
        for colour in (0..2).filter(|&colour| self.now.holds[colour]) {
            let groups = self.now.words[lattice.start_of(colour)..].as_chunks::<4>().0;
            for &patch in &self.listed {
                let ([a, b, c, d], above) = (groups[patch as usize], origin + patch as usize - 1);
                let mut mark = |from: usize, columns: u64| {
                    let three =
                        (u64::from((a | b) & columns != 0) * 0b011) | (u64::from((c | d) & columns != 0) * 0b110);
                    marks[from / 64] |= three << (from % 64);
                    marks[from / 64 + 1] |= (three >> 1) >> (63 - from % 64);
                };
                mark(above - height, 0x000f_000f_000f_000f);
                mark(above, !0);
                mark(above + height, 0xf000_f000_f000_f000);
            }
        }
        (0..2).for_each(|colour| self.stale.wipe(lattice, colour, &self.listed));
        self.listed.clear();
        self.steps_left = REACH;
        for (word, marks) in marks[..=(last + height + 1) / 64].iter_mut().enumerate().skip((first - height - 1) / 64) {
            let mut bits = *marks;
            while bits != 0 {
                let patch = (64 * word + bits.trailing_zeros() as usize).wrapping_sub(origin);
                match patch < lattice.groups {
                    true => self.listed.push(patch as u32),
                    false => *marks ^= bits & bits.wrapping_neg(),
                }
                bits &= bits - 1;
            }
        }
    }

    /// Fills one colour of the next front.
    #[inline(always)]
    fn side_steps<const WAITS: bool>(&mut self, colour: usize, unseen: &mut [u64]) {
        let (count, strip) = (self.lattice.groups, 16 * self.lattice.strip_height());
        let (from, to) = (4 * self.lattice.start_of(1 - colour), 4 * self.lattice.start_of(colour));
        let rows: &[u16] = bytemuck::cast_slice(&self.now.words);
        let [level, above, below, left, right, waiting] = [from, from - 1, from + 1, from - strip, from + strip, to]
            .map(|at| -> &[Patch] { &rows[at..].as_chunks().0[..count] });
        let [unseen, out] = [unseen, &mut self.stale.words]
            .map(|words| -> &mut [Patch] { &mut bytemuck::cast_slice_mut(words)[to..].as_chunks_mut().0[..count] });
        // In these rows the colour has the even columns, so one neighbour is a bit lower; in the others, a bit higher.
        let even: Patch = std::array::from_fn(|row| if (row + colour).is_multiple_of(2) { !0 } else { 0 });
        for patch in self.listed.iter().map(|&patch| patch as usize) {
            let (level, above, below) = (level[patch], above[patch], below[patch]);
            let (left, right, waiting) = (left[patch], right[patch], waiting[patch]);
            let (mut open, mut fresh) = (unseen[patch], [0; 16]);
            for row in 0..16 {
                let (lower, higher) = (level[row] << 1 | left[row] >> 15, level[row] >> 1 | right[row] << 15);
                let moved = level[row] | above[row] | below[row] | lower & even[row] | higher & !even[row];
                fresh[row] = (moved | if WAITS { waiting[row] } else { 0 }) & open[row];
                open[row] ^= fresh[row];
            }
            (unseen[patch], out[patch]) = (open, fresh);
            keep_rounds_apart();
        }
        self.stale.holds[colour] = true;
    }
}

//! Where each cell of the grid lies in the planes of the search.

use std::ops::Range;

use crate::simd::wide;
use crate::value::{CellSet, Shape};

/// Some cells of a plane, all in one word.
#[derive(Clone, Copy)]
pub struct Spot {
    pub word: usize,
    pub bits: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Reading,
    /// Rows are padded to an odd width of `16 * row_bytes + 1` cells, which are dealt to the colours in turn. A step up
    /// or down is then a load at another address, and no step needs a mask.
    Rows,
    /// Strips of 32 columns follow one another, with an empty group after each. A row of one colour is 16 bits.
    Strips,
}

/// A plane is one part in reading order, or for free side steps two: the two colours of a chessboard.
///
/// A side step always changes the colour, so a front from one start fills only half a plane.
#[derive(Clone, Copy)]
pub struct Lattice {
    pub shape: Shape,
    pub order: Order,
    /// The length of each part, in groups of four words.
    pub groups: usize,
    /// The words of zeros before and after each part, which spare a shift any test at the ends.
    pub margin: usize,
}

impl Lattice {
    /// For an order by colour the grid must be flat, and the machine little-endian.
    pub fn new(shape: Shape, order: Order) -> Self {
        let (bare, rows) = (Lattice { shape, order, groups: 0, margin: 0 }, shape.rows as usize);
        let (groups, margin) = match order {
            Order::Reading => (shape.size().div_ceil(256), shape.size().div_ceil(256) + 1),
            Order::Rows => {
                ((rows * bare.row_bytes() * 8 + rows.div_ceil(2)).div_ceil(256), (bare.row_bytes() + 8).div_ceil(32))
            }
            Order::Strips => ((shape.cols as usize).div_ceil(32) * bare.strip_height(), bare.strip_height() + 1),
        };
        Lattice { groups, margin: 4 * margin, ..bare }
    }

    /// In `Order::Rows`, the length of a row within one colour.
    #[inline(always)]
    pub fn row_bytes(&self) -> usize {
        (self.shape.cols as usize).div_ceil(16)
    }

    /// In `Order::Strips`, the groups of a strip.
    #[inline(always)]
    pub fn strip_height(&self) -> usize {
        (self.shape.rows as usize).div_ceil(16) + 1
    }

    /// The first word of a part.
    pub fn start_of(&self, part: usize) -> usize {
        self.margin + part * (4 * self.groups + self.margin)
    }

    /// The length of a plane.
    pub fn words(&self) -> usize {
        self.start_of(if self.order == Order::Reading { 1 } else { 2 })
    }

    pub fn blank(&self) -> Vec<u64> {
        vec![0; self.words()]
    }

    /// The part that a spot is in, and its group there.
    pub fn group_of(&self, spot: Spot) -> (usize, usize) {
        let part = usize::from(spot.word >= self.start_of(1));
        (part, (spot.word - self.start_of(part)) / 4)
    }

    #[inline(always)]
    fn bit_in_rows(&self, row: usize, col: usize) -> usize {
        64 * self.start_of((row + col) % 2) + 8 * self.row_bytes() * row + (row + col) / 2
    }

    #[inline(always)]
    fn bit_in_strips(&self, row: usize, col: usize) -> usize {
        64 * self.start_of((row + col) % 2) + 256 * self.strip_height() * (col / 32) + 16 * row + col % 32 / 2
    }

    pub fn locate(&self, index: usize) -> Spot {
        let cols = self.shape.cols as usize;
        let bit = match self.order {
            Order::Reading => 64 * self.margin + index,
            Order::Rows => self.bit_in_rows(index / cols, index % cols),
            Order::Strips => self.bit_in_strips(index / cols, index % cols),
        };
        Spot { word: bit / 64, bits: 1 << (bit % 64) }
    }

    /// The index of the first cell of a spot.
    fn index_of(&self, spot: Spot) -> usize {
        let part = self.group_of(spot).0;
        let bit = 64 * (spot.word - self.start_of(part)) + spot.bits.trailing_zeros() as usize;
        let (row, col) = match self.order {
            Order::Reading => return bit,
            Order::Rows => {
                ((2 * bit + part) / (16 * self.row_bytes() + 1), (2 * bit + part) % (16 * self.row_bytes() + 1))
            }
            Order::Strips => {
                let (strip, row) = (bit / 256 / self.strip_height(), bit / 16 % (16 * self.strip_height()));
                (row, 32 * strip + 2 * (bit % 16) + (row + part) % 2)
            }
        };
        row * self.shape.cols as usize + col
    }

    pub fn lay(&self, cells: &CellSet) -> Vec<u64> {
        let (mut plane, words) = (self.blank(), cells.words());
        wide(
            #[inline(always)]
            || match self.order {
                Order::Reading => plane[self.margin..][..words.len()].copy_from_slice(words),
                Order::Rows => self.deal_rows(words, bytemuck::cast_slice_mut(&mut plane)),
                Order::Strips => self.deal_strips(words, bytemuck::cast_slice_mut(&mut plane)),
            },
        );
        plane
    }

    #[inline(always)]
    fn deal_strips(&self, words: &[u64], plane: &mut [u16]) {
        let (cols, strip) = (self.shape.cols as usize, 16 * self.strip_height());
        let mut line = vec![0; cols.div_ceil(64)];
        for row in 0..self.shape.rows as usize {
            let (from, skipped) = (&words[row * cols / 64..], row * cols % 64);
            line.copy_from_slice(&from[..cols.div_ceil(64)]);
            line.iter_mut().for_each(|word| *word >>= skipped);
            line.iter_mut().zip(&from[1..]).for_each(|(word, next)| *word |= (next << 1) << (63 - skipped));
            line[(cols - 1) / 64] &= !0 >> (63 - (cols - 1) % 64);
            line.iter_mut().for_each(|word| *word = unshuffle(*word));
            let (even, odd) = (self.bit_in_strips(row, 0) / 16, self.bit_in_strips(row, 1) / 16);
            for (pair, &word) in line.iter().enumerate() {
                for (at, shift) in [(even, 0), (even + strip, 16), (odd, 32), (odd + strip, 48)] {
                    plane[at + 2 * strip * pair] = (word >> shift) as u16;
                }
            }
        }
    }

    #[inline(always)]
    fn deal_rows(&self, words: &[u64], plane: &mut [u8]) {
        // The cells of even index, then those of odd index, each with room to read past its end.
        let length = words.len() + 2;
        let mut dealt = vec![0u32; 2 * length];
        let (even, odd) = dealt.split_at_mut(length);
        for ((even, odd), word) in even.iter_mut().zip(odd).zip(words) {
            let halves = unshuffle(*word);
            (*even, *odd) = (halves as u32, (halves >> 32) as u32);
        }
        let dealt: &[u8] = bytemuck::cast_slice(&dealt);
        let (rows, cols) = (self.shape.rows as usize, self.shape.cols as usize);
        // 56 cells of one colour at a time, since they may begin at any bit of a byte.
        for col in (0..cols).step_by(112).flat_map(|col| col..cols.min(col + 2)) {
            let mask = !(!0 << (cols - col).div_ceil(2).min(56));
            // Every second row has the same colour in this column, and the same kind of index.
            for first_row in 0..rows.min(2) {
                let (index, to) = (first_row * cols + col, self.bit_in_rows(first_row, col));
                let (from, count) = (index % 2 * 32 * length + index / 2, (rows - first_row).div_ceil(2));
                copy_runs(dealt, (from, cols), plane, (to, 16 * self.row_bytes() + 1), count, mask);
            }
        }
    }

    /// The spots of a set of a few cells, found without laying it. A word may be listed more than once.
    pub fn few_spots(&self, cells: &CellSet) -> Option<Vec<Spot>> {
        const FEW: usize = 8;
        let spots: Vec<_> = cells.indices().take(FEW + 1).map(|index| self.locate(index)).collect();
        (spots.len() <= FEW).then_some(spots)
    }

    pub fn spots(&self, cells: &CellSet) -> Vec<Spot> {
        self.few_spots(cells).unwrap_or_else(|| spots_of(&self.lay(cells), 0..self.words()).collect())
    }

    pub fn cells(&self, spots: impl Iterator<Item = Spot>) -> CellSet {
        let mut cells = CellSet::empty(self.shape);
        for mut spot in spots {
            while spot.bits != 0 {
                cells.insert(self.index_of(spot));
                spot.bits &= spot.bits - 1;
            }
        }
        cells
    }
}

#[inline(always)]
pub fn spots_of(plane: &[u64], words: Range<usize>) -> impl Iterator<Item = Spot> {
    plane[words.clone()].iter().zip(words).filter(|(bits, _)| **bits != 0).map(|(&bits, word)| Spot { word, bits })
}

/// Adds `count` runs of bits to `target`. Each side gives the first run's bit, and the distance to the next.
#[inline(always)]
fn copy_runs(source: &[u8], from: (usize, usize), target: &mut [u8], to: (usize, usize), count: usize, mask: u64) {
    // Clamping changes no index, and spares the tests of bounds.
    let (Some(last_from), Some(last_to)) = (source.len().checked_sub(8), target.len().checked_sub(8)) else { return };
    for (from, to) in (0..count).map(|run| (from.0 + run * from.1, to.0 + run * to.1)) {
        let loaded = source[last_from.min(from / 8)..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
        if let Some(bytes) = target[last_to.min(to / 8)..].first_chunk_mut() {
            *bytes = (u64::from_le_bytes(*bytes) | (loaded >> (from % 8) & mask) << (to % 8)).to_le_bytes();
        }
    }
}

/// Moves the even bits to the low half, and the odd bits to the high half.
#[inline(always)]
fn unshuffle(mut word: u64) -> u64 {
    const SWAPS: [(u32, u64); 5] = [
        (1, 0x2222_2222_2222_2222),
        (2, 0x0c0c_0c0c_0c0c_0c0c),
        (4, 0x00f0_00f0_00f0_00f0),
        (8, 0x0000_ff00_0000_ff00),
        (16, 0x0000_0000_ffff_0000),
    ];
    for (apart, mask) in SWAPS {
        let differing = (word ^ word >> apart) & mask;
        word ^= differing | differing << apart;
    }
    word
}

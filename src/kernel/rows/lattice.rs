//! Where each cell of the grid lies in the planes of the search by rows.

use crate::simd::wide;
use crate::value::{CellSet, Shape};

/// Some cells of a plane, all in one word.
#[derive(Clone, Copy)]
pub struct Spot {
    pub word: usize,
    pub bits: u64,
}

/// A plane is one part in reading order, or for free side steps two: the two colours of a chessboard.
///
/// A side step always changes the colour, so a front from one start fills only half a plane. Rows are padded to an odd
/// width of `16 * row_bytes + 1` cells, which are dealt to the colours in turn. A step up or down is then a load at
/// another address, and no step needs a mask.
#[derive(Clone, Copy)]
pub struct Lattice {
    pub shape: Shape,
    /// The length of a row within one colour; `None` for reading order.
    pub row_bytes: Option<usize>,
    /// The length of each part, in groups of four words.
    pub groups: usize,
    /// The words of zeros before and after each part, which spare a shift any test at the ends.
    pub margin: usize,
}

impl Lattice {
    pub fn in_reading_order(shape: Shape) -> Self {
        let groups = shape.size().div_ceil(256);
        Lattice { shape, row_bytes: None, groups, margin: 4 * groups + 4 }
    }

    /// The grid must be flat.
    pub fn by_colour(shape: Shape) -> Self {
        let (rows, row_bytes) = (shape.rows as usize, (shape.cols as usize).div_ceil(16));
        let groups = (rows * row_bytes * 8 + rows.div_ceil(2)).div_ceil(256);
        Lattice { shape, row_bytes: Some(row_bytes), groups, margin: (row_bytes + 8).div_ceil(32) * 4 }
    }

    pub fn parts(&self) -> usize {
        1 + usize::from(self.row_bytes.is_some())
    }

    /// The first word of a part.
    pub fn start_of(&self, part: usize) -> usize {
        self.margin + part * (4 * self.groups + self.margin)
    }

    pub fn blank(&self) -> Vec<u64> {
        vec![0; self.start_of(self.parts())]
    }

    #[inline(always)]
    fn bit_by_colour(&self, row_bytes: usize, row: usize, col: usize) -> usize {
        64 * self.start_of((row + col) % 2) + 8 * row_bytes * row + (row + col) / 2
    }

    fn locate(&self, index: usize) -> Spot {
        let cols = self.shape.cols as usize;
        let bit = match self.row_bytes {
            Some(row_bytes) => self.bit_by_colour(row_bytes, index / cols, index % cols),
            None => 64 * self.margin + index,
        };
        Spot { word: bit / 64, bits: 1 << (bit % 64) }
    }

    pub fn lay(&self, cells: &CellSet) -> Vec<u64> {
        let mut plane = self.blank();
        match self.row_bytes {
            Some(row_bytes) => wide(
                #[inline(always)]
                || self.deal(row_bytes, cells.words(), &mut plane),
            ),
            None => plane[self.margin..][..cells.words().len()].copy_from_slice(cells.words()),
        }
        plane
    }

    #[inline(always)]
    fn deal(&self, row_bytes: usize, words: &[u64], plane: &mut [u64]) {
        // The cells of even index, then those of odd index, each with room to read past its end.
        let length = words.len() + 2;
        let mut dealt = vec![0u32; 2 * length];
        let (even, odd) = dealt.split_at_mut(length);
        for ((even, odd), word) in even.iter_mut().zip(odd).zip(words) {
            let halves = unshuffle(*word);
            (*even, *odd) = (halves as u32, (halves >> 32) as u32);
        }
        let (dealt, cols) = (bytemuck::cast_slice::<u32, u8>(&dealt), self.shape.cols as usize);
        // 56 cells of one colour at a time, since they may begin at any bit of a byte.
        for col in (0..cols).step_by(112).flat_map(|col| col..cols.min(col + 2)) {
            let mask = !(!0 << (cols - col).div_ceil(2).min(56));
            for row in 0..self.shape.rows as usize {
                let (index, to) = (row * cols + col, self.bit_by_colour(row_bytes, row, col));
                let from = index % 2 * 32 * length + index / 2;
                let loaded = dealt[from / 8..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
                let bits = loaded >> (from % 8) & mask;
                plane[to / 64] |= bits << (to % 64);
                plane[to / 64 + 1] |= (bits >> 1) >> (63 - to % 64);
            }
        }
    }

    /// A word may be listed more than once.
    pub fn spots(&self, cells: &CellSet) -> Vec<Spot> {
        const FEW: usize = 8;
        match cells.indices().take(FEW + 1).map(|index| self.locate(index)).collect::<Vec<_>>() {
            few if few.len() <= FEW => few,
            _ => spots_of(&self.lay(cells)).collect(),
        }
    }

    pub fn cells(&self, plane: &[u64]) -> CellSet {
        let mut cells = CellSet::empty(self.shape);
        let is_set = |spot: Spot| plane[spot.word] & spot.bits != 0;
        (0..self.shape.size()).filter(|&index| is_set(self.locate(index))).for_each(|index| cells.insert(index));
        cells
    }
}

pub fn spots_of(plane: &[u64]) -> impl Iterator<Item = Spot> {
    plane.iter().enumerate().filter(|(_, bits)| **bits != 0).map(|(word, &bits)| Spot { word, bits })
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

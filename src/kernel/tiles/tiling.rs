//! Where each cell lies among the tiles. Layers are stacked as further rows; a tile's bit `8 * row + col` is that cell.

use std::rc::Rc;

use crate::value::{CellSet, Shape};

pub const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// Tiles are numbered row by row, with one empty tile after each row and an empty row above and below.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub shape: Shape,
    pub stride: usize,
    pub count: usize,
}

pub type Plane = Rc<[u64]>;
/// A tile, and some of its cells.
pub type Patch = (u32, u64);

/// The places of the bits that are set.
#[inline(always)]
pub fn each_bit(mut bits: u64) -> impl Iterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        lowest
    })
}

impl Tiling {
    pub fn new(shape: Shape) -> Self {
        let stride = (shape.cols as usize).div_ceil(8) + 1;
        Tiling { shape, stride, count: (((shape.layers * shape.rows) as usize).div_ceil(8) + 2) * stride + 1 }
    }

    pub fn tile(&self, cells: &CellSet) -> Vec<u64> {
        let (mut tiles, words, cols) = (vec![0; self.count], cells.words(), self.shape.cols as usize);
        let lines = (self.shape.layers * self.shape.rows) as usize;
        for (band, col) in (0..lines.div_ceil(8)).flat_map(|band| (0..cols).step_by(64).map(move |col| (band, col))) {
            let mut block: [u64; 8] = std::array::from_fn(|row| {
                let (line, at) = (band * 8 + row, (band * 8 + row) * cols + col);
                let word = |index: usize| u128::from(words.get(index).copied().filter(|_| line < lines).unwrap_or(0));
                ((word(at / 64) | word(at / 64 + 1) << 64) >> (at % 64)) as u64 & !0 >> (64 - (cols - col).min(64))
            });
            // Eight rows of eight bytes, transposed, are eight tiles.
            for (apart, low) in [(1, 0x00ff_00ff_00ff_00ff), (2, 0x0000_ffff_0000_ffff), (4, 0x0000_0000_ffff_ffffu64)]
            {
                for row in (0..8).filter(|row| row & apart == 0) {
                    let swapped = (block[row] >> (8 * apart) ^ block[row + apart]) & low;
                    (block[row], block[row + apart]) =
                        (block[row] ^ swapped << (8 * apart), block[row + apart] ^ swapped);
                }
            }
            let count = (cols - col).div_ceil(8).min(8);
            tiles[(band + 1) * self.stride + col / 8..][..count].copy_from_slice(&block[..count]);
        }
        tiles
    }

    /// The tiles that hold any of the cells.
    pub fn patches(&self, cells: &CellSet) -> Vec<Patch> {
        let mut indices = cells.indices();
        match (indices.next(), indices.next()) {
            (Some(only), None) => vec![self.locate(only)],
            _ => (0..).zip(self.tile(cells)).filter(|&(_, bits)| bits != 0).collect(),
        }
    }

    /// The tile that holds a cell, and its bit there.
    pub fn locate(&self, index: usize) -> Patch {
        let (line, col) = (index as u32 / self.shape.cols as u32, index as u32 % self.shape.cols as u32);
        ((line / 8 + 1) * self.stride as u32 + col / 8, 1 << (line % 8 * 8 + col % 8))
    }

    /// The index of a tile's first cell.
    #[inline(always)]
    pub fn corner(&self, tile: u32) -> usize {
        let (band, across) = (tile / self.stride as u32 - 1, tile % self.stride as u32);
        8 * (band as usize * self.shape.cols as usize + across as usize)
    }

    pub fn add_cells(&self, (tile, bits): Patch, cells: &mut CellSet) {
        let (corner, cols) = (self.corner(tile), self.shape.cols as usize);
        each_bit(bits).for_each(|bit| cells.insert(corner + bit / 8 * cols + bit % 8));
    }
}

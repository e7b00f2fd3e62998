//! One step of a front of tiles.

use super::tiling::{FIRST_COLUMN, Plane};
use super::{Exit, Node};
use crate::simd::keep_rounds_apart;

/// The part of a shift that lands in one neighbouring tile.
pub struct Piece {
    pub tiles_on: isize,
    pub keep: u64,
    pub rotation: u32,
    pub onto: Plane,
}

pub enum Stencil {
    /// All four side steps wherever the grid allows, and perhaps a wait.
    Sides {
        waits: bool,
    },
    Pieces(Vec<Piece>),
}

/// Gathers the bits that land on each tile.
///
/// No store here has an address that depends on a slow load. Processors that do not let loads pass such stores would
/// otherwise take the tiles strictly one at a time.
pub struct Scatter {
    bits: Vec<u64>,
    /// A bit for each tile that got any.
    touched: Vec<u64>,
    landed: Vec<(u32, u64)>,
}

impl Scatter {
    pub fn new(tiles: usize) -> Self {
        Scatter { bits: vec![0; tiles], touched: vec![0; tiles.div_ceil(64)], landed: vec![] }
    }

    #[inline(always)]
    pub fn spread(&mut self, front: &[(u32, u64)], stencil: &Stencil, stride: usize) {
        let (gathered, touched) = (&mut self.bits[..], &mut self.touched[..]);
        let put = |gathered: &mut [u64], touched: &mut [u64], tile: usize, bits: u64| {
            gathered[tile] |= bits;
            touched[tile / 64] |= u64::from(bits != 0) << (tile % 64);
        };
        match stencil {
            Stencil::Sides { waits } => {
                let stays = if *waits { !0 } else { 0 };
                for &(tile, bits) in front {
                    let (tile, first, last) = (tile as usize, bits & FIRST_COLUMN, bits & FIRST_COLUMN << 7);
                    let row = [
                        first << 7,
                        bits << 8 | bits >> 8 | (bits ^ last) << 1 | (bits ^ first) >> 1 | bits & stays,
                        last >> 7,
                    ];
                    for (gathered, bits) in gathered[tile - 1..tile + 2].iter_mut().zip(row) {
                        *gathered |= bits;
                        // As a vector, this would overlap the last tile's store and have to wait for it.
                        keep_rounds_apart();
                    }
                    // The three tiles of a row are nearly always marked in one word.
                    let (marks, at) = (u64::from(first != 0) | 2 | u64::from(last != 0) << 2, tile - 1);
                    touched[at / 64] |= marks << (at % 64);
                    if at % 64 > 61 {
                        touched[at / 64 + 1] |= marks >> (64 - at % 64);
                    }
                    put(gathered, touched, tile - stride, bits << 56);
                    put(gathered, touched, tile + stride, bits >> 56);
                }
            }
            Stencil::Pieces(pieces) => {
                for piece in pieces {
                    for &(tile, bits) in front {
                        let target = (tile as usize).wrapping_add_signed(piece.tiles_on);
                        if let Some(onto) = piece.onto.get(target) {
                            put(gathered, touched, target, (bits & piece.keep).rotate_left(piece.rotation) & onto);
                        }
                    }
                }
            }
        }
    }

    /// Moves the new bits onto `node`'s next front, and those that lead elsewhere to `strays`. Leaves itself clear.
    #[inline(always)]
    pub fn land(&mut self, exit: &Exit, node: &mut Node, strays: &mut Vec<(u32, u64)>) {
        let open = &exit.main.1[..];
        let (seen, gathered) = (&mut node.seen[..open.len()], &mut self.bits[..open.len()]);
        let mut count = 0;
        for (word, touched) in self.touched.iter_mut().enumerate().filter(|(_, touched)| **touched != 0) {
            let (mut tiles, has_others) = (std::mem::take(touched), exit.has_others[word]);
            self.landed.resize(self.landed.len().max(count + 64), (0, 0));
            let (landed, mut special) = (&mut self.landed[..], tiles & has_others);
            while special != 0 {
                let tile = word * 64 + special.trailing_zeros() as usize;
                strays.push((tile as u32, gathered[tile]));
                special &= special - 1;
            }
            while tiles != 0 {
                let tile = word * 64 + tiles.trailing_zeros() as usize;
                let fresh = std::mem::take(&mut gathered[tile]) & open[tile] & !seen[tile];
                seen[tile] |= fresh;
                landed[count] = (tile as u32, fresh);
                (count, tiles) = (count + 1, tiles & (tiles - 1));
            }
        }
        let (landed, mut kept) = (&mut self.landed[..count], 0);
        for index in 0..landed.len() {
            let entry = landed[index];
            landed[kept] = entry;
            kept += usize::from(entry.1 != 0);
        }
        node.next.extend_from_slice(&landed[..kept]);
    }
}

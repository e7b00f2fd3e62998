//! One step of a front of tiles.

use super::nodes::Arrival;
use super::stencil::{Stencil, along_a_row};
use super::tiling::{Patch, Tiling};
use crate::simd::keep_rounds_apart;

/// Following one patch to where it lands takes as long as looking through so many words of marks.
const MARKS_PER_PATCH: usize = 8;

/// Gathers the bits that land on each tile.
///
/// No store here has an address that depends on a slow load. Processors that do not let loads pass such stores would
/// otherwise take the tiles strictly one at a time.
pub struct Scatter {
    stride: usize,
    bits: Vec<u64>,
    /// A bit for each tile that got any.
    touched: Vec<u64>,
    /// The words of `touched` that are not empty, some perhaps twice.
    marked: Vec<u32>,
    landed: Vec<Patch>,
    /// What has landed on tiles with detours.
    pub strays: Vec<Patch>,
}

impl Scatter {
    pub fn new(tiling: &Tiling) -> Self {
        let (bits, touched) = (vec![0; tiling.count], vec![0; tiling.count.div_ceil(64)]);
        Scatter { stride: tiling.stride, bits, touched, marked: vec![], landed: vec![], strays: vec![] }
    }

    #[inline(always)]
    pub fn spread(&mut self, front: &[Patch], stencil: &Stencil) {
        let (gathered, touched, stride) = (&mut self.bits[..], &mut self.touched[..], self.stride);
        let put = |gathered: &mut [u64], touched: &mut [u64], tile: usize, bits: u64| {
            gathered[tile] |= bits;
            touched[tile / 64] |= u64::from(bits != 0) << (tile % 64);
        };
        match stencil {
            Stencil::Sides { waits, .. } => {
                for &(tile, bits) in front {
                    let (tile, row) = (tile as usize, along_a_row(bits, *waits));
                    for (gathered, bits) in gathered[tile - 1..tile + 2].iter_mut().zip(row) {
                        *gathered |= bits;
                        // As a vector, this would overlap the last tile's store and have to wait for it.
                        keep_rounds_apart();
                    }
                    // The three tiles of a row are nearly always marked in one word.
                    let (marks, at) = (u64::from(row[0] != 0) | 2 | u64::from(row[2] != 0) << 2, tile - 1);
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
                    for (tile, bits) in front.iter().filter_map(|&patch| piece.image(patch)) {
                        put(gathered, touched, tile, bits);
                    }
                }
            }
        }
        self.marked.clear();
        if front.len() * MARKS_PER_PATCH < touched.len() {
            for &patch in front {
                stencil.each_image(patch, stride, |tile, _| self.marked.push(tile as u32 / 64));
            }
        } else {
            self.marked.extend((0..touched.len() as u32).filter(|&word| touched[word as usize] != 0));
        }
    }

    /// Adds to `seen` what is new of the arrival's main cells, and gives it. Leaves itself clear, but for `strays`.
    #[inline(always)]
    pub fn land(&mut self, stencil: &Stencil, arrival: &Arrival, seen: &mut [u64]) -> &[Patch] {
        let open = &arrival.open[..];
        let onto = if let Stencil::Sides { onto: Some(onto), .. } = stencil { &onto[..open.len()] } else { open };
        let (seen, gathered) = (&mut seen[..open.len()], &mut self.bits[..open.len()]);
        let mut count = 0;
        for word in self.marked.iter().map(|&word| word as usize) {
            let mut tiles = std::mem::take(&mut self.touched[word]);
            self.landed.resize(self.landed.len().max(count + 64), (0, 0));
            let (landed, mut special) = (&mut self.landed[..], tiles & arrival.has_detours[word]);
            while special != 0 {
                let tile = word * 64 + special.trailing_zeros() as usize;
                self.strays.push((tile as u32, gathered[tile] & stencil.mask(tile)));
                special &= special - 1;
            }
            while tiles != 0 {
                let tile = word * 64 + tiles.trailing_zeros() as usize;
                let fresh = std::mem::take(&mut gathered[tile]) & open[tile] & onto[tile] & !seen[tile];
                seen[tile] |= fresh;
                landed[count] = (tile as u32, fresh);
                (count, tiles) = (count + 1, tiles & (tiles - 1));
            }
        }
        let kept = drop_empty(&mut self.landed[..count]);
        &self.landed[..kept]
    }
}

/// Moves the patches that hold any cell to the front, and gives their number.
#[inline(always)]
pub fn drop_empty(patches: &mut [Patch]) -> usize {
    let mut kept = 0;
    for index in 0..patches.len() {
        let patch = patches[index];
        patches[kept] = patch;
        kept += usize::from(patch.1 != 0);
    }
    kept
}

//! The shifts of a hop, as they act on one tile.

use super::tiling::{FIRST_COLUMN, Patch, Plane, Tiling};
use crate::value::{Cell, CellSet, Shift};

/// The part of a shift that lands in one neighbouring tile.
pub struct Piece {
    pub tiles_on: isize,
    keep: u64,
    rotation: u32,
    onto: Plane,
}

pub enum Stencil {
    /// All four side steps, and perhaps a wait, onto the same cells. `None` stands for the whole grid.
    Sides {
        waits: bool,
        onto: Option<Plane>,
    },
    Pieces(Vec<Piece>),
}

impl Piece {
    /// Where the walkers of a patch go; `None` if that is past the end of the plane.
    #[inline(always)]
    pub fn image(&self, (tile, bits): Patch) -> Option<(usize, u64)> {
        let target = (tile as usize).wrapping_add_signed(self.tiles_on);
        self.onto.get(target).map(|onto| (target, (bits & self.keep).rotate_left(self.rotation) & onto))
    }
}

impl Stencil {
    pub fn of(shifts: &[Shift], tiling: &Tiling) -> Self {
        match side_steps(shifts, tiling) {
            Some(onto) => Stencil::Sides { waits: shifts.len() == 5, onto: Some(tiling.tile(&onto).into()) },
            None => Stencil::Pieces(shifts.iter().flat_map(|shift| pieces(shift, tiling)).collect()),
        }
    }

    /// The cells of a tile that count among those which `each_image` gives.
    #[inline(always)]
    pub fn mask(&self, tile: usize) -> u64 {
        if let Stencil::Sides { onto: Some(onto), .. } = self { onto[tile] } else { !0 }
    }

    /// Gives `take` the tiles and cells that the walkers of a patch step to. Some may be empty, or off the grid.
    #[inline(always)]
    pub fn each_image(&self, patch: Patch, stride: usize, mut take: impl FnMut(usize, u64)) {
        match self {
            Stencil::Sides { waits, .. } => {
                let (tile, bits) = (patch.0 as usize, patch.1);
                let [left, own, right] = along_a_row(bits, *waits);
                take(tile - stride, bits << 56);
                take(tile - 1, left);
                take(tile + 1, right);
                take(tile + stride, bits >> 56);
                take(tile, own);
            }
            Stencil::Pieces(pieces) => {
                for (tile, bits) in pieces.iter().filter_map(|piece| piece.image(patch)) {
                    take(tile, bits);
                }
            }
        }
    }

    /// Gives `take` the tiles and cells from which a step leads into a patch. Some may be empty, or off the grid.
    #[inline(always)]
    pub fn each_source(&self, (tile, bits): Patch, stride: usize, mut take: impl FnMut(usize, u64)) {
        let Stencil::Pieces(pieces) = self else {
            return self.each_image((tile, bits & self.mask(tile as usize)), stride, take);
        };
        for piece in pieces {
            let sources = (bits & piece.onto[tile as usize]).rotate_right(piece.rotation) & piece.keep;
            if sources != 0 {
                take((tile as usize).wrapping_add_signed(-piece.tiles_on), sources);
            }
        }
    }
}

/// What side steps from a tile bring to the tile on its left, to itself, and to the tile on its right.
#[inline(always)]
pub fn along_a_row(bits: u64, waits: bool) -> [u64; 3] {
    let (first, last, stays) = (bits & FIRST_COLUMN, bits & FIRST_COLUMN << 7, if waits { bits } else { 0 });
    [first << 7, bits << 8 | bits >> 8 | (bits ^ last) << 1 | (bits ^ first) >> 1 | stays, last >> 7]
}

/// If the shifts are the side steps, and perhaps a wait, and all may land on the same cells: those cells.
fn side_steps(shifts: &[Shift], tiling: &Tiling) -> Option<CellSet> {
    const STEPS: [Cell; 5] =
        [Cell::flat(-1, 0), Cell::flat(0, -1), Cell::flat(0, 1), Cell::flat(1, 0), Cell::flat(0, 0)];
    let (shape, steps) = (tiling.shape, STEPS.get(..shifts.len())?);
    let is_made = |step: &Cell| shifts.iter().any(|shift| shift.offset == *step);
    if shape.layers != 1 || steps.len() < 4 || !steps.iter().all(is_made) {
        return None;
    }
    let onto = shifts.iter().fold(CellSet::empty(shape), |all, shift| all.or(&shift.onto));
    let is_free = |shift: &Shift| {
        let on_grid = Shift::within(shape, shape.area(), shift.offset, false).pop();
        on_grid.is_some_and(|on_grid| on_grid.onto.and(&onto) == shift.onto)
    };
    shifts.iter().all(is_free).then_some(onto)
}

fn pieces(shift: &Shift, tiling: &Tiling) -> impl Iterator<Item = Piece> + use<> {
    let (onto, stride): (Plane, _) = (tiling.tile(&shift.onto).into(), tiling.stride as isize);
    let (down, across) = (shift.offset.layer * tiling.shape.rows + shift.offset.row, shift.offset.col);
    let (rows, cols) = (down.rem_euclid(8) as u32, across.rem_euclid(8) as u32);
    let (top, left) = (!0u64 >> (8 * rows), FIRST_COLUMN * (0xff >> cols));
    [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().filter_map(move |(lower, further)| {
        let keep = if lower == 0 { top } else { !top } & if further == 0 { left } else { !left };
        let tiles_on = (down.div_euclid(8) + lower) as isize * stride + (across.div_euclid(8) + further) as isize;
        let rotation = (8 * rows + cols + 64 - 8 * further as u32) % 64;
        (keep != 0).then(|| Piece { tiles_on, keep, rotation, onto: onto.clone() })
    })
}

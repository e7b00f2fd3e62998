//! The cells that walkers have just reached, and the step that moves them all on by one tick.

use super::lattice::{Lattice, Spot};
use crate::value::Shift;

/// Finding where the front is costs more than a few steps over too many cells.
pub const TICKS_BETWEEN_TRIMS: u32 = 8;

pub trait Front {
    /// Few enough that the widest front still notices a limit in time.
    const TICKS_BETWEEN_POLLS: u32;

    fn new(lattice: Lattice) -> Self;
    /// The whole plane. Cells may be taken out of it, but are put in only by `add`.
    fn words(&mut self) -> &mut [u64];
    fn spots(&self) -> impl Iterator<Item = Spot>;
    fn add(&mut self, spot: Spot);
    fn clear(&mut self);
    /// Narrows the work of later steps to where the cells are, and says whether there are any.
    fn trim(&mut self) -> bool;
    /// Moves on to the cells of `unseen` that are one step away, and takes those out of it.
    fn advance(&mut self, stencil: &Stencil, unseen: &mut [u64]);

    /// Takes out the cells that are in `spot`, if there are any.
    #[inline(always)]
    fn take(&mut self, spot: Spot) -> Option<Spot> {
        let word = &mut self.words()[spot.word];
        let bits = *word & spot.bits;
        (bits != 0).then(|| {
            *word ^= bits;
            Spot { bits, ..spot }
        })
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.spots().map(|spot| spot.bits.count_ones() as usize).sum()
    }
}

pub enum Stencil {
    /// For a lattice by colour.
    Sides { waits: bool },
    /// Repeated as needed to make a multiple of four, with how many groups a cell can move.
    Shifts(Vec<WordShift>, usize),
}

pub struct WordShift {
    pub words: isize,
    pub bits: u32,
    pub onto: Vec<u64>,
}

impl Stencil {
    /// For a lattice in reading order.
    pub fn of(shifts: &[Shift], lattice: &Lattice) -> Self {
        let delta = |shift: &Shift| lattice.shape.delta(shift.offset);
        let convert = |shift: &Shift| WordShift {
            words: delta(shift).div_euclid(64),
            bits: delta(shift).rem_euclid(64) as u32,
            onto: lattice.lay(&shift.onto),
        };
        let reach = shifts.iter().map(|shift| delta(shift).unsigned_abs().div_ceil(256)).max().unwrap_or(0);
        Stencil::Shifts(shifts.iter().cycle().take(shifts.len().next_multiple_of(4)).map(convert).collect(), reach)
    }
}

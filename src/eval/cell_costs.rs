//! The answers to a question that is asked for cell after cell.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::value::Shape;

/// The least cost for each cell, as far as that is known. A search fills it in while compiled code reads it.
pub struct CellCosts {
    pub shape: Shape,
    /// Each is `UNKNOWN`, `NO_ROUTE`, or `NO_COST` plus the cost. A cost that is too large for that stays unknown.
    pub entries: Box<[AtomicU32]>,
}

impl CellCosts {
    pub const UNKNOWN: u32 = 0;
    pub const NO_ROUTE: u32 = 1;
    pub const NO_COST: u32 = 2;

    pub fn unknown(shape: Shape) -> Self {
        CellCosts { shape, entries: (0..shape.size()).map(|_| AtomicU32::new(Self::UNKNOWN)).collect() }
    }

    /// `None` if it is unknown, and `Some(None)` if there is no route.
    #[inline]
    pub fn get(&self, cell: usize) -> Option<Option<i64>> {
        let entry = self.entries.get(cell)?.load(Relaxed);
        (entry != Self::UNKNOWN).then(|| entry.checked_sub(Self::NO_COST).map(i64::from))
    }

    pub fn forget(&self, cell: usize) {
        if let Some(entry) = self.entries.get(cell) {
            entry.store(Self::UNKNOWN, Relaxed);
        }
    }

    /// The cells that are still unknown have no route, but for those whose costs are too large.
    pub fn close(&self, too_large: impl Iterator<Item = usize>) {
        self.entries.iter().for_each(|entry| entry.store(entry.load(Relaxed).max(Self::NO_ROUTE), Relaxed));
        too_large.for_each(|cell| self.forget(cell));
    }

    /// Returns whether there is an entry that can hold the cost.
    #[inline]
    pub fn set(&self, cell: usize, cost: Option<i64>) -> bool {
        let entry = cost.map_or(Some(Self::NO_ROUTE), |cost| u32::try_from(cost).ok()?.checked_add(Self::NO_COST));
        self.entries.get(cell).zip(entry).map(|(held, entry)| held.store(entry, Relaxed)).is_some()
    }
}

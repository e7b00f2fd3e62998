//! Numbers states in the order in which they are first seen. States are compared whole, never by hash alone.

use super::slots::Slots;
use crate::budget::{Budget, Limit, Stop};

#[derive(Debug)]
pub struct StateTable {
    words: usize,
    arena: Vec<u64>,
    /// Open addressing. A slot holds the top half of a hash above the state's number plus one, or 0.
    slots: Slots,
    len: usize,
}

impl StateTable {
    pub fn new(words: usize) -> Self {
        StateTable { words, arena: vec![], slots: Slots::zeroed(64), len: 0 }
    }

    #[inline]
    pub fn hash(state: &[u64]) -> u64 {
        state.iter().fold(0, |hash: u64, &word| {
            let mixed = hash.rotate_left(26) ^ word;
            (mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn state(&self, id: usize) -> &[u64] {
        &self.arena[id * self.words..][..self.words]
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        (hash >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    #[inline]
    pub fn prefetch(&self, state: &[u64]) {
        crate::simd::prefetch(&self.slots[self.home(Self::hash(state))]);
    }

    /// Makes room for `more` states. `intern` relies on it.
    #[inline]
    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        if (self.len + more) * 2 > self.slots.len() { self.grow(more, budget) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        if self.len + more > i32::MAX as usize {
            return Err(Stop::Limit(Limit::States));
        }
        let size = ((self.len + more) * 2).next_power_of_two();
        budget.reserve(size * size_of::<u64>())?;
        for (index, &slot) in std::mem::replace(&mut self.slots, Slots::zeroed(size)).iter().enumerate() {
            if index % (1 << 16) == 0xffff {
                budget.check()?;
            }
            if slot != 0 {
                let mut at = self.home(slot);
                while self.slots[at] != 0 {
                    at = (at + 1) & (size - 1);
                }
                self.slots[at] = slot;
            }
        }
        Ok(())
    }

    /// The state's number, or the empty slot where it belongs.
    #[inline]
    fn probe(&self, state: &[u64], hash: u64) -> Result<usize, usize> {
        let mut at = self.home(hash);
        loop {
            let slot = self.slots[at];
            if slot == 0 {
                return Err(at);
            }
            let id = slot as u32 as usize - 1;
            if (slot ^ hash) >> 32 == 0 && self.state(id).iter().zip(state).all(|(a, b)| a == b) {
                return Ok(id);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<usize> {
        self.probe(state, Self::hash(state)).ok()
    }

    /// The state's number, and whether it is new.
    #[inline]
    pub fn intern(&mut self, state: &[u64]) -> (usize, bool) {
        let hash = Self::hash(state);
        match self.probe(state, hash) {
            Ok(id) => (id, false),
            Err(at) => {
                self.len += 1;
                self.slots[at] = hash >> 32 << 32 | self.len as u64;
                self.arena.extend(state.iter().copied());
                (self.len - 1, true)
            }
        }
    }
}

//! A set of one-word states, by open addressing.

use super::StateTable;
use super::slots::Slots;
use crate::budget::{Budget, Stop};

pub struct KeySet {
    slots: Slots,
    len: usize,
    /// 0 marks an empty slot, so the state 0 is kept apart.
    has_zero: bool,
}

/// A `KeySet` with room for what will be inserted.
pub struct Reserved<'s> {
    slots: &'s mut [u64],
    len: &'s mut usize,
    has_zero: &'s mut bool,
}

impl KeySet {
    pub fn new() -> Self {
        KeySet { slots: Slots::zeroed(256), len: 0, has_zero: false }
    }

    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<Reserved<'_>, Stop> {
        let needed = (self.len + more) * 8 / 5 + 1;
        if needed > self.slots.len() {
            budget.reserve(needed.next_power_of_two() * size_of::<u64>())?;
            let mut larger = KeySet { slots: Slots::zeroed(needed.next_power_of_two()), len: 0, ..*self };
            let mut room = larger.reserved();
            for part in self.slots.chunks(1 << 16) {
                part.chunks(64).for_each(|part| room.take_over(part));
                budget.check()?;
            }
            *self = larger;
        }
        Ok(self.reserved())
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.slots.iter().copied().filter(|&slot| slot != 0).chain(self.has_zero.then_some(0))
    }

    #[inline]
    pub fn contains(&self, state: u64) -> bool {
        if state == 0 { self.has_zero } else { self.slots[probe(&self.slots, state)] == state }
    }

    fn reserved(&mut self) -> Reserved<'_> {
        Reserved { slots: &mut self.slots, len: &mut self.len, has_zero: &mut self.has_zero }
    }
}

#[inline]
fn home(slots: &[u64], state: u64) -> usize {
    (StateTable::hash(&[state]) >> (64 - slots.len().trailing_zeros())) as usize
}

/// The slot that holds the state, or the empty one where it belongs.
#[inline]
fn probe(slots: &[u64], state: u64) -> usize {
    let mut at = home(slots, state);
    // One branch for both ends of a probe, since which of them it is cannot be foreseen.
    while slots[at].min(slots[at] ^ state) != 0 {
        at = (at + 1) & (slots.len() - 1);
    }
    at
}

impl Reserved<'_> {
    #[inline]
    pub fn prefetch(&self, state: u64) {
        crate::simd::prefetch(&self.slots[home(self.slots, state)]);
    }

    /// Whether the state is new.
    #[inline]
    pub fn insert(&mut self, state: u64) -> bool {
        if state == 0 {
            return !std::mem::replace(self.has_zero, true);
        }
        let at = probe(self.slots, state);
        let is_new = std::mem::replace(&mut self.slots[at], state) == 0;
        *self.len += usize::from(is_new);
        is_new
    }

    /// Inserts the states in up to 64 slots of another set. They are gathered first, to spare a branch on each slot.
    fn take_over(&mut self, slots: &[u64]) {
        let (mut states, mut count) = ([0; 64], 0);
        for &slot in slots {
            states[count % 64] = slot;
            count += usize::from(slot != 0);
        }
        for &state in &states[..count] {
            self.insert(state);
        }
    }
}

//! A hash table from short keys to one word each, with both side by side, so that a look-up misses the cache once.

use super::StateTable;
use super::slots::Slots;
use crate::budget::{Budget, Stop};

pub const MOST_KEY_WORDS: usize = 3;
const FIRST_CAPACITY: usize = 64;

/// A slot is a key and then its mark. The mark 0 means that the slot is empty.
pub struct MarkTable {
    key_words: usize,
    slots: Slots,
    /// A power of two.
    capacity: usize,
    len: usize,
}

/// The table's slots, borrowed for many look-ups.
pub struct Opened<'t> {
    slots: &'t mut [u64],
    capacity: usize,
    len: &'t mut usize,
}

impl MarkTable {
    pub fn new(key_words: usize) -> Self {
        Self::with_capacity(key_words, FIRST_CAPACITY)
    }

    fn with_capacity(key_words: usize, capacity: usize) -> Self {
        MarkTable { key_words, slots: Slots::zeroed(capacity * (key_words + 1)), capacity, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Makes room for `more` keys. `raise` relies on it.
    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        let needed = (self.len + more) * 3 / 2 + 1;
        if needed <= self.capacity {
            return Ok(());
        }
        let capacity = needed.next_power_of_two();
        budget.reserve(capacity * (self.key_words + 1) * size_of::<u64>())?;
        let mut larger = Self::with_capacity(self.key_words, capacity);
        let mut room = larger.open();
        for part in self.slots.chunks((self.key_words + 1) << 16) {
            match self.key_words {
                1 => room.take_over::<2>(part),
                2 => room.take_over::<3>(part),
                _ => room.take_over::<{ MOST_KEY_WORDS + 1 }>(part),
            }
            budget.check()?;
        }
        *self = larger;
        Ok(())
    }

    /// Keeps its memory, unless that is far more than it held.
    pub fn clear(&mut self) {
        if self.len * 16 < self.capacity {
            *self = Self::new(self.key_words);
        }
        self.slots.fill(0);
        self.len = 0;
    }

    pub fn entries(&self) -> impl Iterator<Item = (&[u64], u64)> {
        let slots = self.slots.chunks_exact(self.key_words + 1);
        slots.map(|slot| (&slot[..self.key_words], slot[self.key_words])).filter(|&(_, mark)| mark != 0)
    }

    pub fn marks_mut(&mut self) -> impl Iterator<Item = &mut u64> {
        self.slots.iter_mut().skip(self.key_words).step_by(self.key_words + 1)
    }

    #[inline(always)]
    pub fn mark(&self, key: &[u64]) -> u64 {
        self.slots[probe(&self.slots, self.capacity, key) + key.len()]
    }

    #[inline(always)]
    pub fn prefetch(&self, key: &[u64]) {
        crate::simd::prefetch(&self.slots[home(self.capacity, key) * (key.len() + 1)]);
    }

    #[inline]
    pub fn open(&mut self) -> Opened<'_> {
        Opened { slots: &mut self.slots, capacity: self.capacity, len: &mut self.len }
    }
}

impl Opened<'_> {
    #[inline(always)]
    pub fn prefetch(&self, key: &[u64]) {
        crate::simd::prefetch(&self.slots[home(self.capacity, key) * (key.len() + 1)]);
    }

    /// Gives the key the greater of its mark and `offer`, which must not be 0. Returns the mark that it had.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn raise(&mut self, key: &[u64], offer: u64) -> u64 {
        let first = probe(self.slots, self.capacity, key);
        let (held_key, mark) = self.slots[first..=first + key.len()].split_at_mut(key.len());
        let before = mark[0];
        held_key.copy_from_slice(key);
        mark[0] = before.max(offer);
        *self.len += usize::from(before == 0);
        before
    }

    /// Inserts what the slots of another table hold. That is gathered first, to spare a branch on each slot.
    fn take_over<const SLOT_WORDS: usize>(&mut self, slots: &[u64]) {
        let mut held = [[0; SLOT_WORDS]; 64];
        for part in slots.as_chunks::<SLOT_WORDS>().0.chunks(64) {
            let mut count = 0;
            for slot in part {
                held[count % 64] = *slot;
                count += usize::from(slot[SLOT_WORDS - 1] != 0);
            }
            for slot in &held[..count] {
                self.raise(&slot[..SLOT_WORDS - 1], slot[SLOT_WORDS - 1]);
            }
        }
    }
}

#[inline(always)]
fn home(capacity: usize, key: &[u64]) -> usize {
    (StateTable::hash(key) >> (64 - capacity.trailing_zeros())) as usize
}

/// The first word of the slot that holds the key, or of the empty one where it belongs.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn probe(slots: &[u64], capacity: usize, key: &[u64]) -> usize {
    let mut at = home(capacity, key);
    loop {
        let first = at * (key.len() + 1);
        let slot = &slots[first..=first + key.len()];
        let difference = slot.iter().zip(key).fold(0, |all, (held, word)| all | held ^ word);
        if difference.min(slot[key.len()]) == 0 {
            return first;
        }
        at = (at + 1) & (capacity - 1);
    }
}

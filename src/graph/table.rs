//! Numbers states in the order in which they are first seen. States are compared whole, never by hash alone.

use super::slots::Slots;
use super::{Batch, Density, Edges};
use crate::budget::{Budget, Limit, Stop};

/// So many states stay in the cache, and need no fetching.
const CACHED_STATES: usize = 1 << 13;

#[derive(Debug)]
pub struct StateTable {
    words: usize,
    arena: Vec<u64>,
    /// Open addressing. A slot holds the top half of a hash above the state's number plus one, or 0.
    slots: Slots,
    /// Takes the place of `slots` once that pays: for every possible state, its number plus one, or 0.
    flat: Slots<u32>,
    density: Density,
    len: usize,
    /// Those of the batch in hand.
    hashes: Vec<u64>,
}

/// The hashed form of a table, borrowed for many look-ups.
struct Opened<'t> {
    slots: &'t mut [u64],
    arena: &'t mut Vec<u64>,
    len: &'t mut usize,
}

impl StateTable {
    pub fn new(words: usize) -> Self {
        Self::with_density(words, Density::default())
    }

    /// `density` must speak of whole states.
    pub fn with_density(words: usize, density: Density) -> Self {
        let flat = Slots::zeroed(density.flat_slots(32, 0).unwrap_or(0));
        let slots = Slots::zeroed(if flat.is_empty() { 64 } else { 0 });
        StateTable { words, arena: vec![], slots, flat, density, len: 0, hashes: vec![] }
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

    pub fn words_of(&self, ids: std::ops::Range<usize>) -> &[u64] {
        &self.arena[ids.start * self.words..ids.end * self.words]
    }

    #[inline]
    pub fn prefetch(&self, state: &[u64]) {
        if self.flat.is_empty() {
            crate::simd::prefetch(&self.slots[home(&self.slots, Self::hash(state))]);
        }
    }

    /// Hashes these states, and fetches all that looking them up is likely to read: their slots, and the states in those.
    fn open_for(&mut self, states: Batch) -> (Opened<'_>, &[u64]) {
        let StateTable { words, arena, slots, len, hashes, .. } = self;
        let slots = &mut slots[..];
        hashes.clear();
        hashes.extend(states.data.chunks_exact(*words).map(Self::hash));
        if *len >= CACHED_STATES {
            hashes.iter().for_each(|&hash| crate::simd::prefetch(&slots[home(slots, hash)]));
            for &hash in hashes.iter() {
                let slot = slots[home(slots, hash)];
                let number = std::hint::select_unpredictable((slot ^ hash) >> 32 == 0, slot as u32 as usize, 0);
                crate::simd::prefetch(&arena[number.saturating_sub(1) * *words]);
            }
        }
        (Opened { slots, arena, len }, hashes)
    }

    /// Makes room for `more` states. `intern` relies on it.
    #[inline]
    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        let is_full = self.flat.is_empty() && (self.len + more) * 2 > self.slots.len();
        if is_full { self.grow(more, budget) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        if self.len + more > i32::MAX as usize {
            return Err(Stop::Limit(Limit::States));
        }
        if let Some(slots) = self.density.flat_slots(32, self.len) {
            budget.reserve(slots * size_of::<u32>())?;
            (self.slots, self.flat) = (Slots::zeroed(0), Slots::zeroed(slots));
            (1..).zip(&self.arena).for_each(|(number, &state)| self.flat[state as usize] = number);
            return Ok(());
        }
        let size = ((self.len + more) * 2).next_power_of_two();
        budget.reserve(size * size_of::<u64>())?;
        let old = std::mem::replace(&mut self.slots, Slots::zeroed(size));
        let slots = &mut self.slots[..];
        for (index, &slot) in old.iter().enumerate() {
            if index % (1 << 16) == 0xffff {
                budget.check()?;
            }
            if slot != 0 {
                let mut at = home(slots, slot);
                while slots[at] != 0 {
                    at = (at + 1) & (size - 1);
                }
                slots[at] = slot;
            }
        }
        Ok(())
    }

    /// The other states keep their order, and are numbered from 0. The table is hashed from now on.
    pub fn forget_first(&mut self, count: usize, budget: &Budget) -> Result<(), Stop> {
        let old = std::mem::replace(self, StateTable::new(self.words));
        self.reserve(old.len, budget)?;
        self.arena.reserve(old.arena.len());
        old.words_of(count..old.len).chunks_exact(old.words).for_each(|state| _ = self.intern(state));
        Ok(())
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<usize> {
        if !self.flat.is_empty() {
            return (self.flat[state[0] as usize] as usize).checked_sub(1);
        }
        probe(&self.slots, &self.arena, state, Self::hash(state)).ok()
    }

    /// The state's number, and whether it is new.
    #[inline(always)]
    pub fn intern(&mut self, state: &[u64]) -> (usize, bool) {
        if self.flat.is_empty() {
            return self.intern_hashed(state);
        }
        let number = &mut self.flat[state[0] as usize];
        let is_new = *number == 0;
        if is_new {
            self.len += 1;
            *number = self.len as u32;
            self.arena.push(state[0]);
        }
        (*number as usize - 1, is_new)
    }

    /// Appends the number of each state. There must be room for all of them.
    pub fn intern_all(&mut self, states: Batch, numbers: &mut Vec<u32>) {
        if self.flat.is_empty() {
            let each = states.data.chunks_exact(self.words);
            let (mut table, hashes) = self.open_for(states);
            return numbers.extend(each.zip(hashes).map(|(state, &hash)| table.intern(state, hash).0 as u32));
        }
        // Which states are new cannot be foreseen, so each is written down as if it were.
        self.arena.resize(self.len + states.len() + 1, 0);
        let (flat, arena, mut len) = (&mut self.flat[..], &mut self.arena[..], self.len as u32);
        numbers.extend(states.data.iter().map(|&state| {
            let number = &mut flat[state as usize];
            arena[len as usize] = state;
            len += u32::from(*number == 0);
            *number = std::hint::select_unpredictable(*number == 0, len, *number);
            *number - 1
        }));
        self.len = len as usize;
        self.arena.truncate(self.len);
    }

    /// Keeps the edges, from `first` on, whose targets are new. There must be room for all of them.
    pub fn sift(&mut self, edges: &mut Edges, first: usize) {
        if !self.flat.is_empty() {
            return edges.retain_targets(first, |targets, index| self.intern(targets.state(index)).1);
        }
        let (mut table, hashes) = self.open_for(edges.targets().slice(first..edges.to.len()));
        edges.retain_targets(
            first,
            #[inline(always)]
            |targets, index| table.intern(targets.state(index), hashes[index - first]).1,
        );
    }

    fn intern_hashed(&mut self, state: &[u64]) -> (usize, bool) {
        let StateTable { arena, slots, len, .. } = self;
        Opened { slots, arena, len }.intern(state, Self::hash(state))
    }
}

impl Opened<'_> {
    #[inline(always)]
    fn intern(&mut self, state: &[u64], hash: u64) -> (usize, bool) {
        match probe(self.slots, self.arena, state, hash) {
            Ok(number) => (number, false),
            Err(at) => {
                *self.len += 1;
                self.slots[at] = hash >> 32 << 32 | *self.len as u64;
                self.arena.extend(state.iter().copied());
                (*self.len - 1, true)
            }
        }
    }
}

#[inline(always)]
fn home(slots: &[u64], hash: u64) -> usize {
    (hash >> (64 - slots.len().trailing_zeros())) as usize
}

/// The state's number, or the empty slot where it belongs.
#[inline(always)]
fn probe(slots: &[u64], arena: &[u64], state: &[u64], hash: u64) -> Result<usize, usize> {
    let mut at = home(slots, hash);
    loop {
        let slot = slots[at];
        if slot == 0 {
            return Err(at);
        }
        let number = slot as u32 as usize - 1;
        let is_it = || arena[number * state.len()..][..state.len()].iter().zip(state).all(|(a, b)| a == b);
        if (slot ^ hash) >> 32 == 0 && is_it() {
            return Ok(number);
        }
        at = (at + 1) & (slots.len() - 1);
    }
}

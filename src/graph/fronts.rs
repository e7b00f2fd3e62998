//! The general visited table: for each key, the costs and ranks that no other is as good as.
//!
//! Without ranks that is just the least cost.

use super::visited::Standing;
use super::{Cost, Profile, StateTable};
use crate::budget::{Budget, Stop};

pub struct Fronts {
    profile: Profile,
    /// Numbers the keys. `None` if they are few enough to be their own numbers.
    keys: Option<StateTable>,
    /// For each key, the offset of its first entry.
    heads: Vec<u32>,
    /// Each entry is the offset of the next, then the cost's items, then the ranks.
    entries: Vec<i64>,
}

/// No entry has this offset.
const END: usize = 0;

impl Fronts {
    pub fn new(profile: Profile, dense_bits: Option<u32>) -> Self {
        let (keys, heads) = match dense_bits {
            Some(bits) => (None, vec![END as u32; 1 << bits]),
            None => (Some(StateTable::new(profile.key_words)), vec![]),
        };
        Fronts { profile, keys, heads, entries: vec![0] }
    }

    #[inline]
    pub fn cost_items(&self) -> usize {
        self.profile.cost_items
    }

    /// Makes room for `more` states. `offer` relies on it.
    #[inline]
    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        let entry = 1 + self.profile.cost_items + self.profile.ranks;
        if self.entries.len() + more * entry > u32::MAX as usize {
            return Err(Stop::Limit(crate::budget::Limit::Memory));
        }
        self.keys.as_mut().map_or(Ok(()), |keys| keys.reserve(more, budget))
    }

    #[inline]
    pub fn prefetch(&self, state: &[u64]) {
        if let Some(keys) = &self.keys {
            keys.prefetch(&state[..self.profile.key_words]);
        }
    }

    #[inline]
    fn ranks<'s>(&self, state: &'s [u64]) -> &'s [u64] {
        &state[self.profile.words - self.profile.ranks..]
    }

    /// Whether the entry is at least as good as the offer, and whether the offer is at least as good as the entry.
    #[inline]
    fn compare(&self, entry: usize, cost: &[i64], ranks: &[u64]) -> (bool, bool) {
        let (held_cost, held_ranks) = self.entries[entry + 1..][..cost.len() + ranks.len()].split_at(cost.len());
        let order = match (held_cost, cost) {
            ([held], [cost]) => held.cmp(cost),
            _ => Cost::from_items(held_cost).cmp(&Cost::from_items(cost)),
        };
        let (mut covers, mut yields) = (order.is_le(), order.is_ge());
        for (&held, &rank) in held_ranks.iter().zip(ranks) {
            covers &= held <= rank as i64;
            yields &= held >= rank as i64;
        }
        (covers, yields)
    }

    /// Takes the state in, unless one that is as good is there.
    #[inline]
    pub fn offer(&mut self, state: &[u64], cost: &[i64], dominated: &mut u64) -> bool {
        let key = match &mut self.keys {
            Some(keys) => keys.intern(&state[..self.profile.key_words]).0,
            None => state[0] as usize,
        };
        if key == self.heads.len() {
            self.heads.push(END as u32);
        }
        // The first entry that the offer betters takes its values, and later ones are unlinked.
        let ranks = self.ranks(state);
        let (mut entry, mut previous, mut reused) = (self.heads[key] as usize, END, END);
        while entry != END {
            let (covers, yields) = self.compare(entry, cost, ranks);
            let next = self.entries[entry];
            if covers {
                *dominated += u64::from(!yields && !ranks.is_empty());
                return false;
            }
            if yields && reused != END {
                self.entries[previous] = next;
            } else {
                previous = entry;
            }
            if yields && reused == END {
                reused = entry;
            }
            entry = next as usize;
        }
        let values = cost.iter().copied().chain(ranks.iter().map(|&rank| rank as i64));
        if reused == END {
            let first = std::mem::replace(&mut self.heads[key], self.entries.len() as u32);
            self.entries.push(first.into());
            self.entries.extend(values);
        } else {
            self.entries[reused + 1..].iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        }
        true
    }

    #[inline]
    pub fn standing(&self, state: &[u64], cost: &[i64]) -> Standing {
        let key = match &self.keys {
            Some(keys) => keys.find(&state[..self.profile.key_words]),
            None => Some(state[0] as usize),
        };
        let mut entry = key.map_or(END, |key| self.heads[key] as usize);
        while entry != END {
            match self.compare(entry, cost, self.ranks(state)) {
                (true, true) => return Standing::Equal,
                (true, false) => return Standing::Worse,
                _ => entry = self.entries[entry] as usize,
            }
        }
        Standing::Better
    }
}

//! The general visited table: for each key, the costs and ranks that no other is as good as.
//!
//! Without ranks that is just the least cost.

use std::cmp::Ordering;

use super::visited::Standing;
use super::{Edges, Profile, StateTable};
use crate::budget::{Budget, Stop};

pub struct Fronts {
    profile: Profile,
    keys: StateTable,
    /// For each key, the offset of its first entry.
    heads: Vec<u32>,
    /// Each entry is the offset of the next, then the cost's items, then the ranks.
    entries: Vec<i64>,
}

/// No entry has this offset.
const END: usize = 0;

impl Fronts {
    pub fn new(profile: Profile) -> Self {
        let keys = StateTable::with_density(profile.key_words, profile.density);
        Fronts { profile, keys, heads: vec![], entries: vec![0] }
    }

    /// Makes room for `more` states. `offer` relies on it.
    #[inline]
    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        let entry = 1 + self.profile.cost_items + self.profile.ranks;
        if self.entries.len() + more * entry > u32::MAX as usize {
            return Err(Stop::Limit(crate::budget::Limit::Memory));
        }
        self.keys.reserve(more, budget)
    }

    /// Offers the targets of the edges from `first` on, and keeps the edges of those that are taken in.
    pub fn sift(&mut self, edges: &mut Edges, first: usize, dominated: &mut u64) {
        let targets = edges.targets();
        (first..targets.len()).for_each(|index| self.keys.prefetch(&targets.state(index)[..self.profile.key_words]));
        // The usual sizes are spelt out, so that their loops are unrolled.
        match (self.profile.cost_items, self.profile.ranks) {
            (1, 0) => self.sift_sized(edges, first, (1, 0), dominated),
            (1, 1) => self.sift_sized(edges, first, (1, 1), dominated),
            (2, 0) => self.sift_sized(edges, first, (2, 0), dominated),
            sizes => self.sift_sized(edges, first, sizes, dominated),
        }
    }

    #[inline(always)]
    fn sift_sized(
        &mut self,
        edges: &mut Edges,
        first: usize,
        (cost_items, ranks): (usize, usize),
        dominated: &mut u64,
    ) {
        edges.retain_targets(
            first,
            #[inline(always)]
            |targets, index| {
                let (state, cost) = (targets.state(index), &targets.cost_items(index)[..cost_items]);
                self.offer_ranked(state, cost, &state[state.len() - ranks..][..ranks], dominated)
            },
        );
    }

    #[inline]
    fn ranks<'s>(&self, state: &'s [u64]) -> &'s [u64] {
        &state[self.profile.words - self.profile.ranks..]
    }

    /// Whether the entry is at least as good as the offer, and whether the offer is at least as good as the entry.
    #[inline(always)]
    fn compare(&self, entry: usize, cost: &[i64], ranks: &[u64]) -> (bool, bool) {
        let (held_cost, held_ranks) = self.entries[entry + 1..][..cost.len() + ranks.len()].split_at(cost.len());
        let order = held_cost.iter().zip(cost).fold(Ordering::Equal, |order, (held, item)| order.then(held.cmp(item)));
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
        self.offer_ranked(state, cost, self.ranks(state), dominated)
    }

    #[inline(always)]
    fn offer_ranked(&mut self, state: &[u64], cost: &[i64], ranks: &[u64], dominated: &mut u64) -> bool {
        let (key, _) = self.keys.intern(&state[..self.profile.key_words]);
        if key == self.heads.len() {
            self.heads.push(END as u32);
        }
        // The first entry that the offer betters takes its values, and later ones are unlinked.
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
        let key = self.keys.find(&state[..self.profile.key_words]);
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

//! Remembers states, and lets through only those that are new, cheaper than before, or not dominated.

use super::Meter;
use crate::budget::Stop;
use crate::graph::{Batch, Cost, KeySet, Profile, StateTable, States};

pub struct Visited(Table);

enum Table {
    /// A bit for every possible state.
    Bits(Vec<u64>),
    /// For every possible state, the complement of its least cost: so 0, which costs nothing to allocate, is "unseen".
    /// It is widened when a cost no longer fits: the narrower, the more of it stays in the cache.
    SmallCosts(Vec<u16>),
    Costs(Vec<u64>),
    Keys(KeySet),
    Fronts(Fronts),
}

impl Visited {
    /// `in_cost_order`: no state will be offered at a lower cost than an earlier one.
    pub fn new(profile: Profile, in_cost_order: bool) -> Self {
        let is_first_best = profile.ranks == 0 && (in_cost_order || profile.uniform_cost == Some(0));
        Visited(match profile.dense_bits {
            Some(bits) if is_first_best && profile.cost_items == 1 => {
                Table::Bits(vec![0; (1usize << bits).div_ceil(64)])
            }
            Some(bits) if profile.ranks == 0 && profile.cost_items == 1 => Table::SmallCosts(vec![0; 1 << bits]),
            _ if is_first_best && profile.words == 1 && profile.cost_items == 1 => Table::Keys(KeySet::new()),
            _ => Table::Fronts(Fronts {
                profile,
                keys: StateTable::new(profile.key_words),
                heads: vec![],
                entries: vec![],
            }),
        })
    }

    /// Appends to `fresh` the offered states that are worth searching.
    pub fn admit(&mut self, offered: Batch, fresh: &mut States, meter: &mut Meter) -> Result<(), Stop> {
        if let Table::SmallCosts(small) = &self.0
            && offered.costs.iter().fold(0, |any, cost| any | cost) >> 15 != 0
        {
            meter.budget.reserve(small.len() * size_of::<u64>())?;
            let mut wide = vec![0; small.len()];
            small
                .iter()
                .zip(&mut wide)
                .filter(|(mark, _)| **mark != 0)
                .for_each(|(mark, wide)| *wide = !u64::from(!mark));
            self.0 = Table::Costs(wide);
        }
        match &mut self.0 {
            Table::Bits(bits) => filter(offered, fresh, |state, _| {
                let (word, bit) = (&mut bits[(state / 64) as usize], 1 << (state % 64));
                std::mem::replace(word, *word | bit) & bit == 0
            }),
            Table::SmallCosts(marks) => improve(marks, offered, fresh, |cost| !(cost as u16)),
            Table::Costs(marks) => improve(marks, offered, fresh, |cost| !(cost as u64)),
            Table::Keys(keys) => {
                const AHEAD: usize = 24;
                let mut keys = keys.reserve(offered.len(), &meter.budget)?;
                let mut coming = offered.data.iter();
                coming.by_ref().take(AHEAD).for_each(|&state| keys.prefetch(state));
                filter(offered, fresh, |state, _| {
                    coming.next().inspect(|&&later| keys.prefetch(later));
                    keys.insert(state)
                });
            }
            Table::Fronts(fronts) => {
                fronts.keys.reserve(offered.len(), &meter.budget)?;
                for part in offered.chunks(64) {
                    (0..part.len())
                        .for_each(|index| fronts.keys.prefetch(&part.state(index)[..fronts.profile.key_words]));
                    for index in 0..part.len() {
                        if fronts.offer(part.state(index), part.cost_items(index), &mut meter.dominated) {
                            fresh.push_items(part.state(index), part.cost_items(index));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Appends to `current` the admitted states that nothing has bettered since.
    pub fn still_best(&self, admitted: Batch, current: &mut States) {
        match &self.0 {
            Table::Bits(_) | Table::Keys(_) => current.append(admitted),
            Table::SmallCosts(marks) => {
                filter(admitted, current, |state, cost| marks[state as usize] == !(cost as u16))
            }
            Table::Costs(marks) => filter(admitted, current, |state, cost| marks[state as usize] == !(cost as u64)),
            Table::Fronts(fronts) => {
                for index in
                    (0..admitted.len()).filter(|&index| fronts.holds(admitted.state(index), admitted.cost_items(index)))
                {
                    current.push_items(admitted.state(index), admitted.cost_items(index));
                }
            }
        }
    }
}

/// Keeps the offers that raise their state's mark. Most do not, so a first pass only reads.
#[inline(always)]
fn improve<T: Ord + Copy>(marks: &mut [T], offered: Batch, fresh: &mut States, mark_of: impl Fn(i64) -> T) {
    let first = fresh.len();
    filter(offered, fresh, |state, cost| marks[state as usize] < mark_of(cost));
    // The same state may be among them twice.
    let (hopeful, mut kept) = (fresh.len() - first, 0);
    fresh.set_len(first);
    let (states, costs) = fresh.spare(hopeful);
    for index in 0..hopeful {
        let (mark, offer) = (&mut marks[states[index] as usize], mark_of(costs[index]));
        (states[kept], costs[kept]) = (states[index], costs[index]);
        kept += usize::from(std::mem::replace(mark, offer.max(*mark)) < offer);
    }
    fresh.set_len(first + kept);
}

/// For states of one word and costs of one item. The tests of 64 states are gathered into a mask before any state is
/// copied, so that no slow look-up has to wait for the one before it.
#[inline(always)]
fn filter(offered: Batch, kept: &mut States, mut keeps: impl FnMut(u64, i64) -> bool) {
    let (before, mut count) = (kept.len(), 0);
    let (states, costs) = kept.spare(offered.len());
    for (offered, spent) in offered.data.chunks(64).zip(offered.costs.chunks(64)) {
        let mask = offered.iter().zip(spent).fold(0, |mask, (&state, &cost)| 2 * mask + u64::from(keeps(state, cost)));
        let mut mask = mask.reverse_bits() >> (64 - offered.len());
        while mask != 0 {
            let index = mask.trailing_zeros() as usize;
            (states[count], costs[count]) = (offered[index], spent[index]);
            (count, mask) = (count + 1, mask & (mask - 1));
        }
    }
    kept.set_len(before + count);
}

/// For each key, the costs and ranks that no other is as good as. Without ranks that is just the least cost.
struct Fronts {
    profile: Profile,
    keys: StateTable,
    /// For each key, the offset of its first entry.
    heads: Vec<usize>,
    /// Each entry is the offset of the next or `END`, then the cost's items, then the ranks.
    entries: Vec<i64>,
}

const END: i64 = -1;

impl Fronts {
    #[inline]
    fn ranks<'s>(&self, state: &'s [u64]) -> &'s [u64] {
        &state[self.profile.words - self.profile.ranks..]
    }

    /// Whether the entry is at least as good as the offer, and whether the offer is at least as good as the entry.
    #[inline]
    fn compare(&self, entry: usize, cost: &[i64], ranks: &[u64]) -> (bool, bool) {
        let (held_cost, held_ranks) = self.entries[entry + 1..][..cost.len() + ranks.len()].split_at(cost.len());
        let order = if let ([held], [cost]) = (held_cost, cost) {
            held.cmp(cost)
        } else {
            Cost::from_items(held_cost).cmp(&Cost::from_items(cost))
        };
        held_ranks.iter().zip(ranks).fold((order.is_le(), order.is_ge()), |(covers, yields), (&held, &rank)| {
            (covers & (held <= rank as i64), yields & (held >= rank as i64))
        })
    }

    #[inline]
    fn offer(&mut self, state: &[u64], cost: &[i64], dominated: &mut u64) -> bool {
        let (id, is_new) = self.keys.intern(&state[..self.profile.key_words]);
        let ranks = self.ranks(state);
        if is_new {
            self.heads.push(self.entries.len());
            self.entries
                .extend([END].into_iter().chain(cost.iter().copied()).chain(ranks.iter().map(|&rank| rank as i64)));
            return true;
        }
        // The first entry that the offer betters takes its values, and later ones are unlinked.
        let (mut at, mut previous, mut reused) = (self.heads[id] as i64, None, None);
        while at != END {
            let (entry, next) = (at as usize, self.entries[at as usize]);
            match (self.compare(entry, cost, ranks), previous.filter(|_| reused.is_some())) {
                ((true, is_equal), _) => {
                    *dominated += u64::from(!is_equal && !ranks.is_empty());
                    return false;
                }
                ((_, true), Some(previous)) => self.entries[previous] = next,
                ((_, is_bettered), _) => (previous, reused) = (Some(entry), reused.or(is_bettered.then_some(entry))),
            }
            at = next;
        }
        let entry = reused.unwrap_or_else(|| {
            let entry = self.entries.len();
            self.entries
                .resize(entry + 1 + cost.len() + ranks.len(), std::mem::replace(&mut self.heads[id], entry) as i64);
            entry
        });
        let values = cost.iter().copied().chain(ranks.iter().map(|&rank| rank as i64));
        self.entries[entry + 1..].iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        true
    }

    fn holds(&self, state: &[u64], cost: &[i64]) -> bool {
        let first = self.keys.find(&state[..self.profile.key_words]).map(|id| self.heads[id]);
        let mut entries = std::iter::successors(first, |&entry| usize::try_from(self.entries[entry]).ok());
        entries.any(|entry| self.compare(entry, cost, self.ranks(state)) == (true, true))
    }
}

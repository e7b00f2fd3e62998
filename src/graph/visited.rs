//! Remembers states, and lets through only those that are new, cheaper than before, or not dominated.
//!
//! A table begins hashed, unless a flat one is small, and turns flat once the search is long enough to pay for that.

use std::cmp::Ordering;

use super::flat::Flat;
use super::fronts::Fronts;
use super::marks::{MOST_KEY_WORDS, MarkTable};
use super::slots::Slots;
use super::{Batch, Cost, Edges, KeySet, Meter, Profile, StateGraph, StateTable, States};
use crate::budget::Stop;

/// The table of states that a search has seen. It applies the spec's `prune dominated`.
pub struct Visited {
    table: Table,
    profile: Profile,
    order: Order,
    /// The marks stand for costs, and all so far fit `SmallCosts`.
    has_small_costs: bool,
    /// How many states it held before it was last emptied. They too help to pay for a flat table.
    forgotten: usize,
}

/// What a search promises about the costs at which it offers states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Any,
    /// None is lower than an earlier one.
    Rising,
    Equal,
}

/// A *mark* is a word of which more is better, and 0, which costs nothing to allocate, is "unseen". It stands for a
/// state's cost; or for its only rank, where the order of the offers settles the costs.
enum Table {
    /// These three only say whether a state was seen.
    Bits(Slots),
    Keys(KeySet),
    States(StateTable),
    /// It is widened when a cost no longer fits: the narrower, the more of it stays in the cache.
    SmallCosts(Flat<u16>),
    Marks(Flat<u64>),
    /// A mark for each item of a cost that is a list.
    Lists(Slots),
    Hashed(MarkTable),
    Fronts(Fronts),
}

/// How a state compares with the best that was seen of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Or it was never seen.
    Better,
    Equal,
    Worse,
}

/// A table with an entry for every possible state, which compiled code reads and writes where it lies.
pub enum Marks<'v> {
    Bits(&'v mut [u64]),
    SmallCosts(&'v mut [u16]),
    Costs(&'v mut [u64]),
    /// For each state, so many marks.
    Lists(&'v mut [u64], usize),
    /// For each key, the mark of its only rank.
    Ranks(&'v mut [u64]),
}

pub const MOST_SMALL_COST: i64 = i16::MAX as i64;
/// How many states ahead a hash table's slot is fetched.
const PREFETCHED: usize = 24;

impl Visited {
    /// An empty table for the states of `graph`.
    pub fn new(graph: &dyn StateGraph) -> Self {
        Self::shaped(graph.profile(), Order::Any)
    }

    pub(crate) fn shaped(profile: Profile, order: Order) -> Self {
        let order = if profile.uniform_cost == Some(0) { Order::Equal } else { order };
        let flat = |slot_bits| profile.density.flat_slots(slot_bits, 0);
        let is_short = (1..=MOST_KEY_WORDS).contains(&profile.key_words);
        let table = match (profile.ranks, order) {
            (0, _)
                if profile.cost_items > 1
                    && let Some(slots) = flat(64 * profile.cost_items) =>
            {
                Table::Lists(Slots::zeroed(slots * profile.cost_items))
            }
            _ if profile.cost_items > 1 => Table::Fronts(Fronts::new(profile)),
            (0, Order::Any) if let Some(slots) = flat(16) => Table::SmallCosts(Flat::new(slots)),
            (0, Order::Any) if is_short => Table::Hashed(MarkTable::new(profile.key_words)),
            (_, Order::Any) => Table::Fronts(Fronts::new(profile)),
            (0, _) if let Some(slots) = flat(1) => Table::Bits(Slots::zeroed(slots.div_ceil(64))),
            (0, _) if profile.words == 1 => Table::Keys(KeySet::new()),
            (0, _) => Table::States(StateTable::new(profile.words)),
            (1, _) if let Some(slots) = flat(64) => Table::Marks(Flat::new(slots)),
            (1, _) if is_short => Table::Hashed(MarkTable::new(profile.key_words)),
            _ => Table::Fronts(Fronts::new(profile)),
        };
        Visited { table, profile, order, has_small_costs: profile.ranks == 0, forgotten: 0 }
    }

    #[inline]
    pub(crate) fn marks(&mut self) -> Option<Marks<'_>> {
        let has_rank = self.profile.ranks == 1;
        if self.profile.words != 1 && !has_rank {
            return None;
        }
        match &mut self.table {
            Table::Bits(bits) => Some(Marks::Bits(bits)),
            Table::SmallCosts(marks) => marks.cached().map(Marks::SmallCosts),
            Table::Lists(marks) => Some(Marks::Lists(marks, self.profile.cost_items)),
            Table::Marks(marks) => marks.cached().map(if has_rank { Marks::Ranks } else { Marks::Costs }),
            _ => None,
        }
    }

    /// Remembers a state. Returns whether it is worth searching: new, cheaper than before, and not dominated.
    #[inline]
    pub fn insert(&mut self, state: &[u64], cost: Cost, meter: &mut Meter) -> Result<bool, Stop> {
        let (profile, cost) = (self.profile, &cost.0[..self.profile.cost_items]);
        self.make_room(Batch::of_one(state, cost), meter)?;
        let offer = mark_of(profile, state, cost[0]);
        let before = match &mut self.table {
            Table::Bits(bits) => return Ok(set_bit(bits, state[0])),
            Table::Keys(keys) => return Ok(keys.reserve(1, &meter.budget)?.insert(state[0])),
            Table::States(states) => return Ok(states.intern(state).1),
            Table::SmallCosts(marks) => return Ok(marks.open().raise(state[0], offer as u16) < offer as u16),
            Table::Lists(marks) => return Ok(raise_list(marks, state, cost)),
            Table::Fronts(fronts) => return Ok(fronts.offer(state, cost, &mut meter.dominated)),
            Table::Marks(marks) => marks.open().raise(state[0], offer),
            Table::Hashed(marks) => marks.open().raise(&state[..profile.key_words], offer),
        };
        meter.dominated += u64::from(profile.ranks > 0 && before > offer);
        Ok(before < offer)
    }

    /// Remembers the targets of the edges, and keeps only the edges whose targets are worth searching.
    pub fn sift(&mut self, edges: &mut Edges, meter: &mut Meter) -> Result<(), Stop> {
        self.sift_from(edges, 0, meter)
    }

    /// As `sift`, for the edges from `first` on.
    pub(crate) fn sift_from(&mut self, edges: &mut Edges, first: usize, meter: &mut Meter) -> Result<(), Stop> {
        let (profile, offered) = (self.profile, edges.targets().slice(first..edges.to.len()));
        self.make_room(offered, meter)?;
        let mut dominated = 0;
        match &mut self.table {
            Table::Bits(bits) => {
                let bits = &mut bits[..];
                edges.retain_sized::<1>(first, |states, at, _| set_bit(bits, states[at][0]))
            }
            Table::Keys(keys) => {
                let mut keys = keys.reserve(offered.len(), &meter.budget)?;
                offered.data.iter().take(PREFETCHED).for_each(|&state| keys.prefetch(state));
                edges.retain_sized::<1>(first, |states, at, _| {
                    if let Some(&[later]) = states.get(at + PREFETCHED) {
                        keys.prefetch(later);
                    }
                    keys.insert(states[at][0])
                });
            }
            Table::States(states) => {
                offered.data.chunks_exact(profile.words).for_each(|state| states.prefetch(state));
                edges.retain_targets(first, |targets, index| states.intern(targets.state(index)).1)
            }
            Table::SmallCosts(marks) => improve(marks, edges, first, |cost| !(cost as u16)),
            Table::Marks(marks) if offered.is_narrow() => improve(marks, edges, first, |cost| !(cost as u64)),
            Table::Marks(marks) => {
                dominated = match profile.words {
                    2 => sift_ranked::<2>(marks, edges, first),
                    3 => sift_ranked::<3>(marks, edges, first),
                    _ => sift_wide(profile, edges, first, |key, offer| marks.open().raise(key[0], offer)),
                }
            }
            Table::Hashed(marks) => {
                dominated = match (profile.key_words, profile.words) {
                    (1, 1) => sift_hashed::<1, 1>(marks, profile, edges, first),
                    (1, 2) => sift_hashed::<1, 2>(marks, profile, edges, first),
                    (1, 3) => sift_hashed::<1, 3>(marks, profile, edges, first),
                    (2, 2) => sift_hashed::<2, 2>(marks, profile, edges, first),
                    (3, 3) => sift_hashed::<3, 3>(marks, profile, edges, first),
                    _ => {
                        offered
                            .data
                            .chunks_exact(profile.words)
                            .for_each(|state| marks.prefetch(&state[..profile.key_words]));
                        sift_wide(profile, edges, first, |key, offer| marks.open().raise(key, offer))
                    }
                }
            }
            Table::Lists(marks) => edges.retain_targets(first, |targets, index| {
                raise_list(marks, targets.state(index), targets.cost_items(index))
            }),
            Table::Fronts(fronts) => fronts.sift(edges, first, &mut dominated),
        }
        if profile.ranks > 0 {
            meter.dominated += dominated;
        }
        Ok(())
    }

    /// Gets ready for these states.
    #[inline]
    fn make_room(&mut self, offered: Batch, meter: &Meter) -> Result<(), Stop> {
        let (profile, budget) = (self.profile, &meter.budget);
        if let Table::Bits(_) = self.table {
            return Ok(());
        }
        self.has_small_costs = self.has_small_costs && are_small(offered.costs);
        self.flatten_if_due(meter)?;
        let has_the_worst_rank = || {
            offered.data.iter().fold(false, |any, &word| any | (word == i64::MAX as u64))
                && offered.data.chunks_exact(profile.words).any(|state| rank_mark(state) == 0)
        };
        match &mut self.table {
            Table::SmallCosts(small) if !self.has_small_costs => {
                budget.reserve(small.len() * size_of::<u64>())?;
                let mut wide = Flat::new(small.len());
                let (from, mut to) = (small.read(), wide.open());
                for key in (0..small.len() as u64).filter(|&key| from.mark(key) != 0) {
                    to.set(key, !u64::from(!from.mark(key)));
                }
                self.table = Table::Marks(wide);
            }
            // The worst of all ranks has no mark. To forget what was seen costs only time.
            Table::Marks(_) | Table::Hashed(_) if profile.ranks > 0 && has_the_worst_rank() => {
                self.table = Table::Fronts(Fronts::new(profile));
            }
            _ => {}
        }
        match &mut self.table {
            Table::States(states) => states.reserve(offered.len(), budget),
            Table::Hashed(marks) => marks.reserve(offered.len(), budget),
            Table::Fronts(fronts) => fronts.reserve(offered.len(), budget),
            _ => Ok(()),
        }
    }

    fn flatten_if_due(&mut self, meter: &Meter) -> Result<(), Stop> {
        let density = self.profile.density;
        match &self.table {
            Table::Keys(keys) if let Some(slots) = density.flat_slots(1, self.forgotten + keys.len()) => {
                meter.budget.reserve(slots / 8)?;
                let mut bits = Slots::zeroed(slots.div_ceil(64));
                for key in keys.iter() {
                    set_bit(&mut bits, key);
                }
                self.table = Table::Bits(bits);
            }
            Table::Hashed(hashed)
                if self.has_small_costs
                    && let Some(slots) = density.flat_slots(16, self.forgotten + hashed.len()) =>
            {
                self.table = Table::SmallCosts(flattened(hashed, slots, |mark| mark as u16, meter)?);
            }
            Table::Hashed(hashed) if let Some(slots) = density.flat_slots(64, self.forgotten + hashed.len()) => {
                self.table = Table::Marks(flattened(hashed, slots, |mark| mark, meter)?);
            }
            _ => {}
        }
        Ok(())
    }

    /// Empties the table, given all the states that it has admitted.
    pub(crate) fn forget(&mut self, admitted: Batch) {
        self.forgotten += admitted.len();
        let keys = admitted.data.iter().step_by(self.profile.words);
        match &mut self.table {
            Table::Bits(bits) => keys.for_each(|&key| bits[key as usize / 64] = 0),
            Table::Marks(marks) => {
                let mut marks = marks.open();
                keys.for_each(|&key| marks.set(key, 0));
            }
            Table::Hashed(marks) => marks.clear(),
            _ => self.table = Self::shaped(self.profile, self.order).table,
        }
    }

    /// Makes every least cost one more, so that a second search lets each state through once, at its least cost.
    /// Returns false if the table keeps something other than such costs.
    pub(crate) fn reopen(&mut self) -> bool {
        if self.profile.ranks > 0 {
            return false;
        }
        match &mut self.table {
            Table::SmallCosts(marks) => marks.marks_mut().iter_mut().for_each(|mark| *mark = mark.saturating_sub(1)),
            Table::Marks(marks) => marks.marks_mut().iter_mut().for_each(|mark| *mark = mark.saturating_sub(1)),
            Table::Hashed(marks) => marks.marks_mut().for_each(|mark| *mark = mark.saturating_sub(1)),
            _ => return false,
        }
        true
    }

    /// Whether nothing that was seen betters the state. One that waited in a queue may have been bettered since.
    pub fn is_still_best(&self, state: &[u64], cost: Cost) -> bool {
        self.standing(state, cost) != Standing::Worse
    }

    /// A table that keeps no costs takes every state that it has for one of equal cost.
    #[inline]
    pub(crate) fn standing(&self, state: &[u64], cost: Cost) -> Standing {
        let seen = |is_seen: bool| if is_seen { Ordering::Equal } else { Ordering::Greater };
        let key = state[0] as usize;
        let offer = || mark_of(self.profile, state, cost.number()).max(1);
        let order = match &self.table {
            Table::Bits(bits) => seen(bits[key / 64] >> (key % 64) & 1 == 1),
            Table::Keys(keys) => seen(keys.contains(state[0])),
            Table::States(states) => seen(states.find(state).is_some()),
            Table::SmallCosts(marks) => {
                (!(cost.number().min(MOST_SMALL_COST + 1) as u16)).cmp(&marks.read().mark(state[0]))
            }
            Table::Marks(marks) => offer().cmp(&marks.read().mark(state[0])),
            Table::Hashed(marks) => offer().cmp(&marks.mark(&state[..self.profile.key_words])),
            Table::Lists(marks) => list_order(marks, state, &cost.0[..self.profile.cost_items]),
            Table::Fronts(fronts) => return fronts.standing(state, &cost.0[..self.profile.cost_items]),
        };
        match order {
            Ordering::Greater => Standing::Better,
            Ordering::Equal => Standing::Equal,
            Ordering::Less => Standing::Worse,
        }
    }

    /// Drops, of states that were admitted, those that something has bettered since.
    #[inline]
    pub(crate) fn drop_bettered(&self, states: &mut States) {
        let is_narrow = (self.profile.words, self.profile.cost_items) == (1, 1);
        match &self.table {
            Table::SmallCosts(marks) if is_narrow => {
                let marks = marks.read();
                states.retain_sized(1, 1, |state, cost| marks.mark(state[0]) == !(cost[0] as u16))
            }
            Table::Marks(marks) if is_narrow => {
                let marks = marks.read();
                states.retain_sized(1, 1, |state, cost| marks.mark(state[0]) == !(cost[0] as u64))
            }
            _ => self.drop_bettered_of_any_width(states),
        }
    }

    fn drop_bettered_of_any_width(&self, states: &mut States) {
        let profile = self.profile;
        let Profile { words, key_words, cost_items, .. } = profile;
        match &self.table {
            Table::Bits(_) | Table::Keys(_) | Table::States(_) => {}
            // A better rank may have come at a greater cost.
            Table::Marks(_) | Table::Hashed(_) if profile.ranks > 0 && self.order == Order::Rising => {}
            Table::Marks(marks) => {
                let marks = marks.read();
                states.retain_sized(words, 1, |state, cost| marks.mark(state[0]) <= mark_of(profile, state, cost[0]))
            }
            Table::Lists(marks) if (words, cost_items) == (1, 2) => {
                let marks = marks.as_chunks::<2>().0;
                states
                    .retain_sized(1, 2, |state, cost| marks[state[0] as usize] == [0, 1].map(|at| list_mark(cost, at)))
            }
            // The usual widths are spelt out, so that their loops are unrolled.
            Table::Hashed(marks) => match (key_words, words) {
                (1, 1) => keep_best_hashed(marks, profile, (1, 1), states),
                (1, 3) => keep_best_hashed(marks, profile, (1, 3), states),
                (2, 2) => keep_best_hashed(marks, profile, (2, 2), states),
                widths => keep_best_hashed(marks, profile, widths, states),
            },
            _ => {
                states.retain_sized(words, cost_items, |state, cost| self.is_still_best(state, Cost::from_items(cost)))
            }
        }
    }
}

#[inline(always)]
fn keep_best_hashed(marks: &MarkTable, profile: Profile, (key_words, words): (usize, usize), states: &mut States) {
    states.batch().data.chunks_exact(words).for_each(|state| marks.prefetch(&state[..key_words]));
    states.retain_sized(
        words,
        1,
        #[inline(always)]
        |state, cost| marks.mark(&state[..key_words]) <= mark_of(profile, state, cost[0]),
    );
}

/// The marks of a list are compared from the left, as its items are.
#[inline(always)]
fn list_mark(cost: &[i64], item: usize) -> u64 {
    if item == 0 { !(cost[0] as u64) } else { (cost[item] ^ i64::MAX) as u64 }
}

fn list_order(marks: &[u64], state: &[u64], cost: &[i64]) -> Ordering {
    let held = &marks[state[0] as usize * cost.len()..][..cost.len()];
    (0..cost.len()).map(|item| list_mark(cost, item)).cmp(held.iter().copied())
}

/// Returns whether the cost is less than the state's so far.
fn raise_list(marks: &mut [u64], state: &[u64], cost: &[i64]) -> bool {
    let is_better = list_order(marks, state, cost).is_gt();
    if is_better {
        let held = &mut marks[state[0] as usize * cost.len()..][..cost.len()];
        held.iter_mut().enumerate().for_each(|(item, mark)| *mark = list_mark(cost, item));
    }
    is_better
}

#[inline(always)]
fn mark_of(profile: Profile, state: &[u64], cost: i64) -> u64 {
    if profile.ranks == 0 { !(cost as u64) } else { rank_mark(state) }
}

#[inline(always)]
fn rank_mark(state: &[u64]) -> u64 {
    state[state.len() - 1] ^ i64::MAX as u64
}

fn are_small(costs: &[i64]) -> bool {
    (0..=MOST_SMALL_COST).contains(&costs.iter().fold(0, |all, cost| all | cost))
}

fn flattened<T: bytemuck::Pod + Default + Ord>(
    hashed: &MarkTable,
    slots: usize,
    narrow: fn(u64) -> T,
    meter: &Meter,
) -> Result<Flat<T>, Stop> {
    meter.budget.reserve(slots * size_of::<T>())?;
    let mut flat = Flat::new(slots);
    let mut marks = flat.open();
    hashed.entries().for_each(|(key, mark)| marks.set(key[0], narrow(mark)));
    Ok(flat)
}

// These three return how many offers were worse than the mark.

fn sift_hashed<const KEY_WORDS: usize, const WORDS: usize>(
    marks: &mut MarkTable,
    profile: Profile,
    edges: &mut Edges,
    first: usize,
) -> u64 {
    let (mut marks, mut worse) = (marks.open(), 0);
    let offered = &edges.targets().data.as_chunks::<WORDS>().0[first..];
    offered.iter().take(PREFETCHED).for_each(|state| marks.prefetch(&state[..KEY_WORDS]));
    edges.retain_sized::<WORDS>(first, |states, at, cost| {
        if let Some(later) = states.get(at + PREFETCHED) {
            marks.prefetch(&later[..KEY_WORDS]);
        }
        let offer = mark_of(profile, &states[at], cost);
        let before = marks.raise(&states[at][..KEY_WORDS], offer);
        worse += u64::from(before > offer);
        before < offer
    });
    worse
}

fn sift_ranked<const WORDS: usize>(marks: &mut Flat<u64>, edges: &mut Edges, first: usize) -> u64 {
    let (mut marks, mut worse) = (marks.open(), 0);
    edges.retain_sized::<WORDS>(first, |states, at, _| {
        let offer = rank_mark(&states[at]);
        let before = marks.raise(states[at][0], offer);
        worse += u64::from(before > offer);
        before < offer
    });
    worse
}

fn sift_wide(profile: Profile, edges: &mut Edges, first: usize, mut raise: impl FnMut(&[u64], u64) -> u64) -> u64 {
    let mut worse = 0;
    edges.retain_targets(first, |targets, index| {
        let state = targets.state(index);
        let offer = mark_of(profile, state, targets.costs[index]);
        let before = raise(&state[..profile.key_words], offer);
        worse += u64::from(before > offer);
        before < offer
    });
    worse
}

/// Keeps the offers that raise their state's mark.
#[inline(always)]
fn improve<T: bytemuck::Pod + Default + Ord>(
    marks: &mut Flat<T>,
    edges: &mut Edges,
    first: usize,
    mark_of: impl Fn(i64) -> T,
) {
    let mut marks = marks.open();
    edges.targets().data[first..].iter().take(PREFETCHED).for_each(|&state| marks.prefetch(state));
    // Most do not, so a first pass only reads.
    if edges.to.len() - first > 64 {
        edges.retain_sized::<1>(first, |states, at, cost| {
            if let Some(&[later]) = states.get(at + PREFETCHED) {
                marks.prefetch(later);
            }
            marks.mark(states[at][0]) < mark_of(cost)
        });
    }
    edges.retain_sized::<1>(first, |states, at, cost| marks.raise(states[at][0], mark_of(cost)) < mark_of(cost));
}

/// Returns whether the bit was clear.
#[inline(always)]
fn set_bit(bits: &mut [u64], index: u64) -> bool {
    let (word, bit) = (&mut bits[(index / 64) as usize], 1 << (index % 64));
    std::mem::replace(word, *word | bit) & bit == 0
}

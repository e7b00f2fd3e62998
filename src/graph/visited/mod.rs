//! Remembers states, and lets through only those that are new, cheaper than before, or not dominated.
//!
//! A table begins hashed, unless a flat one is small, and turns flat once the search is long enough to pay for that.

mod encoding;
mod sift;
mod stamps;

use std::cmp::Ordering;

use encoding::{has_bit, list_order, mark_of, raise_list, rank_mark, set_bit};
use stamps::Stamps;

use super::flat::Flat;
use super::fronts::Fronts;
use super::marks::{MOST_KEY_WORDS, MarkTable};
use super::slots::Slots;
use super::{Batch, Cost, KeySet, Meter, Profile, StateGraph, StateTable};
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
    /// These four only say whether a state was seen.
    Bits(Slots),
    Stamps(Stamps),
    Keys(KeySet),
    States(StateTable),
    /// Whether a state has had its turn. Until then every offer is let through, so it may wait in the queue many times.
    Settled(Slots),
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
    /// A state has been seen if its byte is this one.
    Stamps(&'v mut [u8], u8),
    /// Bits that are only to be read.
    Settled(&'v mut [u64]),
    SmallCosts(&'v mut [u16]),
    Costs(&'v mut [u64]),
    /// For each state, so many marks.
    Lists(&'v mut [u64], usize),
    /// For each key, the mark of its only rank.
    Ranks(&'v mut [u64]),
}

pub const MOST_SMALL_COST: i64 = i16::MAX as i64;
/// From here on, a table of costs misses the cache so often that a longer queue is the lesser evil. The crate's own tests
/// have no such graphs, and must try both.
const LEAST_SETTLED_KEY_BITS: u32 = if cfg!(test) { 7 } else { 23 };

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
        Self::with_table(table, profile, order)
    }

    #[inline]
    fn with_table(table: Table, profile: Profile, order: Order) -> Self {
        Visited { table, profile, order, has_small_costs: profile.ranks == 0, forgotten: 0 }
    }

    /// For a search that has no other table, and is never set aside for later.
    #[inline]
    pub(crate) fn for_one_sweep(profile: Profile, order: Order) -> Self {
        let keeps_no_costs = order != Order::Any || profile.uniform_cost == Some(0);
        match profile.plain_key_bits().filter(|_| keeps_no_costs).and_then(Stamps::new) {
            Some(stamps) => Self::with_table(Table::Stamps(stamps), profile, order),
            None => Self::shaped(profile, order),
        }
    }

    /// For a search that takes its states in order of cost, calls `settle` on each, and never asks for a cost again.
    pub(crate) fn for_settling(profile: Profile) -> Self {
        let is_vast = profile.plain_key_bits().is_some_and(|bits| bits >= LEAST_SETTLED_KEY_BITS);
        match profile.density.flat_slots(1, 0).filter(|_| is_vast) {
            Some(slots) => Self::with_table(Table::Settled(Slots::zeroed(slots.div_ceil(64))), profile, Order::Any),
            None => Self::shaped(profile, Order::Any),
        }
    }

    #[inline]
    pub(crate) fn marks(&mut self) -> Option<Marks<'_>> {
        let has_rank = self.profile.ranks == 1;
        if self.profile.words != 1 && !has_rank {
            return None;
        }
        match &mut self.table {
            Table::Bits(bits) => Some(Marks::Bits(bits)),
            Table::Stamps(stamps) => Some(stamps.marks()),
            Table::Settled(bits) => Some(Marks::Settled(bits)),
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
            Table::Stamps(stamps) => return Ok(stamps.insert(state[0])),
            Table::Settled(bits) => return Ok(!has_bit(bits, state[0])),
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

    /// Gets ready for these states.
    #[inline]
    fn make_room(&mut self, offered: Batch, meter: &Meter) -> Result<(), Stop> {
        let (profile, budget) = (self.profile, &meter.budget);
        if let Table::Bits(_) | Table::Stamps(_) | Table::Settled(_) = self.table {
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
        let offer = || mark_of(self.profile, state, cost.number()).max(1);
        let order = match &self.table {
            Table::Bits(bits) | Table::Settled(bits) => seen(has_bit(bits, state[0])),
            Table::Stamps(stamps) => seen(stamps.contains(state[0])),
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

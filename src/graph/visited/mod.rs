//! Remembers states, and lets through only those that are new, cheaper than before, or not dominated.
//!
//! A table begins hashed, unless a flat one is small, and turns flat once the search is long enough to pay for that.

mod costs;
mod emptied;
mod encoding;
mod sift;
mod stamps;
mod trial;

use std::cmp::Ordering;

use costs::Costs;
pub use costs::MarkWidth;
use encoding::{has_bit, list_order, mark_of, raise_list, rank_mark, set_bit, word_of};
use stamps::Stamps;
use trial::{Trial, Verdict};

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
    /// It holds every cost that was offered.
    width: MarkWidth,
    /// How many states it held before it was last emptied. They too help to pay for a flat table.
    forgotten: usize,
    /// Present while the table may yet become `Settled`.
    trial: Option<Trial>,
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
    Costs(Costs),
    Ranks(Flat<u64>),
    /// A mark for each item of a cost that is a list.
    Lists(Slots),
    Hashed(MarkTable),
    Fronts(Box<Fronts>),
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
    Costs(&'v mut [u8], MarkWidth),
    /// For each state, so many marks.
    Lists(&'v mut [u64], usize),
    /// For each key, the mark of its only rank.
    Ranks(&'v mut [u64]),
}

/// How many states ahead a table's slot is fetched.
const PREFETCHED: usize = 24;
/// Compiled code waits for each look-up in turn, so more bits than stay in the cache are tested after it.
const MOST_SETTLED_WORDS_LENT: usize = 1 << 18;
/// A table that is emptied again and again stays sparse, so what it once held pays only for one that fits the cache.
const MOST_FORGOTTEN: usize = 1 << 14;
/// It is likely to be filled as often again, so each state that it has held counts as several.
const WEIGHT_OF_FORGOTTEN: usize = 8;
/// A small table of costs is in the cache at either width, and a short search would not earn back its widening.
const MOST_SLOTS_BEGUN_WIDE: usize = if cfg!(test) { 1 << 3 } else { 1 << 14 };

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
            _ if profile.cost_items > 1 => Table::Fronts(Fronts::new(profile).into()),
            (0, Order::Any) if let Some(slots @ ..=MOST_SLOTS_BEGUN_WIDE) = flat(32) => {
                Table::Costs(Costs::new(MarkWidth::Half, slots))
            }
            (0, Order::Any) if let Some(slots) = flat(16) => Table::Costs(Costs::new(MarkWidth::Short, slots)),
            (0, Order::Any) if is_short => Table::Hashed(MarkTable::new(profile.key_words)),
            (_, Order::Any) => Table::Fronts(Fronts::new(profile).into()),
            (0, _) if let Some(slots) = flat(1) => Table::Bits(Slots::zeroed(slots.div_ceil(64))),
            (0, _) if profile.words == 1 => Table::Keys(KeySet::new()),
            (0, _) => Table::States(StateTable::new(profile.words)),
            (1, _) if let Some(slots) = flat(64) => Table::Ranks(Flat::new(slots)),
            (1, _) if is_short => Table::Hashed(MarkTable::new(profile.key_words)),
            _ => Table::Fronts(Fronts::new(profile).into()),
        };
        Self::with_table(table, profile, order)
    }

    #[inline]
    fn with_table(table: Table, profile: Profile, order: Order) -> Self {
        Visited { table, profile, order, width: MarkWidth::Short, forgotten: 0, trial: None }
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

    /// For states that all have one cost. It may be emptied by `forget`, and then given up by `retire`.
    pub(crate) fn for_one_cost(profile: Profile) -> Self {
        let profile = Profile { density: profile.density.at_one_cost(), ..profile };
        let has_one_rank = profile.ranks == 1 && profile.cost_items == 1;
        match profile.density.key_bits.filter(|_| has_one_rank).and_then(emptied::take) {
            Some(marks) => Self::with_table(Table::Ranks(marks), profile, Order::Equal),
            None => Self::shaped(profile, Order::Equal),
        }
    }

    /// Leaves a table that is empty to a later search.
    pub(crate) fn retire(self) {
        if let Table::Ranks(marks) = self.table {
            emptied::put(marks);
        }
    }

    /// For a search that takes its states in order of cost, calls `settle` on each, and never asks for a cost again.
    pub(crate) fn for_settling(profile: Profile) -> Self {
        let Some(trial) = profile.plain_key_bits().and_then(Trial::new) else {
            return Self::shaped(profile, Order::Any);
        };
        Visited { trial: Some(trial), ..Self::with_table(Table::Hashed(MarkTable::new(1)), profile, Order::Any) }
    }

    #[inline]
    pub(crate) fn marks(&mut self) -> Option<Marks<'_>> {
        match &mut self.table {
            Table::Bits(bits) => Some(Marks::Bits(bits)),
            Table::Stamps(stamps) => Some(stamps.marks()),
            Table::Settled(bits) => (bits.len() <= MOST_SETTLED_WORDS_LENT).then_some(Marks::Settled(bits)),
            Table::Costs(costs) => costs.marks(),
            Table::Lists(marks) => Some(Marks::Lists(marks, self.profile.cost_items)),
            Table::Ranks(marks) => marks.cached().map(Marks::Ranks),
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
            Table::Costs(costs) => return Ok(costs.lower(state[0], cost[0])),
            Table::Lists(marks) => return Ok(raise_list(marks, state, cost)),
            Table::Fronts(fronts) => return Ok(fronts.offer(state, cost, &mut meter.dominated)),
            Table::Ranks(marks) => marks.open().raise(state[0], offer),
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
        if profile.ranks == 0 {
            self.width = self.width.max(MarkWidth::for_costs(offered.costs));
        }
        if let Some(trial) = &mut self.trial {
            trial.offers += offered.len();
        }
        self.flatten_if_due(meter)?;
        let has_the_worst_rank = || offered.data.chunks_exact(profile.words).any(|state| rank_mark(state) == 0);
        match &mut self.table {
            Table::Costs(costs) => costs.widen_to(self.width, budget)?,
            // The worst of all ranks has no mark. To forget what was seen costs only time.
            Table::Ranks(_) | Table::Hashed(_) if profile.ranks > 0 && has_the_worst_rank() => {
                self.table = Table::Fronts(Fronts::new(profile).into());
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
            Table::Hashed(hashed) if let Some(trial) = &self.trial => match trial.verdict() {
                Verdict::Settle if let Some(slots) = density.flat_slots(1, hashed.len()) => {
                    meter.budget.reserve(slots / 8)?;
                    let mut bits = Slots::zeroed(slots.div_ceil(64));
                    for (key, _) in hashed.entries().filter(|&(_, mark)| (!mark as i64) < trial.floor) {
                        set_bit(&mut bits, key[0]);
                    }
                    (self.table, self.trial) = (Table::Settled(bits), None);
                }
                Verdict::KeepCosts => self.trial = None,
                Verdict::Settle | Verdict::TooEarly => {}
            },
            Table::Hashed(hashed) if self.profile.ranks == 0 => {
                if let Some(slots) = density.flat_slots(self.width.bits(), self.forgotten + hashed.len()) {
                    let entries = hashed.entries().map(|(key, mark)| (key[0], !mark as i64));
                    self.table = Table::Costs(Costs::of(self.width, slots, entries, &meter.budget)?);
                }
            }
            Table::Hashed(hashed) if let Some(slots) = density.flat_slots(64, self.forgotten + hashed.len()) => {
                meter.budget.reserve(slots * size_of::<u64>())?;
                let mut ranks = Flat::new(slots);
                hashed.entries().for_each(|(key, mark)| ranks.open().set(key[0], mark));
                self.table = Table::Ranks(ranks);
            }
            _ => {}
        }
        Ok(())
    }

    /// Empties the table, given all the states that it has admitted.
    pub(crate) fn forget(&mut self, admitted: Batch) {
        self.forgotten = MOST_FORGOTTEN.min(self.forgotten + WEIGHT_OF_FORGOTTEN * admitted.len());
        let keys = admitted.data.iter().step_by(self.profile.words);
        match &mut self.table {
            Table::Bits(bits) => keys.for_each(|&key| {
                let place = word_of(bits, key);
                bits[place] = 0;
            }),
            Table::Ranks(marks) => {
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
            Table::Costs(costs) => costs.reopen(),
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
            Table::Costs(costs) => costs.compare(state[0], cost.number()),
            Table::Ranks(marks) => offer().cmp(&marks.read().mark(state[0])),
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

//! Remembers states, and lets through only those that are new, cheaper than before, or not dominated.

use std::cmp::Ordering;

use super::fronts::Fronts;
use super::{Batch, Cost, Edges, KeySet, Meter, Profile, StateGraph, States};
use crate::budget::Stop;

/// The table of states that a search has seen. It applies the spec's `prune dominated`.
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
}

pub const MOST_SMALL_COST: i64 = i16::MAX as i64;
/// How many states ahead a hash table's slot is fetched.
const PREFETCHED: usize = 24;

impl Visited {
    /// An empty table for the states of `graph`.
    pub fn new(graph: &dyn StateGraph) -> Self {
        Self::shaped(graph.profile(), false)
    }

    /// `in_cost_order`: no state will be offered at a lower cost than an earlier one.
    pub(crate) fn shaped(profile: Profile, in_cost_order: bool) -> Self {
        let is_plain = profile.words == 1 && profile.cost_items == 1;
        let is_first_best = in_cost_order || profile.uniform_cost == Some(0);
        Visited(match profile.dense_bits {
            Some(bits) if is_plain && is_first_best => Table::Bits(vec![0; (1usize << bits).div_ceil(64)]),
            Some(bits) if is_plain => Table::SmallCosts(vec![0; 1 << bits]),
            None if is_plain && is_first_best => Table::Keys(KeySet::new()),
            dense_bits => Table::Fronts(Fronts::new(profile, dense_bits)),
        })
    }

    #[inline]
    pub(crate) fn marks(&mut self) -> Option<Marks<'_>> {
        match &mut self.0 {
            Table::Bits(bits) => Some(Marks::Bits(bits)),
            Table::SmallCosts(marks) => Some(Marks::SmallCosts(marks)),
            Table::Costs(marks) => Some(Marks::Costs(marks)),
            Table::Keys(_) | Table::Fronts(_) => None,
        }
    }

    /// Remembers a state. Returns whether it is worth searching: new, cheaper than before, and not dominated.
    pub fn insert(&mut self, state: &[u64], cost: Cost, meter: &mut Meter) -> Result<bool, Stop> {
        self.make_room(1, cost.number(), meter)?;
        let key = state[0] as usize;
        Ok(match &mut self.0 {
            Table::Bits(bits) => set_bit(bits, state[0]),
            Table::SmallCosts(marks) => raise(&mut marks[key], !(cost.number() as u16)),
            Table::Costs(marks) => raise(&mut marks[key], !(cost.number() as u64)),
            Table::Keys(keys) => keys.reserve(1, &meter.budget)?.insert(state[0]),
            Table::Fronts(fronts) => fronts.offer(state, &cost.0[..fronts.cost_items()], &mut meter.dominated),
        })
    }

    /// Remembers the targets of the edges, and keeps only the edges whose targets are worth searching.
    pub fn sift(&mut self, edges: &mut Edges, meter: &mut Meter) -> Result<(), Stop> {
        self.sift_from(edges, 0, meter)
    }

    /// As `sift`, for the edges from `first` on.
    pub(crate) fn sift_from(&mut self, edges: &mut Edges, first: usize, meter: &mut Meter) -> Result<(), Stop> {
        let offered = edges.targets().slice(first..edges.to.len());
        let all_costs =
            if let Table::SmallCosts(_) = self.0 { offered.costs.iter().fold(0, |all, cost| all | cost) } else { 0 };
        self.make_room(offered.len(), all_costs, meter)?;
        match &mut self.0 {
            Table::Bits(bits) => edges.retain_narrow(first, |states, at, _| set_bit(bits, states[at])),
            Table::SmallCosts(marks) => improve(marks, edges, first, |cost| !(cost as u16)),
            Table::Costs(marks) => improve(marks, edges, first, |cost| !(cost as u64)),
            Table::Keys(keys) => {
                let mut keys = keys.reserve(offered.len(), &meter.budget)?;
                offered.data.iter().take(PREFETCHED).for_each(|&state| keys.prefetch(state));
                edges.retain_narrow(first, |states, at, _| {
                    if let Some(&later) = states.get(at + PREFETCHED) {
                        keys.prefetch(later);
                    }
                    keys.insert(states[at])
                });
            }
            Table::Fronts(fronts) => {
                (0..offered.len().min(PREFETCHED)).for_each(|index| fronts.prefetch(offered.state(index)));
                edges.retain_targets(first, |targets, index| {
                    if index + PREFETCHED < targets.len() {
                        fronts.prefetch(targets.state(index + PREFETCHED));
                    }
                    fronts.offer(targets.state(index), targets.cost_items(index), &mut meter.dominated)
                });
            }
        }
        Ok(())
    }

    /// Gets ready for `more` states, whose costs have no bit set that `all_costs` lacks.
    #[inline]
    fn make_room(&mut self, more: usize, all_costs: i64, meter: &Meter) -> Result<(), Stop> {
        match &mut self.0 {
            Table::SmallCosts(small) if !(0..=MOST_SMALL_COST).contains(&all_costs) => {
                meter.budget.reserve(small.len() * size_of::<u64>())?;
                let mut wide = vec![0; small.len()];
                for (mark, wide) in small.iter().zip(&mut wide).filter(|(mark, _)| **mark != 0) {
                    *wide = !u64::from(!mark);
                }
                self.0 = Table::Costs(wide);
                Ok(())
            }
            Table::Fronts(fronts) => fronts.reserve(more, &meter.budget),
            _ => Ok(()),
        }
    }

    /// Whether nothing that was seen betters the state. One that waited in a queue may have been bettered since.
    pub fn is_still_best(&self, state: &[u64], cost: Cost) -> bool {
        self.standing(state, cost) != Standing::Worse
    }

    /// A table that keeps no costs takes every state that it has for equal.
    #[inline]
    pub(crate) fn standing(&self, state: &[u64], cost: Cost) -> Standing {
        let seen = |is_seen: bool| if is_seen { Ordering::Equal } else { Ordering::Greater };
        let key = state[0] as usize;
        let order = match &self.0 {
            Table::Bits(bits) => seen(bits[key / 64] >> (key % 64) & 1 == 1),
            Table::SmallCosts(marks) => (!(cost.number().min(MOST_SMALL_COST + 1) as u16)).cmp(&marks[key]),
            Table::Costs(marks) => (!(cost.number() as u64)).cmp(&marks[key]),
            Table::Keys(keys) => seen(keys.contains(state[0])),
            Table::Fronts(fronts) => return fronts.standing(state, &cost.0[..fronts.cost_items()]),
        };
        match order {
            Ordering::Greater => Standing::Better,
            Ordering::Equal => Standing::Equal,
            Ordering::Less => Standing::Worse,
        }
    }

    /// Appends to `current` the admitted states that nothing has bettered since.
    pub(crate) fn still_best(&self, admitted: Batch, current: &mut States) {
        match &self.0 {
            Table::Bits(_) | Table::Keys(_) => current.append(admitted),
            Table::SmallCosts(marks) => {
                current.append_narrow(admitted, |state, cost| marks[state as usize] == !(cost as u16))
            }
            Table::Costs(marks) => {
                current.append_narrow(admitted, |state, cost| marks[state as usize] == !(cost as u64))
            }
            Table::Fronts(fronts) => {
                for index in 0..admitted.len() {
                    if fronts.standing(admitted.state(index), admitted.cost_items(index)) != Standing::Worse {
                        current.push_items(admitted.state(index), admitted.cost_items(index));
                    }
                }
            }
        }
    }
}

/// Returns whether the bit was clear.
#[inline(always)]
fn set_bit(bits: &mut [u64], index: u64) -> bool {
    let (word, bit) = (&mut bits[(index / 64) as usize], 1 << (index % 64));
    std::mem::replace(word, *word | bit) & bit == 0
}

/// Returns whether the offer is above the mark.
#[inline(always)]
fn raise<T: Ord + Copy>(mark: &mut T, offer: T) -> bool {
    std::mem::replace(mark, offer.max(*mark)) < offer
}

/// Keeps the offers that raise their state's mark. Most do not, so a first pass only reads.
#[inline(always)]
fn improve<T: Ord + Copy>(marks: &mut [T], edges: &mut Edges, first: usize, mark_of: impl Fn(i64) -> T) {
    if edges.to.len() - first > 64 {
        edges.retain_narrow(first, |states, at, cost| marks[states[at] as usize] < mark_of(cost));
    }
    edges.retain_narrow(first, |states, at, cost| raise(&mut marks[states[at] as usize], mark_of(cost)));
}

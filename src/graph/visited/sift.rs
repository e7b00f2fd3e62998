//! Puts many states to the visited table at once, with a loop for each kind of table.

use super::encoding::{has_bit, list_mark, mark_of, raise_list, rank_mark, set_bit};
use super::{Order, PREFETCHED, Table, Visited};
use crate::budget::Stop;
use crate::graph::flat::Flat;
use crate::graph::marks::MarkTable;
use crate::graph::{Cost, Edges, Meter, Profile, States};
use crate::simd::wide;

impl Visited {
    /// Remembers the targets of the edges, and keeps only the edges whose targets are worth searching.
    pub fn sift(&mut self, edges: &mut Edges, meter: &mut Meter) -> Result<(), Stop> {
        // The lone start of a small case.
        if let (Table::Stamps(stamps), 1) = (&mut self.table, edges.to.len()) {
            let is_new = stamps.insert(edges.to.state(0)[0]);
            edges.to.set_len(is_new.into());
            return Ok(());
        }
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
            Table::Stamps(stamps) => edges.retain_sized::<1>(first, |states, at, _| stamps.insert(states[at][0])),
            Table::Settled(bits) => edges.retain_sized::<1>(first, |states, at, _| !has_bit(bits, states[at][0])),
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
            Table::States(states) => states.sift(edges, first),
            Table::Costs(costs) => costs.sift(edges, first),
            Table::Ranks(marks) => {
                dominated = match profile.words {
                    2 => wide(
                        #[inline(always)]
                        || sift_ranked::<2>(marks, edges, first),
                    ),
                    3 => wide(
                        #[inline(always)]
                        || sift_ranked::<3>(marks, edges, first),
                    ),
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

    /// For states whose turn has come in a best-first search: drops those that need not be expanded.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn settle(&mut self, states: &mut States) {
        match &mut self.table {
            Table::Settled(bits) => {
                let bits = &mut bits[..];
                states.retain_sized(1, 1, |state, _| set_bit(bits, state[0]));
            }
            _ => self.drop_bettered(states),
        }
        if let (Some(trial), false) = (&mut self.trial, states.is_empty()) {
            trial.taken += states.len();
            trial.floor = states.batch().spent(0);
        }
    }

    /// Drops the edges, from `first` on, whose targets have been bettered. Where the table keeps
    /// only ranks, no state that was offered may cost more than they do.
    pub(crate) fn drop_bettered_targets(&self, edges: &mut Edges, first: usize) {
        match &self.table {
            Table::Ranks(marks) => {
                let marks = marks.read();
                edges.retain_targets(first, |targets, index| {
                    marks.mark(targets.state(index)[0]) <= rank_mark(targets.state(index))
                })
            }
            _ => edges
                .retain_targets(first, |targets, index| self.is_still_best(targets.state(index), targets.cost(index))),
        }
    }

    /// Drops, of states that were admitted, those that something has bettered since.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn drop_bettered(&self, states: &mut States) {
        match &self.table {
            Table::Costs(costs) => costs.drop_bettered(states),
            _ => self.drop_bettered_of_any_width(states),
        }
    }

    fn drop_bettered_of_any_width(&self, states: &mut States) {
        let profile = self.profile;
        let Profile { words, key_words, cost_items, .. } = profile;
        match &self.table {
            Table::Bits(_) | Table::Stamps(_) | Table::Settled(_) | Table::Keys(_) | Table::States(_) => {}
            // A better rank may have come at a greater cost.
            Table::Ranks(_) | Table::Hashed(_) if profile.ranks > 0 && self.order == Order::Rising => {}
            Table::Ranks(marks) => {
                let marks = marks.read();
                let is_best = |state: &[u64], _: &[i64]| marks.mark(state[0]) <= rank_mark(state);
                match words {
                    3 => states.retain_sized(3, 1, is_best),
                    _ => states.retain_sized(words, 1, is_best),
                }
            }
            Table::Lists(marks) if (words, cost_items) == (1, 2) => {
                let marks = marks.as_chunks::<2>().0;
                states.retain_sized(1, 2, |state, cost| {
                    let [first, second] = marks[state[0] as usize];
                    (first == list_mark(cost, 0)) & (second == list_mark(cost, 1))
                })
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

#[inline(always)]
fn sift_ranked<const WORDS: usize>(marks: &mut Flat<u64>, edges: &mut Edges, first: usize) -> u64 {
    let (mut marks, mut worse) = (marks.open(), 0);
    edges.retain_sized::<WORDS>(
        first,
        #[inline(always)]
        |states, at, _| {
            if let Some(later) = states.get(at + PREFETCHED) {
                marks.prefetch(later[0]);
            }
            let offer = rank_mark(&states[at]);
            let before = marks.raise(states[at][0], offer);
            worse += u64::from(before > offer);
            before < offer
        },
    );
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

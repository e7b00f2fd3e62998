//! A priority queue of states.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::wheel::Wheel;
use super::{Batch, Cost, Edges, Profile, States, Visited};
use crate::simd::{keep_rounds_apart, wide};

/// A dive takes one state at a time, and one more for each so many that it has taken without getting through.
const DIVE_WIDENING: usize = 64;
/// A long search can afford a few dives side by side: one more for each so many states.
const STATES_PER_DIVE: usize = 256;
const MOST_DIVES: usize = 8;
/// A longer state would leave its cost too little of a word.
const MOST_PACKED_BITS: u32 = 40;
/// Fewer rows are sooner pushed, or taken, one by one.
const LEAST_PARTED: usize = if cfg!(test) { 3 } else { 24 };

/// A row of the wheel: the priority unless that is the cost, then the cost's items, then the state.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Row {
    /// The cost and the state share one word.
    is_packed: bool,
    has_estimate: bool,
    cost_items: usize,
    words: usize,
}

impl Row {
    // The usual rows are spelt out, so that their loops are unrolled.
    const PLAIN: Row = Row { is_packed: false, has_estimate: false, cost_items: 1, words: 1 };
    const PACKED: Row = Row { is_packed: true, ..Row::PLAIN };
    const ESTIMATED: Row = Row { has_estimate: true, ..Row::PLAIN };
    const PAIR: Row = Row { cost_items: 2, ..Row::PLAIN };

    #[inline(always)]
    fn first_item(self) -> usize {
        self.has_estimate.into()
    }

    #[inline(always)]
    fn len(self) -> usize {
        self.first_item() + self.cost_items + self.words - usize::from(self.is_packed)
    }
}

pub struct Queue {
    row: Row,
    /// It orders costs that are lists by their first items alone.
    wheel: Wheel,
    /// States whose costs are lists with the same first item may be taken in any order.
    is_loose: bool,
    /// How many states have been taken: in all, and before the floor last rose.
    taken: usize,
    taken_below: usize,
    /// Lists that begin with the floor, each with a place in `parked`.
    lists: BinaryHeap<Reverse<(Cost, u32)>>,
    parked: States,
    /// The cost of the states that were taken last, if they came from `lists`.
    least_list: Option<Cost>,
}

/// What a best-first search lends to a graph that can take it on.
pub struct Frontier<'s> {
    pub(crate) queue: &'s mut Queue,
    pub(crate) visited: &'s mut Visited,
    /// Taken from the queue, and not yet expanded.
    pub(crate) batch: &'s mut States,
    /// Let through by the visited table, and not yet in the queue.
    pub(crate) edges: &'s mut Edges,
    /// Room for their estimates, if the search uses any.
    pub(crate) estimates: Option<&'s mut Vec<i64>>,
}

impl Queue {
    pub(crate) fn new(profile: Profile, uses_estimates: bool) -> Self {
        let Profile { words, cost_items, .. } = profile;
        let packed_bits = profile.plain_key_bits().filter(|&bits| bits <= MOST_PACKED_BITS && !uses_estimates);
        let has_estimate = uses_estimates && cost_items == 1;
        Queue {
            row: Row { is_packed: packed_bits.is_some(), has_estimate, cost_items, words },
            wheel: Wheel::packed(packed_bits.unwrap_or(0)),
            is_loose: false,
            taken: 0,
            taken_below: 0,
            lists: BinaryHeap::new(),
            parked: States::shaped(profile),
            least_list: None,
        }
    }

    /// A state's priority is its cost, plus its estimate if there are any.
    pub(crate) fn push(&mut self, batch: Batch, estimates: &[i64]) {
        wide(
            #[inline(always)]
            || self.push_inline(batch, estimates),
        );
    }

    /// As `push`, for a caller that is `wide` itself.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn push_inline(&mut self, batch: Batch, estimates: &[i64]) {
        match self.row {
            Row::PACKED => self.push_packed(batch),
            Row::PLAIN => self.push_rows(Row::PLAIN, batch, estimates),
            Row::ESTIMATED => self.push_rows(Row::ESTIMATED, batch, estimates),
            Row::PAIR => self.push_pairs(batch),
            row => self.push_rows(row, batch, estimates),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn push_packed(&mut self, batch: Batch) {
        if batch.len() >= LEAST_PARTED && self.push_in_two_parts(batch) {
            return;
        }
        let bits = self.wheel.packed_bits();
        for (index, (&state, &cost)) in batch.data.iter().zip(batch.costs).enumerate() {
            if cost > i64::MAX >> bits {
                return self.unpack_and_push(batch.slice(index..batch.len()));
            }
            self.wheel.bucket(cost, 1).push((cost << bits) as u64 | state);
        }
    }

    /// Where moves have just two costs, so have most batches, and two buckets are then found once for all their rows.
    /// Returns false, and pushes none, if there are more.
    #[inline(always)]
    fn push_in_two_parts(&mut self, batch: Batch) -> bool {
        const RUN: usize = 64;
        let (bits, first) = (self.wheel.packed_bits(), batch.costs[0]);
        let second = batch.costs.iter().copied().find(|&cost| cost != first).unwrap_or(first);
        let has_no_third = |run: &[i64]| run.iter().fold(true, |all, &cost| all & ((cost == first) | (cost == second)));
        if first.max(second) > i64::MAX >> bits || !batch.costs.chunks(RUN / 4).all(has_no_third) {
            return false;
        }
        let mut parts = [[0; RUN]; 2];
        for (states, costs) in batch.data.chunks(RUN).zip(batch.costs.chunks(RUN)) {
            let mut firsts = 0;
            for (index, (&state, &cost)) in states.iter().zip(costs).enumerate() {
                let row = (cost << bits) as u64 | state;
                parts[0][firsts % RUN] = row;
                parts[1][(index - firsts) % RUN] = row;
                firsts += usize::from(cost == first);
            }
            for (cost, rows) in [(first, &parts[0][..firsts]), (second, &parts[1][..states.len() - firsts])] {
                if !rows.is_empty() {
                    self.wheel.bucket(cost, rows.len()).extend_from_slice(rows);
                }
            }
        }
        true
    }

    /// Of costs with two items the first mostly counts the moves, and is then the same for a whole batch.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn push_pairs(&mut self, batch: Batch) {
        let costs = batch.costs.as_chunks::<2>().0;
        let Some(&[first, _]) = costs.first() else { return };
        if first <= self.wheel.floor() || costs.iter().any(|cost| cost[0] != first) {
            return self.push_rows(Row::PAIR, batch, &[]);
        }
        let rows = self.wheel.bucket(first, Row::PAIR.len() * batch.len());
        rows.extend(costs.iter().zip(batch.data).flat_map(|(cost, &state)| [cost[0] as u64, cost[1] as u64, state]));
    }

    #[cold]
    fn unpack_and_push(&mut self, batch: Batch) {
        self.wheel.unpack();
        self.row = Row::PLAIN;
        self.push(batch, &[]);
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn push_rows(&mut self, row: Row, batch: Batch, estimates: &[i64]) {
        for index in 0..batch.len() {
            let state = &batch.data[index * row.words..][..row.words];
            let cost = &batch.costs[index * row.cost_items..][..row.cost_items];
            // A step that adds nothing to the first item keeps its turn, or states could be bettered over and over.
            if row.cost_items > 1 && cost[0] <= self.wheel.floor() {
                self.park(state, cost);
                continue;
            }
            let estimate = estimates.get(index).filter(|_| row.has_estimate).map_or(0, |&estimate| estimate.max(0));
            let priority = cost[0].saturating_add(estimate);
            let rows = self.wheel.bucket(priority, row.len());
            match (cost, state) {
                (&[cost], &[state]) if row.has_estimate => {
                    rows.extend_from_slice(&[priority as u64, cost as u64, state])
                }
                (&[cost], &[state]) => rows.extend_from_slice(&[cost as u64, state]),
                (&[first, second], &[state]) => rows.extend_from_slice(&[first as u64, second as u64, state]),
                _ => {
                    rows.extend(row.has_estimate.then_some(priority as u64));
                    rows.extend(cost.iter().map(|&item| item as u64));
                    rows.extend(state.iter().copied());
                }
            }
        }
    }

    #[inline(never)]
    fn park(&mut self, state: &[u64], cost: &[i64]) {
        if self.lists.is_empty() {
            self.parked.clear();
        }
        self.lists.push(Reverse((Cost::from_items(cost), self.parked.len() as u32)));
        self.parked.push_items(state, cost);
    }

    /// Says whether states whose costs are lists with the same first item may be taken in any order.
    pub(crate) fn set_loose(&mut self, is_loose: bool) {
        self.is_loose = is_loose && self.row.cost_items > 1;
    }

    pub(crate) fn is_loose(&self) -> bool {
        self.is_loose
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.wheel.is_empty() && self.lists.is_empty()
    }

    /// No state that was taken last, and none that waits, has a lower priority.
    pub(crate) fn least(&self) -> Cost {
        let mut least = Cost::from(self.wheel.floor());
        least.0[1..self.row.cost_items].fill(i64::MIN);
        self.least_list.unwrap_or(least)
    }

    /// Makes `out` up to `most` states of the least priority, the newest if there are more. Returns false if none waits.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn take(&mut self, most: usize, out: &mut States) -> bool {
        out.clear();
        match self.row {
            Row::PACKED => self.take_rows(Row::PACKED, most, out),
            Row::PLAIN => self.take_rows(Row::PLAIN, most, out),
            Row::ESTIMATED => self.take_rows(Row::ESTIMATED, most, out),
            Row::PAIR => self.take_rows(Row::PAIR, most, out),
            row => self.take_rows(row, most, out),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn take_rows(&mut self, row: Row, mut most: usize, out: &mut States) -> bool {
        let are_lists = row.cost_items > 1;
        if !self.wheel.has_due() && (!are_lists || self.lists.is_empty()) {
            if !self.wheel.turn(row.len()) {
                return false;
            }
            self.taken_below = self.taken;
            if row.has_estimate && self.wheel.due().len() > self.dive_width() * row.len() {
                sort_by_cost(self.wheel.due(), row);
            }
        }
        if are_lists {
            if !self.is_loose || !self.wheel.has_due() {
                self.take_lists(most, out);
                return true;
            }
            self.least_list = None;
        }
        if row.has_estimate {
            most = most.min(self.dive_width());
        }
        let (bits, due) = (self.wheel.packed_bits(), self.wheel.due());
        let kept = due.len().saturating_sub(most * row.len());
        let count = (due.len() - kept) / row.len();
        let (states, costs) = out.spare(count);
        if row.is_packed {
            unpack_rows(&due[kept..], bits, states, costs);
        } else {
            split_rows(&due[kept..], row, states, costs);
        }
        out.set_len(count);
        self.wheel.keep_due(kept);
        self.taken += count;
        true
    }

    /// Among states of equal priority, the costliest are nearest to the goal by their estimates. So many are taken.
    #[inline]
    fn dive_width(&self) -> usize {
        let affordable = (self.taken / STATES_PER_DIVE).min(MOST_DIVES - 1);
        1 + affordable.max((self.taken - self.taken_below) / DIVE_WIDENING)
    }

    #[inline(never)]
    fn take_lists(&mut self, most: usize, out: &mut States) {
        if self.wheel.has_due() {
            for row in self.wheel.due().to_vec().chunks_exact(self.row.len()) {
                let (cost, state) = row.split_at(self.row.cost_items);
                self.park(state, bytemuck::cast_slice(cost));
            }
            self.wheel.keep_due(0);
        }
        self.least_list = self.lists.peek().map(|top| top.0.0);
        while let Some(&Reverse((cost, place))) = self.lists.peek()
            && Some(cost) == self.least_list
            && out.len() < most
        {
            self.lists.pop();
            out.push(self.parked.state(place as usize), cost);
        }
    }
}

#[inline(always)]
fn unpack_rows(rows: &[u64], bits: u32, states: &mut [u64], costs: &mut [i64]) {
    let unpack = |((&held, state), cost): ((&u64, &mut u64), &mut i64)| {
        *state = held & !(!0 << bits);
        *cost = (held >> bits) as i64;
    };
    let all = rows.iter().zip(states).zip(costs);
    if rows.len() >= LEAST_PARTED {
        return all.for_each(unpack);
    }
    // For a few rows, vectors cost more than they save.
    for row in all {
        keep_rounds_apart();
        unpack(row);
    }
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn split_rows(rows: &[u64], row: Row, states: &mut [u64], costs: &mut [i64]) {
    let parts = states.chunks_exact_mut(row.words).zip(costs.chunks_exact_mut(row.cost_items));
    for (held, (state, cost)) in rows.chunks_exact(row.len()).zip(parts) {
        keep_rounds_apart();
        let (held_cost, held_state) = held[row.first_item()..].split_at(row.cost_items);
        cost.iter_mut().zip(held_cost).for_each(|(item, &held)| *item = held as i64);
        state.iter_mut().zip(held_state).for_each(|(word, &held)| *word = held);
    }
}

/// Puts the costliest rows last.
#[inline(never)]
fn sort_by_cost(rows: &mut [u64], row: Row) {
    let cost = |held: &[u64]| held[row.first_item()];
    if row == Row::ESTIMATED {
        return rows.as_chunks_mut::<3>().0.sort_unstable_by_key(|held| cost(held));
    }
    let mut sorted: Vec<&[u64]> = rows.chunks_exact(row.len()).collect();
    sorted.sort_by_key(|held| cost(held));
    let sorted = sorted.concat();
    rows.copy_from_slice(&sorted);
}

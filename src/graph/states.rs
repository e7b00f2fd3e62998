//! Costs, and buffers of states.

use std::ops::Range;

use super::{Profile, StateGraph};
use crate::limits::COST_ITEMS;

/// The cost of a route: a number, or a short list of numbers that is compared from the left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cost(pub(crate) [i64; COST_ITEMS]);

impl From<i64> for Cost {
    #[inline]
    fn from(number: i64) -> Self {
        let mut items = [0; COST_ITEMS];
        items[0] = number;
        Cost(items)
    }
}

impl Cost {
    /// The cost as a number; of a list, its first item.
    #[inline]
    pub fn number(self) -> i64 {
        self.0[0]
    }

    /// All the items, from the left. Those past [`Spec::cost_len`](crate::Spec::cost_len) are 0.
    pub fn items(&self) -> &[i64] {
        &self.0
    }

    /// Adds item by item; `None` on overflow.
    #[inline]
    pub fn checked_add(self, other: Cost) -> Option<Cost> {
        let mut sum = self;
        for (item, more) in sum.0.iter_mut().zip(other.0) {
            *item = item.checked_add(more)?;
        }
        Some(sum)
    }

    /// With a lower bound on the cost that is left added to the first item.
    #[inline]
    pub(crate) fn with_estimate(mut self, estimate: i64) -> Cost {
        self.0[0] = self.0[0].saturating_add(estimate.max(0));
        self
    }

    #[inline]
    pub(crate) fn from_items(items: &[i64]) -> Cost {
        Cost(std::array::from_fn(|index| items.get(index).copied().unwrap_or(0)))
    }
}

/// A list of states, each with the cost of the route that reached it.
#[derive(Clone, Debug)]
pub struct States {
    words: usize,
    cost_items: usize,
    /// The vectors are longer than this, so that a filter can write first and count afterwards.
    len: usize,
    data: Vec<u64>,
    costs: Vec<i64>,
}

/// A borrowed run of [`States`].
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    words: usize,
    cost_items: usize,
    len: usize,
    pub(crate) data: &'a [u64],
    pub(crate) costs: &'a [i64],
}

impl<'a> Batch<'a> {
    #[inline]
    pub(crate) fn of_one(state: &'a [u64], cost: &'a [i64]) -> Self {
        Batch { words: state.len(), cost_items: cost.len(), len: 1, data: state, costs: cost }
    }

    #[inline(always)]
    pub(super) fn of(data: &'a [u64], costs: &'a [i64], (words, cost_items): (usize, usize), len: usize) -> Self {
        Batch { words, cost_items, len, data, costs }
    }

    /// The number of states.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no states.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The words of a state.
    #[inline]
    pub fn state(&self, index: usize) -> &'a [u64] {
        &self.data[index * self.words..][..self.words]
    }

    /// The cost of the route that reached a state.
    #[inline]
    pub fn cost(&self, index: usize) -> Cost {
        Cost::from_items(self.cost_items(index))
    }

    #[inline]
    pub(crate) fn cost_items(&self, index: usize) -> &'a [i64] {
        &self.costs[index * self.cost_items..][..self.cost_items]
    }

    /// The first item of a state's cost.
    #[inline]
    pub(crate) fn spent(&self, index: usize) -> i64 {
        self.costs[index * self.cost_items]
    }

    #[inline]
    pub(crate) fn slice(&self, range: Range<usize>) -> Batch<'a> {
        let scaled = |by: usize| range.start * by..range.end * by;
        Batch {
            len: range.len(),
            data: &self.data[scaled(self.words)],
            costs: &self.costs[scaled(self.cost_items)],
            ..*self
        }
    }

    /// Whether a state is one word, and its cost one item.
    #[inline]
    pub(crate) fn is_narrow(&self) -> bool {
        (self.words, self.cost_items) == (1, 1)
    }

    /// An empty list for states like these.
    pub(crate) fn alike(&self) -> States {
        States { words: self.words, cost_items: self.cost_items, len: 0, data: vec![], costs: vec![] }
    }
}

impl States {
    /// An empty list for the states of `graph`.
    pub fn new(graph: &dyn StateGraph) -> Self {
        Self::shaped(graph.profile())
    }

    pub(crate) fn shaped(profile: Profile) -> Self {
        States { words: profile.words, cost_items: profile.cost_items, len: 0, data: vec![], costs: vec![] }
    }

    /// An empty list in vectors of any lengths.
    pub(super) fn in_memory(profile: Profile, mut data: Vec<u64>, mut costs: Vec<i64>) -> Self {
        let Profile { words, cost_items, .. } = profile;
        if (words, cost_items) != (1, 1) || data.len() != costs.len() {
            let room = (data.len() / words.max(1)).min(costs.len() / cost_items);
            data.truncate(room * words);
            costs.truncate(room * cost_items);
        }
        States { words, cost_items, len: 0, data, costs }
    }

    /// Leaves it empty.
    pub(super) fn take_memory(&mut self) -> (Vec<u64>, Vec<i64>) {
        self.len = 0;
        (std::mem::take(&mut self.data), std::mem::take(&mut self.costs))
    }

    /// Adds a state.
    ///
    /// # Panics
    /// If `state` does not have the graph's number of words.
    #[inline]
    pub fn push(&mut self, state: &[u64], cost: Cost) {
        let items = self.cost_items;
        self.push_items(state, &cost.0[..items]);
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn push_items(&mut self, state: &[u64], cost: &[i64]) {
        match (state, cost, self.data.get_mut(self.len), self.costs.get_mut(self.len)) {
            (&[state], &[cost], Some(word), Some(item)) if self.words == 1 => (*word, *item) = (state, cost),
            _ => self.write_next(state, cost),
        }
        self.len += 1;
    }

    #[inline]
    fn write_next(&mut self, state: &[u64], cost: &[i64]) {
        let (words, items) = self.spare(1);
        copy_few(words, state);
        copy_few(items, cost);
    }

    /// Becomes the states of `batch` that have these indices.
    pub(crate) fn pick(&mut self, batch: Batch, indices: &[u32]) {
        if (self.words, self.cost_items) != (batch.words, batch.cost_items) {
            *self = batch.alike();
        }
        self.len = 0;
        if batch.is_narrow() {
            let (data, costs) = self.spare(indices.len());
            for ((word, cost), &index) in data.iter_mut().zip(costs).zip(indices) {
                (*word, *cost) = (batch.data[index as usize], batch.costs[index as usize]);
            }
            self.len = indices.len();
        } else {
            indices.iter().for_each(|&at| self.push_items(batch.state(at as usize), batch.cost_items(at as usize)));
        }
    }

    /// Becomes the states of `batch` whose marks are as `wanted`, and gives their indices.
    pub(crate) fn pick_marked(&mut self, batch: Batch, marks: &[bool], wanted: bool) -> Vec<u32> {
        let indices: Vec<u32> = (0..).zip(marks).filter(|&(_, &mark)| mark == wanted).map(|(index, _)| index).collect();
        self.pick(batch, &indices);
        indices
    }

    /// Removes every state.
    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// All of the states.
    #[inline]
    pub fn batch(&self) -> Batch<'_> {
        Batch {
            words: self.words,
            cost_items: self.cost_items,
            len: self.len,
            data: &self.data[..self.len * self.words],
            costs: &self.costs[..self.len * self.cost_items],
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// How many words a state has, and how many items its cost.
    pub(crate) fn sizes(&self) -> (usize, usize) {
        (self.words, self.cost_items)
    }

    /// The words and the costs, with the room that follows them.
    #[inline]
    pub(crate) fn buffers(&self) -> (&[u64], &[i64]) {
        (&self.data, &self.costs)
    }

    /// Room for `count` more states, which `set_len` then admits.
    #[inline]
    pub(crate) fn spare(&mut self, count: usize) -> (&mut [u64], &mut [i64]) {
        let end = self.len + count;
        if self.costs.len() < end * self.cost_items {
            self.grow(end);
        }
        (
            &mut self.data[self.len * self.words..end * self.words],
            &mut self.costs[self.len * self.cost_items..end * self.cost_items],
        )
    }

    #[cold]
    fn grow(&mut self, end: usize) {
        let end = end + (end / 4).max(8).min(1 + 4096 / self.words.max(1));
        self.data.resize(end * self.words, 0);
        self.costs.resize(end * self.cost_items, 0);
    }

    #[inline]
    pub(crate) fn set_len(&mut self, len: usize) {
        self.len = len;
    }

    pub(crate) fn drop_first(&mut self, count: usize) {
        self.data.copy_within(count * self.words..self.len * self.words, 0);
        self.costs.copy_within(count * self.cost_items..self.len * self.cost_items, 0);
        self.len -= count;
    }

    pub(crate) fn append(&mut self, batch: Batch) {
        let (data, costs) = self.spare(batch.len);
        data.copy_from_slice(batch.data);
        costs.copy_from_slice(batch.costs);
        self.len += batch.len;
    }

    pub(crate) fn append_at_no_cost(&mut self, words: &[u64], count: usize) {
        let (data, costs) = self.spare(count);
        data.copy_from_slice(words);
        costs.fill(0);
        self.len += count;
    }

    /// Keeps the states that pass the test. The caller spells the sizes out, so that the loops are unrolled.
    #[inline(always)]
    pub(crate) fn retain_sized(&mut self, words: usize, items: usize, mut keeps: impl FnMut(&[u64], &[i64]) -> bool) {
        let (data, costs) = (&mut self.data[..self.len * words], &mut self.costs[..self.len * items]);
        // So few do not repay the mask below.
        const FEW: usize = 16;
        let mut kept = 0;
        if self.len <= FEW {
            for index in 0..self.len {
                let is_kept = keeps(&data[index * words..][..words], &costs[index * items..][..items]);
                copy_row(data, words, index, kept);
                copy_row(costs, items, index, kept);
                kept += usize::from(is_kept);
            }
            self.len = kept;
            return;
        }
        // 64 tests are gathered into a mask before any state is moved, so that no slow one waits for the one before it.
        for start in (0..self.len).step_by(64) {
            let mut mask = 0u64;
            for index in start..self.len.min(start + 64) {
                let is_kept = keeps(&data[index * words..][..words], &costs[index * items..][..items]);
                mask |= u64::from(is_kept) << (index - start);
            }
            let in_place = if kept == start { mask.trailing_ones() } else { 0 };
            kept += in_place as usize;
            mask &= u64::MAX.unbounded_shl(in_place);
            while mask != 0 {
                let index = start + mask.trailing_zeros() as usize;
                copy_row(data, words, index, kept);
                copy_row(costs, items, index, kept);
                kept += 1;
                mask &= mask - 1;
            }
        }
        self.len = kept;
    }

    /// The words and the costs of so many states, to be changed in place.
    #[inline]
    pub(crate) fn first_parts_mut(&mut self, count: usize) -> (&mut [u64], &mut [i64]) {
        (&mut self.data[..count * self.words], &mut self.costs[..count * self.cost_items])
    }

    #[inline]
    pub(crate) fn state(&self, index: usize) -> &[u64] {
        &self.data[index * self.words..][..self.words]
    }

    pub(crate) fn state_mut(&mut self, index: usize) -> &mut [u64] {
        &mut self.data[index * self.words..][..self.words]
    }

    /// Keeps the states, from `first` on, whose index passes the test.
    #[inline]
    pub(crate) fn retain_from(&mut self, first: usize, mut keeps: impl FnMut(usize) -> bool) {
        let mut kept = first;
        for index in first..self.len {
            copy_row(&mut self.data, self.words, index, kept);
            copy_row(&mut self.costs, self.cost_items, index, kept);
            kept += usize::from(keeps(index));
        }
        self.len = kept;
    }
}

/// Overwrites one row of a table with another. The usual widths are spelt out, so that they need no call.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn copy_row<T: Copy>(table: &mut [T], width: usize, from: usize, to: usize) {
    match width {
        1 => table[to] = table[from],
        2 => table.copy_within(2 * from..2 * from + 2, 2 * to),
        3 => table.copy_within(3 * from..3 * from + 3, 3 * to),
        4 => table.copy_within(4 * from..4 * from + 4, 4 * to),
        _ => table.copy_within(from * width..(from + 1) * width, to * width),
    }
}

/// As `copy_from_slice`, with no call for the usual lengths.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn copy_few<T: Copy>(to: &mut [T], from: &[T]) {
    match from.len() {
        1 => to.copy_from_slice(&from[..1]),
        2 => to.copy_from_slice(&from[..2]),
        3 => to.copy_from_slice(&from[..3]),
        _ => to.copy_from_slice(from),
    }
}

//! A buffer of edges.

use super::states::copy_row;
use super::{Batch, Cost, Profile, StateGraph, States, spare};
use crate::budget::Stop;

const NO_SOURCE: u32 = u32::MAX;

/// The edges that leave a batch of states.
#[derive(Clone, Debug)]
pub struct Edges {
    pub(crate) to: States,
    /// At least as long as `to`.
    pub(crate) from: Vec<u32>,
}

impl Drop for Edges {
    fn drop(&mut self) {
        let (data, costs) = self.to.take_memory();
        spare::put((data, costs, std::mem::take(&mut self.from)));
    }
}

impl Edges {
    /// An empty list for the edges of `graph`.
    pub fn new(graph: &dyn StateGraph) -> Self {
        Self::shaped(graph.profile())
    }

    pub(crate) fn shaped(profile: Profile) -> Self {
        let (data, costs, from) = spare::take();
        Edges { to: States::in_memory(profile, data, costs), from }
    }

    /// Adds an edge to each state, from no source in particular.
    pub(crate) fn append_targets(&mut self, targets: Batch) {
        let first = self.to.len();
        self.to.append(targets);
        self.set_sources(first, 0);
    }

    /// Moves the targets, from `first` on, that do not have this cost to `others`. The rest lose their order and sources.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn part_by_cost(&mut self, first: usize, cost: i64, others: &mut States) {
        let (words, mut end) = (self.to.sizes().0, self.to.len());
        let (data, costs) = self.to.first_parts_mut(end);
        // Finding a run's strays all at once spares a branch for each edge.
        for start in (first..end).step_by(64).rev() {
            let run = &costs[start..end.min(start + 64)];
            let mut strays = run.iter().enumerate().fold(0, |all, (place, &own)| all | u64::from(own != cost) << place);
            while let Some(place) = strays.checked_ilog2() {
                let index = start + place as usize;
                others.push_items(&data[index * words..][..words], &costs[index..=index]);
                end -= 1;
                copy_row(data, words, end, index);
                costs[index] = cost;
                strays ^= 1 << place;
            }
        }
        self.to.set_len(end);
    }

    /// Gives the edges from `first` on this source.
    fn set_sources(&mut self, first: usize, source: u32) {
        let end = self.to.len();
        self.from.resize(self.from.len().max(end), 0);
        self.from[first..end].fill(source);
    }

    /// An edge to each start of `graph`, so that the starts can be treated as any other states that were reached.
    pub fn of_starts(graph: &mut dyn StateGraph) -> Result<Self, Stop> {
        let mut starts = Edges::new(graph);
        graph.starts(&mut starts.to)?;
        starts.set_sources(0, 0);
        Ok(starts)
    }

    /// Adds an edge from the batch's state number `from`. `total` is the cost of the route with this edge, and is
    /// never below that state's own.
    ///
    /// # Panics
    /// If `to` does not have the graph's number of words.
    #[inline]
    pub fn push(&mut self, from: usize, to: &[u64], total: Cost) {
        match self.from.get_mut(self.to.len()) {
            Some(source) => *source = from as u32,
            None => self.from.push(from as u32),
        }
        self.to.push(to, total);
    }

    /// The states that the edges lead to, with their total costs.
    #[inline]
    pub fn targets(&self) -> Batch<'_> {
        self.to.batch()
    }

    /// Which state of the batch an edge leaves.
    #[inline]
    pub fn source(&self, edge: usize) -> usize {
        self.from[edge] as usize
    }

    /// Begins a list in which the source of an edge is the place of an earlier one.
    pub(crate) fn into_roots(mut self) -> Self {
        self.set_sources(0, NO_SOURCE);
        self
    }

    /// Begins such a list with the starts of `graph`.
    pub(crate) fn add_roots(&mut self, graph: &mut dyn StateGraph) -> Result<(), Stop> {
        graph.starts(&mut self.to)?;
        self.set_sources(0, NO_SOURCE);
        Ok(())
    }

    /// In such a list, makes the sources of the edges from `first` on count from the place of their batch.
    pub(crate) fn place_sources(&mut self, first: usize, batch_at: usize) {
        self.from[first..self.to.len()].iter_mut().for_each(|source| *source += batch_at as u32);
    }

    /// In such a list, the states from a root to the one at this place.
    pub(crate) fn route_to(&self, place: usize) -> States {
        let source = |&place: &u32| Some(self.from[place as usize]).filter(|&source| source != NO_SOURCE);
        let mut places: Vec<u32> = std::iter::successors(Some(place as u32), source).collect();
        places.reverse();
        let mut route = self.targets().alike();
        route.pick(self.targets(), &places);
        route
    }

    /// Removes every edge.
    #[inline]
    pub fn clear(&mut self) {
        self.to.clear();
    }

    /// Room for the targets, totals and sources of `count` more edges, which `to.set_len` then admits.
    #[inline]
    pub(crate) fn spare(&mut self, count: usize) -> (&mut [u64], &mut [i64], &mut [u32]) {
        let first = self.to.len();
        if self.from.len() < first + count {
            self.from.resize(first + count, 0);
        }
        let (data, totals) = self.to.spare(count);
        (data, totals, &mut self.from[first..first + count])
    }

    /// As `spare`, with the edges that are there before the room.
    #[inline]
    pub(crate) fn with_room(&mut self, count: usize) -> (&mut [u64], &mut [i64], &mut [u32]) {
        let end = self.to.len() + count;
        self.spare(count);
        let (data, totals) = self.to.first_parts_mut(end);
        (data, totals, &mut self.from[..end])
    }

    /// Keeps the edges, from `first` on, that pass the test. It is given the targets, an edge's index and its source;
    /// only the targets from that index on are still in place.
    #[inline(always)]
    pub(crate) fn retain(&mut self, first: usize, keeps: impl FnMut(Batch, usize, usize) -> bool) {
        // The usual sizes are spelt out, so that their loops are unrolled.
        match self.to.sizes() {
            (1, 1) => self.retain_as((1, 1), first, keeps),
            (2, 1) => self.retain_as((2, 1), first, keeps),
            sizes => self.retain_as(sizes, first, keeps),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn retain_as(
        &mut self,
        (words, items): (usize, usize),
        first: usize,
        mut keeps: impl FnMut(Batch, usize, usize) -> bool,
    ) {
        let end = self.to.len();
        let ((data, costs), sources) = (self.to.first_parts_mut(end), &mut self.from[..end]);
        let mut kept = first;
        // 64 tests are gathered into a mask before any edge is moved, so that no slow one waits for the one before it.
        for start in (first..end).step_by(64) {
            let targets = Batch::of(data, costs, (words, items), end);
            let mut mask = 0u64;
            for (index, &source) in (start..end.min(start + 64)).zip(&sources[start..]) {
                mask |= u64::from(keeps(targets, index, source as usize)) << (index - start);
            }
            while mask != 0 {
                let index = start + mask.trailing_zeros() as usize;
                copy_row(data, words, index, kept);
                copy_row(costs, items, index, kept);
                sources[kept] = sources[index];
                kept += 1;
                mask &= mask - 1;
            }
        }
        self.to.set_len(kept);
    }

    #[inline(always)]
    pub(crate) fn retain_targets(&mut self, first: usize, mut keeps: impl FnMut(Batch, usize) -> bool) {
        self.retain(
            first,
            #[inline(always)]
            |targets, index, _| keeps(targets, index),
        );
    }

    /// As `retain`, for states of so many words and costs of one item. The test is given the states, an index and its cost.
    #[inline(always)]
    pub(crate) fn retain_sized<const WORDS: usize>(
        &mut self,
        first: usize,
        mut keeps: impl FnMut(&[[u64; WORDS]], usize, i64) -> bool,
    ) {
        let (states, costs) = self.to.first_parts_mut(self.to.len());
        let states = states.as_chunks_mut::<WORDS>().0;
        let mut kept = first;
        for start in (first..states.len()).step_by(64) {
            let end = states.len().min(start + 64);
            let mut mask = 0u64;
            for (index, &cost) in (start..end).zip(&costs[start..end]) {
                mask |= u64::from(keeps(states, index, cost)) << (index - start);
            }
            while mask != 0 {
                let index = start + mask.trailing_zeros() as usize;
                (states[kept], costs[kept], self.from[kept]) = (states[index], costs[index], self.from[index]);
                kept += 1;
                mask &= mask - 1;
            }
        }
        self.to.set_len(kept);
    }

    /// Puts the edges from `first` on in the order of their sources. One state's edges keep their order.
    pub(crate) fn sort_by_source(&mut self, first: usize) {
        let end = self.to.len();
        if self.from[first..end].is_sorted() {
            return;
        }
        let mut order: Vec<u32> = (first as u32..end as u32).collect();
        order.sort_by_key(|&edge| self.from[edge as usize]);
        let mut sorted = self.targets().alike();
        sorted.pick(self.targets(), &order);
        self.to.set_len(first);
        self.to.append(sorted.batch());
        self.from[first..end].sort_unstable();
    }
}

//! A priority queue of states: a ring of buckets for priorities near the least, and a heap for the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::graph::{Batch, Cost, Profile, States};

const RING: usize = 1 << 11;
/// A dive takes one state at a time, and one more for each so many that it has taken without getting through.
const DIVE_WIDENING: usize = 64;

pub struct Queue {
    profile: Profile,
    /// The priority that was taken last. Lower ones are raised to it.
    floor: i64,
    /// For each priority that is `occupied`, its place in `buckets`. Grown as far as it is used.
    ring: Vec<u16>,
    occupied: [u64; RING / 64],
    buckets: Vec<States>,
    /// The places of emptied buckets, whose memory is used again while it is still in the cache.
    spare: Vec<u16>,
    /// Among states of equal priority, the costliest is nearest to the goal by its estimate, and is taken first.
    takes_deepest: bool,
    /// Costs that are lists go into the ring by their first items, so a bucket's states are taken out of turn.
    buckets_lists: bool,
    /// How many states of the floor's bucket are in order of cost.
    sorted: usize,
    /// How many states of that bucket have been taken.
    taken: usize,
    /// A priority, the cost reversed, and a place in `parked`.
    numbers: BinaryHeap<Reverse<(i64, Reverse<i64>, u32)>>,
    lists: BinaryHeap<Reverse<(Cost, u32)>>,
    /// The states that the heaps refer to.
    parked: States,
    free_slots: Vec<u32>,
}

impl Queue {
    pub fn new(profile: Profile, takes_deepest: bool) -> Self {
        let (numbers, lists, parked) = (BinaryHeap::new(), BinaryHeap::new(), States::shaped(profile));
        Queue {
            profile,
            floor: 0,
            ring: vec![],
            occupied: [0; RING / 64],
            buckets: vec![],
            spare: vec![],
            takes_deepest,
            buckets_lists: false,
            sorted: 0,
            taken: 0,
            numbers,
            lists,
            parked,
            free_slots: vec![],
        }
    }

    /// A state's priority is its cost, plus its estimate if there are any.
    pub fn push(&mut self, batch: Batch, estimates: &[i64]) {
        let estimate = |index: usize| estimates.get(index).map_or(0, |&estimate| estimate.max(0));
        if batch.is_narrow() {
            for (index, (&state, &cost)) in batch.data.iter().zip(batch.costs).enumerate() {
                self.push_by_number(&[state], cost, estimate(index));
            }
        } else if self.profile.cost_items == 1 {
            (0..batch.len())
                .for_each(|index| self.push_by_number(batch.state(index), batch.spent(index), estimate(index)));
        } else {
            for index in 0..batch.len() {
                self.push_by_list(batch.state(index), batch.cost_items(index));
            }
        }
    }

    fn push_by_list(&mut self, state: &[u64], cost: &[i64]) {
        // A step that adds nothing to the first item keeps its turn, or states could be bettered over and over.
        if self.buckets_lists && (1..RING as i64).contains(&(cost[0] - self.floor)) {
            return self.bucket(cost[0]).push_items(state, cost);
        }
        let slot = self.park(state, Cost::from_items(cost));
        self.lists.push(Reverse((Cost::from_items(cost), slot)));
    }

    /// Says whether states whose costs are lists with the same first item may be taken in any order.
    pub fn set_loose(&mut self, is_loose: bool) {
        self.buckets_lists = is_loose && self.profile.cost_items > 1;
        if !is_loose && self.profile.cost_items > 1 {
            self.occupied.fill(0);
            self.spare.clear();
            std::mem::take(&mut self.buckets).iter().for_each(|bucket| self.push(bucket.batch(), &[]));
        }
    }

    pub fn is_loose(&self) -> bool {
        self.buckets_lists
    }

    #[inline(always)]
    fn push_by_number(&mut self, state: &[u64], cost: i64, estimate: i64) {
        let priority = cost.saturating_add(estimate).max(self.floor);
        if priority - self.floor >= RING as i64 {
            let slot = self.park(state, cost.into());
            return self.numbers.push(Reverse((priority, Reverse(cost), slot)));
        }
        self.bucket(priority).push_items(state, &[cost]);
    }

    #[inline(always)]
    fn bucket(&mut self, priority: i64) -> &mut States {
        let bucket = priority as usize % RING;
        if self.occupied[bucket / 64] >> (bucket % 64) & 1 == 0 {
            self.open(bucket);
        }
        &mut self.buckets[usize::from(self.ring[bucket])]
    }

    #[inline(never)]
    fn open(&mut self, bucket: usize) {
        self.occupied[bucket / 64] |= 1 << (bucket % 64);
        if self.ring.len() <= bucket {
            self.ring.resize((bucket + 1).next_power_of_two().max(64), 0);
        }
        self.ring[bucket] = self.spare.pop().unwrap_or_else(|| {
            self.buckets.push(States::shaped(self.profile));
            self.buckets.len() as u16 - 1
        });
    }

    fn park(&mut self, state: &[u64], cost: Cost) -> u32 {
        let Some(slot) = self.free_slots.pop() else {
            self.parked.push(state, cost);
            return self.parked.len() as u32 - 1;
        };
        self.parked.replace(slot as usize, state, cost);
        slot
    }

    fn least_in_ring(&self) -> Option<i64> {
        if self.spare.len() == self.buckets.len() {
            return None;
        }
        let (start, words) = (self.floor as usize % RING, self.occupied.len());
        let bits_of =
            |step: usize| self.occupied[(start / 64 + step) % words] & if step == 0 { !0 << (start % 64) } else { !0 };
        let step = (0..=words).find(|&step| bits_of(step) != 0)?;
        Some(self.floor + (step * 64 + bits_of(step).trailing_zeros() as usize - start % 64) as i64)
    }

    pub fn least(&self) -> Option<Cost> {
        let number = self.least_in_ring().into_iter().chain(self.numbers.peek().map(|top| top.0.0)).min();
        // Nothing is known of the later items in a bucket of lists.
        let lowest = |number| Cost(std::array::from_fn(|item| if item == 0 { number } else { i64::MIN }));
        super::lesser(
            number.map(if self.buckets_lists { lowest } else { Cost::from }),
            self.lists.peek().map(|top| top.0.0),
        )
    }

    /// Moves up to `most` states of the priority `least`, the newest first, to `out`.
    pub fn pop(&mut self, least: Cost, most: usize, out: &mut States) {
        if self.floor != least.number() {
            self.floor = least.number();
            self.sorted = 0;
            self.taken = 0;
        }
        let bucket = self.floor as usize % RING;
        if self.occupied[bucket / 64] >> (bucket % 64) & 1 == 1 {
            let states = &mut self.buckets[usize::from(self.ring[bucket])];
            let mut rest = states.len().saturating_sub(most);
            if self.takes_deepest && !self.buckets_lists {
                sort_by_cost(states, self.sorted);
                let costs = states.batch().costs;
                rest = rest.max(costs.partition_point(|&cost| cost < costs[costs.len() - 1]));
                rest = rest.max(states.len().saturating_sub(1 + self.taken / DIVE_WIDENING));
                self.sorted = rest;
                self.taken += states.len() - rest;
            }
            out.append(states.batch().slice(rest..states.len()));
            states.set_len(rest);
            if rest == 0 {
                self.occupied[bucket / 64] &= !(1 << (bucket % 64));
                self.spare.push(self.ring[bucket]);
            }
            return;
        }
        let deepest = self.numbers.peek().map(|top| top.0.1);
        for _ in 0..most {
            match (self.numbers.peek(), self.lists.peek()) {
                (Some(top), _) if top.0.0 == self.floor && Some(top.0.1) == deepest => {}
                (_, Some(top)) if top.0.0 == least => {}
                _ => break,
            }
            self.pop_parked(out);
        }
    }

    /// Moves the heap's least state to `out`, whether or not its turn has come. Returns false if there is none.
    pub fn pop_parked(&mut self, out: &mut States) -> bool {
        let Some(slot) = self.numbers.pop().map(|top| top.0.2).or_else(|| self.lists.pop().map(|top| top.0.1)) else {
            return false;
        };
        let parked = self.parked.batch();
        out.push_items(parked.state(slot as usize), parked.cost_items(slot as usize));
        self.free_slots.push(slot);
        true
    }

    pub fn is_empty(&self) -> bool {
        self.spare.len() == self.buckets.len() && self.parked() == 0
    }

    /// How many states are in the heap.
    pub fn parked(&self) -> usize {
        self.numbers.len() + self.lists.len()
    }
}

/// Sorts states of which the first `sorted` are in order already. Costs must be single numbers.
fn sort_by_cost(states: &mut States, sorted: usize) {
    let costs = states.batch().costs;
    if costs[sorted.saturating_sub(1)..].is_sorted() {
        return;
    }
    let least_new = costs[sorted..].iter().copied().min().unwrap_or(0);
    let first = costs[..sorted].partition_point(|&cost| cost <= least_new);
    let mut order: Vec<u32> = (first as u32..costs.len() as u32).collect();
    order.sort_by_key(|&index| costs[index as usize]);
    let mut tail = states.batch().alike();
    tail.pick(states.batch(), &order);
    states.set_len(first);
    states.append(tail.batch());
}

//! A priority queue of states: a ring of buckets for priorities near the least, and a heap for the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::graph::{Batch, Cost, Profile, States};

const RING: usize = 1 << 11;

pub struct Queue {
    profile: Profile,
    /// The priority that was taken last. Lower ones are raised to it.
    floor: i64,
    /// Grown as far as it is used.
    ring: Vec<States>,
    occupied: [u64; RING / 64],
    /// Emptied buckets, whose memory is used again while it is still in the cache.
    spare: Vec<States>,
    numbers: BinaryHeap<Reverse<(i64, u32)>>,
    lists: BinaryHeap<Reverse<(Cost, u32)>>,
    /// The states that the heaps refer to.
    parked: States,
    free_slots: Vec<u32>,
}

impl Queue {
    pub fn new(profile: Profile) -> Self {
        let (numbers, lists, parked) = (BinaryHeap::new(), BinaryHeap::new(), States::shaped(profile));
        Queue {
            profile,
            floor: 0,
            ring: vec![],
            occupied: [0; RING / 64],
            spare: vec![],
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
                let slot = self.park(batch.state(index), batch.cost(index));
                self.lists.push(Reverse((batch.cost(index), slot)));
            }
        }
    }

    #[inline(always)]
    fn push_by_number(&mut self, state: &[u64], cost: i64, estimate: i64) {
        let priority = cost.saturating_add(estimate).max(self.floor);
        if priority - self.floor >= RING as i64 {
            let slot = self.park(state, cost.into());
            return self.numbers.push(Reverse((priority, slot)));
        }
        let bucket = priority as usize % RING;
        if self.occupied[bucket / 64] >> (bucket % 64) & 1 == 0 {
            self.open(bucket);
        }
        self.ring[bucket].push_items(state, &[cost]);
    }

    #[inline(never)]
    fn open(&mut self, bucket: usize) {
        self.occupied[bucket / 64] |= 1 << (bucket % 64);
        self.ring.resize(self.ring.len().max(bucket + 1), States::shaped(self.profile));
        if let Some(spare) = self.spare.pop() {
            self.ring[bucket] = spare;
        }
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
        let (start, words) = (self.floor as usize % RING, self.occupied.len());
        let bits_of =
            |step: usize| self.occupied[(start / 64 + step) % words] & if step == 0 { !0 << (start % 64) } else { !0 };
        let step = (0..=words).find(|&step| bits_of(step) != 0)?;
        Some(self.floor + (step * 64 + bits_of(step).trailing_zeros() as usize - start % 64) as i64)
    }

    pub fn least(&self) -> Option<Cost> {
        let number = self.least_in_ring().into_iter().chain(self.numbers.peek().map(|top| top.0.0)).min();
        number.map(Cost::from).or(self.lists.peek().map(|top| top.0.0))
    }

    /// Moves up to `most` states of the priority `least`, the newest first, to `out`.
    pub fn pop(&mut self, least: Cost, most: usize, out: &mut States) {
        self.floor = least.number();
        let bucket = self.floor as usize % RING;
        if self.occupied[bucket / 64] >> (bucket % 64) & 1 == 1 {
            let states = &mut self.ring[bucket];
            let rest = states.len().saturating_sub(most);
            out.append(states.batch().slice(rest..states.len()));
            states.set_len(rest);
            if rest == 0 {
                self.occupied[bucket / 64] &= !(1 << (bucket % 64));
                self.spare.push(std::mem::replace(states, States::shaped(self.profile)));
            }
            return;
        }
        for _ in 0..most {
            match (self.numbers.peek(), self.lists.peek()) {
                (Some(top), _) if top.0.0 == self.floor => {}
                (_, Some(top)) if top.0.0 == least => {}
                _ => break,
            }
            self.pop_parked(out);
        }
    }

    /// Moves the heap's least state to `out`, whether or not its turn has come. Returns false if there is none.
    pub fn pop_parked(&mut self, out: &mut States) -> bool {
        let Some(slot) = self.numbers.pop().map(|top| top.0.1).or_else(|| self.lists.pop().map(|top| top.0.1)) else {
            return false;
        };
        let parked = self.parked.batch();
        out.push_items(parked.state(slot as usize), parked.cost_items(slot as usize));
        self.free_slots.push(slot);
        true
    }

    /// How many states are in the heap.
    pub fn parked(&self) -> usize {
        self.numbers.len() + self.lists.len()
    }
}

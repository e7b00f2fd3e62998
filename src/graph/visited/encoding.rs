//! Costs and ranks as marks, and states as bits.

use std::cmp::Ordering;

use crate::graph::Profile;

/// The marks of a list are compared from the left, as its items are.
#[inline(always)]
pub fn list_mark(cost: &[i64], item: usize) -> u64 {
    if item == 0 { !(cost[0] as u64) } else { (cost[item] ^ i64::MAX) as u64 }
}

pub fn list_order(marks: &[u64], state: &[u64], cost: &[i64]) -> Ordering {
    let held = &marks[state[0] as usize * cost.len()..][..cost.len()];
    (0..cost.len()).map(|item| list_mark(cost, item)).cmp(held.iter().copied())
}

/// Returns whether the cost is less than the state's so far.
pub fn raise_list(marks: &mut [u64], state: &[u64], cost: &[i64]) -> bool {
    let is_better = list_order(marks, state, cost).is_gt();
    if is_better {
        let held = &mut marks[state[0] as usize * cost.len()..][..cost.len()];
        held.iter_mut().enumerate().for_each(|(item, mark)| *mark = list_mark(cost, item));
    }
    is_better
}

#[inline(always)]
pub fn mark_of(profile: Profile, state: &[u64], cost: i64) -> u64 {
    if profile.ranks == 0 { !(cost as u64) } else { rank_mark(state) }
}

#[inline(always)]
pub fn rank_mark(state: &[u64]) -> u64 {
    state[state.len() - 1] ^ i64::MAX as u64
}

/// As any flat table, one of bits goes by a key's lowest bits.
#[inline(always)]
pub fn word_of(bits: &[u64], index: u64) -> usize {
    (index / 64) as usize & bits.len().wrapping_sub(1)
}

/// Returns whether the bit was clear.
#[inline(always)]
pub fn set_bit(bits: &mut [u64], index: u64) -> bool {
    let place = word_of(bits, index);
    let (word, bit) = (&mut bits[place], 1 << (index % 64));
    std::mem::replace(word, *word | bit) & bit == 0
}

#[inline(always)]
pub fn has_bit(bits: &[u64], index: u64) -> bool {
    bits[word_of(bits, index)] >> (index % 64) & 1 == 1
}

//! The services that make a collection of the words on the stack.

use super::{Run, Runtime};
use crate::lower::repr::*;
use crate::lower::routine::slot;
use crate::native::objects::{Maker, Object};
use crate::native::ranks::Ranks;

impl Run<'_> {
    /// Gives the height that the stack had. The words stay in their places.
    pub(super) fn pop_down_to(&mut self, bottom: usize) -> usize {
        std::mem::replace(&mut self.slots(slot::STACK_COUNT, 1)[0], bottom as i64) as usize
    }

    pub(super) fn collect(&mut self, bottom: usize, form: &Form) -> Option<Object> {
        let top = self.pop_down_to(bottom);
        let Runtime { temporaries, stack, .. } = self.runtime;
        let geometry = self.geometry;
        let (mut maker, words) =
            (Maker { heap: temporaries, budget: &self.instance.budget, geometry }, &mut stack[bottom..top]);
        // SAFETY: the words on the stack are those of the members or the keys.
        let ranks = |words: &[i64], repr: &Repr| unsafe { Ranks::of(words, repr, geometry) };
        match form {
            Form::List { .. } => maker.list(words, words.len()),
            // A filter over a set leaves its members in order.
            Form::Set { member, .. } if member.is_plain() && words.is_sorted_by(|a, b| a < b) => {
                maker.set(words, words.len())
            }
            Form::Set { member, .. } if member.is_plain() => {
                words.sort_unstable();
                let set = maker.set(words, words.len())?;
                let distinct = without_repeats(set.words_mut(SET_MEMBERS, words.len()));
                set.words_mut(LENGTH, 1)[0] = distinct as i64;
                Some(set)
            }
            Form::Set { member, .. } => {
                let members = ranks(words, member).distinct;
                maker.set(&members, members.len())
            }
            Form::Map { key, .. } => {
                let (pairs, _) = words.as_chunks::<2>();
                let Ranks { distinct, of_each } = ranks(&keys_of(pairs), key);
                let values = maker.blank_list(distinct.len(), distinct.len())?;
                let items = values.words_mut(LIST_ITEMS, distinct.len());
                // A later pair replaces an earlier one.
                of_each.iter().zip(pairs).for_each(|(&rank, &[_, value])| items[rank as usize] = value);
                let keys = maker.set(&distinct, distinct.len())?;
                maker.map(keys, values)
            }
            _ => None,
        }
    }

    pub(super) fn group(&mut self, bottom: usize) -> Option<Object> {
        let top = self.pop_down_to(bottom);
        let Runtime { lasting, stack, .. } = self.runtime;
        let (pairs, _) = stack[bottom..top].as_chunks_mut::<2>();
        sort_by_key(pairs);
        let (mut keys, mut ends) = (Vec::new(), vec![0, 0]);
        for group in pairs.chunk_by(|a, b| a[0] == b[0]) {
            keys.push(group[0][0]);
            ends.push(ends[ends.len() - 1] + group.len() as i64);
        }
        let members: Vec<i64> = pairs.iter().map(|&[_, member]| member).collect();
        let mut maker = Maker { heap: lasting, budget: &self.instance.budget, geometry: self.geometry };
        let parts =
            [maker.set(&keys, keys.len())?, maker.list(&ends, ends.len())?, maker.list(&members, members.len())?];
        maker.copy_of(&parts.map(Object::address))
    }

    pub(super) fn collect_groups(&mut self, bottom: usize, key: &Repr) -> Option<Object> {
        let top = self.pop_down_to(bottom);
        let Runtime { temporaries, stack, .. } = self.runtime;
        let (pairs, _) = stack[bottom..top].as_chunks_mut::<2>();
        // SAFETY: the first word of each pair is that of a key.
        let ranks = (!key.is_plain()).then(|| unsafe { Ranks::of(&keys_of(pairs), key, self.geometry) });
        if let Some(ranks) = &ranks {
            pairs.iter_mut().zip(&ranks.of_each).for_each(|([key, _], &rank)| *key = rank.into());
        }
        sort_by_key(pairs);
        let mut maker = Maker { heap: temporaries, budget: &self.instance.budget, geometry: self.geometry };
        let (mut keys, mut lists) = (Vec::new(), Vec::new());
        for group in pairs.chunk_by(|a, b| a[0] == b[0]) {
            let list = maker.blank_list(group.len(), group.len())?;
            let items = list.words_mut(LIST_ITEMS, group.len());
            items.iter_mut().zip(group).for_each(|(item, &[_, value])| *item = value);
            keys.push(group[0][0]);
            lists.push(list.address());
        }
        let keys = ranks.map_or(keys, |ranks| ranks.distinct);
        let (keys, lists) = (maker.set(&keys, keys.len())?, maker.list(&lists, lists.len())?);
        maker.map(keys, lists)
    }
}

fn keys_of(pairs: &[[i64; 2]]) -> Vec<i64> {
    pairs.iter().map(|&[key, _]| key).collect()
}

/// Stable. Keys that lie close together, as the numbers of nodes do, are counted and not compared.
fn sort_by_key(pairs: &mut [[i64; 2]]) {
    let (least, greatest) = crate::simd::extent(pairs.iter().map(|&[key, _]| key));
    let span = greatest.abs_diff(least);
    if span >= 2 * pairs.len() as u64 {
        return pairs.sort_by_key(|&[key, _]| key);
    }
    let mut next_place = vec![0; span as usize + 1];
    for &[key, _] in pairs.iter() {
        next_place[(key - least) as usize] += 1;
    }
    let mut total = 0;
    for place in &mut next_place {
        total += std::mem::replace(place, total);
    }
    let unsorted = pairs.to_vec();
    for pair in unsorted {
        let place = &mut next_place[(pair[0] - least) as usize];
        pairs[*place] = pair;
        *place += 1;
    }
}

/// Moves the distinct words of a sorted run to its front, and counts them.
fn without_repeats(words: &mut [i64]) -> usize {
    let mut count = words.len().min(1);
    for index in 1..words.len() {
        words[count] = words[index];
        count += usize::from(words[count] != words[count - 1]);
    }
    count
}

//! The services that make a collection of the words on the stack.

use super::{Run, Runtime};
use crate::lower::repr::*;
use crate::lower::routine::slot;
use crate::native::objects::{Maker, Object};
use crate::native::read::value_of;
use crate::value::Value;

impl Run<'_> {
    /// Gives the height that the stack had. The words stay in their places.
    fn pop_down_to(&mut self, bottom: usize) -> usize {
        std::mem::replace(&mut self.slots(slot::STACK_COUNT, 1)[0], bottom as i64) as usize
    }

    pub(super) fn collect(&mut self, bottom: usize, form: &Form) -> Option<Object> {
        let top = self.pop_down_to(bottom);
        let Runtime { temporaries, stack, .. } = self.runtime;
        let geometry = self.geometry;
        let (mut maker, words) =
            (Maker { heap: temporaries, budget: &self.instance.budget, geometry }, &mut stack[bottom..top]);
        // SAFETY: the words on the stack are those of the members or the keys.
        let value = |word: i64, repr: &Repr| unsafe { value_of(word, repr, geometry) };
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
                let mut members: Vec<(Value, i64)> = words.iter().map(|&word| (value(word, member), word)).collect();
                members.sort();
                members.dedup_by(|a, b| a.0 == b.0);
                maker.set(&members.iter().map(|member| member.1).collect::<Vec<_>>(), members.len())
            }
            Form::Map { key, .. } => {
                // A later pair replaces an earlier one.
                let mut pairs: Vec<(Value, &[i64])> =
                    words.rchunks_exact(2).map(|pair| (value(pair[0], key), pair)).collect();
                pairs.sort_by(|a, b| a.0.cmp(&b.0));
                pairs.dedup_by(|a, b| a.0 == b.0);
                let column = |side: usize| pairs.iter().map(|pair| pair.1[side]).collect::<Vec<_>>();
                let (keys, values) = (maker.set(&column(0), pairs.len())?, maker.list(&column(1), pairs.len())?);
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

    pub(super) fn collect_groups(&mut self, bottom: usize) -> Option<Object> {
        let top = self.pop_down_to(bottom);
        let Runtime { temporaries, stack, .. } = self.runtime;
        let (pairs, _) = stack[bottom..top].as_chunks_mut::<2>();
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
        let (keys, lists) = (maker.set(&keys, keys.len())?, maker.list(&lists, lists.len())?);
        maker.map(keys, lists)
    }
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

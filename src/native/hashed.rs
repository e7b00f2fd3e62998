//! Finds a string, a record or a list in a set by its hash. All representations here must be `is_spelled_out`.

use super::objects::{Maker, Object};
use super::order::{Held, order};
use crate::lower::repr::*;

/// A smaller set is searched as soon by halves.
pub const LEAST_HASHED: usize = if cfg!(test) { 2 } else { 8 };

/// A slot has the upper half of a member's hash above its place from 1; or is 0.
const PLACE_BITS: u32 = 32;

/// Equal values have equal hashes, however they are held.
///
/// # Safety
/// The word must be one of its representation, and its objects alive.
unsafe fn hash(so_far: u64, (word, repr): Held) -> u64 {
    let mix = |hash: u64, word: i64| (hash.rotate_left(26) ^ word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    // SAFETY: each arm below looks into the word only if its form is that of an object.
    let object = unsafe { Object::at(word) };
    let mix_part = |so_far, part: Held| match part.1.is_plain() {
        true => mix(so_far, part.0),
        // SAFETY: the words of a live object are as its form says.
        false => unsafe { hash(so_far, part) },
    };
    let begun = || mix(so_far, object.word(LENGTH));
    match &repr.form {
        _ if repr.may_be_none && word == NONE => mix(so_far, NONE),
        Form::Text => object.items().iter().copied().fold(begun(), mix),
        Form::List { item, .. } => object.items().iter().map(|&word| (word, &**item)).fold(begun(), mix_part),
        Form::Record(fields) => object.items().iter().copied().zip(&**fields).fold(begun(), mix_part),
        _ => mix(so_far, word),
    }
}

/// The slots in which to look for a hash, in turn. Their number is a power of two, and at least 2.
fn probes(hash: u64, slots: usize) -> impl Iterator<Item = usize> {
    let home = (hash >> (64 - slots.trailing_zeros())) as usize;
    (home..home + slots).map(move |slot| slot & (slots - 1))
}

impl Maker<'_> {
    pub fn add_hash_table(&mut self, set: Object, member: &Repr) -> Option<()> {
        let size = (set.len() * 3 / 2).next_power_of_two();
        let table = self.filled(size, 0)?;
        let slots: &mut [u64] = bytemuck::cast_slice_mut(table.words_mut(0, size));
        for (place, &word) in (1..).zip(set.members()) {
            // SAFETY: the members of a live set are as its form says.
            let hash = unsafe { hash(0, (word, member)) };
            let free = probes(hash, size).find(|&slot| slots[slot] == 0)?;
            slots[free] = hash >> PLACE_BITS << PLACE_BITS | place;
        }
        set.words_mut(SET_SPAN, 2).copy_from_slice(&[size as i64, table.address()]);
        Some(())
    }
}

/// The set's members must not be plain.
pub fn has_hash_table(set: Object) -> bool {
    set.len() >= LEAST_HASHED && set.word(SET_INDEX) != 0
}

/// # Safety
/// The set must have a hash table, and the word be one of its representation.
pub unsafe fn place_of(set: Object, member: &Repr, wanted: Held, geometry: Geometry) -> Option<usize> {
    let slots: &[u64] = bytemuck::cast_slice(set.part(SET_INDEX).words(0, set.word(SET_SPAN) as usize));
    // SAFETY: the caller vouches for the word.
    let hash = unsafe { hash(0, wanted) };
    let taken = probes(hash, slots.len()).map(|slot| slots[slot]).take_while(|&slot| slot != 0);
    let mut places = taken.filter(|slot| (slot ^ hash) >> PLACE_BITS == 0).map(|slot| slot as u32 as usize - 1);
    // SAFETY: as above, and the members of a live set are as its form says.
    places.find(|&place| unsafe { order((set.members()[place], member), wanted, geometry) }.is_eq())
}

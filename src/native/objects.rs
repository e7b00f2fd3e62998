//! The words of objects, as the run-time library sees them.
//!
//! Every address here comes from compiled code, together with the representation that `lower` gave it. That is what
//! makes it safe to follow, and why nothing in this file is seen outside `native`.

use super::heap::{Heap, address};
use crate::budget::Budget;
use crate::lower::repr::*;

/// The address of a live object.
#[derive(Clone, Copy)]
pub struct Object(i64);

impl Object {
    /// # Safety
    /// It must stay alive while the result is used, and be used only as its representation allows.
    pub unsafe fn at(address: i64) -> Self {
        Object(address)
    }

    pub fn address(self) -> i64 {
        self.0
    }

    pub fn words<'o>(self, first: i64, count: usize) -> &'o [i64] {
        // SAFETY: see `at`.
        unsafe { std::slice::from_raw_parts((self.0 as *const i64).add(first as usize), count) }
    }

    /// Only for an object that compiled code owns.
    pub fn words_mut<'o>(self, first: i64, count: usize) -> &'o mut [i64] {
        // SAFETY: see `at`.
        unsafe { std::slice::from_raw_parts_mut((self.0 as *mut i64).add(first as usize), count) }
    }

    pub fn bytes<'o>(self, count: usize) -> &'o [u8] {
        // SAFETY: see `at`.
        unsafe { std::slice::from_raw_parts(self.0 as *const u8, count) }
    }

    pub fn word(self, place: i64) -> i64 {
        self.words(place, 1)[0]
    }

    /// The object that one of its words points to.
    pub fn part(self, place: i64) -> Object {
        Object(self.word(place))
    }

    pub fn len(self) -> usize {
        self.word(LENGTH) as usize
    }

    pub fn items<'o>(self) -> &'o [i64] {
        self.words(LIST_ITEMS, self.len())
    }

    /// Of `Form::Bytes`.
    pub fn byte_items<'o>(self) -> &'o [u8] {
        &self.bytes(BYTE_ITEMS as usize + self.len())[BYTE_ITEMS as usize..]
    }

    pub fn members<'o>(self) -> &'o [i64] {
        self.words(SET_MEMBERS, self.len())
    }

    pub fn bits<'o>(self, geometry: Geometry) -> &'o [u64] {
        bytemuck::cast_slice(self.words(0, geometry.shape.size().div_ceil(64)))
    }

    fn set_len(self, len: usize) {
        self.words_mut(LENGTH, 1)[0] = len as i64;
    }
}

/// Makes objects. Each method gives `None` if there is no memory for it.
pub struct Maker<'m> {
    pub heap: &'m mut Heap,
    pub budget: &'m Budget,
    pub geometry: Geometry,
}

impl Maker<'_> {
    #[inline]
    pub fn filled(&mut self, words: usize, fill: i64) -> Option<Object> {
        self.heap.filled(words, fill, self.budget).map(|object| Object(address(object)))
    }

    #[inline(always)]
    pub fn copy_of(&mut self, words: &[i64]) -> Option<Object> {
        self.heap.copy_of(words, self.budget).map(Object)
    }

    pub fn no_cells<'o>(&mut self) -> Option<(Object, &'o mut [u64])> {
        let words = self.geometry.shape.size().div_ceil(64);
        let object = self.filled(words, 0)?;
        Some((object, bytemuck::cast_slice_mut(object.words_mut(0, words))))
    }

    /// Its items are 0. Even an empty list has room for one.
    pub fn blank_list(&mut self, length: usize, capacity: usize) -> Option<Object> {
        let list = self.filled(LIST_ITEMS as usize + capacity.max(1), 0)?;
        list.set_len(length);
        Some(list)
    }

    pub fn list(&mut self, items: &[i64], capacity: usize) -> Option<Object> {
        let list = self.blank_list(items.len(), capacity)?;
        list.words_mut(LIST_ITEMS, items.len()).copy_from_slice(items);
        Some(list)
    }

    /// Makes a record of each `width` words, side by side in one block, and gives their addresses.
    pub fn records(&mut self, fields: &[i64], width: usize, addresses: &mut [i64]) -> Option<()> {
        let size = LIST_ITEMS as usize + width;
        let block = self.heap.filled(size * addresses.len(), 0, self.budget)?;
        for ((record, fields), place) in block.chunks_exact_mut(size).zip(fields.chunks_exact(width)).zip(addresses) {
            record[LENGTH as usize] = width as i64;
            for (word, &field) in record[LIST_ITEMS as usize..].iter_mut().zip(fields) {
                crate::simd::keep_rounds_apart();
                *word = field;
            }
            *place = address(record);
        }
        Some(())
    }

    /// Of `Form::Bytes`.
    #[inline]
    pub fn byte_list(&mut self, items: &[u8]) -> Option<Object> {
        let words = items.len().div_ceil(size_of::<i64>());
        let list = self.blank_list(items.len(), words)?;
        bytemuck::cast_slice_mut(list.words_mut(LIST_ITEMS, words))[..items.len()].copy_from_slice(items);
        Some(list)
    }

    /// With no index, and members that are 0.
    pub fn blank_set(&mut self, length: usize, capacity: usize) -> Option<Object> {
        let set = self.filled(SET_MEMBERS as usize + capacity, 0)?;
        set.set_len(length);
        set.words_mut(SET_CAPACITY, 1)[0] = capacity as i64;
        Some(set)
    }

    pub fn set(&mut self, members: &[i64], capacity: usize) -> Option<Object> {
        let set = self.blank_set(members.len(), capacity)?;
        set.words_mut(SET_MEMBERS, members.len()).copy_from_slice(members);
        Some(set)
    }

    pub fn map(&mut self, keys: Object, values: Object) -> Option<Object> {
        self.copy_of(&[keys.0, values.0])
    }

    #[inline]
    pub fn field(&mut self, values: i64, keys: i64, [layers, rows, cols]: [i32; 3]) -> Option<Object> {
        self.copy_of(&[values, keys, layers.into(), rows.into(), cols.into()])
    }

    /// A copy that can be changed in place. The objects inside it are shared.
    pub fn owned(&mut self, object: Object, form: &Form) -> Option<Object> {
        let shape = self.geometry.shape;
        match form {
            Form::List { .. } => self.list(object.items(), object.len()),
            Form::Set { .. } => self.set(object.members(), roomy(object.len())),
            Form::Cells => self.copy_of(object.words(0, shape.size().div_ceil(64))),
            Form::Map { .. } => {
                let (keys, values) = (object.part(MAP_KEYS), object.part(MAP_VALUES));
                let capacity = roomy(keys.len());
                let (keys, values) = (self.set(keys.members(), capacity)?, self.list(values.items(), capacity)?);
                self.map(keys, values)
            }
            Form::Field { is_narrow: false, is_total: false, is_grid: true, .. } => {
                let values = self.copy_of(object.part(FIELD_VALUES).words(0, shape.size()))?;
                let keys = self.owned(object.part(FIELD_KEYS), &Form::Cells)?;
                self.field(values.0, keys.0, shape.sides())
            }
            _ => None,
        }
    }

    pub fn insert(&mut self, mut set: Object, member: i64) -> Option<Object> {
        let Err(place) = set.members().binary_search(&member) else { return Some(set) };
        if is_full(set) {
            set = self.set(set.members(), roomy(set.len()))?;
        }
        insert_word(set, SET_MEMBERS, place, member);
        Some(set)
    }

    /// A list with more items at its end. It grows in place if it may be changed, and was made here with room to spare.
    pub fn append(&mut self, mut list: Object, more: Object, is_owned: bool) -> Option<Object> {
        let (before, added) = (list.len(), more.len());
        let length = Some(before + added).filter(|&length| length <= crate::limits::COLLECTION_ITEMS)?;
        if !is_owned || self.heap.room_of(list.0) < length {
            let mark = self.heap.mark();
            list = self.list(list.items(), roomy(length))?;
            self.heap.note_room(mark, list.0, roomy(length));
        }
        list.words_mut(LIST_ITEMS + before as i64, added).copy_from_slice(more.words(LIST_ITEMS, added));
        list.set_len(length);
        Some(list)
    }

    pub fn put(&mut self, mut map: Object, key: i64, value: i64) -> Option<Object> {
        match map.part(MAP_KEYS).members().binary_search(&key) {
            Ok(place) => map.part(MAP_VALUES).words_mut(LIST_ITEMS + place as i64, 1)[0] = value,
            Err(place) => {
                if is_full(map.part(MAP_KEYS)) {
                    let form = Form::Map { key: Repr::NOTHING.into(), is_indexed: false, value: Repr::NOTHING.into() };
                    map = self.owned(map, &form)?;
                }
                insert_word(map.part(MAP_KEYS), SET_MEMBERS, place, key);
                insert_word(map.part(MAP_VALUES), LIST_ITEMS, place, value);
            }
        }
        Some(map)
    }
}

pub fn remove(set: Object, member: i64) {
    if let Ok(place) = set.members().binary_search(&member) {
        set.words_mut(SET_MEMBERS, set.len()).copy_within(place + 1.., place);
        set.set_len(set.len() - 1);
    }
}

fn roomy(length: usize) -> usize {
    length + length / 2 + 4
}

fn is_full(set: Object) -> bool {
    set.word(LENGTH) == set.word(SET_CAPACITY)
}

/// There must be room for it.
fn insert_word(object: Object, first: i64, place: usize, word: i64) {
    let length = object.len();
    let words = object.words_mut(first, length + 1);
    words.copy_within(place..length, place + 1);
    words[place] = word;
    object.set_len(length + 1);
}

//! The interpreter's values as words. A value that does not fit is refused, since compiled code relies on the bounds.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::hashed::LEAST_HASHED;
use super::objects::{Maker, Object};
use super::twins::{Record, is_worth_sharing};
use crate::lower::repr::*;
use crate::value::{Field, List, Map, PackedNumbers, Rows, Scalar, Set, Value};

/// The whole numbers that are their own words.
#[inline]
fn numbers_of(repr: &Repr) -> RangeInclusive<i64> {
    match repr.form {
        Form::Scalar(Scalar::Int, bounds) => bounds.low.max(FAILED + 1)..=bounds.high,
        _ => RangeInclusive::new(1, 0),
    }
}

impl Maker<'_> {
    #[inline(always)]
    pub fn word(&mut self, value: &Value, repr: &Repr) -> Option<i64> {
        match (&repr.form, value) {
            (_, Value::None) => repr.may_be_none.then_some(NONE),
            (&Form::Scalar(kind, bounds), _) => {
                let (own, number) = value.scalar()?;
                (own == kind && bounds.contains(number) && number > FAILED).then_some(number)
            }
            (&Form::Cell { coordinates, is_on_grid }, &Value::Cell(cell)) => {
                let axes = &cell.axes()[usize::from(!self.geometry.is_layered)..];
                let fits = axes.iter().all(|&coordinate| coordinates.contains(coordinate.into()))
                    && (self.geometry.is_layered || cell.layer == 0)
                    && (!is_on_grid || self.geometry.shape.index(cell).is_some());
                fits.then(|| self.geometry.word(cell))
            }
            (form, _) => self.object(value, form),
        }
    }

    #[inline(never)]
    fn object(&mut self, value: &Value, form: &Form) -> Option<i64> {
        let object = match (form, value) {
            (Form::Opaque, _) => return self.heap.keep(value.clone(), self.budget),
            (Form::Text, Value::Text(text)) => {
                let length = text.chars().count();
                let list = self.blank_list(length, length + 1)?;
                let words = list.words_mut(LIST_ITEMS, length + 1);
                words.iter_mut().zip(text.chars()).for_each(|(word, glyph)| *word = glyph as i64);
                words[length] = self.heap.keep(value.clone(), self.budget)?;
                list
            }
            (Form::List { item, length }, Value::List(items)) if length.contains(items.len() as i64) => {
                let list = self.blank_list(items.len(), items.len())?;
                let words = list.words_mut(LIST_ITEMS, items.len());
                match &**items {
                    List::Items(items) => {
                        self.expect_twins(items.len(), item);
                        self.fill_items(words, items, item)?
                    }
                    List::Few(..) => self.fill_items(words, &items.items(), item)?,
                    List::Numbers(numbers) => self.fill_numbers(words, numbers, item)?,
                    List::Rows(rows) => self.fill_rows(words, rows, item)?,
                }
                list
            }
            (Form::Bytes { item, length }, Value::List(items)) if length.contains(items.len() as i64) => {
                self.narrow_list(items, item)?
            }
            (Form::Record(fields), Value::List(items)) if fields.len() == items.len() => {
                return match &**items {
                    List::Few(numbers, _) => self.record_of_few(numbers, fields),
                    _ => self.record(items, fields),
                };
            }
            (Form::Set { member, is_indexed }, Value::Set(_)) => self.listed(value, member, *is_indexed)?,
            (Form::Cells, Value::Set(set)) => return self.cells(value, set),
            (Form::Map { key, is_indexed, value: each }, Value::Map(map)) => {
                let keys = self.listed(value, key, *is_indexed)?;
                let values = self.blank_list(keys.len(), keys.len())?;
                for (word, value) in values.words_mut(LIST_ITEMS, keys.len()).iter_mut().zip(map.values()) {
                    *word = self.word(&value, each)?;
                }
                self.map(keys, values)?
            }
            (Form::Field { .. }, Value::Map(map)) => {
                self.lent_field(value, map, form).or_else(|| self.grid_field(map, form))?
            }
            _ => return None,
        };
        Some(object.address())
    }

    fn fill_items(&mut self, words: &mut [i64], items: &[Value], repr: &Repr) -> Option<()> {
        let plain = numbers_of(repr);
        for (word, item) in words.iter_mut().zip(items) {
            *word = match item {
                Value::Int(number) if plain.contains(number) => *number,
                _ => self.word(item, repr)?,
            };
        }
        Some(())
    }

    fn fill_numbers(&mut self, words: &mut [i64], numbers: &PackedNumbers, repr: &Repr) -> Option<()> {
        numbers.copy_to(words);
        if let Form::Scalar(Scalar::Int, bounds) = repr.form
            && numbers.are_within(bounds.low.max(FAILED + 1), bounds.high)
        {
            return Some(());
        }
        for word in words {
            *word = self.word(&Value::Int(*word), repr)?;
        }
        Some(())
    }

    fn fill_rows(&mut self, words: &mut [i64], rows: &Rows, repr: &Repr) -> Option<()> {
        let is_held_as_it_is = |(field, repr): (usize, &Repr)| {
            let (least, greatest) = rows.extent(field);
            [least, greatest].into_iter().all(|end| numbers_of(repr).contains(&end))
        };
        match &repr.form {
            Form::Record(fields) if fields.len() == rows.width && fields.iter().enumerate().all(is_held_as_it_is) => {
                self.records(&rows.numbers, rows.width, words)?
            }
            _ => {
                for (index, word) in words.iter_mut().enumerate() {
                    *word = self.word(&rows.record(index), repr)?;
                }
            }
        }
        Some(())
    }

    fn narrow_list(&mut self, items: &List, repr: &Repr) -> Option<Object> {
        if let (List::Numbers(numbers @ PackedNumbers::Narrow(bytes)), Form::Scalar(_, bounds)) = (items, &repr.form)
            && numbers.are_within(bounds.low, bounds.high)
        {
            return self.byte_list(bytes);
        }
        let bytes: Option<Vec<u8>> = items.iter().map(|item| self.word(&item, repr)?.try_into().ok()).collect();
        self.byte_list(&bytes?)
    }

    #[inline]
    fn expect_twins(&mut self, count: usize, item: &Repr) {
        if let (Form::Record(fields), Some(twins)) = (&item.form, &mut self.heap.twins)
            && is_worth_sharing(fields)
        {
            twins.expect_first(count);
        }
    }

    #[inline]
    fn record_of_few(&mut self, numbers: &[i64; List::FEW], fields: &[Repr]) -> Option<i64> {
        let mut words = [fields.len() as i64; LIST_ITEMS as usize + List::FEW];
        for ((word, field), &number) in words[LIST_ITEMS as usize..].iter_mut().zip(fields).zip(numbers) {
            *word = self.word(&Value::Int(number), field)?;
        }
        self.copy_of(&words).map(Object::address)
    }

    fn record(&mut self, items: &Record, fields: &Arc<[Repr]>) -> Option<i64> {
        let is_shared = is_worth_sharing(fields);
        if is_shared && let Some(twin) = self.heap.twins.as_mut().and_then(|twins| twins.object(items, fields)) {
            return Some(twin);
        }
        let record = self.blank_list(items.len(), items.len())?;
        let words = record.words_mut(LIST_ITEMS, items.len()).iter_mut().zip(&**fields);
        for ((word, field), item) in words.zip(&*items.items()) {
            *word = self.word(item, field)?;
        }
        if is_shared && let Some(twins) = &mut self.heap.twins {
            twins.note(items, record.address(), fields);
        }
        Some(record.address())
    }

    /// The members of a set, or the keys of a map.
    fn listed(&mut self, all: &Value, member: &Repr, is_indexed: bool) -> Option<Object> {
        let count = all.size();
        if count > crate::limits::COLLECTION_ITEMS {
            return None;
        }
        let set = self.blank_set(count, count)?;
        let words = set.words_mut(SET_MEMBERS, count);
        if let Some(Set::Items(items)) = all.set() {
            self.fill_items(words, items, member)?;
        } else {
            for (word, value) in words.iter_mut().zip(all.members()) {
                *word = self.word(&value, member)?;
            }
        }
        if is_indexed {
            self.add_index(set, member)?;
        } else if count >= LEAST_HASHED && member.is_spelled_out() && !member.is_plain() {
            self.add_hash_table(set, member)?;
        }
        Some(set)
    }

    fn add_index(&mut self, set: Object, member: &Repr) -> Option<()> {
        let geometry = self.geometry;
        let key = |word: i64| match member.form {
            _ if word == NONE => None,
            Form::Scalar(..) => Some(word),
            Form::Cell { .. } => geometry.shape.index(geometry.cell(word)).map(|index| index as i64),
            _ => None,
        };
        let (low, span) = match set.members() {
            [] => (0, 0),
            all => index_span(key(all[0])?, key(all[all.len() - 1])?, all.len())?,
        };
        let words = span as usize / 2 + 1;
        let index = self.filled(words, 0)?;
        let places: &mut [u32] = bytemuck::cast_slice_mut(index.words_mut(0, words));
        for (place, &word) in (1..).zip(set.members()) {
            places[(key(word)? - low) as usize] = place;
        }
        set.words_mut(SET_LOW, 3).copy_from_slice(&[low, span, index.address()]);
        Some(())
    }

    fn cells(&mut self, whole: &Value, set: &Set) -> Option<i64> {
        let shape = self.geometry.shape;
        if let Set::Cells(cells) = set
            && cells.shape() == shape
        {
            // A few words are copied sooner than their owner is kept alive.
            if cells.words().len() <= 16 {
                return self.copy_of(bytemuck::cast_slice(cells.words())).map(Object::address);
            }
            return self.heap.lend(whole, cells.words(), self.budget);
        }
        let (object, bits) = self.no_cells()?;
        for member in set.iter() {
            let index = shape.index(member.cell()?)?;
            bits[index / 64] |= 1 << (index % 64);
        }
        Some(object.address())
    }

    /// A field that was read from the input, if its values fit the form as they are; and whether that wants bytes.
    #[inline]
    fn fitting_field<'v>(&self, map: &'v Map, form: &Form) -> Option<(&'v Field, bool)> {
        let Form::Field { value, is_narrow, is_total: true, is_grid } = form else { return None };
        let Form::Scalar(kind, bounds) = value.form else { return None };
        let field = map.field()?;
        let has_the_shape = !is_grid || field.shape == self.geometry.shape;
        let fits =
            kind == field.kind && has_the_shape && field.data.are_within(bounds.low.max(FAILED + 1), bounds.high);
        fits.then_some((field, *is_narrow))
    }

    /// The usual grid of bytes, which must outlive the heap's objects.
    #[inline]
    pub fn borrowed_field(&mut self, map: &Map, form: &Form) -> Option<i64> {
        let (Field { data: PackedNumbers::Narrow(bytes), shape, .. }, true) = self.fitting_field(map, form)? else {
            return None;
        };
        if bytes.is_empty() {
            return None;
        }
        let values = self.heap.borrow(bytes);
        self.field(values, 0, shape.sides()).map(Object::address)
    }

    /// A field that was read from the input, whose values are used where they lie if they can be.
    fn lent_field(&mut self, whole: &Value, map: &Map, form: &Form) -> Option<Object> {
        let (field, is_narrow) = self.fitting_field(map, form)?;
        let values = match (&field.data, is_narrow) {
            (PackedNumbers::Narrow(bytes), true) => self.heap.lend(whole, bytes, self.budget)?,
            (PackedNumbers::Wide(numbers), false) => self.heap.lend(whole, numbers, self.budget)?,
            (PackedNumbers::Narrow(bytes), false) => {
                let widened = self.filled(bytes.len(), 0)?;
                field.data.copy_to(widened.words_mut(0, bytes.len()));
                widened.address()
            }
            (PackedNumbers::Wide(_), true) => return None,
        };
        self.field(values, 0, field.shape.sides())
    }

    /// Any map whose keys are on the grid, with a word for each cell.
    fn grid_field(&mut self, map: &Map, form: &Form) -> Option<Object> {
        let Form::Field { value: each, is_narrow: false, is_total, .. } = form else { return None };
        let shape = self.geometry.shape;
        if *is_total && map.len() != shape.size() {
            return None;
        }
        let values = self.filled(shape.size(), if *is_total { 0 } else { NONE })?;
        let (words, (keys, bits)) = (values.words_mut(0, shape.size()), self.no_cells()?);
        match map {
            Map::Cells(own, all) if own.shape() == shape => {
                bits.copy_from_slice(own.words());
                for index in own.indices() {
                    words[index] = self.word(&all[index], each)?;
                }
            }
            Map::Numbers(own, all) if own.shape() == shape => {
                bits.copy_from_slice(own.words());
                for index in own.indices() {
                    words[index] = self.word(&Map::value_of(all[index]), each)?;
                }
            }
            _ => {
                for (key, value) in map.keys().zip(map.values()) {
                    let index = shape.index(key.cell()?)?;
                    bits[index / 64] |= 1 << (index % 64);
                    words[index] = self.word(&value, each)?;
                }
            }
        }
        self.field(values.address(), keys.address(), shape.sides())
    }
}

//! Words as the interpreter's values.

use super::objects::Object;
use super::twins::{Twins, is_worth_sharing};
use crate::lower::repr::*;
use crate::value::{CellSet, Field, List, Map, PackedNumbers, Rows, Scalar, Set, Shape, Value};

#[derive(Clone, Copy)]
pub struct Reading<'t> {
    pub geometry: Geometry,
    pub twins: Option<&'t Twins>,
}

/// # Safety
/// As for `Reading::value`.
#[inline]
pub unsafe fn value_of(word: i64, repr: &Repr, geometry: Geometry) -> Value {
    // SAFETY: the caller vouches for the word.
    unsafe { Reading { geometry, twins: None }.value(word, repr) }
}

impl Reading<'_> {
    /// # Safety
    /// `word` must be one of `repr`, and its objects alive.
    #[inline(always)]
    pub unsafe fn value(self, word: i64, repr: &Repr) -> Value {
        match repr.form {
            _ if repr.may_be_none && word == NONE => Value::None,
            Form::Nothing => Value::None,
            Form::Scalar(kind, _) => kind.value(word),
            Form::Cell { .. } => Value::Cell(self.geometry.cell(word)),
            // SAFETY: the caller vouches for the word.
            Form::Opaque => unsafe { (*(word as *const Value)).clone() },
            // SAFETY: as above.
            _ => collection(unsafe { Object::at(word) }, &repr.form, &self),
        }
    }
}

#[inline(never)]
fn collection(object: Object, form: &Form, reading: &Reading) -> Value {
    let geometry = reading.geometry;
    // SAFETY: the words of a live object are as its form says.
    let inner = |word: &i64, repr: &Repr| unsafe { reading.value(*word, repr) };
    let all = |words: &[i64], repr: &Repr| -> Vec<Value> {
        let number = |&word: &i64| if word == NONE { Value::None } else { Value::Int(word) };
        match repr.form {
            Form::Scalar(Scalar::Int, _) => words.iter().map(number).collect(),
            _ => words.iter().map(|word| inner(word, repr)).collect(),
        }
    };
    match form {
        Form::Text => match object.word(LIST_ITEMS + object.len() as i64) {
            0 => object.items().iter().filter_map(|&glyph| char::from_u32(glyph as u32)).collect::<String>().into(),
            string => inner(&string, &Repr::OPAQUE),
        },
        Form::List { item, .. }
            if matches!(item.form, Form::Scalar(Scalar::Int, _)) && !object.items().contains(&NONE) =>
        {
            PackedNumbers::of(object.items()).into()
        }
        Form::List { item, .. } if let Some(rows) = rows(object, item) => List::Rows(rows).into(),
        Form::List { item, .. } => all(object.items(), item).into(),
        Form::Bytes { .. } => PackedNumbers::Narrow(object.byte_items().to_vec()).into(),
        Form::Record(fields)
            if is_worth_sharing(fields)
                && let Some(twin) = reading.twins.and_then(|twins| twins.value(object.address())) =>
        {
            twin
        }
        Form::Record(fields) => {
            object.items().iter().zip(fields.iter()).map(|(word, field)| inner(word, field)).collect::<Vec<_>>().into()
        }
        Form::Set { member, .. } => Set::Items(all(object.members(), member)).into(),
        Form::Cells => cells(object, geometry).into(),
        Form::Map { key, value, .. } => {
            let pairs = object.part(MAP_KEYS).members().iter().zip(object.part(MAP_VALUES).items());
            Map::Pairs(pairs.map(|(a, b)| (inner(a, key), inner(b, value))).collect()).into()
        }
        Form::Field { value, is_narrow, is_total, .. } => {
            let [layers, rows, cols] = [0, 1, 2].map(|axis| object.word(FIELD_SIDES + axis) as i32);
            let (shape, values) = (Shape { layers, rows, cols }, object.part(FIELD_VALUES));
            let keys = if *is_total { CellSet::full(shape) } else { cells(object.part(FIELD_KEYS), geometry) };
            match value.form {
                Form::Scalar(kind, _) if *is_narrow => {
                    Map::Field(Field { shape, kind, data: PackedNumbers::Narrow(values.bytes(shape.size()).to_vec()) })
                }
                Form::Scalar(kind, _) if !values.words(0, shape.size()).contains(&NONE) => {
                    Map::Field(Field { shape, kind, data: PackedNumbers::of(values.words(0, shape.size())) })
                }
                Form::Scalar(Scalar::Int, _) if let Some(numbers) = in_four_bytes(values.words(0, shape.size())) => {
                    Map::Numbers(keys, numbers)
                }
                _ => Map::Cells(keys, all(values.words(0, shape.size()), &(**value).clone().or_none())),
            }
            .into()
        }
        Form::Nothing | Form::Scalar(..) | Form::Cell { .. } | Form::Opaque => Value::None,
    }
}

/// The items of a list, if they are records of nothing but whole numbers.
fn rows(list: Object, item: &Repr) -> Option<Rows> {
    let Repr { may_be_none: false, form: Form::Record(fields) } = item else { return None };
    let is_number = |field: &Repr| matches!(field, Repr { may_be_none: false, form: Form::Scalar(Scalar::Int, _) });
    if fields.is_empty() || !fields.iter().all(is_number) {
        return None;
    }
    let mut numbers = Vec::with_capacity(list.len() * fields.len());
    for place in 0..list.len() {
        numbers.extend(list.part(LIST_ITEMS + place as i64).words(LIST_ITEMS, fields.len()));
    }
    Some(Rows { width: fields.len(), numbers })
}

/// As `Map::Numbers` has them, if they all fit.
fn in_four_bytes(words: &[i64]) -> Option<Vec<i32>> {
    let fits = |word: i64| (word == NONE) | (word.unsigned_abs() <= i32::MAX as u64);
    let narrow = |&word: &i64| if word == NONE { Map::NO_NUMBER } else { word as i32 };
    let mut numbers = vec![0; words.len()];
    let do_all_fit = crate::simd::wide(
        #[inline(always)]
        || {
            numbers.iter_mut().zip(words).for_each(|(number, word)| *number = narrow(word));
            words.iter().fold(true, |all, &word| all & fits(word))
        },
    );
    do_all_fit.then_some(numbers)
}

pub fn cells(object: Object, geometry: Geometry) -> CellSet {
    let mut cells = CellSet::empty(geometry.shape);
    cells.words_mut().copy_from_slice(object.bits(geometry));
    cells
}

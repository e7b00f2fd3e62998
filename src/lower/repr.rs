//! How a value is held in one word.
//!
//! A number, a glyph, a condition or a cell is the word itself. Anything else is the address of an object, whose words
//! are laid out as the constants here say.

use std::sync::Arc;

use super::interval::Interval;
use crate::ir::Type;
use crate::value::{Cell, Scalar, Shape, Value};

pub const NONE: i64 = i64::MIN;
/// What the run-time library gives when it cannot do as asked.
pub const FAILED: i64 = i64::MIN + 1;

/// A longer range or string is not listed.
pub const MOST_LISTED: usize = 1 << 20;
/// A piece of a string that is being made has this in place of an address, and then its one glyph.
pub const PIECE_OF_A_GLYPH: i64 = 0;

/// A list, a record or a set begins with its length.
pub const LENGTH: i64 = 0;
pub const LIST_ITEMS: i64 = 1;
/// In bytes.
pub const BYTE_ITEMS: i64 = 8;
/// An indexed set has, for each of `SET_SPAN` keys from `SET_LOW`, the place of that member from 1, or 0; and a last 0.
/// A set of strings, lists or records may have a hash table of `SET_SPAN` slots in place of an index.
pub const SET_LOW: i64 = 1;
pub const SET_SPAN: i64 = 2;
pub const SET_INDEX: i64 = 3;
/// A set that is changed in place has no index, and keeps here how many members it has room for.
pub const SET_CAPACITY: i64 = SET_LOW;
pub const SET_MEMBERS: i64 = 4;
/// A map is a set of keys and a list of values.
pub const MAP_KEYS: i64 = 0;
pub const MAP_VALUES: i64 = 1;
/// A field has a value for each cell, its keys as bits, and its layers, rows and columns.
pub const FIELD_VALUES: i64 = 0;
pub const FIELD_KEYS: i64 = 1;
pub const FIELD_SIDES: i64 = 2;

/// Groups have a set of keys, a list of where each key's members end that begins with two zeros, and a list of members.
pub const GROUP_KEYS: i64 = 0;
pub const GROUP_ENDS: i64 = 1;
pub const GROUP_MEMBERS: i64 = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Repr {
    pub may_be_none: bool,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// There is no value but perhaps `none`.
    Nothing,
    Scalar(Scalar, Interval),
    /// The coordinates side by side, so that the words are in the order of the cells.
    Cell {
        coordinates: Interval,
        is_on_grid: bool,
    },
    /// The address of a `Value`, which only the run-time library looks into. Anything can be held so.
    Opaque,
    List {
        item: Arc<Repr>,
        length: Interval,
    },
    /// A list of numbers that take a byte each. Only the inner lists of a large constant are held so.
    Bytes {
        item: Arc<Repr>,
        length: Interval,
    },
    /// A list of glyphs, and after them the address of the string as a `Value`, or 0 if there is none.
    Text,
    Record(Arc<[Repr]>),
    /// The members in ascending order.
    Set {
        member: Arc<Repr>,
        is_indexed: bool,
    },
    /// A bit for each cell of the grid.
    Cells,
    Map {
        key: Arc<Repr>,
        is_indexed: bool,
        value: Arc<Repr>,
    },
    /// A map from the cells of a box. A narrow one has bytes for its values; a total one has no bits for its keys.
    Field {
        value: Arc<Repr>,
        is_narrow: bool,
        is_total: bool,
        is_grid: bool,
    },
}

/// What the words of cells depend on.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub shape: Shape,
    pub is_layered: bool,
}

impl Geometry {
    /// How many bits a coordinate has in a word.
    pub fn bits(self) -> i64 {
        if self.is_layered { 21 } else { 32 }
    }

    /// The coordinates that fit a word.
    pub fn coordinates(self) -> Interval {
        let most = (1 << (self.bits() - 2)) - 1;
        Interval::new(-most, most)
    }

    pub fn word(self, cell: Cell) -> i64 {
        cell.axes().into_iter().fold(0, |word: i64, coordinate| (word << self.bits()).wrapping_add(coordinate.into()))
    }

    pub fn cell(self, mut word: i64) -> Cell {
        let mut axes = [0; 3];
        for coordinate in axes.iter_mut().rev() {
            let lowest = word << (64 - self.bits()) >> (64 - self.bits());
            *coordinate = lowest as i32;
            word = word.wrapping_sub(lowest) >> self.bits();
        }
        Cell::from_axes(axes)
    }

    /// The number by which an indexed set finds a member.
    pub fn key(self, member: &Value) -> Option<i64> {
        member.number().or_else(|| Some(self.shape.index(member.cell()?)? as i64))
    }
}

/// The first key and the number of keys of a set's index, if one is worth its memory.
pub fn index_span(first: i64, last: i64, count: usize) -> Option<(i64, i64)> {
    let span = last.checked_sub(first)?.checked_add(1)?;
    (span <= 32 * count as i64 + 256).then_some((first, span))
}

impl From<Form> for Repr {
    fn from(form: Form) -> Self {
        Repr { may_be_none: false, form }
    }
}

impl Repr {
    pub const NOTHING: Repr = Repr { may_be_none: false, form: Form::Nothing };
    pub const OPAQUE: Repr = Repr { may_be_none: true, form: Form::Opaque };

    pub fn list(item: Repr) -> Repr {
        Form::List { item: item.into(), length: Interval::SIZES }.into()
    }

    pub fn set(member: Repr) -> Repr {
        Form::Set { member: member.into(), is_indexed: false }.into()
    }

    pub fn or_none(self) -> Repr {
        Repr { may_be_none: true, ..self }
    }

    /// Whether words compare as their values do.
    pub fn is_plain(&self) -> bool {
        matches!(self.form, Form::Nothing | Form::Scalar(..) | Form::Cell { .. })
    }

    /// Whether it is plain, or made of strings, lists and records down to plain words.
    pub fn is_spelled_out(&self) -> bool {
        match &self.form {
            Form::Text => true,
            Form::List { item, .. } => item.is_spelled_out(),
            Form::Record(fields) => fields.iter().all(Repr::is_spelled_out),
            _ => self.is_plain(),
        }
    }

    pub fn depends_on_the_grid(&self) -> bool {
        match &self.form {
            Form::Nothing | Form::Scalar(..) | Form::Opaque | Form::Text | Form::Bytes { .. } => false,
            Form::Cell { is_on_grid, .. } => *is_on_grid,
            Form::Cells | Form::Field { .. } => true,
            Form::List { item: inner, .. } | Form::Set { member: inner, .. } => inner.depends_on_the_grid(),
            Form::Record(fields) => fields.iter().any(Repr::depends_on_the_grid),
            Form::Map { key, value, .. } => key.depends_on_the_grid() || value.depends_on_the_grid(),
        }
    }

    /// With no claim that any cell is on the grid, and so with no index or bits that go by the grid's numbers.
    pub fn for_any_grid(&self, geometry: Geometry) -> Repr {
        let inner = |repr: &Repr| Arc::new(repr.for_any_grid(geometry));
        let any_cell = || Arc::new(Repr::from(Form::Cell { coordinates: geometry.coordinates(), is_on_grid: false }));
        let form = match &self.form {
            &Form::Cell { coordinates, .. } => Form::Cell { coordinates, is_on_grid: false },
            Form::Cells => Form::Set { member: any_cell(), is_indexed: false },
            Form::Field { value, .. } => Form::Map { key: any_cell(), is_indexed: false, value: inner(value) },
            Form::List { item, length } => Form::List { item: inner(item), length: *length },
            Form::Record(fields) => Form::Record(fields.iter().map(|field| field.for_any_grid(geometry)).collect()),
            Form::Set { member, is_indexed } => {
                Form::Set { is_indexed: *is_indexed && !member.depends_on_the_grid(), member: inner(member) }
            }
            Form::Map { key, is_indexed, value } => Form::Map {
                is_indexed: *is_indexed && !key.depends_on_the_grid(),
                key: inner(key),
                value: inner(value),
            },
            form => form.clone(),
        };
        Repr { may_be_none: self.may_be_none, form }
    }

    /// One that holds nearly any value of a type.
    pub fn of_type(ty: &Type, geometry: Geometry) -> Repr {
        let inner = |ty: &Type| Arc::new(Repr::of_type(ty, geometry));
        let form = match ty {
            Type::Any | Type::Text | Type::Printable | Type::Real => Form::Opaque,
            Type::Int => Form::Scalar(Scalar::Int, Interval::STORABLE),
            Type::Bool => Form::Scalar(Scalar::Bool, Interval::TRUTH),
            Type::Glyph => Form::Scalar(Scalar::Glyph, Interval::GLYPHS),
            Type::Cell => Form::Cell { coordinates: geometry.coordinates(), is_on_grid: false },
            Type::List(item) | Type::Group(item) => Form::List { item: inner(item), length: Interval::SIZES },
            Type::Set(member) => Form::Set { member: inner(member), is_indexed: false },
            Type::Map(key, value) => Form::Map { key: inner(key), is_indexed: false, value: inner(value) },
            Type::Record(fields) => {
                Form::Record(fields.iter().map(|field| Repr::of_type(&field.1, geometry)).collect())
            }
        };
        Repr { may_be_none: true, form }
    }

    /// Whether a word of `other` is, as it stands, a word of this.
    pub fn reads(&self, other: &Repr) -> bool {
        let fits = match (&self.form, &other.form) {
            (_, Form::Nothing) | (Form::Opaque, Form::Opaque) | (Form::Cells, Form::Cells) => true,
            (Form::Text, Form::Text) => true,
            (Form::Scalar(kind, bounds), Form::Scalar(other_kind, others)) => {
                kind == other_kind && bounds.covers(*others)
            }
            (Form::Cell { coordinates, is_on_grid }, Form::Cell { coordinates: others, is_on_grid: other_is }) => {
                coordinates.covers(*others) && is_on_grid <= other_is
            }
            (Form::List { item, length }, Form::List { item: other, length: others })
            | (Form::Bytes { item, length }, Form::Bytes { item: other, length: others }) => {
                item.reads(other) && length.covers(*others)
            }
            (Form::Record(fields), Form::Record(others)) => {
                fields.len() == others.len()
                    && fields.iter().zip(others.iter()).all(|(field, other)| field.reads(other))
            }
            (Form::Set { member, is_indexed }, Form::Set { member: other, is_indexed: other_is }) => {
                member.reads(other) && is_indexed <= other_is
            }
            (
                Form::Map { key, is_indexed, value },
                Form::Map { key: other_key, is_indexed: other_is, value: other },
            ) => key.reads(other_key) && value.reads(other) && is_indexed <= other_is,
            (
                Form::Field { value, is_narrow, is_total, is_grid },
                Form::Field { value: other, is_narrow: a, is_total: b, is_grid: c },
            ) => value.reads(other) && (is_narrow, is_total) == (a, b) && is_grid <= c,
            _ => false,
        };
        fits && self.may_be_none >= other.may_be_none
    }

    /// One that holds the values of both.
    pub fn join(&self, other: &Repr, geometry: Geometry) -> Repr {
        Repr { may_be_none: self.may_be_none || other.may_be_none, form: self.form.join(&other.form, geometry) }
    }

    /// With all of its bounds made wider. With `wholly`, as wide as they can be.
    pub fn widened(&self, wholly: bool, geometry: Geometry) -> Repr {
        let inner = |repr: &Repr| Arc::new(repr.widened(wholly, geometry));
        let form = match &self.form {
            Form::Scalar(Scalar::Bool, _) => Form::Scalar(Scalar::Bool, Interval::TRUTH),
            Form::Scalar(Scalar::Glyph, bounds) if bounds.high < 256 => {
                Form::Scalar(Scalar::Glyph, Interval::new(0, 255))
            }
            Form::Scalar(Scalar::Glyph, _) => Form::Scalar(Scalar::Glyph, Interval::GLYPHS),
            Form::Scalar(kind, bounds) if wholly => {
                Form::Scalar(*kind, bounds.hull(Interval::new(0, i64::MAX)).rounded())
            }
            Form::Scalar(kind, bounds) => Form::Scalar(*kind, bounds.rounded()),
            Form::Cell { coordinates, is_on_grid } => {
                let all = geometry.coordinates();
                let coordinates = if wholly { all } else { coordinates.rounded().meet(all).unwrap_or(all) };
                Form::Cell { coordinates, is_on_grid: *is_on_grid }
            }
            Form::List { item, length } => Form::List {
                item: inner(item),
                length: if length.low == length.high { *length } else { Interval::SIZES },
            },
            Form::Bytes { length, .. } => {
                Form::bytes(if length.low == length.high { *length } else { Interval::SIZES })
            }
            Form::Record(fields) => Form::Record(fields.iter().map(|field| field.widened(wholly, geometry)).collect()),
            Form::Set { member, is_indexed } => Form::Set { member: inner(member), is_indexed: *is_indexed },
            Form::Map { key, is_indexed, value } => {
                Form::Map { key: inner(key), is_indexed: *is_indexed, value: inner(value) }
            }
            Form::Field { value, is_narrow: false, is_total, is_grid } => {
                Form::Field { value: inner(value), is_narrow: false, is_total: *is_total, is_grid: *is_grid }
            }
            form => form.clone(),
        };
        Repr { may_be_none: self.may_be_none, form }
    }
}

impl Form {
    pub fn bytes(length: Interval) -> Form {
        Form::Bytes { item: Arc::new(Form::Scalar(Scalar::Int, Interval::BYTES).into()), length }
    }

    /// How the items of a list are held, and its length, whatever their width.
    pub fn as_list(&self) -> Option<(&Arc<Repr>, Interval)> {
        match self {
            Form::List { item, length } | Form::Bytes { item, length } => Some((item, *length)),
            _ => None,
        }
    }

    fn join(&self, other: &Form, geometry: Geometry) -> Form {
        let both = |a: &Repr, b: &Repr| Arc::new(a.join(b, geometry));
        let any_cell = |is_on_grid| Repr::from(Form::Cell { coordinates: geometry.coordinates(), is_on_grid });
        match (self, other) {
            (Form::Nothing, form) | (form, Form::Nothing) => form.clone(),
            (Form::Scalar(kind, a), Form::Scalar(other, b)) if kind == other => Form::Scalar(*kind, a.hull(*b)),
            (Form::Cell { coordinates: a, is_on_grid }, Form::Cell { coordinates: b, is_on_grid: other_is }) => {
                Form::Cell { coordinates: a.hull(*b), is_on_grid: is_on_grid & other_is }
            }
            (Form::Bytes { item: a, length }, Form::Bytes { item: b, length: other }) => {
                Form::Bytes { item: both(a, b), length: length.hull(*other) }
            }
            _ if let (Some((a, length)), Some((b, other))) = (self.as_list(), other.as_list()) => {
                Form::List { item: both(a, b), length: length.hull(other) }
            }
            (Form::Record(a), Form::Record(b)) if a.len() == b.len() => {
                Form::Record(a.iter().zip(b.iter()).map(|(a, b)| a.join(b, geometry)).collect())
            }
            (Form::Cells, Form::Cells) | (Form::Text, Form::Text) => self.clone(),
            (Form::Cells, Form::Set { member, .. }) | (Form::Set { member, .. }, Form::Cells) => {
                Form::Set { member: both(member, &any_cell(true)), is_indexed: false }
            }
            (Form::Set { member: a, is_indexed }, Form::Set { member: b, is_indexed: other_is }) => {
                let member = both(a, b);
                Form::Set { is_indexed: is_indexed & other_is && member.is_plain(), member }
            }
            (Form::Map { key: k, is_indexed, value: a }, Form::Map { key: l, is_indexed: other_is, value: b }) => {
                let key = both(k, l);
                Form::Map { is_indexed: is_indexed & other_is && key.is_plain(), key, value: both(a, b) }
            }
            (
                Form::Field { value: a, is_narrow, is_total, is_grid },
                Form::Field { value: b, is_narrow: x, is_total: y, is_grid: z },
            ) if (is_narrow, is_total) == (x, y) || is_grid & z => Form::Field {
                value: both(a, b),
                is_narrow: is_narrow & x,
                is_total: is_total & y,
                is_grid: is_grid & z,
            },
            (Form::Field { value: a, .. }, Form::Field { value: b, .. }) => {
                Form::Map { key: Arc::new(any_cell(false)), is_indexed: false, value: both(a, b) }
            }
            (Form::Field { value: a, .. }, Form::Map { key, value: b, .. })
            | (Form::Map { key, value: b, .. }, Form::Field { value: a, .. }) => {
                Form::Map { key: both(key, &any_cell(false)), is_indexed: false, value: both(a, b) }
            }
            _ => Form::Opaque,
        }
    }
}

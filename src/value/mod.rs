//! The values that a spec computes with. They know nothing of the language's syntax or types.

mod cell;
mod cell_set;
mod list;
mod map;
mod numbers;
mod rows;
mod set;
mod words;

use std::fmt::Write;

pub use cell::{Area, Cell, Shape};
pub use cell_set::{CellSet, Shift};
pub use list::List;
pub use map::{Field, Map};
use num_bigint::BigUint;
use num_rational::BigRational;
pub use numbers::PackedNumbers;
pub use rows::Rows;
pub use set::Set;
use triomphe::Arc;

use crate::diagnostic::words::clip;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
// With a tag of one byte it is moved in overlapping pieces, each of which waits for the stores before it.
#[repr(u32)]
pub enum Value {
    #[default]
    None,
    Int(i64),
    /// A count too large for `Int`. It follows `Int` here so that the derived order is numeric.
    Big(Arc<BigUint>),
    Bool(bool),
    Glyph(char),
    Cell(Cell),
    Text(Arc<String>),
    Set(Arc<Set>),
    /// Also a record, with its fields in the order declared.
    List(Arc<List>),
    Map(Arc<Map>),
    /// A fraction, so that arithmetic and rounding add no error to that of the answer which it comes from.
    Real(Arc<BigRational>),
}

/// Which kind of value a plain number stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int,
    Glyph,
    Bool,
}

impl Scalar {
    #[inline]
    pub fn value(self, number: i64) -> Value {
        match self {
            Scalar::Int => Value::Int(number),
            Scalar::Bool => Value::Bool(number != 0),
            Scalar::Glyph => Value::Glyph(char::from_u32(number as u32).unwrap_or(char::REPLACEMENT_CHARACTER)),
        }
    }
}

/// Emoji are often followed by a selector that picks how they are drawn. It is no glyph of its own.
pub fn is_glyph_modifier(c: char) -> bool {
    matches!(c, '\u{fe0e}' | '\u{fe0f}')
}

impl From<Set> for Value {
    fn from(set: Set) -> Self {
        Value::Set(Arc::new(set))
    }
}

impl From<CellSet> for Value {
    fn from(cells: CellSet) -> Self {
        Set::Cells(cells).into()
    }
}

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Self {
        List::Items(items).into()
    }
}

impl From<List> for Value {
    #[inline]
    fn from(list: List) -> Self {
        Value::List(Arc::new(list))
    }
}

impl From<PackedNumbers> for Value {
    fn from(numbers: PackedNumbers) -> Self {
        List::Numbers(numbers).into()
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Self {
        Value::Map(Arc::new(map))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Value::Text(Arc::new(text))
    }
}

impl From<BigRational> for Value {
    fn from(real: BigRational) -> Self {
        Value::Real(Arc::new(real))
    }
}

impl From<BigUint> for Value {
    fn from(count: BigUint) -> Self {
        i64::try_from(&count).map_or_else(|_| Value::Big(Arc::new(count)), Value::Int)
    }
}

impl Value {
    #[inline]
    pub fn scalar(&self) -> Option<(Scalar, i64)> {
        match *self {
            Value::Int(number) => Some((Scalar::Int, number)),
            Value::Glyph(glyph) => Some((Scalar::Glyph, glyph as i64)),
            Value::Bool(truth) => Some((Scalar::Bool, truth as i64)),
            _ => None,
        }
    }

    #[inline]
    pub fn number(&self) -> Option<i64> {
        self.scalar().map(|(_, number)| number)
    }

    #[inline]
    pub fn cell(&self) -> Option<Cell> {
        if let Value::Cell(cell) = self { Some(*cell) } else { None }
    }

    pub fn set(&self) -> Option<&Set> {
        if let Value::Set(set) = self { Some(set) } else { None }
    }

    /// Whether they are equal, as far as that can be told without looking into a collection.
    #[inline]
    pub fn is_same_object(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Set(a), Value::Set(b)) => Arc::ptr_eq(a, b),
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b),
            _ => self == other,
        }
    }

    /// How many values `members` gives.
    pub fn size(&self) -> usize {
        match self {
            Value::Set(set) => set.len(),
            Value::List(items) => items.len(),
            Value::Map(map) => map.len(),
            _ => 0,
        }
    }

    /// What a loop over this value runs through: a set's members, a list's items or a map's keys.
    pub fn members(&self) -> Box<dyn Iterator<Item = Value> + '_> {
        match self {
            Value::Set(set) => Box::new(set.iter()),
            Value::List(items) => Box::new(items.iter()),
            Value::Map(map) => map.keys(),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// Appends the value as `output` prints it. Fails on `none`, at any depth.
    pub fn print(&self, layered: bool, out: &mut String) -> Option<()> {
        match self {
            Value::None => return None,
            Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
            Value::Big(count) => write!(out, "{count}").ok()?,
            Value::Real(real) => write!(out, "{real}").ok()?,
            Value::Bool(truth) => write!(out, "{truth}").ok()?,
            Value::Glyph(glyph) => out.push(*glyph),
            Value::Cell(cell) => out.push_str(&cell.show(layered)),
            Value::Text(text) => out.push_str(text),
            Value::Map(_) => out.push_str(&self.literal(layered, usize::MAX)),
            Value::Set(set) => print_each(set.iter(), layered, out)?,
            Value::List(list) => match &**list {
                List::Numbers(numbers) => numbers.print(out),
                _ => print_each(list.iter(), layered, out)?,
            },
        }
        Some(())
    }

    /// About how long it prints; `None` past `most`.
    pub fn printed_bytes(&self, most: usize) -> Option<usize> {
        let bytes = match self {
            Value::Text(text) => text.len(),
            Value::Set(set) => match &**set {
                Set::Items(items) => bytes_of_items(items, most)?,
                _ => set.len().checked_mul(4)?,
            },
            Value::List(list) => match &**list {
                List::Items(items) => bytes_of_items(items, most)?,
                List::Rows(rows) => 1 + rows.len() + 2 * rows.numbers.len(),
                numbers => 1 + 2 * numbers.len(),
            },
            Value::Map(map) => map.pairs().try_fold(1, |sum: usize, (key, item)| {
                Some(sum + key.printed_bytes(most.checked_sub(sum)?)? + item.printed_bytes(most - sum)?)
            })?,
            _ => 2,
        };
        (bytes <= most).then_some(bytes)
    }

    /// The value as a spec would write it, shortened for a message.
    pub fn show(&self, layered: bool) -> String {
        match self {
            Value::Int(number) => number.to_string(),
            _ => clip(&self.literal(layered, 12), 200),
        }
    }

    fn literal(&self, layered: bool, most: usize) -> String {
        let items = |show: &dyn Fn(Value) -> String| {
            let mut shown: Vec<String> = self.members().take(most).map(show).collect();
            shown.extend((self.size() > most).then(|| "…".to_string()));
            shown.join(", ")
        };
        let plain = |item: Value| item.literal(layered, most);
        match self {
            Value::None => "none".to_string(),
            Value::Glyph(glyph) => format!("'{glyph}'"),
            Value::Text(text) => format!("{text:?}"),
            Value::List(_) => format!("[{}]", items(&plain)),
            Value::Map(map) => {
                format!("{{{}}}", items(&|key| format!("{}: {}", plain(key.clone()), plain(map.get(&key)))))
            }
            Value::Set(set) => match **set {
                Set::Range(kind, low, high) => format!("{}..{}", plain(kind.value(low)), plain(kind.value(high))),
                _ => format!("{{{}}}", items(&plain)),
            },
            _ => {
                let mut text = String::new();
                self.print(layered, &mut text);
                text
            }
        }
    }
}

fn bytes_of_items(items: &[Value], most: usize) -> Option<usize> {
    items.iter().try_fold(1, |sum: usize, item| match item {
        Value::Int(_) => Some(sum + 2),
        _ => Some(sum + item.printed_bytes(most.checked_sub(sum)?)?),
    })
}

fn print_each(items: impl Iterator<Item = Value>, layered: bool, out: &mut String) -> Option<()> {
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push(if matches!(item, Value::List(_) | Value::Set(_)) { '\n' } else { ' ' });
        }
        match item {
            Value::Int(number) => numbers::print(number, out),
            _ => item.print(layered, out)?,
        }
    }
    Some(())
}

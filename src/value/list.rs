//! Lists and records. The forms differ in speed alone: equal items make equal lists.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::{PackedNumbers, Rows, Value};

#[derive(Clone, Debug)]
pub enum List {
    Items(Vec<Value>),
    /// Whole numbers, as the input or compiled code gave them. They are copied, checked and freed as one block.
    Numbers(PackedNumbers),
    /// With how many are in use. A short record of numbers, such as an edge, needs no memory of its own.
    Few([i64; List::FEW], u8),
    Rows(Rows),
}

impl List {
    pub const FEW: usize = 3;

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            List::Items(items) => items.len(),
            List::Numbers(numbers) => numbers.len(),
            List::Few(_, count) => usize::from(*count),
            List::Rows(rows) => rows.len(),
        }
    }

    /// The index must be inside the list.
    #[inline]
    pub fn item(&self, index: usize) -> Value {
        match self {
            List::Items(items) => items[index].clone(),
            List::Numbers(numbers) => Value::Int(numbers.get(index)),
            List::Few(numbers, _) => Value::Int(numbers[index]),
            List::Rows(rows) => rows.record(index),
        }
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| self.item(index))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.len()).map(|index| self.item(index))
    }

    /// Numbers are unpacked anew on each call.
    #[inline]
    pub fn items(&self) -> Cow<'_, [Value]> {
        match self {
            List::Items(items) => Cow::Borrowed(items),
            _ => Cow::Owned(self.iter().collect()),
        }
    }

    pub fn change(&mut self, change: impl FnOnce(&mut Vec<Value>)) {
        let mut items = match self {
            List::Items(items) => std::mem::take(items),
            _ => self.iter().collect(),
        };
        change(&mut items);
        *self = List::Items(items);
    }

    pub fn position(&self, wanted: &Value) -> Option<usize> {
        match self {
            List::Items(items) => items.iter().position(|item| item == wanted),
            _ => self.iter().position(|item| item == *wanted),
        }
    }
}

impl Ord for List {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (List::Items(ours), List::Items(theirs)) => ours.cmp(theirs),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

impl PartialOrd for List {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (List::Items(ours), List::Items(theirs)) => ours == theirs,
            _ => self.len() == other.len() && self.iter().eq(other.iter()),
        }
    }
}

impl Eq for List {}

impl Hash for List {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.items().hash(hasher);
    }
}

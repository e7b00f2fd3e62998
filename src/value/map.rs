//! Maps, among them the grid itself.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::{CellSet, PackedNumbers, Scalar, Shape, Value};
use crate::simd;

#[derive(Clone, Debug)]
pub enum Map {
    Field(Field),
    /// Keyed by some of a grid's cells, with a slot for every cell.
    Cells(CellSet, Vec<Value>),
    /// The same, where each value is a small number or `NO_NUMBER`. It takes a quarter of the memory.
    Numbers(CellSet, Vec<i32>),
    /// Ascending by key.
    Pairs(Vec<(Value, Value)>),
}

/// A glyph or a number on every cell of a grid.
#[derive(Clone, Debug)]
pub struct Field {
    pub shape: Shape,
    pub kind: Scalar,
    pub data: PackedNumbers,
}

impl Field {
    /// The cells whose value lies in one of the ranges.
    pub fn cells_in(&self, ranges: &[(i64, i64)]) -> CellSet {
        let mut cells = CellSet::empty(self.shape);
        self.sieve().mark_between(ranges, cells.words_mut());
        cells
    }

    #[inline]
    pub fn sieve(&self) -> Sieve<'_> {
        let mut last = [0; 64];
        if let PackedNumbers::Narrow(bytes) = &self.data {
            let tail = bytes.as_chunks::<64>().1;
            last[..tail.len()].copy_from_slice(tail);
        }
        Sieve { field: self, last }
    }

    pub fn first_outside(&self, low: i64, high: i64) -> Option<usize> {
        if self.data.are_within(low, high) {
            return None;
        }
        (0..self.data.len()).find(|&index| !(low..=high).contains(&self.data.get(index)))
    }
}

/// A field, ready to have its cells sorted by value.
pub struct Sieve<'f> {
    field: &'f Field,
    /// The bytes that do not fill a word's worth of cells.
    last: [u8; 64],
}

impl Sieve<'_> {
    /// Sets the bits of the cells whose value lies in one of the ranges.
    #[inline]
    pub fn mark_between(&self, ranges: &[(i64, i64)], words: &mut [u64]) {
        for &(low, high) in ranges {
            match &self.field.data {
                PackedNumbers::Narrow(_) if low.max(0) > high.min(255) => {}
                PackedNumbers::Narrow(bytes) => self.mark(bytes, low.max(0) as u8, high.min(255) as u8, words),
                PackedNumbers::Wide(numbers) => simd::mark_numbers_between(numbers, low, high, words),
            }
        }
    }

    #[inline]
    fn mark(&self, bytes: &[u8], low: u8, high: u8, words: &mut [u64]) {
        const FEW_WORDS: usize = 4;
        if words.len() > FEW_WORDS {
            return simd::mark_bytes_between(bytes, low, high, words);
        }
        let (chunks, tail) = bytes.as_chunks::<64>();
        chunks.iter().zip(&mut *words).for_each(|(chunk, word)| *word |= simd::bytes_between(chunk, low, high));
        if let Some(word) = words.get_mut(chunks.len()) {
            *word |= simd::bytes_between(&self.last, low, high) & !(!0 << tail.len());
        }
    }
}

impl Map {
    /// It stands for `none`.
    pub const NO_NUMBER: i32 = i32::MIN;

    #[inline]
    pub fn value_of(number: i32) -> Value {
        if number == Map::NO_NUMBER { Value::None } else { Value::Int(number.into()) }
    }

    /// Gives the slots of `Numbers` room for any value.
    pub fn widen(&mut self) {
        if let Map::Numbers(keys, numbers) = self {
            *self = Map::Cells(keys.clone(), numbers.iter().copied().map(Map::value_of).collect());
        }
    }

    /// A later pair replaces an earlier one with the same key.
    pub fn from_pairs(mut pairs: Vec<(Value, Value)>) -> Map {
        pairs.reverse();
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs.dedup_by(|a, b| a.0 == b.0);
        Map::Pairs(pairs)
    }

    pub fn len(&self) -> usize {
        match self {
            Map::Field(field) => field.shape.size(),
            Map::Cells(keys, _) | Map::Numbers(keys, _) => keys.len(),
            Map::Pairs(pairs) => pairs.len(),
        }
    }

    #[inline]
    pub fn find(&self, key: &Value) -> Option<Value> {
        match self {
            Map::Field(field) => Some(field.kind.value(field.data.get(field.shape.index(key.cell()?)?))),
            Map::Cells(keys, values) => {
                keys.shape().index(key.cell()?).filter(|&index| keys.has(index)).map(|index| values[index].clone())
            }
            Map::Numbers(keys, numbers) => {
                let index = keys.shape().index(key.cell()?).filter(|&index| keys.has(index))?;
                Some(Map::value_of(numbers[index]))
            }
            Map::Pairs(pairs) => {
                pairs.binary_search_by(|pair| pair.0.cmp(key)).ok().map(|index| pairs[index].1.clone())
            }
        }
    }

    /// `none` for a missing key.
    pub fn get(&self, key: &Value) -> Value {
        self.find(key).unwrap_or_default()
    }

    pub fn keys(&self) -> Box<dyn Iterator<Item = Value> + '_> {
        match self {
            Map::Field(field) => Box::new((0..field.shape.size()).map(|index| Value::Cell(field.shape.cell(index)))),
            Map::Cells(keys, _) | Map::Numbers(keys, _) => Box::new(keys.cells().map(Value::Cell)),
            Map::Pairs(pairs) => Box::new(pairs.iter().map(|pair| pair.0.clone())),
        }
    }

    /// In the order of the keys.
    pub fn values(&self) -> Box<dyn Iterator<Item = Value> + '_> {
        match self {
            Map::Field(field) => Box::new((0..field.shape.size()).map(|index| field.kind.value(field.data.get(index)))),
            Map::Cells(keys, values) => Box::new(keys.indices().map(|index| values[index].clone())),
            Map::Numbers(keys, numbers) => Box::new(keys.indices().map(|index| Map::value_of(numbers[index]))),
            Map::Pairs(pairs) => Box::new(pairs.iter().map(|pair| pair.1.clone())),
        }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Value, Value)> + '_ {
        self.keys().zip(self.values())
    }

    pub fn field(&self) -> Option<&Field> {
        if let Map::Field(field) = self { Some(field) } else { None }
    }
}

impl Ord for Map {
    fn cmp(&self, other: &Self) -> Ordering {
        self.pairs().cmp(other.pairs())
    }
}

impl PartialOrd for Map {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Map {}

impl Hash for Map {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.pairs().take(256).for_each(|pair| pair.hash(hasher));
    }
}

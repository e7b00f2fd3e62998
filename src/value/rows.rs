//! Records of whole numbers, one after another in one block: the usual list of edges or of queries.

use super::{List, PackedNumbers, Value};

#[derive(Clone, Debug)]
pub struct Rows {
    /// How many fields a record has; at least 1.
    pub width: usize,
    pub numbers: Vec<i64>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.numbers.len() / self.width
    }

    /// The record is made anew on each call.
    pub fn record(&self, index: usize) -> Value {
        let fields = &self.numbers[index * self.width..][..self.width];
        if self.width > List::FEW {
            return PackedNumbers::of(fields).into();
        }
        let few = std::array::from_fn(|field| fields.get(field).copied().unwrap_or(0));
        List::Few(few, self.width as u8).into()
    }

    /// The least and the greatest of one field. With no records, the first is above the second.
    pub fn extent(&self, field: usize) -> (i64, i64) {
        crate::simd::extent(self.numbers.chunks_exact(self.width).map(|fields| fields[field]))
    }

    /// A record with the least of every field, and one with the greatest; neither if there are no records.
    pub fn extremes(&self) -> Vec<Value> {
        if self.numbers.is_empty() {
            return vec![];
        }
        let (least, greatest): (Vec<i64>, Vec<i64>) = (0..self.width).map(|field| self.extent(field)).unzip();
        vec![PackedNumbers::of(&least).into(), PackedNumbers::of(&greatest).into()]
    }
}

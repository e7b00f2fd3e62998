//! The records of a case that exist both as values and as objects.
//!
//! A constant often only rearranges the records that were read, and they are then copied neither out nor in again.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::lower::repr::Repr;
use crate::value::{List, Value};

pub type Record = triomphe::Arc<List>;
type Fields = Arc<[Repr]>;

/// Its objects must never be freed before it is.
#[derive(Default)]
pub struct Twins {
    /// In the order noted, and so freed in the order made: the next case then finds its memory side by side again.
    /// Holding a value keeps its address from being used for another.
    all: Vec<Twin>,
    /// Places in `all`, by address.
    by_object: FxHashMap<i64, usize>,
    by_value: FxHashMap<usize, usize>,
    /// The fields that were last wanted, and those that could be read as them. The next record is mostly alike.
    last_readable: Option<(Fields, Fields)>,
}

struct Twin {
    record: Record,
    object: i64,
    /// How the object holds them.
    fields: Fields,
}

/// A record of a few numbers is copied sooner than it is looked up.
pub fn is_worth_sharing(fields: &[Repr]) -> bool {
    !fields.iter().all(Repr::is_plain)
}

impl Twins {
    /// Makes room for so many, if none has been noted yet. Later lists mostly hold the same records again.
    pub fn expect_first(&mut self, count: usize) {
        if self.all.is_empty() {
            self.all.reserve(count);
            self.by_object.reserve(count);
            self.by_value.reserve(count);
        }
    }

    pub fn note(&mut self, record: &Record, object: i64, fields: &Fields) {
        self.by_object.insert(object, self.all.len());
        self.by_value.insert(Record::as_ptr(record) as usize, self.all.len());
        self.all.push(Twin { record: record.clone(), object, fields: fields.clone() });
    }

    pub fn value(&self, object: i64) -> Option<Value> {
        self.by_object.get(&object).map(|&place| Value::List(self.all[place].record.clone()))
    }

    /// One that can be read as `fields` say.
    pub fn object(&mut self, record: &Record, fields: &Fields) -> Option<i64> {
        let place = *self.by_value.get(&(Record::as_ptr(record) as usize))?;
        let Twin { object, fields: held, .. } = &self.all[place];
        if let Some((last_wanted, last_held)) = &self.last_readable
            && Arc::ptr_eq(last_wanted, fields)
            && Arc::ptr_eq(last_held, held)
        {
            return Some(*object);
        }
        if !fields.iter().zip(held.iter()).all(|(wanted, held)| wanted.reads(held)) {
            return None;
        }
        self.last_readable = Some((fields.clone(), held.clone()));
        Some(*object)
    }
}

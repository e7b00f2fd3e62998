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
    /// By the address of the object. Holding a value keeps its own address from being used again.
    values: FxHashMap<i64, Record>,
    /// By the address of the value, each with how its fields are held.
    objects: FxHashMap<usize, (i64, Fields)>,
    /// The fields that were last wanted, and those that could be read as them. The next record is mostly alike.
    last_readable: Option<(Fields, Fields)>,
}

/// A record of a few numbers is copied sooner than it is looked up.
pub fn is_worth_sharing(fields: &[Repr]) -> bool {
    !fields.iter().all(Repr::is_plain)
}

impl Twins {
    pub fn note(&mut self, record: &Record, object: i64, fields: &Fields) {
        self.values.insert(object, record.clone());
        self.objects.insert(Record::as_ptr(record) as usize, (object, fields.clone()));
    }

    pub fn value(&self, object: i64) -> Option<Value> {
        self.values.get(&object).cloned().map(Value::List)
    }

    /// One that can be read as `fields` say.
    pub fn object(&mut self, record: &Record, fields: &Fields) -> Option<i64> {
        let (object, held) = self.objects.get(&(Record::as_ptr(record) as usize))?;
        let is_known =
            self.last_readable.as_ref().is_some_and(|last| Arc::ptr_eq(&last.0, fields) && Arc::ptr_eq(&last.1, held));
        if !is_known {
            fields.iter().zip(held.iter()).all(|(wanted, held)| wanted.reads(held)).then_some(())?;
            self.last_readable = Some((fields.clone(), held.clone()));
        }
        Some(*object)
    }
}

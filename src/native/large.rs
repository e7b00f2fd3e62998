//! Large lists and maps that routines are compiled for. Each is laid out once, for all the routines that read it.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::heap::Heap;
use super::objects::Maker;
use crate::budget::Budget;
use crate::lower::repr::{Form, Geometry, Repr};
use crate::value::Value;

/// Fewer members are laid out again in less time than compiling takes. The crate's own tests share nearly all.
const LEAST_MEMBERS: usize = if cfg!(test) { 2 } else { 1 << 12 };

pub struct LargeObject {
    value: Value,
    repr: Repr,
    pub address: i64,
    pub heap: Heap,
}

/// An object lasts only as long as some routine holds it.
#[derive(Default)]
pub struct LargeObjects(Mutex<Vec<Weak<LargeObject>>>);

pub fn is_large(value: &Value, repr: &Repr) -> bool {
    matches!(repr.form, Form::List { .. } | Form::Map { .. })
        && value.size() >= LEAST_MEMBERS
        && !repr.depends_on_the_grid()
}

impl LargeObjects {
    fn find(&self, value: &Value, fits: impl Fn(&Repr) -> bool) -> Option<Arc<LargeObject>> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().filter_map(Weak::upgrade).find(|object| object.value.is_same_object(value) && fits(&object.repr))
    }

    /// How this very value is held, if it has been laid out.
    pub fn repr_of(&self, value: &Value) -> Option<Repr> {
        self.find(value, |_| true).map(|object| object.repr.clone())
    }

    /// `None` if the value does not fit `repr`, or the budget.
    pub fn lay_out(&self, value: &Value, repr: &Repr, geometry: Geometry, budget: &Budget) -> Option<Arc<LargeObject>> {
        if let Some(object) = self.find(value, |held| repr.reads(held)) {
            return Some(object);
        }
        let mut heap = Heap::default();
        let address = Maker { heap: &mut heap, budget, geometry }.word(value, repr)?;
        let object = Arc::new(LargeObject { value: value.clone(), repr: repr.clone(), address, heap });
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|known| known.strong_count() > 0);
        all.push(Arc::downgrade(&object));
        Some(object)
    }
}

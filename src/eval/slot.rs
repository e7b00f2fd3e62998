//! Where a constant is kept.

use std::sync::OnceLock;

use triomphe::Arc;

use crate::value::{CellSet, Set, Shape, Value};

#[derive(Clone, Default)]
pub struct Slot {
    /// It was read before any other thread could see the case, which spares the lock.
    read: Value,
    /// Otherwise `read` is at most what the last case left behind, for its memory.
    is_read: bool,
    awaited: OnceLock<Value>,
}

impl Slot {
    #[inline(always)]
    pub fn as_read(&self) -> Option<&Value> {
        self.is_read.then_some(&self.read)
    }

    #[inline]
    pub fn get(&self) -> Option<&Value> {
        self.as_read().or_else(|| self.awaited.get())
    }

    /// Gives the value that was there first.
    pub fn fill(&self, value: Value) -> &Value {
        self.as_read().unwrap_or_else(|| self.awaited.get_or_init(|| value))
    }

    #[inline]
    pub fn clear(&mut self) {
        self.is_read = false;
        if matches!(self.read, Value::Text(_) | Value::List(_) | Value::Map(_)) {
            self.read = Value::None;
        }
        if self.awaited.get().is_some() {
            self.awaited = OnceLock::new();
        }
    }

    #[inline(always)]
    pub fn keep(&mut self, value: Value) {
        match (&mut self.read, &value) {
            // The usual number is written in place, with nothing to drop.
            (Value::Int(old), &Value::Int(new)) => *old = new,
            (old, _) => *old = value,
        }
        self.is_read = true;
    }

    /// As `keep`, for a set of cells. `overwrite` is given any old set, where the new one will stay.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn keep_cells(&mut self, overwrite: impl FnOnce(&mut CellSet)) {
        self.is_read = true;
        if let Value::Set(set) = &mut self.read
            && let Some(Set::Cells(cells)) = Arc::get_mut(set)
        {
            return overwrite(cells);
        }
        self.keep_new_cells(overwrite);
    }

    #[inline(never)]
    fn keep_new_cells(&mut self, overwrite: impl FnOnce(&mut CellSet)) {
        let mut cells = CellSet::empty(Shape::default());
        overwrite(&mut cells);
        self.read = cells.into();
    }
}

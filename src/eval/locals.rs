//! The values of a frame's locals.

use std::ops::{Index, IndexMut};

use crate::ir::Local;
use crate::value::Value;

/// Each is `none` until it is set. Most frames set none at all, so room is made only when one is.
#[derive(Clone, Debug, Default)]
pub struct Locals(Vec<Value>);

impl Locals {
    #[cold]
    fn make_room(&mut self, local: Local) {
        self.0.resize(local + 1, Value::None);
    }
}

impl Index<Local> for Locals {
    type Output = Value;

    #[inline]
    fn index(&self, local: Local) -> &Value {
        self.0.get(local).unwrap_or(&Value::None)
    }
}

impl IndexMut<Local> for Locals {
    #[inline]
    fn index_mut(&mut self, local: Local) -> &mut Value {
        if local >= self.0.len() {
            self.make_room(local);
        }
        &mut self.0[local]
    }
}

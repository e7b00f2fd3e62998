//! A place for what a later stage keeps with a program or a case.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

/// It holds one value, of a type that the stages before its owner need not know.
#[derive(Debug, Default)]
pub struct Attachment(OnceLock<Arc<dyn Any + Send + Sync>>);

// What is kept here is a cache, which a panic leaves usable.
impl UnwindSafe for Attachment {}
impl RefUnwindSafe for Attachment {}

impl Attachment {
    /// The value, which begins as its type's default. `None` if one of another type is there.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> Option<Arc<T>> {
        self.0.get_or_init(|| Arc::new(T::default())).clone().downcast().ok()
    }

    /// As `get`, borrowed.
    #[inline]
    pub fn peek<T: Any + Default + Send + Sync>(&self) -> Option<&T> {
        self.0.get_or_init(|| Arc::new(T::default())).downcast_ref()
    }
}

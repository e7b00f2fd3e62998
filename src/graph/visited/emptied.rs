//! Flat tables of ranks that have been emptied, kept for the thread's next search. A fresh one must first be cleared whole.

use std::cell::RefCell;

use crate::graph::flat::Flat;

const MOST_KEPT: usize = 2;
const MOST_KEYS: usize = 1 << 18;

thread_local! {
    static KEPT: RefCell<Vec<Flat<u64>>> = const { RefCell::new(Vec::new()) };
}

/// One with room for all the keys of so many bits.
pub fn take(key_bits: u32) -> Option<Flat<u64>> {
    let is_large_enough = |table: &mut Flat<u64>| table.len().ilog2() >= key_bits;
    KEPT.try_with(|kept| kept.borrow_mut().pop_if(is_large_enough)).ok()?
}

/// The table must have no marks.
pub fn put(table: Flat<u64>) {
    if table.len() > MOST_KEYS {
        return;
    }
    // A thread that is ending keeps nothing.
    let _ = KEPT.try_with(|kept| {
        let mut kept = kept.borrow_mut();
        kept.push(table);
        kept.sort_by_key(Flat::len);
        if kept.len() > MOST_KEPT {
            kept.remove(0);
        }
    });
}

//! The memory of buffers that are done with, kept for the thread's next search.
//!
//! A search of a few states would otherwise spend more time in growing its buffers than in filling them.

use std::cell::RefCell;

const MOST_KEPT: usize = 8;
/// Of all the states that are kept.
const MOST_WORDS: usize = 1 << 19;

/// The words and the costs of a list of states, and the sources of edges to them. What they hold means nothing.
pub type Memory = (Vec<u64>, Vec<i64>, Vec<u32>);

thread_local! {
    static SPARE: RefCell<Vec<Memory>> = const { RefCell::new(Vec::new()) };
}

pub fn take() -> Memory {
    SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten().unwrap_or_default()
}

pub fn put(memory: Memory) {
    let words = |memory: &Memory| memory.0.capacity().max(memory.1.capacity());
    // A thread that is ending keeps nothing.
    let _ = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        let kept: usize = spare.iter().map(words).sum();
        if spare.len() < MOST_KEPT && kept + words(&memory) <= MOST_WORDS {
            spare.push(memory);
        }
    });
}

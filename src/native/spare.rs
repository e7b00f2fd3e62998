//! The routines that a thread's last searches used, kept so that the next case need only give them its inputs.

use std::cell::RefCell;

use super::cache::Label;
use super::ready::Ready;
use crate::lower::routine::Case;

const MOST_KEPT: usize = 16;
/// A search that needed more words than this has nothing to gain from a head start.
const MOST_WORDS: usize = 1 << 14;

thread_local! {
    /// The last used come last. They stay in their boxes, since they are moved about often.
    #[allow(clippy::vec_box)]
    static SPARE: RefCell<Vec<Box<Ready>>> = const { RefCell::new(Vec::new()) };
}

/// Keeps a routine that is done with, if another case may want it.
pub fn set_aside(mut ready: Box<Ready>) {
    if ready.label.is_none() || ready.runtime.size() > MOST_WORDS {
        return;
    }
    ready.unload();
    // A thread that is ending keeps nothing.
    let _ = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        if spare.len() == MOST_KEPT {
            spare.remove(0);
        }
        spare.push(ready);
    });
}

/// One with this label that is worthy and fits the case, loaded with its inputs.
pub fn take(label: Label, case: &Case, is_worthy: impl Fn(&Ready) -> bool) -> Option<Box<Ready>> {
    let mut misfits = Vec::new();
    // Loading may work a constant out, which may need a routine too, so the list is not borrowed meanwhile.
    let next = || {
        let take = |spare: &RefCell<Vec<Box<Ready>>>| {
            let mut spare = spare.borrow_mut();
            let place = spare.iter().rposition(|ready| ready.label == Some(label) && is_worthy(ready))?;
            if place + 1 == spare.len() { spare.pop() } else { Some(spare.remove(place)) }
        };
        SPARE.try_with(take).ok().flatten()
    };
    let mut found = None;
    while let Some(mut ready) = next() {
        if ready.load(case).is_some() {
            found = Some(ready);
            break;
        }
        misfits.push(ready);
    }
    misfits.into_iter().rev().for_each(set_aside);
    found
}

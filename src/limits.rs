//! The fixed limits on size and nesting. `docs/limits.md` states them for users.

pub const SPEC_BYTES: usize = 16 << 20;
pub const BRACKET_DEPTH: usize = 128;
pub const EXPRESSION_DEPTH: usize = 1000;
/// Nodes of the checked program, with every `fn` expanded where it is called.
pub const EXPANDED_NODES: usize = 1_000_000;
pub const STATE_VARIABLES: usize = 64;
pub const STATE_BITS: usize = 1 << 24;
pub const COST_ITEMS: usize = 4;
pub const GRID_CELLS: u64 = 1 << 28;
pub const COLLECTION_ITEMS: usize = 1 << 26;
pub const LOOP_STEPS: u64 = 10_000_000;
pub const INPUT_WORD_BYTES: usize = 1 << 28;
pub const DECIMAL_PLACES: i64 = 100;
pub const DIAGNOSTICS: usize = 50;

/// Runs `work` on a stack that holds any recursion the limits above allow.
pub fn with_stack<R>(work: impl FnOnce() -> R) -> R {
    const NEEDED: usize = if cfg!(debug_assertions) { 48 << 20 } else { 6 << 20 };
    stacker::maybe_grow(NEEDED, THREAD_STACK, work)
}

/// A thread with this much stack never has to grow it.
pub const THREAD_STACK: usize = 64 << 20;

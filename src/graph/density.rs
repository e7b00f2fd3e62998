//! When a table with a slot for every possible key beats a hash table.

/// Any search may clear so many bytes, and so many more for each state that it is likely to have.
const FREE_BYTES: usize = 4 << 10;
const BYTES_PER_LIKELY_STATE: usize = 64;
/// A search that has come this far is likely to go much further.
const BYTES_PER_SEEN_STATE: usize = 128;
const MOST_KEY_BITS: u32 = 30;

/// How many keys a graph could have, and how many it is likely to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Density {
    /// The key is one word, and below two to this power.
    pub key_bits: Option<u32>,
    /// So many of its highest bits follow from the cost.
    pub cost_bits: u32,
    pub likely_states: usize,
}

impl Density {
    /// For a table whose states all have one cost.
    pub fn at_one_cost(self) -> Self {
        Density { key_bits: self.key_bits.map(|bits| bits - self.cost_bits), cost_bits: 0, ..self }
    }

    /// The number of slots of a flat table, if it pays for a search that has seen so many states.
    #[inline]
    pub fn flat_slots(self, slot_bits: usize, seen: usize) -> Option<usize> {
        let slots = 1usize << self.key_bits.filter(|&bits| bits <= MOST_KEY_BITS)?;
        let earned =
            self.likely_states.saturating_mul(BYTES_PER_LIKELY_STATE).max(seen.saturating_mul(BYTES_PER_SEEN_STATE));
        ((slots / 8).saturating_mul(slot_bits) <= earned.max(FREE_BYTES)).then_some(slots)
    }
}

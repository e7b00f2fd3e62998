//! A visited table, as a routine is given it.

use crate::graph::Marks;
use crate::lower::routine::{Filter, Seen, slot};
use crate::native::services::holds;

#[derive(Clone, Copy)]
pub struct Table {
    pub filter: Filter,
    bytes: *mut [u8],
    /// How many states it has room for.
    keys: usize,
    stamp: u8,
}

impl Table {
    #[inline]
    fn new<T: bytemuck::Pod>(filter: Filter, keys: usize, entries: &mut [T]) -> Self {
        assert!(keys > 0);
        Table { filter, bytes: bytemuck::cast_slice_mut(entries), keys, stamp: 0 }
    }

    #[inline]
    pub fn of(marks: Option<Marks>) -> Self {
        match marks {
            None => Table::new::<u8>(Filter::None, 1, &mut []),
            Some(Marks::Bits(bits)) => Table::new(Filter::Seen(Seen::Bits), bits.len() * 64, bits),
            Some(Marks::Stamps(bytes, stamp)) => {
                Table { stamp, ..Table::new(Filter::Seen(Seen::Stamps), bytes.len(), bytes) }
            }
            Some(Marks::Settled(bits)) => Table::new(Filter::Unmarked(Seen::Bits), bits.len() * 64, bits),
            Some(Marks::Ranks(marks)) => Table::new(Filter::Ranks, marks.len(), marks),
            Some(Marks::Costs(bytes, width)) => Table::new(Filter::Costs(width), bytes.len() / width as usize, bytes),
            Some(Marks::Lists(marks, items)) => Table::new(Filter::Lists, marks.len() / items, marks),
        }
    }

    /// No table, for `Filter::Numbered`.
    pub fn numbering() -> Self {
        Table { filter: Filter::Numbered, ..Table::of(None) }
    }

    #[inline]
    pub fn lend(self, environment: &mut [i64]) {
        environment[slot::VISITED] = self.bytes.cast::<u8>() as i64;
        environment[slot::VISITED_MASK] = self.keys as i64 - 1;
        environment[slot::STAMP] = self.stamp.into();
    }

    pub fn holds(self, first: i64, end: i64) -> bool {
        holds(self.bytes, first, end)
    }
}

//! The test of an edge against a flat visited table, which takes no branch.

use super::Lowering;
use super::code::{Binary, Width};
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::routine::{Seen, slot};
use crate::graph::MarkWidth;

const BYTES: Interval = Interval::new(0, u8::MAX as i64);

impl Lowering<'_, '_> {
    pub(super) fn is_marked(&mut self, seen: Seen, state: Num) -> Num {
        let table = self.visited();
        if seen == Seen::Bits {
            return self.bit(table, state, Memory::Mutable);
        }
        let byte = self.code.load(table, state, Width::Byte, Memory::Mutable, BYTES);
        let stamp = self.read_slot(slot::STAMP, Memory::Header, BYTES);
        self.code.eq(byte, stamp)
    }

    /// Marks a state as seen if the move is made. Gives whether that is news.
    pub(super) fn mark(&mut self, seen: Seen, state: Num, is_made: Num) -> Num {
        let table = self.visited();
        let (place, width) = match seen {
            Seen::Bits => (self.code.shift_right(state, 6.into()), Width::Word),
            Seen::Stamps => (state, Width::Byte),
        };
        let before = self.code.load(table, place, width, Memory::Mutable, Interval::ALL);
        let after = match seen {
            Seen::Bits => self.with_bit(before, state, true, is_made),
            Seen::Stamps => {
                let stamp = self.read_slot(slot::STAMP, Memory::Header, BYTES);
                self.code.select(is_made, stamp, before)
            }
        };
        self.code.store(table, place, width, after);
        self.code.ne(before, after)
    }

    pub(super) fn is_cheaper(&mut self, marks: MarkWidth, state: Num, total: Num, is_made: Num) -> Num {
        let table = self.visited();
        let width = match marks {
            MarkWidth::Short => Width::Short,
            MarkWidth::Half => Width::Half,
            MarkWidth::Word => Width::Word,
        };
        let total = self.confined(total, Interval::new(0, marks.greatest_cost()));
        let offer = self.code.xor(total, ((u64::MAX >> (64 - marks.bits())) as i64).into());
        let mark = self.code.load(table, state, width, Memory::Mutable, Interval::ALL);
        let is_better = self.code.raw(Binary::Below, mark, offer, Interval::TRUTH);
        let is_kept = self.code.and(is_better, is_made);
        let mark = self.code.select(is_kept, offer, mark);
        self.code.store(table, state, width, mark);
        is_kept
    }

    pub(super) fn is_lesser_list(&mut self, state: Num, totals: &[Num], is_made: Num) -> Num {
        let table = self.visited();
        let first = self.code.mul(state, (totals.len() as i64).into());
        let (mut is_better, mut items) = (Num::FALSE, Vec::new());
        for (item, &total) in totals.iter().enumerate().rev() {
            let place = self.code.add(first, (item as i64).into());
            let offer = self.code.xor(total, if item == 0 { -1 } else { i64::MAX }.into());
            let mark = self.code.load(table, place, Width::Word, Memory::Mutable, Interval::ALL);
            let is_higher = self.code.raw(Binary::Below, mark, offer, Interval::TRUTH);
            let is_level = self.code.eq(mark, offer);
            let is_better_later = self.code.and(is_level, is_better);
            is_better = self.code.or(is_higher, is_better_later);
            items.push((place, mark, offer));
        }
        let is_kept = self.code.and(is_better, is_made);
        for (place, mark, offer) in items {
            let mark = self.code.select(is_kept, offer, mark);
            self.code.store(table, place, Width::Word, mark);
        }
        is_kept
    }

    pub(super) fn is_better_ranked(&mut self, key: Num, rank: Num, is_made: Num) -> Num {
        let rank = self.confined(rank, Interval::new(i64::MIN, i64::MAX - 1));
        let offer = self.code.xor(rank, i64::MAX.into());
        let table = self.visited();
        let mark = self.code.load(table, key, Width::Word, Memory::Mutable, Interval::ALL);
        let [is_kept, is_dominated] = [(mark, offer), (offer, mark)].map(|(worse, better)| {
            let is_worse = self.code.raw(Binary::Below, worse, better, Interval::TRUTH);
            self.code.and(is_worse, is_made)
        });
        let mark = self.code.select(is_kept, offer, mark);
        self.code.store(table, key, Width::Word, mark);
        if self.outline.counts_cuts {
            let dominated = self.read_slot(slot::DOMINATED, Memory::Mutable, Interval::ALL);
            let dominated = self.code.add(dominated, is_dominated);
            self.write_slot(slot::DOMINATED, dominated);
        }
        is_kept
    }

    fn visited(&mut self) -> Num {
        self.read_slot(slot::VISITED, Memory::Header, Interval::ALL)
    }

    /// A place in the table for a state's first word. `has_strays` says whether a code may be outside its domain.
    pub(super) fn key_of(&mut self, word: Num, has_strays: Num) -> Num {
        if self.is_whole_search && self.code.narrowed(has_strays).known() == Some(0) {
            return word.within(Interval::SMALL);
        }
        let mask = self.read_slot(slot::VISITED_MASK, Memory::Header, Interval::SMALL);
        self.code.and(word, mask)
    }
}

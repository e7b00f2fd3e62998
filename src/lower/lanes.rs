//! A table's items compared with a value all at once, each in its own lane of a word.
//!
//! The result has a flag for each item. In a table of one word that is the top bit of the item's lane; for several
//! words the flags are gathered side by side.

use super::Lowering;
use super::code::Unary;
use super::flow::Slot;
use super::interval::Interval;
use super::numbers::Num;
use super::packed::Packed;
use super::symbol::Sym;

const MOST_WORDS: i64 = 8;

/// How the items of a variable lie in its words, and their flags in one word.
#[derive(Clone, Copy)]
pub struct Lanes {
    width: i64,
    words: i64,
    stride: i64,
}

/// The word that has `pattern` at every multiple of `width` where a whole lane fits.
fn repeated(pattern: i64, width: i64) -> i64 {
    (0..64 / width).fold(0, |word, lane| word | pattern << (lane * width))
}

fn ones(count: i64) -> i64 {
    u64::MAX.unbounded_shr(64 - count as u32) as i64
}

impl Lanes {
    pub fn flag(self, item: usize) -> i64 {
        1 << ((item as i64 + 1) * self.stride - 1)
    }

    pub fn has_flags_for(self, items: usize) -> bool {
        items as i64 <= 64 / self.stride
    }

    pub fn first_flags(self, items: usize) -> i64 {
        (0..items).fold(0, |flags, item| flags | self.flag(item))
    }

    /// A bit that is the flag of no item, if there are fewer than 64.
    pub fn spare_flag(self) -> i64 {
        if self.stride > 1 { 1 } else { i64::MIN }
    }
}

impl Lowering<'_, '_> {
    /// `None` if it has too many items, or if their bits are not known or not up to date.
    pub(super) fn lanes(&mut self, packed: &Packed) -> Option<Lanes> {
        let (width, words, index) = (packed.item_bits.known()?, packed.word_count(), packed.index);
        let has_no_stray = self.read_number_in(Slot::StrayItem(index)).known() == Some(-1);
        let fits = width > 0
            && words <= MOST_WORDS
            && has_no_stray
            && (words == 1 || self.assumed_of_search(move |it| (it.layout.variables[index].items <= 64).into()) == 1);
        fits.then_some(Lanes { width, words, stride: if words == 1 { width } else { 1 } })
    }

    /// The flags of the items that are not this value. The other bits may be anything.
    pub(super) fn differing(&mut self, packed: &Packed, lanes: Lanes, value: &Sym) -> Num {
        let found = self.encoded(&packed.codes, value);
        let lower_bits = Num::constant(repeated(ones(lanes.width - 1), lanes.width));
        let mut flags = self.code.sub(found.is_inside, 1.into());
        for place in 0..lanes.words {
            let difference = self.difference(packed, lanes, place, found.index);
            // A lane's lower bits carry into its top one unless they are all 0.
            let lower = self.code.and(difference, lower_bits);
            let carried = self.code.add(lower, lower_bits);
            let mut own = self.code.or(carried, difference);
            if lanes.words > 1 {
                let gathered = self.gathered(own, lanes.width);
                own = self.code.shift_left(gathered, (place * 64 / lanes.width).into());
            }
            flags = self.code.or(flags, own);
        }
        flags
    }

    /// Whether all of the items with these flags are this value. There must be some.
    pub(super) fn are_all_equal(&mut self, packed: &Packed, lanes: Lanes, flags: i64, value: &Sym) -> Num {
        let (found, per_word) = (self.encoded(&packed.codes, value), 64 / lanes.width);
        let mut differences = Num::constant(0);
        for place in 0..lanes.words {
            let is_flagged = |lane: &i64| {
                let item = place * per_word + lane;
                item < 64 && flags & lanes.flag(item as usize) != 0
            };
            let mask =
                (0..per_word).filter(is_flagged).fold(0, |all, lane| all | ones(lanes.width) << (lane * lanes.width));
            let difference = self.difference(packed, lanes, place, found.index);
            let difference = self.code.and(difference, mask.into());
            differences = self.code.or(differences, difference);
        }
        let are_equal = self.code.eq(differences, 0.into());
        self.code.and(are_equal, found.is_inside)
    }

    /// One of the words, with 0 in just the lanes that have this code.
    fn difference(&mut self, packed: &Packed, lanes: Lanes, place: i64, code: Num) -> Num {
        let word = self.packed_word(packed, place.into());
        let in_every_lane = self.code.mul(code, repeated(1, lanes.width).into());
        self.code.xor(word, in_every_lane)
    }

    /// The top bits of the lanes, side by side. The width must be a power of two.
    fn gathered(&mut self, word: Num, width: i64) -> Num {
        let count = 64 / width;
        let lowered = self.code.shift_right(word, (width - 1).into());
        let mut bits = self.code.and(lowered, repeated(1, width).into());
        // Neighbouring groups are joined until they are so far apart that one product can move them all.
        let (mut group, mut apart) = (1, width);
        while apart < count {
            let neighbours = self.code.shift_right(bits, (apart - group).into());
            let both = self.code.or(bits, neighbours);
            (group, apart) = (2 * group, 2 * apart);
            bits = self.code.and(both, repeated(ones(group), apart).into());
        }
        let factor = (0..64 / apart).fold(0, |all: i64, place| all | 1 << (64 - count - place * (apart - group)));
        let at_the_top = self.code.mul(bits, factor.into());
        self.code.shift_right(at_the_top, (64 - count).into())
    }

    pub(super) fn flag_of(&mut self, lanes: Lanes, item: Num) -> Num {
        let bit = self.code.mul(item, lanes.stride.into());
        self.code.shift_left(lanes.flag(0).into(), bit)
    }

    /// The item whose flag is this bit.
    pub(super) fn flagged_item(&mut self, packed: &Packed, lanes: Lanes, bit: Num) -> Num {
        let item = self.quotient(bit.within(Interval::new(0, 63)), lanes.stride.into());
        item.within(Interval::new(0, (packed.items.bounds.high - 1).max(0)))
    }

    /// The place of the lowest or of the highest bit that is set, or 0.
    pub(super) fn outermost_bit(&mut self, flags: Num, is_highest: bool) -> Num {
        if !is_highest {
            let zeros = self.code.unary(Unary::TrailingZeros, flags);
            return self.code.and(Num { bounds: Interval::ALL, ..zeros }, 63.into());
        }
        let flags = self.code.or(flags, 1.into());
        let zeros = self.code.unary(Unary::LeadingZeros, flags);
        self.code.sub(63.into(), zeros)
    }
}

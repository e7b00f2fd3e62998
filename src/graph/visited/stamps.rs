//! A byte for every possible state, which says in which of the thread's searches it was last seen.
//!
//! A search begins by taking the next stamp, and not by clearing, so one of a few states can afford a large table.
//! Neighbours share no word, as bits would, so that no test waits for the one before it.

use std::cell::Cell;

use super::Marks;

/// A larger table would not stay in the cache.
const MOST_KEY_BITS: u32 = 20;

#[derive(Default)]
struct Sheet {
    bytes: Vec<u8>,
    /// No byte is above it.
    stamp: u8,
    /// The bytes from here on are 0.
    used: usize,
}

/// A sheet is cleared when its stamps run out, so small searches have their own, and do not use up those of a large one.
const KEY_BITS_PER_SHEET: u32 = 4;
const KEY_BITS_OF_FIRST_SHEET: u32 = 8;
const SHEETS: usize = sheet_for(1 << MOST_KEY_BITS) + 1;

thread_local! {
    /// `None` while a search has it.
    static SHEET: [Cell<Option<Sheet>>; SHEETS] =
        const { [const { Cell::new(Some(Sheet { bytes: Vec::new(), stamp: 0, used: 0 })) }; SHEETS] };
}

#[inline]
const fn sheet_for(keys: usize) -> usize {
    let further_bits = keys.trailing_zeros().saturating_sub(KEY_BITS_OF_FIRST_SHEET);
    further_bits.div_ceil(KEY_BITS_PER_SHEET) as usize
}

pub struct Stamps {
    sheet: Sheet,
    keys: usize,
}

impl Stamps {
    /// `None` if the keys are too many, or another search has the thread's table.
    #[inline]
    pub fn new(key_bits: u32) -> Option<Self> {
        if key_bits > MOST_KEY_BITS {
            return None;
        }
        let keys = 1 << key_bits;
        let mut sheet = SHEET.try_with(|sheets| sheets[sheet_for(keys)].take()).ok()??;
        if sheet.bytes.len() < keys {
            sheet = Sheet { bytes: vec![0; keys], stamp: 0, used: 0 };
        }
        if sheet.stamp == u8::MAX {
            sheet.bytes[..sheet.used].fill(0);
            (sheet.stamp, sheet.used) = (0, 0);
        }
        sheet.stamp += 1;
        sheet.used = sheet.used.max(keys);
        Some(Stamps { sheet, keys })
    }

    #[inline]
    pub fn contains(&self, key: u64) -> bool {
        self.sheet.bytes[key as usize] == self.sheet.stamp
    }

    /// Returns whether the key is new.
    #[inline]
    pub fn insert(&mut self, key: u64) -> bool {
        let stamp = self.sheet.stamp;
        std::mem::replace(&mut self.sheet.bytes[..self.keys][key as usize], stamp) != stamp
    }

    #[inline]
    pub fn marks(&mut self) -> Marks<'_> {
        Marks::Stamps(&mut self.sheet.bytes[..self.keys], self.sheet.stamp)
    }
}

impl Drop for Stamps {
    fn drop(&mut self) {
        // A thread that is ending keeps nothing.
        let _ = SHEET.try_with(|sheets| sheets[sheet_for(self.keys)].set(Some(std::mem::take(&mut self.sheet))));
    }
}

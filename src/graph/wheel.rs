//! Rows of words in order of priority, for a search whose least priority never falls.
//!
//! A row waits in the bucket of the first digit in which its priority differs from the least. When the turn of such a
//! bucket comes, its rows are spread over those of later digits. So no two rows are compared, however far apart they are.

use std::cell::RefCell;

const DIGIT_BITS: u32 = 8;
const DIGITS: usize = 1 << DIGIT_BITS;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;
const BUCKETS: usize = LEVELS * DIGITS;
/// A bucket's first memory, in words.
const FIRST_WORDS: usize = 24;
/// An emptied bucket keeps up to this many words. More are passed on to the next that needs them.
const MOST_KEPT_WORDS: usize = 1 << 7;
const MOST_KEPT_WHEELS: usize = 32;

thread_local! {
    /// The empty buckets of wheels that are done with. A short search would spend much of its time in growing new ones.
    static KEPT: RefCell<Vec<Vec<Vec<u64>>>> = const { RefCell::new(Vec::new()) };
}

/// Which buckets have rows.
#[derive(Default)]
struct Occupied {
    words: [u64; BUCKETS / 64],
    /// A bit for each word that is not 0.
    summary: u64,
}

impl Occupied {
    #[inline(always)]
    fn has(&self, place: usize) -> bool {
        self.words[place % BUCKETS / 64] >> (place % 64) & 1 == 1
    }

    #[inline(always)]
    fn insert(&mut self, place: usize) {
        let word = place % BUCKETS / 64;
        self.words[word] |= 1 << (place % 64);
        self.summary |= 1 << word;
    }

    #[inline(always)]
    fn remove(&mut self, place: usize) {
        let word = place % BUCKETS / 64;
        self.words[word] &= !(1 << (place % 64));
        self.summary &= !(u64::from(self.words[word] == 0) << word);
    }

    #[inline(always)]
    fn first(&self) -> Option<usize> {
        let word = self.summary.trailing_zeros() as usize;
        Some(word * 64 + self.words.get(word)?.trailing_zeros() as usize)
    }
}

/// The first word of a row is its priority, less its lowest `packed_bits`.
pub struct Wheel {
    packed_bits: u32,
    floor: u64,
    occupied: Occupied,
    /// Those of the last digit come first. It is grown as far as it is used.
    buckets: Vec<Vec<u64>>,
    spare: Vec<Vec<u64>>,
}

impl Wheel {
    /// For rows of one word, with so many bits below the priority.
    pub fn packed(bits: u32) -> Self {
        let buckets = KEPT.try_with(|kept| kept.borrow_mut().pop()).ok().flatten().unwrap_or_default();
        Wheel { packed_bits: bits, floor: 0, occupied: Occupied::default(), buckets, spare: vec![] }
    }

    #[inline]
    pub fn packed_bits(&self) -> u32 {
        self.packed_bits
    }

    /// Makes each such row two words: its priority, and the bits below.
    #[cold]
    pub fn unpack(&mut self) {
        let bits = std::mem::take(&mut self.packed_bits);
        for rows in &mut self.buckets {
            *rows = rows.iter().flat_map(|&row| [row >> bits, row & !(!0 << bits)]).collect();
        }
    }

    /// The least priority, as `turn` last found it.
    #[inline]
    pub fn floor(&self) -> i64 {
        self.floor as i64
    }

    pub fn is_empty(&self) -> bool {
        self.occupied.first().is_none()
    }

    /// Where a row of so many words must be appended. A priority below the floor is raised to it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn bucket(&mut self, priority: i64, row_words: usize) -> &mut Vec<u64> {
        let priority = priority.max(self.floor()) as u64;
        let level = ((priority ^ self.floor) | 1).ilog2() / DIGIT_BITS;
        let digit = (priority >> (level * DIGIT_BITS)) as usize % DIGITS;
        let place = level as usize * DIGITS + digit;
        self.occupied.insert(place);
        if self.buckets.get(place).is_none_or(|rows| rows.capacity() - rows.len() < row_words) {
            self.grow(place, row_words);
        }
        &mut self.buckets[place]
    }

    #[cold]
    fn grow(&mut self, place: usize, words: usize) {
        if self.buckets.len() <= place {
            self.buckets.resize_with((place + 1).next_multiple_of(DIGITS / 4), Vec::new);
        }
        let rows = &mut self.buckets[place];
        let is_large = rows.len() + words > FIRST_WORDS;
        if let Some(mut larger) = self.spare.pop_if(|spare| is_large && spare.capacity() > rows.capacity()) {
            larger.extend_from_slice(rows);
            *rows = larger;
        }
        rows.reserve(words.max(FIRST_WORDS));
    }

    /// Whether any row has the floor's priority.
    #[inline]
    pub fn has_due(&self) -> bool {
        self.occupied.has(self.floor as usize % DIGITS)
    }

    /// The rows of the floor's priority, of which there must be some.
    #[inline]
    pub fn due(&mut self) -> &mut [u64] {
        &mut self.buckets[self.floor as usize % DIGITS]
    }

    /// Keeps only the first so many words of those rows.
    #[inline]
    pub fn keep_due(&mut self, words: usize) {
        let digit = self.floor as usize % DIGITS;
        self.buckets[digit].truncate(words);
        if words == 0 {
            self.occupied.remove(digit);
            self.pass_memory_on(digit);
        }
    }

    #[inline]
    fn pass_memory_on(&mut self, place: usize) {
        if self.buckets[place].capacity() > MOST_KEPT_WORDS {
            self.spare.push(std::mem::take(&mut self.buckets[place]));
        }
    }

    /// Raises the floor to the least priority of any row. Returns false if there are none.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn turn(&mut self, row_words: usize) -> bool {
        let Some(place) = self.occupied.first() else { return false };
        if place < DIGITS {
            self.floor = self.floor & !(DIGITS as u64 - 1) | place as u64;
            return true;
        }
        self.occupied.remove(place);
        let mut rows = std::mem::take(&mut self.buckets[place]);
        let (mut least, mut greatest) = (u64::MAX, 0);
        for row in rows.chunks_exact(row_words) {
            least = least.min(row[0]);
            greatest = greatest.max(row[0]);
        }
        self.floor = least >> self.packed_bits;
        if greatest >> self.packed_bits == self.floor {
            // All are due, and their new bucket is empty.
            std::mem::swap(self.bucket(self.floor(), 0), &mut rows);
        }
        for row in rows.chunks_exact(row_words) {
            self.bucket((row[0] >> self.packed_bits) as i64, row_words).extend_from_slice(row);
        }
        rows.clear();
        self.buckets[place] = rows;
        self.pass_memory_on(place);
        true
    }
}

impl Drop for Wheel {
    fn drop(&mut self) {
        while let Some(place) = self.occupied.first() {
            self.occupied.remove(place);
            self.buckets[place].clear();
            self.pass_memory_on(place);
        }
        // A thread that is ending keeps nothing.
        let _ = KEPT.try_with(|kept| {
            let mut kept = kept.borrow_mut();
            if kept.len() < MOST_KEPT_WHEELS {
                kept.push(std::mem::take(&mut self.buckets));
            }
        });
    }
}

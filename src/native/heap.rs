//! Where the objects of compiled code live. It is a stack: all above a mark is freed at once.

use std::collections::BTreeMap;
use std::mem::MaybeUninit;

use super::CHECKS_ACCESSES;
use super::twins::Twins;
use crate::budget::Budget;
use crate::value::Value;

const FIRST_CHUNK_WORDS: usize = 1 << 8;
const LARGEST_CHUNK_WORDS: usize = 1 << 17;
/// A loop whose garbage fills this much is left to the interpreter, which frees as it goes.
const MOST_WORDS: usize = 1 << 25;
/// A mark has the number of a chunk above the words used in it.
const CHUNK_SHIFT: u32 = 40;

/// A list that can grow in place.
struct Roomy {
    mark: i64,
    list: i64,
    items: usize,
}

/// Its memory never moves, and is reached only through raw pointers.
struct Chunk(*mut [MaybeUninit<i64>]);

// SAFETY: a chunk owns its memory, and a heap is written to only by whoever may change it.
unsafe impl Send for Chunk {}
// SAFETY: as above.
unsafe impl Sync for Chunk {}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: it came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

#[derive(Default)]
pub struct Heap {
    roomy: Vec<Roomy>,
    chunks: Vec<Chunk>,
    current: usize,
    used: usize,
    /// The values that objects point to or into, each with the mark before it.
    kept: Vec<(i64, Box<Value>)>,
    /// All the words that were ever allocated, as a measure of work.
    pub turnover: usize,
    /// Only a heap that is never released may have any.
    pub twins: Option<Box<Twins>>,
    /// Under `CHECKS_ACCESSES`: from the first byte of each block to its end, and the mark before it.
    blocks: BTreeMap<i64, (i64, i64)>,
}

impl Heap {
    pub fn mark(&self) -> i64 {
        (self.current << CHUNK_SHIFT | self.used) as i64
    }

    /// Notes that a list, made when the top was at `mark`, has room for so many items.
    pub fn note_room(&mut self, mark: i64, list: i64, items: usize) {
        self.roomy.push(Roomy { mark, list, items });
    }

    /// For how many items a list has room, if it is among the last that were noted; and otherwise 0.
    pub fn room_of(&self, list: i64) -> usize {
        self.roomy.iter().rev().take(256).find(|roomy| roomy.list == list).map_or(0, |roomy| roomy.items)
    }

    pub fn release(&mut self, mark: i64) {
        while self.roomy.pop_if(|roomy| roomy.mark >= mark).is_some() {}
        self.current = mark as usize >> CHUNK_SHIFT;
        self.used = mark as usize & ((1 << CHUNK_SHIFT) - 1);
        while self.kept.pop_if(|kept| kept.0 >= mark).is_some() {}
        if CHECKS_ACCESSES {
            self.blocks.retain(|_, block| block.1 < mark);
        }
    }

    /// Words that are not yet set. There is always at least one, which code may read in place of a missing item.
    #[inline]
    fn reserve(&mut self, words: usize, budget: &Budget) -> Option<*mut i64> {
        let (words, mark) = (words.max(1), self.mark());
        if self.chunks.get(self.current).is_none_or(|chunk| words > chunk.0.len() - self.used) {
            self.next_chunk(words, budget)?;
        }
        let first = self.chunks[self.current].0.cast::<i64>().wrapping_add(self.used);
        self.used += words;
        self.turnover += words;
        self.note_block(first as i64, words * size_of::<i64>(), mark);
        Some(first)
    }

    #[cold]
    fn next_chunk(&mut self, words: usize, budget: &Budget) -> Option<()> {
        let next = (self.current + 1).min(self.chunks.len());
        if self.chunks.get(next).is_none_or(|chunk| chunk.0.len() < words) {
            self.chunks.truncate(next);
            let held: usize = self.chunks.iter().map(|chunk| chunk.0.len()).sum();
            if held > MOST_WORDS {
                return None;
            }
            let size = words.max(held.clamp(FIRST_CHUNK_WORDS, LARGEST_CHUNK_WORDS));
            budget.reserve(size.checked_mul(size_of::<i64>())?).ok()?;
            self.chunks.push(Chunk(Box::into_raw(Box::new_uninit_slice(size))));
        }
        (self.current, self.used) = (next, 0);
        Some(())
    }

    /// A new object. The slice stays valid until the heap is released below it.
    #[inline]
    pub fn filled<'o>(&mut self, words: usize, fill: i64, budget: &Budget) -> Option<&'o mut [i64]> {
        let first = self.reserve(words, budget)?;
        // SAFETY: `reserve` gave at least this many words, to which nothing else refers.
        unsafe {
            std::slice::from_raw_parts_mut(first.cast(), words.max(1)).fill(MaybeUninit::new(fill));
            Some(std::slice::from_raw_parts_mut(first, words))
        }
    }

    /// The address of a new object that has these words.
    #[inline(always)]
    pub fn copy_of(&mut self, words: &[i64], budget: &Budget) -> Option<i64> {
        let first = self.reserve(words.len(), budget)?;
        // SAFETY: `reserve` gave at least this many words, and at least one, to which nothing else refers.
        unsafe {
            first.write(0);
            first.copy_from_nonoverlapping(words.as_ptr(), words.len());
        }
        Some(first as i64)
    }

    /// Keeps a value alive as long as what is allocated next, and gives its address.
    pub fn keep(&mut self, value: Value, budget: &Budget) -> Option<i64> {
        let mark = self.mark();
        // Two marks are equal only if nothing lies between them.
        self.reserve(1, budget)?;
        self.kept.push((mark, Box::new(value)));
        self.kept.last().map(|kept| std::ptr::from_ref::<Value>(&kept.1) as i64)
    }

    /// The address of a part of `owner`, which code reads where it lies.
    pub fn lend<T>(&mut self, owner: &Value, part: &[T], budget: &Budget) -> Option<i64> {
        if part.is_empty() {
            return self.filled(1, 0, budget).map(address);
        }
        self.note_block(part.as_ptr() as i64, size_of_val(part), self.mark());
        self.keep(owner.clone(), budget)?;
        Some(part.as_ptr() as i64)
    }

    /// As `lend`, for a part of a value that outlives the heap's objects anyway. It must not be empty.
    #[inline]
    pub fn borrow<T>(&mut self, part: &[T]) -> i64 {
        self.note_block(part.as_ptr() as i64, size_of_val(part), self.mark());
        part.as_ptr() as i64
    }

    #[inline]
    fn note_block(&mut self, first: i64, bytes: usize, mark: i64) {
        if CHECKS_ACCESSES {
            self.blocks.entry(first).or_insert((first + bytes as i64, mark));
        }
    }

    /// Whether these bytes lie within one block. It is known only under `CHECKS_ACCESSES`.
    pub fn holds(&self, first: i64, end: i64) -> bool {
        self.blocks.range(..=first).next_back().is_some_and(|(_, block)| end <= block.0)
    }
}

pub fn address(object: &mut [i64]) -> i64 {
    object.as_mut_ptr() as i64
}

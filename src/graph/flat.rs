//! A table with a mark for every possible key. Its size is a power of two, and it goes by a key's lowest bits.

use bytemuck::Pod;

use super::slots::Slots;

const CACHE_BYTES: usize = 8 << 20;

pub struct Flat<T> {
    marks: Slots<T>,
}

/// The table's marks, borrowed for many look-ups.
pub struct Opened<M> {
    marks: M,
}

impl<T: Pod + Default + Ord> Flat<T> {
    pub fn new(keys: usize) -> Self {
        Flat { marks: Slots::zeroed(keys) }
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    /// The marks by key, if they fit the cache. Compiled code waits for each look-up in turn, so it is given no others.
    #[inline]
    pub fn cached(&mut self) -> Option<&mut [T]> {
        (size_of_val(&self.marks[..]) <= CACHE_BYTES).then_some(&mut self.marks)
    }

    /// The keys whose marks are not 0, in order.
    pub fn marked(&self) -> impl Iterator<Item = (u64, T)> {
        const RUN: usize = 64;
        let is_marked = |mark: T| mark != T::default();
        // Most runs are empty. A test with no early exit is vectorised, and passes over them quickly.
        let has_a_mark = move |run: &[T]| run.iter().fold(false, |any, &mark| any | is_marked(mark));
        let runs = self.marks.chunks(RUN).enumerate().filter(move |(_, run)| has_a_mark(run));
        let keyed = runs.flat_map(|(number, run)| ((number * RUN) as u64..).zip(run.iter().copied()));
        keyed.filter(move |&(_, mark)| is_marked(mark))
    }

    pub fn marks_mut(&mut self) -> &mut [T] {
        &mut self.marks
    }

    #[inline(always)]
    pub fn read(&self) -> Opened<&[T]> {
        Opened { marks: &self.marks }
    }

    #[inline(always)]
    pub fn open(&mut self) -> Opened<&mut [T]> {
        Opened { marks: &mut self.marks }
    }
}

impl<T: Copy, M: std::ops::Deref<Target = [T]>> Opened<M> {
    #[inline(always)]
    fn place(&self, key: u64) -> usize {
        key as usize & self.marks.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub fn mark(&self, key: u64) -> T {
        self.marks[self.place(key)]
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        crate::simd::prefetch(&self.marks[self.place(key)]);
    }
}

impl<T: Ord + Copy> Opened<&mut [T]> {
    #[inline(always)]
    pub fn set(&mut self, key: u64, mark: T) {
        let place = self.place(key);
        self.marks[place] = mark;
    }

    /// Gives the key the greater of its mark and `offer`. Returns the mark that it had.
    #[inline(always)]
    pub fn raise(&mut self, key: u64, offer: T) -> T {
        let place = self.place(key);
        let mark = &mut self.marks[place];
        std::mem::replace(mark, offer.max(*mark))
    }
}

//! A set of a grid's cells, one bit each, in reading order.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::OnceLock;

use super::words::Words;
use super::{Area, Cell, Shape};
use crate::simd::{count_ones, wide};

#[derive(Clone, Debug)]
pub struct CellSet {
    shape: Shape,
    /// Bits past the last cell are always clear.
    words: Words,
    bounds: OnceLock<Option<Area>>,
}

/// One plain shift of a set, and the cells on which it may land.
#[derive(Clone, Debug)]
pub struct Shift {
    pub offset: Cell,
    pub onto: CellSet,
}

impl Shift {
    /// The shifts that together move every cell of `area` by `offset`.
    pub fn within(shape: Shape, area: Area, offset: Cell, wraps: bool) -> Vec<Shift> {
        let shift = |(offset, onto)| Shift { offset, onto: CellSet::of_area(shape, onto) };
        area.pieces(offset, wraps).into_iter().map(shift).collect()
    }

    /// Adds the cells to which it moves those of `from`. Both are the words of sets on its grid.
    #[inline]
    pub fn add_image(&self, from: &[u64], out: &mut [u64]) {
        let delta = self.onto.shape.delta(self.offset);
        wide(
            #[inline(always)]
            || or_shifted(out, from, delta, &self.onto),
        );
    }
}

impl PartialEq for CellSet {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape && self.words() == other.words()
    }
}

impl Eq for CellSet {}

impl std::hash::Hash for CellSet {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.words().hash(hasher);
    }
}

impl CellSet {
    #[inline]
    pub fn empty(shape: Shape) -> Self {
        CellSet { shape, words: Words::zeroed(shape.size().div_ceil(64)), bounds: OnceLock::new() }
    }

    #[inline]
    pub fn full(shape: Shape) -> Self {
        let mut set = Self::empty(shape);
        set.fill(0, shape.size());
        set
    }

    /// Makes it the empty set of another grid.
    #[inline(always)]
    pub fn reset(&mut self, shape: Shape) {
        self.shape = shape;
        self.words.clear_to(shape.size().div_ceil(64));
        self.bounds = OnceLock::new();
    }

    /// Makes it a set on a grid of 1 to 64 cells. No bit past the last may be set.
    #[inline(always)]
    pub fn reset_to_word(&mut self, shape: Shape, word: u64) {
        self.shape = shape;
        self.words.set_to_word(word);
        self.bounds = OnceLock::new();
    }

    pub fn of_area(shape: Shape, area: Area) -> Self {
        let mut set = Self::empty(shape);
        if area.is_empty() {
            return set;
        }
        let (rows, cols, stride) = (area.sides[1] as usize, area.sides[2] as usize, shape.cols as usize);
        for layer in 0..area.sides[0] {
            let first = shape.delta(Cell::from_axes([area.corner[0] + layer, area.corner[1], area.corner[2]])) as usize;
            if cols == stride {
                set.fill(first, first + rows * cols);
            } else {
                (0..rows).for_each(|row| set.fill(first + row * stride, first + row * stride + cols));
            }
        }
        CellSet { bounds: Some(area).into(), ..set }
    }

    fn fill(&mut self, from: usize, to: usize) {
        if from >= to {
            return;
        }
        let (first, last) = (from / 64, (to - 1) / 64);
        let (head, tail) = (!0 << (from % 64), !0 >> (63 - (to - 1) % 64));
        if first == last {
            self.words[first] |= head & tail;
        } else {
            self.words[first] |= head;
            self.words[first + 1..last].fill(!0);
            self.words[last] |= tail;
        }
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub fn words_mut(&mut self) -> &mut [u64] {
        self.bounds = OnceLock::new();
        &mut self.words
    }

    #[inline]
    pub fn has(&self, index: usize) -> bool {
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.shape.index(cell).is_some_and(|index| self.has(index))
    }

    #[inline]
    pub fn insert(&mut self, index: usize) {
        self.words_mut()[index / 64] |= 1 << (index % 64);
    }

    #[inline]
    pub fn remove(&mut self, index: usize) {
        self.words_mut()[index / 64] &= !(1 << (index % 64));
    }

    pub fn len(&self) -> usize {
        count_ones(self.words())
    }

    pub fn is_empty(&self) -> bool {
        self.words.chunks(16).all(|chunk| chunk.iter().fold(0, |any, word| any | word) == 0)
    }

    pub fn meets(&self, other: &CellSet) -> bool {
        wide(
            #[inline(always)]
            || self.words.iter().zip(other.words()).fold(0, |any, (a, b)| any | a & b) != 0,
        )
    }

    /// How the lists of their members compare. They must be on one grid.
    pub fn compare(&self, other: &CellSet) -> Ordering {
        let Some(word) = self.words.iter().zip(other.words()).position(|(a, b)| a != b) else { return Ordering::Equal };
        let bit = (self.words[word] ^ other.words[word]).trailing_zeros();
        let goes_on =
            |set: &CellSet| set.words[word] >> bit != 0 || set.words[word + 1..].iter().any(|&bits| bits != 0);
        // The set that lacks the first member in which they differ comes later, unless it ends there.
        let has_the_member = self.words[word] >> bit & 1 == 1;
        let comes_first = if has_the_member { goes_on(other) } else { !goes_on(self) };
        if comes_first { Ordering::Less } else { Ordering::Greater }
    }

    /// The first member that `other` has too.
    pub fn first_in(&self, other: &CellSet) -> Option<usize> {
        let mut common = self.words.iter().zip(other.words()).map(|(a, b)| a & b).enumerate();
        self.meets(other).then(|| {
            common.find(|&(_, bits)| bits != 0).map(|(word, bits)| word * 64 + bits.trailing_zeros() as usize)
        })?
    }

    pub fn indices(&self) -> Indices<'_> {
        Indices { words: &self.words, next: 0, bits: 0 }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.indices().map(|index| self.shape.cell(index))
    }

    #[inline(always)]
    fn combine(&mut self, other: &CellSet, combine: impl Fn(u64, u64) -> u64) {
        match (self.words_mut(), other.words()) {
            ([word], [other]) => *word = combine(*word, *other),
            (words, others) => wide(
                #[inline(always)]
                || words.iter_mut().zip(others).for_each(|(a, &b)| *a = combine(*a, b)),
            ),
        }
    }

    #[inline]
    pub fn or(mut self, other: &CellSet) -> Self {
        self.absorb(other);
        self
    }

    #[inline]
    pub fn and(mut self, other: &CellSet) -> Self {
        self.combine(other, |a, b| a & b);
        self
    }

    #[inline]
    pub fn without(mut self, other: &CellSet) -> Self {
        self.combine(other, |a, b| a & !b);
        self
    }

    /// Adds every member of `other`, in place.
    #[inline]
    pub fn absorb(&mut self, other: &CellSet) {
        self.combine(other, |a, b| a | b);
    }

    /// The first and the last member in the first row, from the index `from` on, that has any.
    fn row_ends(&self, from: usize) -> Option<[usize; 2]> {
        let bits = self.words.get(from / 64)? & !0 << (from % 64);
        let first = Indices { words: &self.words, next: from / 64 + 1, bits }.next()?;
        let end = (first + 1).next_multiple_of(self.shape.cols as usize) - 1;
        let up_to_end = |word: usize| self.words[word] & !0 >> if word == end / 64 { 63 - end % 64 } else { 0 };
        let word = (0..=end / 64).rfind(|&word| up_to_end(word) != 0)?;
        Some([first, 64 * word + up_to_end(word).ilog2() as usize])
    }

    /// The words outside this range are known to be empty.
    fn used_words(&self) -> Range<usize> {
        let Some(Some(Area { corner, sides })) = self.bounds.get() else { return 0..self.words.len() };
        let word = |axes| self.shape.delta(Cell::from_axes(axes)) as usize / 64;
        word(*corner)..word(std::array::from_fn(|axis| corner[axis] + sides[axis] - 1)) + 1
    }

    /// The smallest box around the members.
    pub fn bounds(&self) -> Option<Area> {
        *self.bounds.get_or_init(|| {
            let next_row = |ends: &[usize; 2]| self.row_ends(ends[1] + 1);
            let mut cells =
                std::iter::successors(self.row_ends(0), next_row).flatten().map(|at| self.shape.cell(at).axes());
            let first = cells.next()?;
            let widen = |(low, high): ([i32; 3], [i32; 3]), cell: [i32; 3]| {
                (std::array::from_fn(|a| low[a].min(cell[a])), std::array::from_fn(|a| high[a].max(cell[a])))
            };
            let (low, high) = cells.fold((first, first), widen);
            Some(Area { corner: low, sides: std::array::from_fn(|a| high[a] - low[a] + 1) })
        })
    }

    /// Every member moved by `offset`. What leaves the grid wraps or is dropped.
    pub fn shifted(&self, offset: Cell, wraps: bool) -> Self {
        if offset == Cell::default() {
            return self.clone();
        }
        self.spread(&Shift::within(self.shape, self.shape.area(), offset, wraps))
    }

    /// The union of the set's images under `shifts`.
    pub fn spread(&self, shifts: &[Shift]) -> Self {
        let mut out = Self::empty(self.shape);
        shifts.iter().for_each(|shift| shift.add_image(&self.words, &mut out.words));
        out
    }
}

/// `out |= (from moved up by delta bits) & onto`.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn or_shifted(out: &mut [u64], from: &[u64], delta: isize, onto: &CellSet) {
    let (used, onto) = (onto.used_words(), onto.words());
    let (count, back, bits) = (from.len() as isize, delta.div_euclid(64), delta.rem_euclid(64) as u32);
    let join = |high: u64, low: u64| high << bits | (low >> 1) >> (63 - bits);
    // Word `i` reads words `i - back` and the one before it; only two words lack one of them.
    let (first, end) = ((back + 1).clamp(0, count) as usize, (back + count).clamp(0, count) as usize);
    let (first, end) = (first.max(used.start), end.min(used.end));
    if first < end {
        let source = (first as isize - back) as usize;
        let pairs = from[source..].iter().zip(&from[source - 1..]);
        for ((out, onto), (&high, &low)) in out[first..end].iter_mut().zip(&onto[first..end]).zip(pairs) {
            *out |= join(high, low) & onto;
        }
    }
    if (0..count).contains(&back) {
        out[back as usize] |= join(from[0], 0) & onto[back as usize];
    }
    if (0..count).contains(&(back + count)) {
        out[(back + count) as usize] |= join(0, from[count as usize - 1]) & onto[(back + count) as usize];
    }
}

pub struct Indices<'a> {
    words: &'a [u64],
    next: usize,
    bits: u64,
}

impl Iterator for Indices<'_> {
    type Item = usize;

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            // Most sets are sparse, so long runs of empty words are passed over quickly.
            while self.words[self.next..]
                .first_chunk::<8>()
                .is_some_and(|run| run.iter().fold(0, |any, word| any | word) == 0)
            {
                self.next += 8;
            }
            self.bits = *self.words.get(self.next)?;
            self.next += 1;
        }
        let bit = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some((self.next - 1) * 64 + bit)
    }
}

//! The least cost so far of every possible state. The narrower the marks, the more of them stay in the cache, so they are
//! widened only when a cost no longer fits.

use std::cmp::Ordering;

use bytemuck::Pod;

use super::{Marks, PREFETCHED};
use crate::budget::{Budget, Stop};
use crate::graph::flat::Flat;
use crate::graph::{Edges, States};

/// How many bytes a mark has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MarkWidth {
    Short = 2,
    Half = 4,
    Word = 8,
}

impl MarkWidth {
    pub const fn bits(self) -> usize {
        8 * self as usize
    }

    /// Half of the marks are left over, so that every cost can be made one more.
    pub const fn greatest_cost(self) -> i64 {
        i64::MAX >> (64 - self.bits())
    }

    /// The narrowest that holds all of these.
    #[inline]
    pub fn for_costs(costs: &[i64]) -> Self {
        let all = costs.iter().fold(0, |all, cost| all | cost);
        let fits = |width: &MarkWidth| (0..=width.greatest_cost()).contains(&all);
        [MarkWidth::Short, MarkWidth::Half].into_iter().find(fits).unwrap_or(MarkWidth::Word)
    }
}

/// The complement of a cost.
trait Mark: Pod + Default + Ord {
    const WIDTH: MarkWidth;

    /// The cost must fit.
    fn of(cost: i64) -> Self;

    /// `None` for a state that was never seen.
    fn cost(self) -> Option<i64>;
}

macro_rules! mark {
    ($type:ty, $width:ident) => {
        impl Mark for $type {
            const WIDTH: MarkWidth = MarkWidth::$width;

            #[inline(always)]
            fn of(cost: i64) -> Self {
                !(cost as Self)
            }

            #[inline(always)]
            fn cost(self) -> Option<i64> {
                (self != 0).then_some(!self as i64)
            }
        }
    };
}

mark!(u16, Short);
mark!(u32, Half);
mark!(u64, Word);

pub enum Costs {
    Short(Flat<u16>),
    Half(Flat<u32>),
    Word(Flat<u64>),
}

/// The same code for each width.
macro_rules! with_marks {
    ($costs:expr, $marks:ident => $work:expr) => {
        match $costs {
            Costs::Short($marks) => $work,
            Costs::Half($marks) => $work,
            Costs::Word($marks) => $work,
        }
    };
}

impl Costs {
    #[inline]
    pub fn new(width: MarkWidth, keys: usize) -> Self {
        match width {
            MarkWidth::Short => Costs::Short(Flat::new(keys)),
            MarkWidth::Half => Costs::Half(Flat::new(keys)),
            MarkWidth::Word => Costs::Word(Flat::new(keys)),
        }
    }

    /// One that has these keys with their costs.
    pub fn of(
        width: MarkWidth,
        keys: usize,
        entries: impl Iterator<Item = (u64, i64)>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        budget.reserve(keys * width as usize)?;
        let mut costs = Costs::new(width, keys);
        with_marks!(&mut costs, marks => {
            let mut marks = marks.open();
            entries.for_each(|(key, cost)| marks.set(key, Mark::of(cost)));
        });
        Ok(costs)
    }

    #[inline]
    pub fn widen_to(&mut self, width: MarkWidth, budget: &Budget) -> Result<(), Stop> {
        if let Some(wider) = with_marks!(&*self, marks => widened(marks, width, budget)?) {
            *self = wider;
        }
        Ok(())
    }

    #[inline]
    pub fn marks(&mut self) -> Option<Marks<'_>> {
        with_marks!(self, marks => lent(marks))
    }

    /// Returns whether the cost, which must fit, is less than the state's so far.
    #[inline]
    pub fn lower(&mut self, key: u64, cost: i64) -> bool {
        with_marks!(self, marks => {
            let offer = Mark::of(cost);
            marks.open().raise(key, offer) < offer
        })
    }

    /// `Greater` if the cost is better than the state's so far.
    #[inline]
    pub fn compare(&self, key: u64, cost: i64) -> Ordering {
        let held = with_marks!(self, marks => marks.read().mark(key).cost());
        held.map_or(Ordering::Greater, |held| held.cmp(&cost))
    }

    /// Keeps the edges, from `first` on, that lower their targets' costs.
    #[inline]
    pub fn sift(&mut self, edges: &mut Edges, first: usize) {
        with_marks!(self, marks => improve(marks, edges, first))
    }

    #[inline(always)]
    pub fn drop_bettered(&self, states: &mut States) {
        with_marks!(self, marks => keep_current(marks, states))
    }

    /// Makes every cost one more.
    pub fn reopen(&mut self) {
        with_marks!(self, marks => marks.marks_mut().iter_mut().for_each(|mark| *mark = mark.saturating_sub(1)))
    }
}

/// `None` if the marks are wide enough.
#[inline]
fn widened<T: Mark>(marks: &Flat<T>, width: MarkWidth, budget: &Budget) -> Result<Option<Costs>, Stop> {
    let entries = || marks.marked().filter_map(|(key, mark)| Some((key, mark.cost()?)));
    (T::WIDTH < width).then(|| Costs::of(width, marks.len(), entries(), budget)).transpose()
}

#[inline]
fn lent<T: Mark>(marks: &mut Flat<T>) -> Option<Marks<'_>> {
    marks.cached().map(|marks| Marks::Costs(bytemuck::cast_slice_mut(marks), T::WIDTH))
}

#[inline(always)]
fn keep_current<T: Mark>(marks: &Flat<T>, states: &mut States) {
    let marks = marks.read();
    states.retain_sized(1, 1, |state, cost| marks.mark(state[0]) == T::of(cost[0]));
}

fn improve<T: Mark>(marks: &mut Flat<T>, edges: &mut Edges, first: usize) {
    let mut marks = marks.open();
    edges.targets().data[first..].iter().take(PREFETCHED).for_each(|&state| marks.prefetch(state));
    // Most edges lower nothing, so a first pass only reads.
    if edges.to.len() - first > 64 {
        edges.retain_sized::<1>(first, |states, at, cost| {
            if let Some(&[later]) = states.get(at + PREFETCHED) {
                marks.prefetch(later);
            }
            marks.mark(states[at][0]) < T::of(cost)
        });
    }
    edges.retain_sized::<1>(first, |states, at, cost| marks.raise(states[at][0], T::of(cost)) < T::of(cost));
}

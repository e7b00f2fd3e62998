//! Sets. The three forms differ in speed alone: equal members make equal sets.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::cell_set::Indices;
use super::{CellSet, Scalar, Shape, Value};

#[derive(Clone, Debug)]
pub enum Set {
    /// Both ends included.
    Range(Scalar, i64, i64),
    Cells(CellSet),
    /// Ascending, with no repeats.
    Items(Vec<Value>),
}

impl FromIterator<Value> for Set {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut items: Vec<Value> = values.into_iter().collect();
        items.sort();
        items.dedup();
        Set::Items(items)
    }
}

impl Set {
    pub fn len(&self) -> usize {
        match self {
            Set::Range(_, low, high) if low > high => 0,
            Set::Range(_, low, high) => (high.abs_diff(*low) as usize).saturating_add(1),
            Set::Cells(cells) => cells.len(),
            Set::Items(items) => items.len(),
        }
    }

    #[inline]
    pub fn contains(&self, value: &Value) -> bool {
        match self {
            Set::Range(_, low, high) => value.number().is_some_and(|number| (*low..=*high).contains(&number)),
            Set::Cells(cells) => value.cell().is_some_and(|cell| cells.contains(cell)),
            Set::Items(items) => items.binary_search(value).is_ok(),
        }
    }

    pub fn iter(&self) -> Members<'_> {
        match self {
            Set::Range(kind, low, high) => Members::Range(*kind, *low..=*high),
            Set::Cells(cells) => Members::Cells(cells.shape(), cells.indices()),
            Set::Items(items) => Members::Items(items.iter()),
        }
    }

    /// The members that lie on a grid of this shape.
    pub fn on_grid(&self, shape: Shape) -> Cow<'_, CellSet> {
        match self {
            Set::Cells(cells) if cells.shape() == shape => Cow::Borrowed(cells),
            _ => {
                let mut cells = CellSet::empty(shape);
                self.iter().filter_map(|member| shape.index(member.cell()?)).for_each(|index| cells.insert(index));
                Cow::Owned(cells)
            }
        }
    }

    fn fits(&self, shape: Shape) -> bool {
        matches!(self, Set::Cells(cells) if cells.shape() == shape)
            || self.iter().all(|member| member.cell().is_some_and(|cell| shape.index(cell).is_some()))
    }

    pub fn union(&self, other: &Set) -> Set {
        match (self, other) {
            (Set::Cells(cells), rest) | (rest, Set::Cells(cells)) if rest.fits(cells.shape()) => {
                Set::Cells(rest.on_grid(cells.shape()).into_owned().or(cells))
            }
            _ => self.iter().chain(other.iter()).collect(),
        }
    }

    pub fn intersection(&self, other: &Set) -> Set {
        match (self, other) {
            (Set::Cells(cells), rest) | (rest, Set::Cells(cells)) => {
                Set::Cells(rest.on_grid(cells.shape()).into_owned().and(cells))
            }
            _ => {
                let (few, many) = if self.len() <= other.len() { (self, other) } else { (other, self) };
                Set::Items(few.iter().filter(|member| many.contains(member)).collect())
            }
        }
    }

    pub fn difference(&self, other: &Set) -> Set {
        match self {
            Set::Cells(cells) => Set::Cells(cells.clone().without(&other.on_grid(cells.shape()))),
            _ => Set::Items(self.iter().filter(|member| !other.contains(member)).collect()),
        }
    }
}

pub enum Members<'a> {
    Range(Scalar, std::ops::RangeInclusive<i64>),
    Cells(Shape, Indices<'a>),
    Items(std::slice::Iter<'a, Value>),
}

impl Iterator for Members<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        match self {
            Members::Range(kind, numbers) => numbers.next().map(|number| kind.value(number)),
            Members::Cells(shape, indices) => indices.next().map(|index| Value::Cell(shape.cell(index))),
            Members::Items(items) => items.next().cloned(),
        }
    }
}

impl Ord for Set {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Set::Range(_, a, b), Set::Range(_, c, d)) if a <= b && c <= d => (a, b).cmp(&(c, d)),
            (Set::Cells(a), Set::Cells(b)) if a.shape() == b.shape() => a.compare(b),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

impl PartialOrd for Set {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Set {}

impl Hash for Set {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // A prefix tells most sets apart, and keeps a huge range cheap.
        self.iter().take(256).for_each(|member| member.hash(hasher));
    }
}

//! What is known of a value over all states: its possible values, a range, or how it grows with a clock.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::value::{Field, Map, PackedNumbers, Scalar, Set, Value};

/// Stands for "no bound". Arithmetic on bounds saturates here.
pub const FAR: i128 = 1 << 62;
pub const MOST_VALUES: usize = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range(pub i128, pub i128);

impl Range {
    pub const ANY: Range = Range(-FAR, FAR);

    pub fn exactly(number: i128) -> Range {
        Range(number, number).clamped()
    }

    fn clamped(self) -> Range {
        // A low bound past FAR must not pass for exact, nor a high bound below -FAR.
        Range(self.0.clamp(-FAR, FAR - 1), self.1.clamp(1 - FAR, FAR))
    }

    pub fn hull(self, other: Range) -> Range {
        Range(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn plus(self, other: Range) -> Range {
        let add = |a: i128, b: i128, far: i128| if a == far || b == far { far } else { a + b };
        Range(add(self.0, other.0, -FAR), add(self.1, other.1, FAR)).clamped()
    }

    pub fn negated(self) -> Range {
        Range(-self.1, -self.0)
    }

    pub fn times(self, other: Range) -> Range {
        let products = [self.0 * other.0, self.0 * other.1, self.1 * other.0, self.1 * other.1];
        Range(products.into_iter().fold(FAR, i128::min), products.into_iter().fold(-FAR, i128::max)).clamped()
    }

    pub fn magnitude(self) -> i128 {
        self.0.abs().max(self.1.abs())
    }

    pub fn single(self) -> Option<i128> {
        (self.0 == self.1).then_some(self.0)
    }
}

/// A number `f(t)` that, once past the threshold found so far, gains a whole `slope` every `ticks` ticks, and keeps
/// `ticks * f(t) - slope * t` within `offset`.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub ticks: i128,
    pub slope: Range,
    pub offset: Range,
    /// Of its values at any time.
    pub range: Range,
    /// It never turns back from the way that it slopes.
    pub is_steady: bool,
}

impl Line {
    pub const CLOCK: Line =
        Line { ticks: 1, slope: Range(1, 1), offset: Range(0, 0), range: Range(0, FAR), is_steady: true };

    pub fn flat(range: Range) -> Line {
        Line { ticks: 1, slope: Range(0, 0), offset: range, range, is_steady: true }
    }

    /// The same line, described over a multiple of its ticks.
    pub fn over(self, ticks: i128) -> Line {
        if ticks == self.ticks {
            return self;
        }
        let by = Range::exactly(ticks / self.ticks);
        Line { ticks, slope: self.slope.times(by), offset: self.offset.times(by), ..self }
    }

    pub fn times(self, by: Range) -> Line {
        Line { slope: self.slope.times(by), offset: self.offset.times(by), range: self.range.times(by), ..self }
    }

    /// From when on it stays clear of `bounds`, unless it does not slope at all.
    pub fn leaves(self, bounds: Range) -> i128 {
        let rising = |line: Line, top: i128| match () {
            _ if line.slope.1 <= 0 => 0,
            _ if top >= FAR || line.offset.0 <= -FAR => FAR,
            _ => ((line.ticks * top - line.offset.0).div_euclid(line.slope.0.max(1)) + 1).clamp(0, FAR),
        };
        rising(self, bounds.1).max(rising(self.times(Range(-1, -1)), -bounds.0))
    }
}

#[derive(Clone, Debug)]
pub enum Bounds {
    /// One of these. A look-up that may give `none` does not list it.
    Among(Rc<[Value]>),
    Within(Range),
    Line(Line),
    Cell(Box<[Bounds; 3]>),
    Unknown,
}

impl Bounds {
    pub fn among(values: impl Iterator<Item = Value>) -> Bounds {
        let mut values: Vec<Value> = values.take(MOST_VALUES + 1).collect();
        if values.len() > MOST_VALUES {
            return Bounds::Unknown;
        }
        values.retain(|value| *value != Value::None);
        // Comparing collections can cost more than keeping repeats.
        if values.first().is_some_and(|value| value.number().is_some() || value.cell().is_some()) {
            values.sort_unstable();
            values.dedup();
        }
        Bounds::Among(values.into())
    }

    pub fn grows(&self) -> bool {
        match self {
            Bounds::Line(_) => true,
            Bounds::Cell(axes) => axes.iter().any(Bounds::grows),
            _ => false,
        }
    }

    pub fn range(&self) -> Range {
        match self {
            Bounds::Among(values) => values
                .iter()
                .map(|value| value.number().map_or(Range::ANY, |number| Range::exactly(number.into())))
                .reduce(Range::hull)
                .unwrap_or(Range(0, 0)),
            Bounds::Within(range) => *range,
            Bounds::Line(line) => line.range,
            _ => Range::ANY,
        }
    }

    pub fn line(&self) -> Line {
        if let Bounds::Line(line) = self { *line } else { Line::flat(self.range()) }
    }

    pub fn axis(&self, axis: usize) -> Bounds {
        match self {
            Bounds::Cell(axes) => axes[axis].clone(),
            Bounds::Among(values) => {
                Bounds::among(values.iter().filter_map(|value| Some(Value::Int(value.cell()?.axes()[axis].into()))))
            }
            _ => Bounds::Unknown,
        }
    }

    pub fn cell(axis: impl FnMut(usize) -> Bounds) -> Bounds {
        Bounds::Cell(Box::new(std::array::from_fn(axis)))
    }

    pub fn of_grid(shape: crate::value::Shape) -> Bounds {
        Bounds::cell(|axis| Bounds::Within(Range(0, (shape.sides()[axis] - 1).max(0).into())))
    }

    /// What a loop over these collections runs through.
    pub fn members(&self) -> Bounds {
        let Bounds::Among(collections) = self else { return Bounds::Unknown };
        match &collections[..] {
            [Value::Set(set)] if set.len() > 64 => match &**set {
                Set::Range(_, low, high) => return Bounds::Within(Range((*low).into(), (*high).into()).clamped()),
                Set::Cells(cells) => return Bounds::of_grid(cells.shape()),
                Set::Items(_) => {}
            },
            [Value::Map(map)] if let Some(field) = map.field() => return Bounds::of_grid(field.shape),
            _ => {}
        }
        Bounds::among(collections.iter().flat_map(Value::members))
    }

    fn of_bytes(kind: Scalar, bytes: &[u8]) -> Bounds {
        let mut is_there = [false; 256];
        bytes.iter().for_each(|&byte| is_there[usize::from(byte)] = true);
        Bounds::Among((0..).zip(is_there).filter(|found| found.1).map(|(number, _)| kind.value(number)).collect())
    }

    /// Listed if they are few, however often each occurs.
    fn of_numbers(kind: Scalar, numbers: impl Iterator<Item = i64> + Clone) -> Bounds {
        const MOST_LISTED: usize = 4096;
        let (low, high) = crate::simd::extent(numbers.clone());
        if low <= high && high.abs_diff(low) < MOST_LISTED as u64 {
            let mut is_there = vec![false; (high - low + 1) as usize];
            numbers.for_each(|number| is_there[(number - low) as usize] = true);
            return Bounds::among(
                (low..=high).filter(|number| is_there[(number - low) as usize]).map(|number| kind.value(number)),
            );
        }
        let mut distinct = FxHashSet::default();
        for number in numbers {
            distinct.insert(number);
            if distinct.len() > MOST_LISTED {
                return Bounds::Within(Range::exactly(low.into()).hull(Range::exactly(high.into())));
            }
        }
        Bounds::among(distinct.into_iter().map(|number| kind.value(number)))
    }

    /// What indexing these collections by any key may give.
    pub fn entries(&self) -> Bounds {
        let Bounds::Among(collections) = self else { return Bounds::Unknown };
        let entries = |collection: &Value| -> Vec<Value> {
            match collection {
                Value::Map(map) => map.pairs().map(|pair| pair.1).collect(),
                _ => collection.members().collect(),
            }
        };
        if let [Value::Map(map)] = &collections[..] {
            match &**map {
                Map::Field(Field { kind, data: PackedNumbers::Narrow(bytes), .. }) => {
                    return Bounds::of_bytes(*kind, bytes);
                }
                Map::Field(Field { kind, data: PackedNumbers::Wide(numbers), .. }) => {
                    return Bounds::of_numbers(*kind, numbers.iter().copied());
                }
                Map::Numbers(_, numbers) if numbers.iter().any(|&number| number != Map::NO_NUMBER) => {
                    let present = numbers.iter().filter(|&&number| number != Map::NO_NUMBER);
                    return Bounds::of_numbers(Scalar::Int, present.map(|&number| number.into()));
                }
                Map::Cells(_, values) if values.iter().any(|value| matches!(value, Value::Int(_))) => {
                    return Bounds::of_numbers(Scalar::Int, values.iter().filter_map(Value::number));
                }
                _ => {}
            }
        }
        Bounds::among(collections.iter().flat_map(entries))
    }
}

/// Saturates at `FAR`.
pub fn lcm(a: i128, b: i128) -> i128 {
    if a == 1 || a >= FAR && b > 0 {
        return (a * b.min(FAR)).min(FAR);
    }
    let (mut x, mut y) = (a, b);
    while y != 0 {
        (x, y) = (y, x % y);
    }
    (a / x.max(1) * b).min(FAR)
}

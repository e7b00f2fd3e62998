//! Values of the language, spread over the lanes of a batch.

use super::code::{Binary, Table};
use super::numbers::{Num, Numbers};
use crate::compile::layout::{Domain, Layout};
use crate::value::{Cell, Scalar, Shape, Value};

/// A dense table for a set of keys may be at most this long.
const MOST_TABLE: usize = 1 << 22;

#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    /// The same in every lane.
    Known(Value),
    Scalar(Scalar, Num),
    Cell([Num; 3]),
    /// A subset or a table, in the chunks of this variable's packing.
    Packed(usize, Vec<Num>),
    /// Any other value, by its place in the machine's pool.
    Pooled(Num),
}

impl Symbol {
    pub fn truth(number: Num) -> Symbol {
        Symbol::Scalar(Scalar::Bool, number).simplified()
    }

    pub fn int(number: Num) -> Symbol {
        Symbol::Scalar(Scalar::Int, number).simplified()
    }

    pub fn simplified(self) -> Symbol {
        match &self {
            Symbol::Scalar(kind, number) => number.known().map(|number| kind.value(number)),
            Symbol::Cell(axes) => match axes.map(|axis| axis.known().and_then(|axis| i32::try_from(axis).ok())) {
                [Some(layer), Some(row), Some(col)] => Some(Value::Cell(Cell { layer, row, col })),
                _ => None,
            },
            _ => None,
        }
        .map_or(self, Symbol::Known)
    }

    pub fn scalar(&self) -> Option<(Scalar, Num)> {
        match self {
            Symbol::Known(value) => value.scalar().map(|(kind, number)| (kind, Num::constant(number))),
            Symbol::Scalar(kind, number) => Some((*kind, *number)),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<Num> {
        self.scalar().map(|(_, number)| number)
    }

    pub fn axes(&self) -> Option<[Num; 3]> {
        match self {
            Symbol::Known(value) => Some(value.cell()?.axes().map(|axis| Num::constant(axis.into()))),
            Symbol::Cell(axes) => Some(*axes),
            _ => None,
        }
    }

    /// The numbers that it is made of; none if it is known.
    pub fn parts(&self) -> &[Num] {
        match self {
            Symbol::Known(_) => &[],
            Symbol::Scalar(_, number) | Symbol::Pooled(number) => std::slice::from_ref(number),
            Symbol::Cell(axes) => axes,
            Symbol::Packed(_, chunks) => chunks,
        }
    }

    /// A symbol of the same kind made of other numbers.
    pub fn with_parts(&self, parts: Vec<Num>) -> Symbol {
        match self {
            Symbol::Known(_) => self.clone(),
            Symbol::Scalar(kind, _) => Symbol::Scalar(*kind, parts[0]),
            Symbol::Cell(_) => Symbol::Cell([parts[0], parts[1], parts[2]]),
            Symbol::Packed(variable, _) => Symbol::Packed(*variable, parts),
            Symbol::Pooled(_) => Symbol::Pooled(parts[0]),
        }
    }

    /// A known value as numbers, in the form of `like` where it has no form of its own.
    pub fn spread(&self, like: &Symbol, layout: &Layout) -> Option<Symbol> {
        match (self, like) {
            (Symbol::Known(value), Symbol::Packed(variable, _)) => {
                let mut chunks = vec![0; layout.variables[*variable].chunks.len()];
                layout.variables[*variable].encode(value, |chunk, bits| chunks[chunk] |= bits)?;
                Some(Symbol::Packed(*variable, chunks.into_iter().map(|chunk| Num::constant(chunk as i64)).collect()))
            }
            (Symbol::Known(_), _) => self
                .scalar()
                .map(|(kind, number)| Symbol::Scalar(kind, number))
                .or_else(|| self.axes().map(Symbol::Cell)),
            _ => Some(self.clone()),
        }
    }

    pub fn is_like(&self, other: &Symbol) -> bool {
        match (self, other) {
            (Symbol::Scalar(a, _), Symbol::Scalar(b, _)) => a == b,
            (Symbol::Packed(a, _), Symbol::Packed(b, _)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Its value in one lane, where `next` gives each of its parts in turn.
    pub fn value(&self, next: &mut impl FnMut(&Num) -> i64, layout: &Layout, pool: &[Value]) -> Value {
        match self {
            Symbol::Known(value) => value.clone(),
            Symbol::Scalar(kind, number) => kind.value(next(number)),
            Symbol::Cell(axes) => {
                Value::Cell(Cell::from_axes([next(&axes[0]) as i32, next(&axes[1]) as i32, next(&axes[2]) as i32]))
            }
            Symbol::Packed(variable, chunks) => {
                let chunks: Vec<i64> = chunks.iter().map(next).collect();
                layout.variables[*variable].decode(|chunk| chunks[chunk] as u64)
            }
            Symbol::Pooled(place) => pool.get(next(place) as usize).cloned().unwrap_or_default(),
        }
    }
}

impl Numbers {
    pub fn choose(&mut self, condition: Num, a: &Symbol, b: &Symbol, layout: &Layout) -> Option<Symbol> {
        if a == b {
            return Some(a.clone());
        }
        let (a, b) = (a.spread(b, layout)?, b.spread(a, layout)?);
        let parts = a
            .is_like(&b)
            .then(|| a.parts().iter().zip(b.parts()).map(|(&a, &b)| self.select(condition, a, b)).collect())?;
        Some(a.with_parts(parts).simplified())
    }

    pub fn same(&mut self, a: &Symbol, b: &Symbol, layout: &Layout) -> Option<Num> {
        let (a, b) = (a.spread(b, layout)?, b.spread(a, layout)?);
        (a.is_like(&b) && !matches!(a, Symbol::Pooled(_))).then(|| {
            a.parts().iter().zip(b.parts()).fold(Num::TRUE, |all, (&a, &b)| {
                let equal = self.equal(a, b);
                self.and(all, equal)
            })
        })
    }

    /// Whether the coordinates lie in the box, and their number in it if they do.
    pub fn place(&mut self, axes: &[Num], corner: &[i64], sides: &[i64]) -> (Num, Num) {
        let (mut inside, mut index) = (Num::TRUE, Num::constant(0));
        for ((&axis, &low), &side) in axes.iter().zip(corner).zip(sides) {
            let fits = self.between(axis, low, low + (side - 1));
            inside = self.and(inside, fits);
            let (scaled, along) =
                (self.raw(Binary::Mul, index, Num::constant(side)), self.raw(Binary::Sub, axis, Num::constant(low)));
            index = self.raw(Binary::Add, scaled, along);
        }
        (inside, index)
    }

    pub fn place_on(&mut self, axes: [Num; 3], shape: Shape) -> (Num, Num) {
        self.place(&axes, &[0; 3], &shape.sides().map(i64::from))
    }

    pub fn wrapped(&mut self, axes: [Num; 3], shape: Shape) -> [Num; 3] {
        std::array::from_fn(|axis| self.divide(Binary::Mod, axes[axis], Num::constant(shape.sides()[axis].into())))
    }

    pub fn share(&mut self, value: &Value) -> usize {
        let is_same = |table: &Table| match (table, value) {
            (Table::Shared(Value::Set(a)), Value::Set(b)) => std::sync::Arc::ptr_eq(a, b),
            (Table::Shared(Value::Map(a)), Value::Map(b)) => std::sync::Arc::ptr_eq(a, b),
            _ => false,
        };
        self.tables.iter().position(is_same).unwrap_or_else(|| {
            self.tables.push(Table::Shared(value.clone()));
            self.tables.len() - 1
        })
    }

    /// Whether the symbol is one of the ascending `keys`, and if so which.
    pub fn find(&mut self, symbol: &Symbol, keys: &[Value]) -> Option<(Num, Num)> {
        if let Symbol::Known(value) = symbol {
            return Some(
                keys.binary_search(value)
                    .map_or((Num::FALSE, Num::FALSE), |place| (Num::TRUE, Num::constant(place as i64))),
            );
        }
        let coordinates = |key: &Value| match (symbol, key) {
            (Symbol::Scalar(..), _) => key.number().map(|number| [number, 0, 0]),
            (Symbol::Cell(_), Value::Cell(cell)) => Some(cell.axes().map(i64::from)),
            _ => None,
        };
        let points = keys
            .iter()
            .map(coordinates)
            .collect::<Option<Vec<_>>>()
            .filter(|_| matches!(symbol, Symbol::Scalar(..) | Symbol::Cell(_)))?;
        if points.is_empty() {
            return Some((Num::FALSE, Num::FALSE));
        }
        let corner: [i64; 3] = std::array::from_fn(|axis| points.iter().map(|point| point[axis]).min().unwrap_or(0));
        let sides: [i64; 3] = std::array::from_fn(|axis| {
            points.iter().map(|point| point[axis].saturating_sub(corner[axis]).saturating_add(1)).max().unwrap_or(0)
        });
        let size = sides
            .iter()
            .try_fold(1usize, |size, &side| size.checked_mul(side as usize))
            .filter(|&size| size <= MOST_TABLE.min(4096 * keys.len()))?;
        let (inside, index) = self.place(symbol.parts(), &corner, &sides);
        let last = keys.len() as i64 - 1;
        if size == keys.len() {
            return Some((inside, index.within(0, last)));
        }
        let mut places = vec![-1; size];
        points.iter().zip(0..).for_each(|(point, place)| {
            places[(0..3).fold(0, |index, axis| index * sides[axis] + (point[axis] - corner[axis])) as usize] = place
        });
        let place = self.look_up(places, index);
        let is_listed = self.less(Num::constant(-1), place);
        Some((self.and(inside, is_listed), place.within(0, last)))
    }

    /// Whether the symbol is in the domain, and if so its code.
    pub fn encode(&mut self, symbol: &Symbol, domain: &Domain) -> Option<(Num, Num)> {
        match domain {
            Domain::Listed(members) => self.find(symbol, members),
            Domain::Numbers(_, low, high) => {
                let number = symbol.number()?;
                let code = self.raw(Binary::Sub, number, Num::constant(*low));
                Some((
                    self.between(number, *low, *high),
                    i64::try_from(domain.last_code()).map_or(code, |last| code.within(0, last)),
                ))
            }
        }
    }

    pub fn decode(&mut self, code: Num, domain: &Domain) -> Option<Symbol> {
        match domain {
            Domain::Numbers(kind, low, high) => Some(
                Symbol::Scalar(*kind, self.raw(Binary::Add, code, Num::constant(*low)).within(*low, *high))
                    .simplified(),
            ),
            Domain::Listed(members) => self.pick(members, code),
        }
    }

    /// The value at a place in a list of numbers, glyphs, conditions or cells.
    pub fn pick(&mut self, values: &[Value], place: Num) -> Option<Symbol> {
        Some(
            match values.first()? {
                Value::Cell(_) => {
                    let cells = values.iter().map(Value::cell).collect::<Option<Vec<_>>>()?;
                    Symbol::Cell(std::array::from_fn(|axis| {
                        self.look_up(cells.iter().map(|cell| cell.axes()[axis].into()).collect(), place)
                    }))
                }
                first => Symbol::Scalar(
                    first.scalar()?.0,
                    self.look_up(values.iter().map(Value::number).collect::<Option<_>>()?, place),
                ),
            }
            .simplified(),
        )
    }
}

//! Groups the cells that an expression cannot tell apart, so that it is evaluated once for each group.

use rustc_hash::FxHashMap;

use crate::budget::Stop;
use crate::eval::{Eval, Frame, Instance};
use crate::ir::{Expr, Kind, Needs, Op};
use crate::value::{CellSet, Shape, Value};

pub const MOST_CLASSES: usize = 64;

pub enum Classes {
    /// Every cell is in one of these.
    Few(Vec<CellSet>),
    /// The expression reads one number from each cell.
    Numbers(SortedCells),
    Many,
}

/// The cells in order of a number on each, and the set of those at or below the limit last asked for.
pub struct SortedCells {
    numbers: Vec<(i64, u32)>,
    taken: usize,
    below: CellSet,
}

impl SortedCells {
    /// Takes time in proportion to the cells that change, and a threshold that follows the clock changes few.
    pub fn at_most(&mut self, limit: i64) -> &CellSet {
        while let Some(&(_, cell)) = self.numbers.get(self.taken).filter(|entry| entry.0 <= limit) {
            self.below.insert(cell as usize);
            self.taken += 1;
        }
        while let Some(&(_, cell)) = self.numbers[..self.taken].last().filter(|entry| entry.0 > limit) {
            self.below.remove(cell as usize);
            self.taken -= 1;
        }
        &self.below
    }
}

pub fn reads_only_pos(expr: &Expr) -> bool {
    expr.free.is_empty() && expr.needs.any_of(Needs::POS) && !expr.needs.any_of(Needs::CLOCKS | Needs::VARIABLES)
}

/// The largest parts of an expression that read the walker's cell and nothing else.
fn readings<'e>(expr: &'e Expr, found: &mut Vec<&'e Expr>) {
    if reads_only_pos(expr) {
        found.push(expr);
    } else if expr.needs.any_of(Needs::POS) {
        expr.each_child(&mut |child| readings(child, found));
    }
}

/// `expr` must see the walker's cell only through `pos`, and not through a local.
pub fn classify(expr: &Expr, instance: &Instance, shape: Shape) -> Result<Classes, Stop> {
    let mut parts = Vec::new();
    readings(expr, &mut parts);
    if parts.iter().any(|part| matches!(part.kind, Kind::Pos)) {
        return Ok(Classes::Many);
    }
    let field = match parts[..] {
        [part] if let Some((Op::Index, [map, Expr { kind: Kind::Pos, .. }, ..])) = part.op() => {
            Some(map).filter(|map| map.is_fixed()).map(|map| instance.fixed(map)).transpose()?
        }
        _ => None,
    };
    let field = field.as_ref().and_then(|map| {
        if let Value::Map(map) = map { map.field().filter(|field| field.shape == shape) } else { None }
    });
    let mut frame = Frame::new(instance.program);
    let mut read = |index: usize, values: &mut Vec<Option<Value>>| {
        values.clear();
        match field {
            Some(field) => values.push(Some(field.kind.value(field.data.get(index)))),
            None => {
                frame.state.pos = shape.cell(index);
                values.extend(parts.iter().map(|part| Eval::new(instance, &mut frame).value(part).ok()));
            }
        }
        if index.is_multiple_of(4096) { instance.budget.check() } else { Ok(()) }
    };
    let (mut numbers, mut classes, mut values) = (FxHashMap::default(), Vec::<CellSet>::new(), Vec::new());
    for index in 0..shape.size() {
        read(index, &mut values)?;
        let class = match numbers.get(&values) {
            Some(&class) => class,
            None if classes.len() == MOST_CLASSES => break,
            None => {
                classes.push(CellSet::empty(shape));
                *numbers.entry(values.clone()).or_insert(classes.len() - 1)
            }
        };
        classes[class].insert(index);
        if index + 1 == shape.size() && !is_threshold(expr) {
            return instance.budget.check().map(|()| Classes::Few(classes));
        }
    }
    if !is_threshold(expr) {
        return Ok(Classes::Many);
    }
    let mut numbers = Vec::new();
    for index in 0..shape.size() {
        read(index, &mut values)?;
        match &values[..] {
            [Some(value)] if let Some(number) = value.number() => numbers.push((number, index as u32)),
            _ => return Ok(Classes::Many),
        }
    }
    numbers.sort_unstable();
    Ok(Classes::Numbers(SortedCells { numbers, taken: 0, below: CellSet::empty(shape) }))
}

/// Whether it compares something of the cell alone with something that changes, but does not depend on the cell.
fn is_threshold(expr: &Expr) -> bool {
    // Against a constant the whole comparison is what is read from the cell, and it has just two classes.
    if reads_only_pos(expr) {
        return false;
    }
    let is_ordered = |own: &Expr, other: &Expr| {
        reads_only_pos(own)
            && !other.needs.any_of(Needs::POS)
            && matches!(own.ty, crate::ir::Type::Int | crate::ir::Type::Glyph)
    };
    matches!(expr.op(), Some((Op::Lt | Op::Le | Op::Gt | Op::Ge, [a, b])) if is_ordered(a, b) || is_ordered(b, a))
}

//! Groups the cells that an expression cannot tell apart, so that it is evaluated once for each group.

use rustc_hash::FxHashMap;

use crate::budget::Stop;
use crate::eval::{Eval, Frame, Instance};
use crate::ir::{Expr, Kind, Needs, Op};
use crate::value::{CellSet, Field, PackedNumbers, Shape, Value};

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

/// The `M` of `M[pos]`, if it is fixed.
fn map_at_pos(expr: &Expr) -> Option<&Expr> {
    let (Op::Index, [map, Expr { kind: Kind::Pos, .. }, ..]) = expr.op()? else { return None };
    map.is_fixed().then_some(map)
}

/// The constant `M`, if the expression sees the walker's cell only as `M[pos]`.
fn only_map(expr: &Expr) -> Option<&Expr> {
    fn look_ups<'e>(expr: &'e Expr, found: &mut Vec<Option<&'e Expr>>) {
        match map_at_pos(expr) {
            None if !matches!(expr.kind, Kind::Pos) => expr.each_child(&mut |child| look_ups(child, found)),
            map => found.push(map),
        }
    }
    let mut maps = Vec::new();
    look_ups(expr, &mut maps);
    let first = (*maps.first()?)?;
    let Kind::Const(id) = first.kind else { return None };
    maps.iter().all(|map| map.is_some_and(|map| matches!(map.kind, Kind::Const(other) if other == id))).then_some(first)
}

/// The cells of each value, if those are few.
fn classes_of_bytes(field: &Field) -> Option<Vec<CellSet>> {
    let PackedNumbers::Narrow(bytes) = &field.data else { return None };
    let mut is_there = [false; 256];
    bytes.iter().for_each(|&byte| is_there[usize::from(byte)] = true);
    let values: Vec<i64> = (0..256).filter(|&value| is_there[value as usize]).collect();
    (values.len() <= MOST_CLASSES).then(|| values.iter().map(|&value| field.cells_in(&[(value, value)])).collect())
}

/// Whether putting the cells into classes is likely to beat testing each of them, however quickly.
pub fn has_quick_classes(condition: &Expr) -> bool {
    is_threshold(condition) || condition.needs.any_of(Needs::CLOCKS) && only_map(condition).is_some()
}

/// `expr` must see the walker's cell only through `pos`, and not through a local.
pub fn classify(expr: &Expr, instance: &Instance, shape: Shape) -> Result<Classes, Stop> {
    let mut parts = Vec::new();
    readings(expr, &mut parts);
    if parts.iter().any(|part| matches!(part.kind, Kind::Pos)) {
        return Ok(Classes::Many);
    }
    let map = only_map(expr).map(|map| instance.fixed(map)).transpose()?;
    let field = if let Some(Value::Map(map)) = &map { map.field().filter(|field| field.shape == shape) } else { None };
    if let Some(classes) = field.filter(|_| !is_threshold(expr)).and_then(classes_of_bytes) {
        return Ok(Classes::Few(classes));
    }
    let field = field.filter(|_| matches!(parts[..], [part] if map_at_pos(part).is_some()));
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

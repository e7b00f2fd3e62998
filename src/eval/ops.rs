//! Operations on numbers, glyphs, cells and strings.

use super::{Instance, collections, reals, sequences};
use crate::builtins::{self, Fault};
use crate::ir::Op;
use crate::value::{Cell, Value};

/// `None` on overflow and for a divisor of 0.
#[inline]
pub fn floor_div(a: i64, b: i64) -> Option<i64> {
    let quotient = a.checked_div(b)?;
    Some(quotient - i64::from(quotient * b != a && (a < 0) != (b < 0)))
}

/// Never negative. `None` for a divisor of 0.
#[inline]
pub fn floor_mod(a: i64, b: i64) -> Option<i64> {
    (b != 0).then(|| a.wrapping_rem_euclid(b))
}

/// The usual operations on numbers and cells are done here, with no call.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub fn apply(op: Op, values: &[&Value], instance: &Instance) -> Result<Value, Fault> {
    let cell = |cell: Option<Cell>| cell.map(Value::Cell).ok_or(Fault::Overflow);
    match (op, values) {
        (_, &[&Value::Int(a), &Value::Int(b)]) => {
            let number = |result: Option<i64>| match result {
                Some(number) => Ok(Value::Int(number)),
                None if b == 0 => Err(Fault::DivisionByZero),
                None => Err(Fault::Overflow),
            };
            match op {
                Op::Add => number(a.checked_add(b)),
                Op::Sub => number(a.checked_sub(b)),
                Op::Mul => number(a.checked_mul(b)),
                Op::Div => number(floor_div(a, b)),
                Op::Mod => number(floor_mod(a, b)),
                Op::Min => Ok(Value::Int(a.min(b))),
                Op::Max => Ok(Value::Int(a.max(b))),
                Op::Eq => Ok(Value::Bool(a == b)),
                Op::Ne => Ok(Value::Bool(a != b)),
                Op::Lt => Ok(Value::Bool(a < b)),
                Op::Le => Ok(Value::Bool(a <= b)),
                Op::Gt => Ok(Value::Bool(a > b)),
                Op::Ge => Ok(Value::Bool(a >= b)),
                _ => general(op, values, instance),
            }
        }
        (Op::Not, [Value::Bool(truth)]) => Ok(Value::Bool(!truth)),
        (Op::Add, [Value::Cell(a), Value::Cell(b)]) => cell(a.plus(*b)),
        (Op::Sub, [Value::Cell(a), Value::Cell(b)]) => cell(a.minus(*b)),
        (Op::Mul, [Value::Cell(a), Value::Int(times)] | [Value::Int(times), Value::Cell(a)]) => {
            cell(a.zip(*a, |a, _| i64::from(a).checked_mul(*times)?.try_into().ok()))
        }
        (Op::In, [member @ Value::Cell(_), Value::Set(set)]) => Ok(Value::Bool(set.contains(member))),
        _ => general(op, values, instance),
    }
}

/// Whether running through it once is as much work as a loop does between two looks at the budget.
fn is_long(value: &Value) -> bool {
    const LONG: usize = 4096;
    match value {
        Value::List(items) => items.len() >= LONG,
        Value::Text(text) => text.len() >= 16 * LONG,
        _ => false,
    }
}

fn general(op: Op, values: &[&Value], instance: &Instance) -> Result<Value, Fault> {
    use Value::{Bool, Glyph, Int};
    if !matches!(op, Op::Index | Op::Size) && values.iter().any(|value| is_long(value)) {
        instance.budget.check()?;
    }
    let is_real = matches!(op, Op::Real | Op::Decimal) || values.iter().any(|value| matches!(value, Value::Real(_)));
    if is_real && let Some(result) = reals::apply(op, values) {
        return result;
    }
    let cell = |cell: Option<Cell>| cell.map(Value::Cell).ok_or(Fault::Overflow);
    let glyph = |code: Option<i64>| {
        code.and_then(|code| char::from_u32(code.try_into().ok()?)).map(Glyph).ok_or(Fault::NoGlyph)
    };
    Ok(match (op, values) {
        (Op::Eq, [a, b]) => Bool(a == b),
        (Op::Ne, [a, b]) => Bool(a != b),
        (
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod | Op::Min | Op::Max | Op::Index,
            [Value::None, ..] | [_, Value::None, ..],
        ) => Value::None,
        (Op::Neg | Op::Axis(_) | Op::Item(_), [Value::None]) => Value::None,
        (Op::Lt | Op::Le | Op::Gt | Op::Ge, [Value::None, _] | [_, Value::None]) => return Err(Fault::NoValue),
        (Op::Lt, [a, b]) => Bool(a < b),
        (Op::Le, [a, b]) => Bool(a <= b),
        (Op::Gt, [a, b]) => Bool(a > b),
        (Op::Ge, [a, b]) => Bool(a >= b),
        (Op::Min, [a, b]) => (*a.min(b)).clone(),
        (Op::Max, [a, b]) => (*a.max(b)).clone(),
        (Op::Neg, [Int(a)]) => Int(a.checked_neg().ok_or(Fault::Overflow)?),
        (Op::Mod, [Value::Big(_), Int(0)]) => return Err(Fault::DivisionByZero),
        (Op::Mod, [Value::Big(count), Int(modulus)]) => (&**count % modulus.unsigned_abs()).into(),
        (Op::Neg, [Value::Cell(a)]) => cell(Cell::default().minus(*a))?,
        (Op::Axis(axis), [Value::Cell(a)]) => Int(a.axes()[axis].into()),
        (Op::MakeCell, [Int(layer), Int(row), Int(col)]) => match [*layer, *row, *col].map(i32::try_from) {
            [Ok(layer), Ok(row), Ok(col)] => Value::Cell(Cell { layer, row, col }),
            _ => return Err(Fault::Overflow),
        },
        (Op::Sub, [Glyph(a), Glyph(b)]) => Int(*a as i64 - *b as i64),
        (Op::Add, [Glyph(a), Int(b)] | [Int(b), Glyph(a)]) => glyph((*a as i64).checked_add(*b))?,
        (Op::Sub, [Glyph(a), Int(b)]) => glyph((*a as i64).checked_sub(*b))?,
        (Op::Format, pieces) => printed(pieces, instance)?.into(),
        (Op::Glyphs | Op::Concat | Op::Slice | Op::Group | Op::MapOf, _) => {
            return sequences::apply(op, values, &instance.context());
        }
        // The commonest are spared the search through the table of functions.
        (Op::In | Op::Index | Op::Item(_) | Op::Range | Op::MakeList | Op::MakeSet, _) => {
            return collections::apply(op, values, instance);
        }
        _ if let Some(function) = builtins::behind(op) => return (function.meaning)(values, &instance.context()),
        _ => return collections::apply(op, values, instance),
    })
}

/// The values as `output` prints them, end to end.
pub fn printed(values: &[&Value], instance: &Instance) -> Result<String, Fault> {
    if let &[&Value::Int(number)] = values {
        return Ok(itoa::Buffer::new().format(number).to_owned());
    }
    let mut text = String::new();
    for value in values {
        instance.context().reserve_text(value, 0)?;
        if value.print(instance.program.is_layered(), &mut text).is_none() {
            return Err(if **value == Value::None { Fault::NoValue } else { Fault::NoItem });
        }
    }
    Ok(text)
}

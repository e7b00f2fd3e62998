//! `abs`, `size`, `height` and `width`.

use super::{Context, Fault, Function, Signature, required};
use crate::ir::Op;
use crate::value::Value;

pub static ABS: Function = Function {
    name: "abs",
    usage: "abs(n)",
    about: "A number without its sign.",
    parameters: &[required("n", Signature::Int)],
    result: Signature::Int,
    needs_grid: false,
    meaning: abs,
    inline: Some(Op::Abs),
};

pub static SIZE: Function = Function {
    name: "size",
    usage: "size(set)",
    about: "The number of members, items or characters.",
    parameters: &[required("set", Signature::Sized)],
    result: Signature::Int,
    needs_grid: false,
    meaning: size,
    inline: Some(Op::Size),
};

pub static HEIGHT: Function = Function {
    name: "height",
    usage: "height(map)",
    about: "The number of rows of a map that was read.",
    parameters: &[required("map", Signature::CellMap)],
    meaning: |operands, _| side(operands, 1),
    inline: None,
    ..SIZE
};

pub static WIDTH: Function = Function {
    name: "width",
    usage: "width(map)",
    about: "The number of columns of a map that was read.",
    meaning: |operands, _| side(operands, 2),
    ..HEIGHT
};

/// One more than the greatest coordinate of any key.
fn side(operands: &[&Value], axis: usize) -> Result<Value, Fault> {
    let [Value::Map(map)] = operands else { return Err(Fault::of(operands)) };
    let side = match map.field().filter(|field| field.shape.size() > 0) {
        Some(field) => Some(field.shape.sides()[axis].into()),
        None => map.keys().filter_map(|key| key.cell()).map(|cell| i64::from(cell.axes()[axis]) + 1).max(),
    };
    Ok(Value::Int(side.unwrap_or(0)))
}

fn abs(operands: &[&Value], _: &Context) -> Result<Value, Fault> {
    match operands {
        [Value::Int(number)] => number.checked_abs().map(Value::Int).ok_or(Fault::Overflow),
        [Value::None] => Ok(Value::None),
        _ => Err(Fault::of(operands)),
    }
}

fn size(operands: &[&Value], _: &Context) -> Result<Value, Fault> {
    let size = match operands {
        [Value::Text(text)] => text.chars().count(),
        [all @ (Value::Set(_) | Value::List(_) | Value::Map(_))] => all.size(),
        _ => return Err(Fault::of(operands)),
    };
    size.try_into().map(Value::Int).map_err(|_| Fault::Overflow)
}

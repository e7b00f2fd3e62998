//! `abs` and `size`.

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

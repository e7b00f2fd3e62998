//! `turn_left`, `turn_right` and `manhattan`.

use super::{Context, Fault, Function, Signature, required};
use crate::ir::Op;
use crate::value::{Cell, Value};

pub static TURN_LEFT: Function = Function {
    name: "turn_left",
    usage: "turn_left(offset)",
    about: "The offset turned a quarter anticlockwise.",
    parameters: &[required("offset", Signature::Cell)],
    result: Signature::Cell,
    needs_grid: false,
    meaning: |operands, _| turned(operands, |way| Some(Cell { row: way.col.checked_neg()?, col: way.row, ..way })),
    inline: Some(Op::TurnLeft),
};

pub static TURN_RIGHT: Function = Function {
    name: "turn_right",
    usage: "turn_right(offset)",
    about: "The offset turned a quarter clockwise.",
    meaning: |operands, _| turned(operands, |way| Some(Cell { row: way.col, col: way.row.checked_neg()?, ..way })),
    inline: Some(Op::TurnRight),
    ..TURN_LEFT
};

pub static MANHATTAN: Function = Function {
    name: "manhattan",
    usage: "manhattan(a, b)",
    about: "The number of side steps between two cells on an open grid.",
    parameters: &[required("a", Signature::Cell), required("b", Signature::Cell)],
    result: Signature::Int,
    needs_grid: false,
    meaning: manhattan,
    inline: Some(Op::Manhattan),
};

fn turned(operands: &[&Value], turn: fn(Cell) -> Option<Cell>) -> Result<Value, Fault> {
    let &[&Value::Cell(way)] = operands else { return Err(Fault::of(operands)) };
    turn(way).map(Value::Cell).ok_or(Fault::Overflow)
}

fn manhattan(operands: &[&Value], _: &Context) -> Result<Value, Fault> {
    let [Value::Cell(from), Value::Cell(to)] = operands else { return Err(Fault::of(operands)) };
    Ok(Value::Int(from.manhattan(*to)))
}

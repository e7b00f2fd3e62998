//! `ray`.

use super::{Context, Fault, Function, Parameter, Signature, grid_shape, required};
use crate::ir::Op;
use crate::value::Value;

pub static RAY: Function = Function {
    name: "ray",
    usage: "ray(from, offset, through: cells, limit: n)",
    about: "The cells after `from` in a line, for as long as they are in `through`. `limit` may be left out.",
    parameters: &[
        required("from", Signature::Cell),
        required("offset", Signature::Cell),
        Parameter { name: "through", ty: Signature::Cells, default: Some("cells") },
        Parameter { name: "limit", ty: Signature::Int, default: Some("none") },
    ],
    result: Signature::Line,
    needs_grid: true,
    meaning: ray,
    inline: Some(Op::Ray),
};

/// It ends before it would come back to `from`, as it does round a torus or with an offset of nothing.
fn ray(operands: &[&Value], context: &Context) -> Result<Value, Fault> {
    let [Value::Cell(from), Value::Cell(offset), Value::Set(through), limit @ (Value::Int(_) | Value::None), _] =
        operands
    else {
        return Err(Fault::of(&operands[..3]));
    };
    let shape = grid_shape(operands)?;
    let first = shape.place(*from, context.wraps).unwrap_or(*from);
    let limit = limit.number().unwrap_or(i64::MAX);
    let (mut cells, mut cell) = (Vec::new(), first);
    loop {
        cell = shape.step(cell, *offset, context.wraps).or(cell.plus(*offset)).ok_or(Fault::Overflow)?;
        if cell == first || cells.len() as i64 >= limit || !through.contains(&Value::Cell(cell)) {
            return Ok(cells.into());
        }
        cells.push(Value::Cell(cell));
    }
}

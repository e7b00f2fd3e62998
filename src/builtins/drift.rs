//! `drift`.

use super::{Context, Fault, Function, Parameter, Signature, grid_shape, required};
use crate::ir::Op;
use crate::value::{Shift, Value};

pub static DRIFT: Function = Function {
    name: "drift",
    usage: "drift(cells, offset, within: cells)",
    about: "The cells moved by an offset, wrapping inside the box around `within`.",
    parameters: &[
        required("cells", Signature::Cells),
        required("offset", Signature::Cell),
        Parameter { name: "within", ty: Signature::Cells, default: Some("cells") },
    ],
    result: Signature::Cells,
    needs_grid: true,
    meaning: drift,
    inline: Some(Op::Drift),
};

fn drift(operands: &[&Value], _: &Context) -> Result<Value, Fault> {
    let [Value::Set(set), Value::Cell(offset), Value::Set(within), _] = operands else {
        return Err(Fault::of(operands));
    };
    let shape = grid_shape(operands)?;
    let shifts = match within.on_grid(shape).bounds() {
        Some(area) => Shift::within(shape, area, *offset, true),
        None => vec![],
    };
    Ok(set.on_grid(shape).spread(&shifts).into())
}

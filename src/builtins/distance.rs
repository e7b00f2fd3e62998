//! `distance`.

use std::collections::VecDeque;

use super::{Context, Fault, Function, Parameter, Signature, grid_shape, required};
use crate::value::{Cell, Map, Value};

pub static DISTANCE: Function = Function {
    name: "distance",
    usage: "distance(from: cells, through: cells)",
    about: "A map from cells to the steps that reach them. `by: king` picks other steps.",
    parameters: &[
        required("from", Signature::Cells),
        required("through", Signature::Cells),
        Parameter { name: "by", ty: Signature::Cells, default: Some("orthogonal") },
    ],
    result: Signature::Field,
    needs_grid: true,
    meaning: distance,
    inline: None,
};

/// How many steps are tried between two looks at the budget.
const STEPS_PER_CHECK: usize = 1 << 14;

fn distance(operands: &[&Value], context: &Context) -> Result<Value, Fault> {
    let [Value::Set(from), Value::Set(through), Value::Set(offsets), _] = operands else {
        return Err(Fault::of(operands));
    };
    let shape = grid_shape(operands)?;
    context.budget.reserve(shape.size() * size_of::<Value>())?;
    let offsets: Vec<Cell> = offsets.iter().filter_map(|offset| offset.cell()).collect();
    let mut reached = from.on_grid(shape).into_owned();
    let mut open = through.on_grid(shape).into_owned().without(&reached);
    let mut steps = vec![Value::None; shape.size()];
    let mut queue: VecDeque<(Cell, i64)> = reached.cells().map(|cell| (cell, 0)).collect();
    let mut tried = 0;
    while let Some((cell, distance)) = queue.pop_front() {
        tried += offsets.len();
        if tried >= STEPS_PER_CHECK {
            tried = 0;
            context.budget.check()?;
        }
        steps[shape.delta(cell) as usize] = Value::Int(distance);
        for next in offsets.iter().filter_map(|&offset| shape.place(cell.plus(offset)?, context.wraps)) {
            let index = shape.delta(next) as usize;
            if open.has(index) {
                open.remove(index);
                reached.insert(index);
                queue.push_back((next, distance + 1));
            }
        }
    }
    Ok(Map::Cells(reached, steps).into())
}

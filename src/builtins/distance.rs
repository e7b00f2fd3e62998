//! `distance`.

use super::{Context, Fault, Function, Parameter, Signature, grid_shape, required};
use crate::budget::Stop;
use crate::value::{Area, Cell, CellSet, Field, Map, PackedNumbers, Scalar, Shape, Value};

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
/// In place of the steps to a cell that has not been reached: whether it may be entered, and how it is left.
const INLAND: i32 = -1;
const AT_AN_EDGE: i32 = -2;
const CLOSED: i32 = -3;

fn distance(operands: &[&Value], context: &Context) -> Result<Value, Fault> {
    let [Value::Set(from), Value::Set(through), Value::Set(offsets), _] = operands else {
        return Err(Fault::of(operands));
    };
    let shape = grid_shape(operands)?;
    context.budget.reserve(shape.size() * size_of::<Value>())?;
    let offsets: Vec<Cell> = offsets.iter().filter_map(|offset| offset.cell()).collect();
    let steps = spread(&from.on_grid(shape), &through.on_grid(shape), &offsets, context)?;
    if !steps.is_empty() && steps.iter().fold(0, |all, steps| all | steps) >= 0 {
        let data = PackedNumbers::Wide(steps.iter().map(|&steps| steps.into()).collect());
        return Ok(Map::Field(Field { shape, kind: Scalar::Int, data }).into());
    }
    let mut reached = CellSet::empty(shape);
    for (word, chunk) in reached.words_mut().iter_mut().zip(steps.chunks(64)) {
        *word = chunk.iter().rev().fold(0, |word, &steps| word << 1 | u64::from(steps >= 0));
    }
    let numbers = steps.into_iter().map(|steps| if steps < 0 { Map::NO_NUMBER } else { steps }).collect();
    Ok(Map::Numbers(reached, numbers).into())
}

/// Breadth-first search. It gives the steps to each cell, or a negative number.
fn spread(from: &CellSet, through: &CellSet, offsets: &[Cell], context: &Context) -> Result<Vec<i32>, Stop> {
    let shape = from.shape();
    let area = inland(shape, offsets);
    let deltas: Vec<isize> = offsets.iter().filter(|_| !area.is_empty()).map(|&by| shape.delta(by)).collect();
    let mut steps = vec![INLAND; shape.size()];
    let everywhere = || CellSet::full(shape);
    everywhere().without(&CellSet::of_area(shape, area)).indices().for_each(|index| steps[index] = AT_AN_EDGE);
    everywhere().without(through).indices().for_each(|index| steps[index] = CLOSED);
    from.indices().for_each(|index| steps[index] = 0);
    // Each cell comes with what stood in place of its steps.
    let mut layer: Vec<(u32, i32)> = from.indices().map(|index| (index as u32, AT_AN_EDGE)).collect();
    let (mut next, mut distance, mut tried) = (Vec::new(), 0, 0);
    while !layer.is_empty() {
        distance += 1;
        for (index, kind) in layer.drain(..) {
            tried += offsets.len();
            if tried >= STEPS_PER_CHECK {
                tried = 0;
                context.budget.check()?;
            }
            if kind == INLAND {
                for delta in &deltas {
                    enter((index as isize + delta) as usize, distance, &mut steps, &mut next);
                }
                continue;
            }
            let cell = shape.cell(index as usize);
            for target in offsets.iter().filter_map(|&offset| shape.step(cell, offset, context.wraps)) {
                enter(shape.delta(target) as usize, distance, &mut steps, &mut next);
            }
        }
        std::mem::swap(&mut layer, &mut next);
    }
    Ok(steps)
}

#[inline(always)]
fn enter(cell: usize, distance: i32, steps: &mut [i32], next: &mut Vec<(u32, i32)>) {
    if let kind @ (INLAND | AT_AN_EDGE) = steps[cell] {
        steps[cell] = distance;
        next.push((cell as u32, kind));
    }
}

/// The cells from which no offset leads off the grid.
fn inland(shape: Shape, offsets: &[Cell]) -> Area {
    let sides = shape.sides();
    let reach = |axis: usize| offsets.iter().map(|offset| offset.axes()[axis].saturating_abs()).max().unwrap_or(0);
    let corner: [i32; 3] = std::array::from_fn(|axis| reach(axis).min(sides[axis]));
    Area { corner, sides: std::array::from_fn(|axis| sides[axis] - 2 * corner[axis]) }
}

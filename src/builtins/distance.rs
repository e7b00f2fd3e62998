//! `distance`.

use super::{Context, Fault, Function, Parameter, Signature, grid_shape, required};
use crate::budget::Stop;
use crate::value::{Area, Cell, CellSet, Field, FieldData, Map, Scalar, Shape, Value};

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
/// In place of the steps to a cell that has not been reached: whether it may be entered.
const OPEN: i64 = -1;
const CLOSED: i64 = -2;

fn distance(operands: &[&Value], context: &Context) -> Result<Value, Fault> {
    let [Value::Set(from), Value::Set(through), Value::Set(offsets), _] = operands else {
        return Err(Fault::of(operands));
    };
    let shape = grid_shape(operands)?;
    context.budget.reserve(shape.size() * size_of::<Value>())?;
    let offsets: Vec<Cell> = offsets.iter().filter_map(|offset| offset.cell()).collect();
    let mut steps = vec![CLOSED; shape.size()];
    through.on_grid(shape).indices().for_each(|index| steps[index] = OPEN);
    spread(&mut steps, &from.on_grid(shape), &offsets, context)?;
    if !steps.is_empty() && steps.iter().fold(0, |all, steps| all | steps) >= 0 {
        return Ok(Map::Field(Field { shape, kind: Scalar::Int, data: FieldData::Wide(steps) }).into());
    }
    let mut reached = CellSet::empty(shape);
    crate::simd::mark_numbers_between(&steps, 0, i64::MAX, reached.words_mut());
    let value = |&steps: &i64| if steps < 0 { Value::None } else { Value::Int(steps) };
    Ok(Map::Cells(reached, steps.iter().map(value).collect()).into())
}

/// Breadth-first search, which gives each open cell that it reaches its number of steps.
fn spread(steps: &mut [i64], from: &CellSet, offsets: &[Cell], context: &Context) -> Result<(), Stop> {
    let shape = from.shape();
    let inland = inland(shape, offsets);
    let deltas: Vec<isize> =
        if inland.is_empty() { vec![] } else { offsets.iter().map(|&by| shape.delta(by)).collect() };
    let (mut layer, mut next): (Vec<Cell>, _) = (from.cells().collect(), Vec::new());
    from.indices().for_each(|index| steps[index] = 0);
    let (mut distance, mut tried) = (0, 0);
    while !layer.is_empty() {
        distance += 1;
        for cell in layer.drain(..) {
            tried += offsets.len();
            if tried >= STEPS_PER_CHECK {
                tried = 0;
                context.budget.check()?;
            }
            let mut enter = |index: isize| {
                let is_open = steps[index as usize] == OPEN;
                if is_open {
                    steps[index as usize] = distance;
                }
                is_open
            };
            if inland.contains(cell) {
                let index = shape.delta(cell);
                for (delta, &offset) in deltas.iter().zip(offsets) {
                    if enter(index + delta) {
                        next.extend(cell.plus(offset));
                    }
                }
            } else {
                let targets = offsets.iter().filter_map(|&offset| shape.place(cell.plus(offset)?, context.wraps));
                next.extend(targets.filter(|&target| enter(shape.delta(target))));
            }
        }
        std::mem::swap(&mut layer, &mut next);
    }
    Ok(())
}

/// The cells from which no offset leads off the grid.
fn inland(shape: Shape, offsets: &[Cell]) -> Area {
    let sides = shape.sides();
    let reach = |axis: usize| offsets.iter().map(|offset| offset.axes()[axis].saturating_abs()).max().unwrap_or(0);
    let corner: [i32; 3] = std::array::from_fn(|axis| reach(axis).min(sides[axis]));
    Area { corner, sides: std::array::from_fn(|axis| sides[axis] - 2 * corner[axis]) }
}

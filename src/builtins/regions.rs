//! `regions`.

use super::{Context, Fault, Function, Parameter, Signature, grid_shape, required};
use crate::value::{Cell, CellSet, Set, Shape, Value};

pub static REGIONS: Function = Function {
    name: "regions",
    usage: "regions(cells, by: offsets)",
    about: "The connected parts of a set of cells, in the order of their first cells.",
    parameters: &[
        required("cells", Signature::Cells),
        Parameter { name: "by", ty: Signature::Cells, default: Some("orthogonal") },
    ],
    result: Signature::Regions,
    needs_grid: true,
    meaning: regions,
    inline: None,
};

/// How many steps are tried between two looks at the budget.
const STEPS_PER_CHECK: usize = 1 << 14;

fn regions(operands: &[&Value], context: &Context) -> Result<Value, Fault> {
    let [Value::Set(cells), Value::Set(offsets), _] = operands else { return Err(Fault::of(operands)) };
    let shape = grid_shape(operands)?;
    let all = cells.on_grid(shape);
    context.reserve(all.len())?;
    // The least coordinate has no opposite, but its image on a torus has.
    let wrapped = |by| shape.place(by, context.wraps).unwrap_or(by);
    let offsets = offsets.iter().filter_map(|offset| offset.cell()).map(wrapped);
    // Two cells are connected whichever of them the offset leads from.
    let both_ways = offsets.flat_map(|by| [Some(by), Cell::default().minus(by)]);
    let mut offsets: Vec<Cell> = both_ways.flatten().collect();
    offsets.sort_unstable();
    offsets.dedup();

    let (mut left, mut regions, mut tried) = (all.clone().into_owned(), Vec::new(), 0);
    for first in all.indices() {
        if !left.has(first) {
            continue;
        }
        left.remove(first);
        let (mut region, mut expanded) = (vec![first], 0);
        while let Some(&index) = region.get(expanded) {
            expanded += 1;
            tried += offsets.len();
            if tried >= STEPS_PER_CHECK {
                tried = 0;
                context.budget.check()?;
            }
            let cell = shape.cell(index);
            for target in offsets.iter().filter_map(|&offset| shape.step(cell, offset, context.wraps)) {
                let target = shape.delta(target) as usize;
                if left.has(target) {
                    left.remove(target);
                    region.push(target);
                }
            }
        }
        regions.push(set_of(region, shape));
    }
    Ok(regions.into())
}

/// In whichever form is the smaller, since there may be as many regions as cells.
fn set_of(mut indices: Vec<usize>, shape: Shape) -> Value {
    if indices.len() * size_of::<Value>() < shape.size() / 8 {
        indices.sort_unstable();
        return Set::Items(indices.into_iter().map(|index| Value::Cell(shape.cell(index))).collect()).into();
    }
    let mut cells = CellSet::empty(shape);
    indices.into_iter().for_each(|index| cells.insert(index));
    cells.into()
}

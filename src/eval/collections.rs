//! Operations on sets, lists and maps.

use super::Instance;
use crate::builtins::{Fault, grid_shape};
use crate::ir::Op;
use crate::value::{Area, CellSet, Map, Set, Shape, Value};

pub fn apply(op: Op, values: &[&Value], instance: &Instance) -> Result<Value, Fault> {
    use Value::{Int, List};
    let owned = || values.iter().map(|&value| value.clone());
    Ok(match (op, values) {
        (Op::In | Op::With | Op::Without, [Value::None, ..]) => return Err(Fault::NoValue),
        (Op::In, [member, within, torus @ ..]) => {
            let holds = |member: &Value| contains(within, member).ok_or_else(|| Fault::of(values));
            Value::Bool(holds(member)? || wrapped(member, torus).map_or(Ok(false), |image| holds(&image))?)
        }
        (Op::Index, [Value::Map(map), key, torus @ ..]) => {
            map.find(key).or_else(|| map.find(&wrapped(key, torus)?)).unwrap_or_default()
        }
        (Op::Index, [List(items), Int(index)]) => items.item(list_index(items.len(), *index)?),
        (Op::Item(index), [List(fields)]) if index < fields.len() => fields.item(index),
        (Op::The, [all @ (Value::Set(_) | List(_))]) => match (all.members().next(), all.members().nth(1)) {
            (Some(only), None) => only,
            _ => {
                return Err(Fault::Bad(
                    "`the` needs a set of exactly one member",
                    "mark the tile `once`, or pick a member with `min(x in S: x)`",
                ));
            }
        },
        (Op::MakeList, _) => owned().collect::<Vec<_>>().into(),
        (Op::MakeSet, _) => Set::from_iter(owned()).into(),
        (Op::MakeMap, _) => {
            Map::from_pairs(values.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect()).into()
        }
        (Op::Range, [low, high]) => match (low.scalar(), high.scalar()) {
            (Some((kind, low)), Some((_, high))) => Set::Range(kind, low, high).into(),
            _ => return Err(Fault::of(values)),
        },
        (Op::Intersect, [Value::Set(a), Value::Set(b)]) => match (&**a, &**b) {
            (&Set::Range(kind, a, b), &Set::Range(_, c, d)) => Set::Range(kind, a.max(c), b.min(d)).into(),
            _ => a.intersection(b).into(),
        },
        (Op::Union, [Value::Set(a), Value::Set(b)]) => listable(a, instance)?.union(listable(b, instance)?).into(),
        (Op::Difference, [Value::Set(a), Value::Set(b)]) => listable(a, instance)?.difference(b).into(),
        (Op::With | Op::Without, [Value::Set(set), member, torus @ ..]) => {
            let member = Set::Items(vec![
                wrapped(member, torus).filter(|_| !set.contains(member)).unwrap_or_else(|| (*member).clone()),
            ]);
            let set = listable(set, instance)?;
            if op == Op::With { set.union(&member) } else { set.difference(&member) }.into()
        }
        (Op::Update, [List(items), Int(index), value]) => {
            let mut changed = items.items().into_owned();
            changed[list_index(items.len(), *index)?] = (*value).clone();
            changed.into()
        }
        (Op::Update, [Value::Map(map), key, value, torus @ ..]) if **key != Value::None => {
            let key = wrapped(key, torus).filter(|_| map.find(key).is_none()).unwrap_or_else(|| (*key).clone());
            Map::from_pairs(map.pairs().chain([(key, (*value).clone())]).collect()).into()
        }
        (Op::Flatten, [List(parts)]) => {
            let parts = parts.items();
            instance.context().reserve(parts.iter().map(Value::size).sum())?;
            parts.iter().flat_map(Value::members).collect::<Vec<_>>().into()
        }
        (Op::Flatten, [Value::Set(parts)]) => {
            Set::from_iter(parts.iter().flat_map(|part| part.members().collect::<Vec<_>>())).into()
        }
        (Op::Blank, [Int(layers), Int(rows), Int(cols)]) => {
            let shape = Shape::new(*layers, *rows, *cols).ok_or(Fault::GridSize)?;
            instance.budget.reserve(shape.size() / 8)?;
            CellSet::full(shape).into()
        }
        (Op::Keys | Op::Tile(_), [Value::Map(map)]) => match (op, map.field()) {
            (Op::Tile(index), Some(field)) => field.cells_in(&instance.program.tiles[index].ranges).into(),
            (_, Some(field)) => CellSet::full(field.shape).into(),
            (_, None) => return Err(Fault::of(values)),
        },
        (Op::Side(_) | Op::Border | Op::Shift, _) => on_the_grid(op, values, grid_shape(values)?, instance)?,
        _ => return Err(Fault::of(values)),
    })
}

fn on_the_grid(op: Op, values: &[&Value], shape: Shape, instance: &Instance) -> Result<Value, Fault> {
    let wraps = instance.program.wraps();
    Ok(match (op, values) {
        (Op::Side(axis), _) => Value::Int(shape.sides()[axis].into()),
        (Op::Border, _) => {
            let rim = i32::from(instance.program.is_layered());
            let inside = Area { corner: [rim, 1, 1], sides: [shape.layers - 2 * rim, shape.rows - 2, shape.cols - 2] };
            CellSet::full(shape).without(&CellSet::of_area(shape, inside)).into()
        }
        (Op::Shift, [Value::Set(set), Value::Cell(offset), _]) => match &**set {
            Set::Cells(cells) if cells.shape() == shape => cells.shifted(*offset, wraps).into(),
            _ => Set::from_iter(
                set.iter().filter_map(|member| shape.step(member.cell()?, *offset, wraps)).map(Value::Cell),
            )
            .into(),
        },
        (Op::Shift, [Value::None, ..] | [_, Value::None, _]) => Value::None,
        _ => return Err(Fault::of(values)),
    })
}

fn cells_of(value: &Value) -> Option<&CellSet> {
    if let Set::Cells(cells) = value.set()? { Some(cells) } else { None }
}

#[inline]
fn contains(within: &Value, member: &Value) -> Option<bool> {
    Some(match within {
        Value::Set(set) => set.contains(member),
        Value::List(items) => items.position(member).is_some(),
        Value::Text(text) if let Value::Text(part) = member => text.contains(&**part),
        Value::Map(map) => map.find(member).is_some(),
        _ => return None,
    })
}

/// On a torus, the image of a cell that is off the grid.
#[inline]
fn wrapped(key: &Value, torus: &[&Value]) -> Option<Value> {
    let (shape, cell) = (cells_of(torus.first()?)?.shape(), key.cell()?);
    shape.place(cell, true).filter(|&image| image != cell).map(Value::Cell)
}

fn list_index(length: usize, index: i64) -> Result<usize, Fault> {
    let outside =
        Fault::Bad("this index is outside the list", "a list or a string of n items is indexed from 0 to n - 1");
    usize::try_from(index).ok().filter(|&index| index < length).ok_or(outside)
}

/// Refuses a range that is too long to be listed member by member.
fn listable<'s>(set: &'s Set, instance: &Instance) -> Result<&'s Set, Fault> {
    if !matches!(set, Set::Cells(_)) {
        instance.context().reserve(set.len())?;
    }
    Ok(set)
}

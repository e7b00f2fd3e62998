//! `add`, `remove`, `xs[i] = …` and `xs += …` on a local, without a copy of the whole where nothing else refers to it.

use triomphe::Arc;

use super::Eval;
use crate::budget::Stop;
use crate::ir::{Expr, Kind, Local, Op};
use crate::value::{Map, Set, Value};

impl Eval<'_> {
    /// Returns false if `value` is no such change to the local. Errors, and wrapping round a torus, take the long way.
    pub(super) fn change_in_place(&mut self, local: Local, value: &Expr) -> Result<bool, Stop> {
        let Some((op, [Expr { kind: Kind::Local(read), .. }, operands @ ..])) = value.op() else { return Ok(false) };
        Ok(match (op, operands) {
            _ if *read != local => false,
            (Op::Update, [key, item]) => {
                let (key, item) = (self.value(key)?, self.value(item)?);
                update(&mut self.frame.locals[local], key, item)
            }
            (Op::With | Op::Without, [member]) => {
                let member = self.value(member)?;
                set_member(&mut self.frame.locals[local], member, op == Op::With)
            }
            (Op::Concat, [more]) => {
                let more = self.value(more)?;
                let length = append(&mut self.frame.locals[local], &more);
                let context = self.instance.context();
                length
                    .map_or(Ok(()), |length| context.reserve(length))
                    .map_err(|fault| self.explain(fault, value, &[]))?;
                length.is_some()
            }
            _ => false,
        })
    }
}

/// Gives about how many values' worth of memory the sequence now takes.
fn append(sequence: &mut Value, more: &Value) -> Option<usize> {
    match (sequence, more) {
        (Value::List(items), Value::List(more)) => {
            Arc::make_mut(items).change(|items| items.extend(more.iter()));
            Some(items.len())
        }
        (Value::Text(text), Value::Text(_) | Value::Glyph(_)) => {
            more.print(false, Arc::make_mut(text));
            Some(text.len() / 4)
        }
        _ => None,
    }
}

fn update(collection: &mut Value, key: Value, item: Value) -> bool {
    match (collection, key) {
        (_, Value::None) => return false,
        (Value::List(items), Value::Int(index)) if (0..items.len() as i64).contains(&index) => {
            Arc::make_mut(items).change(|items| items[index as usize] = item);
        }
        (Value::Map(map), key) => match widened(map) {
            Map::Pairs(pairs) => match pairs.binary_search_by(|pair| pair.0.cmp(&key)) {
                Ok(place) => pairs[place].1 = item,
                Err(place) => pairs.insert(place, (key, item)),
            },
            Map::Cells(keys, values) if let Some(index) = key.cell().and_then(|cell| keys.shape().index(cell)) => {
                keys.insert(index);
                values[index] = item;
            }
            _ => return false,
        },
        _ => return false,
    }
    true
}

fn widened(map: &mut Arc<Map>) -> &mut Map {
    let map = Arc::make_mut(map);
    map.widen();
    map
}

fn set_member(collection: &mut Value, member: Value, is_added: bool) -> bool {
    let (Value::Set(set), false) = (collection, member == Value::None) else { return false };
    match Arc::make_mut(set) {
        Set::Items(items) => match (items.binary_search(&member), is_added) {
            (Err(place), true) => items.insert(place, member),
            (Ok(place), false) => drop(items.remove(place)),
            _ => {}
        },
        Set::Cells(cells) if let Some(index) = member.cell().and_then(|cell| cells.shape().index(cell)) => {
            if is_added {
                cells.insert(index)
            } else {
                cells.remove(index)
            }
        }
        _ => return false,
    }
    true
}

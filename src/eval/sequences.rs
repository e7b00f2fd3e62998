//! Operations on strings and lists as sequences.

use rustc_hash::FxHashMap;

use crate::builtins::{Context, Fault};
use crate::ir::Op;
use crate::value::{Map, Value};

pub fn apply(op: Op, values: &[&Value], context: &Context) -> Result<Value, Fault> {
    use Value::{Glyph, Int, List, Text};
    if values.contains(&&Value::None) {
        return Ok(Value::None);
    }
    Ok(match (op, values) {
        (Op::Glyphs, [Text(text)]) => {
            context.reserve(text.len())?;
            text.chars().map(Glyph).collect::<Vec<_>>().into()
        }
        (Op::Concat, [List(first), List(second)]) => {
            context.reserve(first.len() + second.len())?;
            [first.items(), second.items()].concat().into()
        }
        (Op::Concat, [Text(_) | Glyph(_), Text(_) | Glyph(_)]) => {
            let mut text = String::new();
            values.iter().for_each(|value| _ = value.print(false, &mut text));
            let text = Value::from(text);
            context.reserve_text(&text, 0)?;
            text
        }
        (Op::Slice, [List(items), Int(first), Int(last)]) => {
            let (skipped, taken) = kept(*first, *last);
            (0..items.len()).skip(skipped).take(taken).map(|index| items.item(index)).collect::<Vec<_>>().into()
        }
        (Op::Slice, [Text(text), Int(first), Int(last)]) => {
            let (skipped, taken) = kept(*first, *last);
            text.chars().skip(skipped).take(taken).collect::<String>().into()
        }
        (Op::MapOf, [List(pairs)]) => Map::from_pairs(pairs.items().iter().map(pair).collect::<Result<_, _>>()?).into(),
        (Op::Group, [List(pairs)]) => {
            let mut groups = FxHashMap::<Value, Vec<Value>>::default();
            for (key, value) in pairs.items().iter().map(pair).collect::<Result<Vec<_>, _>>()? {
                groups.entry(key).or_default().push(value);
            }
            Map::from_pairs(groups.into_iter().map(|(key, values)| (key, values.into())).collect()).into()
        }
        _ => return Err(Fault::of(values)),
    })
}

/// How many items a slice skips, and how many it takes at most.
fn kept(first: i64, last: i64) -> (usize, usize) {
    let first = first.max(0);
    let count = last.saturating_sub(first).saturating_add(1).max(0);
    [first, count].map(|number| number.try_into().unwrap_or(usize::MAX)).into()
}

fn pair(pair: &Value) -> Result<(Value, Value), Fault> {
    match pair {
        Value::List(both) if let [key, value] = &both.items()[..] => {
            if *key == Value::None {
                Err(Fault::NoValue)
            } else {
                Ok((key.clone(), value.clone()))
            }
        }
        _ => Err(Fault::of(&[pair])),
    }
}

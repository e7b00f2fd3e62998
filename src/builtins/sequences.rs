//! Functions of a string, a list or a set as a sequence. `none` passes through them all.

use super::{Context, Fault, Function, Parameter, Signature, required};
use crate::ir::Op;
use crate::value::Value;

pub static FIRST: Function = Function {
    name: "first",
    usage: "first(list)",
    about: "The first item, or `none`. `first(x in S: condition)` is the first member for which it holds.",
    parameters: &[required("list", Signature::Sequence)],
    result: Signature::Item,
    needs_grid: false,
    meaning: |operands, _| Ok(items(operands[0]).next().unwrap_or_default()),
    inline: Some(Op::First),
};

pub static LAST: Function = Function {
    name: "last",
    usage: "last(list)",
    about: "The last item, or `none`.",
    meaning: last,
    inline: Some(Op::Last),
    ..FIRST
};

pub static REVERSE: Function = Function {
    name: "reverse",
    usage: "reverse(list)",
    about: "The list or string, back to front.",
    result: Signature::Rearranged,
    meaning: |operands, context| rearranged(operands[0], context, <[Value]>::reverse),
    inline: Some(Op::Reverse),
    ..FIRST
};

pub static SORT: Function = Function {
    name: "sort",
    usage: "sort(list)",
    about: "The list or string in ascending order.",
    meaning: |operands, context| rearranged(operands[0], context, <[Value]>::sort),
    inline: Some(Op::Sort),
    ..REVERSE
};

pub static INDEX: Function = Function {
    name: "index",
    usage: "index(list, item)",
    about: "The first place of an item, from 0, or `none`. In a string it finds a glyph or a substring.",
    parameters: &[required("list", Signature::Sequence), required("item", Signature::Item)],
    result: Signature::Int,
    meaning: index,
    inline: Some(Op::Position),
    ..FIRST
};

pub static JOIN: Function = Function {
    name: "join",
    usage: "join(list, between: text)",
    about: "The items printed as one string, with nothing between them unless that is given.",
    parameters: &[
        required("list", Signature::Sequence),
        Parameter { name: "between", ty: Signature::Text, default: Some("none") },
    ],
    result: Signature::Text,
    meaning: join,
    inline: Some(Op::Join),
    ..INDEX
};

pub static NUMBER: Function = Function {
    name: "number",
    usage: "number(text)",
    about: "The whole number that a string spells, or `none`.",
    parameters: &[required("text", Signature::Text)],
    meaning: number,
    inline: None,
    ..INDEX
};

fn items(sequence: &Value) -> Box<dyn Iterator<Item = Value> + '_> {
    match sequence {
        Value::Text(text) => Box::new(text.chars().map(Value::Glyph)),
        _ => sequence.members(),
    }
}

fn last(operands: &[&Value], context: &Context) -> Result<Value, Fault> {
    let last = match operands[0] {
        Value::List(items) => items.iter().next_back(),
        Value::Text(text) => text.chars().next_back().map(Value::Glyph),
        set => {
            context.reserve(set.size())?;
            set.members().last()
        }
    };
    Ok(last.unwrap_or_default())
}

fn rearranged(sequence: &Value, context: &Context, rearrange: fn(&mut [Value])) -> Result<Value, Fault> {
    context.reserve(if let Value::Text(text) = sequence { text.len() } else { sequence.size() })?;
    let mut items: Vec<Value> = items(sequence).collect();
    rearrange(&mut items);
    match sequence {
        Value::None => Ok(Value::None),
        Value::Text(_) => join(&[&items.into(), &Value::None], context),
        _ => Ok(items.into()),
    }
}

fn index(operands: &[&Value], context: &Context) -> Result<Value, Fault> {
    let place = match operands {
        [Value::Text(text), Value::Text(part)] => text.find(&**part).map(|at| text[..at].chars().count()),
        [Value::List(items), wanted] => items.position(wanted),
        [sequence, wanted] => {
            context.reserve(sequence.size())?;
            items(sequence).position(|item| item == **wanted)
        }
        _ => return Err(Fault::of(operands)),
    };
    Ok(place.map_or(Value::None, |place| Value::Int(place as i64)))
}

fn join(operands: &[&Value], context: &Context) -> Result<Value, Fault> {
    let (sequence, between) = match operands {
        [Value::None, _] => return Ok(Value::None),
        [sequence, Value::Text(between)] => (sequence, between.as_str()),
        [sequence, Value::None] => (sequence, ""),
        _ => return Err(Fault::of(operands)),
    };
    context.reserve_text(sequence, between.len())?;
    let mut text = String::new();
    for (place, item) in items(sequence).enumerate() {
        if place > 0 {
            text.push_str(between);
        }
        item.print(context.is_layered, &mut text).ok_or(Fault::NoItem)?;
    }
    Ok(text.into())
}

fn number(operands: &[&Value], _: &Context) -> Result<Value, Fault> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    let [Value::Text(text)] = operands else { return Ok(Value::None) };
    match text.trim().parse() {
        Ok(number) => Ok(Value::Int(number)),
        Err(error) if matches!(error.kind(), PosOverflow | NegOverflow) => Err(Fault::Overflow),
        Err(_) => Ok(Value::None),
    }
}

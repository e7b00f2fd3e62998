//! `lower`, `upper` and `digit`.

use super::{Context, Fault, Function, Signature, required};
use crate::ir::Op;
use crate::value::Value;

pub static LOWER: Function = Function {
    name: "lower",
    usage: "lower(glyph)",
    about: "The glyph in lower case.",
    parameters: &[required("glyph", Signature::Glyph)],
    result: Signature::Glyph,
    needs_grid: false,
    meaning: |operands, _| in_case(operands, char::to_lowercase),
    inline: Some(Op::Lower),
};

pub static UPPER: Function = Function {
    name: "upper",
    usage: "upper(glyph)",
    about: "The glyph in upper case.",
    meaning: |operands, _| in_case(operands, char::to_uppercase),
    inline: Some(Op::Upper),
    ..LOWER
};

pub static DIGIT: Function = Function {
    name: "digit",
    usage: "digit(glyph)",
    about: "The number that a digit stands for.",
    result: Signature::Int,
    meaning: digit,
    inline: Some(Op::Digit),
    ..LOWER
};

/// A letter whose other case is several letters stays as it is.
fn in_case<I: ExactSizeIterator<Item = char>>(operands: &[&Value], change: fn(char) -> I) -> Result<Value, Fault> {
    let &[&Value::Glyph(glyph)] = operands else { return Err(Fault::of(operands)) };
    let mut changed = change(glyph);
    Ok(Value::Glyph(if changed.len() == 1 { changed.next().unwrap_or(glyph) } else { glyph }))
}

fn digit(operands: &[&Value], _: &Context) -> Result<Value, Fault> {
    let [Value::Glyph(glyph)] = operands else { return Err(Fault::of(operands)) };
    let not_a_digit = Fault::Bad("this glyph is not a digit", "test it first, with `in '0'..'9'`");
    Ok(Value::Int(glyph.to_digit(10).ok_or(not_a_digit)?.into()))
}

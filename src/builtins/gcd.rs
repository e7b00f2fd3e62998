//! `gcd`.

use super::{Context, Fault, Function, Signature, required};
use crate::value::Value;

pub static GCD: Function = Function {
    name: "gcd",
    usage: "gcd(a, b)",
    about: "The greatest common divisor, which is never negative; `gcd(0, 0)` is 0.",
    parameters: &[required("a", Signature::Int), required("b", Signature::Int)],
    result: Signature::Int,
    needs_grid: false,
    meaning: gcd,
    inline: None,
};

fn gcd(operands: &[&Value], _: &Context) -> Result<Value, Fault> {
    let (mut a, mut b) = match operands {
        [Value::Int(a), Value::Int(b)] => (a.unsigned_abs(), b.unsigned_abs()),
        [Value::None, _] | [_, Value::None] => return Ok(Value::None),
        _ => return Err(Fault::of(operands)),
    };
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.try_into().map(Value::Int).map_err(|_| Fault::Overflow)
}

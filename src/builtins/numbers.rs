//! `gcd`, `lcm`, `pow` and `xor`.

use super::{Fault, Function, Signature, required};
use crate::ir::Op;
use crate::value::Value;

pub static GCD: Function = Function {
    name: "gcd",
    usage: "gcd(a, b)",
    about: "The greatest common divisor, which is never negative; `gcd(0, 0)` is 0.",
    parameters: &[required("a", Signature::Int), required("b", Signature::Int)],
    result: Signature::Int,
    needs_grid: false,
    meaning: |operands, _| of_two(operands, |a, b| gcd(a, b).try_into().map_err(|_| Fault::Overflow)),
    inline: None,
};

pub static LCM: Function = Function {
    name: "lcm",
    usage: "lcm(a, b)",
    about: "The least common multiple, which is never negative; it is 0 if either number is.",
    meaning: |operands, _| of_two(operands, lcm),
    ..GCD
};

pub static POW: Function = Function {
    name: "pow",
    usage: "pow(base, exponent)",
    about: "A number raised to a power of 0 or more.",
    parameters: &[required("base", Signature::Int), required("exponent", Signature::Int)],
    meaning: |operands, _| of_two(operands, pow),
    inline: Some(Op::Pow),
    ..GCD
};

pub static XOR: Function = Function {
    name: "xor",
    usage: "xor(a, b)",
    about: "The number whose bits are set where those of two numbers differ.",
    meaning: |operands, _| of_two(operands, |a, b| Ok(a ^ b)),
    inline: Some(Op::Xor),
    ..GCD
};

fn of_two(operands: &[&Value], work: fn(i64, i64) -> Result<i64, Fault>) -> Result<Value, Fault> {
    match operands {
        [Value::Int(a), Value::Int(b)] => work(*a, *b).map(Value::Int),
        [Value::None, _] | [_, Value::None] => Ok(Value::None),
        _ => Err(Fault::of(operands)),
    }
}

fn gcd(a: i64, b: i64) -> u64 {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

fn lcm(a: i64, b: i64) -> Result<i64, Fault> {
    let multiple = (a.unsigned_abs() / gcd(a, b).max(1)).checked_mul(b.unsigned_abs());
    multiple.and_then(|multiple| multiple.try_into().ok()).ok_or(Fault::Overflow)
}

fn pow(base: i64, exponent: i64) -> Result<i64, Fault> {
    if exponent < 0 {
        return Err(Fault::Bad("this exponent is negative", "numbers are whole; divide by the power instead"));
    }
    // Past 64, only whether it is odd can matter to a power that fits.
    let exponent = exponent.min(64 + exponent % 2);
    base.checked_pow(exponent as u32).ok_or(Fault::Overflow)
}

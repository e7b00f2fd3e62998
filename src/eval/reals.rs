//! Operations on real numbers.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Zero;

use crate::builtins::{Fault, rounded};
use crate::ir::Op;
use crate::value::Value;

/// A fraction with more bits above or below its line counts as an overflow.
const MOST_BITS: u64 = 1 << 16;

fn real(value: &Value) -> Option<BigRational> {
    match value {
        Value::Real(real) => Some((**real).clone()),
        Value::Int(number) => Some(BigInt::from(*number).into()),
        Value::Big(count) => Some(BigInt::from((**count).clone()).into()),
        _ => None,
    }
}

/// `None` for an operation that needs no arithmetic on real numbers.
pub fn apply(op: Op, values: &[&Value]) -> Option<Result<Value, Fault>> {
    let result = match (op, values) {
        (Op::Real | Op::Decimal, [Value::None, ..] | [_, Value::None]) => return Some(Ok(Value::None)),
        (Op::Real, [number]) => real(number)?,
        (Op::Decimal, [number, Value::Int(places)]) => return Some(rounded(&real(number)?, *places)),
        (Op::Neg, [Value::Real(number)]) => -&**number,
        (_, [a @ Value::Real(_), b] | [a, b @ Value::Real(_)]) => return binary(op, real(a)?, real(b)?),
        _ => return None,
    };
    Some(Ok(result.into()))
}

fn binary(op: Op, a: BigRational, b: BigRational) -> Option<Result<Value, Fault>> {
    let truth = |holds: bool| Some(Ok(Value::Bool(holds)));
    let result = match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div if b.is_zero() => return Some(Err(Fault::DivisionByZero)),
        Op::Div => a / b,
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Eq => return truth(a == b),
        Op::Ne => return truth(a != b),
        Op::Lt => return truth(a < b),
        Op::Le => return truth(a <= b),
        Op::Gt => return truth(a > b),
        Op::Ge => return truth(a >= b),
        _ => return None,
    };
    let fits = result.numer().bits().max(result.denom().bits()) <= MOST_BITS;
    Some(if fits { Ok(result.into()) } else { Err(Fault::Overflow) })
}

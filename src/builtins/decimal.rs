//! `decimal`.

use num_bigint::BigInt;
use num_rational::BigRational;

use super::{Context, Fault, Function, Signature, required};
use crate::limits;
use crate::value::Value;

pub static DECIMAL: Function = Function {
    name: "decimal",
    usage: "decimal(n, unit, places)",
    about: "The fraction n over unit as text, with halves rounded up. For a real number: `decimal(x, places)`.",
    parameters: &[required("n", Signature::Int), required("unit", Signature::Int), required("places", Signature::Int)],
    result: Signature::Text,
    needs_grid: false,
    meaning: decimal,
    inline: None,
};

fn decimal(operands: &[&Value], _: &Context) -> Result<Value, Fault> {
    let &[&Value::Int(number), &Value::Int(unit), &Value::Int(places)] = operands else {
        return if operands.contains(&&Value::None) { Ok(Value::None) } else { Err(Fault::of(operands)) };
    };
    if unit == 0 {
        return Err(Fault::DivisionByZero);
    }
    rounded(&BigRational::new(number.into(), unit.into()), places)
}

/// The number as text with so many places.
pub fn rounded(number: &BigRational, places: i64) -> Result<Value, Fault> {
    if !(0..=limits::DECIMAL_PLACES).contains(&places) {
        return Err(Fault::Bad("the number of places is negative, or past the limit", "ask for 0 to 100 places"));
    }
    // Rounding halves up is flooring the fraction plus a half.
    let half = BigRational::new(1.into(), 2.into());
    let scaled = (number * BigInt::from(10).pow(places as u32) + half).floor().to_integer();

    let digits = format!("{:0>width$}", scaled.magnitude().to_string(), width = places as usize + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places as usize);
    let sign = if scaled < BigInt::ZERO { "-" } else { "" };
    let point = if places > 0 { "." } else { "" };
    Ok(format!("{sign}{whole}{point}{fraction}").into())
}

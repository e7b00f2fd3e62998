//! The functions of the language. The checker, the editor, the interpreter and the generator of specs read one table.

mod decimal;
mod distance;
mod drift;
mod gcd;
mod glyphs;
mod offsets;
mod sizes;

use crate::budget::{Budget, Stop};
use crate::ir::{Op, Type};
use crate::value::{Set, Shape, Value};

pub static FUNCTIONS: &[&Function] = &[
    &sizes::ABS,
    &sizes::SIZE,
    &glyphs::LOWER,
    &glyphs::UPPER,
    &glyphs::DIGIT,
    &offsets::TURN_LEFT,
    &offsets::TURN_RIGHT,
    &offsets::MANHATTAN,
    &decimal::DECIMAL,
    &distance::DISTANCE,
    &drift::DRIFT,
    &gcd::GCD,
];

pub struct Function {
    pub name: &'static str,
    /// How it is written, with its arguments.
    pub usage: &'static str,
    pub about: &'static str,
    pub parameters: &'static [Parameter],
    pub result: Signature,
    /// It is given the grid's `cells` as a last operand.
    pub needs_grid: bool,
    pub meaning: fn(&[&Value], &Context) -> Result<Value, Fault>,
    /// An operation that the analyses and the compiler see through. With none, they call `meaning`.
    pub inline: Option<Op>,
}

pub struct Parameter {
    pub name: &'static str,
    pub ty: Signature,
    /// The built-in name that stands in if it is left out.
    pub default: Option<&'static str>,
}

const fn required(name: &'static str, ty: Signature) -> Parameter {
    Parameter { name, ty, default: None }
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    Int,
    Glyph,
    Text,
    Cell,
    Cells,
    /// A map from cells to numbers.
    Field,
    /// A string or any collection.
    Sized,
}

impl Signature {
    pub fn ty(self) -> Type {
        match self {
            Signature::Int => Type::Int,
            Signature::Glyph => Type::Glyph,
            Signature::Text => Type::Text,
            Signature::Cell => Type::Cell,
            Signature::Cells => Type::set(Type::Cell),
            Signature::Field => Type::map(Type::Cell, Type::Int),
            Signature::Sized => Type::Any,
        }
    }
}

/// What a function may know beyond its operands.
pub struct Context<'a> {
    pub wraps: bool,
    pub budget: &'a Budget,
}

/// What can go wrong in an operation. The interpreter turns it into a message.
#[derive(Debug)]
pub enum Fault {
    Overflow,
    DivisionByZero,
    NoValue,
    TooMany,
    GridSize,
    /// What is wrong with the operands, and what to do about it.
    Bad(&'static str, &'static str),
    Stopped(Box<Stop>),
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Fault::Stopped(Box::new(stop))
    }
}

impl Fault {
    /// Why operands that fit no case of an operation do not.
    #[cold]
    pub fn of(operands: &[&Value]) -> Fault {
        if operands.iter().any(|value| matches!(value, Value::None)) {
            return Fault::NoValue;
        }
        if operands.iter().any(|value| matches!(value, Value::Big(_))) {
            return Fault::Overflow;
        }
        let help = "give a variable that starts as `none` values of one type only";
        Fault::Bad("this cannot be worked out for these values", help)
    }
}

/// The function with this name, and the operation that calls it.
pub fn named(name: &str) -> Option<(&'static Function, Op)> {
    let index = FUNCTIONS.iter().position(|function| function.name == name)?;
    Some((FUNCTIONS[index], FUNCTIONS[index].inline.unwrap_or(Op::Call(index))))
}

/// The function that an operation stands for, if it stands for one.
pub fn behind(op: Op) -> Option<&'static Function> {
    match op {
        Op::Call(index) => Some(FUNCTIONS[index]),
        _ => FUNCTIONS.iter().copied().find(|function| function.inline == Some(op)),
    }
}

/// The size of the grid, from the last operand.
pub fn grid_shape(operands: &[&Value]) -> Result<Shape, Fault> {
    match operands.last().and_then(|cells| cells.set()) {
        Some(Set::Cells(cells)) => Ok(cells.shape()),
        _ => Err(Fault::of(operands)),
    }
}

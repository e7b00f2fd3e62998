//! Values as the library hands them out: plain data, so that the evaluator's own forms are free to change.

use crate::execute::RouteStep;
use crate::value::{self, Cell};

/// The value of an output or of a state variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// `none`.
    None,
    /// A number.
    Int(i64),
    /// A count too large for `Int`, in decimal digits.
    BigInt(String),
    /// A condition.
    Bool(bool),
    /// A glyph.
    Glyph(char),
    /// A cell, or an offset between cells.
    Cell(Cell),
    /// A string.
    Text(String),
    /// The items of a list, or the fields of a record in the order declared.
    List(Vec<Value>),
    /// The members of a set, in the order in which they are printed.
    Set(Vec<Value>),
    /// The keys of a map, in order, each with its value.
    Map(Vec<(Value, Value)>),
}

impl Value {
    pub(super) fn of(inner: &value::Value) -> Value {
        let members = || inner.members().map(|member| Value::of(&member)).collect();
        match inner {
            value::Value::None => Value::None,
            value::Value::Int(number) => Value::Int(*number),
            value::Value::Big(count) => Value::BigInt(count.to_string()),
            // The checker lets a real number out only as text.
            value::Value::Real(real) => Value::Text(real.to_string()),
            value::Value::Bool(truth) => Value::Bool(*truth),
            value::Value::Glyph(glyph) => Value::Glyph(*glyph),
            value::Value::Cell(cell) => Value::Cell(*cell),
            value::Value::Text(text) => Value::Text(text.to_string()),
            value::Value::List(_) => Value::List(members()),
            value::Value::Set(_) => Value::Set(members()),
            value::Value::Map(map) => {
                Value::Map(map.pairs().map(|(key, item)| (Value::of(&key), Value::of(&item))).collect())
            }
        }
    }
}

impl RouteStep {
    /// The name and value of each state variable after this move, in the order declared.
    pub fn variables(&self) -> impl Iterator<Item = (&str, Value)> {
        let names = self.variable_names.iter().map(String::as_str);
        names.zip(self.state.variables.iter().map(Value::of))
    }

    /// The value of one state variable after this move; `None` if the spec has none of that name.
    pub fn variable(&self, name: &str) -> Option<Value> {
        let index = self.variable_names.iter().position(|known| known == name)?;
        self.state.variables.get(index).map(Value::of)
    }
}

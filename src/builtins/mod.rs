//! The functions of the language. The checker, the editor, the interpreter and the generator of specs read one table.

mod decimal;
mod distance;
mod drift;
mod glyphs;
mod graph_distance;
mod numbers;
mod offsets;
mod ray;
mod regions;
mod sequences;
mod sizes;

pub use decimal::rounded;

use crate::budget::{Budget, Stop};
use crate::ir::{Op, Type};
use crate::limits;
use crate::value::{Set, Shape, Value};

/// Of two with one name, the later is meant where it is given a graph.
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
    &graph_distance::GRAPH_DISTANCE,
    &drift::DRIFT,
    &regions::REGIONS,
    &ray::RAY,
    &sizes::HEIGHT,
    &sizes::WIDTH,
    &numbers::GCD,
    &numbers::LCM,
    &numbers::POW,
    &numbers::XOR,
    &sequences::FIRST,
    &sequences::LAST,
    &sequences::REVERSE,
    &sequences::SORT,
    &sequences::INDEX,
    &sequences::JOIN,
    &sequences::NUMBER,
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
    /// A map from cells to anything.
    CellMap,
    /// A list of cells, and a list of sets of them.
    Line,
    Regions,
    /// A string, a list or a set.
    Sequence,
    /// One of the items of the `Sequence`.
    Item,
    /// A string if the `Sequence` is one, and otherwise a list of its items.
    Rearranged,
    /// A map or a list that gives each node's neighbours.
    Graph,
    /// One node of the `Graph`, or several.
    Nodes,
    /// A map from the nodes of the `Graph` to numbers.
    Steps,
}

impl Signature {
    /// `subject` is the type of the function's `Sequence` or `Graph`, if it has one.
    pub fn ty(self, subject: &Type) -> Type {
        let item = || if *subject == Type::Text { Type::Glyph } else { subject.member().unwrap_or(Type::Any) };
        let node = || node_type(subject).unwrap_or(Type::Any);
        match self {
            Signature::CellMap => Type::map(Type::Cell, Type::Any),
            Signature::Line => Type::list(Type::Cell),
            Signature::Regions => Type::list(Type::set(Type::Cell)),
            Signature::Item => item(),
            Signature::Rearranged if matches!(subject, Type::Text | Type::Any) => subject.clone(),
            Signature::Rearranged => Type::list(item()),
            Signature::Nodes => Type::set(node()),
            Signature::Steps => Type::map(node(), Type::Int),
            Signature::Int => Type::Int,
            Signature::Glyph => Type::Glyph,
            Signature::Text => Type::Text,
            Signature::Cell => Type::Cell,
            Signature::Cells => Type::set(Type::Cell),
            Signature::Field => Type::map(Type::Cell, Type::Int),
            Signature::Sized | Signature::Sequence | Signature::Graph => Type::Any,
        }
    }
}

/// The type of a graph's nodes; `None` if the type is not that of a graph.
pub fn node_type(graph: &Type) -> Option<Type> {
    match graph {
        Type::Map(node, neighbours) => node.unify(&neighbours.member()?),
        Type::List(neighbours) => Type::Int.unify(&neighbours.member()?),
        _ => None,
    }
}

/// What a function may know beyond its operands.
pub struct Context<'a> {
    pub wraps: bool,
    pub is_layered: bool,
    pub budget: &'a Budget,
}

impl Context<'_> {
    /// Refuses so many values if they are past the limit or the budget.
    pub fn reserve(&self, items: usize) -> Result<(), Fault> {
        if items > limits::COLLECTION_ITEMS {
            return Err(Fault::TooMany);
        }
        Ok(self.budget.reserve(items * size_of::<Value>())?)
    }

    /// Likewise for the text that a value prints, with so many more bytes for each of its items.
    pub fn reserve_text(&self, value: &Value, more_each: usize) -> Result<(), Fault> {
        const MOST_BYTES: usize = 4 * limits::COLLECTION_ITEMS;
        // Lists can share their items, so a small value may print at great length.
        let own = value.printed_bytes(MOST_BYTES).ok_or(Fault::TooMany)?;
        let items = if matches!(value, Value::Text(_)) {
            own
        } else if more_each > 0 {
            value.size()
        } else {
            0
        };
        let bytes = own.saturating_add(items.saturating_mul(more_each));
        if bytes > MOST_BYTES { Err(Fault::TooMany) } else { Ok(self.budget.reserve(bytes)?) }
    }
}

/// What can go wrong in an operation. The interpreter turns it into a message.
#[derive(Debug)]
pub enum Fault {
    Overflow,
    NoGlyph,
    DivisionByZero,
    NoValue,
    /// A collection that is printed holds a `none`.
    NoItem,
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

/// The functions with this name, each with the operation that calls it.
pub fn named(name: &str) -> Vec<(&'static Function, Op)> {
    let functions = FUNCTIONS.iter().copied().enumerate().filter(|(_, function)| function.name == name);
    functions.map(|(index, function)| (function, function.inline.unwrap_or(Op::Call(index)))).collect()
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

//! The form of a spec's input.

use super::{ConstId, Expr, Local};
use crate::diagnostic::Span;
use crate::value::Cell;

#[derive(Debug)]
pub struct Input {
    pub span: Span,
    pub ignored: Vec<LineFilter>,
    /// Read once, before the cases.
    pub header: Vec<Item>,
    pub count: CaseCount,
    pub count_span: Span,
    pub case: Vec<Item>,
}

impl Input {
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.header.iter().chain(&self.case)
    }

    /// Whether `test` holds for any form that is read, at any depth.
    pub fn has_form(&self, test: &dyn Fn(&Form) -> bool) -> bool {
        self.items().any(|item| matches!(item, Item::Field(_, field) if field.form.contains(test)))
    }
}

/// `ignore line when`.
#[derive(Debug)]
pub struct LineFilter {
    pub line: Local,
    pub condition: Expr,
}

#[derive(Debug)]
pub enum CaseCount {
    One,
    Counted,
    UntilEnd,
    /// Until these words.
    Until(Vec<String>),
    Times(Expr),
}

#[derive(Debug)]
pub enum Item {
    Words(Vec<String>, Span),
    /// A pattern that stands alone is a field with no name, whose parts have names of their own.
    Field(ConstId, Field),
    Map(MapRead),
    Require(Expr),
    /// A `read` ended here. Reading ignores it; `gen` ends a line.
    Break,
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub span: Span,
    pub form: Form,
    /// Present if a later field of its record reads it.
    pub local: Option<Local>,
}

#[derive(Debug)]
pub enum Form {
    /// With the set that a valid value lies in.
    Single(Token, Option<Expr>),
    Repeated(Expr, Box<Form>),
    /// In brackets, or else the rest of a line.
    List(Box<Form>),
    /// One item a line, up to a blank line or the end.
    Lines(Box<Form>),
    Record(Vec<Field>),
    /// Its value is the record of its holes.
    Pattern(Vec<Part>),
}

#[derive(Debug)]
pub enum Part {
    Text(String),
    /// Any word.
    Skip,
    Hole(Field),
}

impl Form {
    /// Those of a record or a pattern.
    pub fn fields(&self) -> Vec<&Field> {
        match self {
            Form::Record(fields) => fields.iter().collect(),
            Form::Pattern(parts) => {
                parts.iter().filter_map(|part| if let Part::Hole(field) = part { Some(field) } else { None }).collect()
            }
            _ => vec![],
        }
    }

    /// That of a list of any kind.
    pub fn item(&self) -> Option<&Form> {
        match self {
            Form::Repeated(_, item) | Form::List(item) | Form::Lines(item) => Some(item),
            _ => None,
        }
    }

    /// Whether `test` holds for it, or for a form inside it.
    pub fn contains(&self, test: &dyn Fn(&Form) -> bool) -> bool {
        test(self)
            || self.item().is_some_and(|item| item.contains(test))
            || self.fields().iter().any(|field| field.form.contains(test))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Int,
    Digit,
    Glyph,
    Word,
    Cell(Coordinates),
}

/// How the input writes a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coordinates {
    pub is_column_first: bool,
    /// The number of the first row and column.
    pub origin: i32,
}

impl Coordinates {
    /// The axes of a `Cell`, in the order written.
    pub fn axes(self, is_layered: bool) -> &'static [usize] {
        match (self.is_column_first, is_layered) {
            (false, false) => &[1, 2],
            (false, true) => &[0, 1, 2],
            (true, false) => &[2, 1],
            (true, true) => &[2, 1, 0],
        }
    }

    pub fn written(self, cell: Cell, is_layered: bool) -> impl Iterator<Item = i64> {
        self.axes(is_layered).iter().map(move |&axis| i64::from(cell.axes()[axis]) + i64::from(self.origin))
    }

    /// `None` if no grid is so large.
    pub fn coordinate(self, written: i64) -> Option<i32> {
        written.checked_sub(self.origin.into())?.try_into().ok()
    }
}

#[derive(Debug)]
pub struct MapRead {
    pub target: ConstId,
    pub span: Span,
    /// Rows and columns, with layers before them if there are any. Empty: up to a blank line.
    pub size: Vec<Expr>,
    pub token: Token,
    pub range: Option<Expr>,
    /// Tiles apply to the grid, and not to further maps.
    pub is_grid: bool,
}

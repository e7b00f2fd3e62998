//! The form of a spec's input.

use super::{ConstId, Expr};
use crate::diagnostic::Span;

#[derive(Debug)]
pub struct Input {
    pub span: Span,
    /// Read once, before the cases.
    pub header: Vec<Item>,
    pub count: CaseCount,
    pub count_span: Span,
    pub case: Vec<Item>,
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
}

#[derive(Debug)]
pub enum Form {
    /// With the set that a valid value lies in.
    Single(Token, Option<Expr>),
    Repeated(Expr, Box<Form>),
    Record(Vec<Field>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Int,
    Digit,
    Glyph,
    Word,
    Cell,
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

//! Expressions and statements of the core.

use std::ops::BitOr;

use super::Type;
use crate::diagnostic::Span;
use crate::value::Value;

pub type ConstId = usize;
/// Every binding in a program has its own slot.
pub type Local = usize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    #[default]
    Time,
    Cost,
    Moves,
}

impl Clock {
    pub const ALL: [Clock; 3] = [Clock::Time, Clock::Cost, Clock::Moves];

    pub fn name(self) -> &'static str {
        ["t", "cost", "moves"][self as usize]
    }

    pub fn needs(self) -> Needs {
        Needs::flag(2 << self as u8)
    }
}

/// What an expression depends on. It decides the earliest stage that can work the expression out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    flags: u8,
    /// A bit for each state variable.
    pub variables: u64,
    /// How many of the input's items must have been read.
    pub items_read: u32,
}

impl Needs {
    pub const NOTHING: Needs = Needs::flag(0);
    pub const POS: Needs = Needs::flag(1);
    pub const CLOCKS: Needs = Needs::flag(2 | 4 | 8);
    pub const VARIABLES: Needs = Needs { variables: !0, ..Needs::NOTHING };
    pub const STATE: Needs = Needs { variables: !0, ..Needs::flag(15) };
    pub const CASE: Needs = Needs::flag(16);
    pub const PARAM: Needs = Needs::flag(32);
    pub const ANSWER: Needs = Needs::flag(64);

    const fn flag(flags: u8) -> Needs {
        Needs { flags, variables: 0, items_read: 0 }
    }

    pub fn variable(index: usize) -> Needs {
        Needs { variables: 1 << index, ..Needs::NOTHING }
    }

    pub fn item(index: u32) -> Needs {
        Needs { items_read: index + 1, ..Needs::NOTHING }
    }

    pub fn without(self, other: Needs) -> Needs {
        Needs { flags: self.flags & !other.flags, variables: self.variables & !other.variables, ..self }
    }

    #[inline]
    pub fn any_of(self, other: Needs) -> bool {
        self.flags & other.flags != 0 || self.variables & other.variables != 0
    }
}

impl BitOr for Needs {
    type Output = Needs;

    fn bitor(self, other: Needs) -> Needs {
        Needs {
            flags: self.flags | other.flags,
            variables: self.variables | other.variables,
            items_read: self.items_read.max(other.items_read),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub ty: Type,
    pub span: Span,
    pub needs: Needs,
    /// The locals that it reads and does not bind, ascending.
    pub free: Vec<Local>,
    /// How deep evaluating it may recurse, through constants too.
    pub depth: usize,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Lit(Value),
    Const(ConstId),
    Local(Local),
    Pos,
    Clock(Clock),
    Var(usize),
    Op(Op, Vec<Expr>),
    /// Also `and` and `or`.
    If(Box<[Expr; 3]>),
    /// The first, unless it is `none`.
    Else(Box<[Expr; 2]>),
    Let(Local, Box<[Expr; 2]>),
    Fold(Box<Fold>),
    /// Statements that end in `Return` on every path.
    Block(Vec<Stmt>),
    Ask(usize, Vec<Expr>),
}

/// An operation on operands that are all evaluated first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Neg,
    Abs,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Not,
    /// Member, collection; on a torus also `cells`, so that the look-up can wrap.
    In,
    /// Collection, key; on a torus also `cells`.
    Index,
    /// A cell's layer, row or column.
    Axis(usize),
    /// A record's field.
    Item(usize),
    /// Layer, row, column.
    MakeCell,
    MakeList,
    MakeSet,
    /// Keys and values in turn.
    MakeMap,
    Format,
    Range,
    Union,
    Intersect,
    Difference,
    /// Set, member; on a torus also `cells`.
    With,
    Without,
    /// Collection, key, value; on a torus also `cells`.
    Update,
    /// Joins a list of lists, or of sets.
    Flatten,
    /// The list of a string's glyphs.
    Glyphs,
    /// Joins two lists, or strings and glyphs.
    Concat,
    /// A list or a string, and the first and last place to keep.
    Slice,
    /// From a list of keys with their values: the map to all of a key's values, and the map to its last.
    Group,
    MapOf,
    First,
    Last,
    Sort,
    Reverse,
    /// The first place of an item in a list or a string.
    Position,
    /// The items of a sequence printed as one string, and what stands between them.
    Join,
    Pow,
    Xor,
    /// From, offset, through, limit; and `cells` on a torus.
    Ray,
    /// A whole number as a real one.
    Real,
    /// A real number and a number of places.
    Decimal,
    Size,
    The,
    Lower,
    Upper,
    Digit,
    TurnLeft,
    TurnRight,
    Manhattan,
    /// A function of the table of built-ins that has no operation of its own.
    Call(usize),
    /// Set, offset, `cells`.
    Shift,
    /// Set, offset, the area it wraps in, `cells`.
    Drift,
    /// Layers, rows, columns: the cells of a grid of that size.
    Blank,
    /// The cells of a map read from the input.
    Keys,
    /// The layers, rows or columns of `cells`.
    Side(usize),
    Border,
    /// The cells of a tile, from the grid's values.
    Tile(usize),
}

#[derive(Clone, Debug)]
pub struct Fold {
    pub kind: FoldKind,
    pub local: Local,
    pub over: Expr,
    pub filter: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Any,
    All,
    Sum,
    Min,
    Max,
    List,
    Set,
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Pos,
    Var(usize),
    Local(Local),
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(Local, Expr),
    Assign(Place, Expr, Span),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    For(Local, Expr, Vec<Stmt>),
    While(Expr, Vec<Stmt>),
    /// With the rule to quote when it refuses a move.
    Require(Expr, Span),
    /// `no revisits`: unless `pos` is still this cell, it must be new to the route, and joins it.
    Visit(Expr, Span),
    /// Chance gives the local a number of this range. From here on, a check that fails loses.
    Draw(Local, Expr),
    /// Multiplies the `Weight` or the `Total` of the outcome's probability.
    Odds(OddsPart, Expr),
    Takes(Expr),
    Costs(Expr),
    Return(Expr),
}

/// The probability of an outcome is its weight over its total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OddsPart {
    Weight,
    Total,
}

macro_rules! own_expr {
    ($stmt:expr) => {
        match $stmt {
            Stmt::Let(_, expr)
            | Stmt::Assign(_, expr, _)
            | Stmt::If(expr, ..)
            | Stmt::For(_, expr, _)
            | Stmt::While(expr, _) => expr,
            Stmt::Require(expr, _)
            | Stmt::Visit(expr, _)
            | Stmt::Draw(_, expr)
            | Stmt::Odds(_, expr)
            | Stmt::Takes(expr)
            | Stmt::Costs(expr)
            | Stmt::Return(expr) => expr,
        }
    };
}

impl Stmt {
    /// Every statement holds exactly one expression of its own.
    pub fn expr(&self) -> &Expr {
        own_expr!(self)
    }

    /// Calls `visit` on its own expression, and on those of the statements inside it.
    pub fn each_expr_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit(own_expr!(&mut *self));
        match self {
            Stmt::If(_, then, otherwise) => then.iter_mut().chain(otherwise).for_each(|stmt| stmt.each_expr_mut(visit)),
            Stmt::For(_, _, body) | Stmt::While(_, body) => body.iter_mut().for_each(|stmt| stmt.each_expr_mut(visit)),
            _ => {}
        }
    }
}

/// Calls `visit` on every statement, nested ones included.
pub fn each_stmt<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        match stmt {
            Stmt::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|block| each_stmt(block, visit)),
            Stmt::For(_, _, body) | Stmt::While(_, body) => each_stmt(body, visit),
            _ => {}
        }
    }
}

impl Expr {
    pub fn new(kind: Kind, ty: Type, span: Span) -> Expr {
        let mut expr = Expr { kind, ty, span, needs: Needs::NOTHING, free: Vec::new(), depth: 1 };
        expr.refresh();
        expr
    }

    /// Works out `needs`, `free` and `depth` from the children. A `Const` keeps what it was given.
    pub fn refresh(&mut self) {
        let (mut needs, mut free, mut depth) = (Needs::NOTHING, Vec::new(), 0);
        self.each_child(&mut |child| {
            needs = needs | child.needs;
            free.extend(&child.free);
            depth = child.depth.max(depth);
        });
        let mut bound = Vec::new();
        match &self.kind {
            Kind::Const(_) => return,
            Kind::Local(local) => free.push(*local),
            Kind::Pos => needs = Needs::POS,
            Kind::Clock(clock) => needs = clock.needs(),
            Kind::Var(index) => needs = Needs::variable(*index),
            Kind::Ask(..) => needs = needs | Needs::ANSWER | Needs::CASE | Needs::PARAM,
            Kind::Let(local, _) => bound.push(*local),
            Kind::Fold(fold) => bound.push(fold.local),
            Kind::Block(block) => {
                depth += block_depth(block);
                each_stmt(block, &mut |stmt| {
                    if let Stmt::Let(local, _) | Stmt::For(local, ..) = stmt {
                        bound.push(*local);
                    }
                });
            }
            _ => {}
        }
        free.sort_unstable();
        free.dedup();
        bound.sort_unstable();
        free.retain(|local| bound.binary_search(local).is_err());
        (self.needs, self.free, self.depth) = (needs, free, depth + 1);
    }

    /// Whether it has one value throughout a search.
    #[inline]
    pub fn is_fixed(&self) -> bool {
        self.free.is_empty() && !self.needs.any_of(Needs::STATE)
    }

    pub fn literal(&self) -> Option<&Value> {
        if let Kind::Lit(value) = &self.kind { Some(value) } else { None }
    }

    pub fn op(&self) -> Option<(Op, &[Expr])> {
        if let Kind::Op(op, operands) = &self.kind { Some((*op, operands)) } else { None }
    }

    pub fn clock(&self) -> Option<Clock> {
        if let Kind::Clock(clock) = self.kind { Some(clock) } else { None }
    }

    pub fn each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match &self.kind {
            Kind::Op(_, parts) | Kind::Ask(_, parts) => parts.iter().for_each(visit),
            Kind::If(parts) => parts.iter().for_each(visit),
            Kind::Else(parts) | Kind::Let(_, parts) => parts.iter().for_each(visit),
            Kind::Fold(fold) => [&fold.over].into_iter().chain(&fold.filter).chain([&fold.body]).for_each(visit),
            Kind::Block(block) => each_stmt(block, &mut |stmt| visit(stmt.expr())),
            _ => {}
        }
    }

    pub fn each_child_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        match &mut self.kind {
            Kind::Op(_, parts) | Kind::Ask(_, parts) => parts.iter_mut().for_each(visit),
            Kind::If(parts) => parts.iter_mut().for_each(visit),
            Kind::Else(parts) | Kind::Let(_, parts) => parts.iter_mut().for_each(visit),
            Kind::Fold(fold) => {
                [&mut fold.over].into_iter().chain(&mut fold.filter).chain([&mut fold.body]).for_each(visit)
            }
            Kind::Block(block) => block.iter_mut().for_each(|stmt| stmt.each_expr_mut(visit)),
            _ => {}
        }
    }

    /// Puts `with` in place of each part that `is_replaced`.
    pub fn replace(&mut self, is_replaced: &dyn Fn(&Kind) -> bool, with: &Kind) {
        if is_replaced(&self.kind) {
            self.kind = with.clone();
        }
        self.each_child_mut(&mut |child| child.replace(is_replaced, with));
        self.refresh();
    }

    /// The first part, itself included and outermost first, for which `test` holds.
    pub fn find<'a>(&'a self, test: &dyn Fn(&Expr) -> bool) -> Option<&'a Expr> {
        let mut found = test(self).then_some(self);
        self.each_child(&mut |child| found = found.or_else(|| child.find(test)));
        found
    }
}

fn block_depth(block: &[Stmt]) -> usize {
    let inner = |stmt: &Stmt| match stmt {
        Stmt::If(_, then, otherwise) => 1 + block_depth(then).max(block_depth(otherwise)),
        Stmt::For(_, _, body) | Stmt::While(_, body) => 1 + block_depth(body),
        _ => 0,
    };
    block.iter().map(inner).max().unwrap_or(0)
}

//! The tree of a spec as it was written.

use crate::diagnostic::Span;

#[derive(Debug, Default)]
pub struct File {
    pub declarations: Vec<Declaration>,
    /// Text that could not be parsed, or only by a guess. It may have declared or used any of its words.
    pub unparsed: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Declaration {
    pub kind: Decl,
    pub span: Span,
}

#[derive(Debug)]
pub enum Decl {
    Input(Vec<InputItem>),
    GridText(Expr),
    GridBlank(Vec<Expr>),
    GridWraps,
    Tiles(Vec<Tile>),
    Constant {
        name: Name,
        value: Expr,
        is_param: bool,
    },
    Function(Function),
    State(State),
    Start(Expr),
    ShortMove(Expr),
    LongMove {
        is_opponents: bool,
        name: Name,
        parameters: Vec<Parameter>,
        body: Vec<Statement>,
    },
    Passability {
        cells: Expr,
        when: Option<Expr>,
    },
    NoRevisits,
    /// `on SET`, or with no set `after each move`.
    Trigger {
        cells: Option<Expr>,
        body: Vec<Statement>,
    },
    Avoid(Expr),
    Goal {
        target: Expr,
        is_condition: bool,
    },
    ArriveExactly(Expr),
    ArriveBy(Expr),
    ArriveWhen(Expr),
    Accept {
        only_the_best: bool,
    },
    Search(Name),
    Prune(Vec<Name>),
    PruneWhen(Expr),
    /// Each measure with whether more of it is better.
    Dominated(Vec<(bool, Expr)>),
    Estimate(Expr),
    Output {
        value: Expr,
        when: Option<Expr>,
    },
    Example {
        input: Option<Expr>,
        output: Expr,
    },
}

#[derive(Debug)]
pub struct Tile {
    pub name: Name,
    /// Ranges of literals, both ends included.
    pub values: Vec<(Expr, Expr)>,
    pub at_least_once: bool,
    pub at_most_once: bool,
    pub span: Span,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct State {
    pub name: Name,
    pub keys: Option<Expr>,
    pub is_subset: bool,
    pub sorted: Option<Span>,
    pub domain: Expr,
    pub initial: Expr,
}

#[derive(Debug)]
pub struct Binder {
    pub name: Name,
    pub over: Expr,
}

/// A parameter of a move, or a name that a comprehension binds.
#[derive(Debug)]
pub struct Parameter {
    pub binder: Binder,
    pub filter: Option<Expr>,
}

#[derive(Debug)]
pub enum InputItem {
    Pattern(Pattern),
    Ignore(Expr),
    Field(Field),
    Map(ReadMap),
    Require(Expr),
    Cases { count: CaseCount, items: Vec<InputItem>, span: Span },
}

#[derive(Debug)]
pub struct ReadMap {
    /// `grid` for the grid itself.
    pub name: Name,
    pub size: Vec<Expr>,
    pub of: Option<Name>,
    pub range: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub enum CaseCount {
    Counted,
    UntilEnd,
    Until(Vec<Expr>),
    Times(Expr),
}

#[derive(Debug)]
pub struct Field {
    pub name: Name,
    pub form: Form,
    pub span: Span,
}

#[derive(Debug)]
pub enum Form {
    /// With no kind, a number.
    Single {
        kind: Option<Name>,
        /// What a cell's coordinates count from.
        origin: Option<Expr>,
        range: Option<Expr>,
    },
    /// Also `list of` and `lines of`, unless the spec has such a name of its own.
    Repeated(Expr, Box<Form>),
    Record(Vec<Field>),
    Pattern(Pattern),
}

#[derive(Debug)]
pub struct Pattern {
    pub parts: Vec<PatternPart>,
    pub span: Span,
}

#[derive(Debug)]
pub enum PatternPart {
    Text(String),
    /// `{_}`.
    Skip,
    Hole(Field),
}

impl Pattern {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.parts.iter().filter_map(|part| if let PatternPart::Hole(field) = part { Some(field) } else { None })
    }
}

#[derive(Debug)]
pub struct Statement {
    pub kind: Stmt,
    pub span: Span,
}

#[derive(Debug)]
pub enum Stmt {
    Assign { target: Name, index: Option<Expr>, op: Option<BinaryOp>, value: Expr },
    Bind { name: Name, value: Expr, mutable: bool },
    If { condition: Expr, then: Vec<Statement>, otherwise: Vec<Statement> },
    For(Binder, Vec<Statement>),
    While(Expr, Vec<Statement>),
    Member { item: Expr, set: Name, add: bool },
    Require(Expr),
    Takes(Expr),
    Costs(Expr),
    Says(Expr),
    Chance(Parameter),
    Return(Expr),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
    pub depth: usize,
}

#[derive(Debug)]
pub enum ExprKind {
    Int(i64),
    Glyph(char),
    Text(String),
    /// A string with holes: its pieces in order.
    Format(Vec<Expr>),
    Name(String),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Filter(Binder, Expr),
    Fold(Fold),
    Call(Name, Vec<Argument>),
    Index(Expr, Expr),
    Field(Expr, Name),
    Unary(UnaryOp, Expr),
    /// With the operator's own span.
    Binary(BinaryOp, Span, Expr, Expr),
    If(Expr, Expr, Expr),
    /// A fault that has been reported.
    Error,
}

/// `name(binders by key where filter: body)`.
#[derive(Debug)]
pub struct Fold {
    pub name: Name,
    pub binders: Vec<Parameter>,
    pub key: Option<Expr>,
    /// A `where` that follows the key.
    pub filter: Option<Expr>,
    pub body: Option<Expr>,
}

#[derive(Debug)]
pub struct Argument {
    pub label: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
    The,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Mul,
    Div,
    Mod,
    Add,
    Sub,
    Range,
    Intersect,
    Union,
    SymmetricDifference,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    NotIn,
    And,
    Or,
    Else,
}

impl Expr {
    pub fn name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &*self.kind { Some(name) } else { None }
    }
}

/// Calls `visit` on every statement, nested ones included.
pub fn each_statement<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        match &statement.kind {
            Stmt::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|block| each_statement(block, visit))
            }
            Stmt::For(_, body) | Stmt::While(_, body) => each_statement(body, visit),
            _ => {}
        }
    }
}

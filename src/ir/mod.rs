//! `Program`: the small typed core that every later stage reads. It knows nothing of syntax.
//!
//! Functions are expanded where they are called, and whatever does not change during a search is a [`Constant`].

mod attachment;
mod expr;
mod input;
mod question;
mod tiles;
mod trend;
mod types;

use std::sync::Arc;

pub use attachment::Attachment;
pub use expr::{Clock, ConstId, Expr, Fold, FoldKind, Kind, Local, Needs, OddsPart, Op, Place, Stmt, each_stmt};
pub use input::{CaseCount, Coordinates, Field, Form, Input, Item, LineFilter, MapRead, Part, Token};
pub use question::{Demand, Question, QuestionId, SharedRoute, Sound, Wanted};
pub use tiles::{Tile, check_tiles};
pub use trend::{Trend, trend};
pub use types::Type;

use crate::diagnostic::{Source, Span};

#[derive(Debug)]
pub struct Program {
    pub source: Arc<Source>,
    pub constants: Vec<Constant>,
    /// The constants that `param` declares.
    pub params: Vec<ConstId>,
    pub local_count: usize,
    pub grid: Option<Grid>,
    pub tiles: Vec<Tile>,
    pub input: Option<Input>,
    pub rules: Rules,
    pub hints: Hints,
    pub questions: Vec<Question>,
    pub outputs: Vec<Output>,
    pub accepted: Accepted,
    pub examples: Vec<Example>,
    /// Its routines in machine code.
    pub compiled: Attachment,
    /// How its cases have used the clocks.
    pub clock_uses: Attachment,
    /// What its moves add to the clocks.
    pub uniform_steps: Attachment,
}

impl Program {
    /// Every program asks for its best route, whatever its outputs ask: pictures and `explain` need it.
    pub const BEST_ROUTE: usize = 0;
    pub const SOLVABLE: usize = 1;
    pub const LEAST_COST: usize = 2;
    pub const PROBABILITY: usize = 3;
    /// The questions from here on are the spec's own.
    pub const FIRST_ASKED: usize = 4;
    /// The constant that holds the number of the case.
    pub const CASE: ConstId = 0;
    /// The local that holds the walker's cell at departure.
    pub const ORIGIN: Local = 0;
    /// The local that `says` assigns.
    pub const SAID: Local = 1;

    /// Whether the input may hold more than one.
    pub fn has_many_cases(&self) -> bool {
        self.input.as_ref().is_some_and(|input| !matches!(input.count, CaseCount::One))
    }

    pub fn is_layered(&self) -> bool {
        self.grid.as_ref().is_some_and(|grid| grid.layered)
    }

    pub fn wraps(&self) -> bool {
        self.grid.as_ref().is_some_and(|grid| grid.wraps)
    }

    /// Whether the expression is `cells`.
    pub fn is_the_grid(&self, expr: &Expr) -> bool {
        self.grid.as_ref().is_some_and(|grid| matches!(expr.kind, Kind::Const(id) if id == grid.cells))
    }

    /// Whether working out a constant may take a loop.
    pub fn has_loop_in(&self, id: ConstId) -> bool {
        let is_loop = &mut |part: &Expr| matches!(part.kind, Kind::Fold(_) | Kind::Block(_));
        self.constants[id].definition.as_ref().is_some_and(|definition| self.reaches(definition, is_loop))
    }

    /// Whether `test` holds anywhere in `expr`, or in the constants that it is made of.
    pub fn reaches(&self, expr: &Expr, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![expr], vec![false; self.constants.len()]);
        while let Some(expr) = pending.pop() {
            if test(expr) {
                return true;
            }
            if let Kind::Const(id) = expr.kind
                && !std::mem::replace(&mut seen[id], true)
            {
                pending.extend(&self.constants[id].definition);
            }
            expr.each_child(&mut |child| pending.push(child));
        }
        false
    }
}

#[derive(Debug)]
pub struct Output {
    pub value: Expr,
    pub when: Option<Expr>,
}

impl Output {
    /// In the order in which they are worked out.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.when.iter().chain([&self.value])
    }
}

/// Which routes the statement takes for an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Accepted {
    #[default]
    FirstBest,
    AnyBest,
    Any,
}

/// A value that is worked out at most once, when first needed.
#[derive(Debug)]
pub struct Constant {
    /// Empty for those that the checker made.
    pub name: String,
    pub span: Span,
    /// `None` for a value that the input or a question supplies.
    pub definition: Option<Expr>,
    pub needs: Needs,
}

#[derive(Debug)]
pub struct Grid {
    pub cells: ConstId,
    /// The glyphs or numbers, if it has any.
    pub values: Option<ConstId>,
    pub wraps: bool,
    pub layered: bool,
    /// If the spec draws it, the offset at which each row begins there.
    #[cfg_attr(not(feature = "playground"), expect(dead_code))]
    pub drawn_rows: Vec<usize>,
}

/// What a state is, and how one leads to another.
#[derive(Debug, Default)]
pub struct Rules {
    /// A set of cells; `None` if there is no walker.
    pub start: Option<Expr>,
    pub variables: Vec<Variable>,
    pub moves: Vec<Move>,
    /// What follows every move once the clocks have advanced: passability, `on` blocks, `avoid`.
    pub arrival: Vec<Stmt>,
    /// The passability rules alone, for pictures.
    pub passable: Vec<Stmt>,
    /// The `avoid` rules alone, for the start.
    pub avoid: Vec<Stmt>,
    pub opponent: Option<Opponent>,
    /// Where the first `chance` is.
    pub chance: Option<Span>,
    pub no_revisits: Option<Span>,
    pub goal: Option<Expr>,
    pub arrive_when: Vec<Expr>,
    pub arrive_by: Vec<Expr>,
    pub arrive_exactly: Option<Expr>,
    /// The length of a cost that is a list.
    pub cost_items: Option<usize>,
    /// The clock that stands for each of `t`, `cost` and `moves`: `t` wherever the two cannot differ.
    pub clocks: [Clock; 3],
}

#[derive(Debug)]
pub struct Opponent {
    /// Of its first move.
    pub span: Span,
    /// The last variable, which the spec cannot name: 1 if the opponent is to move, and otherwise 0.
    pub turn: usize,
    /// What follows each of its moves, in place of `Rules::arrival`. If that refuses the move, the walker has lost.
    pub arrival: Vec<Stmt>,
}

impl Rules {
    /// The variables that the spec declares.
    pub fn own_variables(&self) -> &[Variable] {
        &self.variables[..self.opponent.as_ref().map_or(self.variables.len(), |opponent| opponent.turn)]
    }

    /// What follows a move once the clocks have advanced.
    pub fn arrival_after(&self, step: &Move) -> &[Stmt] {
        match &self.opponent {
            Some(opponent) if step.mover != Mover::Walker => &opponent.arrival,
            _ => &self.arrival,
        }
    }

    /// The statement that notes the cell on which a move ends, before any `on` block moves the walker; and its local.
    pub fn landing(&self) -> Option<(&Stmt, Local)> {
        self.arrival.iter().find_map(|stmt| match stmt {
            Stmt::Let(local, cell) if matches!(cell.kind, Kind::Pos) => Some((stmt, *local)),
            _ => None,
        })
    }

    /// Whether the walker alone decides where a route goes.
    pub fn is_solitary(&self) -> bool {
        self.opponent.is_none() && self.chance.is_none()
    }

    pub fn cost_clock(&self) -> Clock {
        self.clocks[Clock::Cost as usize]
    }

    /// Calls `visit` on every statement of a step, nested ones included.
    pub fn each_stmt<'a>(&'a self, visit: &mut dyn FnMut(&'a Stmt)) {
        let arrivals = self.opponent.iter().map(|opponent| &opponent.arrival).chain([&self.arrival]);
        self.moves.iter().map(|step| &step.body).chain(arrivals).for_each(|block| each_stmt(block, visit));
    }

    /// All that a step reads.
    pub fn needs(&self) -> Needs {
        let mut needs = self
            .moves
            .iter()
            .flat_map(|step| &step.parameters)
            .fold(Needs::NOTHING, |needs, (_, over)| needs | over.needs);
        self.each_stmt(&mut |stmt| needs = needs | stmt.expr().needs);
        needs
    }
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub form: VariableForm,
    /// `None` for `in int`.
    pub domain: Option<Expr>,
    pub initial: Expr,
    /// A route may begin with any member of the domain, and `initial` is the least.
    pub starts_anywhere: bool,
}

#[derive(Debug)]
pub enum VariableForm {
    /// One member of the domain.
    Single,
    Subset,
    /// A member for each key of a set, or for each index below a number.
    Table(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    Walker,
    /// Its moves take no time, and do not count among `moves`.
    Opponent,
    /// The opponent, when none of its moves is possible.
    PassingOpponent,
}

#[derive(Debug)]
pub struct Move {
    pub mover: Mover,
    /// Empty for `move SET`, which its offset names well enough.
    pub name: String,
    pub span: Span,
    pub parameters: Vec<(Local, Expr)>,
    /// With no `says` in it, since no search needs them.
    pub body: Vec<Stmt>,
    /// What must run, from the state of departure, to set `Program::SAID`. Empty if the move says nothing.
    pub telling: Vec<Stmt>,
}

/// What the spec says about searching. None of it may change an answer.
#[derive(Debug, Default)]
pub struct Hints {
    pub engine: Option<(EngineId, Span)>,
    pub rules: Vec<(RuleId, Span)>,
    pub prune_when: Vec<Expr>,
    pub ranks: Vec<Rank>,
    pub estimate: Option<Expr>,
    /// Where the first `bisect` is.
    pub bisect: Option<Span>,
}

/// A place in the table of engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EngineId(pub usize);

/// A place in the table of pruning rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleId(pub usize);

/// One measure of `prune dominated by`.
#[derive(Debug)]
pub struct Rank {
    pub more_is_better: bool,
    pub measure: Expr,
}

#[derive(Debug)]
pub struct Example {
    pub span: Span,
    pub input: String,
    pub output: String,
}

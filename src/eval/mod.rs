//! The only tree interpreter: constants, outputs, and the steps that define what a spec means.

mod cell_costs;
mod changes;
mod choices;
mod collections;
mod draws;
mod fault;
mod instance;
mod locals;
mod names;
mod ops;
mod origins;
mod reals;
mod sequences;
mod slot;
mod step;
mod wrapping;

use std::borrow::Cow;

pub use cell_costs::CellCosts;
pub use choices::Choice;
pub use draws::Draws;
pub use instance::{Compiler, Instance};
use locals::Locals;
pub use names::Namer;
pub use ops::{apply, floor_div, floor_mod};
pub use origins::Origins;
pub use step::{Attempt, Flow, Step};

use crate::budget::Stop;
use crate::builtins::Fault;
use crate::ir::{ConstId, Expr, Fold, FoldKind, Kind, Needs, Op, Output, Program, Rules, Type};
use crate::limits;
use crate::value::{Cell, CellSet, Map, Set, Value};

/// Answers the questions in an output.
pub trait Oracle {
    fn ask(&self, question: usize, arguments: &[Value]) -> Result<Value, Stop>;

    /// The answers for every cell as the argument at `varying`, if the askings so far share a search.
    fn costs_by_cell(
        &self,
        _question: usize,
        _arguments: &[Value],
        _varying: usize,
    ) -> Option<std::sync::Arc<CellCosts>> {
        None
    }
}

/// A state, unpacked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub pos: Cell,
    /// Indexed by `Clock`.
    pub clocks: [i64; 3],
    pub variables: Vec<Value>,
    /// Under `no revisits`, the cells of the route so far.
    pub trail: Option<Box<CellSet>>,
}

impl State {
    pub fn is_opponents_turn(&self, rules: &Rules) -> bool {
        rules.opponent.as_ref().is_some_and(|opponent| self.variables[opponent.turn] == Value::Int(1))
    }
}

/// What evaluation reads and writes. It is kept between calls, to spare allocations. The default has no variables to set.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub state: State,
    pub locals: Locals,
    /// Those of the move that was last tried.
    pub draws: Draws,
    takes: i64,
    costs: Option<Value>,
    work: u32,
}

impl Frame {
    #[inline]
    pub fn new(program: &Program) -> Self {
        let variables = program.rules.variables.iter().map(|_| Value::None).collect();
        Frame { state: State { variables, ..State::default() }, ..Frame::default() }
    }
}

pub struct Eval<'a> {
    pub instance: &'a Instance<'a>,
    pub frame: &'a mut Frame,
    oracle: Option<&'a dyn Oracle>,
}

impl<'a> Eval<'a> {
    pub fn new(instance: &'a Instance<'a>, frame: &'a mut Frame) -> Self {
        Eval { instance, frame, oracle: None }
    }

    pub fn asking(self, oracle: &'a dyn Oracle) -> Self {
        Eval { oracle: Some(oracle), ..self }
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value, Stop> {
        Ok(match &expr.kind {
            Kind::Lit(value) => value.clone(),
            Kind::Const(id) => self.constant(*id)?.clone(),
            Kind::Local(local) => self.frame.locals[*local].clone(),
            Kind::Pos => Value::Cell(self.frame.state.pos),
            Kind::Clock(clock) => Value::Int(self.frame.state.clocks[*clock as usize]),
            Kind::Var(index) => self.frame.state.variables.get(*index).cloned().unwrap_or_default(),
            Kind::Op(Op::Group | Op::MapOf | Op::Flatten, _) if let Some(value) = self.compiled(expr)? => value,
            Kind::Op(op, operands) => return self.operate(expr, *op, operands),
            Kind::If(parts) => {
                let branch = if self.truth(&parts[0])? { 1 } else { 2 };
                return self.value(&parts[branch]);
            }
            Kind::Else(parts) => match self.value(&parts[0])? {
                Value::None => return self.value(&parts[1]),
                value => value,
            },
            Kind::Let(local, parts) => {
                self.frame.locals[*local] = self.value(&parts[0])?;
                return self.value(&parts[1]);
            }
            Kind::Fold(_) | Kind::Block(_) if let Some(value) = self.compiled(expr)? => value,
            Kind::Fold(fold) => return self.fold(expr, fold),
            Kind::Block(block) => match self.run(block)? {
                Flow::Return(value) => value,
                _ => Value::None,
            },
            Kind::Ask(question, arguments) => return self.ask(*question, arguments),
        })
    }

    #[inline]
    pub fn truth(&mut self, expr: &Expr) -> Result<bool, Stop> {
        if let Some(truth) = self.is_on_tile(expr) {
            return Ok(truth);
        }
        let value = match &expr.kind {
            &Kind::Lit(Value::Bool(truth)) => return Ok(truth),
            Kind::Op(op, operands) => self.operate(expr, *op, operands)?,
            _ => self.value(expr)?,
        };
        match value {
            Value::Bool(truth) => Ok(truth),
            other => Err(self.unusable(expr, &other)),
        }
    }

    /// The value of `pos in S` or of its opposite, if the set is at hand. Most conditions are of this kind.
    #[inline]
    fn is_on_tile(&self, condition: &Expr) -> Option<bool> {
        let (test, wanted) = if let (Op::Not, [inner]) = condition.op()? { (inner, false) } else { (condition, true) };
        let (Op::In, [Expr { kind: Kind::Pos, .. }, Expr { kind: Kind::Const(id), .. }]) = test.op()? else {
            return None;
        };
        let Set::Cells(cells) = self.instance.at_hand(*id)?.set()? else { return None };
        Some(cells.contains(self.frame.state.pos) == wanted)
    }

    pub fn int(&mut self, expr: &Expr) -> Result<i64, Stop> {
        match self.value(expr)? {
            Value::Int(number) => Ok(number),
            other => Err(self.unusable(expr, &other)),
        }
    }

    /// A set, list or map that is small enough to run through.
    pub fn collection(&mut self, expr: &Expr) -> Result<Value, Stop> {
        let value = self.value(expr)?;
        match &value {
            Value::Set(set) if matches!(**set, Set::Range(..)) && set.len() > limits::COLLECTION_ITEMS => {
                Err(self.explain(Fault::TooMany, expr, &[]))
            }
            Value::Set(_) | Value::List(_) | Value::Map(_) => Ok(value),
            other => Err(self.unusable(expr, other)),
        }
    }

    /// Up to `most` values that make a false condition so: the members that fail an `all`, or the `x` of `x in S`.
    pub fn counterexamples(&mut self, condition: &Expr, most: usize) -> Result<Vec<Value>, Stop> {
        let mut found = Vec::new();
        match &condition.kind {
            Kind::Fold(fold) if fold.kind == FoldKind::All => {
                for member in self.collection(&fold.over)?.members() {
                    self.frame.locals[fold.local] = member.clone();
                    if found.len() < most
                        && fold.filter.as_ref().map_or(Ok(true), |filter| self.truth(filter))?
                        && !self.truth(&fold.body)?
                    {
                        found.push(member);
                    }
                }
            }
            Kind::Op(Op::In, parts) => found.push(self.value(&parts[0])?),
            Kind::Op(Op::Not, parts) if matches!(parts[0].kind, Kind::Op(Op::In, _)) => {
                return self.counterexamples(&parts[0], most);
            }
            _ => {}
        }
        Ok(found)
    }

    /// An output's value and the text that it prints; `None` if its `when` does not hold.
    pub fn output(&mut self, output: &Output) -> Result<Option<(Value, String)>, Stop> {
        if !output.when.as_ref().map_or(Ok(true), |when| self.truth(when))? {
            return Ok(None);
        }
        let value = self.value(&output.value)?;
        let text = ops::printed(&[&value], self.instance).map_err(|fault| self.explain(fault, &output.value, &[]))?;
        Ok(Some((value, text)))
    }

    #[inline]
    pub fn constant(&mut self, id: ConstId) -> Result<&'a Value, Stop> {
        if let Some(value) = self.instance.at_hand(id) {
            return Ok(value);
        }
        self.work_out(id).map(|value| self.instance.slot(id).fill(value))
    }

    #[inline(never)]
    fn work_out(&mut self, id: ConstId) -> Result<Value, Stop> {
        let constant = &self.instance.program.constants[id];
        match &constant.definition {
            Some(definition) => self.value(definition),
            None => Err(fault::not_read_yet(constant)),
        }
    }

    /// A loop's value, if compiled code gives it.
    #[inline(never)]
    fn compiled(&mut self, expr: &Expr) -> Result<Option<Value>, Stop> {
        let is_closed = expr.free.is_empty() && !expr.needs.any_of(Needs::POS | Needs::VARIABLES);
        let Some(compiler) = self.instance.compiler.filter(|_| is_closed) else { return Ok(None) };
        // Compiled code makes no search for a constant, so the one that it is sure to need is made here.
        let innermost = std::iter::successors(Some(expr), |outer| outer.op()?.1.first()).last();
        if let Some(Kind::Fold(fold)) = innermost.map(|inner| &inner.kind)
            && let Kind::Const(id) = fold.over.kind
        {
            self.constant(id)?;
        }
        compiler(expr, self.frame.state.clocks, self.instance, self.oracle)
    }

    /// Counts a step of a loop, and now and then looks at the budget.
    #[inline]
    fn tick(&mut self) -> Result<(), Stop> {
        self.frame.work = self.frame.work.wrapping_add(1);
        if self.frame.work.is_multiple_of(512) { self.instance.budget.check() } else { Ok(()) }
    }

    /// Borrows where it can: cloning a constant's collection costs two atomic operations.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn operand<'e>(&mut self, expr: &'e Expr) -> Result<Cow<'e, Value>, Stop>
    where
        'a: 'e,
    {
        Ok(match &expr.kind {
            Kind::Lit(value) => Cow::Borrowed(value),
            Kind::Const(id) => Cow::Borrowed(self.constant(*id)?),
            Kind::Local(local) => Cow::Owned(self.frame.locals[*local].clone()),
            Kind::Pos => Cow::Owned(Value::Cell(self.frame.state.pos)),
            Kind::Clock(clock) => Cow::Owned(Value::Int(self.frame.state.clocks[*clock as usize])),
            Kind::Op(op, operands) => Cow::Owned(self.operate(expr, *op, operands)?),
            _ => Cow::Owned(self.value(expr)?),
        })
    }

    fn operate(&mut self, expr: &Expr, op: Op, operands: &[Expr]) -> Result<Value, Stop> {
        match operands {
            [Expr { kind: Kind::Local(local), .. }]
                if let (Op::Item(field), Value::List(record)) = (op, &self.frame.locals[*local])
                    && field < record.len() =>
            {
                Ok(record.item(field))
            }
            [only] => {
                let only = self.operand(only)?;
                self.finish(expr, op, &[&only])
            }
            [member, set] if op == Op::In && matches!(set.kind, Kind::Op(Op::Drift, _)) => {
                self.in_drift(expr, member, set)
            }
            _ if op == Op::Drift => self.operate_wrapping(expr, op, operands, 1),
            [_, _, _] if self.instance.program.wraps() && matches!(op, Op::In | Op::Index | Op::Shift) => {
                self.operate_wrapping(expr, op, operands, usize::from(op != Op::In))
            }
            [left, right] => {
                let (left, right) = (self.operand(left)?, self.operand(right)?);
                self.finish(expr, op, &[&left, &right])
            }
            _ => self.operate_on_many(expr, op, operands),
        }
    }

    #[inline(never)]
    fn operate_on_many(&mut self, expr: &Expr, op: Op, operands: &[Expr]) -> Result<Value, Stop> {
        if let [a, b, c] = operands {
            let (a, b, c) = (self.operand(a)?, self.operand(b)?, self.operand(c)?);
            return self.finish(expr, op, &[&a, &b, &c]);
        }
        let values = operands.iter().map(|operand| self.value(operand)).collect::<Result<Vec<_>, _>>()?;
        self.finish(expr, op, &values.iter().collect::<Vec<_>>())
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn finish(&mut self, expr: &Expr, op: Op, values: &[&Value]) -> Result<Value, Stop> {
        apply(op, values, self.instance).map_err(|fault| self.explain(fault, expr, values))
    }

    /// Looks a cell up in a drifted set by moving the cell back, and not the whole set on.
    #[inline(never)]
    fn in_drift(&mut self, expr: &Expr, member: &Expr, drift: &Expr) -> Result<Value, Stop> {
        let member = self.value(member)?;
        if let (Some(cell), Some((_, [set, offset, area, _]))) = (member.cell(), drift.op()) {
            let (set, area) = (self.operand(set)?, self.operand(area)?);
            if let (Some(set), Some(Set::Cells(area))) = (set.set(), area.set())
                && let Some(offset) = self.wrapping(offset, area.bounds())?.cell()
            {
                let source =
                    area.bounds().filter(|area| area.contains(cell)).map(|area| area.drifted(cell, offset, -1));
                return Ok(Value::Bool(source.is_some_and(|source| set.contains(&Value::Cell(source)))));
            }
        }
        let set = self.value(drift)?;
        self.finish(expr, Op::In, &[&member, &set])
    }

    #[inline(never)]
    fn ask(&mut self, question: usize, arguments: &[Expr]) -> Result<Value, Stop> {
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            values.push(self.value(argument)?);
        }
        match self.oracle {
            Some(oracle) => oracle.ask(question, &values),
            None => Err(fault::asked_too_soon(self.instance.program.questions[question].span)),
        }
    }

    #[inline(never)]
    fn fold(&mut self, expr: &Expr, fold: &Fold) -> Result<Value, Stop> {
        let over = self.collection(&fold.over)?;
        let mut result = Gathered::new(fold, &over, self.instance)?;
        for member in over.members() {
            self.tick()?;
            self.frame.locals[fold.local] = member;
            if let Some(filter) = &fold.filter
                && !self.truth(filter)?
            {
                continue;
            }
            let value = self.value(&fold.body)?;
            let key = &self.frame.locals[fold.local];
            match (&mut result, fold.kind) {
                (Gathered::One(_), _) if matches!(value, Value::None) => return Err(self.missing_item(&fold.body)),
                (Gathered::One(truth), FoldKind::Any | FoldKind::All) if value != *truth => return Ok(value),
                (Gathered::One(sum), FoldKind::Sum) => *sum = self.finish(expr, Op::Add, &[sum, &value])?,
                (Gathered::One(least), FoldKind::Min) if *least == Value::None || value < *least => *least = value,
                (Gathered::One(most), FoldKind::Max) if value > *most => *most = value,
                (Gathered::One(_), _) => {}
                (Gathered::Items(items), _) => items.push(value),
                (Gathered::Pairs(pairs), _) => pairs.push((key.clone(), value)),
                (Gathered::Cells(cells, values), _) => {
                    let index = key.cell().and_then(|cell| cells.shape().index(cell)).unwrap_or(0);
                    cells.insert(index);
                    values.get_mut(index).into_iter().for_each(|slot| *slot = value.clone());
                }
            }
        }
        Ok(match (result, fold.kind) {
            (Gathered::One(value), _) => value,
            (Gathered::Items(items), FoldKind::List) => items.into(),
            (Gathered::Items(items), _) => Set::from_iter(items).into(),
            (Gathered::Pairs(pairs), _) => Map::from_pairs(pairs).into(),
            (Gathered::Cells(cells, values), FoldKind::Map) => Map::Cells(cells, values).into(),
            (Gathered::Cells(cells, _), _) => cells.into(),
        })
    }
}

/// What a comprehension has so far.
enum Gathered {
    One(Value),
    Items(Vec<Value>),
    Pairs(Vec<(Value, Value)>),
    /// The members taken from a set of cells, and for a map their values.
    Cells(CellSet, Vec<Value>),
}

impl Gathered {
    fn new(fold: &Fold, over: &Value, instance: &Instance) -> Result<Self, Stop> {
        let cells = if let Some(Set::Cells(cells)) = over.set() { Some(cells) } else { None };
        Ok(match (fold.kind, cells) {
            (FoldKind::Any, _) => Gathered::One(Value::Bool(false)),
            (FoldKind::All, _) => Gathered::One(Value::Bool(true)),
            (FoldKind::Sum, _) if fold.body.ty == Type::Cell => Gathered::One(Value::Cell(Cell::default())),
            (FoldKind::Sum, _) if fold.body.ty == Type::Real => Gathered::One(Value::Real(Default::default())),
            (FoldKind::Sum, _) => Gathered::One(Value::Int(0)),
            (FoldKind::Min | FoldKind::Max, _) => Gathered::One(Value::None),
            (FoldKind::Set, Some(cells)) if matches!(fold.body.kind, Kind::Local(local) if local == fold.local) => {
                Gathered::Cells(CellSet::empty(cells.shape()), vec![])
            }
            (FoldKind::Map, Some(cells)) if cells.len() * 8 >= cells.shape().size() => {
                instance.budget.reserve(cells.shape().size() * size_of::<Value>())?;
                Gathered::Cells(CellSet::empty(cells.shape()), vec![Value::None; cells.shape().size()])
            }
            (FoldKind::Map, _) => Gathered::Pairs(vec![]),
            (FoldKind::List | FoldKind::Set, _) => Gathered::Items(vec![]),
        })
    }
}

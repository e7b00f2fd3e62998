//! A program with one case's constants.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use triomphe::Arc;

use super::slot::Slot;
use super::{Eval, Frame, Oracle, Origins};
use crate::budget::{Budget, Stop};
use crate::builtins::Context;
use crate::ir::{Attachment, ConstId, Expr, Kind, Local, Needs, Op, Program};
use crate::value::{Field, Map, Set, Shape, Value};

type Slots = Arc<[Slot]>;

/// Works out a loop that reads no state but these clocks, or gives `None` to leave it to the interpreter.
pub type Compiler = fn(&Expr, [i64; 3], &Instance, Option<&dyn Oracle>) -> Result<Option<Value>, Stop>;

/// Each constant is kept at the earliest stage that fixes it, so that it is worked out once for all who share it.
#[derive(Clone)]
pub struct Instance<'p> {
    pub program: &'p Program,
    pub budget: Budget,
    /// Counts from 1; 0 before the first case.
    pub case: usize,
    pub origins: Origins,
    /// No more input had arrived than a sample has. It is a hint of how much compiling will pay.
    pub is_input_short: bool,
    pub compiler: Option<Compiler>,
    /// What the compiler keeps for all the searches of this case.
    pub of_the_case: Arc<Attachment>,
    for_the_run: Slots,
    /// It also has all that was read after the header.
    for_the_case: Slots,
    /// `None` until a parameter is replaced: those of the case serve.
    for_the_params: Option<Slots>,
}

fn empty_slots(program: &Program) -> Slots {
    program.constants.iter().map(|_| Slot::default()).collect()
}

#[cold]
fn unshare(slots: &mut Slots) {
    *slots = slots.iter().cloned().collect();
}

impl<'p> Instance<'p> {
    pub fn new(program: &'p Program, budget: Budget) -> Self {
        Instance {
            program,
            budget,
            case: 0,
            origins: Origins::default(),
            is_input_short: true,
            compiler: None,
            of_the_case: Arc::default(),
            for_the_run: empty_slots(program),
            for_the_case: empty_slots(program),
            for_the_params: None,
        }
    }

    /// A fresh case that shares what was read before the cases.
    pub fn begin_case(&self, number: usize) -> Self {
        let mut case = self.clone();
        case.turn_to_case(number);
        case
    }

    /// Forgets all that belongs to one case, and keeps the memory if nobody shares it.
    pub fn turn_to_case(&mut self, number: usize) {
        match Arc::get_mut(&mut self.for_the_case) {
            Some(slots) => slots.iter_mut().for_each(Slot::clear),
            None => self.for_the_case = empty_slots(self.program),
        }
        match Arc::get_mut(&mut self.of_the_case) {
            Some(attachment) => *attachment = Attachment::default(),
            None => self.of_the_case = Arc::default(),
        }
        self.origins.forget_the_case();
        (self.case, self.for_the_params) = (number, None);
        self.keep(Program::CASE, Value::Int(number as i64));
    }

    pub fn with_budget(&self, budget: Budget) -> Self {
        Instance { budget, ..self.clone() }
    }

    /// The same case, with another borrow of the same program.
    pub fn borrowing<'q>(&self, program: &'q Program) -> Instance<'q> {
        let Instance {
            program: _,
            budget,
            case,
            origins,
            is_input_short,
            compiler,
            of_the_case,
            for_the_run,
            for_the_case,
            for_the_params,
        } = self.clone();
        Instance {
            program,
            budget,
            case,
            origins,
            is_input_short,
            compiler,
            of_the_case,
            for_the_run,
            for_the_case,
            for_the_params,
        }
    }

    /// The same case, having forgotten all that depends on parameters or on answers.
    pub fn with_fresh_params(&self) -> Self {
        Instance { for_the_params: Some(empty_slots(self.program)), ..self.clone() }
    }

    /// The same case with some parameters replaced.
    pub fn with_settings(&self, ids: &[ConstId], values: &[Value]) -> Self {
        let changed = self.with_fresh_params();
        ids.iter().zip(values).for_each(|(&id, value)| changed.supply(id, value.clone()));
        changed
    }

    #[inline]
    pub(super) fn slot(&self, id: ConstId) -> &Slot {
        match (self.program.constants[id].needs, &self.for_the_params) {
            (needs, Some(slots)) if needs.any_of(Needs::PARAM) => &slots[id],
            (needs, _) if needs.any_of(Needs::CASE | Needs::PARAM) => &self.for_the_case[id],
            _ => &self.for_the_run[id],
        }
    }

    /// Gives a constant that has no definition its value.
    pub fn supply(&self, id: ConstId, value: Value) {
        self.slot(id).fill(value);
    }

    /// As `supply`, and sooner, for a value that has just been read. It replaces any that is there.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn keep(&mut self, id: ConstId, value: Value) {
        self.own_slots()[id].keep(value);
    }

    /// The slots of all constants, for values that have just been read.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn own_slots(&mut self) -> &mut [Slot] {
        let slots = if self.case > 0 { &mut self.for_the_case } else { &mut self.for_the_run };
        if !slots.is_unique() {
            unshare(slots);
        }
        Arc::get_mut(slots).expect("they have just been made this instance's own")
    }

    /// A constant's value, if it takes no working out.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn at_hand(&self, id: ConstId) -> Option<&Value> {
        self.for_the_case[id].as_read().or_else(|| self.slot(id).get())
    }

    #[inline]
    pub fn constant(&self, id: ConstId) -> Result<&Value, Stop> {
        self.at_hand(id).map_or_else(|| self.work_out(id), Ok)
    }

    #[inline(never)]
    fn work_out(&self, id: ConstId) -> Result<&Value, Stop> {
        Eval::new(self, &mut Frame::default()).work_out(id).map(|value| self.slot(id).fill(value))
    }

    /// A constant's value, unless working it out fails or would take a search.
    #[inline]
    pub fn available(&self, id: ConstId) -> Option<&Value> {
        let needs_a_search = || self.program.constants[id].needs.any_of(Needs::ANSWER);
        self.at_hand(id).or_else(|| if needs_a_search() { None } else { self.constant(id).ok() })
    }

    /// As `shape`, but only if that is known already: it may be the very thing that is being worked out.
    pub fn available_shape(&self) -> Option<Shape> {
        let Some(grid) = &self.program.grid else { return Some(Shape::default()) };
        if self.at_hand(grid.cells).is_none() && self.program.has_loop_in(grid.cells) {
            return None;
        }
        self.shape().ok()
    }

    /// Evaluates an expression that reads no state.
    pub fn with_eval<R>(&self, work: impl FnOnce(&mut Eval) -> R) -> R {
        work(&mut Eval::new(self, &mut Frame::new(self.program)))
    }

    pub fn fixed(&self, expr: &Expr) -> Result<Value, Stop> {
        self.borrowed(expr).map(Cow::into_owned)
    }

    /// The value of an expression that reads no state, but may read these locals.
    pub fn with_locals(&self, expr: &Expr, locals: &[(Local, Value)]) -> Result<Value, Stop> {
        if expr.free.is_empty() {
            return self.fixed(expr);
        }
        self.with_eval(|eval| {
            locals.iter().for_each(|(local, value)| eval.frame.locals[*local] = value.clone());
            eval.value(expr)
        })
    }

    pub fn context(&self) -> Context<'_> {
        Context { wraps: self.program.wraps(), is_layered: self.program.is_layered(), budget: &self.budget }
    }

    /// As `fixed`, with no copy of a value that is kept.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn borrowed<'e>(&'e self, expr: &'e Expr) -> Result<Cow<'e, Value>, Stop> {
        match &expr.kind {
            Kind::Lit(value) => Ok(Cow::Borrowed(value)),
            Kind::Const(id) => self.constant(*id).map(Cow::Borrowed),
            _ => self.evaluate(expr).map(Cow::Owned),
        }
    }

    #[inline(never)]
    fn evaluate(&self, expr: &Expr) -> Result<Value, Stop> {
        Eval::new(self, &mut Frame::default()).value(expr)
    }

    #[inline]
    pub fn fixed_int(&self, expr: &Expr) -> Result<i64, Stop> {
        match self.known(expr) {
            Some(&Value::Int(number)) => Ok(number),
            _ => self.evaluate_int(expr),
        }
    }

    #[inline(never)]
    fn evaluate_int(&self, expr: &Expr) -> Result<i64, Stop> {
        // As in `arrive by limit - 1`.
        if let Some((op @ (Op::Add | Op::Sub), [a, b])) = expr.op()
            && let (Some(&Value::Int(a)), Some(&Value::Int(b))) = (self.known(a), self.known(b))
            && let Some(number) = if op == Op::Add { a.checked_add(b) } else { a.checked_sub(b) }
        {
            return Ok(number);
        }
        Eval::new(self, &mut Frame::default()).int(expr)
    }

    /// The value, if it takes no working out.
    #[inline]
    fn known<'e>(&'e self, expr: &'e Expr) -> Option<&'e Value> {
        match &expr.kind {
            Kind::Lit(value) => Some(value),
            Kind::Const(id) => self.at_hand(*id),
            _ => None,
        }
    }

    /// The numbers of a range. `None` for any other set, and for one that fails or reads a local.
    #[inline]
    pub fn range(&self, expr: &Expr) -> Option<RangeInclusive<i64>> {
        if let Some((Op::Range, [low, high])) = expr.op() {
            return Some(self.number(low)?..=self.number(high)?);
        }
        let &Set::Range(_, low, high) = self.known(expr)?.set()? else { return None };
        Some(low..=high)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn number(&self, expr: &Expr) -> Option<i64> {
        match self.known(expr) {
            Some(&Value::Int(number)) => Some(number),
            _ if !expr.free.is_empty() => None,
            _ => self.fixed(expr).ok()?.number(),
        }
    }

    /// The size of the grid; no cells at all if there is none.
    #[inline]
    pub fn shape(&self) -> Result<Shape, Stop> {
        let Some(grid) = &self.program.grid else { return Ok(Shape::default()) };
        Ok(if let Some(Set::Cells(cells)) = self.constant(grid.cells)?.set() {
            cells.shape()
        } else {
            Shape::default()
        })
    }

    /// The grid's glyphs or numbers.
    pub fn field(&self) -> Option<&Field> {
        match self.constant(self.program.grid.as_ref()?.values?).ok()? {
            Value::Map(map) => Map::field(map),
            _ => None,
        }
    }

    pub fn show(&self, value: &Value) -> String {
        value.show(self.program.is_layered())
    }
}

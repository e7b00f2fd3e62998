//! A program with one case's constants.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use triomphe::Arc;

use super::{Eval, Frame, Oracle, Origins};
use crate::budget::{Budget, Stop};
use crate::builtins::Context;
use crate::ir::{Attachment, ConstId, Expr, Kind, Local, Needs, Op, Program};
use crate::value::{CellSet, Field, Map, Set, Shape, Value};

/// Where a constant is kept.
#[derive(Clone)]
pub(super) enum Slot {
    /// It was read before any other thread could see the case, which spares the lock.
    Read(Value),
    /// With the small set that the last case read here, whose memory the next may use.
    Awaited(OnceLock<Value>, Option<Arc<Set>>),
}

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
    for_the_case: Slots,
    /// `None` until a parameter is replaced: those of the case serve.
    for_the_params: Option<Slots>,
}

impl Slot {
    const fn empty() -> Self {
        Slot::Awaited(OnceLock::new(), None)
    }

    #[inline]
    pub(super) fn get(&self) -> Option<&Value> {
        match self {
            Slot::Read(value) => Some(value),
            Slot::Awaited(value, _) => value.get(),
        }
    }

    #[inline]
    fn clear(&mut self) {
        if self.get().is_none() {
            return;
        }
        if let Slot::Read(Value::Set(set)) = std::mem::replace(self, Slot::empty())
            && matches!(&*set, Set::Cells(cells) if cells.is_small())
        {
            *self = Slot::Awaited(OnceLock::new(), Some(set));
        }
    }

    /// Gives the value that was there first.
    pub(super) fn fill(&self, value: Value) -> &Value {
        match self {
            Slot::Read(first) => first,
            Slot::Awaited(first, _) => first.get_or_init(|| value),
        }
    }
}

fn empty_slots(program: &Program) -> Slots {
    program.constants.iter().map(|_| Slot::empty()).collect()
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
        *self.own_slot(id) = Slot::Read(value);
    }

    /// As `keep`, for a set of cells. `fill` is given it empty, where it will stay.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn keep_cells(&mut self, id: ConstId, shape: Shape, fill: impl FnOnce(&mut CellSet)) {
        let slot = self.own_slot(id);
        let spare = if let Slot::Awaited(_, spare) = slot { spare.take() } else { None };
        let mut set =
            spare.filter(Arc::is_unique).unwrap_or_else(|| Arc::new(Set::Cells(CellSet::empty(Shape::default()))));
        if let Some(Set::Cells(cells)) = Arc::get_mut(&mut set) {
            cells.clear_for(shape);
            fill(cells);
        }
        *slot = Slot::Read(Value::Set(set));
    }

    #[inline]
    fn own_slot(&mut self, id: ConstId) -> &mut Slot {
        let is_of_the_case = self.program.constants[id].needs.any_of(Needs::CASE | Needs::PARAM);
        let slots = if is_of_the_case { &mut self.for_the_case } else { &mut self.for_the_run };
        if !slots.is_unique() {
            *slots = slots.iter().cloned().collect();
        }
        &mut Arc::get_mut(slots).expect("they have just been made this instance's own")[id]
    }

    #[inline]
    pub fn constant(&self, id: ConstId) -> Result<&Value, Stop> {
        self.slot(id).get().map_or_else(|| self.work_out(id), Ok)
    }

    #[inline(never)]
    fn work_out(&self, id: ConstId) -> Result<&Value, Stop> {
        Eval::new(self, &mut Frame::default()).work_out(id).map(|value| self.slot(id).fill(value))
    }

    /// A constant's value, unless working it out fails or would take a search.
    #[inline]
    pub fn available(&self, id: ConstId) -> Option<&Value> {
        let needs_a_search = || self.program.constants[id].needs.any_of(Needs::ANSWER);
        self.slot(id).get().or_else(|| if needs_a_search() { None } else { self.constant(id).ok() })
    }

    /// As `shape`, but only if that is known already: it may be the very thing that is being worked out.
    pub fn available_shape(&self) -> Option<Shape> {
        let Some(grid) = &self.program.grid else { return Some(Shape::default()) };
        if self.slot(grid.cells).get().is_none() && self.program.has_loop_in(grid.cells) {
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
    #[inline]
    pub fn borrowed<'e>(&'e self, expr: &'e Expr) -> Result<Cow<'e, Value>, Stop> {
        match &expr.kind {
            Kind::Lit(value) => Ok(Cow::Borrowed(value)),
            Kind::Const(id) => self.constant(*id).map(Cow::Borrowed),
            _ => Eval::new(self, &mut Frame::default()).value(expr).map(Cow::Owned),
        }
    }

    #[inline]
    pub fn fixed_int(&self, expr: &Expr) -> Result<i64, Stop> {
        match self.known(expr) {
            Some(&Value::Int(number)) => Ok(number),
            _ => Eval::new(self, &mut Frame::default()).int(expr),
        }
    }

    /// The value, if it takes no working out.
    #[inline]
    fn known<'e>(&'e self, expr: &'e Expr) -> Option<&'e Value> {
        match &expr.kind {
            Kind::Lit(value) => Some(value),
            Kind::Const(id) => self.slot(*id).get(),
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

//! A program with one case's constants.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::{Eval, Frame, Oracle};
use crate::budget::{Budget, Stop};
use crate::diagnostic::Excerpt;
use crate::ir::{Attachment, ConstId, Expr, Kind, Needs, Op, Program};
use crate::value::{Field, Map, Set, Shape, Value};

type Slots = Arc<[OnceLock<Value>]>;

/// Works out a loop that reads no state but these clocks, or gives `None` to leave it to the interpreter.
pub type Compiler = fn(&Expr, [i64; 3], &Instance, Option<&dyn Oracle>) -> Result<Option<Value>, Stop>;

/// Each constant is kept at the earliest stage that fixes it, so that it is worked out once for all who share it.
#[derive(Clone)]
pub struct Instance<'p> {
    pub program: &'p Program,
    pub budget: Budget,
    /// Counts from 1; 0 before the first case.
    pub case: usize,
    /// Where in the input some of the values were read.
    pub origins: Vec<(ConstId, Excerpt)>,
    pub compiler: Option<Compiler>,
    /// What the compiler keeps for all the searches of this case.
    pub of_the_case: Arc<Attachment>,
    for_the_run: Slots,
    for_the_case: Slots,
    for_the_params: Slots,
}

fn empty_slots(program: &Program) -> Slots {
    program.constants.iter().map(|_| OnceLock::new()).collect()
}

impl<'p> Instance<'p> {
    pub fn new(program: &'p Program, budget: Budget) -> Self {
        let slots = empty_slots(program);
        Instance {
            program,
            budget,
            case: 0,
            origins: vec![],
            compiler: None,
            of_the_case: Arc::default(),
            for_the_run: empty_slots(program),
            for_the_case: slots.clone(),
            for_the_params: slots,
        }
    }

    /// A fresh case that shares what was read before the cases.
    pub fn begin_case(&self, number: usize) -> Self {
        let slots = empty_slots(self.program);
        let case = Instance {
            case: number,
            of_the_case: Arc::default(),
            for_the_case: slots.clone(),
            for_the_params: slots,
            ..self.clone()
        };
        case.supply(Program::CASE, Value::Int(number as i64));
        case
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
            compiler,
            of_the_case,
            for_the_run,
            for_the_case,
            for_the_params,
        } = self.clone();
        Instance { program, budget, case, origins, compiler, of_the_case, for_the_run, for_the_case, for_the_params }
    }

    /// The same case, having forgotten all that depends on parameters or on answers.
    pub fn with_fresh_params(&self) -> Self {
        Instance { for_the_params: empty_slots(self.program), ..self.clone() }
    }

    /// The same case with some parameters replaced.
    pub fn with_settings(&self, ids: &[ConstId], values: &[Value]) -> Self {
        let changed = self.with_fresh_params();
        ids.iter().zip(values).for_each(|(&id, value)| changed.supply(id, value.clone()));
        changed
    }

    #[inline]
    pub(super) fn slot(&self, id: ConstId) -> &OnceLock<Value> {
        match self.program.constants[id].needs {
            needs if needs.any_of(Needs::PARAM) => &self.for_the_params[id],
            needs if needs.any_of(Needs::CASE) => &self.for_the_case[id],
            _ => &self.for_the_run[id],
        }
    }

    /// Gives a constant that has no definition its value.
    pub fn supply(&self, id: ConstId, value: Value) {
        self.slot(id).get_or_init(|| value);
    }

    pub fn constant(&self, id: ConstId) -> Result<&Value, Stop> {
        let slot = self.slot(id);
        if let Some(value) = slot.get() {
            return Ok(value);
        }
        let value = Eval::new(self, &mut Frame::new(self.program)).constant(id)?.clone();
        Ok(slot.get_or_init(|| value))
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
        match self.known(expr) {
            Some(value) => Ok(value.clone()),
            None => self.with_eval(|eval| eval.value(expr)),
        }
    }

    pub fn fixed_int(&self, expr: &Expr) -> Result<i64, Stop> {
        match self.known(expr) {
            Some(&Value::Int(number)) => Ok(number),
            _ => self.with_eval(|eval| eval.int(expr)),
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

    /// The numbers of a range whose ends take no working out.
    #[inline]
    pub fn known_range(&self, expr: &Expr) -> Option<RangeInclusive<i64>> {
        if let Some((Op::Range, [low, high])) = expr.op() {
            return Some(self.known(low)?.number()?..=self.known(high)?.number()?);
        }
        let &Set::Range(_, low, high) = self.known(expr)?.set()? else { return None };
        Some(low..=high)
    }

    /// The size of the grid; no cells at all if there is none.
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

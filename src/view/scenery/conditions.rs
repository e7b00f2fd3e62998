//! On which cells a condition holds. It works on whole sets where it can, since a picture asks of every cell.

use std::cell::Cell as Counter;
use std::sync::Arc;

use crate::budget::Stop;
use crate::eval::{Eval, Frame, Instance, State};
use crate::ir::{Expr, Kind, Needs, Op};
use crate::value::{CellSet, Value};

pub struct Tester<'p> {
    instance: Arc<Instance<'p>>,
    work: Counter<usize>,
}

/// A rule may well fail on a cell that the walker never comes to, but a limit ends the picture too.
pub fn unless_faulty<T>(result: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Error(_)) => Ok(None),
        Err(limit) => Err(limit),
    }
}

impl<'p> Tester<'p> {
    pub fn new(instance: Arc<Instance<'p>>) -> Self {
        Tester { instance, work: Counter::new(0) }
    }

    pub fn work(&self) -> usize {
        self.work.get()
    }

    fn value(&self, expr: &Expr, state: &State) -> Result<Option<Value>, Stop> {
        unless_faulty(self.instance.with_eval(|eval| {
            eval.enter(state);
            eval.value(expr)
        }))
    }

    /// Those of `cells` on which any of the conditions is false.
    pub fn failing(&self, conditions: &[&Expr], state: &State, cells: &CellSet) -> Result<CellSet, Stop> {
        let mut passing = cells.clone();
        for condition in conditions {
            passing = self.cells_where(condition, state, &passing)?;
        }
        Ok(cells.clone().without(&passing))
    }

    /// Those of `cells` on which a condition is true, or which are in a set.
    pub fn cells_where(&self, expr: &Expr, state: &State, cells: &CellSet) -> Result<CellSet, Stop> {
        self.instance.budget.check()?;
        self.work.set(self.work() + 1 + cells.words().len() / 8);
        if cells.is_empty() {
            return Ok(cells.clone());
        }
        if !expr.needs.any_of(Needs::POS) {
            return Ok(match self.value(expr, state)? {
                Some(Value::Bool(true)) => cells.clone(),
                Some(Value::Set(set)) => cells.clone().and(&set.on_grid(cells.shape())),
                _ => CellSet::empty(cells.shape()),
            });
        }
        match (&expr.kind, expr.op()) {
            (Kind::If(parts), _) => {
                let picked = self.cells_where(&parts[0], state, cells)?;
                let then = self.cells_where(&parts[1], state, &picked)?;
                Ok(self.cells_where(&parts[2], state, &cells.clone().without(&picked))?.or(&then))
            }
            (_, Some((Op::Not, [inner]))) => Ok(cells.clone().without(&self.cells_where(inner, state, cells)?)),
            (_, Some((Op::In, [member, set, ..])))
                if matches!(member.kind, Kind::Pos) && is_a_set_of_cells(set) && !set.needs.any_of(Needs::POS) =>
            {
                self.cells_where(set, state, cells)
            }
            _ => self.one_by_one(expr, state, cells),
        }
    }

    fn one_by_one(&self, condition: &Expr, state: &State, cells: &CellSet) -> Result<CellSet, Stop> {
        let (mut frame, mut found) = (Frame::new(self.instance.program), CellSet::empty(cells.shape()));
        frame.state = state.clone();
        for (count, index) in cells.indices().enumerate() {
            if count % 1024 == 1023 {
                self.instance.budget.check()?;
            }
            frame.state.pos = cells.shape().cell(index);
            if unless_faulty(Eval::new(&self.instance, &mut frame).truth(condition))? == Some(true) {
                found.insert(index);
            }
        }
        self.work.set(self.work() + cells.len());
        Ok(found)
    }
}

pub fn is_a_set_of_cells(expr: &Expr) -> bool {
    matches!(&expr.ty, crate::ir::Type::Set(member) if **member == crate::ir::Type::Cell)
}

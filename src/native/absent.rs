//! What stands in for `native` in a build without it: the interpreter does everything.

use crate::budget::Stop;
use crate::eval::{Instance, Oracle};
use crate::graph::{Advance, Batch, Edges, Fifo, Frontier, Marks, Meter, States};
use crate::ir::Expr;
use crate::layout::{Probe, Searched};
use crate::value::{CellSet, Value};

pub fn is_available() -> bool {
    false
}

pub fn evaluate(_: &Expr, _: [i64; 3], _: &Instance, _: Option<&dyn Oracle>) -> Result<Option<Value>, Stop> {
    Ok(None)
}

pub fn fill_plane(_: &Expr, _: &Instance, _: i64, _: &CellSet) -> Result<Option<CellSet>, Stop> {
    Ok(None)
}

pub struct Machine<'c>(&'c Never);

enum Never {}

impl Machine<'_> {
    pub fn new(_: Searched) -> Option<Self> {
        None
    }

    pub fn restart(&mut self) {}

    pub fn take_pruned(&mut self) -> u64 {
        match *self.0 {}
    }

    pub fn expand(&mut self, _: Searched, _: Batch, _: usize, _: Option<Marks>, _: &mut Edges) -> Result<usize, Stop> {
        match *self.0 {}
    }

    pub fn run_queue(&mut self, _: Searched, _: &mut Fifo, _: Marks) -> Result<Advance, Stop> {
        match *self.0 {}
    }

    pub fn run_stack(&mut self, _: Searched, _: &mut Edges, _: Marks) -> Result<(Advance, usize), Stop> {
        match *self.0 {}
    }

    pub fn run_frontier(
        &mut self,
        _: Searched,
        _: &mut Frontier,
        _: &mut Meter,
        _: impl FnMut(&States),
    ) -> Result<Advance, Stop> {
        match *self.0 {}
    }

    pub fn take_dominated(&mut self) -> u64 {
        match *self.0 {}
    }

    pub fn number_edges(&mut self, _: Searched, _: Batch, _: &mut Edges) -> Result<(), Stop> {
        match *self.0 {}
    }

    pub fn probe(&mut self, _: Probe, _: Searched, _: Batch, _: usize, _: &mut [i64]) -> Result<usize, Stop> {
        match *self.0 {}
    }
}

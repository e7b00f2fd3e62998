//! The cells that give something once, such as keys: entering one changes a variable at first, and later nothing.

use std::cell::Cell as Counter;

use super::conditions::unless_faulty;
use super::{Grounds, Paint};
use crate::analysis::Query;
use crate::budget::Stop;
use crate::eval::{Eval, Flow, Frame, Instance, State};
use crate::ir::{Kind, Stmt, Variable, VariableForm};
use crate::value::Cell;

/// A grid with more marked cells than this is too large for a picture to show them.
const MOST_CELLS: usize = 1 << 14;

#[derive(Default)]
pub struct Pickups<'p> {
    /// The `on` blocks, after the statement that notes the cell for them.
    blocks: Vec<&'p Stmt>,
    /// The variables that record things. A count, such as of fuel, may be full now and be filled again later.
    records: Vec<usize>,
    /// Ascending.
    cells: Vec<Cell>,
    work: Counter<usize>,
}

fn is_a_record(instance: &Instance, variable: &Variable) -> bool {
    let domain = variable.domain.as_ref().and_then(|domain| instance.fixed(domain).ok());
    matches!(variable.form, VariableForm::Subset) || domain.is_some_and(|domain| domain.size() <= 2)
}

fn on_blocks(arrival: &[Stmt]) -> Vec<&Stmt> {
    let noted = |stmt: &Stmt| match stmt {
        Stmt::Let(local, cell) if matches!(cell.kind, Kind::Pos) => Some(*local),
        _ => None,
    };
    let Some((first, landing)) = arrival.iter().find_map(|stmt| Some((stmt, noted(stmt)?))) else { return vec![] };
    let is_on_block = |stmt: &&Stmt| match stmt {
        Stmt::If(picked, ..) => picked.free.contains(&landing) && !picked.needs.any_of(crate::ir::Needs::POS),
        _ => false,
    };
    [first].into_iter().chain(arrival.iter().filter(is_on_block)).collect()
}

impl<'p> Pickups<'p> {
    pub fn new(query: &Query<'p>, grounds: &Grounds, first: &State) -> Result<Self, Stop> {
        let (instance, rules, shape) = (&*query.instance, query.rules(), query.instance.shape()?);
        let variables = rules.own_variables();
        let records = (0..variables.len()).filter(|&index| is_a_record(instance, &variables[index])).collect();
        let mut pickups = Pickups { blocks: on_blocks(&rules.arrival), records, ..Pickups::default() };
        if pickups.records.is_empty() || pickups.blocks.len() < 2 {
            return Ok(pickups);
        }
        let marked: Vec<usize> = (0..shape.size()).filter(|&index| grounds.at(index).paint != Paint::Bare).collect();
        for &index in marked.iter().filter(|_| marked.len() <= MOST_CELLS) {
            if pickups.gives(instance, first, shape.cell(index))? == Some(true) {
                pickups.cells.push(shape.cell(index));
            }
        }
        Ok(pickups)
    }

    pub fn work(&self) -> usize {
        self.work.get()
    }

    /// Whether entering the cell would change a record; `None` if it would be refused.
    fn gives(&self, instance: &Instance, state: &State, cell: Cell) -> Result<Option<bool>, Stop> {
        self.work.set(self.work() + 4);
        let mut frame = Frame::new(instance.program);
        frame.state = State { pos: cell, trail: None, clocks: state.clocks, variables: state.variables.clone() };
        for &block in &self.blocks {
            let flow = unless_faulty(Eval::new(instance, &mut frame).run(std::slice::from_ref(block)))?;
            if !matches!(flow, Some(Flow::Next)) {
                return Ok(None);
            }
        }
        Ok(Some(self.records.iter().any(|&index| frame.state.variables[index] != state.variables[index])))
    }

    /// Ascending.
    pub fn spent(&self, instance: &Instance, state: &State) -> Result<Vec<Cell>, Stop> {
        let mut spent = Vec::new();
        for &cell in &self.cells {
            if self.gives(instance, state, cell)? == Some(false) {
                spent.push(cell);
            }
        }
        Ok(spent)
    }
}

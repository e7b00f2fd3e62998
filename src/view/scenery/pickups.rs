//! The cells that give something once, such as keys: entering one changes a variable at first, and later nothing.

use std::cell::Cell as Counter;

use super::conditions::unless_faulty;
use super::{Grounds, Paint};
use crate::analysis::Query;
use crate::budget::Stop;
use crate::eval::{Eval, Flow, Frame, Instance, State};
use crate::ir::{Rules, Stmt, Variable, VariableForm};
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

fn on_blocks(rules: &Rules) -> Vec<&Stmt> {
    let Some((first, landing)) = rules.landing() else { return vec![] };
    let is_on_block = |stmt: &&Stmt| match stmt {
        Stmt::If(picked, ..) => picked.free.contains(&landing) && !picked.needs.any_of(crate::ir::Needs::POS),
        _ => false,
    };
    [first].into_iter().chain(rules.arrival.iter().filter(is_on_block)).collect()
}

impl<'p> Pickups<'p> {
    pub fn new(query: &Query<'p>, grounds: &Grounds, first: &State) -> Result<Self, Stop> {
        let (instance, rules, shape) = (&*query.instance, query.rules(), query.instance.shape()?);
        let variables = rules.own_variables();
        let records = (0..variables.len()).filter(|&index| is_a_record(instance, &variables[index])).collect();
        let mut pickups = Pickups { blocks: on_blocks(rules), records, ..Pickups::default() };
        if pickups.records.is_empty() || pickups.blocks.len() < 2 {
            return Ok(pickups);
        }
        let marked: Vec<usize> = (0..shape.size()).filter(|&index| grounds.at(index).paint != Paint::Bare).collect();
        let mut givers = vec![Vec::new(); variables.len()];
        for cell in marked.iter().filter(|_| marked.len() <= MOST_CELLS).map(|&index| shape.cell(index)) {
            pickups.changed(instance, first, cell)?.into_iter().flatten().for_each(|record| givers[record].push(cell));
        }
        // A flag that many cells set is what a terrain does to the walker, and no thing that lies there.
        let gives_things =
            |&record: &usize| matches!(variables[record].form, VariableForm::Subset) || givers[record].len() == 1;
        pickups.cells = (0..variables.len()).filter(gives_things).flat_map(|record| givers[record].clone()).collect();
        pickups.cells.sort_unstable();
        pickups.cells.dedup();
        Ok(pickups)
    }

    pub fn work(&self) -> usize {
        self.work.get()
    }

    /// The records that entering the cell would change; `None` if it would be refused.
    fn changed(&self, instance: &Instance, state: &State, cell: Cell) -> Result<Option<Vec<usize>>, Stop> {
        self.work.set(self.work() + 4);
        let mut frame = Frame::new(instance.program);
        frame.state = State { pos: cell, trail: None, clocks: state.clocks, variables: state.variables.clone() };
        for &block in &self.blocks {
            let flow = unless_faulty(Eval::new(instance, &mut frame).run(std::slice::from_ref(block)))?;
            if !matches!(flow, Some(Flow::Next)) {
                return Ok(None);
            }
        }
        Ok(Some(
            self.records
                .iter()
                .copied()
                .filter(|&index| frame.state.variables[index] != state.variables[index])
                .collect(),
        ))
    }

    /// Ascending.
    pub fn spent(&self, instance: &Instance, state: &State) -> Result<Vec<Cell>, Stop> {
        let mut spent = Vec::new();
        for &cell in &self.cells {
            if self.changed(instance, state, cell)?.is_some_and(|records| records.is_empty()) {
                spent.push(cell);
            }
        }
        Ok(spent)
    }
}

//! Conditions that decide where code goes on. Each of their parts is a branch, and no truth is made of the whole.

use super::Lowering;
use super::expr::weight;
use super::flow::MOST_SPECULATED_WEIGHT;
use super::numbers::Num;
use super::symbol::Data;
use crate::ir::{ConstId, Expr, Kind, Op, Type};
use crate::value::{Set, Value};

/// Lowers a branch away from here, which is taken unless a truth holds.
type Insist<'v, L> = &'v mut dyn FnMut(&mut L, Num);

/// If the condition is as `wanted` only where a first and then a second are as they should be: those two.
pub fn conjuncts(condition: &Expr, wanted: bool) -> Option<[(&Expr, bool); 2]> {
    let Kind::If(parts) = &condition.kind else { return None };
    let [first, then, otherwise] = &**parts;
    let fails = |side: &Expr| side.literal() == Some(&Value::Bool(!wanted));
    if fails(otherwise) {
        Some([(first, true), (then, wanted)])
    } else {
        fails(then).then_some([(first, false), (otherwise, wanted)])
    }
}

impl<'p> Lowering<'_, 'p> {
    /// The code goes on only where the condition is as `wanted`. A light part shares the branch of the one before.
    pub(super) fn insist_on(&mut self, condition: &'p Expr, wanted: bool, insist: Insist<Self>) {
        if let Some((Op::Not, [inner])) = condition.op() {
            return self.insist_on(inner, !wanted, insist);
        }
        match conjuncts(condition, wanted) {
            Some(parts @ [_, (second, _)]) if weight(second) > MOST_SPECULATED_WEIGHT => {
                parts.into_iter().for_each(|(part, wanted)| self.insist_on(part, wanted, insist));
            }
            _ => {
                let holds = self.is_as_wanted(condition, wanted);
                insist(self, holds);
            }
        }
    }

    /// As `insist_on`, for the condition of a loop. That mostly holds, so its branches cost little.
    pub(super) fn insist_on_each_part(&mut self, condition: &'p Expr, wanted: bool, insist: Insist<Self>) {
        if let Some(parts) = conjuncts(condition, wanted) {
            return parts.into_iter().for_each(|(part, wanted)| self.insist_on_each_part(part, wanted, insist));
        }
        match condition.op() {
            Some((Op::Not, [inner])) => self.insist_on_each_part(inner, !wanted, insist),
            Some((Op::In, [member, within]))
                if member.ty == Type::Cell
                    && let Some(set) = self.set_on_grid(within) =>
            {
                let member = self.value(member);
                let cell = self.cell(member);
                self.insist_on_cell(cell, (within, set), wanted, insist);
            }
            _ => {
                let holds = self.is_as_wanted(condition, wanted);
                insist(self, holds);
            }
        }
    }

    pub(super) fn is_as_wanted(&mut self, condition: &'p Expr, wanted: bool) -> Num {
        let holds = self.truth(condition);
        if wanted { holds } else { self.code.not(holds) }
    }

    /// The constant, if it is a set of cells that is held as bits.
    fn set_on_grid(&mut self, set: &'p Expr) -> Option<ConstId> {
        let Kind::Const(id) = set.kind else { return None };
        let set = self.constant(id, &set.ty);
        self.cells_of(&set).map(|_| id)
    }

    /// Insists that the cell's being in a set on the grid is as `wanted`, and tests the grid's edges by branches.
    fn insist_on_cell(
        &mut self,
        cell: [Num; 3],
        (within, set): (&'p Expr, ConstId),
        wanted: bool,
        insist: Insist<Self>,
    ) {
        if !wanted && self.origin.is_some() && !self.fences.contains_key(&set) {
            let is_fence = self.assumed(move |case| case.instance.available(set).is_some_and(is_fence).into()) == 1;
            self.fences.insert(set, is_fence);
        }
        // A loop that stops at a fence hardly ever gets past it.
        let is_fence = self.fences.get(&set) == Some(&true);
        let absent = self.code.label();
        for axis in self.axes() {
            let is_inside = self.is_inside(cell[axis], axis);
            match wanted {
                true => insist(self, is_inside),
                false => self.code.branch(is_inside, false, if is_fence { self.bail } else { absent }),
            }
        }
        let is_there = self.holds(&Data::Cell(cell).into(), within);
        let holds = if wanted { is_there } else { self.code.not(is_there) };
        insist(self, holds);
        self.code.place(absent);
    }
}

/// Whether it is a set of cells that has the whole border of a flat grid.
fn is_fence(set: &Value) -> bool {
    let Some(Set::Cells(cells)) = set.set() else { return false };
    let [layers, rows, cols] = cells.shape().sides().map(|side| side as usize);
    let has_both = |first: usize, apart: usize| cells.has(first) & cells.has(first + apart);
    layers == 1
        && rows * cols > 0
        && (0..cols).all(|col| has_both(col, (rows - 1) * cols))
        && (0..rows).all(|row| has_both(row * cols, cols - 1))
}

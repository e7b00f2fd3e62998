//! Conditions that decide where code goes on. Each of their parts is a branch, and no truth is made of the whole.

use super::Lowering;
use super::expr::weight;
use super::flow::MOST_SPECULATED_WEIGHT;
use super::numbers::Num;
use super::symbol::{Data, Sym};
use crate::ir::{Expr, Kind, Op, Type};
use crate::value::{Scalar, Value};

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
        let holds = match condition.op() {
            Some((Op::Not, [inner])) => return self.insist_on_each_part(inner, !wanted, insist),
            Some((Op::In, [member, within])) if member.ty == Type::Cell && self.is_set_on_grid(within) => {
                let member = self.value(member);
                let cell = self.cell(member);
                self.is_on_grid_and_in(cell, within, wanted, insist)
            }
            _ => self.is_as_wanted(condition, wanted),
        };
        insist(self, holds);
    }

    pub(super) fn is_as_wanted(&mut self, condition: &'p Expr, wanted: bool) -> Num {
        let holds = self.truth(condition);
        if wanted { holds } else { self.code.not(holds) }
    }

    fn is_set_on_grid(&mut self, set: &'p Expr) -> bool {
        let Kind::Const(id) = set.kind else { return false };
        let set = self.constant(id, &set.ty);
        self.cells_of(&set).is_some()
    }

    /// Whether the cell's being in a set on the grid is as `wanted`, with the grid's edges tested by branches.
    fn is_on_grid_and_in(&mut self, cell: [Num; 3], within: &'p Expr, wanted: bool, insist: Insist<Self>) -> Num {
        let member: Sym = Data::Cell(cell).into();
        if wanted {
            for axis in self.axes() {
                let is_inside = self.is_inside(cell[axis], axis);
                insist(self, is_inside);
            }
            return self.holds(&member, within);
        }
        let is_absent = self.joining(|this, end| {
            for axis in this.axes() {
                let is_inside = this.is_inside(cell[axis], axis);
                let is_outside = this.code.not(is_inside);
                this.arrive_if(is_outside, end, Sym::truth(Num::TRUE));
            }
            let is_there = this.holds(&member, within);
            let is_absent = this.code.not(is_there);
            this.arrive(end, Sym::truth(is_absent));
        });
        self.scalar(is_absent, Scalar::Bool)
    }
}

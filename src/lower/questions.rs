//! Questions. One that is asked for cell after cell reads its answers from the table of the search that they share.

use super::Lowering;
use super::code::Width;
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::repr::{NONE, Repr};
use super::routine::{Asking, Lending, Service};
use super::symbol::Sym;
use crate::eval::CellCosts;
use crate::ir::{Expr, Op, Type, Wanted};
use crate::value::Scalar;

impl<'p> Lowering<'_, 'p> {
    pub(super) fn ask(&mut self, question: usize, arguments: &'p [Expr], ty: &Type) -> Sym {
        let result = Repr::of_type(ty, self.geometry);
        let word = match self.varying_cell(question, arguments) {
            Some((place, cell)) => self.look_up_answer(question, arguments, (place, cell), ty),
            None => self.call_oracle(question, arguments, ty, None),
        };
        self.unpacked(word, &result, false)
    }

    /// If the answer follows from a least cost, and only a cell differs between askings: its place, and that cell.
    fn varying_cell(&self, question: usize, arguments: &'p [Expr]) -> Option<(usize, &'p Expr)> {
        let asked = &self.case.instance.program.questions[question];
        let is_of_a_cost = match asked.demand.wanted {
            Wanted::AnyRoute => asked.subject.is_none(),
            Wanted::Least(_) => self.case.instance.program.rules.cost_items.is_none(),
            _ => false,
        };
        let mut varying = arguments.iter().enumerate().filter(|(_, argument)| !argument.is_fixed());
        let (place, argument) = varying.next().filter(|_| is_of_a_cost && varying.next().is_none())?;
        let cell = if let Some((Op::MakeSet, [only])) = argument.op() { only } else { argument };
        (cell.ty == Type::Cell).then_some((place, cell))
    }

    fn look_up_answer(
        &mut self,
        question: usize,
        arguments: &'p [Expr],
        (place, cell): (usize, &'p Expr),
        ty: &Type,
    ) -> Num {
        let lending = Lending { varying: place, slot: self.inputs.reserve(1) };
        let cell = self.value(cell);
        let cell = self.cell(cell);
        let located = self.locate(cell);
        let table = self.read_slot(lending.slot, Memory::Mutable, Interval::ALL);
        let is_lent = self.code.ne(table, 0.into());
        let has_entry = self.code.and(is_lent, located.is_inside);
        let entry = self.branches(has_entry, &mut |this, has_entry| match has_entry {
            true => Sym::int(this.code.load(table, located.index, Width::Half, Memory::Mutable, ENTRIES)),
            false => Sym::int(number(CellCosts::UNKNOWN)),
        });
        let entry = self.scalar(entry, Scalar::Int);
        let is_known = self.code.ne(entry, number(CellCosts::UNKNOWN));
        let word = self.branches(is_known, &mut |this, is_known| {
            if !is_known {
                return Sym::int(this.call_oracle(question, arguments, ty, Some(lending)));
            }
            let has_route = this.code.ne(entry, number(CellCosts::NO_ROUTE));
            let cost = this.code.sub(entry, number(CellCosts::NO_COST));
            Sym::int(if *ty == Type::Bool { has_route } else { this.code.select(has_route, cost, NONE.into()) })
        });
        self.scalar(word, Scalar::Int)
    }

    fn call_oracle(&mut self, question: usize, arguments: &'p [Expr], ty: &Type, lending: Option<Lending>) -> Num {
        let arguments = arguments.iter().map(|argument| self.value(argument)).collect();
        let (operands, result) = (self.operands(arguments), Repr::of_type(ty, self.geometry));
        self.call(Service::Ask(Asking { question, operands, result, lending }), &[])
    }
}

const ENTRIES: Interval = Interval { low: 0, high: u32::MAX as i64 };

fn number(entry: u32) -> Num {
    i64::from(entry).into()
}

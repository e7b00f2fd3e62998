//! Expressions.

use super::Lowering;
use super::flow::Slot;
use super::numbers::Num;
use super::repr::{FAILED, Form, Repr};
use super::routine::{Operands, Service};
use super::symbol::{Data, Sym};
use crate::eval::apply;
use crate::ir::{Clock, Expr, Kind, Local, Needs, Op, Type};
use crate::value::{Scalar, Value};

/// An operation on larger collections is not worked out while compiling, since its result may never be needed.
const MOST_FOLDED_MEMBERS: usize = 1 << 12;
/// An expression of one clock alone is remembered for each reading if it is at least this heavy.
const LEAST_REMEMBERED_WEIGHT: usize = 300;

/// About how many instructions an expression runs.
pub fn weight(expr: &Expr) -> usize {
    let mut parts = 0usize;
    expr.each_child(&mut |child| parts = parts.saturating_add(weight(child)));
    match expr.kind {
        Kind::Fold(_) | Kind::Block(_) => parts.saturating_mul(6).saturating_add(10),
        Kind::Op(Op::Index | Op::In | Op::Div | Op::Mod, _) => parts.saturating_add(6),
        Kind::Op(..) | Kind::If(_) | Kind::Else(_) => parts.saturating_add(2),
        _ => parts,
    }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn value(&mut self, expr: &'p Expr) -> Sym {
        // A local's object now has another name, and so can no longer be changed in place.
        if let Kind::Local(local) = expr.kind
            && let Some(owned) = self.frame.get_mut(&Slot::Owned(local))
        {
            *owned = Sym::truth(Num::FALSE);
        }
        self.peek(expr)
    }

    /// As `value`, for one that is only looked into.
    pub(super) fn peek(&mut self, expr: &'p Expr) -> Sym {
        if !self.code.is_reached() || self.is_too_large() {
            return self.give_up();
        }
        if let Some(clock) = self.clock_to_remember_by(expr) {
            return self.remembered(expr, clock);
        }
        match expr.kind {
            Kind::Op(..) | Kind::If(_) | Kind::Else(_) | Kind::Let(..) | Kind::Fold(_) | Kind::Block(_) => {
                self.reused(expr)
            }
            _ => self.worked_out(expr),
        }
    }

    pub(super) fn local(&self, local: Local) -> Sym {
        self.frame.get(&Slot::Local(local)).or(self.locals.get(&local)).cloned().unwrap_or(Sym::NONE)
    }

    /// Lowers the expression as it stands.
    pub(super) fn worked_out(&mut self, expr: &'p Expr) -> Sym {
        match &expr.kind {
            Kind::Lit(value) => self.literal(value.clone(), &expr.ty),
            Kind::Const(id) => self.constant(*id, &expr.ty),
            Kind::Local(local) => self.local(*local),
            Kind::Pos => self.read(Slot::Pos),
            Kind::Clock(clock) => Sym::int(self.clocks[*clock as usize]),
            Kind::Var(index) => self.variable(*index, expr),
            Kind::Op(op, operands) => self.operation(*op, operands, expr),
            Kind::If(parts) => {
                let condition = self.truth(&parts[0]);
                self.choose(expr, condition, &mut |this, holds| this.value(&parts[if holds { 1 } else { 2 }]))
            }
            Kind::Else(parts) => {
                let first = self.value(&parts[0]);
                let present = Sym { is_none: Num::FALSE, data: first.data };
                self.choose(expr, first.is_none, &mut |this, is_none| {
                    if is_none { this.value(&parts[1]) } else { present.clone() }
                })
            }
            Kind::Let(local, parts) => {
                let value = self.value(&parts[0]);
                self.bind(*local, value);
                self.value(&parts[1])
            }
            Kind::Fold(fold) => self.fold(fold, expr),
            Kind::Block(block) => self.joining(|this, join| {
                this.returns.push(join);
                this.block(block);
                this.returns.pop();
                this.arrive(join, Sym::NONE);
            }),
            Kind::Ask(question, arguments) => self.ask(*question, arguments, &expr.ty),
        }
    }

    pub(super) fn bind(&mut self, local: Local, value: Sym) {
        self.locals.insert(local, value);
    }

    pub(super) fn truth(&mut self, condition: &'p Expr) -> Num {
        let value = self.value(condition);
        self.scalar(value, Scalar::Bool)
    }

    pub(super) fn int(&mut self, expr: &'p Expr) -> Num {
        let value = self.value(expr);
        self.scalar(value, Scalar::Int)
    }

    /// The result of an operation on operands that are all known, as the interpreter has it.
    pub(super) fn folded(&mut self, op: Op, operands: &[Sym], ty: &Type) -> Option<Sym> {
        let values: Vec<Value> = operands.iter().map(|operand| self.known(operand)).collect::<Option<_>>()?;
        let is_look_up = matches!(op, Op::In | Op::Index | Op::Item(_) | Op::Size | Op::Range);
        if !is_look_up && values.iter().any(|value| value.size() > MOST_FOLDED_MEMBERS) {
            return None;
        }
        Some(match apply(op, &values.iter().collect::<Vec<_>>(), self.case.instance) {
            Ok(value) => self.literal(value, ty),
            Err(_) => self.give_up(),
        })
    }

    /// Calls the interpreter for one operation. That is how every operation without a form of its own is compiled.
    pub(super) fn interpreted(&mut self, op: Op, operands: Vec<Sym>, ty: &Type) -> Sym {
        if let Some(folded) = self.folded(op, &operands, ty) {
            return folded;
        }
        let result = match (op, ty) {
            (Op::Drift, _) => Form::Cells.into(),
            (Op::Call(_), Type::Map(key, value)) if **key == Type::Cell => {
                let value = Repr::of_type(value, self.geometry).into();
                Form::Field { value, is_narrow: false, is_total: false, is_grid: true }.into()
            }
            _ => Repr::of_type(ty, self.geometry),
        };
        let operands = self.operands(operands);
        let word = self.call(Service::Apply(op, operands, result.clone()), &[]);
        self.unpacked(word, &result, false)
    }

    pub(super) fn operands(&mut self, operands: Vec<Sym>) -> Operands {
        let first = self.inputs.reserve(operands.len());
        let mut reprs = Vec::new();
        for (slot, operand) in (first..).zip(operands) {
            // The interpreter has a constant as it is, so there is nothing to convert.
            let repr = if let Data::Fixed(_) = operand.data { Repr::OPAQUE } else { self.repr_of(&operand) };
            let word = self.word_as(operand, &repr);
            self.write_slot(slot, word);
            reprs.push(repr);
        }
        Operands { first, reprs }
    }

    /// A heavy expression that reads just one clock has the same value in many states.
    fn clock_to_remember_by(&self, expr: &Expr) -> Option<Clock> {
        let is_loop = matches!(expr.kind, Kind::Fold(_) | Kind::Block(_) | Kind::Op(Op::Call(_) | Op::Join, _));
        if !is_loop || !expr.free.is_empty() || self.remembering.is_some() {
            return None;
        }
        let is_only =
            |clock: &Clock| expr.needs.any_of(clock.needs()) && !expr.needs.any_of(Needs::STATE.without(clock.needs()));
        let clock = Clock::ALL.into_iter().find(is_only)?;
        (matches!(expr.ty, Type::Set(_) | Type::Map(..)) || weight(expr) >= LEAST_REMEMBERED_WEIGHT).then_some(clock)
    }

    fn remembered(&mut self, expr: &'p Expr, clock: Clock) -> Sym {
        // It is lowered once just to learn how its value is held.
        self.remembering = Some(expr);
        let (mark, frame) = (self.code.mark(), self.frame.clone());
        let value = self.value(expr);
        let repr = self.repr_of(&value).widened(true, self.geometry);
        self.cut_back(mark);
        self.frame = frame;
        let key = [Num::constant(self.inputs.reserve(1) as i64), self.clocks[clock as usize]];

        let recalled = self.try_call(Service::Recall, &key);
        let is_new = self.code.eq(recalled, FAILED.into());
        let word = self.branches(is_new, &mut |this, is_new| {
            if !is_new {
                return Sym::int(recalled);
            }
            let value = this.value(expr);
            let word = this.word_as(value, &repr);
            Sym::int(this.call(Service::Remember(repr.clone()), &[key[0], key[1], word]))
        });
        self.remembering = None;
        let word = self.scalar(word, Scalar::Int);
        self.unpacked(word, &repr, false)
    }
}

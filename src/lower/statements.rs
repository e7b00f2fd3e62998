//! Statements.

use super::Lowering;
use super::expr::weight;
use super::flow::{MOST_SPECULATED_WEIGHT, Slot};
use super::interval::Interval;
use super::loops::Rounds;
use super::symbol::Sym;
use crate::ir::{Expr, Kind, Local, Op, Place, Stmt, each_stmt};
use crate::limits::LOOP_STEPS;

pub fn block_weight(block: &[Stmt]) -> usize {
    let mut total = 0usize;
    each_stmt(block, &mut |stmt| total = total.saturating_add(weight(stmt.expr()) + 3));
    total
}

fn assigns(block: &[Stmt], is_wanted: &dyn Fn(Place) -> bool) -> bool {
    let mut is_assigned = false;
    each_stmt(block, &mut |stmt| is_assigned |= matches!(stmt, Stmt::Assign(place, ..) if is_wanted(*place)));
    is_assigned
}

/// Whether a loop's body may change what its collection is made from.
fn changes(body: &[Stmt], over: &Expr) -> bool {
    assigns(body, &|place| match place {
        Place::Pos => over.needs.any_of(crate::ir::Needs::POS),
        Place::Var(index) => over.needs.variables >> index & 1 == 1,
        Place::Local(local) => over.free.contains(&local),
    })
}

/// If the value is `place` itself with one member added, removed or replaced: that operation and its other operands.
pub fn change_of(place: Place, value: &Expr) -> Option<(Op, &[Expr])> {
    let (op @ (Op::With | Op::Without | Op::Update), [target, rest @ ..]) = value.op()? else { return None };
    let is_itself = match (place, &target.kind) {
        (Place::Local(local), Kind::Local(read)) => local == *read,
        (Place::Var(index), Kind::Var(read)) => index == *read,
        _ => false,
    };
    is_itself.then_some((op, rest))
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn block(&mut self, block: &'p [Stmt]) {
        let mut declared: Vec<Local> = Vec::new();
        for (index, stmt) in block.iter().enumerate() {
            match stmt {
                _ if !self.code.is_reached() => break,
                Stmt::Let(local, value) => {
                    let value = self.value(value);
                    if assigns(&block[index..], &|place| place == Place::Local(*local)) {
                        self.set_local(*local, value, false);
                        declared.push(*local);
                    } else {
                        self.bind(*local, value);
                    }
                }
                _ => self.statement(stmt),
            }
        }
        for local in declared {
            self.frame.remove(&Slot::Local(local));
            self.frame.remove(&Slot::Owned(local));
        }
    }

    fn statement(&mut self, stmt: &'p Stmt) {
        match stmt {
            Stmt::Let(..) => unreachable!("`block` binds it"),
            Stmt::Assign(Place::Pos, target, _) => self.move_to(target),
            Stmt::Assign(Place::Var(index), value, _) => self.assign_variable(*index, value),
            Stmt::Assign(Place::Local(local), value, _) => self.assign_local(*local, value),
            Stmt::If(condition, then, otherwise)
                if otherwise.is_empty() && block_weight(then) <= MOST_SPECULATED_WEIGHT =>
            {
                let holds = self.truth(condition);
                self.when_cheaply(std::ptr::from_ref(condition).wrapping_byte_add(3), holds, &mut |this| {
                    this.block(then)
                });
            }
            Stmt::If(condition, then, otherwise) => {
                let condition = self.truth(condition);
                self.branches(condition, &mut |this, holds| {
                    this.block(if holds { then } else { otherwise });
                    Sym::UNREACHED
                });
            }
            Stmt::For(local, over, body) => {
                let mut round = |this: &mut Self, member: Sym| {
                    this.bind(*local, member);
                    this.block(body);
                };
                if changes(body, over) {
                    let collection = self.value(over);
                    self.each_of(collection, over, block_weight(body), &mut round);
                } else {
                    self.each(over, block_weight(body), &mut round);
                }
            }
            Stmt::While(condition, body) => self.while_loop(condition, body),
            Stmt::Require(condition, _) if self.seldom_holds(condition) => {
                self.insist_on(condition, true, &mut Self::refuse_unless)
            }
            Stmt::Require(condition, _) => self.insist_on(condition, true, &mut Self::require),
            Stmt::Visit(from, _) => self.visit(from),
            Stmt::Draw(local, range) => self.draw(*local, range),
            Stmt::Odds(part, factor) => self.weigh(*part, factor),
            Stmt::Takes(duration) => {
                let duration = self.int(duration);
                let duration = self.confined(duration, super::step::STEPS);
                self.frame.insert(Slot::Takes, Sym::int(duration));
            }
            Stmt::Costs(cost) => self.set_costs(cost),
            Stmt::Return(value) => {
                let value = self.value(value);
                match self.returns.last() {
                    Some(&join) => self.arrive(join, value),
                    None => drop(self.give_up()),
                }
            }
        }
    }

    fn while_loop(&mut self, condition: &'p Expr, body: &'p [Stmt]) {
        if let Some(ends) = self.table_of_ends(condition, body) {
            return self.slide(condition, body, ends);
        }
        // A search runs out of fuel long before the limit.
        let rounds = self.case.search.is_none().then(|| self.code.var_from(0.into()));
        self.repeat(condition, Rounds::Any, &mut |this, exit| {
            if let Some(rounds) = rounds {
                let so_far = this.code.get(rounds, Interval::SMALL);
                let so_far = this.confined(so_far, Interval::new(0, LOOP_STEPS as i64 - 1));
                let next = this.code.add(so_far, 1.into());
                this.code.set(rounds, next);
            }
            this.round_of_while(condition, body, exit);
        });
    }

    pub(super) fn round_of_while(&mut self, condition: &'p Expr, body: &'p [Stmt], exit: usize) {
        self.insist_on_each_part(condition, true, &mut |this, holds| {
            let is_over = this.code.not(holds);
            this.arrive_if(is_over, exit, Sym::UNREACHED);
        });
        self.block(body);
    }

    /// The member or key, and for an update the value, of a change to `target`.
    pub(super) fn change_operands(&mut self, op: Op, target: &'p Expr, operands: &'p [Expr]) -> Vec<Sym> {
        let count = if op == Op::Update { 2 } else { 1 };
        let mut values: Vec<Sym> = operands[..count].iter().map(|operand| self.value(operand)).collect();
        if operands.len() > count {
            values[0] = self.key_on_torus(values[0].clone(), target);
        }
        values
    }

    fn assign_local(&mut self, local: Local, value: &'p Expr) {
        if let Some((Op::Union, [Expr { kind: Kind::Local(read), .. }, others])) = value.op()
            && *read == local
        {
            return self.add_all(local, others, &value.ty);
        }
        if let Some((Op::Concat, [Expr { kind: Kind::Local(read), .. }, more])) = value.op()
            && *read == local
        {
            return self.append_to(local, more, &value.ty);
        }
        let (Some((op, operands)), Some((_, [target, ..]))) = (change_of(Place::Local(local), value), value.op())
        else {
            let value = self.value(value);
            return self.set_local(local, value, false);
        };
        let mut operands = self.change_operands(op, target, operands);
        if !self.change_in_place(local, op, &operands) {
            operands.insert(0, self.value(target));
            let changed = self.interpreted(op, operands, &value.ty);
            self.set_local(local, changed, false);
        }
    }
}

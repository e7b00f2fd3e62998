//! Chance, the opponent's turn, and the outcomes that lose. It follows `eval/draws.rs` and `eval/choices.rs`.

use super::Lowering;
use super::choices::Cutoffs;
use super::code::{Var, Width};
use super::flow::Slot;
use super::interval::Interval;
use super::loops::Rounds;
use super::numbers::{Memory, Num};
use super::routine::Service;
use super::step::{Moving, Output};
use super::symbol::{Data, Sym};
use crate::ir::{Expr, Local, Move, Mover, OddsPart, Op, Stmt, each_stmt};
use crate::search::LOSING_COST;
use crate::value::Scalar;

const NATURAL: Interval = Interval::new(0, i64::MAX);
const POSITIVE: Interval = Interval::new(1, i64::MAX);

/// The variables of `eval::Draws`.
#[derive(Clone, Copy)]
pub struct Draws {
    ticket: Var,
    /// The digits of the ticket that no draw has taken, and those that one has.
    later: Var,
    earlier: Var,
    unit: Var,
    next: Var,
    weight: Var,
    total: Var,
}

impl<'p> Lowering<'_, 'p> {
    /// The moves of whoever has the turn.
    pub(super) fn each_move(&mut self, output: Output) {
        self.code.set(output.tried, 0.into());
        let Some(opponent) = &self.program.rules.opponent else { return self.moves_of(Mover::Walker, output) };
        let turn = self.scalar(self.read(Slot::Variable(opponent.turn)), Scalar::Int);
        let is_opponents = self.code.ne(turn, 0.into());
        self.branches(is_opponents, &mut |this, is_opponents| {
            if is_opponents {
                this.replies(output);
            } else {
                this.moves_of(Mover::Walker, output);
            }
            Sym::UNREACHED
        });
    }

    fn replies(&mut self, output: Output) {
        self.code.set(output.has_replied, Num::FALSE);
        self.moves_of(Mover::Opponent, output);
        let has_replied = self.code.get(output.has_replied, Interval::TRUTH);
        let must_pass = self.code.not(has_replied);
        self.when(must_pass, &mut |this| this.moves_of(Mover::PassingOpponent, output));
    }

    fn has_draws(&self, step: &Move) -> bool {
        let mut has_draws = false;
        for block in [&step.body[..], self.program.rules.arrival_after(step)] {
            each_stmt(block, &mut |stmt| has_draws |= matches!(stmt, Stmt::Draw(..)));
        }
        has_draws
    }

    /// Attempts a move once for each of its outcomes.
    pub(super) fn each_outcome(&mut self, moving: Moving<'p>, cutoffs: Cutoffs) {
        if !self.has_draws(moving.step) {
            return self.attempt(moving, cutoffs, None);
        }
        let ticket = self.code.var_from(0.into());
        self.repeat(std::ptr::from_ref(moving.step).cast(), Rounds::Any, &mut |this, exit| {
            let whole = this.code.get(ticket, NATURAL);
            let [later, earlier, next] = [whole, 0.into(), 0.into()].map(|first| this.code.var_from(first));
            let [unit, weight, total] = [1; 3].map(|first| this.code.var_from(Num::constant(first)));
            this.attempt(moving, Cutoffs::default(), Some(Draws { ticket, later, earlier, unit, next, weight, total }));
            let next = this.code.get(next, NATURAL);
            let is_last = this.code.eq(next, 0.into());
            this.arrive_if(is_last, exit, Sym::UNREACHED);
            this.code.set(ticket, next);
        });
    }

    /// From here on the move is possible. Every check keeps its branch, since failing now has an effect.
    pub(super) fn commit(&mut self) {
        let Some(attempt) = &mut self.attempt else { return };
        attempt.checks.clear();
        attempt.nesting = usize::MAX;
        if let Some(loses) = attempt.loses_if_refused {
            self.code.set(loses, Num::TRUE);
        }
    }

    pub(super) fn draw(&mut self, local: Local, range: &'p Expr) {
        let Some(draws) = self.attempt.as_ref().and_then(|attempt| attempt.draws) else { return drop(self.give_up()) };
        let numbers = self.value(range);
        let Data::Range(_, low, high) = self.present(numbers) else { return drop(self.give_up()) };
        let span = self.arithmetic(Op::Sub, high, low);
        let span = self.confined(span, Interval::new(0, crate::limits::COLLECTION_ITEMS as i64 - 1));
        let count = self.code.add(span, 1.into());
        let [later, earlier] = [draws.later, draws.earlier].map(|var| self.code.get(var, NATURAL));
        let unit = self.code.get(draws.unit, POSITIVE);
        let digit = self.remainder(later, count).within(Interval::new(0, span.bounds.high));
        let (later, next_unit) = (self.quotient(later, count), self.arithmetic(Op::Mul, unit, count));
        // Neither sum can pass `next_unit`.
        let worth = self.code.mul(digit, unit);
        let earlier = self.code.add(earlier, worth);
        let following = self.code.add(earlier, unit);
        let (has_more, otherwise) = (self.code.lt(digit, span), self.code.get(draws.next, NATURAL));
        let next = self.code.select(has_more, following, otherwise);
        for (var, value) in
            [(draws.later, later), (draws.earlier, earlier), (draws.unit, next_unit), (draws.next, next)]
        {
            self.code.set(var, value);
        }
        self.commit();
        let number = self.code.add(low, digit);
        self.bind(local, Sym::int(number));
    }

    pub(super) fn weigh(&mut self, part: OddsPart, factor: &'p Expr) {
        let Some(draws) = self.attempt.as_ref().and_then(|attempt| attempt.draws) else { return drop(self.give_up()) };
        let var = if part == OddsPart::Weight { draws.weight } else { draws.total };
        let factor = self.int(factor);
        let (factor, so_far) = (self.confined(factor, POSITIVE), self.code.get(var, POSITIVE));
        let product = self.arithmetic(Op::Mul, so_far, factor);
        self.code.set(var, product);
    }

    /// The items of an outcome's edge: its cost, and under chance its odds.
    pub(super) fn outcome_items(&mut self, cost: Num) -> Vec<Num> {
        if self.program.rules.chance.is_none() {
            return vec![cost];
        }
        let odds = match self.attempt.as_ref().and_then(|attempt| attempt.draws) {
            Some(draws) => [draws.weight, draws.total, draws.ticket].map(|var| self.code.get(var, NATURAL)),
            None => [1, 1, 0].map(Num::constant),
        };
        [cost].into_iter().chain(odds).collect()
    }

    /// Adds an edge from the state to itself that is marked as losing.
    pub(super) fn emit_loss(&mut self, output: Output) {
        let Some(origin) = self.origin.clone() else { return };
        let row = self.next_row(output, origin.words);
        if origin.words == 1 {
            let word = self.code.load(origin.address, 0.into(), Width::Word, Memory::Constant, Interval::ALL);
            self.code.store(row, 0.into(), Width::Word, word);
        } else {
            self.try_call(Service::CopyWords, &[row, origin.address, (origin.words as i64).into()]);
        }
        let items = self.outcome_items(LOSING_COST.into());
        self.finish_edge(output, &origin, &items, Num::TRUE);
    }
}

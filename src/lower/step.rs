//! The moves of a state, in the order declared. It follows `eval/step.rs`, which says what a move means.

use super::Lowering;
use super::checks::Check;
use super::choices::Cutoffs;
use super::code::{Label, Var, Width};
use super::draws::Draws;
use super::flow::Slot;
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::routine::{Exit, Filter, SPARE_EDGES, slot};
use super::statements::block_weight;
use super::symbol::{Data, Sym};
use super::unpack::{Source, Traversal};
use crate::ir::{Clock, Expr, Kind, Move, Mover, Op, Program};
use crate::value::Scalar;

/// A longer or costlier step is left to the interpreter.
pub const STEPS: Interval = Interval::new(0, 1 << 60);

/// Where the edges go.
#[derive(Clone, Copy)]
pub struct Output {
    pub filter: Filter,
    pub count: Var,
    pub pruned: Var,
    /// How many moves of the state have been tried.
    pub tried: Var,
    /// Whether a move of the opponent has been possible.
    pub has_replied: Var,
    pub full: Label,
}

impl Output {
    pub fn results(self) -> [(usize, Var); 2] {
        [(slot::OUT_COUNT, self.count), (slot::PRUNED, self.pruned)]
    }
}

/// One move with values for its parameters.
pub struct Attempt {
    pub output: Output,
    pub refused: Label,
    /// Where to go if the first step leaves the grid, when no later value of the parameter can come back.
    pub gone: Option<Label>,
    pub nesting: usize,
    pub checks: Vec<Check>,
    pub draws: Option<Draws>,
    /// Present if the search wants to know of losses, and the move can lose.
    pub loses_if_refused: Option<Var>,
}

/// The move and the table that decide how its edges are made.
#[derive(Clone, Copy)]
pub struct Moving<'p> {
    pub step: &'p Move,
    pub output: Output,
    /// For each parameter, about how many instructions one of its values takes.
    pub heaviness: usize,
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn expand(&mut self, filter: Filter) {
        let output = self.output(filter);
        let batch =
            Traversal { source: Source::Batch, exits: &[(output.full, Exit::Full)], results: &output.results() };
        self.each_state(batch, |this| this.each_move(output));
    }

    pub(super) fn output(&mut self, filter: Filter) -> Output {
        let [count, pruned] = [slot::OUT_COUNT, slot::PRUNED].map(|slot| self.var_from_slot(slot));
        let (tried, has_replied) = (self.code.var(), self.code.var());
        Output { filter, count, pruned, tried, has_replied, full: self.code.cold_label() }
    }

    pub(super) fn moves_of(&mut self, mover: Mover, output: Output) {
        let rules = &self.program.rules;
        for step in rules.moves.iter().filter(|step| step.mover == mover) {
            let heaviness = block_weight(&step.body) + block_weight(rules.arrival_after(step)) + 25;
            self.each_choice(Moving { step, output, heaviness }, 0, Cutoffs::default());
        }
    }

    pub(super) fn attempt(&mut self, moving: Moving<'p>, cutoffs: Cutoffs, draws: Option<Draws>) {
        let (frame, clocks) = (self.frame.clone(), self.clocks);
        self.make_room(moving.output);
        let refused = self.code.label();
        let is_walkers = moving.step.mover == Mover::Walker;
        let can_lose = (draws.is_some() || !is_walkers) && self.outline.has_outcomes;
        let loses_if_refused = can_lose.then(|| self.code.var_from(Num::FALSE));
        self.attempt = Some(Attempt {
            output: moving.output,
            refused,
            gone: cutoffs.off_grid,
            nesting: self.nesting,
            checks: vec![],
            draws,
            loses_if_refused,
        });
        self.bind(Program::ORIGIN, self.read(Slot::Pos));
        let one_for_the_walker = Num::constant(is_walkers.into());
        self.frame.insert(Slot::Takes, Sym::int(one_for_the_walker));
        self.frame.insert(Slot::HasCosts, Sym::truth(Num::FALSE));
        for item in 0..self.program.rules.cost_items.unwrap_or(1) {
            self.frame.insert(Slot::Costs(item), Sym::int(0.into()));
        }
        let mut body = &moving.step.body[..];
        if let Some(end) = cutoffs.refused {
            self.refuse_to(end);
            self.block(&body[..1]);
            self.refuse_to(refused);
            body = &body[1..];
        }
        self.block(body);
        let advances = self.advance_clocks(one_for_the_walker, refused);
        if is_walkers {
            self.skip_if_seen(advances);
        } else {
            self.commit();
            self.code.set(moving.output.has_replied, Num::TRUE);
        }
        self.block(self.program.rules.arrival_after(moving.step));
        if self.code.is_reached() {
            self.emit(advances);
            loses_if_refused.into_iter().for_each(|loses| self.code.set(loses, Num::FALSE));
        }
        self.code.place(refused);
        if let Some(loses) = loses_if_refused {
            self.frame = frame.clone();
            let has_lost = self.code.get(loses, Interval::TRUTH);
            self.when(has_lost, &mut |this| this.emit_loss(moving.output));
        }
        if moving.output.filter == Filter::Numbered {
            let tried = self.code.get(moving.output.tried, Interval::SMALL);
            let tried = self.code.add(tried, 1.into());
            self.code.set(moving.output.tried, tried);
        }
        (self.frame, self.clocks, self.attempt) = (frame, clocks, None);
    }

    fn refuse_to(&mut self, label: Label) {
        if let Some(attempt) = &mut self.attempt {
            attempt.refused = label;
        }
    }

    /// One test makes room for many edges, if no branch or loop comes between them.
    fn make_room(&mut self, output: Output) {
        if let Some(spare @ 1..) = &mut self.room_for_edges {
            *spare -= 1;
            return;
        }
        let count = self.code.get(output.count, Interval::SMALL);
        let capacity = self.read_slot(slot::OUT_CAPACITY, Memory::Header, Interval::SMALL);
        let most = self.code.sub(capacity, (SPARE_EDGES as i64).into());
        let is_full = self.code.lt(most, count);
        self.code.branch(is_full, true, output.full);
        self.room_for_edges = Some(SPARE_EDGES - 1);
    }

    /// As `require`, with a branch that is never taken back.
    pub(super) fn refuse_unless(&mut self, holds: Num) {
        let Some(attempt) = &self.attempt else { return drop(self.give_up()) };
        self.code.branch(holds, false, attempt.refused);
    }

    pub(super) fn require(&mut self, holds: Num) {
        let Some(attempt) = self.attempt.as_mut().filter(|attempt| attempt.nesting == self.nesting) else {
            return self.refuse_unless(holds);
        };
        let position = self.code.revocable_branch(holds, false, attempt.refused);
        attempt.checks.extend(position.map(|position| Check { position, holds }));
    }

    pub(super) fn move_to(&mut self, target: &'p Expr) {
        let target = self.value(target);
        let mut cell = self.cell(target);
        if self.program.wraps() {
            cell = self.wrapped(cell);
        }
        let Some(attempt) = &mut self.attempt else { return drop(self.give_up()) };
        let off_grid = attempt.gone.take().unwrap_or(attempt.refused);
        for axis in self.axes() {
            let is_inside = self.is_inside(cell[axis], axis);
            self.code.branch(is_inside, false, off_grid);
        }
        let cell = self.tagged(cell, true);
        self.frame.insert(Slot::Pos, Data::Cell(cell).into());
    }

    pub(super) fn set_costs(&mut self, cost: &'p Expr) {
        match (&cost.kind, self.program.rules.cost_items) {
            (_, None) => self.set_cost_items(&[cost]),
            (Kind::Op(Op::MakeList, items), _) => self.set_cost_items(&items.iter().collect::<Vec<_>>()),
            (Kind::If(parts), _) => {
                let condition = self.truth(&parts[0]);
                self.branches(condition, &mut |this, holds| {
                    this.set_costs(&parts[if holds { 1 } else { 2 }]);
                    Sym::UNREACHED
                });
            }
            (_, Some(count)) => {
                let list = self.value(cost);
                let list: Sym = self.present(list).into();
                let item = |item: usize| {
                    let operands = [list.clone(), Sym::int((item as i64).into())];
                    let value = self
                        .folded(Op::Index, &operands, &crate::ir::Type::Int)
                        .or_else(|| self.look_up(&list, &operands[1]));
                    self.scalar(value.unwrap_or(Sym::NONE), Scalar::Int)
                };
                let items = (0..count).map(item).collect();
                self.store_costs(items);
            }
        }
    }

    fn set_cost_items(&mut self, items: &[&'p Expr]) {
        let items = items.iter().map(|item| self.int(item)).collect();
        self.store_costs(items);
    }

    fn store_costs(&mut self, items: Vec<Num>) {
        // A list is below zero if its first item that is not 0 is.
        let mut are_earlier_zero = Num::TRUE;
        for (place, item) in items.into_iter().enumerate() {
            let item = self.confined(item, if place == 0 { STEPS } else { Interval::new(-STEPS.high, STEPS.high) });
            let is_negative = self.code.lt(item, 0.into());
            let is_below_zero = self.code.and(are_earlier_zero, is_negative);
            self.bail_if(is_below_zero);
            let is_zero = self.code.eq(item, 0.into());
            are_earlier_zero = self.code.and(are_earlier_zero, is_zero);
            self.frame.insert(Slot::Costs(place), Sym::int(item));
        }
        self.frame.insert(Slot::HasCosts, Sym::truth(Num::TRUE));
    }

    /// Returns what the step adds to each clock.
    fn advance_clocks(&mut self, moves: Num, refused: Label) -> [Num; 3] {
        let takes = self.read_number_in(Slot::Takes);
        let costs = self.code.select(self.read_number_in(Slot::HasCosts), self.read_number_in(Slot::Costs(0)), takes);
        let advances = [takes, costs, moves];
        for (clock, advance) in advances.into_iter().enumerate() {
            self.clocks[clock] = self.arithmetic(Op::Add, self.clocks[clock], advance);
        }
        if let Some(latest) = self.latest() {
            let is_in_time = self.code.le(self.clocks[Clock::Time as usize], latest);
            self.code.branch(is_in_time, false, refused);
            let time = &mut self.clocks[Clock::Time as usize];
            *time = time.within(Interval::new(i64::MIN, latest.bounds.high));
        }
        advances
    }

    pub(super) fn latest(&mut self) -> Option<Num> {
        if self.latest.is_none() {
            let has_latest = self.outline.has_latest;
            self.latest = Some(has_latest.then(|| self.given_of_search(|search| search.query.latest.unwrap_or(0))));
        }
        self.latest.flatten()
    }

    /// `no revisits`.
    pub(super) fn visit(&mut self, from: &'p Expr) {
        let Some(trail) = self.origin.as_ref().and_then(|origin| origin.trail) else { return };
        let (from, pos) = (self.value(from), self.read(Slot::Pos));
        let stays = self.are_equal(&from, &pos).unwrap_or(Num::FALSE);
        let pos = self.cell(pos);
        let index = self.locate(pos).index;
        let place = self.code.shift_right(index, 6.into());
        let place = self.code.add(place, (trail as i64).into());
        let place = if self.origin.as_ref().is_some_and(|origin| origin.words == trail + 1) {
            (trail as i64).into()
        } else {
            place
        };
        let word = self.row_word(place);
        let shifted = self.code.shift_right(word, index);
        let was_here = self.code.and(shifted, 1.into());
        let is_new = self.code.not(was_here);
        let may_enter = self.code.or(stays, is_new);
        self.require(may_enter);
        let (word, row) = (self.with_bit(word, index, true, Num::TRUE), self.own_row());
        self.code.store(row, place, Width::Word, word);
    }
}

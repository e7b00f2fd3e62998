//! The moves of a state, in the order declared. It follows `eval/step.rs`, which says what a move means.

use super::Lowering;
use super::code::{Inst, Label, Var, Width};
use super::flow::Slot;
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::packed::Storage;
use super::probes::identity;
use super::routine::{Exit, Filter, SPARE_EDGES, Service, slot};
use super::statements::block_weight;
use super::symbol::{Data, Sym};
use super::unpack::{Bits, KeptClock, Origin, Source, Traversal, Variable};
use crate::graph::MOST_SMALL_COST;
use crate::ir::{Clock, Expr, Kind, Local, Move, Op, Place, Program, Stmt};
use crate::value::Scalar;

/// A longer or costlier step is left to the interpreter.
pub const STEPS: Interval = Interval::new(0, 1 << 60);
/// A check is made with no branch if at most this many instructions follow it.
const MOST_AFTER_A_CHECK: usize = 40;
/// A state of more words is copied by a call.
const MOST_WORDS_COPIED_INLINE: usize = 12;

/// Where the edges go.
#[derive(Clone, Copy)]
pub struct Output {
    filter: Filter,
    pub count: Var,
    pruned: Var,
    pub full: Label,
}

impl Output {
    pub fn results(self) -> [(usize, Var); 2] {
        [(slot::OUT_COUNT, self.count), (slot::PRUNED, self.pruned)]
    }
}

/// One move with values for its parameters.
pub struct Attempt {
    output: Output,
    refused: Label,
    /// Where to go if the first step leaves the grid, when no later value of the parameter can come back.
    gone: Option<Label>,
    nesting: usize,
    /// The checks that every path so far has made, each with the position of its branch.
    checks: Vec<(usize, Num)>,
}

/// The move and the table that decide how its edges are made.
#[derive(Clone, Copy)]
struct Moving<'p> {
    step: &'p Move,
    output: Output,
    /// For each parameter, about how many instructions one of its values takes.
    heaviness: usize,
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
        Output { filter, count, pruned, full: self.code.cold_label() }
    }

    pub(super) fn each_move(&mut self, output: Output) {
        let rules = &self.program.rules;
        for step in &rules.moves {
            let heaviness = block_weight(&step.body) + block_weight(&rules.arrival) + 25;
            self.each_choice(Moving { step, output, heaviness }, 0, None);
        }
    }

    fn each_choice(&mut self, moving: Moving<'p>, bound: usize, gone: Option<Label>) {
        let Some((local, over)) = moving.step.parameters.get(bound) else { return self.attempt(moving, gone) };
        let later = moving.step.parameters.len() - bound - 1;
        let heaviness = moving.heaviness * if later > 0 { 2 } else { 1 };
        let end = self.code.label();
        let is_ray = later == 0 && !self.program.wraps() && is_ray(moving.step, *local);
        let mut choose = |this: &mut Self, member: Sym| {
            let recedes = is_ray && matches!(member.data, Data::Scalar(_, steps) if steps.bounds.low >= 0);
            this.bind(*local, member);
            this.each_choice(moving, bound + 1, recedes.then_some(end));
        };
        let frame = self.frame.clone();
        match self.jump_targets(moving.step, over) {
            Some(targets) => self.each_new_jump(targets, over, heaviness, &mut choose),
            None => self.each(over, heaviness, &mut choose),
        }
        self.code.place(end);
        if is_ray {
            self.end_stretch();
        }
        self.frame = frame;
    }

    /// For a move that lands where its parameter says, the look-up that gives the places. Many states may share those.
    fn jump_targets(&mut self, step: &'p Move, over: &'p Expr) -> Option<&'p Expr> {
        let ([(parameter, _)], Some(Stmt::Assign(Place::Pos, target, _))) = (&step.parameters[..], step.body.first())
        else {
            return None;
        };
        let origin = self.origin.as_ref()?;
        let is_narrow = origin.words == 1 && origin.cost.len() == 1;
        let targets = if let Kind::Else(parts) = &over.kind { &parts[0] } else { over };
        let is_shared = matches!(targets.op(), Some((Op::Index, [map, ..])) if map.is_fixed());
        let is_jump = matches!(target.kind, Kind::Local(local) if local == *parameter);
        (is_narrow
            && is_jump
            && is_shared
            && self.assumed_of_search(|search| search.model.wants_least_only.into()) == 1)
            .then_some(targets)
    }

    /// Trying the same jumps again, for no less and with the rest of the state the same, can find nothing new.
    fn each_new_jump(
        &mut self,
        targets: &'p Expr,
        over: &'p Expr,
        heaviness: usize,
        choose: super::members::Visit<Self>,
    ) {
        let (Some(origin), found) = (self.origin.clone(), self.value(targets)) else { return };
        let mut is_new = Num::TRUE;
        if let (Data::Object(object), Some(pos)) = (&found.data, origin.pos)
            && object.is_constant
        {
            let rest = self.repacked(&origin, 0, &pos.map(|bits| (bits, Num::constant(0))));
            let move_and_targets = self.code.add(object.address, ((self.inputs.reserve(1) as i64) << 48).into());
            let tried = self.branches(found.is_none, &mut |this, is_none| {
                let arguments = [move_and_targets, rest, origin.cost[0]];
                Sym::truth(if is_none {
                    Num::TRUE
                } else {
                    this.try_call(Service::IsNewJump, &arguments).within(Interval::TRUTH)
                })
            });
            is_new = self.scalar(tried, Scalar::Bool);
        }
        self.when(is_new, &mut |this| this.each(over, heaviness, choose));
    }

    fn attempt(&mut self, moving: Moving<'p>, gone: Option<Label>) {
        let (frame, clocks) = (self.frame.clone(), self.clocks);
        self.make_room(moving.output);
        let refused = self.code.label();
        self.attempt = Some(Attempt { output: moving.output, refused, gone, nesting: self.nesting, checks: vec![] });
        self.bind(Program::ORIGIN, self.read(Slot::Pos));
        self.frame.insert(Slot::Takes, Sym::int(1.into()));
        self.frame.insert(Slot::HasCosts, Sym::truth(Num::FALSE));
        for item in 0..self.program.rules.cost_items.unwrap_or(1) {
            self.frame.insert(Slot::Costs(item), Sym::int(0.into()));
        }
        self.block(&moving.step.body);
        let advances = self.advance_clocks(refused);
        self.block(&self.program.rules.arrival);
        if self.code.is_reached() {
            self.emit(advances);
        }
        self.code.place(refused);
        (self.frame, self.clocks, self.attempt) = (frame, clocks, None);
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

    pub(super) fn require(&mut self, holds: Num) {
        let Some(attempt) = &mut self.attempt else { return drop(self.give_up()) };
        self.code.branch(holds, false, attempt.refused);
        if attempt.nesting == self.nesting && holds.known().is_none() {
            attempt.checks.push((self.code.len() - 1, holds));
        }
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
    fn advance_clocks(&mut self, refused: Label) -> [Num; 3] {
        let takes = self.read_number_in(Slot::Takes);
        let costs = self.code.select(self.read_number_in(Slot::HasCosts), self.read_number_in(Slot::Costs(0)), takes);
        let advances = [takes, costs, 1.into()];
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

    fn latest(&mut self) -> Option<Num> {
        if self.latest.is_none() {
            let has_latest = self.assumed_of_search(|search| search.query.latest.is_some().into()) == 1;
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

    fn next_row(&mut self, output: Output, words: usize) -> Num {
        let count = self.code.get(output.count, Interval::SMALL);
        let states = self.read_slot(slot::OUT_STATES, Memory::Header, Interval::ALL);
        let first_word = self.code.mul(count, (words as i64).into());
        self.code.word_address(states, first_word)
    }

    /// The address of words that the move may change: those of the next edge, which begin as a copy of the state's.
    pub(super) fn own_row(&mut self) -> Num {
        let (Some(attempt), Some(origin)) = (&self.attempt, &self.origin) else { return Num::FALSE };
        let (output, from, words) = (attempt.output, origin.address, origin.words);
        self.when(self.read_number_in(Slot::IsRowShared), &mut |this| {
            let row = this.next_row(output, words);
            if words > MOST_WORDS_COPIED_INLINE {
                this.try_call(Service::CopyWords, &[row, from, (words as i64).into()]);
            } else {
                for place in (0..words as i64).map(Num::constant) {
                    let word = this.code.load(from, place, Width::Word, Memory::Constant, Interval::ALL);
                    this.code.store(row, place, Width::Word, word);
                }
            }
            this.frame.insert(Slot::Row, Sym::int(row));
            this.frame.insert(Slot::IsRowShared, Sym::truth(Num::FALSE));
        });
        self.read_number_in(Slot::Row)
    }

    /// Takes back the branches of the last checks, if what follows them is short and safe. Returns whether all held.
    fn checks_without_branches(&mut self) -> Num {
        let Some(attempt) = &mut self.attempt else { return Num::TRUE };
        let mut all_hold = Num::TRUE;
        let is_harmless = |inst: &Inst| {
            !matches!(inst, Inst::Call(..)) && inst.target() != Some(self.bail) && inst.target() != Some(self.tired)
        };
        let mut taken_back = Vec::new();
        while let Some((position, holds)) = attempt.checks.pop() {
            let after = self.code.since(position + 1);
            let length =
                after.iter().filter(|inst| !matches!(inst, Inst::Nothing | Inst::Set(..) | Inst::Place(_))).count();
            if length > MOST_AFTER_A_CHECK || !after.iter().all(is_harmless) {
                break;
            }
            taken_back.push((position, holds));
        }
        for (position, holds) in taken_back {
            self.code.replace(position, Inst::Nothing);
            all_hold = self.code.and(all_hold, holds);
        }
        all_hold
    }

    /// A word of the state, with new codes for some of its bits.
    fn repacked(&mut self, origin: &Origin, place: usize, codes: &[(Bits, Num)]) -> Num {
        let mut word =
            self.code.load(origin.address, (place as i64).into(), Width::Word, Memory::Constant, Interval::ALL);
        // Changes that every move makes alike come first, so that their sum is shared.
        for &(bits, code) in codes.iter().filter(|(bits, _)| bits.word == place) {
            let change = self.code.sub(code, bits.code);
            let change = self.code.shift_left(change, bits.shift);
            word = self.code.add(word, change);
        }
        word
    }

    fn folded_clock(&mut self, clock: KeptClock, advance: Num) -> Num {
        let reading = self.arithmetic(Op::Add, clock.bits.code, advance);
        let Some((start, length)) = clock.period else { return reading };
        let end = self.code.add(start, length);
        let is_past = self.code.le(end, reading);
        if advance.bounds.high <= 1 {
            return self.code.select(is_past, start, reading);
        }
        let since = self.code.sub(reading, start);
        let since = self.code.max(since, 0.into());
        let phase = self.remainder(since, length);
        let folded = self.code.add(start, phase);
        self.code.select(is_past, folded, reading)
    }

    /// The new code of each part of the state that is not in whole words. `is_made` is whether the move is possible.
    fn codes(&mut self, origin: &Origin, advances: [Num; 3], is_made: Num) -> Vec<(Bits, Num)> {
        let mut codes = Vec::new();
        for (clock, advance) in origin.clocks.iter().zip(advances) {
            if let Some(clock) = *clock {
                codes.push((clock.bits, self.folded_clock(clock, advance)));
            }
        }
        for (index, variable) in origin.variables.iter().enumerate() {
            let now = self.read(Slot::Variable(index));
            match variable {
                Variable::Single(single) if now != single.value => {
                    let found = self.encoded(&single.codes, &now);
                    let is_outside = self.code.select(found.is_inside, Num::FALSE, is_made);
                    self.bail_if(is_outside);
                    codes.push((single.bits, found.index));
                }
                Variable::Packed(packed) => {
                    let has_stray = self.has_stray(packed);
                    let is_outside = self.code.and(has_stray, is_made);
                    self.bail_if(is_outside);
                    if let Storage::Register(bits) = packed.storage {
                        codes.push((bits, self.read_number_in(Slot::Variable(index))));
                    }
                }
                _ => {}
            }
        }
        if let (Some(pos), Data::Cell(cell)) = (origin.pos, self.read(Slot::Pos).data) {
            codes.extend(pos.into_iter().zip(cell));
        }
        codes
    }

    /// Adds the edge of the move that has just been made, unless a hint or the visited table drops it.
    fn emit(&mut self, advances: [Num; 3]) {
        let (Some(origin), Some(search), Some(attempt)) = (self.origin.clone(), self.case.search, &self.attempt) else {
            return;
        };
        let (output, refused) = (attempt.output, attempt.refused);
        let prunes_when = self.assumed_of_search(|search| search.model.prunes_when.into()) == 1;
        let is_made = if prunes_when { Num::TRUE } else { self.checks_without_branches() };
        let codes = self.codes(&origin, advances, is_made);
        if prunes_when {
            let conditions: Vec<&Expr> = self.program.hints.prune_when.iter().collect();
            let is_kept = self.are_all(false, &conditions);
            let (pruned, is_cut) = (self.code.get(output.pruned, Interval::SMALL), self.code.not(is_kept));
            let pruned = self.code.add(pruned, is_cut);
            self.code.set(output.pruned, pruned);
            self.code.branch(is_kept, false, refused);
        }
        self.assumed_of_search(|search| {
            search.model.ranks.iter().fold(0, |all: i64, rank| all.rotate_left(7) ^ identity(Some(&rank.measure)))
        });
        let mut words: Vec<(usize, Num)> = Vec::new();
        for (place, rank) in (origin.words - search.model.ranks.len()..).zip(&search.model.ranks) {
            let measure = self.int(&rank.measure);
            words.push((place, if rank.more_is_better { self.code.xor(measure, (-1).into()) } else { measure }));
        }
        let totals = self.totals(&origin, advances);
        let has_whole_words = origin.trail.is_some()
            || origin.variables.iter().any(|variable| matches!(variable, Variable::Packed(packed) if matches!(packed.storage, Storage::Words { .. })));
        for place in 0..origin.words - search.model.ranks.len() {
            if !has_whole_words || codes.iter().any(|(bits, _)| bits.word == place) {
                words.push((place, self.repacked(&origin, place, &codes)));
            }
        }
        let key =
            words.iter().find(|(place, _)| *place == 0).map_or_else(|| self.row_word(0.into()), |&(_, word)| word);
        let is_kept = match output.filter {
            Filter::None => is_made,
            // The rank is the first of the words.
            Filter::Ranks => self.is_better_ranked(key, words[0].1, is_made),
            filter => self.is_unseen(filter, key, totals[0], is_made),
        };
        let row = if has_whole_words { self.own_row() } else { self.next_row(output, origin.words) };
        for (place, word) in words {
            self.code.store(row, (place as i64).into(), Width::Word, word);
        }
        self.finish_edge(output, &origin, &totals, is_kept);
    }

    fn totals(&mut self, origin: &Origin, advances: [Num; 3]) -> Vec<Num> {
        let measure = self.assumed_of_search(|search| search.model.measure.map_or(-1, |clock| clock as i64));
        let mut steps = vec![usize::try_from(measure).map_or(0.into(), |clock| advances[clock])];
        steps.extend((1..origin.cost.len()).map(|item| self.read_number_in(Slot::Costs(item))));
        origin.cost.iter().zip(steps).map(|(&so_far, step)| self.code.add(so_far, step)).collect()
    }

    fn finish_edge(&mut self, output: Output, origin: &Origin, totals: &[Num], is_kept: Num) {
        let count = self.code.get(output.count, Interval::SMALL);
        let [costs, sources] =
            [slot::OUT_COSTS, slot::OUT_SOURCES].map(|slot| self.read_slot(slot, Memory::Header, Interval::ALL));
        let first_item = self.code.mul(count, (totals.len() as i64).into());
        for (item, &total) in (0..).zip(totals) {
            let place = self.code.add(first_item, Num::constant(item));
            self.code.store(costs, place, Width::Word, total);
        }
        // A search that wants only costs asks no edge that the visited table lets through where it came from.
        if output.filter == Filter::None || self.assumed_of_search(|search| search.model.wants_least_only.into()) == 0 {
            self.code.store(sources, count, Width::Half, origin.number);
        }
        let count = self.code.add(count, is_kept);
        self.code.set(output.count, count);
    }

    /// Tests a state of one word against the visited table, and marks it there, all without a branch.
    fn is_unseen(&mut self, filter: Filter, state: Num, total: Num, is_made: Num) -> Num {
        let (table, state) = self.in_visited(state);
        if filter == Filter::Unmarked {
            let is_marked = self.bit(table, state, Memory::Mutable);
            return self.code.select(is_marked, Num::FALSE, is_made);
        }
        if filter == Filter::Bits {
            let place = self.code.shift_right(state, 6.into());
            let before = self.code.load(table, place, Width::Word, Memory::Mutable, Interval::ALL);
            let after = self.with_bit(before, state, true, is_made);
            self.code.store(table, place, Width::Word, after);
            return self.code.ne(before, after);
        }
        let (width, offer) = if filter == Filter::SmallCosts {
            let total = self.confined(total, Interval::new(0, MOST_SMALL_COST));
            (Width::Short, self.code.sub(i64::from(u16::MAX).into(), total))
        } else {
            (Width::Word, self.code.xor(total, (-1).into()))
        };
        let mark = self.code.load(table, state, width, Memory::Mutable, Interval::ALL);
        let is_better = self.code.raw(super::code::Binary::Below, mark, offer, Interval::TRUTH);
        let is_kept = self.code.and(is_better, is_made);
        let mark = self.code.select(is_kept, offer, mark);
        self.code.store(table, state, width, mark);
        is_kept
    }

    fn is_better_ranked(&mut self, key: Num, rank: Num, is_made: Num) -> Num {
        let rank = self.confined(rank, Interval::new(i64::MIN, i64::MAX - 1));
        let offer = self.code.xor(rank, i64::MAX.into());
        let (table, key) = self.in_visited(key);
        let mark = self.code.load(table, key, Width::Word, Memory::Mutable, Interval::ALL);
        let [is_kept, is_dominated] = [(mark, offer), (offer, mark)].map(|(worse, better)| {
            let is_worse = self.code.raw(super::code::Binary::Below, worse, better, Interval::TRUTH);
            self.code.and(is_worse, is_made)
        });
        let mark = self.code.select(is_kept, offer, mark);
        self.code.store(table, key, Width::Word, mark);
        let dominated = self.read_slot(slot::DOMINATED, Memory::Mutable, Interval::ALL);
        let dominated = self.code.add(dominated, is_dominated);
        self.write_slot(slot::DOMINATED, dominated);
        is_kept
    }

    /// The visited table, and a state's place in it. Only words that were made up could lie outside.
    pub(super) fn in_visited(&mut self, state: Num) -> (Num, Num) {
        let mask = self.read_slot(slot::VISITED_MASK, Memory::Header, Interval::SMALL);
        (self.read_slot(slot::VISITED, Memory::Header, Interval::ALL), self.code.and(state, mask))
    }
}

/// Whether the move begins with `pos += d * steps`. Once that has left the grid, more steps cannot come back.
fn is_ray(step: &Move, steps: Local) -> bool {
    let is_ascending = matches!(step.parameters.last(), Some((_, over)) if matches!(over.ty, crate::ir::Type::Set(_)));
    let Some(Stmt::Assign(Place::Pos, target, _)) = step.body.first() else { return false };
    let Some((Op::Add | Op::Sub, [Expr { kind: Kind::Pos, .. }, offset])) = target.op() else { return false };
    let Some((Op::Mul, [a, b])) = offset.op() else { return false };
    let is_scaled = |way: &Expr, factor: &Expr| {
        matches!(factor.kind, Kind::Local(local) if local == steps) && !way.free.contains(&steps)
    };
    is_ascending && (is_scaled(a, b) || is_scaled(b, a))
}

//! The loop over a batch of states, and the reading of each state's words.

use std::rc::Rc;

use super::Lowering;
use super::code::{Label, Var, Width};
use super::domains::Codes;
use super::flow::Slot;
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::outline::Kept;
use super::packed::Packed;
use super::routine::{Exit, Searched, slot};
use super::symbol::{Data, Sym};
use crate::ir::{Clock, VariableForm};
use crate::kernel::Period;
use crate::layout::{self, Layout};

/// A cost so far is handled only within these bounds, so that adding a step to it cannot overflow.
const TOTALS: Interval = Interval::new(-(1 << 61), 1 << 61);

/// Some bits of a state, and what they held when it was unpacked.
#[derive(Clone, Copy)]
pub struct Bits {
    pub word: usize,
    pub shift: Num,
    pub code: Num,
}

pub struct Single {
    pub bits: Bits,
    pub codes: Codes,
    pub value: Sym,
}

#[derive(Clone)]
pub enum Variable {
    Single(Rc<Single>),
    Packed(Rc<Packed>),
}

#[derive(Clone, Copy)]
pub struct KeptClock {
    pub bits: Bits,
    /// The start and the length of its period; `None` if it is kept whole.
    pub period: Option<(Num, Num)>,
}

/// The state that is being expanded or probed.
#[derive(Clone)]
pub struct Origin {
    /// Its place in the batch.
    pub number: Num,
    pub address: Num,
    pub words: usize,
    pub cost: Vec<Num>,
    pub pos: Option<[Bits; 3]>,
    /// `None` for a clock of which nothing is kept.
    pub clocks: [Option<KeptClock>; 3],
    pub variables: Vec<Variable>,
    /// The first word of the trail.
    pub trail: Option<usize>,
}

#[derive(Clone, Copy, Default)]
pub enum Source {
    /// From `NEXT` up to `COUNT`.
    #[default]
    Batch,
    /// Likewise, but not past the end of a queue that grows meanwhile.
    Queue(Var),
    /// Always the top, until `COUNT` states have been expanded.
    Stack { height: Var, expanded: Var },
}

/// How a routine goes through its states.
#[derive(Default)]
pub struct Traversal<'t> {
    pub source: Source,
    /// Further labels at which it stops.
    pub exits: &'t [(Label, Exit)],
    /// What it leaves in the environment.
    pub results: &'t [(usize, Var)],
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn var_from_slot(&mut self, slot: usize) -> Var {
        let first = self.read_slot(slot, Memory::Mutable, Interval::SMALL);
        self.code.var_from(first)
    }

    /// Lowers `body` for each state of the batch.
    pub(super) fn each_state(&mut self, traversal: Traversal, body: impl FnOnce(&mut Self)) {
        let Traversal { source, exits, results } = traversal;
        let next = self.var_from_slot(slot::NEXT);
        let count = self.read_slot(slot::COUNT, Memory::Header, Interval::SMALL);
        let (head, done) = (self.code.label(), self.code.label());
        self.code.place(head);
        self.code.begin_unpacking();
        let number = match source {
            Source::Batch => self.get_below(next, count, done),
            Source::Queue(end) => {
                let (number, end) = (self.get_below(next, count, done), self.code.get(end, Interval::SMALL));
                let is_there = self.code.lt(number, end);
                self.code.branch(is_there, false, done);
                number
            }
            Source::Stack { height, expanded } => {
                self.get_below(expanded, count, done);
                let height = self.code.get(height, Interval::SMALL);
                self.code.branch(height, false, done);
                let top = self.code.sub(height, 1.into()).within(Interval::SMALL);
                self.code.set(next, top);
                top
            }
        };
        self.origin = Some(self.unpack(number));
        self.code.end_unpacking();
        self.with_temporaries(|this| {
            body(this);
            true
        });
        // Every state and every edge waits for the count of those before it, so these get registers unless a loop has
        // more need of them.
        let is_lasting = |slot: usize| ![slot::NEXT, slot::OUT_COUNT].contains(&slot) || self.loops_lowered > 0;
        for &(slot, var) in results.iter().chain(&[(slot::NEXT, next), (slot::FUEL, self.fuel)]) {
            if is_lasting(slot) {
                self.code.make_lasting(var);
            }
        }
        let number = self.code.get(next, Interval::SMALL);
        let following = self.code.add(number, 1.into());
        self.code.set(next, following);
        self.code.repeat(head);
        for &(label, exit) in
            [(done, Exit::Done), (self.bail, Exit::Bailed), (self.tired, Exit::Tired)].iter().chain(exits)
        {
            self.code.place(label);
            let stopped_at = self.code.get(next, Interval::SMALL);
            self.write_slot(slot::NEXT, stopped_at);
            if self.has_loops {
                let fuel = self.code.get(self.fuel, Interval::ALL);
                self.write_slot(slot::FUEL, fuel);
            }
            for &(slot, var) in results {
                let value = self.code.get(var, Interval::SMALL);
                self.write_slot(slot, value);
            }
            self.exit(exit);
        }
    }

    fn get_below(&mut self, var: Var, limit: Num, otherwise: Label) -> Num {
        let number = self.code.get(var, Interval::SMALL);
        let is_below = self.code.lt(number, limit);
        self.code.branch(is_below, false, otherwise);
        number
    }

    pub(super) fn place_of_origin(&self) -> Num {
        self.origin.as_ref().map_or(Num::FALSE, |origin| origin.number)
    }

    fn unpack(&mut self, number: Num) -> Origin {
        let (words, cost_items) = (self.outline.words as i64, self.outline.cost_items as i64);
        let [states, costs] =
            [slot::STATES, slot::COSTS].map(|slot| self.read_slot(slot, Memory::Header, Interval::ALL));
        let first_word = self.code.mul(number, words.into());
        let address = self.code.word_address(states, first_word);
        let first_item = self.code.mul(number, cost_items.into());
        let mut cost = Vec::new();
        for item in 0..cost_items {
            let place = self.code.add(first_item, item.into());
            let total = self.code.load(costs, place, Width::Word, Memory::Constant, Interval::ALL);
            cost.push(self.confined(total, if item == 0 { Interval::new(0, TOTALS.high) } else { TOTALS }));
        }
        self.frame.insert(Slot::Row, Sym::int(address));
        self.frame.insert(Slot::IsRowShared, Sym::truth(Num::TRUE));
        let pos = self.program.rules.start.is_some().then(|| self.unpack_pos(address));
        // What dominance compares is laid out last.
        self.is_layout_known &= self.program.hints.ranks.is_empty();
        let clocks = Clock::ALL.map(|clock| self.unpack_clock(clock, address, cost[0]));
        let variables =
            (0..self.program.rules.variables.len()).map(|index| self.unpack_variable(index, address)).collect();
        Origin { number, address, words: words as usize, cost, pos, clocks, variables, trail: self.outline.trail }
    }

    /// A number of the layout, which is compiled in if it is likely to be the same in every case.
    pub(super) fn of_layout(
        &mut self,
        is_known: bool,
        of: impl Fn(&Layout) -> i64 + Copy + Send + Sync + 'static,
    ) -> Num {
        match is_known {
            true => self.assumed_of_search(move |search| of(search.layout)).into(),
            false => self.given_of_search(move |search| of(search.layout)),
        }
    }

    /// The parts of a state must be taken in the order in which they are laid out.
    pub(super) fn bits(
        &mut self,
        address: Num,
        is_size_known: bool,
        of: impl Fn(&Layout) -> layout::Slot + Copy + Send + Sync + 'static,
    ) -> Bits {
        let word = match self.outline.words {
            1 => 0,
            _ => self.assumed_of_search(move |search| of(search.layout).word as i64),
        };
        let is_lowest =
            self.case.search.is_some_and(|search| of(search.layout).shift == 0 && of(search.layout).bits > 0);
        let shift =
            self.of_layout(self.is_layout_known || is_lowest && is_size_known, move |layout| of(layout).shift.into());
        let mask = self.of_layout(is_size_known, move |layout| of(layout).mask() as i64);
        self.is_layout_known &= is_size_known;
        let whole = self.code.load(address, word.into(), Width::Word, Memory::Constant, Interval::ALL);
        let shifted = self.code.shift_right(whole, shift);
        Bits { word: word as usize, shift, code: self.code.and(shifted, mask) }
    }

    /// An engine from outside could hand over any words.
    pub(super) fn check_state(&mut self, is_sound: Num) {
        if !self.is_whole_search {
            self.bail_unless(is_sound);
        }
    }

    fn unpack_pos(&mut self, address: Num) -> [Bits; 3] {
        let nothing = Bits { word: 0, shift: 0.into(), code: 0.into() };
        let mut pos = [nothing; 3];
        for axis in self.axes().rev() {
            let is_size_known = self.sides()[axis].known().is_some();
            pos[axis] = self.bits(address, is_size_known, move |layout| layout.pos[axis]);
            let is_inside = self.is_inside(pos[axis].code, axis);
            self.check_state(is_inside);
        }
        let cell = self.tagged(pos.map(|bits| bits.code), true);
        self.frame.insert(Slot::Pos, Data::Cell(cell).into());
        pos
    }

    fn unpack_clock(&mut self, clock: Clock, address: Num, spent: Num) -> Option<KeptClock> {
        let keep = move |search: Searched| search.layout.keeps[clock as usize];
        let Kept { is_carried, is_whole, is_dropped, has_start } = self.outline.clocks[clock as usize];
        self.clocks[clock as usize] = if is_carried { spent } else { 0.into() };
        if is_dropped {
            return None;
        }
        let bits = self.bits(address, false, move |layout| layout.clocks[clock as usize]);
        if !is_carried {
            self.clocks[clock as usize] = bits.code;
        }
        if is_whole {
            return Some(KeptClock { bits, period: None });
        }
        let period = move |search: Searched| keep(search).period.unwrap_or(Period::NONE);
        let start = if has_start { self.given_of_search(move |search| period(search).start) } else { 0.into() };
        Some(KeptClock { bits, period: Some((start, self.given_of_search(move |search| period(search).length))) })
    }

    fn unpack_variable(&mut self, index: usize, address: Num) -> Variable {
        let declared = &self.program.rules.variables[index];
        let codes = self.domain_codes(index);
        if !matches!(declared.form, VariableForm::Single) {
            return Variable::Packed(Rc::new(self.unpack_packed(index, address, codes)));
        }
        let bits =
            self.bits(address, self.known(&codes.set).is_some(), move |layout| layout.variables[index].chunks[0]);
        let value = self.decoded(&codes, bits.code);
        self.frame.insert(Slot::Variable(index), value.clone());
        Variable::Single(Rc::new(Single { bits, codes, value }))
    }
}

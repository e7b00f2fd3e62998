//! Branches and loops, and the merging of what their paths have changed.

use std::collections::BTreeMap;

use super::builder::Mark;
use super::code::{Inst, Label, Var};
use super::interval::Interval;
use super::numbers::Num;
use super::repr::{Form, Repr};
use super::symbol::{Data, Sym};
use super::{Lowering, Site};
use crate::ir::Local;
use crate::value::Scalar;

/// Something that code can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Pos,
    /// A single value, or the bits of a set or a table that fits one word.
    Variable(usize),
    /// The one item of a table that is outside its domain for now, or -1; and its value.
    StrayItem(usize),
    StrayValue(usize),
    /// Where the state's other words are, and whether that is still the state which is being expanded.
    Row,
    IsRowShared,
    Takes,
    /// An item of the cost, and whether a `costs` has set them.
    Costs(usize),
    HasCosts,
    Local(Local),
    /// Whether nothing else refers to the local's object, so that it can be changed in place.
    Owned(Local),
    Temporary(usize),
}

type Frame = BTreeMap<Slot, Sym>;

/// A place where paths meet, each with a value.
pub struct Join {
    arrivals: Vec<Arrival>,
}

struct Arrival {
    label: Label,
    position: usize,
    frame: Frame,
    value: Sym,
}

/// The variables that carry a value from several paths to one.
struct Carrier {
    repr: Repr,
    is_none: Var,
    parts: [Var; 3],
}

/// An operation is worked out on both sides of a condition if neither side has more instructions than this.
const MOST_SPECULATED: usize = 12;
/// Heavier work is not even tried without a branch.
pub const MOST_SPECULATED_WEIGHT: usize = 12;
const MOST_TRIES: usize = 12;

impl Lowering<'_, '_> {
    pub(super) fn read(&self, slot: Slot) -> Sym {
        self.frame.get(&slot).cloned().unwrap_or(Sym::UNREACHED)
    }

    /// For the slots that the compiler keeps for itself, which are always numbers.
    pub(super) fn read_number_in(&self, slot: Slot) -> Num {
        if let Data::Scalar(_, number) = self.read(slot).data { number } else { Num::FALSE }
    }

    /// Gives `work` a new slot, and returns what it leaves there.
    pub(super) fn accumulate(&mut self, first: Sym, work: impl FnOnce(&mut Self, Slot)) -> Sym {
        self.temporaries += 1;
        let slot = Slot::Temporary(self.temporaries);
        self.frame.insert(slot, first);
        work(self, slot);
        self.temporaries -= 1;
        self.frame.remove(&slot).unwrap_or(Sym::UNREACHED)
    }

    /// Notes that the code from here on is not reached by just the paths that reached the code before it.
    pub(super) fn end_stretch(&mut self) {
        if self.attempt.is_none() {
            self.room_for_edges = None;
        }
    }

    pub(super) fn cut_back(&mut self, mark: Mark) {
        self.end_stretch();
        self.code.cut_back(mark);
        for join in &mut self.joins {
            join.arrivals.retain(|arrival| arrival.position < mark.position);
        }
    }

    /// Runs `work`, whose paths end by `arrive` at the join that it is given, and merges them.
    pub(super) fn joining(&mut self, work: impl FnOnce(&mut Self, usize)) -> Sym {
        self.joins.push(Join { arrivals: vec![] });
        self.nesting += 1;
        work(self, self.joins.len() - 1);
        self.nesting -= 1;
        self.end_stretch();
        let arrivals = self.joins.pop().map_or(vec![], |join| join.arrivals);
        self.merge(arrivals)
    }

    pub(super) fn arrive(&mut self, join: usize, value: Sym) {
        self.arrive_if(Num::TRUE, join, value);
    }

    pub(super) fn arrive_if(&mut self, condition: Num, join: usize, value: Sym) {
        if !self.code.is_reached() || condition.known() == Some(0) {
            return;
        }
        let label = self.code.label();
        self.code.branch(condition, true, label);
        let arrival = Arrival { label, position: self.code.len() - 1, frame: self.frame.clone(), value };
        self.joins[join].arrivals.push(arrival);
    }

    fn merge(&mut self, mut arrivals: Vec<Arrival>) -> Sym {
        if arrivals.len() <= 1 {
            let Some(only) = arrivals.pop() else { return Sym::UNREACHED };
            self.code.place(only.label);
            self.frame = only.frame;
            return only.value;
        }
        // The value is merged as one more slot.
        let result = Slot::Temporary(usize::MAX);
        for arrival in &mut arrivals {
            arrival.frame.insert(result, arrival.value.clone());
        }
        let mut merged = arrivals[0].frame.clone();
        merged.retain(|slot, _| arrivals.iter().all(|arrival| arrival.frame.contains_key(slot)));
        let mut carriers = Vec::new();
        for (slot, first) in &merged {
            if arrivals.iter().any(|arrival| arrival.frame[slot] != *first) {
                let reprs: Vec<Repr> = arrivals.iter().map(|arrival| self.carried_repr(&arrival.frame[slot])).collect();
                let repr = reprs.iter().fold(Repr::NOTHING, |all, next| all.join(next, self.geometry));
                carriers.push((*slot, self.carrier(repr)));
            }
        }
        let end = self.code.label();
        // The last to arrive came last in the code too, so it can fall through.
        for arrival in arrivals.into_iter().rev() {
            self.code.place(arrival.label);
            for (slot, carrier) in &carriers {
                self.load_carrier(carrier, arrival.frame[slot].clone());
            }
            self.code.jump(end);
        }
        self.code.place(end);
        for (slot, carrier) in &carriers {
            merged.insert(*slot, self.unload_carrier(carrier));
        }
        self.frame = merged;
        self.frame.remove(&result).unwrap_or(Sym::UNREACHED)
    }

    /// As `repr_of`, but a number that stays in a register may be any.
    fn carried_repr(&mut self, sym: &Sym) -> Repr {
        match sym.data {
            Data::Scalar(kind, number) => {
                Repr { may_be_none: sym.is_none.known() != Some(0), form: Form::Scalar(kind, number.bounds) }
            }
            _ => self.repr_of(sym),
        }
    }

    fn carrier(&mut self, repr: Repr) -> Carrier {
        Carrier { repr, is_none: self.code.var(), parts: [0; 3].map(|_| self.code.var()) }
    }

    fn load_carrier(&mut self, carrier: &Carrier, sym: Sym) {
        let parts = match (&carrier.repr.form, &sym.data) {
            (Form::Scalar(..), &Data::Scalar(_, number)) => [number; 3],
            (&Form::Scalar(_, bounds), _) => [bounds.low.into(); 3],
            (&Form::Cell { coordinates, .. }, Data::Cell(axes)) => {
                axes.map(|coordinate| self.confined(coordinate, coordinates))
            }
            (&Form::Cell { coordinates, .. }, _) => [coordinates.low.into(); 3],
            _ => [self.word_as(sym.clone(), &carrier.repr); 3],
        };
        self.code.set(carrier.is_none, sym.is_none);
        for (var, part) in carrier.parts.into_iter().zip(parts) {
            self.code.set(var, part);
        }
    }

    fn unload_carrier(&mut self, carrier: &Carrier) -> Sym {
        let Carrier { repr, is_none, parts } = carrier;
        let is_none = if repr.may_be_none { self.code.get(*is_none, Interval::TRUTH) } else { Num::FALSE };
        let data = match repr.form {
            Form::Nothing => return if repr.may_be_none { Sym::NONE } else { Sym::UNREACHED },
            Form::Scalar(kind, bounds) => Data::Scalar(kind, self.code.get(parts[0], bounds)),
            Form::Cell { coordinates, is_on_grid } => {
                let axes = parts.map(|part| self.code.get(part, coordinates));
                Data::Cell(self.tagged(axes, is_on_grid && !repr.may_be_none))
            }
            _ => Sym::temporary(self.code.get(parts[0], Interval::ALL), repr.form.clone()).data,
        };
        Sym { is_none, data }
    }

    /// Lowers both sides of a branch; `side` is told which one.
    pub(super) fn branches(&mut self, condition: Num, side: &mut dyn FnMut(&mut Self, bool) -> Sym) -> Sym {
        if let Some(known) = condition.known() {
            return side(self, known != 0);
        }
        self.joining(|this, join| {
            let (otherwise, before) = (this.code.label(), this.frame.clone());
            this.code.branch(condition, false, otherwise);
            let value = side(this, true);
            this.arrive(join, value);
            this.code.place(otherwise);
            this.end_stretch();
            this.frame = before;
            let value = side(this, false);
            this.arrive(join, value);
        })
    }

    pub(super) fn when(&mut self, condition: Num, work: &mut dyn FnMut(&mut Self)) {
        self.branches(condition, &mut |this, holds| {
            if holds {
                work(this);
            }
            Sym::UNREACHED
        });
    }

    /// As `branches`, for sides that change nothing. If both are short and cannot fail, there is no branch.
    pub(super) fn choose(&mut self, site: Site, condition: Num, side: &mut dyn FnMut(&mut Self, bool) -> Sym) -> Sym {
        if condition.known().is_none() && !self.branching.contains(&site) {
            let (mark, frame) = (self.code.mark(), self.frame.clone());
            if let Some(then) = self.speculated(|this| side(this, true))
                && let Some(otherwise) = self.speculated(|this| side(this, false))
                && let Some(chosen) = self.selected(condition, &then, &otherwise)
            {
                return chosen;
            }
            self.branching.insert(site);
            self.cut_back(mark);
            self.frame = frame;
        }
        self.branches(condition, side)
    }

    /// As `when`, for work that is safe whatever the condition. If it is short and cannot fail, there is no branch.
    pub(super) fn when_cheaply(&mut self, site: Site, condition: Num, work: &mut dyn FnMut(&mut Self)) {
        if condition.known().is_none() && !self.branching.contains(&site) {
            let (mark, before) = (self.code.mark(), self.frame.clone());
            self.nesting += 1;
            let is_short = self.speculated(|this| {
                work(this);
                Sym::UNREACHED
            });
            self.nesting -= 1;
            if is_short.is_some()
                && let Some(frame) = self.selected_frame(condition, &before)
            {
                self.frame = frame;
                return;
            }
            self.branching.insert(site);
            self.cut_back(mark);
            self.frame = before;
        }
        self.when(condition, work);
    }

    /// The present frame where the condition holds, and otherwise the other. `None` if they differ in an object.
    fn selected_frame(&mut self, condition: Num, otherwise: &Frame) -> Option<Frame> {
        let mut chosen = otherwise.clone();
        for (slot, sym) in &mut chosen {
            let then = self.read(*slot);
            if then != *sym {
                *sym = self.selected(condition, &then, sym)?;
            }
        }
        Some(chosen)
    }

    fn speculated(&mut self, work: impl FnOnce(&mut Self) -> Sym) -> Option<Sym> {
        let start = self.code.len();
        let value = work(self);
        let code = self.code.since(start);
        let is_pure = code.iter().all(|inst| matches!(inst, Inst::Compute(..) | Inst::Nothing));
        (code.len() <= MOST_SPECULATED && is_pure).then_some(value)
    }

    /// Lowers a loop. `round` leaves it by arriving at the join that it is given.
    ///
    /// How the slots that it changes must be held is not known beforehand, so it is lowered again until that settles.
    pub(super) fn repeat(&mut self, site: Site, round: &mut dyn FnMut(&mut Self, usize)) {
        self.joining(|this, exit| {
            let (mark, entry) = (this.code.mark(), this.frame.clone());
            let mut reprs = this.loop_reprs.remove(&site).unwrap_or_default();
            reprs.retain(|slot, _| entry.contains_key(slot));
            for _ in 0..MOST_TRIES {
                if this.try_loop(&mut reprs, &mut |this| round(this, exit)) {
                    this.loop_reprs.insert(site, reprs);
                    return;
                }
                this.cut_back(mark);
                this.frame = entry.clone();
            }
            this.give_up();
        });
    }

    /// Returns whether `reprs` held all that a round leaves. If not, they are made wider.
    fn try_loop(&mut self, reprs: &mut BTreeMap<Slot, Repr>, round: &mut dyn FnMut(&mut Self)) -> bool {
        let mut carriers = BTreeMap::new();
        for (&slot, repr) in reprs.iter_mut() {
            let first = self.read(slot);
            *repr = repr.join(&self.carried_repr(&first), self.geometry);
            let carrier = self.carrier(repr.clone());
            self.load_carrier(&carrier, first);
            carriers.insert(slot, carrier);
        }
        let head = self.code.label();
        self.code.place(head);
        self.end_stretch();
        for (&slot, carrier) in &carriers {
            let sym = self.unload_carrier(carrier);
            self.frame.insert(slot, sym);
        }
        let at_head = self.frame.clone();
        round(self);
        if !self.code.is_reached() {
            return true;
        }
        let mut is_settled = true;
        for (&slot, before) in &at_head {
            let after = self.read(slot);
            if after == *before {
                continue;
            }
            let held = reprs.get(&slot).cloned().unwrap_or_else(|| self.carried_repr(before));
            let both = held.join(&self.carried_repr(&after), self.geometry);
            if both != held || !carriers.contains_key(&slot) {
                is_settled = false;
                reprs.insert(slot, self.loosened(&held, both));
            }
        }
        if is_settled {
            for (&slot, carrier) in &carriers {
                self.load_carrier(carrier, self.read(slot));
            }
            self.burn_fuel();
            self.code.repeat(head);
        }
        is_settled
    }

    /// Bounds that have grown in one round would grow in every one, so they jump to the widest.
    fn loosened(&self, held: &Repr, both: Repr) -> Repr {
        match both.form {
            Form::Scalar(Scalar::Int, bounds) if bounds.low < 0 && both != *held => {
                Repr { form: Form::Scalar(Scalar::Int, Interval::ALL), ..both }
            }
            _ if both == *held => both,
            _ => both.widened(true, self.geometry),
        }
    }

    /// A loop over the numbers from `first` to `last`. `body` is given each, and the join that leaves the loop.
    pub(super) fn count(&mut self, site: Site, first: Num, last: Num, body: &mut dyn FnMut(&mut Self, Num, usize)) {
        let last = self.confined(last, Interval::new(i64::MIN, i64::MAX - 1));
        if first.bounds.low > last.bounds.high {
            return;
        }
        let counter = self.code.var_from(first);
        self.repeat(site, &mut |this, exit| {
            let number = this.code.get(counter, Interval::new(first.bounds.low, i64::MAX));
            let is_past = this.code.lt(last, number);
            this.arrive_if(is_past, exit, Sym::UNREACHED);
            let number = number.within(Interval::new(first.bounds.low, last.bounds.high));
            let next = this.code.add(number, 1.into());
            this.code.set(counter, next);
            body(this, number, exit);
        });
    }
}

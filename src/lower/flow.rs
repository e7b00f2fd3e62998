//! Branches, and the merging of what their paths have changed.

use std::collections::BTreeMap;

use super::builder::Mark;
use super::carriers::Held;
use super::code::{Inst, Label};
use super::numbers::Num;
use super::symbol::{Data, Sym};
use super::{Lowering, Site};
use crate::ir::Local;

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

/// An operation is worked out on both sides of a condition if neither side has more instructions than this.
const MOST_SPECULATED: usize = 12;
/// Heavier work is not even tried without a branch.
pub const MOST_SPECULATED_WEIGHT: usize = 12;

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
        self.reuse.forget_from(mark.position);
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
        let condition = self.code.narrowed(condition);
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
                let geometry = self.geometry;
                let each = arrivals.iter().map(|arrival| self.held(&arrival.frame[slot]));
                let held = each.fold(Held::NOTHING, |all, next| all.join(&next, geometry));
                carriers.push((*slot, self.carrier(held)));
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

    /// Lowers both sides of a branch; `side` is told which one.
    pub(super) fn branches(&mut self, condition: Num, side: &mut dyn FnMut(&mut Self, bool) -> Sym) -> Sym {
        if let Some(known) = self.code.narrowed(condition).known() {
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
        if self.code.narrowed(condition).known().is_none() && !self.branching.contains(&site) {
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
        if self.code.narrowed(condition).known().is_none() && !self.branching.contains(&site) {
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
}

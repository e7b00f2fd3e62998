//! Loops.

use std::collections::BTreeMap;

use super::carriers::Held;
use super::flow::Slot;
use super::interval::Interval;
use super::numbers::Num;
use super::symbol::Sym;
use super::{Lowering, Site};

const MOST_TRIES: usize = 16;
/// Finding which coordinates a loop changes lowers it once more, which would multiply in a deeper nest.
const DEEPEST_WITH_DIRECTIONS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Rounds {
    /// At most one for each bit of a word. Unless it has a loop inside, it burns no fuel.
    Few,
    Any,
}

impl Lowering<'_, '_> {
    /// Lowers a loop. `round` leaves it by arriving at the join that it is given.
    ///
    /// How the slots that it changes must be held is not known beforehand, so it is lowered again until that settles.
    pub(super) fn repeat(&mut self, site: Site, rounds: Rounds, round: &mut dyn FnMut(&mut Self, usize)) {
        self.joining(|this, exit| {
            let (mark, entry) = (this.code.mark(), this.frame.clone());
            let mut slots = this.loop_slots.remove(&site).unwrap_or_default();
            slots.retain(|slot, _| entry.contains_key(slot));
            for _ in 0..MOST_TRIES {
                if this.try_loop(&mut slots, rounds, &mut |this| round(this, exit)) {
                    let is_deep = this.code.loop_depth() > DEEPEST_WITH_DIRECTIONS;
                    let loosen = if is_deep { Held::for_all_directions } else { Held::for_any_direction };
                    this.loop_slots.insert(site, slots.into_iter().map(|(slot, held)| (slot, loosen(held))).collect());
                    return;
                }
                this.cut_back(mark);
                this.frame = entry.clone();
            }
            this.give_up();
        });
    }

    /// Returns whether `slots` held all that a round leaves. If not, they are made wider.
    fn try_loop(&mut self, slots: &mut BTreeMap<Slot, Held>, rounds: Rounds, round: &mut dyn FnMut(&mut Self)) -> bool {
        let mut carriers = BTreeMap::new();
        for (&slot, held) in slots.iter_mut() {
            let first = self.read(slot);
            *held = held.join(&self.held(&first), self.geometry);
            let carrier = self.carrier(held.clone());
            self.load_carrier(&carrier, first);
            carriers.insert(slot, carrier);
        }
        let head = self.code.begin_loop();
        self.end_stretch();
        for (&slot, carrier) in &carriers {
            let sym = self.unload_carrier(carrier);
            self.frame.insert(slot, sym);
        }
        self.loops_lowered += 1;
        let (at_head, loops_before) = (self.frame.clone(), self.loops_lowered);
        round(self);
        let is_settled = !self.code.is_reached() || self.are_held(slots, &at_head);
        if is_settled && self.code.is_reached() {
            for (&slot, carrier) in &carriers {
                self.load_carrier(carrier, self.read(slot));
            }
            if rounds == Rounds::Any || self.loops_lowered > loops_before {
                self.burn_fuel();
            }
            self.code.repeat(head);
        }
        self.code.end_loop();
        is_settled
    }

    /// Whether `slots` hold the frame at the end of a round. If not, they are made wider.
    fn are_held(&mut self, slots: &mut BTreeMap<Slot, Held>, at_head: &BTreeMap<Slot, Sym>) -> bool {
        let mut are_held = true;
        for (&slot, before) in at_head {
            let after = self.read(slot);
            if after == *before {
                continue;
            }
            let held = slots.get(&slot).cloned().unwrap_or_else(|| self.held(before));
            let both = held.after_a_round(&self.held(&after), self.geometry);
            are_held &= slots.insert(slot, both.clone()) == Some(both);
        }
        are_held
    }

    /// A loop over the numbers from `first` to `last`. `body` is given each, and the join that leaves the loop.
    pub(super) fn count(&mut self, site: Site, first: Num, last: Num, body: &mut dyn FnMut(&mut Self, Num, usize)) {
        let last = self.confined(last, Interval::new(i64::MIN, i64::MAX - 1));
        if first.bounds.low > last.bounds.high {
            return;
        }
        let is_short = last.bounds.high.checked_sub(first.bounds.low).is_some_and(|span| span < 64);
        let counter = self.code.var_from(first);
        self.repeat(site, if is_short { Rounds::Few } else { Rounds::Any }, &mut |this, exit| {
            let number = this.code.get(counter, Interval::new(first.bounds.low, i64::MAX));
            let is_past = this.code.lt(last, number);
            this.arrive_if(is_past, exit, Sym::UNREACHED);
            let number = number.within(Interval::new(first.bounds.low, last.bounds.high));
            body(this, number, exit);
            let next = this.code.add(number, 1.into());
            this.code.set(counter, next);
        });
    }
}

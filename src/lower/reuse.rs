//! A heavy expression is worked out once for all the rounds and copies of a loop that give it the same inputs.
//!
//! It is worked out where it is first needed, never ahead, since that might fail or be for nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::carriers::Held;
use super::code::{Inst, Operand, Reg, Var};
use super::expr::weight;
use super::flow::Slot;
use super::interval::Interval;
use super::numbers::Num;
use super::symbol::{Data, Sym};
use super::{Lowering, Site};
use crate::ir::{Clock, Expr, Kind, Needs};
use crate::value::Scalar;

const LEAST_REUSED_WEIGHT: usize = 20;
/// Without a loop or a call, fewer instructions than this are sooner run again than tested for.
const LEAST_REUSED_INSTRUCTIONS: usize = 40;
/// What a variable holds until its expression is worked out. A number that happens to be this is worked out again.
const NOT_YET: i64 = i32::MIN as i64;

/// An expression, the round that it is in, and the names of all that it reads.
#[derive(PartialEq, Eq, Hash)]
struct Signature(Site, usize, Vec<(Option<Reg>, i64)>);

/// A number that some path has worked out in this round.
#[derive(Clone, Copy)]
struct Earlier {
    position: usize,
    milestone: Reg,
    var: Var,
    kind: Scalar,
    /// Its bounds are those of every path that may have set the variable.
    number: Num,
}

#[derive(Default)]
pub struct Reuse {
    earlier: FxHashMap<Signature, Earlier>,
    /// The expressions whose code turned out too light.
    light: FxHashSet<Site>,
    /// The depth of the loop in which an expression around the present one is already being reused.
    covered_at: Option<usize>,
}

impl Reuse {
    pub fn forget_from(&mut self, position: usize) {
        self.earlier.retain(|_, earlier| earlier.position < position);
    }
}

impl<'p> Lowering<'_, 'p> {
    /// The value of any expression that is not a mere name.
    pub(super) fn reused(&mut self, expr: &'p Expr) -> Sym {
        let depth = self.code.loop_depth();
        let is_candidate = (depth > 0 || self.copies > 1)
            && self.reuse.covered_at != Some(depth)
            && !self.code.is_seldom_run()
            && !self.reuse.light.contains(&std::ptr::from_ref(expr));
        let Some(inputs) = is_candidate.then(|| self.inputs_of(expr)).flatten() else { return self.tabled(expr) };
        let changing = self.code.loops_that_change(inputs.iter().filter_map(|input| input.reg));
        if changing < depth {
            return self.once_for_loop(expr, changing);
        }
        if self.copies == 1 || self.origin.is_none() {
            return self.tabled(expr);
        }
        let names = inputs.iter().map(|input| (input.reg.map(|reg| self.code.name(reg)), input.offset)).collect();
        let signature = Signature(expr, self.code.start_of_round(depth), names);
        match self.reuse.earlier.get(&signature).copied() {
            Some(earlier) if self.code.is_in_scope(earlier.milestone) => {
                Data::Scalar(earlier.kind, earlier.number).into()
            }
            Some(earlier) => self.unless_set(expr, signature, earlier),
            None => self.for_later_copies(expr, signature),
        }
    }

    /// All that it reads. `None` if it is light, or reads something that can change in place.
    fn inputs_of(&mut self, expr: &'p Expr) -> Option<Vec<Num>> {
        if weight(expr) < LEAST_REUSED_WEIGHT || expr.find(&|part| matches!(part.kind, Kind::Ask(..))).is_some() {
            self.reuse.light.insert(expr);
            return None;
        }
        let mut read: Vec<Sym> = expr.free.iter().map(|&local| self.local(local)).collect();
        let clocks = Clock::ALL.into_iter().filter(|clock| expr.needs.any_of(clock.needs()));
        read.extend(clocks.map(|clock| Sym::int(self.clocks[clock as usize])));
        read.extend(expr.needs.any_of(Needs::POS).then(|| self.read(Slot::Pos)));
        for index in (0..self.program.rules.variables.len()).filter(|&index| expr.needs.any_of(Needs::variable(index)))
        {
            if !self.frame.contains_key(&Slot::Variable(index)) {
                (self.read_number_in(Slot::IsRowShared) == Num::TRUE).then_some(())?;
            }
            read.extend(
                [Slot::Variable(index), Slot::StrayItem(index), Slot::StrayValue(index)].map(|it| self.read(it)),
            );
        }
        let mut inputs = Vec::new();
        for sym in read {
            inputs.push(sym.is_none);
            match sym.data {
                Data::Nothing => inputs.push(0.into()),
                Data::Scalar(kind, number) => inputs.extend([(1 + kind as i64).into(), number]),
                Data::Cell(cell) => inputs.extend([4.into()].into_iter().chain(cell)),
                Data::Range(_, low, high) => inputs.extend([5.into(), low, high]),
                Data::Bits(bits) => inputs.extend([6.into(), bits]),
                Data::Fixed(index) => inputs.extend([7, index as i64].map(Num::constant)),
                Data::Object(object) if object.is_constant => inputs.extend([8.into(), object.address]),
                Data::Object(_) => return None,
            }
        }
        Some(inputs)
    }

    /// Whether the code from this position on takes longer than a test that would skip it.
    pub(super) fn is_heavy_since(&self, position: usize, least_instructions: usize) -> bool {
        let code = self.code.since(position);
        let mut placed = FxHashSet::default();
        let has_loop_or_call = code.iter().any(|inst| match *inst {
            Inst::Place(label) => !placed.insert(label),
            Inst::Jump(label) => placed.contains(&label),
            _ => matches!(inst, Inst::Call(..)),
        });
        has_loop_or_call || code.iter().filter(|inst| inst.is_work()).count() >= least_instructions
    }

    /// Straight code is shared and hoisted an instruction at a time.
    fn is_worth_reusing_since(&self, position: usize) -> bool {
        let has_paths = self.code.since(position).iter().any(|inst| matches!(inst, Inst::Place(_) | Inst::Call(..)));
        has_paths && self.is_heavy_since(position, LEAST_REUSED_INSTRUCTIONS)
    }

    fn covered(&mut self, expr: &'p Expr) -> Sym {
        let outer = self.reuse.covered_at.replace(self.code.loop_depth());
        let value = self.tabled(expr);
        self.reuse.covered_at = outer;
        value
    }

    /// For an expression whose inputs only so many of the outer loops change.
    fn once_for_loop(&mut self, expr: &'p Expr, changing: usize) -> Sym {
        let (mark, frame) = (self.code.mark(), self.frame.clone());
        let (is_set, have) = (self.code.var(), self.code.label());
        let was_set = self.code.get(is_set, Interval::TRUTH);
        self.code.branch(was_set, true, have);
        let start = self.code.len();
        let value = self.covered(expr);
        // Outside a search, a round may free what it has put on the heap.
        let is_lasting = self.origin.is_some() || value.is_plain() || matches!(value.data, Data::Bits(_));
        let is_carried = !matches!(value.data, Data::Fixed(_) | Data::Range(..));
        if !is_lasting || !is_carried || !self.code.is_reached() || !self.is_worth_reusing_since(start) {
            self.cut_back(mark);
            self.frame = frame;
            self.reuse.light.insert(expr);
            return self.covered(expr);
        }
        let held = Held::for_all_directions(self.held(&value));
        let carrier = self.carrier(held);
        self.load_carrier(&carrier, value);
        self.code.set(is_set, Num::TRUE);
        self.code.place(have);
        self.frame = frame;
        for var in carrier.vars().chain([is_set]) {
            self.code.insert(self.code.start_of_round(changing + 1) - 1, Inst::Set(var, Operand::Number(0)));
        }
        self.unload_carrier(&carrier)
    }

    fn for_later_copies(&mut self, expr: &'p Expr, signature: Signature) -> Sym {
        let position = self.code.len();
        let value = self.tabled(expr);
        if let (&Data::Scalar(kind, number), Some(0)) = (&value.data, value.is_none.known())
            && self.code.is_reached()
            && self.is_worth_reusing_since(position)
        {
            let var = self.code.var_from(number);
            self.code.insert(signature.1, Inst::Set(var, Operand::Number(NOT_YET)));
            let earlier = Earlier { position: self.code.len(), milestone: self.code.milestone(), var, kind, number };
            self.reuse.earlier.insert(signature, earlier);
        }
        value
    }

    /// For an expression that an earlier copy has worked out on some paths.
    fn unless_set(&mut self, expr: &'p Expr, signature: Signature, earlier: Earlier) -> Sym {
        let (have, frame) = (self.code.label(), self.frame.clone());
        let stored = self.code.get(earlier.var, Interval::ALL);
        let is_set = self.code.ne(stored, NOT_YET.into());
        self.code.branch(is_set, true, have);
        let value = self.covered(expr);
        let number = self.scalar(value, earlier.kind);
        self.code.set(earlier.var, number);
        self.code.place(have);
        self.frame = frame;
        let number = self.code.get(earlier.var, earlier.number.bounds.hull(number.bounds));
        let latest = Earlier { position: self.code.len(), milestone: self.code.milestone(), number, ..earlier };
        self.reuse.earlier.insert(signature, latest);
        Data::Scalar(earlier.kind, number).into()
    }
}

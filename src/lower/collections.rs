//! Building lists, sets and maps, and the algebra of sets.

use std::sync::Arc;

use super::Lowering;
use super::code::Width;
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::repr::*;
use super::routine::{Service, slot};
use super::symbol::{Data, Object, Sym};
use crate::ir::{Expr, FoldKind, Kind, Op};
use crate::value::{Scalar, Value};

/// Adds an item to what is being collected; to a map, a key and its value.
pub type Push<'v, L> = &'v mut dyn FnMut(&mut L, &[Sym]);
/// Gives the word for a value that goes into the column with this number.
pub type WordOf<'v, L> = &'v mut dyn FnMut(&mut L, usize, Sym) -> Num;

const MOST_TRIES: usize = 8;

impl<'p> Lowering<'_, 'p> {
    /// Lowers code that stores values in some columns, again if need be, until one representation reads all of a column.
    pub(super) fn settled(&mut self, columns: usize, fill: &mut dyn FnMut(&mut Self, WordOf<Self>)) -> Vec<Repr> {
        let (mark, frame) = (self.code.mark(), self.frame.clone());
        let mut reprs = vec![Repr::NOTHING; columns];
        for _ in 0..MOST_TRIES {
            let mut is_settled = true;
            fill(self, &mut |this, column, value| {
                let both = reprs[column].join(&this.repr_of(&value), this.geometry);
                is_settled &= both.reads(&reprs[column]);
                reprs[column] = both;
                this.word_as(value, &reprs[column])
            });
            if is_settled {
                return reprs;
            }
            self.cut_back(mark);
            self.frame = frame.clone();
        }
        self.give_up();
        reprs
    }

    /// The list, the set or the map of what `produce` pushes.
    pub(super) fn collected(&mut self, kind: FoldKind, produce: &mut dyn FnMut(&mut Self, Push<Self>)) -> Sym {
        let (bottom, mut reprs) = self.stacked(produce);
        let first = reprs.remove(0);
        let repr = match kind {
            FoldKind::List => Repr::list(first),
            FoldKind::Map => Form::Map { key: first.into(), is_indexed: false, value: reprs.remove(0).into() }.into(),
            _ => Repr::set(first),
        };
        let address = self.call(Service::Collect(repr.clone()), &[bottom]);
        Sym::temporary(address, repr.form)
    }

    /// The map from each key that `produce` pushes to the list of its values.
    pub(super) fn collected_groups(&mut self, produce: &mut dyn FnMut(&mut Self, Push<Self>)) -> Sym {
        let (bottom, mut reprs) = self.stacked(produce);
        let (key, value) = (reprs.remove(0), Repr::list(reprs.remove(0)));
        let address = self.call(Service::CollectGroups(key.clone()), &[bottom]);
        Sym::temporary(address, Form::Map { key: key.into(), is_indexed: false, value: value.into() })
    }

    /// Puts what `produce` pushes on the stack. Gives the height before that, and how each of two columns is held.
    fn stacked(&mut self, produce: &mut dyn FnMut(&mut Self, Push<Self>)) -> (Num, Vec<Repr>) {
        let bottom = self.read_slot(slot::STACK_COUNT, Memory::Mutable, Interval::SIZES);
        let reprs = self.settled(2, &mut |this, word_of| {
            produce(this, &mut |this, parts| {
                let words: Vec<Num> =
                    parts.iter().enumerate().map(|(column, part)| word_of(this, column, part.clone())).collect();
                words.into_iter().for_each(|word| this.push_word(word));
            });
        });
        (bottom, reprs)
    }

    pub(super) fn push_word(&mut self, word: Num) {
        let count = self.read_slot(slot::STACK_COUNT, Memory::Mutable, Interval::SIZES);
        let capacity = self.read_slot(slot::STACK_CAPACITY, Memory::Mutable, Interval::SIZES);
        let has_room = self.code.lt(count, capacity);
        let (grow, onward) = (self.code.cold_label(), self.code.label());
        self.code.branch(has_room, true, onward);
        self.code.jump(grow);
        self.code.place(grow);
        self.call(Service::GrowStack, &[]);
        self.code.place(onward);
        let stack = self.read_slot(slot::STACK, Memory::Mutable, Interval::ALL);
        self.code.store(stack, count, Width::Word, word);
        let count = self.code.add(count, 1.into());
        self.write_slot(slot::STACK_COUNT, count);
    }

    /// A new object with these words.
    pub(super) fn allocated(&mut self, words: &[Num]) -> Num {
        let address = self.call(Service::Allocate, &[(words.len() as i64).into(), 0.into()]);
        for (place, &word) in (0..).zip(words) {
            self.code.store(address, Num::constant(place), Width::Word, word);
        }
        address
    }

    pub(super) fn listed_range(&mut self, kind: Scalar, low: Num, high: Num) -> Sym {
        self.collected(FoldKind::Set, &mut |this, push| {
            this.each_between(std::ptr::null(), low, high, &mut |this, number, _| {
                push(this, &[Data::Scalar(kind, number).into()])
            });
        })
    }

    pub(super) fn record(&mut self, fields: Vec<Sym>) -> Sym {
        let (mut words, mut reprs) = (vec![Num::constant(fields.len() as i64)], Vec::new());
        for field in fields {
            let (word, repr) = self.word(field);
            words.push(word);
            reprs.push(repr);
        }
        Sym::temporary(self.allocated(&words), Form::Record(reprs.into()))
    }

    /// `None` if the operation has no form of its own for these operands.
    pub(super) fn on_collections(&mut self, op: Op, operands: &[Sym]) -> Option<Sym> {
        match (op, operands) {
            (Op::MakeList, items) => {
                let item = items.iter().fold(Repr::NOTHING, |all, item| all.join(&self.repr_of(item), self.geometry));
                let mut words = vec![Num::constant(items.len() as i64)];
                words.extend(items.iter().map(|value| self.word_as(value.clone(), &item)));
                let form = Form::List { item: Arc::new(item), length: Interval::exactly(items.len() as i64) };
                Some(Sym::temporary(self.allocated(&words), form))
            }
            (Op::MakeSet, members) if let Some(small) = self.small_set_of(members) => Some(small),
            (Op::MakeSet, members) => {
                Some(self.collected(FoldKind::Set, &mut |this, push| members.chunks(1).for_each(|one| push(this, one))))
            }
            (Op::MakeMap, parts) => {
                Some(self.collected(FoldKind::Map, &mut |this, push| parts.chunks(2).for_each(|pair| push(this, pair))))
            }
            (Op::Item(field), [record]) => {
                let object = self.object(record)?;
                let Form::Record(fields) = &*object.form else { return None };
                let repr = fields.get(field)?;
                Some(self.branches(record.is_none, &mut |this, is_none| match is_none {
                    true => Sym::NONE,
                    false => this.item(&object, (LIST_ITEMS + field as i64).into(), repr),
                }))
            }
            (Op::Union | Op::Intersect | Op::Difference, [a, b]) => self.combined(op, a, b),
            (Op::Shift, [set, offset, _]) if let Data::Cell(steps) = offset.data => {
                let is_none = self.code.or(set.is_none, offset.is_none);
                let set: Sym = set.data.clone().into();
                // With `none` about, the set's address would be worthless. It is rare enough to leave to the interpreter.
                self.bail_if(is_none);
                self.shifted_small(&set, steps).or_else(|| self.shifted_members(&set, steps)).or_else(|| {
                    let (cells, offset) = (self.cells_of(&set)?, self.cell_word(steps));
                    Some(Sym::temporary(self.call(Service::ShiftCells, &[cells, offset]), Form::Cells))
                })
            }
            _ => self.on_sequences(op, operands),
        }
    }

    /// A member of a set that is being shifted. On a torus it is on the grid.
    pub(super) fn moved(&mut self, member: Sym, steps: [Num; 3]) -> [Num; 3] {
        let cell = self.cell(member);
        let cell = self.by_axis(Op::Add, cell, steps);
        if self.program.wraps() { self.wrapped(cell) } else { cell }
    }

    /// A set whose members are listed has few, so they are moved one by one.
    fn shifted_members(&mut self, set: &Sym, steps: [Num; 3]) -> Option<Sym> {
        let listed = self.object(set).filter(|object| matches!(*object.form, Form::Set { .. }))?;
        Some(self.collected(FoldKind::Set, &mut |this, push| {
            this.each_in_object(&listed, std::ptr::null(), &mut |this, member| {
                let cell = this.moved(member, steps);
                let is_inside = this.locate(cell).is_inside;
                this.when(is_inside, &mut |this| {
                    let cell = this.tagged(cell, true);
                    push(this, &[Data::Cell(cell).into()]);
                });
            });
        }))
    }

    /// The bits of a set of cells. With `must_be_whole`, `None` unless no member can be off the grid.
    fn on_grid(&mut self, set: &Sym, must_be_whole: bool) -> Option<Num> {
        if let Some(cells) = self.cells_of(set) {
            return Some(cells);
        }
        let object = self.object(set)?;
        let Form::Set { member, .. } = &*object.form else { return None };
        let fits = match member.form {
            Form::Nothing | Form::Cell { is_on_grid: true, .. } => true,
            Form::Cell { .. } => !must_be_whole,
            _ => false,
        };
        if !fits || member.may_be_none && must_be_whole {
            return None;
        }
        self.bail_if(set.is_none);
        Some(self.call(Service::ToCells, &[object.address]))
    }

    fn combined(&mut self, op: Op, a: &Sym, b: &Sym) -> Option<Sym> {
        let [a, b]: &[Sym; 2] = &[a, b].map(|set| self.present(set.clone()).into());
        if let Some(small) = self.combined_small(op, a, b) {
            return Some(small);
        }
        if let (Op::Intersect, &Data::Range(kind, low, high), &Data::Range(_, other_low, other_high)) =
            (op, &a.data, &b.data)
        {
            return Some(Data::Range(kind, self.code.max(low, other_low), self.code.min(high, other_high)).into());
        }
        if self.cells_of(a).is_some() || self.cells_of(b).is_some() {
            let first = self.on_grid(a, op != Op::Intersect)?;
            let second = self.on_grid(b, op == Op::Union)?;
            return Some(Sym::temporary(self.call(Service::Combine(op), &[first, second]), Form::Cells));
        }
        // A long range is not listed just to be tested against.
        if op != Op::Union && [a, b].iter().any(|set| matches!(set.data, Data::Range(..))) {
            return None;
        }
        let both = self.repr_of(a).join(&self.repr_of(b), self.geometry);
        let Form::Set { member, .. } = &both.form else { return None };
        if !member.is_plain() {
            return None;
        }
        let repr = Repr::set((**member).clone());
        let words = [a, b].map(|set| self.word_as(set.clone(), &repr));
        Some(Sym::temporary(self.call(Service::Merge(op), &words), repr.form))
    }

    /// Whether `a == b`, where that can be told without building `a`.
    pub(super) fn are_equal_unbuilt(&mut self, a: &'p Expr, b: &'p Expr) -> Option<Num> {
        let Kind::Const(id) = b.kind else { return self.are_masks_equal(a, b) };
        if let Some(packed) = self.packed_of(a) {
            return self.packed_equals(&packed, id);
        }
        let is_algebra = matches!(a.op(), Some((Op::Intersect | Op::Difference, _)))
            || matches!(&a.kind, Kind::Fold(fold) if super::members::is_filter(fold));
        let other = self.constant(id, &b.ty);
        if !is_algebra || !matches!(self.known(&other), Some(empty @ Value::Set(_)) if empty.size() == 0) {
            return None;
        }
        if let Some(selection) = self.selection_of(a) {
            return Some(self.is_none_selected(&selection));
        }
        if !self.is_worth_filtering(a) {
            let set = self.value(a);
            let set = self.present(set).into();
            let size = self.size_of(set);
            return Some(self.code.eq(size, 0.into()));
        }
        let is_empty = self.joining(|this, end| {
            this.each(a, 2, &mut |this, _| this.arrive(end, Sym::truth(Num::FALSE)));
            this.arrive(end, Sym::truth(Num::TRUE));
        });
        Some(self.scalar(is_empty, Scalar::Bool))
    }

    /// The members of a set, listed. `None` if it has no such form.
    pub(super) fn listing(&mut self, set: &Sym) -> Option<Object> {
        match set.data {
            Data::Fixed(index) => Some(self.fixed_listing(index)),
            _ => None,
        }
    }
}

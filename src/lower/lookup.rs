//! Looking into collections: membership, indexing and size. A set that is only tested is never built.

use super::Lowering;
use super::cells::Located;
use super::code::{Unary, Width};
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::repr::*;
use super::routine::Service;
use super::symbol::{Data, Object, Sym};
use crate::ir::{Expr, FoldKind, Kind, Op, Type};
use crate::value::{Scalar, Set, Value};

/// A known set with no more members is searched by comparing with each.
const MOST_COMPARED: usize = 8;

/// A member's place in a set. It is 0 for one that is not there.
pub type Found = Located;

const MISSING: Found = Found { is_inside: Num::FALSE, index: Num::FALSE };

impl Object {
    pub fn memory(&self) -> Memory {
        if self.is_constant { Memory::Constant } else { Memory::Mutable }
    }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn object(&mut self, sym: &Sym) -> Option<Object> {
        match &sym.data {
            Data::Object(object) => Some(object.clone()),
            Data::Fixed(index) => Some(self.fixed_object(*index)),
            &Data::Bits(bits) => {
                Some(Object { address: self.allocated(&[bits]), form: Form::Cells.into(), is_constant: false })
            }
            _ => None,
        }
    }

    /// One of the words at the head of an object.
    pub(super) fn header(&mut self, object: &Object, word: i64, bounds: Interval) -> Num {
        let memory =
            if object.is_constant && self.code.is_invariant(object.address) { Memory::Header } else { object.memory() };
        self.code.load(object.address, word.into(), Width::Word, memory, bounds)
    }

    /// The object whose address is in the header.
    pub(super) fn part(&mut self, object: &Object, word: i64, form: Form) -> Object {
        Object { address: self.header(object, word, Interval::ALL), form: form.into(), is_constant: object.is_constant }
    }

    pub(super) fn item(&mut self, object: &Object, word: Num, repr: &Repr) -> Sym {
        let word = self.code.load(object.address, word, Width::Word, object.memory(), Interval::ALL);
        self.unpacked(word, repr, object.is_constant)
    }

    /// Bails out on an index outside the list.
    pub(super) fn list_item(&mut self, list: &Object, index: Num) -> Option<Sym> {
        let (item, length) = list.form.as_list()?;
        let length = self.header(list, LENGTH, length);
        let is_inside = self.code.is_index(index, length);
        self.bail_unless(is_inside);
        Some(self.item_inside(list, index, item))
    }

    /// For an index that is surely inside the list or the set.
    pub(super) fn item_inside(&mut self, list: &Object, index: Num, repr: &Repr) -> Sym {
        let (first, width) = match *list.form {
            Form::Bytes { .. } => (BYTE_ITEMS, Width::Byte),
            Form::Set { .. } => (SET_MEMBERS, Width::Word),
            _ => (LIST_ITEMS, Width::Word),
        };
        let place = self.code.add(index, first.into());
        let word = self.code.load(list.address, place, width, list.memory(), Interval::ALL);
        self.unpacked(word, repr, list.is_constant)
    }

    pub(super) fn is_member(&mut self, member: Sym, within: &'p Expr, is_torus: bool) -> Num {
        let member: Sym = self.present(member).into();
        let is_there = self.holds(&member, within);
        if !is_torus || matches!(&member.data, Data::Cell(cell) if self.is_surely_on_grid(cell)) {
            return is_there;
        }
        let cell = self.cell(member);
        let image = Data::Cell(self.wrapped(cell)).into();
        let is_image_there = self.holds(&image, within);
        self.code.or(is_there, is_image_there)
    }

    pub(super) fn holds(&mut self, member: &Sym, within: &'p Expr) -> Num {
        if let Some(packed) = self.packed_of(within) {
            return self.packed_holds(&packed, member, within);
        }
        match (within.op(), &member.data) {
            (_, &Data::Cell(cell)) if self.program.is_the_grid(within) => self.locate(cell).is_inside,
            (Some((op @ (Op::Union | Op::Intersect | Op::Difference), [first, second])), _) => {
                let (in_first, in_second) = (self.holds(member, first), self.holds(member, second));
                match op {
                    Op::Union => self.code.or(in_first, in_second),
                    Op::Intersect => self.code.and(in_first, in_second),
                    _ => self.code.select(in_second, Num::FALSE, in_first),
                }
            }
            (Some((Op::MakeSet | Op::MakeList, items)), _) => items.iter().fold(Num::FALSE, |any, item| {
                let item = self.value(item);
                let is_equal = self.apply(Op::Eq, vec![member.clone(), item], &Type::Bool);
                let is_equal = self.scalar(is_equal, Scalar::Bool);
                self.code.or(any, is_equal)
            }),
            (Some((Op::Drift, [set, offset, area, _])), &Data::Cell(cell)) if let Kind::Const(area) = area.kind => {
                let offset = self.value(offset);
                let offset = self.cell(offset);
                let (is_inside, source) = self.drifted_from(cell, offset, area);
                let was_there = self.holds(&Data::Cell(source).into(), set);
                self.code.and(is_inside, was_there)
            }
            _ => {
                let collection = self.peek(within);
                let collection = self.present(collection).into();
                self.contains(collection, member, within)
            }
        }
    }

    /// Whether a cell is in the box around a constant set, and the cell that drifts to it there.
    fn drifted_from(&mut self, cell: [Num; 3], offset: [Num; 3], area: usize) -> (Num, [Num; 3]) {
        let (mut is_inside, mut source) = (Num::TRUE, cell);
        for axis in self.axes() {
            let [corner, side] = [false, true].map(|is_side| {
                self.given_of_case(move |case| {
                    let bounds = case.instance.available(area)?.set()?.on_grid(case.shape).bounds();
                    Some(bounds.map_or(0, |area| if is_side { area.sides[axis] } else { area.corner[axis] }).into())
                })
            });
            let within = self.arithmetic(Op::Sub, cell[axis], corner);
            let is_this_inside = self.code.is_index(within, side);
            is_inside = self.code.and(is_inside, is_this_inside);
            let back = self.arithmetic(Op::Sub, within, offset[axis]);
            let back = self.remainder(back, side);
            source[axis] = self.code.add(back, corner);
        }
        (is_inside, source)
    }

    fn contains(&mut self, collection: Sym, member: &Sym, site: &'p Expr) -> Num {
        if let Some(folded) = self.folded(Op::In, &[member.clone(), collection.clone()], &Type::Bool) {
            return self.scalar(folded, Scalar::Bool);
        }
        if let Some(found) = self.find_unboxed(&collection, member) {
            return found.is_inside;
        }
        if let Data::Cell(cell) = member.data
            && let Some(bits) = self.surely_small_cells(&collection)
        {
            let (is_inside, sides) = (self.locate(cell).is_inside, self.sides());
            let index = self.unchecked_index(cell, sides);
            let shifted = self.code.shift_right(bits, index);
            return self.code.and(shifted, is_inside);
        }
        let object = self.object(&collection);
        let is_there = object.and_then(|object| match (&*object.form, &member.data) {
            (Form::Cells, &Data::Cell(cell)) => {
                let Located { is_inside, index } = self.locate(cell);
                let bit = self.bit(object.address, index, object.memory());
                Some(self.code.and(is_inside, bit))
            }
            (Form::Field { is_total, .. }, &Data::Cell(cell)) => {
                let Located { is_inside, index } = self.locate_in_field(&object, cell);
                if *is_total {
                    return Some(is_inside);
                }
                let keys = self.header(&object, FIELD_KEYS, Interval::ALL);
                let bit = self.bit(keys, index, object.memory());
                Some(self.code.and(is_inside, bit))
            }
            (Form::Set { .. }, _) => Some(self.find(&object, member)?.is_inside),
            (Form::Map { .. }, _) => {
                let keys = self.keys(&object)?;
                Some(self.find(&keys, member)?.is_inside)
            }
            (Form::List { item, .. } | Form::Bytes { item, .. }, _) if item.is_plain() && member.is_plain() => {
                Some(self.is_among(member, &mut |this, visit| this.each_of(collection.clone(), site, 4, visit)))
            }
            _ => None,
        });
        is_there.unwrap_or_else(|| {
            let is_there = self.interpreted(Op::In, vec![member.clone(), collection], &Type::Bool);
            self.scalar(is_there, Scalar::Bool)
        })
    }

    /// Compares a plain value with all that `each` goes through.
    pub(super) fn is_among(
        &mut self,
        member: &Sym,
        each: &mut dyn FnMut(&mut Self, super::members::Visit<Self>),
    ) -> Num {
        let is_there = self.accumulate(Sym::truth(Num::FALSE), |this, slot| {
            each(this, &mut |this, item| {
                let is_equal = this.apply(Op::Eq, vec![member.clone(), item], &Type::Bool);
                let is_equal = this.scalar(is_equal, Scalar::Bool);
                let so_far = this.code.or(this.read_number_in(slot), is_equal);
                this.frame.insert(slot, Sym::truth(so_far));
            });
        });
        self.scalar(is_there, Scalar::Bool)
    }

    /// A member's place in a range, or in a known set of a few. `None` for any other set.
    pub(super) fn find_unboxed(&mut self, set: &Sym, member: &Sym) -> Option<Found> {
        if let (&Data::Range(_, low, high), &Data::Scalar(_, number)) = (&set.data, &member.data) {
            let is_between = match (low.known(), high.known()) {
                (Some(low), Some(high)) if low <= high => self.code.is_within(number, Interval::new(low, high)),
                _ => self.code.is_between(number, low, high),
            };
            let is_inside = self.code.select(member.is_none, Num::FALSE, is_between);
            let place = self.code.sub(number, low);
            let most = high
                .bounds
                .high
                .checked_sub(low.bounds.low)
                .map_or(Interval::ALL, |most| Interval::new(0, most.max(0)));
            return Some(Found { is_inside, index: self.code.select(is_inside, place, 0.into()).within(most) });
        }
        let known = self.known(set).filter(|known| known.set().is_some() && known.size() <= MOST_COMPARED)?;
        let is_held_as_bits = matches!(known.set(), Some(Set::Cells(_))) && known.size() > 1;
        if !member.is_plain() || is_held_as_bits && self.known(member).is_none() {
            return None;
        }
        if let Some(found) = self.find_among_offsets(&known, member) {
            return Some(found);
        }
        let mut found = MISSING;
        for (place, other) in (0..).zip(known.members()) {
            let other = self.literal(other, &Type::Any);
            let is_equal = self.are_equal(member, &other)?;
            found.is_inside = self.code.or(found.is_inside, is_equal);
            found.index = self.code.select(is_equal, Num::constant(place), found.index);
        }
        Some(found)
    }

    /// A member's place in a set whose members are listed. `None` if that takes the interpreter.
    pub(super) fn find(&mut self, set: &Object, wanted: &Sym) -> Option<Found> {
        let Form::Set { member, is_indexed } = &*set.form else { return None };
        let key = match (&member.form, &wanted.data) {
            (Form::Nothing, _) if !member.may_be_none => return Some(MISSING),
            (Form::Scalar(kind, _), &Data::Scalar(other, number)) if *kind == other => {
                Located { is_inside: Num::TRUE, index: number }
            }
            (Form::Cell { .. }, &Data::Cell(cell)) => self.locate(cell),
            (_, Data::Nothing) if member.is_plain() => MISSING,
            (_, Data::Range(..)) => return None,
            _ => {
                let (word, repr) = self.word(wanted.clone());
                let are_hashed = [&**member, &repr].iter().all(|side| side.is_spelled_out() && !side.is_plain());
                let search = if are_hashed { Service::Probe } else { Service::Search };
                return Some(self.found_by(search((**member).clone(), repr), set, word));
            }
        };
        if !is_indexed {
            let (word, _) = self.word(wanted.clone());
            return Some(self.found_by(Service::Find, set, word));
        }
        let (low, span) = (self.header(set, SET_LOW, Interval::ALL), self.header(set, SET_SPAN, Interval::SMALL));
        let distance = self.code.sub(key.index, low);
        let is_spanned = self.code.is_index(distance, span);
        let is_key = self.code.select(wanted.is_none, Num::FALSE, key.is_inside);
        let is_spanned = self.code.and(is_spanned, is_key);
        let entry = self.code.select(is_spanned, distance, span);
        let index = self.header(set, SET_INDEX, Interval::ALL);
        let place = self.code.load(index, entry, Width::Half, set.memory(), Interval::SIZES);
        let is_inside = self.code.ne(place, 0.into());
        Some(Found { is_inside, index: self.code.sub(place, is_inside).within(Interval::SIZES) })
    }

    fn found_by(&mut self, search: Service, set: &Object, word: Num) -> Found {
        let place = self.try_call(search, &[set.address, word]).within(Interval::new(-1, Interval::SIZES.high));
        Found { is_inside: self.code.le(0.into(), place), index: self.code.max(place, 0.into()) }
    }

    pub(super) fn keys(&mut self, map: &Object) -> Option<Object> {
        let Form::Map { key, is_indexed, .. } = &*map.form else { return None };
        Some(self.part(map, MAP_KEYS, Form::Set { member: key.clone(), is_indexed: *is_indexed }))
    }

    pub(super) fn field_sides(&mut self, field: &Object) -> [Num; 3] {
        match *field.form {
            Form::Field { is_grid: true, .. } => self.sides(),
            _ => [0, 1, 2].map(|axis| self.header(field, FIELD_SIDES + axis, Interval::SIZES)),
        }
    }

    pub(super) fn locate_in_field(&mut self, field: &Object, cell: [Num; 3]) -> Located {
        if let Form::Field { is_grid: true, .. } = *field.form {
            return self.locate(cell);
        }
        let sides = self.field_sides(field);
        self.locate_in(cell, sides)
    }

    /// On a torus, the key by which a collection is looked into or changed: the cell itself if it is there.
    pub(super) fn key_on_torus(&mut self, key: Sym, collection: &'p Expr) -> Sym {
        let Data::Cell(cell) = key.data else { return if key.is_plain() { key } else { self.give_up() } };
        if self.is_surely_on_grid(&cell) {
            return key;
        }
        let is_there = self.holds(&Data::Cell(cell).into(), collection);
        let image = self.wrapped(cell);
        Sym {
            is_none: key.is_none,
            data: Data::Cell(std::array::from_fn(|axis| self.code.select(is_there, cell[axis], image[axis]))),
        }
    }

    pub(super) fn index(&mut self, collection: &'p Expr, key: &'p Expr, is_torus: bool, whole: &'p Expr) -> Sym {
        let mut key = self.value(key);
        if key.data == Data::Nothing {
            return Sym::NONE;
        }
        if is_torus {
            key = self.key_on_torus(key, collection);
        }
        let key_is_none = std::mem::replace(&mut key.is_none, Num::FALSE);
        if let Some(packed) = self.packed_of(collection) {
            return self.branches(key_is_none, &mut |this, is_none| {
                if is_none { Sym::NONE } else { this.packed_index(&packed, &key) }
            });
        }
        if let (Some((Op::MakeList, items)), &Data::Scalar(Scalar::Int, place), Some(0)) =
            (collection.op(), &key.data, key_is_none.known())
            && let Some(item) = self.chosen_item(items, place)
        {
            return item;
        }
        let collection = self.peek(collection);
        let is_none = self.code.or(collection.is_none, key_is_none);
        let collection: Sym = collection.data.into();
        self.branches(is_none, &mut |this, is_none| {
            let operands = vec![collection.clone(), key.clone()];
            if is_none {
                return Sym::NONE;
            }
            let inline = this.folded(Op::Index, &operands, &whole.ty).or_else(|| this.look_up(&collection, &key));
            inline.unwrap_or_else(|| this.interpreted(Op::Index, operands, &whole.ty))
        })
    }

    /// `[a, b, c][place]`, if the items are plain and alike.
    fn chosen_item(&mut self, items: &'p [Expr], place: Num) -> Option<Sym> {
        if items.len() > MOST_COMPARED
            || items.iter().any(|item| !matches!(item.ty, Type::Int | Type::Glyph | Type::Bool | Type::Cell))
        {
            return None;
        }
        let mut chosen = self.value(items.first()?);
        for (number, item) in (1..).zip(&items[1..]) {
            let (item, is_this) = (self.value(item), self.code.eq(place, Num::constant(number)));
            chosen = self.selected(is_this, &item, &chosen)?;
        }
        self.confined(place, Interval::new(0, items.len() as i64 - 1));
        Some(chosen)
    }

    pub(super) fn look_up(&mut self, collection: &Sym, key: &Sym) -> Option<Sym> {
        if let Some(value) = self.look_up_in_place(collection, key) {
            return Some(value);
        }
        let object = self.object(collection)?;
        let (is_there, value) = match (&*object.form, &key.data) {
            (Form::List { .. } | Form::Bytes { .. }, &Data::Scalar(Scalar::Int, index)) => {
                return self.list_item(&object, index);
            }
            (Form::Field { value, is_narrow, is_total, .. }, &Data::Cell(cell)) => {
                let Located { is_inside, index } = self.locate_in_field(&object, cell);
                let values = self.header(&object, FIELD_VALUES, Interval::ALL);
                let width = if *is_narrow { Width::Byte } else { Width::Word };
                let word = self.code.load(values, index, width, object.memory(), Interval::ALL);
                let repr = Repr { may_be_none: value.may_be_none || !is_total, form: value.form.clone() };
                (is_inside, self.guarded(word, is_inside, &repr, object.is_constant))
            }
            (Form::Map { value, .. }, _) => {
                let keys = self.keys(&object)?;
                let Found { is_inside, index } = self.find(&keys, key)?;
                let values = self.header(&object, MAP_VALUES, Interval::ALL);
                let place = self.code.add(index, LIST_ITEMS.into());
                let word = self.code.load(values, place, Width::Word, object.memory(), Interval::ALL);
                (is_inside, self.guarded(word, is_inside, value, object.is_constant))
            }
            _ => return None,
        };
        Some(Sym { is_none: self.code.select(is_there, value.is_none, Num::TRUE), data: value.data })
    }

    /// A word that was read at index 0 unless `is_there`. An empty collection has a spare word there, which is no value.
    fn guarded(&mut self, word: Num, is_there: Num, repr: &Repr, is_constant: bool) -> Sym {
        match repr.form {
            Form::Scalar(_, bounds) if bounds.contains(0) || repr.may_be_none && is_there == Num::TRUE => {
                self.unpacked(word, repr, is_constant)
            }
            Form::Scalar(kind, bounds) => {
                let form = Form::Scalar(kind, bounds.hull(Interval::exactly(0)));
                self.unpacked(word, &Repr { form, ..*repr }, is_constant)
            }
            Form::Cell { coordinates, .. } if is_there != Num::TRUE => {
                self.unpacked(word, &Repr { form: Form::Cell { coordinates, is_on_grid: false }, ..*repr }, is_constant)
            }
            _ => self.unpacked(word, repr, is_constant),
        }
    }

    pub(super) fn size(&mut self, all: &'p Expr) -> Num {
        if let Some(packed) = self.packed_of(all) {
            return self.packed_size(&packed, all);
        }
        if let Some(selection) = self.selection_of(all) {
            return self.count_selected(&selection);
        }
        let is_filtered = match &all.kind {
            Kind::Fold(fold) => fold.kind == FoldKind::List || super::members::is_filter(fold),
            Kind::Op(Op::Intersect | Op::Difference, parts) => self.packed_of(&parts[0]).is_some(),
            _ => false,
        };
        if is_filtered && !all.is_fixed() {
            return self.count_members(all);
        }
        let all = self.peek(all);
        let all: Sym = self.present(all).into();
        self.size_of(all)
    }

    pub(super) fn size_of(&mut self, all: Sym) -> Num {
        if let Some(known @ (Value::Set(_) | Value::List(_) | Value::Map(_))) = self.known(&all)
            && let Ok(size) = i64::try_from(known.size())
        {
            return size.into();
        }
        if let Data::Range(_, low, high) = all.data {
            let span = self.arithmetic(Op::Sub, high, low);
            let size = self.arithmetic(Op::Add, span, 1.into());
            return self.code.max(size, 0.into());
        }
        if let Some(bits) = self.small_cells(&all) {
            return self.code.unary(Unary::CountOnes, bits);
        }
        let size = self.object(&all).and_then(|object| match &*object.form {
            Form::List { length, .. } | Form::Bytes { length, .. } => Some(self.header(&object, LENGTH, *length)),
            Form::Set { .. } | Form::Text => Some(self.header(&object, LENGTH, Interval::SIZES)),
            Form::Cells => Some(self.try_call(Service::CountCells, &[object.address]).within(Interval::SIZES)),
            Form::Map { .. } => self.keys(&object).map(|keys| self.header(&keys, LENGTH, Interval::SIZES)),
            _ => None,
        });
        size.unwrap_or_else(|| {
            let size = self.interpreted(Op::Size, vec![all], &Type::Int);
            self.scalar(size, Scalar::Int)
        })
    }
}

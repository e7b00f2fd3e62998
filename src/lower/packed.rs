//! State variables. A set or a table is read and changed where it lies, as bits.

use std::rc::Rc;

use super::Lowering;
use super::code::{Unary, Width};
use super::domains::Codes;
use super::flow::Slot;
use super::interval::Interval;
use super::lookup::Found;
use super::members::Visit;
use super::numbers::{Memory, Num};
use super::routine::Searched;
use super::statements::change_of;
use super::symbol::{Data, Sym};
use super::unpack::{Bits, Variable};
use crate::analysis::TableKeys;
use crate::ir::{ConstId, Expr, FoldKind, Kind, Needs, Op, Place, Stmt, Type, VariableForm};
use crate::layout::{self, Packing};
use crate::value::Scalar;

pub struct Packed {
    pub index: usize,
    pub storage: Storage,
    pub codes: Codes,
    pub shape: Shape,
    /// The constant that gives a table's keys or a set's domain, and whether those are the same in every case.
    pub keys_constant: Option<ConstId>,
    pub are_keys_known: bool,
    pub items: Num,
    pub item_bits: Num,
    item_mask: Num,
    /// A `require` may refuse the move after an item has left the domain, which is then no error.
    may_stray: bool,
}

#[derive(Clone, Copy)]
pub enum Storage {
    /// In `Slot::Variable`.
    Register(Bits),
    /// In so many whole words from the first. An item's bits are a power of two.
    Words { first: usize, count: usize, item_bits: i64 },
}

pub enum Shape {
    Subset,
    List,
    Map(Codes),
}

impl Packed {
    pub fn word_count(&self) -> i64 {
        if let Storage::Words { count, .. } = self.storage { count as i64 } else { 1 }
    }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn unpack_packed(&mut self, index: usize, address: Num, codes: Codes) -> Packed {
        fn packing<'a>(search: Searched<'a, '_>, index: usize) -> &'a Packing {
            &search.layout.variables[index]
        }
        let shape = match &self.program.rules.variables[index].form {
            VariableForm::Table(keys) => {
                let is_list = |search: Searched<'_, '_>, index| {
                    matches!(packing(search, index).form, layout::Form::Table(TableKeys::Count(_)))
                };
                match self.assumed_of_search(move |search| is_list(search, index).into()) {
                    1 => Shape::List,
                    _ => Shape::Map(Codes {
                        set: self.value(keys),
                        ty: keys.ty.member().unwrap_or(Type::Any),
                        is_grid: self.program.is_the_grid(keys),
                    }),
                }
            }
            _ => Shape::Subset,
        };
        let declared = &self.program.rules.variables[index];
        let keys = if let VariableForm::Table(keys) = &declared.form { Some(keys) } else { declared.domain.as_ref() };
        let are_keys_known = keys.is_some_and(|keys| self.is_known(keys));
        let keys_constant = keys.and_then(|keys| if let Kind::Const(id) = keys.kind { Some(id) } else { None });
        let is_domain_known = self.known(&codes.set).is_some();
        let count = match self.outline.words {
            1 => 1,
            _ => self.assumed_of_search(move |search| packing(search, index).chunks.len().max(1) as i64) as usize,
        };
        let storage = if count == 1 {
            let bits = self.bits(address, are_keys_known && is_domain_known, move |layout| {
                layout.variables[index].chunks.first().copied().unwrap_or_default()
            });
            self.frame.insert(Slot::Variable(index), Sym::int(bits.code));
            Storage::Register(bits)
        } else {
            let first = self.assumed_of_search(move |search| {
                packing(search, index).chunks.first().map_or(0, |slot| slot.word as i64)
            });
            let item_bits = self.assumed_of_search(move |search| packing(search, index).item_bits.into());
            Storage::Words { first: first as usize, count, item_bits }
        };
        let (item_bits, item_mask) = match (&shape, storage) {
            (Shape::Subset, _) => (1.into(), 1.into()),
            (_, Storage::Words { item_bits, .. }) if !is_domain_known => {
                (item_bits.into(), ((!0u64).checked_shr(64 - item_bits as u32).unwrap_or(0) as i64).into())
            }
            _ => (
                self.of_layout(is_domain_known, move |layout| layout.variables[index].item_bits.into()),
                // The items of a long table may have more bits than any code.
                self.of_layout(is_domain_known, move |layout| {
                    let packing = &layout.variables[index];
                    (packing.item_mask() >> (packing.item_bits - packing.domain.bits())) as i64
                }),
            ),
        };
        let items = self.of_layout(are_keys_known, move |layout| layout.variables[index].items as i64);
        let mut may_stray = false;
        if let Data::Range(kind, low, _) = codes.set.data {
            let is_check = |stmt: &Stmt| matches!(stmt, Stmt::Require(condition, _) if condition.needs.any_of(Needs::variable(index)));
            self.program.rules.each_stmt(&mut |stmt| may_stray |= is_check(stmt));
            self.frame.insert(Slot::StrayValue(index), Data::Scalar(kind, low).into());
        }
        self.frame.insert(Slot::StrayItem(index), Sym::int((-1).into()));
        Packed { index, storage, codes, shape, keys_constant, are_keys_known, items, item_bits, item_mask, may_stray }
    }

    /// Whether a part of a declaration is the same whenever the routine runs.
    fn is_known(&mut self, expr: &'p Expr) -> bool {
        let is_a_name = matches!(expr.kind, Kind::Lit(_) | Kind::Const(_));
        is_a_name.then(|| self.value(expr)).is_some_and(|value| self.known(&value).is_some())
    }

    /// The bounds of a variable's domain, if the expression reads a number of it and they are known.
    pub(super) fn range_read_by(&self, expr: &Expr) -> Option<Interval> {
        let Kind::Var(index) = &expr.op().map_or(expr, |(_, parts)| &parts[0]).kind else { return None };
        let set = match self.origin.as_ref()?.variables.get(*index)? {
            Variable::Packed(packed) => &packed.codes.set,
            Variable::Single(single) => &single.codes.set,
        };
        let Data::Range(_, low, high) = set.data else { return None };
        Some(Interval::new(low.known()?, high.known()?)).filter(|range| range.low <= range.high)
    }

    /// The variable, if the expression is one that is a set or a table.
    pub(super) fn packed_of(&self, expr: &Expr) -> Option<Rc<Packed>> {
        let Kind::Var(index) = expr.kind else { return None };
        self.packed(index)
    }

    fn packed(&self, index: usize) -> Option<Rc<Packed>> {
        match self.origin.as_ref()?.variables.get(index)? {
            Variable::Packed(packed) => Some(packed.clone()),
            Variable::Single(_) => None,
        }
    }

    pub(super) fn packed_word(&mut self, packed: &Packed, place: Num) -> Num {
        let Storage::Words { first, .. } = packed.storage else {
            return self.read_number_in(Slot::Variable(packed.index));
        };
        let place = self.code.add(place, (first as i64).into());
        self.row_word(place)
    }

    pub(super) fn row_word(&mut self, place: Num) -> Num {
        let memory =
            if self.read_number_in(Slot::IsRowShared) == Num::TRUE { Memory::Constant } else { Memory::Mutable };
        self.code.load(self.read_number_in(Slot::Row), place, Width::Word, memory, Interval::ALL)
    }

    pub(super) fn set_packed_word(&mut self, packed: &Packed, place: Num, word: Num) {
        let Storage::Words { first, .. } = packed.storage else {
            self.frame.insert(Slot::Variable(packed.index), Sym::int(word));
            return;
        };
        let (row, place) = (self.own_row(), self.code.add(place, (first as i64).into()));
        self.code.store(row, place, Width::Word, word);
    }

    /// The word and the bit at which an item begins.
    pub(super) fn item_place(&mut self, packed: &Packed, item: Num) -> (Num, Num) {
        let bit = self.code.mul(item, packed.item_bits);
        (self.code.shift_right(bit, 6.into()), bit)
    }

    /// `item` must be one of the variable's, or 0.
    fn item_code(&mut self, packed: &Packed, item: Num) -> Num {
        let (place, bit) = self.item_place(packed, item);
        let word = self.packed_word(packed, place);
        let shifted = self.code.shift_right(word, bit);
        self.code.and(shifted, packed.item_mask)
    }

    pub(super) fn set_item(&mut self, packed: &Packed, item: Num, value: &Sym) {
        let found = self.encoded(&packed.codes, value);
        if packed.may_stray && matches!(value.data, Data::Scalar(..)) {
            let value = self.present(value.clone()).into();
            self.note_stray(packed, item, &value, found.is_inside);
        } else {
            let has_stray = self.has_stray(packed);
            self.bail_if(has_stray);
            self.bail_unless(found.is_inside);
        }
        let (place, bit) = self.item_place(packed, item);
        let old = self.item_code(packed, item);
        let change = self.code.xor(old, found.index);
        let change = self.code.shift_left(change, bit);
        let word = self.packed_word(packed, place);
        let word = self.code.xor(word, change);
        self.set_packed_word(packed, place, word);
    }

    pub(super) fn has_stray(&mut self, packed: &Packed) -> Num {
        self.code.le(0.into(), self.read_number_in(Slot::StrayItem(packed.index)))
    }

    fn note_stray(&mut self, packed: &Packed, item: Num, value: &Sym, is_inside: Num) {
        let (stray, has_stray) = (self.read_number_in(Slot::StrayItem(packed.index)), self.has_stray(packed));
        let is_other = self.code.ne(stray, item);
        let has_other = self.code.and(has_stray, is_other);
        let are_two = self.code.select(is_inside, Num::FALSE, has_other);
        self.bail_if(are_two);
        let otherwise = self.code.select(has_other, stray, (-1).into());
        let stray = self.code.select(is_inside, otherwise, item);
        self.frame.insert(Slot::StrayItem(packed.index), Sym::int(stray));
        let earlier = self.read(Slot::StrayValue(packed.index));
        let value = self.selected(is_inside, &earlier, value).unwrap_or_else(|| self.give_up());
        self.frame.insert(Slot::StrayValue(packed.index), value);
    }

    pub(super) fn item_value(&mut self, packed: &Packed, item: Num) -> Sym {
        let code = self.item_code(packed, item);
        let value = self.decoded(&packed.codes, code);
        let is_stray = self.code.eq(self.read_number_in(Slot::StrayItem(packed.index)), item.within(Interval::SIZES));
        if is_stray == Num::FALSE {
            return value;
        }
        self.selected(is_stray, &self.read(Slot::StrayValue(packed.index)), &value).unwrap_or_else(|| self.give_up())
    }

    pub(super) fn set_member(&mut self, packed: &Packed, member: &Sym, is_added: bool) {
        self.bail_if(member.is_none);
        let found = self.encoded(&packed.codes, member);
        let mut condition = found.is_inside;
        if is_added {
            self.bail_unless(std::mem::replace(&mut condition, Num::TRUE));
        }
        let (place, bit) = self.item_place(packed, found.index);
        let word = self.packed_word(packed, place);
        let word = self.with_bit(word, bit, is_added, condition);
        self.set_packed_word(packed, place, word);
    }

    /// The item that a key or a member names. A list bails out on an index outside it.
    pub(super) fn item_of(&mut self, packed: &Packed, key: &Sym) -> Found {
        match &packed.shape {
            Shape::Map(keys) => return self.encoded(keys, key),
            Shape::Subset => return self.encoded(&packed.codes, key),
            Shape::List => {}
        }
        let index = self.scalar(key.clone(), Scalar::Int);
        let is_inside = self.code.is_index(index, packed.items);
        self.bail_unless(is_inside);
        Found { is_inside: Num::TRUE, index: index.within(Interval::new(0, (packed.items.bounds.high - 1).max(0))) }
    }

    pub(super) fn packed_index(&mut self, packed: &Packed, key: &Sym) -> Sym {
        let found = self.item_of(packed, key);
        let value = self.item_value(packed, found.index);
        Sym { is_none: self.code.select(found.is_inside, value.is_none, Num::TRUE), data: value.data }
    }

    pub(super) fn packed_holds(&mut self, packed: &Rc<Packed>, member: &Sym, site: &'p Expr) -> Num {
        match &packed.shape {
            Shape::Map(keys) => self.encoded(keys, member).is_inside,
            Shape::List if let Some(places) = self.places_of(packed, member) => {
                let is_missing = self.is_none_selected(&places);
                self.code.not(is_missing)
            }
            Shape::List => self.is_among(member, &mut |this, visit| this.each_packed(packed, site, 10, visit)),
            Shape::Subset => {
                let found = self.encoded(&packed.codes, member);
                let bit = self.item_code(packed, found.index);
                self.code.and(found.is_inside, bit)
            }
        }
    }

    pub(super) fn packed_size(&mut self, packed: &Packed, site: &'p Expr) -> Num {
        let Shape::Subset = packed.shape else { return packed.items };
        let size = self.accumulate(Sym::int(0.into()), |this, slot| {
            this.each_number_below(site, packed.word_count().into(), 4, &mut |this, place| {
                let word = this.packed_word(packed, place);
                let ones = this.code.unary(Unary::CountOnes, word);
                let so_far = this.code.add(this.read_number_in(slot), ones);
                this.frame.insert(slot, Sym::int(so_far.within(Interval::SIZES)));
            });
        });
        self.scalar(size, Scalar::Int).within(Interval::SIZES)
    }

    /// Unrolled if the count is known and small.
    pub(super) fn each_number_below(
        &mut self,
        site: &'p Expr,
        count: Num,
        heaviness: usize,
        body: &mut dyn FnMut(&mut Self, Num),
    ) {
        let last = self.code.sub(count, 1.into());
        self.each_of(Data::Range(Scalar::Int, 0.into(), last).into(), site, heaviness, &mut |this, number| {
            let number = this.scalar(number, Scalar::Int);
            body(this, number);
        });
    }

    pub(super) fn each_packed(&mut self, packed: &Packed, site: &'p Expr, heaviness: usize, visit: Visit<Self>) {
        match &packed.shape {
            Shape::Map(keys) => self.each_of(keys.set.clone(), site, heaviness, visit),
            Shape::List => self.each_number_below(site, packed.items, heaviness + 6, &mut |this, item| {
                let value = this.item_value(packed, item);
                visit(this, value);
            }),
            Shape::Subset => {
                let mut word_at = |this: &mut Self, place| this.packed_word(packed, place);
                self.each_bit(site, packed.word_count().into(), &mut word_at, &mut |this, code| {
                    let member = this.decoded(&packed.codes, code);
                    visit(this, member);
                });
            }
        }
    }

    /// Compares the variable's words with those that a constant would have. `None` if it has too many.
    pub(super) fn packed_equals(&mut self, packed: &Packed, other: ConstId) -> Option<Num> {
        const MOST_WORDS: i64 = 32;
        if packed.word_count() > MOST_WORDS {
            return None;
        }
        let index = packed.index;
        let words = move |case: &super::routine::Case| {
            let packing = &case.search?.layout.variables[index];
            let mut words = vec![0; packing.chunks.len().max(1)];
            let fits = packing.encode(case.instance.available(other)?, |chunk, bits| words[chunk] |= bits).is_some();
            Some(fits.then_some(words))
        };
        words(&self.case)?;
        let has_stray = self.has_stray(packed);
        self.bail_if(has_stray);
        let mut is_equal = self.word_of_case(move |case| Some(words(case)?.is_some().into())).within(Interval::TRUTH);
        for place in 0..packed.word_count() {
            let wanted = self.word_of_case(move |case| {
                Some(words(case)?.and_then(|words| words.get(place as usize).copied()).unwrap_or(0) as i64)
            });
            let word = self.packed_word(packed, place.into());
            let is_same = self.code.eq(word, wanted);
            is_equal = self.code.and(is_equal, is_same);
        }
        Some(is_equal)
    }

    /// The whole value of a variable.
    pub(super) fn variable(&mut self, index: usize, site: &'p Expr) -> Sym {
        let Some(packed) = self.packed(index) else { return self.read(Slot::Variable(index)) };
        let kind = match packed.shape {
            Shape::Subset => FoldKind::Set,
            Shape::List => FoldKind::List,
            Shape::Map(_) => FoldKind::Map,
        };
        self.collected(kind, &mut |this, push| {
            this.each_packed(&packed, site, 200, &mut |this, member| {
                let mut parts = vec![member.clone()];
                if kind == FoldKind::Map {
                    parts.push(this.packed_index(&packed, &member));
                }
                push(this, &parts);
            });
        })
    }

    pub(super) fn assign_variable(&mut self, index: usize, value: &'p Expr) {
        let Some(packed) = self.packed(index) else {
            let value = self.value(value);
            self.frame.insert(Slot::Variable(index), value);
            return;
        };
        let (Some((op, operands)), Some((_, [target, ..]))) = (change_of(Place::Var(index), value), value.op()) else {
            return self.replace_packed(&packed, value);
        };
        let operands = self.change_operands(op, target, operands);
        if op != Op::Update {
            return self.set_member(&packed, &operands[0], op == Op::With);
        }
        let found = self.item_of(&packed, &operands[0]);
        self.bail_unless(found.is_inside);
        self.set_item(&packed, found.index, &operands[1]);
    }
}

//! Comprehensions that pick keys of a table by their items, or members by a set in the state. They make no test for each.

use std::rc::Rc;

use super::Lowering;
use super::code::Unary;
use super::lanes::Lanes;
use super::masks::Outsiders;
use super::members::{Visit, is_filter};
use super::numbers::Num;
use super::packed::{Packed, Shape};
use super::routine::Case;
use super::symbol::{Data, Sym};
use super::tables::Arguments;
use crate::analysis::TableKeys;
use crate::ir::{Expr, Fold, FoldKind, Kind, Local, Op, Type};
use crate::layout::{Form, Packing};
use crate::value::{Scalar, Value};

/// Some of the items of a variable.
pub struct Selection {
    packed: Rc<Packed>,
    lanes: Lanes,
    flags: Num,
    /// Its members are the items of a list themselves, and not their keys.
    is_of_items: bool,
}

/// A condition on one item of a variable.
struct Test<'p> {
    packed: Rc<Packed>,
    lanes: Lanes,
    /// What the item is compared with. `None` for a set, which is asked whether it has the member.
    value: Option<&'p Expr>,
    /// It holds where the item is the value, or the member is there.
    is_positive: bool,
    is_of_items: bool,
}

/// The flags of the items that some members name, and whether they all name one.
fn flags_named(packing: &Packing, lanes: Lanes, members: &Value) -> Option<(i64, bool)> {
    const MOST_MEMBERS: usize = 1 << 12;
    let item = |member: &Value| match &packing.form {
        Form::Table(TableKeys::Count(count)) => usize::try_from(member.number()?).ok().filter(|item| item < count),
        Form::Table(TableKeys::Listed(keys)) => keys.binary_search(member).ok(),
        _ => packing.domain.code(member).map(|code| code as usize).filter(|&code| code < packing.items),
    };
    let is_ascending = matches!(members, Value::Set(_) | Value::Map(_));
    (is_ascending && members.size() <= MOST_MEMBERS).then(|| {
        members.members().fold((0, true), |(flags, are_all_named), member| match item(&member) {
            Some(item) => (flags | lanes.flag(item), are_all_named),
            None => (flags, false),
        })
    })
}

impl Selection {
    fn of(test: Test, flags: Num) -> Self {
        Selection { packed: test.packed, lanes: test.lanes, flags, is_of_items: test.is_of_items }
    }
}

impl<'p> Lowering<'_, 'p> {
    /// What it takes for `condition` to be as `wanted`, if that is a test of the item that a comprehension's member names.
    fn item_test(&mut self, fold: &'p Fold, condition: &'p Expr, wanted: bool) -> Option<Test<'p>> {
        let is_member = |expr: &Expr| matches!(expr.kind, Kind::Local(local) if local == fold.local);
        let (variable, value, is_positive, is_of_items) = match condition.op()? {
            (Op::Not, [inner]) => return self.item_test(fold, inner, !wanted),
            (Op::In, [member, set, ..]) if is_member(member) && matches!(set.ty, Type::Set(_)) => {
                (set, None, wanted, false)
            }
            (op @ (Op::Eq | Op::Ne), [a, b]) => {
                let (item, value) = if b.free.contains(&fold.local) { (b, a) } else { (a, b) };
                is_plain_and_apart_from(value, fold.local).then_some(())?;
                let (table, is_of_items) = match item.op() {
                    Some((Op::Index, [table, key, ..])) if is_member(key) => (table, false),
                    _ if is_member(item) && matches!(fold.over.ty, Type::List(_)) => (&fold.over, true),
                    _ => return None,
                };
                (table, Some(value), (op == Op::Eq) == wanted, is_of_items)
            }
            _ => return None,
        };
        let packed = self.packed_of(variable)?;
        Some(Test { lanes: self.lanes(&packed)?, packed, value, is_positive, is_of_items })
    }

    /// Those of some flags whose items pass the test. The spare flag stands for a key that the variable does not have.
    fn passing(&mut self, test: &Test<'p>, among: Num, spare: i64) -> Num {
        let negative = match test.value {
            Some(value) => {
                let value = self.value(value);
                self.differing(&test.packed, test.lanes, &value)
            }
            None => {
                let members = self.packed_word(&test.packed, 0.into());
                self.code.xor(members, (-1).into())
            }
        };
        let negative = self.code.or(negative, spare.into());
        let passing = if test.is_positive { self.code.xor(negative, (-1).into()) } else { negative };
        self.code.and(passing, among)
    }

    fn all_flags(&mut self, packed: &Packed, lanes: Lanes) -> Num {
        let index = packed.index;
        match packed.items.known() {
            Some(items) => lanes.first_flags(items as usize).into(),
            None => self.word_of_case(move |case| {
                let packing = &case.search?.layout.variables[index];
                lanes.has_flags_for(packing.items).then(|| lanes.first_flags(packing.items))
            }),
        }
    }

    /// The flags of the items that a constant collection names. With `must_all_name`, `None` if a member names none.
    pub(super) fn flags_of_constant(
        &mut self,
        packed: &Packed,
        lanes: Lanes,
        members: &'p Expr,
        must_all_name: bool,
    ) -> Option<Num> {
        let (mark, frame) = (self.code.mark(), self.frame.clone());
        let value = self.peek(members);
        let known = self.known(&value).filter(|_| self.code.is_reached());
        self.cut_back(mark);
        self.frame = frame;
        let id = if let Kind::Const(id) = members.kind { Some(id) } else { None };
        if id.is_some() && id == packed.keys_constant {
            return Some(self.all_flags(packed, lanes));
        }
        let (index, is_fixed) = (packed.index, known.is_some() && packed.are_keys_known);
        let flags = move |case: &Case| {
            let members = known.as_ref().or_else(|| case.instance.available(id?))?;
            let packing = &case.search?.layout.variables[index];
            lanes.has_flags_for(packing.items).then_some(())?;
            let (flags, are_all_named) = flags_named(packing, lanes, members)?;
            (are_all_named || !must_all_name).then_some(flags)
        };
        let current = flags(&self.case)?;
        Some(if is_fixed { current.into() } else { self.word_of_case(flags) })
    }

    /// The flags of all that a comprehension runs over.
    fn flags_over(&mut self, fold: &'p Fold, test: &Test<'p>) -> Option<Num> {
        let is_itself = self.packed_of(&fold.over).is_some_and(|over| over.index == test.packed.index);
        if test.is_of_items || is_itself && matches!(test.packed.shape, Shape::Map(_)) {
            return Some(self.all_flags(&test.packed, test.lanes));
        }
        self.flags_of_constant(&test.packed, test.lanes, &fold.over, true)
    }

    /// The members of a comprehension for which a condition is as `wanted`, whatever its own filter says.
    pub(super) fn selection(&mut self, fold: &'p Fold, condition: &'p Expr, wanted: bool) -> Option<Selection> {
        let test = self.item_test(fold, condition, wanted)?;
        let among = self.flags_over(fold, &test)?;
        let flags = self.passing(&test, among, 0);
        Some(Selection::of(test, flags))
    }

    /// For `{k in S where T[k] == v}`, and for sets in the state that are combined with others.
    pub(super) fn selection_of(&mut self, set: &'p Expr) -> Option<Selection> {
        if let Kind::Fold(fold) = &set.kind {
            return self.selection(fold, fold.filter.as_ref().filter(|_| is_filter(fold))?, true);
        }
        let domain = self.domain_in(set)?;
        let flags = self.mask(&domain, set, Outsiders::Excluded)?;
        Some(Selection { flags, packed: domain.packed, lanes: domain.lanes, is_of_items: false })
    }

    /// `bit` must be a flag, or 0 if there is an item at all.
    fn selected_member(&mut self, selection: &Selection, bit: Num) -> Sym {
        let packed = &selection.packed;
        let item = self.flagged_item(packed, selection.lanes, bit);
        match &packed.shape {
            Shape::Subset => self.decoded(&packed.codes, item),
            Shape::Map(keys) => self.decoded(keys, item),
            Shape::List if selection.is_of_items => self.item_value(packed, item),
            Shape::List => Sym::int(item),
        }
    }

    pub(super) fn each_selected(&mut self, selection: &Selection, site: &'p Expr, visit: Visit<Self>) {
        self.each_bit(site, 1.into(), &mut |_, _| selection.flags, &mut |this, bit| {
            let member = this.selected_member(selection, bit);
            visit(this, member);
        });
    }

    pub(super) fn count_selected(&mut self, selection: &Selection) -> Num {
        self.code.unary(Unary::CountOnes, selection.flags)
    }

    pub(super) fn is_none_selected(&mut self, selection: &Selection) -> Num {
        self.code.eq(selection.flags, 0.into())
    }

    /// `the`.
    pub(super) fn only_selected(&mut self, selection: &Selection) -> Sym {
        let count = self.count_selected(selection);
        let is_one = self.code.eq(count, 1.into());
        self.bail_unless(is_one);
        let bit = self.code.unary(Unary::TrailingZeros, selection.flags);
        self.selected_member(selection, bit)
    }

    /// The places at which a list in the state has an item.
    pub(super) fn places_of(&mut self, packed: &Rc<Packed>, item: &Sym) -> Option<Selection> {
        let lanes = self.lanes(packed).filter(|_| item.is_plain())?;
        let (differing, all) = (self.differing(packed, lanes, item), self.all_flags(packed, lanes));
        let equal = self.code.xor(differing, (-1).into());
        Some(Selection { flags: self.code.and(equal, all), packed: packed.clone(), lanes, is_of_items: false })
    }

    /// The least or the greatest member, or `none`.
    pub(super) fn outermost_selected(&mut self, selection: &Selection, is_greatest: bool) -> Sym {
        let bit = self.outermost_bit(selection.flags, is_greatest);
        let member = self.selected_member(selection, bit);
        let data = self.present(member);
        Sym { is_none: self.is_none_selected(selection), data }
    }

    /// The value of a comprehension that needs no loop.
    pub(super) fn fold_of_lanes(&mut self, fold: &'p Fold) -> Option<Sym> {
        let is_of_members = matches!(fold.body.kind, Kind::Local(local) if local == fold.local);
        match (fold.kind, &fold.filter, &fold.body.kind) {
            (FoldKind::Any, ..) => self.is_any(fold, true).map(Sym::truth),
            (FoldKind::All, ..) => self.is_any(fold, false).map(|fails| Sym::truth(self.code.not(fails))),
            (FoldKind::Sum, None, Kind::If(parts))
                if (parts[1].literal(), parts[2].literal()) == (Some(&Value::Int(1)), Some(&Value::Int(0))) =>
            {
                let selection = self.selection(fold, &parts[0], true)?;
                Some(Sym::int(self.count_selected(&selection)))
            }
            (FoldKind::Min | FoldKind::Max, Some(filter), _)
                if is_of_members && !matches!(fold.over.ty, Type::List(_)) =>
            {
                let selection = self.selection(fold, filter, true)?;
                Some(self.outermost_selected(&selection, fold.kind == FoldKind::Max))
            }
            _ => None,
        }
    }

    /// Whether the body is as `wanted` for any member.
    fn is_any(&mut self, fold: &'p Fold, wanted: bool) -> Option<Num> {
        let test = self.item_test(fold, &fold.body, wanted)?;
        let constant = if fold.filter.is_none() { self.flags_over(fold, &test) } else { None };
        if let (Some(flags), Some(value), false) = (constant.and_then(Num::known), test.value, test.is_positive)
            && flags != 0
        {
            let value = self.value(value);
            let are_equal = self.are_all_equal(&test.packed, test.lanes, flags, &value);
            return Some(self.code.not(are_equal));
        }
        let passing = match constant {
            Some(among) => self.passing(&test, among, 0),
            None => {
                let among = self.tabled_flags(fold, &test)?;
                self.passing(&test, among, test.lanes.spare_flag())
            }
        };
        Some(self.code.ne(passing, 0.into()))
    }

    /// The flags of a comprehension's members, from a table. The spare flag is for those that name no item.
    fn tabled_flags(&mut self, fold: &'p Fold, test: &Test<'p>) -> Option<Num> {
        let (packed, lanes) = (&test.packed, test.lanes);
        let has_spare = packed.items.bounds.high < 64;
        // A missing key reads as `none`, which the value must not be.
        let is_never_none = test.value.is_none_or(|value| self.is_never_none(value));
        if !has_spare || !is_never_none || test.is_of_items || self.program.wraps() || !self.may_table() {
            return None;
        }
        let parts: Vec<&Expr> = [&fold.over].into_iter().chain(&fold.filter).collect();
        let arguments = Arguments::of(&parts, Some(fold.local))?;
        let site = std::ptr::from_ref(&fold.over).wrapping_byte_add(5);
        let flags = self.looked_up(site, &arguments, &mut |this| {
            let flags = this.accumulate(Sym::int(0.into()), |this, slot| {
                this.each_kept(fold, 100, &mut |this, member| {
                    let member = this.present(member).into();
                    let found = this.item_of(packed, &member);
                    let own = this.flag_of(lanes, found.index);
                    let own = this.code.select(found.is_inside, own, lanes.spare_flag().into());
                    let so_far = this.code.or(this.read_number_in(slot), own);
                    this.frame.insert(slot, Sym::int(so_far));
                });
            });
            Data::Bits(this.scalar(flags, Scalar::Int)).into()
        })?;
        self.small_cells(&flags)
    }

    fn is_never_none(&mut self, expr: &'p Expr) -> bool {
        let (mark, frame) = (self.code.mark(), self.frame.clone());
        let is_none = self.value(expr).is_none;
        let is_never_none = self.code.narrowed(is_none).known() == Some(0);
        self.cut_back(mark);
        self.frame = frame;
        is_never_none
    }
}

fn is_plain_and_apart_from(value: &Expr, local: Local) -> bool {
    matches!(value.ty, Type::Int | Type::Glyph | Type::Bool | Type::Cell) && !value.free.contains(&local)
}

//! Going through a collection, in order. One that is only gone through is never built, and a small known one is unrolled.

use super::code::{Unary, Width};
use super::conditions::conjuncts;
use super::expr::weight;
use super::flow::MOST_SPECULATED_WEIGHT;
use super::interval::Interval;
use super::loops::Rounds;
use super::numbers::Num;
use super::repr::*;
use super::small_cells::fits_a_word;
use super::stretches::is_spliced;
use super::symbol::{Data, Object, Sym};
use super::{Lowering, Site};
use crate::ir::{Expr, Fold, FoldKind, Kind, Op, Type};
use crate::limits::COLLECTION_ITEMS;
use crate::value::{Scalar, Value};

/// About how many instructions unrolling may make: for any search, and for a long one.
const MOST_UNROLLED: usize = 1500;
const MOST_UNROLLED_IF_LARGE: usize = 12_000;
/// An outermost loop over so few members is unrolled however heavy its body is.
const ALWAYS_UNROLLED: usize = 4;
/// Past this many copies, the two sides of a conditional collection share one loop.
const MOST_COPIES_FOR_SIDES: usize = 16;

/// Lowers the body of a loop for one member.
pub type Visit<'v, L> = &'v mut dyn FnMut(&mut L, Sym);

/// Whether it is `{x in S where C}`.
pub fn is_filter(fold: &Fold) -> bool {
    let keeps_members = matches!(fold.body.kind, Kind::Local(local) if local == fold.local);
    fold.kind == FoldKind::Set && keeps_members && matches!(fold.over.ty, Type::Set(_) | Type::Map(..))
}

impl<'p> Lowering<'_, 'p> {
    /// `visit` must not change what `over` reads. `heaviness` is about how many instructions it makes.
    pub(super) fn each(&mut self, over: &'p Expr, heaviness: usize, visit: Visit<Self>) {
        if let Some(packed) = self.packed_of(over) {
            return self.each_packed(&packed, over, heaviness, visit);
        }
        if let Some(selection) = self.selection_of(over) {
            return self.each_selected(&selection, over, visit);
        }
        match &over.kind {
            Kind::Op(op @ (Op::Intersect | Op::Difference), parts) if self.is_worth_filtering(over) => {
                self.each(&parts[0], heaviness + weight(&parts[1]), &mut |this, member| {
                    let member: Sym = this.present(member).into();
                    let is_in_second = this.holds(&member, &parts[1]);
                    let is_kept = if *op == Op::Intersect { is_in_second } else { this.code.not(is_in_second) };
                    this.when(is_kept, &mut |this| visit(this, member.clone()));
                });
            }
            Kind::Op(Op::MakeList, items) if self.may_unroll(items.len(), heaviness) => {
                let items = items.iter().map(|item| self.value(item)).collect();
                self.unrolled(items, visit);
            }
            Kind::Op(..) if is_spliced(over) && self.copies <= MOST_COPIES_FOR_SIDES => {
                self.each_spliced(over, heaviness, visit)
            }
            Kind::Op(Op::Ray, operands) if !self.program.wraps() => self.each_on_ray(over, operands, visit),
            Kind::Op(Op::MakeSet, members) if members.len() <= 2 && self.each_of_few(members, visit) => {}
            Kind::Fold(fold) if fold.kind == FoldKind::List || is_filter(fold) => {
                self.each_kept(fold, heaviness, &mut |this, _| {
                    let item = this.value(&fold.body);
                    visit(this, item);
                });
            }
            Kind::Let(local, parts) => {
                let value = self.value(&parts[0]);
                self.bind(*local, value);
                self.each(&parts[1], heaviness, visit);
            }
            Kind::If(parts) if self.copies <= MOST_COPIES_FOR_SIDES => {
                let condition = self.truth(&parts[0]);
                self.on_both_sides(condition, &mut |this, holds| {
                    this.each(&parts[if holds { 1 } else { 2 }], heaviness, visit)
                });
            }
            Kind::Else(parts) if self.copies <= MOST_COPIES_FOR_SIDES => {
                let first = self.value(&parts[0]);
                self.on_both_sides(first.is_none, &mut |this, is_none| match is_none {
                    true => this.each(&parts[1], heaviness, visit),
                    false => this.each_of(first.data.clone().into(), over, heaviness, visit),
                });
            }
            _ => {
                let collection = self.peek(over);
                self.each_of(collection, over, heaviness, visit);
            }
        }
    }

    /// Sets of cells are combined a word at a time, which beats testing the members of a large one.
    pub(super) fn is_worth_filtering(&mut self, combined: &'p Expr) -> bool {
        let Some((_, parts @ [first, _])) = combined.op().filter(|_| combined.ty == Type::set(Type::Cell)) else {
            return true;
        };
        match &first.kind {
            Kind::Const(id) => self.case.instance.available(*id).is_some_and(|set| set.size() <= 64),
            _ => {
                !fits_a_word(self.case.shape)
                    || parts
                        .iter()
                        .any(|part| matches!(part.kind, Kind::Var(_) | Kind::Fold(_) | Kind::Op(Op::MakeSet, _)))
            }
        }
    }

    fn on_both_sides(&mut self, condition: Num, side: &mut dyn FnMut(&mut Self, bool)) {
        let copies = self.copies;
        self.copies *= if condition.known().is_some() { 1 } else { 2 };
        self.branches(condition, &mut |this, holds| {
            side(this, holds);
            Sym::UNREACHED
        });
        self.copies = copies;
    }

    /// Binds each member of a comprehension that passes its filter.
    pub(super) fn each_kept(&mut self, fold: &'p Fold, heaviness: usize, visit: Visit<Self>) {
        let is_light = heaviness + weight(&fold.body) <= MOST_SPECULATED_WEIGHT;
        let heaviness = heaviness + weight(&fold.body) + fold.filter.as_ref().map_or(0, weight) + 2;
        // If the filter's first test picks the members, only the rest of it is left.
        let whole = fold.filter.as_ref().map(|filter| (filter, true));
        let parts = whole.and_then(|(filter, _)| conjuncts(filter, true));
        let first = parts.map(|parts| parts[0]).or(whole);
        let selection = first.and_then(|(test, wanted)| self.selection(fold, test, wanted));
        let grouping = first
            .filter(|first| first.1 && selection.is_none())
            .and_then(|(test, _)| self.grouping(fold.local, &fold.over, test));
        let filter = if selection.is_some() || grouping.is_some() { parts.map(|parts| parts[1]) } else { whole };
        let round = &mut |this: &mut Self, member: Sym| {
            this.bind(fold.local, member.clone());
            let is_kept = filter.map_or(Num::TRUE, |(filter, wanted)| this.is_as_wanted(filter, wanted));
            let work = &mut |this: &mut Self| visit(this, member.clone());
            if is_light {
                this.when_cheaply(std::ptr::from_ref(&fold.body).wrapping_byte_add(3), is_kept, work);
            } else {
                this.when(is_kept, work);
            }
        };
        match (&selection, &grouping) {
            (Some(selection), _) => self.each_selected(selection, &fold.over, round),
            (_, Some(grouping)) => self.each_in_group(grouping, round),
            _ => self.each(&fold.over, heaviness, round),
        }
    }

    /// A set of one or two members, put in order on the spot. Returns false if they are not plain.
    fn each_of_few(&mut self, members: &'p [Expr], visit: Visit<Self>) -> bool {
        let members: Vec<Sym> = members.iter().map(|member| self.value(member)).collect();
        let [a, b] = &members[..] else {
            self.unrolled(members, visit);
            return true;
        };
        let is_sortable = members.iter().all(|member| member.is_plain() && member.is_none == Num::FALSE);
        let Some(is_equal) = (if is_sortable { self.are_equal(a, b) } else { None }) else { return false };
        let [first, second] = [Op::Min, Op::Max].map(|op| self.apply(op, members.clone(), &Type::Any));
        self.copies *= 2;
        visit(self, first);
        let is_other = self.code.not(is_equal);
        self.when(is_other, &mut |this| visit(this, second.clone()));
        self.copies /= 2;
        true
    }

    pub(super) fn may_unroll(&mut self, count: usize, heaviness: usize) -> bool {
        let super::Specialisation { is_large, is_brief, .. } = self.inputs.specialisation;
        let most = if is_large { MOST_UNROLLED_IF_LARGE } else { MOST_UNROLLED };
        let instructions = self.copies.saturating_mul(count).saturating_mul(heaviness.max(1));
        let may_unroll = count <= 1 || instructions <= most || self.copies == 1 && count <= ALWAYS_UNROLLED;
        if may_unroll && is_brief && count > 1 {
            self.could_unroll_more = true;
            return false;
        }
        self.could_unroll_more |= !may_unroll && instructions <= MOST_UNROLLED_IF_LARGE;
        may_unroll
    }

    fn unrolled(&mut self, members: Vec<Sym>, visit: Visit<Self>) {
        let copies = self.copies;
        self.copies *= members.len().max(1);
        for member in members {
            visit(self, member);
        }
        self.copies = copies;
    }

    /// Goes through a collection that is there already.
    pub(super) fn each_of(&mut self, collection: Sym, over: &'p Expr, heaviness: usize, visit: Visit<Self>) {
        let collection = self.unboxed(collection, &over.ty);
        let collection: Sym = self.present(collection).into();
        if let Some(known @ (Value::Set(_) | Value::List(_) | Value::Map(_))) = self.known(&collection)
            && self.may_unroll(known.size(), heaviness)
        {
            let ty = over.ty.member().unwrap_or(Type::Any);
            let members = known.members().map(|member| self.literal(member, &ty)).collect();
            return self.unrolled(members, visit);
        }
        if let Data::Range(kind, low, high) = collection.data {
            return self
                .each_between(over, low, high, &mut |this, number, _| visit(this, Data::Scalar(kind, number).into()));
        }
        if let Data::Bits(bits) = collection.data {
            return self.each_cell_of(over, 1.into(), &mut |_, _| bits, visit);
        }
        let Some(object) = self.object(&collection) else { return drop(self.give_up()) };
        let (&Data::Fixed(set), Form::Set { member, .. }) = (&collection.data, &*object.form) else {
            return self.each_in_object(&object, over, visit);
        };
        let length = self.size_of(collection);
        self.each_below(over, length, &mut |this, code| {
            let word = this.code.add(code, SET_MEMBERS.into());
            let member = this.item(&object, word, member);
            this.numbering.note(&member, set, code);
            visit(this, member);
        });
    }

    /// The numbers of a range, which must not be too long to run through.
    pub(super) fn each_between(
        &mut self,
        site: Site,
        low: Num,
        high: Num,
        body: &mut dyn FnMut(&mut Self, Num, usize),
    ) {
        let span = self.arithmetic(Op::Sub, high, low);
        self.confined(span, Interval::new(i64::MIN, COLLECTION_ITEMS as i64 - 1));
        self.count(site, low, high, body);
    }

    /// The numbers below a count.
    pub(super) fn each_below(&mut self, site: Site, count: Num, body: &mut dyn FnMut(&mut Self, Num)) {
        let last = self.code.sub(count, 1.into());
        self.count(site, 0.into(), last, &mut |this, index, _| body(this, index));
    }

    pub(super) fn each_in_object(&mut self, object: &Object, site: Site, visit: Visit<Self>) {
        let (repr, length) = match &*object.form {
            Form::List { item, length } | Form::Bytes { item, length } => (item, *length),
            Form::Set { member, .. } => (member, Interval::SIZES),
            Form::Map { .. } if let Some(keys) = self.keys(object) => return self.each_in_object(&keys, site, visit),
            Form::Cells => return self.each_cell(object, site, visit),
            Form::Field { is_total: false, .. } => {
                let keys = self.part(object, FIELD_KEYS, Form::Cells);
                return self.each_cell(&keys, site, visit);
            }
            Form::Field { is_grid, .. } => {
                let sides = self.field_sides(object);
                let lines = self.code.mul(sides[0], sides[1]);
                let size = self.code.mul(lines, sides[2]).within(Interval::SIZES);
                return self.each_below(site, size, &mut |this, index| {
                    let cell = this.cell_at(index, sides);
                    let cell = this.tagged(cell, *is_grid);
                    visit(this, Data::Cell(cell).into());
                });
            }
            _ => return drop(self.give_up()),
        };
        let length = self.header(object, LENGTH, length);
        self.each_below(site, length, &mut |this, index| {
            let member = this.item_inside(object, index, repr);
            visit(this, member);
        });
    }

    fn each_cell(&mut self, cells: &Object, site: Site, visit: Visit<Self>) {
        let words = self.grid_words();
        let mut word_at =
            |this: &mut Self, place| this.code.load(cells.address, place, Width::Word, cells.memory(), Interval::ALL);
        self.each_cell_of(site, words, &mut word_at, visit);
    }

    pub(super) fn each_cell_of(
        &mut self,
        site: Site,
        words: Num,
        word_at: &mut dyn FnMut(&mut Self, Num) -> Num,
        visit: Visit<Self>,
    ) {
        let sides = self.sides();
        self.each_bit(site, words, word_at, &mut |this, index| {
            let cell = this.cell_at(index, sides);
            let cell = this.tagged(cell, true);
            visit(this, Data::Cell(cell).into());
        });
    }

    /// The places of the bits that are set in so many words.
    pub(super) fn each_bit(
        &mut self,
        site: Site,
        words: Num,
        word_at: &mut dyn FnMut(&mut Self, Num) -> Num,
        body: &mut dyn FnMut(&mut Self, Num),
    ) {
        let mut in_word = |this: &mut Self, place: Num| {
            let word = word_at(this, place);
            let rest = this.code.var_from(word);
            let first = this.code.mul(place, 64.into());
            this.repeat(site.wrapping_byte_add(1), Rounds::Few, &mut |this, exit| {
                let bits = this.code.get(rest, Interval::ALL);
                let is_done = this.code.eq(bits, 0.into());
                this.arrive_if(is_done, exit, Sym::UNREACHED);
                let lower = this.code.sub(bits, 1.into());
                let others = this.code.and(bits, lower);
                this.code.set(rest, others);
                let bit = this.code.unary(Unary::TrailingZeros, bits);
                let index = this.code.add(first, bit).within(Interval::SIZES);
                body(this, index);
            });
        };
        if words.known() == Some(1) { in_word(self, 0.into()) } else { self.each_below(site, words, &mut in_word) }
    }

    pub(super) fn count_members(&mut self, all: &'p Expr) -> Num {
        let count = self.accumulate(Sym::int(0.into()), |this, slot| {
            this.each(all, 1, &mut |this, _| {
                let more = this.code.add(this.read_number_in(slot).within(Interval::SIZES), 1.into());
                this.frame.insert(slot, Sym::int(more.within(Interval::SIZES)));
            });
        });
        self.scalar(count, Scalar::Int).within(Interval::SIZES)
    }

    /// `the`.
    pub(super) fn only_member(&mut self, all: &'p Expr) -> Sym {
        if let Some(selection) = self.selection_of(all) {
            return self.only_selected(&selection);
        }
        let mut only = Sym::UNREACHED;
        let is_found = self.accumulate(Sym::truth(Num::FALSE), |this, is_found| {
            only = this.accumulate(Sym::NONE, |this, slot| {
                this.each(all, 4, &mut |this, member| {
                    this.bail_if(this.read_number_in(is_found));
                    this.frame.insert(is_found, Sym::truth(Num::TRUE));
                    this.frame.insert(slot, member);
                });
            });
        });
        let is_found = self.scalar(is_found, Scalar::Bool);
        self.bail_unless(is_found);
        only
    }
}

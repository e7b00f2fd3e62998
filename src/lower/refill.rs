//! A set or a table in the state that is given a whole new value.

use std::ops::Range;
use std::rc::Rc;

use super::Lowering;
use super::code::Width;
use super::expr::weight;
use super::flow::Slot;
use super::interval::Interval;
use super::masks::Outsiders;
use super::numbers::{Memory, Num};
use super::packed::{Packed, Shape, Storage};
use super::stretches::is_spliced;
use super::symbol::{Data, Sym};
use crate::ir::{Expr, Fold, FoldKind, Kind, Op};
use crate::value::Scalar;

/// A comprehension with one member for each item of a table.
#[derive(Clone, Copy)]
struct Recipe<'p> {
    fold: &'p Fold,
    /// For a list, the first member of the range.
    first: Option<(Scalar, Num)>,
}

/// What is added to a set, or taken from it.
enum Change<'p> {
    One(Sym),
    All(Sym, &'p Expr),
}

impl<'p> Lowering<'_, 'p> {
    fn recipe(&mut self, packed: &Packed, expr: &'p Expr) -> Option<Recipe<'p>> {
        let Kind::Fold(fold) = &expr.kind else { return None };
        let Kind::Const(id) = fold.over.kind else { return None };
        match (&packed.shape, fold.kind, &fold.filter, self.constant(id, &fold.over.ty)) {
            (Shape::Map(_), FoldKind::Map, None, _) if packed.keys_constant == Some(id) => {
                Some(Recipe { fold, first: None })
            }
            (Shape::List, FoldKind::List, None, range @ Sym { data: Data::Range(kind, low, _), .. }) => {
                let size = self.size_of(range);
                let is_whole = self.code.eq(size, packed.items);
                self.bail_unless(is_whole);
                Some(Recipe { fold, first: Some((kind, low)) })
            }
            _ => None,
        }
    }

    /// The word with so many items from the first on.
    fn word_of_items(&mut self, packed: &Packed, recipe: Recipe<'p>, first: Num, count: Num) -> Num {
        let Recipe { fold, .. } = recipe;
        let word = self.accumulate(Sym::int(0.into()), |this, slot| {
            this.each_number_below(&fold.body, count, weight(&fold.body) + 4, &mut |this, lane| {
                let item = this.code.add(first, lane).within(Interval::new(0, (packed.items.bounds.high - 1).max(0)));
                let member = match (&packed.shape, recipe.first) {
                    (_, Some((kind, low))) => Data::Scalar(kind, this.code.add(low, item)).into(),
                    (Shape::Map(keys), _) => this.decoded(keys, item),
                    _ => this.give_up(),
                };
                this.bind(fold.local, member);
                let value = this.value(&fold.body);
                let found = this.encoded(&packed.codes, &value);
                this.bail_unless(found.is_inside);
                let bit = this.code.mul(lane, packed.item_bits);
                let code = this.code.shift_left(found.index, bit);
                let word = this.code.or(this.read_number_in(slot), code);
                this.frame.insert(slot, Sym::int(word));
            });
        });
        self.scalar(word, Scalar::Int)
    }

    /// Makes each word in a register. `per_word` items fill one.
    fn refill_by_words(&mut self, packed: &Packed, recipe: Recipe<'p>, table: Num, per_word: i64) {
        let fill = |this: &mut Self, place: Num, count: Num| {
            let first = this.code.mul(place, per_word.into());
            let word = this.word_of_items(packed, recipe, first, count);
            this.code.store(table, place, Width::Word, word);
        };
        let (full, site) = (packed.word_count() - 1, &recipe.fold.over);
        // Unrolling the words pays only where that makes every index known.
        if packed.items.known().is_some() {
            let heaviness = per_word as usize * (weight(&recipe.fold.body) + 4);
            self.each_number_below(site, full.into(), heaviness, &mut |this, place| fill(this, place, per_word.into()));
        } else {
            self.each_below(site, full.into(), &mut |this, place| fill(this, place, per_word.into()));
        }
        let rest = self.code.sub(packed.items, (full * per_word).into());
        fill(self, full.into(), rest.within(Interval::new(1, per_word)));
    }

    /// `fill` writes some words of the next edge, whose address it is given, while code still reads the state's own.
    fn with_next_words(&mut self, words: Range<usize>, fill: impl FnOnce(&mut Self, Num)) {
        let shared = self.read(Slot::Row);
        let row = match (&self.attempt, &self.origin) {
            (Some(attempt), Some(origin)) if origin.words == words.len() => self.next_row(attempt.output, origin.words),
            _ => self.own_row(),
        };
        let table = self.code.word_address(row, (words.start as i64).into());
        self.frame.insert(Slot::Row, shared);
        self.frame.insert(Slot::IsRowShared, Sym::truth(Num::TRUE));
        fill(self, table);
        self.frame.insert(Slot::Row, Sym::int(row));
        self.frame.insert(Slot::IsRowShared, Sym::truth(Num::FALSE));
    }

    /// Gives `put` the code of each item of a list as it comes, with the item's number.
    fn each_code(&mut self, packed: &Packed, items: &'p Expr, put: &mut dyn FnMut(&mut Self, Num, Num)) {
        let count = self.accumulate(Sym::int(0.into()), |this, slot| {
            this.each(items, 20, &mut |this, value| {
                let (item, found) = (this.read_number_in(slot), this.encoded(&packed.codes, &value));
                let has_room = this.code.is_index(item, packed.items);
                this.bail_unless(has_room);
                this.bail_unless(found.is_inside);
                let item = item.within(Interval::SIZES);
                put(this, item, found.index);
                let next = this.code.add(item, 1.into());
                this.frame.insert(slot, Sym::int(next));
            });
        });
        let count = self.scalar(count, Scalar::Int);
        let is_whole = self.code.eq(count, packed.items);
        self.bail_unless(is_whole);
    }

    /// Packs a list into the words at `table`.
    fn refill_by_items(&mut self, packed: &Packed, table: Num, items: &'p Expr) {
        self.each_number_below(items, packed.word_count().into(), 4, &mut |this, place| {
            this.code.store(table, place, Width::Word, 0.into())
        });
        self.each_code(packed, items, &mut |this, item, code| {
            let (place, bit) = this.item_place(packed, item);
            let code = this.code.shift_left(code, bit);
            let word = this.code.load(table, place, Width::Word, Memory::Mutable, Interval::ALL);
            let word = this.code.or(word, code);
            this.code.store(table, place, Width::Word, word);
        });
    }

    /// Packs a list into one word.
    fn word_by_items(&mut self, packed: &Packed, items: &'p Expr) -> Num {
        let word = self.accumulate(Sym::int(0.into()), |this, slot| {
            this.each_code(packed, items, &mut |this, item, code| {
                let (_, bit) = this.item_place(packed, item);
                let code = this.code.shift_left(code, bit);
                let word = this.code.or(this.read_number_in(slot), code);
                this.frame.insert(slot, Sym::int(word));
            });
        });
        self.scalar(word, Scalar::Int)
    }

    /// `S = (S - {a, b}) | more[i]`, member by member. Returns false for any other value.
    fn change_members(&mut self, packed: &Packed, expr: &'p Expr) -> bool {
        let (mut operands, mut rest) = (Vec::new(), expr);
        // What is taken away may have far more members than the variable, unless it is one of these.
        while let Some((op @ (Op::Union | Op::Difference), [before, operand])) = rest.op()
            && (op == Op::Union || matches!(operand.op(), Some((Op::MakeSet | Op::Index, _))))
        {
            operands.push((operand, op == Op::Union));
            rest = before;
        }
        if !matches!(rest.kind, Kind::Var(index) if index == packed.index) {
            return false;
        }
        // Every operand is worked out from the set as it was.
        let mut changes = Vec::new();
        for (operand, is_added) in operands.into_iter().rev() {
            match operand.op() {
                Some((Op::MakeSet, members)) => {
                    changes.extend(members.iter().map(|member| (Change::One(self.value(member)), is_added)));
                }
                _ => changes.push((Change::All(self.value(operand), operand), is_added)),
            }
        }
        for (change, is_added) in changes {
            let apply = &mut |this: &mut Self, member: Sym| this.set_member(packed, &member, is_added);
            match change {
                Change::One(member) => apply(self, member),
                Change::All(members, site) => self.each_of(members, site, 20, apply),
            }
        }
        true
    }

    fn refill_as_written(&mut self, packed: &Packed, items: &'p [Expr]) {
        let values: Vec<Sym> = items.iter().map(|item| self.value(item)).collect();
        let is_whole = self.code.eq(packed.items, (items.len() as i64).into());
        self.bail_unless(is_whole);
        for (item, value) in (0..packed.items.bounds.high).zip(&values) {
            self.set_item(packed, item.into(), value);
        }
    }

    /// Returns false if the new value must be built first.
    fn refill(&mut self, packed: &Rc<Packed>, expr: &'p Expr) -> bool {
        if self.has_stray(packed) != Num::FALSE {
            return false;
        }
        if let (Shape::List, Some((Op::MakeList, items))) = (&packed.shape, expr.op()) {
            self.refill_as_written(packed, items);
            return true;
        }
        if let Shape::Subset = packed.shape {
            let mask = self.domain_of(packed.clone()).and_then(|domain| self.mask(&domain, expr, Outsiders::Refused));
            let Some(mask) = mask else { return self.change_members(packed, expr) };
            self.set_packed_word(packed, 0.into(), mask);
            return true;
        }
        let is_shared = self.read_number_in(Slot::IsRowShared) == Num::TRUE;
        let comes_by_items =
            matches!(packed.shape, Shape::List) && (matches!(expr.kind, Kind::Fold(_)) || is_spliced(expr));
        match (packed.storage, self.recipe(packed, expr)) {
            (Storage::Register(_), Some(recipe)) => {
                let word = self.word_of_items(packed, recipe, 0.into(), packed.items);
                self.set_packed_word(packed, 0.into(), word);
            }
            (Storage::Words { first, count, item_bits }, Some(recipe)) if is_shared => {
                self.with_next_words(first..first + count, |this, table| {
                    this.refill_by_words(packed, recipe, table, 64 / item_bits)
                });
            }
            (Storage::Register(_), None) if comes_by_items => {
                let word = self.word_by_items(packed, expr);
                self.set_packed_word(packed, 0.into(), word);
            }
            (Storage::Words { first, count, .. }, None) if is_shared && comes_by_items => {
                self.with_next_words(first..first + count, |this, table| this.refill_by_items(packed, table, expr));
            }
            _ => return false,
        }
        true
    }

    pub(super) fn replace_packed(&mut self, packed: &Rc<Packed>, expr: &'p Expr) {
        if self.refill(packed, expr) {
            return;
        }
        let whole = self.value(expr);
        let whole = self.unboxed(whole, &expr.ty);
        let whole: Sym = self.present(whole).into();
        if let Shape::Subset = packed.shape {
            self.each_number_below(expr, packed.word_count().into(), 100, &mut |this, place| {
                this.set_packed_word(packed, place, 0.into())
            });
            return self.each_of(whole, expr, 100, &mut |this, member| this.set_member(packed, &member, true));
        }
        let size = self.size_of(whole.clone());
        let is_whole = self.code.eq(size, packed.items);
        self.bail_unless(is_whole);
        self.each_number_below(expr, packed.items, 60, &mut |this, item| {
            let key = match &packed.shape {
                Shape::Map(keys) => this.decoded(keys, item),
                _ => Sym::int(item),
            };
            let operands = vec![whole.clone(), key.clone()];
            let value =
                this.look_up(&whole, &key).unwrap_or_else(|| this.interpreted(Op::Index, operands, &packed.codes.ty));
            // A missing key would read as `none` too.
            if let Shape::Map(_) = packed.shape {
                this.bail_if(value.is_none);
            }
            this.set_item(packed, item, &value);
        });
    }
}

//! `add`, `remove` and `xs[i] = …` on a local. Its object is copied once, and from then on changed in place.

use std::sync::Arc;

use super::Lowering;
use super::code::Width;
use super::flow::Slot;
use super::interval::Interval;
use super::numbers::Num;
use super::repr::*;
use super::routine::Service;
use super::symbol::{Data, Object, Sym};
use crate::ir::{Expr, Local, Op, Type};
use crate::value::Scalar;

impl<'p> Lowering<'_, 'p> {
    pub(super) fn set_local(&mut self, local: Local, value: Sym, is_owned: bool) {
        let value = self.tagged_as_tested(value);
        self.frame.insert(Slot::Local(local), value);
        self.frame.insert(Slot::Owned(local), Sym::truth(Num::constant(is_owned.into())));
    }

    /// The local's object in this form, which nothing else refers to.
    fn owned(&mut self, local: Local, form: Form) -> Object {
        let current = self.read(Slot::Local(local));
        let current: Sym = self.present(current).into();
        let repr = Repr::from(form);
        let shared = self.word_as(current, &repr);
        let is_owned = self.read_number_in(Slot::Owned(local));
        let address = self.branches(is_owned, &mut |this, is_owned| {
            Sym::int(if is_owned { shared } else { this.call(Service::Copy(repr.clone()), &[shared]) })
        });
        Object { address: self.scalar(address, Scalar::Int), form: Arc::new(repr.form), is_constant: false }
    }

    /// Returns false if the operation must be done on a whole new value. `operands` leave out the local itself.
    pub(super) fn change_in_place(&mut self, local: Local, op: Op, operands: &[Sym]) -> bool {
        let current = self.read(Slot::Local(local));
        let form = self.repr_of(&current).form;
        let key: Sym = self.present(operands[0].clone()).into();
        if let (&Data::Bits(bits), &Data::Cell(cell), Some(0)) = (&current.data, &key.data, current.is_none.known()) {
            let located = self.locate(cell);
            if op == Op::With {
                self.bail_unless(located.is_inside);
            }
            let changed = self.with_bit(bits, located.index, op == Op::With, located.is_inside);
            self.set_local(local, Data::Bits(changed).into(), false);
            return true;
        }
        let changed = match op {
            Op::Update => self.updated(local, form, key, operands[1].clone()),
            _ => self.with_member(local, form, key, op == Op::With),
        };
        let Some(object) = changed else { return false };
        self.set_local(local, Data::Object(object).into(), true);
        true
    }

    /// `S = S | others`. A few cells are set in place, where a union would go through every word.
    pub(super) fn add_all(&mut self, local: Local, others: &'p Expr, ty: &Type) {
        let added = self.value(others);
        let current = self.read(Slot::Local(local));
        let are_listed_cells = matches!(
            self.repr_of(&added).form,
            Form::Set { member, .. } if matches!(*member, Repr { may_be_none: false, form: Form::Cell { is_on_grid: true, .. } })
        );
        if !are_listed_cells || self.repr_of(&current).form != Form::Cells {
            let union = self.apply(Op::Union, vec![current, added], ty);
            return self.set_local(local, union, false);
        }
        let cells = self.owned(local, Form::Cells);
        self.each_of(added, others, 8, &mut |this, member| {
            let cell = this.cell(member);
            let located = this.locate(cell);
            this.set_bit(cells.address, located.index, true, located.is_inside);
        });
        self.set_local(local, Data::Object(cells).into(), true);
    }

    fn with_member(&mut self, local: Local, form: Form, member: Sym, is_added: bool) -> Option<Object> {
        if let (Form::Cells, &Data::Cell(cell)) = (&form, &member.data) {
            let located = self.locate(cell);
            if is_added {
                self.bail_unless(located.is_inside);
            }
            let cells = self.owned(local, form);
            self.set_bit(cells.address, located.index, is_added, located.is_inside);
            return Some(cells);
        }
        let Form::Set { member: others, .. } = form else { return None };
        let repr = others.join(&self.repr_of(&member), self.geometry);
        if !repr.is_plain() {
            return None;
        }
        let word = self.word_as(member, &repr);
        let set = self.owned(local, Repr::set(repr).form);
        Some(Object {
            address: self.call(if is_added { Service::Insert } else { Service::Remove }, &[set.address, word]),
            ..set
        })
    }

    fn updated(&mut self, local: Local, form: Form, key: Sym, value: Sym) -> Option<Object> {
        let new = self.repr_of(&value);
        match (form, &key.data) {
            (Form::List { item, length } | Form::Bytes { item, length }, &Data::Scalar(Scalar::Int, index)) => {
                let item = item.join(&new, self.geometry);
                let word = self.word_as(value, &item);
                let list = self.owned(local, Form::List { item: item.into(), length });
                let length = self.header(&list, LENGTH, length);
                let is_inside = self.code.is_index(index, length);
                self.bail_unless(is_inside);
                let place = self.code.add(index, LIST_ITEMS.into());
                self.code.store(list.address, place, Width::Word, word);
                Some(list)
            }
            (Form::Field { value: others, is_grid: true, .. }, &Data::Cell(cell)) => {
                let repr = others.join(&new, self.geometry);
                let word = self.word_as(value, &repr);
                let field = self
                    .owned(local, Form::Field { value: repr.into(), is_narrow: false, is_total: false, is_grid: true });
                let located = self.locate(cell);
                self.bail_unless(located.is_inside);
                let [values, keys] = [FIELD_VALUES, FIELD_KEYS].map(|word| self.header(&field, word, Interval::ALL));
                self.code.store(values, located.index, Width::Word, word);
                self.set_bit(keys, located.index, true, Num::TRUE);
                Some(field)
            }
            (Form::Map { key: keys, value: others, .. }, _) => {
                let keys = keys.join(&self.repr_of(&key), self.geometry);
                if !keys.is_plain() {
                    return None;
                }
                let values = others.join(&new, self.geometry);
                let words = [self.word_as(key, &keys), self.word_as(value, &values)];
                let map = self.owned(local, Form::Map { key: keys.into(), is_indexed: false, value: values.into() });
                Some(Object { address: self.call(Service::Put, &[map.address, words[0], words[1]]), ..map })
            }
            _ => None,
        }
    }
}

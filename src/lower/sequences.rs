//! Strings and lists as sequences, and rays.

use std::sync::Arc;

use super::Lowering;
use super::flow::Slot;
use super::interval::Interval;
use super::loops::Rounds;
use super::members::Visit;
use super::numbers::Num;
use super::repr::*;
use super::routine::Service;
use super::symbol::{Data, Object, Sym};
use crate::ir::{Expr, Local, Op, Type};
use crate::value::Scalar;

impl<'p> Lowering<'_, 'p> {
    /// `None` if the operation has no form of its own for these operands.
    pub(super) fn on_sequences(&mut self, op: Op, operands: &[Sym]) -> Option<Sym> {
        match (op, operands) {
            (Op::Glyphs, [text]) => self.glyphs(text),
            (Op::First | Op::Last, [list]) => {
                let (list, _) = self.list_of(list)?;
                let length = self.header(&list, LENGTH, Interval::SIZES);
                let is_empty = self.code.eq(length, 0.into());
                let place = if op == Op::First { 0.into() } else { self.code.sub(length, 1.into()) };
                Some(self.branches(is_empty, &mut |this, is_empty| match is_empty {
                    true => Sym::NONE,
                    false => this.list_item(&list, place).unwrap_or(Sym::NONE),
                }))
            }
            (Op::Sort, [list]) => {
                let (list, item) = self.list_of(list).filter(|(_, item)| item.is_plain())?;
                let in_words = Repr::from(Form::List { item, length: list.form.as_list()?.1 });
                let list = self.word_as(Data::Object(list).into(), &in_words);
                Some(Sym::temporary(self.call(Service::Sort, &[list]), in_words.form))
            }
            (Op::Concat, [list, more]) => self.appended(list, more, Num::FALSE),
            _ => None,
        }
    }

    /// The first place of an item in a list, or `none`.
    pub(super) fn position(&mut self, list: &'p Expr, item: &'p Expr) -> Sym {
        let wanted = self.value(item);
        if let Some(places) = self.packed_of(list).and_then(|packed| self.places_of(&packed, &wanted)) {
            return self.outermost_selected(&places, false);
        }
        let items = self.peek(list);
        if let Some(known) = self.folded(Op::Position, &[items.clone(), wanted.clone()], &Type::Int) {
            return known;
        }
        let next = self.code.var_from(0.into());
        self.joining(|this, end| {
            this.each_of(items, list, 4, &mut |this, own| {
                let place = this.code.get(next, Interval::SIZES);
                let is_it = this.apply(Op::Eq, vec![wanted.clone(), own], &Type::Bool);
                let is_it = this.scalar(is_it, Scalar::Bool);
                this.arrive_if(is_it, end, Sym::int(place));
                let after = this.code.add(place, 1.into());
                this.code.set(next, after);
            });
            this.arrive(end, Sym::NONE);
        })
    }

    /// A string is laid out as the list of its glyphs.
    fn glyphs(&mut self, text: &Sym) -> Option<Sym> {
        let object = self.object(text).filter(|object| matches!(*object.form, Form::Text | Form::Opaque))?;
        let laid_out = Repr { may_be_none: true, form: Form::Text };
        let address = self.word_as(Sym { is_none: text.is_none, data: Data::Object(object.clone()) }, &laid_out);
        let is_constant = object.is_constant && *object.form == Form::Text;
        let form = Arc::new(Repr::list(Form::Scalar(Scalar::Glyph, Interval::GLYPHS).into()).form);
        Some(Sym { is_none: text.is_none, data: Data::Object(Object { address, form, is_constant }) })
    }

    /// The list and how its items are held. It bails out on `none`.
    pub(super) fn list_of(&mut self, list: &Sym) -> Option<(Object, Arc<Repr>)> {
        let object = self.object(list)?;
        let item = object.form.as_list()?.0.clone();
        self.bail_if(list.is_none);
        Some((object, item))
    }

    fn appended(&mut self, list: &Sym, more: &Sym, is_owned: Num) -> Option<Sym> {
        let ((list, item), (more, other)) = (self.list_of(list)?, self.list_of(more)?);
        let both = Repr::list(item.join(&other, self.geometry));
        let [list, more] = [list, more].map(|part| self.word_as(Data::Object(part).into(), &both));
        Some(Sym::temporary(self.call(Service::Append, &[list, more, is_owned]), both.form))
    }

    /// `xs = xs + more`, with no copy of `xs` where nothing else refers to it.
    pub(super) fn append_to(&mut self, local: Local, more: &'p Expr, ty: &Type) {
        // The interpreter adds to a string in place, and a long one would be copied for every piece here.
        if *ty == Type::Text && self.case.search.is_none() {
            return drop(self.give_up());
        }
        let (more, current) = (self.value(more), self.read(Slot::Local(local)));
        match self.appended(&current, &more, self.read_number_in(Slot::Owned(local))) {
            Some(longer) => self.set_local(local, longer, true),
            None => {
                let joined = self.interpreted(Op::Concat, vec![current, more], ty);
                self.set_local(local, joined, false);
            }
        }
    }

    /// Goes through the cells of a ray on a grid that does not wrap. `operands` are those of `Op::Ray`.
    pub(super) fn each_on_ray(&mut self, ray: &'p Expr, operands: &'p [Expr], visit: Visit<Self>) {
        let [from, offset, through, limit, ..] = operands else { return drop(self.give_up()) };
        let [from, offset] = [from, offset].map(|cell| {
            let cell = self.value(cell);
            self.cell(cell)
        });
        let limit = self.value(limit);
        let most = match limit.data {
            Data::Nothing => i64::MAX.into(),
            data => {
                let most = self.scalar(data.into(), Scalar::Int);
                self.code.select(limit.is_none, i64::MAX.into(), most)
            }
        };
        let moves = offset.into_iter().fold(Num::FALSE, |any, step| {
            let moves = self.code.ne(step, 0.into());
            self.code.or(any, moves)
        });
        let count = self.code.var_from(1.into());
        self.repeat(ray, Rounds::Any, &mut |this, exit| {
            let steps = this.code.get(count, Interval::new(1, Interval::SIZES.high));
            let way = this.by_axis(Op::Mul, offset, [steps; 3]);
            let cell: Sym = Data::Cell(this.by_axis(Op::Add, from, way)).into();
            let (is_open, is_near) = (this.holds(&cell, through), this.code.le(steps, most));
            let goes_on = [is_open, is_near].into_iter().fold(moves, |all, holds| this.code.and(all, holds));
            let is_over = this.code.not(goes_on);
            this.arrive_if(is_over, exit, Sym::UNREACHED);
            visit(this, cell);
            let next = this.code.add(steps, 1.into());
            this.code.set(count, next);
        });
    }
}

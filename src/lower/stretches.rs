//! Slices of lists, reversed or joined. They are gone through where their items lie, and no part is built.

use std::rc::Rc;

use super::Lowering;
use super::interval::Interval;
use super::members::Visit;
use super::numbers::Num;
use super::packed::{Packed, Shape};
use super::symbol::{Data, Object, Sym};
use crate::ir::{Expr, Op, Type};

/// Each item of such a list has its own copy of the loop's body.
const MOST_WRITTEN_OUT: usize = 2;

/// Where the items lie.
enum Source {
    Variable(Rc<Packed>),
    List(Object),
}

/// Some neighbouring items of a list.
struct Stretch {
    source: Source,
    /// The lowest of their places.
    low: Num,
    count: Num,
    is_reversed: bool,
}

enum Piece<'p> {
    Item(Sym),
    Stretch(&'p Expr, Stretch),
}

/// Whether `each_spliced` takes it.
pub fn is_spliced(list: &Expr) -> bool {
    matches!((&list.ty, list.op()), (Type::List(_), Some((Op::Slice | Op::Reverse | Op::Concat, _))))
}

impl<'p> Lowering<'_, 'p> {
    /// Goes through a list that is a slice, a reversal or two lists joined. Any fault in it is met before the first item.
    pub(super) fn each_spliced(&mut self, list: &'p Expr, heaviness: usize, visit: Visit<Self>) {
        let mut pieces = Vec::new();
        if self.add_pieces(list, &mut pieces).is_none() {
            return drop(self.give_up());
        }
        let copies = self.copies;
        self.copies *= pieces.len().max(1);
        for piece in pieces {
            match piece {
                Piece::Item(item) => visit(self, item),
                Piece::Stretch(site, stretch) => self.each_in_stretch(stretch, site, heaviness, visit),
            }
        }
        self.copies = copies;
    }

    fn add_pieces(&mut self, list: &'p Expr, pieces: &mut Vec<Piece<'p>>) -> Option<()> {
        match list.op() {
            Some((Op::Concat, parts)) => return parts.iter().try_for_each(|part| self.add_pieces(part, pieces)),
            Some((Op::MakeList, items)) if items.len() <= MOST_WRITTEN_OUT => {
                pieces.extend(items.iter().map(|item| Piece::Item(self.value(item))));
            }
            _ => pieces.push(Piece::Stretch(list, self.stretch(list)?)),
        }
        Some(())
    }

    fn each_in_stretch(&mut self, stretch: Stretch, site: &'p Expr, heaviness: usize, visit: Visit<Self>) {
        let Stretch { source, low, count, is_reversed } = stretch;
        let end = self.code.add(low, count);
        self.each_number_below(site, count, heaviness + 8, &mut |this, number| {
            let place = if is_reversed {
                let from_the_end = this.code.add(number, 1.into());
                this.code.sub(end, from_the_end)
            } else {
                this.code.add(low, number)
            };
            let item = match &source {
                Source::Variable(packed) => {
                    this.item_value(packed, place.within(Interval::new(0, (packed.items.bounds.high - 1).max(0))))
                }
                Source::List(list) => this.list_item(list, place).unwrap_or(Sym::NONE),
            };
            visit(this, item);
        });
    }

    /// `None` if the list is not held as one. It bails out on `none`.
    fn stretch(&mut self, list: &'p Expr) -> Option<Stretch> {
        match list.op() {
            Some((Op::Reverse, [inner])) => {
                self.stretch(inner).map(|stretch| Stretch { is_reversed: !stretch.is_reversed, ..stretch })
            }
            Some((Op::Slice, [inner, first, last])) => {
                let whole = self.stretch(inner)?;
                let [first, last] = [first, last].map(|end| self.int(end));
                Some(self.part_of(whole, first, last))
            }
            _ => {
                let (source, count) = self.source_of(list)?;
                Some(Stretch { source, low: 0.into(), count, is_reversed: false })
            }
        }
    }

    /// With its length.
    fn source_of(&mut self, list: &'p Expr) -> Option<(Source, Num)> {
        if let Some(packed) = self.packed_of(list).filter(|packed| matches!(packed.shape, Shape::List)) {
            let count = packed.items;
            return Some((Source::Variable(packed), count));
        }
        let value = self.value(list);
        let value = self.unboxed(value, &list.ty);
        let (object, _) = self.list_of(&value)?;
        let count = self.size_of(Data::Object(object.clone()).into());
        Some((Source::List(object), count))
    }

    /// Places outside the whole are left out.
    fn part_of(&mut self, whole: Stretch, first: Num, last: Num) -> Stretch {
        let first = self.code.max(first, 0.into());
        let first = self.code.min(first, whole.count);
        let final_place = self.code.sub(whole.count, 1.into());
        let last = self.code.min(last, final_place);
        let end = self.code.add(last, 1.into());
        let end = self.code.max(end, first);
        let count = self.code.sub(end, first).within(Interval::new(0, whole.count.bounds.high.max(0)));
        let skipped = if whole.is_reversed { self.code.sub(whole.count, end) } else { first };
        Stretch { low: self.code.add(whole.low, skipped), count, ..whole }
    }
}

//! Comprehensions.

use std::sync::Arc;

use super::Lowering;
use super::code::Width;
use super::collections::Push;
use super::members::{Visit, is_filter};
use super::numbers::Num;
use super::repr::*;
use super::routine::Service;
use super::symbol::{Data, Sym};
use crate::ir::{Expr, Fold, FoldKind, Kind, Op, Type};
use crate::value::{Scalar, Set};

/// `any` and `all` of a body that is no heavier go through every member, which spares a branch on each.
const MOST_WEIGHT_WITHOUT_EXIT: usize = 12;

/// The comprehensions that make a list of keys with their values, the outermost first, and those two.
fn binders_of(mut pairs: &Expr) -> Option<(Vec<&Fold>, &[Expr; 2])> {
    let mut binders = Vec::new();
    loop {
        match &pairs.kind {
            Kind::Op(Op::Flatten, lists) => pairs = lists.first()?,
            Kind::Fold(fold) if fold.kind == FoldKind::List => {
                binders.push(&**fold);
                pairs = &fold.body;
            }
            Kind::Op(Op::MakeList, pair) if !binders.is_empty() => return Some((binders, pair.as_array()?)),
            _ => return None,
        }
    }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn fold(&mut self, fold: &'p Fold, whole: &'p Expr) -> Sym {
        if let Some(value) = self.fold_of_lanes(fold) {
            return value;
        }
        match fold.kind {
            FoldKind::Any | FoldKind::All => Sym::truth(self.quantified(fold)),
            FoldKind::Sum => {
                let zero = if fold.body.ty == Type::Cell {
                    Data::Cell([0.into(); 3])
                } else {
                    Data::Scalar(Scalar::Int, 0.into())
                };
                self.reduced(fold, zero.into(), &mut |this, sum, item| this.apply(Op::Add, vec![sum, item], &whole.ty))
            }
            FoldKind::Min | FoldKind::Max => {
                let op = if fold.kind == FoldKind::Min { Op::Min } else { Op::Max };
                self.reduced(fold, Sym::NONE, &mut |this, best, item| {
                    this.choose(whole, best.is_none, &mut |this, is_first| match is_first {
                        true => item.clone(),
                        false => this.apply(op, vec![best.data.clone().into(), item.clone()], &whole.ty),
                    })
                })
            }
            FoldKind::Set if is_filter(fold) && self.is_dense(&fold.over) => self.filtered_cells(fold),
            FoldKind::Map if self.is_dense(&fold.over) => self.field(fold),
            FoldKind::List | FoldKind::Set => {
                self.collected(fold.kind, &mut |this, push| this.each_item(fold, &mut |this, item| push(this, &[item])))
            }
            FoldKind::Map => self.collected(fold.kind, &mut |this, push| {
                this.each_kept(fold, 8, &mut |this, key| {
                    let value = this.value(&fold.body);
                    push(this, &[key, value]);
                })
            }),
        }
    }

    /// Visits the value of the body for each member. What a constant's round put on the heap is freed if it can be.
    fn each_item(&mut self, fold: &'p Fold, visit: Visit<Self>) {
        self.each_kept(fold, 4, &mut |this, _| {
            this.with_temporaries(|this| {
                let item = this.value(&fold.body);
                let is_plain = item.is_plain();
                visit(this, item);
                is_plain && this.case.search.is_none()
            });
        });
    }

    fn reduced(&mut self, fold: &'p Fold, first: Sym, combine: &mut dyn FnMut(&mut Self, Sym, Sym) -> Sym) -> Sym {
        self.accumulate(first, |this, slot| {
            this.each_item(fold, &mut |this, item| {
                let item = this.present(item).into();
                let so_far = combine(this, this.read(slot), item);
                this.frame.insert(slot, so_far);
            });
        })
    }

    fn quantified(&mut self, fold: &'p Fold) -> Num {
        if let Some(is_settled) = self.is_settled_by_verdicts(fold) {
            return if fold.kind == FoldKind::Any { is_settled } else { self.code.not(is_settled) };
        }
        let settles = Num::constant((fold.kind == FoldKind::Any).into());
        let otherwise = self.code.not(settles);
        let is_light = fold.filter.is_none() && super::expr::weight(&fold.body) <= MOST_WEIGHT_WITHOUT_EXIT;
        let is_short = matches!(&fold.over.kind, Kind::Lit(few) if few.size() <= 8);
        let truth = self.joining(|this, end| {
            let mut is_settled = Num::FALSE;
            this.each_kept(fold, 2, &mut |this, _| {
                let holds = this.truth(&fold.body);
                let settles_it = if fold.kind == FoldKind::Any { holds } else { this.code.not(holds) };
                if is_light && is_short && this.joins.len() == end + 1 {
                    is_settled = this.code.or(is_settled, settles_it);
                } else {
                    this.arrive_if(settles_it, end, Sym::truth(settles));
                }
            });
            let truth = this.code.select(is_settled, settles, otherwise);
            this.arrive(end, Sym::truth(truth));
        });
        self.scalar(truth, Scalar::Bool)
    }

    /// A list or a set with several binders, whose inner parts need not be built.
    pub(super) fn flattened(&mut self, parts: &'p Expr) -> Option<Sym> {
        let Kind::Fold(outer) = &parts.kind else { return None };
        Some(self.collected(outer.kind, &mut |this, push| {
            this.each_kept(outer, 8, &mut |this, _| this.each(&outer.body, 8, &mut |this, item| push(this, &[item])));
        }))
    }

    /// `group`, or `map` with a `by`, whose pairs need not be built.
    pub(super) fn keyed(&mut self, pairs: &'p Expr, is_group: bool) -> Option<Sym> {
        let (binders, [key, value]) = binders_of(pairs)?;
        let produce = &mut |this: &mut Self, push: Push<Self>| {
            this.each_binding(&binders, &mut |this| {
                let key = this.value(key);
                let pair = [this.present(key).into(), this.value(value)];
                push(this, &pair);
            })
        };
        Some(if is_group { self.collected_groups(produce) } else { self.collected(FoldKind::Map, produce) })
    }

    /// Binds the locals of nested comprehensions in every way.
    fn each_binding(&mut self, binders: &[&'p Fold], body: &mut dyn FnMut(&mut Self)) {
        let Some((outer, inner)) = binders.split_first() else { return body(self) };
        self.each_kept(outer, 8, &mut |this, _| this.each_binding(inner, body));
    }

    /// Whether it is a constant set that holds a good part of the grid.
    fn is_dense(&mut self, over: &Expr) -> bool {
        let Kind::Const(id) = over.kind else { return false };
        let is_dense = matches!(self.case.instance.available(id).and_then(|value| value.set()), Some(Set::Cells(cells)) if cells.len() * 8 >= cells.shape().size());
        let set = self.constant(id, &over.ty);
        is_dense && self.cells_of(&set).is_some()
    }

    fn no_cells(&mut self) -> Num {
        let words = self.grid_words();
        self.call(Service::Allocate, &[words, 0.into()])
    }

    fn filtered_cells(&mut self, fold: &'p Fold) -> Sym {
        let cells = self.no_cells();
        self.each_kept(fold, 8, &mut |this, member| {
            let cell = this.cell(member);
            let located = this.locate(cell);
            this.set_bit(cells, located.index, true, located.is_inside);
        });
        Sym::temporary(cells, Form::Cells)
    }

    /// A map over a set of cells, with a word for each cell of the grid.
    fn field(&mut self, fold: &'p Fold) -> Sym {
        let (size, keys) = (self.grid_size(), self.no_cells());
        let values = self.call(Service::Allocate, &[size, NONE.into()]);
        let reprs = self.settled(1, &mut |this, word_of| {
            this.each_kept(fold, 12, &mut |this, key| {
                this.with_temporaries(|this| {
                    let value = this.value(&fold.body);
                    let is_plain = value.is_plain();
                    let word = word_of(this, 0, value);
                    let cell = this.cell(key);
                    let located = this.locate(cell);
                    this.bail_unless(located.is_inside);
                    this.code.store(values, located.index, Width::Word, word);
                    this.set_bit(keys, located.index, true, Num::TRUE);
                    is_plain && this.case.search.is_none()
                });
            });
        });
        let [layers, rows, cols] = self.sides();
        let field = self.allocated(&[values, keys, layers, rows, cols]);
        Sym::temporary(
            field,
            Form::Field { value: Arc::new(reprs[0].clone()), is_narrow: false, is_total: false, is_grid: true },
        )
    }
}

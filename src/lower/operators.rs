//! Operations. Those on numbers, glyphs and cells are here; what has no form of its own goes to the interpreter.

use super::Lowering;
use super::code::Binary;
use super::interval::Interval;
use super::numbers::Num;
use super::repr::Form;
use super::routine::Service;
use super::symbol::{Data, Sym};
use super::texts::is_a_spelling;
use crate::eval::apply;
use crate::ir::{Expr, FoldKind, Op, Type};
use crate::value::{Scalar, Value};

const COORDINATES: Interval = Interval::new(i32::MIN as i64, i32::MAX as i64);
/// The glyphs below the first gap in Unicode.
const LOW_GLYPHS: Interval = Interval::new(0, 0xd7ff);
/// A function of a glyph with so few values is looked up in a table.
const MOST_TABULATED: i64 = 256;

impl<'p> Lowering<'_, 'p> {
    pub(super) fn operation(&mut self, op: Op, operands: &'p [Expr], whole: &'p Expr) -> Sym {
        match (op, operands) {
            (Op::In, [member, within, torus @ ..]) if within.ty != Type::Text => {
                let member = self.value(member);
                return Sym::truth(self.is_member(member, within, !torus.is_empty()));
            }
            (Op::Index, [collection, key, torus @ ..]) => return self.index(collection, key, !torus.is_empty(), whole),
            (Op::Size, [all]) => return Sym::int(self.size(all)),
            (Op::First | Op::Last, [list]) if matches!(list.ty, Type::List(_)) => {
                // Only an item is taken, so the list may still be changed in place.
                let list = self.peek(list);
                return self.apply(op, vec![list], &whole.ty);
            }
            (Op::Ray, _) if !self.program.wraps() => {
                return self.collected(FoldKind::List, &mut |this, push| {
                    this.each_on_ray(whole, operands, &mut |this, cell| push(this, &[cell]))
                });
            }
            (Op::The, [all]) => return self.only_member(all),
            (Op::Flatten, [all]) if let Some(flat) = self.flattened(all) => return flat,
            (Op::Position, [list, item]) if matches!(list.ty, Type::List(_)) => return self.position(list, item),
            (Op::MapOf, [pairs]) if let Some(map) = self.keyed(pairs, false) => return map,
            (Op::Group, [pairs]) if let Some(map) = self.keyed(pairs, true) => return map,
            (Op::Slice | Op::Reverse, _) if matches!(whole.ty, Type::List(_)) => {
                return self.collected(FoldKind::List, &mut |this, push| {
                    this.each_spliced(whole, 8, &mut |this, item| push(this, &[item]))
                });
            }
            (Op::Slice | Op::Reverse | Op::Concat, _) if whole.ty == Type::Text => return self.spliced_text(whole),
            (Op::Join, [items, between]) if is_a_spelling(items, between) => return self.spelt_text(items),
            (Op::Eq | Op::Ne, [a, b])
                if let Some(is_equal) = self.are_equal_unbuilt(a, b).or_else(|| self.are_equal_unbuilt(b, a)) =>
            {
                return Sym::truth(if op == Op::Eq { is_equal } else { self.code.not(is_equal) });
            }
            _ => {}
        }
        let values: Vec<Sym> = operands.iter().map(|operand| self.value(operand)).collect();
        self.apply(op, values, &whole.ty)
    }

    pub(super) fn apply(&mut self, op: Op, operands: Vec<Sym>, ty: &Type) -> Sym {
        if let Some(folded) = self.folded(op, &operands, ty) {
            return folded;
        }
        let inline = match op {
            Op::Eq | Op::Ne => self
                .are_equal(&operands[0], &operands[1])
                .map(|is_equal| Sym::truth(if op == Op::Eq { is_equal } else { self.code.not(is_equal) })),
            Op::MakeList if matches!(ty, Type::Record(_)) => return self.record(operands),
            _ if operands.iter().all(Sym::is_plain)
                && let Some(result) = self.on_plain(op, &operands) =>
            {
                Some(result)
            }
            _ => self.on_collections(op, &operands),
        };
        inline.unwrap_or_else(|| self.interpreted(op, operands, ty))
    }

    /// `None` if that takes the interpreter.
    pub(super) fn are_equal(&mut self, a: &Sym, b: &Sym) -> Option<Num> {
        let are_same = match (&a.data, &b.data) {
            (Data::Nothing, _) | (_, Data::Nothing) => Num::FALSE,
            (&Data::Scalar(kind, a), &Data::Scalar(other, b)) if kind == other => self.code.eq(a, b),
            (Data::Cell(a), Data::Cell(b)) => (0..3).fold(Num::TRUE, |all, axis| {
                let is_same = self.code.eq(a[axis], b[axis]);
                self.code.and(all, is_same)
            }),
            _ if let Some((a, b)) = self.small_cells(a).zip(self.small_cells(b)) => self.code.eq(a, b),
            _ if let Some((a, b)) = self.cells_of(a).zip(self.cells_of(b)) => {
                return Some(self.call(Service::AreSameCells, &[a, b]).within(Interval::TRUTH));
            }
            (Data::Object(_) | Data::Fixed(_), Data::Object(_) | Data::Fixed(_)) => {
                let ((a, ours), (b, theirs)) = (self.word(a.clone()), self.word(b.clone()));
                return Some(self.call(Service::AreEqual(ours, theirs), &[a, b]).within(Interval::TRUTH));
            }
            _ => return None,
        };
        let is_either_none = self.code.or(a.is_none, b.is_none);
        let are_both_none = self.code.and(a.is_none, b.is_none);
        Some(self.code.select(is_either_none, are_both_none, are_same))
    }

    /// The address of the bits, if the value is surely a set of cells that is held so.
    pub(super) fn cells_of(&mut self, sym: &Sym) -> Option<Num> {
        let object = self.object(sym)?;
        (*object.form == Form::Cells && sym.is_none == Num::FALSE).then_some(object.address)
    }

    fn on_plain(&mut self, op: Op, operands: &[Sym]) -> Option<Sym> {
        let is_none = operands.iter().fold(Num::FALSE, |any, operand| self.code.or(any, operand.is_none));
        let passes_none = matches!(
            op,
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod | Op::Min | Op::Max | Op::Neg | Op::Abs | Op::Axis(_)
        ) || matches!(op, Op::Pow | Op::Xor);
        if passes_none && operands.iter().any(|operand| operand.data == Data::Nothing) {
            return Some(Sym::NONE);
        }
        let data: Vec<Data> = operands.iter().map(|operand| operand.data.clone()).collect();
        let result = self.on_scalars(op, &data).or_else(|| self.on_cells(op, &data))?;
        if passes_none {
            return Some(Sym { is_none, data: result });
        }
        self.bail_if(is_none);
        Some(result.into())
    }

    fn on_scalars(&mut self, op: Op, operands: &[Data]) -> Option<Data> {
        use Scalar::{Bool, Glyph, Int};
        let (kind, number) = match (op, operands) {
            (Op::Not, &[Data::Scalar(Bool, truth)]) => (Bool, self.code.not(truth)),
            (Op::Neg, &[Data::Scalar(Int, a)]) => (Int, self.arithmetic(Op::Sub, 0.into(), a)),
            (Op::Abs, &[Data::Scalar(Int, a)]) => (Int, self.absolute(a)),
            (Op::Lower | Op::Upper | Op::Digit, &[Data::Scalar(Glyph, glyph)]) => return self.tabulated(op, glyph),
            (_, &[Data::Scalar(kind, a), Data::Scalar(other, b)]) => match (op, kind, other) {
                (Op::Add | Op::Sub | Op::Mul, Int, Int) | (Op::Sub, Glyph, Glyph) => (Int, self.arithmetic(op, a, b)),
                (Op::Xor, Int, Int) => (Int, self.exclusive_or(a, b)),
                (Op::Pow, Int, Int) => (Int, self.power(a, b)?),
                (Op::Div, Int, Int) => (Int, self.quotient(a, b)),
                (Op::Mod, Int, Int) => (Int, self.remainder(a, b)),
                (Op::Add | Op::Sub, Glyph, Int) | (Op::Add, Int, Glyph) => {
                    let code = self.arithmetic(op, a, b);
                    (Glyph, self.confined(code, LOW_GLYPHS))
                }
                _ if kind != other => return None,
                (Op::Min, ..) => (kind, self.code.min(a, b)),
                (Op::Max, ..) => (kind, self.code.max(a, b)),
                (Op::Range, ..) => return Some(Data::Range(kind, a, b)),
                _ => (Bool, self.compare(op, a, b)?),
            },
            _ => return None,
        };
        Some(Data::Scalar(kind, number))
    }

    pub(super) fn arithmetic(&mut self, op: Op, a: Num, b: Num) -> Num {
        let op = match op {
            Op::Add => Binary::Add,
            Op::Sub => Binary::Sub,
            _ => Binary::Mul,
        };
        self.code.checked(op, a, b, self.bail)
    }

    fn exclusive_or(&mut self, a: Num, b: Num) -> Num {
        let (both, result) = (a.bounds.hull(b.bounds), self.code.xor(a, b));
        match both.low {
            0.. => result.within(Interval::new(0, i64::MAX >> (both.high.leading_zeros() - 1))),
            _ => result,
        }
    }

    /// `None` unless it is a power of two, or has a small known exponent.
    fn power(&mut self, base: Num, exponent: Num) -> Option<Num> {
        if base.known() == Some(2) {
            let exponent = self.confined(exponent, Interval::new(0, 62));
            let highest = 1 << exponent.bounds.high.clamp(0, 62);
            return Some(self.code.shift_left(1.into(), exponent).within(Interval::new(1, highest)));
        }
        let factors = exponent.known().filter(|factors| (0..=8).contains(factors))?;
        Some((0..factors).fold(1.into(), |product, _| self.arithmetic(Op::Mul, product, base)))
    }

    fn compare(&mut self, op: Op, a: Num, b: Num) -> Option<Num> {
        Some(match op {
            Op::Lt => self.code.lt(a, b),
            Op::Le => self.code.le(a, b),
            Op::Gt => self.code.lt(b, a),
            Op::Ge => self.code.le(b, a),
            _ => return None,
        })
    }

    fn on_cells(&mut self, op: Op, operands: &[Data]) -> Option<Data> {
        let origin = [Num::constant(0); 3];
        Some(match (op, operands) {
            (Op::Axis(axis), &[Data::Cell(cell)]) => Data::Scalar(Scalar::Int, cell[axis]),
            (
                Op::MakeCell,
                &[Data::Scalar(Scalar::Int, layer), Data::Scalar(Scalar::Int, row), Data::Scalar(Scalar::Int, col)],
            ) => Data::Cell([layer, row, col].map(|coordinate| self.confined(coordinate, COORDINATES))),
            (Op::Add | Op::Sub, &[Data::Cell(a), Data::Cell(b)]) => Data::Cell(self.by_axis(op, a, b)),
            (Op::Neg, &[Data::Cell(cell)]) => Data::Cell(self.by_axis(Op::Sub, origin, cell)),
            (
                Op::Mul,
                &[Data::Cell(cell), Data::Scalar(Scalar::Int, times)]
                | &[Data::Scalar(Scalar::Int, times), Data::Cell(cell)],
            ) => Data::Cell(self.by_axis(op, cell, [times; 3])),
            (Op::TurnLeft, &[Data::Cell(cell)]) => {
                Data::Cell([cell[0], self.by_axis(Op::Sub, origin, cell)[2], cell[1]])
            }
            (Op::TurnRight, &[Data::Cell(cell)]) => {
                Data::Cell([cell[0], cell[2], self.by_axis(Op::Sub, origin, cell)[1]])
            }
            (Op::Manhattan, &[Data::Cell(a), Data::Cell(b)]) => {
                let mut steps = Num::constant(0);
                for axis in 0..3 {
                    let apart = self.arithmetic(Op::Sub, a[axis], b[axis]);
                    let apart = self.absolute(apart);
                    steps = self.arithmetic(Op::Add, steps, apart);
                }
                Data::Scalar(Scalar::Int, steps)
            }
            (Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Min | Op::Max, &[Data::Cell(a), Data::Cell(b)]) => {
                let (first, second) = (self.cell_word(a), self.cell_word(b));
                if let Some(holds) = self.compare(op, first, second) {
                    return Some(Data::Scalar(Scalar::Bool, holds));
                }
                let is_first = self.compare(if op == Op::Min { Op::Le } else { Op::Ge }, first, second)?;
                Data::Cell(std::array::from_fn(|axis| self.code.select(is_first, a[axis], b[axis])))
            }
            _ => return None,
        })
    }

    pub(super) fn by_axis(&mut self, op: Op, a: [Num; 3], b: [Num; 3]) -> [Num; 3] {
        std::array::from_fn(|axis| {
            let coordinate = self.arithmetic(op, a[axis], b[axis]);
            self.confined(coordinate, COORDINATES)
        })
    }

    fn tabulated(&mut self, op: Op, glyph: Num) -> Option<Data> {
        let Interval { low, high } = glyph.bounds;
        if high - low >= MOST_TABULATED {
            return None;
        }
        let of = |code: i64| apply(op, &[&Scalar::Glyph.value(code)], self.case.instance).unwrap_or_default();
        let table: Vec<Value> = (low..=high).map(of).collect();
        let table = self.literal(table.into(), &Type::Any);
        let table = self.object(&table)?;
        let place = self.code.sub(glyph, low.into());
        let result = self.list_item(&table, place)?;
        Some(self.present(result))
    }
}

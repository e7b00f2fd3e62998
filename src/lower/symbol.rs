//! Values as the compiler sees them, and their way into and out of words.

use std::sync::Arc;

use super::Lowering;
use super::interval::Interval;
use super::numbers::Num;
use super::repr::{Form, NONE, Repr};
use super::routine::Service;
use crate::ir::Type;
use crate::value::{Cell, Scalar, Set, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Sym {
    /// Even where this holds, the numbers of `data` keep to their bounds. An object's address is then worthless.
    pub is_none: Num,
    pub data: Data,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Nothing,
    Scalar(Scalar, Num),
    Cell([Num; 3]),
    /// Both ends included.
    Range(Scalar, Num, Num),
    /// A set of cells on a grid that fits one word.
    Bits(Num),
    Object(Object),
    /// A string or a collection that no search changes, by its place in `Inputs::fixed`.
    Fixed(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub address: Num,
    pub form: Arc<Form>,
    /// It is part of a constant, so that it neither changes nor moves.
    pub is_constant: bool,
}

impl Sym {
    pub const UNREACHED: Sym = Sym { is_none: Num::FALSE, data: Data::Nothing };
    pub const NONE: Sym = Sym { is_none: Num::TRUE, data: Data::Nothing };

    pub fn int(number: Num) -> Sym {
        Data::Scalar(Scalar::Int, number).into()
    }

    pub fn truth(truth: Num) -> Sym {
        Data::Scalar(Scalar::Bool, truth).into()
    }

    pub fn temporary(address: Num, form: Form) -> Sym {
        Data::Object(Object { address, form: Arc::new(form), is_constant: false }).into()
    }

    /// Whether it is in registers, and holds no address.
    pub fn is_plain(&self) -> bool {
        matches!(self.data, Data::Nothing | Data::Scalar(..) | Data::Cell(_))
    }
}

impl From<Data> for Sym {
    fn from(data: Data) -> Self {
        Sym { is_none: Num::FALSE, data }
    }
}

impl Lowering<'_, '_> {
    /// The value, if it is the same whenever the routine runs.
    pub(super) fn known(&self, sym: &Sym) -> Option<Value> {
        if sym.is_none.known()? == 1 {
            return Some(Value::None);
        }
        Some(match sym.data {
            Data::Scalar(kind, number) => kind.value(number.known()?),
            Data::Cell(axes) => {
                let coordinate = |axis: usize| i32::try_from(axes[axis].known()?).ok();
                Value::Cell(Cell::from_axes([coordinate(0)?, coordinate(1)?, coordinate(2)?]))
            }
            Data::Range(kind, low, high) => Set::Range(kind, low.known()?, high.known()?).into(),
            Data::Fixed(index) if self.inputs.fixed[index].varies_as.is_none() => {
                self.inputs.fixed[index].value.clone()
            }
            _ => return None,
        })
    }

    pub(super) fn literal(&mut self, value: Value, ty: &Type) -> Sym {
        let data = match &value {
            Value::None => return Sym::NONE,
            _ if let Some((kind, number)) = value.scalar() => Data::Scalar(kind, number.into()),
            Value::Cell(cell) => Data::Cell(cell.axes().map(|coordinate| i64::from(coordinate).into())),
            _ if let Some(&Set::Range(kind, low, high)) = value.set() => Data::Range(kind, low.into(), high.into()),
            _ => Data::Fixed(self.inputs.fix(value, ty, None)),
        };
        data.into()
    }

    /// Bails out on `none`.
    pub(super) fn present(&mut self, sym: Sym) -> Data {
        self.bail_if(sym.is_none);
        sym.data
    }

    pub(super) fn scalar(&mut self, sym: Sym, wanted: Scalar) -> Num {
        let ty = match wanted {
            Scalar::Int => Type::Int,
            Scalar::Glyph => Type::Glyph,
            Scalar::Bool => Type::Bool,
        };
        let sym = self.unboxed(sym, &ty);
        match self.present(sym) {
            Data::Scalar(kind, number) if kind == wanted => number,
            _ => {
                self.give_up();
                Num::FALSE
            }
        }
    }

    pub(super) fn cell(&mut self, sym: Sym) -> [Num; 3] {
        let sym = self.unboxed(sym, &Type::Cell);
        let Data::Cell(axes) = self.present(sym) else {
            self.give_up();
            return [Num::FALSE; 3];
        };
        axes
    }

    /// A value that the run-time library holds, in the usual form of its type.
    pub(super) fn unboxed(&mut self, sym: Sym, ty: &Type) -> Sym {
        match &sym.data {
            Data::Object(object) if *object.form == Form::Opaque => {
                let repr = Repr::of_type(ty, self.geometry);
                let word = self.word_as(sym, &repr);
                self.unpacked(word, &repr, false)
            }
            _ => sym,
        }
    }

    pub(super) fn repr_of(&mut self, sym: &Sym) -> Repr {
        let form = match &sym.data {
            Data::Nothing => Form::Nothing,
            Data::Scalar(kind, number) => {
                Form::Scalar(*kind, number.bounds.meet(Interval::STORABLE).unwrap_or(Interval::STORABLE))
            }
            Data::Cell(axes) => {
                let all = self.geometry.coordinates();
                let coordinates = axes[0].bounds.hull(axes[1].bounds).hull(axes[2].bounds).meet(all).unwrap_or(all);
                Form::Cell { coordinates, is_on_grid: self.is_surely_on_grid(axes) }
            }
            Data::Range(kind, low, high) => {
                let members = low.bounds.hull(high.bounds).meet(Interval::STORABLE).unwrap_or(Interval::STORABLE);
                Repr::set(Form::Scalar(*kind, members).into()).form
            }
            Data::Bits(_) => Form::Cells,
            Data::Object(object) => (*object.form).clone(),
            Data::Fixed(index) => return Repr { may_be_none: sym.is_none != Num::FALSE, ..self.fixed_repr(*index) },
        };
        Repr { may_be_none: sym.is_none.known() != Some(0), form }
    }

    pub(super) fn word(&mut self, sym: Sym) -> (Num, Repr) {
        let repr = self.repr_of(&sym);
        (self.word_as(sym, &repr), repr)
    }

    /// Bails out if the value does not fit.
    pub(super) fn word_as(&mut self, sym: Sym, repr: &Repr) -> Num {
        let own = self.repr_of(&sym);
        let word = match sym.data {
            Data::Nothing => Num::constant(NONE),
            Data::Fixed(index) => {
                let address = self.fixed_address(index, repr);
                return self.code.select(sym.is_none, NONE.into(), address);
            }
            Data::Scalar(_, number) => self.confined(number, Interval::STORABLE),
            Data::Cell(axes) => self.cell_word(axes),
            Data::Range(kind, low, high) => {
                let listed = self.listed_range(kind, low, high);
                return self.word_as(Sym { is_none: sym.is_none, ..listed }, repr);
            }
            Data::Bits(bits) => self.allocated(&[bits]),
            Data::Object(object) => object.address,
        };
        let word = self.code.select(sym.is_none, NONE.into(), word);
        if repr.reads(&own) { word } else { self.call(Service::Convert(own, repr.clone()), &[word]) }
    }

    pub(super) fn unpacked(&mut self, word: Num, repr: &Repr, is_constant: bool) -> Sym {
        let is_none = if repr.may_be_none { self.code.eq(word, NONE.into()) } else { Num::FALSE };
        let data = match repr.form {
            Form::Nothing => return if repr.may_be_none { Sym::NONE } else { Sym::UNREACHED },
            Form::Scalar(kind, bounds) => {
                Data::Scalar(kind, self.code.select(is_none, bounds.low.into(), word).within(bounds))
            }
            Form::Cell { coordinates, is_on_grid } => {
                let word = self.code.select(is_none, 0.into(), word);
                let coordinates = coordinates.hull(Interval::exactly(0));
                // The stand-in for `none` is not on a grid that has no cells.
                Data::Cell(self.word_cell(word, coordinates, is_on_grid && !repr.may_be_none))
            }
            _ => Data::Object(Object { address: word, form: Arc::new(repr.form.clone()), is_constant }),
        };
        Sym { is_none, data }
    }

    /// One of two plain values, with no branch. `None` if they are not alike.
    pub(super) fn selected(&mut self, condition: Num, then: &Sym, otherwise: &Sym) -> Option<Sym> {
        let data = match (&then.data, &otherwise.data) {
            (Data::Nothing, other) | (other, Data::Nothing) if then.is_plain() && otherwise.is_plain() => other.clone(),
            (&Data::Scalar(kind, a), &Data::Scalar(other, b)) if kind == other => {
                Data::Scalar(kind, self.code.select(condition, a, b))
            }
            (&Data::Bits(a), &Data::Bits(b)) => Data::Bits(self.code.select(condition, a, b)),
            (Data::Cell(a), Data::Cell(b)) => {
                Data::Cell(std::array::from_fn(|axis| self.code.select(condition, a[axis], b[axis])))
            }
            _ => return None,
        };
        Some(Sym { is_none: self.code.select(condition, then.is_none, otherwise.is_none), data })
    }
}

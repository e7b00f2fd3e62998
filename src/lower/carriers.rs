//! The variables that carry a value from several paths to one, or from one round of a loop to the next.

use super::Lowering;
use super::code::Var;
use super::interval::Interval;
use super::numbers::Num;
use super::repr::{Form, Geometry, Repr};
use super::symbol::{Data, Sym};
use crate::value::Scalar;

/// What the values of all paths have in common.
#[derive(Clone, PartialEq)]
pub struct Held {
    repr: Repr,
    /// One of them is a set of cells in a register.
    has_bits: bool,
    axes: [Axis; 3],
}

/// One coordinate of the cells.
#[derive(Clone, Copy, PartialEq)]
enum Axis {
    /// No path has a cell.
    Unset,
    Same {
        coordinate: Num,
        is_inside: bool,
    },
    Differs {
        is_inside: bool,
    },
}

pub struct Carrier {
    held: Held,
    is_none: Var,
    parts: [Var; 3],
}

impl Carrier {
    pub fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        self.parts.into_iter().chain([self.is_none])
    }
}

impl Axis {
    fn is_inside(self) -> bool {
        matches!(self, Axis::Same { is_inside: true, .. } | Axis::Differs { is_inside: true })
    }

    fn join(self, other: Axis) -> Axis {
        let is_inside = self.is_inside() && other.is_inside();
        match (self, other) {
            (Axis::Unset, axis) | (axis, Axis::Unset) => axis,
            (Axis::Same { coordinate: a, .. }, Axis::Same { coordinate: b, .. }) if a.is_same(b) => {
                let axis = a.axis.filter(|_| a.axis == b.axis);
                Axis::Same { coordinate: Num { bounds: a.bounds.hull(b.bounds), axis, ..a }, is_inside }
            }
            _ => Axis::Differs { is_inside },
        }
    }
}

impl Held {
    pub const NOTHING: Held = Held { repr: Repr::NOTHING, has_bits: false, axes: [Axis::Unset; 3] };

    pub fn join(&self, other: &Held, geometry: Geometry) -> Held {
        Held {
            repr: self.repr.join(&other.repr, geometry),
            has_bits: self.has_bits || other.has_bits,
            axes: std::array::from_fn(|axis| self.axes[axis].join(other.axes[axis])),
        }
    }

    /// As `join`. Bounds that have grown in one round would grow in every one, so they jump to the widest.
    pub fn after_a_round(&self, next: &Held, geometry: Geometry) -> Held {
        let both = self.join(next, geometry);
        let repr = match both.repr.form {
            _ if both.repr == self.repr => return both,
            Form::Scalar(Scalar::Int, bounds) if bounds.low < 0 => {
                Repr { form: Form::Scalar(Scalar::Int, Interval::ALL), ..both.repr }
            }
            _ => both.repr.widened(true, geometry),
        };
        Held { repr, ..both }
    }

    /// For another copy of the same loop, which may go another way.
    pub fn for_any_direction(self) -> Held {
        let form = match self.repr.form {
            Form::Cell { coordinates, .. } => Form::Cell { coordinates, is_on_grid: true },
            form => form,
        };
        Held { repr: Repr { form, ..self.repr }, axes: [Axis::Unset; 3], ..self }
    }

    /// With no coordinate taken to stay as it is.
    pub fn for_all_directions(self) -> Held {
        Held { axes: [Axis::Differs { is_inside: false }; 3], ..self }
    }

    fn is_bits(&self) -> bool {
        self.has_bits && self.repr == Form::Cells.into()
    }
}

impl Lowering<'_, '_> {
    pub(super) fn held(&mut self, sym: &Sym) -> Held {
        let mut held = Held { repr: self.repr_of(sym), has_bits: matches!(sym.data, Data::Bits(_)), ..Held::NOTHING };
        match sym.data {
            // A number that stays in a register may be any.
            Data::Scalar(kind, number) => held.repr.form = Form::Scalar(kind, number.bounds),
            Data::Cell(cell) if !held.repr.may_be_none => {
                held.axes = std::array::from_fn(|axis| Axis::Same {
                    coordinate: cell[axis],
                    is_inside: self.is_surely_inside(cell[axis], axis),
                });
            }
            _ => held = held.for_all_directions(),
        }
        held
    }

    pub(super) fn carrier(&mut self, held: Held) -> Carrier {
        Carrier { held, is_none: self.code.var(), parts: [0; 3].map(|_| self.code.var()) }
    }

    pub(super) fn load_carrier(&mut self, carrier: &Carrier, sym: Sym) {
        let Held { repr, axes, .. } = &carrier.held;
        let parts = match (&repr.form, &sym.data) {
            (Form::Scalar(..), &Data::Scalar(_, number)) => [number; 3],
            (&Form::Scalar(_, bounds), _) => [bounds.low.into(); 3],
            (&Form::Cell { coordinates, .. }, Data::Cell(cell)) => std::array::from_fn(|axis| match axes[axis] {
                Axis::Same { .. } => cell[axis],
                _ => self.confined(cell[axis], coordinates),
            }),
            (&Form::Cell { coordinates, .. }, _) => [coordinates.low.into(); 3],
            _ if carrier.held.is_bits() => [self.small_cells(&sym).unwrap_or(Num::FALSE); 3],
            _ => [self.word_as(sym.clone(), repr); 3],
        };
        self.code.set(carrier.is_none, sym.is_none);
        for (var, part) in carrier.parts.into_iter().zip(parts) {
            self.code.set(var, part);
        }
    }

    pub(super) fn unload_carrier(&mut self, carrier: &Carrier) -> Sym {
        let Carrier { held: Held { repr, axes, .. }, is_none, parts } = carrier;
        let is_none = if repr.may_be_none { self.code.get(*is_none, Interval::TRUTH) } else { Num::FALSE };
        let data = match repr.form {
            Form::Nothing => return if repr.may_be_none { Sym::NONE } else { Sym::UNREACHED },
            Form::Scalar(kind, bounds) => Data::Scalar(kind, self.code.get(parts[0], bounds)),
            Form::Cell { coordinates, is_on_grid } => {
                let cell = std::array::from_fn(|axis| {
                    let coordinate = match axes[axis] {
                        Axis::Same { coordinate, .. } => coordinate,
                        _ => self.code.get(parts[axis], coordinates),
                    };
                    if axes[axis].is_inside() { self.tagged_along(coordinate, axis) } else { coordinate }
                });
                Data::Cell(self.tagged(cell, is_on_grid && !repr.may_be_none))
            }
            _ if carrier.held.is_bits() => Data::Bits(self.code.get(parts[0], Interval::ALL)),
            _ => Sym::temporary(self.code.get(parts[0], Interval::ALL), repr.form.clone()).data,
        };
        Sym { is_none, data }
    }
}

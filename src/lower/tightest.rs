//! The tightest representation that holds a given value.

use std::sync::Arc;

use super::interval::Interval;
use super::repr::{Form, Geometry, MOST_LISTED, Repr, index_span};
use crate::ir::Type;
use crate::value::{Cell, List, Map, PackedNumbers, Rows, Scalar, Set, Value};

impl Repr {
    pub fn of_value(value: &Value, ty: &Type, geometry: Geometry) -> Repr {
        let form = match value {
            Value::None => return Repr::NOTHING.or_none(),
            _ if let Some((kind, number)) = value.scalar() => {
                if Interval::STORABLE.contains(number) {
                    Form::Scalar(kind, Interval::exactly(number))
                } else {
                    Form::Opaque
                }
            }
            Value::Cell(cell) => Form::of_cell(*cell, geometry),
            Value::Text(text) if text.len() <= MOST_LISTED => Form::Text,
            Value::List(items) => match ty {
                Type::Record(fields) if fields.len() == items.len() => Form::Record(
                    items
                        .iter()
                        .zip(fields.iter())
                        .map(|(item, field)| Repr::of_value(&item, &field.1, geometry))
                        .collect(),
                ),
                _ => Form::List {
                    item: match &**items {
                        List::Rows(rows) => Repr::of_all(rows.extremes().into_iter(), &member_type(ty), geometry),
                        _ => Repr::of_all(value.members(), &member_type(ty), geometry),
                    },
                    length: Interval::exactly(items.len() as i64),
                },
            },
            Value::Set(set) => match &**set {
                Set::Cells(cells) if cells.shape() == geometry.shape => Form::Cells,
                Set::Range(..) if set.len() > MOST_LISTED => Form::Opaque,
                _ => Form::listed(value, ty, geometry),
            },
            Value::Map(map) => Form::of_map(value, map, ty, geometry),
            _ => Form::Opaque,
        };
        form.into()
    }

    fn of_all(values: impl Iterator<Item = Value>, ty: &Type, geometry: Geometry) -> Arc<Repr> {
        let of_one = |value: Value| match value.set() {
            // Of many sets, each is small, and is sooner gone through as a list.
            Some(Set::Cells(cells)) if cells.words().len() > 1 && cells.len() <= 4 * cells.words().len() + 8 => {
                Form::listed(&value, ty, geometry).into()
            }
            _ => Repr::of_value(&value, ty, geometry),
        };
        let mut all = Repr::NOTHING;
        for value in values {
            if all.takes_in(&value) {
                continue;
            }
            let next = of_one(value);
            if !all.reads(&next) {
                all = all.join(&next, geometry);
            }
        }
        Arc::new(all)
    }

    /// Makes it hold one more value, if that takes no more than wider bounds. Returns whether it did.
    fn takes_in(&mut self, value: &Value) -> bool {
        match (&mut self.form, value) {
            (_, Value::None) => self.may_be_none = true,
            (Form::Scalar(Scalar::Int, bounds), &Value::Int(number)) if Interval::STORABLE.contains(number) => {
                *bounds = bounds.hull(Interval::exactly(number));
            }
            (Form::Text, Value::Text(text)) => return text.len() <= MOST_LISTED,
            (Form::Record(fields), Value::List(items)) if fields.len() == items.len() => {
                let Some(fields) = Arc::get_mut(fields) else { return false };
                return match &**items {
                    List::Items(items) => fields.iter_mut().zip(items).all(|(field, item)| field.takes_in(item)),
                    _ => fields.iter_mut().zip(items.iter()).all(|(field, item)| field.takes_in(&item)),
                };
            }
            (Form::List { item, length }, Value::List(items)) => {
                *length = length.hull(Interval::exactly(items.len() as i64));
                let Some(item) = Arc::get_mut(item) else { return false };
                return match &**items {
                    List::Items(items) => items.iter().all(|each| item.takes_in(each)),
                    List::Few(..) => items.iter().all(|each| item.takes_in(&each)),
                    List::Rows(rows) => item.takes_in_rows(rows),
                    List::Numbers(numbers) => {
                        let (low, high) = numbers.extent();
                        numbers.len() == 0 || item.takes_in(&Value::Int(low)) && item.takes_in(&Value::Int(high))
                    }
                };
            }
            _ => return false,
        }
        true
    }

    /// As `takes_in`, for each of these records.
    fn takes_in_rows(&mut self, rows: &Rows) -> bool {
        let Form::Record(fields) = &mut self.form else { return false };
        let Some(fields) = Arc::get_mut(fields).filter(|fields| fields.len() == rows.width) else { return false };
        let takes_its_ends = |(place, field): (usize, &mut Repr)| {
            let (low, high) = rows.extent(place);
            field.takes_in(&Value::Int(low)) && field.takes_in(&Value::Int(high))
        };
        rows.numbers.is_empty() || fields.iter_mut().enumerate().all(takes_its_ends)
    }
}

fn member_type(ty: &Type) -> Type {
    ty.member().unwrap_or(Type::Any)
}

impl Form {
    fn of_cell(cell: Cell, geometry: Geometry) -> Form {
        let coordinates =
            cell.axes().map(|coordinate| Interval::exactly(coordinate.into())).into_iter().reduce(Interval::hull);
        match coordinates {
            Some(coordinates) if geometry.coordinates().covers(coordinates) => {
                Form::Cell { coordinates, is_on_grid: geometry.shape.index(cell).is_some() }
            }
            _ => Form::Opaque,
        }
    }

    /// The members of a set or the keys of a map, in ascending order.
    pub fn listed(all: &Value, ty: &Type, geometry: Geometry) -> Form {
        let member = Repr::of_all(all.members(), &member_type(ty), geometry);
        let has_keys = matches!(member.form, Form::Nothing | Form::Scalar(..) | Form::Cell { is_on_grid: true, .. });
        let is_dense = || match [all.members().next(), all.members().last()].map(|end| geometry.key(&end?)) {
            [Some(first), Some(last)] => index_span(first, last, all.size()).is_some(),
            _ => all.size() == 0,
        };
        Form::Set { is_indexed: has_keys && !member.may_be_none && is_dense(), member }
    }

    fn of_map(whole: &Value, map: &Map, ty: &Type, geometry: Geometry) -> Form {
        let value_type = if let Type::Map(_, value) = ty { value } else { &Type::Any };
        let values = || Repr::of_all(map.values(), value_type, geometry);
        match map {
            Map::Field(field) => {
                let is_narrow = matches!(field.data, PackedNumbers::Narrow(_));
                let (low, high) = if is_narrow { (0, 255) } else { field.data.extent() };
                let value = Arc::new(Form::Scalar(field.kind, Interval::new(low, high)).into());
                let form = Form::Field { value, is_narrow, is_total: true, is_grid: field.shape == geometry.shape };
                if Interval::STORABLE.contains(low) { form } else { Form::Opaque }
            }
            Map::Cells(keys, _) | Map::Numbers(keys, _) if keys.shape() == geometry.shape => Form::Field {
                value: values(),
                is_narrow: false,
                is_total: keys.len() == keys.shape().size(),
                is_grid: true,
            },
            _ => match Form::listed(whole, ty, geometry) {
                Form::Set { member, is_indexed } => Form::Map { key: member, is_indexed, value: values() },
                other => other,
            },
        }
    }
}

//! Compares words as their values compare, without making the values.

use std::cmp::Ordering;

use super::objects::Object;
use super::read::value_of;
use crate::lower::repr::{Form, Geometry, NONE, Repr};

/// A word, and how it holds its value.
pub type Held<'r> = (i64, &'r Repr);

/// # Safety
/// Each word must be one of its representation, and its objects alive.
pub unsafe fn order((a, a_repr): Held, (b, b_repr): Held, geometry: Geometry) -> Ordering {
    let (is_a_none, is_b_none) = (a_repr.may_be_none && a == NONE, b_repr.may_be_none && b == NONE);
    if is_a_none || is_b_none {
        return is_b_none.cmp(&is_a_none);
    }
    // SAFETY: each arm below looks into a word only if its form is that of an object.
    let (first, second) = unsafe { (Object::at(a), Object::at(b)) };
    let in_turn = |ours: &mut dyn Iterator<Item = Held>, theirs: &mut dyn Iterator<Item = Held>| {
        // SAFETY: the words of a live object are as its form says.
        let mut orders = ours.zip(theirs).map(|(a, b)| unsafe { order(a, b, geometry) });
        orders.find(|order| order.is_ne()).unwrap_or(first.len().cmp(&second.len()))
    };
    match (&a_repr.form, &b_repr.form) {
        (Form::Scalar(kind, _), Form::Scalar(other, _)) if kind == other => a.cmp(&b),
        (Form::Cell { .. }, Form::Cell { .. }) => a.cmp(&b),
        (Form::Text, Form::Text) => first.items().cmp(second.items()),
        (Form::List { item: ours, .. }, Form::List { item: theirs, .. }) => {
            in_turn(&mut alike(first.items(), ours), &mut alike(second.items(), theirs))
        }
        (Form::Set { member: ours, .. }, Form::Set { member: theirs, .. }) => {
            in_turn(&mut alike(first.members(), ours), &mut alike(second.members(), theirs))
        }
        (Form::Record(ours), Form::Record(theirs)) => in_turn(&mut fields(first, ours), &mut fields(second, theirs)),
        // SAFETY: the caller vouches for the words.
        _ => unsafe { value_of(a, a_repr, geometry).cmp(&value_of(b, b_repr, geometry)) },
    }
}

fn alike<'r>(words: &[i64], repr: &'r Repr) -> impl Iterator<Item = Held<'r>> {
    words.iter().map(move |&word| (word, repr))
}

fn fields(record: Object, reprs: &[Repr]) -> impl Iterator<Item = Held<'_>> {
    record.items().iter().copied().zip(reprs)
}

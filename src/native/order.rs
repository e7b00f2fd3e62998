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
    let differs = |(ours, theirs): (Held, Held)| {
        // SAFETY: the words of a live object are as its form says.
        Some(plain_order(ours, theirs).unwrap_or_else(|| unsafe { order(ours, theirs, geometry) }))
            .filter(|order| order.is_ne())
    };
    let by_length = || first.len().cmp(&second.len());
    match (&a_repr.form, &b_repr.form) {
        _ if let Some(order) = plain_order((a, a_repr), (b, b_repr)) => order,
        (Form::Text, Form::Text) => first.items().cmp(second.items()),
        (Form::List { item: ours, .. }, Form::List { item: theirs, .. }) => {
            alike(first.items(), ours).zip(alike(second.items(), theirs)).find_map(differs).unwrap_or_else(by_length)
        }
        (Form::Set { member: ours, .. }, Form::Set { member: theirs, .. }) => alike(first.members(), ours)
            .zip(alike(second.members(), theirs))
            .find_map(differs)
            .unwrap_or_else(by_length),
        (Form::Record(ours), Form::Record(theirs)) => {
            fields(first, ours).zip(fields(second, theirs)).find_map(differs).unwrap_or_else(by_length)
        }
        // SAFETY: the caller vouches for the words.
        _ => unsafe { value_of(a, a_repr, geometry).cmp(&value_of(b, b_repr, geometry)) },
    }
}

/// The order of two numbers of one kind, or of two cells.
#[inline(always)]
fn plain_order((a, a_repr): Held, (b, b_repr): Held) -> Option<Ordering> {
    let are_alike = match (&a_repr.form, &b_repr.form) {
        (Form::Scalar(kind, _), Form::Scalar(other, _)) => kind == other,
        (Form::Cell { .. }, Form::Cell { .. }) => true,
        _ => false,
    };
    let is_any_none = a_repr.may_be_none && a == NONE || b_repr.may_be_none && b == NONE;
    (are_alike && !is_any_none).then(|| a.cmp(&b))
}

fn alike<'r>(words: &[i64], repr: &'r Repr) -> impl Iterator<Item = Held<'r>> {
    words.iter().map(move |&word| (word, repr))
}

fn fields(record: Object, reprs: &[Repr]) -> impl Iterator<Item = Held<'_>> {
    record.items().iter().copied().zip(reprs)
}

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
    // SAFETY: the words of a live object are as its form says.
    let of_parts = |ours, theirs| plain_order(ours, theirs).unwrap_or_else(|| unsafe { order(ours, theirs, geometry) });
    let by_length = || first.len().cmp(&second.len());
    match (&a_repr.form, &b_repr.form) {
        _ if let Some(order) = plain_order((a, a_repr), (b, b_repr)) => order,
        (Form::Text, Form::Text) => first.items().cmp(second.items()),
        (Form::List { item: ours, .. }, Form::List { item: theirs, .. }) => {
            first_difference(alike(first.items(), ours), alike(second.items(), theirs), of_parts)
                .unwrap_or_else(by_length)
        }
        (Form::Set { member: ours, .. }, Form::Set { member: theirs, .. }) => {
            first_difference(alike(first.members(), ours), alike(second.members(), theirs), of_parts)
                .unwrap_or_else(by_length)
        }
        (Form::Record(ours), Form::Record(theirs)) => {
            first_difference(fields(first, ours), fields(second, theirs), of_parts).unwrap_or_else(by_length)
        }
        // SAFETY: the caller vouches for the words.
        _ => unsafe { value_of(a, a_repr, geometry).cmp(&value_of(b, b_repr, geometry)) },
    }
}

/// The order of the first two parts that differ.
#[inline(always)]
fn first_difference<'r>(
    ours: impl Iterator<Item = Held<'r>>,
    theirs: impl Iterator<Item = Held<'r>>,
    compare: impl Fn(Held<'r>, Held<'r>) -> Ordering,
) -> Option<Ordering> {
    ours.zip(theirs).map(|(a, b)| compare(a, b)).find(|order| order.is_ne())
}

/// Whether they are numbers of one kind, or cells. Their words then compare as their values do.
#[inline(always)]
fn are_plain_alike(ours: &Repr, theirs: &Repr) -> bool {
    match (&ours.form, &theirs.form) {
        (Form::Scalar(kind, _), Form::Scalar(other, _)) => kind == other,
        (Form::Cell { .. }, Form::Cell { .. }) => true,
        _ => false,
    }
}

/// Whether both are lists or records whose items' words compare as the whole values do.
pub fn are_rows_alike(ours: &Repr, theirs: &Repr) -> bool {
    let is_any_none = |a: &Repr, b: &Repr| a.may_be_none || b.may_be_none;
    let are_alike = |a: &Repr, b: &Repr| are_plain_alike(a, b) && !is_any_none(a, b);
    match (&ours.form, &theirs.form) {
        _ if is_any_none(ours, theirs) => false,
        (Form::List { item: a, .. }, Form::List { item: b, .. }) => are_alike(a, b),
        (Form::Record(a), Form::Record(b)) => a.iter().zip(b.iter()).all(|(a, b)| are_alike(a, b)),
        _ => false,
    }
}

#[inline(always)]
fn plain_order((a, a_repr): Held, (b, b_repr): Held) -> Option<Ordering> {
    let are_alike = are_plain_alike(a_repr, b_repr);
    let is_any_none = a_repr.may_be_none && a == NONE || b_repr.may_be_none && b == NONE;
    (are_alike && !is_any_none).then(|| a.cmp(&b))
}

fn alike<'r>(words: &[i64], repr: &'r Repr) -> impl Iterator<Item = Held<'r>> {
    words.iter().map(move |&word| (word, repr))
}

fn fields(record: Object, reprs: &[Repr]) -> impl Iterator<Item = Held<'_>> {
    record.items().iter().copied().zip(reprs)
}

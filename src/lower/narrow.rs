//! The rows of a large constant take a byte for each number where they can, so that more of them stay in the cache.

use std::sync::Arc;

use super::interval::Interval;
use super::repr::{Form, Repr};
use crate::value::Scalar;

/// Fewer numbers stay in the cache at any width. The crate's own tests narrow every row.
const LEAST_NUMBERS: i64 = if cfg!(test) { 0 } else { 1 << 12 };

/// `held`, with bytes wherever `tight` allows them. That is the tightest for the value at hand, which has so many members.
pub fn with_narrow_rows(held: &Repr, tight: &Repr, members: usize) -> Repr {
    Repr { form: inside(&held.form, &tight.form, members as i64), ..*held }
}

/// The constant has about so many `copies` of each part of this.
fn inside(held: &Form, tight: &Form, copies: i64) -> Form {
    match (held, tight) {
        (Form::List { item, length }, Form::List { item: tight, .. }) => {
            Form::List { item: Arc::new(narrowed(item, tight, copies)), length: *length }
        }
        (Form::Map { key, is_indexed, value }, Form::Map { value: tight, .. }) => {
            Form::Map { key: key.clone(), is_indexed: *is_indexed, value: Arc::new(narrowed(value, tight, copies)) }
        }
        (Form::Record(fields), Form::Record(tight)) => {
            Form::Record(fields.iter().zip(&**tight).map(|(field, tight)| narrowed(field, tight, copies)).collect())
        }
        _ => held.clone(),
    }
}

fn narrowed(held: &Repr, tight: &Repr, copies: i64) -> Repr {
    let form = match (&held.form, &tight.form) {
        (Form::List { length, .. }, Form::List { item, length: actual }) => {
            let items = copies.saturating_mul(actual.high);
            let are_bytes = matches!(item.form, Form::Scalar(Scalar::Int, bounds) if Interval::BYTES.covers(bounds));
            if are_bytes && !item.may_be_none && items >= LEAST_NUMBERS {
                Form::bytes(*length)
            } else {
                inside(&held.form, &tight.form, items)
            }
        }
        (held, tight) => inside(held, tight, copies),
    };
    Repr { form, ..*held }
}

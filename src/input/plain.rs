//! The items of a long list, where they are made of plain numbers within their ranges. Others go to the general reader.

use std::ops::RangeInclusive;

use super::numbers::Numbers;
use crate::eval::Instance;
use crate::ir::{Form, Token};
use crate::value::Value;

/// A longer list inside an item is not likely to have arrived whole.
const MOST_INNER_ITEMS: i64 = 256;

/// A form with its lengths and ranges worked out. It reads at least one number.
pub enum Plain {
    Number(RangeInclusive<i64>),
    Record(Vec<Plain>),
    List(usize, Box<Plain>),
}

impl Plain {
    pub fn of(form: &Form, case: &Instance) -> Option<Plain> {
        Some(match form {
            Form::Single(Token::Int, None) => Plain::Number(i64::MIN..=i64::MAX),
            Form::Single(Token::Int, Some(range)) => Plain::Number(case.range(range)?),
            Form::Record(fields) if !fields.is_empty() => {
                Plain::Record(fields.iter().map(|field| Plain::of(&field.form, case)).collect::<Option<_>>()?)
            }
            Form::Repeated(count, item) if count.free.is_empty() => {
                let length = case.fixed_int(count).ok().filter(|length| (1..=MOST_INNER_ITEMS).contains(length))?;
                Plain::List(length as usize, Box::new(Plain::of(item, case)?))
            }
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn read(&self, numbers: &mut Numbers) -> Option<Value> {
        match self {
            Plain::Number(range) => numbers.next().filter(|number| range.contains(number)).map(Value::Int),
            Plain::Record(fields) => read_all(fields.iter(), numbers),
            Plain::List(length, item) => match &**item {
                Plain::Number(range) => read_numbers(*length, range, numbers),
                item => read_all(std::iter::repeat_n(item, *length), numbers),
            },
        }
    }
}

#[inline(never)]
fn read_all<'p>(forms: impl ExactSizeIterator<Item = &'p Plain>, numbers: &mut Numbers) -> Option<Value> {
    let mut values = Vec::with_capacity(forms.len());
    for form in forms {
        match form {
            // A value that is made where it is put need not wait to be copied.
            Plain::Number(range) => values.push(Value::Int(numbers.next().filter(|number| range.contains(number))?)),
            _ => values.push(form.read(numbers)?),
        }
    }
    Some(values.into())
}

#[inline(never)]
fn read_numbers(count: usize, range: &RangeInclusive<i64>, numbers: &mut Numbers) -> Option<Value> {
    const RUN: usize = 32;
    let (mut values, mut run) = (Vec::with_capacity(count), [0; RUN]);
    while values.len() < count {
        let run = &mut run[..RUN.min(count - values.len())];
        numbers.fill(run)?;
        if !run.iter().all(|number| range.contains(number)) {
            return None;
        }
        values.extend(run.iter().copied().map(Value::Int));
    }
    Some(values.into())
}

//! The items of a long list, where they are made of plain numbers within their ranges. Others go to the general reader.

use std::ops::RangeInclusive;

use super::numbers::Numbers;
use crate::eval::Instance;
use crate::ir::{Form, Token};
use crate::value::{PackedNumbers, Value};

/// A longer list inside an item is not likely to have arrived whole.
const MOST_INNER_ITEMS: i64 = 256;

/// A form with its lengths and ranges worked out. It reads at least one number.
pub enum Plain {
    Number(RangeInclusive<i64>),
    /// A record of nothing but numbers.
    Row(Vec<RangeInclusive<i64>>),
    Record(Vec<Plain>),
    List(usize, Box<Plain>),
}

impl Plain {
    pub fn of(form: &Form, case: &Instance) -> Option<Plain> {
        Some(match form {
            Form::Single(Token::Int, None) => Plain::Number(i64::MIN..=i64::MAX),
            Form::Single(Token::Int, Some(range)) => Plain::Number(case.range(range)?),
            Form::Record(fields) if !fields.is_empty() => {
                Plain::record(fields.iter().map(|field| Plain::of(&field.form, case)).collect::<Option<_>>()?)
            }
            Form::Repeated(count, item) if count.free.is_empty() => {
                let length = case.fixed_int(count).ok().filter(|length| (1..=MOST_INNER_ITEMS).contains(length))?;
                Plain::List(length as usize, Box::new(Plain::of(item, case)?))
            }
            _ => return None,
        })
    }

    fn record(fields: Vec<Plain>) -> Plain {
        let range = |field: &Plain| if let Plain::Number(range) = field { Some(range.clone()) } else { None };
        let ranges: Option<Vec<_>> = fields.iter().map(range).collect();
        ranges.map_or(Plain::Record(fields), Plain::Row)
    }

    #[inline(always)]
    pub fn read(&self, numbers: &mut Numbers) -> Option<Value> {
        match self {
            Plain::Number(range) => numbers.next().filter(|number| range.contains(number)).map(Value::Int),
            Plain::Row(ranges) => {
                let fields = ranges.iter().map(|range| numbers.next().filter(|number| range.contains(number)));
                fields.collect::<Option<PackedNumbers>>().map(Into::into)
            }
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
pub fn read_numbers(count: usize, range: &RangeInclusive<i64>, numbers: &mut Numbers) -> Option<Value> {
    const RUN: usize = 32;
    // The count is only a claim, and each number takes two bytes at least.
    if count > (numbers.bytes.len() - numbers.at) / 2 {
        return None;
    }
    let (mut values, mut run) = (PackedNumbers::Narrow(Vec::with_capacity(count)), [0; RUN]);
    while values.len() < count {
        let run = &mut run[..RUN.min(count - values.len())];
        numbers.fill(run)?;
        // A test with no early exit is vectorised.
        if !run.iter().fold(true, |all, number| all & (range.start() <= number) & (number <= range.end())) {
            return None;
        }
        values.extend(run, count);
    }
    Some(values.into())
}

/// Appends the fields of up to `most` records, as far as they are plain. `None` if not even the first is.
pub fn read_rows(
    most: usize,
    ranges: &[RangeInclusive<i64>],
    numbers: &mut Numbers,
    fields: &mut Vec<i64>,
) -> Option<()> {
    let mut whole = 0;
    'rows: while whole < most {
        let mut ahead = numbers.clone();
        for range in ranges {
            let Some(number) = ahead.next().filter(|number| range.contains(number)) else { break 'rows };
            fields.push(number);
        }
        *numbers = ahead;
        whole += 1;
    }
    fields.truncate(fields.len() - fields.len() % ranges.len());
    (whole > 0).then_some(())
}

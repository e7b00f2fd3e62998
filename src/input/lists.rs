//! Lists whose length is stated.

use std::ops::RangeInclusive;

use super::Reader;
use super::fields::Wanted;
use super::plain::{Plain, read_numbers, read_rows};
use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Instance;
use crate::ir::{Expr, Form};
use crate::limits;
use crate::value::{List, Rows, Value};

/// So many items are read between two looks at the budget. No more are given room ahead: the length is only a claim.
const RUN: usize = 4096;

impl Reader<'_> {
    /// The length of a list that has a count.
    pub(super) fn length(&self, count: &Expr, case: &Instance) -> Result<usize, Stop> {
        let length = match case.with_locals(count, &self.fields)? {
            Value::Int(length) => length,
            other => return Err(case.with_eval(|eval| eval.unusable(count, &other))),
        };
        if !(0..=limits::COLLECTION_ITEMS as i64).contains(&length) {
            let message = format!("a list cannot have {length} items; the limit is {}", limits::COLLECTION_ITEMS);
            let diagnostic =
                Diagnostic::error(Code::TooLarge, message).label_if(self.origin_of(count, case), "the length");
            return Err(diagnostic
                .label(count.span, "used here")
                .advise("check that the input's values are in the order that the spec reads them")
                .into());
        }
        Ok(length as usize)
    }

    pub(super) fn list(&mut self, count: &Expr, item: &Form, wanted: &Wanted, case: &Instance) -> Result<Value, Stop> {
        let (length, plain) = (self.length(count, case)?, Plain::of(item, case));
        if let Some(Plain::Number(range)) = &plain
            && length > 0
            && let Some((list, last)) = self.scanner.with_numbers(|numbers| read_numbers(length, range, numbers))
        {
            self.last = Some(last);
            return Ok(list);
        }
        if let Some(Plain::Row(ranges)) = &plain {
            return self.rows_of_numbers(length, (item, ranges), wanted, case);
        }
        let mut items = Vec::with_capacity(length.min(RUN));
        for index in 0..length {
            if index % RUN == RUN - 1 {
                self.budget.check()?;
            }
            match plain.as_ref().and_then(|plain| self.scanner.with_numbers(|numbers| plain.read(numbers))) {
                Some((value, last)) => {
                    items.push(value);
                    self.last = Some(last);
                }
                None => items.push(self.list_item(item, wanted, case)?),
            }
        }
        Ok(items.into())
    }

    /// Items in brackets may have commas between them, as in `[1,2],[3,4]`.
    fn list_item(&mut self, item: &Form, wanted: &Wanted, case: &Instance) -> Result<Value, Stop> {
        if self.is_literal {
            let start = self.scanner.cursor;
            self.skip_comma()?;
            if !self.is_in_brackets(item)? {
                self.scanner.rewind(start);
            }
        }
        self.form(item, wanted, case)
    }

    /// A list of records whose fields are all numbers, with their form and the fields' ranges.
    fn rows_of_numbers(
        &mut self,
        length: usize,
        (record, ranges): (&Form, &[RangeInclusive<i64>]),
        wanted: &Wanted,
        case: &Instance,
    ) -> Result<Value, Stop> {
        let width = ranges.len();
        let mut fields = Vec::with_capacity(length.min(RUN) * width);
        let mut checked = 0;
        while let left @ 1.. = length - fields.len() / width {
            if fields.len() >= checked + RUN {
                self.budget.check()?;
                checked = fields.len();
            }
            match self.scanner.with_numbers(|numbers| read_rows(left.min(RUN), ranges, numbers, &mut fields)) {
                Some(((), last)) => self.last = Some(last),
                None => {
                    fields.extend(self.list_item(record, wanted, case)?.members().filter_map(|field| field.number()))
                }
            }
        }
        Ok(List::Rows(Rows { width, numbers: fields }).into())
    }
}

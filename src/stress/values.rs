//! Random values for the fields of an input.

use super::Generator;
use super::draft::Style;
use super::generate::{MOST_UNSTATED_LENGTH, cannot};
use super::maze::pick;
use crate::budget::Stop;
use crate::eval::Instance;
use crate::ir::{Expr, Field, Form, Item, Local, Op, Token};
use crate::value::{Cell, Set, Value};

/// How far above the low end of its range a number may be.
#[derive(Clone, Copy)]
pub struct Reach {
    pub own: i64,
    /// For those inside a list or a record.
    pub inner: i64,
    /// The number is as far up as it may be.
    pub is_reached: bool,
}

/// The case so far, and the earlier fields of the records that are being drawn.
pub struct Drawn<'c, 'p> {
    pub case: &'c Instance<'p>,
    pub fields: Vec<(Local, Value)>,
}

impl Drawn<'_, '_> {
    fn value(&self, expr: &Expr) -> Result<Value, Stop> {
        self.case.with_locals(expr, &self.fields)
    }
}

/// A few glyphs of a range that is written out. Words of few glyphs are likelier to resemble each other.
fn first_glyphs(ends: &[Expr]) -> Option<String> {
    let [first, last] = ends else { return None };
    let (&Value::Glyph(first), &Value::Glyph(last)) = (first.literal()?, last.literal()?) else { return None };
    Some((first..=last).take(3).collect())
}

impl Generator<'_> {
    /// A value of `form`, which is `field`'s or lies inside it. `None` if the values so far leave no valid one.
    pub(super) fn value(
        &mut self,
        form: &Form,
        field: &Field,
        drawn: &mut Drawn,
        reach: Reach,
    ) -> Result<Option<Value>, Stop> {
        let inner = Reach { own: reach.inner, is_reached: false, ..reach };
        let (count, item) = match form {
            Form::Single(token, range) => {
                let range = range.as_ref().map(|range| drawn.value(range)).transpose()?;
                return self.token(*token, range.as_ref().and_then(Value::set), field, drawn.case, reach);
            }
            Form::Record(_) => return self.record(form, drawn, inner),
            // The holes of a pattern that stands alone may be sizes.
            Form::Pattern(_) => return self.record(form, drawn, reach),
            Form::Repeated(count, item) => (drawn.value(count)?.number().unwrap_or(0).max(0) as usize, item),
            Form::List(item) | Form::Lines(item) => {
                let fewest = Style::of(self.program).fewest_items(form);
                match self.takes_the_most {
                    true => (self.size.clamp(1, MOST_UNSTATED_LENGTH) as usize, item),
                    false => (self.dice.usize(fewest..=self.size as usize + 1), item),
                }
            }
        };
        self.budget.reserve(count.saturating_mul(64))?;
        let items = (0..count).map(|_| self.value(item, field, drawn, inner));
        Ok(items.collect::<Result<Option<Vec<_>>, _>>()?.map(Value::from))
    }

    fn record(&mut self, form: &Form, drawn: &mut Drawn, reach: Reach) -> Result<Option<Value>, Stop> {
        let (outer, mut values) = (drawn.fields.len(), Vec::new());
        for field in form.fields() {
            // One that a later field reads is most likely a length.
            let own = if field.local.is_some() { reach.own.min(self.size) } else { reach.own };
            let Some(value) = self.value(&field.form, field, drawn, Reach { own, ..reach })? else { return Ok(None) };
            drawn.fields.extend(field.local.map(|local| (local, value.clone())));
            values.push(value);
        }
        drawn.fields.truncate(outer);
        Ok(Some(values.into()))
    }

    fn token(
        &mut self,
        token: Token,
        range: Option<&Set>,
        field: &Field,
        case: &Instance,
        reach: Reach,
    ) -> Result<Option<Value>, Stop> {
        let name = &field.name;
        let pinned = self.pins.iter().find(|(pinned, _)| pinned == name).map(|(_, range)| *range);
        Ok(match (token, range, pinned) {
            (Token::Int | Token::Digit, _, Some(range)) => Some(Value::Int(pick(range, i64::MAX, &mut self.dice))),
            (_, Some(&Set::Range(kind, low, high)), _) if reach.is_reached => {
                (low <= high).then(|| kind.value(high.min(low.saturating_add(reach.own))))
            }
            (_, Some(&Set::Range(kind, low, high)), _) => {
                (low <= high).then(|| kind.value(pick((low, high), reach.own, &mut self.dice)))
            }
            (_, Some(set), _) => set.iter().nth(self.dice.usize(..set.len().max(1))),
            (Token::Digit, ..) => Some(Value::Int(self.dice.i64(0..=9))),
            (Token::Cell(_), ..) => Some(Value::Cell(self.cell(case))),
            (Token::Word, ..) if let Some(word) = self.word() => Some(word),
            _ => {
                let help = match token {
                    Token::Glyph => format!("give it one, as in `{name}: glyph in 'a'..'z'`"),
                    Token::Word => format!("say what it is made of, as in `require all(g in {name}: g in 'a'..'z')`"),
                    _ => format!("give it one, as in `{name} in 1..100`; or pin a number with `--set {name}=1..9`"),
                };
                return Err(cannot(format!("`{name}` has no range to draw from"), field.span, &help));
            }
        })
    }

    /// A cell is somewhere on the grid. Where that comes later, it is drawn near the corner and left to a `require`.
    fn cell(&mut self, case: &Instance) -> Cell {
        let most = self.size.min(1 << 20) as i32;
        match case.shape().ok().filter(|shape| shape.size() > 0) {
            Some(shape) => shape.cell(self.dice.usize(..shape.size())),
            None => Cell::flat(self.dice.i32(0..=most), self.dice.i32(0..=most)),
        }
    }

    /// One of the strings that the `require`s name, or a word of its glyphs. `None` if they name none.
    fn word(&mut self) -> Option<Value> {
        let mut strings = Vec::new();
        for item in self.input.items() {
            let Item::Require(condition) = item else { continue };
            self.program.reaches(condition, &mut |part| {
                match (part.literal(), part.op()) {
                    (Some(Value::Text(text)), _) => strings.push(text.clone()),
                    (_, Some((Op::Range, ends))) => strings.extend(first_glyphs(ends).map(Into::into)),
                    _ => {}
                }
                false
            });
        }
        strings.retain(|text| !text.is_empty() && !text.contains(char::is_whitespace));
        let string = self.dice.choice(strings)?;
        if self.word_length == 0 {
            return Some(Value::Text(string));
        }
        let (glyphs, shortest) =
            (Vec::from_iter(string.chars()), if self.are_words_alike { self.word_length } else { 1 });
        let length = self.dice.usize(shortest..=self.word_length);
        Some((0..length).map(|_| glyphs[self.dice.usize(..glyphs.len())]).collect::<String>().into())
    }

    /// Words that must meet a `require` together are likelier to if they are drawn in one way.
    pub(super) fn choose_a_kind_of_word(&mut self) {
        if self.input.has_form(&|form| matches!(form, Form::Single(Token::Word, None))) {
            (self.word_length, self.are_words_alike) = (self.dice.usize(..=6), self.dice.bool());
        }
    }
}

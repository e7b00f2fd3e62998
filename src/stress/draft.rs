//! An input as values, which can be changed freely and then written out in the spec's own format.

use crate::ir::{CaseCount, Form, Item, Program, Token};
use crate::value::{Cell, Shape, Value};

/// What one item of the `input` block holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Nothing,
    Value(Value),
    Map(Shape, Vec<i64>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub header: Vec<Datum>,
    pub cases: Vec<Vec<Datum>>,
}

impl Draft {
    pub fn text(&self, program: &Program) -> String {
        let Some(input) = &program.input else { return String::new() };
        let mut writer = Writer { text: String::new(), is_layered: program.is_layered() };
        writer.items(&input.header, &self.header);
        if matches!(input.count, CaseCount::Counted) {
            writer.text += &format!("{}\n", self.cases.len());
        }
        self.cases.iter().for_each(|case| writer.items(&input.case, case));
        if let CaseCount::Until(words) = &input.count {
            writer.text += &format!("{}\n", words.join(" "));
        }
        writer.text.trim_end_matches('\n').to_string() + "\n"
    }

    /// How many cells its grids have in all.
    pub fn cells(&self) -> usize {
        self.header
            .iter()
            .chain(self.cases.iter().flatten())
            .map(|datum| if let Datum::Map(shape, _) = datum { shape.size() } else { 0 })
            .sum()
    }
}

struct Writer {
    text: String,
    is_layered: bool,
}

impl Writer {
    fn word(&mut self, word: &str) {
        self.text.extend((!self.text.is_empty() && !self.text.ends_with('\n')).then_some(' '));
        self.text += word;
    }

    fn end_line(&mut self) {
        self.text.extend((!self.text.is_empty() && !self.text.ends_with('\n')).then_some('\n'));
    }

    fn items(&mut self, items: &[Item], data: &[Datum]) {
        for (item, datum) in items.iter().zip(data) {
            match (item, datum) {
                (Item::Words(words, _), _) => words.iter().for_each(|word| self.word(word)),
                (Item::Field(_, field), Datum::Value(value)) => self.value(&field.form, value),
                (Item::Map(map), Datum::Map(shape, values)) => {
                    self.end_line();
                    for (line, row) in values.chunks(shape.cols.max(1) as usize).enumerate() {
                        self.text.extend((line > 0 && line % shape.rows as usize == 0).then_some('\n'));
                        let cells = row.iter().map(|&value| {
                            if map.token == Token::Glyph {
                                char::from_u32(value as u32).unwrap_or('?').to_string()
                            } else {
                                value.to_string()
                            }
                        });
                        self.text +=
                            &(cells.collect::<Vec<_>>().join(if map.token == Token::Int { " " } else { "" }) + "\n");
                    }
                    self.text.extend(map.size.is_empty().then_some('\n'));
                }
                (Item::Break, _) => self.end_line(),
                _ => {}
            }
        }
        self.end_line();
    }

    fn value(&mut self, form: &Form, value: &Value) {
        match (form, value) {
            (Form::Record(fields), _) => {
                fields.iter().zip(value.members()).for_each(|(field, value)| self.value(&field.form, &value))
            }
            (Form::Repeated(_, item), _) => {
                for value in value.members() {
                    self.value(item, &value);
                    if !matches!(**item, Form::Single(Token::Int | Token::Digit | Token::Glyph | Token::Word, _)) {
                        self.end_line();
                    }
                }
            }
            (_, Value::Cell(cell)) => {
                Cell::axes(*cell)[usize::from(!self.is_layered)..].iter().for_each(|axis| self.word(&axis.to_string()))
            }
            _ => {
                let mut word = String::new();
                value.print(false, &mut word);
                self.word(&word);
            }
        }
    }
}

//! An input as values, which can be changed freely and then written out in the spec's own format.

use crate::ir::{CaseCount, Form, Item, MapRead, Part, Program, Token};
use crate::value::{Shape, Value};

/// What one item of the `input` block holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Nothing,
    Value(Value),
    Map(Shape, Vec<i64>),
}

impl Datum {
    pub fn cells(&self) -> usize {
        if let Datum::Map(shape, _) = self { shape.size() } else { 0 }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub header: Vec<Datum>,
    pub cases: Vec<Vec<Datum>>,
}

impl Draft {
    pub fn text(&self, program: &Program) -> String {
        let Some(input) = &program.input else { return String::new() };
        let mut writer = Writer { text: String::new(), program, style: Style::of(program) };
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
        self.header.iter().chain(self.cases.iter().flatten()).map(Datum::cells).sum()
    }
}

/// Which of the ways that a `read` takes is the problem's own. The spec's first example shows it.
#[derive(Clone, Copy)]
pub struct Style {
    has_brackets: bool,
    has_labels: bool,
    has_quotes: bool,
    /// Between the items of a list that has no brackets.
    separator: &'static str,
}

impl Style {
    pub fn of(program: &Program) -> Self {
        let example = program.examples.first().map_or("", |example| example.input.as_str());
        let reads_a_pattern =
            program.input.iter().any(|input| input.has_form(&|form| matches!(form, Form::Pattern(_))));
        let is_drawn = program.tiles.iter().any(|tile| tile.has('[' as i64));
        Style {
            has_brackets: example.contains('[') && !is_drawn,
            has_labels: !reads_a_pattern && [" = [", " = \""].iter().any(|sign| example.contains(sign)),
            has_quotes: example.contains('"'),
            separator: if example.contains(", ") { ", " } else { " " },
        }
    }

    /// The fewest items that can be written for a list of this form.
    pub fn fewest_items(self, list: &Form) -> usize {
        usize::from(!(matches!(list, Form::List(_)) && self.brackets(list)))
    }

    fn brackets(self, form: &Form) -> bool {
        let holds_lists = form.item().is_some_and(|item| item.contains(&|inner| matches!(inner, Form::List(_))));
        let is_needed = matches!(form, Form::List(_)) && holds_lists;
        (self.has_brackets || is_needed) && !form.contains(&|inner| matches!(inner, Form::Pattern(_) | Form::Lines(_)))
    }
}

struct Writer<'p> {
    text: String,
    program: &'p Program,
    style: Style,
}

impl Writer<'_> {
    fn is_at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    fn word(&mut self, word: &str) {
        self.text.extend((!self.is_at_line_start()).then_some(' '));
        self.text += word;
    }

    fn end_line(&mut self) {
        self.text.extend((!self.is_at_line_start()).then_some('\n'));
    }

    fn items(&mut self, items: &[Item], data: &[Datum]) {
        for (item, datum) in items.iter().zip(data) {
            match (item, datum) {
                (Item::Words(words, _), _) => words.iter().for_each(|word| self.word(word)),
                (Item::Field(_, field), Datum::Value(value)) if self.style.has_labels => {
                    self.labelled(&field.name, &self.inline(&field.form, value, true));
                }
                (Item::Field(_, field), Datum::Value(value)) => self.value(&field.form, value),
                (Item::Map(map), Datum::Map(shape, values)) if self.style.has_brackets && shape.layers == 1 => {
                    self.labelled(&self.program.constants[map.target].name, &self.nested(map, *shape, values));
                }
                (Item::Map(map), Datum::Map(shape, values)) => self.rows(map, *shape, values),
                (Item::Break, _) if !self.style.has_labels => self.end_line(),
                _ => {}
            }
        }
        self.end_line();
    }

    fn labelled(&mut self, name: &str, value: &str) {
        if self.style.has_labels {
            self.text.extend((!self.is_at_line_start()).then_some(','));
            self.word(&format!("{name} ="));
        }
        self.word(value);
    }

    fn rows(&mut self, map: &MapRead, shape: Shape, values: &[i64]) {
        self.end_line();
        for (line, row) in values.chunks(shape.cols.max(1) as usize).enumerate() {
            self.text.extend((line > 0 && line % shape.rows as usize == 0).then_some('\n'));
            self.text += &(cells(map, row).join(if map.token == Token::Int { " " } else { "" }) + "\n");
        }
        self.text.extend(map.size.is_empty().then_some('\n'));
    }

    fn nested(&self, map: &MapRead, shape: Shape, values: &[i64]) -> String {
        let has_row_lists = self.program.examples.first().is_some_and(|example| example.input.contains("[["));
        let row = |row: &[i64]| match cells(map, row) {
            cells if map.token != Token::Int && !has_row_lists => quoted(&cells.concat()),
            cells if map.token == Token::Glyph || self.style.has_quotes => bracketed(cells.iter().map(|it| quoted(it))),
            cells => bracketed(cells.into_iter()),
        };
        bracketed(values.chunks(shape.cols.max(1) as usize).map(row))
    }

    fn value(&mut self, form: &Form, value: &Value) {
        match form {
            Form::Repeated(..) if self.style.brackets(form) => self.word(&self.inline(form, value, true)),
            Form::Record(fields) => {
                fields.iter().zip(value.members()).for_each(|(field, value)| self.value(&field.form, &value))
            }
            Form::Repeated(_, item) => {
                for value in value.members() {
                    self.value(item, &value);
                    if !matches!(**item, Form::Single(Token::Int | Token::Digit | Token::Glyph | Token::Word, _)) {
                        self.end_line();
                    }
                }
            }
            Form::Lines(_) => {
                self.end_line();
                self.text += &self.inline(form, value, false);
            }
            _ => {
                self.word(&self.inline(form, value, false));
                if form.contains(&|part| matches!(part, Form::List(_))) {
                    self.end_line();
                }
            }
        }
    }

    /// A value on one line, unless it is made of lines. `is_literal`: it has all its brackets and quotes.
    fn inline(&self, form: &Form, value: &Value, is_literal: bool) -> String {
        let is_literal = is_literal || matches!(form, Form::List(_)) && self.style.brackets(form);
        let joined = |parts: Vec<String>, separator| {
            if is_literal { bracketed(parts.into_iter()) } else { parts.join(separator) }
        };
        let items =
            |item: &Form| value.members().map(|member| self.inline(item, &member, is_literal)).collect::<Vec<_>>();
        let fields = form.fields().into_iter().zip(value.members());
        let mut fields = fields.map(|(field, value)| self.inline(&field.form, &value, is_literal));
        match (form, value) {
            (Form::Record(_), _) => joined(fields.collect(), " "),
            (Form::Repeated(_, item), _) => joined(items(item), " "),
            (Form::List(item), _) => joined(items(item), self.style.separator),
            (Form::Lines(item), _) => items(item).join("\n") + "\n\n",
            (Form::Pattern(parts), _) => {
                let text = |part: &Part| match part {
                    Part::Text(text) => text.clone(),
                    Part::Skip => "x".to_string(),
                    Part::Hole(_) => fields.next().unwrap_or_default(),
                };
                parts.iter().map(text).collect()
            }
            (Form::Single(Token::Cell(coordinates), _), Value::Cell(cell)) => {
                joined(coordinates.written(*cell, self.program.is_layered()).map(|it| it.to_string()).collect(), " ")
            }
            (Form::Single(token, _), _) => {
                let mut word = String::new();
                value.print(false, &mut word);
                if is_literal && matches!(token, Token::Word | Token::Glyph) { quoted(&word) } else { word }
            }
        }
    }
}

fn cells(map: &MapRead, row: &[i64]) -> Vec<String> {
    let cell = |&value: &i64| match map.token {
        Token::Glyph => char::from_u32(value as u32).unwrap_or('?').to_string(),
        _ => value.to_string(),
    };
    row.iter().map(cell).collect()
}

fn bracketed(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(","))
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""))
}

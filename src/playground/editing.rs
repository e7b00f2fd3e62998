//! The editor's questions. Its offsets count UTF-16 units.

use serde::Serialize;

use crate::assist::{Assistant, Colour, full_message};
use crate::budget::Budget;
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::eval::Instance;
use crate::ir::{Needs, Program};
use crate::value::Value;

#[derive(Serialize)]
pub struct Review {
    diagnostics: Vec<Remark>,
    colours: Vec<(usize, usize, Colour)>,
    completions: Vec<(String, Colour, String)>,
    /// `None` if the spec has errors.
    outline: Option<Outline>,
}

#[derive(Serialize)]
struct Remark {
    from: usize,
    to: usize,
    severity: &'static str,
    code: &'static str,
    message: String,
    repair: Option<Repair>,
}

#[derive(Serialize)]
struct Repair {
    title: String,
    from: usize,
    to: usize,
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outline {
    reads_input: bool,
    /// The inputs of its examples.
    examples: Vec<String>,
    params: Vec<Param>,
}

#[derive(Serialize)]
struct Param {
    name: String,
    /// As the spec writes it.
    usual: String,
    /// If it is a number that is known with no input.
    number: Option<i32>,
}

#[derive(Serialize)]
pub struct Hover {
    from: usize,
    to: usize,
    paragraphs: Vec<String>,
}

/// For each byte of the source, and for its end, the editor's offset.
struct Offsets(Vec<usize>);

impl Offsets {
    fn new(text: &str, assistant: &Assistant) -> Self {
        // The editor counts the byte order marks that the source is without.
        let mut offset = text.chars().take_while(|&sign| sign == '\u{feff}').count();
        let mut offsets = Vec::new();
        for sign in assistant.source().text.chars() {
            offsets.extend(std::iter::repeat_n(offset, sign.len_utf8()));
            offset += sign.len_utf16();
        }
        offsets.push(offset);
        Offsets(offsets)
    }

    fn of(&self, span: Span) -> (usize, usize) {
        let at = |byte: u32| self.0[(byte as usize).min(self.0.len() - 1)];
        (at(span.start), at(span.end))
    }
}

fn remark(diagnostic: &Diagnostic, assistant: &Assistant, offsets: &Offsets) -> Remark {
    let (from, to) = offsets.of(diagnostic.span().unwrap_or_default());
    let severity = match diagnostic.severity() {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Advice => "info",
    };
    let repair = diagnostic.repair().map(|fix| {
        let (from, to) = offsets.of(fix.span);
        Repair { title: assistant.title_of(fix), from, to, text: fix.text.clone() }
    });
    Remark { from, to, severity, code: diagnostic.code(), message: full_message(diagnostic), repair }
}

fn outline(program: &Program) -> Outline {
    let instance = Instance::new(program, Budget::for_a_glance());
    let params = program.params.iter().map(|&id| {
        let constant = &program.constants[id];
        let is_known = !constant.needs.any_of(Needs::CASE) && constant.needs.items_read == 0;
        let number = match is_known.then(|| instance.available(id)).flatten() {
            Some(&Value::Int(number)) => number.try_into().ok(),
            _ => None,
        };
        Param { name: constant.name.clone(), usual: program.source.quote(constant.span), number }
    });
    let examples = program.examples.iter().map(|example| example.input.clone()).collect();
    Outline { reads_input: program.input.is_some(), examples, params: params.collect() }
}

pub fn check(text: &str) -> Review {
    let assistant = Assistant::new(text);
    let offsets = Offsets::new(text, &assistant);
    let colours = assistant.colours().into_iter().map(|(span, colour)| {
        let (from, to) = offsets.of(span);
        (from, to, colour)
    });
    let completions = assistant.completions().into_iter().map(|it| (it.word.to_string(), it.kind, it.detail));
    Review {
        diagnostics: assistant.diagnostics().iter().map(|it| remark(it, &assistant, &offsets)).collect(),
        colours: colours.collect(),
        completions: completions.collect(),
        outline: assistant.program().map(outline),
    }
}

pub fn hover(text: &str, offset: usize) -> Option<Hover> {
    let assistant = Assistant::new(text);
    let offsets = Offsets::new(text, &assistant);
    let (span, paragraphs) = assistant.hover(offsets.0.partition_point(|&before| before < offset) as u32)?;
    let (from, to) = offsets.of(span);
    Some(Hover { from, to, paragraphs })
}

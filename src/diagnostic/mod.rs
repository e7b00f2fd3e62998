//! Diagnostics as plain data. The terminal, JSON and the language server are views of it.

mod code;
mod render;
mod source;
pub(crate) mod words;

use std::fmt;
use std::sync::Arc;

pub(crate) use code::Code;
pub(crate) use source::{Excerpt, Quotation, Source, Span};

/// Whether a diagnostic stops a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The run cannot go on.
    Error,
    /// Legal, but probably not what was meant.
    Warning,
    /// Worth a look, though it may well be meant. It never stops a run, however strict.
    Advice,
}

/// An error, a warning or advice about a spec or an input. `Display` gives the full message, without colour.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    severity: Severity,
    code: Code,
    message: String,
    help: String,
    /// The first label is the primary one.
    labels: Vec<Label>,
    notes: Vec<String>,
    fix: Option<Fix>,
    spec: Option<Arc<Source>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub place: Place,
    pub text: String,
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Spec(Span),
    /// Input is streamed, so a place in it carries its own line.
    Input(Excerpt),
}

/// An edit of the spec, which the message shows as the line that it gives.
#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub span: Span,
    pub text: String,
    /// It is what the writer meant, so a tool may apply it. Otherwise it only shows how such a line may read.
    is_a_repair: bool,
    /// What to say instead if the repaired spec does not check.
    otherwise: Option<Diagnostic>,
}

impl Fix {
    pub fn applied_to(&self, text: &str) -> String {
        [&text[..self.span.start as usize], &self.text, &text[self.span.end as usize..]].concat()
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Place::Spec(span)
    }
}

impl From<Excerpt> for Place {
    fn from(excerpt: Excerpt) -> Self {
        Place::Input(excerpt)
    }
}

impl Diagnostic {
    /// An error raised by an engine, a rule or a graph from outside this crate. Its code is `custom`.
    pub fn custom(message: impl Into<String>) -> Self {
        Self::error(Code::Custom, message)
    }

    /// Error, warning or advice.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The stable name of this kind of fault, such as `unknown-name`.
    pub fn code(&self) -> &'static str {
        self.0.code.name()
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.0.help
    }

    /// The file, line and column of the fault. Lines and columns count from 1, columns in characters.
    pub fn location(&self) -> Option<(String, usize, usize)> {
        let excerpt = self.excerpt(&self.0.labels.first()?.place)?;
        Some((excerpt.file.to_string(), excerpt.line, excerpt.column))
    }

    // Cold, so that code which makes a diagnostic is kept apart from the code that runs.
    #[cold]
    pub(crate) fn error(code: Code, message: impl Into<String>) -> Self {
        Diagnostic(Box::new(Details {
            severity: Severity::Error,
            code,
            message: message.into(),
            help: String::new(),
            labels: Vec::new(),
            notes: Vec::new(),
            fix: None,
            spec: None,
        }))
    }

    #[cold]
    pub(crate) fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::error(code, message).with_severity(Severity::Warning)
    }

    #[cold]
    pub(crate) fn advice(code: Code, message: impl Into<String>) -> Self {
        Self::error(code, message).with_severity(Severity::Advice)
    }

    /// As `--strict` has it: a warning becomes an error, and advice stays advice.
    pub(crate) fn made_strict(self) -> Self {
        if self.severity() == Severity::Warning { self.with_severity(Severity::Error) } else { self }
    }

    fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    pub(crate) fn label(mut self, place: impl Into<Place>, text: impl Into<String>) -> Self {
        self.0.labels.push(Label { place: place.into(), text: text.into() });
        self
    }

    pub(crate) fn label_if(self, place: Option<impl Into<Place>>, text: impl Into<String>) -> Self {
        match place {
            Some(place) => self.label(place, text),
            None => self,
        }
    }

    pub(crate) fn advise(mut self, help: impl Into<String>) -> Self {
        self.0.help = help.into();
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// A repair, where what was meant is known. It is withdrawn if the spec then fails to check.
    pub(crate) fn fix(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.fix = Some(Fix { span, text: text.into(), is_a_repair: true, otherwise: None });
        self
    }

    /// One of several things that may have been meant. It is shown, and never applied.
    pub(crate) fn example(self, span: Span, text: impl Into<String>) -> Self {
        self.fix(span, text).without_repair()
    }

    /// For a message that is itself a guess, and holds only if its repair does.
    pub(crate) fn or_else(mut self, otherwise: Diagnostic) -> Self {
        self.0.fix.iter_mut().for_each(|fix| fix.otherwise = Some(otherwise.clone()));
        self
    }

    pub(crate) fn without_repair(mut self) -> Self {
        let Some(fix) = &mut self.0.fix else { return self };
        fix.is_a_repair = false;
        fix.otherwise.take().unwrap_or(self)
    }

    /// Attaches the text that the spans point into.
    pub(crate) fn in_spec(mut self, spec: &Arc<Source>) -> Self {
        self.0.spec = Some(spec.clone());
        self
    }

    pub(crate) fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    pub(crate) fn is(&self, code: Code) -> bool {
        self.0.code == code
    }

    pub(crate) fn labels(&self) -> &[Label] {
        &self.0.labels
    }

    pub(crate) fn notes(&self) -> &[String] {
        &self.0.notes
    }

    pub(crate) fn repair(&self) -> Option<&Fix> {
        self.0.fix.as_ref().filter(|fix| fix.is_a_repair)
    }

    pub(crate) fn spec(&self) -> Option<&Source> {
        self.0.spec.as_deref()
    }

    /// The first place in the spec that a label points at.
    pub(crate) fn span(&self) -> Option<Span> {
        self.0.labels.iter().find_map(|label| match label.place {
            Place::Spec(span) => Some(span),
            Place::Input(_) => None,
        })
    }

    /// Whether `// allow(code)` stands on the warning's line or alone on the one before it.
    pub(crate) fn is_silenced(&self, source: &Source) -> bool {
        let Some(span) = self.span().filter(|_| !self.is_error()) else { return false };
        let line = source.line_around(span);
        let above = source.text[..line.start].lines().next_back().filter(|above| above.trim_start().starts_with("//"));
        let allows = |line: &str| {
            let list = line.split_once("//").and_then(|(_, comment)| comment.split_once("allow(")?.1.split_once(')'));
            list.is_some_and(|(list, _)| list.split(',').any(|code| code.trim() == self.code()))
        };
        allows(&source.text[line]) || above.is_some_and(allows)
    }

    fn excerpt(&self, place: &Place) -> Option<Excerpt> {
        match place {
            Place::Spec(span) => Some(self.0.spec.as_ref()?.excerpt(*span)),
            Place::Input(excerpt) => Some(excerpt.clone()),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false, true))
    }
}

impl std::error::Error for Diagnostic {}

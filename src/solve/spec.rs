//! Loading a spec, and reading its cases.

use std::io::Read;
use std::sync::Arc;

use super::case::Case;
use super::faults::search_faults;
use super::load_error::LoadError;
use crate::budget::Stop;
use crate::check::{Bisect, Checked, check};
use crate::diagnostic::{Code, Diagnostic, Source};
use crate::input::{InputFile, Reader};
use crate::ir::Program;
use crate::limits::with_stack;
use crate::native;
use crate::options::{Backend, Options};

/// A spec that has been checked.
#[derive(Debug)]
pub struct Spec {
    pub(crate) program: Arc<Program>,
    warnings: Vec<Diagnostic>,
}

impl Spec {
    /// Checks a spec's text. `name` is what messages call the file.
    pub fn new(name: &str, text: &str) -> Result<Spec, LoadError> {
        Self::with_params(name, text, &[])
    }

    /// As [`Spec::new`], with some `param`s replaced. A value is written as in a spec: `("k", "3")`.
    pub fn with_params(name: &str, text: &str, params: &[(&str, &str)]) -> Result<Spec, LoadError> {
        Ok(Self::load_with(name, text, params)?)
    }

    /// As [`Spec::new`], but a failure is the plain list of every error and warning.
    pub fn load(name: &str, text: &str) -> Result<Spec, Vec<Diagnostic>> {
        Self::load_with(name, text, &[])
    }

    /// As [`Spec::with_params`], but a failure is the plain list of every error and warning.
    pub fn load_with(name: &str, text: &str, params: &[(&str, &str)]) -> Result<Spec, Vec<Diagnostic>> {
        let settings: Vec<(String, String)> =
            params.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let Checked { program, diagnostics, .. } = Self::examine(&Source::new(name, text), &settings);
        if diagnostics.iter().any(Diagnostic::is_error) {
            Err(diagnostics)
        } else {
            Ok(Spec { program: Arc::new(program), warnings: diagnostics })
        }
    }

    /// Everything that can be said of a spec with no input.
    pub(crate) fn examine(source: &Arc<Source>, settings: &[(String, String)]) -> Checked {
        with_stack(|| {
            let mut checked = check(source, settings, Bisect::Halves);
            if !checked.diagnostics.iter().any(Diagnostic::is_error) {
                let found = search_faults(&checked.program).into_iter().filter(|fault| !fault.is_silenced(source));
                checked.diagnostics.extend(found.map(|fault| fault.in_spec(source)));
            }
            checked
        })
    }

    /// The same spec with each `bisect` trying every member in turn; `None` if it has none.
    pub(crate) fn scanning(&self, settings: &[(String, String)]) -> Option<Spec> {
        self.program.hints.bisect?;
        let Checked { program, .. } = with_stack(|| check(&self.program.source, settings, Bisect::Scans));
        Some(Spec { program: Arc::new(program), warnings: vec![] })
    }

    /// What is legal in the spec, but probably not what was meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// How many of [`Cost::items`](crate::Cost::items) the spec uses: the length of the list after `costs`, or 1.
    pub fn cost_len(&self) -> usize {
        self.program.rules.cost_items.unwrap_or(1)
    }

    /// Reads cases from `input`, one at a time. `name` is what messages call the input.
    ///
    /// A spec with no `input` block has one case, and reads nothing.
    pub fn cases<'s>(&'s self, name: &str, input: impl Read + Send + 's, options: &'s Options) -> Cases<'s> {
        self.cases_in(vec![InputFile { name: name.to_string(), bytes: Box::new(input) }], options)
    }

    /// As `cases`, from files that are read one after the other.
    pub(crate) fn cases_in<'s>(&'s self, files: Vec<InputFile<'s>>, options: &'s Options) -> Cases<'s> {
        let mut reader = Reader::new(&self.program, files, options.rigour, options.budget.clone());
        if options.backend != Backend::Reference {
            reader.compiler = Some(native::evaluate);
        }
        Cases { reader, program: &self.program, options }
    }

    /// The first case of `input`, for a spec that carries its own maze or is given one.
    ///
    /// What there is to say about the input is in [`Case::warnings`] and [`Case::advice`].
    pub fn case<'s>(&'s self, input: &'s str, options: &'s Options) -> Result<Case<'s>, Stop> {
        let mut cases = self.cases("input", input.as_bytes(), options);
        let Some(case) = cases.next().transpose()? else {
            let error = Diagnostic::error(Code::InputEnded, "the input holds no case");
            return Err(error.advise("give at least one").into());
        };
        case.remarks.add(cases.take_remarks());
        Ok(case)
    }
}

/// The cases of an input. After an error there are no more.
pub struct Cases<'s> {
    pub(crate) reader: Reader<'s>,
    program: &'s Arc<Program>,
    options: &'s Options,
}

impl Cases<'_> {
    /// The warnings about the input that have come up since the last call.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.reader.warnings.drain(..).map(|warning| warning.in_spec(&self.program.source)).collect()
    }

    /// The advice about the input that has come up since the last call.
    pub fn take_advice(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.reader.advice)
    }

    /// The warnings and then the advice.
    pub(crate) fn take_remarks(&mut self) -> Vec<Diagnostic> {
        if self.reader.warnings.is_empty() && self.reader.advice.is_empty() {
            return vec![];
        }
        let mut remarks = self.take_warnings();
        remarks.extend(self.take_advice());
        remarks
    }
}

impl<'s> Iterator for Cases<'s> {
    type Item = Result<Case<'s>, Stop>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match with_stack(|| self.reader.next_case()).transpose()? {
            Ok(instance) => Ok(Case::new(self.program, instance, self.options)),
            Err(Stop::Error(error)) => Err(error.in_spec(&self.program.source).into()),
            Err(limit) => Err(limit),
        })
    }
}

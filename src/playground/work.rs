//! What is on the page: a spec, its input, and the values of its sliders.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Failure, rendered};
use crate::assist::Assistant;
use crate::budget::{Budget, Stop};
use crate::diagnostic::words::counted;
use crate::options::Options;
use crate::solve::{Case, Cases, Solver, Spec};

/// A phone's browser may close a page that takes more.
const MEMORY: usize = 512 << 20;

#[derive(Clone, Deserialize)]
pub struct Work {
    pub name: String,
    pub spec: String,
    pub input: String,
    /// By the names of the `param`s. One that the spec no longer has is passed over.
    settings: BTreeMap<String, String>,
    /// The one that is drawn, from 1.
    case: usize,
}

pub fn options() -> Options {
    Options::default().budget(Budget::default().memory(MEMORY))
}

impl Work {
    pub fn load(&self) -> Result<Spec, Failure> {
        let mut settings: Vec<(&str, &str)> = self.settings.iter().map(|(name, value)| (&**name, &**value)).collect();
        if !settings.is_empty() {
            let assistant = Assistant::new(&self.spec);
            let params =
                assistant.program().into_iter().flat_map(|it| it.params.iter().map(|&id| &it.constants[id].name));
            settings.retain(|(name, _)| params.clone().any(|param| param == name));
        }
        let loaded = Spec::load_with(&self.name, &self.spec, &settings);
        loaded.map_err(|faults| Failure::new(faults.iter().map(rendered).collect::<Vec<_>>().join("\n")))
    }

    pub fn cases<'s>(&'s self, spec: &'s Spec, options: &'s Options) -> Cases<'s> {
        spec.cases("the input", self.input.as_bytes(), options)
    }

    /// Reads up to the case that is drawn.
    pub fn chosen<'s>(&self, cases: &mut Cases<'s>) -> Result<Case<'s>, Failure> {
        let mut count = 0;
        for case in cases {
            let case = case?;
            count += 1;
            if count == self.case {
                return Ok(case);
            }
        }
        Err(Failure::new(format!("there is no case {}: the input holds {}", self.case, counted(count, "case"))))
    }

    pub fn with_solver<T>(&self, work: impl for<'s> FnOnce(&Solver<'s>) -> Result<T, Stop>) -> Result<T, Failure> {
        let (spec, options) = (self.load()?, options());
        let case = self.chosen(&mut self.cases(&spec, &options))?;
        Ok(case.with_solver(work)?)
    }
}

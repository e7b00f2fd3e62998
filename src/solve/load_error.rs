//! All that is wrong with a spec, as one error.

use std::fmt;

use crate::diagnostic::Diagnostic;

/// Why a spec was refused. `Display` gives every message in full, without colour.
///
/// ```
/// let error = mazec::Spec::new("bad.maze", "output nowhere").unwrap_err();
/// assert_eq!(error.diagnostics()[0].code(), "unknown-name");
/// assert!(error.to_string().contains("bad.maze:1:8"));
/// ```
#[derive(Clone)]
pub struct LoadError {
    diagnostics: Vec<Diagnostic>,
}

impl LoadError {
    /// Every error and warning.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// For the failures of [`Spec::load`](crate::Spec::load) and [`format`](crate::format()).
impl From<Vec<Diagnostic>> for LoadError {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        LoadError { diagnostics }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages: Vec<String> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(messages.join("\n").trim_end())
    }
}

/// The same as `Display`, since this is what `unwrap` and a failed `main` print.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}

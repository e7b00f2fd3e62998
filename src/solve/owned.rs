//! A case that borrows nothing.

use std::sync::Arc;

use super::case::Case;
use crate::ir::Program;
use crate::options::Options;

/// A [`Case`] that keeps its spec and its options alive, so that it can be returned, stored or sent to a thread.
///
/// ```
/// use mazec::{Options, OwnedCase, Spec};
///
/// fn read(input: &str) -> Result<OwnedCase, Box<dyn std::error::Error>> {
///     let spec = Spec::new("double.maze", "input { read n }\noutput 2 * n")?;
///     Ok(spec.case(input, &Options::default())?.into_owned())
/// }
///
/// let case = read("21")?;
/// let worker = std::thread::spawn(move || case.as_case().answer());
/// assert_eq!(worker.join().unwrap()?.lines, ["42"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct OwnedCase(CaseWithOwner);

self_cell::self_cell!(
    struct CaseWithOwner {
        owner: (Arc<Program>, Options),
        #[covariant]
        dependent: Case,
    }
);

impl Case<'_> {
    /// Frees the case from its borrows. The spec and what was read are shared, not copied.
    pub fn into_owned(self) -> OwnedCase {
        let owner = (self.program.clone(), self.options.clone());
        OwnedCase(CaseWithOwner::new(owner, |(program, options)| Case {
            instance: Arc::new(self.instance.borrowing(program)),
            options,
            program,
            remarks: self.remarks,
        }))
    }
}

impl OwnedCase {
    /// The case, to ask for its answer, its route or its graph.
    pub fn as_case(&self) -> &Case<'_> {
        self.0.borrow_dependent()
    }
}

impl Clone for OwnedCase {
    fn clone(&self) -> Self {
        self.as_case().clone().into_owned()
    }
}

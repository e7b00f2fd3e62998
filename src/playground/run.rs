//! Every case's answer, as `mazec run` prints it.

use serde::Serialize;

use super::work::{Work, options};
use super::{Failure, rendered};
use crate::diagnostic::Diagnostic;

/// What one case adds to the page.
#[derive(Serialize)]
pub struct Printed {
    /// Absent if the case has no answer, or the input has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    remarks: Vec<String>,
}

/// Returns how many cases there were.
pub fn run(work: &Work, print: &dyn Fn(Printed)) -> Result<usize, Failure> {
    let (spec, options) = (work.load()?, options());
    let (mut cases, mut said, mut count) = (work.cases(&spec, &options), Vec::new(), 0);
    let mut first_of_their_kinds = |remarks: Vec<Diagnostic>| {
        let mut fresh = Vec::new();
        for remark in remarks {
            if !said.contains(&remark.code()) {
                said.push(remark.code());
                fresh.push(rendered(&remark));
            }
        }
        fresh
    };
    loop {
        let (case, mut remarks) = (cases.next(), cases.take_remarks());
        let answer = case.map(|case| {
            let case = case?;
            let answer = case.answer();
            remarks.extend(case.warnings().into_iter().chain(case.advice()));
            answer
        });
        let text = answer.as_ref().and_then(|answer| Some(answer.as_ref().ok()?.text()));
        print(Printed { text, remarks: first_of_their_kinds(remarks) });
        if answer.transpose()?.is_none() {
            return Ok(count);
        }
        count += 1;
    }
}

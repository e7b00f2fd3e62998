//! An input on which a suspect went wrong, and how.

use crate::diagnostic::Span;
use crate::diagnostic::words::first_difference;

#[derive(Clone, Copy, PartialEq)]
pub enum Culprit {
    Program,
    /// The rule at this place in the spec.
    Claim(Span),
    Bisect(Span),
    Mazec,
}

/// How a suspect went wrong. Shrinking keeps to one way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symptom {
    Crash,
    Flood,
    TimeOut,
    UnreadInput,
    WrongAnswer,
}

pub struct Finding {
    pub input: String,
    /// What went wrong, as the end of a sentence about the suspect.
    pub fault: String,
    pub culprit: Culprit,
    pub expected: String,
    pub found: String,
    pub errors: String,
    /// What is wrong with a route that was printed.
    pub reason: Option<String>,
    /// The first case whose answer differs, from 1.
    pub case: usize,
    pub(super) symptom: Symptom,
}

impl Finding {
    /// `right` is what each case should print.
    pub(super) fn wrong_answer(culprit: Culprit, fault: &str, input: &str, right: &[String], found: String) -> Self {
        let expected = right.concat();
        let case = case_of_line(right, first_difference(&expected, &found).map_or(1, |difference| difference.0));
        let (input, fault) = (input.to_string(), fault.to_string());
        Finding {
            input,
            fault,
            culprit,
            expected,
            found,
            errors: String::new(),
            reason: None,
            case,
            symptom: Symptom::WrongAnswer,
        }
    }
}

/// Both count from 1. `right` is what each case should print.
pub(super) fn case_of_line(right: &[String], line: usize) -> usize {
    let ends = right.iter().scan(0, |lines, answer| {
        *lines += answer.lines().count();
        Some(*lines)
    });
    (ends.take_while(|&end| end < line).count() + 1).min(right.len())
}

//! Comparing outputs that hold real numbers.

use crate::diagnostic::words::{first_difference, first_difference_by};
use crate::ir::{Program, Type};
use crate::questions;

const PROVED_SHARE: f64 = 1e-9;

#[derive(Clone, Copy)]
pub enum Tolerance {
    Exact,
    /// One in the last place that the spec prints, and what the spec's own answer may be off by.
    LastPlace,
    /// Absolute, or relative to a number above 1.
    Within(f64),
}

impl Tolerance {
    pub fn new(given: Option<f64>, program: &Program) -> Self {
        let mut asked = program.questions[Program::FIRST_ASKED..].iter();
        let has_reals = asked.any(|question| (questions::get(question.kind).ty)(Type::Any) == Type::Real);
        given.map_or(if has_reals { Tolerance::LastPlace } else { Tolerance::Exact }, Tolerance::Within)
    }

    /// The first line, from 1, on which `found` is not close enough to `expected`.
    pub fn first_wrong_line(self, expected: &str, found: &str) -> Option<usize> {
        let difference = match self {
            Tolerance::Exact => first_difference(expected, found),
            _ => first_difference_by(expected, found, |expected, found| self.accepts_line(expected, found)),
        };
        difference.map(|(line, ..)| line)
    }

    fn accepts_line(self, expected: &str, found: &str) -> bool {
        let (expected, found) = (pieces(expected), pieces(found));
        expected.len() == found.len() && expected.iter().zip(found).all(|(right, own)| self.accepts(right, own))
    }

    fn accepts(self, expected: &str, found: &str) -> bool {
        let (Some((_, places)), Ok(right), Ok(own)) =
            (expected.split_once('.'), expected.parse(), found.parse::<f64>())
        else {
            return expected == found;
        };
        let allowed = match self {
            Tolerance::Within(share) => share * f64::abs(right).max(1.0),
            _ => 10f64.powi(-(places.len() as i32)) + PROVED_SHARE * f64::abs(right),
        };
        // The numbers themselves are rounded when they are read.
        (own - right).abs() <= allowed + 4.0 * f64::EPSILON * f64::abs(right)
    }
}

/// The numbers of a line, and the characters between them one by one.
fn pieces(mut line: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = line.chars().next() {
        let run = line.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)).unwrap_or(line.len()).min(400);
        let is_number =
            |&end: &usize| line[..end].ends_with(|c: char| c.is_ascii_digit()) && line[..end].parse::<f64>().is_ok();
        let (piece, rest) = line.split_at((1..=run).rev().find(is_number).unwrap_or(first.len_utf8()));
        pieces.push(piece);
        line = rest;
    }
    pieces
}

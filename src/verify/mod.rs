//! Judges a printed answer: by its text, or where the spec accepts several routes, by walking the one that it prints.

mod frame;
mod tolerance;
mod walk;

use frame::Frame;
pub use tolerance::Tolerance;

use crate::budget::Stop;
use crate::diagnostic::words::clip;
use crate::ir::Accepted;
use crate::solve::{Case, Solver};

pub enum Verdict {
    Right,
    /// `case` counts from 1.
    Wrong {
        case: usize,
        reason: String,
    },
    /// The text is not the spec's own, and the route cannot be read back from it.
    Unjudged {
        case: usize,
    },
}

/// What one case makes of the text that is left of an answer.
enum Reading {
    /// The lengths that its own part of that text may have.
    Right(Vec<usize>),
    Wrong(String),
    Unjudged,
}

pub const UNJUDGED: &str = "it differs from the spec's own, and the spec does not print its route plainly enough to read \
    another back; print all of `route` or of one `along`, always in one way, with any formatting inside `says` or the `along`";

/// `cases` gives each case with what the spec prints for it.
pub fn judge<'s>(
    cases: impl Iterator<Item = Result<(Case<'s>, String), Stop>>,
    answer: &str,
    tolerance: Tolerance,
) -> Result<Verdict, Stop> {
    let answer = tidied(answer);
    // A route with a step to a line may end in more than one place.
    let (mut starts, mut number) = (vec![0], 0);
    for case in cases {
        let ((case, own), mut ends, mut fault) = (case?, Vec::new(), None);
        number += 1;
        for start in starts {
            match case.with_solver(|solver| read(solver, &own, &answer[start..], tolerance))? {
                Reading::Right(lengths) => ends.extend(lengths.into_iter().map(|length| start + length)),
                Reading::Wrong(reason) => fault = Some(Verdict::Wrong { case: number, reason }),
                Reading::Unjudged => return Ok(Verdict::Unjudged { case: number }),
            }
        }
        if let Some(fault) = fault.filter(|_| ends.is_empty()) {
            return Ok(fault);
        }
        ends.sort_unstable();
        ends.dedup();
        starts = ends;
    }
    let surplus = answer[starts.last().copied().unwrap_or(0)..].trim_start().lines().next();
    Ok(surplus.map_or(Verdict::Right, |line| Verdict::Wrong {
        case: number.max(1),
        reason: format!("the answer goes on after its end, with `{}`", clip(line, 60)),
    }))
}

fn read(solver: &Solver, own: &str, rest: &str, tolerance: Tolerance) -> Result<Reading, Stop> {
    let program = solver.case.program;
    let by_text = compare(own, rest, tolerance);
    let asks_for_a_route = program.outputs.is_empty() || frame::route_questions(program).next().is_some();
    let has_rivals = program.accepted != Accepted::FirstBest && program.rules.is_solitary() && asks_for_a_route;
    if by_text.is_ok() || !has_rivals {
        return Ok(by_text.map_or_else(Reading::Wrong, |length| Reading::Right(vec![length])));
    }
    let by_text = by_text.err().unwrap_or_default();
    let (askings, has_route) = frame::asked(solver)?;
    if !has_route && !program.outputs.is_empty() {
        return Ok(Reading::Wrong(by_text));
    }
    let Some(frame) = Frame::find(solver, &askings)? else { return Ok(Reading::Unjudged) };
    let Some(route) = frame.own_route(solver)? else { return Ok(Reading::Wrong(by_text)) };
    let best = (program.accepted == Accepted::AnyBest).then(|| route.cost(route.len() - 1));
    let reading = |text| walk::read(solver, &frame, best, text, tolerance);
    Ok(match reading(rest)? {
        Some(right @ Reading::Right(_)) => right,
        // The frame is a guess from samples. It condemns nothing unless it fits the spec's own answer.
        _ if !matches!(reading(&tidied(own))?, Some(Reading::Right(_))) => Reading::Unjudged,
        wrong => wrong.unwrap_or(Reading::Wrong(by_text)),
    })
}

/// The length of the lines that begin `rest`, if they are those of `own`; or else how they differ.
fn compare(own: &str, rest: &str, tolerance: Tolerance) -> Result<usize, String> {
    let length = rest.split_inclusive('\n').take(own.lines().count()).map(str::len).sum();
    let Some(number) = tolerance.first_wrong_line(own, &rest[..length]) else { return Ok(length) };
    let line_of = |text: &str| match text.lines().nth(number - 1) {
        Some(line) => format!("`{}`", clip(line, 60)),
        None => "missing".to_string(),
    };
    Err(format!("its line {number} is {}, and should be {}", line_of(rest), line_of(own)))
}

/// Without white space at the end of any line.
fn tidied(text: &str) -> String {
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

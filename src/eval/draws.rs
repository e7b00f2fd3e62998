//! The draws of one attempt at a move.
//!
//! An outcome is named by its ticket: a number with one digit for each draw, the first draw lowest, each in the base of
//! how many things that draw has to choose from. A move is run once for each ticket, and each run finds the next.

use super::Eval;
use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Expr, Local, OddsPart};
use crate::value::{Set, Value};

#[derive(Clone, Copy, Debug)]
pub struct Draws {
    ticket: i64,
    /// What a 1 in the next digit is worth.
    unit: i64,
    /// The ticket of the move's next outcome; 0 if this is the last.
    pub next: i64,
    /// The outcome's probability is the one over the other.
    pub weight: i64,
    pub total: i64,
    /// The move can no longer be impossible, so a check that fails loses.
    pub is_committed: bool,
}

impl Default for Draws {
    fn default() -> Self {
        Draws::new(0)
    }
}

impl Draws {
    pub fn new(ticket: i64) -> Self {
        Draws { ticket, unit: 1, next: 0, weight: 1, total: 1, is_committed: false }
    }

    /// One of the numbers below `count`; `None` if the tickets have run out of digits.
    fn digit(&mut self, count: i64) -> Option<i64> {
        let (digit, earlier) = (self.ticket / self.unit % count, self.ticket % self.unit);
        let unit = self.unit.checked_mul(count)?;
        if digit + 1 < count {
            self.next = earlier + (digit + 1) * self.unit;
        }
        (self.unit, self.is_committed) = (unit, true);
        Some(digit)
    }
}

impl Eval<'_> {
    pub(super) fn draw(&mut self, local: Local, range: &Expr) -> Result<(), Stop> {
        let numbers = self.collection(range)?;
        if numbers.size() == 0 {
            let error =
                Diagnostic::error(Code::BadValue, "there is nothing to draw").label(range.span, "this is empty");
            return Err(error.advise("draw only `if` there is something, or `require` that before the draw").into());
        }
        let digit = self.frame.draws.digit(numbers.size() as i64).ok_or_else(|| too_fine(range))?;
        self.frame.locals[local] = match numbers.set() {
            Some(&Set::Range(_, low, _)) => Value::Int(low + digit),
            _ => numbers.members().nth(digit as usize).unwrap_or_default(),
        };
        Ok(())
    }

    pub(super) fn weigh(&mut self, part: OddsPart, factor: &Expr) -> Result<(), Stop> {
        let number = self.int(factor)?;
        if number <= 0 {
            let error = Diagnostic::error(Code::BadValue, "a weight cannot be less than zero");
            return Err(error
                .label(factor.span, "these weights")
                .advise("give each key a whole number from 0 up")
                .into());
        }
        let draws = &mut self.frame.draws;
        let product = if part == OddsPart::Weight { &mut draws.weight } else { &mut draws.total };
        *product = product.checked_mul(number).ok_or_else(|| too_fine(factor))?;
        Ok(())
    }
}

fn too_fine(drawn: &Expr) -> Stop {
    Diagnostic::error(Code::TooLarge, "the draws of one move have odds past the limit of 2^63 to 1")
        .label(drawn.span, "with this draw")
        .advise("spread the draws over several moves, with `takes 0` if need be; or use smaller weights")
        .into()
}

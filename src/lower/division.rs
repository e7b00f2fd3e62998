//! Division and remainders. A divisor that stays the same becomes a multiplication.

use super::Lowering;
use super::code::Binary;
use super::interval::Interval;
use super::numbers::Num;
use super::symbol::Sym;
use crate::eval::{floor_div, floor_mod};
use crate::value::Scalar;

/// A number that is worked out from a divisor, which must be small and positive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reciprocal {
    /// The upper half of this times twice a small number is that number over the divisor.
    Factor,
    /// Likewise for any number that is not negative, after a shift by `Shift`.
    WideFactor,
    Shift,
}

impl Reciprocal {
    pub fn of(self, divisor: i64) -> i64 {
        let shift = (divisor as u64).next_power_of_two().ilog2();
        match self {
            Reciprocal::Factor => ((1u64 << 63) / divisor as u64 + 1) as i64,
            Reciprocal::WideFactor => ((1u128 << (63 + shift)) / divisor as u128 + 1) as i64,
            Reciprocal::Shift => shift.into(),
        }
    }
}

impl Lowering<'_, '_> {
    /// Rounds down.
    pub(super) fn quotient(&mut self, number: Num, divisor: Num) -> Num {
        if let Some(quotient) = number.known().zip(divisor.known()).and_then(|(a, b)| floor_div(a, b)) {
            return quotient.into();
        }
        if divisor.bounds.low >= 0 {
            return self.by_natural(number, divisor);
        }
        let is_negative = self.code.lt(divisor, 0.into());
        let [number, divisor] = [number, divisor].map(|side| {
            let negated = self.code.checked(Binary::Sub, 0.into(), side, self.bail);
            self.code.select(is_negative, negated, side)
        });
        self.by_natural(number, divisor.within(Interval::new(0, i64::MAX)))
    }

    /// Never negative.
    pub(super) fn remainder(&mut self, number: Num, divisor: Num) -> Num {
        if let Some(remainder) = number.known().zip(divisor.known()).and_then(|(a, b)| floor_mod(a, b)) {
            return remainder.into();
        }
        let divisor = self.absolute(divisor);
        if number.bounds.low >= 0 && number.bounds.high < divisor.bounds.low {
            return number;
        }
        if let Some(power) = divisor.known().filter(|power| power.count_ones() == 1) {
            return self.code.and(number, (power - 1).into());
        }
        let quotient = self.by_natural(number, divisor);
        let multiple = self.code.mul(quotient, divisor);
        // The product may wrap, and then so does the difference.
        let remainder = self.code.sub(Num { bounds: Interval::ALL, ..number }, multiple);
        remainder.within(Interval::new(0, (divisor.bounds.high - 1).max(0)))
    }

    pub(super) fn absolute(&mut self, number: Num) -> Num {
        if number.bounds.low >= 0 {
            return number;
        }
        let negated = self.code.checked(Binary::Sub, 0.into(), number, self.bail);
        self.code.max(number, negated).within(Interval::new(0, i64::MAX))
    }

    fn by_natural(&mut self, number: Num, divisor: Num) -> Num {
        let least = divisor.bounds.low.max(1);
        let bounds = Interval::new(number.bounds.low.min(0).div_euclid(least), number.bounds.high.max(0) / least);
        if let Some(power) = divisor.known().filter(|power| power.count_ones() == 1) {
            return if power == 1 {
                number
            } else {
                self.code.shift_right_signed(number, power.trailing_zeros().into())
            };
        }
        if let Some(quotient) = self.by_reciprocal(number, divisor) {
            return quotient.within(bounds);
        }
        let is_zero = self.code.eq(divisor, 0.into());
        self.bail_if(is_zero);
        let [is_number_small, is_divisor_small] = [number, divisor].map(|it| self.code.is_within(it, Interval::SMALL));
        let is_small = self.code.and(is_number_small, is_divisor_small);
        let quotient = self.branches(is_small, &mut |this, is_small| {
            Sym::int(match is_small {
                true => this.code.raw(Binary::DivSmall, number, divisor, bounds),
                false => this.wide_quotient(number, divisor, bounds),
            })
        });
        self.scalar(quotient, Scalar::Int)
    }

    /// `None` unless the divisor stays the same, and is small and positive.
    fn reciprocal(&mut self, divisor: Num, part: Reciprocal) -> Option<Num> {
        match divisor.known() {
            Some(known) => (known > 0 && Interval::SMALL.contains(known)).then(|| part.of(known).into()),
            None => self.given_reciprocal(divisor, part),
        }
    }

    fn by_reciprocal(&mut self, number: Num, divisor: Num) -> Option<Num> {
        let number = self.code.narrowed(number);
        let (factor, shift) = match Interval::SMALL.covers(number.bounds) {
            true => (self.reciprocal(divisor, Reciprocal::Factor)?, 0.into()),
            false => (self.reciprocal(divisor, Reciprocal::WideFactor)?, self.reciprocal(divisor, Reciprocal::Shift)?),
        };
        let sign = self.code.shift_right_signed(number, 63);
        let natural = self.code.xor(number, sign);
        let twice = self.code.mul(natural, 2.into());
        let high = self.code.raw(Binary::MulHigh, twice, factor, Interval::ALL);
        let quotient = self.code.shift_right(high, shift);
        Some(self.code.xor(quotient, sign))
    }

    /// The complement of a negative number divides with the rounding that is wanted.
    fn wide_quotient(&mut self, number: Num, divisor: Num, bounds: Interval) -> Num {
        let sign = self.code.shift_right_signed(number, 63);
        let natural = self.code.xor(number, sign);
        let is_narrow = Interval::SMALL.covers(divisor.bounds)
            && Interval::new(i32::MIN.into(), i32::MAX.into()).covers(number.bounds);
        let quotient =
            self.code.raw(if is_narrow { Binary::DivSmall } else { Binary::Div }, natural, divisor, Interval::ALL);
        self.code.xor(quotient, sign).within(bounds)
    }
}

//! Numbers with more bits than `f64` has.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};

use super::number::Number;

/// The sum of two `f64`s, of which the second is at most half the last place of the first (Dekker).
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Double(f64, f64);

impl Double {
    /// It has 106, and its operations may lose a few.
    pub const BITS: u64 = 100;

    /// `large` must not be the smaller in magnitude.
    #[inline]
    fn normal(large: f64, small: f64) -> Self {
        let sum = large + small;
        Double(sum, small - (sum - large))
    }

    #[inline]
    fn exact_product(a: f64, b: f64) -> Self {
        let halves = |whole: f64| {
            let spread = whole * ((1 << 27) + 1) as f64;
            let high = spread - (spread - whole);
            (high, whole - high)
        };
        let (product, (a_high, a_low), (b_high, b_low)) = (a * b, halves(a), halves(b));
        Double(product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low)
    }
}

impl Number for Double {
    fn new(count: u64, exponent: i64, bits: u64) -> Self {
        let [high, low] = [count >> 32 << 32, count as u32 as u64].map(|half| f64::new(half, exponent, bits));
        Double::normal(high, low)
    }

    #[inline]
    fn plus(&self, other: &Self) -> Self {
        let Double(sum, lost) = Double::normal(self.0.max(other.0), self.0.min(other.0));
        Double::normal(sum, lost + (self.1 + other.1))
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        let Double(product, lost) = Double::exact_product(self.0, other.0);
        Double::normal(product, lost + (self.0 * other.1 + self.1 * other.0))
    }

    #[inline]
    fn over(&self, other: &Self) -> Self {
        let quotient = self.0 / other.0;
        let back = other.times(&Double(quotient, 0.0));
        Double::normal(quotient, (self.0 - back.0 + (self.1 - back.1)) / other.0)
    }

    fn is_ordinary(&self) -> bool {
        self.0.is_ordinary()
    }

    fn to_f64(&self) -> f64 {
        self.0
    }

    fn to_fraction(&self) -> BigRational {
        self.0.to_fraction() + self.1.to_fraction()
    }
}

/// `mantissa * 2^exponent`. Unless it is 0, the mantissa has just the bits that were asked for.
#[derive(Clone, Default, PartialEq)]
pub struct Wide {
    mantissa: BigUint,
    exponent: i64,
}

impl Wide {
    fn cut(mantissa: BigUint, exponent: i64, bits: u64) -> Self {
        if mantissa.is_zero() {
            return Wide::default();
        }
        let excess = mantissa.bits() as i64 - bits as i64;
        let mantissa = if excess >= 0 { mantissa >> excess } else { mantissa << -excess };
        Wide { mantissa, exponent: exponent + excess }
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let size = |number: &Wide| (!number.mantissa.is_zero(), number.exponent);
        Some(size(self).cmp(&size(other)).then_with(|| self.mantissa.cmp(&other.mantissa)))
    }
}

impl Number for Wide {
    fn new(count: u64, exponent: i64, bits: u64) -> Self {
        Wide::cut(count.into(), exponent, bits)
    }

    fn plus(&self, other: &Self) -> Self {
        let (larger, smaller) = if self >= other { (self, other) } else { (other, self) };
        if smaller.mantissa.is_zero() {
            return larger.clone();
        }
        let aligned = &smaller.mantissa >> (larger.exponent - smaller.exponent);
        Wide::cut(aligned + &larger.mantissa, larger.exponent, larger.mantissa.bits())
    }

    fn times(&self, other: &Self) -> Self {
        Wide::cut(&self.mantissa * &other.mantissa, self.exponent + other.exponent, self.mantissa.bits())
    }

    fn over(&self, other: &Self) -> Self {
        let bits = other.mantissa.bits();
        Wide::cut((&self.mantissa << bits) / &other.mantissa, self.exponent - other.exponent - bits as i64, bits)
    }

    fn is_ordinary(&self) -> bool {
        !self.mantissa.is_zero()
    }

    fn to_f64(&self) -> f64 {
        let excess = self.mantissa.bits().saturating_sub(64);
        let exponent = (self.exponent + excess as i64).clamp(-2000, 2000);
        (&self.mantissa >> excess).to_f64().unwrap_or(0.0) * 2f64.powi(exponent as i32)
    }

    fn to_fraction(&self) -> BigRational {
        let (mantissa, power) = (BigInt::from(self.mantissa.clone()), BigInt::from(1) << self.exponent.abs());
        if self.exponent < 0 { BigRational::new(mantissa, power) } else { (mantissa * power).into() }
    }
}

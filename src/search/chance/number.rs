//! Floating-point numbers that are never negative.
//!
//! Nothing is ever subtracted, so each operation is off by at most a part in `2^(bits - 1)`, and those errors only add up.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};

pub trait Number: Clone + Default + PartialOrd {
    /// `count * 2^exponent`, as a number of so many bits.
    fn new(count: u64, exponent: i64, bits: u64) -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;
    /// Whether it is far from both ends of its range, where the bound on errors would fail.
    fn is_ordinary(&self) -> bool;
    fn to_f64(&self) -> f64;
    fn to_fraction(&self) -> BigRational;

    fn is_nothing(&self) -> bool {
        *self == Self::default()
    }
}

impl Number for f64 {
    fn new(count: u64, exponent: i64, _: u64) -> Self {
        count as f64 * 2f64.powi(exponent as i32)
    }

    #[inline]
    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline]
    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn is_ordinary(&self) -> bool {
        (1e-270..1e270).contains(self)
    }

    fn to_f64(&self) -> f64 {
        *self
    }

    fn to_fraction(&self) -> BigRational {
        BigRational::from_float(*self).unwrap_or_default()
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

/// A factor a little above 1 that outweighs the errors of a weighted mean over so many outcomes.
pub struct Margin<N> {
    /// The factor less 1.
    pub excess: N,
    pub factor: N,
}

impl<N: Number> Margin<N> {
    /// `times` makes it so much wider.
    pub fn new(outcomes: usize, times: u64, bits: u64) -> Self {
        // The sum, the total that it is divided by, and the terms' own making each add an error for every outcome.
        let excess = N::new((3 * outcomes as u64 + 16) * times, 1 - bits as i64, bits);
        Margin { factor: excess.plus(&N::new(1, 0, bits)), excess }
    }
}

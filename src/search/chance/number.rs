//! Floating-point numbers that are never negative.
//!
//! Nothing is ever subtracted, so each operation is off by at most a part in `2^(bits - 1)`, and those errors only add up.

use num_rational::BigRational;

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
        (1e-250..1e250).contains(self)
    }

    fn to_f64(&self) -> f64 {
        *self
    }

    fn to_fraction(&self) -> BigRational {
        BigRational::from_float(*self).unwrap_or_default()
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

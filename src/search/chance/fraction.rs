//! The fraction that stands for an answer.

use num_bigint::BigInt;
use num_rational::BigRational;

/// The fraction with the least denominator from `lower` to `upper`, both of which are above 0.
///
/// Any number between them is right to within their distance. This one is exact wherever the true value is a simple
/// fraction, so that `1/8` rounds and compares as it should.
pub fn simplest_between(mut lower: BigRational, mut upper: BigRational) -> BigRational {
    // The continued fraction that both share, and then the least term that lies between theirs.
    let mut terms: Vec<BigInt> = Vec::new();
    while lower.ceil() > upper {
        let whole = lower.floor();
        (lower, upper) = ((&upper - &whole).recip(), (&lower - &whole).recip());
        terms.push(whole.to_integer());
    }
    terms.into_iter().rev().fold(lower.ceil(), |rest, term| rest.recip() + term)
}

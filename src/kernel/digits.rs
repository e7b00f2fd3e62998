//! Many counts of any size, kept digit by digit so that adding them needs no carries.
//!
//! The first list has the lowest digit of every count. A digit is a word with room to spare.

use std::ops::Range;

use num_bigint::BigUint;

const DIGIT_BITS: u32 = 54;
/// After a carry, so many digits can be added up.
pub const MOST_ADDENDS: usize = (1 << (64 - DIGIT_BITS)) - 1;

/// Brings the digits of the counts at `places` back below the base, with one more digit if that takes it.
#[inline(always)]
pub fn carry(digits: &mut Vec<Vec<u64>>, places: Range<usize>) {
    let mut rank = 0;
    while rank < digits.len() {
        if digits[rank][places.clone()].iter().fold(0, |all, digit| all | digit) >> DIGIT_BITS != 0 {
            if rank + 1 == digits.len() {
                digits.push(vec![0; digits[rank].len()]);
            }
            let (lower, higher) = digits.split_at_mut(rank + 1);
            for (low, high) in lower[rank][places.clone()].iter_mut().zip(&mut higher[0][places.clone()]) {
                *high += *low >> DIGIT_BITS;
                *low &= (1 << DIGIT_BITS) - 1;
            }
        }
        rank += 1;
    }
}

/// The sum of the counts at `places`.
pub fn total(digits: &[Vec<u64>], places: impl Iterator<Item = usize> + Clone) -> BigUint {
    let sum_of = |digit: &Vec<u64>| places.clone().map(|place| u128::from(digit[place])).sum::<u128>();
    digits.iter().rev().fold(BigUint::ZERO, |higher, digit| (higher << DIGIT_BITS) + sum_of(digit))
}

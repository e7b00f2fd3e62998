//! Plain numbers, read eight bytes at a time. Anything unusual is left to the general reader.

use crate::simd::bytes_between;

const EVERY_BYTE: u64 = u64::MAX / 255;
/// A sign, 15 digits and what follows them.
const WINDOW: usize = 17;
/// So many bytes are searched for spaces at once.
const BLOCK: usize = 64;

/// The number at the start of `bytes` and its length, if it has at most 15 digits and a space or a line end follows.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub fn plain_number(bytes: &[u8]) -> Option<(i64, usize)> {
    let window = bytes.first_chunk::<WINDOW>()?;
    let is_negative = window[0] == b'-';
    let sign = usize::from(is_negative);
    let (mut number, mut length) = leading_digits(&window[sign..]);
    if length == 8 {
        let (rest, more) = leading_digits(&window[sign + 8..]);
        (number, length) = (number * 10i64.pow(more as u32) + rest, length + more);
    }
    let ends_well = (1..16).contains(&length) && matches!(window[sign + length], b' ' | b'\n' | b'\r');
    ends_well.then_some((if is_negative { -number } else { number }, sign + length))
}

/// The value and the count of the digits with which eight bytes begin.
#[inline(always)]
fn leading_digits(bytes: &[u8]) -> (i64, usize) {
    let values = digit_values(bytes);
    let above_nine = (values.wrapping_add(EVERY_BYTE * 0x76) | values) & (EVERY_BYTE * 0x80);
    let count = above_nine.trailing_zeros() / 8;
    (joined(values.unbounded_shl(64 - 8 * count)), count as usize)
}

/// Eight bytes, with each digit turned into its value.
#[inline(always)]
fn digit_values(bytes: &[u8]) -> u64 {
    bytes.first_chunk().map_or(0, |&chunk| u64::from_le_bytes(chunk)) ^ (EVERY_BYTE * u64::from(b'0'))
}

/// The number that eight such values spell. They are joined into pairs, fours and the whole.
#[inline(always)]
fn joined(digits: u64) -> i64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}

/// Fills `row` from a line of just so many plain numbers with single spaces between, and gives the length of those.
pub fn plain_row(bytes: &[u8], row: &mut [i64]) -> Option<usize> {
    let (mut at, mut rest) = (0, row);
    while let (Some(chunk), 5..) = (bytes[at..].first_chunk::<8>(), rest.len()) {
        // Four single digits, each with a space after it, leave only the digits' values.
        let values = u64::from_le_bytes(*chunk) ^ 0x2030_2030_2030_2030;
        if (values.wrapping_add(0x0006_0006_0006_0006) | values) & 0xfff0_fff0_fff0_fff0 != 0 {
            break;
        }
        let (four, others) = rest.split_at_mut(4);
        four.iter_mut().zip([0, 16, 32, 48]).for_each(|(number, shift)| *number = (values >> shift & 15) as i64);
        (at, rest) = (at + 8, others);
    }
    // The spaces are found first, so that no number waits for the length of the one before it.
    while let (count @ 1.., length) = short_numbers(&bytes[at..], rest.split_last_mut()?.1) {
        (at, rest) = (at + length, &mut rest[count..]);
    }
    let mut separator = b' ';
    for slot in rest {
        let (number, length) = plain_number(&bytes[at..]).filter(|_| separator == b' ')?;
        (*slot, separator) = (number, bytes[at + length]);
        at += length + 1;
    }
    let ends_the_line = separator != b' ' || matches!(bytes.get(at), Some(b'\n' | b'\r'));
    at.checked_sub(1).filter(|_| ends_the_line)
}

/// Fills the front of `row` with the numbers of up to 8 digits that begin `bytes` and lie in one block, each with a space after it.
/// Gives their count, and their length with the spaces.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub fn short_numbers(bytes: &[u8], row: &mut [i64]) -> (usize, usize) {
    let (Some(bytes), Some(block)) = (bytes.first_chunk::<{ BLOCK + WINDOW }>(), bytes.first_chunk::<BLOCK>()) else {
        return (0, 0);
    };
    let (spaces, digits) = (bytes_between(block, b' ', b' '), bytes_between(block, b'0', b'9'));
    let signs = bytes_between(block, b'-', b'-') & (spaces << 1 | 1);
    let strays = !(spaces | digits | signs);
    let before_any_stray = !strays & strays.wrapping_sub(1);
    let (mut ends, mut start) = (spaces & before_any_stray, 0);
    let extra_spaces = spaces & (spaces << 1 | 1);
    let runs_of_two = digits & (digits << 1);
    let runs_of_five = runs_of_two & (runs_of_two << 2) & (digits << 4);
    if (signs | extra_spaces | runs_of_five) == 0 {
        return small_numbers(bytes, ends, row);
    }
    for (count, number) in row.iter_mut().enumerate() {
        if ends == 0 {
            return (count, start);
        }
        let (end, sign) = (ends.trailing_zeros() as usize, usize::from(signs >> start & 1 == 1));
        let length = end - start - sign;
        if !(1..=8).contains(&length) {
            return (count, start);
        }
        // `start` is inside the block. The remainder shows the compiler so, which spares a check of the bounds.
        let values = digit_values(&bytes[start % BLOCK + sign..]);
        let magnitude = joined(values << (64 - 8 * length));
        *number = if sign == 1 { -magnitude } else { magnitude };
        (ends, start) = (ends & (ends - 1), end + 1);
    }
    (row.len(), start)
}

/// As `short_numbers`, where each has one to four digits and no sign. `ends` has a bit for the space after each.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn small_numbers(bytes: &[u8; BLOCK + WINDOW], mut ends: u64, row: &mut [i64]) -> (usize, usize) {
    let mut start = 0;
    for (count, number) in row.iter_mut().enumerate() {
        if ends == 0 {
            return (count, start);
        }
        let end = ends.trailing_zeros() as usize;
        let digits = (digit_values(&bytes[start % BLOCK..]) as u32).wrapping_shl(32 - 8 * (end - start) as u32);
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff;
        *number = (pairs.wrapping_mul(100 << 16 | 1) >> 16).into();
        (ends, start) = (ends & (ends - 1), end + 1);
    }
    (row.len(), start)
}

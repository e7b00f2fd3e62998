//! A row of numbers, in a byte each while they fit one.

use crate::simd;

#[derive(Clone, Debug)]
pub enum PackedNumbers {
    Narrow(Vec<u8>),
    Wide(Vec<i64>),
}

/// A number is too short to be worth a call to copy it.
#[inline]
pub(super) fn print(number: i64, out: &mut String) {
    itoa::Buffer::new().format(number).bytes().for_each(|digit| out.push((digit & 0x7f).into()));
}

fn are_bytes(numbers: &[i64]) -> bool {
    (0..256).contains(&numbers.iter().fold(0, |all, number| all | number))
}

impl PackedNumbers {
    pub fn of(numbers: &[i64]) -> Self {
        if are_bytes(numbers) {
            PackedNumbers::Narrow(numbers.iter().map(|&number| number as u8).collect())
        } else {
            PackedNumbers::Wide(numbers.to_vec())
        }
    }

    pub fn len(&self) -> usize {
        match self {
            PackedNumbers::Narrow(bytes) => bytes.len(),
            PackedNumbers::Wide(numbers) => numbers.len(),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> i64 {
        match self {
            PackedNumbers::Narrow(bytes) => bytes[index].into(),
            PackedNumbers::Wide(numbers) => numbers[index],
        }
    }

    /// The least and the greatest value.
    pub fn extent(&self) -> (i64, i64) {
        let ends = match self {
            PackedNumbers::Narrow(bytes) => {
                bytes.iter().copied().min().map(i64::from).zip(bytes.iter().copied().max().map(i64::from))
            }
            PackedNumbers::Wide(numbers) => (!numbers.is_empty()).then(|| simd::extent(numbers.iter().copied())),
        };
        ends.unwrap_or((0, 0))
    }

    #[inline]
    pub fn are_within(&self, low: i64, high: i64) -> bool {
        if matches!(self, PackedNumbers::Narrow(_)) && low <= 0 && high >= i64::from(u8::MAX) {
            return true;
        }
        let (least, greatest) = self.extent();
        low <= least && greatest <= high
    }

    /// There must be a word for each number.
    #[inline]
    pub fn copy_to(&self, words: &mut [i64]) {
        match self {
            PackedNumbers::Narrow(bytes) => words.iter_mut().zip(bytes).for_each(|(word, &byte)| *word = byte.into()),
            PackedNumbers::Wide(numbers) => words.copy_from_slice(numbers),
        }
    }

    /// Appends them with spaces between.
    pub fn print(&self, out: &mut String) {
        for index in 0..self.len() {
            if index > 0 {
                out.push(' ');
            }
            print(self.get(index), out);
        }
    }

    /// `expected` is how many numbers there are likely to be in the end.
    pub fn extend(&mut self, more: &[i64], expected: usize) {
        match self {
            PackedNumbers::Narrow(bytes) if are_bytes(more) => bytes.extend(more.iter().map(|&number| number as u8)),
            PackedNumbers::Narrow(bytes) => {
                let mut numbers = Vec::with_capacity(expected.min(1 << 20));
                numbers.extend(bytes.iter().map(|&byte| i64::from(byte)));
                numbers.extend_from_slice(more);
                *self = PackedNumbers::Wide(numbers);
            }
            PackedNumbers::Wide(numbers) => numbers.extend_from_slice(more),
        }
    }

    #[inline]
    pub fn push(&mut self, number: i64) {
        match (&mut *self, u8::try_from(number)) {
            (PackedNumbers::Narrow(bytes), Ok(byte)) => bytes.push(byte),
            (PackedNumbers::Narrow(bytes), Err(_)) => {
                *self = PackedNumbers::Wide(bytes.iter().map(|&byte| byte.into()).chain([number]).collect())
            }
            (PackedNumbers::Wide(numbers), _) => numbers.push(number),
        }
    }
}

impl FromIterator<i64> for PackedNumbers {
    fn from_iter<I: IntoIterator<Item = i64>>(numbers: I) -> Self {
        let mut data = PackedNumbers::Narrow(Vec::new());
        numbers.into_iter().for_each(|number| data.push(number));
        data
    }
}

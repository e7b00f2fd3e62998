//! A run of plain numbers in what the scanner has at hand, read with no check for more input.

use super::digits;

/// Plain numbers, each after one space or line end.
#[derive(Clone)]
pub struct Numbers<'s> {
    pub bytes: &'s [u8],
    /// The offset in the stream at which `bytes` begins.
    pub base: usize,
    pub at: usize,
    pub line: usize,
    pub line_start: usize,
    /// Of the last number.
    pub length: usize,
}

impl Numbers<'_> {
    /// Reads so many at once. `None` where `next` would give that.
    pub fn fill(&mut self, row: &mut [i64]) -> Option<()> {
        let Some((last, mut rest)) = row.split_last_mut() else { return Some(()) };
        while let Some((first, others)) = rest.split_first_mut() {
            *first = self.next()?;
            let (count, length) = match self.bytes[self.at..].split_first() {
                Some((b' ', ahead)) => digits::short_numbers(ahead, others),
                _ => (0, 0),
            };
            (self.at, rest) = (self.at + length, &mut others[count..]);
        }
        *last = self.next()?;
        Some(())
    }
}

impl Iterator for Numbers<'_> {
    type Item = i64;

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn next(&mut self) -> Option<i64> {
        let (&gap, rest) = self.bytes.get(self.at..)?.split_first()?;
        let (number, length) = digits::plain_number(rest)?;
        match gap {
            b' ' => {}
            b'\n' => (self.line, self.line_start) = (self.line + 1, self.base + self.at + 1),
            _ => return None,
        }
        (self.at, self.length) = (self.at + 1 + length, length);
        Some(number)
    }
}

//! The words of a set of cells.

use std::ops::{Deref, DerefMut};

/// So many words need no allocation, which on a small grid would cost more than all that is done with them.
const FEW: usize = 4;

#[derive(Clone, Debug)]
pub enum Words {
    /// With how many are in use.
    Few([u64; FEW], u8),
    Many(Vec<u64>),
}

impl Words {
    #[inline]
    pub fn zeroed(count: usize) -> Self {
        if count <= FEW { Words::Few([0; FEW], count as u8) } else { Words::Many(vec![0; count]) }
    }

    /// As `zeroed`, in place.
    #[inline(always)]
    pub fn clear_to(&mut self, count: usize) {
        match self {
            Words::Few(words, in_use) if count <= FEW => (*words, *in_use) = ([0; FEW], count as u8),
            _ => self.renew(count),
        }
    }

    /// Makes it just this word.
    #[inline(always)]
    pub fn set_to_word(&mut self, word: u64) {
        *self = Words::Few([word, 0, 0, 0], 1);
    }

    #[inline(never)]
    fn renew(&mut self, count: usize) {
        *self = Words::zeroed(count);
    }
}

impl Deref for Words {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Words::Few(words, count) => &words[..usize::from(*count).min(FEW)],
            Words::Many(words) => words,
        }
    }
}

impl DerefMut for Words {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Words::Few(words, count) => &mut words[..usize::from(*count).min(FEW)],
            Words::Many(words) => words,
        }
    }
}

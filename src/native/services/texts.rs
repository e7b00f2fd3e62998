//! The service that makes a string of pieces of others.

use super::{Run, Runtime};
use crate::lower::repr::*;
use crate::native::objects::{Maker, Object};

impl Run<'_> {
    pub(super) fn splice(&mut self, bottom: usize, is_reversed: bool) -> Option<Object> {
        let top = self.pop_down_to(bottom);
        let Runtime { temporaries, stack, .. } = self.runtime;
        let (pieces, _) = stack[bottom..top].as_chunks::<3>();
        let length: usize = pieces.iter().map(|piece| glyphs_of(piece).len()).sum();
        // The interpreter knows whether it is too long.
        if length > MOST_LISTED {
            return None;
        }
        let mut maker = Maker { heap: temporaries, budget: &self.instance.budget, geometry: self.geometry };
        let text = maker.blank_list(length, length + 1)?;
        let glyphs = text.words_mut(LIST_ITEMS, length);
        let mut done = 0;
        for piece in pieces.iter().map(glyphs_of) {
            glyphs[done..][..piece.len()].copy_from_slice(piece);
            done += piece.len();
        }
        if is_reversed {
            glyphs.reverse();
        }
        Some(text)
    }
}

/// Places outside the string are left out.
fn glyphs_of(piece: &[i64; 3]) -> &[i64] {
    let &[text, first, last] = piece;
    if text == PIECE_OF_A_GLYPH {
        return &piece[1..2];
    }
    // SAFETY: any other piece begins with the address of a live string.
    let glyphs = unsafe { Object::at(text) }.items();
    let length = glyphs.len() as i64;
    let first = first.clamp(0, length);
    &glyphs[first as usize..last.saturating_add(1).clamp(first, length) as usize]
}

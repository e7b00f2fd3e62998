//! Sorts the cells of a grid that has just been read into its tiles.

use crate::eval::Instance;
use crate::simd::{bytes_between, wide};
use crate::value::{CellSet, Field, PackedNumbers, Shape};

/// Gives the case its set of all cells, and that of each tile. Returns whether the grid keeps to the tiles.
pub fn keep_tiles(field: &Field, case: &mut Instance) -> bool {
    let is_sound = match &field.data {
        PackedNumbers::Narrow(bytes) if (1..=64).contains(&bytes.len()) => wide(
            #[inline(always)]
            || keep_in_a_word(bytes, field.shape, case),
        ),
        _ => keep_in_words(field, case),
    };
    is_sound || case.program.tiles.is_empty()
}

/// For up to 64 cells. Each set is worked out in a register, which shows in a batch of small cases.
#[inline(always)]
fn keep_in_a_word(bytes: &[u8], shape: Shape, case: &mut Instance) -> bool {
    let (program, all) = (case.program, u64::MAX >> (64 - bytes.len()));
    let mut block = [0; 64];
    block[..bytes.len()].copy_from_slice(bytes);
    let slots = case.own_slots();
    if let Some(grid) = &program.grid {
        slots[grid.cells].keep_cells(|cells| cells.reset_to_word(shape, all));
    }
    let (mut strays, mut are_counts_right) = (all, true);
    for tile in &program.tiles {
        let mut word = 0;
        for &(low, high) in &tile.ranges {
            let (low, high) = (low.max(0), high.min(u8::MAX.into()));
            if low <= high {
                word |= bytes_between(&block, low as u8, high as u8) & all;
            }
        }
        strays &= !word;
        are_counts_right &= tile.allows(&[word]);
        slots[tile.cells].keep_cells(|cells| cells.reset_to_word(shape, word));
    }
    are_counts_right && strays == 0
}

#[inline(never)]
fn keep_in_words(field: &Field, case: &mut Instance) -> bool {
    let (program, sieve) = (case.program, field.sieve());
    let (mut strays, mut are_counts_right) = (CellSet::full(field.shape), true);
    let slots = case.own_slots();
    if let Some(grid) = &program.grid {
        slots[grid.cells].keep_cells(|cells| cells.clone_from(&strays));
    }
    let strays = strays.words_mut();
    for tile in &program.tiles {
        slots[tile.cells].keep_cells(|cells| {
            cells.reset(field.shape);
            let words = cells.words_mut();
            sieve.mark_between(&tile.ranges, words);
            strays.iter_mut().zip(&*words).for_each(|(strays, own)| *strays &= !own);
            are_counts_right &= tile.allows(words);
        });
    }
    are_counts_right && strays.iter().all(|&word| word == 0)
}

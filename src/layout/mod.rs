//! How a state is packed into words.
//!
//! The words that make states "otherwise equal" come first, then those of whatever dominance compares, then its ranks.

mod model;
mod packing;

use std::ops::Range;

pub use model::{Keep, Model, Probe};
pub use packing::{Form, Packing, Slot};

use crate::analysis::Query;
use crate::budget::Stop;
use crate::eval::State;
use crate::graph::Density;
use crate::ir::{Clock, Needs};
use crate::kernel::Period;
use crate::value::{Cell, CellSet, Shape, Value};

/// One search, as the code that steps it sees it.
#[derive(Clone, Copy)]
pub struct Searched<'a, 'p> {
    pub query: &'a Query<'p>,
    pub model: &'a Model<'p>,
    pub layout: &'a Layout,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub shape: Shape,
    pub has_walker: bool,
    /// The walker's layer, row and column, all in the first word.
    pub pos: [Slot; 3],
    pub keeps: [Keep; 3],
    pub clocks: [Slot; 3],
    pub variables: Vec<Packing>,
    pub trail: Range<usize>,
    pub key_words: usize,
    pub words: usize,
    /// How many bits of the first word are in use.
    key_bits: u32,
    /// How many of those, the highest, hold the clock that is the cost.
    cost_bits: u32,
}

/// Hands out slots, none of which straddles two words.
#[derive(Default)]
struct Packer {
    words: usize,
    /// The bits used in each of the last few words, at the word's number modulo their count.
    used: [u32; Packer::RECENT],
    /// The words before this take no more slots.
    first_open: usize,
    used_of_first: u32,
}

impl Packer {
    const RECENT: usize = 4;

    #[inline]
    fn slot(&mut self, bits: u32) -> Slot {
        if bits == 0 {
            return Slot::default();
        }
        let recent = self.first_open.max(self.words.saturating_sub(Self::RECENT));
        let roomy = (recent..self.words).find(|word| self.used[word % Self::RECENT] + bits <= 64);
        let word = roomy.unwrap_or_else(|| self.new_word());
        let shift = self.used[word % Self::RECENT];
        self.used[word % Self::RECENT] = shift + bits;
        if word == 0 {
            self.used_of_first = shift + bits;
        }
        Slot { word, shift, bits }
    }

    /// The column lowest, then the row and the layer. They fit the first word, which must be the only one so far.
    #[inline]
    fn cell_slots(&mut self, shape: Shape) -> [Slot; 3] {
        let mut slots = [Slot::default(); 3];
        for axis in (0..3).rev() {
            let bits = bits_for((shape.sides()[axis] - 1).into());
            slots[axis] = Slot { word: 0, shift: if bits == 0 { 0 } else { self.used_of_first }, bits };
            self.used_of_first += bits;
        }
        self.used[0] = self.used_of_first;
        slots
    }

    fn new_word(&mut self) -> usize {
        self.used[self.words % Self::RECENT] = 0;
        self.words += 1;
        self.words - 1
    }

    fn whole_word(&mut self) -> Slot {
        let word = self.new_word();
        self.used[word % Self::RECENT] = 64;
        if word == 0 {
            self.used_of_first = 64;
        }
        Slot { word, shift: 0, bits: 64 }
    }

    /// Closes every word so far, and then takes so many more.
    fn close_with(&mut self, count: usize) -> Range<usize> {
        self.words += count;
        self.first_open = self.words;
        self.words - count..self.words
    }
}

fn bits_for(greatest: i64) -> u32 {
    64 - (greatest.max(0) as u64).leading_zeros()
}

fn clock_bits(clock: Clock, query: &Query, model: &Model) -> u32 {
    let greatest = model.clocks[clock as usize].period.map_or(i64::MAX, |period| period.phases() - 1);
    bits_for(greatest.min(query.latest.filter(|_| clock == Clock::Time).unwrap_or(i64::MAX)))
}

impl Layout {
    pub fn new(query: &Query, model: &Model) -> Result<Self, Stop> {
        let (rules, shape) = (query.rules(), query.instance.shape()?);
        let (mut packer, has_walker) = (Packer { words: 1, ..Packer::default() }, rules.start.is_some());
        let mut variables = Vec::with_capacity(rules.variables.len());
        for variable in &rules.variables {
            variables.push(packing::packing(query, variable)?);
        }
        let compared = model.ranks.iter().fold(Needs::NOTHING, |needs, rank| needs | rank.measure.needs);
        let mut pos = [Slot::default(); 3];
        if has_walker {
            // The states of one cell, such as its headings, then lie side by side in a flat table.
            if let Some(first) = variables.first_mut().filter(|first| first.is_tiny())
                && !compared.any_of(Needs::variable(0))
            {
                first.chunks.push(packer.slot(first.item_bits));
            }
            pos = packer.cell_slots(shape);
        }
        let is_kept = |clock: Clock| model.clocks[clock as usize].period != Some(Period::NONE);
        let keeps_no_clock = !Clock::ALL.into_iter().any(is_kept);
        let are_all_long = !variables.is_empty() && variables.iter().all(Packing::is_long);
        if !has_walker && keeps_no_clock && are_all_long && model.ranks.is_empty() {
            packer.words = 0;
        }
        let (mut clocks, mut trail, mut key_words) = ([Slot::default(); 3], 0..0, 0);
        let passes: &[bool] = if model.ranks.is_empty() { &[false] } else { &[false, true] };
        for &is_compared in passes {
            let is_here = |clock: Clock| is_kept(clock) && compared.any_of(clock.needs()) == is_compared;
            for clock in Clock::ALL.into_iter().filter(|&clock| is_here(clock) && Some(clock) != model.measure) {
                clocks[clock as usize] = packer.slot(clock_bits(clock, query, model));
            }
            for (_, packing) in variables.iter_mut().enumerate().filter(|(index, packing)| {
                packing.chunks.is_empty() && compared.any_of(Needs::variable(*index)) == is_compared
            }) {
                let (mut left, per_chunk) = (packing.items, packing.per_chunk());
                while left > 0 {
                    let items = left.min(per_chunk);
                    let bits = items as u32 * packing.item_bits;
                    packing.chunks.push(if packing.is_long() { packer.whole_word() } else { packer.slot(bits) });
                    left -= items;
                }
            }
            // A table for the states of one cost can do without the highest bits.
            if let Some(clock) = model.measure.filter(|&clock| is_here(clock)) {
                clocks[clock as usize] = packer.slot(clock_bits(clock, query, model));
            }
            if !is_compared {
                trail = packer.close_with(if model.has_trail { shape.size().div_ceil(64) } else { 0 });
                key_words = trail.end;
            }
        }
        Ok(Layout {
            shape,
            has_walker,
            pos,
            keeps: model.clocks,
            clocks,
            variables,
            trail,
            key_words,
            words: packer.words + model.ranks.len(),
            key_bits: packer.used_of_first,
            cost_bits: model
                .measure
                .map(|clock| clocks[clock as usize])
                .filter(|slot| slot.word == 0)
                .map_or(0, |slot| slot.bits),
        })
    }

    pub fn density(&self) -> Density {
        let cells = if self.has_walker { self.shape.size() } else { 0 };
        let clock_bits: u32 = self.clocks.iter().map(|slot| slot.bits).sum();
        let likely_states = cells << clock_bits.min(3);
        Density { key_bits: (self.key_words == 1).then_some(self.key_bits), cost_bits: self.cost_bits, likely_states }
    }

    /// The words that hold what `needs` names, with the bits of each. `None` if it names a clock that is carried.
    pub fn bits_read(&self, needs: Needs) -> Option<Vec<(usize, u64)>> {
        let mut slots: Vec<Slot> = if needs.any_of(Needs::POS) { self.pos.to_vec() } else { vec![] };
        for clock in Clock::ALL.into_iter().filter(|clock| needs.any_of(clock.needs())) {
            if self.keeps[clock as usize].is_carried {
                return None;
            }
            slots.push(self.clocks[clock as usize]);
        }
        let variables = self.variables.iter().enumerate().filter(|(index, _)| needs.any_of(Needs::variable(*index)));
        slots.extend(variables.flat_map(|(_, packing)| &packing.chunks));
        let mut masks = vec![0; self.words];
        slots.iter().for_each(|slot| slot.put(&mut masks, slot.mask()));
        Some(masks.into_iter().enumerate().filter(|&(_, mask)| mask != 0).collect())
    }

    /// Fails with the index of a variable that is outside its domain. Ranks are left at 0.
    pub fn pack(&self, state: &State, out: &mut [u64]) -> Result<(), usize> {
        let mut pos = 0;
        if self.has_walker {
            self.pos.iter().zip(state.pos.axes()).for_each(|(slot, at)| pos |= (at as u64) << slot.shift);
        }
        out[0] = pos;
        // Most states are one word, which a call to clear the others would hold up.
        if out.len() > 1 {
            out[1..].fill(0);
        }
        for (clock, slot) in self.clocks.iter().enumerate() {
            if slot.bits > 0 {
                let reading = state.clocks[clock];
                let folded = self.keeps[clock].period.map_or(reading, |period| period.fold(reading));
                slot.put(out, folded as u64);
            }
        }
        for (index, (packing, value)) in self.variables.iter().zip(&state.variables).enumerate() {
            packing.encode(value, |chunk, bits| packing.chunks[chunk].put(out, bits)).ok_or(index)?;
        }
        if let Some(trail) = state.trail.as_ref().filter(|_| !self.trail.is_empty()) {
            out[self.trail.clone()].copy_from_slice(trail.words());
        }
        Ok(())
    }

    /// A clock that is not carried reads as the earliest time that folds alike, which the rules cannot tell apart.
    pub fn unpack(&self, packed: &[u64], spent: i64, state: &mut State) {
        state.pos = self.cell(packed).unwrap_or_default();
        state.clocks = std::array::from_fn(|clock| {
            if self.keeps[clock].is_carried { spent } else { self.clocks[clock].get(packed) as i64 }
        });
        for (packing, value) in self.variables.iter().zip(&mut state.variables) {
            *value = packing.decode(|chunk| packing.chunks[chunk].get(packed));
        }
        match self.trail(packed) {
            Some(words) => {
                state.trail.get_or_insert_with(|| CellSet::empty(self.shape).into()).words_mut().copy_from_slice(words)
            }
            None => state.trail = None,
        }
    }

    #[inline]
    pub fn cell(&self, packed: &[u64]) -> Option<Cell> {
        self.has_walker.then(|| Cell::from_axes(self.pos.map(|slot| slot.get(packed) as i32)))
    }

    #[inline]
    pub fn cell_index(&self, first_word: u64) -> usize {
        self.cell_indexer()(first_word)
    }

    /// As `cell_index`, with all that does not depend on the state worked out first.
    #[inline]
    pub fn cell_indexer(&self) -> impl Fn(u64) -> usize + use<> {
        let [layer, row, col] = self.pos.map(|slot| (slot.shift, slot.mask()));
        let (rows, cols) = (self.shape.rows as u64, self.shape.cols as u64);
        move |first_word| {
            let along = |(shift, mask): (u32, u64)| first_word >> shift & mask;
            ((along(layer) * rows + along(row)) * cols + along(col)) as usize
        }
    }

    pub fn trail<'s>(&self, packed: &'s [u64]) -> Option<&'s [u64]> {
        (!self.trail.is_empty()).then(|| &packed[self.trail.clone()])
    }

    pub fn true_time(&self, packed: &[u64], spent: i64) -> Option<i64> {
        let keep = self.keeps[Clock::Time as usize];
        keep.is_carried
            .then_some(spent)
            .or(keep.period.is_none().then(|| self.clocks[Clock::Time as usize].get(packed) as i64))
    }

    pub fn variable_number(&self, packed: &[u64], index: usize) -> Option<i64> {
        let packing = self.variables.get(index).filter(|packing| matches!(packing.form, Form::Single))?;
        packing.domain.member(packing.chunks[0].get(packed)).number()
    }

    /// A number, a glyph, a condition or a cell as one number; `None` for any other value, and for a cell off the grid.
    #[inline]
    pub fn key_number(&self, value: &Value) -> Option<i64> {
        value.number().or_else(|| self.shape.index(value.cell()?).map(|index| index as i64))
    }
}

//! The edge of a move that has been made: its state packed, its cost and the hints.

use super::Lowering;
use super::checks::Check;
use super::code::{Binary, Operand, Operation, Width};
use super::flow::Slot;
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::packed::Storage;
use super::routine::{Filter, Service, slot};
use super::statements::block_weight;
use super::step::Output;
use super::symbol::{Data, Sym};
use super::unpack::{Bits, KeptClock, Origin, Variable};
use crate::ir::{Expr, Op, Stmt, each_stmt};

/// Lighter rules of arrival run sooner than a branch that goes the wrong way.
const LEAST_SKIPPED_WEIGHT: usize = if cfg!(test) { 16 } else { 40 };
/// A state of more words is copied by a call.
const MOST_WORDS_COPIED_INLINE: usize = 12;

impl Lowering<'_, '_> {
    pub(super) fn next_row(&mut self, output: Output, words: usize) -> Num {
        let count = self.code.get(output.count, Interval::SMALL);
        let states = self.read_slot(slot::OUT_STATES, Memory::Header, Interval::ALL);
        let first_word = self.code.mul(count, (words as i64).into());
        self.code.word_address(states, first_word)
    }

    /// The address of words that the move may change: those of the next edge, which begin as a copy of the state's.
    pub(super) fn own_row(&mut self) -> Num {
        let (Some(attempt), Some(origin)) = (&self.attempt, &self.origin) else { return Num::FALSE };
        let (output, from, words) = (attempt.output, origin.address, origin.words);
        self.when(self.read_number_in(Slot::IsRowShared), &mut |this| {
            let row = this.next_row(output, words);
            if words > MOST_WORDS_COPIED_INLINE {
                this.try_call(Service::CopyWords, &[row, from, (words as i64).into()]);
            } else {
                for place in (0..words as i64).map(Num::constant) {
                    let word = this.code.load(from, place, Width::Word, Memory::Constant, Interval::ALL);
                    this.code.store(row, place, Width::Word, word);
                }
            }
            this.frame.insert(Slot::Row, Sym::int(row));
            this.frame.insert(Slot::IsRowShared, Sym::truth(Num::FALSE));
        });
        self.read_number_in(Slot::Row)
    }

    /// A word of the state, with new codes for some of its bits.
    pub(super) fn repacked(&mut self, origin: &Origin, place: usize, codes: &[(Bits, Num)]) -> Num {
        let mut word =
            self.code.load(origin.address, (place as i64).into(), Width::Word, Memory::Constant, Interval::ALL);
        // Changes that every move makes alike come first, so that their sum is shared.
        for &(bits, code) in codes.iter().filter(|(bits, _)| bits.word == place) {
            if let Some(flipped) = self.flipped_bits(bits.code, code) {
                let flipped = self.code.shift_left(flipped, bits.shift);
                word = self.code.xor(word, flipped);
                continue;
            }
            let change = self.code.sub(code, bits.code);
            let change = self.code.shift_left(change, bits.shift);
            word = self.code.add(word, change);
        }
        word
    }

    /// The bits in which `new` differs from `old`, if it was made by flipping them, as a table's items are set.
    fn flipped_bits(&mut self, old: Num, new: Num) -> Option<Num> {
        let made = self.code.definition(new.reg.filter(|_| new.offset == 0 && old.offset == 0)?)?;
        let Operation::Binary(Binary::Xor, Operand::Reg(before), Operand::Reg(flipped)) = made else { return None };
        let flipped = Num::of(flipped, Interval::ALL);
        if Some(before) == old.reg {
            return Some(flipped);
        }
        let earlier = self.flipped_bits(old, Num::of(before, Interval::ALL))?;
        Some(self.code.xor(earlier, flipped))
    }

    fn folded_clock(&mut self, clock: KeptClock, advance: Num) -> Num {
        let reading = self.arithmetic(Op::Add, clock.bits.code, advance);
        let Some((start, length)) = clock.period else { return reading };
        let end = self.code.add(start, length);
        let is_past = self.code.le(end, reading);
        if advance.bounds.high <= 1 {
            return self.code.select(is_past, start, reading);
        }
        let since = self.code.sub(reading, start);
        let since = self.code.max(since, 0.into());
        let phase = self.remainder(since, length);
        let folded = self.code.add(start, phase);
        self.code.select(is_past, folded, reading)
    }

    /// The new code of each part of the state that is not in whole words, and whether any is outside its domain.
    fn codes(&mut self, origin: &Origin, advances: [Num; 3]) -> (Vec<(Bits, Num)>, Num) {
        let (mut codes, mut is_any_outside) = (Vec::new(), Num::FALSE);
        for (clock, advance) in origin.clocks.iter().zip(advances) {
            if let Some(clock) = *clock {
                codes.push((clock.bits, self.folded_clock(clock, advance)));
            }
        }
        for (index, variable) in origin.variables.iter().enumerate() {
            let now = self.read(Slot::Variable(index));
            match variable {
                Variable::Single(single) if now != single.value => {
                    let found = self.encoded(&single.codes, &now);
                    let is_outside = self.code.not(found.is_inside);
                    is_any_outside = self.code.or(is_any_outside, is_outside);
                    // The code of a number outside its range is never used, so it need not be made harmless.
                    let code = match (&single.codes.set.data, &now.data) {
                        (&Data::Range(_, low, _), &Data::Scalar(_, number)) => self.code.sub(number, low),
                        _ => found.index,
                    };
                    codes.push((single.bits, code));
                }
                Variable::Packed(packed) => {
                    let has_stray = self.has_stray(packed);
                    is_any_outside = self.code.or(is_any_outside, has_stray);
                    if let Storage::Register(bits) = packed.storage {
                        codes.push((bits, self.read_number_in(Slot::Variable(index))));
                    }
                }
                _ => {}
            }
        }
        if let (Some(pos), Data::Cell(cell)) = (origin.pos, self.read(Slot::Pos).data) {
            codes.extend(pos.into_iter().zip(cell));
        }
        (codes, is_any_outside)
    }

    /// Most moves lead to a state that has been seen. Heavy rules of arrival that only refuse need not run for those.
    pub(super) fn skip_if_seen(&mut self, advances: [Num; 3]) {
        let (Some(origin), Some(attempt)) = (self.origin.clone(), &self.attempt) else { return };
        let (Filter::Seen(seen) | Filter::Unmarked(seen), refused) = (attempt.output.filter, attempt.refused) else {
            return;
        };
        let arrival = &self.program.rules.arrival;
        let mut only_refuses = true;
        each_stmt(arrival, &mut |stmt| {
            only_refuses &= matches!(stmt, Stmt::Require(..) | Stmt::Let(..) | Stmt::If(..))
        });
        if !only_refuses || block_weight(arrival) < LEAST_SKIPPED_WEIGHT || !self.code.is_reached() {
            return;
        }
        let (codes, is_outside) = self.codes(&origin, advances);
        let word = self.repacked(&origin, 0, &codes);
        let key = self.key_of(word, is_outside);
        let is_marked = self.is_marked(seen, key);
        let is_seen = self.code.select(is_outside, Num::FALSE, is_marked);
        // The visited table has the last word, so the branch may go if those rules turn out light.
        let position = self.code.revocable_branch(is_seen, true, refused);
        if let Some(attempt) = &mut self.attempt {
            attempt.checks.extend(position.map(|position| Check { position, holds: Num::TRUE }));
        }
    }

    /// Adds the edge of the move that has just been made, unless a hint or the visited table drops it.
    pub(super) fn emit(&mut self, advances: [Num; 3]) {
        let (Some(origin), Some(search), Some(attempt)) = (self.origin.clone(), self.case.search, &self.attempt) else {
            return;
        };
        let (output, refused) = (attempt.output, attempt.refused);
        let prunes_when = self.outline.prunes_when;
        let takes_branches = self.prefers_branches();
        let mut is_made = if prunes_when || takes_branches { Num::TRUE } else { self.checks_without_branches() };
        let (codes, is_outside) = self.codes(&origin, advances);
        let is_error = self.code.and(is_outside, is_made);
        self.bail_if(is_error);
        let has_strays = if is_made == Num::TRUE { Num::FALSE } else { is_outside };
        if prunes_when {
            let conditions: Vec<&Expr> = self.program.hints.prune_when.iter().collect();
            let is_kept = self.are_all(false, &conditions);
            if self.outline.counts_cuts {
                let (pruned, is_cut) = (self.code.get(output.pruned, Interval::SMALL), self.code.not(is_kept));
                let pruned = self.code.add(pruned, is_cut);
                self.code.set(output.pruned, pruned);
            }
            self.keep_branches();
            self.require(is_kept);
        }
        let mut words: Vec<(usize, Num)> = Vec::new();
        for (place, rank) in (origin.words - search.model.ranks.len()..).zip(&search.model.ranks) {
            let measure = self.int(&rank.measure);
            words.push((place, if rank.more_is_better { self.code.xor(measure, (-1).into()) } else { measure }));
        }
        if prunes_when && !takes_branches {
            is_made = self.checks_without_branches();
        }
        let totals = self.totals(&origin, advances);
        let has_whole_words = origin.trail.is_some()
            || origin.variables.iter().any(|variable| matches!(variable, Variable::Packed(packed) if matches!(packed.storage, Storage::Words { .. })));
        for place in 0..origin.words - search.model.ranks.len() {
            if !has_whole_words || codes.iter().any(|(bits, _)| bits.word == place) {
                words.push((place, self.repacked(&origin, place, &codes)));
            }
        }
        let first_word =
            words.iter().find(|(place, _)| *place == 0).map_or_else(|| self.row_word(0.into()), |&(_, word)| word);
        let key = self.key_of(first_word, has_strays);
        let is_kept = match output.filter {
            Filter::None | Filter::Numbered => is_made,
            // The rank is the first of the words.
            Filter::Ranks => self.is_better_ranked(key, words[0].1, is_made),
            Filter::Lists => self.is_lesser_list(key, &totals, is_made),
            Filter::Seen(seen) if takes_branches => {
                let is_marked = self.is_marked(seen, key);
                self.code.branch(is_marked, true, refused);
                self.mark(seen, key, Num::TRUE);
                Num::TRUE
            }
            Filter::Seen(seen) => self.mark(seen, key, is_made),
            Filter::Unmarked(seen) => {
                let is_marked = self.is_marked(seen, key);
                self.code.select(is_marked, Num::FALSE, is_made)
            }
            Filter::Costs(width) => self.is_cheaper(width, key, totals[0], is_made),
        };
        let row = if has_whole_words { self.own_row() } else { self.next_row(output, origin.words) };
        for (place, word) in words {
            self.code.store(row, (place as i64).into(), Width::Word, word);
        }
        self.finish_edge(output, &origin, &totals, is_kept);
    }

    fn totals(&mut self, origin: &Origin, advances: [Num; 3]) -> Vec<Num> {
        let mut steps = vec![self.outline.measure.map_or(0.into(), |clock| advances[clock as usize])];
        if self.outline.has_outcomes {
            return self.outcome_items(steps[0]);
        }
        steps.extend((1..origin.cost.len()).map(|item| self.read_number_in(Slot::Costs(item))));
        origin.cost.iter().zip(steps).map(|(&so_far, step)| self.code.add(so_far, step)).collect()
    }

    pub(super) fn finish_edge(&mut self, output: Output, origin: &Origin, totals: &[Num], is_kept: Num) {
        let count = self.code.get(output.count, Interval::SMALL);
        let [costs, sources] =
            [slot::OUT_COSTS, slot::OUT_SOURCES].map(|slot| self.read_slot(slot, Memory::Header, Interval::ALL));
        let first_item = self.code.mul(count, (totals.len() as i64).into());
        for (item, &total) in (0..).zip(totals) {
            let place = self.code.add(first_item, Num::constant(item));
            self.code.store(costs, place, Width::Word, total);
        }
        let source = match output.filter {
            Filter::None => Some(origin.number),
            Filter::Numbered => Some(self.code.get(output.tried, Interval::SMALL)),
            // A search that wants only costs asks no edge that the visited table lets through where it came from.
            _ => (!self.outline.wants_least_only).then_some(origin.number),
        };
        if let Some(source) = source {
            self.code.store(sources, count, Width::Half, source);
        }
        let count = self.code.add(count, is_kept);
        self.code.set(output.count, count);
    }
}

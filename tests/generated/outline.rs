//! What kind of spec is to be written, and with which features.

use super::features::*;
use super::world::Size;
use super::writer::Writer;

/// The broad kinds of spec. Each draws from all features, but makes those likely that some back end needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// Moves of one tick by offsets.
    Flood,
    /// `no revisits`.
    Trail,
    General,
    Gridless,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    None,
    /// These two are drawn at random, and the oracle says whether they are true.
    When,
    Estimate,
    /// These are true by construction.
    Fuel,
    Score,
    Earlier,
}

pub struct Outline {
    pub family: Family,
    pub size: Size,
    pub hint: Hint,
    pub has_goal: bool,
    pub has_trail: bool,
    pub accepts_any_route: bool,
}

impl Writer {
    pub fn outline(&mut self) -> Outline {
        use {Family::*, Size::*};
        let (family, size) = self.dice.weighted(&[
            (90, (Flood, Tiny)),
            (140, (General, Tiny)),
            (40, (Trail, Tiny)),
            (40, (Gridless, Tiny)),
            (12, (Trail, Board)),
            (40, (Flood, Wide)),
            (12, (General, Wide)),
            (3, (Flood, Huge)),
        ]);
        self.features = self.features_of(family, size);
        if size == Tiny {
            self.features |= self.dice.weighted(&[(80, ALWAYS), (9, OPPONENT), (11, CHANCE)]);
        }
        if self.has(OPPONENT) || self.has(CHANCE) {
            self.features &= !(LIST_COSTS | LARGE_NUMBERS);
        }
        if size == Huge {
            self.depth = 1;
        }
        let has_trail = family == Trail || family == General && size == Tiny && self.dice.chance(10);
        let hints = [Hint::When, Hint::Estimate, Hint::Fuel, Hint::Score, Hint::Earlier];
        let hint = match size {
            Tiny if self.dice.chance(if family == Flood { 10 } else { 35 }) => self.dice.pick(&hints),
            Wide if family == General => self.dice.pick(&[Hint::None, Hint::Fuel, Hint::Score]),
            _ => Hint::None,
        };
        match hint {
            Hint::Earlier => self.features &= !CLOCKS,
            Hint::Estimate => self.features &= !LIST_COSTS,
            _ => {}
        }
        let has_goal = size != Tiny || hint != Hint::None || !self.dice.chance(8);
        let accepts_any_route = size == Tiny && self.dice.chance(10);
        Outline { family, size, hint, has_goal, has_trail, accepts_any_route }
    }

    fn features_of(&mut self, family: Family, size: Size) -> Features {
        if size == Size::Board {
            return GRID | WALKER | GLYPH_GRID | BOUNDED;
        }
        // How likely each is, in a flood, in a trail and otherwise.
        let odds = [
            (CLOCKS, [70, 35, 55]),
            (VARIABLES, [35, 10, 70]),
            (COLLECTIONS, [15, 15, 55]),
            (LOOPS, [20, 15, 50]),
            (TEXT, [10, 5, 25]),
            (FUNCTIONS, [20, 15, 40]),
            (DURATIONS, [0, 25, 35]),
            (COSTS, [5, 20, 35]),
            (JUMPS, [0, 10, 35]),
            (LARGE_NUMBERS, [2, 2, 5]),
            (FAULTS, [4, 4, 8]),
            (BOUNDED, [35, 45, 40]),
            (TORUS, [15, 10, 15]),
            (LAYERS, [5, 5, 8]),
            (INPUT, [25, 20, 35]),
            (ORDERED, [60, 70, 70]),
        ];
        let mut features = ALWAYS;
        for (feature, percents) in odds {
            if self.dice.chance(percents[(family as usize).min(2)]) {
                features |= feature;
            }
        }
        if family == Family::Gridless {
            return features & !(TORUS | LAYERS) | VARIABLES | ORDERED;
        }
        features |= GRID | WALKER | self.dice.pick(&[GLYPH_GRID, GLYPH_GRID, NUMBER_GRID]);
        if size != Size::Tiny {
            let too_slow = if size == Size::Huge { COLLECTIONS | LOOPS | FUNCTIONS | LAYERS } else { ALWAYS };
            return features & !(ORDERED | FAULTS | LARGE_NUMBERS | too_slow) | INPUT;
        }
        if self.dice.chance(8) {
            features = features & !(GLYPH_GRID | NUMBER_GRID) | ORDERED;
        }
        if features & (INPUT | LAYERS) == INPUT && family == Family::General && self.dice.chance(50) {
            features |= RECORDS | COLLECTIONS | TEXT | ORDERED;
        }
        if features & COSTS != 0 && self.dice.chance(25) {
            features ^= COSTS | LIST_COSTS;
        }
        features | SMALL
    }
}

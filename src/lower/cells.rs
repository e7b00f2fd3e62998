//! Cells: their words, their numbers on a grid, and bits for sets of them.

use super::Lowering;
use super::code::Width;
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::symbol::{Data, Sym};

/// A cell's number on a grid. It is 0 for a cell that is off it, so that a look-up is safe either way.
#[derive(Clone, Copy)]
pub struct Located {
    pub is_inside: Num,
    pub index: Num,
}

impl Lowering<'_, '_> {
    /// The axes along which cells can differ.
    pub(super) fn axes(&self) -> std::ops::Range<usize> {
        usize::from(!self.geometry.is_layered)..3
    }

    /// Drops the layer of a flat grid, and notes that the cell is on the grid if it is.
    pub(super) fn tagged(&mut self, mut cell: [Num; 3], is_on_grid: bool) -> [Num; 3] {
        if !self.geometry.is_layered {
            cell[0] = 0.into();
        }
        if is_on_grid {
            for axis in self.axes() {
                cell[axis] = self.tagged_along(cell[axis], axis);
            }
        }
        cell
    }

    /// Notes that a coordinate is one of the grid's.
    pub(super) fn tagged_along(&mut self, coordinate: Num, axis: usize) -> Num {
        let bounds = Interval::new(0, (self.sides()[axis].bounds.high - 1).max(0));
        Num { axis: Some(axis as u8), ..coordinate.within(bounds) }
    }

    /// Notes the coordinates of a cell that the branches so far have shown to be the grid's.
    pub(super) fn tagged_as_tested(&mut self, mut sym: Sym) -> Sym {
        let Data::Cell(cell) = &mut sym.data else { return sym };
        let mark = self.code.mark();
        for axis in self.axes() {
            if self.is_inside(cell[axis], axis).known() == Some(1) {
                cell[axis] = self.tagged_along(cell[axis], axis);
            }
        }
        self.code.cut_back(mark);
        sym
    }

    pub(super) fn is_surely_on_grid(&mut self, cell: &[Num; 3]) -> bool {
        self.axes().all(|axis| self.is_surely_inside(cell[axis], axis))
    }

    pub(super) fn is_surely_inside(&mut self, coordinate: Num, axis: usize) -> bool {
        let Interval { low, high } = coordinate.bounds;
        coordinate.axis == Some(axis as u8) || low >= 0 && high < self.sides()[axis].bounds.low
    }

    pub(super) fn is_inside(&mut self, coordinate: Num, axis: usize) -> Num {
        let side = self.sides()[axis];
        if self.is_surely_inside(coordinate, axis) { Num::TRUE } else { self.code.is_index(coordinate, side) }
    }

    pub(super) fn locate(&mut self, cell: [Num; 3]) -> Located {
        let mut is_inside = Num::TRUE;
        for axis in self.axes() {
            let is_this_inside = self.is_inside(cell[axis], axis);
            is_inside = self.code.and(is_inside, is_this_inside);
        }
        let sides = self.sides();
        self.located(cell, sides, is_inside)
    }

    /// In a box that need not be the grid.
    pub(super) fn locate_in(&mut self, cell: [Num; 3], sides: [Num; 3]) -> Located {
        let mut is_inside = Num::TRUE;
        for axis in 0..3 {
            let is_this_inside = self.code.is_index(cell[axis], sides[axis]);
            is_inside = self.code.and(is_inside, is_this_inside);
        }
        self.located(cell, sides, is_inside)
    }

    fn located(&mut self, cell: [Num; 3], sides: [Num; 3], is_inside: Num) -> Located {
        let index = self.unchecked_index(cell, sides);
        Located { is_inside, index: self.code.select(is_inside, index, 0.into()).within(Interval::SIZES) }
    }

    /// It means nothing for a cell outside the box.
    pub(super) fn unchecked_index(&mut self, cell: [Num; 3], sides: [Num; 3]) -> Num {
        // Neighbours differ only in their constants, so they share the first of these.
        let base = self.linear(cell.map(Num::base), sides);
        let offset = self.linear(cell.map(|coordinate| coordinate.offset.into()), sides);
        self.code.add(base, offset)
    }

    fn linear(&mut self, [layer, row, col]: [Num; 3], [_, rows, cols]: [Num; 3]) -> Num {
        let before = self.code.mul(layer, rows);
        let line = self.code.add(before, row);
        let before = self.code.mul(line, cols);
        self.code.add(before, col)
    }

    pub(super) fn grid_size(&mut self) -> Num {
        let [layers, rows, cols] = self.sides();
        let lines = self.code.mul(layers, rows);
        self.code.mul(lines, cols).within(Interval::SIZES)
    }

    /// How many words a set of cells has.
    pub(super) fn grid_words(&mut self) -> Num {
        let size = self.grid_size();
        let rounded_up = self.code.add(size, 63.into());
        self.code.shift_right(rounded_up, 6.into())
    }

    /// The cell with this number in a box.
    pub(super) fn cell_at(&mut self, index: Num, [_, rows, cols]: [Num; 3]) -> [Num; 3] {
        let (line, col) = (self.quotient(index, cols), self.remainder(index, cols));
        if self.geometry.is_layered {
            [self.quotient(line, rows), self.remainder(line, rows), col]
        } else {
            [0.into(), line, col]
        }
    }

    /// The cell's image on a torus.
    pub(super) fn wrapped(&mut self, mut cell: [Num; 3]) -> [Num; 3] {
        let sides = self.sides();
        for axis in self.axes() {
            let (coordinate, side) = (cell[axis], sides[axis]);
            if self.is_surely_inside(coordinate, axis) {
                continue;
            }
            // One more turn makes the usual step off the first row or column a small number, which divides faster.
            let turned = self.code.checked(super::code::Binary::Add, coordinate, side, self.bail);
            cell[axis] = self.remainder(turned, side);
        }
        self.tagged(cell, true)
    }

    pub(super) fn cell_word(&mut self, cell: [Num; 3]) -> Num {
        let mut word = Num::constant(0);
        for axis in self.axes() {
            let coordinate = self.confined(cell[axis], self.geometry.coordinates());
            let higher = self.code.shift_left(word, self.geometry.bits().into());
            word = self.code.add(higher, coordinate);
        }
        word
    }

    pub(super) fn word_cell(&mut self, mut word: Num, coordinates: Interval, is_on_grid: bool) -> [Num; 3] {
        let (bits, mut cell) = (self.geometry.bits(), [Num::constant(0); 3]);
        for axis in self.axes().rev() {
            let lowest = if axis == self.axes().start {
                word
            } else if coordinates.low >= 0 || is_on_grid {
                self.code.and(word, ((1 << bits) - 1).into())
            } else {
                let topmost = self.code.shift_left(Num { bounds: Interval::ALL, ..word }, (64 - bits).into());
                self.code.shift_right_signed(topmost, 64 - bits)
            };
            cell[axis] = lowest.within(coordinates);
            let higher = if coordinates.low >= 0 || is_on_grid { word } else { self.code.sub(word, lowest) };
            word = self.code.shift_right_signed(higher, bits);
        }
        self.tagged(cell, is_on_grid)
    }

    pub(super) fn bit(&mut self, words: Num, index: Num, memory: Memory) -> Num {
        let place = self.code.shift_right(index, 6.into());
        let word = self.code.load(words, place, Width::Word, memory, Interval::ALL);
        let shifted = self.code.shift_right(word, index);
        self.code.and(shifted, 1.into())
    }

    /// Gives the bit the value 0 or 1, where `condition` holds.
    pub(super) fn set_bit(&mut self, words: Num, index: Num, value: bool, condition: Num) {
        let place = self.code.shift_right(index, 6.into());
        let word = self.code.load(words, place, Width::Word, Memory::Mutable, Interval::ALL);
        let changed = self.with_bit(word, index, value, condition);
        self.code.store(words, place, Width::Word, changed);
    }

    pub(super) fn with_bit(&mut self, word: Num, index: Num, value: bool, condition: Num) -> Num {
        let bit = self.code.shift_left(condition, index);
        if value {
            return self.code.or(word, bit);
        }
        let others = self.code.xor(bit, (-1).into());
        self.code.and(word, others)
    }
}

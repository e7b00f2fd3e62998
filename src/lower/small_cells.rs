//! Sets of cells on a grid that fits one word. They stay in registers, and their algebra takes no call.

use super::Lowering;
use super::interval::Interval;
use super::numbers::Num;
use super::repr::Form;
use super::symbol::{Data, Sym};
use crate::ir::Op;
use crate::value::{Scalar, Shape};

pub fn fits_a_word(shape: Shape) -> bool {
    (1..=64).contains(&shape.size())
}

fn lowest_bits(count: usize) -> i64 {
    u64::MAX.unbounded_shr(64 - count as u32) as i64
}

impl Lowering<'_, '_> {
    fn is_grid_small(&mut self) -> bool {
        self.assumed(|case| fits_a_word(case.shape).into()) == 1
    }

    /// As `small_cells`, where that does not tie the routine to grids of some size.
    pub(super) fn surely_small_cells(&mut self, set: &Sym) -> Option<Num> {
        let is_size_known = self.grid_size().known().is_some();
        if is_size_known || matches!(set.data, Data::Bits(_)) { self.small_cells(set) } else { None }
    }

    /// The bits of a set that is not `none`, if it is held as bits on such a grid.
    pub(super) fn small_cells(&mut self, set: &Sym) -> Option<Num> {
        if let Data::Bits(bits) = set.data {
            return Some(bits);
        }
        let is_held_as_bits = self.repr_of(set).form == Form::Cells && set.is_none == Num::FALSE;
        if !is_held_as_bits || !self.is_grid_small() {
            return None;
        }
        let object = self.object(set)?;
        Some(self.header(&object, 0, Interval::ALL))
    }

    /// The set of these, if they are surely cells of such a grid.
    pub(super) fn small_set_of(&mut self, members: &[Sym]) -> Option<Sym> {
        let mut cells = Vec::new();
        for member in members {
            let (&Data::Cell(cell), Some(0)) = (&member.data, member.is_none.known()) else { return None };
            cells.push(Some(cell).filter(|cell| self.is_surely_on_grid(cell))?);
        }
        if cells.is_empty() || !self.is_grid_small() {
            return None;
        }
        let bits = cells.into_iter().fold(Num::FALSE, |bits, cell| {
            let index = self.locate(cell).index;
            self.with_bit(bits, index, true, Num::TRUE)
        });
        Some(Data::Bits(bits).into())
    }

    /// `Union`, `Intersect` or `Difference`.
    pub(super) fn combined_small(&mut self, op: Op, a: &Sym, b: &Sym) -> Option<Sym> {
        let (a, b) = (self.small_cells(a)?, self.small_cells(b)?);
        let bits = match op {
            Op::Union => self.code.or(a, b),
            Op::Intersect => self.code.and(a, b),
            _ => {
                let others = self.code.xor(b, (-1).into());
                self.code.and(a, others)
            }
        };
        Some(Data::Bits(bits).into())
    }

    pub(super) fn shifted_small(&mut self, set: &Sym, steps: [Num; 3]) -> Option<Sym> {
        let bits = self.small_cells(set)?;
        if !self.program.wraps() && !self.geometry.is_layered {
            return Some(self.shifted_at_once(bits, steps));
        }
        let moved = self.accumulate(Sym::int(0.into()), |this, slot| {
            this.each_cell_of(std::ptr::null(), 1.into(), &mut |_, _| bits, &mut |this, member| {
                let cell = this.moved(member, steps);
                let located = this.locate(cell);
                let so_far = this.with_bit(this.read_number_in(slot), located.index, true, located.is_inside);
                this.frame.insert(slot, Sym::int(so_far));
            });
        });
        Some(Data::Bits(self.scalar(moved, Scalar::Int)).into())
    }

    fn shifted_at_once(&mut self, bits: Num, [_, down, right]: [Num; 3]) -> Sym {
        let [_, rows, cols] = self.sides();
        let [whole_grid, whole_row, first_column] = self.small_masks();
        // The columns from which the shift stays on the grid.
        let left = self.code.sub(0.into(), right);
        let [lost_at_the_end, lost_at_the_start] = [right, left].map(|steps| self.code.max(steps, 0.into()));
        let kept_start = self.code.shift_right(whole_row, lost_at_the_end);
        let kept_end = self.code.shift_left(whole_row, lost_at_the_start);
        let kept_in_a_row = self.code.and(kept_start, kept_end);
        let kept = self.code.mul(kept_in_a_row, first_column);
        let staying = self.code.and(bits, kept);

        let rows_on = self.code.mul(down, cols);
        let on = self.code.add(rows_on, right);
        let back = self.code.sub(0.into(), on);
        let (later, earlier) = (self.code.shift_left(staying, on), self.code.shift_right(staying, back));
        let goes_back = self.code.lt(on, 0.into());
        let moved = self.code.select(goes_back, earlier, later);

        let [is_short_down, is_short_across] = [(down, rows), (right, cols)].map(|(steps, side)| {
            let length = self.absolute(steps);
            self.code.lt(length, side)
        });
        let is_short = self.code.and(is_short_down, is_short_across);
        let allowed = self.code.select(is_short, whole_grid, 0.into());
        Data::Bits(self.code.and(moved, allowed)).into()
    }

    /// The bits of the whole grid, of its first row and of its first column.
    fn small_masks(&mut self) -> [Num; 3] {
        if let Some(masks) = self.small_masks {
            return masks;
        }
        let masks: [fn(Shape) -> i64; 3] = [
            |shape| lowest_bits(shape.size()),
            |shape| lowest_bits(shape.cols as usize),
            |shape| (0..shape.rows).fold(0, |bits, row| bits | 1 << (row * shape.cols)),
        ];
        let masks = masks.map(|of| self.word_of_case(move |case| fits_a_word(case.shape).then(|| of(case.shape))));
        *self.small_masks.insert(masks)
    }
}

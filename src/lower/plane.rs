//! A condition on the walker's cell and the time, for a whole set of cells.

use super::Lowering;
use super::flow::Slot;
use super::interval::Interval;
use super::numbers::Memory;
use super::repr::Form;
use super::routine::{Exit, slot};
use super::symbol::Object;
use crate::ir::Expr;

impl<'p> Lowering<'_, 'p> {
    /// `STATES` has the cells to test, and `OUT_STATES` gains the cells on which it holds.
    pub(super) fn plane(&mut self, condition: &'p Expr) {
        let [tested, held] =
            [slot::STATES, slot::OUT_STATES].map(|slot| self.read_slot(slot, Memory::Header, Interval::ALL));
        self.read_clocks(condition);
        let tested = Object { address: tested, form: Form::Cells.into(), is_constant: true };
        self.each_in_object(&tested, std::ptr::from_ref(condition).wrapping_byte_add(4), &mut |this, pos| {
            this.with_temporaries(|this| {
                this.frame.insert(Slot::Pos, pos.clone());
                let holds = this.truth(condition);
                this.frame.remove(&Slot::Pos);
                let cell = this.cell(pos);
                let index = this.locate(cell).index;
                this.set_bit(held, index, true, holds);
                true
            });
        });
        self.exit(Exit::Done);
        self.code.place(self.bail);
        self.exit(Exit::Bailed);
    }
}

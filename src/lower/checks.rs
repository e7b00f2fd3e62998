//! The checks that may refuse a move. Which do is hard to foresee, so the last few are made with no branch.

use super::Lowering;
use super::code::Inst;
use super::numbers::Num;
use crate::ir::{Expr, Kind, Op};
use crate::value::{Set, Value};

/// A check is made with no branch if at most this many instructions follow it.
const MOST_AFTER_A_CHECK: usize = 40;
const CELLS_PER_MEMBER_IF_FEW: usize = 3;

/// One that every path so far has made.
#[derive(Clone, Copy)]
pub struct Check {
    /// Of its branch.
    pub position: usize,
    pub holds: Num,
}

impl Lowering<'_, '_> {
    /// Whether the last tests of an edge are to be branches after all.
    pub(super) fn prefers_branches(&mut self) -> bool {
        let is_thin = self.inputs.specialisation.is_thin;
        self.could_branch |= self.is_whole_search && !is_thin;
        self.is_whole_search && is_thin
    }

    /// Whether it asks for a cell of a set that has few. A branch on that is easily foreseen, and spares what follows.
    pub(super) fn seldom_holds(&self, condition: &Expr) -> bool {
        let Some((Op::In, [_, Expr { kind: Kind::Const(id), .. }, ..])) = condition.op() else { return false };
        let set = self.case.instance.available(*id).and_then(Value::set);
        matches!(set, Some(Set::Cells(cells)) if cells.len() * CELLS_PER_MEMBER_IF_FEW <= cells.shape().size())
    }

    /// The checks so far will not be taken back.
    pub(super) fn keep_branches(&mut self) {
        self.attempt.iter_mut().for_each(|attempt| attempt.checks.clear());
    }

    /// Takes back the branches of the last checks, if what follows them is short and safe. Returns whether all held.
    pub(super) fn checks_without_branches(&mut self) -> Num {
        let Some(attempt) = &mut self.attempt else { return Num::TRUE };
        let is_harmless = |inst: &Inst| {
            !matches!(inst, Inst::Call(..)) && inst.target() != Some(self.bail) && inst.target() != Some(self.tired)
        };
        let is_short = |check: &Check| {
            let after = self.code.since(check.position + 1);
            let length =
                after.iter().filter(|inst| !matches!(inst, Inst::Nothing | Inst::Set(..) | Inst::Place(_))).count();
            length <= MOST_AFTER_A_CHECK && after.iter().all(is_harmless)
        };
        let kept = attempt.checks.iter().rposition(|check| !is_short(check)).map_or(0, |last| last + 1);
        let taken_back = attempt.checks.split_off(kept);
        taken_back.into_iter().fold(Num::TRUE, |all_hold, check| {
            self.code.replace(check.position, Inst::Nothing);
            self.code.and(all_hold, check.holds)
        })
    }
}

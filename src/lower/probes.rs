//! What is evaluated on a state: the goal, the estimate, and the author's other hints.

use super::code::Width;
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::routine::slot;
use super::symbol::{Data, Sym};
use super::unpack::Traversal;
use super::{Lowering, Probe};
use crate::ir::{Clock, Expr};
use crate::value::Scalar;

/// Tells expressions apart, so that a routine is used only for the question that it was compiled for.
pub fn identity(expr: Option<&Expr>) -> i64 {
    expr.map_or(0, |expr| std::ptr::from_ref(expr) as i64)
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn probe(&mut self, probe: Probe) {
        self.each_state(Traversal::default(), |this| {
            let number = match probe {
                Probe::Goal => this.is_goal(),
                Probe::Estimate => this.estimate(),
                Probe::GoalKey => this.goal_key(),
                Probe::Subject => this.subject(),
            };
            let out = this.read_slot(slot::OUT_COSTS, Memory::Header, Interval::ALL);
            let place = this.place_of_origin();
            this.code.store(out, place, Width::Word, number);
        });
    }

    /// Whether all of the conditions are as `wanted`. It stops at the first that is not.
    pub(super) fn are_all(&mut self, wanted: bool, conditions: &[&'p Expr]) -> Num {
        let Some((first, rest)) = conditions.split_first() else { return Num::TRUE };
        let holds = self.truth(first);
        let is_as_wanted = if wanted { holds } else { self.code.not(holds) };
        self.and_then(is_as_wanted, std::ptr::from_ref(*first).wrapping_byte_add(2), &mut |this| {
            this.are_all(wanted, rest)
        })
    }

    fn and_then(&mut self, first: Num, site: super::Site, second: &mut dyn FnMut(&mut Self) -> Num) -> Num {
        let both =
            self.choose(site, first, &mut |this, holds| Sym::truth(if holds { second(this) } else { Num::FALSE }));
        self.scalar(both, Scalar::Bool)
    }

    pub(super) fn is_goal(&mut self) -> Num {
        self.assumed_of_search(|search| identity(search.query.goal));
        let Some(query) = self.case.search.map(|search| search.query).filter(|query| query.goal.is_some()) else {
            return Num::FALSE;
        };
        let mut is_in_time = Num::TRUE;
        if self.outline.is_arrival_exact {
            let arrival = self.given_of_search(|search| search.query.exactly_at.unwrap_or(0));
            is_in_time = self.code.eq(self.clocks[Clock::Time as usize], arrival);
        }
        let conditions: Vec<&Expr> = query.goal_conditions().collect();
        self.and_then(is_in_time, std::ptr::null(), &mut |this| this.are_all(true, &conditions))
    }

    fn estimate(&mut self) -> Num {
        self.assumed_of_search(|search| identity(search.model.estimate(search.query.instance.program)));
        let estimate = self.case.search.and_then(|search| search.model.estimate(self.program));
        estimate.map_or(0.into(), |estimate| self.int(estimate))
    }

    fn subject(&mut self) -> Num {
        let Some(subject) = self.case.search.and_then(|search| search.query.question.subject.as_ref()) else {
            return 0.into();
        };
        let value = self.value(subject);
        match self.unboxed(value, &subject.ty) {
            Sym { is_none, data: Data::Scalar(_, number) } => self.code.select(is_none, i64::MIN.into(), number),
            _ => i64::MIN.into(),
        }
    }

    /// As `Layout::key_number` has it, with the least number for a value that has none.
    fn goal_key(&mut self) -> Num {
        self.assumed_of_search(|search| identity(search.query.question.goal_key.as_ref()));
        let Some(key) = self.case.search.and_then(|search| search.query.question.goal_key.as_ref()) else {
            return 0.into();
        };
        let value = self.value(key);
        let value = self.unboxed(value, &key.ty);
        let number = match value.data {
            Data::Scalar(_, number) => number,
            Data::Cell(cell) => {
                let located = self.locate(cell);
                self.code.select(located.is_inside, located.index, i64::MIN.into())
            }
            Data::Object(_) if key.ty == crate::ir::Type::Any => {
                self.give_up();
                0.into()
            }
            _ => i64::MIN.into(),
        };
        self.code.select(value.is_none, i64::MIN.into(), number)
    }
}

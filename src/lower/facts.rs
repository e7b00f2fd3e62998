//! What a branch tells about the numbers that it tested, which spares the code behind it from testing them again.

use super::builder::Builder;
use super::code::{Binary, Inst, Label, Operand, Operation, Reg};
use super::interval::Interval;
use super::numbers::Num;

impl Builder {
    /// Jumps if `condition` is as `when` says.
    pub fn branch(&mut self, condition: Num, when: bool, label: Label) {
        let Some((reg, sense)) = self.undecided(condition, when, label) else { return };
        let is_truth = Interval::TRUTH.covers(condition.bounds);
        let value_if = |holds: bool| (is_truth || !holds).then_some(i64::from(holds));
        self.push_knowing(Inst::Branch(Operand::Reg(reg), sense, label), value_if(sense).map(|value| (reg, value)));
        if let Some(value) = value_if(!sense) {
            self.learn(reg, Interval::exactly(value));
        }
    }

    /// As `branch`, for one that may be taken out again, so that no code relies on it. Gives its position, if it is needed.
    pub fn revocable_branch(&mut self, condition: Num, when: bool, label: Label) -> Option<usize> {
        let (reg, sense) = self.undecided(condition, when, label)?;
        self.push(Inst::Branch(Operand::Reg(reg), sense, label));
        Some(self.len() - 1)
    }

    /// The register to branch on and when to, or `None` if the outcome is known and has been seen to.
    fn undecided(&mut self, condition: Num, when: bool, label: Label) -> Option<(Reg, bool)> {
        let condition = self.narrowed(condition);
        match self.operand(condition) {
            Operand::Number(known) => {
                if (known != 0) == when {
                    self.jump(label);
                }
                None
            }
            Operand::Reg(reg) => match self.definition(reg) {
                Some(Operation::Binary(Binary::Xor, Operand::Reg(inner), Operand::Number(1)))
                    if Interval::TRUTH.covers(condition.bounds) =>
                {
                    Some((inner, !when))
                }
                _ => Some((reg, when)),
            },
        }
    }

    /// The same number, with the bounds that it has here.
    pub fn narrowed(&self, number: Num) -> Num {
        if let Some(Operation::Select(Operand::Reg(condition), then, otherwise)) =
            number.reg.and_then(|reg| self.definition(reg))
            && let Some(holds) = self.narrowed(Num::of(condition, Interval::ALL)).known()
        {
            return match if holds != 0 { then } else { otherwise } {
                Operand::Reg(reg) => Num { reg: Some(reg), ..number },
                Operand::Number(constant) => Num { axis: number.axis, ..constant.wrapping_add(number.offset).into() },
            };
        }
        let fact = number.reg.and_then(|reg| self.fact(reg).or_else(|| self.fact_by_opposite(reg)));
        fact.and_then(|bounds| bounds.plus(Interval::exactly(number.offset))).map_or(number, |it| number.within(it))
    }

    fn fact_by_opposite(&self, comparison: Reg) -> Option<Interval> {
        let opposite = self.result_of(self.definition(comparison)?.opposite()?)?;
        Interval::exactly(1).minus(self.fact(opposite)?)
    }

    /// Notes the bounds that a register has from here on, and what follows for those that it was made from.
    pub fn learn(&mut self, reg: Reg, bounds: Interval) {
        let before = self.fact(reg).unwrap_or(Interval::ALL);
        let Some(bounds) = before.meet(bounds).filter(|&both| both != before) else { return };
        self.add_fact(reg, bounds);
        let Some(operation @ Operation::Binary(op, a, b)) = self.definition(reg) else { return };
        match (op, (bounds.low == bounds.high).then_some(bounds.low), b) {
            (Binary::Add, _, Operand::Number(added)) => self.learn_of(a, bounds.minus(Interval::exactly(added))),
            (Binary::Xor, Some(value), Operand::Number(mask)) => {
                self.learn_of(a, Some(Interval::exactly(value ^ mask)))
            }
            (Binary::Or, Some(0), _) => [a, b].into_iter().for_each(|side| self.learn_of(side, Some(bounds))),
            (Binary::And, Some(1), _) => [a, b].into_iter().for_each(|side| self.learn_is_not_zero(side)),
            (_, Some(1), _) => self.learn_that(operation),
            (_, Some(0), _) => operation.opposite().into_iter().for_each(|opposite| self.learn_that(opposite)),
            _ => {}
        }
    }

    fn learn_of(&mut self, operand: Operand, bounds: Option<Interval>) {
        if let (Operand::Reg(reg), Some(bounds)) = (operand, bounds) {
            self.learn(reg, bounds);
        }
    }

    fn learn_is_not_zero(&mut self, operand: Operand) {
        if matches!(operand, Operand::Reg(reg) if self.is_truth(reg)) {
            self.learn_of(operand, Some(Interval::exactly(1)));
        }
    }

    fn learn_that(&mut self, comparison: Operation) {
        let Operation::Binary(op, a, b) = comparison else { return };
        let up_to = |high: Option<i64>| high.map(|high| Interval::new(i64::MIN, high));
        let from = |low: Option<i64>| low.map(|low| Interval::new(low, i64::MAX));
        match (op, a, b) {
            (Binary::Eq, _, Operand::Number(value)) => self.learn_of(a, Some(Interval::exactly(value))),
            (Binary::Ne, _, Operand::Number(0)) => self.learn_is_not_zero(a),
            (Binary::Lt, _, Operand::Number(limit)) => self.learn_of(a, up_to(limit.checked_sub(1))),
            (Binary::Le, _, Operand::Number(limit)) => self.learn_of(a, up_to(Some(limit))),
            (Binary::Lt, Operand::Number(limit), _) => self.learn_of(b, from(limit.checked_add(1))),
            (Binary::Le, Operand::Number(limit), _) => self.learn_of(b, from(Some(limit))),
            (Binary::Below, _, Operand::Number(count @ 1..)) => self.learn_of(a, Some(Interval::new(0, count - 1))),
            _ => {}
        }
    }
}

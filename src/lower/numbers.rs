//! Arithmetic on numbers with known bounds. Constants are folded, and a test is made only where the bounds need it.

use super::builder::{Builder, Level};
use super::code::{Address, Binary, Inst, Label, Operand, Operation, Reg, Unary, Var, Width};
use super::interval::Interval;

/// A register plus a constant, or just the constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Num {
    pub reg: Option<Reg>,
    pub offset: i64,
    pub bounds: Interval,
    /// It is known to be a coordinate of the grid, along this axis.
    pub axis: Option<u8>,
}

/// Whether what a load reads can change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    /// It cannot, and may be read wherever its address is known.
    Header,
    Constant,
    Mutable,
}

impl Num {
    pub const FALSE: Num = Num::constant(0);
    pub const TRUE: Num = Num::constant(1);

    pub const fn constant(number: i64) -> Num {
        Num { reg: None, offset: number, bounds: Interval::exactly(number), axis: None }
    }

    pub fn of(reg: Reg, bounds: Interval) -> Num {
        Num { reg: Some(reg), offset: 0, bounds: Interval::ALL, axis: None }.within(bounds)
    }

    pub fn known(self) -> Option<i64> {
        self.reg.is_none().then_some(self.offset)
    }

    pub fn is_same(self, other: Num) -> bool {
        (self.reg, self.offset) == (other.reg, other.offset)
    }

    /// The same number, now known to lie within these bounds too. If it cannot, the code is never reached.
    pub fn within(self, bounds: Interval) -> Num {
        match self.bounds.meet(bounds) {
            Some(both) if both.low < both.high => Num { bounds: both, ..self },
            both => Num { axis: self.axis, ..Num::constant(both.unwrap_or(bounds).low) },
        }
    }

    /// Without the constant that is added.
    pub fn base(self) -> Num {
        self.reg.map_or(Num::constant(0), |reg| Num::of(reg, Interval::ALL))
    }
}

impl From<i64> for Num {
    fn from(number: i64) -> Self {
        Num::constant(number)
    }
}

fn sum(reg: Option<Reg>, offset: i64, bounds: Option<Interval>) -> Num {
    match reg {
        Some(_) => Num { reg, offset, bounds: Interval::ALL, axis: None }.within(bounds.unwrap_or(Interval::ALL)),
        None => Num::constant(offset),
    }
}

impl Builder {
    pub fn operand(&mut self, number: Num) -> Operand {
        match (number.reg, number.offset) {
            (None, constant) => Operand::Number(constant),
            (Some(reg), 0) => Operand::Reg(reg),
            (Some(reg), offset) => Operand::Reg(self.binary(Binary::Add, Operand::Reg(reg), Operand::Number(offset))),
        }
    }

    pub fn raw(&mut self, op: Binary, a: Num, b: Num, bounds: Interval) -> Num {
        let (a, b) = (self.operand(a), self.operand(b));
        let result = self.binary(op, a, b);
        self.narrowed(Num::of(result, bounds))
    }

    /// Whether it is the same throughout the routine.
    pub fn is_invariant(&self, number: Num) -> bool {
        number.reg.is_none_or(|reg| self.level(Operand::Reg(reg)) == Level::Routine)
    }

    /// The register that was split into these two, as a cell's number is into a row and a column.
    fn whole_of(&self, part: Reg, rest: Reg) -> Option<Reg> {
        let Operation::Binary(op, Operand::Reg(whole), taken) = self.definition(rest)? else { return None };
        let own = match (op, taken) {
            (Binary::Sub, Operand::Reg(taken)) => taken,
            (Binary::And, Operand::Number(mask @ 1..)) if mask & mask.wrapping_add(1) == 0 => {
                let bits = Operand::Number(mask.count_ones().into());
                let upper = self.result_of(Operation::Binary(Binary::ShiftRightSigned, Operand::Reg(whole), bits))?;
                self.result_of(Operation::Binary(Binary::ShiftLeft, Operand::Reg(upper), bits))?
            }
            _ => return None,
        };
        (self.name(own) == self.name(part)).then_some(whole)
    }

    // These three wrap.

    pub fn add(&mut self, a: Num, b: Num) -> Num {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        if b.known() == Some(0) {
            return a;
        }
        let reg = match (a.reg, b.reg) {
            (Some(a), Some(b)) if let Some(whole) = self.whole_of(a, b).or(self.whole_of(b, a)) => Some(whole),
            (Some(a), Some(b)) => Some(self.binary(Binary::Add, Operand::Reg(a), Operand::Reg(b))),
            (a, b) => a.or(b),
        };
        sum(reg, a.offset.wrapping_add(b.offset), a.bounds.plus(b.bounds))
    }

    pub fn sub(&mut self, a: Num, b: Num) -> Num {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        if b.known() == Some(0) {
            return a;
        }
        let reg = match (a.reg, b.reg) {
            (a, b) if a == b => None,
            (a, None) => a,
            (a, Some(b)) => Some(self.binary(Binary::Sub, a.map_or(Operand::Number(0), Operand::Reg), Operand::Reg(b))),
        };
        sum(reg, a.offset.wrapping_sub(b.offset), a.bounds.minus(b.bounds))
    }

    pub fn mul(&mut self, a: Num, b: Num) -> Num {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        let bounds = a.bounds.times(b.bounds);
        let (number, factor) = match (a.known(), b.known()) {
            (_, Some(factor)) => (a, factor),
            (Some(factor), _) => (b, factor),
            _ => return self.raw(Binary::Mul, a, b, bounds.unwrap_or(Interval::ALL)),
        };
        let reg = match number.reg.map(Operand::Reg) {
            _ if factor == 1 => return number,
            None => None,
            Some(_) if factor == 0 => None,
            Some(reg) if factor == -1 => Some(self.binary(Binary::Sub, Operand::Number(0), reg)),
            Some(reg) if factor.count_ones() == 1 => {
                Some(self.binary(Binary::ShiftLeft, reg, Operand::Number(factor.trailing_zeros().into())))
            }
            Some(reg) => Some(self.binary(Binary::Mul, reg, Operand::Number(factor))),
        };
        sum(reg, number.offset.wrapping_mul(factor), bounds)
    }

    /// `Add`, `Sub` or `Mul`, with a jump to `overflow` if the result does not fit.
    pub fn checked(&mut self, op: Binary, a: Num, b: Num, overflow: Label) -> Num {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        match op {
            Binary::Add if a.bounds.plus(b.bounds).is_some() => return self.add(a, b),
            Binary::Sub if a.bounds.minus(b.bounds).is_some() => return self.sub(a, b),
            Binary::Mul if a.bounds.times(b.bounds).is_some() => return self.mul(a, b),
            _ => {}
        }
        let is_natural = op != Binary::Sub && a.bounds.low >= 0 && b.bounds.low >= 0;
        let (a, b) = (self.operand(a), self.operand(b));
        let result = self.reg();
        self.push(Inst::Checked(result, op, a, b, overflow));
        Num::of(result, if is_natural { Interval::new(0, i64::MAX) } else { Interval::ALL })
    }

    pub fn and(&mut self, a: Num, b: Num) -> Num {
        let is_kept_by = |number: Num, mask: i64| {
            mask == -1 || number.bounds.low >= 0 && mask & mask.wrapping_add(1) == 0 && number.bounds.high <= mask
        };
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        match (a.known(), b.known()) {
            (Some(a), Some(b)) => Num::constant(a & b),
            (_, Some(mask @ 1..)) if a.reg.is_some_and(|reg| mask >> self.zeros(reg) == 0) => (a.offset & mask).into(),
            (Some(0), _) | (_, Some(0)) => Num::FALSE,
            (Some(mask), _) if is_kept_by(b, mask) => b,
            (_, Some(mask)) if is_kept_by(a, mask) => a,
            _ => {
                let highest = [a, b].iter().filter(|side| side.bounds.low >= 0).map(|side| side.bounds.high).min();
                self.raw(Binary::And, a, b, highest.map_or(Interval::ALL, |high| Interval::new(0, high)))
            }
        }
    }

    pub fn or(&mut self, a: Num, b: Num) -> Num {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        let are_truths = Interval::TRUTH.covers(a.bounds.hull(b.bounds));
        match (a.known(), b.known()) {
            (Some(a), Some(b)) => Num::constant(a | b),
            (Some(0), _) => b,
            (_, Some(0)) => a,
            (Some(_), _) | (_, Some(_)) if are_truths => Num::TRUE,
            _ => self.raw(Binary::Or, a, b, if are_truths { Interval::TRUTH } else { Interval::ALL }),
        }
    }

    pub fn xor(&mut self, a: Num, b: Num) -> Num {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        match (a.known(), b.known()) {
            (Some(a), Some(b)) => Num::constant(a ^ b),
            (Some(0), _) => b,
            (_, Some(0)) => a,
            _ => self.raw(Binary::Xor, a, b, Interval::ALL),
        }
    }

    /// The opposite of 0 or 1.
    pub fn not(&mut self, truth: Num) -> Num {
        let truth = self.narrowed(truth);
        let Operand::Reg(reg) = self.operand(truth) else { return Num::constant(1 - truth.offset) };
        let opposite = match self.definition(reg) {
            Some(Operation::Binary(Binary::Xor, Operand::Reg(inner), Operand::Number(1))) => inner,
            Some(operation) if let Some(opposite) = operation.opposite() => self.shared(opposite, true),
            _ => self.binary(Binary::Xor, Operand::Reg(reg), Operand::Number(1)),
        };
        Num::of(opposite, Interval::TRUTH)
    }

    pub fn shift_left(&mut self, number: Num, by: Num) -> Num {
        match by.known() {
            Some(by) => self.mul(number, Num::constant(1 << (by & 63))),
            None if number.known() == Some(0) => number,
            None => self.raw(Binary::ShiftLeft, number, by, Interval::ALL),
        }
    }

    /// Unsigned.
    pub fn shift_right(&mut self, number: Num, by: Num) -> Num {
        let Some(bits) = by.known().map(|by| by & 63) else {
            let bounds = if number.bounds.low >= 0 { Interval::new(0, number.bounds.high) } else { Interval::ALL };
            return self.raw(Binary::ShiftRight, number, by, bounds);
        };
        let shifted = |number: i64| (number as u64 >> bits) as i64;
        match number.known() {
            _ if bits == 0 => number,
            Some(number) => Num::constant(shifted(number)),
            None if number.bounds.low < 0 => self.raw(Binary::ShiftRight, number, by, Interval::new(0, shifted(-1))),
            None => self.shift_right_signed(number, bits),
        }
    }

    pub fn shift_right_signed(&mut self, number: Num, bits: i64) -> Num {
        let bounds = Interval::new(number.bounds.low >> bits, number.bounds.high >> bits);
        let may_wrap = number.bounds.minus(Interval::exactly(number.offset)).is_none();
        let zeros = number.reg.filter(|_| !may_wrap).map_or(0, |reg| self.zeros(reg));
        // A constant that falls on the register's zeros carries nothing, so neighbouring numbers share one shift.
        if zeros >= bits {
            let shifted = self.raw(Binary::ShiftRightSigned, number.base(), bits.into(), Interval::ALL);
            return self.add(shifted, (number.offset >> bits).into()).within(bounds);
        }
        let rounded = Num { offset: number.offset >> zeros << zeros, ..number };
        self.raw(Binary::ShiftRightSigned, rounded, bits.into(), bounds)
    }

    /// Zeros are counted only in a word that has a one.
    pub fn unary(&mut self, op: Unary, word: Num) -> Num {
        let word = self.operand(word);
        let high = if op == Unary::CountOnes { 64 } else { 63 };
        Num::of(self.shared(Operation::Unary(op, word), true), Interval::new(0, high))
    }

    pub fn eq(&mut self, a: Num, b: Num) -> Num {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        match a.bounds.meet(b.bounds) {
            None => Num::FALSE,
            _ if a.reg == b.reg => Num::constant((a.offset == b.offset).into()),
            _ if b.known() == Some(1) && Interval::TRUTH.covers(a.bounds) => a,
            _ if b.known() == Some(0) && Interval::TRUTH.covers(a.bounds) => self.not(a),
            _ if a.known().is_some() => self.eq(b, a),
            _ if let Some(Operation::Unary(Unary::CountOnes, Operand::Reg(word))) =
                a.reg.and_then(|reg| self.definition(reg))
                && b.known() == Some(a.offset) =>
            {
                self.eq(Num::of(word, Interval::ALL), 0.into())
            }
            _ => {
                let other = Num { offset: b.offset.wrapping_sub(a.offset), ..b };
                self.raw(Binary::Eq, a.base(), other, Interval::TRUTH)
            }
        }
    }

    pub fn ne(&mut self, a: Num, b: Num) -> Num {
        let is_equal = self.eq(a, b);
        self.not(is_equal)
    }

    pub fn lt(&mut self, a: Num, b: Num) -> Num {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        if a.bounds.high < b.bounds.low {
            Num::TRUE
        } else if a.bounds.low >= b.bounds.high || a.is_same(b) {
            Num::FALSE
        } else {
            self.raw(Binary::Lt, a, b, Interval::TRUTH)
        }
    }

    pub fn le(&mut self, a: Num, b: Num) -> Num {
        let is_greater = self.lt(b, a);
        self.not(is_greater)
    }

    /// Whether `0 <= index < count`. The count must not be negative.
    pub fn is_index(&mut self, index: Num, count: Num) -> Num {
        let index = self.narrowed(index);
        if index.bounds.high < 0 {
            Num::FALSE
        } else if index.bounds.low >= 0 {
            self.lt(index, count)
        } else {
            self.raw(Binary::Below, index, count, Interval::TRUTH)
        }
    }

    pub fn is_within(&mut self, number: Num, bounds: Interval) -> Num {
        let number = self.narrowed(number);
        if let Some(span) = bounds.size()
            && number.bounds.low < bounds.low
            && number.bounds.high > bounds.high
        {
            let distance = self.sub(number, bounds.low.into());
            return self.is_index(distance, span.into());
        }
        self.is_between(number, bounds.low.into(), bounds.high.into())
    }

    pub fn is_between(&mut self, number: Num, low: Num, high: Num) -> Num {
        let (is_above, is_below) = (self.le(low, number), self.le(number, high));
        let has_two_tests = is_above.known().is_none() && is_below.known().is_none();
        match high.bounds.minus(low.bounds).and_then(|span| span.plus(Interval::exactly(1))) {
            Some(count) if has_two_tests && count.low >= 0 => {
                let (distance, span) = (self.sub(number, low), self.sub(high, low));
                let count = self.add(span, 1.into());
                self.is_index(distance, count)
            }
            _ => self.and(is_above, is_below),
        }
    }

    pub fn select(&mut self, condition: Num, then: Num, otherwise: Num) -> Num {
        let bounds = then.bounds.hull(otherwise.bounds);
        let axis = if then.axis == otherwise.axis { then.axis } else { None };
        match self.narrowed(condition).known() {
            Some(0) => return otherwise,
            Some(_) => return then,
            None if then.is_same(otherwise) => return Num { bounds, axis, ..then },
            None => {}
        }
        if Interval::TRUTH.covers(bounds) && (then.known().is_some() || otherwise.known().is_some()) {
            let (is_then_known, known) = (then.known().is_some(), then.known().or(otherwise.known()));
            let other = if is_then_known { otherwise } else { then };
            // Either `condition or other`, or `condition and other`, with the condition perhaps turned round.
            let condition = if is_then_known == (known == Some(1)) { condition } else { self.not(condition) };
            return if known == Some(1) { self.or(condition, other) } else { self.and(condition, other) };
        }
        let operation = Operation::Select(self.operand(condition), self.operand(then), self.operand(otherwise));
        Num { axis, ..Num::of(self.shared(operation, true), bounds) }
    }

    pub fn min(&mut self, a: Num, b: Num) -> Num {
        let is_first = self.le(a, b);
        self.select(is_first, a, b).within(Interval::new(i64::MIN, a.bounds.high.min(b.bounds.high)))
    }

    pub fn max(&mut self, a: Num, b: Num) -> Num {
        let is_first = self.le(b, a);
        self.select(is_first, a, b).within(Interval::new(a.bounds.low.max(b.bounds.low), i64::MAX))
    }

    fn address(&mut self, base: Num, index: Num, width: Width) -> Address {
        let (base, index) = match i16::try_from(base.offset / width as i64) {
            Ok(items) if base.reg.is_some() && base.offset % width as i64 == 0 => {
                (base.base(), self.add(index, i64::from(items).into()))
            }
            _ => (base, index),
        };
        let base = self.operand(base);
        if let Some(offset) = i16::try_from(index.offset).ok().map(i32::from) {
            return Address { base, index: index.reg, offset, width };
        }
        let index = self.operand(index);
        let index = self.binary(Binary::Or, index, Operand::Number(0));
        Address { base, index: Some(index), offset: 0, width }
    }

    pub fn load(&mut self, base: Num, index: Num, width: Width, memory: Memory, bounds: Interval) -> Num {
        let load = Operation::Load(self.address(base, index, width));
        if memory != Memory::Mutable {
            return Num::of(self.shared(load, memory == Memory::Header), bounds);
        }
        let reg = self.reg();
        self.push(Inst::Compute(reg, load));
        Num::of(reg, bounds)
    }

    pub fn store(&mut self, base: Num, index: Num, width: Width, value: Num) {
        let (address, value) = (self.address(base, index, width), self.operand(value));
        self.push(Inst::Store(address, value));
    }

    /// The address of the word `index` of an array.
    pub fn word_address(&mut self, base: Num, index: Num) -> Num {
        let bytes = self.mul(index, 8.into());
        self.add(base, bytes)
    }

    pub fn get(&mut self, var: Var, bounds: Interval) -> Num {
        let reg = self.reg();
        self.push(Inst::Get(reg, var));
        Num::of(reg, bounds)
    }

    pub fn set(&mut self, var: Var, value: Num) {
        let value = self.operand(value);
        self.push(Inst::Set(var, value));
    }

    pub fn var_from(&mut self, first: Num) -> Var {
        let var = self.var();
        self.set(var, first);
        var
    }
}

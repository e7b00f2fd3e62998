//! Builds code for arithmetic. Constants are folded, repeats are shared, and ranges spare the tests for overflow.

use rustc_hash::FxHashMap;

use super::code::{Binary, Instruction, Pure, Reg, Sum, Table};

/// A number in every lane: a register plus a constant, or just the constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Num {
    pub reg: Option<Reg>,
    pub add: i64,
    /// Holds on the lanes that are still alive.
    pub low: i64,
    pub high: i64,
}

impl Num {
    pub const FALSE: Num = Num::constant(0);
    pub const TRUE: Num = Num::constant(1);

    pub const fn constant(number: i64) -> Num {
        Num { reg: None, add: number, low: number, high: number }
    }

    pub fn of(reg: Reg, low: i64, high: i64) -> Num {
        Num { reg: Some(reg), add: 0, low, high }
    }

    pub fn known(self) -> Option<i64> {
        self.reg.is_none().then_some(self.add)
    }

    /// The same number, now known to lie in this range too.
    pub fn within(self, low: i64, high: i64) -> Num {
        match (self.low.max(low), self.high.min(high)) {
            (low, high) if low >= high => Num::constant(low),
            (low, high) => Num { low, high, ..self },
        }
    }

    pub fn is_same(self, other: Num) -> bool {
        (self.reg, self.add) == (other.reg, other.add)
    }

    /// Whether its register's own value cannot have wrapped, so that the constant may move across a comparison.
    fn is_modest(self) -> bool {
        [self.add, self.low, self.high].iter().all(|number| number.unsigned_abs() < 1 << 60)
    }
}

pub struct Numbers {
    pub instructions: Vec<Instruction>,
    pub registers: Reg,
    pub tables: Vec<Table>,
    /// The lanes on which the code being built runs.
    pub alive: Num,
    shared: FxHashMap<Pure, (Reg, usize)>,
}

impl Numbers {
    pub fn new() -> Self {
        Numbers { instructions: vec![], registers: 0, tables: vec![], alive: Num::TRUE, shared: FxHashMap::default() }
    }

    pub fn fresh(&mut self) -> Reg {
        self.registers += 1;
        self.registers - 1
    }

    /// Stops sharing what was computed from the instruction `mark` on.
    pub fn forget_from(&mut self, mark: usize) {
        for instruction in &self.instructions[mark..] {
            if let Instruction::Set(_, pure) = instruction
                && self.shared.get(pure).is_some_and(|known| known.1 >= mark)
            {
                self.shared.remove(pure);
            }
        }
    }

    pub fn pure(&mut self, pure: Pure) -> Reg {
        if let Some(&(reg, _)) = self.shared.get(&pure) {
            return reg;
        }
        let reg = self.fresh();
        self.shared.insert(pure, (reg, self.instructions.len()));
        self.instructions.push(Instruction::Set(reg, pure));
        reg
    }

    pub fn register(&mut self, number: Num) -> Reg {
        match (number.reg, number.add) {
            (None, add) => self.pure(Pure::Fill(add)),
            (Some(reg), 0) => reg,
            (Some(reg), add) => self.pure(Pure::WithNumber(Binary::Add, reg, add)),
        }
    }

    pub fn as_sum(&mut self, number: Num) -> Sum {
        (number.reg.unwrap_or_else(|| self.pure(Pure::Fill(0))), number.add)
    }

    /// The operation with no checks, on bits that may stand for anything.
    pub fn raw(&mut self, op: Binary, a: Num, b: Num) -> Num {
        use Binary::*;
        let any = |reg: Option<Reg>, add: i64| {
            if reg.is_none() { Num::constant(add) } else { Num { reg, add, low: i64::MIN, high: i64::MAX } }
        };
        let reg = match (op, a.reg, b.reg) {
            (_, None, None) => return Num::constant(op.apply(a.add, b.add)),
            (Add | Mul | And | Or | Xor | Min | Max | Eq | AddOverflows | MulOverflows, None, _) => {
                return self.raw(op, b, a);
            }
            (Add | Sub, reg, None) => return any(reg, op.apply(a.add, b.add)),
            (Sub, x, y) if x == y => return Num::constant(op.apply(a.add, b.add)),
            (Add | Sub, Some(x), Some(y)) => {
                return any(
                    Some(self.pure(if op == Add {
                        Pure::Binary(op, x.min(y), x.max(y))
                    } else {
                        Pure::Binary(op, x, y)
                    })),
                    op.apply(a.add, b.add),
                );
            }
            (Mul | And, _, None) if b.add == 0 => return Num::constant(0),
            (Or | Xor | Shl | Shr | AndNot, _, None) if b.add == 0 => return any(a.reg, a.add),
            (And, _, None) if b.add == -1 => return any(a.reg, a.add),
            (Mul, _, None) if b.add.count_ones() == 1 => {
                return self.raw(Shl, a, Num::constant(b.add.trailing_zeros().into()));
            }
            (Mul | Shl, Some(x), None) => {
                return any(Some(self.pure(Pure::WithNumber(op, x, b.add))), op.apply(a.add, b.add));
            }
            (_, _, None) => Pure::WithNumber(op, self.register(a), b.add),
            _ => Pure::Binary(op, self.register(a), self.register(b)),
        };
        any(Some(self.pure(reg)), 0)
    }

    fn test(&mut self, op: Binary, a: Num, b: Num) -> Num {
        self.raw(op, a, b).within(0, 1)
    }

    pub fn and(&mut self, a: Num, b: Num) -> Num {
        match (a.known(), b.known()) {
            (Some(0), _) | (_, Some(0)) => Num::FALSE,
            (Some(_), _) => b,
            _ if b.known().is_some() || a.is_same(b) => a,
            _ => self.test(Binary::And, a, b),
        }
    }

    pub fn or(&mut self, a: Num, b: Num) -> Num {
        match (a.known(), b.known()) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            (Some(_), _) | (_, Some(_)) => Num::TRUE,
            _ => self.test(Binary::Or, a, b),
        }
    }

    pub fn not(&mut self, a: Num) -> Num {
        self.test(Binary::Xor, a, Num::TRUE)
    }

    pub fn and_not(&mut self, a: Num, b: Num) -> Num {
        if a.known().is_none() && b.known().is_none() {
            return self.test(Binary::AndNot, a, b);
        }
        let b = self.not(b);
        self.and(a, b)
    }

    pub fn select(&mut self, condition: Num, a: Num, b: Num) -> Num {
        let chosen = match (condition.known(), a.known(), b.known()) {
            (Some(0), ..) => return b,
            (Some(_), ..) => return a,
            _ if a.is_same(b) => Num { low: i64::MIN, high: i64::MAX, ..a },
            (_, Some(a), Some(b)) if a.checked_sub(b) == Some(1) => self.raw(Binary::Add, condition, Num::constant(b)),
            _ => {
                let select = Pure::Select(self.register(condition), self.register(a), self.register(b));
                Num::of(self.pure(select), i64::MIN, i64::MAX)
            }
        };
        chosen.within(a.low.min(b.low), a.high.max(b.high))
    }

    /// Hands the living lanes on which `fault` holds to the reference.
    pub fn bail(&mut self, fault: Num) {
        let mask = self.and(self.alive, fault);
        if mask.known() != Some(0) {
            let mask = self.register(mask);
            self.instructions.push(Instruction::Bail(mask));
        }
    }

    pub fn bail_unless(&mut self, condition: Num) {
        let fault = self.not(condition);
        self.bail(fault);
    }

    pub fn less(&mut self, a: Num, b: Num) -> Num {
        let bare = |number: Num| Num { add: 0, ..number };
        match (a.known(), b.known()) {
            _ if a.high < b.low => Num::TRUE,
            _ if a.low >= b.high => Num::FALSE,
            (_, Some(limit)) if a.is_modest() => self.test(Binary::Lt, bare(a), Num::constant(limit - a.add)),
            (Some(limit), _) if b.is_modest() => self.test(Binary::Gt, bare(b), Num::constant(limit - b.add)),
            (Some(_), _) => self.test(Binary::Gt, b, a),
            _ => self.test(Binary::Lt, a, b),
        }
    }

    pub fn at_most(&mut self, a: Num, b: Num) -> Num {
        match (a.known().and_then(|a| a.checked_sub(1)), b.known().and_then(|b| b.checked_add(1))) {
            (_, Some(above)) => self.less(a, Num::constant(above)),
            (Some(below), _) => self.less(Num::constant(below), b),
            _ => {
                let greater = self.less(b, a);
                self.not(greater)
            }
        }
    }

    pub fn equal(&mut self, a: Num, b: Num) -> Num {
        match (a.known(), b.known()) {
            _ if a.high < b.low || b.high < a.low => Num::FALSE,
            _ if a.reg == b.reg => Num::constant((a.add == b.add).into()),
            (Some(_), _) => self.equal(b, a),
            (_, Some(number)) => self.test(Binary::Eq, Num { add: 0, ..a }, Num::constant(number.wrapping_sub(a.add))),
            _ => self.test(Binary::Eq, a, b),
        }
    }

    pub fn between(&mut self, a: Num, low: i64, high: i64) -> Num {
        match high.checked_sub(low).and_then(|width| width.checked_add(1)) {
            _ if low > high || a.high < low || a.low > high => Num::FALSE,
            Some(width) if a.low < low && a.high > high => {
                let above = self.raw(Binary::Sub, a, Num::constant(low));
                self.test(Binary::Below, above, Num::constant(width))
            }
            _ => {
                let (above, below) = (self.at_most(Num::constant(low), a), self.at_most(a, Num::constant(high)));
                self.and(above, below)
            }
        }
    }

    /// Bails unless the number lies in the range.
    pub fn confine(&mut self, a: Num, low: i64, high: i64) -> Num {
        let inside = self.between(a, low, high);
        self.bail_unless(inside);
        a.within(low, high)
    }

    /// Adds, subtracts or multiplies, and bails on overflow.
    pub fn checked(&mut self, op: Binary, a: Num, b: Num) -> Num {
        let (exact, overflows): (fn(i128, i128) -> i128, _) = match op {
            Binary::Add => (|a, b| a + b, Binary::AddOverflows),
            Binary::Sub => (|a, b| a - b, Binary::SubOverflows),
            _ => (|a, b| a * b, Binary::MulOverflows),
        };
        let ends = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)]
            .map(|(a, b)| exact(a.into(), b.into()));
        let clamped = ends.map(|end| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        if clamped.map(i128::from) != ends {
            let fault = self.test(overflows, a, b);
            self.bail(fault);
        }
        self.raw(op, a, b)
            .within(clamped.into_iter().fold(i64::MAX, i64::min), clamped.into_iter().fold(i64::MIN, i64::max))
    }

    /// The quotient, or the remainder. Bails where the reference would fail.
    pub fn divide(&mut self, op: Binary, a: Num, b: Num) -> Num {
        let is_zero = self.equal(b, Num::FALSE);
        self.bail(is_zero);
        let a = if op == Binary::Div && b.low < 0 { self.confine(a, i64::MIN + 1, i64::MAX) } else { a };
        let (low, high) = match (op, b.known()) {
            (Binary::Mod, _) => (
                0,
                (b.low.unsigned_abs().max(b.high.unsigned_abs()).max(1) - 1).min(if a.low >= 0 {
                    a.high as u64
                } else {
                    u64::MAX
                }) as i64,
            ),
            (_, Some(by @ 1..)) => (a.low.div_euclid(by), a.high.div_euclid(by)),
            _ if b.low >= 0 => (a.low.min(0), a.high.max(0)),
            _ => (i64::MIN, i64::MAX),
        };
        let result = match b.known().filter(|&by| by > 0) {
            Some(by) if op == Binary::Mod && a.low >= 0 && a.high < by => a,
            Some(by) if op == Binary::Mod && by.count_ones() == 1 => self.raw(Binary::And, a, Num::constant(by - 1)),
            Some(by) if by.count_ones() == 1 && a.low >= 0 => {
                self.raw(Binary::Shr, a, Num::constant(by.trailing_zeros().into()))
            }
            // Small numbers are divided by multiplying with a reciprocal, after a lift that makes them positive.
            Some(by) if by < 1 << 29 && a.low > -(1 << 29) && a.high < 1 << 29 => {
                let (lift, shift) = ((-a.low).max(0) / by + 1, 31 + (64 - by.leading_zeros()));
                let lifted = self.raw(Binary::Add, a, Num::constant(lift * by));
                let scaled = self.raw(Binary::Mul, lifted, Num::constant((1 << shift) / by + 1));
                let raised = self.raw(Binary::Shr, scaled, Num::constant(shift.into()));
                let quotient = self.raw(Binary::Sub, raised, Num::constant(lift));
                let whole = self.raw(Binary::Mul, quotient, b);
                if op == Binary::Div { quotient } else { self.raw(Binary::Sub, a, whole) }
            }
            _ => self.raw(op, a, b),
        };
        result.within(low, high)
    }

    pub fn extreme(&mut self, op: Binary, a: Num, b: Num) -> Num {
        match () {
            _ if a.high <= b.low => {
                if op == Binary::Min {
                    a
                } else {
                    b
                }
            }
            _ if b.high <= a.low => {
                if op == Binary::Min {
                    b
                } else {
                    a
                }
            }
            _ => self.raw(op, a, b).within(op.apply(a.low, b.low), op.apply(a.high, b.high)),
        }
    }

    pub fn abs(&mut self, a: Num) -> Num {
        if a.low >= 0 {
            return a;
        }
        let negated = self.checked(Binary::Sub, Num::FALSE, a);
        self.extreme(Binary::Max, a, negated).within(0, i64::MAX)
    }

    /// The index is clamped to the table.
    pub fn gather(&mut self, table: usize, index: Num, low: i64, high: i64) -> Num {
        let (reg, add) = self.as_sum(index);
        Num::of(self.pure(Pure::Gather(table, reg, add)), i64::MIN, i64::MAX).within(low, high)
    }

    pub fn look_up(&mut self, numbers: Vec<i64>, index: Num) -> Num {
        let (low, high) = (numbers.iter().copied().min().unwrap_or(0), numbers.iter().copied().max().unwrap_or(0));
        if let Some(index) = index.known() {
            return Num::constant(numbers.get(index as usize).copied().unwrap_or(0));
        }
        let table = self
            .tables
            .iter()
            .position(|table| matches!(table, Table::Numbers(known) if **known == numbers))
            .unwrap_or_else(|| {
                self.tables.push(Table::Numbers(numbers.into()));
                self.tables.len() - 1
            });
        self.gather(table, index, low, high)
    }
}

//! The instructions of a routine: scalar operations on 64-bit words, with labels and jumps.

/// A value that is set once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

/// A value that is set on several paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Var(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// The address of the routine's environment, which is its only parameter.
pub const ENVIRONMENT: Reg = Reg(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    Number(i64),
}

/// Arithmetic wraps, a shift takes its amount modulo 64, and a comparison gives 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// The upper half of the unsigned product.
    MulHigh,
    /// Rounds towards zero. The divisor must be positive.
    Div,
    /// Both must lie in `Interval::SMALL`, and the divisor be positive.
    DivSmall,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Eq,
    Ne,
    Lt,
    Le,
    /// Less and not less, unsigned.
    Below,
    NotBelow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    CountOnes,
    TrailingZeros,
}

/// Narrower than a word, a value is unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Byte = 1,
    Short = 2,
    Half = 4,
    Word = 8,
}

/// The item number `index + offset` of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Operand,
    pub index: Option<Reg>,
    pub offset: i32,
    pub width: Width,
}

/// What gives a register its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Binary(Binary, Operand, Operand),
    Unary(Unary, Operand),
    Select(Operand, Operand, Operand),
    Load(Address),
}

#[derive(Clone, Copy, Debug)]
pub enum Inst {
    Nothing,
    Compute(Reg, Operation),
    /// `Add`, `Sub` or `Mul`, with a jump on overflow.
    Checked(Reg, Binary, Operand, Operand, Label),
    Store(Address, Operand),
    Get(Reg, Var),
    Set(Var, Operand),
    Place(Label),
    Jump(Label),
    /// Jumps if the operand's being other than 0 is as the flag says.
    Branch(Operand, bool, Label),
    /// Calls the run-time library, for the service with this number.
    Call(Reg, usize, [Operand; 3]),
    Return(Operand),
}

pub struct Code {
    pub insts: Vec<Inst>,
    pub regs: usize,
    pub vars: usize,
    /// For each label, whether it is seldom reached.
    pub is_cold: Vec<bool>,
}

impl Address {
    fn operands(self) -> [Option<Operand>; 3] {
        [Some(self.base), self.index.map(Operand::Reg), None]
    }
}

impl Operation {
    pub fn operands(self) -> [Option<Operand>; 3] {
        match self {
            Operation::Binary(_, a, b) => [Some(a), Some(b), None],
            Operation::Unary(_, a) => [Some(a), None, None],
            Operation::Select(condition, a, b) => [Some(condition), Some(a), Some(b)],
            Operation::Load(address) => address.operands(),
        }
    }
}

impl Inst {
    fn operands(self) -> [Option<Operand>; 3] {
        match self {
            Inst::Compute(_, operation) => operation.operands(),
            Inst::Checked(_, _, a, b, _) => [Some(a), Some(b), None],
            Inst::Store(address, value) => [address.operands()[0], address.operands()[1], Some(value)],
            Inst::Set(_, only) | Inst::Branch(only, ..) | Inst::Return(only) => [Some(only), None, None],
            Inst::Call(_, _, arguments) => arguments.map(Some),
            Inst::Nothing | Inst::Get(..) | Inst::Place(_) | Inst::Jump(_) => [None; 3],
        }
    }

    pub fn target(self) -> Option<Label> {
        match self {
            Inst::Checked(.., label) | Inst::Jump(label) | Inst::Branch(.., label) => Some(label),
            _ => None,
        }
    }
}

impl Code {
    /// Drops what cannot be reached, and what nothing needs.
    pub fn tidy(&mut self) {
        // Only a loop jumps backwards, and it is entered from above, so one pass finds all that can be reached.
        let (mut is_target, mut is_reached) = (vec![false; self.is_cold.len()], true);
        self.insts.retain(|&inst| {
            if let Inst::Place(label) = inst {
                is_reached |= is_target[label.0 as usize];
            }
            let keeps = is_reached;
            if let Some(label) = inst.target() {
                is_target[label.0 as usize] |= is_reached;
            }
            is_reached &= !matches!(inst, Inst::Jump(_) | Inst::Return(_));
            keeps
        });
        let (mut used_regs, mut used_vars) = (vec![false; self.regs], vec![false; self.vars]);
        let is_needed = |inst: Inst, regs: &[bool], vars: &[bool]| match inst {
            Inst::Nothing => false,
            Inst::Compute(reg, _) | Inst::Get(reg, _) => regs[reg.0 as usize],
            Inst::Set(var, _) => vars[var.0 as usize],
            Inst::Place(label) => is_target[label.0 as usize],
            _ => true,
        };
        let mut has_more = true;
        while std::mem::take(&mut has_more) {
            for &inst in self.insts.iter().rev() {
                if !is_needed(inst, &used_regs, &used_vars) {
                    continue;
                }
                for operand in inst.operands().into_iter().flatten() {
                    if let Operand::Reg(reg) = operand {
                        used_regs[reg.0 as usize] = true;
                    }
                }
                if let Inst::Get(_, var) = inst {
                    has_more |= !std::mem::replace(&mut used_vars[var.0 as usize], true);
                }
            }
        }
        self.insts.retain(|&inst| is_needed(inst, &used_regs, &used_vars));
    }
}

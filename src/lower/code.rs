//! The instructions of a routine: scalar operations on 64-bit words, with labels and jumps.

/// A value that is set once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

/// A value that is set on several paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Var(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    LeadingZeros,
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
    /// These last as long as the routine.
    pub lasting_regs: Vec<Reg>,
    pub lasting_vars: Vec<Var>,
}

impl Operand {
    pub fn reg(self) -> Option<Reg> {
        if let Operand::Reg(reg) = self { Some(reg) } else { None }
    }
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

    pub fn regs(self) -> impl Iterator<Item = Reg> {
        self.operands().into_iter().filter_map(|operand| operand?.reg())
    }

    /// The word of the environment that it loads, if that is all that it does.
    pub fn slot_read(self) -> Option<usize> {
        let Operation::Load(Address { base, index: None, offset, width: Width::Word }) = self else { return None };
        usize::try_from(offset).ok().filter(|_| base == Operand::Reg(ENVIRONMENT))
    }

    /// The same operation on other registers.
    pub fn with_regs(self, other: impl Fn(Reg) -> Reg) -> Operation {
        let of = |operand: Operand| operand.reg().map_or(operand, |reg| Operand::Reg(other(reg)));
        match self {
            Operation::Binary(op, a, b) => Operation::Binary(op, of(a), of(b)),
            Operation::Unary(op, a) => Operation::Unary(op, of(a)),
            Operation::Select(condition, a, b) => Operation::Select(of(condition), of(a), of(b)),
            Operation::Load(at) => Operation::Load(Address { base: of(at.base), index: at.index.map(&other), ..at }),
        }
    }

    /// The comparison that holds just where this one does not.
    pub fn opposite(self) -> Option<Operation> {
        let Operation::Binary(op, a, b) = self else { return None };
        Some(match op {
            Binary::Eq => Operation::Binary(Binary::Ne, a, b),
            Binary::Ne => Operation::Binary(Binary::Eq, a, b),
            Binary::Lt => Operation::Binary(Binary::Le, b, a),
            Binary::Le => Operation::Binary(Binary::Lt, b, a),
            Binary::Below => Operation::Binary(Binary::NotBelow, a, b),
            Binary::NotBelow => Operation::Binary(Binary::Below, a, b),
            _ => return None,
        })
    }
}

impl Inst {
    pub fn operands(self) -> [Option<Operand>; 3] {
        match self {
            Inst::Compute(_, operation) => operation.operands(),
            Inst::Checked(_, _, a, b, _) => [Some(a), Some(b), None],
            Inst::Store(address, value) => [address.operands()[0], address.operands()[1], Some(value)],
            Inst::Set(_, only) | Inst::Branch(only, ..) | Inst::Return(only) => [Some(only), None, None],
            Inst::Call(_, _, arguments) => arguments.map(Some),
            Inst::Nothing | Inst::Get(..) | Inst::Place(_) | Inst::Jump(_) => [None; 3],
        }
    }

    pub fn result(self) -> Option<Reg> {
        match self {
            Inst::Compute(reg, _) | Inst::Checked(reg, ..) | Inst::Get(reg, _) | Inst::Call(reg, ..) => Some(reg),
            _ => None,
        }
    }

    /// Whether the processor spends an instruction on it.
    pub fn is_work(self) -> bool {
        !matches!(self, Inst::Nothing | Inst::Get(..) | Inst::Set(..) | Inst::Place(_))
    }

    pub fn target(self) -> Option<Label> {
        match self {
            Inst::Checked(.., label) | Inst::Jump(label) | Inst::Branch(.., label) => Some(label),
            _ => None,
        }
    }
}

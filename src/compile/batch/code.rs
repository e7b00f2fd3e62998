//! The instructions of the batch interpreter, and the passes that tidy them.
//!
//! A register holds one number for each state of a batch. Arithmetic wraps and look-ups are clamped, so an instruction
//! is harmless on a lane whose move has already failed. A lane that meets anything unusual *bails*: the reference back
//! end then takes that state again, and so gives every error its exact place.

use std::rc::Rc;

use crate::value::{FieldData, Map, Set, Value};

pub type Reg = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// Both floor, and give 0 where the reference would fail.
    Div,
    Mod,
    And,
    Or,
    Xor,
    AndNot,
    Shl,
    /// Shifts zeros in.
    Shr,
    Min,
    Max,
    Eq,
    Lt,
    Gt,
    /// Unsigned less-than.
    Below,
    AddOverflows,
    SubOverflows,
    MulOverflows,
    CountOnes,
}

/// Expands `$use!(|a, b| …)` with the operation's meaning, so that each gets a loop of its own.
macro_rules! with_meaning {
    ($op:expr, $use:ident) => {
        match $op {
            Binary::Add => $use!(|a: i64, b: i64| a.wrapping_add(b)),
            Binary::Sub => $use!(|a: i64, b: i64| a.wrapping_sub(b)),
            Binary::Mul => $use!(|a: i64, b: i64| a.wrapping_mul(b)),
            Binary::Div => $use!(|a: i64, b: i64| crate::eval::floor_div(a, b).unwrap_or(0)),
            Binary::Mod => $use!(|a: i64, b: i64| crate::eval::floor_mod(a, b).unwrap_or(0)),
            Binary::And => $use!(|a: i64, b: i64| a & b),
            Binary::Or => $use!(|a: i64, b: i64| a | b),
            Binary::Xor => $use!(|a: i64, b: i64| a ^ b),
            Binary::AndNot => $use!(|a: i64, b: i64| a & !b),
            Binary::Shl => $use!(|a: i64, b: i64| a.wrapping_shl(b as u32)),
            Binary::Shr => $use!(|a: i64, b: i64| (a as u64).wrapping_shr(b as u32) as i64),
            Binary::Min => $use!(|a: i64, b: i64| a.min(b)),
            Binary::Max => $use!(|a: i64, b: i64| a.max(b)),
            Binary::Eq => $use!(|a: i64, b: i64| i64::from(a == b)),
            Binary::Lt => $use!(|a: i64, b: i64| i64::from(a < b)),
            Binary::Gt => $use!(|a: i64, b: i64| i64::from(a > b)),
            Binary::Below => $use!(|a: i64, b: i64| i64::from((a as u64) < b as u64)),
            Binary::AddOverflows => {
                $use!(|a: i64, b: i64| i64::from((a ^ a.wrapping_add(b)) & (b ^ a.wrapping_add(b)) < 0))
            }
            Binary::SubOverflows => $use!(|a: i64, b: i64| i64::from((a ^ b) & (a ^ a.wrapping_sub(b)) < 0)),
            Binary::MulOverflows => $use!(|a: i64, b: i64| i64::from(a.overflowing_mul(b).1)),
            Binary::CountOnes => $use!(|a: i64, _: i64| i64::from(a.count_ones())),
        }
    };
}
pub(super) use with_meaning;

impl Binary {
    pub fn apply(self, a: i64, b: i64) -> i64 {
        macro_rules! once {
            ($meaning:expr) => {
                ($meaning)(a, b)
            };
        }
        with_meaning!(self, once)
    }
}

/// What a look-up reads.
#[derive(Clone)]
pub enum Table {
    /// A set of cells, or a field.
    Shared(Value),
    Numbers(Rc<[i64]>),
}

pub enum TableData<'t> {
    Bits(&'t [u64]),
    Bytes(&'t [u8]),
    Numbers(&'t [i64]),
}

impl Table {
    #[inline]
    pub fn data(&self) -> TableData<'_> {
        match self {
            Table::Numbers(numbers) => TableData::Numbers(numbers),
            Table::Shared(Value::Set(set)) if let Set::Cells(cells) = &**set => TableData::Bits(cells.words()),
            Table::Shared(Value::Map(map)) if let Map::Field(field) = &**map => match &field.data {
                FieldData::Narrow(bytes) => TableData::Bytes(bytes),
                FieldData::Wide(numbers) => TableData::Numbers(numbers),
            },
            Table::Shared(_) => TableData::Numbers(&[]),
        }
    }
}

/// An instruction that gives one register its value and does nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pure {
    Fill(i64),
    /// A word of the state.
    Word(usize),
    /// An item of the cost so far.
    Spent(usize),
    /// A column of the values that a move's first parameter takes.
    Argument(usize),
    Binary(Binary, Reg, Reg),
    WithNumber(Binary, Reg, i64),
    /// Condition, then, otherwise.
    Select(Reg, Reg, Reg),
    /// Table, index, and a number to add to the index.
    Gather(usize, Reg, i64),
}

/// A register plus a constant.
pub type Sum = (Reg, i64);

#[derive(Clone, Debug)]
pub enum Instruction {
    Set(Reg, Pure),
    /// Into a register that a loop carries round.
    Carry(Reg, Reg),
    Bail(Reg),
    /// Asks the tree interpreter, on the lanes of `mask`. The last output says where it failed.
    Call {
        call: usize,
        mask: Reg,
        inputs: Vec<Reg>,
        outputs: Vec<Reg>,
    },
    /// An edge from each lane of `mask`.
    Emit {
        mask: Reg,
        words: Vec<Sum>,
        costs: Vec<Sum>,
    },
    /// The value of a probe.
    Output(Reg),
    LoopStart,
    /// Leaves the loop unless some lane is still in it.
    LoopTest(Reg),
    LoopEnd,
}

impl Instruction {
    fn each_register(&mut self, read: &mut dyn FnMut(&mut Reg), write: &mut dyn FnMut(&mut Reg)) {
        match self {
            Instruction::Set(target, pure) => {
                match pure {
                    Pure::Binary(_, a, b) => [a, b].into_iter().for_each(read),
                    Pure::WithNumber(_, a, _) | Pure::Gather(_, a, _) => read(a),
                    Pure::Select(a, b, c) => [a, b, c].into_iter().for_each(read),
                    _ => {}
                }
                write(target);
            }
            Instruction::Carry(target, source) => {
                read(source);
                write(target);
            }
            Instruction::Bail(mask) | Instruction::Output(mask) | Instruction::LoopTest(mask) => read(mask),
            Instruction::Call { mask, inputs, outputs, .. } => {
                inputs.iter_mut().chain([mask]).for_each(read);
                outputs.iter_mut().for_each(write);
            }
            Instruction::Emit { mask, words, costs } => {
                words.iter_mut().chain(costs).map(|sum| &mut sum.0).chain([mask]).for_each(read)
            }
            Instruction::LoopStart | Instruction::LoopEnd => {}
        }
    }
}

pub struct Code {
    pub instructions: Vec<Instruction>,
    pub registers: usize,
}

impl Code {
    /// Drops what nothing uses, and maps `count` virtual registers onto few enough to stay in the cache.
    pub fn finish(mut instructions: Vec<Instruction>, count: usize) -> Code {
        let mut is_used = vec![false; count];
        instructions.reverse();
        instructions.retain_mut(|instruction| {
            let is_needed = !matches!(instruction, Instruction::Set(target, _) if !is_used[*target as usize]);
            instruction.each_register(&mut |reg| is_used[*reg as usize] |= is_needed, &mut |_| {});
            is_needed
        });
        instructions.reverse();

        let (mut first, mut last, mut loops) = (vec![usize::MAX; count], vec![0; count], Vec::new());
        for (at, instruction) in instructions.iter_mut().enumerate() {
            let mut named = Vec::new();
            instruction.each_register(&mut |reg| last[*reg as usize] = at, &mut |reg| named.push(*reg as usize));
            named.into_iter().for_each(|reg| (first[reg], last[reg]) = (first[reg].min(at), at));
            match instruction {
                Instruction::LoopStart => loops.push(at),
                // What was set before a loop and is used in it must last through every round.
                Instruction::LoopEnd => loops.pop().into_iter().for_each(|start| {
                    (0..count)
                        .filter(|&reg| first[reg] < start)
                        .for_each(|reg| last[reg] = if last[reg] > start { at } else { last[reg] })
                }),
                _ => {}
            }
        }
        let mut ending = vec![Vec::new(); instructions.len()];
        (0..count).filter(|&reg| first[reg] != usize::MAX).for_each(|reg| ending[last[reg]].push(reg));
        let (homes, mut free, mut registers) = (vec![std::cell::Cell::new(None); count], Vec::new(), 0);
        for (instruction, ending) in instructions.iter_mut().zip(ending) {
            instruction.each_register(&mut |reg| *reg = homes[*reg as usize].get().unwrap_or(0), &mut |reg| {
                let home = homes[*reg as usize].get().or_else(|| free.pop()).unwrap_or(registers);
                homes[*reg as usize].set(Some(home));
                (*reg, registers) = (home, registers.max(home + 1));
            });
            free.extend(ending.into_iter().filter_map(|reg| homes[reg].get()));
        }
        Code { instructions, registers: registers as usize }
    }
}

//! Runs batch code: each instruction is one tight loop over the lanes.

use super::call::{Call, Pool};
use super::code::{Binary, Code, Instruction, Pure, Reg, Sum, Table, TableData, with_meaning};
use super::emit;
use crate::compile::Reference;
use crate::graph::{Batch, Edges};
use crate::simd::keep_rounds_apart;

pub const LANES: usize = 128;
/// Lanes are worked in groups of this many, so that the loops need no tail.
pub const GROUP: usize = 8;
/// Lanes still looping after this many rounds bail, and the reference tells whether the loop is a runaway.
const MOST_ROUNDS: u32 = 1 << 14;

type Lanes = [[i64; GROUP]; LANES / GROUP];

#[repr(align(32))]
#[derive(Clone)]
struct Register(Lanes);

pub struct Routine<'p> {
    code: Code,
    tables: Vec<Table>,
    calls: Vec<Call<'p>>,
}

/// The memory that routines run in.
pub struct Registers {
    // Boxed, so that the one being written can be swapped out while the others are read.
    #[allow(clippy::vec_box)]
    all: Vec<Box<Register>>,
    spare: Box<Register>,
    pub pool: Pool,
    pub arguments: [Vec<i64>; 3],
    pub bailed: [i64; LANES],
    pub output: [i64; LANES],
}

/// All that a routine works with: its memory, the interpreter that it calls, and where its edges go.
pub struct Shop<'a, 'p> {
    pub registers: &'a mut Registers,
    pub reference: &'a mut Reference<'p>,
    pub out: &'a mut Edges,
}

impl Registers {
    pub fn new() -> Self {
        let spare = Box::new(Register([[0; GROUP]; LANES / GROUP]));
        Registers {
            all: vec![],
            spare,
            pool: Pool::default(),
            arguments: Default::default(),
            bailed: [0; LANES],
            output: [0; LANES],
        }
    }
}

impl<'p> Routine<'p> {
    pub fn new(code: Code, tables: Vec<Table>, calls: Vec<Call<'p>>) -> Self {
        Routine { code, tables, calls }
    }

    /// Runs on at most `LANES` states, whose edges get the sources `sources`. Returns whether any lane bailed.
    pub fn run(&mut self, batch: Batch, sources: &[u32], shop: &mut Shop<'_, 'p>) -> bool {
        let registers = &mut *shop.registers;
        if registers.all.len() < self.code.registers {
            registers.all.resize(self.code.registers, registers.spare.clone());
        }
        registers.bailed[..batch.len()].fill(0);
        crate::simd::wide(
            #[inline(always)]
            || self.execute(batch, sources, shop),
        );
        shop.registers.bailed[..batch.len()].iter().fold(0, |any, bailed| any | bailed) != 0
    }

    #[inline(always)]
    fn execute(&mut self, batch: Batch, sources: &[u32], shop: &mut Shop<'_, 'p>) {
        let (registers, reference, out) = (&mut *shop.registers, &mut *shop.reference, &mut *shop.out);
        let (count, mut at, mut loops) = (batch.len().min(LANES), 0, Vec::<(usize, u32)>::new());
        while let Some(instruction) = self.code.instructions.get(at) {
            at += 1;
            let all = &registers.all;
            let lanes = |reg: Reg| &all[reg as usize].0.as_flattened()[..count];
            match instruction {
                Instruction::Set(target, pure) => {
                    compute(*pure, &mut registers.spare.0, all, &self.tables, &registers.arguments, batch, count);
                    std::mem::swap(&mut registers.spare, &mut registers.all[*target as usize]);
                }
                Instruction::Carry(target, source) => {
                    registers.spare.0.as_flattened_mut()[..count].copy_from_slice(lanes(*source));
                    std::mem::swap(&mut registers.spare, &mut registers.all[*target as usize]);
                }
                Instruction::Bail(mask) => {
                    registers.bailed.iter_mut().zip(lanes(*mask)).for_each(|(bailed, mask)| *bailed |= mask)
                }
                Instruction::Output(value) => registers.output[..count].copy_from_slice(lanes(*value)),
                Instruction::Emit { mask, words, costs } => {
                    let column = |&(reg, add): &Sum| (lanes(reg), add);
                    match (&words[..], &costs[..]) {
                        ([word], [cost]) => emit::narrow(lanes(*mask), column(word), column(cost), sources, out),
                        _ => {
                            emit::broad(lanes(*mask), words.iter().map(column), costs.iter().map(column), sources, out)
                        }
                    }
                }
                Instruction::Call { call, mask, inputs, outputs } => {
                    call_each(&mut self.calls[*call], *mask, inputs, outputs, count, registers, reference)
                }
                Instruction::LoopStart => loops.push((at, 0)),
                Instruction::LoopTest(running) => {
                    let is_stuck = loops.last().is_some_and(|&(_, rounds)| {
                        rounds > MOST_ROUNDS || rounds % 256 == 255 && reference.query.instance.budget.check().is_err()
                    });
                    if is_stuck
                        || lanes(*running)
                            .iter()
                            .zip(&registers.bailed)
                            .fold(0, |any, (running, bailed)| any | running & !bailed)
                            == 0
                    {
                        registers
                            .bailed
                            .iter_mut()
                            .zip(lanes(*running))
                            .for_each(|(bailed, running)| *bailed |= running);
                        loops.pop();
                        at = past_loop(&self.code.instructions, at);
                    }
                }
                Instruction::LoopEnd => {
                    loops.last_mut().into_iter().for_each(|(start, rounds)| (at, *rounds) = (*start, *rounds + 1))
                }
            }
        }
    }
}

fn past_loop(instructions: &[Instruction], mut at: usize) -> usize {
    let mut depth = 1;
    while depth > 0 {
        depth += i32::from(matches!(instructions[at], Instruction::LoopStart))
            - i32::from(matches!(instructions[at], Instruction::LoopEnd));
        at += 1;
    }
    at
}

#[inline(never)]
fn call_each<'p>(
    call: &mut Call<'p>,
    mask: Reg,
    inputs: &[Reg],
    outputs: &[Reg],
    count: usize,
    registers: &mut Registers,
    reference: &mut Reference<'p>,
) {
    let mut varying = Vec::new();
    for lane in 0..count {
        let at = |reg: Reg| registers.all[reg as usize].0.as_flattened()[lane];
        varying.clear();
        varying.extend(inputs.iter().map(|&reg| at(reg)));
        let is_wanted = at(mask) & !registers.bailed[lane] & 1 == 1;
        let result = if is_wanted {
            call.result(
                &varying,
                &reference.query.instance,
                &reference.layout,
                &mut registers.pool,
                &mut reference.frame,
            )
        } else {
            Some([0; 3])
        };
        let values = result.unwrap_or_default().into_iter().take(outputs.len() - 1).chain([result.is_none().into()]);
        outputs
            .iter()
            .zip(values)
            .for_each(|(&reg, value)| registers.all[reg as usize].0.as_flattened_mut()[lane] = value);
    }
}

#[inline(always)]
fn compute(
    pure: Pure,
    target: &mut Lanes,
    all: &[Box<Register>],
    tables: &[Table],
    arguments: &[Vec<i64>; 3],
    batch: Batch,
    count: usize,
) {
    let groups = count.div_ceil(GROUP);
    let (target, read) = (&mut target[..groups], |reg: Reg| &all[reg as usize].0);
    match pure {
        Pure::Fill(number) => target.fill([number; GROUP]),
        Pure::Word(word) => column(&mut target.as_flattened_mut()[..count], batch.data, word, |word| word as i64),
        Pure::Spent(item) => column(&mut target.as_flattened_mut()[..count], batch.costs, item, |item| item),
        Pure::Argument(part) => target.as_flattened_mut()[..count].copy_from_slice(&arguments[part]),
        Pure::Binary(op, a, b) => {
            macro_rules! each {
                ($meaning:expr) => {
                    for ((target, a), b) in target.iter_mut().zip(read(a)).zip(read(b)) {
                        let (a, b) = (*a, *b);
                        keep_rounds_apart();
                        for lane in 0..GROUP {
                            target[lane] = ($meaning)(a[lane], b[lane]);
                        }
                    }
                };
            }
            with_meaning!(op, each)
        }
        Pure::WithNumber(op, a, number) => {
            macro_rules! each {
                ($meaning:expr) => {
                    for (target, a) in target.iter_mut().zip(read(a)) {
                        let a = *a;
                        keep_rounds_apart();
                        for lane in 0..GROUP {
                            target[lane] = ($meaning)(a[lane], number);
                        }
                    }
                };
            }
            with_meaning!(op, each)
        }
        Pure::Select(condition, a, b) => {
            for (((target, condition), a), b) in target.iter_mut().zip(read(condition)).zip(read(a)).zip(read(b)) {
                let (condition, a, b) = (*condition, *a, *b);
                keep_rounds_apart();
                for lane in 0..GROUP {
                    target[lane] = b[lane] ^ (a[lane] ^ b[lane]) & condition[lane].wrapping_neg();
                }
            }
        }
        Pure::Gather(table, index, add) => {
            let index = read(index);
            match tables[table].data() {
                TableData::Bits(words @ [_, ..]) => {
                    gather(target, index, add, |at| (words[(at / 64).min(words.len() - 1)] >> (at % 64) & 1) as i64)
                }
                TableData::Bytes(bytes @ [_, ..]) => {
                    gather(target, index, add, |at| bytes[at.min(bytes.len() - 1)].into())
                }
                TableData::Numbers(numbers @ [_, ..]) => {
                    gather(target, index, add, |at| numbers[at.min(numbers.len() - 1)])
                }
                _ => target.fill([0; GROUP]),
            }
        }
    }
}

#[inline(always)]
fn gather(target: &mut [[i64; GROUP]], index: &Lanes, add: i64, entry: impl Fn(usize) -> i64) {
    for (target, index) in target.iter_mut().zip(index) {
        for (target, index) in target.iter_mut().zip(index) {
            *target = entry(index.wrapping_add(add) as usize);
            // Plain loads are quicker here than a vector's gather.
            keep_rounds_apart();
        }
    }
}

/// Copies one column of a table that has a row for each lane.
#[inline(always)]
fn column<T: Copy>(target: &mut [i64], rows: &[T], index: usize, convert: impl Fn(T) -> i64) {
    if rows.len() == target.len() {
        target.iter_mut().zip(rows).for_each(|(target, &value)| *target = convert(value));
    } else {
        let width = rows.len() / target.len();
        target.iter_mut().zip(rows.chunks_exact(width)).for_each(|(target, row)| *target = convert(row[index]));
    }
}

//! A routine's instructions as Cranelift's.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, Function, InstBuilder, MemFlagsData, SigRef, Signature, Value};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};

use super::CHECKS_ACCESSES;
use super::services::{is_in_a_table, serve};
use crate::lower::code::{Address, Binary, ENVIRONMENT, Inst, Label, Operand, Operation, Unary, Width};
use crate::lower::homes::Homes;
use crate::lower::routine::Routine;

/// What a routine returns if an access is refused.
pub const STRAY_ACCESS: i64 = -1;

struct Translation<'f> {
    builder: FunctionBuilder<'f>,
    routine: &'f Routine,
    /// The result of a comparison stays a byte until a word is needed, so that a branch can use the flags.
    regs: Vec<Option<Value>>,
    vars: Vec<Option<Variable>>,
    homes: &'f Homes,
    blocks: Vec<Option<Block>>,
    /// That of every function of the run-time library: the environment and four more words.
    library: SigRef,
    /// The present block has no jump at its end yet.
    is_open: bool,
    is_cold: bool,
}

fn signature(parameters: usize, target: TargetFrontendConfig) -> Signature {
    let mut signature = Signature::new(target.default_call_conv);
    signature.params = vec![AbiParam::new(I64); parameters];
    signature.returns = vec![AbiParam::new(I64)];
    signature
}

pub fn translate(routine: &Routine, function: &mut Function, target: TargetFrontendConfig) {
    function.signature = signature(1, target);
    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(function, &mut scratch);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let code = &routine.code;
    let mut regs = vec![None; code.regs];
    regs[ENVIRONMENT.0 as usize] = Some(builder.block_params(entry)[0]);
    let mut translation = Translation {
        homes: &routine.homes,
        library: builder.import_signature(signature(5, target)),
        builder,
        routine,
        regs,
        vars: vec![None; code.vars],
        blocks: vec![None; code.is_cold.len()],
        is_open: true,
        is_cold: false,
    };
    for &inst in &code.insts {
        translation.inst(inst);
    }
    translation.builder.seal_all_blocks();
    translation.builder.finalize(target);
}

impl Translation<'_> {
    fn inst(&mut self, inst: Inst) {
        match inst {
            Inst::Nothing => {}
            Inst::Compute(reg, operation) => match self.homes.regs[reg.0 as usize] {
                Some(slot) if operation.slot_read() == Some(slot) => {}
                Some(slot) => {
                    let value = self.operation(operation);
                    self.put_in_slot(value, slot);
                }
                None => self.regs[reg.0 as usize] = Some(self.operation(operation)),
            },
            Inst::Get(reg, var) if let Some(slot) = self.homes.vars[var.0 as usize] => {
                self.regs[reg.0 as usize] = Some(self.in_slot(slot));
            }
            Inst::Set(var, value) if let Some(slot) = self.homes.vars[var.0 as usize] => {
                let value = self.value(value);
                self.put_in_slot(value, slot);
            }
            Inst::Checked(reg, op, a, b, label) => {
                let (a, b) = (self.word(a), self.word(b));
                let (result, overflows) = match op {
                    Binary::Add => self.builder.ins().sadd_overflow(a, b),
                    Binary::Sub => self.builder.ins().ssub_overflow(a, b),
                    _ => self.builder.ins().smul_overflow(a, b),
                };
                self.regs[reg.0 as usize] = Some(result);
                let target = self.block(label);
                self.branch(overflows, true, target);
            }
            Inst::Store(address, value) => self.store(address, value),
            Inst::Get(reg, var) => {
                let variable = self.variable(var.0);
                self.regs[reg.0 as usize] = Some(self.builder.use_var(variable));
            }
            Inst::Set(var, value) => {
                let (variable, value) = (self.variable(var.0), self.word(value));
                self.builder.def_var(variable, value);
            }
            Inst::Place(label) => {
                let block = self.block(label);
                if self.is_open {
                    self.builder.ins().jump(block, &[]);
                }
                self.builder.switch_to_block(block);
                self.is_cold = self.routine.code.is_cold[label.0 as usize];
            }
            Inst::Jump(label) => {
                let block = self.block(label);
                self.builder.ins().jump(block, &[]);
            }
            Inst::Branch(condition, when, label) => {
                let (condition, target) = (self.value(condition), self.block(label));
                self.branch(condition, when, target);
            }
            Inst::Call(reg, service, [a, b, c]) => {
                let service = Operand::Number(std::ptr::from_ref(&self.routine.services[service]) as i64);
                let arguments = [service, a, b, c].map(|argument| self.word(argument));
                self.regs[reg.0 as usize] = Some(self.call(serve as *const () as i64, arguments));
            }
            Inst::Return(value) => {
                let value = self.word(value);
                self.builder.ins().return_(&[value]);
            }
        }
        self.is_open = !matches!(inst, Inst::Jump(_) | Inst::Return(_));
    }

    fn in_slot(&mut self, slot: usize) -> Value {
        let environment = self.word(Operand::Reg(ENVIRONMENT));
        self.builder.ins().load(I64, MemFlagsData::trusted(), environment, (slot * size_of::<i64>()) as i32)
    }

    fn put_in_slot(&mut self, value: Value, slot: usize) {
        let (word, environment) = (self.widened(value), self.word(Operand::Reg(ENVIRONMENT)));
        self.builder.ins().store(MemFlagsData::trusted(), word, environment, (slot * size_of::<i64>()) as i32);
    }

    fn variable(&mut self, var: u32) -> Variable {
        *self.vars[var as usize].get_or_insert_with(|| self.builder.declare_var(I64))
    }

    fn block(&mut self, label: Label) -> Block {
        *self.blocks[label.0 as usize].get_or_insert_with(|| {
            let block = self.builder.create_block();
            if self.routine.code.is_cold[label.0 as usize] {
                self.builder.set_cold_block(block);
            }
            block
        })
    }

    fn branch(&mut self, condition: Value, when: bool, target: Block) {
        let onward = self.builder.create_block();
        if self.is_cold {
            self.builder.set_cold_block(onward);
        }
        let (then, otherwise) = if when { (target, onward) } else { (onward, target) };
        self.builder.ins().brif(condition, then, &[], otherwise, &[]);
        self.builder.switch_to_block(onward);
        self.builder.seal_block(onward);
    }

    fn call(&mut self, function: i64, [a, b, c, d]: [Value; 4]) -> Value {
        let [function, environment] = [Operand::Number(function), Operand::Reg(ENVIRONMENT)].map(|it| self.word(it));
        let call = self.builder.ins().call_indirect(self.library, function, &[environment, a, b, c, d]);
        self.builder.inst_results(call)[0]
    }

    /// A word or a byte.
    fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Number(number) => self.builder.ins().iconst(I64, number),
            Operand::Reg(reg) if let Some(slot) = self.homes.regs[reg.0 as usize] => self.in_slot(slot),
            Operand::Reg(reg) => self.regs[reg.0 as usize].expect("a register is set before it is read"),
        }
    }

    fn is_byte(&self, operand: Operand) -> bool {
        let Operand::Reg(reg) = operand else { return false };
        self.regs[reg.0 as usize].is_some_and(|value| self.builder.func.dfg.value_type(value) == I8)
    }

    fn word(&mut self, operand: Operand) -> Value {
        let value = self.value(operand);
        self.widened(value)
    }

    fn widened(&mut self, value: Value) -> Value {
        if self.builder.func.dfg.value_type(value) == I8 { self.builder.ins().uextend(I64, value) } else { value }
    }

    fn operation(&mut self, operation: Operation) -> Value {
        match operation {
            Operation::Binary(op, a, b) => self.binary(op, a, b),
            Operation::Unary(op, word) => {
                let word = self.word(word);
                match op {
                    Unary::CountOnes => self.builder.ins().popcnt(word),
                    Unary::TrailingZeros => self.builder.ins().ctz(word),
                    Unary::LeadingZeros => self.builder.ins().clz(word),
                }
            }
            Operation::Select(condition, then, otherwise) => {
                let (condition, then, otherwise) = (self.value(condition), self.word(then), self.word(otherwise));
                self.builder.ins().select(condition, then, otherwise)
            }
            Operation::Load(address) => {
                let (pointer, offset) = self.pointer(address);
                let (load, flags) = (self.builder.ins(), MemFlagsData::trusted());
                match address.width {
                    Width::Byte => load.uload8(I64, flags, pointer, offset),
                    Width::Short => load.uload16(I64, flags, pointer, offset),
                    Width::Half => load.uload32(flags, pointer, offset),
                    Width::Word => load.load(I64, flags, pointer, offset),
                }
            }
        }
    }

    fn binary(&mut self, op: Binary, a: Operand, b: Operand) -> Value {
        if (op, b) == (Binary::Xor, Operand::Number(1)) && self.is_byte(a) {
            let (truth, one) = (self.value(a), self.builder.ins().iconst(I8, 1));
            return self.builder.ins().bxor(truth, one);
        }
        let stays_a_byte = matches!(op, Binary::And | Binary::Or) && self.is_byte(a) && self.is_byte(b);
        let [mut a, mut b] = [a, b].map(|side| if stays_a_byte { self.value(side) } else { self.word(side) });
        if op == Binary::DivSmall {
            [a, b] = [a, b].map(|side| self.builder.ins().ireduce(I32, side));
            let quotient = self.builder.ins().udiv(a, b);
            return self.builder.ins().uextend(I64, quotient);
        }
        let ins = self.builder.ins();
        match op {
            Binary::Add => ins.iadd(a, b),
            Binary::Sub => ins.isub(a, b),
            Binary::Mul => ins.imul(a, b),
            Binary::MulHigh => ins.umulhi(a, b),
            Binary::Div | Binary::DivSmall => ins.sdiv(a, b),
            Binary::And => ins.band(a, b),
            Binary::Or => ins.bor(a, b),
            Binary::Xor => ins.bxor(a, b),
            Binary::ShiftLeft => ins.ishl(a, b),
            Binary::ShiftRight => ins.ushr(a, b),
            Binary::ShiftRightSigned => ins.sshr(a, b),
            Binary::Eq => ins.icmp(IntCC::Equal, a, b),
            Binary::Ne => ins.icmp(IntCC::NotEqual, a, b),
            Binary::Lt => ins.icmp(IntCC::SignedLessThan, a, b),
            Binary::Le => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            Binary::Below => ins.icmp(IntCC::UnsignedLessThan, a, b),
            Binary::NotBelow => ins.icmp(IntCC::UnsignedGreaterThanOrEqual, a, b),
        }
    }

    fn store(&mut self, address: Address, value: Operand) {
        let (pointer, offset) = self.pointer(address);
        let mut value = self.word(value);
        let ty = match address.width {
            Width::Byte => I8,
            Width::Short => I16,
            Width::Half => I32,
            Width::Word => I64,
        };
        if ty != I64 {
            value = self.builder.ins().ireduce(ty, value);
        }
        self.builder.ins().store(MemFlagsData::trusted(), value, pointer, offset);
    }

    /// An address, and a number of bytes to add to it.
    fn pointer(&mut self, address: Address) -> (Value, i32) {
        let (mut pointer, bytes) = (self.word(address.base), address.width as i32);
        if let Some(index) = address.index {
            let mut distance = self.word(Operand::Reg(index));
            if bytes > 1 {
                let scale = self.word(Operand::Number(bytes.trailing_zeros().into()));
                distance = self.builder.ins().ishl(distance, scale);
            }
            pointer = self.builder.ins().iadd(pointer, distance);
        }
        if CHECKS_ACCESSES {
            self.check_access(pointer, address.offset * bytes, bytes);
        }
        (pointer, address.offset * bytes)
    }

    fn check_access(&mut self, pointer: Value, offset: i32, bytes: i32) {
        let [offset, bytes] = [offset, bytes].map(|number| self.word(Operand::Number(number.into())));
        let is_inside = self.call(is_in_a_table as *const () as i64, [pointer, offset, bytes, bytes]);
        let onward = self.builder.create_block();
        self.branch(is_inside, true, onward);
        let stray = self.word(Operand::Number(STRAY_ACCESS));
        self.builder.ins().return_(&[stray]);
        self.builder.switch_to_block(onward);
        self.builder.seal_block(onward);
    }
}

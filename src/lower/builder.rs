//! Appends instructions. What was computed before is not computed again, and what no loop changes is hoisted.

use rustc_hash::FxHashMap;

use super::code::{Binary, Code, Inst, Label, Operand, Operation, Reg, Var};

/// How early a register can have its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// On entry.
    Routine,
    /// Once a state is unpacked.
    State,
    Here,
}

struct Register {
    level: Level,
    operation: Option<Operation>,
    /// Where it is among the instructions, until it is hoisted.
    position: usize,
    /// Every path to the end of the code so far has set it.
    is_in_scope: bool,
}

pub struct Builder {
    insts: Vec<Inst>,
    on_entry: Vec<Inst>,
    for_each_state: Vec<Inst>,
    /// Where `for_each_state` goes. Until that is known, what is appended has the level `unhoisted`.
    state_position: Option<usize>,
    unhoisted: Level,
    regs: Vec<Register>,
    known: FxHashMap<Operation, Reg>,
    scope: Vec<Reg>,
    /// The labels that have been jumped to and not placed, each with how much of the scope all of its jumps share.
    awaited: Vec<(Label, usize)>,
    is_cold: Vec<bool>,
    vars: u32,
    is_reached: bool,
}

/// A point to which the code can be cut back.
#[derive(Clone, Copy)]
pub struct Mark {
    pub position: usize,
    is_reached: bool,
}

impl Builder {
    pub fn new() -> Self {
        let environment = Register { level: Level::Routine, operation: None, position: 0, is_in_scope: true };
        Builder {
            insts: vec![],
            on_entry: vec![],
            for_each_state: vec![],
            state_position: None,
            unhoisted: Level::Here,
            regs: vec![environment],
            known: FxHashMap::default(),
            scope: vec![],
            awaited: vec![],
            is_cold: vec![],
            vars: 0,
            is_reached: true,
        }
    }

    pub fn finish(mut self) -> Code {
        if let Some(position) = self.state_position {
            self.insts.splice(position..position, self.for_each_state);
        }
        self.insts.splice(0..0, self.on_entry);
        let mut code =
            Code { insts: self.insts, regs: self.regs.len(), vars: self.vars as usize, is_cold: self.is_cold };
        code.tidy();
        code
    }

    /// What is appended up to `end_unpacking` must run straight through for every state.
    pub fn begin_unpacking(&mut self) {
        self.unhoisted = Level::State;
    }

    pub fn end_unpacking(&mut self) {
        self.unhoisted = Level::Here;
        self.state_position = Some(self.insts.len());
    }

    pub fn len(&self) -> usize {
        self.insts.len()
    }

    pub fn is_reached(&self) -> bool {
        self.is_reached
    }

    pub fn since(&self, position: usize) -> &[Inst] {
        &self.insts[position..]
    }

    pub fn push(&mut self, inst: Inst) {
        if let Some(label) = inst.target()
            && self.is_reached
            && !self.awaited.iter().any(|awaited| awaited.0 == label)
        {
            self.awaited.push((label, self.scope.len()));
        }
        self.is_reached &= !matches!(inst, Inst::Jump(_) | Inst::Return(_));
        self.insts.push(inst);
    }

    pub fn replace(&mut self, position: usize, inst: Inst) {
        self.insts[position] = inst;
    }

    /// A register for an instruction that the caller appends.
    pub fn reg(&mut self) -> Reg {
        self.regs.push(Register {
            level: self.unhoisted,
            operation: None,
            position: self.insts.len(),
            is_in_scope: false,
        });
        Reg(self.regs.len() as u32 - 1)
    }

    pub fn definition(&self, reg: Reg) -> Option<Operation> {
        self.regs[reg.0 as usize].operation
    }

    pub fn level(&self, operand: Operand) -> Level {
        match operand {
            Operand::Reg(reg) => self.regs[reg.0 as usize].level,
            Operand::Number(_) => Level::Routine,
        }
    }

    /// An operation whose result depends on its operands alone. Unless it `is_safe_anywhere`, it stays behind its guards.
    pub fn shared(&mut self, operation: Operation, is_safe_anywhere: bool) -> Reg {
        let operands = operation.operands().into_iter().flatten();
        let latest = operands.map(|operand| self.level(operand)).max().unwrap_or(Level::Routine);
        let earliest = if is_safe_anywhere { latest } else { Level::Here };
        if let Some(&reg) = self.known.get(&operation) {
            let register = &mut self.regs[reg.0 as usize];
            if register.level < Level::Here || register.is_in_scope {
                return reg;
            }
            // A second path needs it too, so it is worth working out for all.
            if earliest == Level::State && self.state_position.is_some() {
                register.level = Level::State;
                if let Some(inst @ Inst::Compute(..)) = self.insts.get_mut(register.position)
                    && matches!(inst, Inst::Compute(own, _) if *own == reg)
                {
                    *inst = Inst::Nothing;
                }
                self.for_each_state.push(Inst::Compute(reg, operation));
                return reg;
            }
        }
        let reg = self.reg();
        let register = &mut self.regs[reg.0 as usize];
        register.operation = Some(operation);
        self.known.insert(operation, reg);
        if earliest == Level::Routine {
            register.level = Level::Routine;
            self.on_entry.push(Inst::Compute(reg, operation));
        } else {
            register.is_in_scope = true;
            self.scope.push(reg);
            self.insts.push(Inst::Compute(reg, operation));
        }
        reg
    }

    pub fn binary(&mut self, op: Binary, a: Operand, b: Operand) -> Reg {
        self.shared(Operation::Binary(op, a, b), !matches!(op, Binary::Div | Binary::DivSmall))
    }

    pub fn var(&mut self) -> Var {
        self.vars += 1;
        Var(self.vars - 1)
    }

    pub fn label(&mut self) -> Label {
        self.is_cold.push(false);
        Label(self.is_cold.len() as u32 - 1)
    }

    pub fn cold_label(&mut self) -> Label {
        self.is_cold.push(true);
        Label(self.is_cold.len() as u32 - 1)
    }

    pub fn jump(&mut self, label: Label) {
        self.push(Inst::Jump(label));
    }

    /// Jumps back to the head of a loop.
    pub fn repeat(&mut self, head: Label) {
        self.insts.push(Inst::Jump(head));
        self.is_reached = false;
    }

    pub fn place(&mut self, label: Label) {
        if let Some(at) = self.awaited.iter().position(|awaited| awaited.0 == label) {
            let (_, depth) = self.awaited.swap_remove(at);
            self.narrow_scope(depth);
            self.is_reached = true;
        }
        self.insts.push(Inst::Place(label));
    }

    fn narrow_scope(&mut self, depth: usize) {
        for reg in self.scope.drain(depth.min(self.scope.len())..) {
            self.regs[reg.0 as usize].is_in_scope = false;
        }
        for awaited in &mut self.awaited {
            awaited.1 = awaited.1.min(depth);
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { position: self.insts.len(), is_reached: self.is_reached }
    }

    pub fn cut_back(&mut self, mark: Mark) {
        let depth = self.scope.partition_point(|reg| self.regs[reg.0 as usize].position < mark.position);
        self.narrow_scope(depth);
        self.insts.truncate(mark.position);
        self.is_reached = mark.is_reached;
    }
}

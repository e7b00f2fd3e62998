//! Appends instructions. What was computed before is not computed again, and what a loop does not change is hoisted.

use rustc_hash::FxHashMap;

use super::code::{Binary, Code, ENVIRONMENT, Inst, Label, Operand, Operation, Reg, Var};
use super::interval::Interval;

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
    /// The first register that was given this value, perhaps on another path.
    name: Reg,
    /// Its operation can only give 0 or 1.
    is_truth: bool,
    /// How many of its lowest bits are surely 0.
    zeros: i64,
    /// Where it is among the instructions.
    position: usize,
    /// Every path to the end of the code so far has set it.
    is_in_scope: bool,
}

impl Register {
    fn new(name: Reg, level: Level, position: usize) -> Self {
        Register { level, operation: None, name, is_truth: false, zeros: 0, position, is_in_scope: false }
    }
}

/// What holds from some position on, until a path that has not been there joins.
enum Scoped {
    Set(Reg),
    /// The value with this name has narrower bounds than it had.
    Fact(Reg, Option<Interval>),
}

/// A label that has been jumped to and not placed.
struct Awaited {
    label: Label,
    /// How much of the scope all of its jumps share.
    depth: usize,
    /// What a register is on the way there, if there is just one.
    fact: Option<(Reg, i64)>,
}

struct Loop {
    /// The position of its head.
    head: usize,
    hoisted: Vec<Reg>,
}

pub struct Builder {
    insts: Vec<Inst>,
    on_entry: Vec<Inst>,
    for_each_state: Vec<Inst>,
    /// Each of these goes before the instruction at a position.
    inserted: Vec<(usize, Inst)>,
    /// Where `for_each_state` goes. Until that is known, what is appended has the level `unhoisted`.
    state_position: Option<usize>,
    unhoisted: Level,
    regs: Vec<Register>,
    /// The latest register for each operation on names.
    known: FxHashMap<Operation, Reg>,
    facts: FxHashMap<Reg, Interval>,
    scope: Vec<(usize, Scoped)>,
    awaited: Vec<Awaited>,
    /// The loops around the end of the code, outermost first. The one over states is not among them.
    loops: Vec<Loop>,
    is_cold: Vec<bool>,
    /// The present code is seldom run, so its labels are cold and nothing is hoisted out of it.
    is_seldom_run: bool,
    vars: u32,
    lasting_vars: Vec<Var>,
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
        let environment = Register { is_in_scope: true, ..Register::new(ENVIRONMENT, Level::Routine, 0) };
        Builder {
            insts: vec![],
            on_entry: vec![],
            for_each_state: vec![],
            inserted: vec![],
            state_position: None,
            unhoisted: Level::Here,
            regs: vec![environment],
            known: FxHashMap::default(),
            facts: FxHashMap::default(),
            scope: vec![],
            awaited: vec![],
            loops: vec![],
            is_cold: vec![],
            is_seldom_run: false,
            vars: 0,
            lasting_vars: vec![],
            is_reached: true,
        }
    }

    pub fn finish(self) -> Code {
        let state_position = self.state_position.unwrap_or(0);
        let mut inserted: Vec<_> = self.for_each_state.into_iter().map(|inst| (state_position, inst)).collect();
        inserted.extend(self.inserted);
        inserted.sort_by_key(|&(position, _)| position);
        let invariants = self.on_entry.iter().filter_map(|inst| inst.result());
        let lasting_regs = invariants.filter(|_| self.state_position.is_some()).collect();
        let (mut insts, mut inserted) = (self.on_entry, inserted.into_iter().peekable());
        for (position, inst) in self.insts.into_iter().enumerate() {
            while let Some((_, earlier)) = inserted.next_if(|next| next.0 == position) {
                insts.push(earlier);
            }
            insts.push(inst);
        }
        let mut code = Code {
            insts,
            regs: self.regs.len(),
            vars: self.vars as usize,
            is_cold: self.is_cold,
            lasting_regs,
            lasting_vars: self.lasting_vars,
        };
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
        self.push_knowing(inst, None);
    }

    /// `fact` is what a register is if the instruction jumps.
    pub fn push_knowing(&mut self, inst: Inst, fact: Option<(Reg, i64)>) {
        if let Some(label) = inst.target().filter(|_| self.is_reached) {
            match self.awaited.iter_mut().find(|awaited| awaited.label == label) {
                Some(awaited) => awaited.fact = None,
                None => self.awaited.push(Awaited { label, depth: self.scope.len(), fact }),
            }
        }
        self.is_reached &= !matches!(inst, Inst::Jump(_) | Inst::Return(_));
        self.insts.push(inst);
    }

    pub fn replace(&mut self, position: usize, inst: Inst) {
        self.insts[position] = inst;
    }

    /// A register for an instruction that the caller appends.
    pub fn reg(&mut self) -> Reg {
        let reg = Reg(self.regs.len() as u32);
        self.regs.push(Register::new(reg, self.unhoisted, self.insts.len()));
        reg
    }

    /// A register with no value, which is in scope wherever every path has come through here.
    pub fn milestone(&mut self) -> Reg {
        let reg = self.reg();
        self.regs[reg.0 as usize].is_in_scope = true;
        self.scope.push((self.insts.len(), Scoped::Set(reg)));
        self.insts.push(Inst::Nothing);
        reg
    }

    pub fn is_in_scope(&self, reg: Reg) -> bool {
        self.regs[reg.0 as usize].is_in_scope
    }

    pub fn definition(&self, reg: Reg) -> Option<Operation> {
        self.regs[reg.0 as usize].operation
    }

    /// Registers with one name have one value.
    pub fn name(&self, reg: Reg) -> Reg {
        self.regs[reg.0 as usize].name
    }

    pub fn level(&self, operand: Operand) -> Level {
        match operand {
            Operand::Reg(reg) => self.regs[reg.0 as usize].level,
            Operand::Number(_) => Level::Routine,
        }
    }

    pub fn is_truth(&self, reg: Reg) -> bool {
        self.regs[reg.0 as usize].is_truth
    }

    fn gives_a_truth(&self, operation: Operation) -> bool {
        let is_truth = |operand| match operand {
            Operand::Reg(reg) => self.is_truth(reg),
            Operand::Number(number) => Interval::TRUTH.contains(number),
        };
        match operation {
            Operation::Binary(Binary::And, a, b) => is_truth(a) || is_truth(b),
            Operation::Binary(Binary::Or | Binary::Xor, a, b) => is_truth(a) && is_truth(b),
            _ => operation.opposite().is_some(),
        }
    }

    /// How many of a register's lowest bits are surely 0.
    pub fn zeros(&self, reg: Reg) -> i64 {
        self.regs[reg.0 as usize].zeros
    }

    fn zeros_after(&self, operation: Operation) -> i64 {
        let Operation::Binary(op, Operand::Reg(reg), Operand::Number(by @ 0..64)) = operation else { return 0 };
        match op {
            Binary::ShiftLeft => (self.zeros(reg) + by).min(62),
            Binary::ShiftRight | Binary::ShiftRightSigned => (self.zeros(reg) - by).max(0),
            _ => 0,
        }
    }

    /// A register that has been given the result of this operation on some path.
    pub fn result_of(&self, operation: Operation) -> Option<Reg> {
        self.known.get(&operation.with_regs(|reg| self.name(reg))).copied()
    }

    /// An operation whose result depends on its operands alone. Unless it `is_safe_anywhere`, it stays behind its guards.
    pub fn shared(&mut self, operation: Operation, is_safe_anywhere: bool) -> Reg {
        let operands = operation.operands().into_iter().flatten();
        let latest = operands.map(|operand| self.level(operand)).max().unwrap_or(Level::Routine);
        let earliest = if is_safe_anywhere { latest } else { Level::Here };
        let earlier = self.result_of(operation);
        // If a second path needs it too, it is worth working out for all.
        let may_move = is_safe_anywhere && !self.is_seldom_run;
        let is_for_each_state =
            may_move && earlier.is_some() && earliest == Level::State && self.state_position.is_some();
        if let Some(reg) = earlier {
            let register = &mut self.regs[reg.0 as usize];
            if register.level < Level::Here || register.is_in_scope {
                return reg;
            }
            if is_for_each_state
                && let Some(inst @ Inst::Compute(..)) = self.insts.get_mut(register.position)
                && matches!(inst, Inst::Compute(own, same) if *own == reg && *same == operation)
            {
                register.level = Level::State;
                self.for_each_state.push(std::mem::replace(inst, Inst::Nothing));
                return reg;
            }
        }
        let reg = self.reg();
        let (inst, name) = (Inst::Compute(reg, operation), self.name(earlier.unwrap_or(reg)));
        self.known.insert(operation.with_regs(|reg| self.name(reg)), reg);
        let depth = if may_move { self.loops_that_change(operation.regs()) } else { self.loops.len() };
        let (is_truth, zeros) = (self.gives_a_truth(operation), self.zeros_after(operation));
        let register = &mut self.regs[reg.0 as usize];
        *register = Register { operation: Some(operation), name, is_truth, zeros, is_in_scope: true, ..*register };
        if earliest == Level::Routine {
            register.level = Level::Routine;
            self.on_entry.push(inst);
        } else if is_for_each_state {
            register.level = Level::State;
            self.for_each_state.push(inst);
        } else if let Some(outermost) = self.loops.get_mut(depth) {
            register.position = outermost.head;
            outermost.hoisted.push(reg);
            self.inserted.push((outermost.head, inst));
        } else {
            self.scope.push((self.insts.len(), Scoped::Set(reg)));
            self.insts.push(inst);
        }
        reg
    }

    pub fn binary(&mut self, op: Binary, a: Operand, b: Operand) -> Reg {
        self.shared(Operation::Binary(op, a, b), !matches!(op, Binary::Div | Binary::DivSmall))
    }

    /// The bounds that the branches so far have given a register.
    pub fn fact(&self, reg: Reg) -> Option<Interval> {
        self.facts.get(&self.name(reg)).copied()
    }

    /// It holds from the last instruction on.
    pub fn add_fact(&mut self, reg: Reg, bounds: Interval) {
        let name = self.name(reg);
        let before = self.facts.insert(name, bounds);
        self.scope.push((self.insts.len() - 1, Scoped::Fact(name, before)));
    }

    pub fn var(&mut self) -> Var {
        self.vars += 1;
        Var(self.vars - 1)
    }

    /// Notes that a variable is needed until the routine returns.
    pub fn make_lasting(&mut self, var: Var) {
        self.lasting_vars.push(var);
    }

    /// Says whether the code from here on is seldom run, and returns whether that before it was.
    pub fn set_seldom_run(&mut self, is_seldom_run: bool) -> bool {
        std::mem::replace(&mut self.is_seldom_run, is_seldom_run)
    }

    pub fn is_seldom_run(&self) -> bool {
        self.is_seldom_run
    }

    pub fn label(&mut self) -> Label {
        self.is_cold.push(self.is_seldom_run);
        Label(self.is_cold.len() as u32 - 1)
    }

    pub fn cold_label(&mut self) -> Label {
        self.is_cold.push(true);
        Label(self.is_cold.len() as u32 - 1)
    }

    pub fn jump(&mut self, label: Label) {
        self.push(Inst::Jump(label));
    }

    /// Places the head of a loop, out of which operations are hoisted until `end_loop`.
    pub fn begin_loop(&mut self) -> Label {
        let head = self.label();
        self.loops.push(Loop { head: self.insts.len(), hoisted: vec![] });
        self.place(head);
        head
    }

    pub fn end_loop(&mut self) {
        for reg in self.loops.pop().into_iter().flat_map(|ended| ended.hoisted) {
            self.regs[reg.0 as usize].is_in_scope = false;
        }
    }

    /// Jumps back to the head of a loop.
    pub fn repeat(&mut self, head: Label) {
        self.insts.push(Inst::Jump(head));
        self.is_reached = false;
    }

    pub fn loop_depth(&self) -> usize {
        self.loops.len()
    }

    /// How many of the loops, from the outermost, set any of these registers.
    pub fn loops_that_change(&self, regs: impl Iterator<Item = Reg>) -> usize {
        let registers = regs.map(|reg| &self.regs[reg.0 as usize]).filter(|register| register.level == Level::Here);
        let latest = registers.map(|register| register.position).max().unwrap_or(0);
        self.loops.partition_point(|open| open.head < latest)
    }

    /// Where a round of the loop at this depth begins; at depth 0, the work on a state.
    pub fn start_of_round(&self, depth: usize) -> usize {
        depth.checked_sub(1).map_or(self.state_position.unwrap_or(0), |place| self.loops[place].head + 1)
    }

    pub fn insert(&mut self, position: usize, inst: Inst) {
        self.inserted.push((position, inst));
    }

    pub fn place(&mut self, label: Label) {
        self.insts.push(Inst::Place(label));
        let Some(at) = self.awaited.iter().position(|awaited| awaited.label == label) else { return };
        let Awaited { depth, fact, .. } = self.awaited.swap_remove(at);
        self.narrow_scope(depth);
        if let (Some((reg, value)), false) = (fact, self.is_reached) {
            self.learn(reg, Interval::exactly(value));
        }
        self.is_reached = true;
    }

    fn narrow_scope(&mut self, depth: usize) {
        for (_, scoped) in self.scope.drain(depth.min(self.scope.len())..).rev() {
            match scoped {
                Scoped::Set(reg) => self.regs[reg.0 as usize].is_in_scope = false,
                Scoped::Fact(name, Some(before)) => drop(self.facts.insert(name, before)),
                Scoped::Fact(name, None) => drop(self.facts.remove(&name)),
            }
        }
        for awaited in &mut self.awaited {
            awaited.depth = awaited.depth.min(depth);
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { position: self.insts.len(), is_reached: self.is_reached }
    }

    pub fn cut_back(&mut self, mark: Mark) {
        self.narrow_scope(self.scope.partition_point(|&(position, _)| position < mark.position));
        for inst in self.insts.split_off(mark.position) {
            // No path needs it now, so the next to do so will not be a second.
            if let Inst::Compute(reg, operation) = inst
                && self.name(reg) == reg
            {
                self.known.remove(&operation.with_regs(|reg| self.name(reg)));
            }
        }
        self.inserted.retain(|&(position, _)| position < mark.position);
        self.is_reached = mark.is_reached;
    }
}

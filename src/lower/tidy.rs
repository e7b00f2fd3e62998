//! The last pass over a routine's instructions.

use super::code::{Code, Inst, Label, Operand, Var};

const MOST_LASTING_IN_REGISTERS: usize = 5;

/// A label at which code does nothing but branch on a variable.
#[derive(Clone, Copy)]
struct Fork {
    var: Var,
    when: bool,
    taken: Label,
    onward: Label,
}

impl Code {
    /// About how many instructions a state takes, if each loop makes a few rounds.
    pub fn effort(&self) -> usize {
        const USUAL_ROUNDS: usize = 4;
        let (mut efforts, mut is_cold) = (vec![None; self.is_cold.len()], false);
        let (mut effort, mut last_round) = (0usize, 0);
        for &inst in &self.insts {
            match inst {
                Inst::Place(label) => {
                    (efforts[label.0 as usize], is_cold) = (Some(effort), self.is_cold[label.0 as usize])
                }
                Inst::Jump(label) if let Some(before) = efforts[label.0 as usize] => {
                    last_round = effort - before;
                    effort = before.saturating_add(last_round.saturating_mul(USUAL_ROUNDS));
                }
                _ => effort = effort.saturating_add(usize::from(inst.is_work() && !is_cold)),
            }
        }
        last_round
    }

    pub fn tidy(&mut self) {
        self.drop_unneeded();
        if self.thread_jumps() {
            self.drop_unneeded();
        }
        let mut is_set = vec![false; self.regs];
        self.insts.iter().filter_map(|inst| inst.result()).for_each(|reg| is_set[reg.0 as usize] = true);
        self.lasting_regs.retain(|reg| is_set[reg.0 as usize]);
        if self.lasting_regs.len() <= MOST_LASTING_IN_REGISTERS {
            self.lasting_regs.clear();
        }
    }

    /// A path that sets a variable to a constant and jumps to a test of it goes where the test would send it.
    fn thread_jumps(&mut self) -> bool {
        let forks = self.forks();
        let mut has_threaded = false;
        for position in 0..self.insts.len() {
            let Inst::Jump(label) = self.insts[position] else { continue };
            let Some(fork) = forks.get(label.0 as usize).copied().flatten() else { continue };
            let mut sets = self.insts[..position].iter().rev().map_while(|inst| match *inst {
                Inst::Set(var, value) => Some((var, value)),
                _ => None,
            });
            if let Some((_, Operand::Number(value))) = sets.find(|&(var, _)| var == fork.var) {
                self.insts[position] = Inst::Jump(if (value != 0) == fork.when { fork.taken } else { fork.onward });
                has_threaded = true;
            }
        }
        has_threaded
    }

    /// The fork at each label. It places a label after each.
    fn forks(&mut self) -> Vec<Option<Fork>> {
        let mut uses = vec![0; self.regs];
        for reg in self.insts.iter().flat_map(|inst| inst.operands()).filter_map(|operand| operand?.reg()) {
            uses[reg.0 as usize] += 1;
        }
        let (mut forks, mut is_jumped_to) = (vec![None; self.is_cold.len()], vec![false; self.is_cold.len()]);
        let mut insts = Vec::with_capacity(self.insts.len());
        for &inst in &self.insts {
            insts.push(inst);
            if let Inst::Jump(label) = inst {
                // A loop is only ever entered at its head.
                forks[label.0 as usize] = None;
                is_jumped_to[label.0 as usize] = true;
            }
            if let [.., Inst::Place(label), Inst::Get(reg, var), Inst::Branch(tested, when, taken)] = insts[..]
                && tested == Operand::Reg(reg)
                && uses[reg.0 as usize] == 1
                && is_jumped_to.get(label.0 as usize) == Some(&true)
            {
                let onward = Label(self.is_cold.len() as u32);
                self.is_cold.push(self.is_cold[label.0 as usize]);
                forks[label.0 as usize] = Some(Fork { var, when, taken, onward });
                insts.push(Inst::Place(onward));
            }
        }
        self.insts = insts;
        forks
    }

    /// Drops what cannot be reached, and what nothing needs.
    fn drop_unneeded(&mut self) {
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

//! Values that last as long as a routine. They are kept in its environment, where they crowd no others out of registers.

use super::code::{Code, Inst};

/// For each register and each variable, the word of the environment that holds it, if one does.
pub struct Homes {
    pub regs: Vec<Option<usize>>,
    pub vars: Vec<Option<usize>>,
}

impl Homes {
    /// `reserve` gives a new word of the environment.
    pub fn of(code: &Code, mut reserve: impl FnMut() -> usize) -> Self {
        let mut homes = Homes { regs: vec![None; code.regs], vars: vec![None; code.vars] };
        let mut is_lasting = vec![false; code.regs];
        code.lasting_regs.iter().for_each(|reg| is_lasting[reg.0 as usize] = true);
        for &inst in &code.insts {
            if let Inst::Compute(reg, operation) = inst
                && is_lasting[reg.0 as usize]
            {
                // An input stays where it was put.
                homes.regs[reg.0 as usize] = Some(operation.slot_read().unwrap_or_else(&mut reserve));
            }
        }
        for var in &code.lasting_vars {
            homes.vars[var.0 as usize] = Some(reserve());
        }
        homes
    }
}

//! What a move is called in a route.

use rustc_hash::FxHashMap;
use triomphe::Arc;

use super::{Choice, Draws, Eval, Frame, Instance, State};
use crate::budget::Stop;
use crate::ir::{Expr, Kind, Move, Needs, Place, Program, Stmt, each_stmt};
use crate::value::{Cell, Value};

const WAYS: [(Cell, &str); 4] =
    [(Cell::flat(-1, 0), "up"), (Cell::flat(1, 0), "down"), (Cell::flat(0, -1), "left"), (Cell::flat(0, 1), "right")];

/// Names the moves of one route. Most routes have a few names over and over, which then share their text.
#[derive(Default)]
pub struct Namer(FxHashMap<Choice, Arc<String>>);

impl Namer {
    const MOST_REMEMBERED: usize = 1 << 12;

    pub fn name(&mut self, choice: &Choice, instance: &Instance, from: &State) -> Result<Arc<String>, Stop> {
        if let Some(name) = self.0.get(choice) {
            return Ok(name.clone());
        }
        let name = Arc::new(choice.name(instance, from)?);
        if self.0.len() < Self::MOST_REMEMBERED && choice.has_one_name(instance.program) {
            self.0.insert(choice.clone(), name.clone());
        }
        Ok(name)
    }
}

impl Choice {
    /// What the move `says` when it is made from this state, or else its plain name.
    pub fn name(&self, instance: &Instance, from: &State) -> Result<String, Stop> {
        let step = &instance.program.rules.moves[self.index];
        if step.telling.is_empty() {
            return Ok(self.plain_name(instance.program));
        }
        let mut frame = Frame { draws: Draws::new(self.ticket), ..Frame::default() };
        for ((local, _), value) in step.parameters.iter().zip(&self.arguments) {
            frame.locals[*local] = value.clone();
        }
        let mut eval = Eval::new(instance, &mut frame);
        eval.enter(from);
        eval.run(&step.telling)?;
        Ok(match &frame.locals[Program::SAID] {
            Value::Text(said) => said.to_string(),
            _ => self.plain_name(instance.program),
        })
    }

    /// What the move is called when it is chosen, before chance has had its say.
    pub fn name_before_draws(&self, instance: &Instance, from: &State) -> Result<String, Stop> {
        let mut draws = false;
        let telling = &instance.program.rules.moves[self.index].telling;
        each_stmt(telling, &mut |stmt| draws |= matches!(stmt, Stmt::Draw(..)));
        if draws { Ok(self.plain_name(instance.program)) } else { self.name(instance, from) }
    }

    /// Whether `name` is the same from every state.
    fn has_one_name(&self, program: &Program) -> bool {
        let mut reads_the_state = false;
        let telling = &program.rules.moves[self.index].telling;
        each_stmt(telling, &mut |stmt| reads_the_state |= stmt.expr().needs.any_of(Needs::STATE));
        !reads_the_state
    }

    /// "right", "wait", "run(down, 3)".
    pub fn plain_name(&self, program: &Program) -> String {
        let step = &program.rules.moves[self.index];
        let mut name = step.name.clone();
        for (place, (value, (local, _))) in self.arguments.iter().zip(&step.parameters).enumerate() {
            match place {
                0 if step.name.is_empty() => {}
                0 => name.push('('),
                _ => name.push_str(", "),
            }
            match WAYS.iter().find(|way| Some(way.0) == value.cell()) {
                Some((_, way)) if !sets_pos_to(step, *local) => name.push_str(way),
                _ => name.push_str(&value.show(program.is_layered())),
            }
        }
        if !step.name.is_empty() && !self.arguments.is_empty() {
            name.push(')');
        }
        name
    }
}

/// Whether the parameter is a place to go to, and so no direction.
fn sets_pos_to(step: &Move, parameter: usize) -> bool {
    let is_parameter = |target: &Expr| matches!(target.kind, Kind::Local(local) if local == parameter);
    step.body.iter().any(|stmt| matches!(stmt, Stmt::Assign(Place::Pos, target, _) if is_parameter(target)))
}

//! The moves that may be tried from a state.

use super::{Attempt, Eval, Instance};
use crate::budget::Stop;
use crate::ir::{Move, Mover};
use crate::value::{Cell, Value};

/// A move with values for its parameters, and one of its outcomes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    pub index: usize,
    pub arguments: Vec<Value>,
    /// See `Draws`. It is 0 for the first outcome, and so wherever there is no chance.
    pub ticket: i64,
}

impl Choice {
    /// Where the move aims: the first of its arguments that leads to a neighbour.
    pub fn direction(&self) -> Option<Cell> {
        self.arguments.iter().filter_map(Value::cell).find(|offset| offset.is_a_direction())
    }

    /// The cell that a refused move was bound for, given how far it got. One that never set out has only its aim.
    pub fn bound_for(&self, instance: &Instance, from: Cell, got_to: Cell) -> Cell {
        let aimed = || instance.shape().ok()?.step(from, self.direction()?, instance.program.wraps());
        if got_to == from { aimed().unwrap_or(from) } else { got_to }
    }
}

impl Eval<'_> {
    /// Every move that may be tried from the frame's state, in the order declared. `latest` is as for `attempt`.
    pub fn choices(&mut self, latest: i64) -> Result<Vec<Choice>, Stop> {
        let rules = &self.instance.program.rules;
        if self.frame.state.is_opponents_turn(rules) {
            return self.replies(latest);
        }
        let choices = self.choices_of(Mover::Walker)?;
        if rules.chance.is_some() { self.with_outcomes(choices, latest) } else { Ok(choices) }
    }

    fn choices_of(&mut self, mover: Mover) -> Result<Vec<Choice>, Stop> {
        let mut choices = Vec::new();
        let moves = self.instance.program.rules.moves.iter().enumerate();
        for (index, step) in moves.filter(|(_, step)| step.mover == mover) {
            self.list_choices(step, &mut Choice { index, arguments: vec![], ticket: 0 }, &mut choices)?;
        }
        Ok(choices)
    }

    fn list_choices(&mut self, step: &Move, choice: &mut Choice, choices: &mut Vec<Choice>) -> Result<(), Stop> {
        let Some((local, over)) = step.parameters.get(choice.arguments.len()) else {
            choices.push(choice.clone());
            return self.tick();
        };
        for member in self.collection(over)?.members() {
            self.frame.locals[*local] = member.clone();
            choice.arguments.push(member);
            self.list_choices(step, choice, choices)?;
            choice.arguments.pop();
        }
        Ok(())
    }

    fn replies(&mut self, latest: i64) -> Result<Vec<Choice>, Stop> {
        let mut choices = self.choices_of(Mover::Opponent)?;
        for choice in &choices {
            if self.rehearse(choice, latest)?.is_none() || self.frame.draws.is_committed {
                return Ok(choices);
            }
        }
        choices.extend(self.choices_of(Mover::PassingOpponent)?);
        Ok(choices)
    }

    fn with_outcomes(&mut self, moves: Vec<Choice>, latest: i64) -> Result<Vec<Choice>, Stop> {
        let mut outcomes = Vec::new();
        for mut choice in moves {
            loop {
                self.tick()?;
                outcomes.push(choice.clone());
                choice.ticket = self.rehearse(&choice, latest)?.map_or(0, |_| self.frame.draws.next);
                if choice.ticket == 0 {
                    break;
                }
            }
        }
        Ok(outcomes)
    }

    /// Tries a move, and puts the state back. `None` on an error, which is reported when the move is tried in earnest.
    fn rehearse(&mut self, choice: &Choice, latest: i64) -> Result<Option<Attempt>, Stop> {
        let origin = self.frame.state.clone();
        let attempt = self.attempt(choice, latest);
        self.enter(&origin);
        match attempt {
            Err(Stop::Error(_)) => Ok(None),
            attempt => attempt.map(Some),
        }
    }
}

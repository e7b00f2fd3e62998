//! Statements, and one step of a route. This file is the meaning of a move.

use super::{Choice, Draws, Eval, State};
use crate::budget::Stop;
use crate::builtins::Fault;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Clock, Expr, Mover, Place, Program, Stmt};
use crate::limits::{COST_ITEMS, LOOP_STEPS};
use crate::value::Value;

pub enum Flow {
    Next,
    Refused(Span),
    /// `pos` was set off the grid.
    OffGrid(Span),
    Return(Value),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Step {
    pub duration: i64,
    pub cost: [i64; COST_ITEMS],
    pub is_opponents: bool,
}

impl Step {
    /// What the step adds to a clock. Of a list, `cost` counts the first item.
    pub fn advance(&self, clock: Clock) -> i64 {
        match clock {
            Clock::Time => self.duration,
            Clock::Cost => self.cost[0],
            Clock::Moves => (!self.is_opponents).into(),
        }
    }
}

/// How trying a move ended. The frame then holds the state that it led to, or got as far as.
#[derive(Clone, Copy, Debug)]
pub enum Attempt {
    Made(Step),
    Refused(Span),
    OffGrid(Span),
    TooLate,
}

impl Eval<'_> {
    pub fn run(&mut self, block: &[Stmt]) -> Result<Flow, Stop> {
        for stmt in block {
            match self.statement(stmt)? {
                Flow::Next => {}
                other => return Ok(other),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<Flow, Stop> {
        match stmt {
            Stmt::Assign(Place::Local(local), value, _) if self.change_in_place(*local, value)? => {}
            Stmt::Let(local, value) | Stmt::Assign(Place::Local(local), value, _) => {
                self.frame.locals[*local] = self.value(value)?
            }
            Stmt::Assign(Place::Var(index), value, _) => self.frame.state.variables[*index] = self.value(value)?,
            Stmt::Assign(Place::Pos, value, span) => {
                let target = if self.instance.program.wraps() {
                    self.wrapping(value, Some(self.instance.shape()?.area()))?
                } else {
                    self.value(value)?
                };
                let cell = target.cell().ok_or_else(|| self.unusable(value, &target))?;
                match self.instance.shape()?.place(cell, self.instance.program.wraps()) {
                    Some(cell) => self.frame.state.pos = cell,
                    None => return Ok(Flow::OffGrid(*span)),
                }
            }
            Stmt::If(condition, then, otherwise) => {
                let branch = if self.truth(condition)? { then } else { otherwise };
                return self.run(branch);
            }
            Stmt::For(local, over, body) => {
                for member in self.collection(over)?.members() {
                    self.tick()?;
                    self.frame.locals[*local] = member;
                    match self.run(body)? {
                        Flow::Next => {}
                        other => return Ok(other),
                    }
                }
            }
            Stmt::While(condition, body) => return self.repeat(condition, body),
            Stmt::Require(condition, rule) if !self.truth(condition)? => return Ok(Flow::Refused(*rule)),
            Stmt::Require(..) => {}
            Stmt::Visit(from, rule) => {
                let (from, pos) = (self.value(from)?, self.frame.state.pos);
                if let Some(trail) = self.frame.state.trail.as_mut().filter(|_| from.cell() != Some(pos)) {
                    if trail.contains(pos) {
                        return Ok(Flow::Refused(*rule));
                    }
                    trail.insert(trail.shape().delta(pos) as usize);
                }
            }
            Stmt::Draw(local, range) => self.draw(*local, range)?,
            Stmt::Odds(part, factor) => self.weigh(*part, factor)?,
            Stmt::Takes(duration) => {
                self.frame.takes = self.int(duration)?;
                if self.frame.takes < 0 {
                    return Err(below_zero("take", duration, self.frame.takes.to_string()));
                }
            }
            Stmt::Costs(cost) => {
                let value = self.value(cost)?;
                match cost_items(&value) {
                    None => return Err(self.explain(Fault::NoValue, cost, &[])),
                    Some(items) if items < [0; COST_ITEMS] => {
                        return Err(below_zero("cost", cost, self.instance.show(&value)));
                    }
                    Some(_) => self.frame.costs = Some(value),
                }
            }
            Stmt::Return(value) => return Ok(Flow::Return(self.value(value)?)),
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, condition: &Expr, body: &[Stmt]) -> Result<Flow, Stop> {
        for _ in 0..LOOP_STEPS {
            self.tick()?;
            if !self.truth(condition)? {
                return Ok(Flow::Next);
            }
            match self.run(body)? {
                Flow::Next => {}
                other => return Ok(other),
            }
        }
        Err(Diagnostic::error(
            Code::RunawayLoop,
            format!("this loop is still running at the limit of {LOOP_STEPS} steps"),
        )
        .label(condition.span, "still true")
        .advise("make sure that the loop's body brings the condition to an end")
        .into())
    }

    /// Tries a move from the frame's state. No state lies beyond the time `latest`.
    ///
    /// If it is not made and the frame's draws are committed, the move was possible, and the walker has lost by it.
    pub fn attempt(&mut self, choice: &Choice, latest: i64) -> Result<Attempt, Stop> {
        let rules = &self.instance.program.rules;
        let declared = &rules.moves[choice.index];
        for ((local, _), value) in declared.parameters.iter().zip(&choice.arguments) {
            self.frame.locals[*local] = value.clone();
        }
        self.frame.locals[Program::ORIGIN] = Value::Cell(self.frame.state.pos);
        let is_opponents = declared.mover != Mover::Walker;
        (self.frame.takes, self.frame.costs) = ((!is_opponents).into(), None);
        self.frame.draws = Draws::new(choice.ticket);
        if let Some(refusal) = refusal(self.run(&declared.body)?) {
            return Ok(refusal);
        }
        let cost = cost_items(&self.frame.costs.take().unwrap_or(Value::Int(self.frame.takes))).unwrap_or_default();
        let step = Step { duration: self.frame.takes, cost, is_opponents };
        self.frame.draws.is_committed |= is_opponents;
        for clock in Clock::ALL {
            let reading = &mut self.frame.state.clocks[clock as usize];
            *reading = reading.checked_add(step.advance(clock)).ok_or_else(|| clock_overflow(clock, declared.span))?;
        }
        if self.frame.state.clocks[Clock::Time as usize] > latest {
            return Ok(Attempt::TooLate);
        }
        Ok(refusal(self.run(rules.arrival_after(declared))?).unwrap_or(Attempt::Made(step)))
    }

    /// Loads a state into the frame, reusing its allocations.
    pub fn enter(&mut self, state: &State) {
        let own = &mut self.frame.state;
        (own.pos, own.clocks) = (state.pos, state.clocks);
        own.variables.clone_from(&state.variables);
        own.trail.clone_from(&state.trail);
    }
}

fn refusal(flow: Flow) -> Option<Attempt> {
    match flow {
        Flow::Refused(rule) => Some(Attempt::Refused(rule)),
        Flow::OffGrid(rule) => Some(Attempt::OffGrid(rule)),
        Flow::Next | Flow::Return(_) => None,
    }
}

fn cost_items(cost: &Value) -> Option<[i64; COST_ITEMS]> {
    let mut items = [0; COST_ITEMS];
    match cost {
        Value::List(list) if list.len() <= COST_ITEMS => {
            list.iter().zip(&mut items).try_for_each(|(item, slot)| item.number().map(|number| *slot = number))?
        }
        _ => items[0] = cost.number()?,
    }
    Some(items)
}

fn below_zero(verb: &str, expr: &Expr, value: String) -> Stop {
    Diagnostic::error(Code::BadValue, format!("a move cannot {verb} less than zero"))
        .label(expr.span, format!("this is {value}"))
        .advise("to count a gain, keep it in a state variable and ask for `most` of it, or put it in a list after an item above zero: `costs [1, -gain]`")
        .into()
}

fn clock_overflow(clock: Clock, step: Span) -> Stop {
    Diagnostic::error(Code::Overflow, format!("`{}` overflows 64 bits", clock.name()))
        .label(step, "in this move")
        .advise("use smaller units")
        .into()
}

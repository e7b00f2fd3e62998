//! The `reference` back end: unpack a state, interpret the rules plainly, pack what comes out.

use std::rc::Rc;

use crate::analysis::{FreeStarts, Query, initial_value};
use crate::budget::Stop;
use crate::diagnostic::words::counted;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::{Attempt, Choice, Draws, Eval, Flow, Frame, State, Step};
use crate::graph::{Batch, Cost, Edges, States};
use crate::ir::{Clock, Expr, Place, Program, Stmt, VariableForm};
use crate::layout::{Layout, Model, Probe, Searched};
use crate::search::LOSING_COST;
use crate::value::{CellSet, Value};

/// Where the search was when a rule failed.
#[derive(Clone)]
pub struct Failure {
    pub state: Vec<u64>,
    pub choice: Option<Choice>,
}

pub struct Reference<'p> {
    pub query: Query<'p>,
    pub model: Model<'p>,
    pub layout: Layout,
    pub failure: Option<Box<Failure>>,
    frame: Frame,
    origin: State,
    /// The moves, if they are the same from every state.
    fixed_choices: Option<Rc<[Choice]>>,
    packed: Vec<u64>,
}

impl<'p> Reference<'p> {
    pub fn new(query: Query<'p>, model: Model<'p>) -> Result<Self, Stop> {
        let layout = Layout::new(&query, &model)?;
        Ok(Self::with_layout(query, model, layout))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn with_layout(query: Query<'p>, model: Model<'p>, layout: Layout) -> Self {
        Reference {
            packed: vec![0; layout.words],
            frame: Frame::new(query.instance.program),
            origin: State::default(),
            query,
            model,
            layout,
            failure: None,
            fixed_choices: None,
        }
    }

    #[inline]
    pub fn searched(&self) -> Searched<'_, 'p> {
        Searched { query: &self.query, model: &self.model, layout: &self.layout }
    }

    /// The states in which a route may begin.
    pub fn start_states(&mut self, visit: &mut dyn FnMut(&State, &[u64])) -> Result<(), Stop> {
        let (rules, instance) = (self.query.rules(), &self.query.instance);
        // `avoid` changes no variable, so these serve every start.
        for (value, variable) in self.frame.state.variables.iter_mut().zip(&rules.variables) {
            *value = initial_value(instance, variable)?;
        }
        let cells = if self.layout.has_walker { &self.query.starts[..] } else { &[Default::default()] };
        let free = FreeStarts::of(instance)?;
        let starts = cells.iter().flat_map(|&pos| (0..free.count).map(move |choice| (pos, choice)));
        for (count, (pos, choice)) in starts.enumerate().filter(|_| self.query.latest.is_none_or(|latest| latest >= 0))
        {
            if count % 1024 == 1023 || self.layout.words > 64 {
                instance.budget.check()?;
            }
            let state = &mut self.frame.state;
            free.choose(choice, &mut state.variables);
            (state.pos, state.clocks, state.trail) = (pos, [0; 3], None);
            if self.model.has_trail {
                let mut trail = Box::new(CellSet::empty(self.layout.shape));
                trail.insert(self.layout.shape.delta(pos) as usize);
                state.trail = Some(trail);
            }
            if matches!(Eval::new(instance, &mut self.frame).run(&rules.avoid)?, Flow::Next) {
                self.layout
                    .pack(&self.frame.state, &mut self.packed)
                    .map_err(|index| self.outside_domain(index, None))?;
                visit(&self.frame.state, &self.packed);
            }
        }
        Ok(())
    }

    /// The moves that may be tried from a state.
    pub fn choices(&mut self, state: &State) -> Result<Rc<[Choice]>, Stop> {
        if let Some(choices) = &self.fixed_choices {
            return Ok(choices.clone());
        }
        let mut eval = Eval::new(&self.query.instance, &mut self.frame);
        eval.enter(state);
        let choices: Rc<[Choice]> = eval.choices(self.query.latest.unwrap_or(i64::MAX))?.into();
        let rules = self.query.rules();
        let mut parameters = rules.moves.iter().flat_map(|step| &step.parameters);
        if rules.is_solitary() && parameters.all(|(_, over)| !over.needs.any_of(crate::ir::Needs::STATE)) {
            self.fixed_choices = Some(choices.clone());
        }
        Ok(choices)
    }

    /// Tries a move. If it is made, `arrived` gives the state that it leads to.
    pub fn attempt(&mut self, from: &State, choice: &Choice) -> Result<Attempt, Stop> {
        let mut eval = Eval::new(&self.query.instance, &mut self.frame);
        eval.enter(from);
        let attempt = eval.attempt(choice, self.query.latest.unwrap_or(i64::MAX))?;
        if matches!(attempt, Attempt::Made(_)) {
            self.layout
                .pack(&self.frame.state, &mut self.packed)
                .map_err(|index| self.outside_domain(index, Some(choice)))?;
        }
        Ok(attempt)
    }

    /// Tries what `move wait` would do, though the spec may have no such move. Returns whether `arrived` has a state.
    pub fn attempt_to_wait(&mut self, from: &State) -> Result<bool, Stop> {
        let mut eval = Eval::new(&self.query.instance, &mut self.frame);
        eval.enter(from);
        eval.frame.locals[Program::ORIGIN] = Value::Cell(from.pos);
        eval.frame.state.clocks = from.clocks.map(|reading| reading.saturating_add(1));
        let is_in_time = self.query.latest.is_none_or(|latest| from.clocks[Clock::Time as usize] < latest);
        let is_made = is_in_time && matches!(eval.run(&self.query.rules().arrival)?, Flow::Next);
        Ok(is_made && self.layout.pack(&self.frame.state, &mut self.packed).is_ok())
    }

    pub fn arrived(&self) -> (&State, &[u64]) {
        (&self.frame.state, &self.packed)
    }

    /// Those of the move that was last tried.
    pub fn draws(&self) -> &Draws {
        &self.frame.draws
    }

    /// Whether the attempt that was just made is an outcome of a possible move, though perhaps one that loses.
    pub fn is_an_outcome(&self, attempt: Attempt) -> bool {
        matches!(attempt, Attempt::Made(_)) || self.draws().is_committed
    }

    /// What stopped the attempt that was just made, as the end of a sentence about the move.
    pub fn refusal(&self, attempt: Attempt) -> Option<String> {
        let source = &self.query.instance.program.source;
        let (breaks, leaves) = match self.draws().is_committed {
            true => ("ran into", "left"),
            false => ("is refused by", "would leave"),
        };
        Some(match attempt {
            Attempt::Made(_) => return None,
            Attempt::Refused(rule) => format!("{breaks} `{}` (line {})", source.quote(rule), source.line_of(rule)),
            Attempt::OffGrid(rule) => format!("{leaves} the grid (line {})", source.line_of(rule)),
            Attempt::TooLate => {
                format!("{breaks} the `arrive` rule: the time is up at {}", self.query.latest.unwrap_or(0))
            }
        })
    }

    fn push_outcome(&self, choice: &Choice, attempt: Attempt, origin: (usize, &[u64]), out: &mut Edges) {
        let (target, cost) = match attempt {
            Attempt::Made(step) => (&self.packed[..], self.edge_cost(&step).number()),
            _ => (origin.1, LOSING_COST),
        };
        out.push(origin.0, target, Cost([cost, self.draws().weight, self.draws().total, choice.ticket]));
    }

    /// What a step adds to the search's measure.
    pub fn edge_cost(&self, step: &Step) -> Cost {
        match self.model.measure {
            Some(Clock::Cost) => Cost(step.cost),
            measure => measure.map_or(0, |clock| step.advance(clock)).into(),
        }
    }

    pub(super) fn expand(&mut self, batch: Batch, index: usize, out: &mut Edges) -> Result<(), Stop> {
        let mut origin = std::mem::take(&mut self.origin);
        origin.variables.resize(self.layout.variables.len(), Value::None);
        self.layout.unpack(batch.state(index), batch.spent(index), &mut origin);
        let mut failed_at = None;
        let expanded = self.choices(&origin).and_then(|choices| {
            choices.iter().enumerate().try_for_each(|(tried, choice)| {
                if tried % 1024 == 1023 || self.layout.words > 64 {
                    self.query.instance.budget.check()?;
                }
                let attempt = self.attempt(&origin, choice).inspect_err(|_| failed_at = Some(choice.clone()))?;
                if self.model.has_outcomes {
                    if self.is_an_outcome(attempt) {
                        self.push_outcome(choice, attempt, (index, batch.state(index)), out);
                    }
                } else if let Attempt::Made(step) = attempt {
                    let span = self.query.rules().moves[choice.index].span;
                    let overflow = || {
                        Diagnostic::error(Code::Overflow, "the cost of a route overflows 64 bits")
                            .label(span, "in this move")
                            .advise("use smaller units")
                    };
                    out.push(
                        index,
                        &self.packed,
                        batch.cost(index).checked_add(self.edge_cost(&step)).ok_or_else(overflow)?,
                    );
                }
                Ok(())
            })
        });
        self.origin = origin;
        expanded.inspect_err(|_| {
            self.failure = Some(Box::new(Failure { state: batch.state(index).to_vec(), choice: failed_at }))
        })
    }

    /// Whether a route ends in this state.
    pub fn is_goal(&mut self, state: &State) -> Result<bool, Stop> {
        Eval::new(&self.query.instance, &mut self.frame).enter(state);
        self.is_at_goal()
    }

    fn is_at_goal(&mut self) -> Result<bool, Stop> {
        if self.query.goal.is_none()
            || self.query.exactly_at.is_some_and(|time| self.frame.state.clocks[Clock::Time as usize] != time)
        {
            return Ok(false);
        }
        let mut eval = Eval::new(&self.query.instance, &mut self.frame);
        self.query.goal_conditions().try_fold(true, |all, condition| Ok(all && eval.truth(condition)?))
    }

    fn on_state<T>(
        &mut self,
        batch: Batch,
        index: usize,
        work: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.layout.unpack(batch.state(index), batch.spent(index), &mut self.frame.state);
        work(self).inspect_err(|_| {
            self.failure = Some(Box::new(Failure { state: batch.state(index).to_vec(), choice: None }))
        })
    }

    /// An expression's value on a state. With `must_exist`, `none` is an error.
    pub fn value(&mut self, expr: &Expr, batch: Batch, index: usize, must_exist: bool) -> Result<Value, Stop> {
        self.on_state(batch, index, |this| {
            let mut eval = Eval::new(&this.query.instance, &mut this.frame);
            eval.value(expr).and_then(|value| {
                if must_exist && value == Value::None { Err(eval.unusable(expr, &value)) } else { Ok(value) }
            })
        })
    }

    pub(super) fn probe(&mut self, probe: Probe, batch: Batch, index: usize) -> Result<i64, Stop> {
        self.on_state(batch, index, |this| {
            let mut eval = Eval::new(&this.query.instance, &mut this.frame);
            match probe {
                Probe::Goal => this.is_at_goal().map(i64::from),
                Probe::Estimate => {
                    this.model.estimate(this.query.instance.program).map_or(Ok(0), |estimate| eval.int(estimate))
                }
                Probe::Subject => {
                    let subject = this.query.question.subject.as_ref();
                    subject.map_or(Ok(0), |subject| Ok(eval.value(subject)?.number().unwrap_or(i64::MIN)))
                }
                Probe::GoalKey => this
                    .query
                    .question
                    .goal_key
                    .as_ref()
                    .map_or(Ok(0), |key| Ok(this.layout.key_number(&eval.value(key)?).unwrap_or(i64::MIN))),
            }
        })
    }

    /// Fills in the last words of a state, of which less is better.
    pub(super) fn rank(&mut self, states: &mut States, index: usize) -> Result<(), Stop> {
        let first = self.layout.words - self.model.ranks.len();
        for place in 0..self.model.ranks.len() {
            let rank = self.model.ranks[place];
            let measure = self.on_state(states.batch(), index, |this| {
                Eval::new(&this.query.instance, &mut this.frame).int(&rank.measure)
            })?;
            states.state_mut(index)[first + place] = if rank.more_is_better { !measure } else { measure } as u64;
        }
        Ok(())
    }

    /// Whether `prune when` cuts a state.
    pub(super) fn is_pruned(&mut self, batch: Batch, index: usize) -> Result<bool, Stop> {
        if !self.model.prunes_when {
            return Ok(false);
        }
        self.on_state(batch, index, |this| {
            let mut eval = Eval::new(&this.query.instance, &mut this.frame);
            let conditions = &this.query.instance.program.hints.prune_when;
            conditions.iter().try_fold(false, |any, condition| Ok(any || eval.truth(condition)?))
        })
    }

    #[cold]
    fn outside_domain(&self, index: usize, choice: Option<&Choice>) -> Stop {
        let (rules, instance) = (self.query.rules(), &self.query.instance);
        let (variable, value) = (&rules.variables[index], instance.show(&self.frame.state.variables[index]));
        let domain = variable
            .domain
            .as_ref()
            .and_then(|domain| instance.fixed(domain).ok())
            .map_or("int".to_string(), |domain| instance.show(&domain));
        let mut assignments = Vec::new();
        for block in choice.map(|choice| [&rules.moves[choice.index].body, &rules.arrival]).into_iter().flatten() {
            crate::ir::each_stmt(block, &mut |stmt| {
                assignments.extend(if let Stmt::Assign(Place::Var(own), _, span) = stmt {
                    (*own == index).then_some(*span)
                } else {
                    None
                })
            });
        }
        let (keys, values) = (self.layout.variables[index].items, self.frame.state.variables[index].size());
        let is_miscounted = matches!(variable.form, VariableForm::Table(_)) && values != keys;
        let (verb, help) = match (choice, &variable.form) {
            (Some(_), _) if is_miscounted => {
                ("became", "a table keeps its size; give it one value for each of its keys")
            }
            (None, VariableForm::Table(_)) => {
                ("starts as", "give the table one value for each of its keys, all inside the domain")
            }
            (None, _) => ("starts as", "widen the domain, or change the first value"),
            _ => (
                "became",
                "a domain does not stop a move; forbid it with `require`, cap the value with `min`, or widen the domain",
            ),
        };
        let fault = match is_miscounted {
            true => format!("which has {} and not {keys}", counted(values, "item")),
            false => format!("outside its domain {domain}"),
        };
        let diagnostic = Diagnostic::error(Code::OutsideDomain, format!("`{}` {verb} {value}, {fault}", variable.name));
        assignments
            .into_iter()
            .take(3)
            .fold(diagnostic, |diagnostic, span| diagnostic.label(span, "changed here"))
            .label(variable.span, "the domain")
            .advise(help)
            .into()
    }
}

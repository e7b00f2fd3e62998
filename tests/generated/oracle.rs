//! Every state of a question, with the true clocks. It shares only `Eval`, the meaning of one step, with the product.

use num_rational::BigRational;
use rustc_hash::FxHashMap;

use crate::budget::Stop;
use crate::eval::{Attempt, Eval, Flow, Frame, Instance, State, Step};
use crate::ir::{Clock, Expr, Question, VariableForm};
use crate::value::{Cell, CellSet, Map, Value};

const MOST_STATES: usize = 600;

/// A few draws in a loop have millions of outcomes.
const MOST_CHOICES: usize = 200_000;

pub struct Edge {
    pub to: usize,
    pub name: String,
    pub step: Step,
}

/// One way in which a possible move may end.
pub struct Outcome {
    /// A place among its state's edges; `None` if it loses.
    pub edge: Option<usize>,
    pub probability: BigRational,
}

#[derive(Default)]
pub struct Graph {
    /// In the order found, breadth first.
    pub states: Vec<State>,
    pub starts: Vec<usize>,
    /// These three cover the states that were expanded, which come first.
    pub moves: Vec<Vec<Vec<Outcome>>>,
    pub is_goal: Vec<bool>,
    pub edges: Vec<Vec<Edge>>,
}

/// A rule failed, or a variable left its domain, in a state that can be reached.
pub struct Fault;

impl From<Stop> for Fault {
    fn from(_: Stop) -> Self {
        Fault
    }
}

impl Graph {
    pub fn is_whole(&self) -> bool {
        self.edges.len() == self.states.len()
    }
}

/// The oracle goes by a question's name, and not by what the product says that it demands.
pub fn name_of(question: &Question) -> &'static str {
    crate::questions::get(question.kind).name
}

/// Evaluates an expression in a state.
pub fn value_in(instance: &Instance, state: &State, expr: &Expr) -> Result<Value, Fault> {
    let mut frame = Frame::new(instance.program);
    let mut eval = Eval::new(instance, &mut frame);
    eval.enter(state);
    Ok(eval.value(expr)?)
}

struct Explorer<'a> {
    instance: &'a Instance<'a>,
    /// A clock that nothing reads stays at 0, or no graph would be finite.
    is_read: [bool; 3],
    numbers: FxHashMap<State, usize>,
    graph: Graph,
}

/// `instance` has the question's settings. `own_start` replaces the spec's.
pub fn explore(instance: &Instance, question: &Question, own_start: Option<&Value>) -> Result<Graph, Fault> {
    let (program, rules) = (instance.program, &instance.program.rules);
    let goal = question.goal.as_ref().or(rules.goal.as_ref());
    let conditions: Vec<&Expr> = goal.into_iter().chain(&rules.arrive_when).collect();
    let number = |time: &Expr| instance.with_eval(|eval| eval.int(time));
    let exactly_at = rules.arrive_exactly.as_ref().map(number).transpose()?;
    let deadlines = rules.arrive_by.iter().map(number).collect::<Result<Vec<_>, _>>()?;
    let latest = deadlines.into_iter().chain(exactly_at).min();

    let is_measured = matches!(name_of(question), "least" | "most" | "expected");
    let subject = question.subject.iter().filter(|subject| !is_measured || subject.clock().is_none());
    // `along` is read off the route, whose own steps give the clocks.
    let subject = subject.filter(|_| name_of(question) != "along");
    let hints = program.hints.prune_when.iter().chain(&program.hints.estimate);
    let mut needs =
        conditions.iter().copied().chain(subject).chain(hints).fold(rules.needs(), |all, expr| all | expr.needs);
    if latest.is_some() {
        needs = needs | Clock::Time.needs();
    }
    // What a move `says` is part of the route, from which `along` is read too.
    let is_told = matches!(name_of(question), "route" | "along");
    for step in rules.moves.iter().filter(|_| is_told) {
        crate::ir::each_stmt(&step.telling, &mut |stmt| needs = needs | stmt.expr().needs);
    }
    let is_read = Clock::ALL.map(|clock| needs.any_of(clock.needs()));
    let mut explorer = Explorer { instance, is_read, numbers: FxHashMap::default(), graph: Graph::default() };
    if latest.is_none_or(|latest| latest >= 0) {
        explorer.begin(own_start)?;
    }

    let (mut frame, mut tried) = (Frame::new(program), 0);
    while !explorer.graph.is_whole() && explorer.graph.states.len() < MOST_STATES {
        let state = explorer.graph.states[explorer.graph.edges.len()].clone();
        let mut eval = Eval::new(instance, &mut frame);
        eval.enter(&state);
        let mut is_goal = goal.is_some() && exactly_at.is_none_or(|time| state.clocks[0] == time);
        for condition in &conditions {
            is_goal = is_goal && eval.truth(condition)?;
        }
        let (mut edges, mut moves) = (Vec::new(), Vec::<Vec<Outcome>>::new());
        let choices = if is_goal { vec![] } else { eval.choices(latest.unwrap_or(i64::MAX))? };
        tried += choices.len();
        if tried > MOST_CHOICES {
            break;
        }
        for choice in choices {
            eval.enter(&state);
            let mut edge = None;
            if let Attempt::Made(step) = eval.attempt(&choice, latest.unwrap_or(i64::MAX))? {
                let to = explorer.number(eval.frame.state.clone())?;
                let name = if is_told { choice.name(instance, &state)? } else { String::new() };
                edge = Some(edges.len());
                edges.push(Edge { to, name, step });
            }
            let draws = eval.frame.draws;
            if edge.is_some() || draws.is_committed {
                moves.extend((choice.ticket == 0).then(Vec::new));
                let probability = BigRational::new(draws.weight.into(), draws.total.into());
                moves.last_mut().unwrap().push(Outcome { edge, probability });
            }
        }
        explorer.graph.moves.push(moves);
        explorer.graph.is_goal.push(is_goal);
        explorer.graph.edges.push(edges);
    }
    Ok(explorer.graph)
}

impl Explorer<'_> {
    fn begin(&mut self, own_start: Option<&Value>) -> Result<(), Fault> {
        let (instance, rules) = (self.instance, &self.instance.program.rules);
        let shape = instance.shape()?;
        let mut cells = vec![Cell::default()];
        if let Some(start) = &rules.start {
            let members = own_start.map_or_else(|| instance.fixed(start), |own| Ok(own.clone()))?;
            let placed = members.members().map(|member| shape.place(member.cell()?, instance.program.wraps()));
            cells = placed.collect::<Option<_>>().ok_or(Fault)?;
            cells.sort();
            cells.dedup();
        }
        let mut firsts = vec![self.first_values()?];
        for (index, variable) in rules.variables.iter().enumerate().filter(|(_, variable)| variable.starts_anywhere) {
            let domain = instance.fixed(variable.domain.as_ref().unwrap())?;
            let with = |values: &[Value], member| [&values[..index], &[member], &values[index + 1..]].concat();
            firsts =
                firsts.iter().flat_map(|values| domain.members().map(move |member| with(values, member))).collect();
        }
        let mut frame = Frame::new(instance.program);
        for (pos, variables) in cells.into_iter().flat_map(|pos| firsts.iter().map(move |variables| (pos, variables))) {
            let mut state = State { pos, clocks: [0; 3], variables: variables.clone(), trail: None };
            if rules.no_revisits.is_some() {
                state.trail.insert(CellSet::empty(shape).into()).insert(shape.delta(pos) as usize);
            }
            let mut eval = Eval::new(instance, &mut frame);
            eval.enter(&state);
            if matches!(eval.run(&rules.avoid)?, Flow::Next) {
                let start = self.number(state)?;
                self.graph.starts.push(start);
            }
        }
        Ok(())
    }

    fn first_values(&self) -> Result<Vec<Value>, Fault> {
        let mut values = Vec::new();
        for variable in &self.instance.program.rules.variables {
            let value = self.instance.fixed(&variable.initial)?;
            values.push(match &variable.form {
                VariableForm::Table(keys) if !matches!(value, Value::List(_) | Value::Map(_)) => {
                    match self.instance.fixed(keys)? {
                        Value::Int(count) => vec![value; count as usize].into(),
                        keys => Map::from_pairs(keys.members().map(|key| (key, value.clone())).collect()).into(),
                    }
                }
                _ => value,
            });
        }
        Ok(values)
    }

    fn number(&mut self, mut state: State) -> Result<usize, Fault> {
        for (reading, is_read) in state.clocks.iter_mut().zip(self.is_read) {
            *reading *= i64::from(is_read);
        }
        if let Some(&number) = self.numbers.get(&state) {
            return Ok(number);
        }
        self.check_domains(&state)?;
        self.numbers.insert(state.clone(), self.graph.states.len());
        self.graph.states.push(state);
        Ok(self.graph.states.len() - 1)
    }

    fn check_domains(&self, state: &State) -> Result<(), Fault> {
        for (variable, value) in self.instance.program.rules.variables.iter().zip(&state.variables) {
            let items: Vec<Value> = match (&variable.form, value) {
                (VariableForm::Single, _) => vec![value.clone()],
                (_, Value::Map(map)) => map.pairs().map(|pair| pair.1).collect(),
                _ => value.members().collect(),
            };
            let is_inside = match &variable.domain {
                Some(domain) => {
                    let domain = self.instance.fixed(domain)?;
                    items.iter().all(|item| domain.set().is_some_and(|domain| domain.contains(item)))
                }
                None => items.iter().all(|item| matches!(item, Value::Int(_))),
            };
            let is_whole = match &variable.form {
                VariableForm::Table(keys) => {
                    let keys = self.instance.fixed(keys)?;
                    keys.number().unwrap_or(keys.size() as i64) == items.len() as i64
                }
                _ => true,
            };
            if !is_inside || !is_whole {
                return Err(Fault);
            }
        }
        Ok(())
    }
}

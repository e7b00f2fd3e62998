//! What there is to draw of one case, at any moment of a route.

use super::WhyNot;
use super::policy::Policy;
use crate::analysis::{Query, initial_values};
use crate::budget::Stop;
use crate::eval::{Eval, Flow, Frame, State};
use crate::execute::{Route, RouteStep, Solved, Strategy, goal_cells};
use crate::ir::{Clock, Program, Stmt};
use crate::search::Verdict;
use crate::solve::Solver;
use crate::value::{Cell, CellSet, Shape, Value};

const MOST_NOTES: usize = 200;

pub struct Scene<'p> {
    pub query: Query<'p>,
    pub program: &'p Program,
    /// No cells at all if there is no grid.
    pub shape: Shape,
    /// The start, and then each move; empty if there is no route.
    pub steps: Vec<RouteStep>,
    pub headline: String,
    pub why: Option<WhyNot>,
    /// Beside an opponent, how the steps end for the walker.
    pub verdict: Option<Verdict>,
    /// Under chance, it takes the place of the steps.
    pub policy: Option<Policy>,
    pub goals: CellSet,
}

/// The maze at one state.
pub struct Moment {
    pub walker: Option<Cell>,
    /// The cells that a passability rule closes.
    pub closed: CellSet,
    /// The other cells that an `avoid` rule forbids.
    pub deadly: CellSet,
    /// The cells that have been left under `no revisits`.
    pub sunk: CellSet,
    /// Whatever the variables put on cells: a box, a pursuer, a piece's number.
    pub marks: Vec<(Cell, String)>,
}

impl<'p> Scene<'p> {
    /// The scene with no route in it yet.
    pub fn empty(query: Query<'p>) -> Result<Self, Stop> {
        let (program, shape) = (query.instance.program, query.instance.shape()?);
        let goals = goal_cells(&query).unwrap_or_else(|| CellSet::empty(shape));
        let (steps, headline, why, verdict, policy) = Default::default();
        Ok(Scene { query, program, shape, steps, headline, why, verdict, policy, goals })
    }

    /// Finds the best route, or why there is none.
    pub fn solved(solver: &Solver<'p>) -> Result<Self, Stop> {
        if let Some(strategy) = solver.strategy()? {
            return Self::of_best_play(strategy);
        }
        let mut scene = Self::empty(solver.route_query()?)?;
        match solver.best_route()? {
            Some(route) => (scene.headline, scene.steps) = (route.headline(scene.program), route.steps),
            None => (scene.headline, scene.why) = ("no route".to_string(), Some(WhyNot::find(solver, &scene)?)),
        }
        Ok(scene)
    }

    fn of_best_play(mut strategy: Strategy<'p>) -> Result<Self, Stop> {
        let mut scene = Self::empty(strategy.reference.query.clone())?;
        if let Some(policy) = Policy::of(&mut strategy)? {
            return Ok(Scene { headline: policy.headline.clone(), policy: Some(policy), ..scene });
        }
        let Solved::Game(game) = &strategy.solved else { return Ok(scene) };
        let verdict = game.best_start().map_or(Verdict::Lose, |start| game.verdict(start));
        scene.steps = strategy.line()?.map_or(vec![], |line| Route::new(&line, scene.program).steps);
        let length = scene.route().headline(scene.program);
        scene.headline = match verdict {
            _ if scene.steps.is_empty() => "the walker loses: the rules allow no start".to_string(),
            Verdict::Win => format!("the walker wins: {length}"),
            Verdict::Lose => format!("the walker loses, at the latest after {length}"),
            Verdict::Draw => format!("a draw: best play repeats itself after {length}"),
        };
        Ok(Scene { verdict: Some(verdict), ..scene })
    }

    /// Whether it is the opponent who makes the step at this place.
    pub fn is_opponents(&self, step: usize) -> bool {
        step > 0 && self.steps[step - 1].state.is_opponents_turn(&self.program.rules)
    }

    /// Each change of cell that the opponent makes to a variable: from, and to.
    pub fn opponents_steps(&self) -> Vec<(Cell, Cell)> {
        let places = |step: usize| {
            let cells = |value: &Value| match value {
                Value::List(items) => items.iter().map(Value::cell).collect(),
                other => vec![other.cell()],
            };
            self.steps[step].state.variables.iter().flat_map(cells).collect::<Vec<_>>()
        };
        let own = (0..self.steps.len()).filter(|&step| self.is_opponents(step));
        let pairs = own.flat_map(|step| places(step - 1).into_iter().zip(places(step)));
        let is_drawn =
            |&(from, to): &(Cell, Cell)| from != to && [from, to].iter().all(|&at| self.shape.index(at).is_some());
        pairs.filter_map(|(from, to)| from.zip(to)).filter(is_drawn).collect()
    }

    /// What is said under the picture, a sentence a line.
    pub fn notes(&self) -> Vec<String> {
        let mut notes: Vec<String> = self.why.iter().flat_map(|why| why.lines.clone()).collect();
        if let Some(policy) = &self.policy {
            notes.extend(policy.notes.iter().cloned());
            // An arrow says enough of a move that has a direction.
            let unsaid = policy.advice.iter().filter(|it| it.cell.is_none() || it.name.is_some() && it.way.is_none());
            notes.extend(unsaid.take(MOST_NOTES).map(|advice| advice.line()));
        }
        notes
    }

    pub fn route(&self) -> Route {
        Route { steps: self.steps.clone() }
    }

    /// What the grid has on a cell.
    pub fn glyph(&self, index: usize) -> String {
        let mut text = String::new();
        self.query
            .instance
            .field()
            .map_or(Value::Glyph('.'), |field| field.kind.value(field.data.get(index)))
            .print(false, &mut text);
        crate::diagnostic::words::printable(&text).replace(['\t', '\n'], " ")
    }

    /// The state to draw when there is no route.
    pub fn first_state(&self) -> State {
        let variables =
            initial_values(&self.query.instance).unwrap_or_else(|_| Frame::new(self.program).state.variables);
        self.steps.first().map_or(
            State { pos: self.query.starts.first().copied().unwrap_or_default(), variables, ..State::default() },
            |step| step.state.clone(),
        )
    }

    /// The state at a step, as `cells` see it. Rules are evaluated on those cells alone.
    pub fn moment(&self, state: &State, step: usize, cells: &mut dyn Iterator<Item = usize>) -> Moment {
        let nowhere = CellSet::empty(self.shape);
        let mut moment = Moment {
            walker: self.program.rules.start.is_some().then_some(state.pos),
            closed: nowhere.clone(),
            deadly: nowhere.clone(),
            sunk: nowhere,
            marks: self.marks(state),
        };
        let (mut frame, rules) = (Frame::new(self.program), &self.program.rules);
        frame.state = state.clone();
        for index in cells.filter(|_| rules.start.is_some()) {
            frame.state.pos = self.shape.cell(index);
            let mut refuses =
                |block: &[Stmt]| matches!(Eval::new(&self.query.instance, &mut frame).run(block), Ok(Flow::Refused(_)));
            if refuses(&rules.passable) {
                moment.closed.insert(index);
            } else if refuses(&rules.avoid) {
                moment.deadly.insert(index);
            }
        }
        let left = self
            .steps
            .iter()
            .take(step)
            .filter_map(|step| step.cell)
            .filter(|&cell| rules.no_revisits.is_some() && cell != state.pos);
        left.for_each(|cell| moment.sunk.insert(self.shape.delta(cell) as usize));
        moment
    }

    fn marks(&self, state: &State) -> Vec<(Cell, String)> {
        let mut marks = Vec::new();
        for (variable, value) in self.program.rules.variables.iter().zip(&state.variables) {
            // A variable that holds directions has members that are not places, and so are not from a set of cells.
            let domain = variable.domain.as_ref().and_then(|domain| self.query.instance.fixed(domain).ok());
            let holds_places = matches!(domain.as_ref().and_then(Value::set), Some(crate::value::Set::Cells(_)))
                || value.set().is_some();
            let initial: String = variable.name.chars().take(1).flat_map(char::to_uppercase).collect();
            match value {
                Value::Map(map) => marks
                    .extend(map.pairs().filter_map(|(key, item)| {
                        Some((key.cell()?, item.show(false).trim_matches('\'').to_string()))
                    })),
                Value::Set(_) | Value::List(_) if holds_places => {
                    marks.extend(value.members().filter_map(|member| Some((member.cell()?, initial.clone()))))
                }
                Value::Cell(cell) if holds_places => marks.push((*cell, initial)),
                _ => {}
            }
        }
        marks.retain(|(cell, _)| self.shape.index(*cell).is_some());
        marks
    }

    /// The cells whose glyph stands for where something began, and so goes stale once it moves.
    pub fn stale_cells(&self) -> CellSet {
        let mut stale = CellSet::empty(self.shape);
        self.marks(&self.first_state()).iter().for_each(|(cell, _)| stale.insert(self.shape.delta(*cell) as usize));
        // A start drawn as `@` would pass for the walker.
        let starts = self.query.starts.iter().map(|&start| self.shape.delta(start) as usize);
        starts.filter(|&start| self.glyph(start) == "@").for_each(|start| stale.insert(start));
        stale
    }

    /// `name = value` for each variable; with `since`, only for those that have changed.
    pub fn variables(&self, state: &State, since: Option<&State>) -> Vec<String> {
        let (layered, mut shown) = (self.program.is_layered(), Vec::new());
        for (index, (variable, value)) in self.program.rules.own_variables().iter().zip(&state.variables).enumerate() {
            let name = &variable.name;
            match (value, since.map(|since| &since.variables[index])) {
                (_, Some(before)) if before == value => {}
                (Value::Set(now), Some(Value::Set(before))) => {
                    let changes = [("-", before.difference(now)), ("+", now.difference(before))]
                        .into_iter()
                        .filter(|(_, members)| members.len() > 0);
                    shown.push(format!(
                        "{name} {}",
                        changes
                            .map(|(sign, members)| format!("{sign} {}", Value::from(members).show(layered)))
                            .collect::<Vec<_>>()
                            .join(" ")
                    ));
                }
                (Value::Map(now), Some(Value::Map(before))) => {
                    shown.extend(
                        now.pairs()
                            .filter(|(key, item)| before.get(key) != *item)
                            .map(|(key, item)| format!("{name}[{}] = {}", key.show(layered), item.show(layered))),
                    );
                }
                _ => shown.push(format!("{name} = {}", value.show(layered))),
            }
        }
        shown
    }

    /// "t = 3, down, at (2, 0), fuel = 4".
    pub fn status(&self, step: &RouteStep) -> String {
        let cost = (self.program.rules.cost_clock() == Clock::Cost)
            .then(|| format!("cost = {}", step.cost_text(self.program)));
        let place = step.cell.map(|cell| format!("at {}", cell.show(self.program.is_layered())));
        [format!("t = {}", step.time), step.name.clone()]
            .into_iter()
            .chain(place)
            .chain(cost)
            .chain(self.variables(&step.state, None))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// For each cell, how often the route enters it.
    pub fn visits(&self) -> Vec<u32> {
        let (mut visits, mut previous) = (vec![0; self.shape.size()], None);
        for cell in self.steps.iter().filter_map(|step| step.cell) {
            visits[self.shape.delta(cell) as usize] += u32::from(previous.replace(cell) != Some(cell));
        }
        visits
    }
}

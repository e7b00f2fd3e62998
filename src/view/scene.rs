//! What there is to draw of one case, at any moment of a route.

use super::policy::Policy;
use super::scenery::Scenery;
use super::way::Way;
use super::{WhyNot, label};
use crate::analysis::Query;
use crate::budget::Stop;
use crate::eval::State;
use crate::execute::{Route, RouteStep, Solved, Strategy, goal_cells};
use crate::ir::{Clock, Program, Question, Wanted};
use crate::options::Options;
use crate::search::Verdict;
use crate::solve::Solver;
use crate::value::{Cell, CellSet, Shape, Value};

const MOST_NOTES: usize = 200;
/// A table with a value for each of no more cells than this is written out in rows.
const MOST_CELLS_IN_ROWS: usize = 100;

pub struct Scene<'p> {
    pub query: Query<'p>,
    pub program: &'p Program,
    options: &'p Options,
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
    /// The spec's first question, if the route need not be the one behind its answer.
    other_question: Option<String>,
}

fn is_about_a_best_route(program: &Program, question: &Question) -> bool {
    let is_of_the_cost = match question.demand.wanted {
        Wanted::AnyRoute | Wanted::BestRoute => true,
        Wanted::Least(clock) => clock == program.rules.cost_clock(),
        _ => false,
    };
    let has_its_own_ends = question.goal.is_some() || question.has_start || !question.settings.is_empty();
    is_of_the_cost && !has_its_own_ends
}

impl<'p> Scene<'p> {
    /// The scene with no route in it yet.
    pub fn empty(query: Query<'p>, options: &'p Options) -> Result<Self, Stop> {
        let (program, shape) = (query.instance.program, query.instance.shape()?);
        let goals = goal_cells(&query).unwrap_or_else(|| CellSet::empty(shape));
        let (steps, headline, why, verdict, policy, other_question) = Default::default();
        Ok(Scene { query, program, options, shape, steps, headline, why, verdict, policy, goals, other_question })
    }

    /// Finds the best route, or why there is none.
    pub fn solved(solver: &Solver<'p>) -> Result<Self, Stop> {
        if let Some(strategy) = solver.strategy()? {
            return Self::of_best_play(strategy, solver.options);
        }
        let mut scene = Self::empty(solver.route_query()?, solver.options)?;
        let program = scene.program;
        let first = &program.questions[solver.first_asking().0];
        match solver.best_route()? {
            Some(route) => {
                (scene.headline, scene.steps) = (route.headline(program), route.steps);
                scene.other_question =
                    (!is_about_a_best_route(program, first)).then(|| program.source.quote(first.span));
            }
            None if program.rules.moves.is_empty() => scene.headline = "nothing moves in this spec".to_string(),
            None => {
                scene.headline = "no route".to_string();
                scene.why = Some(WhyNot::find(&scene.query, solver.options, &scene.goals)?);
            }
        }
        Ok(scene)
    }

    fn of_best_play(mut strategy: Strategy<'p>, options: &'p Options) -> Result<Self, Stop> {
        let mut scene = Self::empty(strategy.reference.query.clone(), options)?;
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

    /// Each change of cell that the opponent makes to a variable: at which step, from, and to.
    pub fn opponents_steps(&self) -> Vec<(usize, Cell, Cell)> {
        let places = |step: usize| {
            let cells = |value: &Value| match value {
                Value::List(items) => items.iter().map(|item| item.cell()).collect(),
                other => vec![other.cell()],
            };
            self.steps[step].state.variables.iter().flat_map(cells).collect::<Vec<_>>()
        };
        let mut changes = Vec::new();
        for step in (0..self.steps.len()).filter(|&step| self.is_opponents(step)) {
            let pairs = places(step - 1).into_iter().zip(places(step)).filter_map(|(from, to)| from.zip(to));
            let is_drawn =
                |&(from, to): &(Cell, Cell)| from != to && self.shape.index(from).and(self.shape.index(to)).is_some();
            changes.extend(pairs.filter(is_drawn).map(|(from, to)| (step, from, to)));
        }
        changes
    }

    /// What is said under the picture, a sentence a line.
    pub fn notes(&self) -> Vec<String> {
        let mut notes: Vec<String> = self.why.iter().flat_map(|why| why.lines.clone()).collect();
        let asked = self.other_question.iter();
        notes.extend(
            asked.map(|question| format!("this is one best route; the answer to `{question}` may rest on others")),
        );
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

    pub fn scenery(&self) -> Result<Scenery<'p>, Stop> {
        Scenery::new(&self.query, self.options, &self.cells())
    }

    /// All that the route passes through, in order; none if there is no walker.
    pub fn cells(&self) -> Vec<Cell> {
        Way::of(self).cells
    }

    /// Where the route begins, or with none where any may.
    pub fn starts(&self) -> Vec<Cell> {
        match self.steps.first() {
            Some(first) => first.cell.into_iter().collect(),
            None => self.query.starts.to_vec(),
        }
    }

    /// What the input has on a cell.
    pub fn glyph(&self, index: usize) -> String {
        let field = self.query.instance.field();
        label(&field.map_or(Value::Glyph('.'), |field| field.kind.value(field.data.get(index))))
    }

    /// A variable's value, short enough for a table. One that has an item for every cell is written in rows.
    pub fn value_text(&self, value: &Value) -> String {
        let is_a_board = |items: usize| items == self.shape.size() && (1..=MOST_CELLS_IN_ROWS).contains(&items);
        match value {
            Value::Map(map)
                if is_a_board(map.len()) && map.pairs().all(|(key, item)| key.cell().and(item.scalar()).is_some()) =>
            {
                let items: Vec<String> = map.values().map(|item| label(&item)).collect();
                items.chunks(self.shape.cols as usize).map(|row| row.join(" ")).collect::<Vec<_>>().join(" / ")
            }
            _ => value.show(self.program.is_layered()),
        }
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
}

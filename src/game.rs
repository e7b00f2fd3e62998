//! A maze played by hand under the reference rules, against the best opponent or the dice if it has them.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::Reference;
use crate::diagnostic::words::counted;
use crate::eval::{Attempt, Choice, State};
use crate::execute::{RouteStep, Solved, Strategy, plain_reference};
use crate::graph::Cost;
use crate::options::Options;
use crate::search::Verdict;
use crate::solve::{Solver, first_move_from};
use crate::value::Cell;
use crate::view::{Scene, policy};

const HINT_TIME: Duration = Duration::from_secs(3);
const MOST_STARTS: usize = 256;

pub struct Game<'p> {
    /// Its steps are the moves made so far.
    pub scene: Scene<'p>,
    reference: Reference<'p>,
    options: &'p Options,
    strategy: Option<Strategy<'p>>,
    dice: Rng,
    /// The state after each step, with its trail.
    states: Vec<State>,
    starts: Vec<State>,
    /// Why the last step lost, if it did.
    loss: Option<String>,
}

impl<'p> Game<'p> {
    /// `None` if the rules allow no start.
    pub fn new(solver: &Solver<'p>, seed: u64) -> Result<Option<Self>, Stop> {
        let strategy = solver.strategy()?;
        let query = strategy.as_ref().map_or_else(|| solver.route_query(), |it| Ok(it.reference.query.clone()))?;
        let (mut reference, mut starts) = (plain_reference(&query)?, Vec::new());
        reference.start_states(&mut |state, _| starts.extend((starts.len() < MOST_STARTS).then(|| state.clone())))?;
        if starts.is_empty() {
            return Ok(None);
        }
        let (scene, options, dice) = (Scene::empty(query, solver.options)?, solver.options, Rng::with_seed(seed));
        let mut game = Game { scene, reference, options, strategy, dice, states: vec![], starts, loss: None };
        game.restart();
        Ok(Some(game))
    }

    pub fn state(&self) -> &State {
        &self.states[self.states.len() - 1]
    }

    /// What to say if play is over.
    pub fn ending(&mut self) -> Option<String> {
        let state = self.state().clone();
        if let Some(loss) = &self.loss {
            return Some(format!("You have lost: {loss}"));
        }
        if self.reference.is_goal(&state).unwrap_or(false) {
            return Some(format!("You reached the goal: {}.", self.scene.route().headline(self.scene.program)));
        }
        let is_stuck = self.strategy.is_some() && !self.choices().iter().any(|choice| self.is_possible(choice));
        is_stuck.then(|| "You have lost: no move is possible.".to_string())
    }

    /// The moves to pick from, each as its first outcome.
    pub fn choices(&mut self) -> Vec<Choice> {
        let choices = self.reference.choices(&self.state().clone()).unwrap_or_default();
        choices.iter().filter(|choice| choice.ticket == 0).cloned().collect()
    }

    pub fn is_possible(&mut self, choice: &Choice) -> bool {
        let attempt = self.reference.attempt(&self.state().clone(), choice);
        attempt.is_ok_and(|attempt| self.reference.is_an_outcome(attempt))
    }

    /// Before any move has been made, goes on to the next start.
    pub fn restart(&mut self) -> String {
        if self.states.len() == 1 {
            self.starts.rotate_left(1);
        }
        (self.states, self.loss) = (vec![self.starts[0].clone()], None);
        self.scene.steps =
            vec![RouteStep::new("start".to_string(), self.scene.program, &self.starts[0], Cost::default())];
        String::new()
    }

    /// Takes back the walker's last move, with the reply to it.
    pub fn undo(&mut self) -> String {
        let Some(last) = (1..self.states.len()).rfind(|&step| !self.scene.is_opponents(step)) else {
            return "There is nothing to undo.".to_string();
        };
        self.states.truncate(last);
        self.scene.steps.truncate(last);
        self.loss = None;
        String::new()
    }

    /// What a move from the present state is called. A fault in it is told when it is tried.
    pub fn name_of(&self, choice: &Choice) -> String {
        let said = choice.name_before_draws(&self.reference.query.instance, self.state());
        said.unwrap_or_else(|_| choice.plain_name(self.scene.program))
    }

    /// Makes the move and lets the opponent reply. Says what that did, or else which rule refuses the move.
    pub fn make(&mut self, choice: &Choice) -> Result<String, String> {
        let name = self.name_of(choice);
        let failed = |stop: Stop| match stop {
            Stop::Error(error) => format!("{name} is an error: {}.", error.message()),
            limit => format!("{limit}."),
        };
        let outcome = self.draw(choice).map_err(failed)?;
        self.step(&outcome).map_err(failed)?.map_or(Ok(()), Err)?;
        let state = self.state().clone();
        let reply = match &mut self.strategy {
            Some(strategy) if state.is_opponents_turn(&self.scene.program.rules) => strategy.best_move(&state),
            _ => Ok(None),
        };
        let Some(reply) = reply.map_err(failed)? else { return Ok(String::new()) };
        let said = format!("The opponent plays {}.", self.name_of(&reply));
        self.step(&reply).map(|_| said).map_err(failed)
    }

    /// One of a move's outcomes, each as likely as it should be.
    fn draw(&mut self, choice: &Choice) -> Result<Choice, Stop> {
        let (state, mut outcome, mut rest) = (self.state().clone(), choice.clone(), self.dice.f64());
        loop {
            self.reference.attempt(&state, &outcome)?;
            let draws = self.reference.draws();
            rest -= draws.weight as f64 / draws.total as f64;
            if rest < 0.0 || draws.next == 0 {
                return Ok(outcome);
            }
            outcome.ticket = draws.next;
        }
    }

    /// Adds the step, even if it loses. If the move is not possible, says why instead.
    fn step(&mut self, choice: &Choice) -> Result<Option<String>, Stop> {
        let (state, program) = (self.state().clone(), self.scene.program);
        let attempt = self.reference.attempt(&state, choice)?;
        let name = choice.name(&self.reference.query.instance, &state)?;
        let refusal = self.reference.refusal(attempt).map(|refusal| format!("{name} {refusal}."));
        if !self.reference.is_an_outcome(attempt) {
            return Ok(refusal);
        }
        let own_cost = if let Attempt::Made(step) = attempt { Cost(step.cost) } else { Cost::default() };
        let cost = self.scene.steps.last().and_then(|last| last.cost.checked_add(own_cost));
        let next = self.reference.arrived().0.clone();
        self.scene.steps.push(RouteStep::new(name, program, &next, cost.unwrap_or_default()));
        self.states.push(next);
        self.loss = refusal;
        Ok(None)
    }

    /// Makes the first move that is given this direction, or that takes the walker this way.
    pub fn go(&mut self, choices: &[Choice], way: Cell) -> String {
        let (state, mut refusal) = (self.state().clone(), None);
        let is_named = |choice: &Choice| choice.arguments.iter().any(|argument| argument.cell() == Some(way));
        // Under chance, where a move happens to land says nothing of where it aims.
        let goes_by_name = self.scene.program.rules.chance.is_some() && choices.iter().any(is_named);
        for choice in choices {
            let is_made = matches!(self.reference.attempt(&state, choice), Ok(Attempt::Made(_)));
            let offset = self.reference.arrived().0.pos.minus(state.pos).filter(|_| !goes_by_name);
            let moved = offset.map(|offset| Cell::from_axes(offset.axes().map(i32::signum)));
            let is_wait = choice.arguments.is_empty() && is_made;
            if is_named(choice) || moved == Some(way) && (way != Cell::default() || is_wait) {
                match self.make(choice) {
                    Ok(message) => return message,
                    Err(reason) => refusal = refusal.or(Some(reason)),
                }
            }
        }
        let none =
            if way == Cell::default() { "No move waits." } else { "No move goes that way; pick one from the list." };
        refusal.unwrap_or_else(|| none.to_string())
    }

    pub fn hint(&mut self) -> String {
        let hint = if self.strategy.is_some() { self.best_move() } else { self.first_move() };
        match hint {
            Ok(Some(hint)) => hint,
            Ok(None) => "No route leads to the goal from here; undo a move.".to_string(),
            Err(Stop::Error(error)) => format!("No hint: {}.", error.message()),
            Err(_) => "No hint could be found in time.".to_string(),
        }
    }

    fn first_move(&self) -> Result<Option<String>, Stop> {
        let instance = Arc::new(self.scene.query.instance.with_budget(self.options.budget.clone().time(HINT_TIME)));
        let first = first_move_from(&Query { instance, ..self.scene.query.clone() }, self.options, self.state())?;
        Ok(first.map(|(name, moves)| format!("Try {name}: the goal is {} away.", counted(moves, "move"))))
    }

    fn best_move(&mut self) -> Result<Option<String>, Stop> {
        let state = self.state().clone();
        let Some(strategy) = &mut self.strategy else { return Ok(None) };
        let (best, Some(number)) = (strategy.best_move(&state)?, strategy.number(&state)) else { return Ok(None) };
        let prospect = match &strategy.solved {
            Solved::Chance(chances, _) => match chances.value(number) {
                Some(value) => format!("the {} from here is {value:.6}", policy::measure(strategy)),
                None => return Ok(Some("No way of playing reaches the goal for certain from here.".to_string())),
            },
            Solved::Game(game) => match (game.moves_to_win(number), game.verdict(number)) {
                (Some(moves), _) => format!("you can win, in {} against the best replies", counted(moves, "move")),
                (_, Verdict::Draw) => "you cannot force a win, but you need not lose".to_string(),
                _ => "the opponent can force a win, and this holds out longest".to_string(),
            },
        };
        Ok(best.map(|best| format!("Try {}: {prospect}.", self.name_of(&best))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Spec;

    /// Follows the hints through a bundled problem's first example, and returns the last message.
    fn ending_with_hints(text: &str, seed: u64) -> String {
        let (spec, options) = (Spec::new("spec.maze", text).unwrap(), Options::default());
        let case = spec.case(&spec.program.examples[0].input, &options).unwrap();
        let mut game = case.with_solver(|solver| Game::new(solver, seed)).unwrap().unwrap();
        loop {
            if let Some(ending) = game.ending() {
                return ending;
            }
            let (hint, before, choices) = (game.hint(), game.state().clone(), game.choices());
            let is_hinted = |choice: &&Choice| hint.starts_with(&format!("Try {}:", game.name_of(choice)));
            let choice = choices.iter().find(is_hinted).unwrap_or_else(|| panic!("{hint}"));
            game.make(choice).unwrap();
            game.undo();
            assert_eq!(*game.state(), before);
            game.make(choice).unwrap();
        }
    }

    #[test]
    fn the_hints_beat_the_best_opponent() {
        let ending = ending_with_hints(include_str!("../problems/pursuit.maze"), 0);
        assert_eq!(ending, "You reached the goal: time 3, 3 moves.");
    }

    #[test]
    fn the_hints_win_as_often_as_the_probability_says() {
        let endings = || (0..300).map(|seed| ending_with_hints(include_str!("../problems/frozen-lake.maze"), seed));
        let wins = endings().filter(|ending| ending.starts_with("You reached")).count();
        assert!((230..=270).contains(&wins), "{wins} of 300, where 5 in 6 should win");
        assert!(endings().take(9).eq(endings().take(9)));
    }
}

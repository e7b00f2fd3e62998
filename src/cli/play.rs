//! `mazec play`: the maze by hand, under the reference rules.

use std::sync::Arc;
use std::time::Duration;

use crossterm::event::KeyCode;

use super::args::CaseArgs;
use super::console::{Console, Ended, catch_interrupts};
use super::files::{SpecText, chosen_case};
use super::screen::Screen;
use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::Reference;
use crate::diagnostic::words::{counted, printable};
use crate::eval::{Attempt, Choice, State};
use crate::execute::{RouteStep, plain_reference};
use crate::graph::Cost;
use crate::options::Options;
use crate::solve::first_move_from;
use crate::value::Cell;
use crate::view::{Scene, terminal};

/// The keys that pick a move from the list; `h`, `q`, `r` and `u` do other things.
const MOVE_KEYS: &str = "123456789abcdefgijklmnopstvwxyz";
const HINT_TIME: Duration = Duration::from_secs(3);

struct Game<'p> {
    /// Its steps are the moves made so far.
    scene: Scene<'p>,
    reference: Reference<'p>,
    options: &'p Options,
    /// The state after each step, with its trail.
    states: Vec<State>,
    starts: Vec<State>,
}

pub fn play(args: &CaseArgs, console: &Console) -> Ended {
    let options = args.search.options();
    catch_interrupts(&options.budget, Duration::from_secs(2));
    let spec = SpecText::find(&args.spec, console)?.load(&args.search.set, &options, console)?;
    let case = chosen_case(&spec, args, &options, console)?;
    let mut game = case
        .with_solver(|solver| Game::new(solver.route_query()?, &options))
        .map_err(|stop| console.stopped(&stop, "the maze"))?;
    if game.starts.is_empty() {
        return console.line("the rules allow no start, so there is nothing to play");
    }
    game.restart();
    let (screen, mut message) = (Screen::open(console, &options.budget)?, String::new());
    loop {
        let state = game.states[game.states.len() - 1].clone();
        let has_won = game.reference.is_goal(&state).unwrap_or(false);
        let choices = if has_won { Default::default() } else { game.reference.choices(&state).unwrap_or_default() };
        let menu: Vec<String> = MOVE_KEYS
            .chars()
            .zip(choices.iter())
            .map(|(key, choice)| format!("[{key}] {}", game.name_of(choice)))
            .collect();
        let mut lines =
            terminal::live(&game.scene, &state, game.states.len() - 1, screen.style(6 + menu.len().div_ceil(5)));
        let verdict = if has_won {
            format!("You reached the goal: {}.", game.scene.route().headline(game.scene.program))
        } else {
            message.clone()
        };
        let text = [String::new(), game.scene.status(&game.scene.steps[game.states.len() - 1]), verdict]
            .into_iter()
            .chain(menu.chunks(5).map(|row| row.join("  ")));
        lines.extend(
            text.chain(["arrow keys move, space waits, u undoes, h hints, r restarts, q quits".to_string()])
                .map(|line| printable(&line)),
        );
        screen.draw(&lines)?;
        let way = |row, col| Some(Cell::flat(row, col));
        let (way, key) = match screen.key(None)? {
            Some(KeyCode::Char('q') | KeyCode::Esc) => return Ok(()),
            Some(KeyCode::Up) => (way(-1, 0), None),
            Some(KeyCode::Down) => (way(1, 0), None),
            Some(KeyCode::Left) => (way(0, -1), None),
            Some(KeyCode::Right) => (way(0, 1), None),
            Some(KeyCode::Char(' ')) => (way(0, 0), None),
            Some(KeyCode::Backspace) => (None, Some('u')),
            Some(KeyCode::Char(key)) => (None, Some(key)),
            _ => continue,
        };
        message = match (way, key) {
            (_, Some('u')) => game.undo(),
            (_, Some('r')) => game.restart(),
            _ if has_won => continue,
            (_, Some('h')) => game.hint(&state),
            (Some(way), _) => game.go(&state, &choices, way),
            _ => match MOVE_KEYS.chars().zip(choices.iter()).find(|(own, _)| Some(*own) == key) {
                Some((_, choice)) => game.attempt(&state, choice).err().unwrap_or_default(),
                None => continue,
            },
        };
    }
}

impl<'p> Game<'p> {
    fn new(query: Query<'p>, options: &'p Options) -> Result<Self, Stop> {
        let (mut reference, mut starts) = (plain_reference(&query)?, Vec::new());
        reference.start_states(&mut |state, _| starts.extend((starts.len() < 256).then(|| state.clone())))?;
        Ok(Game { scene: Scene::empty(query)?, reference, options, states: vec![], starts })
    }

    /// Before any move has been made, goes on to the next start.
    fn restart(&mut self) -> String {
        if self.states.len() == 1 {
            self.starts.rotate_left(1);
        }
        self.states = vec![self.starts[0].clone()];
        self.scene.steps =
            vec![RouteStep::new("start".to_string(), self.scene.program, &self.starts[0], Cost::default())];
        String::new()
    }

    fn undo(&mut self) -> String {
        if self.states.len() == 1 {
            return "There is nothing to undo.".to_string();
        }
        self.states.pop();
        self.scene.steps.pop();
        String::new()
    }

    /// What a move from the present state is called. A fault in it is told when it is tried.
    fn name_of(&self, choice: &Choice) -> String {
        let said = self.states.last().and_then(|state| choice.name(&self.reference.query.instance, state).ok());
        said.unwrap_or_else(|| choice.plain_name(self.scene.program))
    }

    /// Makes the move, or says which rule refuses it.
    fn attempt(&mut self, state: &State, choice: &Choice) -> Result<(), String> {
        let (program, name) = (self.scene.program, self.name_of(choice));
        match self.reference.attempt(state, choice) {
            Ok(Attempt::Made(step)) => {
                let (next, cost) = (
                    self.reference.arrived().0.clone(),
                    self.scene.steps.last().and_then(|last| last.cost.checked_add(Cost(step.cost))),
                );
                self.scene.steps.push(RouteStep::new(name, program, &next, cost.unwrap_or_default()));
                self.states.push(next);
                Ok(())
            }
            Ok(Attempt::Refused(rule)) => Err(format!(
                "{name} is refused by `{}` (line {}).",
                program.source.quote(rule),
                program.source.line_of(rule)
            )),
            Ok(Attempt::OffGrid(rule)) => {
                Err(format!("{name} would leave the grid (line {}).", program.source.line_of(rule)))
            }
            Ok(Attempt::TooLate) => Err(format!(
                "{name} is refused by the `arrive` rule: the time is up at {}.",
                self.scene.query.latest.unwrap_or(0)
            )),
            Err(Stop::Error(error)) => Err(format!("{name} is an error: {}.", error.message())),
            Err(limit) => Err(format!("{limit}.")),
        }
    }

    /// Makes the first move that is given this direction, or that takes the walker this way.
    fn go(&mut self, state: &State, choices: &[Choice], way: Cell) -> String {
        let mut refusal = None;
        for choice in choices {
            let is_made = matches!(self.reference.attempt(state, choice), Ok(Attempt::Made(_)));
            let moved = self
                .reference
                .arrived()
                .0
                .pos
                .minus(state.pos)
                .map(|offset| Cell::from_axes(offset.axes().map(i32::signum)));
            let is_named = choice.arguments.iter().any(|argument| argument.cell() == Some(way));
            let is_wait = choice.arguments.is_empty() && is_made;
            if is_named || moved == Some(way) && (way != Cell::default() || is_wait) {
                match self.attempt(state, choice) {
                    Ok(()) => return String::new(),
                    Err(reason) => refusal = refusal.or(Some(reason)),
                }
            }
        }
        refusal.unwrap_or_else(|| {
            if way == Cell::default() { "No move waits." } else { "No move goes that way; pick one from the list." }
                .to_string()
        })
    }

    fn hint(&self, state: &State) -> String {
        let instance = Arc::new(self.scene.query.instance.with_budget(self.options.budget.clone().time(HINT_TIME)));
        match first_move_from(&Query { instance, ..self.scene.query.clone() }, self.options, state) {
            Ok(Some((name, moves))) => format!("Try {name}: the goal is {} away.", counted(moves, "move")),
            Ok(None) => "No route leads to the goal from here; undo a move.".to_string(),
            Err(Stop::Error(error)) => format!("No hint: {}.", error.message()),
            Err(_) => "No hint could be found in time.".to_string(),
        }
    }
}

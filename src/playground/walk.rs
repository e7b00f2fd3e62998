//! A maze walked by hand. The page keeps what was done, and all of it is done again for each picture.

use serde::{Deserialize, Serialize};

use super::Failure;
use super::work::Work;
use crate::diagnostic::Diagnostic;
use crate::eval::Choice;
use crate::game::Game;
use crate::value::Cell;
use crate::view::film::Film;

const MOST_LISTED: usize = 200;

#[derive(Clone, Copy, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Action {
    /// With no offset, it waits.
    Go {
        row: i32,
        col: i32,
    },
    /// By its place among the listed moves.
    Pick {
        index: usize,
    },
    Undo,
    Restart,
    Hint,
}

#[derive(Serialize)]
pub struct Walked {
    film: Film,
    /// The names of the moves that are possible.
    moves: Vec<String>,
    /// What the last action did, or why it did nothing.
    message: String,
    ending: Option<String>,
}

fn listed(game: &mut Game) -> Vec<Choice> {
    game.choices().into_iter().filter(|choice| game.is_possible(choice)).take(MOST_LISTED).collect()
}

fn act(game: &mut Game, action: Action) -> String {
    match action {
        Action::Undo => game.undo(),
        Action::Restart => game.restart(),
        _ if game.ending().is_some() => String::new(),
        Action::Hint => game.hint(),
        Action::Go { row, col } => {
            let choices = game.choices();
            game.go(&choices, Cell::flat(row, col))
        }
        Action::Pick { index } => match listed(game).get(index) {
            Some(choice) => game.make(choice).unwrap_or_else(|refusal| refusal),
            None => String::new(),
        },
    }
}

pub fn walk(work: &Work, seed: u64, actions: &[Action]) -> Result<Walked, Failure> {
    work.with_solver(|solver| {
        let no_start = || Diagnostic::custom("the rules allow no start, so there is nothing to walk");
        let mut game = Game::new(solver, seed)?.ok_or_else(no_start)?;
        let mut message = String::new();
        for &action in actions {
            message = act(&mut game, action);
        }
        let ending = game.ending();
        let choices = if ending.is_some() { vec![] } else { listed(&mut game) };
        let moves = choices.iter().map(|choice| game.name_of(choice)).collect();
        Ok(Walked { film: Film::new(&game.scene, &game.scene.scenery()?, &[])?, moves, message, ending })
    })
}

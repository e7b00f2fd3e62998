//! `mazec play`: the screen and the keys.

use std::time::Duration;

use crossterm::event::KeyCode;

use super::args::PlayArgs;
use super::console::{Console, Ended};
use super::files::{SpecText, chosen_case};
use super::screen::Screen;
use super::watch::catch_interrupts;
use crate::budget::Stop;
use crate::diagnostic::words::printable;
use crate::eval::Choice;
use crate::game::Game;
use crate::value::Cell;
use crate::view::scenery::Scenery;
use crate::view::terminal::{self, Gates};

/// The keys that pick a move from the list; `h`, `q`, `r` and `u` do other things.
const MOVE_KEYS: &str = "123456789abcdefgijklmnopstvwxyz";

pub fn play(PlayArgs { case: args, seed }: &PlayArgs, console: &Console) -> Ended {
    let options = args.search.options();
    catch_interrupts(&options.budget, Duration::from_secs(2));
    let spec = SpecText::find(&args.spec, console)?.load(&args.search.set, &options, console)?;
    let case = chosen_case(&spec, args, &options, console)?;
    let seed = seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    let game = case.with_solver(|solver| Game::new(solver, seed)).map_err(|stop| console.stopped(&stop, "the maze"))?;
    let Some(mut game) = game else { return console.line("the rules allow no start, so there is nothing to play") };
    let scenery = game.scene.scenery().map_err(|stop| console.stopped(&stop, "the maze"))?;
    let screen = Screen::open(console, &options.budget)?;
    let mut message = spec.program.rules.chance.map_or(String::new(), |_| format!("The dice have the seed {seed}."));
    let mut first_listed = 0;
    loop {
        let ending = game.ending();
        let choices = if ending.is_some() { vec![] } else { game.choices() };
        first_listed = if first_listed < choices.len() { first_listed } else { 0 };
        let (listed, news) =
            (&choices[first_listed..], [message.clone(), ending.clone().unwrap_or_default()].join(" "));
        let lines = picture(&game, &scenery, (listed, choices.len()), news.trim(), &screen);
        screen.draw(&lines.map_err(|stop| console.stopped(&stop, "the maze"))?)?;
        let way = |row, col| Some(Cell::flat(row, col));
        let (way, key) = match screen.key(None)? {
            Some(KeyCode::Char('q') | KeyCode::Esc) => return Ok(()),
            Some(KeyCode::Up) => (way(-1, 0), None),
            Some(KeyCode::Down) => (way(1, 0), None),
            Some(KeyCode::Left) => (way(0, -1), None),
            Some(KeyCode::Right) => (way(0, 1), None),
            Some(KeyCode::Char(' ')) => (way(0, 0), None),
            Some(KeyCode::Tab) => {
                first_listed += MOVE_KEYS.len();
                continue;
            }
            Some(KeyCode::Backspace) => (None, Some('u')),
            Some(KeyCode::Char(key)) => (None, Some(key)),
            _ => continue,
        };
        message = match (way, key) {
            (_, Some('u')) => game.undo(),
            (_, Some('r')) => game.restart(),
            _ if ending.is_some() => continue,
            (_, Some('h')) => game.hint(),
            (Some(way), _) => game.go(&choices, way),
            _ => match MOVE_KEYS.chars().zip(listed).find(|(own, _)| Some(*own) == key) {
                Some((_, choice)) => game.make(choice).unwrap_or_else(|refusal| refusal),
                None => continue,
            },
        };
    }
}

/// As many of `listed` as there are keys are shown, of `all` that are possible.
fn picture(
    game: &Game,
    scenery: &Scenery,
    (listed, all): (&[Choice], usize),
    message: &str,
    screen: &Screen,
) -> Result<Vec<String>, Stop> {
    let (scene, step) = (&game.scene, game.scene.steps.len() - 1);
    let mut menu: Vec<String> =
        MOVE_KEYS.chars().zip(listed).map(|(key, choice)| format!("[{key}] {}", game.name_of(choice))).collect();
    menu.extend((menu.len() < all).then(|| format!("[Tab] more of the {all} moves")));
    let mut text = vec![String::new(), scene.status(&scene.steps[step]), message.to_string()];
    text.extend(menu.chunks(5).map(|row| row.join("  ")));
    text.push("arrow keys move, space waits, u undoes, h hints, r restarts, q quits".to_string());
    let (_, width) = screen.style(0).room;
    let mut wrapped = Vec::new();
    for line in text {
        wrapped.extend(textwrap::wrap(&printable(&line), width).into_iter().map(String::from));
    }
    let mut lines =
        terminal::live((scene, scenery), game.state(), step, Gates::AsTheyAre, screen.style(2 + wrapped.len()))?;
    lines.extend(wrapped);
    Ok(lines)
}

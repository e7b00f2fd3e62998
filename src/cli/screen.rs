//! The full-screen terminal of `play` and `show --animate`. It is restored on every way out, a panic included.

use std::io::{Write, stdout};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::{cursor, execute, queue, terminal};

use super::console::{Console, Ended, Exit, has_unicode};
use crate::budget::Budget;
use crate::view::terminal::Style;

pub struct Screen<'c> {
    console: &'c Console,
    budget: Budget,
}

fn restore() {
    // Nothing more can be done if the terminal has gone.
    let _ = execute!(stdout(), terminal::EnableLineWrap, cursor::Show, terminal::LeaveAlternateScreen);
    let _ = terminal::disable_raw_mode();
}

/// How to draw for standard output, leaving `spare_rows` for other text.
pub fn style(console: &Console, spare_rows: Option<usize>) -> Style {
    let size = terminal::size()
        .ok()
        .filter(|size| console.is_terminal() && size.0 > 0)
        .map(|(cols, rows)| (usize::from(rows), usize::from(cols)));
    let rows = size.zip(spare_rows).map_or(150, |((rows, _), spare)| rows.saturating_sub(spare));
    Style {
        has_colour: console.has_colour(),
        has_unicode: has_unicode(),
        room: (rows, size.map_or(300, |size| size.1)),
    }
}

impl<'c> Screen<'c> {
    pub fn open(console: &'c Console, budget: &Budget) -> Result<Self, Exit> {
        if !console.is_terminal() || terminal::enable_raw_mode().is_err() {
            return Err(console.usage("this needs a terminal; `mazec show` prints the route anywhere"));
        }
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        let screen = Screen { console, budget: budget.clone() };
        execute!(stdout(), terminal::EnterAlternateScreen, cursor::Hide, terminal::DisableLineWrap)
            .map_err(|_| Exit::Error)
            .map(|()| screen)
    }

    pub fn style(&self, spare_rows: usize) -> Style {
        style(self.console, Some(spare_rows))
    }

    pub fn draw(&self, lines: &[String]) -> Ended {
        let mut out = stdout().lock();
        let mut draw = || {
            for (row, line) in (0..terminal::size().map_or(u16::MAX, |size| size.1.max(1))).zip(lines) {
                queue!(
                    out,
                    cursor::MoveTo(0, row),
                    terminal::Clear(terminal::ClearType::CurrentLine),
                    crossterm::style::Print(line)
                )?;
            }
            queue!(out, terminal::Clear(terminal::ClearType::FromCursorDown))?;
            out.flush()
        };
        draw().map_err(|_| Exit::Error)
    }

    /// The next key; `None` once `patience` has run out, or if the window has changed.
    pub fn key(&self, patience: Option<Duration>) -> Result<Option<KeyCode>, Exit> {
        loop {
            if self.budget.is_interrupted() {
                return Err(Exit::Interrupted);
            }
            if !event::poll(patience.unwrap_or(Duration::from_millis(100))).map_err(|_| Exit::Error)? {
                if patience.is_some() {
                    return Ok(None);
                }
                continue;
            }
            match event::read().map_err(|_| Exit::Error)? {
                // Raw mode turns Ctrl-C into a key.
                Event::Key(key) if key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL) => {
                    return Err(Exit::Interrupted);
                }
                Event::Key(key) if key.kind != KeyEventKind::Release => return Ok(Some(key.code)),
                Event::Resize(..) => return Ok(None),
                _ => {}
            }
        }
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        restore();
    }
}

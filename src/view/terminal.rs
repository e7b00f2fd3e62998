//! The maze and its route as lines of text. Every mark reads without colour; colour only helps.

use unicode_width::UnicodeWidthStr;

use super::policy::Policy;
use super::{Moment, Scene};
use crate::diagnostic::words::printable;
use crate::eval::State;
use crate::ir::Clock;
use crate::value::Cell;

const MOST_TABLE_ROWS: usize = 200;

#[derive(Clone, Copy)]
pub struct Style {
    pub has_colour: bool,
    pub has_unicode: bool,
    /// The most rows and columns of text that a grid may take.
    pub room: (usize, usize),
}

/// Blue and yellow stay apart for the colour-blind; the terminal's own palette suits its background.
#[derive(Clone, Copy)]
enum Ink {
    Plain,
    Faint,
    Route,
    Walker,
    Mark,
    Danger,
}

impl Style {
    fn paint(self, text: &str, ink: Ink) -> String {
        let code = ["", "2", "1;94", "1;7", "1;33", "35"][ink as usize];
        if self.has_colour && !code.is_empty() { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_string() }
    }

    fn pick(self, unicode: &'static str, ascii: &'static str) -> &'static str {
        if self.has_unicode { unicode } else { ascii }
    }
}

/// The part of the grid that fits, around `centre`.
struct Window {
    layers: std::ops::Range<i32>,
    rows: std::ops::Range<i32>,
    cols: std::ops::Range<i32>,
    width: usize,
}

impl Window {
    fn new(scene: &Scene, centre: Cell, style: Style, is_live: bool) -> Self {
        let shape = scene.shape;
        let glyphs = (0..shape.size().min(1 << 16)).map(|index| scene.glyph(index).width());
        let advice = scene.policy.iter().flat_map(|policy| &policy.advice).map(|advice| 1 + advice.value_text().len());
        let width = glyphs.chain(advice).max().unwrap_or(1).max(1);
        let around = |at: i32, side: i32, most: usize| {
            let most = most.clamp(1, i32::MAX as usize) as i32;
            let first = (at - most / 2).min(side - most).max(0);
            first..side.min(first.saturating_add(most))
        };
        let layers = if is_live && (shape.layers * (shape.rows + 2)) as usize > style.room.0 {
            centre.layer..centre.layer + 1
        } else {
            0..shape.layers
        };
        Window {
            layers,
            rows: around(centre.row, shape.rows, style.room.0),
            cols: around(centre.col, shape.cols, style.room.1 / (width + 1)),
            width,
        }
    }

    fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.layers.clone().flat_map(move |layer| {
            self.rows.clone().flat_map(move |row| self.cols.clone().map(move |col| Cell { layer, row, col }))
        })
    }

    fn draw(&self, scene: &Scene, style: Style, face: impl Fn(Cell, usize) -> (String, Ink)) -> Vec<String> {
        let mut lines = Vec::new();
        for layer in self.layers.clone() {
            lines.extend(scene.program.is_layered().then(|| format!("layer {layer}")));
            lines.extend(self.rows.clone().map(|row| {
                let faces = self
                    .cols
                    .clone()
                    .map(|col| Cell { layer, row, col })
                    .map(|cell| face(cell, scene.shape.delta(cell) as usize));
                faces
                    .map(|(text, ink)| {
                        " ".repeat((self.width + 1).saturating_sub(text.width()).max(1)) + &style.paint(&text, ink)
                    })
                    .collect::<String>()
            }));
        }
        if self.rows.len() < scene.shape.rows as usize || self.cols.len() < scene.shape.cols as usize {
            lines.push(format!(
                "(rows {} to {} and columns {} to {} of {} by {}; `-o FILE.svg` draws it all)",
                self.rows.start,
                self.rows.end - 1,
                self.cols.start,
                self.cols.end - 1,
                scene.shape.rows,
                scene.shape.cols
            ));
        }
        lines
    }
}

pub(super) fn arrow(from: Cell, to: Cell, style: Style) -> &'static str {
    match (to.layer - from.layer, (to.row - from.row).signum(), (to.col - from.col).signum()) {
        (0, -1, 0) => style.pick("↑", "^"),
        (0, 1, 0) => style.pick("↓", "v"),
        (0, 0, -1) => style.pick("←", "<"),
        (0, 0, 1) => style.pick("→", ">"),
        (0, -1, -1) => style.pick("↖", "\\"),
        (0, 1, 1) => style.pick("↘", "\\"),
        (0, -1, 1) => style.pick("↗", "/"),
        (0, 1, -1) => style.pick("↙", "/"),
        _ => style.pick("↕", "*"),
    }
}

/// The whole route on the maze with a table of its steps, or the reasons why there is none.
pub fn still(scene: &Scene, style: Style) -> Vec<String> {
    let mut lines = vec![style.paint(&scene.headline, Ink::Route)];
    if let Some(policy) = &scene.policy {
        lines.extend(best_moves(scene, policy, style));
        return lines;
    }
    let chases: rustc_hash::FxHashMap<Cell, Cell> = scene.opponents_steps().into_iter().collect();
    if scene.shape.size() > 0 {
        let (state, visits) = (scene.first_state(), scene.visits());
        let centre = scene.why.as_ref().and_then(|why| why.closest).unwrap_or(state.pos);
        let (window, cells) = (
            Window::new(scene, centre, style, false),
            scene.steps.iter().filter_map(|step| step.cell).collect::<Vec<_>>(),
        );
        let moment = scene.moment(&state, 0, &mut window.cells().map(|cell| scene.shape.delta(cell) as usize));
        let exits: rustc_hash::FxHashMap<Cell, Cell> =
            cells.windows(2).filter(|pair| pair[0] != pair[1]).map(|pair| (pair[0], pair[1])).collect();
        lines.push(String::new());
        lines.extend(window.draw(scene, style, |cell, index| match (&scene.why, exits.get(&cell)) {
            (Some(why), _) if why.closest == Some(cell) => ("!".to_string(), Ink::Walker),
            (Some(why), _) if why.reached.has(index) && !scene.query.starts.contains(&cell) => {
                (style.pick("○", "o").to_string(), Ink::Route)
            }
            _ if cells.first() == Some(&cell) || cells.last() == Some(&cell) => (
                if scene.glyph(index) == "." { style.pick("●", "@").to_string() } else { scene.glyph(index) },
                Ink::Walker,
            ),
            _ if visits[index] > 1 => {
                (if visits[index] > 9 { "+".to_string() } else { visits[index].to_string() }, Ink::Mark)
            }
            (_, Some(&next)) => (arrow(cell, next, style).to_string(), Ink::Route),
            _ if let Some(&next) = chases.get(&cell) => (chasing_arrow(cell, next, style).to_string(), Ink::Danger),
            _ => (
                scene.glyph(index),
                if moment.closed.has(index) || scene.goals.has(index) { Ink::Plain } else { Ink::Faint },
            ),
        }));
        match &scene.why {
            Some(why) if !why.reached.is_empty() => lines.push(format!(
                "({} can be reached{})",
                style.pick("○", "o"),
                if why.closest.is_some() { "; ! is the closest approach" } else { "" }
            )),
            _ if visits.iter().any(|&count| count > 1) => lines
                .push("(a number on the route is how often it enters that cell; the table has the order)".to_string()),
            _ => {}
        }
        let sign = style.pick("double arrows are", "x is");
        lines.extend(
            (!chases.is_empty()).then(|| format!("({sign} the opponent's way, where the walker's leaves room)")),
        );
    }
    lines.push(String::new());
    lines.extend(
        scene.why.as_ref().map_or_else(|| table(scene), |why| why.lines.clone()).iter().map(|line| printable(line)),
    );
    lines
}

fn chasing_arrow(from: Cell, to: Cell, style: Style) -> &'static str {
    let double = match ((to.row - from.row).signum(), (to.col - from.col).signum()) {
        (-1, 0) => "⇑",
        (1, 0) => "⇓",
        (0, -1) => "⇐",
        (0, 1) => "⇒",
        (-1, -1) => "⇖",
        (1, 1) => "⇘",
        (-1, 1) => "⇗",
        (1, -1) => "⇙",
        _ => "⇕",
    };
    style.pick(double, "x")
}

fn best_moves(scene: &Scene, policy: &Policy, style: Style) -> Vec<String> {
    let mut lines = vec![String::new()];
    if scene.program.rules.start.is_some() {
        let by_cell: rustc_hash::FxHashMap<_, _> = policy.advice.iter().map(|advice| (advice.cell, advice)).collect();
        let window = Window::new(scene, scene.first_state().pos, style, false);
        lines.extend(window.draw(scene, style, |cell, index| match by_cell.get(&Some(cell)) {
            Some(advice) if advice.name.is_some() || !scene.goals.has(index) => {
                let aim = advice.way.map_or("", |way| arrow(Cell::default(), way, style));
                let ink = if scene.query.starts.contains(&cell) { Ink::Walker } else { Ink::Route };
                (format!("{aim}{}", advice.value_text()), ink)
            }
            _ => (scene.glyph(index), Ink::Plain),
        }));
        lines.push(String::new());
    }
    lines.extend(scene.notes().iter().map(|line| printable(line)));
    lines
}

fn table(scene: &Scene) -> Vec<String> {
    let (program, count) = (scene.program, scene.steps.len());
    let is_shown = [
        true,
        true,
        program.rules.start.is_some(),
        program.rules.cost_clock() == Clock::Cost,
        !program.rules.own_variables().is_empty(),
    ];
    let mut rows = vec![["t", "move", "cell", "cost", "changes"].map(str::to_string)];
    for (index, step) in scene.steps.iter().enumerate() {
        if index < MOST_TABLE_ROWS / 2 || index + MOST_TABLE_ROWS / 2 >= count {
            let changes =
                scene.variables(&step.state, index.checked_sub(1).map(|before| &scene.steps[before].state)).join(", ");
            rows.push([
                step.time.to_string(),
                if scene.is_opponents(index) { format!("opponent: {}", step.name) } else { step.name.clone() },
                step.cell.unwrap_or_default().show(program.is_layered()),
                step.cost_text(program),
                changes,
            ]);
        } else if index == MOST_TABLE_ROWS / 2 {
            rows.push([
                "".to_string(),
                format!("({} more)", count - MOST_TABLE_ROWS),
                String::new(),
                String::new(),
                String::new(),
            ]);
        }
    }
    let widths: Vec<usize> =
        (0..5).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0)).collect();
    let line = |row: &[String; 5]| {
        (0..5)
            .filter(|&column| is_shown[column])
            .map(|column| format!("{}{}  ", row[column], " ".repeat(widths[column] - row[column].width())))
            .collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_string()).collect()
}

/// The maze at one state: after `step` moves of the scene's route.
pub fn live(scene: &Scene, state: &State, step: usize, style: Style) -> Vec<String> {
    if scene.shape.size() == 0 {
        return vec![];
    }
    let (window, stale) = (Window::new(scene, state.pos, style, true), scene.stale_cells());
    let Moment { walker, closed, deadly, sunk, marks } =
        scene.moment(state, step, &mut window.cells().map(|cell| scene.shape.delta(cell) as usize));
    let marks: rustc_hash::FxHashMap<Cell, String> = marks.into_iter().collect();
    window.draw(scene, style, |cell, index| match marks.get(&cell) {
        _ if walker == Some(cell) => ("@".to_string(), Ink::Walker),
        Some(mark) => (printable(mark), Ink::Mark),
        _ if sunk.has(index) => ("~".to_string(), Ink::Route),
        _ if closed.has(index) => (
            if scene.glyph(index).starts_with(char::is_alphabetic) {
                scene.glyph(index)
            } else {
                style.pick("█", "#").to_string()
            },
            Ink::Plain,
        ),
        _ if deadly.has(index) => ("x".to_string(), Ink::Danger),
        // A wall that is open just now must not look like one that is shut.
        _ if stale.has(index) || scene.glyph(index) == "#" => {
            (if stale.has(index) { "." } else { ":" }.to_string(), Ink::Faint)
        }
        _ => (scene.glyph(index), if scene.goals.has(index) { Ink::Mark } else { Ink::Faint }),
    })
}

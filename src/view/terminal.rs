//! The maze and its route as lines of text. Every mark reads without colour; colour only helps.

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::policy::Policy;
use super::scenery::{Moment, Paint, Scenery};
use super::stills::stills;
use super::{Scene, arrow};
use crate::budget::Stop;
use crate::diagnostic::words::printable;
use crate::eval::State;
use crate::ir::Clock;
use crate::value::{Cell, CellSet};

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

    fn arrow(self, way: Cell) -> &'static str {
        let (unicode, ascii) = arrow(way);
        self.pick(unicode, ascii)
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

    fn cells(&self, scene: &Scene) -> CellSet {
        let mut cells = CellSet::empty(scene.shape);
        for (layer, row) in self.layers.clone().flat_map(|layer| self.rows.clone().map(move |row| (layer, row))) {
            self.cols.clone().for_each(|col| cells.insert(scene.shape.delta(Cell { layer, row, col }) as usize));
        }
        cells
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

/// The whole route on the maze with a table of its steps, or the reasons why there is none.
pub fn still(scene: &Scene, style: Style) -> Result<Vec<String>, Stop> {
    let mut lines = vec![style.paint(&scene.headline, Ink::Route)];
    if let Some(policy) = &scene.policy {
        lines.extend(best_moves(scene, policy, style));
        return Ok(lines);
    }
    if scene.shape.size() > 0 {
        let scenery = scene.scenery()?;
        let start = scene.steps.first().map_or(scenery.first.pos, |step| step.state.pos);
        let window = Window::new(scene, scene.why.as_ref().and_then(|why| why.closest).unwrap_or(start), style, false);
        for still in stills(scene, &scenery, &window.cells(scene))? {
            lines.push(String::new());
            lines.extend((!still.caption.is_empty()).then(|| format!("{}:", still.caption)));
            lines.extend(match still.has_route {
                true => route_on_maze(scene, &scenery, &still.moment, &window, style),
                false => one_state(scene, &scenery, (&still.state, &still.moment), &window, style, &|_| None),
            });
        }
    }
    lines.push(String::new());
    let steps = if scene.steps.is_empty() { vec![] } else { table(scene) };
    lines.extend(steps.into_iter().chain(scene.notes()).map(|line| printable(&line)));
    Ok(lines)
}

/// For each cell, how often the route enters it.
fn visits(cells: &[Cell]) -> FxHashMap<Cell, u32> {
    let mut visits = FxHashMap::default();
    cells.chunk_by(|a, b| a == b).for_each(|stay| *visits.entry(stay[0]).or_default() += 1);
    visits
}

fn route_on_maze(scene: &Scene, scenery: &Scenery, moment: &Moment, window: &Window, style: Style) -> Vec<String> {
    let cells = scene.cells();
    let visits = visits(&cells);
    let ways = |steps: Vec<(Cell, Cell)>| -> FxHashMap<Cell, Cell> {
        steps.into_iter().filter(|(from, to)| from != to).map(|(from, to)| (from, scenery.offset(from, to))).collect()
    };
    let exits = ways(cells.windows(2).map(|pair| (pair[0], pair[1])).collect());
    let chases = ways(scene.opponents_steps().into_iter().map(|(_, from, to)| (from, to)).collect());
    let mut blocking = CellSet::empty(scene.shape);
    let blocked = scene.why.iter().flat_map(|why| &why.blocked);
    blocked.for_each(|&(_, to)| blocking.insert(scene.shape.delta(to) as usize));
    let mut lines = window.draw(scene, style, |cell, index| match &scene.why {
        Some(why) if why.closest == Some(cell) => ("!".to_string(), Ink::Walker),
        Some(why) if why.reached.has(index) && !scene.query.starts.contains(&cell) => {
            (style.pick("○", "o").to_string(), Ink::Route)
        }
        // A cell that looks like floor would not show what stood in the way.
        _ if blocking.has(index) && !moment.closed.has(index) && scenery.grounds.at(index).paint == Paint::Bare => {
            ("x".to_string(), Ink::Danger)
        }
        _ if blocking.has(index) => (scene.glyph(index), Ink::Danger),
        _ if cells.first() == Some(&cell)
            || cells.last() == Some(&cell)
            || scene.why.is_some() && scene.query.starts.contains(&cell) =>
        {
            let ground = scenery.grounds.at(index);
            let is_blank = ground.paint != Paint::Glyph && ground.glyph == scene.glyph(index);
            (if is_blank { style.pick("●", "@").to_string() } else { scene.glyph(index) }, Ink::Walker)
        }
        _ if let Some(&count @ 2..) = visits.get(&cell) => {
            (if count > 9 { "+".to_string() } else { count.to_string() }, Ink::Mark)
        }
        _ if let Some(&way) = exits.get(&cell) => (style.arrow(way).to_string(), Ink::Route),
        _ if let Some(&way) = chases.get(&cell) => (chasing_arrow(way, style).to_string(), Ink::Danger),
        _ if scenery.grounds.targets.has(index) => (scene.glyph(index), Ink::Mark),
        _ => (
            scene.glyph(index),
            if moment.closed.has(index) || scene.goals.has(index) { Ink::Plain } else { Ink::Faint },
        ),
    });
    match &scene.why {
        Some(why) if !why.reached.is_empty() => lines.push(format!(
            "({} can be reached{})",
            style.pick("○", "o"),
            if why.closest.is_some() { "; ! is the closest approach" } else { "" }
        )),
        _ if visits.iter().any(|(cell, &count)| count > 1 && ![cells.first(), cells.last()].contains(&Some(cell))) => {
            lines.push("(a number on the route is how often it enters that cell; the table has the order)".to_string())
        }
        _ => {}
    }
    let is_crossed =
        blocking.indices().any(|index| !moment.closed.has(index) && scenery.grounds.at(index).paint == Paint::Bare);
    lines.extend(is_crossed.then(|| "(x is floor that a rule kept the walker from)".to_string()));
    let sign = style.pick("double arrows are", "x is");
    lines.extend((!chases.is_empty()).then(|| format!("({sign} the opponent's way, where the walker's leaves room)")));
    lines
}

fn chasing_arrow(way: Cell, style: Style) -> &'static str {
    let double = match (way.row.signum(), way.col.signum()) {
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
        let by_cell: FxHashMap<_, _> = policy.advice.iter().map(|advice| (advice.cell, advice)).collect();
        let window = Window::new(scene, scene.query.starts.first().copied().unwrap_or_default(), style, false);
        lines.extend(window.draw(scene, style, |cell, index| match by_cell.get(&Some(cell)) {
            Some(advice) if advice.name.is_some() || !scene.goals.has(index) => {
                let aim = advice.way.map_or("", |way| style.arrow(way));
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

/// How the cells that open and shut are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Gates {
    AsTheyAre,
    /// Always alike, since at this pace they would flash.
    Steady,
}

/// The maze at one state: after `step` moves of the scene's route.
pub fn live(
    (scene, scenery): (&Scene, &Scenery),
    state: &State,
    step: usize,
    gates: Gates,
    style: Style,
) -> Result<Vec<String>, Stop> {
    if scene.shape.size() == 0 {
        return Ok(vec![]);
    }
    let window = Window::new(scene, state.pos, style, true);
    let moment = scenery.moment_within(state, &window.cells(scene))?;
    let mut sunk = CellSet::empty(scene.shape);
    let left = scene.steps.iter().take(step).filter_map(|step| step.cell);
    left.filter(|_| scene.program.rules.no_revisits.is_some())
        .for_each(|cell| sunk.insert(scene.shape.delta(cell) as usize));
    let overlay = |index: usize| match () {
        _ if sunk.has(index) => Some(("~", Ink::Route)),
        _ if gates == Gates::Steady && scenery.gates.has(index) => Some((style.pick("▒", "%"), Ink::Faint)),
        _ => None,
    };
    Ok(one_state(scene, scenery, (state, &moment), &window, style, &overlay))
}

fn one_state(
    scene: &Scene,
    scenery: &Scenery,
    (state, moment): (&State, &Moment),
    window: &Window,
    style: Style,
    overlay: &dyn Fn(usize) -> Option<(&'static str, Ink)>,
) -> Vec<String> {
    let mut labels = FxHashMap::<Cell, String>::default();
    for (piece, letter) in moment.pieces.iter().zip(('A'..='Z').cycle()) {
        let label = if piece.label.is_empty() { letter.to_string() } else { piece.label.clone() };
        labels.extend(piece.cells.iter().map(|&cell| (cell, label.clone())));
    }
    let floor = || (".".to_string(), Ink::Faint);
    window.draw(scene, style, |cell, index| {
        let (ground, is_target) = (scenery.grounds.at(index), scenery.grounds.targets.has(index));
        let is_bare = ground.paint == Paint::Bare;
        match labels.get(&cell) {
            _ if scene.program.rules.start.is_some() && state.pos == cell => ("@".to_string(), Ink::Walker),
            Some(label) if is_target && *label == label.to_lowercase() => ("*".to_string(), Ink::Route),
            Some(label) if is_target => (label.to_lowercase(), Ink::Route),
            Some(label) => (label.to_string(), Ink::Mark),
            _ if let Some((sign, ink)) = overlay(index) => (sign.to_string(), ink),
            _ if moment.closed.has(index) && is_bare => (style.pick("█", "#").to_string(), Ink::Plain),
            _ if moment.closed.has(index) => (ground.glyph.clone(), Ink::Plain),
            _ if moment.deadly.has(index) => ("x".to_string(), Ink::Danger),
            // A wall that is open just now must not look like one that is shut.
            _ if scenery.gates.has(index) => (":".to_string(), Ink::Faint),
            _ if moment.spent.binary_search(&cell).is_ok() => floor(),
            _ if is_target && ground.glyph == "." => (style.pick("◌", "_").to_string(), Ink::Mark),
            _ if is_target || scene.goals.has(index) => (ground.glyph.clone(), Ink::Mark),
            _ => (ground.glyph.clone(), Ink::Faint),
        }
    })
}

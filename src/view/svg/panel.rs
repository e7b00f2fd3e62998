//! One layer of one still. Its unit is a cell.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{BLOCKED, FLOOR, GOAL, HAZARD, OPEN_GATE, PIECES, REACHED, ROUTE, SHUT_GATE, TILES, WALL};
use crate::value::{Cell, CellSet};
use crate::view::scenery::{Paint, Scenery};
use crate::view::stills::Still;
use crate::view::{Scene, escaped};

/// In smaller cells, glyphs cannot be read and are left out.
const LEAST_LABELLED_PIXELS: f64 = 14.0;
/// Likewise for the times in their corners.
const LEAST_TIMED_PIXELS: f64 = 28.0;
/// Past this many runs of cells, a plane is drawn from every so-manyth row and column.
const MOST_RUNS: usize = 330_000;
const MOST_MARKS: usize = 20_000;

pub struct Panel<'a, 'p> {
    pub scene: &'a Scene<'p>,
    pub scenery: &'a Scenery<'p>,
    pub still: &'a Still,
    pub layer: i32,
    pub cell_pixels: f64,
}

fn centre(cell: Cell) -> (f64, f64) {
    (f64::from(cell.col) + 0.5, f64::from(cell.row) + 0.5)
}

/// Text is set ten times too large and scaled down, since browsers round tiny font sizes.
fn text((x, y): (f64, f64), size: f64, colour: &str, text: &str) -> String {
    let size = size.min(1.4 / text.chars().count() as f64) * 10.0;
    let (x, y, text) = (x * 10.0, y * 10.0 + size * 0.36, escaped(text));
    format!(
        "<text transform=\"scale(.1)\" x=\"{x:.1}\" y=\"{y:.1}\" font-size=\"{size:.1}\" fill=\"{colour}\">{text}</text>\n"
    )
}

fn stroke(path: &str, colour: &str, width: f64) -> String {
    if path.is_empty() {
        return String::new();
    }
    format!("<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width:.2}\"/>\n")
}

impl Panel<'_, '_> {
    /// In pixels, from the grid's first corner.
    pub fn draw(&self) -> String {
        let is_labelled = self.cell_pixels >= LEAST_LABELLED_PIXELS;
        let mut parts = vec![self.ground()];
        parts.extend(is_labelled.then(|| self.grid_lines()));
        parts.push("<g stroke-linecap=\"round\" stroke-linejoin=\"round\">\n".to_string());
        parts.extend(self.still.has_route.then(|| self.route() + &self.blocked_moves()));
        parts.extend(is_labelled.then(|| self.labels()));
        parts.push(self.pieces() + &self.walker() + "</g>\n");
        let (coordinates, scale) = (self.coordinates(), self.cell_pixels);
        format!("{coordinates}<g transform=\"scale({scale})\" text-anchor=\"middle\">\n{}</g>\n", parts.concat())
    }

    fn cells(&self) -> impl Iterator<Item = (Cell, usize)> {
        let shape = self.scene.shape;
        let area = (shape.rows * shape.cols) as usize;
        (self.layer as usize * area..).take(area).map(move |index| (shape.cell(index), index))
    }

    /// A size in cells that is never less than so many pixels.
    fn at_least(&self, cells: f64, pixels: f64) -> f64 {
        cells.max(pixels / self.cell_pixels)
    }

    /// A set of cells as strokes along their rows, in relative coordinates, which keeps a large maze small.
    fn fill(&self, cells: &CellSet, colour: &str) -> String {
        if cells.is_empty() {
            return String::new();
        }
        let (shape, layer, mut path) = (self.scene.shape, self.layer, String::new());
        let runs = cells.indices().filter(|&index| index == 0 || !cells.has(index - 1)).count();
        let scale = ((runs as f64 / MOST_RUNS as f64).sqrt().ceil() as usize).max(1);
        for row in (0..shape.rows).step_by(scale) {
            let samples = (0..shape.cols).step_by(scale).map(|col| cells.contains(Cell { layer, row, col }));
            let samples: Vec<bool> = samples.collect();
            if !samples.contains(&true) {
                continue;
            }
            let _ = write!(path, "M0 {}", f64::from(row) + scale as f64 / 2.0);
            for run in samples.chunk_by(|a, b| a == b) {
                let length = run.len() * scale;
                let _ = if run[0] { write!(path, "h{length}") } else { write!(path, "m{length} 0") };
            }
        }
        format!("<path d=\"{path}\" stroke=\"{colour}\" stroke-width=\"{scale}\" shape-rendering=\"crispEdges\"/>\n")
    }

    fn ground(&self) -> String {
        let (scene, scenery, moment) = (self.scene, self.scenery, &self.still.moment);
        let mut tiles = BTreeMap::<usize, CellSet>::new();
        for (cell, index) in self.cells() {
            let ground = scenery.grounds.at(index);
            if let (Paint::Glyph, Some(tile), Err(_)) = (ground.paint, ground.tile, moment.spent.binary_search(&cell)) {
                tiles.entry(tile % TILES.len()).or_insert_with(|| CellSet::empty(scene.shape)).insert(index);
            }
        }
        let mut svg =
            format!("<rect width=\"{}\" height=\"{}\" fill=\"{FLOOR}\"/>\n", scene.shape.cols, scene.shape.rows);
        svg.extend(tiles.iter().map(|(&tile, cells)| self.fill(cells, TILES[tile])));
        svg += &self.fill(&scenery.gates, OPEN_GATE);
        svg += &self.fill(&moment.deadly, HAZARD);
        svg.extend(scene.why.iter().map(|why| self.fill(&why.reached, REACHED)));
        svg += &self.fill(&moment.closed.clone().without(&scenery.walls), SHUT_GATE);
        svg += &self.fill(&scenery.walls, WALL);
        let side = self.at_least(0.8, 10.0);
        for (x, y) in scenery.goals.cells().filter(|goal| goal.layer == self.layer).take(MOST_MARKS).map(centre) {
            let (x, y) = (x - side / 2.0, y - side / 2.0);
            let _ = writeln!(
                svg,
                "<rect x=\"{x:.2}\" y=\"{y:.2}\" width=\"{side:.2}\" height=\"{side:.2}\" fill=\"{GOAL}\"/>"
            );
        }
        svg
    }

    fn grid_lines(&self) -> String {
        let shape = self.scene.shape;
        let across = (0..=shape.rows).map(|row| format!("M0 {row}h{}", shape.cols));
        let down = (0..=shape.cols).map(|col| format!("M{col} 0v{}", shape.rows));
        stroke(&across.chain(down).collect::<String>(), "#b9b6ae", 1.0 / self.cell_pixels)
    }

    fn coordinates(&self) -> String {
        let mut rounded = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
        let step = rounded.find(|&step| step as f64 * self.cell_pixels >= 28.0).unwrap_or(1);
        let mut svg = "<g font-size=\"11\" fill=\"#555\">".to_string();
        for col in (0..self.scene.shape.cols).step_by(step) {
            let x = (f64::from(col) + 0.5) * self.cell_pixels;
            let _ = write!(svg, "<text x=\"{x:.0}\" y=\"-5\" text-anchor=\"middle\">{col}</text>");
        }
        for row in (0..self.scene.shape.rows).step_by(step) {
            let y = (f64::from(row) + 0.5) * self.cell_pixels + 4.0;
            let _ = write!(svg, "<text x=\"-5\" y=\"{y:.0}\" text-anchor=\"end\">{row}</text>");
        }
        svg + "</g>\n"
    }

    /// The path through steps, a little `aside` from the cells' centres. One round a torus leaves by an edge, and comes
    /// in by the other.
    fn legs(&self, steps: impl Iterator<Item = (Cell, Cell)>, aside: f64) -> String {
        let (mut path, mut pen) = (String::new(), None);
        let move_to = |cell: Cell| format!("M{} {}", centre(cell).0 + aside, centre(cell).1 + aside);
        for (from, to) in steps.filter(|(from, to)| from != to && from.layer == self.layer && to.layer == self.layer) {
            if pen != Some(from) {
                path += &move_to(from);
            }
            let way = self.scenery.offset(from, to);
            if from.plus(way) == Some(to) {
                let _ = write!(path, "l{} {}", way.col, way.row);
                pen = Some(to);
            } else {
                let length = f64::from(2 * way.col.abs().max(way.row.abs()));
                let (dx, dy) = (f64::from(way.col) / length, f64::from(way.row) / length);
                let _ = write!(path, "l{dx} {dy}{}l{} {}", move_to(to), -dx, -dy);
                pen = None;
            }
        }
        path
    }

    fn route(&self) -> String {
        let cells = self.scene.cells();
        // A little aside, so that it shows where it follows the walker.
        let chases = self.legs(self.scene.opponents_steps().into_iter().map(|(_, from, to)| (from, to)), 0.2);
        let steps = || cells.windows(2).map(|pair| (pair[0], pair[1])).filter(|(from, to)| from != to);
        let is_a_leap = |&(from, to): &(Cell, Cell)| {
            from.plus(self.scenery.offset(from, to)) == Some(to)
                && from.layer == to.layer
                && self.scenery.is_a_leap(from, to)
        };
        let (route, leaps) =
            (self.legs(steps().filter(|step| !is_a_leap(step)), 0.0), self.legs(steps().filter(is_a_leap), 0.0));
        let width = self.at_least(0.14, 2.0);
        let mut svg = stroke(&chases, BLOCKED, self.at_least(0.08, 1.5));
        // Among tiny walls a line is lost without a margin, but a route that fills the maze has no room for one.
        if self.cell_pixels < LEAST_LABELLED_PIXELS && 8 * cells.len() < self.scene.shape.size() {
            svg += &stroke(&route, "#fff", 3.0 * width);
        }
        svg += &stroke(&route, ROUTE, width);
        if !leaps.is_empty() {
            svg +=
                &format!("<g stroke-dasharray=\"0 {:.2}\">{}</g>\n", 1.5 * width, stroke(&leaps, ROUTE, width / 1.5));
        }
        for (from, to) in steps().filter(|(from, to)| from.layer == self.layer && to.layer != self.layer) {
            let ((x, y), sign) = (centre(from), if to.layer > from.layer { '▼' } else { '▲' });
            svg += &text((x + 0.25, y + 0.32), 0.26, ROUTE, &format!("{sign}{}", to.layer));
        }
        svg
    }

    /// Each is a stub towards its cell, with a bar across its end.
    fn blocked_moves(&self) -> String {
        let Some(why) = &self.scene.why else { return String::new() };
        let mut path = String::new();
        let is_here = |&&(from, to): &&(Cell, Cell)| from.layer == self.layer && to.layer == self.layer;
        for &(from, to) in why.blocked.iter().filter(is_here).take(MOST_MARKS) {
            let way = self.scenery.offset(from, to);
            let length = f64::from(way.col).hypot(way.row.into());
            let ((x, y), dx, dy) = (centre(from), f64::from(way.col) / length, f64::from(way.row) / length);
            let (x, y) = (x + 0.48 * dx, y + 0.48 * dy);
            let _ = write!(path, "M{x:.2} {y:.2}l{:.2} {:.2}", -0.2 * dx, -0.2 * dy);
            let _ = write!(path, "M{:.2} {:.2}l{:.2} {:.2}", x - 0.22 * dy, y + 0.22 * dx, 0.44 * dy, -0.44 * dx);
        }
        let closest = why.closest.filter(|cell| cell.layer == self.layer);
        let ring = closest.map(|cell| self.disc(cell, self.at_least(0.42, 9.0), "none", BLOCKED));
        stroke(&path, BLOCKED, self.at_least(0.08, 1.5)) + &ring.unwrap_or_default()
    }

    fn disc(&self, cell: Cell, radius: f64, fill: &str, edge: &str) -> String {
        let ((x, y), width) = (centre(cell), radius / 5.0);
        format!(
            "<circle cx=\"{x}\" cy=\"{y}\" r=\"{radius:.2}\" fill=\"{fill}\" stroke=\"{edge}\" stroke-width=\"{width:.2}\"/>\n"
        )
    }

    /// The glyphs; and in the corners the route's times, or the fewest moves, or below them the best move's value.
    fn labels(&self) -> String {
        let (scene, moment, mut svg) = (self.scene, &self.still.moment, String::new());
        for (cell, index) in self.cells().filter(|(cell, _)| moment.spent.binary_search(cell).is_err()) {
            let ground = self.scenery.grounds.at(index);
            let colour = if moment.closed.has(index) && !self.scenery.goals.has(index) { "#fff" } else { "#111" };
            svg.extend((ground.paint != Paint::Bare).then(|| text(centre(cell), 0.45, colour, &ground.glyph)));
        }
        let mut corners = BTreeMap::<Cell, Vec<String>>::new();
        for (cell, time) in scene.steps.iter().filter_map(|step| Some((step.cell?, step.time))) {
            corners.entry(cell).or_default().push(time.to_string());
        }
        for (&index, moves) in scene.why.iter().flat_map(|why| &why.moves_to) {
            corners.insert(scene.shape.cell(index as usize), vec![moves.to_string()]);
        }
        corners.retain(|cell, _| {
            cell.layer == self.layer && self.still.has_route && self.cell_pixels >= LEAST_TIMED_PIXELS
        });
        svg += "<g text-anchor=\"start\">\n";
        for (cell, times) in corners {
            let label =
                if times.len() > 3 { format!("{}…{}", times[0], times[times.len() - 1]) } else { times.join(",") };
            let colour = if moment.closed.contains(cell) { "#fff" } else { "#003f63" };
            svg += &text((f64::from(cell.col) + 0.04, f64::from(cell.row) + 0.15), 0.23, colour, &label);
        }
        svg += "</g>\n";
        for advice in scene.policy.iter().flat_map(|policy| &policy.advice) {
            let place = advice.cell.filter(|cell| cell.layer == self.layer).map(centre);
            svg.extend(place.map(|(x, y)| text((x, y + 0.35), 0.26, "#111", &advice.label())));
        }
        svg
    }

    fn pieces(&self) -> String {
        let mut svg = String::new();
        for piece in &self.still.moment.pieces {
            let cells = || piece.cells.iter().copied().filter(|cell| cell.layer == self.layer).take(MOST_MARKS);
            if piece.is_one_body {
                let colour = PIECES[piece.kind() % PIECES.len()];
                for cell in cells() {
                    let joins =
                        |row, col| piece.cells.contains(&Cell { row: cell.row + row, col: cell.col + col, ..cell });
                    let [width, height] = [joins(0, 1), joins(1, 0)].map(|joins| if joins { 1.1 } else { 0.86 });
                    let (x, y) = (f64::from(cell.col) + 0.07, f64::from(cell.row) + 0.07);
                    let _ = writeln!(
                        svg,
                        "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{colour}\"/>"
                    );
                }
            } else {
                let colour = PIECES[piece.owner % PIECES.len()];
                svg.extend(cells().map(|cell| self.disc(cell, 0.3, colour, "#555")));
            }
            let labelled = cells().filter(|_| self.cell_pixels >= LEAST_LABELLED_PIXELS && !piece.label.is_empty());
            svg.extend(labelled.map(|cell| text(centre(cell), 0.42, "#111", &piece.label)));
        }
        svg
    }

    /// Under a route, rings on the starts; otherwise the walker itself.
    fn walker(&self) -> String {
        let (cells, fill) = match (self.still.has_route, &self.scene.program.rules.start) {
            (true, _) => (self.scene.starts(), "#fff"),
            (false, Some(_)) => (vec![self.still.state.pos], ROUTE),
            (false, None) => return String::new(),
        };
        let here = cells.into_iter().filter(|cell| cell.layer == self.layer).take(MOST_MARKS);
        here.map(|cell| self.disc(cell, self.at_least(0.24, 6.0), fill, ROUTE)).collect()
    }
}

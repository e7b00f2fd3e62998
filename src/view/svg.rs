//! The maze and its route as SVG. It has its own light background, and Okabe and Ito's colour-blind-safe inks.

use std::fmt::Write;

use super::{Scene, escaped};
use crate::value::{Cell, CellSet};

/// Past this many cells, glyphs are too small to read and are left out.
const MOST_LABELLED: usize = 3600;
/// Past this many runs of cells, a plane is drawn from every so-manyth row and column.
const MOST_RUNS: usize = 330_000;
const LINE_HEIGHT: usize = 20;

/// Layers stand side by side, with a column between them.
fn x_of(scene: &Scene, cell: Cell) -> i32 {
    cell.layer * (scene.shape.cols + 1) + cell.col
}

/// A set of cells as strokes along their rows, in relative coordinates, which keeps a large maze small.
fn strokes(scene: &Scene, cells: &CellSet, colour: &str) -> String {
    let (shape, mut path) = (scene.shape, String::new());
    let runs = cells.indices().filter(|&index| index == 0 || !cells.has(index - 1)).count();
    let scale = ((runs as f64 / MOST_RUNS as f64).sqrt().ceil() as usize).max(1);
    for (layer, row) in (0..shape.layers).flat_map(|layer| (0..shape.rows).step_by(scale).map(move |row| (layer, row)))
    {
        let samples: Vec<bool> =
            (0..shape.cols).step_by(scale).map(|col| cells.contains(Cell { layer, row, col })).collect();
        let _ = write!(path, "M{} {}", x_of(scene, Cell { layer, row, col: 0 }), f64::from(row) + scale as f64 / 2.0);
        for run in samples.chunk_by(|a, b| a == b) {
            let _ =
                if run[0] { write!(path, "h{}", run.len() * scale) } else { write!(path, "m{} 0", run.len() * scale) };
        }
        path.push('\n');
    }
    format!("<path d=\"{path}\" stroke=\"{colour}\" stroke-width=\"{scale}\" shape-rendering=\"crispEdges\"/>\n")
}

fn maze(scene: &Scene, cell_pixels: f64) -> String {
    let (shape, mut state) = (scene.shape, scene.first_state());
    let first = scene.moment(&state, 0, &mut (0..shape.size()));
    // A cell that is shut at only some of the first ticks is a gate, and is drawn lighter than a wall.
    let (mut walls, mut gates) = (first.closed.clone(), first.closed.clone());
    for time in (1..if shape.size() > 1 << 16 { 3 } else { 13 })
        .filter(|_| scene.program.rules.needs().any_of(crate::ir::Needs::CLOCKS))
    {
        state.clocks = [time; 3];
        let closed = scene.moment(&state, 0, &mut (0..shape.size())).closed;
        (walls, gates) = (walls.and(&closed), gates.or(&closed));
    }
    let mut svg = strokes(scene, &CellSet::full(shape), "#f2f0eb");
    svg.extend(scene.why.iter().map(|why| strokes(scene, &why.reached, "#b5dcf4")));
    svg += &(strokes(scene, &gates.clone().without(&walls), "#a9adb3") + &strokes(scene, &walls, "#3c4048"));
    let (dot, centre) =
        ((7.0 / cell_pixels).max(0.36), |cell: Cell| (f64::from(x_of(scene, cell)) + 0.5, f64::from(cell.row) + 0.5));
    let cells: Vec<Cell> = scene.steps.iter().filter_map(|step| step.cell).collect();
    for (from, to) in scene.opponents_steps().into_iter().filter(|(from, to)| from.layer == to.layer) {
        // A little aside, so that it shows where it follows the walker.
        let [(x1, y1), (x2, y2)] = [from, to].map(centre).map(|(x, y)| (x + 0.2, y + 0.2));
        let pen = "stroke=\"#d55e00\" stroke-width=\".1\" stroke-dasharray=\".2 .1\"";
        let _ = writeln!(svg, "<path d=\"M{x1} {y1}L{x2} {y2}\" {pen}/>");
    }
    let mut route = String::new();
    for pair in cells
        .windows(2)
        .filter(|pair| pair[0].layer == pair[1].layer && pair[0] != pair[1])
        .scan(None, |at: &mut Option<Cell>, pair| Some((at.replace(pair[1]) == Some(pair[0]), pair[0], pair[1])))
    {
        let (x, y) = centre(pair.1);
        route += &if pair.0 { String::new() } else { format!("M{x} {y}") };
        let _ = write!(route, "l{} {}", pair.2.col - pair.1.col, pair.2.row - pair.1.row);
    }
    let _ = writeln!(
        svg,
        "<path d=\"{route}\" fill=\"none\" stroke=\"#0072b2\" stroke-width=\"{:.2}\" stroke-linecap=\"round\" stroke-linejoin=\"round\"/>",
        (2.5 / cell_pixels).max(0.16)
    );
    let starts = if cells.is_empty() { scene.query.starts.iter().take(64).copied().collect() } else { vec![cells[0]] };
    let ends = cells.last().map_or_else(|| scene.goals.cells().take(64).collect(), |&end| vec![end]);
    for (x, y) in starts.iter().map(|&cell| centre(cell)) {
        let _ = writeln!(svg, "<circle cx=\"{x}\" cy=\"{y}\" r=\"{dot:.2}\" fill=\"#56b4e9\"/>");
    }
    for (x, y) in ends.iter().map(|&cell| centre(cell)) {
        let _ = writeln!(
            svg,
            "<rect x=\"{:.2}\" y=\"{:.2}\" width=\"{2:.2}\" height=\"{2:.2}\" fill=\"#e69f00\"/>",
            x - dot,
            y - dot,
            2.0 * dot
        );
    }
    for (x, y) in scene.why.iter().filter_map(|why| why.closest).map(centre) {
        let _ = writeln!(
            svg,
            "<circle cx=\"{x}\" cy=\"{y}\" r=\"{dot:.2}\" fill=\"none\" stroke=\"#d55e00\" stroke-width=\"{:.2}\"/>",
            dot / 3.0
        );
    }
    if shape.size() <= MOST_LABELLED {
        // Text is set ten times too large and scaled down, since browsers round tiny font sizes.
        svg += "<g transform=\"scale(.1)\" text-anchor=\"middle\">\n";
        for (index, glyph) in (0..shape.size())
            .map(|index| (index, scene.glyph(index)))
            .filter(|(_, glyph)| !matches!(glyph.as_str(), "." | " " | "#"))
        {
            let ((x, y), size) = (centre(shape.cell(index)), (14.0 / glyph.chars().count() as f64).min(5.0));
            let _ = writeln!(
                svg,
                "<text x=\"{}\" y=\"{:.1}\" font-size=\"{size:.1}\" fill=\"{}\">{}</text>",
                x * 10.0,
                y * 10.0 + size * 0.36,
                if walls.has(index) { "#fff" } else { "#111" },
                escaped(&glyph)
            );
        }
        let mut times = std::collections::BTreeMap::<Cell, Vec<String>>::new();
        scene.steps.iter().filter(|_| cell_pixels >= 28.0).for_each(|step| {
            step.cell.into_iter().for_each(|cell| times.entry(cell).or_default().push(step.time.to_string()))
        });
        for (cell, times) in times {
            let (label, (x, y)) = (
                if times.len() > 3 { format!("{}…{}", times[0], times[times.len() - 1]) } else { times.join(",") },
                centre(cell),
            );
            let _ = writeln!(
                svg,
                "<text x=\"{}\" y=\"{}\" font-size=\"2.3\" text-anchor=\"start\" fill=\"#003f63\">{label}</text>",
                x * 10.0 - 4.7,
                y * 10.0 - 2.8
            );
        }
        for advice in scene.policy.iter().flat_map(|policy| &policy.advice) {
            let Some((x, y)) = advice.cell.map(centre) else { continue };
            let label = escaped(&advice.label());
            let _ = writeln!(svg, "<text x=\"{}\" y=\"{}\" font-size=\"2.6\">{label}</text>", x * 10.0, y * 10.0 + 4.4);
        }
        svg += "</g>\n";
    }
    svg
}

pub fn svg(scene: &Scene) -> String {
    let (across, down) =
        (f64::from(scene.shape.layers * (scene.shape.cols + 1) - 1).max(0.0), f64::from(scene.shape.rows));
    let cell_pixels = (1000.0 / across.max(down).max(1.0)).min(48.0);
    let (width, height) = ((across * cell_pixels).ceil() as usize, (down * cell_pixels).ceil() as usize);
    let mut lines = vec![scene.headline.clone()];
    lines.extend(scene.notes());
    lines.extend(
        scene.steps.iter().filter(|_| scene.program.rules.start.is_none()).take(200).map(|step| scene.status(step)),
    );
    let (width, total) = (
        width.max(lines.iter().map(|line| line.chars().count() * 8).max().unwrap_or(0)) + 24,
        height + lines.len() * LINE_HEIGHT + 30,
    );
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{total}\" viewBox=\"0 0 {width} {total}\" font-family=\"sans-serif\" role=\"img\">\n"
    );
    let _ = writeln!(
        svg,
        "<title>{}</title>\n<rect width=\"100%\" height=\"100%\" rx=\"6\" fill=\"#fff\"/>",
        escaped(&format!("{}: {}", scene.program.source.name, scene.headline))
    );
    if scene.shape.size() > 0 {
        let _ =
            writeln!(svg, "<g transform=\"translate(12 12) scale({cell_pixels})\">\n{}</g>", maze(scene, cell_pixels));
    }
    for (index, line) in lines.iter().enumerate() {
        let _ = writeln!(
            svg,
            "<text x=\"12\" y=\"{}\" font-size=\"14\" fill=\"#111\">{}</text>",
            height + 14 + (index + 1) * LINE_HEIGHT,
            escaped(line)
        );
    }
    svg + "</svg>\n"
}

//! The maze and its route as SVG. It has its own light background, and Okabe and Ito's colour-blind-safe inks.

mod legend;
mod panel;

use std::fmt::Write;

use panel::Panel;

use super::stills::stills;
use super::{Scene, escaped};
use crate::budget::Stop;
use crate::value::CellSet;

const FLOOR: &str = "#f4f2ed";
const WALL: &str = "#3c4048";
const SHUT_GATE: &str = "#6d7480";
const OPEN_GATE: &str = "#d0d3d8";
const HAZARD: &str = "#eab6d3";
const REACHED: &str = "#b5dcf4";
const ROUTE: &str = "#0072b2";
const GOAL: &str = "#e69f00";
const BLOCKED: &str = "#d55e00";
const TILES: [&str; 5] = ["#fbe3a3", "#bfe8d6", "#d9d0f2", "#f8cdb0", "#dde8a8"];
const PIECES: [&str; 6] = ["#f0e442", "#7fd6b8", "#f2a477", "#c9b3f0", "#9fd3f5", "#eeadd1"];

const MOST_WIDTH: f64 = 1000.0;
const MOST_CELL_PIXELS: f64 = 48.0;
const LINE_HEIGHT: f64 = 20.0;
const MARGIN: f64 = 12.0;
/// Room for the coordinates, to the left of a panel and above it.
const AXIS: f64 = 26.0;
/// About, at the size of the notes.
const LETTER_WIDTH: f64 = 7.6;
const MOST_LISTED_STEPS: usize = 200;

fn line_of_text(x: f64, y: f64, text: &str) -> String {
    format!("<text x=\"{x}\" y=\"{y}\" font-size=\"14\">{}</text>\n", escaped(text))
}

/// The picture so far, and its size.
#[derive(Default)]
struct Sheet {
    body: String,
    width: f64,
    height: f64,
}

impl Sheet {
    fn add_line(&mut self, text: &str) {
        self.height += LINE_HEIGHT;
        self.body += &line_of_text(0.0, self.height - 5.0, text);
        self.width = self.width.max(text.chars().count() as f64 * LETTER_WIDTH);
    }

    /// Sets parts of one height in rows that wrap. Each has its width, and is drawn from the origin.
    fn add_wrapped(&mut self, parts: impl Iterator<Item = (String, f64)>, height: f64, most_width: f64) {
        let mut x = 0.0;
        for (part, width) in parts {
            if x > 0.0 && x + width > most_width {
                (x, self.height) = (0.0, self.height + height);
            }
            let _ = writeln!(self.body, "<g transform=\"translate({x:.0} {:.0})\">{part}</g>", self.height);
            self.width = self.width.max(x + width);
            x += width + MARGIN;
        }
        self.height += if x > 0.0 { height } else { 0.0 };
    }
}

/// A panel for each layer of each still, and the legend.
fn add_maze(scene: &Scene, sheet: &mut Sheet) -> Result<(), Stop> {
    let (shape, scenery) = (scene.shape, scene.scenery()?);
    let stills = stills(scene, &scenery, &CellSet::full(shape))?;
    let across = f64::from(shape.layers).sqrt().ceil();
    let cell_pixels = (MOST_WIDTH / (across * f64::from(shape.cols.max(shape.rows)))).min(MOST_CELL_PIXELS);
    let panels =
        stills.iter().flat_map(|still| (0..shape.layers).map(move |layer| (still, layer))).map(|(still, layer)| {
            let layer_name = scene.program.is_layered().then(|| format!("layer {layer}"));
            let captions =
                layer_name.into_iter().chain(Some(still.caption.clone()).filter(|caption| !caption.is_empty()));
            let caption = captions.collect::<Vec<_>>().join(": ");
            let maze = Panel { scene, scenery: &scenery, still, layer, cell_pixels }.draw();
            let top = if caption.is_empty() { LINE_HEIGHT } else { 2.0 * LINE_HEIGHT };
            let heading =
                if caption.is_empty() { String::new() } else { line_of_text(AXIS, LINE_HEIGHT - 5.0, &caption) };
            let width = (f64::from(shape.cols) * cell_pixels).max(caption.chars().count() as f64 * LETTER_WIDTH);
            (format!("{heading}<g transform=\"translate({AXIS} {top})\">\n{maze}</g>"), AXIS + width)
        });
    let has_captions = scene.program.is_layered() || stills.len() > 1;
    let height = f64::from(shape.rows) * cell_pixels + LINE_HEIGHT * if has_captions { 2.5 } else { 1.5 };
    sheet.add_wrapped(panels, height, MOST_WIDTH + across * (AXIS + MARGIN));
    let most_width = sheet.width.max(MOST_WIDTH / 3.0);
    sheet.add_wrapped(legend::entries(scene, &scenery, &stills).into_iter(), LINE_HEIGHT, most_width);
    sheet.height += MARGIN / 2.0;
    Ok(())
}

pub fn svg(scene: &Scene) -> Result<String, Stop> {
    let mut sheet = Sheet::default();
    if scene.shape.size() > 0 {
        add_maze(scene, &mut sheet)?;
    }
    sheet.add_line(&scene.headline);
    scene.notes().iter().for_each(|note| sheet.add_line(note));
    if scene.program.rules.start.is_none() {
        for (index, step) in scene.steps.iter().enumerate().take(MOST_LISTED_STEPS) {
            let before = index.checked_sub(1).map(|before| &scene.steps[before].state);
            let changes = scene.variables(&step.state, before).join(", ");
            sheet.add_line(&format!("t = {}, {}: {changes}", step.time, step.name));
        }
        if let Some(more @ 1..) = scene.steps.len().checked_sub(MOST_LISTED_STEPS) {
            sheet.add_line(&format!("({more} more)"));
        }
    }
    let [width, height] = [sheet.width, sheet.height].map(|side| (side + 2.0 * MARGIN).ceil());
    let title = escaped(&format!("{}: {}", scene.program.source.name, scene.headline));
    Ok(format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" fill="#111" role="img">
<title>{title}</title>
<rect width="100%" height="100%" rx="6" fill="#fff"/>
<g transform="translate({MARGIN} {MARGIN})">
{}</g>
</svg>
"##,
        sheet.body
    ))
}

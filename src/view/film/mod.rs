//! What the viewer is given to draw. `playground/viewer/film.ts` has the same types.
//!
//! A cell is its index in reading order.

mod album;
mod grid;
mod search;

use album::{Album, AlbumMaker, Plane};
use grid::Grid;
pub use search::Search;
use serde::Serialize;

use super::scenery::Scenery;
use super::stills::shut_unpassed_gates;
use super::way::Way;
use super::{Scene, arrow};
use crate::budget::Stop;
use crate::diagnostic::words::counted;
use crate::ir::Clock;
use crate::observe::Variant;
use crate::value::Cell;

/// Of a longer route, evenly spaced steps are shown.
const MOST_FRAMES: usize = 20_000;
const MOST_CELLS: usize = 5_000_000;
/// On a larger grid, nobody reads the numbers in the cells.
const MOST_NUMBERED: usize = 1 << 16;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Film {
    pub title: String,
    pub headline: String,
    notes: Vec<String>,
    grid: Option<Grid>,
    album: Album,
    variables: Vec<String>,
    /// Every cell that the route passes through.
    path: Vec<usize>,
    /// The opponent's steps: in which frame each is first seen, from, and to.
    chases: Vec<[usize; 3]>,
    /// Empty if there is no route.
    frames: Vec<Frame>,
    /// The maze at the start; with no route, as it stands in the way.
    first_look: Option<usize>,
    why: Option<Why>,
    advice: Vec<Advice>,
    /// The labels of the searches that can be watched.
    searches: Vec<String>,
    /// What a run takes to answer the spec's first question, as a sentence.
    pub usual_search: Option<String>,
    /// The spec has moves.
    can_be_walked: bool,
}

/// Numbers are text, since JavaScript's have only 53 bits.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    /// In the path.
    place: usize,
    time: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<String>,
    name: String,
    values: Vec<String>,
    look: Option<usize>,
}

#[derive(Serialize)]
struct Why {
    reached: Plane,
    /// Cells, each with the fewest moves to it.
    moves: Vec<(u32, u32)>,
    /// From, and to.
    blocked: Vec<[usize; 2]>,
    closest: Option<usize>,
}

#[derive(Serialize)]
struct Advice {
    cell: usize,
    arrow: &'static str,
    value: String,
}

fn is_drawn(scene: &Scene) -> bool {
    (1..=MOST_CELLS).contains(&scene.shape.size())
}

/// How many steps make a frame.
fn stride(scene: &Scene) -> usize {
    scene.steps.len().div_ceil(MOST_FRAMES).max(1)
}

fn frames(scene: &Scene, way: &Way, album: &mut AlbumMaker) -> Result<Vec<Frame>, Stop> {
    let (program, count) = (scene.program, scene.steps.len());
    let stride = stride(scene);
    let shown = scene.steps.iter().enumerate().filter(|(index, _)| index % stride == 0 || index + 1 == count);
    let frames = shown.map(|(index, step)| {
        let variables = &step.state.variables[..program.rules.own_variables().len()];
        Ok(Frame {
            place: way.places[index],
            time: step.time.to_string(),
            cost: (program.rules.cost_clock() == Clock::Cost).then(|| step.cost_text(program)),
            name: if scene.is_opponents(index) { format!("opponent: {}", step.name) } else { step.name.clone() },
            values: variables.iter().map(|value| scene.value_text(value)).collect(),
            look: album.look(&step.state)?,
        })
    });
    frames.collect()
}

impl Film {
    pub fn new(scene: &Scene, scenery: &Scenery, searches: &[Variant]) -> Result<Self, Stop> {
        let index = |cell: Cell| scene.shape.delta(cell) as usize;
        let mut album = AlbumMaker::new(scenery, is_drawn(scene));
        let mut first = scenery.moment(scene.steps.first().map_or(&scenery.first, |step| &step.state))?;
        shut_unpassed_gates(scene, scenery, &mut first);
        let first_look = is_drawn(scene).then(|| album.add(first));
        let way = Way::of(scene);
        let frames = frames(scene, &way, &mut album)?;

        let why = scene.why.as_ref().filter(|_| is_drawn(scene)).map(|why| {
            let mut moves: Vec<(u32, u32)> = why.moves_to.iter().map(|(&cell, &moves)| (cell, moves)).collect();
            moves.retain(|_| scene.shape.size() <= MOST_NUMBERED);
            let blocked = why.blocked.iter().take(MOST_NUMBERED).map(|&(from, to)| [from, to].map(index)).collect();
            Why { reached: Plane::of(&why.reached), moves, blocked, closest: why.closest.map(index) }
        });
        let advice = scene.policy.iter().flat_map(|policy| &policy.advice).filter_map(|advice| {
            let arrow = advice.way.map_or("", |way| arrow(way).0);
            Some(Advice { cell: index(advice.cell?), arrow, value: advice.value_text() })
        });
        let mut notes = scene.notes();
        if scene.shape.size() > MOST_CELLS {
            notes.push(format!("a grid of {} is too large to draw here", counted(scene.shape.size(), "cell")));
        }
        let rules = &scene.program.rules;
        if is_drawn(scene) && rules.start.is_none() && scenery.owners.all.is_empty() && !rules.variables.is_empty() {
            notes.push("no variable holds cells, so the grid stays as the input has it".to_string());
        }
        if frames.len() < scene.steps.len() {
            notes.push(format!("{} of the route's {} steps are shown", frames.len(), scene.steps.len()));
        }
        Ok(Film {
            title: scene.program.source.name.to_string(),
            headline: scene.headline.clone(),
            notes,
            grid: is_drawn(scene).then(|| Grid::new(scene, scenery)),
            album: album.finish(),
            variables: scene.program.rules.own_variables().iter().map(|variable| variable.name.clone()).collect(),
            path: way.cells.into_iter().map(index).collect(),
            chases: scene
                .opponents_steps()
                .into_iter()
                .map(|(step, from, to)| [step.div_ceil(stride(scene)), index(from), index(to)])
                .collect(),
            frames,
            first_look,
            usual_search: None,
            can_be_walked: !scene.program.rules.moves.is_empty(),
            why,
            advice: advice.collect(),
            searches: searches.iter().map(|variant| variant.label.clone()).collect(),
        })
    }
}

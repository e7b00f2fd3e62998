//! What the colours and marks of a picture mean. Only those that it uses are listed.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    BLOCKED, GOAL, HAZARD, LETTER_WIDTH, OPEN_GATE, PIECES, REACHED, ROUTE, SHUT_GATE, TILES, WALL, line_of_text,
};
use crate::view::Scene;
use crate::view::scenery::{Paint, Scenery};
use crate::view::stills::Still;

fn square(colour: &str) -> String {
    format!("<rect y=\"3\" width=\"14\" height=\"14\" fill=\"{colour}\"/>")
}

fn disc(fill: &str, stroke: &str) -> String {
    format!("<circle cx=\"7\" cy=\"10\" r=\"6\" fill=\"{fill}\" stroke=\"{stroke}\" stroke-width=\"2\"/>")
}

fn bar(colour: &str) -> String {
    format!("<path d=\"M0 10h14\" stroke=\"{colour}\" stroke-width=\"3\"/>")
}

/// Each with its width.
pub fn entries(scene: &Scene, scenery: &Scenery, stills: &[Still]) -> Vec<(String, f64)> {
    let mut entries = Vec::new();
    let mut add = |is_used: bool, swatch: String, name: &str| {
        let width = 20.0 + name.chars().count() as f64 * LETTER_WIDTH;
        entries.extend(is_used.then(|| (swatch + &line_of_text(19.0, 15.0, name), width)));
    };
    let any = |test: &dyn Fn(&Still) -> bool| stills.iter().any(test);
    add(stills[0].has_route, disc("#fff", ROUTE), "start");
    add(!scenery.goals.is_empty(), square(GOAL), "goal");
    add(stills[0].has_route && scene.steps.len() > 1, bar(ROUTE), "route");
    add(!scene.opponents_steps().is_empty(), bar(BLOCKED), "opponent");
    let walls: BTreeSet<usize> = scenery.walls.indices().filter_map(|index| scenery.grounds.at(index).tile).collect();
    let names =
        walls.into_iter().map(|tile| scene.program.tiles[tile].name.as_str()).filter(|name| !name.starts_with('_'));
    let names = names.collect::<Vec<_>>().join(", ");
    add(!scenery.walls.is_empty(), square(WALL), if names.is_empty() { "wall" } else { &names });
    add(any(&|still| !still.has_route) && scene.program.rules.start.is_some(), disc(ROUTE, ROUTE), "walker");
    let shut = if scene.why.is_some() { "never passed" } else { "shut for now" };
    add(any(&|still| still.moment.closed != scenery.walls), square(SHUT_GATE), shut);
    add(
        any(&|still| !scenery.gates.clone().without(&still.moment.closed).is_empty()),
        square(OPEN_GATE),
        "open for now",
    );
    add(any(&|still| !still.moment.deadly.is_empty()), square(HAZARD), "to avoid");
    if let Some(why) = scene.why.as_ref().filter(|why| !why.reached.is_empty()) {
        add(true, square(REACHED), "reached, in so many moves");
        add(!why.blocked.is_empty(), bar(BLOCKED), "blocked move");
        add(why.closest.is_some(), disc("none", BLOCKED), "closest approach");
    }
    let is_plain = |index: usize| !scenery.walls.has(index) && !scenery.gates.has(index) && !scenery.goals.has(index);
    let grounds = (0..scene.shape.size()).filter(|&index| is_plain(index));
    let grounds = grounds.map(|index| scenery.grounds.at(index)).filter(|ground| ground.paint == Paint::Glyph);
    let mut tiles = BTreeMap::new();
    tiles.extend(grounds.filter_map(|ground| Some((ground.tile?, &scene.program.tiles[ground.tile?].name))));
    tiles.into_iter().for_each(|(tile, name)| add(true, square(TILES[tile % TILES.len()]), name));
    for (index, owner) in scenery.owners.all.iter().enumerate() {
        let is_loose = any(&|still| still.moment.pieces.iter().any(|piece| piece.owner == index && !piece.is_one_body));
        add(is_loose, disc(PIECES[index % PIECES.len()], "#555"), owner.name);
    }
    entries
}

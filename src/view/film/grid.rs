//! The parts of a maze that never change.

use std::sync::Arc;

use serde::Serialize;

use super::album::{Numbered, Plane};
use crate::view::Scene;
use crate::view::scenery::{Paint, Scenery};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Grid {
    layers: i32,
    rows: i32,
    cols: i32,
    is_layered: bool,
    wraps: bool,
    /// A cell that was left cannot be entered again.
    sinks: bool,
    /// A variable has a piece for each cell, so a line for the route would mean nothing.
    is_a_board: bool,
    /// For each cell, its place in `grounds`.
    cells: Vec<usize>,
    grounds: Vec<Ground>,
    tiles: Vec<String>,
    walls: Plane,
    gates: Plane,
    goals: Plane,
    starts: Vec<usize>,
    owners: Vec<Owner>,
}

#[derive(Serialize)]
struct Ground {
    /// Empty if nothing is to be written on it.
    label: String,
    tile: Option<usize>,
    /// Of a number, from 0 for the least to 1 for the greatest.
    #[serde(skip_serializing_if = "Option::is_none")]
    shade: Option<f32>,
}

#[derive(Serialize)]
struct Owner {
    name: String,
    mark: String,
}

impl Grid {
    pub fn new(scene: &Scene, scenery: &Scenery) -> Self {
        let (program, shape) = (scene.program, scene.shape);
        let (mut numbers, mut grounds) = (Numbered::default(), Vec::new());
        let mut number_of = |index: usize| {
            let ground = scenery.grounds.at(index);
            let (number, is_new) = numbers.insert_full(Arc::as_ptr(ground));
            grounds.extend(is_new.then(|| Ground {
                label: if ground.paint == Paint::Bare { String::new() } else { ground.glyph.clone() },
                tile: ground.tile,
                shade: if let Paint::Number(shade) = ground.paint { Some(shade) } else { None },
            }));
            number
        };
        let cells = (0..shape.size()).map(&mut number_of).collect();
        let owners = scenery.owners.all.iter().map(|owner| Owner { name: owner.name.into(), mark: owner.mark.clone() });
        Grid {
            layers: shape.layers,
            rows: shape.rows,
            cols: shape.cols,
            is_layered: program.is_layered(),
            wraps: program.wraps(),
            sinks: program.rules.no_revisits.is_some(),
            is_a_board: scenery.owners.is_a_board(),
            cells,
            grounds,
            tiles: program.tiles.iter().map(|tile| tile.name.clone()).collect(),
            walls: Plane::of(&scenery.walls),
            gates: Plane::of(&scenery.gates),
            goals: Plane::of(&scenery.goals),
            starts: scene.starts().into_iter().filter_map(|start| shape.index(start)).collect(),
            owners: owners.collect(),
        }
    }
}

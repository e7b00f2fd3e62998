//! The states on routes of least distance, found by going back through the layers from the goals.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::nodes::{Arrival, Exit, Nodes};
use super::rounds::{Layer, Layers, Metric};
use super::tiling::{Patch, Tiling};
use crate::graph::Meter;
use crate::kernel::{Halt, Period};
use crate::value::CellSet;

pub struct BestStates {
    /// Those of the search that are not empty, the farthest first. No tile is listed twice in one.
    pub(super) layers: Layers,
    /// The layers by their distance and node.
    places: FxHashMap<(i64, usize), usize>,
    /// The nodes by their mode and phase.
    numbers: FxHashMap<(usize, i64), usize>,
    pub(super) metric: Metric,
    tiling: Tiling,
    period: Period,
    /// Of the goals.
    pub(super) distance: i64,
}

/// Walkers that land on `bits` of `tile` are then in a patch of a layer, rotated.
pub(super) struct Entrance {
    pub tile: u32,
    pub bits: u64,
    pub layer: usize,
    /// Its place among all patches.
    pub patch: usize,
    pub rotation: u32,
}

impl BestStates {
    /// `searched` must end with the layers at the least distance of a goal.
    pub(super) fn find(nodes: &mut Nodes, searched: Layers, metric: Metric, meter: &mut Meter) -> Result<Self, Halt> {
        let mut best = BestStates {
            layers: Layers::default(),
            places: FxHashMap::default(),
            numbers: nodes.numbers.clone(),
            metric,
            tiling: nodes.tiling,
            period: nodes.period,
            distance: searched.all.last().map_or(0, |layer| layer.distance),
        };
        // The cells that lead on, the tiles that have any, and those of them that the layer at hand has.
        let (mut leading, mut marked, mut kept) = (vec![0; nodes.tiling.count], vec![], vec![0; nodes.tiling.count]);
        for (done, layer) in searched.all.iter().rev().enumerate() {
            if done.is_multiple_of(256) {
                meter.poll()?;
            }
            let patches = &searched.patches[layer.patches.clone()];
            let mut mark = |tile: usize, bits: u64| {
                leading[tile] |= bits;
                marked.push(tile);
            };
            if layer.distance == best.distance {
                patches.iter().for_each(|&patch| mark(patch.0 as usize, nodes.all[layer.node].goals.among(patch)));
            } else {
                for exit in nodes.exits(layer.node)?.iter() {
                    best.each_entrance(layer.distance, exit, |entrance| {
                        exit.steps.stencil.each_source((entrance.tile, entrance.bits), nodes.tiling.stride, &mut mark);
                    });
                }
            }
            if marked.is_empty() {
                continue;
            }
            patches.iter().for_each(|&(tile, bits)| kept[tile as usize] |= bits & leading[tile as usize]);
            let first = best.layers.patches.len();
            for tile in marked.drain(..) {
                leading[tile] = 0;
                if kept[tile] != 0 {
                    best.layers.patches.push((tile as u32, std::mem::take(&mut kept[tile])));
                }
            }
            best.add_layer(layer, first..best.layers.patches.len());
        }
        Ok(best)
    }

    fn add_layer(&mut self, searched: &Layer, patches: Range<usize>) {
        if !patches.is_empty() {
            self.places.insert((searched.distance, searched.node), self.layers.all.len());
            self.layers.all.push(Layer { patches, ..*searched });
        }
    }

    /// Gives `take` the cells on which an exit, taken at `distance`, must land to stay on a best route.
    #[inline(always)]
    pub(super) fn each_entrance(&self, distance: i64, exit: &Exit, mut take: impl FnMut(Entrance)) {
        let Arrival { main, open, detours, .. } = &*exit.arrival;
        let Some(distance) = self.metric.distance(exit.weight, 1).and_then(|length| distance.checked_add(length))
        else {
            return;
        };
        let patches_of = |node: usize| {
            let layer = self.places.get(&(distance, node)).copied();
            layer.into_iter().flat_map(|layer| self.layers.all[layer].patches.clone().map(move |patch| (layer, patch)))
        };
        patches_of(*main).for_each(|(layer, patch)| {
            let (tile, bits) = self.layers.patches[patch];
            take(Entrance { tile, bits: bits & open[tile as usize], layer, patch, rotation: 0 });
        });
        for alike in detours.chunk_by(|a, b| a.node == b.node) {
            for (layer, patch) in patches_of(alike[0].node) {
                let (to_tile, to_bits) = self.layers.patches[patch];
                for detour in alike.iter().filter(|detour| detour.to_tile == to_tile) {
                    let bits = to_bits.rotate_right(detour.rotation) & detour.bits;
                    take(Entrance { tile: detour.tile, bits, layer, patch, rotation: detour.rotation });
                }
            }
        }
    }

    /// The states of a mode that a route reaches at a time, by so many moves of so much weight in all.
    fn patches_at(&self, mode: usize, time: i64, weight: i64, moves: i64) -> Option<&[Patch]> {
        let node = *self.numbers.get(&(mode, self.period.fold(time)))?;
        let layer = *self.places.get(&(self.metric.distance(weight, moves)?, node))?;
        Some(&self.layers.patches[self.layers.all[layer].patches.clone()])
    }

    /// Whether a route that has come to a cell in a mode, at a time, by so many moves of so much weight, is a best one.
    pub fn has(&self, cell: usize, mode: usize, time: i64, weight: i64, moves: i64) -> bool {
        let (tile, bit) = self.tiling.locate(cell);
        let patches = self.patches_at(mode, time, weight, moves).unwrap_or_default();
        patches.iter().any(|patch| patch.0 == tile && patch.1 & bit != 0)
    }

    /// The place of the first cell on which some best route is, after so many moves of so much weight.
    pub fn first_among(
        &self,
        mut cells: impl Iterator<Item = Option<usize>>,
        (weight, moves): (i64, i64),
    ) -> Option<usize> {
        let distance = self.metric.distance(weight, moves)?;
        let nearer = &self.layers.all[self.layers.all.partition_point(|layer| layer.distance > distance)..];
        let last = nearer.iter().take_while(|layer| layer.distance == distance).last()?;
        let patches = &self.layers.patches[nearer[0].patches.start..last.patches.end];
        let is_there = |(tile, bit): Patch| patches.iter().any(|patch| patch.0 == tile && patch.1 & bit != 0);
        cells.position(|cell| cell.is_some_and(|cell| is_there(self.tiling.locate(cell))))
    }

    /// Whether a best route ends after so many moves of so much weight.
    pub fn ends_at(&self, (weight, moves): (i64, i64)) -> bool {
        self.metric.distance(weight, moves) == Some(self.distance)
    }

    pub fn cells(&self) -> CellSet {
        let mut cells = CellSet::empty(self.tiling.shape);
        self.layers.patches.iter().for_each(|&patch| self.tiling.add_cells(patch, &mut cells));
        cells
    }
}

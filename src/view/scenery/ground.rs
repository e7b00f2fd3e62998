//! What lies on each cell once all that moves has been lifted off it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::tiles::Roles;
use crate::analysis::Query;
use crate::ir::Tile;
use crate::value::{CellSet, Field, Scalar, Value};
use crate::view::label;

pub struct Ground {
    /// `None` on a grid that has no values, or no floor to put in a piece's place.
    #[cfg_attr(not(feature = "playground"), expect(dead_code))]
    value: Option<i64>,
    pub glyph: String,
    /// By its place in the spec.
    pub tile: Option<usize>,
    pub paint: Paint,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    /// Nothing need be written on it: it is floor, or the usual kind of wall.
    Bare,
    /// Its glyph, on the colour of its tile.
    Glyph,
    /// A number, shaded from 0 for the least to 1 for the greatest.
    Number(f32),
}

pub struct Grounds {
    field: Option<Field>,
    /// By the grid's values.
    grounds: FxHashMap<i64, Arc<Ground>>,
    floor: Arc<Ground>,
    /// As in `Roles`.
    pub targets: CellSet,
}

/// Works out the ground under each value of a grid.
struct Reading<'a> {
    tiles: &'a [Tile],
    roles: &'a Roles,
    kind: Scalar,
    /// The least and the greatest value.
    extent: (i64, i64),
}

fn breadth(tile: &Tile) -> u128 {
    tile.ranges.iter().map(|(low, high)| u128::from(high.abs_diff(*low)) + 1).sum()
}

impl Reading<'_> {
    fn ground(&self, value: i64, tile: Option<usize>) -> Ground {
        let (least, greatest) = self.extent;
        let paint = match (tile, self.kind.value(value)) {
            (Some(_), _) if tile == self.roles.floor || tile == self.roles.usual_wall => Paint::Bare,
            (None, Value::Glyph('.' | ' ')) => Paint::Bare,
            (_, Value::Int(_)) if tile.is_none_or(|tile| breadth(&self.tiles[tile]) > 1) => {
                Paint::Number(value.abs_diff(least) as f32 / greatest.abs_diff(least).max(1) as f32)
            }
            _ => Paint::Glyph,
        };
        Ground { value: Some(value), glyph: label(&self.kind.value(value)), tile, paint }
    }

    fn floor(&self) -> Ground {
        match self.roles.floor.and_then(|tile| self.tiles[tile].ranges.first()) {
            Some(&(value, _)) => self.ground(value, self.roles.floor),
            None => Ground { value: None, glyph: ".".to_string(), tile: None, paint: Paint::Bare },
        }
    }

    fn tiles_with(&self, value: i64, is_lifted: bool) -> impl Iterator<Item = usize> {
        (0..self.tiles.len())
            .filter(move |&tile| self.roles.is_lifted[tile] == is_lifted && self.tiles[tile].has(value))
    }

    /// A box on a target leaves the target. `None` if nothing is left but floor.
    fn under(&self, value: i64) -> Option<Ground> {
        let stays = |value: i64| self.tiles_with(value, true).next().is_none();
        // Where tiles overlap, the narrower says more.
        let tile = self.tiles_with(value, false).min_by_key(|&tile| breadth(&self.tiles[tile]));
        if stays(value) {
            return Some(self.ground(value, tile));
        }
        let left = self.tiles[tile?].ranges.iter().map(|range| range.0).find(|&own| stays(own))?;
        Some(self.ground(left, tile))
    }
}

impl Grounds {
    /// On a board, every cell holds a piece.
    pub fn new(query: &Query, roles: Roles, is_a_board: bool) -> Self {
        let field = query.instance.field().filter(|field| field.data.len() > 0 && !is_a_board).cloned();
        let reading = Reading {
            tiles: &query.instance.program.tiles,
            roles: &roles,
            kind: query.instance.field().map_or(Scalar::Glyph, |field| field.kind),
            extent: field.as_ref().map_or((0, 0), |field| field.data.extent()),
        };
        let (floor, mut grounds) = (Arc::new(reading.floor()), FxHashMap::default());
        for value in field.iter().flat_map(|field| (0..field.data.len()).map(|index| field.data.get(index))) {
            grounds.entry(value).or_insert_with(|| reading.under(value).map_or_else(|| floor.clone(), Arc::new));
        }
        Grounds { field, grounds, floor, targets: roles.targets }
    }

    pub fn at(&self, index: usize) -> &Arc<Ground> {
        self.field.as_ref().and_then(|field| self.grounds.get(&field.data.get(index))).unwrap_or(&self.floor)
    }

    /// What to write on a cell to take away the start, the piece or the tile that the input has there.
    #[cfg(feature = "playground")]
    pub fn cleared(&self, index: usize) -> Option<i64> {
        let written = self.field.as_ref().map(|field| field.data.get(index));
        self.at(index).value.filter(|&left| Some(left) != written).or(self.floor.value)
    }
}

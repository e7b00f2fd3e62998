//! Random grids, in a mix of densities and shapes, that keep to the tiles' counts.

use fastrand::Rng;

use crate::ir::Tile;
use crate::value::Shape;

/// What a grid's cells may hold.
pub struct Palette<'p> {
    /// Ranges that may occur any number of times. The first is the plain floor.
    pub common: Vec<(i64, i64)>,
    pub tiles: &'p [Tile],
    /// The range of `common` that is most likely the wall.
    wall: Option<usize>,
}

impl<'p> Palette<'p> {
    /// `is_closing` says whether a rule can close a tile's cells. `range` is that of the `read`, if it has one.
    pub fn new(tiles: &'p [Tile], range: Option<Vec<(i64, i64)>>, is_closing: impl Fn(&Tile) -> bool) -> Self {
        let is_limited =
            |&(low, high): &(i64, i64)| tiles.iter().any(|tile| tile.at_most_once && (tile.has(low) || tile.has(high)));
        let mut ranked: Vec<(bool, (i64, i64))> = tiles
            .iter()
            .flat_map(|tile| tile.ranges.iter().map(|&range| (is_closing(tile), range)))
            .filter(|(_, range)| !is_limited(range))
            .collect();
        if let Some(open) = ranked.iter().position(|(closes, _)| !closes) {
            ranked[..=open].rotate_right(1);
        }
        let wall =
            ranked.iter().position(|(closes, _)| *closes).filter(|&wall| wall > 0).or((ranked.len() > 1).then_some(1));
        let common = if tiles.is_empty() {
            range.unwrap_or_default()
        } else {
            ranked.into_iter().map(|(_, range)| range).collect()
        };
        Palette { common, tiles, wall }
    }

    pub fn plain(&self) -> i64 {
        self.common.first().or(self.tiles.first().and_then(|tile| tile.ranges.first())).map_or(0, |range| range.0)
    }

    /// A wall, or else any value that may occur often.
    pub fn obstacle(&self, dice: &mut Rng) -> i64 {
        match self.wall {
            Some(wall) => pick(self.common[wall], i64::MAX, dice),
            None => self.any(i64::MAX, dice),
        }
    }

    /// Any value that may occur often. `spread` is how far up a range it may be.
    pub fn any(&self, spread: i64, dice: &mut Rng) -> i64 {
        dice.choice(&self.common).map_or(self.plain(), |&range| pick(range, spread, dice))
    }

    /// The values of a board that is most likely an arrangement: there is one for each cell, and no plain floor.
    pub fn pieces(&self, cells: usize) -> Option<Vec<i64>> {
        let ranges = match (self.tiles, &self.common[..]) {
            ([], _) => self.common.clone(),
            (tiles, [(low, high)]) if low < high => tiles.iter().flat_map(|tile| tile.ranges.clone()).collect(),
            _ => return None,
        };
        let pieces: Vec<i64> = ranges.into_iter().flat_map(|(low, high)| low..=high).take(cells + 1).collect();
        (pieces.len() == cells).then_some(pieces)
    }

    pub fn fill(&self, shape: Shape, spread: i64, dice: &mut Rng) -> Vec<i64> {
        let (style, density, oddities) =
            (dice.u8(..8), [0.0, 0.1, 0.2, 0.3, 0.45, 0.6][dice.usize(..6)], [0.0, 0.1, 0.3, 0.6][dice.usize(..4)]);
        let corridors = (style == 0).then(|| carve(shape, dice));
        let mut cell = |index: usize| match self.wall {
            Some(wall)
                if dice.f64() < corridors.as_ref().map_or(density, |open| if open[index] { 0.0 } else { 0.9 }) =>
            {
                pick(self.common[wall], spread, dice)
            }
            _ if self.common.len() > 2 && dice.f64() < oddities || self.tiles.is_empty() => self.any(spread, dice),
            _ => self.common.first().map_or(self.plain(), |&range| pick(range, spread, dice)),
        };
        let mut values: Vec<i64> = (0..shape.size()).map(&mut cell).collect();
        self.restore_counts(&mut values, dice);
        values
    }

    /// Puts each tile that must occur, and does not, on a random cell that no other such tile needs.
    pub fn restore_counts(&self, values: &mut [i64], dice: &mut Rng) {
        for tile in self.tiles.iter().filter(|tile| tile.at_least_once) {
            let free: Vec<usize> = (0..values.len())
                .filter(|&index| !self.tiles.iter().any(|other| other.at_least_once && other.has(values[index])))
                .collect();
            if let (Some(index), Some(&range)) =
                (dice.choice(free).filter(|_| !values.iter().any(|&value| tile.has(value))), tile.ranges.first())
            {
                values[index] = pick(range, i64::MAX, dice);
            }
        }
    }
}

pub fn pick((low, high): (i64, i64), spread: i64, dice: &mut Rng) -> i64 {
    dice.i64(low..=high.min(low.saturating_add(spread)).max(low))
}

/// The open cells of a maze of corridors: each cell with two even coordinates joins the one above it or to its left.
fn carve(shape: Shape, dice: &mut Rng) -> Vec<bool> {
    let mut open = vec![false; shape.size()];
    for (index, cell) in (0..shape.size())
        .map(|index| (index, shape.cell(index)))
        .filter(|(_, cell)| cell.row % 2 == 0 && cell.col % 2 == 0)
    {
        open[index] = true;
        match (cell.row > 0, cell.col > 0) {
            (true, has_left) if !has_left || dice.bool() => open[index - shape.cols as usize] = true,
            (_, true) => open[index - 1] = true,
            _ => {}
        }
    }
    open
}

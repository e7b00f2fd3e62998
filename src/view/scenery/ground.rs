//! What lies on each cell once all that moves has been lifted off it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::Query;
use crate::eval::Instance;
use crate::ir::{Expr, Kind, Program, Tile};
use crate::value::{CellSet, Field, Scalar, Value};
use crate::view::label;

#[derive(Clone, PartialEq)]
pub struct Ground {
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
    /// The value of the floor, if there is one.
    pub floor_value: Option<i64>,
    /// For a value that shows where something began, the one that is left when that has gone.
    beneath: FxHashMap<i64, i64>,
    /// The cells of the tiles that a goal names, which is not the walker's own.
    pub targets: CellSet,
}

pub fn cells_of(instance: &Instance, tile: &Tile) -> CellSet {
    let shape = instance.shape().unwrap_or_default();
    let set = instance.constant(tile.cells).ok().and_then(Value::set);
    set.map_or(CellSet::empty(shape), |set| set.on_grid(shape).into_owned())
}

/// Whether the expression is made of the tile, at any remove.
pub fn mentions(program: &Program, expr: &Expr, tile: &Tile) -> bool {
    program.reaches(expr, &mut |part| matches!(part.kind, Kind::Const(id) if id == tile.cells))
}

/// Whether the expression names the tile itself, and not by way of a `let`.
fn names(program: &Program, expr: &Expr, tile: &Tile) -> bool {
    let is_the_tile = |part: &Expr| match part.kind {
        Kind::Const(id) if id == tile.cells => true,
        Kind::Const(id) if program.constants[id].name.is_empty() => {
            program.constants[id].definition.as_ref().is_some_and(|definition| names(program, definition, tile))
        }
        _ => false,
    };
    expr.find(&is_the_tile).is_some()
}

fn has_ranges(tile: &Tile) -> bool {
    tile.ranges.iter().any(|(low, high)| low != high)
}

/// The first tile that no rule names, or else the one that is drawn as a dot or a space.
fn floor_tile<'t>(query: &Query, staying: &[&'t Tile]) -> Option<&'t Tile> {
    let program = query.instance.program;
    let mut rules: Vec<&Expr> = query.goal_conditions().collect();
    program.rules.each_stmt(&mut |stmt| rules.push(stmt.expr()));
    let is_a_goal = |tile: &Tile| query.goal.is_some_and(|goal| names(program, goal, tile));
    let plain = || staying.iter().copied().filter(|tile| !has_ranges(tile) && !tile.at_most_once && !is_a_goal(tile));
    let unnamed = plain().find(|tile| !rules.iter().any(|rule| names(program, rule, tile)));
    unnamed.or_else(|| plain().find(|tile| tile.has('.' as i64) || tile.has(' ' as i64)))
}

impl Grounds {
    /// `moving` is where the pieces begin, and `closable` all that is ever closed.
    pub fn new(query: &Query, moving: &CellSet, is_a_board: bool, closable: &CellSet) -> Self {
        let (instance, program) = (&*query.instance, query.instance.program);
        let field = instance.field().cloned();
        let kind = field.as_ref().map_or(Scalar::Glyph, |field| field.kind);
        let mut starts = CellSet::empty(moving.shape());
        query.starts.iter().filter_map(|&start| moving.shape().index(start)).for_each(|index| starts.insert(index));
        let is_within = |tile: &Tile, cells: &CellSet| {
            let own = cells_of(instance, tile);
            !own.is_empty() && own.without(cells).is_empty()
        };
        let marks_a_start = |tile: &Tile| {
            !has_ranges(tile) && is_within(tile, &starts) && !query.goal.is_some_and(|goal| names(program, goal, tile))
        };
        let (lifted, staying): (Vec<&Tile>, Vec<&Tile>) =
            program.tiles.iter().partition(|tile| is_within(tile, moving) || marks_a_start(tile));

        let floor_tile = floor_tile(query, &staying);
        let untiled_floor = (program.tiles.is_empty() && kind == Scalar::Glyph).then_some('.' as i64);
        let floor_value = floor_tile.and_then(|tile| Some(tile.ranges.first()?.0)).or(untiled_floor);
        let place_of = |tile: &Tile| program.tiles.iter().position(|own| std::ptr::eq(own, tile));
        let glyph = floor_value.map_or(".".to_string(), |value| label(&kind.value(value)));
        let floor = Arc::new(Ground { glyph, tile: floor_tile.and_then(place_of), paint: Paint::Bare });

        let closed_tiles = staying.iter().copied().filter(|tile| !has_ranges(tile) && is_within(tile, closable));
        let usual_wall = closed_tiles.rev().max_by_key(|tile| cells_of(instance, tile).len());
        let is_bare = |tile: &Tile| [floor_tile, usual_wall].into_iter().flatten().any(|own| std::ptr::eq(own, tile));
        let is_lifted = |value: i64| is_a_board || lifted.iter().any(|tile| tile.has(value));
        // Where tiles overlap, the smaller says more.
        let tile_of = |value: i64| {
            let span =
                |tile: &&Tile| tile.ranges.iter().map(|(low, high)| high.abs_diff(*low) as u128 + 1).sum::<u128>();
            staying.iter().copied().filter(|tile| tile.has(value)).min_by_key(span)
        };
        let (least, greatest) = field.as_ref().filter(|field| field.data.len() > 0).map_or((0, 0), Field::extent);
        let (mut grounds, mut beneath) = (FxHashMap::default(), FxHashMap::default());
        let present = field.iter().flat_map(|field| (0..field.data.len()).map(|index| field.data.get(index)));
        for value in present {
            grounds.entry(value).or_insert_with(|| {
                let tile = tile_of(value);
                let mut shown = value;
                if is_lifted(value) {
                    let own =
                        tile.and_then(|tile| tile.ranges.iter().map(|range| range.0).find(|&own| !is_lifted(own)));
                    beneath.extend(own.or(floor_value).map(|own| (value, own)));
                    let Some(own) = own else { return floor.clone() };
                    shown = own;
                }
                let paint = match tile {
                    Some(tile) if is_bare(tile) => Paint::Bare,
                    None if Some(value) == floor_value || kind.value(value) == Value::Glyph(' ') => Paint::Bare,
                    _ if kind == Scalar::Int && tile.is_none_or(has_ranges) => {
                        Paint::Number(value.abs_diff(least) as f32 / greatest.abs_diff(least).max(1) as f32)
                    }
                    _ => Paint::Glyph,
                };
                Arc::new(Ground { glyph: label(&kind.value(shown)), tile: tile.and_then(place_of), paint })
            });
        }

        let goal = query.goal.filter(|goal| !goal.needs.any_of(crate::ir::Needs::POS));
        let targets = staying.iter().filter(|tile| goal.is_some_and(|goal| names(program, goal, tile)));
        let targets = targets.fold(CellSet::empty(moving.shape()), |all, tile| all.or(&cells_of(instance, tile)));
        Grounds { field, grounds, floor, floor_value, beneath, targets }
    }

    pub fn at(&self, index: usize) -> &Arc<Ground> {
        self.field.as_ref().and_then(|field| self.grounds.get(&field.data.get(index))).unwrap_or(&self.floor)
    }

    /// What to write in the grid in place of `value`, to take away the start or the piece that it shows.
    #[cfg(feature = "playground")]
    pub fn beneath(&self, value: i64) -> Option<i64> {
        self.beneath.get(&value).copied().or(self.floor_value)
    }
}

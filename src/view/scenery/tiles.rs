//! What a spec makes of its tiles.

use crate::analysis::Query;
use crate::eval::Instance;
use crate::ir::{ConstId, Expr, Kind, Needs, Program, Tile};
use crate::value::{CellSet, Value};

pub fn cells_of(instance: &Instance, tile: &Tile) -> CellSet {
    let shape = instance.shape().unwrap_or_default();
    let set = instance.constant(tile.cells).ok().and_then(Value::set);
    set.map_or(CellSet::empty(shape), |set| set.on_grid(shape).into_owned())
}

/// Whether the expression is made of the tile, at any remove.
pub fn mentions(program: &Program, expr: &Expr, tile: &Tile) -> bool {
    program.reaches(expr, &mut |part| matches!(part.kind, Kind::Const(id) if id == tile.cells))
}

/// Whether the expression names the constant itself, and not by way of a `let`.
fn names(program: &Program, expr: &Expr, constant: ConstId) -> bool {
    let is_the_name = |part: &Expr| match part.kind {
        Kind::Const(id) if id == constant => true,
        Kind::Const(id) if program.constants[id].name.is_empty() => {
            program.constants[id].definition.as_ref().is_some_and(|definition| names(program, definition, constant))
        }
        _ => false,
    };
    expr.find(&is_the_name).is_some()
}

fn has_ranges(tile: &Tile) -> bool {
    tile.ranges.iter().any(|(low, high)| low != high)
}

/// Each tile is named by its place in the spec.
pub struct Roles {
    /// It only shows where the walker or a piece begins.
    pub is_lifted: Vec<bool>,
    pub floor: Option<usize>,
    /// The commonest of those that are closed.
    pub usual_wall: Option<usize>,
    /// The cells of the tiles that the goal names, if it does not speak of the walker.
    pub targets: CellSet,
}

impl Roles {
    /// `moving` is where the pieces begin, and `closable` all that is ever closed.
    pub fn new(query: &Query, moving: &CellSet, closable: &CellSet) -> Self {
        let (program, shape) = (query.instance.program, moving.shape());
        let tiles = &program.tiles;
        let cells: Vec<CellSet> = tiles.iter().map(|tile| cells_of(&query.instance, tile)).collect();
        let is_within =
            |tile: usize, all: &CellSet| !cells[tile].is_empty() && cells[tile].clone().without(all).is_empty();
        let is_a_goal = |tile: usize| query.goal.is_some_and(|goal| names(program, goal, tiles[tile].cells));
        let is_a_target =
            |tile: usize| is_a_goal(tile) && query.goal.is_some_and(|goal| !goal.needs.any_of(Needs::POS));

        let mut starts = CellSet::empty(shape);
        query.starts.iter().filter_map(|&start| shape.index(start)).for_each(|index| starts.insert(index));
        let is_dotted = |tile: usize| tiles[tile].has('.' as i64) || tiles[tile].has(' ' as i64);
        let marks_a_start =
            |tile: usize| is_within(tile, &starts) && !has_ranges(&tiles[tile]) && !is_a_goal(tile) && !is_dotted(tile);
        let is_lifted: Vec<bool> =
            (0..tiles.len()).map(|tile| is_within(tile, moving) || marks_a_start(tile)).collect();
        let staying = || (0..tiles.len()).filter(|&tile| !is_lifted[tile]);

        let mut uses: Vec<&Expr> = query.goal_conditions().collect();
        program.rules.each_stmt(&mut |stmt| uses.push(stmt.expr()));
        uses.extend(program.constants.iter().filter_map(|constant| constant.definition.as_ref()));
        let is_named = |constant: ConstId| uses.iter().any(|used| names(program, used, constant));
        let mut rules_read_the_grid = false;
        if let Some(values) = program.grid.as_ref().and_then(|grid| grid.values) {
            program.rules.each_stmt(&mut |stmt| rules_read_the_grid |= names(program, stmt.expr(), values));
        }
        // Its glyphs need not be drawn, since they all mean the same.
        let is_uniform =
            |&tile: &usize| !has_ranges(&tiles[tile]) && (tiles[tile].ranges.len() == 1 || !rules_read_the_grid);

        let may_be_floor =
            |&tile: &usize| !tiles[tile].at_most_once && !is_a_target(tile) && !is_within(tile, closable);
        let floors = || staying().filter(is_uniform).filter(may_be_floor);
        let floor = floors()
            .find(|&tile| is_dotted(tile))
            .or_else(|| floors().find(|&tile| !is_named(tiles[tile].cells)))
            .or_else(|| floors().find(|&tile| 2 * cells[tile].len() + closable.len() > shape.size()));
        let closed = staying().filter(is_uniform).filter(|&tile| is_within(tile, closable));
        let usual_wall = closed.rev().max_by_key(|&tile| cells[tile].len());
        let targets = staying().filter(|&tile| is_a_target(tile)).map(|tile| &cells[tile]);
        let targets = targets.fold(CellSet::empty(shape), CellSet::or);
        Roles { is_lifted, floor, usual_wall, targets }
    }
}

//! The tiles that are walls though no rule says `impassable`: a move demands that some cell be none of theirs.

use super::tiles::{cells_of, mentions};
use crate::analysis::Query;
use crate::budget::Stop;
use crate::ir::{Expr, FoldKind, Kind, Op, Stmt};
use crate::options::Options;
use crate::value::{Cell, CellSet, Value};
use crate::view::survey::{Moves, survey};

/// So many states are searched for one in which the walker stands on such a tile after all.
const MOST_STATES: usize = 4096;

/// A set that a cell must be in, or must not be in.
struct Demand<'p> {
    set: &'p Expr,
    is_inside: bool,
}

pub fn barriers<'p>(query: &Query<'p>, options: &'p Options, route: &[Cell]) -> Result<CellSet, Stop> {
    let (program, shape) = (query.instance.program, query.instance.shape()?);
    let mut demands = Vec::new();
    for step in &program.rules.moves {
        step.parameters.iter().for_each(|(_, over)| of_slides(over, &mut demands));
        of_block(&step.body, &mut demands);
    }
    let mut barred = Vec::new();
    for tile in program.tiles.iter().filter(|tile| query.goal.is_none_or(|goal| !mentions(program, goal, tile))) {
        let cells = cells_of(&query.instance, tile);
        let bars = |demand: &Demand| {
            let Ok(Value::Set(set)) = query.instance.fixed(demand.set) else { return false };
            let set = set.on_grid(shape);
            if demand.is_inside { !cells.meets(&set) } else { cells.clone().without(&set).is_empty() }
        };
        if !cells.is_empty() && demands.iter().any(|demand| mentions(program, demand.set, tile) && bars(demand)) {
            barred.push(cells);
        }
    }
    if !barred.is_empty() && program.rules.start.is_some() {
        let seen = super::conditions::unless_faulty(survey(query, options, MOST_STATES, Moves::AsDeclared))?;
        let mut entered = seen.map_or(CellSet::empty(shape), |seen| seen.reached);
        route.iter().filter_map(|&cell| shape.index(cell)).for_each(|index| entered.insert(index));
        barred.retain(|cells| !cells.meets(&entered));
    }
    Ok(barred.iter().fold(CellSet::empty(shape), CellSet::or))
}

/// What is under an `if` is demanded only at times, and so is left out.
fn of_block<'p>(block: &'p [Stmt], demands: &mut Vec<Demand<'p>>) {
    for stmt in block {
        match stmt {
            Stmt::Require(condition, _) => of_condition(condition, true, demands),
            Stmt::While(condition, body) => {
                of_condition(condition, true, demands);
                of_block(body, demands);
            }
            Stmt::For(_, _, body) => of_block(body, demands),
            _ => {}
        }
        of_slides(stmt.expr(), demands);
    }
}

/// A function may do the sliding, or `ray`.
fn of_slides<'p>(expr: &'p Expr, demands: &mut Vec<Demand<'p>>) {
    match (&expr.kind, expr.op()) {
        (Kind::Block(block), _) => of_block(block, demands),
        (_, Some((Op::Ray, [_, _, through, ..]))) if through.is_fixed() => {
            demands.push(Demand { set: through, is_inside: true });
        }
        _ => expr.each_child(&mut |child| of_slides(child, demands)),
    }
}

/// What must be so for `condition` to be as `wanted`.
fn of_condition<'p>(condition: &'p Expr, wanted: bool, demands: &mut Vec<Demand<'p>>) {
    let is_unwanted = |branch: &Expr| branch.literal() == Some(&Value::Bool(!wanted));
    match (&condition.kind, condition.op()) {
        (Kind::Let(_, parts), _) => of_condition(&parts[1], wanted, demands),
        (Kind::If(parts), _) if is_unwanted(&parts[2]) => {
            of_condition(&parts[0], true, demands);
            of_condition(&parts[1], wanted, demands);
        }
        (Kind::If(parts), _) if is_unwanted(&parts[1]) => {
            of_condition(&parts[0], false, demands);
            of_condition(&parts[2], wanted, demands);
        }
        (Kind::Fold(fold), _) if fold.kind == if wanted { FoldKind::All } else { FoldKind::Any } => {
            of_condition(&fold.body, wanted, demands);
        }
        (_, Some((Op::Not, [inner]))) => of_condition(inner, !wanted, demands),
        (_, Some((Op::In, [_, set, ..]))) if set.is_fixed() && super::conditions::is_a_set_of_cells(set) => {
            demands.push(Demand { set, is_inside: wanted });
        }
        _ => {}
    }
}

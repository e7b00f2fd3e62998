//! Routes of side steps under `no revisits`, on a bitboard: whether one has an exact length, and how many there are.

use super::{Declined, Found, Shortcut, Task, halted, unfit};
use crate::analysis::{PlaneRules, Query};
use crate::budget::Stop;
use crate::engines::{BFS, DFS};
use crate::graph::Meter;
use crate::ir::{Clock, EngineId, Wanted};
use crate::kernel::{BoardRules, Halt, PathProblem, Planes};
use crate::options::Backend;
use crate::plan::{Method, Plan};
use crate::prune::{self, DISTANCE, PARITY, ROOM};
use crate::value::{Cell, CellSet, Shift};

pub struct Bitboard;

const SIDES: [Cell; 4] = [Cell::flat(-1, 0), Cell::flat(1, 0), Cell::flat(0, -1), Cell::flat(0, 1)];

/// A sweep over a wider board may take far longer than a walk along its few routes.
const WIDEST_SWEPT: i32 = 7;

struct Board {
    starts: CellSet,
    open: CellSet,
    goals: CellSet,
}

impl Shortcut for Bitboard {
    fn backend(&self) -> Backend {
        Backend::Bitboard
    }

    fn engine(&self, plan: &Plan) -> EngineId {
        if plan.method == Method::Record { BFS } else { DFS }
    }

    fn reason(&self) -> &'static str {
        "the routes are of side steps, on a board that fits a few words"
    }

    fn is_meant_for(&self, plan: &Plan) -> bool {
        plan.model.has_trail
    }

    fn run(&self, task: &mut Task) -> Result<Found, Declined> {
        check(task)?;
        let mut planes = PlaneRules::new(task.query, Clock::Time, None).map_err(|halt| halted(halt, None))?;
        let Some(board) = side_steps(&mut planes).map_err(|halt| halted(halt, planes.last_rule))? else {
            let first_move = task.query.rules().moves.first().map(|step| step.span);
            return unfit("the moves must be just the side steps between open cells", first_move);
        };
        if task.query.question.demand.wanted == Wanted::AllRoutes {
            return board.count_routes(task.query, &mut task.meter).map(|count| Found::Count(count.into()));
        }
        let counter = |rule| task.plan.rules.contains(&rule).then_some(0);
        let mut rules = BoardRules { distance: counter(DISTANCE), parity: counter(PARITY), room: counter(ROOM) };
        let is_solvable = board.is_solvable(task.query.latest.unwrap_or(0), &mut rules, &mut task.meter);
        for (rule, count) in [(DISTANCE, rules.distance), (PARITY, rules.parity), (ROOM, rules.room)] {
            task.cuts.extend(count.map(|count| (prune::get(rule).prune.name().to_string(), count)));
        }
        Ok(Found::Cost(is_solvable?.then(Default::default)))
    }
}

fn check(task: &Task) -> Result<(), Declined> {
    let query = task.query;
    match query.question.demand.wanted {
        Wanted::AnyRoute if query.is_exact() => {}
        Wanted::AllRoutes => check_count(task)?,
        _ => return unfit("it answers only `routes`, and `solvable` under an exact arrival", query.question.place()),
    }
    task.check_plain(DFS)?;
    task.check_static()?;
    task.check_single_ticks()?;
    if query.instance.program.wraps() || !PathProblem::fits(query.instance.shape()?) {
        return unfit("the grid must be flat, with edges, and at most about 22 by 22", None);
    }
    if task.plan.rules.iter().any(|rule| ![DISTANCE, PARITY, ROOM].contains(rule)) {
        return unfit("it has only the rules `distance`, `parity` and `room`", None);
    }
    Ok(())
}

fn check_count(Task { query, plan, options, .. }: &Task) -> Result<(), Declined> {
    let (hints, shape) = (&query.instance.program.hints, query.instance.shape()?);
    if plan.engine.named.is_some() || !hints.rules.is_empty() || !options.switched_off.is_empty() {
        let span = hints.rules.first().map(|&(_, span)| span).or(hints.engine.map(|(_, span)| span));
        return unfit("it counts routes with no engine and no rules, and some were picked by hand", span);
    }
    if shape.rows.min(shape.cols) > WIDEST_SWEPT {
        return unfit("it counts routes only on a grid with a side of at most 7", None);
    }
    Ok(())
}

/// `None` unless the moves are just the side steps between open cells.
fn side_steps(planes: &mut PlaneRules) -> Result<Option<Board>, Halt> {
    let starts = planes.starts()?;
    let goals = (*planes.goals(0, 0)?).clone();
    let nowhere = CellSet::empty(starts.shape());
    let landings = planes.landings(0, 0)?;
    if !landings.jumps.is_empty() {
        return Ok(None);
    }
    let passable = landings.areas.first().map_or(&nowhere, |landing| &landing.cells);
    if planes.free_sides()? == Some(false) {
        return Ok(Some(Board { starts, open: passable.clone(), goals }));
    }
    let hops = planes.hops(0, 0)?;
    let shifts = hops.first().map_or(&[][..], |hop| &hop.shifts);
    let open = shifts.iter().fold(nowhere.clone(), |entered, shift| entered.or(&shift.onto)).and(passable);
    let stood_on = open.clone().or(&starts);
    let is_free = |side: &Cell| {
        let allowed = shifts.iter().find(|shift| shift.offset == *side).map_or(&nowhere, |shift| &shift.onto);
        stood_on.shifted(*side, false).and(&open).without(allowed).is_empty()
    };
    let is_only = |shift: &Shift| shifts.iter().filter(|other| other.offset == shift.offset).count() == 1;
    let are_side_steps =
        shifts.iter().all(|shift| SIDES.contains(&shift.offset) && is_only(shift)) && SIDES.iter().all(is_free);
    Ok(are_side_steps.then_some(Board { starts, open, goals }))
}

impl Board {
    fn count_routes(&self, query: &Query, meter: &mut Meter) -> Result<u128, Declined> {
        let ends = [&self.starts, &self.goals].map(|cells| cells.cells().next().filter(|_| cells.len() == 1));
        let [Some(from), Some(to)] = ends else { return unfit("it counts routes only from one cell to one", None) };
        let steps = query.latest.unwrap_or(i64::MAX);
        if steps < self.open.len() as i64 / 2 {
            return unfit("short routes are sooner counted one by one", None);
        }
        match PathProblem::new(&self.open, from, to, steps).count(query.is_exact(), meter)? {
            u128::MAX => unfit("the count must fit 128 bits", None),
            count => Ok(count),
        }
    }

    fn is_solvable(&self, steps: i64, rules: &mut BoardRules, meter: &mut Meter) -> Result<bool, Stop> {
        for from in self.starts.cells() {
            for to in self.goals.cells() {
                if PathProblem::new(&self.open, from, to, steps).is_solvable(rules, meter)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

//! Breadth-first search over whole sets of cells.

use super::{Declined, Found, Shortcut, Task, halted, unfit};
use crate::analysis::{PlaneRules, Query};
use crate::engines::BFS;
use crate::ir::{Clock, EngineId, Kind, Wanted};
use crate::kernel::{Flood, Halt, MOST_PHASES};
use crate::native;
use crate::options::Backend;
use crate::plan::Plan;

/// Compiled code goes through a smaller grid in the time that planes take to set up.
const LEAST_CELLS: usize = 512;
/// Under an exact arrival, the grid is gone through once more for each so many ticks.
const TICKS_PER_PASS: i64 = 16;

pub struct Bitplane;

impl Shortcut for Bitplane {
    fn backend(&self) -> Backend {
        Backend::Bitplane
    }

    fn engine(&self) -> EngineId {
        BFS
    }

    fn reason(&self) -> &'static str {
        "every move takes one tick and steps by an offset, so whole sets of cells can move at once"
    }

    fn is_meant_for(&self, plan: &Plan) -> bool {
        !plan.model.has_trail
    }

    fn pays(&self, query: &Query) -> bool {
        let passes = (query.exactly_at.unwrap_or(0) / TICKS_PER_PASS).clamp(1, 16) as usize;
        query.instance.shape().is_ok_and(|shape| shape.size() * passes >= LEAST_CELLS) || !native::is_available()
    }

    fn run(&self, task: &mut Task) -> Result<Found, Declined> {
        check(task)?;
        let query = task.query;
        let first_variable = query.rules().variables.first().map(|variable| variable.span);
        let mut planes = match PlaneRules::new(query, Some(native::fill_plane)) {
            Ok(planes) => planes,
            Err(Halt::Unfit) => return unfit("the variables must have few values between them", first_variable),
            Err(Halt::Stopped(stop)) => return Err(stop.into()),
        };
        flood(task, &mut planes).map_err(|halt| halted(halt, planes.last_rule))
    }
}

fn check(task: &Task) -> Result<(), Declined> {
    let Task { query, plan, .. } = task;
    let hints = &query.instance.program.hints;
    if query.rules().start.is_none() {
        return unfit("the spec has no walker", None);
    }
    let wants_a_time = matches!(query.question.demand.wanted, Wanted::AnyRoute | Wanted::Least(Clock::Time));
    if !wants_a_time && !wants_end_cells(query) {
        return unfit(
            "it answers only `solvable`, `least(t)`, and `ends(pos)` at an exact time",
            query.question.place(),
        );
    }
    task.check_plain(BFS)?;
    task.check_single_ticks()?;
    if plan.engine.id != Some(BFS) {
        return unfit("another engine is to run", hints.estimate.as_ref().map(|estimate| estimate.span));
    }
    if !plan.rules.is_empty() {
        return unfit("it has no pruning rules", hints.rules.first().map(|&(_, span)| span));
    }
    // Carrying the time is cheaper than a plane for each tick up to a distant deadline.
    let keep = plan.model.clocks[Clock::Time as usize];
    let is_carried_cheaply = keep.is_carried && keep.period != plan.plane_period() && !query.is_exact();
    if is_carried_cheaply && plan.plane_period().is_none_or(|period| period.phases() > MOST_PHASES) {
        return unfit("it would need a plane for every tick", plan.uses[Clock::Time as usize].culprit());
    }
    if task.options.backend == Backend::Auto && !Bitplane.pays(query) {
        return unfit("the grid is too small to pay for setting up its planes", None);
    }
    Ok(())
}

fn wants_end_cells(query: &Query) -> bool {
    let is_pos = query.question.subject.as_ref().is_some_and(|subject| matches!(subject.kind, Kind::Pos));
    is_pos && query.question.demand.wanted == Wanted::GoalStates && query.is_exact()
}

fn flood(task: &mut Task, planes: &mut PlaneRules) -> Result<Found, Halt> {
    let query = task.query;
    let flood = Flood {
        starts: planes.starts()?,
        period: task.plan.plane_period(),
        has_one_mode: query.rules().variables.is_empty(),
        free_sides: planes.free_sides()?,
        latest: query.latest.unwrap_or(i64::MAX),
        is_exact: query.is_exact(),
    };
    if wants_end_cells(query) {
        return flood.ends(planes, &mut task.meter, &mut task.reached).map(Found::GoalCells);
    }
    let time = flood.run(planes, &mut task.meter, &mut task.reached)?;
    Ok(Found::Cost(time.map(Into::into)))
}

//! Breadth-first search over whole sets of cells.

use super::{Declined, Found, Shortcut, Task, halted, unfit};
use crate::analysis::PlaneRules;
use crate::engines::BFS;
use crate::ir::{Clock, EngineId, Wanted};
use crate::kernel::{Flood, Halt, MOST_PHASES};
use crate::options::Backend;
use crate::plan::Plan;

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

    fn run(&self, task: &mut Task) -> Result<Found, Declined> {
        check(task)?;
        let query = task.query;
        let first_variable = query.rules().variables.first().map(|variable| variable.span);
        let mut planes = match PlaneRules::new(query) {
            Ok(planes) => planes,
            Err(Halt::Unfit) => return unfit("the variables must have few values between them", first_variable),
            Err(Halt::Stopped(stop)) => return Err(stop.into()),
        };
        match flood(task, &mut planes) {
            Ok(time) => Ok(Found::Cost(time.map(Into::into))),
            Err(halt) => Err(halted(halt, planes.last_rule)),
        }
    }
}

fn check(task: &Task) -> Result<(), Declined> {
    let Task { query, plan, .. } = task;
    let hints = &query.instance.program.hints;
    if query.rules().start.is_none() {
        return unfit("the spec has no walker", None);
    }
    if !matches!(query.question.demand.wanted, Wanted::AnyRoute | Wanted::Least(Clock::Time)) {
        return unfit("it answers only `solvable` and `least(t)`", query.question.place());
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
    Ok(())
}

fn flood(task: &mut Task, planes: &mut PlaneRules) -> Result<Option<i64>, Halt> {
    let query = task.query;
    let flood = Flood {
        starts: planes.starts()?,
        period: task.plan.plane_period(),
        has_one_mode: query.rules().variables.is_empty(),
        free_sides: planes.free_sides()?,
        latest: query.latest.unwrap_or(i64::MAX),
        is_exact: query.is_exact(),
    };
    flood.run(planes, &mut task.meter, &mut task.reached)
}

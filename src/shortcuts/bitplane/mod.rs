//! Searches over whole sets of cells.

mod fit;
mod route;

use fit::{Aim, Job, job_of};

use super::{Declined, Found, Shortcut, Task, halted, unfit};
use crate::analysis::{PlaneRules, Query};
use crate::diagnostic::Span;
use crate::engines::BFS;
use crate::ir::{EngineId, Needs, Place, Stmt, Wanted, each_stmt};
use crate::kernel::{Flood, Halt, Tiles, count_routes};
use crate::native;
use crate::options::{Backend, Options};
use crate::plan::Plan;
use crate::value::CellSet;

/// Compiled code goes through a smaller grid in the time that planes take to set up.
const LEAST_CELLS: usize = 512;
/// Under an exact arrival, and for a count, the grid is gone through once more for each so many ticks.
const TICKS_PER_PASS: i64 = 16;

pub struct Bitplane;

impl Shortcut for Bitplane {
    fn backend(&self) -> Backend {
        Backend::Bitplane
    }

    fn engine(&self, plan: &Plan) -> EngineId {
        plan.engine.id.unwrap_or(BFS)
    }

    fn reason(&self) -> &'static str {
        "every move steps by an offset, so whole sets of cells can move at once"
    }

    fn is_meant_for(&self, plan: &Plan) -> bool {
        !plan.model.has_trail && !plan.dives
    }

    fn pays(&self, query: &Query) -> bool {
        let counts_routes = query.question.demand.wanted == Wanted::AllRoutes;
        let ticks = if counts_routes { query.latest } else { query.exactly_at };
        let passes = (ticks.unwrap_or(0) / TICKS_PER_PASS).clamp(1, 16) as usize;
        query.instance.shape().is_ok_and(|shape| shape.size() * passes >= LEAST_CELLS) || !native::is_available()
    }

    fn run(&self, task: &mut Task) -> Result<Found, Declined> {
        let job = job_of(task)?;
        let query = task.query;
        if let Some(variable) = query.rules().variables.iter().find(|variable| variable.starts_anywhere) {
            return unfit("each variable must have one first value", Some(variable.span));
        }
        if !job.is_plain
            && matches!(job.aim, Aim::Least | Aim::Route | Aim::BestCount | Aim::BestCells)
            && may_decline(task.options)
            && let Some(step) = steered_step(query)
        {
            return unfit("a variable steers the walker, which leaves the sets of cells too thin to pay", Some(step));
        }
        let first_variable = query.rules().variables.first().map(|variable| variable.span);
        let mut planes = match PlaneRules::new(query, job.measure, Some(native::fill_plane)) {
            Ok(planes) => planes,
            Err(Halt::Unfit) => return unfit("the variables must have few values between them", first_variable),
            Err(Halt::Stopped(stop)) => return Err(stop.into()),
        };
        flood(task, &job, &mut planes).map_err(|halt| halted(halt, planes.last_rule))
    }
}

/// Whether compiled code can take over.
fn may_decline(options: &Options) -> bool {
    options.backend == Backend::Auto && native::is_available()
}

/// The first step whose offset depends on a variable, as in `pos += facing`.
fn steered_step(query: &Query) -> Option<Span> {
    let mut first = None;
    for step in &query.rules().moves {
        each_stmt(&step.body, &mut |stmt| {
            if let Stmt::Assign(Place::Pos, target, span) = stmt
                && target.needs.any_of(Needs::VARIABLES)
            {
                first.get_or_insert(*span);
            }
        });
    }
    first
}

fn flood(task: &mut Task, job: &Job, planes: &mut PlaneRules) -> Result<Found, Halt> {
    let Task { query, plan, options, meter, reached, .. } = task;
    // Breadth-first search for a time pays however thin its fronts are.
    let always_pays = job.is_plain && job.aim == Aim::Least;
    let flood = Flood {
        starts: planes.starts()?,
        period: plan.plane_period(),
        has_one_mode: query.rules().variables.is_empty(),
        is_plain: job.is_plain,
        free_sides: planes.free_sides()?,
        latest: query.latest.unwrap_or(i64::MAX),
        is_exact: query.is_exact(),
        may_give_up: !always_pays && may_decline(options),
    };
    Ok(match job.aim {
        Aim::Least => Found::Cost(flood.run(planes, meter, reached)?.map(Into::into)),
        Aim::Dive => Found::Cost(Tiles::new(&flood, planes, meter, reached)?.dive()?.then(Default::default)),
        Aim::EndCells => Found::Cells(flood.ends(planes, meter, reached)?),
        Aim::GoalCells | Aim::AllCells => {
            Found::Cells(Tiles::new(&flood, planes, meter, reached)?.explore(job.aim == Aim::GoalCells)?)
        }
        Aim::Count => Found::Count(count_routes(&flood, planes, meter)?),
        Aim::BestCount => Found::Count(Tiles::new(&flood, planes, meter, reached)?.count_lightest()?),
        Aim::BestCells => {
            let best = Tiles::new(&flood, planes, meter, reached)?.lightest()?;
            Found::Cells(best.map_or_else(|| CellSet::empty(flood.starts.shape()), |best| best.cells()))
        }
        Aim::Route => {
            let best = Tiles::new(&flood, planes, meter, reached)?.lightest_and_shortest()?;
            Found::Trace(best.map(|best| route::first(query, planes, &best, job.measure)).transpose()?)
        }
    })
}

//! Which questions the planes take, and as what.

use super::Bitplane;
use crate::analysis::uniform_step;
use crate::diagnostic::Span;
use crate::engines::{BFS, DFS, DIJKSTRA};
use crate::ir::{Clock, Expr, Kind, Needs, Stmt, Wanted};
use crate::kernel::MOST_PHASES;
use crate::options::Backend;
use crate::shortcuts::{Declined, Shortcut, Task, unfit};

/// Moves of several weights make more planes, and thinner fronts.
const LEAST_CELLS_WITH_WEIGHTS: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// The least weight of a route.
    Least,
    /// Any route, depth first.
    Dive,
    /// The cells on which routes end at an exact time.
    EndCells,
    /// The cells on which routes end at any time.
    GoalCells,
    AllCells,
    /// How many routes arrive in time.
    Count,
    /// How many routes have the least weight.
    BestCount,
    /// The cells on those.
    BestCells,
    /// The first of those.
    Route,
}

pub struct Job {
    pub aim: Aim,
    /// The clock that gives a move its weight.
    pub measure: Clock,
    /// Every move takes one tick, and weighs 1.
    pub is_plain: bool,
}

pub fn job_of(task: &Task) -> Result<Job, Declined> {
    let Task { query, plan, options, .. } = task;
    if query.rules().start.is_none() {
        return unfit("the spec has no walker", None);
    }
    let Some(aim) = aim_of(task) else {
        return unfit("it does not answer this kind of question", query.question.place());
    };
    check_engine(task, aim)?;
    let measure = match query.question.demand.wanted {
        Wanted::Least(clock) => clock,
        Wanted::BestRoute | Wanted::BestRoutes => query.rules().cost_clock(),
        _ if query.latest.is_some() => Clock::Time,
        _ => Clock::Moves,
    };
    let is_single = |clock| uniform_step(&query.instance, clock).map(|step| step == Some(1));
    let job = Job { aim, measure, is_plain: is_single(Clock::Time)? && is_single(measure)? };
    check_clocks(task, &job)?;
    if options.backend == Backend::Auto {
        if let Some(span) = first_amount(task, |amount| !has_few_values(amount)) {
            return unfit("a move's duration and cost must be a choice among a few numbers", Some(span));
        }
        let is_weighed = !job.is_plain && aim != Aim::Count;
        if !Bitplane.pays(query) || is_weighed && query.instance.shape()?.size() < LEAST_CELLS_WITH_WEIGHTS {
            return unfit("the grid is too small to pay for setting up its planes", None);
        }
    }
    let is_for_a_time = job.is_plain && matches!(aim, Aim::Least | Aim::EndCells);
    if plan.has_dominance && !is_for_a_time {
        return unfit("it has no dominance", query.instance.program.hints.ranks.first().map(|rank| rank.measure.span));
    }
    Ok(job)
}

fn aim_of(Task { query, plan, .. }: &Task) -> Option<Aim> {
    let is_of_pos = query.question.subject.as_ref().map(|subject| matches!(subject.kind, Kind::Pos));
    match (query.question.demand.wanted, is_of_pos) {
        (Wanted::AnyRoute, _) if plan.engine.id == Some(DFS) && query.latest.is_none() => Some(Aim::Dive),
        (Wanted::AnyRoute | Wanted::Least(_), _) => Some(Aim::Least),
        (Wanted::GoalStates, Some(true)) if query.is_exact() => Some(Aim::EndCells),
        (Wanted::GoalStates, Some(true)) => Some(Aim::GoalCells),
        (Wanted::AllStates, Some(true)) => Some(Aim::AllCells),
        (Wanted::AllRoutes, _) if query.latest.is_some() => Some(Aim::Count),
        (Wanted::BestRoutes, None) => Some(Aim::BestCount),
        (Wanted::BestRoutes, Some(true)) => Some(Aim::BestCells),
        (Wanted::BestRoute, _) => Some(Aim::Route),
        _ => None,
    }
}

fn check_engine(task: &Task, aim: Aim) -> Result<(), Declined> {
    let (plan, hints) = (task.plan, &task.query.instance.program.hints);
    let is_in_order = plan.engine.id == Some(DIJKSTRA) && plan.model.uniform_cost.is_none();
    let engine = match aim {
        Aim::Dive => DFS,
        _ if is_in_order => DIJKSTRA,
        _ => BFS,
    };
    task.check_plain(engine)?;
    if plan.engine.id != Some(engine) {
        return unfit("another engine is to run", hints.estimate.as_ref().map(|estimate| estimate.span));
    }
    if !plan.rules.is_empty() && (aim != Aim::Count || !hints.rules.is_empty()) {
        return unfit("it has no pruning rules", hints.rules.first().map(|&(_, span)| span));
    }
    Ok(())
}

fn check_clocks(task: &Task, job: &Job) -> Result<(), Declined> {
    let Task { query, plan, .. } = task;
    if let Some(span) = query.first_reading(Clock::Cost.needs() | Clock::Moves.needs()) {
        return unfit("the rules may read no clock but `t`", Some(span));
    }
    if query.rules().cost_items.is_some() {
        return unfit("costs must be single numbers", first_amount(task, |_| true));
    }
    if job.aim == Aim::Count {
        return Ok(());
    }
    let can_tick = job.is_plain && matches!(job.aim, Aim::Least | Aim::EndCells);
    if query.is_exact() && !can_tick {
        let arrival = query.rules().arrive_exactly.as_ref().map(|time| time.span);
        return unfit("under an exact arrival it finds only where moves of one tick can end", arrival);
    }
    if query.latest.is_some() && job.measure != Clock::Time && !job.is_plain {
        let deadline = query.rules().arrive_by.first().map(|time| time.span);
        return unfit("under a deadline it finds the least of no clock but `t`", deadline);
    }
    // Carrying the time is cheaper than a plane for each tick up to a distant deadline.
    let keep = plan.model.clocks[Clock::Time as usize];
    let is_carried_cheaply = keep.is_carried && keep.period != plan.plane_period() && !query.is_exact();
    if (is_carried_cheaply || !can_tick) && plan.plane_period().is_none_or(|period| period.phases() > MOST_PHASES) {
        return unfit("it would need a plane for every tick", plan.uses[Clock::Time as usize].culprit());
    }
    Ok(())
}

/// The first amount of a `takes` or a `costs` that passes the test.
fn first_amount(task: &Task, test: fn(&Expr) -> bool) -> Option<Span> {
    let mut first = None;
    task.query.rules().each_stmt(&mut |stmt| {
        if matches!(stmt, Stmt::Takes(_) | Stmt::Costs(_)) && test(stmt.expr()) {
            first.get_or_insert(stmt.expr().span);
        }
    });
    first
}

/// Whether the walker's cell only picks among numbers. Otherwise each distance would have too few cells to pay.
fn has_few_values(amount: &Expr) -> bool {
    match &amount.kind {
        Kind::If(parts) => has_few_values(&parts[1]) && has_few_values(&parts[2]),
        _ => !amount.needs.any_of(Needs::POS),
    }
}

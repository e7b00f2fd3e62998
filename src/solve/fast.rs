//! Hands a query to the specialised back ends. Each gives `None` if the rules turn out not to fit it.

use num_bigint::BigUint;

use super::plan::Plan;
use super::route;
use super::solver::{Found, Solver, route_value};
use crate::analysis::{PlaneRules, Query};
use crate::budget::Stop;
use crate::ir::{Asks, Clock};
use crate::kernel::{BoardRules, Flood, Halt, PathProblem, Planes};
use crate::search::Meter;
use crate::search::walk::{self, Judge, Stand};
use crate::value::{Cell, CellSet};

fn unless_unfit<T>(result: Result<T, Halt>) -> Result<Option<T>, Stop> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Halt::Unfit) => Ok(None),
        Err(Halt::Stopped(stop)) => Err(stop),
    }
}

pub fn bitplane(solver: &Solver, query: &Query, plan: &Plan, meter: &mut Meter) -> Result<Option<Found>, Stop> {
    let mut reached = None;
    let time = unless_unfit(PlaneRules::new(query).and_then(|mut planes| {
        let (period, has_one_mode) = (plan.plane_period(), query.rules().variables.is_empty());
        let flood = Flood {
            starts: planes.starts()?,
            period,
            has_one_mode,
            free_sides: planes.free_sides()?,
            latest: query.latest.unwrap_or(i64::MAX),
            is_exact: query.is_exact(),
        };
        flood.run(&mut planes, meter, &mut reached)
    }));
    if !matches!(time, Ok(None)) {
        solver.stats.borrow_mut().ran("bfs", "bitplane", meter.states());
    }
    let time = time
        .inspect_err(|_| solver.note_progress(query, meter.bound.map(|time| (Clock::Time, time)), reached.as_ref()))?;
    Ok(time.map(|time| Found::Value(route_value(query, plan, time.map(Into::into)))))
}

/// The starts, the open cells and the goals, if the moves are just the side steps between open cells.
fn side_steps(query: &Query) -> Result<(CellSet, CellSet, CellSet), Halt> {
    let mut planes = PlaneRules::new(query)?;
    let (starts, landings, goals) = (planes.starts()?, planes.landings(0, 0)?, planes.goals(0, 0)?);
    let nowhere = CellSet::empty(starts.shape());
    let passable = landings.first().map_or(&nowhere, |landing| &landing.cells);
    if planes.free_sides()? == Some(false) {
        return Ok((starts, passable.clone(), (*goals).clone()));
    }
    let hops = planes.hops(0, 0)?;
    let shifts = hops.first().map_or(&[][..], |hop| &hop.shifts);
    let entered = shifts.iter().fold(nowhere.clone(), |all, shift| all.or(&shift.onto));
    let open = entered.and(passable);
    let (sides, stood_on) =
        ([(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(row, col)| Cell::flat(row, col)), open.clone().or(&starts));
    let is_free = |side: &Cell| {
        stood_on
            .shifted(*side, false)
            .and(&open)
            .without(shifts.iter().find(|shift| shift.offset == *side).map_or(&nowhere, |shift| &shift.onto))
            .is_empty()
    };
    if shifts.iter().all(|shift| sides.contains(&shift.offset)) && sides.iter().all(is_free) {
        Ok((starts, open, (*goals).clone()))
    } else {
        Err(Halt::Unfit)
    }
}

pub fn bitboard(solver: &Solver, query: &Query, plan: &Plan, meter: &mut Meter) -> Result<Option<Found>, Stop> {
    if query.instance.program.wraps() || !PathProblem::fits(query.instance.shape()?) {
        return Ok(None);
    }
    let Some((starts, open, goals)) = unless_unfit(side_steps(query))? else { return Ok(None) };
    let counter = |rule: &str| plan.rules.contains(&rule).then_some(0);
    let mut rules = BoardRules { distance: counter("distance"), parity: counter("parity"), room: counter("room") };
    let mut ends = starts.cells().flat_map(|from| goals.cells().map(move |to| (from, to)));
    let is_solvable = ends.try_fold(false, |found, (from, to)| {
        Ok::<_, Stop>(
            found || PathProblem::new(&open, from, to, query.latest.unwrap_or(0)).is_solvable(&mut rules, meter)?,
        )
    });
    let mut stats = solver.stats.borrow_mut();
    stats.ran("dfs", "bitboard", meter.states());
    for (rule, count) in [("distance", rules.distance), ("parity", rules.parity), ("room", rules.room)] {
        count.into_iter().for_each(|count| stats.cut(rule, count));
    }
    Ok(Some(Found::Value(route_value(query, plan, is_solvable?.then(Default::default)))))
}

/// Keeps what a question needs of the routes that a walk finds.
struct Tally {
    asks: Asks,
    measure: Clock,
    /// The first route found settles the question.
    takes_the_first: bool,
    count: u128,
    best: Option<(i64, usize)>,
    route: Vec<Stand>,
}

impl Tally {
    /// The measure so far, and for ties between routes the number of moves.
    fn score(&self, route: &[Stand]) -> (i64, usize) {
        let amount = route.last().map_or(0, |end| [end.time, end.cost, route.len() as i64 - 1][self.measure as usize]);
        (amount, if self.asks == Asks::Route { route.len() } else { 0 })
    }
}

impl Judge for Tally {
    fn is_hopeless(&self, route: &[Stand]) -> bool {
        matches!(self.asks, Asks::Least | Asks::Route) && self.best.is_some_and(|best| self.score(route) >= best)
    }

    fn accept(&mut self, route: &[Stand]) -> bool {
        self.count += 1;
        if self.best.is_none_or(|best| {
            if self.asks == Asks::Most { self.score(route) > best } else { self.score(route) < best }
        }) {
            self.best = Some(self.score(route));
            route.clone_into(&mut self.route);
        }
        self.takes_the_first
    }
}

pub fn walk<'p>(
    solver: &Solver<'p>,
    query: &Query<'p>,
    plan: &Plan<'p>,
    meter: &mut Meter,
) -> Result<Option<Found>, Stop> {
    let facts = solver.facts(query, plan)?;
    let Some(cells) = facts.cells.as_ref().filter(|cells| cells.is_exact && !cells.has_stays()) else {
        return Ok(None);
    };
    let (asks, mut cuts) = (query.question.asks, solver.cuts(&facts, query, plan)?);
    let are_all_alike = query.is_exact()
        && cells.links.windows(2).all(|pair| {
            (pair[0].duration, pair[0].cost) == (pair[1].duration, pair[1].cost) && pair[0].duration != Some(0)
        });
    let takes_the_first = plan.needs_any_route || asks != Asks::Routes && are_all_alike;
    let mut tally = Tally {
        asks,
        measure: plan.model.measure.unwrap_or(Clock::Time),
        takes_the_first,
        count: 0,
        best: None,
        route: vec![],
    };
    let walked = walk::walk(&facts, cells, &mut cuts, &mut tally, meter);
    let mut stats = solver.stats.borrow_mut();
    stats.ran("dfs", "walk", meter.states());
    cuts.counts().for_each(|(rule, count)| stats.cut(rule, count));
    walked?;
    Ok(Some(match asks {
        Asks::Routes => Found::Value(BigUint::from(tally.count).into()),
        Asks::Route => {
            Found::Route(tally.best.map(|_| route::through_cells(query, cells.shape, &tally.route)).transpose()?)
        }
        _ => Found::Value(route_value(query, plan, tally.best.map(|(amount, _)| amount.into()))),
    }))
}

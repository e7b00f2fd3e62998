//! Routes as people see them. Each is replayed under the reference rules, with the true clocks, before it is shown.

use std::sync::Arc;

use crate::analysis::Query;
use crate::budget::{Budget, Stop};
use crate::compile::{Reference, SpecGraph, Trace};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::{abridged, counted};
use crate::eval::{Attempt, Frame, Namer, State};
use crate::graph::{Batch, Cost, Meter};
use crate::ir::{Clock, Kind, Op, Program};
use crate::layout::{Keep, Model};
use crate::search::route_to;
use crate::search::walk::Waypoint;

use crate::value::{Cell, CellSet};

/// A route from a start to a goal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Route {
    /// The start, and then one entry for each move.
    pub steps: Vec<RouteStep>,
}

/// A move of a [`Route`], and the state that it leads to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RouteStep {
    /// The move, such as `right` or `pour(0)`; `start` for the first entry.
    pub name: String,
    /// The walker's cell, if the spec has a walker.
    pub cell: Option<Cell>,
    /// The time on arrival.
    pub time: i64,
    /// The cost so far.
    pub cost: Cost,
    /// Without its trail, which the cells of the steps before it make up.
    pub(crate) state: State,
    /// Filled in only for a route that the library hands out.
    pub(crate) variable_names: Arc<[String]>,
}

impl RouteStep {
    pub(crate) fn new(name: String, program: &Program, state: &State, cost: Cost) -> Self {
        let state = State { pos: state.pos, clocks: state.clocks, variables: state.variables.clone(), trail: None };
        RouteStep {
            name,
            cell: program.rules.start.is_some().then_some(state.pos),
            time: state.clocks[Clock::Time as usize],
            cost,
            state,
            variable_names: Arc::default(),
        }
    }

    pub(crate) fn cost_text(&self, program: &Program) -> String {
        program.rules.cost_items.map_or(self.cost.number().to_string(), |items| format!("{:?}", &self.cost.0[..items]))
    }
}

impl Route {
    pub(crate) fn new(trace: &Trace, program: &Program) -> Self {
        let mut state = State::default();
        let steps = trace.names().iter().enumerate().map(|(step, name)| {
            trace.load(step, &mut state);
            RouteStep::new(name.to_string(), program, &state, trace.cost(step))
        });
        Route { steps: steps.collect() }
    }

    /// What a spec with no `output` prints.
    pub(crate) fn summary(&self, program: &Program) -> Vec<String> {
        let moves: Vec<&str> = self.steps.iter().skip(1).map(|step| step.name.as_str()).collect();
        [self.headline(program), moves.join(" ")].into_iter().filter(|line| !line.is_empty()).collect()
    }

    pub(crate) fn headline(&self, program: &Program) -> String {
        let Some(end) = self.steps.last() else { return String::new() };
        let cost = if program.rules.cost_clock() == Clock::Cost {
            format!(", cost {}", end.cost_text(program))
        } else {
            String::new()
        };
        format!("time {}{cost}, {}", end.time, counted(end.state.clocks[Clock::Moves as usize], "move"))
    }
}

/// The rules with nothing folded or pruned, for stepping by hand.
pub fn plain_reference<'p>(query: &Query<'p>) -> Result<Reference<'p>, Stop> {
    let (clocks, has_trail) = ([Keep::WHOLE; 3], query.rules().no_revisits.is_some());
    let model = Model {
        measure: Some(Clock::Cost),
        uniform_cost: None,
        clocks,
        ranks: vec![],
        has_trail,
        prunes_when: false,
        has_estimate: false,
        wants_least_only: false,
        counts_cuts: false,
        has_outcomes: false,
    };
    Reference::new(query.clone(), model)
}

/// Finds, step by step, the first move whose outcome `matches` accepts: its state, that packed, and the measure so far.
/// `skipped` may say for each step how many moves need not be tried.
fn replay(
    reference: &mut Reference,
    length: usize,
    skipped: &[usize],
    matches: &impl Fn(usize, &State, &[u64], Cost) -> bool,
) -> Result<(Trace, State), Stop> {
    let budget = reference.query.instance.budget.clone();
    let broken = || {
        Diagnostic::custom("the route that was found does not keep to the rules")
            .advise("this is a fault in mazec; `--backend reference` avoids it")
    };
    let mut start = None;
    reference.start_states(&mut |state, packed| {
        if start.is_none() && matches(0, state, packed, Cost::default()) {
            start = Some(state.clone());
        }
    })?;
    let (mut state, mut measured, mut cost) = (start.ok_or_else(broken)?, Cost::default(), Cost::default());
    let (mut trace, mut namer) = (Trace::new(&state, length), Namer::default());
    'steps: for index in 1..length {
        if index % 64 == 1 || reference.layout.words > 64 {
            budget.check()?;
        }
        for choice in reference.choices(&state)?.iter().skip(skipped.get(index).copied().unwrap_or(0)) {
            let Attempt::Made(step) = reference.attempt(&state, choice)? else { continue };
            let (total, (next, packed)) =
                (measured.checked_add(reference.edge_cost(&step)).ok_or_else(broken)?, reference.arrived());
            if matches(index, next, packed, total) {
                (measured, cost) = (total, cost.checked_add(Cost(step.cost)).ok_or_else(broken)?);
                trace.push(namer.name(choice, &reference.query.instance, &state)?, next, cost);
                state.clone_from(next);
                continue 'steps;
            }
        }
        return Err(broken().into());
    }
    Ok((trace, state))
}

fn replay_states(graph: &mut SpecGraph, states: Batch) -> Result<(Trace, State), Stop> {
    let (skipped, reference) = (graph.moves_to_skip(states)?, &mut graph.reference);
    let words = reference.layout.words - reference.model.ranks.len();
    replay(reference, states.len(), &skipped, &|index, _, packed, total| {
        packed[..words] == states.state(index)[..words] && total == states.cost(index)
    })
}

fn ending_at_goal(reference: &mut Reference, (route, end): (Trace, State)) -> Result<Trace, Stop> {
    if reference.is_goal(&end)? {
        Ok(route)
    } else {
        Err(Diagnostic::custom("the route that was found does not end at the goal")
            .advise("this is a fault in mazec")
            .into())
    }
}

pub fn through_states(graph: &mut SpecGraph, states: Batch) -> Result<Trace, Stop> {
    let replayed = replay_states(graph, states)?;
    ending_at_goal(&mut graph.reference, replayed)
}

pub fn through_cells(query: &Query, waypoints: &[Waypoint]) -> Result<Trace, Stop> {
    let shape = query.instance.shape()?;
    let mut reference = plain_reference(query)?;
    let matches = |index: usize, state: &State, _: &[u64], cost: Cost| {
        let waypoint = waypoints[index];
        state.pos == shape.cell(waypoint.cell as usize)
            && state.clocks[0] == waypoint.time
            && cost.number() == waypoint.cost
    };
    let replayed = replay(&mut reference, waypoints.len(), &[], &matches)?;
    ending_at_goal(&mut reference, replayed)
}

/// Notes on how the search came to the state in which a rule failed.
pub fn to_failure(failed: &Reference) -> Vec<String> {
    const MOST_STATES: u64 = 4 << 20;
    let (Some(failure), program) = (&failed.failure, failed.query.instance.program) else { return vec![] };
    let trace = || {
        let mut graph =
            SpecGraph::new(&failed.query, &Model { wants_least_only: false, ..failed.model.clone() }, true).ok()?;
        let states = route_to(
            &mut *graph,
            &failure.state,
            &mut Meter::new(Budget::clone(&failed.query.instance.budget).states(MOST_STATES)),
        )
        .ok()??;
        replay_states(&mut graph, states.batch()).ok()
    };
    let attempt =
        failure.choice.as_ref().map_or(String::new(), |choice| format!(", trying {}", choice.plain_name(program)));
    let Some((route, end)) = trace() else {
        let mut state = Frame::new(program).state;
        failed.layout.unpack(&failure.state, 0, &mut state);
        return vec![format!("at {}{attempt}", describe_state(program, &state))];
    };
    let route = Route::new(&route, program);
    let place =
        |step: &RouteStep| step.cell.map_or(String::new(), |cell| format!(" to {}", cell.show(program.is_layered())));
    let start = format!("start at {}", describe_state(program, &route.steps[0].state));
    let moves = route.steps.iter().skip(1).map(|step| format!("{}{}", step.name, place(step)));
    let last = failure.choice.as_ref().map(|choice| {
        let target = failed.arrived().0.pos;
        format!(
            "then {}{}",
            choice.plain_name(program),
            if target != end.pos { format!(" to {}", target.show(program.is_layered())) } else { String::new() }
        )
    });
    vec![
        format!("the route: {}", abridged([start].into_iter().chain(moves).chain(last).collect(), ", ")),
        format!("at t = {}, in {}{attempt}", end.clocks[0], describe_state(program, &end)),
    ]
}

/// "(2, 3) with fuel = 4".
pub fn describe_state(program: &Program, state: &State) -> String {
    let variables = program
        .rules
        .own_variables()
        .iter()
        .zip(&state.variables)
        .map(|(variable, value)| format!("{} = {}", variable.name, value.show(program.is_layered())));
    let variables = variables.collect::<Vec<_>>().join(", ");
    match program.rules.start {
        Some(_) if variables.is_empty() => state.pos.show(program.is_layered()),
        Some(_) => format!("{} with {variables}", state.pos.show(program.is_layered())),
        None => format!("[{variables}]"),
    }
}

/// The goal's cells, if the goal is or begins with a plain test of the walker's cell.
pub fn goal_cells(query: &Query) -> Option<CellSet> {
    let (mut goal, shape) = (query.goal?, query.instance.shape().ok()?);
    while let Kind::If(parts) = &goal.kind {
        goal = Some(&parts[0]).filter(|_| parts[2].literal() == Some(&crate::value::Value::Bool(false)))?;
    }
    let (Op::In | Op::Eq, [walker, target, ..]) = goal.op()? else { return None };
    let target = query
        .instance
        .fixed(Some(target).filter(|target| target.is_fixed() && matches!(walker.kind, Kind::Pos))?)
        .ok()?;
    Some(target.set().cloned().unwrap_or_else(|| [target].into_iter().collect()).on_grid(shape).into_owned())
}

/// The reached cell that is nearest to a goal as the crow flies, in side steps.
pub fn closest(reached: &CellSet, goals: &CellSet, wraps: bool) -> Option<(Cell, i64)> {
    let steps = |from: Cell, to: Cell| reached.shape().offset(from, to, wraps).manhattan(Cell::default());
    if let Some(index) = reached.first_in(goals) {
        return Some((reached.shape().cell(index), 0));
    }
    let goals: Vec<Cell> = goals.cells().take(16).collect();
    reached
        .cells()
        .filter_map(|cell| Some((cell, goals.iter().map(|&goal| steps(cell, goal)).min()?)))
        .min_by_key(|&(_, distance)| distance)
}

//! A question's state graph in petgraph's form.

use num_rational::Ratio;
use petgraph::graph::DiGraph;

use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::Reference;
use crate::eval::{Attempt, Frame, State};
use crate::execute::{self, Report, describe_state};
use crate::graph::{Cost, Meter};
use crate::ir::Clock;
use crate::kernel::Period;
use crate::options::Options;
use crate::plan::{Purpose, plan};
use crate::search::Recorded;
use crate::value::Cell;

/// A node of [`Case::graph`](crate::Case::graph).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StateInfo {
    /// The state in words: its cell, its variables and what it keeps of the clocks.
    pub label: String,
    /// The walker's cell, if the spec has a walker.
    pub cell: Option<Cell>,
    /// Whether a route may begin here.
    pub is_start: bool,
    /// Whether a route ends here. No edge leaves a goal.
    pub is_goal: bool,
    /// Whether the opponent is to move.
    pub is_opponents_turn: bool,
    /// Whether this is no state, but the one node to which every capture and every draw that loses leads.
    pub is_lost: bool,
}

/// An edge of [`Case::graph`](crate::Case::graph).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MoveInfo {
    /// The move, such as `right` or `pour(0)`.
    pub name: String,
    /// What the move costs.
    pub cost: Cost,
    /// If chance picked this edge among the move's outcomes, its probability: a numerator and a denominator.
    pub probability: Option<(i64, i64)>,
}

/// Every reachable state, with nothing pruned. Fails with `Limit::States` past `most_states`.
pub fn export<'p>(
    query: &Query<'p>,
    options: &'p Options,
    most_states: u64,
) -> Result<DiGraph<StateInfo, MoveInfo>, Stop> {
    let (program, budget) = (query.instance.program, &query.instance.budget);
    let mut compiled = execute::graph(query, &plan(query, options, Purpose::Export)?, options)?;
    let mut meter = Meter::new(budget.clone().states(most_states.min(budget.state_limit())));
    let recorded = Recorded::whole(&mut *compiled, &mut meter)
        .map_err(|stop| Report::default().with_context(stop, &compiled, &meter))?;
    let reference = &mut compiled.reference;
    let mut state = Frame::new(program).state;
    let mut graph = DiGraph::new();
    let (mut edges, lost) = (Vec::new(), recorded.is_goal.len());
    for (id, &is_goal) in recorded.is_goal.iter().enumerate() {
        budget.check()?;
        reference.layout.unpack(recorded.states.state(id), 0, &mut state);
        let cell = reference.layout.has_walker.then_some(state.pos);
        let (label, is_opponents_turn) = (label(reference, &state), state.is_opponents_turn(&program.rules));
        graph.add_node(StateInfo { label, cell, is_start: false, is_goal, is_opponents_turn, is_lost: false });
        if is_goal {
            continue;
        }
        for choice in reference.choices(&state)?.iter() {
            let attempt = reference.attempt(&state, choice)?;
            let (target, cost) = match attempt {
                _ if !reference.is_an_outcome(attempt) => continue,
                Attempt::Made(step) => (recorded.states.find(reference.arrived().1), Cost(step.cost)),
                _ => (Some(lost), Cost::default()),
            };
            let draws = reference.draws();
            let is_drawn = program.rules.chance.is_some() && draws.is_committed;
            let probability = is_drawn.then(|| Ratio::new(draws.weight, draws.total).into_raw());
            let name = choice.name(&reference.query.instance, &state)?;
            edges.extend(target.map(|target| (id as u32, target as u32, MoveInfo { name, cost, probability })));
        }
    }
    if edges.iter().any(|&(_, target, _)| target as usize == lost) {
        let label = "lost".to_string();
        let (is_start, is_goal, is_opponents_turn) = Default::default();
        graph.add_node(StateInfo { label, cell: None, is_start, is_goal, is_opponents_turn, is_lost: true });
    }
    for &start in &recorded.starts {
        graph[petgraph::graph::NodeIndex::from(start)].is_start = true;
    }
    for (from, to, step) in edges {
        graph.add_edge(from.into(), to.into(), step);
    }
    Ok(graph)
}

fn label(reference: &Reference, state: &State) -> String {
    let mut parts = vec![describe_state(reference.query.instance.program, state)];
    for clock in Clock::ALL {
        parts.extend(clock_label(clock, reference.model.clocks[clock as usize].period, state.clocks[clock as usize]));
    }
    parts.extend(state.trail.as_ref().map(|trail| format!("{} visited", trail.len())));
    parts.extend(state.is_opponents_turn(reference.query.rules()).then(|| "the opponent to move".to_string()));
    parts.join(", ")
}

fn clock_label(clock: Clock, period: Option<Period>, reading: i64) -> Option<String> {
    let name = clock.name();
    match period {
        Some(Period::NONE) => None,
        Some(Period { start, length: 1 }) if reading >= start => Some(format!("{name} >= {start}")),
        Some(Period { start, length }) if reading >= start => Some(format!("{name} % {length} = {}", reading % length)),
        _ => Some(format!("{name} = {reading}")),
    }
}

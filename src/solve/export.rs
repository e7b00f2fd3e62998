//! A question's state graph in petgraph's form.

use petgraph::graph::DiGraph;

use super::options::Backend;
use super::plan::{Purpose, plan};
use super::route::describe_state;
use super::solver::Solver;
use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::SpecGraph;
use crate::eval::{Attempt, Frame};
use crate::graph::Cost;
use crate::ir::Clock;
use crate::kernel::Period;
use crate::search::{Meter, Recorded};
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
}

/// An edge of [`Case::graph`](crate::Case::graph).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MoveInfo {
    /// The move, such as `right` or `pour(0)`.
    pub name: String,
    /// What the move costs.
    pub cost: Cost,
}

impl<'p> Solver<'p> {
    /// Every reachable state, with nothing pruned. Fails with `Limit::States` past `most_states`.
    pub fn export(&self, query: &Query<'p>, most_states: u64) -> Result<DiGraph<StateInfo, MoveInfo>, Stop> {
        let plan = plan(query, self.options, Purpose::Export)?;
        let budget = self.case.budget.clone();
        let (mut compiled, mut meter) = (
            SpecGraph::new(query.clone(), plan.model.clone(), self.options.backend != Backend::Reference)?,
            Meter::new(budget.clone().states(most_states.min(budget.state_limit()))),
        );
        let recorded = Recorded::whole(&mut compiled, &mut meter)
            .map_err(|stop| self.with_context(stop, &mut compiled, &meter))?;
        let (program, reference) = (self.case.program, &mut compiled.reference);
        let (mut graph, mut state, mut edges) = (DiGraph::new(), Frame::new(program).state, Vec::new());
        for id in 0..recorded.states.len() {
            budget.check()?;
            reference.layout.unpack(recorded.states.state(id), 0, &mut state);
            let clocks = Clock::ALL.into_iter().filter_map(|clock| {
                clock_label(clock, plan.model.clocks[clock as usize].period, state.clocks[clock as usize])
            });
            let trail = state.trail.as_ref().map(|trail| format!("{} visited", trail.len()));
            let label =
                [describe_state(program, &state)].into_iter().chain(clocks).chain(trail).collect::<Vec<_>>().join(", ");
            graph.add_node(StateInfo {
                label,
                cell: reference.layout.has_walker.then_some(state.pos),
                is_start: false,
                is_goal: recorded.is_goal[id],
            });
            for choice in if recorded.is_goal[id] { Default::default() } else { reference.choices(&state)? }.iter() {
                if let Attempt::Made(step) = reference.attempt(&state, choice)?
                    && let Some(target) = recorded.states.find(reference.arrived().1)
                {
                    edges.push((
                        id as u32,
                        target as u32,
                        MoveInfo { name: choice.name(program), cost: Cost(step.cost) },
                    ));
                }
            }
        }
        recorded.starts.iter().for_each(|&start| graph[petgraph::graph::NodeIndex::from(start)].is_start = true);
        for (from, to, step) in edges {
            graph.add_edge(from.into(), to.into(), step);
        }
        Ok(graph)
    }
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

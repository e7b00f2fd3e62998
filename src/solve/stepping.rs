//! Searches for those who step through a maze themselves.

use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::{Reference, SpecGraph};
use crate::eval::{Attempt, State};
use crate::graph::{Batch, Cost, Edges, Meter, Profile, StateGraph, States};
use crate::options::Options;
use crate::plan::{Purpose, plan};
use crate::search::best_route;
use crate::{execute, prune};

/// A graph with one other state as its start.
struct Resumed<'p> {
    graph: Box<SpecGraph<'p>>,
    start: Vec<u64>,
}

impl StateGraph for Resumed<'_> {
    fn profile(&self) -> Profile {
        self.graph.profile()
    }

    fn starts(&mut self, out: &mut States) -> Result<(), Stop> {
        out.push(&self.start, Cost::default());
        Ok(())
    }

    fn expand(&mut self, batch: Batch<'_>, out: &mut Edges) -> Result<(), Stop> {
        self.graph.expand(batch, out)
    }

    fn goals(&mut self, batch: Batch<'_>, out: &mut Vec<bool>) -> Result<(), Stop> {
        self.graph.goals(batch, out)
    }
}

/// The reference rules with time folded and nothing pruned.
pub fn unpruned_reference<'p>(query: &Query<'p>, options: &'p Options) -> Result<Reference<'p>, Stop> {
    Reference::new(query.clone(), plan(query, options, Purpose::Export)?.model)
}

/// The first move of a best route from `state`, and how many moves that route has.
pub fn first_move_from<'p>(
    query: &Query<'p>,
    options: &'p Options,
    state: &State,
) -> Result<Option<(String, usize)>, Stop> {
    let mut plan = plan(query, options, Purpose::Export)?;
    if plan.model.has_trail {
        plan.rules = prune::all().collect();
    }
    let graph = execute::graph(query, &plan, options)?;
    let mut start = vec![0; graph.reference.layout.words];
    let Ok(()) = graph.reference.layout.pack(state, &mut start) else { return Ok(None) };
    let mut resumed = Resumed { graph, start };
    let Some(route) =
        best_route(&mut resumed, &mut Meter::new(query.instance.budget.clone()))?.filter(|route| route.len() > 1)
    else {
        return Ok(None);
    };
    let reference = &mut resumed.graph.reference;
    for choice in reference.choices(state)?.iter() {
        if matches!(reference.attempt(state, choice)?, Attempt::Made(step) if reference.edge_cost(&step) == route.batch().cost(1))
            && reference.arrived().1 == route.state(1)
        {
            return Ok(Some((choice.name(&query.instance, state)?, route.len() - 1)));
        }
    }
    Ok(None)
}

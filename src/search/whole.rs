//! Goes through every reachable state once, numbering the states and showing their edges.

use super::BATCH;
use crate::budget::{Limit, Stop};
use crate::graph::{Batch, Cost, Edges, Meter, StateGraph, StateTable, States};

const STATES_PER_POLL: usize = 1 << 10;
/// For [`Whole::go_on`] to go to the end.
pub(super) const ALL: usize = usize::MAX;

pub struct Whole {
    pub states: StateTable,
    /// In the graph's order.
    pub starts: Vec<u32>,
    pub is_goal: Vec<bool>,
}

/// Expands states of a [`Whole`] once more. They are not counted again.
pub struct Again<'a> {
    whole: &'a mut Whole,
    graph: &'a mut dyn StateGraph,
    batch: States,
    edges: Edges,
    sources: Vec<u32>,
    targets: Vec<u32>,
    done: usize,
}

/// The edges of the next few states, in the order of their sources.
pub struct Expanded<'a> {
    pub edges: &'a Edges,
    /// The number of each state of the batch that the edges leave.
    pub sources: &'a [u32],
    pub targets: &'a [u32],
    /// How many states have been expanded, these included, and how many have been found.
    pub done: usize,
    pub found: usize,
}

impl Expanded<'_> {
    /// Each edge's source and target.
    #[inline]
    pub fn ends(&self) -> impl Iterator<Item = (u32, u32)> {
        self.edges.from.iter().zip(self.targets).map(|(&source, &target)| (self.sources[source as usize], target))
    }
}

impl Whole {
    /// No edge leaves a goal. The graph must not depend on the cost so far.
    pub fn explore(
        graph: &mut dyn StateGraph,
        meter: &mut Meter,
        mut visit: impl FnMut(Expanded, &Meter) -> Result<(), Stop>,
    ) -> Result<Self, Stop> {
        let mut whole = Whole::of_starts(graph, meter)?;
        whole.go_on(ALL, graph, meter, &mut visit)?;
        Ok(whole)
    }

    pub(super) fn of_starts(graph: &mut dyn StateGraph, meter: &Meter) -> Result<Self, Stop> {
        let (mut whole, mut starts) = (Whole::empty(graph), States::new(graph));
        graph.starts(&mut starts)?;
        whole.start_from(starts.batch(), meter)?;
        Ok(whole)
    }

    pub(super) fn empty(graph: &dyn StateGraph) -> Self {
        Whole { states: graph.profile().state_table(), starts: vec![], is_goal: vec![] }
    }

    /// These take the place of any earlier starts.
    pub(super) fn start_from(&mut self, starts: Batch, meter: &Meter) -> Result<(), Stop> {
        self.states.reserve(starts.len(), &meter.budget)?;
        self.starts.clear();
        self.states.intern_all(starts, &mut self.starts);
        Ok(())
    }

    /// How many states have been expanded. They are the first.
    pub(super) fn done(&self) -> usize {
        self.is_goal.len()
    }

    pub(super) fn waiting(&self) -> usize {
        self.states.len() - self.done()
    }

    /// Keeps only the states that wait to be expanded, and numbers them from 0.
    pub(super) fn forget_done(&mut self, meter: &Meter) -> Result<(), Stop> {
        self.states.forget_first(self.done(), &meter.budget)?;
        self.starts.clear();
        self.is_goal.clear();
        Ok(())
    }

    /// Expands the states that have not been, and all that they lead to, until `most_done` are done.
    pub(super) fn go_on(
        &mut self,
        most_done: usize,
        graph: &mut dyn StateGraph,
        meter: &mut Meter,
        visit: &mut dyn FnMut(Expanded, &Meter) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Whole { states, is_goal, .. } = self;
        let (mut batch, mut edges) = (States::new(graph), Edges::new(graph));
        let (mut sources, mut targets, mut edges_in_all) = (Vec::new(), Vec::new(), 0);
        while is_goal.len() < states.len().min(most_done) {
            let ids = is_goal.len()..states.len().min(is_goal.len() + BATCH);
            batch.clear();
            batch.append_at_no_cost(states.words_of(ids.clone()), ids.len());
            meter.visit(batch.len())?;
            graph.goals(batch.batch(), is_goal)?;
            sources.clear();
            sources.extend(ids.clone().filter(|&id| !is_goal[id]).map(|id| id as u32));
            if sources.len() < ids.len() {
                batch.retain_from(0, |index| !is_goal[ids.start + index]);
            }
            edges.clear();
            graph.expand(batch.batch(), &mut edges)?;
            edges.sort_by_source(0);
            edges_in_all += edges.to.len();
            if edges_in_all >= u32::MAX as usize {
                return Err(Stop::Limit(Limit::States));
            }
            states.reserve(edges.to.len(), &meter.budget)?;
            targets.clear();
            states.intern_all(edges.targets(), &mut targets);
            let (done, found) = (ids.end, states.len());
            visit(Expanded { edges: &edges, sources: &sources, targets: &targets, done, found }, meter)?;
        }
        Ok(())
    }

    pub fn again<'a>(&'a mut self, graph: &'a mut dyn StateGraph) -> Again<'a> {
        let (batch, edges) = (States::new(graph), Edges::new(graph));
        Again { whole: self, graph, batch, edges, sources: vec![], targets: vec![], done: 0 }
    }

    pub fn goals(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.is_goal).filter_map(|(state, &is_goal)| is_goal.then_some(state))
    }
}

impl Again<'_> {
    pub fn expand(&mut self, ids: &[u32], meter: &mut Meter) -> Result<Expanded<'_>, Stop> {
        let Again { whole: Whole { states, is_goal, .. }, graph, batch, edges, sources, targets, done } = self;
        if (*done + ids.len()) / STATES_PER_POLL > *done / STATES_PER_POLL {
            meter.poll()?;
        }
        *done += ids.len();
        sources.clear();
        sources.extend(ids.iter().filter(|&&id| !is_goal[id as usize]));
        batch.clear();
        sources.iter().for_each(|&id| batch.push(states.state(id as usize), Cost::default()));
        edges.clear();
        graph.expand(batch.batch(), edges)?;
        edges.sort_by_source(0);
        targets.clear();
        states.intern_all(edges.targets(), targets);
        Ok(Expanded { edges, sources, targets, done: *done, found: states.len() })
    }
}

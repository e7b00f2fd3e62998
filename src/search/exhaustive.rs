//! Makes any engine show every reachable state, by hiding the goals from it.

use super::Visit;
use crate::budget::Stop;
use crate::graph::{Batch, Edges, Meter, Profile, StateGraph, States, Visited};

/// A graph with no goals, in which the real goals are dead ends. It shows `visit` each state that an engine tests.
pub struct Exhaustive<'a, G> {
    graph: &'a mut G,
    visit: &'a mut Visit<'a, G>,
    marks: Vec<bool>,
}

impl<'a, G: StateGraph> Exhaustive<'a, G> {
    pub fn new(graph: &'a mut G, visit: &'a mut Visit<'a, G>) -> Self {
        Exhaustive { graph, visit, marks: vec![] }
    }

    /// Calls `expand` on the states of `batch` that are no goals.
    fn expand_with(
        &mut self,
        batch: Batch,
        out: &mut Edges,
        expand: &mut dyn FnMut(&mut G, Batch, &mut Edges) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.marks.clear();
        self.graph.goals(batch, &mut self.marks)?;
        if !self.marks.contains(&true) {
            return expand(self.graph, batch, out);
        }
        let mut others = batch.alike();
        let sources = others.pick_marked(batch, &self.marks, false);
        let first = out.to.len();
        expand(self.graph, others.batch(), out)?;
        for source in &mut out.from[first..out.to.len()] {
            *source = sources.get(*source as usize).copied().unwrap_or_default();
        }
        Ok(())
    }
}

impl<G: StateGraph> StateGraph for Exhaustive<'_, G> {
    fn profile(&self) -> Profile {
        self.graph.profile()
    }

    fn starts(&mut self, out: &mut States) -> Result<(), Stop> {
        self.graph.starts(out)
    }

    fn expand(&mut self, batch: Batch<'_>, out: &mut Edges) -> Result<(), Stop> {
        self.expand_with(batch, out, &mut |graph, batch, out| graph.expand(batch, out))
    }

    fn expand_unseen(
        &mut self,
        batch: Batch<'_>,
        visited: &mut Visited,
        out: &mut Edges,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        self.expand_with(batch, out, &mut |graph, batch, out| graph.expand_unseen(batch, visited, out, meter))
    }

    fn goals(&mut self, batch: Batch<'_>, out: &mut Vec<bool>) -> Result<(), Stop> {
        self.marks.clear();
        self.graph.goals(batch, &mut self.marks)?;
        out.resize(out.len() + batch.len(), false);
        (self.visit)(self.graph, batch, &self.marks)
    }
}

//! Parent links, from which an engine rebuilds its route.

use super::{Cost, StateGraph, States};

const NO_PARENT: u32 = u32::MAX;

/// The states that a search has reached, numbered as they are added, each with the one that it came from.
#[derive(Clone, Debug)]
pub struct Links {
    states: States,
    parents: Vec<u32>,
}

impl Links {
    /// No states yet.
    pub fn new(graph: &dyn StateGraph) -> Self {
        Links { states: States::new(graph), parents: vec![] }
    }

    /// Adds a state, and returns its number. A start has no parent.
    pub fn add(&mut self, state: &[u64], cost: Cost, parent: Option<usize>) -> usize {
        self.states.push(state, cost);
        self.parents.push(parent.map_or(NO_PARENT, |parent| parent as u32));
        self.parents.len() - 1
    }

    /// The states from a start to the state with this number.
    ///
    /// # Panics
    /// If no state has that number.
    pub fn route_to(&self, number: usize) -> States {
        let parent = |&state: &u32| Some(self.parents[state as usize]).filter(|&parent| parent != NO_PARENT);
        let mut numbers: Vec<u32> = std::iter::successors(Some(number as u32), parent).collect();
        numbers.reverse();
        let mut route = self.states.batch().alike();
        route.pick(self.states.batch(), &numbers);
        route
    }
}

//! A route as a search hands it over. It may have millions of steps, so each takes little memory and no allocation.

use triomphe::Arc;

use crate::eval::State;
use crate::graph::Cost;
use crate::ir::Clock;
use crate::value::{Cell, Value};

/// The start, and then each move with the state that it leads to. The states have no trails.
pub struct Trace {
    names: Vec<Arc<String>>,
    places: Vec<(Cell, [i64; 3])>,
    /// Those of each state in turn.
    variables: Vec<Value>,
    /// The cost so far, at each step where it is more than the reading of its clock.
    later_costs: Vec<(usize, Cost)>,
}

impl Trace {
    pub fn new(start: &State, length: usize) -> Self {
        let (names, places) = (Vec::with_capacity(length), Vec::with_capacity(length));
        let mut trace = Trace { names, places, variables: vec![], later_costs: vec![] };
        trace.push(Arc::new("start".to_string()), start, Cost::default());
        trace
    }

    /// `cost` is that of the route so far.
    #[inline(always)]
    pub fn push(&mut self, name: Arc<String>, state: &State, cost: Cost) {
        if cost != Cost::from(state.clocks[Clock::Cost as usize]) {
            self.later_costs.push((self.len(), cost));
        }
        self.names.push(name);
        self.places.push((state.pos, state.clocks));
        self.variables.extend_from_slice(&state.variables);
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn names(&self) -> &[Arc<String>] {
        &self.names
    }

    pub fn cost(&self, step: usize) -> Cost {
        match self.later_costs.binary_search_by_key(&step, |&(step, _)| step) {
            Ok(place) => self.later_costs[place].1,
            Err(_) => self.places[step].1[Clock::Cost as usize].into(),
        }
    }

    /// Puts the state after a step into `state`.
    pub fn load(&self, step: usize, state: &mut State) {
        let count = self.variables.len() / self.len();
        (state.pos, state.clocks) = self.places[step];
        self.variables[step * count..][..count].clone_into(&mut state.variables);
        state.trail = None;
    }
}

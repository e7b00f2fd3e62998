//! Finds values for a component that are proved to be bounds.
//!
//! Let B give each node the value of its best action, from the others' values. B keeps order and has one fixed point. So
//! values that B lowers everywhere lie above the true ones, and values that it raises lie below, however they were found.
//! They are found by solving the equations with a slight tilt: by sweeps, or where those are slow by policy iteration.

use super::component::{Action, Component};
use super::elimination::{self, Equation};
use super::number::{Margin, Number};
use crate::budget::Stop;
use crate::graph::Meter;

const FIRST_SWEEPS: usize = 8;
/// If the best actions stay the same for so many rounds and still prove nothing, the numbers are too short.
const MOST_IDLE_ROUNDS: usize = 3;
/// Likewise if rounding keeps them changing.
const MOST_ROUNDS_FOR_EACH_NODE: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Lower,
    Upper,
}

struct Settling<'a, N> {
    component: &'a Component<N>,
    side: Side,
    values: &'a mut Vec<N>,
    /// It outweighs the rounding in B.
    rounding: Margin<N>,
    tilt: Margin<N>,
    /// Values that B changes by more are bounds, but needlessly loose ones.
    looseness: Margin<N>,
}

/// Turns `values`, which are a first guess, into bounds. Returns false if the numbers are too short for that.
pub fn settle<N: Number>(
    component: &Component<N>,
    side: Side,
    most_outcomes: usize,
    values: &mut Vec<N>,
    meter: &mut Meter,
) -> Result<bool, Stop> {
    let [rounding, tilt, looseness] = [1, 3, 6].map(|times| Margin::new(most_outcomes, times, component.bits));
    let mut settling = Settling { component, side, values, rounding, tilt, looseness };
    // Which method is the quicker cannot be told, so they take turns, each given about as much work as the other.
    let mut sweeps = FIRST_SWEEPS;
    loop {
        for sweep in 1..=sweeps {
            settling.sweep();
            if sweep.is_multiple_of(FIRST_SWEEPS) || component.size() > 1 << 16 {
                meter.poll()?;
                if settling.is_settled() {
                    return Ok(true);
                }
            }
        }
        if let Some(is_settled) = settling.improve_policy(4 * sweeps * component.size(), meter)? {
            return Ok(is_settled);
        }
        sweeps *= 2;
    }
}

impl<N: Number> Settling<'_, N> {
    #[inline]
    fn value_of(&self, action: &Action<N>) -> N {
        let add = |sum: N, (node, probability): &(u32, N)| sum.plus(&probability.times(&self.values[*node as usize]));
        self.component.links(action).iter().fold(action.exits.gain[self.side as usize].clone(), add)
    }

    /// The place of a node's best action, and its value.
    #[inline]
    fn best(&self, node: usize) -> (usize, N) {
        let each = self.component.actions[node].iter().map(|action| self.value_of(action)).enumerate();
        let better = |best: (usize, N), next: (usize, N)| {
            if self.component.objective.prefers(&next.1, &best.1) { next } else { best }
        };
        each.reduce(better).unwrap_or_default()
    }

    /// From the last node to the first, since values spread from the goals.
    fn sweep(&mut self) {
        for node in (0..self.component.len()).rev() {
            let (_, best) = self.best(node);
            self.values[node] = match self.side {
                Side::Lower => best.over(&self.tilt.factor),
                Side::Upper => best.times(&self.tilt.factor),
            };
        }
    }

    /// The proof.
    fn is_settled(&self) -> bool {
        self.values.iter().enumerate().all(|(node, value)| {
            let (_, best) = self.best(node);
            let (small, large) = if self.side == Side::Lower { (value, &best) } else { (&best, value) };
            small.times(&self.rounding.factor) <= *large && *large <= small.times(&self.looseness.factor)
        })
    }

    /// Whether that settles the values; `None` if it takes more than so much work.
    fn improve_policy(&mut self, mut work: usize, meter: &mut Meter) -> Result<Option<bool>, Stop> {
        let mut policy: Vec<usize> = (0..self.component.len()).map(|node| self.best(node).0).collect();
        let mut idle_rounds = 0;
        for _ in 0..MOST_ROUNDS_FOR_EACH_NODE * (self.component.len() + MOST_IDLE_ROUNDS) {
            let equations = policy.iter().enumerate().map(|(node, &action)| self.equation(node, action));
            work = work.saturating_sub(self.component.size());
            let Some(values) = elimination::solve(equations, &mut work, meter)? else { return Ok(None) };
            *self.values = values;
            if self.is_settled() {
                return Ok(Some(true));
            }
            idle_rounds = if self.switch_actions(&mut policy) { 0 } else { idle_rounds + 1 };
            if idle_rounds == MOST_IDLE_ROUNDS {
                break;
            }
        }
        Ok(Some(false))
    }

    /// The tilt is a slight chance of stopping, which also gives a policy that never leaves a finite value. For an upper
    /// bound, twice what that takes is given back.
    fn equation(&self, node: usize, action: usize) -> Equation<'_, N> {
        let (action, tilt) = (&self.component.actions[node][action], &self.tilt.excess);
        let mut gain = action.exits.gain[self.side as usize].clone();
        if self.side == Side::Upper {
            gain = gain.plus(&tilt.plus(tilt).times(&self.values[node]));
        }
        Equation { links: self.component.links(action), leaving: action.exits.probability.plus(tilt), gain }
    }

    /// Returns whether any node had an action that is better by more than rounding.
    fn switch_actions(&self, policy: &mut [usize]) -> bool {
        let mut has_switched = false;
        for (node, action) in policy.iter_mut().enumerate() {
            let ((best, new), old) = (self.best(node), self.value_of(&self.component.actions[node][*action]));
            let (small, large) = if new < old { (new, old) } else { (old, new) };
            if small.times(&self.rounding.factor) < large {
                (*action, has_switched) = (best, true);
            }
        }
        has_switched
    }
}

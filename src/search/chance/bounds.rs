//! A lower and an upper bound on the value of each open state.

use num_traits::float::FloatCore;

use super::arena::{Arena, LOST};
use super::component::Component;
use super::number::{Margin, Number};
use super::parts::each_component;
use super::settle::{Side, settle};
use super::{Class, Objective};
use crate::budget::Stop;
use crate::graph::Meter;

/// The lower and then the upper.
pub type Bounds<N> = [N; 2];

pub struct Problem<'a, N> {
    pub arena: &'a Arena,
    pub objective: Objective,
    classes: &'a [Class],
    /// About each state's value, if shorter numbers have given that.
    guesses: &'a [f64],
    pub bits: u64,
    /// For each kind of outcome: its probability, and that times its cost.
    shares: Vec<(N, N)>,
    /// It outweighs the rounding in any one move.
    margin: Margin<N>,
    most_outcomes: usize,
}

/// What a move's outcomes outside some states come to.
#[derive(Clone, Default)]
pub struct Exits<N> {
    pub probability: N,
    /// With the mean cost of the whole move.
    pub gain: Bounds<N>,
}

enum Halt {
    TooCoarse,
    Stopped(Stop),
}

impl<'a, N: Number> Problem<'a, N> {
    pub fn new(arena: &'a Arena, objective: Objective, classes: &'a [Class], guesses: &'a [f64], bits: u64) -> Self {
        let whole = |count: i64| N::new(count as u64, 0, bits);
        let shares = arena.terms.iter().map(|terms| {
            let probability = whole(terms.weight).over(&whole(terms.total));
            let cost = if objective == Objective::MeanCost { terms.cost } else { 0 };
            (probability.clone(), probability.times(&whole(cost)))
        });
        let most_outcomes = (0..arena.owners.len()).map(|step| arena.outcomes(step).len()).max().unwrap_or(0);
        let margin = Margin::new(most_outcomes, 1, bits);
        Problem { arena, objective, classes, guesses, bits, shares: shares.collect(), margin, most_outcomes }
    }

    fn class(&self, target: u32) -> Class {
        if target == LOST { Class::Hopeless } else { self.classes[target as usize] }
    }

    /// The moves of a state that are worth a thought: a mean cost allows no risk.
    pub fn moves(&self, state: u32) -> impl Iterator<Item = usize> {
        let targets = |step: usize| self.arena.targets[self.arena.outcomes(step)].iter();
        self.arena.moves(state).filter(move |&step| {
            self.objective == Objective::Probability || targets(step).all(|&to| self.class(to) != Class::Hopeless)
        })
    }

    pub fn is_free(&self, step: usize) -> bool {
        self.arena.outcomes(step).all(|outcome| self.shares[self.arena.kind(outcome)].1.is_nothing())
    }

    /// Sums up a move's outcomes, but for those that `stays` takes: it is given each one's target and probability.
    #[inline]
    pub fn exits(&self, step: usize, bounds: &[Bounds<N>], mut stays: impl FnMut(u32, &N) -> bool) -> Exits<N> {
        let mut exits = Exits::<N>::default();
        for outcome in self.arena.outcomes(step) {
            let (target, (probability, cost)) = (self.arena.targets[outcome], &self.shares[self.arena.kind(outcome)]);
            if self.objective == Objective::MeanCost {
                exits.gain.iter_mut().for_each(|gain| *gain = gain.plus(cost));
            }
            if target != LOST && stays(target, probability) {
                continue;
            }
            exits.probability = exits.probability.plus(probability);
            for (gain, bound) in exits.gain.iter_mut().zip(bounds.get(target as usize).into_iter().flatten()) {
                *gain = gain.plus(&probability.times(bound));
            }
        }
        exits
    }

    /// For every state. `None` if these numbers are too short to prove any.
    pub fn bounds(&self, meter: &mut Meter) -> Result<Option<Vec<Bounds<N>>>, Stop> {
        meter.budget.reserve(self.arena.len() * 2 * (size_of::<N>() + self.bits as usize / 8))?;
        let ideal = N::new((self.objective == Objective::Probability).into(), 0, self.bits);
        let known =
            |&class: &Class| if class == Class::Ideal { [ideal.clone(), ideal.clone()] } else { Default::default() };
        let mut bounds: Vec<Bounds<N>> = self.classes.iter().map(known).collect();
        let is_open = |&state: &u32| self.class(state) == Class::Open;
        let successors = |state: u32| {
            let outcomes = self.arena.outcomes_of_all(self.arena.moves(state));
            self.arena.targets[outcomes].iter().copied().filter(is_open)
        };
        // Later states mostly lie nearer the goals, so from the last backwards the search seldom has to go deep.
        let roots = (0..self.arena.len() as u32).rev().filter(is_open);
        let mut done = 0usize;
        let solved = each_component(self.arena.len(), roots, successors, |states| {
            done += 1;
            if done.is_multiple_of(1 << 10) {
                meter.poll().map_err(Halt::Stopped)?;
            }
            match *states {
                [state] => bounds[state as usize] = self.alone(state, &bounds),
                _ => self.together(states, &mut bounds, meter)?,
            }
            let are_ordinary = states.iter().flat_map(|&state| &bounds[state as usize]).all(N::is_ordinary);
            if are_ordinary { Ok(()) } else { Err(Halt::TooCoarse) }
        });
        match solved {
            Ok(()) => Ok(Some(bounds)),
            Err(Halt::TooCoarse) => Ok(None),
            Err(Halt::Stopped(stop)) => Err(stop),
        }
    }

    /// For a state that no other leads back to. A move that may stay there is as good as made again until it does not.
    fn alone(&self, state: u32, bounds: &[Bounds<N>]) -> Bounds<N> {
        let mut best: [Option<N>; 2] = [None, None];
        for step in self.moves(state) {
            let exits = self.exits(step, bounds, |target, _| target == state);
            for (best, gain) in best.iter_mut().zip(&exits.gain).filter(|_| !exits.probability.is_nothing()) {
                let value = gain.over(&exits.probability);
                if best.as_ref().is_none_or(|best| self.objective.prefers(&value, best)) {
                    *best = Some(value);
                }
            }
        }
        let [lower, upper] = best.map(Option::unwrap_or_default);
        [lower.over(&self.margin.factor), upper.times(&self.margin.factor)]
    }

    fn together(&self, states: &mut [u32], bounds: &mut [Bounds<N>], meter: &mut Meter) -> Result<(), Halt> {
        // In the order of their finding, neighbours stand close, which keeps an elimination sparse.
        states.sort_unstable();
        let component = Component::new(self, states, bounds, meter).map_err(Halt::Stopped)?;
        let mut values = vec![N::default(); component.len()];
        for (&state, &node) in states.iter().zip(&component.nodes).filter(|_| !self.guesses.is_empty()) {
            let (mantissa, exponent, _) = FloatCore::integer_decode(self.guesses[state as usize]);
            values[node as usize] = N::new(mantissa, exponent.into(), self.bits);
        }
        for side in [Side::Upper, Side::Lower] {
            if !settle(&component, side, self.most_outcomes, &mut values, meter).map_err(Halt::Stopped)? {
                return Err(Halt::TooCoarse);
            }
            for (&state, &node) in states.iter().zip(&component.nodes) {
                bounds[state as usize][side as usize] = values[node as usize].clone();
            }
        }
        Ok(())
    }
}

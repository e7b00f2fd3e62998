//! The best way to play against chance, with a proved bound on each value.
//!
//! The states whose values are known exactly are found from the graph alone. The rest are bounded from above and below,
//! one strongly connected component at a time. If the bounds end too far apart, that is done again with longer numbers.

mod arena;
mod bounds;
mod certain;
mod component;
mod elimination;
mod fraction;
mod long_numbers;
mod number;
mod parts;
mod settle;

use num_rational::BigRational;
use num_traits::{One, Zero};

use super::Whole;
use crate::budget::Stop;
use crate::graph::{Meter, StateGraph};
use arena::{Arena, LOST};
use bounds::Problem;
use certain::Backwards;
use long_numbers::{Double, Wide};
use number::Number;

/// An answer's bounds may differ by one part in so many.
const PARTS: i64 = 1_000_000_000;
const FIRST_WIDE_BITS: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objective {
    /// The greatest probability of reaching a goal.
    Probability,
    /// The least mean cost, among the ways that reach one for certain.
    MeanCost,
}

impl Objective {
    fn prefers<T: PartialOrd>(self, a: &T, b: &T) -> bool {
        if self == Objective::Probability { a > b } else { a < b }
    }
}

/// What the graph alone says of a state's value.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// The probability is 0, or there is no mean cost.
    Hopeless,
    /// The probability is 1, or the mean cost 0.
    Ideal,
    Open,
}

pub struct Chances {
    pub whole: Whole,
    arena: Arena,
    pub objective: Objective,
    classes: Vec<Class>,
    /// About each open state's value.
    values: Vec<f64>,
    /// The value at the best start; `None` if there is no mean cost.
    pub answer: Option<BigRational>,
}

impl Chances {
    pub fn solve(graph: &mut dyn StateGraph, objective: Objective, meter: &mut Meter) -> Result<Self, Stop> {
        let (arena, whole) = Arena::record(graph, meter)?;
        let classes = classify(&arena, objective, meter)?;
        let mut chances = Chances { whole, arena, objective, classes, values: vec![], answer: None };
        let mut is_bounded = chances.bound::<f64>(f64::MANTISSA_DIGITS.into(), meter)?
            || chances.bound::<Double>(Double::BITS, meter)?;
        let mut bits = FIRST_WIDE_BITS;
        while !is_bounded {
            is_bounded = chances.bound::<Wide>(bits, meter)?;
            bits *= 2;
        }
        Ok(chances)
    }

    /// Returns whether numbers of so many bits bring the bounds close enough.
    fn bound<N: Number>(&mut self, bits: u64, meter: &mut Meter) -> Result<bool, Stop> {
        let problem = Problem::<N>::new(&self.arena, self.objective, &self.classes, &self.values, bits);
        let Some(bounds) = problem.bounds(meter)? else { return Ok(false) };
        self.values = bounds.iter().map(|[lower, _]| lower.to_f64()).collect();
        let classes = &self.classes;
        let starts = |class| self.whole.starts.iter().filter(move |&&start| classes[start as usize] == class);
        let is_probability = self.objective == Objective::Probability;
        let best = |side: usize| {
            let each = starts(Class::Open).map(|&start| bounds[start as usize][side].to_fraction());
            if is_probability { each.max() } else { each.min() }
        };
        self.answer = match (best(0), best(1)) {
            _ if starts(Class::Ideal).next().is_some() => {
                Some(BigRational::from_integer(u8::from(is_probability).into()))
            }
            (Some(lower), Some(mut upper)) => {
                if (&upper - &lower) * BigRational::from_integer(PARTS.into()) > lower {
                    return Ok(false);
                }
                // An open state's probability is known to be less than 1.
                if is_probability && upper >= BigRational::one() {
                    upper = (&lower + BigRational::one()) / BigRational::from_integer(2.into());
                }
                Some(fraction::simplest_between(lower, upper))
            }
            _ => is_probability.then(BigRational::zero),
        };
        Ok(true)
    }

    /// About a state's value; `None` if it has no mean cost.
    pub fn value(&self, state: u32) -> Option<f64> {
        match (self.classes.get(state as usize), self.objective) {
            (Some(Class::Open), _) => Some(self.values[state as usize]),
            (Some(Class::Ideal), Objective::Probability) => Some(1.0),
            (Some(Class::Ideal), Objective::MeanCost) | (_, Objective::Probability) => Some(0.0),
            (_, Objective::MeanCost) => None,
        }
    }

    /// For each state that has hope, the place of a best move among its possible ones.
    ///
    /// A move may keep the value and lead nowhere, so they are picked backwards from the goals.
    pub fn best_moves(&self, meter: &mut Meter) -> Result<Vec<Option<u32>>, Stop> {
        let backwards = Backwards::new(&self.arena);
        let is_best = |step: usize| {
            let state = self.arena.owners[step];
            let Some((own, by_move)) = self.value(state).zip(self.value_by(step)) else { return false };
            let keeps_the_ideal = || {
                let mut targets = self.arena.targets[self.arena.outcomes(step)].iter();
                targets.all(|&target| target != LOST && self.classes[target as usize] == Class::Ideal)
            };
            let is_as_good = (by_move - own).abs() <= own * 2.0 / PARTS as f64;
            is_as_good && (self.classes[state as usize] != Class::Ideal || keeps_the_ideal())
        };
        let leads = backwards.leads(is_best, meter)?;
        let place = |(state, lead): (u32, Option<u32>)| Some(lead? - self.arena.moves(state).start as u32);
        Ok((0..).zip(leads).map(place).collect())
    }

    fn value_by(&self, step: usize) -> Option<f64> {
        let share = |outcome: usize| {
            let terms = self.arena.terms[self.arena.kind(outcome)];
            let cost = if self.objective == Objective::MeanCost { terms.cost as f64 } else { 0.0 };
            Some((cost + self.value(self.arena.targets[outcome])?) * terms.weight as f64 / terms.total as f64)
        };
        self.arena.outcomes(step).map(share).sum()
    }
}

fn classify(arena: &Arena, objective: Objective, meter: &mut Meter) -> Result<Vec<Class>, Stop> {
    let backwards = Backwards::new(arena);
    let is_free = |step: usize| arena.outcomes(step).all(|outcome| arena.terms[arena.kind(outcome)].cost == 0);
    let certain = backwards.certain(|_| true, meter)?;
    let (has_hope, is_ideal) = match objective {
        Objective::Probability => (backwards.possible(|_| true, meter)?, certain),
        Objective::MeanCost => (certain, backwards.certain(is_free, meter)?),
    };
    let class = |(has_hope, is_ideal)| match (has_hope, is_ideal) {
        (_, true) => Class::Ideal,
        (true, _) => Class::Open,
        _ => Class::Hopeless,
    };
    Ok(has_hope.into_iter().zip(is_ideal).map(class).collect())
}

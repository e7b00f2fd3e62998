//! Counts routes and finds the longest, in a graph that has no cycle. It keeps a value for each state, and no edge.

use num_bigint::BigUint;

use super::whole::Expanded;
use super::{BATCH, Recorded, Whole};
use crate::budget::Stop;
use crate::graph::{Meter, StateGraph};

/// What the routes to a state come to. The default stands for no route.
pub trait Tally: Clone + Default {
    /// What all the values of one sweep share.
    type Setting: Copy;

    /// Of the route that has no move.
    fn of_start() -> Self;

    /// Takes in the routes of `source`, each with one more edge of this cost.
    fn add(&mut self, source: &Self, cost: i64, setting: Self::Setting);
}

/// The number of routes. It stays at the greatest number once it is there.
#[derive(Clone, Default)]
pub struct Count(pub u128);

#[derive(Clone, Default)]
pub struct LargeCount(pub BigUint);

/// Leaves the same remainder as the number of routes. A multiple of the modulus is kept as the modulus.
#[derive(Clone, Default)]
pub struct Remainder(pub u64);

/// The greatest cost of a route, which saturates. It is negative if there is none.
#[derive(Clone)]
pub struct Greatest(pub i64);

impl Tally for Count {
    type Setting = ();

    fn of_start() -> Self {
        Count(1)
    }

    #[inline]
    fn add(&mut self, source: &Self, _: i64, (): ()) {
        self.0 = self.0.saturating_add(source.0);
    }
}

impl Tally for LargeCount {
    type Setting = ();

    fn of_start() -> Self {
        LargeCount(1u8.into())
    }

    fn add(&mut self, source: &Self, _: i64, (): ()) {
        self.0 += &source.0;
    }
}

impl Tally for Remainder {
    /// The modulus, which is below 2⁶³.
    type Setting = u64;

    fn of_start() -> Self {
        Remainder(1)
    }

    #[inline]
    fn add(&mut self, source: &Self, _: i64, modulus: u64) {
        let sum = self.0 + source.0;
        self.0 = std::hint::select_unpredictable(sum > modulus, sum.wrapping_sub(modulus), sum);
    }
}

impl Default for Greatest {
    fn default() -> Self {
        Greatest(i64::MIN)
    }
}

impl Tally for Greatest {
    type Setting = ();

    fn of_start() -> Self {
        Greatest(0)
    }

    #[inline]
    fn add(&mut self, source: &Self, cost: i64, (): ()) {
        self.0 = self.0.max(source.0.saturating_add(cost));
    }
}

/// Every reachable state, numbered.
pub struct Swept {
    whole: Whole,
    /// For each state, how many edges lead to it.
    edges_into: Vec<u32>,
}

/// A value for each state.
struct Values<T: Tally> {
    each: Vec<T>,
    setting: T::Setting,
    uniform_cost: Option<i64>,
}

impl<T: Tally> Values<T> {
    fn new(graph: &dyn StateGraph, setting: T::Setting) -> Self {
        Values { each: vec![], setting, uniform_cost: graph.profile().uniform_cost }
    }

    /// Makes room for the states that have been found. The starts are among the first.
    fn cover(&mut self, states: usize, starts: &[u32]) {
        let is_first = self.each.is_empty();
        self.each.resize(states, T::default());
        for &start in starts.iter().take_while(|_| is_first) {
            self.each[start as usize].add(&T::of_start(), 0, self.setting);
        }
    }

    /// Passes the values of some states on along their edges, and forgets them. They must be whole.
    #[inline]
    fn pass_on(&mut self, expanded: &Expanded) {
        let (targets, mut first) = (expanded.edges.targets(), 0);
        for run in expanded.edges.from[..targets.len()].chunk_by(|a, b| a == b) {
            let source = std::mem::take(&mut self.each[expanded.sources[run[0] as usize] as usize]);
            for edge in first..first + run.len() {
                let cost = self.uniform_cost.unwrap_or_else(|| targets.spent(edge));
                self.each[expanded.targets[edge] as usize].add(&source, cost, self.setting);
            }
            first += run.len();
        }
    }

    fn at_goals(&self, whole: &Whole) -> T {
        let mut total = T::default();
        whole.goals().for_each(|goal| total.add(&self.each[goal as usize], 0, self.setting));
        total
    }
}

impl Swept {
    /// With what all routes come to; `None` if there is a cycle. The graph must not depend on the cost so far, and a
    /// cost must be one number if `T` reads it.
    ///
    /// Where all routes to a state are equally long, the states are found in an order in which one pass will do.
    pub fn explore<T: Tally>(
        graph: &mut dyn StateGraph,
        setting: T::Setting,
        meter: &mut Meter,
    ) -> Result<(Self, Option<T>), Stop> {
        let (mut values, mut edges_into) = (Some(Values::<T>::new(graph, setting)), Vec::new());
        let whole = Whole::explore(graph, meter, |expanded, _| {
            edges_into.resize(expanded.found, 0);
            expanded.targets.iter().for_each(|&target| edges_into[target as usize] += 1);
            values.take_if(|_| !expanded.ends().fold(true, |all, (source, target)| all & (source < target)));
            if let Some(values) = &mut values {
                values.cover(expanded.found, expanded.starts);
                values.pass_on(&expanded);
            }
            Ok(())
        })?;
        let mut swept = Swept { whole, edges_into };
        let total = match values {
            Some(values) => Some(values.at_goals(&swept.whole)),
            None => swept.in_topological_order(graph, setting, meter)?,
        };
        Ok((swept, total))
    }

    /// Expands each state again, once all that lead to it have been. `None` if there is a cycle.
    pub fn in_topological_order<T: Tally>(
        &mut self,
        graph: &mut dyn StateGraph,
        setting: T::Setting,
        meter: &mut Meter,
    ) -> Result<Option<T>, Stop> {
        let states = self.whole.states.len();
        meter.budget.reserve(states * (size_of::<T>() + 2 * size_of::<u32>()))?;
        let (mut values, mut awaited) = (Values::<T>::new(graph, setting), self.edges_into.clone());
        values.cover(states, &self.whole.starts);
        let mut ready: Vec<u32> = (0..states as u32).filter(|&state| awaited[state as usize] == 0).collect();
        let (mut again, mut done) = (self.whole.again(graph), 0);
        while done < ready.len() {
            let next = &ready[done..ready.len().min(done + BATCH)];
            done += next.len();
            let expanded = again.expand(next, meter)?;
            values.pass_on(&expanded);
            for &target in expanded.targets {
                awaited[target as usize] -= 1;
                if awaited[target as usize] == 0 {
                    ready.push(target);
                }
            }
        }
        Ok((done == states).then(|| values.at_goals(&self.whole)))
    }

    /// With its edges, which tell whether a cycle matters.
    pub fn record(self, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Recorded, Stop> {
        Recorded::of(self.whole, graph, meter)
    }
}

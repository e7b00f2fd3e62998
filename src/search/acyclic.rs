//! Counts routes and finds the longest, in a graph that has no cycle. It keeps a value for each state, and no edge.

use super::landmarks::Landmarks;
use super::tally::Tally;
use super::whole::{ALL, Expanded};
use super::{BATCH, Whole};
use crate::budget::Stop;
use crate::graph::{Meter, StateGraph};

/// Up to here one flat table for all the states is quicker than a hashed one for a few at a time.
const MOST_FLAT_BITS: u32 = if cfg!(test) { 6 } else { 20 };
/// States are forgotten at least so many at a time.
const LEAST_FORGOTTEN: usize = if cfg!(test) { 2 } else { 1 << 14 };

pub enum Swept<T> {
    /// What all routes come to.
    Total(T),
    /// Every reachable state. Their edges will tell whether the cycle matters.
    Cyclic(Whole),
}

impl<T> Swept<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Swept<U> {
        match self {
            Swept::Total(total) => Swept::Total(convert(total)),
            Swept::Cyclic(whole) => Swept::Cyclic(whole),
        }
    }
}

pub fn fits_a_flat_table(graph: &dyn StateGraph) -> bool {
    graph.profile().density.key_bits.is_some_and(|bits| bits <= MOST_FLAT_BITS)
}

/// The graph must not depend on the cost so far, and a cost must be one number if `T` reads it.
///
/// Where all routes to a state are equally long, the states are found in an order in which one pass will do, and
/// those that are done need not be kept.
pub fn sweep<T: Tally>(graph: &mut dyn StateGraph, setting: T::Setting, meter: &mut Meter) -> Result<Swept<T>, Stop> {
    let counted = meter.states();
    let mut pass = Pass::<T>::new(graph, setting, meter)?;
    if !fits_a_flat_table(graph) {
        let mut landmarks = Landmarks::new(graph);
        if let Some(total) = pass.go_on_forgetting(&mut landmarks, graph, meter)? {
            return Ok(Swept::Total(total));
        }
        if !landmarks.is_empty() {
            meter.rewind(counted);
            pass = Pass::new(graph, setting, meter)?;
        }
    }
    pass.go_on(ALL, graph, meter)?;
    match &pass.values {
        Some(values) => Ok(Swept::Total(values.at_goals(&pass.whole))),
        None => pass.in_topological_order(graph, setting, meter),
    }
}

/// A value for each state.
struct Values<T: Tally> {
    each: Vec<T>,
    setting: T::Setting,
    uniform_cost: Option<i64>,
}

impl<T: Tally> Values<T> {
    fn at_starts(whole: &Whole, graph: &dyn StateGraph, setting: T::Setting) -> Self {
        let mut each = vec![T::default(); whole.states.len()];
        whole.starts.iter().for_each(|&start| each[start as usize].add(&T::of_start(), 0, setting));
        Values { each, setting, uniform_cost: graph.profile().uniform_cost }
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

    /// Of the goals among the states that are done.
    fn at_goals(&self, whole: &Whole) -> T {
        let mut total = T::default();
        whole.goals().for_each(|goal| total.add(&self.each[goal as usize], 0, self.setting));
        total
    }
}

/// Goes through the states in the order in which they are found.
struct Pass<T: Tally> {
    whole: Whole,
    /// For each state, how many edges lead to it.
    edges_into: Vec<u32>,
    /// `None` once an edge has led back to a state that may be done.
    values: Option<Values<T>>,
}

impl<T: Tally> Pass<T> {
    fn new(graph: &mut dyn StateGraph, setting: T::Setting, meter: &Meter) -> Result<Self, Stop> {
        let whole = Whole::of_starts(graph, meter)?;
        let values = Values::at_starts(&whole, graph, setting);
        Ok(Pass { whole, edges_into: vec![], values: Some(values) })
    }

    fn go_on(&mut self, most_done: usize, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<(), Stop> {
        let Pass { whole, edges_into, values } = self;
        whole.go_on(most_done, graph, meter, &mut |expanded, _| {
            edges_into.resize(expanded.found, 0);
            expanded.targets.iter().for_each(|&target| edges_into[target as usize] += 1);
            values.take_if(|_| !expanded.ends().fold(true, |all, (source, target)| all & (source < target)));
            if let Some(values) = values {
                values.each.resize(expanded.found, T::default());
                values.pass_on(&expanded);
            }
            Ok(())
        })
    }

    /// A forgotten state that is found again passes for a new one, with only its new routes, so the total is right
    /// in any case. But the work is done twice, or for ever, so it gives up with `None` when it notices.
    fn go_on_forgetting(
        &mut self,
        landmarks: &mut Landmarks,
        graph: &mut dyn StateGraph,
        meter: &mut Meter,
    ) -> Result<Option<T>, Stop> {
        let mut total = T::default();
        loop {
            // The states that wait are moved to a new table, so many more are expanded first.
            self.go_on(LEAST_FORGOTTEN.max(2 * self.whole.waiting()), graph, meter)?;
            let Some(values) = &mut self.values else { return Ok(None) };
            total.add(&values.at_goals(&self.whole), 0, values.setting);
            if self.whole.waiting() == 0 {
                return Ok(Some(total));
            }
            if landmarks.meet_again(&self.whole, meter)? {
                return Ok(None);
            }
            values.each.drain(..self.whole.done());
            self.edges_into.clear();
            self.whole.forget_done(meter)?;
        }
    }

    /// Expands each state again, once all that lead to it have been.
    fn in_topological_order(
        self,
        graph: &mut dyn StateGraph,
        setting: T::Setting,
        meter: &mut Meter,
    ) -> Result<Swept<T>, Stop> {
        let Pass { mut whole, edges_into: mut awaited, .. } = self;
        let states = whole.states.len();
        meter.budget.reserve(states * (size_of::<T>() + size_of::<u32>()))?;
        let mut values = Values::<T>::at_starts(&whole, graph, setting);
        let mut ready: Vec<u32> = (0..states as u32).filter(|&state| awaited[state as usize] == 0).collect();
        let (mut again, mut done) = (whole.again(graph), 0);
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
        Ok(if done == states { Swept::Total(values.at_goals(&whole)) } else { Swept::Cyclic(whole) })
    }
}

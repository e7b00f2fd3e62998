//! Counts routes in order of time, with only the coming times in memory. Each state must say what time it is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::AddAssign;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::BATCH;
use crate::budget::Stop;
use crate::graph::{Batch, Edges, Meter, StateGraph, StateTable, States};

/// No search makes 2⁵⁶ moves, so sums of such counts cannot overflow.
const MOST_WAYS_IF_SMALL: u128 = 1 << 72;

/// The states that routes come to at one time, and in how many ways each.
struct Layer<Count> {
    states: StateTable,
    ways: Vec<Count>,
}

/// The layers that are still to be expanded.
struct Layers<Count, TimeOf> {
    by_time: FxHashMap<i64, Layer<Count>>,
    times: BinaryHeap<Reverse<i64>>,
    time_of: TimeOf,
    /// The size of the last layer, which the next is likely to have too.
    usual_size: usize,
    numbers: Vec<u32>,
}

/// A move took no time, so a layer's own states would have to be put in order.
struct Timeless;

/// With a modulus, a number that leaves the same remainder as the count. No route may be endless. `None` if a move
/// takes no time.
pub fn count_by_layers(
    graph: &mut dyn StateGraph,
    time_of: impl Fn(&[u64]) -> i64,
    modulus: Option<u64>,
    meter: &mut Meter,
) -> Result<Option<BigUint>, Stop> {
    let mut layers =
        Layers { by_time: FxHashMap::default(), times: BinaryHeap::new(), time_of, usual_size: 0, numbers: vec![] };
    let (mut starts, mut routes) = (States::new(graph), BigUint::ZERO);
    graph.starts(&mut starts)?;
    layers.add(starts.batch(), |_| &1, meter)?;
    while let Some(layer) = layers.earliest() {
        if layer.ways.iter().any(|&ways| ways > MOST_WAYS_IF_SMALL) {
            let Some(modulus) = modulus else { break };
            // A multiple of the modulus is kept as the modulus, since 0 stands for no route.
            layer.ways.iter_mut().for_each(|ways| *ways = (*ways - 1) % u128::from(modulus) + 1);
        }
        let Ok(arrived) = layers.expand_earliest(graph, meter)? else { return Ok(None) };
        routes += arrived;
    }
    let mut layers = layers.into_large();
    while layers.earliest().is_some() {
        let Ok(arrived) = layers.expand_earliest(graph, meter)? else { return Ok(None) };
        routes += arrived;
    }
    Ok(Some(routes))
}

impl<TimeOf> Layers<u128, TimeOf> {
    fn into_large(self) -> Layers<BigUint, TimeOf> {
        let Layers { by_time, times, time_of, usual_size, numbers } = self;
        let large = |Layer { states, ways }| Layer { states, ways: Vec::into_iter(ways).map(BigUint::from).collect() };
        let by_time = by_time.into_iter().map(|(time, layer): (i64, Layer<u128>)| (time, large(layer))).collect();
        Layers { by_time, times, time_of, usual_size, numbers }
    }
}

impl<Count, TimeOf> Layers<Count, TimeOf>
where
    Count: Clone + Default + for<'a> AddAssign<&'a Count>,
    TimeOf: Fn(&[u64]) -> i64,
{
    fn earliest(&mut self) -> Option<&mut Layer<Count>> {
        self.by_time.get_mut(&self.times.peek()?.0)
    }

    /// Adds the ways to each of some states, which `ways_to` gives by its place among them.
    fn add<'w>(&mut self, states: Batch, ways_to: impl Fn(usize) -> &'w Count, meter: &Meter) -> Result<(), Stop>
    where
        Count: 'w,
    {
        let Layers { by_time, times, time_of, usual_size, numbers } = self;
        let mut first = 0;
        while first < states.len() {
            let time = time_of(states.state(first));
            let end = (first + 1..states.len()).find(|&index| time_of(states.state(index)) != time);
            let run = first..end.unwrap_or(states.len());
            let layer = by_time.entry(time).or_insert_with(|| {
                times.push(Reverse(time));
                Layer { states: StateTable::new(states.state(first).len()), ways: vec![] }
            });
            let is_new_and_alone = layer.ways.is_empty() && times.len() == 1;
            let expected = if is_new_and_alone { *usual_size } else { 0 };
            layer.states.reserve(run.len().max(expected), &meter.budget)?;
            numbers.clear();
            layer.states.intern_all(states.slice(run.clone()), numbers);
            layer.ways.resize(layer.states.len(), Count::default());
            first = run.end;
            for (index, &number) in run.zip(&*numbers) {
                layer.ways[number as usize] += ways_to(index);
            }
        }
        Ok(())
    }

    /// Routes end at goals. It gives the ways to those.
    fn expand_earliest(
        &mut self,
        graph: &mut dyn StateGraph,
        meter: &mut Meter,
    ) -> Result<Result<Count, Timeless>, Stop> {
        let mut arrived = Count::default();
        let Some((now, layer)) = self.times.pop().and_then(|Reverse(now)| self.by_time.remove_entry(&now)) else {
            return Ok(Ok(arrived));
        };
        self.usual_size = layer.ways.len();
        let (mut batch, mut edges) = (States::new(graph), Edges::new(graph));
        let (mut is_goal, mut sources) = (Vec::new(), Vec::new());
        for (first, ways) in (0..).step_by(BATCH).zip(layer.ways.chunks(BATCH)) {
            batch.clear();
            batch.append_at_no_cost(layer.states.words_of(first..first + ways.len()), ways.len());
            meter.visit(batch.len())?;
            is_goal.clear();
            graph.goals(batch.batch(), &mut is_goal)?;
            sources.clear();
            for (ways, &is_goal) in ways.iter().zip(&is_goal) {
                if is_goal { arrived += ways } else { sources.push(ways) }
            }
            batch.retain_from(0, |index| !is_goal[index]);
            edges.clear();
            graph.expand(batch.batch(), &mut edges)?;
            self.add(edges.targets(), |edge| sources[edges.source(edge)], meter)?;
            if self.by_time.contains_key(&now) {
                return Ok(Err(Timeless));
            }
        }
        Ok(Ok(arrived))
    }
}

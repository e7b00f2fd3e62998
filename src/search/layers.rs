//! Counts routes a layer at a time, with only two layers in memory.
//!
//! No route may be endless. It pays where each state is a fixed number of moves from the start.

use std::ops::AddAssign;

use num_bigint::BigUint;

use super::BATCH;
use crate::budget::Stop;
use crate::graph::{Edges, Meter, StateGraph, StateTable, States};

/// A layer has fewer than 2³² edges from each state, so the next one's counts cannot overflow.
const MOST_WAYS_IF_SMALL: u128 = 1 << 95;

/// The states that routes of one length come to, and in how many ways each.
struct Layer<Count> {
    states: StateTable,
    ways: Vec<Count>,
}

/// With a modulus, a number that leaves the same remainder as the count.
pub fn count_by_layers(graph: &mut dyn StateGraph, modulus: Option<u64>, meter: &mut Meter) -> Result<BigUint, Stop> {
    let (mut layer, mut routes) = (Layer::of_starts(graph, meter)?, BigUint::ZERO);
    while !layer.ways.is_empty() && layer.ways.iter().sum::<u128>() <= MOST_WAYS_IF_SMALL {
        let mut arrived = 0;
        layer = layer.next(graph, &mut arrived, meter)?;
        routes += arrived;
        if let Some(modulus) = modulus {
            // A multiple of the modulus is kept as the modulus, since 0 stands for no route.
            layer.ways.iter_mut().for_each(|ways| *ways = (*ways - 1) % u128::from(modulus) + 1);
        }
    }
    let mut layer = Layer { states: layer.states, ways: layer.ways.into_iter().map(BigUint::from).collect() };
    while !layer.ways.is_empty() {
        layer = layer.next(graph, &mut routes, meter)?;
    }
    Ok(routes)
}

impl Layer<u128> {
    fn of_starts(graph: &mut dyn StateGraph, meter: &Meter) -> Result<Self, Stop> {
        let (mut starts, mut numbers) = (States::new(graph), Vec::new());
        graph.starts(&mut starts)?;
        let mut states = StateTable::new(graph.profile().words);
        states.reserve(starts.len(), &meter.budget)?;
        states.intern_all(starts.batch(), &mut numbers);
        let mut ways = vec![0; states.len()];
        numbers.iter().for_each(|&start| ways[start as usize] += 1);
        Ok(Layer { states, ways })
    }
}

impl<Count: Clone + Default + for<'a> AddAssign<&'a Count>> Layer<Count> {
    /// Routes end at goals, and the ways to those are added to `arrived`.
    fn next(self, graph: &mut dyn StateGraph, arrived: &mut Count, meter: &mut Meter) -> Result<Self, Stop> {
        let mut next = Layer { states: StateTable::new(graph.profile().words), ways: Vec::new() };
        next.states.reserve(self.ways.len(), &meter.budget)?;
        let (mut batch, mut edges) = (States::new(graph), Edges::new(graph));
        let (mut is_goal, mut sources, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        for (first, ways) in (0..).step_by(BATCH).zip(self.ways.chunks(BATCH)) {
            batch.clear();
            batch.append_at_no_cost(self.states.words_of(first..first + ways.len()), ways.len());
            meter.visit(batch.len())?;
            is_goal.clear();
            graph.goals(batch.batch(), &mut is_goal)?;
            sources.clear();
            for (ways, &is_goal) in ways.iter().zip(&is_goal) {
                if is_goal { *arrived += ways } else { sources.push(ways) }
            }
            batch.retain_from(0, |index| !is_goal[index]);
            edges.clear();
            graph.expand(batch.batch(), &mut edges)?;
            next.states.reserve(edges.to.len(), &meter.budget)?;
            targets.clear();
            next.states.intern_all(edges.targets(), &mut targets);
            next.ways.resize(next.states.len(), Count::default());
            for (edge, &target) in targets.iter().enumerate() {
                next.ways[target as usize] += sources[edges.source(edge)];
            }
        }
        Ok(next)
    }
}

//! Counts routes in order of time, with only the coming times in memory. Each state must say what time it is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::AddAssign;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::BATCH;
use crate::budget::Stop;
use crate::graph::{Density, Edges, Meter, StateGraph, StateTable, States};

/// No search makes 2⁵⁶ moves, so sums of such counts cannot overflow.
const MOST_WAYS_IF_SMALL: u128 = 1 << 72;
/// With more layers to come, none begins with a flat table.
const MOST_FLAT_AT_ONCE: usize = 64;
const LEAST_FETCHED: usize = 8;

/// Where a state has its time.
#[derive(Clone, Copy)]
pub struct TimeBits {
    pub word: usize,
    pub shift: u32,
    pub bits: u32,
}

impl TimeBits {
    /// Gives the time, and moves the bits above it down into its place.
    #[inline]
    fn take_out(self, word: &mut u64) -> i64 {
        let (below, rest) = (*word & lowest_bits(self.shift), word.unbounded_shr(self.shift));
        *word = below | rest.unbounded_shr(self.bits).unbounded_shl(self.shift);
        (rest & lowest_bits(self.bits)) as i64
    }

    #[inline]
    fn put_back(self, word: &mut u64, time: i64) {
        let (below, above) = (*word & lowest_bits(self.shift), word.unbounded_shr(self.shift));
        *word = below | (above.unbounded_shl(self.bits) | time as u64).unbounded_shl(self.shift);
    }
}

fn lowest_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// The states that routes come to at one time, with that time taken out; and in how many ways each.
struct Layer<Count> {
    states: StateTable,
    ways: Vec<Count>,
}

/// The layers that are still to be expanded.
struct Layers<Count> {
    by_time: FxHashMap<i64, Layer<Count>>,
    times: BinaryHeap<Reverse<i64>>,
    time_bits: TimeBits,
    words: usize,
    /// Of a state with no time, if it is one word.
    key_bits: Option<u32>,
    /// The size of the last layer, which the next is likely to have too.
    usual_size: usize,
    /// Of the states in hand.
    arrivals: Vec<i64>,
    numbers: Vec<u32>,
}

/// A move took no time, so a layer's own states would have to be put in order.
struct Timeless;

/// With a modulus, a number that leaves the same remainder as the count. No route may be endless. `None` if a move
/// takes no time.
pub fn count_by_layers(
    graph: &mut dyn StateGraph,
    time_bits: TimeBits,
    modulus: Option<u64>,
    meter: &mut Meter,
) -> Result<Option<BigUint>, Stop> {
    let profile = graph.profile();
    let mut layers = Layers {
        by_time: FxHashMap::default(),
        times: BinaryHeap::new(),
        time_bits,
        words: profile.words,
        key_bits: profile.density.key_bits.filter(|_| profile.words == 1).map(|bits| bits - time_bits.bits),
        usual_size: 0,
        arrivals: vec![],
        numbers: vec![],
    };
    let (mut starts, mut routes) = (States::new(graph), BigUint::ZERO);
    graph.starts(&mut starts)?;
    layers.add(&mut starts, |_| &1, meter)?;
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

impl<Count: Clone + for<'a> AddAssign<&'a Count>> Layer<Count> {
    #[inline(always)]
    fn add_one(&mut self, state: &[u64], ways: &Count) {
        match self.states.intern(state) {
            (_, true) => self.ways.push(ways.clone()),
            (number, false) => self.ways[number] += ways,
        }
    }
}

impl Layers<u128> {
    fn into_large(self) -> Layers<BigUint> {
        let Layers { by_time, times, time_bits, words, key_bits, usual_size, arrivals, numbers } = self;
        let large = |Layer { states, ways }| Layer { states, ways: Vec::into_iter(ways).map(BigUint::from).collect() };
        let by_time = by_time.into_iter().map(|(time, layer): (i64, Layer<u128>)| (time, large(layer))).collect();
        Layers { by_time, times, time_bits, words, key_bits, usual_size, arrivals, numbers }
    }
}

impl<Count: Clone + Default + for<'a> AddAssign<&'a Count>> Layers<Count> {
    fn earliest(&mut self) -> Option<&mut Layer<Count>> {
        self.by_time.get_mut(&self.times.peek()?.0)
    }

    #[cold]
    fn open_layer(&mut self, time: i64, meter: &Meter) -> Result<&mut Layer<Count>, Stop> {
        let key_bits = self.key_bits.filter(|_| self.times.len() < MOST_FLAT_AT_ONCE);
        let density = Density { key_bits, cost_bits: 0, likely_states: self.usual_size };
        let mut states = StateTable::with_density(self.words, density);
        if self.times.is_empty() {
            states.reserve(self.usual_size, &meter.budget)?;
        }
        self.times.push(Reverse(time));
        Ok(self.by_time.entry(time).or_insert(Layer { states, ways: vec![] }))
    }

    /// Adds the ways to each of some states, which `ways_to` gives by its place among them. They lose their times.
    fn add<'w>(&mut self, states: &mut States, ways_to: impl Fn(usize) -> &'w Count, meter: &Meter) -> Result<(), Stop>
    where
        Count: 'w,
    {
        let (mut arrivals, mut numbers) = (std::mem::take(&mut self.arrivals), std::mem::take(&mut self.numbers));
        let (time_bits, count) = (self.time_bits, states.len());
        let each = states.first_parts_mut(count).0.chunks_exact_mut(self.words);
        arrivals.clear();
        arrivals.extend(each.map(|state| time_bits.take_out(&mut state[time_bits.word])));
        let (states, mut first) = (states.batch(), 0);
        for run in arrivals.chunk_by(|a, b| a == b) {
            let layer = match self.by_time.get_mut(&run[0]) {
                Some(layer) => layer,
                None => self.open_layer(run[0], meter)?,
            };
            let places = first..first + run.len();
            first = places.end;
            layer.states.reserve(run.len(), &meter.budget)?;
            // Only a long run gains from having its slots fetched ahead.
            if run.len() < LEAST_FETCHED {
                places.for_each(|place| layer.add_one(states.state(place), ways_to(place)));
                continue;
            }
            numbers.clear();
            layer.states.intern_all(states.slice(places.clone()), &mut numbers);
            layer.ways.resize(layer.states.len(), Count::default());
            for (place, &number) in places.zip(&numbers) {
                layer.ways[number as usize] += ways_to(place);
            }
        }
        (self.arrivals, self.numbers) = (arrivals, numbers);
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
            for state in batch.first_parts_mut(ways.len()).0.chunks_exact_mut(self.words) {
                self.time_bits.put_back(&mut state[self.time_bits.word], now);
            }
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
            self.add(&mut edges.to, |edge| sources[edges.from[edge] as usize], meter)?;
            if self.by_time.contains_key(&now) {
                return Ok(Err(Timeless));
            }
        }
        Ok(Ok(arrived))
    }
}

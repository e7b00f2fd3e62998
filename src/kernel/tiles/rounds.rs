//! Dial's algorithm on fronts of tiles: each round finds the states at the next distance from the start.
//!
//! A front waits in a queue for each weight of its exits, and steps only when the rounds have come to the distance at
//! which it would land. So the first landing on a state is at its least distance. With one weight this is
//! breadth-first search.

use std::collections::VecDeque;
use std::ops::Range;

use super::nodes::{Exit, Goals, Nodes};
use super::scatter::{Scatter, drop_empty};
use super::tiling::Patch;
use crate::graph::Meter;
use crate::kernel::{Flood, Halt};
use crate::simd::wide;
use crate::value::CellSet;

/// Each round looks at every queue.
const MOST_WEIGHTS: usize = 16;
/// A step of a front costs as much as so many patches, besides its own.
const PATCHES_PER_STEP: u64 = 6;
/// Working out the planes of a node costs as much as so many.
const PATCHES_PER_NODE: u64 = 256;
/// A patch costs about what a state does in a search of single states. Every front is thin at first, though.
const PATCHES_ON_TRUST: u64 = 1 << 14;

/// How the weights of a route's moves make up its distance.
#[derive(Clone, Copy, PartialEq)]
pub enum Metric {
    Weight,
    /// The weight, and in the low half the number of moves.
    WeightThenMoves,
}

impl Metric {
    /// `None` on overflow.
    pub fn distance(self, weight: i64, moves: i64) -> Option<i64> {
        match self {
            Metric::Weight => Some(weight),
            Metric::WeightThenMoves => weight.checked_mul(1 << 32)?.checked_add(moves),
        }
    }

    pub fn weight(self, distance: i64) -> i64 {
        if self == Metric::Weight { distance } else { distance >> 32 }
    }
}

/// The fronts that wait to take exits of one weight, in order of distance.
#[derive(Default)]
struct Queue {
    weight: i64,
    steps: VecDeque<Step>,
    patches: Vec<Patch>,
    /// So many of the patches have had their step.
    done: usize,
}

struct Step {
    /// Where it lands.
    distance: i64,
    node: usize,
    exit: usize,
    patches: usize,
}

/// The states of one node at one distance.
pub struct Layer {
    pub distance: i64,
    pub node: usize,
    pub patches: Range<usize>,
}

/// In order of distance.
#[derive(Default)]
pub struct Layers {
    pub all: Vec<Layer>,
    pub patches: Vec<Patch>,
}

pub struct Rounds<'a> {
    pub nodes: Nodes<'a>,
    pub metric: Metric,
    /// If present, every layer is added.
    pub layers: Option<Layers>,
    /// Routes end at their goals, and the search goes on.
    pub passes_goals: bool,
    flood: &'a Flood,
    /// For each node, the states of the present round. A tile may be listed twice.
    fronts: Vec<Vec<Patch>>,
    /// The nodes that have any.
    active: Vec<usize>,
    queues: Vec<Queue>,
    scatter: Scatter,
    /// The work done so far, in patches.
    effort: u64,
}

impl<'a> Rounds<'a> {
    pub fn new(flood: &'a Flood, nodes: Nodes<'a>, metric: Metric) -> Self {
        let scatter = Scatter::new(&nodes.tiling);
        Rounds {
            nodes,
            metric,
            layers: None,
            passes_goals: false,
            flood,
            fronts: vec![],
            active: vec![],
            queues: vec![],
            scatter,
            effort: 0,
        }
    }

    /// The least distance of a goal. `reached` is left holding the front, if the search is stopped.
    pub fn run(&mut self, meter: &mut Meter, reached: &mut Option<CellSet>) -> Result<Option<i64>, Halt> {
        let tiling = self.nodes.tiling;
        let starts = tiling.patches(&self.flood.starts);
        starts.into_iter().try_for_each(|patch| self.add(Nodes::FIRST, patch, meter))?;
        let found = wide(
            #[inline(always)]
            || self.go_round(meter),
        );
        if let Err(Halt::Stopped(_)) = found {
            let cells = reached.insert(CellSet::empty(tiling.shape));
            self.fronts.iter().flatten().for_each(|&patch| tiling.add_cells(patch, cells));
        }
        found
    }

    #[inline(always)]
    fn go_round(&mut self, meter: &mut Meter) -> Result<Option<i64>, Halt> {
        let mut distance = 0;
        while self.metric.weight(distance) <= self.flood.latest {
            self.keep_layers(distance, meter)?;
            if !self.passes_goals && self.active.iter().any(|&node| self.has_goal(node)) {
                return Ok(Some(distance));
            }
            meter.bound = Some(self.metric.weight(distance));
            let mut size = 0;
            for &node in &self.active {
                size += self.fronts[node].iter().map(|patch| patch.1.count_ones() as usize).sum::<usize>();
            }
            meter.visit(size)?;
            let effort = self.effort + PATCHES_PER_NODE * self.nodes.all.len() as u64;
            if self.flood.may_give_up && effort > PATCHES_ON_TRUST + meter.states() {
                return Err(Halt::Unfit);
            }
            while let Some(node) = self.active.pop() {
                self.queue_steps(node, distance)?;
            }
            let Some(next) = self.queues.iter().filter_map(|queue| Some(queue.steps.front()?.distance)).min() else {
                break;
            };
            distance = next;
            if self.metric.weight(distance) <= self.flood.latest {
                for queue in 0..self.queues.len() {
                    self.take_steps(queue, distance, meter)?;
                }
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn has_goal(&self, node: usize) -> bool {
        let (seen, front) = (&self.nodes.all[node].seen, &self.fronts[node]);
        match &self.nodes.all[node].goals {
            Goals::Few(goals) => goals.iter().any(|&(tile, bit)| seen[tile as usize] & bit != 0),
            Goals::Many(goals) => front.iter().any(|&(tile, bits)| goals[tile as usize] & bits != 0),
        }
    }

    #[inline(always)]
    fn keep_layers(&mut self, distance: i64, meter: &Meter) -> Result<(), Halt> {
        let Some(Layers { all, patches }) = &mut self.layers else { return Ok(()) };
        for &node in &self.active {
            let (first, front) = (patches.len(), &self.fronts[node]);
            if first + front.len() > patches.capacity() {
                meter.budget.reserve(size_of_val(&patches[..]) + size_of_val(&all[..]))?;
            }
            patches.extend_from_slice(front);
            all.push(Layer { distance, node, patches: first..patches.len() });
        }
        Ok(())
    }

    /// Moves a node's front to the queues.
    #[inline(always)]
    fn queue_steps(&mut self, node: usize, distance: i64) -> Result<(), Halt> {
        if self.passes_goals {
            let goals = &self.nodes.all[node].goals;
            self.fronts[node].iter_mut().for_each(|patch| patch.1 ^= goals.among(*patch));
        }
        for (exit, Exit { weight, steps, .. }) in self.nodes.exits(node)?.iter().enumerate() {
            let at = self.queues.iter().position(|queue| queue.weight == *weight).unwrap_or(self.queues.len());
            if at == self.queues.len() {
                // A weight of 0 would put one state's layer at the distance of the next.
                let spoils_layers = self.layers.is_some() && self.metric.distance(*weight, 1) == Some(0);
                if at == MOST_WEIGHTS || spoils_layers {
                    return Err(Halt::Unfit);
                }
                self.queues.push(Queue { weight: *weight, ..Queue::default() });
            }
            let Queue { steps: waiting, patches, .. } = &mut self.queues[at];
            let (first, front) = (patches.len(), &self.fronts[node]);
            match &steps.sources {
                None => patches.extend_from_slice(front),
                Some(sources) => {
                    patches.extend(front.iter().map(|&(tile, bits)| (tile, bits & sources[tile as usize])));
                    let kept = drop_empty(&mut patches[first..]);
                    patches.truncate(first + kept);
                }
            }
            if patches.len() > first {
                let distance = self.metric.distance(*weight, 1).and_then(|length| distance.checked_add(length));
                waiting.push_back(Step {
                    distance: distance.ok_or(Halt::Unfit)?,
                    node,
                    exit,
                    patches: patches.len() - first,
                });
            }
        }
        self.fronts[node].clear();
        Ok(())
    }

    /// Takes the steps of one queue that land at `distance`.
    #[inline(always)]
    fn take_steps(&mut self, queue: usize, distance: i64, meter: &mut Meter) -> Result<(), Halt> {
        while let Some(step) = self.queues[queue].steps.pop_front_if(|step| step.distance == distance) {
            let exits = self.nodes.exits(step.node)?;
            let (Exit { steps, arrival, .. }, Queue { patches, done, .. }) =
                (&exits[step.exit], &mut self.queues[queue]);
            self.scatter.spread(&patches[*done..][..step.patches], &steps.stencil);
            *done += step.patches;
            if 2 * *done >= patches.len() {
                patches.drain(..std::mem::take(done));
            }
            self.effort += PATCHES_PER_STEP + step.patches as u64;
            let fresh = self.scatter.land(&steps.stencil, arrival, &mut self.nodes.open(arrival.main, meter)?.seen);
            if !fresh.is_empty() {
                front_of(arrival.main, &mut self.fronts, &mut self.active).extend_from_slice(fresh);
            }
            while let Some(stray) = self.scatter.strays.pop() {
                arrival.led_off(stray).try_for_each(|(node, patch)| self.add(node, patch, meter))?;
            }
        }
        Ok(())
    }

    /// Adds what is new of a patch to a node's front.
    #[inline(always)]
    fn add(&mut self, node: usize, (tile, bits): Patch, meter: &mut Meter) -> Result<(), Halt> {
        let seen = &mut self.nodes.open(node, meter)?.seen[tile as usize];
        let fresh = bits & !*seen;
        if fresh != 0 {
            *seen |= fresh;
            front_of(node, &mut self.fronts, &mut self.active).push((tile, fresh));
        }
        Ok(())
    }
}

/// The front of a node, to which something must then be added.
#[inline(always)]
fn front_of<'f>(node: usize, fronts: &'f mut Vec<Vec<Patch>>, active: &mut Vec<usize>) -> &'f mut Vec<Patch> {
    if fronts.len() <= node {
        fronts.resize_with(node + 1, Vec::new);
    }
    if fronts[node].is_empty() {
        active.push(node);
    }
    &mut fronts[node]
}

//! The equations of one strongly connected component.
//!
//! Where play can stay for ever at no cost, they would have many solutions. So each largest set of states that allows it
//! becomes one node, with the ways out of all of them. Then there is just one.

use std::convert::Infallible;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Objective;
use super::bounds::{Bounds, Exits, Problem};
use super::number::Number;
use super::parts::each_component;
use crate::budget::Stop;
use crate::graph::Meter;

/// A move of a node, repeated until it leaves that node. Its probabilities add up to 1.
pub struct Action<N> {
    pub exits: Exits<N>,
    links: Range<usize>,
}

pub struct Component<N> {
    pub objective: Objective,
    pub bits: u64,
    /// The node of each state.
    pub nodes: Vec<u32>,
    pub actions: Vec<Vec<Action<N>>>,
    /// Other nodes, each with a probability.
    links: Vec<(u32, N)>,
}

impl<N: Number> Component<N> {
    pub fn new(problem: &Problem<N>, states: &[u32], bounds: &[Bounds<N>], meter: &mut Meter) -> Result<Self, Stop> {
        let places: FxHashMap<u32, u32> = states.iter().copied().zip(0..).collect();
        let nodes = merged(problem, states, &places, meter)?;
        let count = nodes.iter().max().map_or(0, |&last| last as usize + 1);
        let (objective, bits) = (problem.objective, problem.bits);
        let actions = (0..count).map(|_| vec![]).collect();
        let mut component = Component { objective, bits, nodes, actions, links: vec![] };
        for (place, &state) in states.iter().enumerate() {
            if place.is_multiple_of(1 << 10) {
                meter.poll()?;
            }
            let own = component.nodes[place];
            for step in problem.moves(state) {
                let first = component.links.len();
                let exits = problem.exits(step, bounds, |target, probability| {
                    let node = places.get(&target).map(|&place| component.nodes[place as usize]);
                    component.links.extend(node.filter(|&node| node != own).map(|node| (node, probability.clone())));
                    node.is_some()
                });
                component.add_action(own, exits, first);
            }
        }
        Ok(component)
    }

    /// Its links are those from `first` on.
    fn add_action(&mut self, node: u32, mut exits: Exits<N>, first: usize) {
        let links = &mut self.links[first..];
        let leaving = links.iter().fold(exits.probability.clone(), |sum, (_, probability)| sum.plus(probability));
        if leaving.is_nothing() {
            return;
        }
        let shares = links.iter_mut().map(|(_, probability)| probability);
        shares.chain(&mut exits.gain).chain([&mut exits.probability]).for_each(|share| *share = share.over(&leaving));
        self.actions[node as usize].push(Action { exits, links: first..self.links.len() });
    }

    /// How many nodes it has.
    pub fn len(&self) -> usize {
        self.actions.len()
    }

    /// About how many operations one pass over it takes.
    pub fn size(&self) -> usize {
        self.links.len() + self.len()
    }

    #[inline]
    pub fn links(&self, action: &Action<N>) -> &[(u32, N)] {
        &self.links[action.links.clone()]
    }
}

/// For each state, its node. Nodes are numbered in the order of their first states.
fn merged<N: Number>(
    problem: &Problem<N>,
    states: &[u32],
    places: &FxHashMap<u32, u32>,
    meter: &mut Meter,
) -> Result<Vec<u32>, Stop> {
    let arena = problem.arena;
    let inner_targets = |step: usize| -> Option<Vec<u32>> {
        arena.targets[arena.outcomes(step)].iter().map(|target| places.get(target).copied()).collect()
    };
    let staying = |&state: &u32| problem.moves(state).filter(|&step| problem.is_free(step)).filter_map(inner_targets);
    let mut moves: Vec<Vec<Vec<u32>>> = states.iter().map(|state| staying(state).collect()).collect();
    // Each set is known by its first state.
    let mut firsts = vec![0; states.len()];
    loop {
        meter.poll()?;
        let successors = |place: u32| moves[place as usize].iter().flatten().copied();
        let Ok(()) = each_component(states.len(), 0..states.len() as u32, successors, |set| {
            let first = set.iter().copied().min().unwrap_or(0);
            set.iter().for_each(|&place| firsts[place as usize] = first);
            Ok::<(), Infallible>(())
        });
        if !drop_leaving_moves(&mut moves, &firsts) {
            break;
        }
    }
    let (mut nodes, mut count) = (Vec::with_capacity(states.len()), 0);
    for (place, first) in (0..).zip(firsts) {
        nodes.push(if first == place { count } else { nodes[first as usize] });
        count += u32::from(first == place);
    }
    Ok(nodes)
}

/// Drops the moves that may leave their state's set, or lead to a state that has none left. Returns whether any did.
fn drop_leaving_moves(moves: &mut [Vec<Vec<u32>>], firsts: &[u32]) -> bool {
    let mut has_dropped = false;
    // Both ways, so that a chain of states empties in one call and not in one call for each.
    for place in (0..moves.len()).chain((0..moves.len()).rev()) {
        let mut own = std::mem::take(&mut moves[place]);
        let stays = |&target: &u32| {
            let target = target as usize;
            target == place || firsts[target] == firsts[place] && !moves[target].is_empty()
        };
        let before = own.len();
        own.retain(|targets| targets.iter().all(stays));
        has_dropped |= own.len() < before;
        moves[place] = own;
    }
    has_dropped
}

//! Every state with its possible moves, and each move with its outcomes: what games and chance are solved on.
//!
//! The graph gives an edge for each outcome, in order. The first item of its cost is what it adds to the measure, or
//! `LOSING_COST`. Under chance three more follow: the two parts of its probability, and 0 if it is its move's first.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::BATCH;
use crate::budget::{Limit, Stop};
use crate::graph::{Edges, Meter, StateGraph, StateTable, States};

pub const LOSING_COST: i64 = -1;
pub const ITEMS_WITH_ODDS: usize = 4;

/// The target of an outcome in which the walker loses.
pub(super) const LOST: u32 = u32::MAX;

/// What an outcome costs, and its probability: the weight over the total.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Terms {
    pub cost: i64,
    pub weight: i64,
    pub total: i64,
}

pub struct Arena {
    pub states: StateTable,
    pub starts: Vec<u32>,
    pub(super) is_goal: Vec<bool>,
    /// Where each state's moves begin, and at last where they end.
    first_move: Vec<u32>,
    /// Likewise for each move's outcomes. Empty if there is no chance, so that each move is its own outcome.
    first_outcome: Vec<u32>,
    pub(super) targets: Vec<u32>,
    /// For each outcome, a place in `terms`. Empty if the walker's all have the first, and the opponent's cost nothing.
    kinds: Vec<u32>,
    pub(super) terms: Vec<Terms>,
}

/// For each state, numbers that stand for the outcomes which lead to it.
pub(super) struct Incoming {
    first: Vec<u32>,
    numbers: Vec<u32>,
}

impl Incoming {
    #[inline]
    pub fn of(&self, state: u32) -> &[u32] {
        &self.numbers[self.first[state as usize] as usize..self.first[state as usize + 1] as usize]
    }
}

impl Arena {
    /// Play ends at goals. The graph must not depend on the cost so far.
    pub fn record(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Self, Stop> {
        let profile = graph.profile();
        let has_chance = profile.cost_items == ITEMS_WITH_ODDS;
        let common = profile.uniform_cost.filter(|_| !has_chance).map(|cost| Terms { cost, weight: 1, total: 1 });
        let mut arena = Arena {
            states: profile.state_table(),
            starts: vec![],
            is_goal: vec![],
            first_move: vec![0],
            first_outcome: vec![],
            targets: vec![],
            kinds: vec![],
            terms: common.into_iter().collect(),
        };
        let (mut batch, mut edges) = (States::new(graph), Edges::new(graph));
        graph.starts(&mut batch)?;
        arena.states.reserve(batch.len(), &meter.budget)?;
        arena.states.intern_all(batch.batch(), &mut arena.starts);
        let (mut sources, mut known_terms) = (Vec::new(), FxHashMap::default());
        while arena.len() < arena.states.len() {
            let ids = arena.len()..arena.states.len().min(arena.len() + BATCH);
            batch.clear();
            batch.append_at_no_cost(arena.states.words_of(ids.clone()), ids.len());
            meter.visit(batch.len())?;
            graph.goals(batch.batch(), &mut arena.is_goal)?;
            sources.clear();
            sources.extend(ids.clone().filter(|&id| !arena.is_goal[id]));
            if sources.len() < ids.len() {
                batch.retain_from(0, |index| !arena.is_goal[ids.start + index]);
            }
            edges.clear();
            graph.expand(batch.batch(), &mut edges)?;
            arena.add_moves(&edges, &sources, has_chance);
            arena.add_targets(&edges, meter)?;
            if common.is_none() {
                arena.add_terms(&edges, &mut known_terms);
            }
        }
        arena.first_outcome.extend(has_chance.then_some(arena.targets.len() as u32));
        meter.budget.reserve(arena.targets.len() * 8 + arena.len() * 32)?;
        Ok(arena)
    }

    /// `sources` are the states of the batch that the edges leave.
    fn add_moves(&mut self, edges: &Edges, sources: &[usize], has_chance: bool) {
        let (first_state, mut moves) = (self.first_move.len(), self.moves_in_all() as u32);
        self.first_move.resize(self.len() + 1, 0);
        for (edge, &source) in edges.from[..edges.to.len()].iter().enumerate() {
            if has_chance {
                if edges.targets().cost_items(edge)[3] != 0 {
                    continue;
                }
                self.first_outcome.push((self.targets.len() + edge) as u32);
            }
            moves += 1;
            self.first_move[sources[source as usize] + 1] = moves;
        }
        // A state with no move ends where it begins.
        for state in first_state..=self.len() {
            self.first_move[state] = self.first_move[state].max(self.first_move[state - 1]);
        }
    }

    fn add_targets(&mut self, edges: &Edges, meter: &Meter) -> Result<(), Stop> {
        let (first, targets) = (self.targets.len(), edges.targets());
        if first + targets.len() >= u32::MAX as usize {
            return Err(Stop::Limit(Limit::States));
        }
        self.states.reserve(targets.len(), &meter.budget)?;
        self.states.intern_all(targets, &mut self.targets);
        let costs = targets.costs.iter().step_by(edges.to.sizes().1);
        for (target, &cost) in self.targets[first..].iter_mut().zip(costs) {
            *target = if cost == LOSING_COST { LOST } else { *target };
        }
        Ok(())
    }

    fn add_terms(&mut self, edges: &Edges, known: &mut FxHashMap<Terms, u32>) {
        for items in edges.targets().costs.chunks_exact(edges.to.sizes().1) {
            let (weight, total) = if let [_, weight, total, _] = *items { (weight, total) } else { (1, 1) };
            let terms = Terms { cost: items[0].max(0), weight, total };
            let kind = match self.kinds.last() {
                Some(&last) if self.terms[last as usize] == terms => last,
                _ => *known.entry(terms).or_insert_with(|| {
                    self.terms.push(terms);
                    self.terms.len() as u32 - 1
                }),
            };
            self.kinds.push(kind);
        }
    }

    /// How many states it has.
    pub fn len(&self) -> usize {
        self.is_goal.len()
    }

    pub(super) fn goals(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.is_goal).filter_map(|(state, &is_goal)| is_goal.then_some(state))
    }

    pub(super) fn moves_in_all(&self) -> usize {
        self.first_move[self.first_move.len() - 1] as usize
    }

    #[inline]
    pub(super) fn moves(&self, state: u32) -> Range<usize> {
        self.first_move[state as usize] as usize..self.first_move[state as usize + 1] as usize
    }

    /// Those of a run of moves.
    #[inline]
    pub(super) fn outcomes_of_all(&self, moves: Range<usize>) -> Range<usize> {
        if self.first_outcome.is_empty() {
            return moves;
        }
        self.first_outcome[moves.start] as usize..self.first_outcome[moves.end] as usize
    }

    #[inline]
    pub(super) fn outcomes(&self, step: usize) -> Range<usize> {
        self.outcomes_of_all(step..step + 1)
    }

    pub(super) fn has_one_kind(&self) -> bool {
        self.kinds.is_empty()
    }

    /// The place of an outcome's terms.
    #[inline]
    pub(super) fn kind(&self, outcome: usize) -> usize {
        self.kinds.get(outcome).map_or(0, |&kind| kind as usize)
    }

    /// `number` is given each outcome's state and move.
    pub(super) fn incoming(&self, number: impl Fn(u32, usize) -> u32) -> Incoming {
        let mut first = vec![0u32; self.len() + 1];
        self.targets.iter().filter(|&&target| target != LOST).for_each(|&target| first[target as usize] += 1);
        (1..=self.len()).for_each(|state| first[state] += first[state - 1]);
        let mut numbers = vec![0; first[self.len()] as usize];
        for state in (0..self.len() as u32).rev() {
            for step in self.moves(state).rev() {
                for &target in self.targets[self.outcomes(step)].iter().filter(|&&target| target != LOST) {
                    first[target as usize] -= 1;
                    numbers[first[target as usize] as usize] = number(state, step);
                }
            }
        }
        Incoming { first, numbers }
    }

    /// For each move, the state that it leaves.
    pub(super) fn owners(&self) -> Vec<u32> {
        (0..self.len() as u32).flat_map(|state| self.moves(state).map(move |_| state)).collect()
    }
}

//! Every state with its possible moves, and each move with its outcomes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::budget::Stop;
use crate::graph::{Meter, StateGraph};
use crate::search::whole::{Expanded, Whole};
use crate::search::{ITEMS_WITH_ODDS, LOSING_COST};

/// The target of an outcome in which the walker loses.
pub const LOST: u32 = u32::MAX;

/// What an outcome costs, and its probability: the weight over the total.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Terms {
    pub cost: i64,
    pub weight: i64,
    pub total: i64,
}

#[derive(Default)]
pub struct Arena {
    pub is_goal: Vec<bool>,
    /// Where each state's moves begin, and at last where they end.
    first_move: Vec<u32>,
    /// Likewise for each move's outcomes.
    first_outcome: Vec<u32>,
    /// For each move, the state that it leaves.
    pub owners: Vec<u32>,
    pub targets: Vec<u32>,
    /// For each outcome, a place in `terms`.
    kinds: Vec<u32>,
    pub terms: Vec<Terms>,
}

/// For each state, the moves that may lead to it.
pub struct Incoming {
    first: Vec<u32>,
    moves: Vec<u32>,
}

impl Incoming {
    #[inline]
    pub fn of(&self, state: u32) -> &[u32] {
        &self.moves[self.first[state as usize] as usize..self.first[state as usize + 1] as usize]
    }
}

impl Arena {
    pub fn record(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<(Self, Whole), Stop> {
        let (mut arena, mut known_terms) = (Arena::default(), FxHashMap::default());
        let whole = Whole::explore(graph, meter, |expanded, _| {
            arena.add(&expanded, &mut known_terms);
            Ok(())
        })?;
        arena.first_move.push(arena.owners.len() as u32);
        arena.first_outcome.push(arena.targets.len() as u32);
        arena.is_goal = whole.is_goal.clone();
        meter.budget.reserve(arena.targets.len() * 4 + arena.len() * 48)?;
        Ok((arena, whole))
    }

    fn add(&mut self, expanded: &Expanded, known_terms: &mut FxHashMap<Terms, u32>) {
        for (edge, (source, target)) in expanded.ends().enumerate() {
            let items = expanded.edges.targets().cost_items(edge);
            let [cost, weight, total, ticket] =
                <[i64; ITEMS_WITH_ODDS]>::try_from(items).unwrap_or([items[0], 1, 1, 0]);
            if ticket == 0 {
                self.first_move.resize(source as usize + 1, self.owners.len() as u32);
                self.first_outcome.push(self.targets.len() as u32);
                self.owners.push(source);
            }
            self.targets.push(if cost == LOSING_COST { LOST } else { target });
            let terms = Terms { cost: cost.max(0), weight, total };
            let kind = match self.kinds.last() {
                Some(&last) if self.terms[last as usize] == terms => last,
                _ => *known_terms.entry(terms).or_insert_with(|| {
                    self.terms.push(terms);
                    self.terms.len() as u32 - 1
                }),
            };
            self.kinds.push(kind);
        }
        self.first_move.resize(expanded.done, self.owners.len() as u32);
    }

    /// How many states it has.
    pub fn len(&self) -> usize {
        self.is_goal.len()
    }

    #[inline]
    pub fn moves(&self, state: u32) -> Range<usize> {
        self.first_move[state as usize] as usize..self.first_move[state as usize + 1] as usize
    }

    /// Those of a run of moves.
    #[inline]
    pub fn outcomes_of_all(&self, moves: Range<usize>) -> Range<usize> {
        self.first_outcome[moves.start] as usize..self.first_outcome[moves.end] as usize
    }

    #[inline]
    pub fn outcomes(&self, step: usize) -> Range<usize> {
        self.outcomes_of_all(step..step + 1)
    }

    /// The place of an outcome's terms.
    #[inline]
    pub fn kind(&self, outcome: usize) -> usize {
        self.kinds[outcome] as usize
    }

    pub fn incoming(&self) -> Incoming {
        let mut first = vec![0u32; self.len() + 1];
        self.targets.iter().filter(|&&target| target != LOST).for_each(|&target| first[target as usize] += 1);
        (1..=self.len()).for_each(|state| first[state] += first[state - 1]);
        let mut moves = vec![0; first[self.len()] as usize];
        for step in (0..self.owners.len()).rev() {
            for &target in self.targets[self.outcomes(step)].iter().filter(|&&target| target != LOST) {
                first[target as usize] -= 1;
                moves[first[target as usize] as usize] = step as u32;
            }
        }
        Incoming { first, moves }
    }
}

//! A game of two, solved backwards from its ends.
//!
//! A state is won once one of the walker's moves from it is known to be, or all of the opponent's. Won states are found
//! in order of their cost and then of the walker's moves, so the last of the opponent's is its best.

mod links;

use std::cmp::Reverse;

use radix_heap::RadixHeapMap;

use super::Whole;
use crate::budget::Stop;
use crate::graph::{Meter, StateGraph};
use links::Links;

const NEVER: u32 = u32::MAX;

/// How a game ends for the walker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Lose,
    Draw,
    Win,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Lose => "lose",
            Verdict::Draw => "draw",
            Verdict::Win => "win",
        }
    }
}

/// What it takes to win: a cost, which saturates, and the walker's moves.
type Effort = (u64, u32);

/// How the walker likes something: greater is better. Of two that do not win, the one that holds out longer.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Liking(Option<Reverse<Effort>>, u32);

pub struct Game {
    pub whole: Whole,
    links: Links,
    is_opponents: Vec<bool>,
    /// What each of the walker's moves costs, if they cost alike and the opponent's nothing.
    common_cost: Option<u64>,
    moves_to_win: Vec<u32>,
    /// Empty if there is a common cost.
    costs_to_win: Vec<u64>,
    /// How many turns of either side the walker can hold out. Empty until `find_losses`.
    turns_to_lose: Vec<u32>,
}

impl Game {
    /// The sides take turns, unless the opponent has none. The graph's edges are outcomes; see `LOSING_COST`.
    pub fn solve(
        graph: &mut dyn StateGraph,
        is_opponents: impl Fn(&[u64]) -> bool,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let common_cost = graph.profile().uniform_cost.map(|cost| cost as u64);
        let mut links = Links::new(common_cost.is_none());
        let whole = Whole::explore(graph, meter, |expanded, meter| links.add(&expanded, meter))?;
        let count = whole.states.len();
        meter.budget.reserve(count * if common_cost.is_some() { 16 } else { 48 })?;
        let is_opponents = (0..count).map(|state| is_opponents(whole.states.state(state))).collect();
        let (moves_to_win, costs_to_win, turns_to_lose) = (vec![NEVER; count], vec![], vec![]);
        let mut game = Game { whole, links, is_opponents, common_cost, moves_to_win, costs_to_win, turns_to_lose };
        if common_cost.is_some() { game.find_wins(meter) } else { game.find_cheapest_wins(meter) }?;
        Ok(game)
    }

    /// For each state, how many of its moves must be settled before it is: all for one side, and one for the other.
    fn moves_needed(&self, all_of_the_opponents: bool) -> Vec<u32> {
        let needed =
            |(&moves, &is_opponents): (&u32, &bool)| if is_opponents == all_of_the_opponents { moves } else { 1 };
        self.links.moves.iter().zip(&self.is_opponents).map(needed).collect()
    }

    fn find_wins(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let (mut needed, sides) = (self.moves_needed(true), 1 + u32::from(self.is_opponents.contains(&true)));
        // Each layer is of one side's states, and the walker's goals come first.
        let (mut later_goals, mut layer): (Vec<u32>, Vec<u32>) =
            self.whole.goals().partition(|&goal| self.is_opponents[goal as usize]);
        let mut turns = 0;
        while !layer.is_empty() || !later_goals.is_empty() {
            poll_now_and_then(turns, layer.len(), meter)?;
            layer.iter().for_each(|&state| self.moves_to_win[state as usize] = turns / sides);
            self.links.step_back(&mut layer, &mut needed);
            layer.append(&mut later_goals);
            turns += 1;
        }
        Ok(())
    }

    fn find_cheapest_wins(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let (mut needed, mut offers) = (self.moves_needed(true), vec![None::<Effort>; self.is_opponents.len()]);
        self.costs_to_win = vec![0; offers.len()];
        let (mut queue, mut taken) = (RadixHeapMap::new(), 0u32);
        self.whole.goals().for_each(|goal| queue.push(Reverse((0, 0)), goal));
        while let Some((Reverse(effort), state)) = queue.pop() {
            taken = taken.wrapping_add(1);
            poll_now_and_then(taken, 1, meter)?;
            if self.moves_to_win[state as usize] != NEVER {
                continue;
            }
            (self.costs_to_win[state as usize], self.moves_to_win[state as usize]) = effort;
            for (source, cost) in self.links.to(state) {
                let (is_opponents, offer) = (self.is_opponents[source as usize], &mut offers[source as usize]);
                let by_move = after_a_move(effort, cost, is_opponents);
                if is_opponents {
                    let most = *offer.insert(offer.map_or(by_move, |most| most.max(by_move)));
                    needed[source as usize] -= 1;
                    if needed[source as usize] == 0 {
                        queue.push(Reverse(most), source);
                    }
                } else if offer.is_none_or(|least| by_move < least) {
                    queue.push(Reverse(*offer.insert(by_move)), source);
                }
            }
        }
        Ok(())
    }

    /// Tells the draws from the losses, which `verdict` and `liking` need where the walker does not win.
    pub fn find_losses(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let (mut needed, mut captures) = (self.moves_needed(false), std::mem::take(&mut self.links.captures));
        captures.dedup();
        captures.iter().for_each(|&state| needed[state as usize] = 0);
        let is_stuck = |&state: &u32| self.links.moves[state as usize] == 0 && !self.whole.is_goal[state as usize];
        let mut layer: Vec<u32> = (0..needed.len() as u32).filter(is_stuck).collect();
        self.turns_to_lose = vec![NEVER; needed.len()];
        let mut turns = 0;
        while !layer.is_empty() || !captures.is_empty() {
            poll_now_and_then(turns, layer.len(), meter)?;
            layer.iter().for_each(|&state| self.turns_to_lose[state as usize] = turns);
            self.links.step_back(&mut layer, &mut needed);
            layer.append(&mut captures);
            turns += 1;
        }
        Ok(())
    }

    fn effort(&self, state: u32) -> Option<Effort> {
        let moves = Some(self.moves_to_win[state as usize]).filter(|&moves| moves != NEVER)?;
        let cost = self.common_cost.map(|cost| cost.saturating_mul(moves.into()));
        Some((cost.unwrap_or_else(|| self.costs_to_win[state as usize]), moves))
    }

    pub fn verdict(&self, state: u32) -> Verdict {
        match self.liking(state, 0) {
            Liking(Some(_), _) => Verdict::Win,
            Liking(_, NEVER) => Verdict::Draw,
            _ => Verdict::Lose,
        }
    }

    /// The walker's moves to the goal under best play, if it wins.
    pub fn moves_to_win(&self, state: u32) -> Option<u32> {
        self.effort(state).map(|(_, moves)| moves)
    }

    /// The least cost that the walker can guarantee. It saturates.
    pub fn least_cost(&self) -> Option<u64> {
        self.effort(self.best_start()?).map(|(cost, _)| cost)
    }

    /// Of coming to a state at this cost. A move that loses at once has the default.
    pub fn liking(&self, state: u32, cost: i64) -> Liking {
        match self.effort(state) {
            Some((rest, moves)) => Liking(Some(Reverse((rest.saturating_add(cost as u64), moves))), 0),
            None => Liking(None, self.turns_to_lose.get(state as usize).map_or(NEVER, |turns| turns.saturating_add(1))),
        }
    }

    /// The first of the starts that the walker likes best.
    pub fn best_start(&self) -> Option<u32> {
        self.whole.starts.iter().copied().min_by_key(|&start| Reverse(self.liking(start, 0)))
    }
}

fn after_a_move((rest, moves): Effort, cost: i64, is_opponents: bool) -> Effort {
    (rest.saturating_add(cost as u64), moves + u32::from(!is_opponents))
}

fn poll_now_and_then(round: u32, states: usize, meter: &mut Meter) -> Result<(), Stop> {
    if round.is_multiple_of(1 << 8) || states > 1 << 8 { meter.poll() } else { Ok(()) }
}

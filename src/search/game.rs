//! A game of two, solved backwards from its ends.
//!
//! A state is won once one of the walker's moves from it is known to be, or all of the opponent's. Won states are found
//! in order of their cost and then of the walker's moves, so the last of the opponent's is its best.

use std::cmp::Reverse;

use radix_heap::RadixHeapMap;

use super::arena::{Arena, Incoming, LOST};
use crate::budget::Stop;
use crate::graph::Meter;

const NEVER: u32 = u32::MAX;

/// How a game ends for the walker, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

/// What it takes to win: a cost, and the walker's moves. The cost saturates.
type Effort = (u64, u32);

pub struct Game {
    pub arena: Arena,
    is_opponents: Vec<bool>,
    /// The states that have a move to each; if the costs differ, those moves instead.
    incoming: Incoming,
    /// If the costs differ, the state that each move leaves.
    owners: Vec<u32>,
    moves_to_win: Vec<u32>,
    /// Empty unless the costs differ.
    costs_to_win: Vec<u64>,
    /// How many turns of either side the walker can hold out. Empty until `find_losses`.
    turns_to_lose: Vec<u32>,
}

impl Game {
    pub fn solve(arena: Arena, is_opponents: Vec<bool>, meter: &mut Meter) -> Result<Self, Stop> {
        let (incoming, owners) = match arena.has_one_kind() {
            true => (arena.incoming(|state, _| state), vec![]),
            false => (arena.incoming(|_, step| step as u32), arena.owners()),
        };
        let moves_to_win = vec![NEVER; arena.len()];
        let mut game =
            Game { arena, is_opponents, incoming, owners, moves_to_win, costs_to_win: vec![], turns_to_lose: vec![] };
        if game.arena.has_one_kind() { game.find_wins(meter) } else { game.find_cheapest_wins(meter) }?;
        Ok(game)
    }

    /// For each state, how many of its moves must be settled before it is: all for one side, and one for the other.
    fn moves_needed(&self, all_of_the_opponents: bool) -> Vec<u32> {
        let needed = |(state, &is_opponents): (u32, &bool)| match is_opponents == all_of_the_opponents {
            true => self.arena.moves(state).len() as u32,
            false => 1,
        };
        (0..).zip(&self.is_opponents).map(needed).collect()
    }

    fn find_wins(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let mut needed = self.moves_needed(true);
        // The opponent's moves add nothing, so the states that they lead to go first.
        let mut queue: Vec<u32> = self.arena.goals().collect();
        queue.sort_by_key(|&goal| self.is_opponents[goal as usize]);
        queue.iter().for_each(|&goal| self.moves_to_win[goal as usize] = 0);
        let mut next = 0;
        while let Some(&state) = queue.get(next) {
            next += 1;
            poll_now_and_then(next, meter)?;
            let moves = self.moves_to_win[state as usize];
            for &source in self.incoming.of(state) {
                let needed = &mut needed[source as usize];
                *needed = needed.wrapping_sub(1);
                if *needed == 0 {
                    self.moves_to_win[source as usize] = moves + u32::from(!self.is_opponents[source as usize]);
                    queue.push(source);
                }
            }
        }
        Ok(())
    }

    fn find_cheapest_wins(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let (mut needed, mut offers) = (self.moves_needed(true), vec![None::<Effort>; self.arena.len()]);
        self.costs_to_win = vec![0; self.arena.len()];
        let mut queue = RadixHeapMap::new();
        self.arena.goals().for_each(|goal| queue.push(Reverse((0, 0)), goal));
        let mut taken = 0;
        while let Some((Reverse((cost, moves)), state)) = queue.pop() {
            taken += 1;
            poll_now_and_then(taken, meter)?;
            if self.moves_to_win[state as usize] != NEVER {
                continue;
            }
            (self.costs_to_win[state as usize], self.moves_to_win[state as usize]) = (cost, moves);
            for &step in self.incoming.of(state) {
                let source = self.owners[step as usize];
                let (effort, offer) = (self.effort_by(source, step as usize), &mut offers[source as usize]);
                if self.is_opponents[source as usize] {
                    *offer = effort.max(*offer);
                    needed[source as usize] -= 1;
                    queue.extend(offer.filter(|_| needed[source as usize] == 0).map(|most| (Reverse(most), source)));
                } else if offer.is_none() || effort < *offer {
                    *offer = effort;
                    queue.extend(effort.map(|least| (Reverse(least), source)));
                }
            }
        }
        Ok(())
    }

    /// Tells the draws from the losses, which `verdict` and `best_move` need where the walker does not win.
    pub fn find_losses(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let (mut needed, mut turns) = (self.moves_needed(false), vec![NEVER; self.arena.len()]);
        let playing = || (0..self.arena.len() as u32).filter(|&state| !self.arena.is_goal[state as usize]);
        let mut queue: Vec<u32> = playing().filter(|&state| self.arena.moves(state).is_empty()).collect();
        queue.iter().for_each(|&stuck| turns[stuck as usize] = 0);
        for state in playing().filter(|&state| self.arena.targets[self.arena.moves(state)].contains(&LOST)) {
            (turns[state as usize], needed[state as usize]) = (1, 0);
            queue.push(state);
        }
        let mut next = 0;
        while let Some(&state) = queue.get(next) {
            next += 1;
            poll_now_and_then(next, meter)?;
            for &number in self.incoming.of(state) {
                let source = self.owners.get(number as usize).copied().unwrap_or(number);
                let needed = &mut needed[source as usize];
                *needed = needed.wrapping_sub(1);
                if *needed == 0 {
                    turns[source as usize] = turns[state as usize] + 1;
                    queue.push(source);
                }
            }
        }
        self.turns_to_lose = turns;
        Ok(())
    }

    fn effort(&self, state: u32) -> Option<Effort> {
        let moves = *self.moves_to_win.get(state as usize).filter(|&&moves| moves != NEVER)?;
        let by_moves = || self.arena.terms.first().map_or(0, |terms| terms.cost as u64).saturating_mul(moves.into());
        Some((self.costs_to_win.get(state as usize).copied().unwrap_or_else(by_moves), moves))
    }

    /// What it takes to win from a state after this move; `None` if that does not win.
    fn effort_by(&self, state: u32, step: usize) -> Option<Effort> {
        let (cost, moves) = self.effort(self.arena.targets[step])?;
        let is_walkers = !self.is_opponents[state as usize];
        let is_free = !is_walkers && self.arena.has_one_kind();
        let own = if is_free { 0 } else { self.arena.terms[self.arena.kind(step)].cost as u64 };
        Some((cost.saturating_add(own), moves + u32::from(is_walkers)))
    }

    pub fn verdict(&self, state: u32) -> Verdict {
        match self.effort(state) {
            Some(_) => Verdict::Win,
            None if self.turns_held(state) == NEVER => Verdict::Draw,
            None => Verdict::Lose,
        }
    }

    fn turns_held(&self, state: u32) -> u32 {
        if state == LOST { 0 } else { self.turns_to_lose.get(state as usize).copied().unwrap_or(NEVER) }
    }

    /// The walker's moves to the goal under best play, if it wins.
    pub fn moves_to_win(&self, state: u32) -> Option<u32> {
        self.effort(state).map(|(_, moves)| moves)
    }

    /// The least cost that the walker can guarantee. It saturates.
    pub fn least_cost(&self) -> Option<u64> {
        self.arena.starts.iter().filter_map(|&start| self.effort(start)).min().map(|(cost, _)| cost)
    }

    /// How the walker likes a state that takes this effort to win: greater is better.
    fn liking(&self, effort: Option<Effort>, state: u32) -> (Option<Reverse<Effort>>, u32) {
        (effort.map(Reverse), if effort.is_some() { 0 } else { self.turns_held(state) })
    }

    /// The first of the starts that the walker likes best.
    pub fn best_start(&self) -> Option<u32> {
        self.arena.starts.iter().copied().min_by_key(|&start| Reverse(self.liking(self.effort(start), start)))
    }

    /// The place, among the state's possible moves, of the first that is best for whoever has the turn.
    pub fn best_move(&self, state: u32) -> Option<usize> {
        let moves = self.arena.moves(state);
        let liking = |&step: &usize| self.liking(self.effort_by(state, step), self.arena.targets[step]);
        let best = match self.is_opponents[state as usize] {
            true => moves.clone().min_by_key(liking),
            false => moves.clone().min_by_key(|step| Reverse(liking(step))),
        };
        Some(best? - moves.start)
    }
}

fn poll_now_and_then(count: usize, meter: &mut Meter) -> Result<(), Stop> {
    if count.is_multiple_of(1 << 14) { meter.poll() } else { Ok(()) }
}

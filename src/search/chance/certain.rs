//! From which states a goal can be reached at all, and from which for certain. No probability is looked at.

use super::arena::{Arena, Incoming, LOST};
use crate::budget::Stop;
use crate::graph::Meter;

pub struct Backwards<'a> {
    arena: &'a Arena,
    incoming: Incoming,
}

impl<'a> Backwards<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Backwards { arena, incoming: arena.incoming() }
    }

    /// For each state, an allowed move that may bring a goal nearer, if it has one.
    pub fn leads(&self, is_allowed: impl Fn(usize) -> bool, meter: &mut Meter) -> Result<Vec<Option<u32>>, Stop> {
        let mut leads = vec![None; self.arena.len()];
        let goals = (0..self.arena.len() as u32).filter(|&state| self.arena.is_goal[state as usize]);
        let (mut queue, mut next): (Vec<u32>, _) = (goals.collect(), 0);
        while let Some(&state) = queue.get(next) {
            if next.is_multiple_of(1 << 14) {
                meter.poll()?;
            }
            next += 1;
            for &step in self.incoming.of(state) {
                let source = self.arena.owners[step as usize];
                if leads[source as usize].is_none() && is_allowed(step as usize) {
                    leads[source as usize] = Some(step);
                    queue.push(source);
                }
            }
        }
        Ok(leads)
    }

    pub fn possible(&self, is_allowed: impl Fn(usize) -> bool, meter: &mut Meter) -> Result<Vec<bool>, Stop> {
        let leads = self.leads(is_allowed, meter)?;
        Ok(leads.iter().zip(&self.arena.is_goal).map(|(lead, &is_goal)| is_goal || lead.is_some()).collect())
    }

    /// Takes away the moves that risk a hopeless state, until that makes no more states hopeless.
    pub fn certain(&self, is_allowed: impl Fn(usize) -> bool, meter: &mut Meter) -> Result<Vec<bool>, Stop> {
        let arena = self.arena;
        let cannot_lose = |step: usize| !arena.targets[arena.outcomes(step)].contains(&LOST);
        let mut is_safe: Vec<bool> =
            (0..self.arena.owners.len()).map(|step| is_allowed(step) && cannot_lose(step)).collect();
        let safe_moves = |state| arena.moves(state).filter(|&step| is_safe[step]).count() as u32;
        let mut moves_left: Vec<u32> = (0..arena.len() as u32).map(safe_moves).collect();
        let mut is_certain = vec![true; arena.len()];
        loop {
            let is_possible = self.possible(|step| is_safe[step], meter)?;
            let newly_hopeless = (0..arena.len()).filter(|&state| is_certain[state] && !is_possible[state]);
            let mut hopeless: Vec<usize> = newly_hopeless.collect();
            if hopeless.is_empty() {
                return Ok(is_certain);
            }
            is_certain = is_possible;
            while let Some(state) = hopeless.pop() {
                for &step in self.incoming.of(state as u32) {
                    let source = self.arena.owners[step as usize] as usize;
                    moves_left[source] -= u32::from(std::mem::take(&mut is_safe[step as usize]));
                    if moves_left[source] == 0 && std::mem::take(&mut is_certain[source]) {
                        hopeless.push(source);
                    }
                }
            }
        }
    }
}

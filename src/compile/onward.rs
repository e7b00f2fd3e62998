//! The order of a dive that may end on any route: the state with the fewest ways onward first.
//!
//! A cell that is about to be cut off is thus taken while it still can be, which finds most tours with no turning back.

use std::cmp::Reverse;

use super::SpecGraph;
use crate::budget::Stop;
use crate::graph::{Edges, StateGraph};

impl SpecGraph<'_> {
    /// Puts one state's edges, from `first` on, in that order. Goals come first, and ties go to the outer cell.
    pub(super) fn order_by_ways_onward(&mut self, edges: &mut Edges, first: usize) -> Result<(), Stop> {
        let targets = edges.targets().slice(first..edges.to.len());
        if targets.len() < 2 {
            return Ok(());
        }
        let (mut is_goal, mut onward, mut ranks) = (Vec::new(), Edges::new(self), Vec::new());
        self.goals(targets, &mut is_goal)?;
        for (index, is_goal) in is_goal.into_iter().enumerate() {
            onward.clear();
            if !is_goal {
                self.step(targets.slice(index..index + 1), None, &mut onward)?;
            }
            let layout = &self.reference.layout;
            let outwards = layout.cell(targets.state(index)).map(|cell| layout.shape.remoteness(cell));
            ranks.push((!is_goal, onward.to.len(), Reverse(outwards)));
        }
        let mut order: Vec<u32> = (0..targets.len() as u32).collect();
        order.sort_by_key(|&index| ranks[index as usize]);
        let mut ordered = targets.alike();
        ordered.pick(targets, &order);
        edges.to.set_len(first);
        edges.to.append(ordered.batch());
        Ok(())
    }
}

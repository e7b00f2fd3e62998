//! A game's moves, kept backwards: each state has a chain of the moves that lead to it.
//!
//! A chain is built as the moves are found, with no second pass, and many chains are followed at once with no branch
//! that depends on the data.

use crate::budget::Stop;
use crate::graph::{Meter, Slots};
use crate::search::LOSING_COST;
use crate::search::whole::Expanded;

/// A link's number. The first place holds none, so that 0 can end a chain.
pub type Link = u32;

pub struct Links {
    /// For each state, the last link to it.
    last: Vec<Link>,
    /// For each link, the state that it leaves and the link before it in its chain.
    links: Slots<[u32; 2]>,
    count: usize,
    /// For each link, if the costs are kept.
    costs: Option<Vec<i64>>,
    /// How many possible moves each state has.
    pub moves: Vec<u32>,
    /// The states that have a move by which the walker loses, some perhaps twice.
    pub captures: Vec<u32>,
}

impl Links {
    pub fn new(keeps_costs: bool) -> Self {
        let costs = keeps_costs.then(|| vec![0]);
        Links { last: vec![], links: Slots::zeroed(1 << 10), count: 1, costs, moves: vec![], captures: vec![] }
    }

    pub fn add(&mut self, expanded: &Expanded, meter: &Meter) -> Result<(), Stop> {
        let (costs, end) = (expanded.edges.targets().costs, self.count + expanded.targets.len());
        if end > self.links.len() {
            let mut larger = Slots::zeroed(2 * end.next_power_of_two());
            meter.budget.reserve(size_of_val(&self.links[..]))?;
            larger[..self.count].copy_from_slice(&self.links[..self.count]);
            self.links = larger;
        }
        self.last.resize(expanded.found, 0);
        self.moves.resize(expanded.done, 0);
        let places = (self.count as Link..).zip(&mut self.links[self.count..end]);
        for (((source, target), &cost), (link, place)) in expanded.ends().zip(costs).zip(places) {
            self.moves[source as usize] += 1;
            if cost == LOSING_COST {
                self.captures.push(source);
            } else {
                *place = [source, std::mem::replace(&mut self.last[target as usize], link)];
            }
        }
        self.costs.iter_mut().for_each(|all| all.extend(costs));
        self.count = end;
        Ok(())
    }

    /// The moves that lead to a state: where each comes from, and what it costs if that is kept.
    pub fn to(&self, state: u32) -> impl Iterator<Item = (u32, i64)> {
        let is_a_link = |link: &Link| *link != 0;
        let first = Some(self.last[state as usize]).filter(is_a_link);
        let chain = std::iter::successors(first, move |&link| Some(self.links[link as usize][1]).filter(is_a_link));
        chain.map(|link| (self.links[link as usize][0], self.costs.as_ref().map_or(0, |costs| costs[link as usize])))
    }

    /// Takes 1 from `needed` for each move to a state of the layer. The states that this brings to 0 become the layer.
    pub fn step_back(&self, layer: &mut Vec<u32>, needed: &mut [u32]) {
        /// So many chains are followed at once.
        const WIDTH: usize = 256;
        let (links, mut next) = (&self.links[..], Vec::new());
        for states in layer.chunks(WIDTH) {
            let (mut chains, mut count) = ([0; WIDTH], 0);
            for &state in states {
                chains[count % WIDTH] = self.last[state as usize];
                count += usize::from(self.last[state as usize] != 0);
            }
            while count > 0 {
                let (mut settled, mut settled_count) = ([0; WIDTH], 0);
                for place in 0..std::mem::take(&mut count) {
                    let [source, earlier] = links[chains[place % WIDTH] as usize];
                    chains[count % WIDTH] = earlier;
                    count += usize::from(earlier != 0);
                    let needed = &mut needed[source as usize];
                    *needed = needed.wrapping_sub(1);
                    settled[settled_count % WIDTH] = source;
                    settled_count += usize::from(*needed == 0);
                }
                next.extend_from_slice(&settled[..settled_count]);
            }
        }
        *layer = next;
    }
}

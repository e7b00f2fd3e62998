//! The graph of cells with each corridor made one link.

use super::{CellGraph, Link};

/// Up to two of a cell's neighbours, and whether it has more or is otherwise no corridor.
#[derive(Clone, Copy, Default)]
struct Neighbours {
    known: [Option<u32>; 2],
    is_junction: bool,
}

impl Neighbours {
    fn add(&mut self, cell: u32) {
        match self.known.iter_mut().find(|known| known.is_none_or(|known| known == cell)) {
            Some(place) => *place = Some(cell),
            None => self.is_junction = true,
        }
    }
}

impl CellGraph {
    /// It has the same routes without revisits, with the same times and costs. The graph must be exact.
    pub fn without_corridors(&self) -> CellGraph {
        let mut neighbours = vec![Neighbours::default(); self.runs.len()];
        for (from, link) in self.all_links() {
            neighbours[from].add(link.to);
            neighbours[link.to as usize].add(from as u32);
            let ways_there = self.links_from(from).iter().filter(|other| other.to == link.to).take(2).count();
            neighbours[from].is_junction |= ways_there > 1;
        }
        for end in self.starts.iter().map(|&start| start as usize).chain(self.goals.indices()) {
            neighbours[end].is_junction = true;
        }
        let is_junction = |cell: u32| neighbours[cell as usize].is_junction;
        let through = |mut previous: u32, mut link: Link| {
            while !is_junction(link.to) {
                let onward = self.links_from(link.to as usize).iter().find(|onward| onward.to != previous)?;
                previous = link.to;
                let duration = link.duration.zip(onward.duration).map(|(so_far, more)| so_far + more);
                link = Link { to: onward.to, duration, cost: link.cost + onward.cost };
            }
            Some(link)
        };
        let (mut runs, mut links) = (vec![(0, 0); self.runs.len()], Vec::new());
        for junction in (0..self.runs.len() as u32).filter(|&cell| is_junction(cell)) {
            let first = links.len() as u32;
            let whole = self.links_from(junction as usize).iter().filter_map(|&link| through(junction, link));
            links.extend(whole.filter(|link| link.to != junction));
            runs[junction as usize] = (first, links.len() as u32);
        }
        CellGraph {
            shape: self.shape,
            starts: self.starts.clone(),
            goals: self.goals.clone(),
            runs,
            links,
            is_exact: true,
        }
    }
}

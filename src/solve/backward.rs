//! The least cost to a goal from every cell as the start, by one search back along the edges.

use crate::budget::{Limit, Stop};
use crate::compile::SpecGraph;
use crate::graph::{Edges, Meter, StateGraph, States};
use crate::search::Recorded;

/// The cells take their moves so many at a time.
const BATCH: usize = 512;
const NO_EDGE: u32 = u32::MAX;

/// Gives `take` each cell that has a route, with its least cost, which saturates. The graph's own starts are lost.
pub fn costs_from_cells(
    graph: &mut SpecGraph,
    meter: &mut Meter,
    take: &mut impl FnMut(usize, i64),
) -> Result<(), Stop> {
    let states_are_cells = graph.reference.query.rules().variables.is_empty();
    if let Some(cost) = graph.profile().uniform_cost.filter(|_| states_are_cells) {
        return Sources::of(graph, meter)?.go_back(meter, &mut |cell, moves| take(cell, cost.saturating_mul(moves)));
    }
    let shape = graph.reference.layout.shape;
    graph.reference.query.starts = (0..shape.size()).map(|index| shape.cell(index)).collect();
    let recorded = Recorded::whole(graph, meter)?;
    let to_goal = recorded.costs_to_goal();
    for start in recorded.starts.iter().map(|&start| start as usize) {
        if let Some(cost) = to_goal[start] {
            take(graph.reference.layout.cell_index(recorded.states.state(start)[0]), cost);
        }
    }
    Ok(())
}

/// For each cell, a linked list of the cells that have a move to it.
struct Sources {
    goals: Vec<u32>,
    last_edges: Vec<u32>,
    /// Where each comes from, and the edge before it that ends on the same cell.
    edges: Vec<(u32, u32)>,
}

impl Sources {
    /// A state must be just its cell. Every state is then a start, so none has to be looked up.
    fn of(graph: &mut SpecGraph, meter: &mut Meter) -> Result<Self, Stop> {
        let shape = graph.reference.layout.shape;
        let mut sources = Sources { goals: vec![], last_edges: vec![NO_EDGE; shape.size()], edges: vec![] };
        let (mut batch, mut edges, mut is_goal, mut cells) = (States::new(graph), Edges::new(graph), vec![], vec![]);
        for first in (0..shape.size()).step_by(BATCH) {
            graph.reference.query.starts = (first..shape.size().min(first + BATCH)).map(|at| shape.cell(at)).collect();
            batch.clear();
            graph.starts(&mut batch)?;
            meter.visit(batch.len())?;
            is_goal.clear();
            graph.goals(batch.batch(), &mut is_goal)?;
            cells.clear();
            for (index, &is_goal) in is_goal.iter().enumerate() {
                let cell = graph.reference.layout.cell_index(batch.state(index)[0]) as u32;
                if is_goal { &mut sources.goals } else { &mut cells }.push(cell);
            }
            batch.retain_from(0, |index| !is_goal[index]);
            edges.clear();
            graph.expand(batch.batch(), &mut edges)?;
            let targets = edges.targets();
            if sources.edges.len() + targets.len() >= NO_EDGE as usize {
                return Err(Stop::Limit(Limit::States));
            }
            for edge in 0..targets.len() {
                let last = &mut sources.last_edges[graph.reference.layout.cell_index(targets.state(edge)[0])];
                let before = std::mem::replace(last, sources.edges.len() as u32);
                sources.edges.push((cells[edges.source(edge)], before));
            }
        }
        Ok(sources)
    }

    /// Gives `take` each cell that leads to a goal, with the fewest moves.
    fn go_back(self, meter: &mut Meter, take: &mut impl FnMut(usize, i64)) -> Result<(), Stop> {
        let (mut layer, mut next, mut is_seen) = (self.goals, Vec::new(), vec![false; self.last_edges.len()]);
        layer.iter().for_each(|&goal| is_seen[goal as usize] = true);
        let (mut moves, mut done) = (0, 0usize);
        while !layer.is_empty() {
            for cell in layer.drain(..).map(|cell| cell as usize) {
                done += 1;
                if done.is_multiple_of(1 << 14) {
                    meter.poll()?;
                }
                take(cell, moves);
                let mut edge = self.last_edges[cell];
                while let Some(&(source, before)) = self.edges.get(edge as usize) {
                    if !std::mem::replace(&mut is_seen[source as usize], true) {
                        next.push(source);
                    }
                    edge = before;
                }
            }
            std::mem::swap(&mut layer, &mut next);
            moves += 1;
        }
        Ok(())
    }
}

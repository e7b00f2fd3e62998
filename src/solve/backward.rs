//! The least cost to a goal from every cell as the start, by one search back along the edges.

use crate::budget::{Limit, Stop};
use crate::compile::SpecGraph;
use crate::graph::{Edges, Meter, StateGraph, States};
use crate::search::Recorded;

/// The cells take their moves so many at a time.
const BATCH: usize = 512;

/// Gives `take` each cell that has a route, with its least cost, which saturates. The graph's own starts are lost.
pub fn costs_from_cells(
    graph: &mut SpecGraph,
    meter: &mut Meter,
    take: &mut impl FnMut(usize, i64),
) -> Result<(), Stop> {
    let states_are_cells = graph.reference.query.rules().variables.is_empty();
    if let Some(cost) = graph.profile().uniform_cost.filter(|_| states_are_cells) {
        return Sources::of(Moves::of(graph, meter)?)
            .go_back(meter, &mut |cell, moves| take(cell, cost.saturating_mul(moves)));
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

/// The moves of all cells, in the order of the cells.
struct Moves {
    goals: Vec<u32>,
    /// For each cell, how many moves leave it.
    counts: Vec<u32>,
    targets: Vec<u32>,
}

/// For each cell, the cells that have a move to it.
struct Sources {
    goals: Vec<u32>,
    /// Where each cell's begin, and at last where they end.
    firsts: Vec<u32>,
    cells: Vec<u32>,
}

impl Moves {
    /// A state must be just its cell. Every state is then a start, so none has to be looked up.
    fn of(graph: &mut SpecGraph, meter: &mut Meter) -> Result<Self, Stop> {
        let shape = graph.reference.layout.shape;
        let mut moves = Moves { goals: vec![], counts: vec![0; shape.size()], targets: vec![] };
        let (mut batch, mut edges, mut is_goal, mut cells) = (States::new(graph), Edges::new(graph), vec![], vec![]);
        let (cell_index, words) = (graph.reference.layout.cell_indexer(), graph.state_words());
        for first in (0..shape.size()).step_by(BATCH) {
            graph.reference.query.starts = (first..shape.size().min(first + BATCH)).map(|at| shape.cell(at)).collect();
            batch.clear();
            graph.starts(&mut batch)?;
            meter.visit(batch.len())?;
            is_goal.clear();
            graph.goals(batch.batch(), &mut is_goal)?;
            cells.clear();
            for (index, &is_goal) in is_goal.iter().enumerate() {
                let cell = cell_index(batch.state(index)[0]) as u32;
                if is_goal { &mut moves.goals } else { &mut cells }.push(cell);
            }
            batch.retain_from(0, |index| !is_goal[index]);
            edges.clear();
            graph.expand(batch.batch(), &mut edges)?;
            edges.sort_by_source(0);
            let targets = edges.targets();
            if moves.targets.len() + targets.len() > u32::MAX as usize {
                return Err(Stop::Limit(Limit::States));
            }
            moves.targets.extend(targets.data.chunks_exact(words).map(|state| cell_index(state[0]) as u32));
            for run in edges.from[..targets.len()].chunk_by(|a, b| a == b) {
                moves.counts[cells[run[0] as usize] as usize] = run.len() as u32;
            }
        }
        meter.budget.reserve((moves.targets.len() + shape.size()) * size_of::<u32>())?;
        Ok(moves)
    }
}

impl Sources {
    fn of(Moves { goals, counts, targets }: Moves) -> Self {
        let mut firsts = vec![0u32; counts.len() + 1];
        targets.iter().for_each(|&target| firsts[target as usize] += 1);
        (1..firsts.len()).for_each(|cell| firsts[cell] += firsts[cell - 1]);
        let (mut cells, mut targets) = (vec![0; targets.len()], targets.into_iter());
        for (source, count) in (0..).zip(counts) {
            for target in targets.by_ref().take(count as usize) {
                firsts[target as usize] -= 1;
                cells[firsts[target as usize] as usize] = source;
            }
        }
        Sources { goals, firsts, cells }
    }

    /// Gives `take` each cell that leads to a goal, with the fewest moves.
    fn go_back(self, meter: &mut Meter, take: &mut impl FnMut(usize, i64)) -> Result<(), Stop> {
        let (mut layer, mut next, mut is_seen) = (self.goals, Vec::new(), vec![false; self.firsts.len()]);
        layer.iter().for_each(|&goal| is_seen[goal as usize] = true);
        let (mut moves, mut done) = (0, 0usize);
        while !layer.is_empty() {
            for cell in layer.drain(..).map(|cell| cell as usize) {
                done += 1;
                if done.is_multiple_of(1 << 14) {
                    meter.poll()?;
                }
                take(cell, moves);
                for &source in &self.cells[self.firsts[cell] as usize..self.firsts[cell + 1] as usize] {
                    if !std::mem::replace(&mut is_seen[source as usize], true) {
                        next.push(source);
                    }
                }
            }
            std::mem::swap(&mut layer, &mut next);
            moves += 1;
        }
        Ok(())
    }
}

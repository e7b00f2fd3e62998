//! Writes `prune parity` from outside the crate, on the graph of cells; and a rule that reads the trail.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use mazec::engine::{Cut, Dfs, Facts, Prune};
use mazec::petgraph::Direction;
use mazec::petgraph::visit::EdgeRef;
use mazec::{Cell, Diagnostic, Options, Spec};

/// Cuts a state from which no walk to the goal has the parity of the time that is left.
struct Parity;

impl Prune for Parity {
    fn name(&self) -> &str {
        "own-parity"
    }

    fn prepare(&self, facts: &Arc<Facts>) -> Result<Cut, Diagnostic> {
        let arrival = facts.latest_arrival().filter(|_| facts.arrival_is_exact());
        let arrival = arrival.ok_or_else(|| Diagnostic::custom("parity needs an exact arrival"))?;
        let graph = facts.cell_graph().ok_or_else(|| Diagnostic::custom("parity needs the graph of cells"))?;

        // The cells that can reach the goal, each with the parities of the times that it may take.
        let mut possible = HashSet::new();
        let mut pending: Vec<_> =
            graph.node_indices().filter(|&node| graph[node].is_goal).map(|goal| (goal, 0)).collect();
        while let Some((node, parity)) = pending.pop() {
            if !possible.insert((graph[node].cell, parity)) {
                continue;
            }
            for step in graph.edges_directed(node, Direction::Incoming) {
                match step.weight() {
                    Some(duration) => pending.push((step.source(), (parity + duration) % 2)),
                    None => pending.extend([(step.source(), 0), (step.source(), 1)]),
                }
            }
        }
        Ok(Box::new(move |state| match (state.cell(), state.time()) {
            (Some(cell), Some(time)) => !possible.contains(&(cell, (arrival - time) % 2)),
            _ => false,
        }))
    }
}

/// Cuts a state that is no goal, and has no way on but onto its own trail.
struct Cornered;

impl Prune for Cornered {
    fn name(&self) -> &str {
        "cornered"
    }

    fn prepare(&self, facts: &Arc<Facts>) -> Result<Cut, Diagnostic> {
        let graph = facts.cell_graph().ok_or_else(|| Diagnostic::custom("this needs the graph of cells"))?;
        let mut onwards: HashMap<Cell, Vec<Cell>> = HashMap::new();
        for node in graph.node_indices().filter(|&node| !graph[node].is_goal) {
            onwards.insert(graph[node].cell, graph.neighbors(node).map(|next| graph[next].cell).collect());
        }
        Ok(Box::new(move |state| {
            let Some(here) = state.cell() else { return false };
            let is_closed = |&next: &Cell| next != here && state.has_visited(next) == Some(true);
            onwards.get(&here).is_some_and(|cells| cells.iter().all(is_closed))
        }))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = "
        grid 4 by 4
        start at (0, 0)
        move orthogonal
        no revisits
        goal (3, 3)
        param arrival = 14
        arrive exactly at arrival
        output [routes, routes(arrival: 15)]
    ";
    let spec = Spec::new("parity.maze", text)?;
    let options = Options::default().engine(Dfs).prune(Parity).prune(Cornered);
    let answer = spec.case("", &options)?.answer()?;
    println!("{}, with the cuts {:?}", answer.lines[0], answer.stats.pruned);
    Ok(())
}

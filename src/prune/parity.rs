//! `prune parity`: no walk to the goal has the parity of the time left.
//!
//! Parities are followed along the real moves, so the rule is sound on any grid. With an odd cycle it is merely
//! useless, and an author who declared it believes something false.

use std::collections::VecDeque;
use std::sync::Arc;

use petgraph::graph::DiGraph;

use super::{Lack, Prune, Rule, cuts_nothing, time_left};
use crate::diagnostic::words::abridged;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::{CellGraph, Cut, Facts};
use crate::value::Cell;

pub static RULE: Rule = Rule {
    prune: &Parity,
    lacks: |rules| rules.arrive_exactly.is_none().then_some(NO_EXACT_ARRIVAL),
    reads_trail: false,
    pays: |search| search.has_trail && search.is_exact,
    objection,
    reason,
};

fn reason(facts: &Facts, cell: Cell, time: i64) -> String {
    if facts.time_to_goal(cell).is_none() {
        return "no moves lead from there to the goal".to_string();
    }
    let left = facts.latest.unwrap_or(time) - time;
    let other = if left % 2 == 0 { "odd" } else { "even" };
    format!("every way to the goal takes an {other} number of ticks, with {left} left")
}

const NO_EXACT_ARRIVAL: Lack = Lack { what: "an exact arrival", help: "add `arrive exactly at T`, or remove `parity`" };

pub struct Parity;

const EVEN: u8 = 1;
const ODD: u8 = 2;

/// The parities after a step, given those before it.
fn after(parities: u8, duration: Option<i64>) -> u8 {
    match duration {
        Some(duration) if duration % 2 == 0 => parities,
        Some(_) => (parities & EVEN) << 1 | (parities & ODD) >> 1,
        None => EVEN | ODD,
    }
}

/// For each cell, the parities of the times in which it can reach the goal.
pub(super) fn parities(cells: &CellGraph) -> Vec<u8> {
    let (sources, mut parities) = (cells.reversed(), vec![0; cells.runs.len()]);
    let mut pending: Vec<(usize, u8)> = cells.goals.indices().map(|goal| (goal, EVEN)).collect();
    while let Some((cell, found)) = pending.pop() {
        if found & !parities[cell] != 0 {
            parities[cell] |= found;
            pending.extend(sources[cell].iter().map(|&(from, duration)| (from as usize, after(found, duration))));
        }
    }
    parities
}

impl Prune for Parity {
    fn name(&self) -> &str {
        "parity"
    }

    fn prepare(&self, facts: &Arc<Facts>) -> Result<Cut, Diagnostic> {
        let Some(cells) = facts.cells.as_ref().filter(|_| facts.is_exact) else { return cuts_nothing() };
        let (parities, shape, facts) = (parities(cells), cells.shape, facts.clone());
        Ok(Box::new(move |state| match (state.cell.and_then(|cell| shape.index(cell)), time_left(&facts, state)) {
            (Some(cell), Some(left)) => parities[cell] & after(EVEN, Some(left)) == 0,
            _ => false,
        }))
    }
}

fn objection(facts: &Facts, is_layered: bool) -> Option<Diagnostic> {
    let cycle = odd_cycle(facts.cells.as_ref()?)?;
    let cycle = abridged(cycle.iter().map(|cell| cell.show(is_layered)).collect(), " -> ");
    let message = "`prune parity` is unsound here: the moves allow a cycle of odd duration";
    let help = format!("going round {cycle} changes the parity of the time; remove `parity`");
    Some(Diagnostic::error(Code::OddCycle, message).advise(help))
}

/// A short cycle of odd duration, with its first cell again at the end.
fn odd_cycle(cells: &CellGraph) -> Option<Vec<Cell>> {
    let timed =
        || cells.all_links().filter_map(|(from, link)| Some((from as u32, link.to, (link.duration? % 2) as u32)));
    // Each cell is two nodes, one for each parity of the time: an odd cycle joins them.
    let mut doubled = DiGraph::<(), ()>::from_edges(
        timed().flat_map(|(from, to, odd)| [0, 1].map(|parity| (2 * from + parity, 2 * to + (parity ^ odd)))),
    );
    while doubled.node_count() < 2 * cells.runs.len() {
        doubled.add_node(());
    }
    let mut part_of = vec![0; doubled.node_count()];
    for (index, part) in petgraph::algo::kosaraju_scc(&doubled).iter().enumerate() {
        part.iter().for_each(|node| part_of[node.index()] = index);
    }
    let start = 2 * (0..cells.runs.len()).find(|cell| part_of[2 * cell] == part_of[2 * cell + 1])?;
    let (mut parents, mut queue) = (vec![None; part_of.len()], VecDeque::from([start]));
    while let Some(node) = queue.pop_front().filter(|_| parents[start + 1].is_none()) {
        for next in doubled.neighbors((node as u32).into()).map(|next| next.index()) {
            if next != start && parents[next].is_none() {
                parents[next] = Some(node);
                queue.push_back(next);
            }
        }
    }
    let backwards: Vec<usize> = std::iter::successors(Some(start + 1), |&node| parents[node]).collect();
    Some(backwards.iter().rev().map(|node| cells.shape.cell(node / 2)).collect())
}

//! A depth-first engine drops a state that is past its bound without telling the graph. The log shows it afterwards.

use super::log::{Ending, Fate, Log, Step};

/// Gives a fate to the nodes that were neither taken nor bettered, though their turn has gone by.
pub fn mark_those_passed_over(log: &mut Log, has_rounds: bool) {
    let reason = match has_rounds {
        true => "its cost, with any estimate, is past the bound of this round",
        false => "it cannot beat the best route so far",
    };
    let cut = Fate::Cut { rule: "bound".into(), reason: reason.into() };
    let is_waiting = still_waiting(log);
    for (node, is_waiting) in log.nodes.iter_mut().zip(is_waiting) {
        if matches!(node.fate, Fate::Kept) && node.taken_at.is_none() && node.bettered_at.is_none() && !is_waiting {
            node.fate = cut.clone();
        }
    }
}

/// For each node, whether it comes after the last route that the log has, among the moves from that route.
fn still_waiting(log: &Log) -> Vec<bool> {
    let mut is_waiting = vec![false; log.nodes.len()];
    let has_ended = log.is_whole && matches!(log.ending, Ending::Found | Ending::Exhausted);
    let mut on_route = match log.steps.last() {
        Some(Step::Goal(node)) => Some(*node),
        Some(_) if has_ended => None,
        Some(last) => {
            last.arrivals().for_each(|node| is_waiting[node] = true);
            if let Step::Expand(node, _) = last { Some(*node) } else { None }
        }
        None => None,
    };
    let last_start = log.steps.iter().rposition(|step| matches!(step, Step::Begin(_)));
    while let Some(node) = on_route {
        on_route = log.nodes[node].parent;
        let made_at = on_route.map_or(last_start, |parent| log.nodes[parent].taken_at);
        let siblings = made_at.into_iter().flat_map(|step| log.steps[step].arrivals());
        siblings.filter(|&sibling| sibling > node).for_each(|sibling| is_waiting[sibling] = true);
    }
    is_waiting
}

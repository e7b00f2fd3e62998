//! The graph of all least-cost routes.

use super::{BATCH, BestFirst, Recorded, cheapest_goal};
use crate::budget::Stop;
use crate::graph::{Batch, Cost, Edges, Meter, StateGraph, StateTable, States};

/// The states up to the least cost of a route, with only the edges that reach a state at its least cost.
pub struct BestRoutes {
    pub graph: Recorded,
    /// For each state, the least cost of reaching it.
    costs: States,
}

impl BestRoutes {
    pub fn find(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Self, Stop> {
        let mut search = BestFirst::new(graph, false, meter)?;
        let mut best = BestRoutes {
            graph: Recorded::empty(graph),
            costs: States::shaped(crate::graph::Profile { words: 0, ..graph.profile() }),
        };
        // For each state, how many edges were recorded when its cost last fell: those that came before are not its best.
        let mut improved_at = Vec::new();
        best.graph.starts = best.note(search.edges().targets(), |_| None, &mut improved_at, meter)?;
        let (mut least_goal, mut marks) = (None, Vec::new());
        while let Some(least) = search.next().filter(|&least| least_goal.is_none_or(|goal| least == goal)) {
            meter.bound = Some(least.number());
            let batch = search.batch.batch();
            least_goal = least_goal.or(cheapest_goal(graph, batch, &mut marks)?.map(|(cost, _)| cost));
            let mut sources = Vec::new();
            for (index, id) in
                (0..batch.len()).filter_map(|index| Some((index, best.graph.states.find(batch.state(index))?)))
            {
                best.graph.is_goal[id] = marks[index];
                sources.extend((!marks[index]).then_some(id as u32));
            }
            // Past the goal's cost only moves that cost nothing matter.
            if least_goal.is_some() && graph.profile().uniform_cost.is_some_and(|cost| cost > 0) || sources.is_empty() {
                continue;
            }
            search.batch.retain_from(0, |index| !marks[index]);
            search.expand_watched(graph, meter, |edges, meter| {
                best.note(edges.targets(), |edge| Some(sources[edges.source(edge)]), &mut improved_at, meter).map(drop)
            })?;
        }
        let mut edge = 0;
        best.graph.edges.retain(|&(_, to)| {
            edge += 1;
            edge > improved_at[to as usize]
        });
        meter.budget.reserve(best.graph.edges.len() * 8 + best.graph.states.len() * 12)?;
        Ok(best)
    }

    /// Records the edges that are, so far, the best ways to their targets. Returns the numbers of the starts among them.
    fn note(
        &mut self,
        targets: Batch,
        source: impl Fn(usize) -> Option<u32>,
        improved_at: &mut Vec<usize>,
        meter: &Meter,
    ) -> Result<Vec<u32>, Stop> {
        self.graph.states.reserve(targets.len(), &meter.budget)?;
        let mut starts = Vec::new();
        for index in 0..targets.len() {
            let ((id, is_new), cost) = (self.graph.states.intern(targets.state(index)), targets.cost(index));
            if is_new {
                self.costs.push(&[], cost);
                self.graph.is_goal.push(false);
                improved_at.push(self.graph.edges.len());
            } else if cost < self.cost_of(id) {
                self.costs.replace(id, &[], cost);
                improved_at[id] = self.graph.edges.len();
            }
            match source(index) {
                Some(from) if cost == self.cost_of(id) => self.graph.edges.push((from, id as u32)),
                Some(_) => {}
                None => starts.push(id as u32),
            }
        }
        Ok(starts)
    }

    fn cost_of(&self, state: usize) -> Cost {
        self.costs.batch().cost(state)
    }

    /// Appends states, by number, with their least costs.
    pub fn collect(&self, states: impl Iterator<Item = usize>, out: &mut States) {
        states.for_each(|state| out.push(self.graph.states.state(state), self.cost_of(state)));
    }

    /// The states of the best route. Ties go to the fewest edges, then the first start, then the first edge.
    pub fn first_route(&self) -> Option<Vec<usize>> {
        let (steps, outgoing) = (self.graph.steps_to_goal(), self.graph.outgoing());
        let start = self
            .graph
            .starts
            .iter()
            .map(|&start| start as usize)
            .min_by_key(|&start| steps[start])
            .filter(|&start| steps[start] != u32::MAX)?;
        let onward = |&state: &usize| {
            outgoing
                .of(state)
                .map(|edge| self.graph.edges[edge].1 as usize)
                .find(|&next| steps[state].checked_sub(1) == Some(steps[next]))
        };
        Some(std::iter::successors(Some(start), onward).collect())
    }
}

/// The states of a least-cost route, from its start to its goal; `None` if there is no route.
///
/// Ties go to the fewest edges, then the first start, then the first edge.
pub fn best_route(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Option<States>, Stop> {
    let best = BestRoutes::find(graph, meter)?;
    Ok(best.first_route().map(|route| {
        let mut states = States::new(graph);
        best.collect(route.into_iter(), &mut states);
        states
    }))
}

/// Some route with few edges to one particular state, for a message. States that fail to expand are passed over.
pub fn route_to(graph: &mut dyn StateGraph, target: &[u64], meter: &mut Meter) -> Result<Option<States>, Stop> {
    let (mut all, mut edges, mut marks) = (States::new(graph), Edges::new(graph), Vec::new());
    let (mut table, mut parents, mut costs) = (StateTable::new(graph.profile().words), Vec::new(), Vec::new());
    graph.starts(&mut edges.to)?;
    let (mut done, mut first_source, mut size) = (0, None, BATCH);
    loop {
        let targets = edges.targets();
        table.reserve(targets.len(), &meter.budget)?;
        for index in 0..targets.len() {
            let (id, is_new) = table.intern(targets.state(index));
            costs.extend(is_new.then_some(targets.cost(index)));
            if is_new || targets.cost(index) < costs[id] {
                costs[id] = targets.cost(index);
                all.push(targets.state(index), targets.cost(index));
                parents.push(first_source.map(|first: usize| first + edges.source(index)));
                if targets.state(index) == target {
                    let trail: Vec<usize> =
                        std::iter::successors(Some(all.len() - 1), |&state| parents[state]).collect();
                    let mut route = States::new(graph);
                    trail.iter().rev().for_each(|&state| route.append(all.batch().slice(state..state + 1)));
                    return Ok(Some(route));
                }
            }
        }
        if done == all.len() {
            return Ok(None);
        }
        let batch = all.batch().slice(done..all.len().min(done + size));
        meter.visit(batch.len())?;
        edges.clear();
        match cheapest_goal(graph, batch, &mut marks).and_then(|_| graph.expand(batch, &mut edges)) {
            Ok(()) => edges.retain(0, |_, _, source| !marks[source]),
            Err(Stop::Error(_)) => {
                edges.clear();
                if std::mem::replace(&mut size, 1) > 1 {
                    continue;
                }
            }
            Err(stop) => return Err(stop),
        }
        (first_source, done) = (Some(done), done + batch.len());
    }
}

//! A graph written out in full, and what needs all of it: counting, longest routes, cycles, searching backwards.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use num_bigint::BigUint;
use petgraph::graph::{DiGraph, NodeIndex};

use super::whole::Expanded;
use super::{BATCH, Whole};
use crate::budget::{Limit, Stop};
use crate::graph::{Cost, Meter, Profile, StateGraph, StateTable};

pub struct Recorded {
    pub states: StateTable,
    /// In the graph's order.
    pub starts: Vec<u32>,
    pub is_goal: Vec<bool>,
    /// From and to. One state's edges are in the graph's order.
    pub edges: Vec<(u32, u32)>,
    profile: Profile,
    /// Empty if all edges cost the same.
    costs: Vec<i64>,
}

/// A cycle that routes can repeat at will: its states, the first again at the end.
pub struct Endless(pub Vec<u32>);

/// The greatest cost of any route.
pub enum Longest {
    NoRoute,
    Costs(Cost),
    Overflows,
    Endless(Endless),
}

/// For each state, the numbers of its edges.
pub struct Adjacency {
    first: Vec<u32>,
    edges: Vec<u32>,
}

impl Adjacency {
    pub(super) fn new(states: usize, ends: impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone) -> Self {
        let mut first = vec![0u32; states + 1];
        ends.clone().for_each(|state| first[state as usize] += 1);
        (1..=states).for_each(|state| first[state] += first[state - 1]);
        let mut edges = vec![0; ends.len()];
        for (edge, state) in ends.enumerate().rev() {
            first[state as usize] -= 1;
            edges[first[state as usize] as usize] = edge as u32;
        }
        Adjacency { first, edges }
    }

    pub fn of(&self, state: usize) -> impl Iterator<Item = usize> + '_ {
        self.edges[self.first[state] as usize..self.first[state + 1] as usize].iter().map(|&edge| edge as usize)
    }
}

impl Recorded {
    pub(super) fn empty(graph: &dyn StateGraph) -> Self {
        let profile = graph.profile();
        Recorded {
            states: profile.state_table(),
            starts: vec![],
            is_goal: vec![],
            edges: vec![],
            profile,
            costs: vec![],
        }
    }

    /// Every reachable state and edge. Routes end at goals. The graph must not depend on the cost so far.
    pub fn whole(graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Self, Stop> {
        let mut recorded = Recorded::empty(graph);
        let whole = Whole::explore(graph, meter, |expanded, _| {
            recorded.add_edges(&expanded);
            Ok(())
        })?;
        recorded.with_states(whole, meter)
    }

    /// As `whole`, where the states are known already.
    pub fn of(mut whole: Whole, graph: &mut dyn StateGraph, meter: &mut Meter) -> Result<Self, Stop> {
        let (mut recorded, all) = (Recorded::empty(graph), Vec::from_iter(0..whole.states.len() as u32));
        let mut again = whole.again(graph);
        for ids in all.chunks(BATCH) {
            recorded.add_edges(&again.expand(ids, meter)?);
        }
        recorded.with_states(whole, meter)
    }

    fn add_edges(&mut self, expanded: &Expanded) {
        self.edges.extend(expanded.ends());
        if self.profile.uniform_cost.is_none() {
            self.costs.extend(expanded.edges.targets().costs);
        }
    }

    fn with_states(self, Whole { states, starts, is_goal }: Whole, meter: &Meter) -> Result<Self, Stop> {
        meter.budget.reserve(self.edges.len() * 4 + states.len() * 32)?;
        Ok(Recorded { states, starts, is_goal, ..self })
    }

    /// For so many more edges, and as many states.
    pub(super) fn make_room(&mut self, edges: usize, meter: &Meter) -> Result<(), Stop> {
        if self.edges.len() + edges > u32::MAX as usize {
            return Err(Stop::Limit(Limit::States));
        }
        self.states.reserve(edges, &meter.budget)
    }

    pub fn cost(&self, edge: usize) -> Cost {
        let items = self.profile.cost_items;
        self.profile.uniform_cost.map_or_else(|| Cost::from_items(&self.costs[edge * items..][..items]), Cost::from)
    }

    /// Gives each state a value made from those of its successors, in one pass from the last edge to the first. `pass_on`
    /// is given an edge, its source's value and its target's; a value of `T::default()` must pass nothing on.
    ///
    /// `None` if `pass_on` gives that, or if the edges are in an order in which some value is needed before it is whole.
    fn in_one_pass<T: Clone + Default>(
        &self,
        at_goals: T,
        is_default: impl Fn(&T) -> bool,
        mut pass_on: impl FnMut(usize, &mut T, &T) -> Option<()>,
    ) -> Option<Vec<T>> {
        let nothing = T::default();
        let mut values: Vec<T> =
            self.is_goal.iter().map(|&is_goal| if is_goal { &at_goals } else { &nothing }.clone()).collect();
        let mut is_used = vec![false; values.len()];
        for (edge, &(from, to)) in self.edges.iter().enumerate().rev() {
            is_used[to as usize] = true;
            if is_default(&values[to as usize]) {
                continue;
            }
            if is_used[from as usize] {
                return None;
            }
            let [source, target] = values.get_disjoint_mut([from as usize, to as usize]).ok()?;
            pass_on(edge, source, target)?;
        }
        Some(values)
    }

    pub fn outgoing(&self) -> Adjacency {
        Adjacency::new(self.states.len(), self.edges.iter().map(|edge| edge.0))
    }

    fn incoming(&self) -> Adjacency {
        Adjacency::new(self.states.len(), self.edges.iter().map(|edge| edge.1))
    }

    /// For each state, the fewest edges to a goal; `u32::MAX` if none can be reached.
    pub fn steps_to_goal(&self) -> Vec<u32> {
        let (incoming, mut steps) = (self.incoming(), vec![u32::MAX; self.states.len()]);
        let mut queue: std::collections::VecDeque<usize> =
            (0..steps.len()).filter(|&state| self.is_goal[state]).collect();
        queue.iter().for_each(|&goal| steps[goal] = 0);
        while let Some(state) = queue.pop_front() {
            for from in incoming.of(state).map(|edge| self.edges[edge].0 as usize) {
                if steps[from] == u32::MAX {
                    steps[from] = steps[state] + 1;
                    queue.push_back(from);
                }
            }
        }
        steps
    }

    /// The states from which a goal can be reached.
    pub fn states_on_routes(&self) -> impl Iterator<Item = usize> {
        let pass_on = |_, source: &mut bool, _: &bool| {
            *source = true;
            Some(())
        };
        let by_search = || self.steps_to_goal().into_iter().map(|steps| steps != u32::MAX).collect();
        let is_on_route = self.in_one_pass(true, |is_on_route| !is_on_route, pass_on).unwrap_or_else(by_search);
        (0..is_on_route.len()).filter(move |&state| is_on_route[state])
    }

    /// For each state, the least cost to a goal, of costs that are single numbers. Saturates at `i64::MAX`.
    pub fn costs_to_goal(&self) -> Vec<Option<i64>> {
        if let Some(cost) = self.profile.uniform_cost {
            let total = |steps: u32| (steps != u32::MAX).then(|| cost.saturating_mul(steps.into()));
            return self.steps_to_goal().into_iter().map(total).collect();
        }
        let (incoming, mut costs) = (self.incoming(), vec![None; self.states.len()]);
        let mut queue: BinaryHeap<_> =
            (0..costs.len()).filter(|&state| self.is_goal[state]).map(|goal| Reverse((0i64, goal))).collect();
        queue.iter().for_each(|top| costs[top.0.1] = Some(0));
        while let Some(Reverse((cost, state))) = queue.pop() {
            if costs[state] != Some(cost) {
                continue;
            }
            for edge in incoming.of(state) {
                let (from, total) = (self.edges[edge].0 as usize, cost.saturating_add(self.costs[edge]));
                if costs[from].is_none_or(|known| total < known) {
                    costs[from] = Some(total);
                    queue.push(Reverse((total, from)));
                }
            }
        }
        costs
    }

    /// Call before anything that needs the strongly connected parts.
    pub fn reserve_for_parts(&self, meter: &Meter) -> Result<(), Stop> {
        meter.budget.reserve(self.edges.len() * 24 + self.states.len() * 64)
    }

    /// The strongly connected parts of what lies on some route, goals first. Fails if an edge that passes
    /// `is_endless` lies on a cycle there.
    fn parts_on_routes(&self, is_endless: impl Fn(usize) -> bool) -> Result<(Vec<Vec<NodeIndex>>, Vec<u32>), Endless> {
        let steps = self.steps_to_goal();
        let is_on_route = |edge: &usize| steps[self.edges[*edge].1 as usize] != u32::MAX;
        let mut graph = DiGraph::<(), ()>::with_capacity(steps.len(), self.edges.len());
        for _ in &steps {
            graph.add_node(());
        }
        graph.extend_with_edges((0..self.edges.len()).filter(is_on_route).map(|edge| self.edges[edge]));
        let (parts, mut part_of) = (petgraph::algo::kosaraju_scc(&graph), vec![0; steps.len()]);
        for (index, part) in parts.iter().enumerate() {
            part.iter().for_each(|state| part_of[state.index()] = index as u32);
        }
        let is_on_cycle = |edge: &usize| part_of[self.edges[*edge].0 as usize] == part_of[self.edges[*edge].1 as usize];
        let Some(edge) = (0..self.edges.len()).filter(is_on_route).filter(is_on_cycle).find(|&edge| is_endless(edge))
        else {
            return Ok((parts, part_of));
        };
        let (from, to) = self.edges[edge];
        let back = petgraph::algo::astar(&graph, to.into(), |state| state == from.into(), |_| 1u32, |_| 0)
            .map_or(vec![], |(_, path)| path);
        Err(Endless([from].into_iter().chain(back.iter().map(|state| state.index() as u32)).collect()))
    }

    /// A number that leaves the same remainder as the count of routes, if one pass over the edges can tell.
    pub fn count_routes_modulo(&self, modulus: u64) -> Option<BigUint> {
        // A multiple of the modulus is kept as the modulus, since 0 stands for no route.
        let add = |_, source: &mut u64, target: &u64| {
            let sum = source.checked_add(*target)?;
            *source = if sum > modulus { sum - modulus } else { sum };
            Some(())
        };
        let counts = self.in_one_pass(1, |&count| count == 0, add)?;
        Some(self.starts.iter().map(|&start| BigUint::from(counts[start as usize])).sum())
    }

    pub fn count_routes(&self, meter: &mut Meter) -> Result<Result<BigUint, Endless>, Stop> {
        let add_small = |_, source: &mut u128, target: &u128| source.checked_add(*target).map(|sum| *source = sum);
        if let Some(counts) = self.in_one_pass(1, |&count| count == 0, add_small) {
            return Ok(Ok(self.starts.iter().map(|&start| BigUint::from(counts[start as usize])).sum()));
        }
        let add_large = |edge: usize, source: &mut BigUint, target: &BigUint| {
            *source += target;
            (!edge.is_multiple_of(1024) || meter.poll().is_ok()).then_some(())
        };
        if let Some(counts) = self.in_one_pass(1u8.into(), |count: &BigUint| count.bits() == 0, add_large) {
            return Ok(Ok(self.starts.iter().map(|&start| &counts[start as usize]).sum()));
        }
        meter.poll()?;
        self.reserve_for_parts(meter)?;
        let parts = match self.parts_on_routes(|_| true) {
            Ok((parts, _)) => parts,
            Err(endless) => return Ok(Err(endless)),
        };
        let (outgoing, mut counts) = (self.outgoing(), vec![BigUint::ZERO; self.states.len()]);
        for (done, state) in parts.iter().flatten().map(|state| state.index()).enumerate() {
            if done.is_multiple_of(1024) {
                meter.poll()?;
            }
            counts[state] = if self.is_goal[state] {
                1u8.into()
            } else {
                outgoing.of(state).map(|edge| &counts[self.edges[edge].1 as usize]).sum()
            };
        }
        Ok(Ok(self.starts.iter().map(|&start| &counts[start as usize]).sum()))
    }

    pub fn longest_route(&self) -> Longest {
        let (parts, part_of) = match self.parts_on_routes(|edge| self.cost(edge) > Cost::default()) {
            Ok(parts) => parts,
            Err(cycle) => return Longest::Endless(cycle),
        };
        let (outgoing, mut longest) = (self.outgoing(), vec![None::<Cost>; parts.len()]);
        for (index, part) in parts.iter().enumerate() {
            for state in part.iter().map(|state| state.index()) {
                longest[index] = longest[index].max(self.is_goal[state].then(Cost::default));
                for edge in outgoing.of(state) {
                    let Some(rest) = longest[part_of[self.edges[edge].1 as usize] as usize] else { continue };
                    let Some(total) = rest.checked_add(self.cost(edge)) else { return Longest::Overflows };
                    longest[index] = longest[index].max(Some(total));
                }
            }
        }
        let from_starts = self.starts.iter().filter_map(|&start| longest[part_of[start as usize] as usize]);
        from_starts.max().map_or(Longest::NoRoute, Longest::Costs)
    }
}

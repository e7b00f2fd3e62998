//! A query as a state graph: packed states, stepped by compiled code and, where that gives up, by the interpreter.

mod onward;
mod reference;
mod touched;
mod trace;

pub use reference::Reference;
use touched::Touched;
pub use trace::Trace;

use crate::analysis::Query;
use crate::budget::Stop;
use crate::graph::{
    Advance, Batch, Cost, Cuts, Edges, Fifo, Frontier, Meter, Profile, Reach, StateGraph, StateView, States, Visited,
};
use crate::ir::Clock;
use crate::layout::{Layout, Model, Probe, Searched};
use crate::native::{self, Machine};
use crate::options::Hint;

/// Compiled code may overshoot a limit on states, which would show if the limit were below this.
const FEW_STATES: u64 = 1000;

/// The states and moves of one question.
pub struct SpecGraph<'p> {
    pub reference: Reference<'p>,
    machine: Option<Machine<'p>>,
    pub cuts: Cuts,
    /// If present, a trail gains all the cells that it cuts off.
    pub reach: Option<Box<Reach>>,
    /// `expand` is given one state at a time, and orders its edges for a dive.
    pub puts_fewest_ways_first: bool,
    pruned_when: u64,
    pub touched: Touched,
    numbers: Vec<i64>,
    work: usize,
}

impl<'p> SpecGraph<'p> {
    /// It is boxed since it is large, and a small case would spend much of its time in moving it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn new(query: &Query<'p>, model: &Model<'p>, may_compile: bool) -> Result<Box<Self>, Stop> {
        let is_limited = query.instance.budget.state_limit() < u64::MAX;
        // With the box at hand first, the parts are made where they will stay.
        let place = Box::new_uninit();
        let layout = Layout::new(query, model)?;
        Ok(Box::write(
            place,
            SpecGraph {
                machine: if may_compile { Machine::new(Searched { query, model, layout: &layout }) } else { None },
                touched: Touched::new(layout.shape, is_limited),
                reference: Reference::with_layout(query.clone(), model.clone(), layout),
                cuts: Cuts::default(),
                reach: None,
                puts_fewest_ways_first: false,
                pruned_when: 0,
                numbers: vec![],
                work: 0,
            },
        ))
    }

    pub fn is_compiled(&self) -> bool {
        self.machine.is_some() && native::is_available()
    }

    /// For each step of a route, how many of the moves are known not to be the first that makes it.
    pub fn moves_to_skip(&mut self, route: Batch) -> Result<Vec<usize>, Stop> {
        let mut edges = Edges::new(self);
        let (Some(machine), false) = (&mut self.machine, self.reference.model.wants_least_only) else {
            return Ok(vec![]);
        };
        let mut skipped = vec![0];
        for step in 1..route.len() {
            edges.clear();
            machine.number_edges(self.reference.searched(), route.slice(step - 1..step), &mut edges)?;
            let targets = edges.targets();
            let is_the_step = |&edge: &usize| {
                targets.state(edge).iter().eq(route.state(step)) && targets.cost(edge) == route.cost(step)
            };
            skipped.push((0..targets.len()).find(is_the_step).map_or(0, |edge| edges.source(edge)));
        }
        Ok(skipped)
    }

    /// Whether each state must be seen by more than compiled code.
    fn is_watched(&self) -> bool {
        !self.cuts.is_empty()
            || self.puts_fewest_ways_first
            || self.reference.query.instance.budget.state_limit() < FEW_STATES
    }

    /// The name of the rule or the hint that cuts a state, if any does. It leaves the counts of cuts at zero.
    pub fn rule_that_cuts(&mut self, state: &[u64], cost: Cost) -> Result<Option<String>, Stop> {
        let mut edges = Edges::new(self);
        edges.push(0, state, cost);
        self.apply_hints(&mut edges, 0)?;
        if edges.to.is_empty() {
            return Ok(Some(Hint::When.name().to_string()));
        }
        self.cuts.take_counts().for_each(drop);
        self.apply_rules(&mut edges, 0);
        Ok(self.cuts.take_counts().find(|&(_, count)| count > 0).map(|(rule, _)| rule.to_string()))
    }

    /// How many states `prune when` has cut since the last call.
    pub fn take_pruned(&mut self) -> u64 {
        std::mem::take(&mut self.pruned_when) + self.machine.as_mut().map_or(0, Machine::take_pruned)
    }

    #[inline]
    pub fn probe(&mut self, probe: Probe, batch: Batch) -> Result<&[i64], Stop> {
        if self.numbers.len() < batch.len() {
            self.numbers.resize(batch.len(), 0);
        }
        let mut next = 0;
        while next < batch.len() {
            if let Some(machine) = &mut self.machine {
                next = machine.probe(probe, self.reference.searched(), batch, next, &mut self.numbers)?;
            }
            if next < batch.len() {
                self.numbers[next] = self.reference.probe(probe, batch, next)?;
                next += 1;
            }
        }
        Ok(&self.numbers[..batch.len()])
    }

    /// For the edges from `first` on, which the interpreter made: fills in the ranks, and applies `prune when`.
    fn apply_hints(&mut self, edges: &mut Edges, first: usize) -> Result<(), Stop> {
        let model = &self.reference.model;
        if model.ranks.is_empty() && !model.prunes_when {
            return Ok(());
        }
        let mut are_cut = Vec::new();
        for index in first..edges.to.len() {
            self.reference.rank(&mut edges.to, index)?;
            let is_cut = self.reference.is_pruned(edges.targets(), index)?;
            are_cut.push(is_cut);
            self.pruned_when += u64::from(is_cut);
        }
        edges.retain_targets(first, |_, index| !are_cut[index - first]);
        Ok(())
    }

    /// Drops the edges from `first` on that a pruning rule cuts.
    fn apply_rules(&mut self, edges: &mut Edges, first: usize) {
        let (layout, variables) = (&self.reference.layout, &self.reference.query.rules().variables);
        edges.retain_targets(first, |targets, index| {
            let state = targets.state(index);
            let variable =
                |name: &str| layout.variable_number(state, variables.iter().position(|own| own.name == name)?);
            let view = StateView {
                cell: layout.cell(state),
                time: layout.true_time(state, targets.spent(index)),
                trail: layout.trail(state).map(|trail| (layout.shape, trail)),
                variable: &variable,
            };
            !self.cuts.cut(&view)
        });
        let Some(reach) = &self.reach else { return };
        for index in first..edges.to.len() {
            let state = edges.to.state_mut(index);
            let here = layout.cell_index(state[0]);
            let trail = &mut state[layout.trail.clone()];
            let barred = !reach.region(here, trail) & u128::MAX >> (u128::BITS as usize - layout.shape.size());
            trail.iter_mut().zip([barred as u64, (barred >> 64) as u64]).for_each(|(word, cells)| *word = cells);
        }
    }

    #[inline]
    fn note_expanded(&mut self, batch: Batch) {
        self.touched.note(&self.reference.layout, batch);
    }

    /// Adds the edges that the hints leave. Given a table with marks, it adds only those that improve on them.
    #[inline]
    fn step(
        &mut self,
        batch: Batch,
        mut table: Option<(&mut Visited, &mut Meter)>,
        out: &mut Edges,
    ) -> Result<(), Stop> {
        self.note_expanded(batch);
        let (mut next, first) = (0, out.to.len());
        while next < batch.len() {
            if let Some(machine) = &mut self.machine {
                let marks = table.as_mut().and_then(|(visited, _)| visited.marks());
                next = machine.expand(self.reference.searched(), batch, next, marks, out)?;
                if let Some((_, meter)) = &mut table {
                    meter.dominated += machine.take_dominated();
                }
            }
            if next < batch.len() {
                self.interpret(batch, next, &mut table, out)?;
                next += 1;
            }
        }
        // An engine's meter counts states, which says little where they are wide or have many moves.
        self.work += (out.to.len() - first + 16) * self.reference.layout.words;
        if self.work > 1 << 13 {
            self.work = 0;
            self.reference.query.instance.budget.check()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn interpret(
        &mut self,
        batch: Batch,
        index: usize,
        table: &mut Option<(&mut Visited, &mut Meter)>,
        out: &mut Edges,
    ) -> Result<(), Stop> {
        let first = out.to.len();
        let expanded = self.reference.expand(batch, index, out).and_then(|()| self.apply_hints(out, first));
        if let Err(stop) = expanded {
            out.to.set_len(first);
            self.machine.iter_mut().for_each(Machine::restart);
            return Err(stop);
        }
        match table {
            Some((visited, meter)) => visited.sift_from(out, first, meter),
            None => Ok(()),
        }
    }
}

impl StateGraph for SpecGraph<'_> {
    fn state_words(&self) -> usize {
        self.reference.layout.words
    }

    fn profile(&self) -> Profile {
        let Reference { layout, model, query, .. } = &self.reference;
        Profile {
            words: layout.words,
            key_words: layout.key_words,
            ranks: model.ranks.len(),
            density: layout.density(),
            cost_items: model.cost_items(query.rules()),
            uniform_cost: model.uniform_cost,
            is_watched: false,
        }
    }

    fn starts(&mut self, out: &mut States) -> Result<(), Stop> {
        self.machine.iter_mut().for_each(Machine::restart);
        let model = &self.reference.model;
        if model.ranks.is_empty() && !model.prunes_when && self.cuts.is_empty() {
            return self.reference.start_states(&mut |_, packed| out.push(packed, Cost::default()));
        }
        let mut edges = Edges::new(self);
        self.reference.start_states(&mut |_, packed| edges.push(0, packed, Cost::default()))?;
        self.apply_hints(&mut edges, 0)?;
        if !self.cuts.is_empty() {
            self.apply_rules(&mut edges, 0);
        }
        out.append(edges.targets());
        Ok(())
    }

    fn expand(&mut self, batch: Batch<'_>, out: &mut Edges) -> Result<(), Stop> {
        let first = out.to.len();
        self.step(batch, None, out)?;
        if !self.cuts.is_empty() {
            self.apply_rules(out, first);
        }
        if self.puts_fewest_ways_first && batch.len() == 1 {
            self.order_by_ways_onward(out, first)?;
        }
        Ok(())
    }

    fn expand_unseen(
        &mut self,
        batch: Batch<'_>,
        visited: &mut Visited,
        out: &mut Edges,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        if self.cuts.is_empty() && visited.marks().is_some() {
            return self.step(batch, Some((visited, meter)), out);
        }
        let first = out.to.len();
        self.expand(batch, out)?;
        visited.sift_from(out, first, meter)
    }

    fn run_queue(&mut self, queue: &mut Fifo, visited: &mut Visited) -> Result<Advance, Stop> {
        let is_watched = self.is_watched();
        let (Some(machine), Some(marks), false) = (&mut self.machine, visited.marks(), is_watched) else {
            return Ok(Advance::Stuck);
        };
        let first = queue.next;
        let advance = machine.run_queue(self.reference.searched(), queue, marks)?;
        self.note_expanded(queue.reached.targets().slice(first..queue.next));
        Ok(advance)
    }

    fn run_stack(&mut self, stack: &mut Edges, visited: &mut Visited) -> Result<(Advance, usize), Stop> {
        let is_watched = self.is_watched();
        let (Some(machine), Some(marks), false) = (&mut self.machine, visited.marks(), is_watched) else {
            return Ok((Advance::Stuck, 0));
        };
        let height = stack.to.len();
        let advance = machine.run_stack(self.reference.searched(), stack, marks)?;
        self.note_expanded(stack.targets().slice(height.min(stack.to.len())..stack.to.len()));
        Ok(advance)
    }

    fn run_frontier(&mut self, mut frontier: Frontier<'_>, meter: &mut Meter) -> Result<Advance, Stop> {
        let adjusts_estimates = frontier.estimates.is_some() && self.reference.query.exactly_at.is_some();
        let is_watched = self.is_watched() || adjusts_estimates;
        let (Some(machine), false) = (&mut self.machine, is_watched) else { return Ok(Advance::Stuck) };
        let note = |batch: &States| self.touched.note(&self.reference.layout, batch.batch());
        machine.run_frontier(self.reference.searched(), &mut frontier, meter, note)
    }

    fn goals(&mut self, batch: Batch<'_>, out: &mut Vec<bool>) -> Result<(), Stop> {
        out.extend(self.probe(Probe::Goal, batch)?.iter().map(|&number| number != 0));
        Ok(())
    }

    fn estimates(&mut self, batch: Batch<'_>, out: &mut Vec<i64>) -> Result<(), Stop> {
        let Reference { query, model, .. } = &self.reference;
        let arrival = query.exactly_at.filter(|_| model.measure == Some(Clock::Time));
        let estimates = self.probe(Probe::Estimate, batch)?;
        match arrival {
            // Every route ends at that very time.
            Some(end) => {
                out.extend(estimates.iter().zip(batch.costs).map(|(&estimate, time)| estimate.max(end - time)))
            }
            None => out.extend(estimates),
        }
        Ok(())
    }
}

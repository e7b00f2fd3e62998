//! A query as a state graph: packed states, stepped by the plain interpreter or the batch one.

mod batch;
mod layout;
mod reference;

pub use layout::{Form, Keep, Layout};
pub use reference::Reference;

use crate::analysis::Query;
use crate::budget::Stop;
use crate::graph::{Batch, Cuts, Edges, Profile, StateGraph, StateView, States};
use crate::ir::{Clock, Expr, Rank};
use crate::value::{Cell, CellSet};

/// What a search keeps in its states and counts as its cost.
#[derive(Clone, Debug)]
pub struct Model<'p> {
    /// The clock that is the cost of an edge; with none, edges cost nothing.
    pub measure: Option<Clock>,
    /// What each edge adds to the measure, if all add the same.
    pub uniform_cost: Option<i64>,
    pub clocks: [Keep; 3],
    /// The measures of dominance that the cost does not already stand for.
    pub ranks: Vec<&'p Rank>,
    pub has_trail: bool,
    pub prunes_when: bool,
    pub has_estimate: bool,
    /// The search wants each state only at its least cost, so edges that cannot improve on one may be left out.
    pub wants_least_only: bool,
}

/// The cell of a state that was expanded, or that the named rule cut.
pub type SearchEvent = (Cell, Option<std::rc::Rc<str>>);

/// An expression that is evaluated on states.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Probe {
    Goal,
    Estimate,
    PruneWhen,
    Rank(usize),
    GoalKey,
}

/// The states and moves of one question.
pub struct SpecGraph<'p> {
    pub reference: Reference<'p>,
    batch: Option<batch::Machine<'p>>,
    pub cuts: Cuts,
    pub pruned_when: u64,
    /// If present, everything that the search does, in order.
    pub events: Option<Vec<SearchEvent>>,
    /// The cells of the states expanded so far, to tell how close a stopped search came.
    pub touched: CellSet,
    numbers: Vec<i64>,
    work: usize,
}

impl<'p> SpecGraph<'p> {
    /// With `batched`, uses the batch interpreter if it can run these rules.
    pub fn new(query: Query<'p>, model: Model<'p>, batched: bool) -> Result<Self, Stop> {
        let reference = Reference::new(query, model)?;
        let batch = if batched { batch::Machine::new(&reference) } else { None };
        let touched = CellSet::empty(reference.layout.shape);
        Ok(SpecGraph {
            reference,
            batch,
            cuts: Cuts::default(),
            pruned_when: 0,
            events: None,
            touched,
            numbers: vec![],
            work: 0,
        })
    }

    pub fn is_batched(&self) -> bool {
        self.batch.is_some()
    }

    /// Fills `numbers` with the probe's value on each state: a number, 0 or 1, or a cell's index.
    fn probe(&mut self, probe: Probe, batch: Batch) -> Result<(), Stop> {
        self.numbers.clear();
        match &mut self.batch {
            Some(machine) => machine.probe(probe, batch, &mut self.reference, &mut self.numbers),
            None => (0..batch.len()).try_for_each(|index| {
                self.reference.probe(probe, batch, index).map(|number| self.numbers.push(number))
            }),
        }
    }

    /// The question's `goal_key` on each state, as `Layout::key_number` gives it.
    pub fn goal_keys(&mut self, batch: Batch) -> Result<&[i64], Stop> {
        self.probe(Probe::GoalKey, batch).map(|()| &self.numbers[..])
    }

    /// Fills in the ranks of the states from `first` on, and drops those that a rule cuts.
    fn finish(&mut self, edges: &mut Edges, first: usize) -> Result<(), Stop> {
        let (count, ranks, words) = (edges.to.len(), self.reference.model.ranks.len(), self.reference.layout.words);
        for rank in 0..ranks {
            self.probe(Probe::Rank(rank), edges.targets().slice(first..count))?;
            let flip = if self.reference.model.ranks[rank].more_is_better { !0 } else { 0 };
            (first..count).for_each(|index| {
                edges.to.state_mut(index)[words - ranks + rank] = (self.numbers[index - first] ^ flip) as u64
            });
        }
        let prunes_when = self.reference.model.prunes_when;
        if !prunes_when && self.cuts.is_empty() {
            return Ok(());
        }
        if prunes_when {
            self.probe(Probe::PruneWhen, edges.targets().slice(first..count))?;
            self.pruned_when += self.numbers.iter().sum::<i64>() as u64;
        } else {
            self.numbers.clear();
            self.numbers.resize(count - first, 0);
        }
        let (layout, targets) = (&self.reference.layout, edges.targets());
        for index in first..if self.cuts.is_empty() && self.events.is_none() { first } else { count } {
            let (state, is_cut) = (targets.state(index), &mut self.numbers[index - first]);
            let variable = |name: &str| layout.variable_number(state, name);
            let view = StateView {
                cell: layout.cell(state),
                time: layout.true_time(state, targets.spent(index)),
                trail: layout.trail(state).map(|trail| (layout.shape, trail)),
                variable: &variable,
            };
            let rule = if *is_cut == 1 { Some("when") } else { self.cuts.cut(&view) };
            *is_cut = rule.is_some().into();
            if let (Some(events), Some(cell), Some(rule)) = (&mut self.events, view.cell, rule) {
                events.push((cell, Some(rule.into())));
            }
        }
        edges.retain_targets(first, |_, index| self.numbers[index - first] == 0);
        Ok(())
    }
}

impl StateGraph for SpecGraph<'_> {
    fn state_words(&self) -> usize {
        self.reference.layout.words
    }

    fn profile(&self) -> Profile {
        let Reference { layout, model, query, .. } = &self.reference;
        let cost_items = query.rules().cost_items.filter(|_| model.measure == Some(Clock::Cost)).unwrap_or(1);
        Profile {
            words: layout.words,
            key_words: layout.key_words,
            ranks: model.ranks.len(),
            dense_bits: layout.dense_bits(),
            cost_items,
            uniform_cost: model.uniform_cost,
        }
    }

    fn starts(&mut self, out: &mut States) -> Result<(), Stop> {
        self.batch.iter_mut().for_each(batch::Machine::restart);
        let mut edges = Edges::new(self);
        self.reference.starts(&mut edges)?;
        self.finish(&mut edges, 0)?;
        out.append(edges.targets());
        Ok(())
    }

    fn expand(&mut self, batch: Batch<'_>, out: &mut Edges) -> Result<(), Stop> {
        let (first, layout) = (out.to.len(), &self.reference.layout);
        if layout.has_walker {
            let words = self.touched.words_mut();
            let ([layer, row, col], shape) = (layout.pos.map(|slot| (slot.shift, slot.mask())), layout.shape);
            for index in 0..batch.len() {
                let word = batch.data[index * layout.words];
                let cell = (((word >> layer.0 & layer.1) * shape.rows as u64 + (word >> row.0 & row.1))
                    * shape.cols as u64
                    + (word >> col.0 & col.1)) as usize;
                words[cell / 64] |= 1 << (cell % 64);
            }
        }
        if let Some(events) = &mut self.events {
            events.extend((0..batch.len()).filter_map(|index| Some((layout.cell(batch.state(index))?, None))));
        }
        match &mut self.batch {
            Some(machine) => machine.expand(batch, &mut self.reference, out).inspect_err(|_| machine.restart())?,
            None => (0..batch.len()).try_for_each(|index| self.reference.expand(batch, index, out))?,
        }
        // An engine's meter counts states, which says little where they are wide or have many moves.
        self.work += (out.to.len() - first + 16) * self.reference.layout.words;
        if self.work > 1 << 12 {
            self.work = 0;
            self.reference.query.instance.budget.check()?;
        }
        self.finish(out, first)
    }

    fn goals(&mut self, batch: Batch<'_>, out: &mut Vec<bool>) -> Result<(), Stop> {
        self.probe(Probe::Goal, batch)?;
        out.extend(self.numbers.iter().map(|&number| number != 0));
        Ok(())
    }

    fn estimates(&mut self, batch: Batch<'_>, out: &mut Vec<i64>) -> Result<(), Stop> {
        self.probe(Probe::Estimate, batch)?;
        let Reference { query, model, .. } = &self.reference;
        match query.exactly_at {
            // Every route ends at that very time.
            Some(end) if model.measure == Some(Clock::Time) => {
                out.extend(self.numbers.iter().zip(batch.costs).map(|(&estimate, time)| estimate.max(end - time)))
            }
            _ => out.extend(&self.numbers),
        }
        Ok(())
    }
}

/// The author's estimate, if it speaks of this search's goal and measure.
fn estimate_of<'p>(query: &Query<'p>, model: &Model) -> Option<&'p Expr> {
    let program = query.instance.program;
    program.hints.estimate.as_ref().filter(|_| model.has_estimate && model.measure == Some(program.rules.cost_clock()))
}

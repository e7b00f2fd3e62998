//! A graph that passes an engine's calls on to the real one, and logs them.
//!
//! The real graph and the engine's own table decide what is kept. The reference rules are run beside them only to
//! name each move, and to say why it came to nothing.

use rustc_hash::FxHashMap;
use triomphe::Arc;

use super::log::{Attempted, Ending, Fate, Frontier, Log, Node, Step};
use super::reasons::Reasons;
use crate::budget::Stop;
use crate::compile::SpecGraph;
use crate::eval::{Attempt, Namer, State};
use crate::graph::{Batch, Cost, Edges, Meter, Profile, StateGraph, States, Visited};
use crate::ir::Clock;
use crate::plan::Plan;

/// Of the refused moves from one state, no more are logged.
const MOST_REFUSALS: usize = 12;
/// So much of a state takes about as much room as a move.
const BYTES_PER_MOVE: usize = 12;

/// What a move leads to under the reference rules.
struct Arrival {
    name: Arc<String>,
    state: State,
    packed: Vec<u64>,
    cost: Cost,
}

/// A node that later arrivals are held against.
struct Known {
    node: usize,
    ranks: Vec<i64>,
}

pub struct Observer<'p> {
    graph: Box<SpecGraph<'p>>,
    profile: Profile,
    /// It holds also where the cost stands for all of the ranks.
    has_dominance: bool,
    reasons: Reasons<'p>,
    namer: Namer,
    log: Log,
    room: usize,
    /// The last node of each state and cost that the engine was given.
    given: FxHashMap<(Vec<u64>, Cost), usize>,
    /// By the words that make states "otherwise equal".
    known: FxHashMap<Vec<u64>, Vec<Known>>,
    /// Likewise, those that are waiting.
    waiting: FxHashMap<Vec<u64>, Vec<Known>>,
}

/// The engine's visited table, if it has the graph apply that.
type Table<'t> = Option<(&'t mut Visited, &'t mut Meter)>;

impl<'p> Observer<'p> {
    pub fn new(graph: Box<SpecGraph<'p>>, plan: &Plan, frontier: Frontier, room: usize) -> Result<Self, Stop> {
        let log = Log {
            frontier,
            measure: plan.model.measure,
            time: plan.model.clocks[Clock::Time as usize],
            nodes: vec![],
            steps: vec![],
            is_whole: true,
            expanded: 0,
            ending: Ending::Unknown,
        };
        Ok(Observer {
            profile: Profile { is_watched: true, ..graph.profile() },
            has_dominance: plan.has_dominance,
            reasons: Reasons::new(&graph.reference.query, plan)?,
            namer: Namer::default(),
            graph,
            log,
            room,
            given: FxHashMap::default(),
            known: FxHashMap::default(),
            waiting: FxHashMap::default(),
        })
    }

    pub fn into_log(self) -> Log {
        self.log
    }

    /// Whether to log the step that is about to be taken. Once one is left out, so are all the rest.
    fn logs_next_step(&mut self) -> bool {
        self.log.is_whole &= self.room > 0;
        self.log.is_whole
    }

    fn node_of(&self, batch: Batch, index: usize) -> Option<usize> {
        self.given.get(&(batch.state(index).to_vec(), batch.cost(index))).copied()
    }

    fn expand_each(&mut self, batch: Batch, mut table: Table, out: &mut Edges) -> Result<(), Stop> {
        let mut edges = Edges::new(self);
        for index in 0..batch.len() {
            self.log.expanded += 1;
            edges.clear();
            self.graph.expand(batch.slice(index..index + 1), &mut edges)?;
            let targets = edges.targets();
            let mut admitted = Vec::new();
            for edge in 0..targets.len() {
                let is_admitted = match &mut table {
                    Some((visited, meter)) => visited.insert(targets.state(edge), targets.cost(edge), meter)?,
                    None => true,
                };
                admitted.push(is_admitted);
                if is_admitted {
                    out.push(index, targets.state(edge), targets.cost(edge));
                }
            }
            if self.logs_next_step()
                && let Some(node) = self.node_of(batch, index)
            {
                self.take(node, batch.state(index));
                let (arrivals, refusals) = self.try_moves(node)?;
                let mut attempts = self.judge(Some(node), arrivals, targets, &admitted)?;
                attempts.extend(refusals);
                self.push(Step::Expand(node, attempts));
            }
        }
        Ok(())
    }

    fn push(&mut self, step: Step) {
        self.room = self.room.saturating_sub(1 + step.attempts().len());
        self.log.steps.push(step);
    }

    /// The node's turn has come.
    fn take(&mut self, node: usize, packed: &[u64]) {
        self.log.nodes[node].taken_at = Some(self.log.steps.len());
        self.log.nodes[node].fate = Fate::Kept;
        if self.log.frontier == Frontier::Stack {
            self.make_known(node, packed);
        }
    }

    fn try_moves(&mut self, node: usize) -> Result<(Vec<Arrival>, Vec<Attempted>), Stop> {
        let (reference, Node { state: from, cost, .. }) = (&mut self.graph.reference, &self.log.nodes[node]);
        let (mut arrivals, mut refusals) = (Vec::new(), Vec::new());
        for choice in reference.choices(from)?.iter() {
            let attempt = reference.attempt(from, choice)?;
            let (state, packed) = reference.arrived();
            if let Attempt::Made(step) = attempt {
                let name = self.namer.name(choice, &reference.query.instance, from)?;
                let cost = cost.checked_add(reference.edge_cost(&step)).unwrap_or(*cost);
                arrivals.push(Arrival { name, state: state.clone(), packed: packed.to_vec(), cost });
            } else if refusals.len() < MOST_REFUSALS {
                // What a move `says` may have no value if the move is not possible.
                let name = self.namer.name(choice, &reference.query.instance, from);
                let name = name.unwrap_or_else(|_| choice.plain_name(reference.query.instance.program).into());
                let cell =
                    Some(choice.bound_for(&reference.query.instance, from.pos, state.pos)).filter(|&to| to != from.pos);
                refusals.push(Attempted::Refused(name, cell, self.reasons.for_refusal(reference, attempt)));
            }
        }
        Ok((arrivals, refusals))
    }

    /// Makes a node of each arrival: first those that the graph gave as `targets`, in their order, then those it cut.
    fn judge(
        &mut self,
        parent: Option<usize>,
        mut arrivals: Vec<Arrival>,
        targets: Batch,
        admitted: &[bool],
    ) -> Result<Vec<Attempted>, Stop> {
        let unranked = self.profile.words - self.profile.ranks;
        let mut attempts = Vec::new();
        arrivals.reverse();
        for (edge, &is_admitted) in admitted.iter().enumerate() {
            let (packed, cost) = (targets.state(edge), targets.cost(edge));
            let is_its_edge =
                |arrival: &Arrival| arrival.packed[..unranked] == packed[..unranked] && arrival.cost == cost;
            let Some(place) = arrivals.iter().rposition(is_its_edge) else { continue };
            let is_sifted = self.log.frontier != Frontier::Stack;
            let fate = if is_sifted && is_admitted { Fate::Kept } else { self.fate_of(packed, cost) };
            let node = self.log.nodes.len();
            let is_kept = matches!(fate, Fate::Kept);
            attempts.push(self.add(parent, arrivals.remove(place), fate));
            if is_admitted {
                self.given.insert((packed.to_vec(), cost), node);
            }
            if is_kept && is_sifted {
                self.make_known(node, packed);
            }
            if is_kept {
                let ranks = self.ranks(packed);
                self.waiting.entry(packed[..self.profile.key_words].to_vec()).or_default().push(Known { node, ranks });
            }
        }
        while let Some(arrival) = arrivals.pop() {
            if let Some(rule) = self.graph.rule_that_cuts(&arrival.packed, arrival.cost)? {
                let fate = self.reasons.for_cut(&rule, &arrival.state);
                attempts.push(self.add(parent, arrival, fate));
            }
        }
        Ok(attempts)
    }

    fn add(&mut self, parent: Option<usize>, Arrival { name, state, packed, cost }: Arrival, fate: Fate) -> Attempted {
        let items: usize = state.variables.iter().map(|value| value.size()).sum();
        self.room = self.room.saturating_sub((packed.len() + 4 * items) / BYTES_PER_MOVE);
        self.log.nodes.push(Node { parent, state, cost, estimate: None, fate, taken_at: None, bettered_at: None });
        Attempted::Made(name, self.log.nodes.len() - 1)
    }

    /// Of each, less is better.
    fn ranks(&self, packed: &[u64]) -> Vec<i64> {
        packed[self.profile.words - self.profile.ranks..].iter().map(|&rank| rank as i64).collect()
    }

    fn fate_of(&self, packed: &[u64], cost: Cost) -> Fate {
        let ranks = self.ranks(packed);
        let cost_of = |known: &Known| self.log.nodes[known.node].cost;
        let known = self.known.get(&packed[..self.profile.key_words]).into_iter().flatten();
        match known.rev().find(|known| is_as_good((&known.ranks, cost_of(known)), (&ranks, cost))) {
            None => Fate::Kept,
            Some(known) if known.ranks != ranks => Fate::Dominated(known.node),
            Some(known) if self.has_dominance && ranks.is_empty() && cost_of(known) < cost => {
                Fate::Dominated(known.node)
            }
            Some(known) => Fate::Seen(known.node),
        }
    }

    fn make_known(&mut self, node: usize, packed: &[u64]) {
        let (key, ranks, cost) = (&packed[..self.profile.key_words], self.ranks(packed), self.log.nodes[node].cost);
        let Log { nodes, steps, .. } = &mut self.log;
        if let Some(waiting) = self.waiting.get_mut(key) {
            waiting.retain(|other| {
                let is_bettered = is_as_good((&ranks, cost), (&other.ranks, nodes[other.node].cost));
                if is_bettered && other.node != node {
                    nodes[other.node].bettered_at = Some(steps.len());
                }
                !is_bettered
            });
        }
        self.known.entry(key.to_vec()).or_default().push(Known { node, ranks });
    }
}

fn is_as_good((ranks, cost): (&[i64], Cost), (other_ranks, other_cost): (&[i64], Cost)) -> bool {
    cost <= other_cost && ranks.iter().zip(other_ranks).all(|(rank, other)| rank <= other)
}

impl StateGraph for Observer<'_> {
    fn state_words(&self) -> usize {
        self.profile.words
    }

    fn profile(&self) -> Profile {
        self.profile
    }

    fn starts(&mut self, out: &mut States) -> Result<(), Stop> {
        let first = out.len();
        self.graph.starts(out)?;
        let starts = out.batch().slice(first..out.len());
        self.log.is_whole &= starts.len() <= self.room;
        if !self.logs_next_step() {
            return Ok(());
        }
        self.given.clear();
        self.known.clear();
        self.waiting.clear();
        let (name, mut arrivals) = (Arc::new("start".to_string()), Vec::new());
        self.graph.reference.start_states(&mut |state, packed| {
            let (name, state, packed) = (name.clone(), state.clone(), packed.to_vec());
            arrivals.extend((arrivals.len() <= self.room).then_some(Arrival {
                name,
                state,
                packed,
                cost: Cost::default(),
            }));
        })?;
        let attempts = self.judge(None, arrivals, starts, &vec![true; starts.len()])?;
        self.push(Step::Begin(attempts));
        Ok(())
    }

    fn expand(&mut self, batch: Batch<'_>, out: &mut Edges) -> Result<(), Stop> {
        self.expand_each(batch, None, out)
    }

    fn expand_unseen(
        &mut self,
        batch: Batch<'_>,
        visited: &mut Visited,
        out: &mut Edges,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        self.expand_each(batch, Some((visited, meter)), out)
    }

    fn goals(&mut self, batch: Batch<'_>, out: &mut Vec<bool>) -> Result<(), Stop> {
        let first = out.len();
        self.graph.goals(batch, out)?;
        let cheapest = (0..batch.len()).filter(|&index| out[first + index]).min_by_key(|&index| batch.cost(index));
        if let Some(index) = cheapest
            && self.logs_next_step()
            && let Some(node) = self.node_of(batch, index)
        {
            self.take(node, batch.state(index));
            self.push(Step::Goal(node));
        }
        Ok(())
    }

    fn estimates(&mut self, batch: Batch<'_>, out: &mut Vec<i64>) -> Result<(), Stop> {
        let first = out.len();
        self.graph.estimates(batch, out)?;
        for index in 0..if self.log.is_whole { batch.len() } else { 0 } {
            if let Some(node) = self.node_of(batch, index) {
                self.log.nodes[node].estimate = Some(out[first + index]);
            }
        }
        Ok(())
    }
}

//! The log of a search, as the viewer reads it. It is long, so its parts are rows, and its texts are numbered.

use serde::Serialize;

use super::album::{Album, AlbumMaker, Numbered};
use crate::budget::Stop;
use crate::diagnostic::words::counted;
use crate::ir::Clock;
use crate::kernel::Period;
use crate::observe::{self, Attempted, Ending, Fate, Frontier, Log, Variant, observe};
use crate::value::Cell;
use crate::view::Scene;
use crate::view::scenery::Scenery;

/// A place in `Search::texts`.
type Text = usize;
/// A place in `Search::nodes`.
type NodeId = usize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Search {
    frontier: Frontier,
    /// How the whole search ended, as a sentence.
    ending: String,
    is_whole: bool,
    /// The clock that is the search's cost, unless that is the time.
    cost_name: Option<&'static str>,
    texts: Vec<String>,
    facets: Vec<Facet>,
    album: Album,
    nodes: Vec<Node>,
    steps: Vec<Step>,
}

/// A part of the state other than the cell.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Facet {
    name: String,
    is_time: bool,
}

/// Its parent, cell, time, cost, estimate, look, place in a priority queue, the step that bettered it, and its facets.
#[derive(Serialize)]
struct Node(Option<NodeId>, Option<usize>, Text, Text, Option<i64>, Option<usize>, usize, Option<usize>, Vec<Text>);

/// Its kind, its node, and the moves that it tried.
#[derive(Serialize)]
struct Step(&'static str, Option<NodeId>, Vec<Attempt>);

/// Each begins with its kind and the name of the move.
#[derive(Serialize)]
#[serde(untagged)]
enum Attempt {
    /// `kept`, with the new node; or `seen`, with the old one.
    Arrival(&'static str, Text, NodeId),
    /// With the better node.
    Dominated(&'static str, Text, NodeId, NodeId),
    /// With the rule and its reason.
    Cut(&'static str, Text, NodeId, Text, Text),
    /// With the cell that it was bound for, and the reason.
    Refused(&'static str, Text, Option<usize>, Text),
}

struct Writer<'a, 'p> {
    scene: &'a Scene<'p>,
    log: &'a Log,
    /// For each node of the log, its number here. One that was seen before has that of the earlier one.
    numbers: Vec<NodeId>,
    texts: Numbered<String>,
}

impl Search {
    /// `room` is about how many moves it may tell of.
    pub fn new(scene: &Scene, scenery: &Scenery, variant: &Variant, room: usize) -> Result<Self, Stop> {
        let log = observe(variant, room)?;
        let (mut numbers, mut written) = (Vec::new(), Vec::new());
        for node in &log.nodes {
            if let Fate::Seen(earlier) = node.fate {
                numbers.push(numbers[earlier]);
            } else {
                numbers.push(written.len());
                written.push(node);
            }
        }
        let mut writer = Writer { scene, log: &log, numbers, texts: Numbered::default() };
        let mut album = AlbumMaker::new(scenery, super::is_drawn(scene));
        let mut nodes = Vec::new();
        for (node, turn) in written.iter().zip(turns(&written)) {
            let is_looked_at = node.taken_at.is_some() || node.parent.is_none();
            let look = if is_looked_at { album.look(&node.state)? } else { None };
            nodes.push(writer.node(node, look, turn));
        }
        let steps = log.steps.iter().map(|step| writer.step(step)).collect();
        let variables = scene.program.rules.own_variables().iter();
        let variables = variables.map(|variable| Facet { name: variable.name.clone(), is_time: false });
        Ok(Search {
            frontier: log.frontier,
            ending: ending(&log),
            is_whole: log.is_whole,
            cost_name: log.measure.filter(|&clock| clock != Clock::Time).map(Clock::name),
            facets: phase_name(&log).map(|name| Facet { name, is_time: true }).into_iter().chain(variables).collect(),
            texts: writer.texts.into_iter().collect(),
            album: album.finish(),
            nodes,
            steps,
        })
    }
}

/// For each node, its place in the order in which a priority queue gives them up.
fn turns(nodes: &[&observe::Node]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.sort_by_key(|&index| {
        let node = nodes[index];
        (node.cost.with_estimate(node.estimate.unwrap_or(0)), node.taken_at.unwrap_or(usize::MAX))
    });
    let mut turns = vec![0; nodes.len()];
    order.into_iter().enumerate().for_each(|(turn, index)| turns[index] = turn);
    turns
}

fn ending(log: &Log) -> String {
    let states = counted(log.expanded, "state");
    match &log.ending {
        Ending::Found => format!("It finds a route, with {states} expanded."),
        Ending::Exhausted => format!("It ends with no route, with {states} expanded."),
        Ending::Unknown => format!("It was cut off with {states} expanded, so its result is unknown."),
        Ending::Failed(message) => format!("It fails with {states} expanded: {message}."),
    }
}

/// `None` if the time is no part of a state.
fn phase_name(log: &Log) -> Option<String> {
    match log.time.period {
        Some(Period::NONE) => None,
        Some(Period { start: 0, length }) => Some(format!("t % {length}")),
        _ => Some("t".to_string()),
    }
}

fn phase(period: Option<Period>, time: i64) -> String {
    match period {
        Some(period @ Period { start: 0, .. }) => period.fold(time).to_string(),
        Some(Period { start, length: 1 }) if time >= start => format!("{start} or more"),
        Some(period @ Period { start, length }) if time >= start => format!("{} + {length}n", period.fold(time)),
        _ => time.to_string(),
    }
}

impl Writer<'_, '_> {
    fn text(&mut self, text: &str) -> Text {
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.to_string()).0)
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        self.scene.shape.index(cell).filter(|_| self.scene.program.rules.start.is_some())
    }

    fn cost(&mut self, node: &observe::Node) -> Text {
        match self.scene.program.rules.cost_items.filter(|_| self.log.measure == Some(Clock::Cost)) {
            Some(items) => self.text(&format!("{:?}", &node.cost.items()[..items])),
            None => self.text(&node.cost.number().to_string()),
        }
    }

    fn node(&mut self, node: &observe::Node, look: Option<usize>, turn: usize) -> Node {
        let (scene, state) = (self.scene, &node.state);
        let time = state.clocks[Clock::Time as usize];
        let phase = phase_name(self.log).map(|_| phase(self.log.time.period, time));
        let values = phase.into_iter().chain(state.variables.iter().map(|value| scene.value_text(value)));
        let facets = values.map(|value| self.text(&value)).collect();
        let (parent, cost) = (node.parent.map(|parent| self.numbers[parent]), self.cost(node));
        let bettered_at = node.bettered_at.filter(|_| node.taken_at.is_none());
        let estimate = node.estimate.filter(|_| scene.program.hints.estimate.is_some());
        let time = self.text(&time.to_string());
        Node(parent, self.index(state.pos), time, cost, estimate, look, turn, bettered_at, facets)
    }

    fn step(&mut self, step: &observe::Step) -> Step {
        let attempts = step.attempts().iter().map(|attempt| self.attempt(attempt)).collect();
        match *step {
            observe::Step::Begin(_) => Step("begin", None, attempts),
            observe::Step::Expand(node, _) => Step("expand", Some(self.numbers[node]), attempts),
            observe::Step::Goal(node) => Step("goal", Some(self.numbers[node]), attempts),
        }
    }

    fn attempt(&mut self, attempt: &Attempted) -> Attempt {
        let (name, node) = match attempt {
            Attempted::Made(name, node) => (self.text(name), *node),
            Attempted::Refused(name, cell, reason) => {
                let cell = cell.and_then(|cell| self.index(cell));
                return Attempt::Refused("refused", self.text(name), cell, self.text(reason));
            }
        };
        let number = self.numbers[node];
        match &self.log.nodes[node].fate {
            Fate::Kept => Attempt::Arrival("kept", name, number),
            Fate::Seen(_) => Attempt::Arrival("seen", name, number),
            Fate::Dominated(better) => Attempt::Dominated("dominated", name, number, self.numbers[*better]),
            Fate::Cut { rule, reason } => Attempt::Cut("cut", name, number, self.text(rule), self.text(reason)),
        }
    }
}

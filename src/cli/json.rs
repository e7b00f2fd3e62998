//! The objects that `--json` prints. Their fields are a contract; those of `explain` are in `solve::Explanation`.

use petgraph::visit::EdgeRef;
use serde::{Serialize, Serializer};

use crate::ir::Program;
use crate::search::Verdict;
use crate::view::{Scene, dot};
use crate::{diagnostic, execute, graph, value};

/// Pairs, written as an object that keeps their order.
pub struct Object<'a, V>(pub &'a [(String, V)]);

impl<V: Serialize> Serialize for Object<'_, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Cell {
    Flat(i32, i32),
    Layered(i32, i32, i32),
}

impl Cell {
    fn new(cell: value::Cell, program: &Program) -> Self {
        if program.is_layered() {
            Cell::Layered(cell.layer, cell.row, cell.col)
        } else {
            Cell::Flat(cell.row, cell.col)
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Cost<'a> {
    Number(i64),
    List(&'a [i64]),
}

impl<'a> Cost<'a> {
    fn new(cost: &'a graph::Cost, program: &Program) -> Self {
        match program.rules.cost_items {
            Some(count) => Cost::List(&cost.items()[..count]),
            None => Cost::Number(cost.number()),
        }
    }
}

/// An error, a warning or advice, from any command.
#[derive(Serialize)]
pub struct Diagnostic<'a> {
    severity: Severity,
    code: &'static str,
    message: &'a str,
    help: String,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    /// What `check --fix` would do.
    #[serde(skip_serializing_if = "Option::is_none")]
    repair: Option<Repair<'a>>,
}

/// The text from one place up to another is replaced.
#[derive(Serialize)]
struct Repair<'a> {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    text: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Error,
    Warning,
    Advice,
}

impl<'a> Diagnostic<'a> {
    pub fn new(diagnostic: &'a diagnostic::Diagnostic) -> Self {
        let severity = match diagnostic.severity() {
            diagnostic::Severity::Error => Severity::Error,
            diagnostic::Severity::Warning => Severity::Warning,
            diagnostic::Severity::Advice => Severity::Advice,
        };
        let (file, line, column) = match diagnostic.location() {
            Some((file, line, column)) => (Some(file), Some(line), Some(column)),
            None => (None, None, None),
        };
        let help = diagnostic.full_help();
        let repair = diagnostic.repair().zip(diagnostic.spec()).map(|(fix, spec)| {
            let [start, end] =
                [fix.span.start, fix.span.end].map(|at| spec.excerpt(diagnostic::Span { start: at, end: at }));
            Repair {
                line: start.line,
                column: start.column,
                end_line: end.line,
                end_column: end.column,
                text: &fix.text,
            }
        });
        Diagnostic {
            severity,
            code: diagnostic.code(),
            message: diagnostic.message(),
            help,
            file,
            line,
            column,
            repair,
        }
    }
}

/// `run`: one case.
#[derive(Serialize)]
pub struct Case<'a> {
    pub case: usize,
    pub status: Status,
    pub output: &'a [String],
    pub stats: Stats<'a>,
    /// In a sweep, the values of the swept parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<Object<'a, i64>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Answered,
    Limit,
}

#[derive(Serialize)]
pub struct Stats<'a> {
    engine: &'a str,
    backend: &'a str,
    states: u64,
    pruned: Object<'a, u64>,
}

impl<'a> Stats<'a> {
    pub fn new(stats: &'a execute::Stats) -> Self {
        Stats { engine: &stats.engine, backend: &stats.backend, states: stats.states, pruned: Object(&stats.pruned) }
    }
}

/// `test`: one spec.
#[derive(Serialize)]
pub struct Test {
    pub file: String,
    pub examples: usize,
    pub failed: usize,
}

/// `stress`.
#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Stress<'a> {
    Passed {
        cases: usize,
        skipped: usize,
        seed: u64,
    },
    Failed {
        fault: &'a str,
        input: &'a str,
        expected: &'a str,
        found: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<&'a str>,
        seed: u64,
    },
}

/// `verify`.
#[derive(Serialize)]
pub struct Verify {
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// `show`: a route, or why there is none.
#[derive(Serialize)]
pub struct Show<'a> {
    case: usize,
    status: Status,
    route: Option<Vec<Step<'a>>>,
    why: Option<&'a [String]>,
    /// Beside an opponent.
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<&'static str>,
    /// Under chance.
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<Vec<Advice<'a>>>,
}

#[derive(Serialize)]
struct Advice<'a> {
    state: &'a str,
    cell: Option<Cell>,
    r#move: Option<&'a str>,
    value: Option<f64>,
}

#[derive(Serialize)]
struct Step<'a> {
    t: i64,
    r#move: &'a str,
    cell: Option<Cell>,
    variables: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    opponent: bool,
}

impl<'a> Show<'a> {
    pub fn new(case: usize, scene: &'a Scene) -> Self {
        let steps = scene.steps.iter().enumerate().map(|(index, step)| Step {
            opponent: scene.is_opponents(index),
            t: step.time,
            r#move: &step.name,
            cell: step.cell.map(|cell| Cell::new(cell, scene.program)),
            variables: scene.variables(&step.state, None),
        });
        let route = if scene.steps.is_empty() { None } else { Some(steps.collect()) };
        let why = scene.why.as_ref().map(|why| why.lines.as_slice());
        let policy = scene.policy.as_ref().map(|policy| {
            let each = policy.advice.iter().map(|advice| Advice {
                state: &advice.state,
                cell: advice.cell.map(|cell| Cell::new(cell, scene.program)),
                r#move: advice.name.as_deref(),
                value: advice.value,
            });
            each.collect()
        });
        Show { case, status: Status::Answered, route, why, outcome: scene.verdict.map(Verdict::word), policy }
    }
}

/// `graph`.
#[derive(Serialize)]
pub struct Graph<'a> {
    summary: Summary,
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge<'a>>,
}

#[derive(Serialize)]
struct Summary {
    states: usize,
    edges: usize,
    dead_ends: usize,
    components: usize,
}

#[derive(Serialize)]
struct Node<'a> {
    id: usize,
    label: &'a str,
    cell: Option<Cell>,
    start: bool,
    goal: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    opponent: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    lost: bool,
}

#[derive(Serialize)]
struct Edge<'a> {
    from: usize,
    to: usize,
    r#move: &'a str,
    cost: Cost<'a>,
    best: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    probability: Option<f64>,
}

impl<'a> Graph<'a> {
    pub fn new(picture: &dot::Picture<'a>) -> Self {
        let graph = picture.graph;
        let summary = Summary {
            states: graph.node_count(),
            edges: graph.edge_count(),
            dead_ends: picture.dead_ends(),
            components: picture.components(),
        };
        let nodes = graph.node_weights().enumerate().map(|(id, state)| Node {
            id,
            label: &state.label,
            cell: state.cell.map(|cell| Cell::new(cell, picture.program)),
            start: state.is_start,
            goal: state.is_goal,
            opponent: state.is_opponents_turn,
            lost: state.is_lost,
        });
        let edges = graph.edge_references().map(|edge| Edge {
            from: edge.source().index(),
            to: edge.target().index(),
            r#move: &edge.weight().name,
            cost: Cost::new(&edge.weight().cost, picture.program),
            best: picture.is_best(edge.id()),
            probability: edge.weight().probability.map(|(weight, total)| weight as f64 / total as f64),
        });
        Graph { summary, nodes: nodes.collect(), edges: edges.collect() }
    }
}

//! A state graph as DOT or JSON, with its best route marked.

use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use serde_json::json;

use crate::diagnostic::words::{counted, printable};
use crate::execute::Route;
use crate::ir::{Clock, Program};
use crate::solve::{MoveInfo, StateInfo};

pub struct Picture<'a> {
    graph: &'a DiGraph<StateInfo, MoveInfo>,
    program: &'a Program,
    best: Vec<EdgeIndex>,
}

fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n")
    )
}

impl<'a> Picture<'a> {
    pub fn new(graph: &'a DiGraph<StateInfo, MoveInfo>, program: &'a Program, route: Option<&Route>) -> Self {
        let follow = |route: &Route| {
            let mut at =
                graph.node_indices().find(|&node| graph[node].is_start && graph[node].cell == route.steps[0].cell)?;
            let edges = route.steps.windows(2).map(|pair| {
                let is_step = |edge: &EdgeIndex| {
                    graph[*edge].name == pair[1].name
                        && pair[0].cost.checked_add(graph[*edge].cost) == Some(pair[1].cost)
                };
                let edge = graph
                    .edges(at)
                    .filter(|edge| graph[edge.target()].cell == pair[1].cell)
                    .map(|edge| edge.id())
                    .filter(is_step)
                    .min()?;
                at = graph.edge_endpoints(edge)?.1;
                Some(edge)
            });
            edges.collect()
        };
        let mut best: Vec<EdgeIndex> = route.and_then(follow).unwrap_or_default();
        best.sort_unstable();
        Picture { graph, program, best }
    }

    fn is_best(&self, edge: EdgeIndex) -> bool {
        self.best.binary_search(&edge).is_ok()
    }

    /// States, edges, dead ends and strongly connected components.
    fn counts(&self) -> [usize; 4] {
        let is_dead_end = |node: &NodeIndex| !self.graph[*node].is_goal && self.graph.edges(*node).next().is_none();
        [
            self.graph.node_count(),
            self.graph.edge_count(),
            self.graph.node_indices().filter(is_dead_end).count(),
            petgraph::algo::kosaraju_scc(self.graph).len(),
        ]
    }

    pub fn summary(&self) -> String {
        let named = self.counts().into_iter().zip(["state", "edge", "dead end", "strongly connected component"]);
        named.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(", ")
    }

    fn cost(&self, step: &MoveInfo) -> serde_json::Value {
        self.program.rules.cost_items.map_or(json!(step.cost.number()), |items| json!(step.cost.0[..items]))
    }

    pub fn dot(&self) -> String {
        let labels = self.graph.map(|_, _| "", |_, _| "");
        let edge = |_: &_, edge: petgraph::graph::EdgeReference<&str>| {
            let step = &self.graph[edge.id()];
            let is_plain = self.program.rules.cost_clock() == Clock::Time && step.cost.number() == 1;
            let label = if is_plain { step.name.clone() } else { format!("{} ({})", step.name, self.cost(step)) };
            format!(
                "label = {} {}",
                quoted(&label),
                if self.is_best(edge.id()) { "color = \"#0072b2\" penwidth = 3 " } else { "color = \"#888888\" " }
            )
        };
        let node = |_: &_, (node, _): (NodeIndex, &&str)| {
            let state = &self.graph[node];
            let fill = if state.is_goal {
                "#e69f00"
            } else if state.is_start {
                "#56b4e9"
            } else {
                "#ffffff"
            };
            format!(
                "label = {} shape = {} peripheries = {} style = filled fillcolor = \"{fill}\" ",
                quoted(&state.label),
                if state.is_start { "box" } else { "ellipse" },
                1 + u8::from(state.is_goal)
            )
        };
        format!(
            "// {}\n{}",
            self.summary(),
            Dot::with_attr_getters(&labels, &[Config::EdgeNoLabel, Config::NodeNoLabel], &edge, &node)
        )
    }

    pub fn json(&self) -> serde_json::Value {
        let ([states, edges, dead_ends, components], graph) = (self.counts(), self.graph);
        let cell =
            |state: &StateInfo| state.cell.map(|cell| cell.axes()[usize::from(!self.program.is_layered())..].to_vec());
        json!({
            "summary": { "states": states, "edges": edges, "dead_ends": dead_ends, "components": components },
            "nodes": graph.node_weights().enumerate().map(|(id, state)| json!({ "id": id, "label": state.label, "cell": cell(state), "start": state.is_start, "goal": state.is_goal })).collect::<Vec<_>>(),
            "edges": graph.edge_references().map(|edge| json!({ "from": edge.source().index(), "to": edge.target().index(), "move": edge.weight().name, "cost": self.cost(edge.weight()), "best": self.is_best(edge.id()) })).collect::<Vec<_>>(),
        })
    }
}

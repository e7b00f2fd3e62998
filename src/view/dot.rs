//! A state graph with its best route marked, and that as DOT.

use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::diagnostic::words::{counted, printable};
use crate::execute::Route;
use crate::ir::{Clock, Program};
use crate::solve::{MoveInfo, StateInfo};

pub struct Picture<'a> {
    pub graph: &'a DiGraph<StateInfo, MoveInfo>,
    pub program: &'a Program,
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

    pub fn is_best(&self, edge: EdgeIndex) -> bool {
        self.best.binary_search(&edge).is_ok()
    }

    pub fn dead_ends(&self) -> usize {
        let is_an_end = |node: NodeIndex| self.graph[node].is_goal || self.graph[node].is_lost;
        let is_dead_end = |node: &NodeIndex| !is_an_end(*node) && self.graph.edges(*node).next().is_none();
        self.graph.node_indices().filter(is_dead_end).count()
    }

    pub fn components(&self) -> usize {
        petgraph::algo::kosaraju_scc(self.graph).len()
    }

    pub fn summary(&self) -> String {
        let counts = [
            counted(self.graph.node_count(), "state"),
            counted(self.graph.edge_count(), "edge"),
            counted(self.dead_ends(), "dead end"),
            counted(self.components(), "strongly connected component"),
        ];
        counts.join(", ")
    }

    fn cost(&self, step: &MoveInfo) -> String {
        let Some(count) = self.program.rules.cost_items else { return step.cost.number().to_string() };
        let items: Vec<String> = step.cost.items()[..count].iter().map(i64::to_string).collect();
        format!("[{}]", items.join(","))
    }

    pub fn dot(&self) -> String {
        let labels = self.graph.map(|_, _| "", |_, _| "");
        let edge = |_: &_, edge: petgraph::graph::EdgeReference<&str>| {
            let step = &self.graph[edge.id()];
            let usual_cost = i64::from(!self.graph[edge.source()].is_opponents_turn);
            let is_usual = self.program.rules.cost_clock() == Clock::Time && step.cost.number() == usual_cost;
            let is_plain = is_usual || self.graph[edge.target()].is_lost;
            let mut label = if is_plain { step.name.clone() } else { format!("{} ({})", step.name, self.cost(step)) };
            label.extend(step.probability.map(|(weight, total)| format!(", p = {weight}/{total}")));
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
            } else if state.is_lost {
                "#cccccc"
            } else {
                "#ffffff"
            };
            let shape = match state {
                _ if state.is_start => "box",
                _ if state.is_opponents_turn => "hexagon",
                _ => "ellipse",
            };
            format!(
                "label = {} shape = {shape} peripheries = {} style = filled fillcolor = \"{fill}\" ",
                quoted(&state.label),
                1 + u8::from(state.is_goal)
            )
        };
        format!(
            "// {}\n{}",
            self.summary(),
            Dot::with_attr_getters(&labels, &[Config::EdgeNoLabel, Config::NodeNoLabel], &edge, &node)
        )
    }
}

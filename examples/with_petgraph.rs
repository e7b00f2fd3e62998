//! Hands a compiled state graph to petgraph: which states does every solution of the river crossing pass through?

use mazec::petgraph::algo::dominators;
use mazec::{Options, Spec};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let spec = Spec::new("river-crossing.maze", include_str!("../problems/river-crossing.maze"))?;
    let graph = spec.case("", &Options::default())?.graph(1000)?;
    let start = graph.node_indices().find(|&node| graph[node].is_start);
    if let Some((start, goal)) = start.zip(graph.node_indices().find(|&node| graph[node].is_goal)) {
        let tree = dominators::simple_fast(&graph, start);
        let unavoidable: Vec<_> = tree.dominators(goal).into_iter().flatten().collect();
        unavoidable.iter().rev().for_each(|&node| println!("{}", graph[node].label));
    }
    Ok(())
}

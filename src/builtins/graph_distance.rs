//! `distance` on a graph: a map or a list that gives each node's neighbours.

use rustc_hash::FxHashMap;

use super::{Context, Fault, Function, Parameter, Signature, required};
use crate::value::{Map, Set, Value};

pub static GRAPH_DISTANCE: Function = Function {
    name: "distance",
    usage: "distance(from: node, by: graph)",
    about: "A map from the nodes of a graph to the steps that reach them.",
    parameters: &[
        required("from", Signature::Nodes),
        Parameter { name: "through", ty: Signature::Nodes, default: Some("none") },
        required("by", Signature::Graph),
    ],
    result: Signature::Steps,
    needs_grid: false,
    meaning: distance,
    inline: None,
};

/// How many steps are tried between two looks at the budget.
const STEPS_PER_CHECK: usize = 1 << 14;

fn distance(operands: &[&Value], context: &Context) -> Result<Value, Fault> {
    let [from @ (Value::Set(_) | Value::List(_)), through, graph @ (Value::Map(_) | Value::List(_))] = operands else {
        return Err(Fault::of(operands));
    };
    context.reserve(from.size())?;
    let listed = matches!(through, Value::List(_)).then(|| Set::from_iter(through.members()));
    let through = through.set().or(listed.as_ref());
    let mut steps: FxHashMap<Value, i64> = from.members().map(|node| (node, 0)).collect();
    let (mut layer, mut distance, mut tried): (Vec<Value>, _, _) = (from.members().collect(), 0, 0);
    while !layer.is_empty() {
        distance += 1;
        for node in std::mem::take(&mut layer) {
            for next in neighbours(graph, &node).members() {
                tried += 1;
                if tried % STEPS_PER_CHECK == 0 {
                    context.budget.check()?;
                    context.reserve(steps.len())?;
                }
                if through.is_none_or(|through| through.contains(&next)) && !steps.contains_key(&next) {
                    steps.insert(next.clone(), distance);
                    layer.push(next);
                }
            }
        }
    }
    Ok(Map::from_pairs(steps.into_iter().map(|(node, steps)| (node, Value::Int(steps))).collect()).into())
}

/// A node that the graph does not list has none.
fn neighbours(graph: &Value, node: &Value) -> Value {
    match (graph, node) {
        (Value::Map(map), _) => map.get(node),
        (Value::List(lists), &Value::Int(place)) => {
            usize::try_from(place).ok().and_then(|place| lists.get(place)).unwrap_or_default()
        }
        _ => Value::None,
    }
}

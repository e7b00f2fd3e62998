//! Runs the stock engines on a hand-written graph: from 1 to 1000 in the fewest steps of "add one" and "double".

use mazec::engine::{
    AStar, Aim, Batch, Bfs, Dfs, Dijkstra, Edges, Engine, IdaStar, Meter, StateGraph, States, best_route,
};
use mazec::{Budget, Stop};

struct Counter {
    target: u64,
}

impl StateGraph for Counter {
    fn starts(&mut self, out: &mut States) -> Result<(), Stop> {
        out.push(&[1], 0.into());
        Ok(())
    }

    fn expand(&mut self, batch: Batch<'_>, out: &mut Edges) -> Result<(), Stop> {
        for index in 0..batch.len() {
            let number = batch.state(index)[0];
            for next in [number + 1, number * 2].into_iter().filter(|&next| next <= self.target) {
                out.push(index, &[next], (batch.cost(index).number() + 1).into());
            }
        }
        Ok(())
    }

    fn goals(&mut self, batch: Batch<'_>, out: &mut Vec<bool>) -> Result<(), Stop> {
        out.extend((0..batch.len()).map(|index| batch.state(index)[0] == self.target));
        Ok(())
    }
}

fn main() -> Result<(), Stop> {
    let mut graph = Counter { target: 1000 };
    for engine in [&Bfs as &dyn Engine, &Dfs, &Dijkstra, &AStar, &IdaStar] {
        let mut meter = Meter::new(Budget::default());
        let cost = engine.search(&mut graph, Aim::Least, &mut meter)?;
        println!("{}: {:?} steps, after {} states", engine.name(), cost.map(|cost| cost.number()), meter.states());
    }
    if let Some(route) = best_route(&mut graph, &mut Meter::new(Budget::default()))? {
        println!("{:?}", (0..route.batch().len()).map(|index| route.batch().state(index)[0]).collect::<Vec<_>>());
    }
    Ok(())
}

//! Searches by tiles of 8×8 cells, for any moves, weights and modes: only tiles on the front are touched.

mod best;
mod dive;
mod nodes;
mod rounds;
mod scatter;
mod stencil;
mod tally;
mod tiling;

pub use best::BestStates;
use dive::Dive;
use nodes::Nodes;
use num_bigint::BigUint;
use rounds::{Layers, Metric, Rounds};

use super::{Flood, Halt, MOST_PHASES, Planes};
use crate::graph::Meter;
use crate::value::CellSet;

/// One search by tiles. The arrival must not be exact.
pub struct Tiles<'a> {
    flood: &'a Flood,
    nodes: Nodes<'a>,
    meter: &'a mut Meter,
    /// Is left holding the front, if the search is stopped.
    reached: &'a mut Option<CellSet>,
}

impl<'a> Tiles<'a> {
    pub fn new(
        flood: &'a Flood,
        planes: &'a mut dyn Planes,
        meter: &'a mut Meter,
        reached: &'a mut Option<CellSet>,
    ) -> Result<Self, Halt> {
        let period = flood.period.filter(|period| period.phases() <= MOST_PHASES).ok_or(Halt::Unfit)?;
        meter.kernel = Some("tiles");
        Ok(Tiles { flood, nodes: Nodes::new(flood, period, planes), meter, reached })
    }

    /// The least weight of a route.
    pub fn least(self) -> Result<Option<i64>, Halt> {
        Rounds::new(self.flood, self.nodes, Metric::Weight).run(self.meter, self.reached)
    }

    /// Whether there is a route, found depth first. There must be no deadline.
    pub fn dive(self) -> Result<bool, Halt> {
        self.meter.kernel = Some("dive");
        Dive::new(self.nodes).run(&self.flood.starts, self.meter, self.reached)
    }

    /// The cells of all states that can be reached, or of the goals among them.
    pub fn explore(self, wants_goals: bool) -> Result<CellSet, Halt> {
        let mut rounds = Rounds::new(self.flood, self.nodes, Metric::Weight);
        rounds.passes_goals = true;
        rounds.run(self.meter, self.reached)?;
        let tiling = rounds.nodes.tiling;
        let (mut tiles, mut cells) = (vec![0; tiling.count], CellSet::empty(tiling.shape));
        for node in &rounds.nodes.all {
            self.meter.poll()?;
            for (patch, all) in (0..).zip(node.seen.iter().copied()).zip(&mut tiles) {
                *all |= if wants_goals { node.goals.among(patch) } else { patch.1 };
            }
        }
        (0..).zip(tiles).filter(|patch| patch.1 != 0).for_each(|patch| tiling.add_cells(patch, &mut cells));
        Ok(cells)
    }

    /// The states on the routes of least weight.
    pub fn lightest(self) -> Result<Option<BestStates>, Halt> {
        self.with_best(Metric::Weight, |best, _, _| Ok(best))
    }

    /// The states on the routes that have the fewest moves among those of least weight.
    pub fn lightest_and_shortest(self) -> Result<Option<BestStates>, Halt> {
        self.with_best(Metric::WeightThenMoves, |best, _, _| Ok(best))
    }

    /// How many routes have the least weight.
    pub fn count_lightest(self) -> Result<BigUint, Halt> {
        let count = self.with_best(Metric::Weight, |best, nodes, meter| tally::count_routes(&best, nodes, meter))?;
        Ok(count.unwrap_or_default())
    }

    /// `None` if there is no route.
    fn with_best<T>(
        self,
        metric: Metric,
        work: impl FnOnce(BestStates, &mut Nodes, &mut Meter) -> Result<T, Halt>,
    ) -> Result<Option<T>, Halt> {
        self.meter.kernel = Some("layers");
        let mut rounds = Rounds::new(self.flood, self.nodes, metric);
        rounds.layers = Some(Layers::default());
        if rounds.run(self.meter, self.reached)?.is_none() {
            return Ok(None);
        }
        let best = BestStates::find(&mut rounds.nodes, rounds.layers.unwrap_or_default(), metric, self.meter)?;
        work(best, &mut rounds.nodes, self.meter).map(Some)
    }
}

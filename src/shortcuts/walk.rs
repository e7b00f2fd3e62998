//! Depth-first search by do and undo on the graph of cells, under `no revisits`.

use rustc_hash::FxHashMap;

use super::{Declined, Found, Shortcut, Task, unfit};
use crate::engines::DFS;
use crate::graph::{CellGraph, Reach};
use crate::ir::{Clock, EngineId, Wanted};
use crate::options::Backend;
use crate::plan::{self, Plan};
use crate::search::walk::{RouteVisitor, Waypoint, walk};
use crate::value::CellSet;

/// They take about 12 MiB.
const MOST_PROSPECTS: usize = 200_000;

pub struct Walk;

impl Shortcut for Walk {
    fn backend(&self) -> Backend {
        Backend::Walk
    }

    fn engine(&self, _: &Plan) -> EngineId {
        DFS
    }

    fn reason(&self) -> &'static str {
        "the rules depend on the walker's cell alone, so one trail can be done and undone on the graph of cells"
    }

    fn is_meant_for(&self, plan: &Plan) -> bool {
        plan.model.has_trail
    }

    fn run(&self, task: &mut Task) -> Result<Found, Declined> {
        let Task { query, plan, options, .. } = *task;
        let wanted = query.question.demand.wanted;
        if matches!(wanted, Wanted::BestRoutes | Wanted::GoalStates | Wanted::AllStates) {
            return unfit("it does not answer this kind of question", query.question.place());
        }
        task.check_plain(DFS)?;
        task.check_static()?;
        if query.rules().cost_items.is_some() {
            return unfit("costs must be single numbers", None);
        }
        let facts = plan::facts(query, plan)?;
        let Some(cells) = facts.cells.as_ref().filter(|cells| cells.is_exact && !cells.has_stays()) else {
            return unfit("every move must be known to lead to another cell", None);
        };
        let mut cuts = plan::cuts(&facts, plan, options)?;
        let are_routes_alike = query.is_exact() && are_links_alike(cells);
        let measure = plan.model.measure.unwrap_or(Clock::Time);
        let needs_every_step = wanted == Wanted::BestRoute || measure == Clock::Moves;
        let junctions = (!needs_every_step).then(|| cells.without_corridors());
        let walked_on = junctions.as_ref().unwrap_or(cells);
        let mut counter = Counter::new(cells, query.latest.is_some());
        let takes_the_first = wanted == Wanted::AnyRoute || are_routes_alike || plan.dives;
        let wants_fewest_ways_first = plan.tries_fewest_ways_first();
        let mut best = Best { wanted, measure, takes_the_first, wants_fewest_ways_first, score: None, route: vec![] };
        let walked = match wanted {
            Wanted::AllRoutes => walk(&facts, walked_on, &mut cuts, &mut counter, &mut task.meter),
            _ => walk(&facts, walked_on, &mut cuts, &mut best, &mut task.meter),
        };
        task.cuts.extend(cuts.take_counts().map(|(rule, count)| (rule.to_string(), count)));
        walked?;
        Ok(match wanted {
            Wanted::AllRoutes if counter.count == u128::MAX => return unfit("the count must fit 128 bits", None),
            Wanted::AllRoutes => Found::Count(counter.count.into()),
            Wanted::BestRoute => Found::Route(best.score.is_some().then_some(best.route)),
            _ => Found::Cost(best.score.map(|(amount, _)| amount.into())),
        })
    }
}

fn are_links_alike(cells: &CellGraph) -> bool {
    let Some(first) = cells.links.first() else { return true };
    first.duration != Some(0)
        && cells.links.iter().all(|link| (link.duration, link.cost) == (first.duration, first.cost))
}

/// All that decides how many ways there are to go on: the cell, the time, and the cells still within reach.
type Prospect = (u32, i64, u128);

/// Counts routes. On a small grid it counts the ways on from each prospect only once.
struct Counter {
    /// It saturates.
    count: u128,
    reach: Option<Reach>,
    has_deadline: bool,
    known: FxHashMap<Prospect, u128>,
    /// For each fork of the route, with the count when it was entered.
    open: Vec<(Prospect, u128)>,
}

impl Counter {
    fn new(cells: &CellGraph, has_deadline: bool) -> Self {
        Counter { count: 0, reach: Reach::new(cells), has_deadline, known: FxHashMap::default(), open: vec![] }
    }
}

impl RouteVisitor for Counter {
    fn enter_fork(&mut self, route: &[Waypoint], trail: &CellSet) -> bool {
        let (Some(reach), Some(here)) = (&self.reach, route.last()) else { return true };
        let time = if self.has_deadline { here.time } else { 0 };
        let prospect = (here.cell, time, reach.region(here.cell as usize, trail.words()));
        if let Some(&ways) = self.known.get(&prospect) {
            self.count = self.count.saturating_add(ways);
            return false;
        }
        self.open.push((prospect, self.count));
        true
    }

    fn leave_fork(&mut self) {
        let Some((prospect, before)) = self.open.pop() else { return };
        if self.known.len() == MOST_PROSPECTS {
            self.known.clear();
        }
        self.known.insert(prospect, self.count - before);
    }

    fn accept(&mut self, _: &[Waypoint]) -> bool {
        self.count = self.count.saturating_add(1);
        self.count == u128::MAX
    }
}

/// Keeps the best of the routes that a walk finds.
struct Best {
    wanted: Wanted,
    measure: Clock,
    /// The first route found settles the question.
    takes_the_first: bool,
    wants_fewest_ways_first: bool,
    score: Option<(i64, usize)>,
    route: Vec<Waypoint>,
}

impl Best {
    /// The measure so far, and for ties between routes the number of moves.
    fn score_of(&self, route: &[Waypoint]) -> (i64, usize) {
        let amount = route.last().map_or(0, |end| [end.time, end.cost, route.len() as i64 - 1][self.measure as usize]);
        (amount, if self.wanted == Wanted::BestRoute { route.len() } else { 0 })
    }
}

impl RouteVisitor for Best {
    fn wants_fewest_ways_first(&self) -> bool {
        self.wants_fewest_ways_first
    }

    fn is_hopeless(&self, route: &[Waypoint]) -> bool {
        let is_minimising = matches!(self.wanted, Wanted::Least(_) | Wanted::BestRoute);
        is_minimising && self.score.is_some_and(|best| self.score_of(route) >= best)
    }

    fn accept(&mut self, route: &[Waypoint]) -> bool {
        let score = self.score_of(route);
        let is_better = |best| if matches!(self.wanted, Wanted::Most(_)) { score > best } else { score < best };
        if self.score.is_none_or(is_better) {
            self.score = Some(score);
            route.clone_into(&mut self.route);
        }
        self.takes_the_first
    }
}

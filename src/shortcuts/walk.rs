//! Depth-first search by do and undo on the graph of cells, under `no revisits`.

use super::{Declined, Found, Shortcut, Task, unfit};
use crate::engines::DFS;
use crate::graph::CellGraph;
use crate::ir::{Clock, EngineId, Wanted};
use crate::options::Backend;
use crate::plan::{self, Plan};
use crate::search::walk::{RouteVisitor, Waypoint, walk};

pub struct Walk;

impl Shortcut for Walk {
    fn backend(&self) -> Backend {
        Backend::Walk
    }

    fn engine(&self) -> EngineId {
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
        let mut tally = Tally {
            wanted,
            measure: plan.model.measure.unwrap_or(Clock::Time),
            takes_the_first: wanted == Wanted::AnyRoute || wanted != Wanted::AllRoutes && are_routes_alike,
            count: 0,
            best: None,
            route: vec![],
        };
        let walked = walk(&facts, cells, &mut cuts, &mut tally, &mut task.meter);
        task.cuts.extend(cuts.take_counts().map(|(rule, count)| (rule.to_string(), count)));
        walked?;
        Ok(match wanted {
            Wanted::AllRoutes => Found::Count(tally.count.into()),
            Wanted::BestRoute => Found::Route(tally.best.is_some().then_some(tally.route)),
            _ => Found::Cost(tally.best.map(|(amount, _)| amount.into())),
        })
    }
}

fn are_links_alike(cells: &CellGraph) -> bool {
    let Some(first) = cells.links.first() else { return true };
    first.duration != Some(0)
        && cells.links.iter().all(|link| (link.duration, link.cost) == (first.duration, first.cost))
}

/// Keeps what a question needs of the routes that a walk finds.
struct Tally {
    wanted: Wanted,
    measure: Clock,
    /// The first route found settles the question.
    takes_the_first: bool,
    count: u128,
    best: Option<(i64, usize)>,
    route: Vec<Waypoint>,
}

impl Tally {
    /// The measure so far, and for ties between routes the number of moves.
    fn score(&self, route: &[Waypoint]) -> (i64, usize) {
        let amount = route.last().map_or(0, |end| [end.time, end.cost, route.len() as i64 - 1][self.measure as usize]);
        (amount, if self.wanted == Wanted::BestRoute { route.len() } else { 0 })
    }
}

impl RouteVisitor for Tally {
    fn is_hopeless(&self, route: &[Waypoint]) -> bool {
        let is_minimising = matches!(self.wanted, Wanted::Least(_) | Wanted::BestRoute);
        is_minimising && self.best.is_some_and(|best| self.score(route) >= best)
    }

    fn accept(&mut self, route: &[Waypoint]) -> bool {
        self.count += 1;
        let score = self.score(route);
        let is_better = |best| if matches!(self.wanted, Wanted::Most(_)) { score > best } else { score < best };
        if self.best.is_none_or(is_better) {
            self.best = Some(score);
            route.clone_into(&mut self.route);
        }
        self.takes_the_first
    }
}

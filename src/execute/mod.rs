//! Carries out the plan for one question, on the first back end that takes it, and reports what was done.

mod estimate;
mod least;
mod nearby;
mod report;
mod route;
mod stats;
mod strategy;
mod values;

pub use report::{Progress, Report};
pub use route::{Route, RouteStep, closest, describe_state, goal_cells, plain_reference};
pub use stats::Stats;
pub use strategy::{Solved, Strategy};
pub use values::Projections;

use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::SpecGraph;
use crate::compile::Trace;
use crate::diagnostic::words::abridged;
use crate::diagnostic::{Code, Diagnostic};
use crate::engines;
use crate::eval::Frame;
use crate::graph::{Cost, Meter, Reach};
use crate::ir::{Clock, Wanted};
use crate::options::{Backend, Options};
use crate::plan::{self, Method, Plan, Purpose};
use crate::search::{Aim, Endless, Exhaustive, Recorded, Visit, states_at};
use crate::shortcuts::{Declined, Found, SHORTCUTS, Shortcut, Task};
use crate::value::Value;

/// One question with its plan. The questions' algorithms are written against this.
pub struct Search<'a, 'p> {
    pub query: Query<'p>,
    pub plan: Plan<'p>,
    options: &'p Options,
    purpose: Purpose,
    report: &'a mut Report,
}

impl<'a, 'p> Search<'a, 'p> {
    #[inline]
    pub fn new(query: Query<'p>, options: &'p Options, purpose: Purpose, report: &'a mut Report) -> Result<Self, Stop> {
        let mut plan = plan::plan(&query, options, purpose)?;
        plan.model.counts_cuts = !report.only_counts_states;
        if purpose == Purpose::Answer {
            report.remark_on(&query, &plan);
        }
        Ok(Search { query, plan, options, purpose, report })
    }

    /// The answer of the first shortcut that takes the question.
    pub fn shortcut(&mut self) -> Result<Option<Found>, Stop> {
        if !self.query.rules().is_solitary() {
            return Ok(None);
        }
        for &shortcut in SHORTCUTS {
            let is_allowed = self.options.backend == Backend::Auto || self.options.backend == shortcut.backend();
            // `explain` tries it all the same, to say what else rules it out.
            let is_wanted = || {
                self.options.backend != Backend::Auto || self.report.ruled_out.is_some() || shortcut.pays(&self.query)
            };
            if is_allowed
                && shortcut.is_meant_for(&self.plan)
                && is_wanted()
                && let Some(found) = self.try_shortcut(shortcut)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn try_shortcut(&mut self, shortcut: &dyn Shortcut) -> Result<Option<Found>, Stop> {
        let meter = Meter::new(self.query.instance.budget.clone());
        let mut task =
            Task { query: &self.query, plan: &self.plan, options: self.options, meter, cuts: vec![], reached: None };
        let found = match shortcut.run(&mut task) {
            Err(Declined::Unfit(obstacle)) => {
                self.report.rule_out(shortcut.backend(), obstacle);
                return Ok(None);
            }
            Err(Declined::Stopped(stop)) => Err(stop),
            Ok(found) => Ok(Some(found)),
        };
        if self.purpose == Purpose::Answer {
            self.report.note_engine(&self.query, &self.plan, Some(shortcut.engine(&self.plan)));
        }
        let stats = &mut self.report.stats;
        stats.ran(engines::get(shortcut.engine(&self.plan)).name(), shortcut.backend().name(), task.meter.states());
        if let Some(kernel) = task.meter.kernel {
            stats.used(kernel);
        }
        task.cuts.iter().for_each(|(rule, count)| stats.cut(rule, *count));
        self.report.shortcut = Some(shortcut.backend());
        if found.is_err() {
            let bound = task.meter.bound.map(|least| (self.plan.model.measure.unwrap_or(Clock::Time), least));
            self.report.note_progress(&self.query, bound, task.reached.as_ref());
        }
        found
    }

    /// Runs an algorithm on the graph of the general back end.
    pub fn on_graph<T>(
        &mut self,
        work: impl FnOnce(&mut SpecGraph<'p>, &mut Meter) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let mut graph = graph(&self.query, &self.plan, self.options)?;
        if ![Backend::Auto, Backend::Batch, Backend::Reference].contains(&self.options.backend) {
            return Err(self.wrong_backend().into());
        }
        if self.purpose == Purpose::Answer {
            self.report.note_engine(&self.query, &self.plan, self.plan.engine.id);
        }
        let mut meter = Meter::new(self.query.instance.budget.clone());
        let found = work(&mut graph, &mut meter);
        self.report.count(&mut graph, self.plan.engine.engine.name(), &mut meter);
        found.map_err(|stop| self.report.with_context(stop, &graph, &meter))
    }

    fn wrong_backend(&self) -> Diagnostic {
        let message =
            format!("the `{}` back end cannot answer this question under these rules", self.options.backend.name());
        Diagnostic::error(Code::WrongEngine, message)
            .label_if(self.query.question.place(), "this question")
            .advise("leave `--backend` out, and one that can is chosen")
    }

    /// The cost of any route, or of a least one, as the question wants.
    pub fn cost(&mut self) -> Result<Option<Cost>, Stop> {
        if self.plan.method == Method::Strategy {
            return self.guaranteed_cost();
        }
        if let Some(cost) = self.least_found_before() {
            return Ok(cost);
        }
        let engine = self.plan.engine.engine;
        let aim = if self.query.question.demand.wanted == Wanted::AnyRoute { Aim::Any } else { Aim::Least };
        if let Some(cost) = self.nearby(|graph, meter| engine.search(graph, aim, meter))? {
            return Ok(cost);
        }
        if let Some(Found::Cost(cost)) = self.shortcut()? {
            return Ok(cost);
        }
        if self.plan.method == Method::Ticks {
            let mut cost = None;
            self.each_state(&mut |_, batch, is_goal| {
                cost = cost.or(is_goal.contains(&true).then(|| batch.cost(0)));
                Ok(())
            })?;
            return Ok(cost);
        }
        let is_unbidden_dive = self.plan.engine.id == Some(engines::DFS) && !self.plan.engine.is_named();
        let may_stray = is_unbidden_dive && !self.plan.model.has_trail;
        let cost = self.on_graph(|graph, meter| match engine.search(graph, aim, meter) {
            // A dive may meet a fault that lies further from the start than a goal does.
            Err(Stop::Error(_)) if may_stray => engines::get(engines::BFS).search(graph, aim, meter),
            found => found,
        })?;
        cost.into_iter().for_each(|cost| self.hold_estimate_against_cost(cost));
        if aim == Aim::Any {
            self.note_if_least(cost);
        }
        Ok(cost)
    }

    pub fn best_route(&mut self) -> Result<Option<Trace>, Stop> {
        if self.plan.method == Method::Strategy {
            return self.winning_line();
        }
        let engine = self.plan.engine.engine;
        let aim = if self.plan.dives { Aim::Any } else { Aim::Least };
        let search = |graph: &mut SpecGraph<'p>, meter: &mut Meter| match engine.route(graph, aim, meter)? {
            Some(states) => route::through_states(graph, states.batch()).map(Some),
            None => Ok(None),
        };
        if let Some(route) = self.nearby(search)? {
            return Ok(route);
        }
        match self.shortcut()? {
            Some(Found::Route(cells)) => {
                return cells.map(|cells| route::through_cells(&self.query, &cells)).transpose();
            }
            Some(Found::Trace(trace)) => return Ok(trace),
            _ => {}
        }
        let route = self.on_graph(search)?;
        route.iter().for_each(|route| self.hold_estimate_against_route(route));
        Ok(route)
    }

    /// Shows `visit` at least the states that the question wants, some perhaps twice.
    fn each_state(&mut self, visit: &mut Visit<SpecGraph<'p>>) -> Result<(), Stop> {
        let (engine, method, latest) = (self.plan.engine.engine, self.plan.method, self.query.latest);
        self.on_graph(|graph, meter| match method {
            Method::Ticks => states_at(graph, latest.unwrap_or(0), meter, visit),
            _ => engine
                .search(
                    &mut Exhaustive::new(graph, &mut |graph, batch, marks| visit(graph, batch, marks)),
                    Aim::Any,
                    meter,
                )
                .map(drop),
        })
    }
}

/// The question's graph on the general back end, with the plan's rules.
pub fn graph<'p>(query: &Query<'p>, plan: &Plan<'p>, options: &Options) -> Result<Box<SpecGraph<'p>>, Stop> {
    let mut graph = SpecGraph::new(query, &plan.model, options.backend != Backend::Reference)?;
    graph.puts_fewest_ways_first = plan.tries_fewest_ways_first() && graph.reference.layout.has_walker;
    if !plan.rules.is_empty() || plan.has_custom_rules {
        let facts = plan::facts(query, plan)?;
        graph.cuts = plan::cuts(&facts, plan, options)?;
        graph.reach = facts.cells.as_ref().filter(|_| plan.merges_trails).and_then(Reach::new).map(Box::new);
    }
    Ok(graph)
}

/// The value of `solvable`'s or `least`'s route, given its cost: what the question's clock reads at its end.
#[inline]
pub fn clock_value(query: &Query, cost: Option<Cost>) -> Value {
    let Some(cost) = cost else { return Value::None };
    match (query.question.demand.wanted, query.rules().cost_items) {
        (Wanted::AnyRoute, _) => query.exactly_at.map_or(Value::None, Value::Int),
        (Wanted::Least(Clock::Cost) | Wanted::Most(Clock::Cost), Some(items)) => {
            cost.0[..items].iter().map(|&item| Value::Int(item)).collect::<Vec<_>>().into()
        }
        _ => Value::Int(cost.number()),
    }
}

/// What would keep routes from going round a cycle at will.
pub fn cure_for_cycles(query: &Query) -> &'static str {
    match (query.latest, &query.rules().start) {
        (Some(_), _) => "those moves take no time, so no deadline ends that: let one take some, or forbid it",
        (None, Some(_)) => "bound the routes with `arrive by`, or with `no revisits`",
        (None, None) => "bound the routes with `arrive by`",
    }
}

/// The error for a question whose answer a cycle makes infinite. `what` follows the question, as "is endless".
pub fn endless(graph: &SpecGraph, recorded: &Recorded, Endless(cycle): Endless, what: &str, cure: &str) -> Stop {
    let (reference, question) = (&graph.reference, graph.reference.query.question);
    let program = reference.query.instance.program;
    let mut state = Frame::new(program).state;
    let places = cycle.iter().map(|&id| {
        reference.layout.unpack(recorded.states.state(id as usize), 0, &mut state);
        describe_state(program, &state)
    });
    let cycle = abridged(places.collect(), " -> ");
    Diagnostic::error(Code::Endless, format!("`{}` {what}", program.source.quote(question.span)))
        .label(question.span, "this question")
        .advise(format!("a route can repeat {cycle} at will and still reach the goal; {cure}"))
        .into()
}

//! Answers the questions of one case.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::options::{Backend, Options, stock_engine};
use super::plan::{Method, Plan, Purpose, plan};
use super::route::{self, Route};
use super::shared::SharedSearches;
use super::{Stats, fast};
use crate::analysis::{Query, cell_graph};
use crate::budget::Stop;
use crate::compile::{Sighting, SpecGraph};
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::{Eval, Frame, Instance, Oracle};
use crate::graph::{Batch, Cost, Facts, States};
use crate::ir::{Asks, Clock, Program};
use crate::search::rules::{Cuts, Distance, Parity, Room, odd_cycle};
use crate::search::{Aim, BestRoutes, Endless, Meter, Prune, Recorded, explore, sweep};
use crate::value::{Cell, CellSet, Set, Value};

/// How far a search had got when it was stopped.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// No route has less of this clock.
    pub bound: Option<(Clock, i64)>,
    /// The cell nearest to the goal that was reached, and how many side steps away that is.
    pub closest: Option<(Cell, i64)>,
}

/// What a search gives.
pub enum Found {
    Value(Value),
    Route(Option<Route>),
}

pub struct Solver<'p> {
    pub case: Arc<Instance<'p>>,
    pub options: &'p Options,
    pub stats: RefCell<Stats>,
    pub progress: RefCell<Progress>,
    pub warnings: RefCell<Vec<Diagnostic>>,
    pub(super) shared: RefCell<SharedSearches<'p>>,
}

impl Oracle for Solver<'_> {
    fn ask(&self, question: usize, arguments: Vec<Value>) -> Result<Value, Stop> {
        if let Some(value) = self.ask_shared(question, &arguments)? {
            return Ok(value);
        }
        Ok(match self.search(&self.query(question, &arguments)?)? {
            Found::Value(value) => value,
            Found::Route(route) => route.map_or(Value::None, |route| {
                route.steps.into_iter().skip(1).map(|step| step.name.into()).collect::<Vec<Value>>().into()
            }),
        })
    }
}

impl<'p> Solver<'p> {
    pub fn new(case: Arc<Instance<'p>>, options: &'p Options) -> Self {
        Solver {
            case,
            options,
            stats: Default::default(),
            progress: Default::default(),
            warnings: Default::default(),
            shared: Default::default(),
        }
    }

    pub fn query(&self, question: usize, arguments: &[Value]) -> Result<Query<'p>, Stop> {
        Query::new(&self.case, &self.case.program.questions[question], arguments)
    }

    /// The text of each `output`; with none, the best route.
    pub fn outputs(&self) -> Result<Vec<String>, Stop> {
        let program = self.case.program;
        if program.outputs.is_empty() {
            return Ok(self
                .route(&self.query(Program::BEST_ROUTE, &[])?)?
                .map_or(vec!["no route".to_string()], |route| route.summary(program)));
        }
        let mut frame = Frame::new(program);
        program.outputs.iter().map(|output| Eval::new(&self.case, &mut frame).asking(self).printed(output)).collect()
    }

    /// `query` must ask for a route.
    pub fn route(&self, query: &Query<'p>) -> Result<Option<Route>, Stop> {
        Ok(if let Found::Route(route) = self.search(query)? { route } else { None })
    }

    /// Names the case in an error, and ties it to the spec's text.
    pub fn located(&self, stop: Stop) -> Stop {
        match stop {
            Stop::Error(error) if self.case.program.input.is_some() => {
                error.note(format!("in case {}", self.case.case)).in_spec(&self.case.program.source).into()
            }
            Stop::Error(error) => error.in_spec(&self.case.program.source).into(),
            limit => limit,
        }
    }

    pub fn search(&self, query: &Query<'p>) -> Result<Found, Stop> {
        let plan = plan(query, self.options, Purpose::Answer)?;
        self.warn_if_unbounded(query, &plan);
        for &backend in &plan.backends {
            let mut meter = Meter::new(self.case.budget.clone());
            let found = match backend {
                Backend::Bitplane => fast::bitplane(self, query, &plan, &mut meter),
                Backend::Bitboard => fast::bitboard(self, query, &plan, &mut meter),
                Backend::Walk => fast::walk(self, query, &plan, &mut meter),
                _ => self.general(query, &plan, backend, None),
            };
            if let Some(found) = found? {
                self.stats.borrow_mut().kernels.extend(meter.kernel);
                return Ok(found);
            }
        }
        let diagnostic = Diagnostic::error(
            Code::WrongEngine,
            format!("the `{}` back end cannot answer this question under these rules", self.options.backend.name()),
        );
        Err(diagnostic
            .label_if(Some(query.question.span).filter(|span| span.end > 0), "this question")
            .advise("leave `--backend` out, and one that can is chosen")
            .into())
    }

    /// Runs the search on the general back end, and logs every step, also if it is stopped.
    pub fn watch(&self, query: &Query<'p>, log: &mut Vec<Sighting>) -> Result<(), Stop> {
        let plan = plan(query, self.options, Purpose::Watch)?;
        self.general(query, &plan, Backend::Auto, Some(log)).map(drop)
    }

    /// What no reading of the spec alone could tell: that this case's periods have too large a common multiple.
    fn warn_if_unbounded(&self, query: &Query, plan: &Plan) {
        let (used, is_whole) =
            (&plan.uses[Clock::Time as usize], plan.model.clocks[Clock::Time as usize].period.is_none());
        let is_bounded = query.latest.is_some()
            || !self.case.program.hints.ranks.is_empty()
            || used.deadline_at.is_some()
            || plan.model.has_trail;
        if let Some(span) = used.culprit().filter(|_| {
            is_whole
                && !is_bounded
                && used.unfolded.is_none()
                && self.case.program.input.is_some()
                && self.warnings.borrow().is_empty()
        }) {
            let warning = super::spec::unbounded(Clock::Time, span).in_spec(&self.case.program.source);
            self.warnings
                .borrow_mut()
                .extend(Some(warning).filter(|warning| !warning.is_silenced(&self.case.program.source)));
        }
    }

    pub(super) fn facts(&self, query: &Query, plan: &Plan) -> Result<Arc<Facts>, Stop> {
        let (program, cells) = (self.case.program, cell_graph(query)?);
        let declared = program.hints.rules.iter().find(|(name, _)| name == "parity" && plan.rules.contains(&"parity"));
        if let Some(((_, span), cycle)) = declared.and_then(|declared| Some((declared, odd_cycle(cells.as_ref()?)?))) {
            let cycle = route::abridged(cycle.iter().map(|cell| cell.show(program.is_layered())).collect(), " -> ");
            let diagnostic = Diagnostic::error(
                Code::OddCycle,
                "`prune parity` is unsound here: the moves allow a cycle of odd duration",
            )
            .label(*span, "this rule");
            return Err(diagnostic
                .advise(format!("going round {cycle} changes the parity of the time; remove `parity`"))
                .into());
        }
        Ok(Arc::new(Facts {
            cells,
            latest: query.latest,
            is_exact: query.is_exact(),
            times_to_goal: Default::default(),
        }))
    }

    pub(super) fn cuts(&self, facts: &Arc<Facts>, query: &Query, plan: &Plan) -> Result<Cuts, Stop> {
        let built_in =
            [&Distance as &dyn Prune, &Parity, &Room].into_iter().filter(|rule| plan.rules.contains(&rule.name()));
        let custom =
            self.options.custom_rules.iter().map(|rule| &**rule).filter(|_| query.question.asks != Asks::Reached);
        Ok(Cuts(
            built_in
                .chain(custom)
                .map(|rule| Ok((rule.name().to_string(), rule.prepare(facts)?, 0)))
                .collect::<Result<_, Diagnostic>>()?,
        ))
    }

    pub(super) fn graph(&self, query: &Query<'p>, plan: &Plan<'p>, backend: Backend) -> Result<SpecGraph<'p>, Stop> {
        let mut graph = SpecGraph::new(
            query.clone(),
            plan.model.clone(),
            backend != Backend::Reference && self.options.backend != Backend::Reference,
        )?;
        if !plan.rules.is_empty() || !self.options.custom_rules.is_empty() {
            graph.cuts = self.cuts(&self.facts(query, plan)?, query, plan)?;
        }
        Ok(graph)
    }

    /// `None` if the batch back end was asked for, and the rules do not fit it.
    fn general(
        &self,
        query: &Query<'p>,
        plan: &Plan<'p>,
        backend: Backend,
        log: Option<&mut Vec<Sighting>>,
    ) -> Result<Option<Found>, Stop> {
        let (mut graph, mut meter) = (self.graph(query, plan, backend)?, Meter::new(self.case.budget.clone()));
        if backend == Backend::Batch && !graph.is_batched() {
            return Ok(None);
        }
        graph.log = log.is_some().then(Vec::new);
        let found = self.run(&mut graph, plan, &mut meter);
        log.into_iter().for_each(|log| *log = graph.log.take().unwrap_or_default());
        self.count(&mut graph, &plan.engine, &mut meter);
        found.map(Some).map_err(|stop| self.with_context(stop, &mut graph, &meter))
    }

    /// Moves what the graph and the meter have counted since the last call into the statistics.
    pub(super) fn count(&self, graph: &mut SpecGraph, engine: &str, meter: &mut Meter) {
        let (mut stats, model) = (self.stats.borrow_mut(), &graph.reference.model);
        stats.ran(engine, if graph.is_batched() { "batch" } else { "reference" }, meter.take_uncounted());
        graph.cuts.counts().for_each(|(rule, count)| stats.cut(rule, count));
        if model.prunes_when {
            stats.cut("when", std::mem::take(&mut graph.pruned_when));
        }
        if !model.ranks.is_empty() {
            stats.cut("dominated", std::mem::take(&mut meter.dominated));
        }
    }

    /// Adds the route to an error, or notes how far a stopped search got.
    pub(super) fn with_context(&self, stop: Stop, graph: &mut SpecGraph<'p>, meter: &Meter) -> Stop {
        match stop {
            Stop::Error(error) => route::to_failure(&graph.reference).into_iter().fold(error, Diagnostic::note).into(),
            limit => {
                self.note_progress(
                    &graph.reference.query,
                    graph.reference.model.measure.zip(meter.bound),
                    Some(&graph.touched),
                );
                limit
            }
        }
    }

    pub(super) fn note_progress(&self, query: &Query, bound: Option<(Clock, i64)>, reached: Option<&CellSet>) {
        let closest =
            reached.zip(route::goal_cells(query)).and_then(|(reached, goals)| route::closest(reached, &goals));
        let is_minimised =
            matches!(query.question.asks, Asks::Solvable | Asks::Least | Asks::Route) && query.exactly_at.is_none();
        *self.progress.borrow_mut() = Progress { bound: bound.filter(|_| is_minimised), closest };
    }

    fn run(&self, graph: &mut SpecGraph<'p>, plan: &Plan, meter: &mut Meter) -> Result<Found, Stop> {
        let query = graph.reference.query.clone();
        let (asks, mut values) = (query.question.asks, Gathered::new(query.question.asks));
        let mut gather = |graph: &mut SpecGraph, batch: Batch, is_goal: &[bool]| {
            for index in
                (0..batch.len()).filter(|&index| is_goal[index] || matches!(asks, Asks::Reached | Asks::AlongBest))
            {
                let subject = query.question.subject.as_ref().filter(|_| !plan.needs_any_route);
                values.add(subject.map_or(Ok(Value::Bool(true)), |subject| {
                    graph.reference.value(subject, batch, index, matches!(asks, Asks::Least | Asks::Most))
                })?);
            }
            Ok(())
        };
        match plan.method {
            Method::Engine => {
                let engine = self.options.custom_engine.as_deref().unwrap_or_else(|| stock_engine(&plan.engine));
                return Ok(Found::Value(route_value(
                    &query,
                    plan,
                    engine.search(graph, if plan.needs_any_route { Aim::Any } else { Aim::Least }, meter)?,
                )));
            }
            Method::Sweep => sweep(graph, query.latest.unwrap_or(0), meter, &mut gather)?,
            Method::Explore => explore(graph, meter, &mut gather)?,
            Method::Record => {
                let recorded = Recorded::whole(graph, meter)?;
                if asks == Asks::Routes {
                    return Ok(Found::Value(
                        recorded.count_routes(meter)?.map_err(|cycle| endless(graph, &recorded, cycle))?.into(),
                    ));
                }
                let overflow = || {
                    Diagnostic::error(Code::Overflow, "the greatest value overflows 64 bits")
                        .label(query.question.span, "this question")
                        .advise("use smaller units")
                };
                let longest = recorded.longest_route().map_err(|cycle| endless(graph, &recorded, cycle))?;
                return Ok(Found::Value(route_value(
                    &query,
                    plan,
                    longest.map(|cost| cost.ok_or_else(overflow)).transpose()?,
                )));
            }
            Method::BestRoutes => {
                let (best, mut states) = (BestRoutes::find(graph, meter)?, States::new(graph));
                match asks {
                    Asks::BestRoutes => {
                        return Ok(Found::Value(
                            best.graph.count_routes(meter)?.map_err(|cycle| endless(graph, &best.graph, cycle))?.into(),
                        ));
                    }
                    Asks::Route => {
                        let Some(first) = best.first_route() else { return Ok(Found::Route(None)) };
                        best.collect(first.into_iter(), &mut states);
                        return Ok(Found::Route(Some(route::through_states(&mut graph.reference, states.batch())?)));
                    }
                    _ => best.collect(
                        best.graph
                            .steps_to_goal()
                            .iter()
                            .enumerate()
                            .filter(|(_, steps)| **steps != u32::MAX)
                            .map(|(state, _)| state),
                        &mut states,
                    ),
                }
                gather(graph, states.batch(), &vec![false; states.len()])?;
            }
        }
        Ok(Found::Value(match values {
            Gathered::Set(values) if plan.needs_any_route => {
                route_value(&query, plan, (!values.is_empty()).then(Cost::default))
            }
            Gathered::Least(value) | Gathered::Most(value) if plan.needs_any_route => {
                route_value(&query, plan, (value != Value::None).then(Cost::default))
            }
            Gathered::Least(value) | Gathered::Most(value) => value,
            Gathered::Set(values) => Set::Items(values.into_iter().collect()).into(),
        }))
    }
}

enum Gathered {
    Least(Value),
    Most(Value),
    Set(BTreeSet<Value>),
}

impl Gathered {
    fn new(asks: Asks) -> Self {
        match asks {
            Asks::Least => Gathered::Least(Value::None),
            Asks::Most => Gathered::Most(Value::None),
            _ => Gathered::Set(BTreeSet::new()),
        }
    }

    fn add(&mut self, value: Value) {
        match self {
            Gathered::Least(best) if *best == Value::None || value < *best => *best = value,
            Gathered::Most(best) if value > *best => *best = value,
            Gathered::Set(values) => drop(values.insert(value)),
            _ => {}
        }
    }
}

/// The value of `solvable`, `least` or `most`, given the cost of the route that settles it.
pub(super) fn route_value(query: &Query, plan: &Plan, cost: Option<Cost>) -> Value {
    match (cost, query.rules().cost_items.filter(|_| plan.model.measure == Some(Clock::Cost))) {
        _ if query.question.asks == Asks::Solvable => Value::Bool(cost.is_some()),
        (None, _) => Value::None,
        _ if plan.needs_any_route => query.exactly_at.map_or(Value::None, Value::Int),
        (Some(cost), Some(items)) => cost.0[..items].iter().map(|&item| Value::Int(item)).collect::<Vec<_>>().into(),
        (Some(cost), None) => Value::Int(cost.number()),
    }
}

fn endless(graph: &SpecGraph, recorded: &Recorded, Endless(cycle): Endless) -> Stop {
    let (reference, question) = (&graph.reference, graph.reference.query.question);
    let program = reference.query.instance.program;
    let (mut state, asked) = (Frame::new(program).state, program.source.quote(question.span));
    let places = cycle.iter().map(|&id| {
        reference.layout.unpack(recorded.states.state(id as usize), 0, &mut state);
        route::describe_state(program, &state)
    });
    let cycle = route::abridged(places.collect(), " -> ");
    let message = if question.asks == Asks::Most {
        format!("`{asked}` is unbounded: it has no largest value")
    } else {
        format!("`{asked}` is endless: there are infinitely many")
    };
    let cure = if question.asks == Asks::BestRoutes {
        "give those moves a cost"
    } else {
        "bound the routes with `arrive by`, or with `no revisits`"
    };
    Diagnostic::error(Code::Endless, message)
        .label(question.span, "this question")
        .advise(format!("a route can repeat {cycle} at will and still reach the goal; {cure}"))
        .into()
}

//! One search for a question that is asked again and again with only its goal, or only its start, changed.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::options::Backend;
use super::plan::{Method, Plan, Purpose, plan};
use super::solver::{Solver, route_value};
use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::SpecGraph;
use crate::graph::StateGraph;
use crate::ir::{Asks, Expr, Kind, Needs, Question, Type};
use crate::search::{BestFirst, Meter, Recorded};
use crate::value::{Shape, Value};

/// A search holds its tables, so only this many are kept for one question.
const MOST_KEPT: usize = 64;
/// Recording the graph from every start pays after this many searches, if states are more than cells.
const ASKS_BEFORE_RECORDING: usize = 32;

static ANYWHERE: LazyLock<Expr> =
    LazyLock::new(|| Expr::new(Kind::Lit(Value::Bool(true)), Type::Bool, Default::default()));

/// For each question, the searches for each choice of the arguments that do not vary.
#[derive(Default)]
pub struct SharedSearches<'p> {
    by_goal: FxHashMap<usize, Entries<Forward<'p>>>,
    by_start: FxHashMap<usize, Entries<Backward<'p>>>,
}

type Entries<S> = Vec<(Vec<Value>, Entry<S>)>;

enum Entry<S> {
    Asked(usize),
    Shared(Box<S>),
    Unfit,
}

/// A search in order of cost that does not stop at goals. It goes only as far as the goals asked for so far need.
struct Forward<'p> {
    plan: Plan<'p>,
    graph: SpecGraph<'p>,
    search: BestFirst,
    meter: Meter,
    /// The least cost of each cell, or -1; for other keys, of those in the map.
    cells: Vec<i64>,
    others: FxHashMap<i64, i64>,
}

/// The least cost from each cell as the start.
struct Backward<'p> {
    query: Query<'p>,
    plan: Plan<'p>,
    shape: Shape,
    costs: Vec<Option<i64>>,
}

/// The entry for `arguments` less the one at `varying`.
fn entry<'e, S>(entries: &'e mut Entries<S>, arguments: &[Value], varying: usize) -> &'e mut Entry<S> {
    let is_alike =
        |known: &[Value]| known.iter().zip(arguments).enumerate().all(|(index, (a, b))| index == varying || a == b);
    let at = entries.iter().rposition(|(known, _)| is_alike(known)).unwrap_or_else(|| {
        if entries.len() == MOST_KEPT {
            entries.remove(0);
        }
        entries.push((arguments.to_vec(), Entry::Asked(0)));
        entries.len() - 1
    });
    &mut entries[at].1
}

impl<S> Entry<S> {
    /// The shared search, which is begun once the question has been asked `after` times.
    fn shared(
        &mut self,
        after: usize,
        begin: impl FnOnce() -> Result<Option<S>, Stop>,
    ) -> Result<Option<&mut S>, Stop> {
        match self {
            Entry::Asked(count) if *count < after => *count += 1,
            Entry::Asked(_) => *self = begin()?.map_or(Entry::Unfit, |search| Entry::Shared(Box::new(search))),
            _ => {}
        }
        Ok(if let Entry::Shared(search) = self { Some(search) } else { None })
    }
}

impl<'p> Solver<'p> {
    /// `None` if the question must have a search of its own.
    pub(super) fn ask_shared(&self, id: usize, arguments: &[Value]) -> Result<Option<Value>, Stop> {
        let question: &Question = &self.case.program.questions[id];
        if !matches!(question.asks, Asks::Solvable | Asks::Least)
            || self.options.is_customised()
            || !matches!(self.options.backend, Backend::Auto | Backend::Reference)
        {
            return Ok(None);
        }
        let shared = &mut *self.shared.borrow_mut();
        if let Some(key) = question.goal_key.as_ref().filter(|key| !key.needs.any_of(Needs::CLOCKS)) {
            let varying = question.settings.len() - 1;
            let forward = entry(shared.by_goal.entry(id).or_default(), arguments, varying)
                .shared(1, || self.begin_forward(id, arguments, key))?;
            if let Some((forward, number)) = forward.and_then(|forward| {
                forward
                    .graph
                    .reference
                    .layout
                    .key_number(&arguments[varying])
                    .filter(|&number| number != i64::MIN)
                    .map(|number| (forward, number))
            }) {
                let cost = self.go_on(forward, number)?;
                return Ok(Some(route_value(&forward.graph.reference.query, &forward.plan, cost.map(Into::into))));
            }
        }
        let Some(starts) = arguments.last().filter(|starts| question.has_start && starts.set().is_some()) else {
            return Ok(None);
        };
        let after = if self.case.program.rules.variables.is_empty() { 1 } else { ASKS_BEFORE_RECORDING };
        let backward = entry(shared.by_start.entry(id).or_default(), arguments, arguments.len() - 1)
            .shared(after, || self.begin_backward(id, arguments))?;
        Ok(backward.and_then(|Backward { query, plan, shape, costs }| {
            let least = starts.members().try_fold(None, |least: Option<i64>, start| {
                Some(least.into_iter().chain(costs[shape.index(start.cell()?)?]).min())
            })?;
            (least != Some(i64::MAX)).then(|| route_value(query, plan, least.map(Into::into)))
        }))
    }

    fn shared_plan(&self, query: &Query<'p>) -> Result<Option<Plan<'p>>, Stop> {
        Ok(Some(plan(query, self.options, Purpose::Share)?).filter(|plan| {
            plan.method == Method::Engine && !plan.model.has_trail && query.rules().cost_items.is_none()
        }))
    }

    fn begin_forward(&self, id: usize, arguments: &[Value], key: &Expr) -> Result<Option<Forward<'p>>, Stop> {
        let query = self.query(id, arguments)?;
        let Some(plan) = self.shared_plan(&query)? else { return Ok(None) };
        let (mut graph, mut meter) = (
            self.graph(&Query { goal: Some(&ANYWHERE), ..query }, &plan, Backend::Auto)?,
            Meter::new(self.case.budget.clone()),
        );
        let cells = if key.ty == Type::Cell { vec![-1; graph.reference.layout.shape.size()] } else { vec![] };
        Ok(Some(Forward {
            search: BestFirst::new(&mut graph, false, &mut meter)?,
            plan,
            graph,
            meter,
            cells,
            others: FxHashMap::default(),
        }))
    }

    fn go_on(&self, forward: &mut Forward<'p>, key: i64) -> Result<Option<i64>, Stop> {
        let known = |forward: &Forward| {
            forward.cells.get(key as usize).or_else(|| forward.others.get(&key)).copied().filter(|&cost| cost >= 0)
        };
        if known(forward).is_some() || forward.search.is_finished() {
            return Ok(known(forward));
        }
        let mut marks = Vec::new();
        let mut advance = |forward: &mut Forward| {
            let Forward { graph, search, meter, cells, others, .. } = forward;
            search.expand(graph, meter)?;
            search.next();
            let batch = search.batch.batch();
            marks.clear();
            graph.goals(batch, &mut marks)?;
            for (index, &key) in graph.goal_keys(batch)?.iter().enumerate().filter(|&(index, _)| marks[index]) {
                let least = cells.get_mut(key as usize).unwrap_or_else(|| others.entry(key).or_insert(-1));
                *least = if *least < 0 { batch.spent(index) } else { *least };
            }
            Ok(())
        };
        let mut advanced = Ok(());
        while advanced.is_ok() && known(forward).is_none() && !forward.search.is_finished() {
            advanced = advance(forward);
        }
        self.count(&mut forward.graph, "dijkstra", &mut forward.meter);
        advanced.map(|()| known(forward)).map_err(|stop| self.with_context(stop, &mut forward.graph, &forward.meter))
    }

    fn begin_backward(&self, id: usize, arguments: &[Value]) -> Result<Option<Backward<'p>>, Stop> {
        let (query, shape) = (self.query(id, arguments)?, self.case.shape()?);
        let is_timeless = |plan: &Plan| {
            plan.model.clocks.iter().all(|keep| *keep == crate::compile::Keep::NOTHING) && plan.model.ranks.is_empty()
        };
        let is_finite = query.rules().variables.iter().all(|variable| variable.domain.is_some());
        let Some(mut plan) = self
            .shared_plan(&query)?
            .filter(|plan| is_timeless(plan) && is_finite && query.instance.shape().is_ok_and(|own| own == shape))
        else {
            return Ok(None);
        };
        plan.model.wants_least_only = false;
        self.case.budget.reserve(shape.size() * 64)?;
        let query = Query { starts: (0..shape.size()).map(|index| shape.cell(index)).collect(), ..query };
        let (mut graph, mut meter) = (self.graph(&query, &plan, Backend::Auto)?, Meter::new(self.case.budget.clone()));
        let recorded = match Recorded::whole(&mut graph, &mut meter) {
            // The fault may lie beyond a start that nobody asks about.
            Err(Stop::Error(_)) => return Ok(None),
            recorded => recorded,
        };
        self.count(&mut graph, "dijkstra", &mut meter);
        let recorded = recorded?;
        let (to_goal, mut costs) = (recorded.costs_to_goal(), vec![None; shape.size()]);
        for &start in &recorded.starts {
            costs[graph.reference.layout.cell_index(recorded.states.state(start as usize)[0])] =
                to_goal[start as usize];
        }
        Ok(Some(Backward { query, plan, shape, costs }))
    }
}

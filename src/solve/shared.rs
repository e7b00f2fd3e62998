//! One search for a question that is asked again and again with only its goal, or only its start, changed.
//! A start is a cell, or the first values of variables.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::backward::costs_from_cells;
use super::first_values::ByFirstValues;
use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::SpecGraph;
use crate::eval::{CellCosts, Instance};
use crate::execute::{self, Report, clock_value};
use crate::graph::{Meter, StateGraph};
use crate::ir::{Expr, Kind, Needs, Type, Wanted};
use crate::layout::{Keep, Probe};
use crate::options::{Backend, Options};
use crate::plan::{Method, Plan, Purpose, plan};
use crate::search::BestFirst;
use crate::value::{Shape, Value};

/// A search holds its tables, so only this many are kept for one question.
const MOST_KEPT: usize = 64;
const STATES_OF_A_SHORT_SEARCH: u64 = 1 << 12;
/// Recording the graph from every start pays after this many searches, if states are more than cells.
const ASKS_BEFORE_RECORDING: usize = 32;

static ANYWHERE: LazyLock<Expr> =
    LazyLock::new(|| Expr::new(Kind::Lit(Value::Bool(true)), Type::Bool, Default::default()));

/// For each question, the searches for each choice of the arguments that do not vary.
pub struct SharedSearches<'p> {
    asker: Asker<'p>,
    by_goal: Vec<Entries<Forward<'p>>>,
    by_start: Vec<Entries<Backward<'p>>>,
    by_first_values: FxHashMap<usize, ByFirstValues<'p>>,
}

pub struct Asker<'p> {
    pub case: Arc<Instance<'p>>,
    pub options: &'p Options,
}

struct Entries<S> {
    all: Vec<Keyed<S>>,
    /// For each remainder of a digest, the place of the entry that last had it. That may have moved since.
    likely: [u8; MOST_KEPT],
}

struct Keyed<S> {
    arguments: Vec<Value>,
    /// Of those that do not vary. It tells most entries apart at once.
    digest: i64,
    entry: Entry<S>,
}

enum Entry<S> {
    Asked(usize),
    Shared(Box<S>),
    Unfit,
}

/// A search in order of cost that does not stop at goals. It goes only as far as the goals asked for so far need.
struct Forward<'p> {
    engine: &'p str,
    graph: Box<SpecGraph<'p>>,
    search: BestFirst,
    meter: Meter,
    /// The least cost of each cell, if the keys are cells, and otherwise of the first few numbers.
    cells: Arc<CellCosts>,
    others: FxHashMap<i64, i64>,
}

/// The least cost from each cell as the start.
struct Backward<'p> {
    query: Query<'p>,
    costs: Arc<CellCosts>,
    /// Those that are too large for it.
    others: FxHashMap<usize, i64>,
}

#[inline]
pub fn are_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a == b,
        _ => a.is_same_object(b) || a == b,
    }
}

/// Equal for arguments that are equal but for the one at `varying`.
#[inline]
fn digest(arguments: &[Value], varying: usize) -> i64 {
    let mut all: i64 = 0;
    for (index, argument) in arguments.iter().enumerate() {
        if let (&Value::Int(number), true) = (argument, index != varying) {
            all = all.rotate_left(17) ^ number;
        }
    }
    all
}

/// The entry for `arguments` less the one at `varying`.
#[inline]
fn entry<'e, S>(
    all: &'e mut Vec<Entries<S>>,
    question: usize,
    arguments: &[Value],
    varying: usize,
) -> &'e mut Entry<S> {
    if all.len() <= question {
        all.resize_with(question + 1, || Entries { all: vec![], likely: [0; MOST_KEPT] });
    }
    let Entries { all: entries, likely } = &mut all[question];
    let digest = digest(arguments, varying);
    let is_alike = |known: &Keyed<S>| {
        let mut pairs = known.arguments.iter().zip(arguments).enumerate();
        known.digest == digest && pairs.all(|(index, (a, b))| index == varying || are_equal(a, b))
    };
    let likely = &mut likely[digest as usize % MOST_KEPT];
    if !entries.get(usize::from(*likely)).is_some_and(is_alike) {
        let place = entries.iter().rposition(is_alike).unwrap_or_else(|| {
            if entries.len() == MOST_KEPT {
                entries.remove(0);
            }
            entries.push(Keyed { arguments: arguments.to_vec(), digest, entry: Entry::Asked(0) });
            entries.len() - 1
        });
        *likely = place as u8;
    }
    &mut entries[usize::from(*likely)].entry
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

/// A row with a place for each of the numbers from 0 that a key of this graph is likely to be.
fn numbers_of(graph: &SpecGraph) -> Shape {
    const MOST_BITS: u32 = 14;
    let bits = graph.profile().density.key_bits.map_or(0, |bits| bits.min(MOST_BITS));
    Shape { layers: 1, rows: 1, cols: (1 << bits) + 1 }
}

/// Whether what a state leads to is the same however it was reached.
pub fn is_timeless(plan: &Plan) -> bool {
    plan.model.clocks.iter().all(|keep| *keep == Keep::NOTHING) && plan.model.ranks.is_empty()
}

/// The answer to `solvable` or `least`, given the least cost.
#[inline]
pub fn value_of(query: &Query, cost: Option<i64>) -> Value {
    match query.question.subject {
        Some(_) => clock_value(query, cost.map(Into::into)),
        None => Value::Bool(cost.is_some()),
    }
}

impl<'p> SharedSearches<'p> {
    pub fn new(case: Arc<Instance<'p>>, options: &'p Options) -> Self {
        SharedSearches {
            asker: Asker { case, options },
            by_goal: vec![],
            by_start: vec![],
            by_first_values: FxHashMap::default(),
        }
    }

    /// `None` if the question must have a search of its own.
    #[inline]
    pub fn ask(&mut self, id: usize, arguments: &[Value], report: &mut Report) -> Result<Option<Value>, Stop> {
        let Asker { case, options } = &self.asker;
        let wants_a_cost = matches!(case.program.questions[id].demand.wanted, Wanted::AnyRoute | Wanted::Least(_));
        let is_general = matches!(options.backend, Backend::Auto | Backend::Reference);
        if arguments.is_empty() || !wants_a_cost || !is_general || options.is_customised() {
            return Ok(None);
        }
        let varying = &case.program.questions[id].first_value_settings;
        if !varying.is_empty() {
            match self.by_first_values.get_mut(&id).filter(|run| run.takes(arguments, varying)) {
                Some(run) => {
                    if let Some(value) = run.ask(&self.asker, id, arguments, report)? {
                        return Ok(Some(value));
                    }
                }
                None => drop(self.by_first_values.insert(id, ByFirstValues::new(arguments, report))),
            }
        }
        match self.ask_by_goal(id, arguments, report)? {
            None => self.ask_by_start(id, arguments, report),
            value => Ok(value),
        }
    }

    /// See `Oracle::costs_by_cell`.
    pub fn costs_by_cell(&mut self, id: usize, arguments: &[Value], varying: usize) -> Option<Arc<CellCosts>> {
        let question = &self.asker.case.program.questions[id];
        if question.goal_key.is_some() && varying + 1 == question.settings.len() {
            let Entry::Shared(forward) = entry(&mut self.by_goal, id, arguments, varying) else { return None };
            return question.goal_key.as_ref().filter(|key| key.ty == Type::Cell).map(|_| forward.cells.clone());
        }
        if question.has_start && varying + 1 == arguments.len() {
            let Entry::Shared(backward) = entry(&mut self.by_start, id, arguments, varying) else { return None };
            return Some(backward.costs.clone());
        }
        None
    }

    /// Whether a search is best shared from its first asking on: others went before it, they were short, and with no
    /// grid or estimate a search for one goal is no quicker.
    #[inline]
    fn shares_at_once(&self, id: usize, report: &Report) -> bool {
        let program = self.asker.case.program;
        let earlier = self.by_goal.get(id).map_or(0, |entries| entries.all.len());
        let were_short = report.stats.states < earlier as u64 * STATES_OF_A_SHORT_SEARCH;
        were_short && program.grid.is_none() && program.hints.estimate.is_none()
    }

    #[inline]
    fn ask_by_goal(&mut self, id: usize, arguments: &[Value], report: &mut Report) -> Result<Option<Value>, Stop> {
        let question = &self.asker.case.program.questions[id];
        let Some(key) = question.goal_key.as_ref().filter(|key| !key.needs.any_of(Needs::CLOCKS)) else {
            return Ok(None);
        };
        let varying = question.settings.len() - 1;
        let after = if self.shares_at_once(id, report) { 0 } else { 1 };
        let entry = entry(&mut self.by_goal, id, arguments, varying);
        let Some(forward) = entry.shared(after, || self.asker.begin_forward(id, arguments, key, report))? else {
            return Ok(None);
        };
        let Some(number) =
            forward.graph.reference.layout.key_number(&arguments[varying]).filter(|&key| key != i64::MIN)
        else {
            return Ok(None);
        };
        let cost = forward.least_cost(number, report)?;
        Ok(Some(value_of(&forward.graph.reference.query, cost)))
    }

    #[inline(never)]
    fn ask_by_start(&mut self, id: usize, arguments: &[Value], report: &mut Report) -> Result<Option<Value>, Stop> {
        let program = self.asker.case.program;
        let varying = arguments.len() - 1;
        let Some(starts) = arguments[varying].set().filter(|_| program.questions[id].has_start) else {
            return Ok(None);
        };
        let after = if program.rules.variables.is_empty() { 1 } else { ASKS_BEFORE_RECORDING };
        let entry = entry(&mut self.by_start, id, arguments, varying);
        let Some(backward) = entry.shared(after, || self.asker.begin_backward(id, arguments, report))? else {
            return Ok(None);
        };
        let mut least = None;
        for start in starts.iter() {
            let Some(index) = start.cell().and_then(|cell| backward.costs.shape.index(cell)) else { return Ok(None) };
            least = least
                .into_iter()
                .chain(backward.costs.get(index).unwrap_or_else(|| backward.others.get(&index).copied()))
                .min();
        }
        // A search of its own reports the overflow.
        Ok((least != Some(i64::MAX)).then(|| value_of(&backward.query, least)))
    }
}

impl<'p> Asker<'p> {
    pub fn plan(&self, id: usize, arguments: &[Value]) -> Result<Option<(Query<'p>, Plan<'p>)>, Stop> {
        let query = Query::new(&self.case, &self.case.program.questions[id], arguments)?;
        let plan = plan(&query, self.options, Purpose::Share)?;
        let fits = plan.method == Method::Engine && !plan.model.has_trail && query.rules().cost_items.is_none();
        Ok(fits.then_some((query, plan)))
    }

    #[inline(never)]
    fn begin_forward(
        &self,
        id: usize,
        arguments: &[Value],
        key: &Expr,
        report: &mut Report,
    ) -> Result<Option<Forward<'p>>, Stop> {
        let Some((query, plan)) = self.plan(id, arguments)? else { return Ok(None) };
        report.remark_on(&query, &plan);
        report.note_engine(&query, &plan, plan.engine.id);
        let mut graph = execute::graph(&Query { goal: Some(&ANYWHERE), ..query }, &plan, self.options)?;
        let mut meter = Meter::new(self.case.budget.clone());
        let search = BestFirst::new(&mut *graph, false, &mut meter)?;
        let keys = if key.ty == Type::Cell { graph.reference.layout.shape } else { numbers_of(&graph) };
        let cells = Arc::new(CellCosts::unknown(keys));
        Ok(Some(Forward {
            engine: plan.engine.engine.name(),
            graph,
            search,
            meter,
            cells,
            others: FxHashMap::default(),
        }))
    }

    fn begin_backward(
        &self,
        id: usize,
        arguments: &[Value],
        report: &mut Report,
    ) -> Result<Option<Backward<'p>>, Stop> {
        let Some((query, mut plan)) = self.plan(id, arguments)? else { return Ok(None) };
        let shape = self.case.shape()?;
        let is_finite = query.rules().variables.iter().all(|variable| variable.domain.is_some());
        if !is_timeless(&plan) || !is_finite || query.instance.shape()? != shape {
            return Ok(None);
        }
        plan.model.wants_least_only = false;
        self.case.budget.reserve(shape.size() * 64)?;
        let mut graph = execute::graph(&query, &plan, self.options)?;
        let mut meter = Meter::new(self.case.budget.clone());
        let (costs, mut others) = (Arc::new(CellCosts::unknown(shape)), FxHashMap::default());
        (0..shape.size()).for_each(|cell| _ = costs.set(cell, None));
        let searched = costs_from_cells(&mut graph, &mut meter, &mut |cell, cost| {
            if !costs.set(cell, Some(cost)) {
                costs.forget(cell);
                others.insert(cell, cost);
            }
        });
        // The fault may lie beyond a start that nobody asks about.
        if let Err(Stop::Error(_)) = searched {
            return Ok(None);
        }
        report.remark_on(&query, &plan);
        report.note_engine(&query, &plan, plan.engine.id);
        report.count(&mut graph, plan.engine.engine.name(), &mut meter);
        searched.map(|()| Some(Backward { query, costs, others }))
    }
}

impl Forward<'_> {
    #[inline]
    fn known(&self, key: i64) -> Option<i64> {
        self.cells.get(key as usize).unwrap_or_else(|| self.others.get(&key).copied())
    }

    #[inline]
    fn least_cost(&mut self, key: i64, report: &mut Report) -> Result<Option<i64>, Stop> {
        match self.known(key) {
            None if !self.search.is_finished() => self.go_on(key, report),
            known => Ok(known),
        }
    }

    /// Searches on until the least cost of a key is known.
    #[inline(never)]
    fn go_on(&mut self, key: i64, report: &mut Report) -> Result<Option<i64>, Stop> {
        let (mut advanced, mut marks) = (Ok(()), Vec::new());
        while advanced.is_ok() && self.known(key).is_none() && !self.search.is_finished() {
            advanced = self.advance(&mut marks);
        }
        report.count(&mut self.graph, self.engine, &mut self.meter);
        advanced.map_err(|stop| report.with_context(stop, &self.graph, &self.meter))?;
        if self.search.is_finished() {
            self.cells.close(self.others.keys().map(|&key| key as usize));
        }
        Ok(self.known(key))
    }

    fn advance(&mut self, marks: &mut Vec<bool>) -> Result<(), Stop> {
        self.search.expand(&mut *self.graph, &mut self.meter)?;
        self.search.next();
        let mut batch = self.search.batch.batch();
        marks.clear();
        let query = &self.graph.reference.query;
        // The goal of a shared search is anywhere, so only a rule of arrival can keep a route from ending.
        if query.exactly_at.is_some() || !query.rules().arrive_when.is_empty() {
            self.graph.goals(batch, marks)?;
        }
        // Elsewhere a search of its own would not work the key out, and that may fail.
        let mut ends = batch.alike();
        if marks.contains(&false) {
            ends.pick_marked(batch, marks, true);
            batch = ends.batch();
        }
        for (index, &key) in self.graph.probe(Probe::GoalKey, batch)?.iter().enumerate() {
            let cost = batch.spent(index);
            if self.cells.get(key as usize).is_none() && !self.cells.set(key as usize, Some(cost)) {
                self.others.entry(key).or_insert(cost);
            }
        }
        Ok(())
    }
}

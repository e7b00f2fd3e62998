//! One search for a question that is asked again and again with only the first values of its variables changed.

use super::shared::{Asker, are_equal, is_timeless, value_of};
use crate::analysis::Query;
use crate::budget::{Limit, Stop};
use crate::compile::SpecGraph;
use crate::execute::{self, Report};
use crate::graph::{Cost, Meter, StateGraph, States};
use crate::search::CostsToGoal;
use crate::value::Value;

/// It goes through all that can be reached, so it waits until the searches of single askings have been through about as
/// many states as there can be, and is not for graphs that can have more than this allows.
const MOST_KEY_BITS: u32 = 23;
const POSSIBLE_STATES_PER_SEARCHED: u64 = if cfg!(test) { u64::MAX } else { 4 };
const STATES_BEFORE_PLANNING: u64 = if cfg!(test) { 0 } else { 1 << 10 };

/// The latest run of askings of one question that differ in nothing else.
pub struct ByFirstValues<'p> {
    arguments: Vec<Value>,
    /// How many states the case had been through when the run began.
    states_before: u64,
    stage: Stage<'p>,
}

enum Stage<'p> {
    /// Until the run has been through so many states.
    Waiting(u64),
    Shared(Box<Shared<'p>>),
    Unfit,
}

struct Shared<'p> {
    engine: &'p str,
    graph: Box<SpecGraph<'p>>,
    meter: Meter,
    costs: CostsToGoal,
    starts: States,
}

impl<'p> ByFirstValues<'p> {
    pub fn new(arguments: &[Value], report: &Report) -> Self {
        let stage = Stage::Waiting(STATES_BEFORE_PLANNING);
        ByFirstValues { arguments: arguments.to_vec(), states_before: report.stats.states, stage }
    }

    pub fn takes(&self, arguments: &[Value], varying: &[usize]) -> bool {
        let mut pairs = self.arguments.iter().zip(arguments).enumerate();
        pairs.all(|(place, (a, b))| varying.contains(&place) || are_equal(a, b))
    }

    /// `None` if the asking must have a search of its own.
    pub fn ask(
        &mut self,
        asker: &Asker<'p>,
        id: usize,
        arguments: &[Value],
        report: &mut Report,
    ) -> Result<Option<Value>, Stop> {
        let searched = report.stats.states.saturating_sub(self.states_before);
        if matches!(self.stage, Stage::Waiting(states) if states <= searched) {
            self.stage = Stage::after(searched, asker, id, arguments, report)?;
        }
        let Stage::Shared(shared) = &mut self.stage else { return Ok(None) };
        let query = Query::new(&asker.case, &asker.case.program.questions[id], arguments)?;
        match shared.least_cost(query, report) {
            // A search of its own reports the overflow.
            Ok(Some(i64::MAX)) => Ok(None),
            Ok(cost) => Ok(Some(value_of(&shared.graph.reference.query, cost))),
            // A search of its own may end before it comes to the fault, or to the limit.
            Err(Stop::Error(_) | Stop::Limit(Limit::States)) => {
                self.stage = Stage::Unfit;
                Ok(None)
            }
            Err(stop) => Err(stop),
        }
    }
}

impl<'p> Stage<'p> {
    fn after(
        searched: u64,
        asker: &Asker<'p>,
        id: usize,
        arguments: &[Value],
        report: &mut Report,
    ) -> Result<Self, Stop> {
        let Some((query, mut plan)) = asker.plan(id, arguments)? else { return Ok(Stage::Unfit) };
        if !is_timeless(&plan) || plan.model.prunes_when || query.latest.is_some() {
            return Ok(Stage::Unfit);
        }
        plan.model.wants_least_only = false;
        let graph = execute::graph(&query, &plan, asker.options)?;
        let Some(bits) = graph.profile().plain_key_bits().filter(|&bits| bits <= MOST_KEY_BITS) else {
            return Ok(Stage::Unfit);
        };
        let enough = (1 << bits) / POSSIBLE_STATES_PER_SEARCHED;
        if searched < enough {
            return Ok(Stage::Waiting(enough));
        }
        report.note_engine(&query, &plan, plan.engine.id);
        Ok(Stage::Shared(Box::new(Shared {
            engine: plan.engine.engine.name(),
            meter: Meter::new(asker.case.budget.clone()),
            costs: CostsToGoal::new(&*graph),
            starts: States::new(&*graph),
            graph,
        })))
    }
}

impl<'p> Shared<'p> {
    fn least_cost(&mut self, asked: Query<'p>, report: &mut Report) -> Result<Option<i64>, Stop> {
        let Shared { engine, graph, meter, costs, starts } = self;
        starts.clear();
        // Only the interpreter sees the other query, and only for the starts.
        let own = std::mem::replace(&mut graph.reference.query, asked);
        let begun = graph.reference.start_states(&mut |_, packed| starts.push(packed, Cost::default()));
        graph.reference.query = own;
        begun?;
        let least = costs.least(starts.batch(), &mut **graph, meter);
        report.count(graph, engine, meter);
        least
    }
}

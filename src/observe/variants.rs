//! The searches that are worth setting side by side: the spec's own, other engines, and its own with a rule off.

use crate::analysis::Query;
use crate::budget::Stop;
use crate::engines::{ASTAR, BFS, DFS, DIJKSTRA};
use crate::ir::{Accepted, EngineId, Program, Wanted};
use crate::options::{Hint, Options, Switch};
use crate::plan::{Plan, Purpose, plan};
use crate::solve::Solver;

pub struct Variant<'p> {
    /// "dfs, without parity".
    pub label: String,
    pub(super) query: Query<'p>,
    pub(super) options: Options,
}

impl<'p> Variant<'p> {
    pub(super) fn plan(&self) -> Result<Plan<'_>, Stop> {
        plan(&self.query, &self.options, Purpose::Picture)
    }

    /// `None` if the engine cannot answer the question.
    fn new(query: &Query<'p>, options: Options) -> Result<Option<Self>, Stop> {
        let mut variant = Variant { label: String::new(), query: query.clone(), options };
        variant.label = match variant.plan() {
            Ok(plan) => label(&plan),
            Err(Stop::Error(_)) => return Ok(None),
            Err(limit) => return Err(limit),
        };
        Ok(Some(variant))
    }
}

fn switches(plan: &Plan) -> Vec<Switch> {
    let hints = [(Hint::When, plan.model.prunes_when), (Hint::Dominated, plan.has_dominance)];
    let hints = hints.into_iter().filter(|&(_, applies)| applies).map(|(hint, _)| Switch::Hint(hint));
    plan.rules.iter().copied().map(Switch::Rule).chain(hints).collect()
}

fn label(plan: &Plan) -> String {
    let (engine, rules) = (plan.engine.engine.name(), switches(plan));
    if rules.is_empty() {
        return engine.to_string();
    }
    format!("{engine}, prune {}", rules.into_iter().map(Switch::name).collect::<Vec<_>>().join(", "))
}

/// The search for the route that is drawn, as near as can be to how the spec asks for it.
fn watched_query<'p>(solver: &Solver<'p>) -> Result<Query<'p>, Stop> {
    let program = solver.case.program;
    let first = &program.questions[solver.first_asking().0];
    let is_plain = first.goal.is_none() && !first.has_start && first.settings.is_empty();
    let question = match first.demand.wanted {
        Wanted::AnyRoute => &program.questions[Program::SOLVABLE],
        Wanted::Least(_) if is_plain => first,
        Wanted::BestRoute if program.accepted == Accepted::Any => &program.questions[Program::BEST_ROUTE],
        _ => &program.questions[Program::LEAST_COST],
    };
    Ok(Query { question, ..solver.route_query()? })
}

/// The spec's own comes first. Games and chance have none, since no engine solves them.
pub fn variants<'p>(solver: &Solver<'p>) -> Result<Vec<Variant<'p>>, Stop> {
    let rules = &solver.case.program.rules;
    if !rules.is_solitary() || rules.moves.is_empty() {
        return Ok(vec![]);
    }
    let query = watched_query(solver)?;
    let Some(own) = Variant::new(&query, solver.options.clone())? else { return Ok(vec![]) };
    let plan = own.plan()?;
    let rules = switches(&plan);
    let without = |switch: Switch| {
        let mut options = solver.options.clone();
        options.switched_off.push(switch);
        options
    };
    let with_engine = |id: EngineId| Options { named_engine: Some(id), ..solver.options.clone() };
    let mut others: Vec<Options> = rules.iter().copied().map(without).collect();
    others.extend((rules.len() > 1).then(|| without(Switch::All)));
    others.extend([BFS, DFS].map(with_engine));
    others.extend(plan.model.uniform_cost.is_none().then(|| with_engine(DIJKSTRA)));
    others.extend(plan.model.has_estimate.then(|| with_engine(ASTAR)));

    let mut variants = vec![own];
    for options in others {
        let variant = Variant::new(&query, options)?;
        let is_new = |variant: &Variant| variants.iter().all(|known| known.label != variant.label);
        let variant = variant.filter(is_new);
        variants.extend(variant);
    }
    Ok(variants)
}

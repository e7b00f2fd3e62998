//! The choices that come before a search, each in a file of its own.

mod clocks;
mod engine;
mod hints;
mod method;
mod rules;

pub use clocks::{unbounded, use_of};
pub use engine::{EngineChoice, cannot_find_least};
pub use method::Method;
pub use rules::{cuts, facts};

use crate::analysis::{Query, Used, uniform_step};
use crate::budget::Stop;
use crate::ir::{Clock, RuleId, Wanted};
use crate::kernel::Period;
use crate::layout::{Keep, Model};
use crate::options::{Hint, Options, Switch};

/// What a plan is for, beyond its question.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Answer,
    /// The route that is drawn beside an answer, which the spec did not ask for.
    Picture,
    /// One search that answers the question for many goals or starts.
    Share,
    /// The whole graph, with nothing pruned.
    Export,
}

/// All that the choices are made from.
struct Request<'a, 'p> {
    query: &'a Query<'p>,
    options: &'p Options,
    purpose: Purpose,
}

impl Request<'_, '_> {
    fn wanted(&self) -> Wanted {
        self.query.question.demand.wanted
    }

    /// A hint speaks of one who chooses every move.
    fn allows(&self, hint: Hint) -> bool {
        let has_one_chooser = self.query.rules().opponent.is_none() && !matches!(self.wanted(), Wanted::Strategy(_));
        has_one_chooser && self.purpose != Purpose::Export && self.options.allows(Switch::Hint(hint))
    }
}

pub struct Plan<'p> {
    pub method: Method,
    pub engine: EngineChoice<'p>,
    pub model: Model<'p>,
    pub uses: [Used<'p>; 3],
    pub rules: Vec<RuleId>,
    /// The rules that were given to `Options` run too.
    pub has_custom_rules: bool,
    /// It holds also where the cost stands for all of the ranks.
    pub has_dominance: bool,
    /// Trails that leave the same cells within reach are one.
    pub merges_trails: bool,
    /// The route to be given is the first that depth-first search meets, and need not be a best one.
    pub dives: bool,
}

impl Plan<'_> {
    /// Whether to try first the cell with the fewest ways onward. An engine that is named keeps the order declared.
    pub fn tries_fewest_ways_first(&self) -> bool {
        self.dives && self.engine.named.is_none()
    }

    /// What the bit-parallel kernels keep of the time. They test the arrival bound themselves.
    pub fn plane_period(&self) -> Option<Period> {
        self.uses[Clock::Time as usize].period(true)
    }
}

pub fn plan<'p>(query: &Query<'p>, options: &'p Options, purpose: Purpose) -> Result<Plan<'p>, Stop> {
    let request = Request { query, options, purpose };
    let named = engine::named(&request);
    let has_trail = method::keeps_trail(&request);
    let method = method::choose(&request, has_trail, named.as_ref());

    let prunes_when = request.allows(Hint::When) && hints::prune_when_holds(query);
    let has_estimate = request.allows(Hint::Estimate) && hints::estimate_holds(query);
    let is_time_settled = hints::earlier_is_better(&request, method)
        && (purpose == Purpose::Share || uniform_step(&query.instance, Clock::Time)? != Some(1));
    let mut uses = [Used::NOT; 3];
    for clock in Clock::ALL {
        // If no state keeps the time and no plane can stand for it, it does not matter how the rules use it.
        if clock != Clock::Time || !is_time_settled {
            uses[clock as usize] = use_of(&query.instance, query.question, query.goal, clock, prunes_when);
        }
    }
    // The analysis takes a constant that the budget cut short for one that fails.
    if uses.iter().any(|used| used.is_guess) {
        query.instance.budget.check()?;
    }
    let mut ranks = hints::ranks(&request, method, &uses);
    let has_dominance = !ranks.is_empty();

    let dives = !has_dominance && engine::dives(&request, named.as_ref(), has_trail, has_estimate, &uses);
    let situation = clocks::Situation { request: &request, method, uses: &uses, dives };
    let ignores_costs = named.as_ref().is_none_or(|named| named.engine.abilities().ignores_costs);
    let orders_by_estimate = has_estimate && (named.is_none() || !ignores_costs);
    let measure = situation.measure(&ranks, orders_by_estimate, ignores_costs);
    let mut clocks = [Keep::NOTHING; 3];
    for clock in Clock::ALL {
        clocks[clock as usize] = situation.keep(clock, measure, &mut ranks);
    }
    let uniform_cost = match measure {
        Some(clock) => uniform_step(&query.instance, clock)?,
        None => Some(0),
    };
    let wants_least_only = matches!(method, Method::Engine | Method::Explore)
        && request.wanted() != Wanted::BestRoute
        && options.custom_engine.is_none();
    let model = Model {
        measure,
        uniform_cost,
        clocks,
        ranks,
        has_trail,
        prunes_when,
        has_estimate,
        wants_least_only,
        counts_cuts: true,
        has_outcomes: method == Method::Strategy,
    };

    let rules = rules::choose(&request, method, &model, named.is_some());
    let has_custom_rules = rules::applies_custom(&request);
    let engine = engine::choose(&request, named, method, &model, dives)?;
    let merges_trails = has_trail && !has_custom_rules && method::may_merge_trails(&request, method);
    Ok(Plan { method, engine, model, uses, rules, has_custom_rules, has_dominance, merges_trails, dives })
}

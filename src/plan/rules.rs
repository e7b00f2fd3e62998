//! Which of the compiler's pruning rules run, and how they are made ready.

use std::sync::Arc;

use super::{Method, Plan, Purpose, Request};
use crate::analysis::{Query, cell_graph};
use crate::budget::Stop;
use crate::graph::{Cuts, Facts};
use crate::ir::{Clock, RuleId, Sound, Wanted};
use crate::layout::Model;
use crate::options::{Backend, Options, Switch};
use crate::prune::{self, Outlook};

/// Before this time, going through every state is cheaper than working out the graph of cells.
const DISTANT_ARRIVAL: i64 = 64;

fn may_cut_dead_ends(request: &Request) -> bool {
    matches!(request.purpose, Purpose::Answer | Purpose::Picture)
        && request.query.question.demand.sound >= Sound::DeadEnds
}

pub(super) fn applies_custom(request: &Request) -> bool {
    may_cut_dead_ends(request) && !request.options.custom_rules.is_empty()
}

/// With a named engine just the declared rules run, so that their effect can be studied.
pub(super) fn choose(request: &Request, method: Method, model: &Model, has_named_engine: bool) -> Vec<RuleId> {
    let Request { query, options, .. } = request;
    let adds_rules = !has_named_engine && options.backend != Backend::Reference && query.rules().start.is_some();
    let declared = &query.instance.program.hints.rules;
    if !may_cut_dead_ends(request) {
        return vec![];
    }
    let keeps_the_time = model.clocks[Clock::Time as usize].period.is_none() && method != Method::Ticks;
    let wants_a_cost = matches!(request.wanted(), Wanted::AnyRoute | Wanted::Least(_));
    let outlook = Outlook {
        has_trail: model.has_trail,
        is_exact: query.is_exact(),
        is_long: keeps_the_time && !wants_a_cost && query.latest > Some(DISTANT_ARRIVAL),
        is_maximising: matches!(request.wanted(), Wanted::Most(_)),
    };
    if declared.is_empty() && !outlook.has_trail && !outlook.is_long {
        return vec![];
    }
    let runs =
        |rule: RuleId| declared.iter().any(|&(id, _)| id == rule) || adds_rules && (prune::get(rule).pays)(&outlook);
    prune::all().filter(|&rule| runs(rule) && options.allows(Switch::Rule(rule))).collect()
}

/// Fails if the author declared a rule that is unsound for this case.
pub fn facts(query: &Query, plan: &Plan) -> Result<Arc<Facts>, Stop> {
    let program = query.instance.program;
    let facts = Facts::new(cell_graph(query)?, query.latest, query.is_exact());
    for &(rule, span) in program.hints.rules.iter().filter(|(rule, _)| plan.rules.contains(rule)) {
        if let Some(objection) = (prune::get(rule).objection)(&facts, program.is_layered()) {
            return Err(objection.label(span, "this rule").into());
        }
    }
    Ok(Arc::new(facts))
}

pub fn cuts(facts: &Arc<Facts>, plan: &Plan, options: &Options) -> Result<Cuts, Stop> {
    let custom = if plan.has_custom_rules { &options.custom_rules[..] } else { &[] };
    let mut cuts = Cuts::default();
    for rule in plan.rules.iter().map(|&rule| prune::get(rule).prune).chain(custom.iter().map(|rule| &**rule)) {
        cuts.add(rule.name(), rule.prepare(facts)?);
    }
    Ok(cuts)
}

//! Which of the author's hints hold for a question.
//!
//! A hint speaks of reaching the spec's goal at least cost. It may be true, and still cut just the routes that another
//! question is about, so there it lapses.

use super::{Method, Request};
use crate::analysis::{Query, Used};
use crate::ir::{Clock, Expr, Kind, Needs, Rank, Sound, Trend, Wanted, trend};
use crate::options::Hint;

pub(super) fn prune_when_holds(query: &Query) -> bool {
    let conditions = &query.instance.program.hints.prune_when;
    !conditions.is_empty()
        && query.question.demand.sound == Sound::Hints
        && keeps_the_goal(query)
        && !query.question.has_start
        && conditions.iter().all(|condition| follows_the_params(query, condition))
}

/// An estimate only orders a search by cost, so what is asked of that search does not matter.
pub(super) fn estimate_holds(query: &Query) -> bool {
    let estimate = query.instance.program.hints.estimate.as_ref();
    keeps_the_goal(query) && estimate.is_some_and(|estimate| follows_the_params(query, estimate))
}

/// The measures of `prune dominated` that apply.
pub(super) fn ranks<'p>(request: &Request<'_, 'p>, method: Method, uses: &[Used; 3]) -> Vec<&'p Rank> {
    let query = request.query;
    let needs_every_route = matches!(method, Method::Record | Method::BestRoutes);
    if needs_every_route || !request.allows(Hint::Dominated) || !dominance_holds(query, uses) {
        return vec![];
    }
    // Earlier is no better when the time must be exact.
    let is_void = |rank: &Rank| query.exactly_at.is_some() && rank.measure.needs.any_of(Clock::Time.needs());
    query.instance.program.hints.ranks.iter().filter(|rank| !is_void(rank)).collect()
}

/// Whether the question is of the time alone, and the author's only measure of dominance is `less t`.
pub(super) fn earlier_is_better(request: &Request, method: Method) -> bool {
    let query = request.query;
    let [rank] = &query.instance.program.hints.ranks[..] else { return false };
    let is_of_time =
        matches!(request.wanted(), Wanted::AnyRoute | Wanted::Least(Clock::Time)) && query.exactly_at.is_none();
    let applies =
        method == Method::Engine && request.allows(Hint::Dominated) && query.question.demand.sound == Sound::Hints;
    let has_plain_goal = query.question.goal.as_ref().is_none_or(|goal| !goal.needs.any_of(Needs::CLOCKS));
    is_of_time
        && applies
        && keeps_the_goal(query)
        && has_plain_goal
        && !rank.more_is_better
        && rank.measure.clock() == Some(Clock::Time)
}

fn dominance_holds(query: &Query, uses: &[Used; 3]) -> bool {
    let question = query.question;
    let ranks = &query.instance.program.hints.ranks;
    let trend_of = |expr: &Option<Expr>| expr.as_ref().map_or(Trend::Flat, |expr| trend(expr, ranks));
    if ranks.is_empty() || !matches!(trend_of(&question.goal), Trend::Flat | Trend::Rises) {
        return false;
    }
    let asks_for_the_best = question.demand.sound == Sound::Hints;
    if asks_for_the_best && keeps_the_goal(query) {
        return true;
    }
    // A rank that grows without bound is what lets a search end, so the author vouches for it whatever the goal.
    let is_indifferent = asks_for_the_best || trend_of(&question.subject) == Trend::Flat;
    is_indifferent && ranks.iter().any(|rank| is_unbounded(rank, query, uses))
}

/// With no goal of its own, a spec can only mean those of its questions.
fn keeps_the_goal(query: &Query) -> bool {
    query.question.goal.is_none() || query.rules().goal.is_none()
}

/// A hint that ignores a `param` was written for the param's usual value.
fn follows_the_params(query: &Query, hint: &Expr) -> bool {
    let program = query.instance.program;
    let mut params = query.question.settings.iter().filter(|&&id| program.constants[id].definition.is_some());
    params.all(|&id| program.reaches(hint, &mut |part| matches!(part.kind, Kind::Const(used) if used == id)))
}

fn is_unbounded(rank: &Rank, query: &Query, uses: &[Used; 3]) -> bool {
    let needs = rank.measure.needs;
    let mut variables = query.rules().variables.iter().enumerate();
    let reads_any_number =
        variables.any(|(index, variable)| variable.domain.is_none() && needs.any_of(Needs::variable(index)));
    let is_endless = |clock: Clock| query.latest.is_none() && uses[clock as usize].period(true).is_none();
    reads_any_number || Clock::ALL.into_iter().any(|clock| needs.any_of(clock.needs()) && is_endless(clock))
}

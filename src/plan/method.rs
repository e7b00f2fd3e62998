//! How a question is searched, and whether its states keep a trail.

use super::engine::Named;
use super::{Purpose, Request};
use crate::ir::{Stmt, Wanted};
use crate::options::Backend;
use crate::prune;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// An engine finds one route.
    Engine,
    /// The states at an exact time are found tick by tick.
    Ticks,
    /// Every state is looked at.
    Explore,
    /// The whole graph is recorded.
    Record,
    /// The graph of least-cost routes is recorded.
    BestRoutes,
    /// Every move's every outcome is recorded, and the states are valued from the goal backwards.
    Strategy,
}

/// With a named engine, an exact arrival later than this is gone through by ticks all the same, to skip the periods.
const MOST_TICKS_BY_ENGINE: i64 = 1 << 12;

/// Where nothing but the cell matters, a best route never comes back to one, so `no revisits` costs nothing.
pub(super) fn keeps_trail(request: &Request) -> bool {
    let Request { query, options, purpose } = request;
    if query.rules().no_revisits.is_none() {
        return false;
    }
    let wants_one_route = matches!(request.wanted(), Wanted::AnyRoute | Wanted::Least(_) | Wanted::BestRoute);
    let is_read = query.instance.program.hints.rules.iter().any(|&(rule, _)| prune::get(rule).reads_trail);
    let must_be_literal = options.backend == Backend::Reference || *purpose == Purpose::Export;
    let is_idle = wants_one_route && query.exactly_at.is_none() && query.is_static();
    !is_idle || is_read || must_be_literal || !options.custom_rules.is_empty()
}

/// A trail matters only for what it bars, unless a route is to be shown.
pub(super) fn may_merge_trails(request: &Request, method: Method) -> bool {
    // A walker that is carried on also uses up the cell where it landed, which the graph of cells does not show.
    let mut visits = 0;
    request.query.rules().each_stmt(&mut |stmt| visits += usize::from(matches!(stmt, Stmt::Visit(..))));
    let is_plain_count = method == Method::Record && request.purpose == Purpose::Answer;
    is_plain_count && visits == 1 && request.options.backend != Backend::Reference
}

pub(super) fn choose(request: &Request, has_trail: bool, named: Option<&Named>) -> Method {
    let Request { query, options, purpose } = request;
    if *purpose == Purpose::Export {
        return Method::Record;
    }
    let can_tick = query.is_exact() && !has_trail && *purpose == Purpose::Answer && options.custom_engine.is_none();
    let is_distant = query.latest > Some(MOST_TICKS_BY_ENGINE);
    let named_explores = named.is_some_and(|named| named.engine.abilities().explores);
    match request.wanted() {
        Wanted::AnyRoute if can_tick && (named.is_none() || is_distant) => Method::Ticks,
        Wanted::AnyRoute | Wanted::Least(_) | Wanted::BestRoute => Method::Engine,
        Wanted::BestRoutes => Method::BestRoutes,
        Wanted::Strategy(_) => Method::Strategy,
        Wanted::AllRoutes | Wanted::Most(_) => Method::Record,
        Wanted::GoalStates if can_tick && (!named_explores || is_distant) => Method::Ticks,
        Wanted::GoalStates | Wanted::AllStates => Method::Explore,
    }
}

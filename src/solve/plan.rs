//! The one place that chooses what a state keeps, the engine, the back ends and the rules.

use super::options::{Backend, Options};
use crate::analysis::hints::{dominance_holds, estimate_holds, prune_when_holds};
use crate::analysis::{ClockUse, Query, asked_clock, clock_use, uniform_step};
use crate::budget::Stop;
use crate::compile::{Keep, Model};
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Instance;
use crate::ir::{Asks, BUILT_IN_RULES, Clock, Expr, Needs, Question, Rank};
use crate::kernel::{MOST_PHASES, Period};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// An engine finds one route.
    Engine,
    /// The states at an exact time are found tick by tick.
    Sweep,
    /// Every state is looked at.
    Explore,
    /// The whole graph is recorded.
    Record,
    /// The graph of least-cost routes is recorded.
    BestRoutes,
}

/// What a plan is for, beyond its question.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Answer,
    /// One search that answers the question for many goals or starts.
    Share,
    /// A search whose every step is shown.
    Watch,
    /// The whole graph, for export.
    Export,
}

pub struct Plan<'p> {
    pub method: Method,
    pub engine: String,
    /// To be tried in order: each but the last may find that the rules do not fit it.
    pub backends: Vec<Backend>,
    pub model: Model<'p>,
    pub uses: [ClockUse; 3],
    pub rules: Vec<&'static str>,
    /// The question is settled by whether there is any route.
    pub needs_any_route: bool,
}

/// With a named engine, an exact arrival later than this is swept all the same, to skip the periods.
const MOST_TICKS_BY_ENGINE: i64 = 1 << 12;

/// How the rules and the question use a clock.
pub fn use_of<'p>(
    instance: &'p Instance<'p>,
    question: &'p Question,
    own_goal: Option<&'p Expr>,
    clock: Clock,
    prunes_when: bool,
) -> ClockUse {
    let program = instance.program;
    let goals: Vec<&Expr> = own_goal
        .or(question.goal.as_ref())
        .or(program.rules.goal.as_ref())
        .into_iter()
        .chain(&program.rules.arrive_when)
        .collect();
    let cuts: Vec<&Expr> = program.hints.prune_when.iter().filter(|_| prunes_when).collect();
    let subject = question.subject.iter().filter(|_| {
        !matches!(question.asks, Asks::Least | Asks::Most) || asked_clock(&program.rules, question).is_none()
    });
    clock_use(instance, clock, &goals, &cuts, &subject.chain(&program.hints.estimate).collect::<Vec<_>>())
}

fn is_less(rank: &Rank, clock: Clock) -> bool {
    !rank.more_is_better && rank.measure.clock() == Some(clock)
}

pub fn plan<'p>(query: &Query<'p>, options: &Options, purpose: Purpose) -> Result<Plan<'p>, Stop> {
    let (instance, question, rules) = (&*query.instance, query.question, query.rules());
    let (hints, asked) = (&instance.program.hints, asked_clock(rules, question));
    let custom = options.custom_engine.as_ref().map(|engine| engine.name());
    let named = custom.or(options.engine_name.as_deref()).or(hints.engine.as_ref().map(|(name, _)| name.as_str()));
    let is_extreme = matches!(question.asks, Asks::Least | Asks::Most);
    let needs_any_route =
        question.asks == Asks::Solvable || is_extreme && asked == Some(Clock::Time) && query.exactly_at.is_some();
    let needs_one_route = needs_any_route || question.asks == Asks::Least && asked.is_some();
    let declared: Vec<&'static str> =
        BUILT_IN_RULES.into_iter().filter(|rule| hints.rules.iter().any(|(name, _)| name == rule)).collect();

    // Where nothing but the cell matters, a best route never comes back to one, so `no revisits` costs nothing.
    let is_trail_idle = (needs_one_route || question.asks == Asks::Route)
        && query.exactly_at.is_none()
        && query.is_static()
        && !declared.contains(&"room");
    let has_trail = rules.no_revisits.is_some()
        && !(is_trail_idle && options.backend != Backend::Reference && purpose != Purpose::Export);
    let can_sweep = query.is_exact() && !has_trail && purpose == Purpose::Answer && custom.is_none();
    let method = match question.asks {
        _ if purpose == Purpose::Export => Method::Record,
        _ if needs_any_route && can_sweep && (named.is_none() || query.latest > Some(MOST_TICKS_BY_ENGINE)) => {
            Method::Sweep
        }
        _ if needs_one_route => Method::Engine,
        Asks::Route | Asks::BestRoutes | Asks::AlongBest => Method::BestRoutes,
        Asks::Routes => Method::Record,
        Asks::Most if asked.is_some() => Method::Record,
        Asks::Least | Asks::Most | Asks::Ends if can_sweep => Method::Sweep,
        _ => Method::Explore,
    };

    let prunes_when = options.allows("when") && purpose != Purpose::Export && prune_when_holds(query);
    let uses = Clock::ALL.map(|clock| use_of(instance, question, query.goal, clock, prunes_when));
    // Earlier is no better when the time must be exact, and a recorded graph must have every route.
    let dominates = options.allows("dominated") && method != Method::Record && dominance_holds(query, &uses);
    let is_usable =
        |rank: &&Rank| dominates && !(query.exactly_at.is_some() && rank.measure.needs.any_of(Clock::Time.needs()));
    let mut ranks: Vec<&Rank> = hints.ranks.iter().filter(is_usable).collect();
    let has_deadline = |clock: Clock| {
        uses[clock as usize].deadline_at.is_some()
            || clock == Clock::Time && query.latest.is_some() && query.exactly_at.is_none()
    };
    let is_watched = |&clock: &Clock| has_deadline(clock) || ranks.iter().any(|rank| is_less(rank, clock));
    let has_estimate = options.allows("estimate") && estimate_holds(query);
    let measure = match method {
        Method::Sweep => Some(Clock::Time),
        Method::Record if purpose == Purpose::Export => Some(rules.cost_clock()),
        Method::Engine if needs_any_route => {
            // Without costs, an engine that goes by cost would dive down one endless branch.
            let goes_by_cost = purpose == Purpose::Share || named.is_some_and(|name| !matches!(name, "bfs" | "dfs"));
            Clock::ALL
                .into_iter()
                .find(is_watched)
                .or(has_estimate.then(|| rules.cost_clock()))
                .or(goes_by_cost.then_some(rules.clocks[Clock::Moves as usize]))
        }
        Method::Explore => Clock::ALL.into_iter().find(is_watched),
        _ => asked,
    };

    let subject_needs = question
        .subject
        .as_ref()
        .filter(|_| asked.is_none() || method == Method::BestRoutes)
        .map_or(Needs::NOTHING, |subject| subject.needs);
    let clocks = Clock::ALL.map(|clock| {
        let (used, is_measure, latest) =
            (&uses[clock as usize], measure == Some(clock), query.latest.filter(|_| clock == Clock::Time));
        let is_ranked = |rank: &&Rank| rank.measure.needs.any_of(clock.needs());
        let whole = Keep { period: None, is_carried: false };
        if ranks.iter().any(is_ranked) {
            let is_absorbed = is_measure
                && !subject_needs.any_of(clock.needs())
                && ranks.iter().copied().filter(is_ranked).all(|rank| is_less(rank, clock));
            ranks.retain(|rank| !(is_absorbed && is_ranked(rank)));
            return if is_absorbed { Keep { is_carried: true, ..Keep::NOTHING } } else { whole };
        }
        let carries_deadlines = is_measure
            && matches!(method, Method::Engine | Method::BestRoutes)
            && !(latest.is_some() && query.exactly_at.is_some());
        match used.period(!carries_deadlines).filter(|period| latest.is_none_or(|latest| period.phases() <= latest)) {
            period if method == Method::Sweep && is_measure => Keep { period, is_carried: true },
            Some(period) if carries_deadlines => Keep { period: Some(period), is_carried: has_deadline(clock) },
            Some(period) if latest.is_none() => Keep { period: Some(period), is_carried: false },
            _ => whole,
        }
    });
    let uniform_cost = match measure {
        Some(clock) => uniform_step(instance, clock)?,
        None => Some(0),
    };
    // The analysis of the clocks takes a constant that the budget cut short for one that fails.
    if uses.iter().any(|used| used.is_guess) {
        instance.budget.check()?;
    }
    let wants_least_only = matches!(method, Method::Engine | Method::Explore) && custom.is_none();
    let model = Model { measure, uniform_cost, clocks, ranks, has_trail, prunes_when, has_estimate, wants_least_only };

    if named == Some("bfs")
        && custom.is_none()
        && method == Method::Engine
        && !needs_any_route
        && uniform_cost.is_none()
    {
        return Err(bfs_cannot(instance.program, question, options.engine_name.is_some()).into());
    }
    let engine = match (method, named) {
        (Method::Engine, Some(name)) => name,
        (Method::Engine, None) if has_estimate && measure == Some(rules.cost_clock()) => "astar",
        (Method::Engine, None) if has_trail && needs_any_route => "dfs",
        (Method::Record, _) => "bfs",
        _ if uniform_cost.is_some() => "bfs",
        _ => "dijkstra",
    };

    let mut chosen = declared;
    if named.is_none() && options.backend != Backend::Reference && purpose != Purpose::Export {
        let is_time_costly =
            clocks[Clock::Time as usize].period.is_none() && query.latest > Some(64) && method != Method::Sweep;
        let pays = |rule: &&str| match *rule {
            "distance" => has_trail || is_time_costly && !needs_one_route,
            "parity" => has_trail && query.is_exact(),
            _ => has_trail && (query.is_exact() || question.asks != Asks::Most),
        };
        chosen = BUILT_IN_RULES.into_iter().filter(|rule| chosen.contains(rule) || pays(rule)).collect();
    }
    chosen.retain(|rule| options.allows(rule) && question.asks != Asks::Reached && purpose != Purpose::Share);

    let mut plan =
        Plan { method, engine: engine.to_string(), backends: vec![], model, uses, rules: chosen, needs_any_route };
    plan.backends = backends(&plan, query, named, options, purpose);
    Ok(plan)
}

impl Plan<'_> {
    /// What the bit-parallel kernels keep of the time. They test the arrival bound themselves.
    pub fn plane_period(&self) -> Option<Period> {
        self.uses[Clock::Time as usize].period(true)
    }
}

fn backends(plan: &Plan, query: &Query, named: Option<&str>, options: &Options, purpose: Purpose) -> Vec<Backend> {
    let (model, rules) = (&plan.model, query.rules());
    let is_plain = purpose == Purpose::Answer
        && !options.is_customised()
        && model.ranks.is_empty()
        && !model.prunes_when
        && (query.exactly_at.is_none() || query.is_exact());
    let reads_other_clocks = query
        .goal_conditions()
        .fold(rules.needs(), |needs, condition| needs | condition.needs)
        .any_of(Clock::Cost.needs() | Clock::Moves.needs());
    let ticks_once = || matches!(uniform_step(&query.instance, Clock::Time), Ok(Some(1))) && !reads_other_clocks;
    let walks = is_plain
        && model.has_trail
        && query.is_static()
        && named.is_none_or(|name| name == "dfs" || plan.method != Method::Engine);
    let fits = |backend: &Backend| match backend {
        Backend::Bitplane => {
            // Carrying the time is cheaper than a plane for each tick up to a distant deadline.
            let is_carried_cheaply = model.clocks[Clock::Time as usize].is_carried
                && model.clocks[Clock::Time as usize].period != plan.plane_period()
                && !query.is_exact();
            let asks_time = plan.needs_any_route || plan.method == Method::Engine && model.measure == Some(Clock::Time);
            is_plain
                && asks_time
                && !model.has_trail
                && plan.rules.is_empty()
                && plan.engine == "bfs"
                && ticks_once()
                && !(is_carried_cheaply && plan.plane_period().is_none_or(|period| period.phases() > MOST_PHASES))
        }
        Backend::Bitboard => walks && plan.needs_any_route && query.is_exact() && ticks_once(),
        Backend::Walk => {
            walks
                && rules.cost_items.is_none()
                && (matches!(plan.method, Method::Engine | Method::Record) || query.question.asks == Asks::Route)
        }
        Backend::Batch => !model.has_trail,
        Backend::Reference | Backend::Auto => true,
    };
    let all = [Backend::Bitboard, Backend::Walk, Backend::Bitplane, Backend::Batch, Backend::Reference];
    all.into_iter()
        .filter(|backend| options.backend == Backend::Auto || options.backend == *backend)
        .filter(fits)
        .collect()
}

pub fn bfs_cannot(program: &crate::ir::Program, question: &Question, is_from_flag: bool) -> Diagnostic {
    let measure = question.subject.as_ref().map_or(String::new(), |subject| program.source.quote(subject.span));
    let diagnostic = Diagnostic::error(
        Code::WrongEngine,
        format!("`bfs` cannot find the least `{measure}`, because the moves differ in it"),
    );
    let help = "breadth-first search finds the fewest moves; `dijkstra` can answer this";
    match program.hints.engine.as_ref().filter(|_| !is_from_flag) {
        Some((_, span)) => diagnostic
            .label(*span, "this engine")
            .label(question.span, "this question")
            .advise(format!("{help}:"))
            .fix(*span, "dijkstra"),
        None => diagnostic.label(question.span, "this question").advise(help),
    }
}

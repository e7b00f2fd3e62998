//! Which clock is the cost of an edge, and what a state keeps of each.

use super::{Method, Purpose, Request};
use crate::analysis::{Readers, Used, clock_use};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::eval::Instance;
use crate::ir::{Clock, Expr, Question, Rank, Wanted};
use crate::layout::Keep;

/// How the rules and the question use a clock.
#[inline]
pub fn use_of<'p>(
    instance: &Instance<'p>,
    question: &Question,
    own_goal: Option<&Expr>,
    clock: Clock,
    prunes_when: bool,
) -> Used<'p> {
    let program = instance.program;
    if !program.rules.clocks.contains(&clock) {
        return Used::NOT;
    }
    let goal = own_goal.or(question.goal.as_ref()).or(program.rules.goal.as_ref());
    clock_use(instance, clock, Readers { goal, subject: evaluated_subject(question), prunes_when })
}

/// The subject, unless it is a clock that the search counts as its cost, or is read off the route afterwards.
fn evaluated_subject(question: &Question) -> Option<&Expr> {
    match question.demand.wanted {
        Wanted::AnyRoute | Wanted::Least(_) | Wanted::Most(_) | Wanted::BestRoute | Wanted::Strategy(_) => None,
        _ => question.subject.as_ref(),
    }
}

pub fn unbounded(clock: Clock, span: Span) -> Diagnostic {
    let name = clock.name();
    let message = format!("every state must keep all of `{name}`, so a search with no route will never end");
    let help = format!(
        "bound it with `arrive by`, use it only as `{name} % k` or against a threshold, \
         or declare `prune dominated by less {name}` if earlier is never worse"
    );
    Diagnostic::warning(Code::UnboundedTime, message)
        .label(span, format!("this keeps changing with `{name}`"))
        .advise(help)
        .note("if this is meant, end the line with `// allow(unbounded-time)`")
}

fn is_less(rank: &Rank, clock: Clock) -> bool {
    !rank.more_is_better && rank.measure.clock() == Some(clock)
}

pub(super) struct Situation<'a, 'p> {
    pub request: &'a Request<'a, 'p>,
    pub method: Method,
    pub uses: &'a [Used<'p>; 3],
    /// See `Plan::dives`.
    pub dives: bool,
}

impl Situation<'_, '_> {
    fn has_deadline(&self, clock: Clock) -> bool {
        let query = self.request.query;
        let has_arrival = clock == Clock::Time && query.latest.is_some() && query.exactly_at.is_none();
        has_arrival || self.uses[clock as usize].deadline_at.is_some()
    }

    /// The clock that is the cost of an edge. With none, edges cost nothing.
    pub fn measure(&self, ranks: &[&Rank], orders_by_estimate: bool, engine_ignores_costs: bool) -> Option<Clock> {
        let (rules, purpose) = (self.request.query.rules(), self.request.purpose);
        // Of such a clock less is never worse, so as the cost it need not be in the state.
        let is_monotone = |&clock: &Clock| self.has_deadline(clock) || ranks.iter().any(|rank| is_less(rank, clock));
        let monotone = Clock::ALL.into_iter().find(is_monotone);
        match self.request.wanted() {
            _ if self.method == Method::Ticks => Some(Clock::Time),
            _ if purpose == Purpose::Export => Some(rules.cost_clock()),
            Wanted::Least(clock) | Wanted::Most(clock) => Some(clock),
            Wanted::BestRoute if self.dives => monotone,
            Wanted::BestRoute | Wanted::BestRoutes => Some(rules.cost_clock()),
            Wanted::AllRoutes => None,
            Wanted::Strategy(clock) => clock,
            // Later may be better: a deadline that takes the opponent's moves away makes it pass.
            Wanted::AllStates if rules.opponent.is_some() => None,
            Wanted::GoalStates | Wanted::AllStates => monotone,
            Wanted::AnyRoute if monotone.is_some() => monotone,
            Wanted::AnyRoute if orders_by_estimate => Some(rules.cost_clock()),
            Wanted::AnyRoute if engine_ignores_costs && purpose != Purpose::Share => None,
            // Without costs, an engine that goes by cost would dive down one endless branch.
            Wanted::AnyRoute => Some(rules.clocks[Clock::Moves as usize]),
        }
    }

    /// Drops from `ranks` those that the cost comes to stand for.
    #[inline(always)]
    pub fn keep(&self, clock: Clock, measure: Option<Clock>, ranks: &mut Vec<&Rank>) -> Keep {
        let query = self.request.query;
        let is_measure = measure == Some(clock);
        let reads_clock = |expr: &Expr| expr.needs.any_of(clock.needs());
        if ranks.iter().any(|rank| reads_clock(&rank.measure)) {
            let only_less = ranks.iter().all(|rank| !reads_clock(&rank.measure) || is_less(rank, clock));
            if !is_measure || !only_less || evaluated_subject(query.question).is_some_and(reads_clock) {
                return Keep::WHOLE;
            }
            ranks.retain(|rank| !is_less(rank, clock));
            return Keep { is_carried: true, ..Keep::NOTHING };
        }
        let latest = if clock == Clock::Time { query.latest } else { None };
        if !is_measure && latest.is_none() && self.uses[clock as usize].is_unused() {
            return Keep::NOTHING;
        }
        let is_exact = clock == Clock::Time && query.exactly_at.is_some();
        let seeks_the_least = matches!(self.method, Method::Engine | Method::BestRoutes);
        let carries_deadlines = is_measure && seeks_the_least && !is_exact;
        let period = self.uses[clock as usize].period(!carries_deadlines);
        // Folding must save some states, or else cost none.
        let period = period.filter(|period| latest.is_none_or(|latest| period.phases() <= latest.max(1)));
        match period {
            _ if is_measure && self.method == Method::Ticks => Keep { period, is_carried: true },
            Some(_) if carries_deadlines => Keep { period, is_carried: self.has_deadline(clock) },
            Some(_) if latest.is_none() => Keep { period, is_carried: false },
            _ => Keep::WHOLE,
        }
    }
}

//! Questions, and what each demands of a search.

use std::ops::Range;

use super::{Clock, ConstId, Expr};
use crate::diagnostic::Span;

/// A place in the table of questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuestionId(pub usize);

/// A question. Its `Kind::Ask` brings a value for each of `settings`, and then its own start if it has one.
#[derive(Debug)]
pub struct Question {
    pub kind: QuestionId,
    pub demand: Demand,
    pub span: Span,
    /// The `E` of `least(E)` and the like.
    pub subject: Option<Expr>,
    /// A condition in place of the spec's goal.
    pub goal: Option<Expr>,
    /// Parameters that it replaces, then what its subject and goal take from the expression around it.
    pub settings: Vec<ConstId>,
    /// The places among `settings` of what the subject takes, which has no bearing on the routes.
    pub subject_settings: Range<usize>,
    /// The places among `settings` of those that do nothing but give variables their first values.
    pub first_value_settings: Vec<usize>,
    pub has_start: bool,
    /// Present if a route that the spec asks for settles it.
    pub shared_route: Option<SharedRoute>,
    /// Present when the goal is `key == v`, with `v` the last setting and used nowhere else.
    pub goal_key: Option<Expr>,
    /// Nothing but `size` is applied to its answer, so any set of that size will do.
    pub is_only_counted: bool,
    /// Its answer is only ever taken modulo this literal or constant, so any number with that remainder will do.
    pub modulus: Option<Expr>,
}

/// The search for a route, as one of the questions that it settles sees it.
#[derive(Clone, Copy, Debug)]
pub struct SharedRoute {
    /// The first question that asks for that route.
    pub asker: usize,
    /// Whether to find the route for this question's sake. If not, it serves only once it has been found.
    pub is_worth_finding: bool,
}

impl Question {
    /// Those of its arguments that decide which routes there are.
    pub fn situation<'a, T>(&self, arguments: &'a [T]) -> impl Iterator<Item = &'a T> + use<'a, T> {
        arguments[..self.subject_settings.start].iter().chain(&arguments[self.subject_settings.end..])
    }

    /// Where the spec asks it; `None` for those that every program asks.
    pub fn place(&self) -> Option<Span> {
        (self.span.end > 0).then_some(self.span)
    }

    /// The clock that is its whole subject, as in `least(t)`.
    pub fn clock(&self) -> Option<Clock> {
        self.subject.as_ref()?.clock()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    pub wanted: Wanted,
    pub sound: Sound,
}

/// What a search must find.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wanted {
    /// Whether there is a route.
    AnyRoute,
    /// The least that a clock reads at the end of a route.
    Least(Clock),
    /// One route of least cost, with its ties settled.
    BestRoute,
    /// The graph of all routes of least cost.
    BestRoutes,
    /// The graph of all routes.
    AllRoutes,
    /// That graph, with what each move adds to a clock.
    Most(Clock),
    /// Every state with each move's every outcome, those that lose too; and what the moves add to a clock.
    Strategy(Option<Clock>),
    GoalStates,
    #[default]
    AllStates,
}

/// Which pruning cannot change a question's answer. Each level takes in the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sound {
    #[default]
    Nothing,
    /// Rules that cut only states from which no route leads to the goal.
    DeadEnds,
    /// The author's hints, which promise only that a best route is left.
    Hints,
}

//! What a spec can ask. The checker, the solver and the editor read one table.

mod along_best;
mod counts;
mod expected;
mod extremes;
mod outcome;
mod probability;
mod route;
mod solvable;
mod values;

use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::Trace;
use crate::diagnostic::Span;
use crate::execute::Search;
use crate::ir::{Clock, Demand, Program, Question, QuestionId, Rules, Sound, Type, Wanted};
use crate::value::Value;

/// Every program asks the first four, whatever its outputs ask.
static QUESTIONS: &[&QuestionKind] = &[
    &route::ROUTE,
    &solvable::SOLVABLE,
    &extremes::LEAST,
    &probability::PROBABILITY,
    &expected::EXPECTED,
    &outcome::OUTCOME,
    &extremes::MOST,
    &counts::ROUTES,
    &counts::BEST_ROUTES,
    &values::ENDS,
    &values::REACHED,
    &along_best::ALONG_BEST,
    &route::ALONG,
];

pub const ROUTE: QuestionId = QuestionId(0);
pub const SOLVABLE: QuestionId = QuestionId(1);
pub const LEAST: QuestionId = QuestionId(2);
pub const PROBABILITY: QuestionId = QuestionId(3);
pub const EXPECTED: QuestionId = QuestionId(4);

pub struct QuestionKind {
    pub name: &'static str,
    /// How it is written, with its subject.
    pub usage: &'static str,
    pub about: &'static str,
    pub subject: Subject,
    /// Its type, given that of its subject.
    pub ty: fn(Type) -> Type,
    /// What a search must find for it, and which pruning is sound. The default is every state, with none.
    pub demand: fn(&Program, &Question) -> Demand,
    pub refusal: fn(&Rules, &Question) -> Option<Refusal>,
    pub answer: fn(&mut Search) -> Result<Value, Stop>,
    /// Its answer, where the route that `route` gives can settle it.
    pub with_route: Option<FromRoute>,
    pub without_route: fn() -> Value,
}

type FromRoute = fn(&Query, &Trace) -> Result<Value, Stop>;

/// What leaves a question with no meaning, where the spec has that, and what to ask instead.
pub type Refusal = (&'static str, Span, &'static str);

fn beside_an_opponent(rules: &Rules, help: &'static str) -> Option<Refusal> {
    rules.opponent.as_ref().map(|opponent| ("an opponent", opponent.span, help))
}

/// Nothing that assumes one chooser may prune a strategy.
fn strategy(clock: Option<Clock>) -> Demand {
    Demand { wanted: Wanted::Strategy(clock), sound: Sound::Nothing }
}

impl QuestionKind {
    /// The question must be one that the route settles.
    pub fn answer_from(&self, query: &Query, route: Option<&Trace>) -> Result<Value, Stop> {
        match route.zip(self.with_route) {
            Some((route, with_route)) => with_route(query, route),
            None => Ok((self.without_route)()),
        }
    }
}

/// What stands first between a question's brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Nothing,
    /// A clock, or any value that has an order.
    Measure,
    Clock,
    Value,
}

pub fn get(id: QuestionId) -> &'static QuestionKind {
    QUESTIONS[id.0]
}

pub fn all() -> &'static [&'static QuestionKind] {
    QUESTIONS
}

pub fn named(name: &str) -> Option<QuestionId> {
    QUESTIONS.iter().position(|kind| kind.name == name).map(QuestionId)
}

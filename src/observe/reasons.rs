//! Why a move was refused, or a state cut, in words.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::log::Fate;
use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::Reference;
use crate::diagnostic::Span;
use crate::eval::{Attempt, State};
use crate::graph::Facts;
use crate::ir::{Clock, Expr};
use crate::plan::{self, Plan};
use crate::prune;

pub struct Reasons<'p> {
    query: Query<'p>,
    /// Present if any built-in rule runs.
    facts: Option<Arc<Facts>>,
    /// By the rule, since finding its line takes a while.
    refusals: FxHashMap<Span, Rc<str>>,
}

impl<'p> Reasons<'p> {
    pub fn new(query: &Query<'p>, plan: &Plan) -> Result<Self, Stop> {
        let facts = if plan.rules.is_empty() { None } else { Some(plan::facts(query, plan)?) };
        Ok(Reasons { query: query.clone(), facts, refusals: FxHashMap::default() })
    }

    /// For the attempt that `reference` has just made.
    pub fn for_refusal(&mut self, reference: &Reference, attempt: Attempt) -> Rc<str> {
        let words = || reference.refusal(attempt).unwrap_or_default().into();
        match attempt {
            Attempt::Refused(rule) => self.refusals.entry(rule).or_insert_with(words).clone(),
            Attempt::OffGrid(_) => "would leave the grid".into(),
            _ => words(),
        }
    }

    pub fn for_cut(&self, rule: &str, state: &State) -> Fate {
        let reason = match prune::named(rule).zip(self.facts.as_ref()) {
            Some((id, facts)) => (prune::get(id).reason)(facts, state.pos, state.clocks[Clock::Time as usize]),
            None => self.condition_that_holds(state),
        };
        Fate::Cut { rule: rule.into(), reason: reason.into() }
    }

    fn condition_that_holds(&self, state: &State) -> String {
        let (instance, program) = (&self.query.instance, self.query.instance.program);
        let holds = |condition: &&Expr| {
            instance.with_eval(|eval| {
                eval.enter(state);
                eval.truth(condition).unwrap_or(false)
            })
        };
        let condition = program.hints.prune_when.iter().find(holds);
        condition.map_or(String::new(), |condition| format!("`{}` holds", program.source.quote(condition.span)))
    }
}

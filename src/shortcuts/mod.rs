//! Back ends that answer a whole question of a narrow kind, as the same search done faster.

mod bitboard;
mod bitplane;
mod walk;

use num_bigint::BigUint;

use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::Trace;
use crate::diagnostic::Span;
use crate::graph::{Cost, Meter};
use crate::ir::{Clock, EngineId};
use crate::kernel::Halt;
use crate::options::{Backend, Options};
use crate::plan::Plan;
use crate::search::walk::Waypoint;
use crate::value::CellSet;

/// They are tried in this order.
pub static SHORTCUTS: &[&dyn Shortcut] = &[&bitboard::Bitboard, &walk::Walk, &bitplane::Bitplane];

pub trait Shortcut: Sync {
    fn backend(&self) -> Backend;

    /// The search that it does.
    fn engine(&self, plan: &Plan) -> EngineId;

    /// When it is the faster back end, as the end of a sentence that begins with "because".
    fn reason(&self) -> &'static str;

    /// Whether the question is of its kind at all. If not, nobody is told why it was passed over.
    fn is_meant_for(&self, plan: &Plan) -> bool;

    /// Whether the case is large enough for it to be the faster.
    fn pays(&self, _: &Query) -> bool {
        true
    }

    fn run(&self, task: &mut Task) -> Result<Found, Declined>;
}

/// One question for a shortcut, and what it leaves to be reported.
pub struct Task<'a, 'p> {
    pub query: &'a Query<'p>,
    pub plan: &'a Plan<'p>,
    pub options: &'a Options,
    pub meter: Meter,
    /// How many states each rule has cut.
    pub cuts: Vec<(String, u64)>,
    /// If the search is stopped, the cells that it had got to.
    pub reached: Option<CellSet>,
}

pub enum Found {
    /// Of the route that settles the question.
    Cost(Option<Cost>),
    Count(BigUint),
    Route(Option<Vec<Waypoint>>),
    /// A route that the reference rules have been through.
    Trace(Option<Trace>),
    /// The values of `pos` that the question asks for.
    Cells(CellSet),
}

/// What rules a back end out, and where the spec says so.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    pub what: &'static str,
    pub span: Option<Span>,
}

pub enum Declined {
    Unfit(Obstacle),
    Stopped(Stop),
}

impl From<Stop> for Declined {
    fn from(stop: Stop) -> Self {
        Declined::Stopped(stop)
    }
}

fn unfit<T>(what: &'static str, span: Option<Span>) -> Result<T, Declined> {
    Err(Declined::Unfit(Obstacle { what, span }))
}

/// `rule` is the one that was being turned into planes.
fn halted(halt: Halt, rule: Option<Span>) -> Declined {
    match halt {
        Halt::Unfit => {
            Declined::Unfit(Obstacle { what: "it cannot work this out for whole sets of cells", span: rule })
        }
        Halt::Stopped(stop) => Declined::Stopped(stop),
    }
}

impl Task<'_, '_> {
    /// What every shortcut needs.
    fn check_plain(&self, engine: EngineId) -> Result<(), Declined> {
        let Task { query, plan, options, .. } = self;
        let hints = &query.instance.program.hints;
        let choice = &plan.engine;
        if choice.is_named() && choice.id != Some(engine) && options.backend == Backend::Auto {
            return unfit("another engine was asked for", hints.engine.map(|(_, span)| span));
        }
        if options.is_customised() {
            return unfit("an engine or a rule from outside must run", None);
        }
        if let Some(rank) = plan.model.ranks.first() {
            return unfit("it has no dominance", Some(rank.measure.span));
        }
        if plan.model.prunes_when {
            return unfit("it has no `prune when`", hints.prune_when.first().map(|condition| condition.span));
        }
        if query.exactly_at.is_some() && !query.is_exact() {
            return unfit(
                "the exact arrival lies past a deadline",
                query.rules().arrive_by.first().map(|time| time.span),
            );
        }
        Ok(())
    }

    fn check_static(&self) -> Result<(), Declined> {
        match self.query.beyond_the_cell() {
            Some(span) => unfit("the rules must depend on the walker's cell alone", Some(span)),
            None => Ok(()),
        }
    }

    fn check_single_ticks(&self) -> Result<(), Declined> {
        let query = self.query;
        if crate::analysis::uniform_step(&query.instance, Clock::Time)? != Some(1) {
            let mut takes = None;
            query.rules().each_stmt(&mut |stmt| {
                if let crate::ir::Stmt::Takes(duration) = stmt {
                    takes.get_or_insert(duration.span);
                }
            });
            return unfit("every move must take one tick", takes);
        }
        match query.first_reading(Clock::Cost.needs() | Clock::Moves.needs()) {
            Some(span) => unfit("the rules may read no clock but `t`", Some(span)),
            None => Ok(()),
        }
    }
}

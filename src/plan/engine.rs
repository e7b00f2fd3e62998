//! Which engine runs, and why.

use super::{Method, Purpose, Request};
use crate::analysis::Used;
use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::engines::{self, ASTAR, BFS, DFS, DIJKSTRA, Engine};
use crate::ir::{Accepted, Clock, EngineId, Place, Program, Question, Stmt, VariableForm, Wanted};
use crate::layout::{Keep, Model};
use crate::options::Backend;

/// An engine that the spec, a flag or a program asked for.
#[derive(Clone, Copy)]
pub struct Named<'p> {
    pub engine: &'p dyn Engine,
    /// `None` for an engine from outside the crate.
    pub id: Option<EngineId>,
    /// `None` unless the spec names it.
    pub span: Option<Span>,
}

#[derive(Clone, Copy)]
pub struct EngineChoice<'p> {
    pub engine: &'p dyn Engine,
    /// `None` for an engine from outside the crate.
    pub id: Option<EngineId>,
    pub reason: &'static str,
    /// The one that was asked for, and why it cannot run if it cannot.
    pub named: Option<Named<'p>>,
    pub objection: Option<&'static str>,
}

impl EngineChoice<'_> {
    /// Only the same search may stand in for one that was asked for.
    pub fn is_named(&self) -> bool {
        self.named.is_some() && self.objection.is_none()
    }
}

pub(super) fn named<'p>(request: &Request<'_, 'p>) -> Option<Named<'p>> {
    let stock = |id, span| Named { engine: engines::get(id), id: Some(id), span };
    if let Some(engine) = &request.options.custom_engine {
        return Some(Named { engine: &**engine, id: None, span: None });
    }
    if let Some(id) = request.options.named_engine {
        return Some(stock(id, None));
    }
    request.query.instance.program.hints.engine.map(|(id, span)| stock(id, Some(span)))
}

/// Whether `accept any route` is best met by going deep. Where the states are few, a best route comes as soon.
pub(super) fn dives(
    request: &Request,
    named: Option<&Named>,
    has_trail: bool,
    has_estimate: bool,
    uses: &[Used; 3],
) -> bool {
    let (query, variables) = (request.query, &request.query.rules().variables);
    let takes_any = query.instance.program.accepted == Accepted::Any && request.wanted() == Wanted::BestRoute;
    if !takes_any || request.purpose == Purpose::Export {
        return false;
    }
    let moves_the_walker = |body: &[Stmt]| body.iter().any(|stmt| matches!(stmt, Stmt::Assign(Place::Pos, ..)));
    let waits = !query.rules().moves.iter().all(|step| moves_the_walker(&step.body));
    let is_bounded =
        |clock: Clock| clock == Clock::Time && query.latest.is_some() || uses[clock as usize].period(true).is_some();
    let do_clocks_end = has_trail && !waits || Clock::ALL.into_iter().all(is_bounded);
    let is_finite = do_clocks_end && variables.iter().all(|variable| variable.domain.is_some());
    let has_many_states = has_trail || variables.iter().any(|variable| !matches!(variable.form, VariableForm::Single));
    is_finite && named.map_or(has_many_states && !has_estimate, |named| named.id == Some(DFS))
}

pub(super) fn choose<'p>(
    request: &Request<'_, 'p>,
    named: Option<Named<'p>>,
    method: Method,
    model: &Model,
    dives: bool,
) -> Result<EngineChoice<'p>, Stop> {
    if dives {
        let reason = if named.is_some() { "it was asked for" } else { "any route will do, and the states are many" };
        return Ok(EngineChoice { engine: engines::get(DFS), id: Some(DFS), reason, named, objection: None });
    }
    let (id, reason) = unbidden(request, method, model);
    let own = EngineChoice { engine: engines::get(id), id: Some(id), reason, named, objection: None };
    let Some(named) = named else { return Ok(own) };
    let needs_equal_costs = named.id.is_some() && named.engine.abilities().needs_equal_costs;
    let asks_least = method == Method::Engine && matches!(request.wanted(), Wanted::Least(_));
    if needs_equal_costs && asks_least && model.uniform_cost.is_none() {
        return Err(cannot_find_least(
            named.engine,
            named.span,
            request.query.instance.program,
            request.query.question,
        )
        .into());
    }
    Ok(match objection(request, &named, method, model) {
        Some(why) => EngineChoice { objection: Some(why), ..own },
        None => EngineChoice { engine: named.engine, id: named.id, reason: "it was asked for", ..own },
    })
}

/// The compiler's own choice.
fn unbidden(request: &Request, method: Method, model: &Model) -> (EngineId, &'static str) {
    let has_estimate = model.has_estimate && model.measure == Some(request.query.rules().cost_clock());
    let wants_any_route = request.wanted() == Wanted::AnyRoute;
    match method {
        Method::Record | Method::Strategy => (BFS, "every state is needed, in any order"),
        Method::Engine if has_estimate && request.purpose != Purpose::Share => (ASTAR, "the spec has an `estimate`"),
        Method::Engine if model.has_trail && wants_any_route => {
            (DFS, "any route will do, and trails are too many to keep")
        }
        Method::Engine if wants_any_route && request.purpose == Purpose::Answer && has_few_states(request, model) => {
            (DFS, "any route will do, and the states are too few to get lost in")
        }
        _ if model.measure.is_none() => (BFS, "the question needs no costs"),
        _ if model.uniform_cost.is_some() => (BFS, "all moves cost the same"),
        _ => (DIJKSTRA, "the moves differ in cost"),
    }
}

/// Going deep mostly meets a goal sooner, and at worst goes through these few. A larger grid is sooner flooded.
fn has_few_states(request: &Request, model: &Model) -> bool {
    const MOST_CELLS: i64 = 1 << 8;
    const MOST_STATES: i64 = 1 << 12;
    let Request { query, options, .. } = request;
    let is_plain = model.measure.is_none() && model.ranks.is_empty() && query.rules().variables.is_empty();
    if !is_plain || options.backend != Backend::Auto || options.is_customised() {
        return false;
    }
    let cells = query.instance.shape().ok().map(|shape| shape.size() as i64).filter(|&cells| cells <= MOST_CELLS);
    let with_clock = |states: i64, keep: &Keep| states.checked_mul(keep.period?.phases());
    cells.and_then(|cells| model.clocks.iter().try_fold(cells, with_clock)).is_some_and(|states| states <= MOST_STATES)
}

/// Why a named engine cannot run, if it cannot.
fn objection(request: &Request, named: &Named, method: Method, model: &Model) -> Option<&'static str> {
    let (query, abilities) = (request.query, named.engine.abilities());
    let is_in_order_of_cost = named.id == Some(DIJKSTRA) || named.id == Some(BFS) && model.uniform_cost.is_some();
    match method {
        Method::Record | Method::BestRoutes => Some("the question needs many routes, and an engine finds one"),
        Method::Strategy => Some("the question needs a best move for every state, and an engine finds one route"),
        Method::Ticks if abilities.explores || request.wanted() == Wanted::AnyRoute => {
            Some("the arrival is so late that whole periods are skipped, which no engine does")
        }
        Method::Ticks | Method::Explore if !abilities.explores => {
            Some("the question needs every state, and this engine does not go through them all once")
        }
        _ if request.purpose == Purpose::Share && !is_in_order_of_cost => {
            Some("the question is asked many times, and those askings share one search in order of cost")
        }
        _ if request.wanted() != Wanted::BestRoute || !abilities.dives || query.is_exact() => None,
        _ if request.purpose == Purpose::Picture => Some("another engine finds the route to draw sooner"),
        _ => {
            let keeps_a_whole_clock = query.latest.is_none() && model.clocks.iter().any(|keep| keep.period.is_none());
            let has_any_number = query.rules().variables.iter().any(|variable| variable.domain.is_none());
            (keeps_a_whole_clock || has_any_number).then_some("the states have no end, so it might never turn back")
        }
    }
}

impl Named<'_> {
    /// Tells the user that another search ran.
    pub fn advice(&self, why: &str, question: &Question) -> Diagnostic {
        let message = format!("`{}` does not run for this question", self.engine.name());
        Diagnostic::advice(Code::EngineNotUsed, message)
            .label_if(self.span, "this engine")
            .label_if(question.place(), "this question")
            .advise(format!("{why}; `mazec explain` says what runs instead"))
    }
}

/// `named_at` is `None` for an engine that a flag names.
pub fn cannot_find_least(
    engine: &dyn Engine,
    named_at: Option<Span>,
    program: &Program,
    question: &Question,
) -> Diagnostic {
    let measure = question.subject.as_ref().map_or(String::new(), |subject| program.source.quote(subject.span));
    let message = format!("`{}` cannot find the least `{measure}`, because the moves differ in it", engine.name());
    let diagnostic = Diagnostic::error(Code::WrongEngine, message)
        .label_if(named_at, "this engine")
        .label(question.span, "this question");
    let help = "breadth-first search finds the fewest moves; `dijkstra` can answer this";
    match named_at {
        Some(span) => diagnostic.advise(format!("{help}:")).fix(span, "dijkstra"),
        None => diagnostic.advise(help),
    }
}

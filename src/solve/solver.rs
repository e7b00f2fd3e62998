//! Answers the questions of one case.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::shared::SharedSearches;
use crate::analysis::Query;
use crate::budget::{Budget, Stop};
use crate::compile::Trace;
use crate::eval::{CellCosts, Eval, Frame, Instance, Oracle};
use crate::execute::{Report, Route, Search, Stats, Strategy};
use crate::ir::{Program, SharedRoute, Wanted};
use crate::options::Options;
use crate::plan::Purpose;
use crate::questions;
use crate::search::Objective;
use crate::value::Value;

/// Some fifty thousand rounds of a loop.
const EFFORT_ON_MADE_UP_ANSWERS: u64 = 100;

pub struct Solver<'p> {
    pub case: Arc<Instance<'p>>,
    pub options: &'p Options,
    pub report: RefCell<Report>,
    shared: RefCell<SharedSearches<'p>>,
    /// The last route found for each question that asks for one.
    routes: RefCell<Vec<FoundRoute>>,
}

struct FoundRoute {
    asker: usize,
    situation: Vec<Value>,
    route: Option<Rc<Trace>>,
}

/// A question by its place in the program, with the arguments of its `Kind::Ask`.
pub type Asking = (usize, Vec<Value>);

/// The first asking of a question.
pub struct Asked {
    pub asking: Asking,
    pub is_repeated: bool,
}

impl Oracle for Solver<'_> {
    fn ask(&self, question: usize, arguments: &[Value]) -> Result<Value, Stop> {
        if let Some(shared) = self.case.program.questions[question].shared_route
            && let Some(value) = self.ask_by_route(question, arguments, shared)?
        {
            return Ok(value);
        }
        let report = &mut *self.report.borrow_mut();
        if let Some(value) = self.shared.borrow_mut().ask(question, arguments, report)? {
            return Ok(value);
        }
        let query = self.query(question, arguments)?;
        let answer = questions::get(query.question.kind).answer;
        answer(&mut Search::new(query, self.options, Purpose::Answer, report)?)
    }

    fn costs_by_cell(&self, question: usize, arguments: &[Value], varying: usize) -> Option<Arc<CellCosts>> {
        self.shared.borrow_mut().costs_by_cell(question, arguments, varying)
    }
}

impl<'p> Solver<'p> {
    pub fn new(case: Arc<Instance<'p>>, options: &'p Options) -> Self {
        let shared = RefCell::new(SharedSearches::new(case.clone(), options));
        Solver { case, options, report: RefCell::default(), shared, routes: RefCell::default() }
    }

    /// `None` if the route has not been found, and is not worth finding for this question.
    fn ask_by_route(&self, id: usize, arguments: &[Value], shared: SharedRoute) -> Result<Option<Value>, Stop> {
        let question = &self.case.program.questions[id];
        let situation: Vec<Value> = question.situation(arguments).cloned().collect();
        let is_wanted = |found: &&FoundRoute| found.asker == shared.asker && found.situation == situation;
        let known = self.routes.borrow().iter().find(is_wanted).map(|found| found.route.clone());
        let route = match known {
            Some(route) => route,
            None if !shared.is_worth_finding => return Ok(None),
            None => {
                let wants_the_route = question.demand.wanted == Wanted::BestRoute;
                let asker = if wants_the_route { id } else { shared.asker };
                let route = match self.route(self.query(asker, arguments)?, Purpose::Answer) {
                    // The fault may be the route's alone, as in `says`, and nobody has asked for that yet.
                    Err(Stop::Error(_)) if !wants_the_route => return Ok(None),
                    found => found?.map(Rc::new),
                };
                let routes = &mut *self.routes.borrow_mut();
                routes.retain(|found| found.asker != shared.asker);
                routes.push(FoundRoute { asker: shared.asker, situation, route: route.clone() });
                route
            }
        };
        questions::get(question.kind).answer_from(&self.query(id, arguments)?, route.as_deref()).map(Some)
    }

    pub fn query(&self, question: usize, arguments: &[Value]) -> Result<Query<'p>, Stop> {
        Query::new(&self.case, &self.case.program.questions[question], arguments)
    }

    /// The outputs, line by line; with none, the best route.
    pub fn lines(&self) -> Result<Vec<String>, Stop> {
        self.lines_and_values(drop)
    }

    /// The same lines, and each output's value for `take`.
    pub fn lines_and_values(&self, mut take: impl FnMut(Value)) -> Result<Vec<String>, Stop> {
        let program = self.case.program;
        if program.outputs.is_empty() {
            let route = self.route(self.query(Program::BEST_ROUTE, &[])?, Purpose::Answer)?;
            return Ok(route.map_or(vec!["no route".to_string()], |route| Route::new(&route, program).summary(program)));
        }
        let mut frame = Frame::default();
        let mut eval = Eval::new(&self.case, &mut frame).asking(self);
        let mut lines = Vec::with_capacity(program.outputs.len());
        for output in &program.outputs {
            let Some((value, text)) = eval.output(output)? else {
                take(Value::None);
                continue;
            };
            take(value);
            if text.contains('\n') {
                lines.extend(text.split('\n').map(str::to_string));
            } else {
                lines.push(text);
            }
        }
        Ok(lines)
    }

    pub fn route(&self, query: Query<'p>, purpose: Purpose) -> Result<Option<Trace>, Stop> {
        Search::new(query, self.options, purpose, &mut self.report.borrow_mut())?.best_route()
    }

    /// Asks for the route that stands behind the outputs: to the spec's goal, or else to the first question's.
    pub fn route_query(&self) -> Result<Query<'p>, Stop> {
        let program = self.case.program;
        if program.rules.goal.is_some() {
            return self.query(Program::BEST_ROUTE, &[]);
        }
        let (question, arguments) = self.first_asking();
        Ok(Query { question: &program.questions[Program::BEST_ROUTE], ..self.query(question, &arguments)? })
    }

    /// The route of `route_query`.
    pub fn best_route(&self) -> Result<Option<Route>, Stop> {
        let mut asked = self.case.program.questions[Program::FIRST_ASKED..].iter();
        let is_asked_for =
            self.case.program.outputs.is_empty() || asked.any(|question| question.demand.wanted == Wanted::BestRoute);
        let route = self.route(self.route_query()?, if is_asked_for { Purpose::Answer } else { Purpose::Picture })?;
        Ok(route.map(|route| Route::new(&route, self.case.program)))
    }

    /// The best moves against the opponent, or under chance for the first question about it. `None` with neither.
    pub fn strategy(&self) -> Result<Option<Strategy<'p>>, Stop> {
        let program = self.case.program;
        if program.rules.is_solitary() {
            return Ok(None);
        }
        let mut query = self.route_query()?;
        if program.rules.opponent.is_some() {
            let report = &mut self.report.borrow_mut();
            return Search::new(query, self.options, Purpose::Picture, report)?.game_strategy().map(Some);
        }
        let is_of_chance = |asking: &Asking| matches!(program.questions[asking.0].demand.wanted, Wanted::Strategy(_));
        match self.askings().into_iter().map(|asked| asked.asking).find(is_of_chance) {
            Some((question, arguments)) => query = self.query(question, &arguments)?,
            None => query.question = &program.questions[Program::PROBABILITY],
        }
        let is_mean = query.question.kind == questions::EXPECTED;
        let objective = if is_mean { Objective::MeanCost } else { Objective::Probability };
        let report = &mut self.report.borrow_mut();
        Search::new(query, self.options, Purpose::Picture, report)?.chance_strategy(objective).map(Some)
    }

    /// The questions that the outputs ask, each with its first arguments, found without searching.
    pub fn askings(&self) -> Vec<Asked> {
        let program = self.case.program;
        if program.outputs.is_empty() {
            return vec![Asked { asking: (Program::BEST_ROUTE, vec![]), is_repeated: false }];
        }
        let mut askings = self.overheard(false);
        // An output that fails on a made-up answer does not get to its later questions.
        let own = program.questions.iter().enumerate().skip(Program::FIRST_ASKED);
        let plain = own.filter(|(_, question)| question.settings.is_empty() && !question.has_start);
        let plain = plain.map(|(question, _)| Asked { asking: (question, vec![]), is_repeated: false });
        for asked in self.overheard(true).into_iter().chain(plain) {
            if askings.iter().all(|known| known.asking.0 != asked.asking.0) {
                askings.push(asked);
            }
        }
        askings
    }

    fn overheard(&self, is_solvable: bool) -> Vec<Asked> {
        let program = self.case.program;
        let mut listener = Listener { program, is_solvable, budget: Budget::default(), asked: RefCell::default() };
        // Answers are kept with the parameters, so fresh ones keep the made-up answers out of the real case.
        let scratch = self.case.with_fresh_params();
        let mut frame = Frame::new(program);
        for output in &program.outputs {
            listener.budget = self.case.budget.clone().countable();
            // An output may well fail on made-up answers, or go on for ever.
            let _ =
                Eval::new(&scratch.with_budget(listener.budget.clone()), &mut frame).asking(&listener).output(output);
        }
        listener.asked.into_inner()
    }

    pub fn first_asking(&self) -> Asking {
        self.askings().into_iter().next().map_or((Program::BEST_ROUTE, vec![]), |asked| asked.asking)
    }

    /// Runs the search for the spec's first question, as `run` would. Says too whether it came to its end.
    pub fn first_search(self) -> (Stats, bool) {
        let (question, arguments) = self.first_asking();
        let is_whole = self.ask(question, &arguments).is_ok();
        (self.report.take().stats, is_whole)
    }

    /// Names the case in an error, and ties it to the spec's text.
    pub fn located(&self, stop: Stop) -> Stop {
        let Stop::Error(mut error) = stop else { return stop };
        if self.case.program.input.is_some() {
            error = error.note(format!("in case {}", self.case.case));
        }
        error.in_spec(&self.case.program.source).into()
    }
}

/// Notes the first arguments of each question that the outputs ask, and answers "no route".
struct Listener<'p> {
    program: &'p Program,
    /// What it says to `solvable` instead.
    is_solvable: bool,
    /// That of the output in hand.
    budget: Budget,
    asked: RefCell<Vec<Asked>>,
}

impl Oracle for Listener<'_> {
    fn ask(&self, question: usize, arguments: &[Value]) -> Result<Value, Stop> {
        self.budget.lower_effort(EFFORT_ON_MADE_UP_ANSWERS);
        let mut asked = self.asked.borrow_mut();
        match asked.iter_mut().find(|known| known.asking.0 == question) {
            Some(known) => known.is_repeated = true,
            None => asked.push(Asked { asking: (question, arguments.to_vec()), is_repeated: false }),
        }
        let kind = self.program.questions[question].kind;
        Ok(if kind == questions::SOLVABLE {
            Value::Bool(self.is_solvable)
        } else {
            (questions::get(kind).without_route)()
        })
    }
}

//! Finds how a spec prints its route, by having it print made-up ones.

use std::cell::RefCell;

use super::tidied;
use crate::analysis::Query;
use crate::budget::Stop;
use crate::compile::Trace;
use crate::eval::{self, Eval, Oracle};
use crate::ir::{Program, Type, Wanted};
use crate::plan::Purpose;
use crate::questions;
use crate::solve::{Asking, Solver};
use crate::value::{Cell, Value};

/// The text around and between the items of a route. The numbers in `before` and `after` may depend on the route.
#[derive(PartialEq)]
pub struct Frame {
    pub asking: Asking,
    pub before: Shape,
    pub separator: String,
    pub after: Shape,
}

/// A text in which any number may stand for another: the parts between its numbers.
#[derive(PartialEq)]
pub struct Shape(Vec<String>);

impl Shape {
    fn of(mut text: &str) -> Self {
        let mut parts = Vec::new();
        while let Some(start) = text.find(|c: char| c.is_ascii_digit()) {
            parts.push(text[..start].to_string());
            text = text[start..].trim_start_matches(|c: char| c.is_ascii_digit());
        }
        parts.push(text.to_string());
        Shape(parts)
    }

    /// What follows this shape in a text that begins with it.
    pub fn strip_from<'t>(&self, text: &'t str) -> Option<&'t str> {
        let mut rest = text.strip_prefix(&self.0[0])?;
        for part in &self.0[1..] {
            let digits = rest.strip_prefix(|c: char| c.is_ascii_digit())?;
            rest = digits.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(part)?;
        }
        Some(rest)
    }
}

pub fn route_questions(program: &Program) -> impl Iterator<Item = usize> {
    let own = Program::FIRST_ASKED..program.questions.len();
    own.filter(|&question| program.questions[question].demand.wanted == Wanted::BestRoute)
}

type Answers<'a> = &'a dyn Fn(usize, &[Value]) -> Result<Value, Stop>;

/// Answers the questions about a route in the solver's place.
struct StandIn<'a, 'p> {
    solver: &'a Solver<'p>,
    answers: Answers<'a>,
}

impl Oracle for StandIn<'_, '_> {
    fn ask(&self, question: usize, arguments: &[Value]) -> Result<Value, Stop> {
        match self.solver.case.program.questions[question].demand.wanted {
            Wanted::BestRoute => (self.answers)(question, arguments),
            _ => self.solver.ask(question, arguments),
        }
    }
}

/// What the spec prints, given these answers about its route.
fn printed_with(solver: &Solver, answers: Answers) -> Result<String, Stop> {
    // Answers are kept with the parameters, so fresh ones keep these out of the real case.
    let (scratch, stand_in) = (solver.case.with_fresh_params(), StandIn { solver, answers });
    let (mut locals, mut text) = (eval::Frame::new(scratch.program), String::new());
    let mut eval = Eval::new(&scratch, &mut locals).asking(&stand_in);
    for output in &scratch.program.outputs {
        text.extend(eval.output(output)?.map(|(_, lines)| lines + "\n"));
    }
    Ok(tidied(&text))
}

/// What the spec would print if it had found this route.
pub fn printed(solver: &Solver, route: &Trace) -> Result<String, Stop> {
    printed_with(solver, &|question, arguments| {
        let query = solver.query(question, arguments)?;
        questions::get(query.question.kind).answer_from(&query, Some(route))
    })
}

/// The questions about a route that this case's outputs come to ask, and whether any of them has a route.
pub fn asked(solver: &Solver) -> Result<(Vec<Asking>, bool), Stop> {
    let heard = RefCell::new((Vec::new(), false));
    printed_with(solver, &|question, arguments| {
        let (answer, asking) = (solver.ask(question, arguments)?, (question, arguments.to_vec()));
        let (askings, has_route) = &mut *heard.borrow_mut();
        *has_route |= answer != Value::None;
        if askings.last() != Some(&asking) {
            askings.push(asking);
        }
        Ok(answer)
    })?;
    Ok(heard.into_inner())
}

impl Frame {
    /// `None` unless the askings are all of one route, and just one of them is printed item by item.
    pub fn find(solver: &Solver, askings: &[Asking]) -> Result<Option<Self>, Stop> {
        let questions = &solver.case.program.questions;
        let route_of = |(question, arguments): &Asking| {
            let question = &questions[*question];
            (question.shared_route.map(|shared| shared.asker), Vec::from_iter(question.situation(arguments).cloned()))
        };
        if askings.windows(2).any(|pair| route_of(&pair[0]) != route_of(&pair[1])) {
            return Ok(None);
        }
        for asking in askings {
            let (short, long) = (Self::of_samples(solver, asking, 0..3)?, Self::of_samples(solver, asking, 3..8)?);
            if short.is_some() && short == long {
                return Ok(short);
            }
        }
        Ok(None)
    }

    fn of_samples(solver: &Solver, asking: &Asking, numbers: std::ops::Range<u8>) -> Result<Option<Self>, Stop> {
        let program = solver.case.program;
        let samples = |question: usize| -> Vec<Value> {
            let ty = program.questions[question].subject.as_ref().map_or(&Type::Text, |subject| &subject.ty);
            let others = if question == asking.0 { 0 } else { 8 };
            numbers.clone().map(|number| sample(ty, number + others)).collect()
        };
        let text = match printed_with(solver, &|question, _| Ok(samples(question).into())) {
            // The outputs do more with the items than print them.
            Err(Stop::Error(_)) => return Ok(None),
            text => text?,
        };
        let items: Vec<String> = samples(asking.0).iter().map(|sample| item_text(sample, program)).collect();
        let frame = text.match_indices(&items[0]).find_map(|(start, first)| {
            let (separator, _) = text[start + first.len()..].split_once(&items[1])?;
            let after = text[start..].strip_prefix(&items.join(separator))?;
            let (before, after) = (Shape::of(&text[..start]), Shape::of(after));
            Some(Frame { asking: asking.clone(), before, separator: separator.to_string(), after })
        });
        Ok(frame)
    }

    pub fn query<'p>(&self, solver: &Solver<'p>) -> Result<Query<'p>, Stop> {
        solver.query(self.asking.0, &self.asking.1)
    }

    pub fn own_route(&self, solver: &Solver) -> Result<Option<Trace>, Stop> {
        solver.route(self.query(solver)?, Purpose::Answer)
    }
}

pub fn item_text(item: &Value, program: &Program) -> String {
    let mut text = String::new();
    item.print(program.is_layered(), &mut text);
    text
}

/// A value that the rest of an output is unlikely to hold, and that would show any change made to it.
fn sample(ty: &Type, number: u8) -> Value {
    let (letter, large) = (char::from(b'a' + number), 7001 + 13 * i32::from(number));
    match ty {
        Type::Int => Value::Int(large.into()),
        Type::Bool => Value::Bool(number % 3 == 1),
        Type::Glyph => Value::Glyph(letter),
        Type::Cell => Value::Cell(Cell::flat(large, large + 1000)),
        Type::List(item) => vec![sample(item, number), sample(item, number)].into(),
        Type::Set(member) => crate::value::Set::from_iter([sample(member, number)]).into(),
        Type::Record(fields) => Vec::from_iter(fields.iter().map(|(_, field)| sample(field, number))).into(),
        _ => format!("Q{letter}z").into(),
    }
}

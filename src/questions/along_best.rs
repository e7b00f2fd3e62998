//! `along_best`.

use super::{QuestionKind, Subject};
use crate::budget::Stop;
use crate::execute::{Projections, Search};
use crate::ir::{Demand, Sound, Type, Wanted};
use crate::search::states_on_best_routes;
use crate::shortcuts::Found;
use crate::value::{Set, Value};

pub static ALONG_BEST: QuestionKind = QuestionKind {
    name: "along_best",
    usage: "along_best(pos)",
    about: "The set of values over the states of least-cost routes.",
    subject: Subject::Value,
    ty: Type::set,
    demand: |_, _| Demand { wanted: Wanted::BestRoutes, sound: Sound::DeadEnds },
    refusal: |rules, _| super::beside_an_opponent(rules, "ask for `route`, which is the line of best play"),
    answer,
    with_route: None,
    without_route: || Set::Items(vec![]).into(),
};

fn answer(search: &mut Search) -> Result<Value, Stop> {
    let Some(subject) = &search.query.question.subject else { return Ok(Value::None) };
    if let Some(Found::Cells(cells)) = search.shortcut()? {
        return Ok(Set::Items(cells.cells().map(Value::Cell).collect()).into());
    }
    search.on_graph(|graph, meter| {
        let states = states_on_best_routes(graph, meter)?;
        let (mut projections, mut values) = (Projections::new(graph, subject), Vec::new());
        for index in 0..states.len() {
            if projections.is_new(states.state(index), graph)? {
                values.push(graph.reference.value(subject, states.batch(), index, false)?);
            }
        }
        Ok(Set::from_iter(values).into())
    })
}

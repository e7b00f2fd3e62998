//! What the playground's worker asks of the library. `playground/app/protocol.ts` has the same messages.
//!
//! No request leaves anything behind, so the page may end a worker at any moment and ask a new one.

mod editing;
mod paint;
mod run;
mod walk;
mod work;

use serde::{Deserialize, Serialize};
use serde_json::json;
use work::Work;

use crate::budget::Stop;
use crate::diagnostic::Diagnostic;
use crate::limits::with_stack;
use crate::observe::variants;
use crate::view::Scene;
use crate::view::film::{Film, Search};

/// About how many moves a search may tell of.
const ROOM: usize = 200_000;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Request {
    Check { spec: String },
    Hover { spec: String, offset: usize },
    Format { spec: String },
    Run { work: Work },
    Show { work: Work },
    Watch { work: Work, search: usize },
    Paint { work: Work, cells: Vec<usize>, value: String },
    Walk { work: Work, seed: u64, actions: Vec<walk::Action> },
}

/// Why a request has no reply.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Failure {
    text: String,
    /// A limit was reached, and nothing is at fault.
    is_unknown: bool,
}

impl Failure {
    fn new(text: impl Into<String>) -> Self {
        Failure { text: text.into(), is_unknown: false }
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Error(error) => Failure::new(rendered(&error)),
            limit => Failure { text: limit.to_string(), is_unknown: true },
        }
    }
}

fn rendered(diagnostic: &Diagnostic) -> String {
    diagnostic.render(false, true)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Message<T> {
    Progress(T),
    Reply(T),
    Failure(T),
}

fn json_of(message: Message<impl Serialize>) -> String {
    serde_json::to_string(&message)
        .unwrap_or_else(|error| json!({ "failure": Failure::new(error.to_string()) }).to_string())
}

/// Answers a request in JSON. It may tell of its `progress` first.
pub fn serve(request: &str, progress: &dyn Fn(&str)) -> String {
    let request = serde_json::from_str(request).map_err(|error| Failure::new(error.to_string()));
    let reply = request.and_then(|request| with_stack(|| answer(request, progress)));
    reply.unwrap_or_else(|failure| json_of(Message::Failure(failure)))
}

fn answer(request: Request, progress: &dyn Fn(&str)) -> Result<String, Failure> {
    Ok(match request {
        Request::Check { spec } => json_of(Message::Reply(editing::check(&spec))),
        Request::Hover { spec, offset } => json_of(Message::Reply(editing::hover(&spec, offset))),
        Request::Format { spec } => json_of(Message::Reply(crate::format("the spec", &spec).ok())),
        Request::Run { work } => {
            json_of(Message::Reply(run::run(&work, &|printed| progress(&json_of(Message::Progress(printed))))?))
        }
        Request::Show { work } => json_of(Message::Reply(show(&work)?)),
        Request::Watch { work, search } => json_of(Message::Reply(watch(&work, search)?)),
        Request::Paint { work, cells, value } => json_of(Message::Reply(paint::paint(&work, &cells, &value)?)),
        Request::Walk { work, seed, actions } => json_of(Message::Reply(walk::walk(&work, seed, &actions)?)),
    })
}

#[derive(Serialize)]
struct Shown {
    film: Film,
    brushes: Vec<paint::Brush>,
}

fn show(work: &Work) -> Result<Shown, Failure> {
    work.with_solver(|solver| {
        let scene = Scene::solved(solver)?;
        let film = Film::new(&scene, &scene.scenery()?, &variants(solver)?)?;
        Ok(Shown { film, brushes: paint::brushes(&solver.case) })
    })
}

fn watch(work: &Work, search: usize) -> Result<Search, Failure> {
    work.with_solver(|solver| {
        let variants = variants(solver)?;
        let variant = variants.get(search).ok_or_else(|| Diagnostic::custom("there is no such search"))?;
        let scene = Scene::empty(solver.route_query()?, solver.options)?;
        Search::new(&scene, &scene.scenery()?, variant, ROOM)
    })
}

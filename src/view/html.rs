//! One self-contained page: the viewer, with a case's route and its searches.

use std::sync::Arc;

use serde::Serialize;

use super::film::{Film, Search};
use super::{Scene, escaped};
use crate::budget::Stop;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::counted;
use crate::observe::variants;
use crate::solve::Solver;

/// These two are built from `playground/viewer`.
const SCRIPT: &str = include_str!("built/page.js");
const STYLE: &str = include_str!("built/page.css");
/// About how many moves all the searches of a page may tell of.
const ROOM: usize = 360_000;
const MOST_COUNTED: u64 = 2_000_000;

/// A block that the script reads only when it needs it.
fn data_block(id: &str, data: &impl Serialize) -> Result<String, Stop> {
    let json = serde_json::to_string(data).map_err(|error| Diagnostic::custom(error.to_string()))?;
    Ok(format!("<script id=\"{id}\" type=\"application/json\">{}</script>\n", json.replace('<', "\\u003c")))
}

/// A run takes states in batches, or whole sets of cells, and so may count otherwise than a search that is watched.
fn usual_search(solver: &Solver) -> Option<String> {
    let budget = &solver.case.budget;
    let case = solver.case.with_budget(budget.clone().states(MOST_COUNTED.min(budget.state_limit())));
    let (stats, is_whole) = Solver::new(Arc::new(case), solver.options).first_search();
    let states = counted(stats.states, "state");
    is_whole.then(|| format!("For the spec's question, `mazec run --stats` reports {}, {states}.", stats.engine))
}

pub fn html<'p>(scene: &Scene<'p>, solver: &Solver<'p>) -> Result<String, Stop> {
    let (scenery, variants) = (scene.scenery()?, variants(solver)?);
    let mut film = Film::new(scene, &scenery, &variants)?;
    film.usual_search = usual_search(solver).filter(|_| !variants.is_empty());
    let mut data = data_block("film", &film)?;
    for (index, variant) in variants.iter().enumerate() {
        data +=
            &data_block(&format!("search-{index}"), &Search::new(scene, &scenery, variant, ROOM / variants.len())?)?;
    }
    let title = escaped(&format!("{}: {}", film.title, film.headline));
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>{STYLE}</style>
<body>
<noscript>{title}. This page needs JavaScript; <code>mazec show -o FILE.svg</code> draws a picture that does not.</noscript>
{data}<script>{SCRIPT}</script>
</html>
"#
    ))
}

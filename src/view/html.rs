//! One self-contained page that replays the route, and the search that found it.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Scene, escaped};
use crate::compile::SearchEvent;
use crate::ir::Needs;
use crate::value::CellSet;

const PAGE: &str = include_str!("page.html");
const SCRIPT: &str = include_str!("page.js");
/// How many cells the rules may be evaluated on, over all frames. Later frames then keep the last picture.
const MOST_EVALUATIONS: usize = 12_000_000;
const MOST_FRAMES: usize = 40_000;
const MOST_PLANE_BYTES: usize = 1_500_000;

/// Six bits to a character, from `?` up; the page's `digit` reads them.
fn packed(digits: impl Iterator<Item = usize>) -> String {
    digits.map(|digit| char::from(b'?' + digit as u8)).collect()
}

fn plane(cells: &CellSet) -> String {
    let size = if cells.is_empty() { 0 } else { cells.shape().size() };
    packed((0..size).step_by(6).map(|first| {
        (first..size.min(first + 6)).rev().fold(0, |digit, index| digit << 1 | usize::from(cells.has(index)))
    }))
}

/// `log` is what the search did, in order; `search` says in words which search that was.
pub fn html(scene: &Scene, log: &[SearchEvent], search: &str) -> String {
    let (shape, rules) = (scene.shape, &scene.program.rules);
    let needs = rules.passable.iter().chain(&rules.avoid).fold(Needs::NOTHING, |needs, rule| needs | rule.expr().needs);
    let (mut planes, mut bytes, mut evaluations, mut is_frozen) = (Vec::<String>::new(), 0, 0, false);
    let (mut numbers, mut frames, mut shown) = (FxHashMap::<String, usize>::default(), Vec::new(), [0, 0]);
    let stride = scene.steps.len().div_ceil(MOST_FRAMES).max(1);
    let states: Vec<_> = scene
        .steps
        .iter()
        .enumerate()
        .filter(|(index, _)| index % stride == 0 || index + 1 == scene.steps.len())
        .map(|(_, step)| (step.state.clone(), scene.status(step)))
        .collect();
    let states = if states.is_empty() { vec![(scene.first_state(), String::new())] } else { states };
    for (index, (state, status)) in states.iter().enumerate() {
        let has_changed = index == 0
            || needs.any_of(Needs::CLOCKS)
            || needs.any_of(Needs::VARIABLES) && state.variables != states[index - 1].0.variables;
        let is_drawn = has_changed && (index == 0 || evaluations < MOST_EVALUATIONS && bytes < MOST_PLANE_BYTES);
        let moment = scene.moment(state, 0, &mut (0..if is_drawn { shape.size() } else { 0 }));
        is_frozen |= has_changed && !is_drawn;
        if is_drawn {
            evaluations += shape.size();
            shown = [&moment.closed, &moment.deadly].map(|cells| {
                *numbers.entry(plane(cells)).or_insert_with_key(|text| {
                    bytes += text.len();
                    planes.push(text.clone());
                    planes.len() - 1
                })
            });
        }
        let marks: Vec<Value> = moment.marks.iter().map(|(cell, mark)| json!([shape.delta(*cell), mark])).collect();
        frames.push(json!([moment.walker.map_or(-1, |cell| shape.delta(cell)), shown[0], shown[1], status, marks]));
    }
    // For each cell, in which of 63 slices of the search it was first expanded; 0 for never.
    let (mut order, mut cuts) = (vec![0; shape.size()], std::collections::BTreeMap::<&str, (CellSet, u64)>::new());
    for (at, (cell, rule)) in log.iter().enumerate() {
        let index = shape.delta(*cell) as usize;
        match rule {
            Some(rule) => {
                let (cells, count) = cuts.entry(rule).or_insert_with(|| (CellSet::empty(shape), 0));
                cells.insert(index);
                *count += 1;
            }
            None if order[index] == 0 => order[index] = 1 + at * 63 / log.len(),
            None => {}
        }
    }
    let stale = scene.stale_cells();
    let labelled = 0..if shape.size() <= 10_000 { shape.size() } else { 0 };
    let mut glyphs: Vec<String> =
        labelled.map(|index| if stale.has(index) { String::new() } else { scene.glyph(index) }).collect();
    for advice in scene.policy.iter().flat_map(|policy| &policy.advice) {
        if let Some(glyph) = advice.cell.and_then(|cell| glyphs.get_mut(shape.delta(cell) as usize)) {
            *glyph = advice.label();
        }
    }
    let data = json!({
        "layers": shape.layers, "rows": shape.rows, "cols": shape.cols,
        "glyphs": glyphs,
        "goals": plane(&scene.goals), "sinks": rules.no_revisits.is_some(), "planes": planes, "frames": frames,
        "reached": scene.why.as_ref().map_or(String::new(), |why| plane(&why.reached)),
        "order": packed(order.into_iter()),
        "cuts": cuts.iter().map(|(rule, (cells, count))| json!({ "rule": rule, "count": count, "cells": plane(cells) })).collect::<Vec<_>>(),
    });
    let frozen = is_frozen
        .then(|| "This maze is large, so its walls and hazards are replayed for the first steps only.".to_string());
    let notes: String =
        scene.notes().into_iter().chain(frozen).map(|line| format!("<li>{}</li>", escaped(&line))).collect();
    let fill = |name: &str| match name {
        "title" => escaped(&format!("{}: {}", scene.program.source.name, scene.headline)),
        "search" => escaped(search),
        "notes" => notes.clone(),
        "data" => data.to_string().replace('<', "\\u003c"),
        _ => SCRIPT.to_string(),
    };
    // Filled in one pass, so that text from the spec is never taken for a placeholder.
    PAGE.split("@@")
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { fill(part) } else { part.to_string() })
        .collect()
}

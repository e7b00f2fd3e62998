//! Painting cells: the text that the grid was read from is edited in place, and keeps its form.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use super::Failure;
use super::work::{Work, options};
use crate::diagnostic::Source;
use crate::eval::Instance;
use crate::ir::Tile;
use crate::solve::Case;
use crate::value::{Field, Scalar};
use crate::view::{Scene, label};

/// Of a tile's values, and of those on a grid with no tiles, no more are offered.
const MOST_OFFERED: usize = 12;
/// A larger grid is not painted.
const MOST_CELLS: usize = 1 << 20;

#[derive(Serialize)]
pub struct Brush {
    /// The glyph's code, or the number.
    value: String,
    label: String,
    tile: String,
}

/// Both texts, of which one has changed.
#[derive(Serialize)]
pub struct Painted {
    spec: String,
    input: String,
}

pub fn brushes(case: &Instance) -> Vec<Brush> {
    let Some(field) = case.field().filter(|field| field.shape.size() <= MOST_CELLS) else { return vec![] };
    let mut offered: Vec<(i64, &str)> = Vec::new();
    for tile in &case.program.tiles {
        let values = tile.ranges.iter().flat_map(|&(low, high)| low..=high).take(MOST_OFFERED);
        offered.extend(values.map(|value| (value, tile.name.as_str())));
    }
    if case.program.tiles.is_empty() {
        let mut values: Vec<i64> = (0..field.shape.size()).map(|index| field.data.get(index)).collect();
        values.extend((0..=9).filter(|_| field.kind == Scalar::Int));
        values.sort_unstable();
        values.dedup();
        offered.extend(values.into_iter().take(MOST_OFFERED).map(|value| (value, "")));
    }
    let mut brushes: Vec<Brush> = Vec::new();
    for (value, tile) in offered {
        match brushes.iter_mut().find(|brush| brush.value == value.to_string()) {
            Some(brush) => brush.tile += &format!(" and {tile}"),
            None => brushes.push(Brush {
                value: value.to_string(),
                label: label(&field.kind.value(value)),
                tile: tile.into(),
            }),
        }
    }
    brushes
}

/// The new value of each cell that changes. A tile that may occur only once is moved, and one that must occur is kept.
fn changes(case: &Case, field: &Field, cells: &[usize], value: i64) -> Result<BTreeMap<usize, i64>, Failure> {
    let tiles = &case.instance.program.tiles;
    let cells_of = |tile| (0..field.shape.size()).filter(move |&index| Tile::has(tile, field.data.get(index)));
    let single: Vec<&Tile> = tiles.iter().filter(|tile| tile.at_most_once && tile.has(value)).collect();
    let painted = if single.is_empty() { cells } else { &cells[cells.len().saturating_sub(1)..] };
    let on_grid = painted.iter().filter(|&&index| index < field.shape.size());
    let mut changes: BTreeMap<usize, i64> = on_grid.map(|&index| (index, value)).collect();

    for tile in tiles.iter().filter(|tile| tile.at_least_once && !tile.has(value)) {
        if cells_of(tile).all(|index| changes.contains_key(&index)) {
            cells_of(tile).take(1).for_each(|kept| changes.retain(|&index, _| index != kept));
            if changes.is_empty() {
                return Err(Failure::new(format!(
                    "The grid must have `{}`; paint that somewhere else first.",
                    tile.name
                )));
            }
        }
    }
    if single.is_empty() {
        return Ok(changes);
    }
    let scenery = case.with_solver(|solver| Scene::empty(solver.route_query()?, solver.options)?.scenery())?;
    for old in single.into_iter().flat_map(cells_of) {
        let spare = || tiles.iter().find(|tile| !tile.at_most_once).and_then(|tile| Some(tile.ranges.first()?.0));
        let beneath = scenery.grounds.cleared(old).or_else(spare);
        changes.entry(old).or_insert(beneath.ok_or_else(|| Failure::new("No tile can take that one's place."))?);
    }
    Ok(changes)
}

/// Where a value is next written in `text`.
fn find(text: &str, kind: Scalar, written: &str) -> Option<Range<usize>> {
    let is_of_a_number = |sign: char| sign.is_ascii_digit() || sign == '-';
    let is_whole = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(is_of_a_number)
            && !text[at + written.len()..].starts_with(|sign: char| sign.is_ascii_digit())
    };
    let first = text.match_indices(written).next();
    // A digit that stands alone is a number; in a row of digits, each is.
    let found = first
        .filter(|_| kind == Scalar::Glyph || written.len() == 1)
        .or_else(|| text.match_indices(written).find(is_whole));
    found.map(|(at, _)| at..at + written.len())
}

/// `rows` are the offsets at which the grid's rows begin.
fn edited(text: &str, rows: &[usize], field: &Field, changes: &BTreeMap<usize, i64>) -> Option<String> {
    let (cols, written) = (field.shape.cols as usize, |value: i64| label(&field.kind.value(value)));
    let (mut new, mut done) = (String::new(), 0);
    for (row, &start) in rows.iter().enumerate() {
        new += text.get(done..start.max(done))?;
        done = start.max(done);
        // The spaces that a short row lacks, which are written only if something follows them.
        let mut owed = String::new();
        for index in row * cols..(row + 1) * cols {
            let (old, line) = (written(field.data.get(index)), text[done..].split('\n').next()?);
            let change = changes.get(&index).map(|&value| written(value));
            match (find(line, field.kind, &old), change) {
                (Some(place), change) => {
                    new += &line[..place.start];
                    new += &change.unwrap_or(old);
                    done += place.end;
                }
                (None, Some(change)) => new += &(std::mem::take(&mut owed) + &change),
                (None, None) => owed += &old,
            }
        }
    }
    Some(new + &text[done..])
}

/// The grid of the chosen case, and where in the input its rows begin.
fn grid_of<T>(
    work: &Work,
    then: impl FnOnce(&Case, &Field, Vec<(usize, usize)>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (spec, options) = (work.load()?, options());
    let mut cases = work.cases(&spec, &options);
    cases.reader.grid_rows = Some(vec![]);
    let case = work.chosen(&mut cases)?;
    let field = case.instance.field().ok_or_else(|| Failure::new("This maze has no grid of tiles to paint."))?;
    then(&case, field, cases.reader.grid_rows.take().unwrap_or_default())
}

pub fn paint(work: &Work, cells: &[usize], value: &str) -> Result<Painted, Failure> {
    let unplaced = || Failure::new("That cannot be painted on a grid that is written in this form; edit its text.");
    let value = value.parse().map_err(|_| unplaced())?;
    let (new, wanted) = grid_of(work, |case, field, input_rows| {
        let (program, mut new) = (case.instance.program, work.clone());
        let changes = changes(case, field, cells, value)?;
        let drawn_rows = program.grid.as_ref().map_or(&[][..], |grid| &grid.drawn_rows);
        if drawn_rows.is_empty() {
            let input = &Source::new("", &work.input).text;
            let lines: Vec<usize> = [0].into_iter().chain(input.match_indices('\n').map(|(at, _)| at + 1)).collect();
            let rows = input_rows.iter().map(|&(line, column)| Some(lines.get(line - 1)? + column));
            let rows: Vec<usize> = rows.collect::<Option<_>>().ok_or_else(unplaced)?;
            new.input = edited(input, &rows, field, &changes).ok_or_else(unplaced)?;
        } else {
            new.spec = edited(&program.source.text, drawn_rows, field, &changes).ok_or_else(unplaced)?;
        }
        let wanted = (0..field.shape.size()).map(|index| changes.get(&index).copied().unwrap_or(field.data.get(index)));
        Ok((new, wanted.collect::<Vec<i64>>()))
    })?;
    // The edit stands only if the reader sees in it just the grid that was meant.
    grid_of(&new, |_, field, _| {
        let is_as_wanted = (0..field.shape.size()).map(|index| field.data.get(index)).eq(wanted);
        if is_as_wanted { Ok(()) } else { Err(unplaced()) }
    })?;
    Ok(Painted { spec: new.spec, input: new.input })
}

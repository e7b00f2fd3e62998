//! What moves about on the grid: the cells that variables hold, and tiles that a rule carries along with the time.

use super::conditions::{Tester, is_a_set_of_cells};
use super::tiles::cells_of;
use crate::analysis::Query;
use crate::budget::Stop;
use crate::eval::State;
use crate::ir::{Expr, Kind, Needs, Op, Tile, Type, VariableForm};
use crate::value::{Cell, CellSet, Map, Set, Shape, Value};
use crate::view::{arrow, label};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Piece {
    /// By its place among the owners.
    pub owner: usize,
    /// Empty for a body that only its shape tells from the others.
    pub label: String,
    pub cells: Vec<Cell>,
    /// The cells make up one body, as a car's do. Otherwise each is a piece like the others.
    pub is_one_body: bool,
}

impl Piece {
    /// Pieces of one kind have one colour.
    pub fn kind(&self) -> usize {
        match self.cells.len() {
            2.. if self.is_one_body => self.label.chars().next().map_or(self.cells.len(), |sign| sign as usize),
            _ => self.owner,
        }
    }
}

/// A variable or a tile whose pieces are drawn.
pub struct Owner<'p> {
    pub name: &'p str,
    /// What its pieces are labelled with, unless each has a label of its own.
    pub mark: String,
    source: Source<'p>,
}

enum Source<'p> {
    /// The variable's values are cells of the grid, or hold some.
    Places(usize),
    /// The variable has a value for each of some cells. Those that are listed mean that nothing is there.
    Table(usize, Vec<Value>),
    /// The variable has, for each cell, the offsets of the body that begins there.
    Bodies(usize),
    /// The part of a rule that says where a tile has got to.
    Carried(&'p Expr),
}

pub struct Owners<'p> {
    pub all: Vec<Owner<'p>>,
    shape: Shape,
    /// The variables that hold a direction.
    headings: Vec<usize>,
    is_a_board: bool,
}

/// The cells among a value's members, or the value itself.
fn cells_in(value: &Value) -> Vec<Cell> {
    value.cell().map_or_else(|| value.members().filter_map(|member| member.cell()).collect(), |cell| vec![cell])
}

/// Whether a domain's cells are places. Directions are cells too, but are written out, and lie round the origin.
fn holds_places(domain: &Value) -> bool {
    let is_an_offset = |cell: Cell| cell == Cell::default() || cell.is_a_direction();
    match domain.set() {
        Some(Set::Cells(_)) => true,
        Some(Set::Items(items)) => items.iter().flat_map(cells_in).any(|cell| !is_an_offset(cell)),
        _ => false,
    }
}

fn is_the_tile(expr: &Expr, tile: &Tile) -> bool {
    matches!(expr.kind, Kind::Const(id) if id == tile.cells)
}

/// The innermost part of a rule that moves the tile with the time, and begins by leaving it where it is.
fn carrier<'p>(
    expr: &'p Expr,
    tile: &Tile,
    begins_in_place: &dyn Fn(&Expr) -> Result<bool, Stop>,
) -> Result<Option<&'p Expr>, Stop> {
    let moves_it = |part: &Expr| match part.op() {
        Some((Op::Drift | Op::Shift, [set, ..])) => is_the_tile(set, tile),
        Some((Op::In, [member, set, ..])) => is_the_tile(set, tile) && !matches!(member.kind, Kind::Pos),
        _ => false,
    };
    if !expr.needs.any_of(Needs::CLOCKS) || expr.find(&moves_it).is_none() {
        return Ok(None);
    }
    let mut children = Vec::new();
    expr.each_child(&mut |child| children.push(child));
    for child in children {
        if let Some(found) = carrier(child, tile, begins_in_place)? {
            return Ok(Some(found));
        }
    }
    let gives_cells = expr.ty == Type::Bool || is_a_set_of_cells(expr) && !expr.needs.any_of(Needs::POS);
    Ok((gives_cells && expr.free.is_empty() && begins_in_place(expr)?).then_some(expr))
}

/// The glyph of the tile that is on just these cells, unless it would not be seen or not be understood.
fn glyph_of_the_tile(query: &Query, cells: &[Cell]) -> Option<String> {
    let is_on_them =
        |tile: &&Tile| !cells.is_empty() && cells_of(&query.instance, tile).cells().eq(cells.iter().copied());
    let tile = query.instance.program.tiles.iter().find(is_on_them)?;
    match query.instance.field()?.kind.value(tile.ranges.first()?.0) {
        Value::Glyph(glyph) if !" .@".contains(glyph) && !glyph.is_ascii_digit() => Some(label(&Value::Glyph(glyph))),
        _ => None,
    }
}

/// Whether the table begins as a copy of the grid.
fn copies_the_grid(query: &Query, table: &Map) -> bool {
    let Some(field) = query.instance.field() else { return false };
    let is_the_grids = |(key, item): (Value, Value)| {
        let index = key.cell().and_then(|cell| field.shape.index(cell));
        index.is_some_and(|index| field.kind.value(field.data.get(index)) == item)
    };
    table.len() == field.shape.size() && table.pairs().all(is_the_grids)
}

impl<'p> Owners<'p> {
    /// `rules` are the conditions of passability and of `avoid` that change.
    pub fn new(query: &Query<'p>, rules: &[&'p Expr], first: &State, tester: &Tester) -> Result<Self, Stop> {
        let (instance, shape) = (&*query.instance, query.instance.shape()?);
        let mut owners = Owners { all: vec![], shape, headings: vec![], is_a_board: false };
        for (index, (variable, value)) in query.rules().own_variables().iter().zip(&first.variables).enumerate() {
            let domain = variable.domain.as_ref().and_then(|domain| instance.fixed(domain).ok()).unwrap_or_default();
            let is_by_cell = matches!(value, Value::Map(map) if map.keys().all(|key| key.cell().is_some()));
            let source = match value {
                Value::Map(map) if is_by_cell && map.values().all(|item| matches!(item, Value::List(_))) => {
                    Source::Bodies(index)
                }
                _ if holds_places(&domain) => Source::Places(index),
                Value::Map(map) if is_by_cell => {
                    let mut blanks = vec![Value::None, Value::Bool(false), Value::Glyph('.'), Value::Glyph(' ')];
                    if copies_the_grid(query, map) {
                        owners.is_a_board = true;
                        // The walker of a sliding puzzle is its gap.
                        blanks.extend(query.starts.first().map(|&start| map.get(&Value::Cell(start))));
                    }
                    Source::Table(index, blanks)
                }
                Value::Cell(_) if matches!(variable.form, VariableForm::Single) => {
                    owners.headings.push(index);
                    continue;
                }
                _ => continue,
            };
            let initial =
                || variable.name.trim_start_matches('_').chars().take(1).flat_map(char::to_uppercase).collect();
            let mark = glyph_of_the_tile(query, &cells_in(value)).filter(|_| matches!(source, Source::Places(_)));
            owners.all.push(Owner { name: &variable.name, mark: mark.unwrap_or_else(initial), source });
        }
        for (tile, field) in instance.program.tiles.iter().filter_map(|tile| Some((tile, instance.field()?))) {
            let cells = cells_of(instance, tile);
            let Some(glyph) = cells.indices().next().map(|index| field.kind.value(field.data.get(index))) else {
                continue;
            };
            let begins_in_place = |expr: &Expr| Ok(tester.cells_where(expr, first, &CellSet::full(shape))? == cells);
            for rule in rules {
                if let Some(found) = carrier(rule, tile, &begins_in_place)? {
                    owners.all.push(Owner { name: &tile.name, mark: label(&glyph), source: Source::Carried(found) });
                    break;
                }
            }
        }
        owners.all.retain(|_| shape.size() > 0);
        Ok(owners)
    }

    /// Whether a variable stands for the whole grid.
    pub fn is_a_board(&self) -> bool {
        self.is_a_board
    }

    pub fn first_cells(&self, first: &State, tester: &Tester) -> Result<CellSet, Stop> {
        let mut cells = CellSet::empty(self.shape);
        let is_on_top = |piece: &Piece| !matches!(self.all[piece.owner].source, Source::Table(..));
        let pieces = self.pieces(first, tester)?.into_iter().filter(is_on_top);
        pieces.flat_map(|piece| piece.cells).for_each(|cell| cells.insert(self.shape.delta(cell) as usize));
        Ok(cells)
    }

    /// With no walker, the cells that are in the domain of no piece.
    pub fn out_of_reach(&self, query: &Query) -> CellSet {
        let mut outside = CellSet::full(self.shape);
        for owner in &self.all {
            let Source::Places(index) = owner.source else { return CellSet::empty(self.shape) };
            match query.rules().variables[index].domain.as_ref().map(|domain| query.instance.fixed(domain)) {
                Some(Ok(Value::Set(set))) if matches!(*set, Set::Cells(_)) => {
                    outside = outside.without(&set.on_grid(self.shape));
                }
                _ => return CellSet::empty(self.shape),
            }
        }
        if self.all.is_empty() || query.rules().start.is_some() { CellSet::empty(self.shape) } else { outside }
    }

    pub fn headings(&self, state: &State) -> Vec<Cell> {
        let held = self.headings.iter().filter_map(|&index| state.variables[index].cell());
        held.filter(|offset| offset.is_a_direction()).collect()
    }

    pub fn pieces(&self, state: &State, tester: &Tester) -> Result<Vec<Piece>, Stop> {
        let mut pieces = Vec::new();
        for (owner, Owner { mark, source, .. }) in self.all.iter().enumerate() {
            let mut add = |label: String, mut cells: Vec<Cell>, is_one_body: bool| {
                cells.retain(|&cell| self.shape.index(cell).is_some());
                pieces.push(Piece { owner, label, cells, is_one_body });
            };
            let pairs = |index: usize| match &state.variables[index] {
                Value::Map(map) => map.pairs().collect(),
                _ => vec![],
            };
            match source {
                Source::Carried(expr) => {
                    let cells = tester.cells_where(expr, state, &CellSet::full(self.shape))?;
                    add(mark.clone(), cells.cells().collect(), false);
                }
                Source::Places(index) => match &state.variables[*index] {
                    Value::Map(map) => {
                        for (key, item) in map.pairs() {
                            let text = if key.scalar().is_some() { label(&key) } else { mark.clone() };
                            add(text, cells_in(&item), item.cell().is_none());
                        }
                    }
                    Value::List(items) if items.iter().any(|item| item.size() > 0) => {
                        items.iter().for_each(|item| add(mark.clone(), cells_in(&item), true));
                    }
                    value => add(mark.clone(), cells_in(value), false),
                },
                Source::Table(index, blanks) => {
                    for (key, item) in pairs(*index).into_iter().filter(|(_, item)| !blanks.contains(item)) {
                        let text = match item {
                            Value::Cell(way) => arrow(way).0.to_string(),
                            Value::Bool(_) => mark.clone(),
                            _ => label(&item),
                        };
                        add(text, cells_in(&key), true);
                    }
                }
                Source::Bodies(index) => {
                    for (key, offsets) in pairs(*index) {
                        let cells = cells_in(&offsets).into_iter().filter_map(|offset| key.cell()?.plus(offset));
                        add(String::new(), cells.collect(), true);
                    }
                }
            }
        }
        Ok(pieces)
    }
}

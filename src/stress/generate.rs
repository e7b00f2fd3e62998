//! Random valid inputs, from the `read` ranges, the tile counts and the `require`s.

use fastrand::Rng;

use super::draft::{Datum, Draft};
use super::maze::{Palette, pick};
use super::values::{Drawn, Reach};
use crate::budget::{Budget, Limit, Stop};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::eval::Instance;
use crate::ir::{CaseCount, Expr, Form, Input, Item, Kind, MapRead, Program, Tile, Token, check_tiles};
use crate::value::{Cell, Field, Map, Scalar, Set, Shape, Value};

const MOST_ATTEMPTS: usize = 3000;
const FEWEST_ATTEMPTS: usize = 3;
/// Attempts on large grids are slow, so there are fewer of them.
const MOST_CELLS_TRIED: usize = 2_000_000;
/// For a full-size grid or list whose size has no range.
pub(super) const MOST_UNSTATED_LENGTH: i64 = 100;
const MOST_FULL_CELLS: usize = 1 << 24;
const MOST_REPAIRS: usize = 24;

pub struct Generator<'p> {
    pub program: &'p Program,
    pub input: &'p Input,
    /// Ranges that replace those of the `read`s with these names.
    pub(super) pins: Vec<(String, (i64, i64))>,
    /// The greatest length of a word with no range; 0 for the very strings that the `require`s name.
    pub(super) word_length: usize,
    pub(super) are_words_alike: bool,
    pub budget: Budget,
    pub dice: Rng,
    /// How far above the low end of its range a number may be. It bounds the sides of the grid.
    pub size: i64,
    /// Sizes are as large as their ranges and `size` allow, and other numbers come from all of their ranges.
    pub takes_the_most: bool,
}

pub fn cannot(message: String, span: Span, help: &str) -> Stop {
    Diagnostic::error(Code::CannotGenerate, message).label(span, "here").advise(help).into()
}

pub fn ranges_of(set: &Value) -> Vec<(i64, i64)> {
    match set.set() {
        Some(&Set::Range(_, low, high)) => vec![(low, high)],
        _ => set.members().filter_map(|member| member.number()).map(|number| (number, number)).collect(),
    }
}

pub fn field(map: &MapRead, shape: Shape, values: &[i64]) -> Field {
    Field {
        shape,
        kind: if map.token == Token::Glyph { Scalar::Glyph } else { Scalar::Int },
        data: values.iter().copied().collect(),
    }
}

/// Gives the case what an item holds.
pub fn supply(item: &Item, datum: &Datum, case: &Instance) {
    match (item, datum) {
        (Item::Field(id, _), Datum::Value(value)) => case.supply(*id, value.clone()),
        (Item::Map(map), Datum::Map(shape, values)) => {
            case.supply(map.target, Map::Field(field(map, *shape, values)).into())
        }
        _ => {}
    }
}

/// The shape that a map's size gives; `None` if it has no size, or no valid one.
pub fn stated_shape(map: &MapRead, case: &Instance) -> Option<Shape> {
    match map.size.iter().map(|side| case.fixed(side).ok()?.number()).collect::<Option<Vec<i64>>>()?[..] {
        [rows, cols] => Shape::new(1, rows, cols),
        [layers, rows, cols] => Shape::new(layers, rows, cols),
        _ => None,
    }
}

impl<'p> Generator<'p> {
    pub fn new(program: &'p Program, pins: Vec<(String, (i64, i64))>, seed: u64, budget: Budget) -> Result<Self, Stop> {
        let no_input = || {
            cannot(
                "the spec reads no input, so there is none to generate".to_string(),
                Span::default(),
                "replace its own grid with `input { read grid }`",
            )
        };
        Ok(Generator {
            program,
            input: program.input.as_ref().ok_or_else(no_input)?,
            pins,
            word_length: 0,
            are_words_alike: false,
            budget,
            dice: Rng::with_seed(seed),
            size: 8,
            takes_the_most: false,
        })
    }

    pub fn has_pins(&self) -> bool {
        !self.pins.is_empty()
    }

    pub fn takes_many_cases(&self) -> bool {
        !matches!(self.input.count, CaseCount::One | CaseCount::Times(_))
    }

    /// An input with this many cases, where the format leaves the number open.
    pub fn draft(&mut self, cases: usize) -> Result<Draft, Stop> {
        let (input, program, budget) = (self.input, self.program, self.budget.clone());
        let (header, shared) = self.valid(&input.header, &|| Instance::new(program, budget.clone()))?;
        let count = match &input.count {
            CaseCount::One => 1,
            CaseCount::Times(count) => shared.with_eval(|eval| eval.int(count))?.max(0) as usize,
            _ => cases,
        };
        let cases = (1..=count)
            .map(|number| self.valid(&input.case, &|| shared.begin_case(number)).map(|(data, _)| data))
            .collect::<Result<_, _>>()?;
        Ok(Draft { header, cases })
    }

    /// One more case to go with a draft's header.
    pub fn another_case(&mut self, draft: &Draft) -> Result<Vec<Datum>, Stop> {
        let shared = Instance::new(self.program, self.budget.clone());
        self.input.header.iter().zip(&draft.header).for_each(|(item, datum)| supply(item, datum, &shared));
        self.valid(&self.input.case, &|| shared.begin_case(1)).map(|(data, _)| data)
    }

    /// The first case of a draft, with all that it reads.
    pub(super) fn loaded(&self, draft: &Draft) -> Option<Instance<'p>> {
        let shared = Instance::new(self.program, self.budget.clone());
        self.input.header.iter().zip(&draft.header).for_each(|(item, datum)| supply(item, datum, &shared));
        let case = shared.begin_case(1);
        self.input.case.iter().zip(draft.cases.first()?).for_each(|(item, datum)| supply(item, datum, &case));
        Some(case)
    }

    /// Draws the items, and mends or draws again until they are valid. `fresh` gives an instance that holds none of them.
    fn valid(&mut self, items: &[Item], fresh: &dyn Fn() -> Instance<'p>) -> Result<(Vec<Datum>, Instance<'p>), Stop> {
        let (size, mut blame) = (self.size, self.input.span);
        let loaded = |data: &[Datum]| {
            let case = fresh();
            items.iter().zip(data).for_each(|(item, datum)| supply(item, datum, &case));
            case
        };
        let (mut tries, mut cells_tried) = (0, 0);
        for attempt in 0..MOST_ATTEMPTS {
            self.budget.check()?;
            if cells_tried > MOST_CELLS_TRIED && attempt >= FEWEST_ATTEMPTS {
                break;
            }
            tries += 1;
            // Tiny grids may have no room for their tiles, and small numbers meet most requirements more easily.
            let (reach, spread) = (
                size + attempt as i64 / 40,
                if attempt % 4 == 3 {
                    1
                } else if self.takes_the_most {
                    i64::MAX / 4
                } else {
                    [size, 4 * size + 8, size.saturating_mul(size * 16)][self.dice.usize(..3)]
                },
            );
            self.choose_a_kind_of_word();
            let (case, mut data) = (fresh(), Vec::new());
            for item in items {
                let Some(datum) = self.item(item, items, &case, reach, spread)? else { break };
                supply(item, &datum, &case);
                data.push(datum);
            }
            for _ in 0..if data.len() == items.len() && !self.is_terminator(items, &data) { MOST_REPAIRS } else { 0 } {
                let case = loaded(&data);
                cells_tried += data.iter().map(Datum::cells).sum::<usize>();
                let mut conditions = items
                    .iter()
                    .filter_map(|item| if let Item::Require(condition) = item { Some(condition) } else { None });
                let Some(broken) =
                    conditions.find(|condition| !case.with_eval(|eval| eval.truth(condition)).unwrap_or(false))
                else {
                    if self.keeps_to_tiles(items, &data) {
                        return Ok((data, case));
                    }
                    break;
                };
                blame = broken.span;
                if !self.mend(broken, items, &mut data, &loaded, spread) {
                    break;
                }
            }
        }
        Err(cannot(
            format!("no valid input turned up in {tries} tries"),
            blame,
            "say it with ranges, or as `all(c in CELLS: …)`, which the generator can mend cell by cell; and check any `--set`",
        ))
    }

    fn is_terminator(&self, items: &[Item], data: &[Datum]) -> bool {
        let CaseCount::Until(words) = &self.input.count else { return false };
        let text = Draft { header: vec![], cases: vec![data.to_vec()] }.text(self.program);
        std::ptr::eq(items, &self.input.case[..])
            && text.split_whitespace().take(words.len()).eq(words.iter().map(String::as_str))
    }

    fn keeps_to_tiles(&self, items: &[Item], data: &[Datum]) -> bool {
        items.iter().zip(data).all(|pair| match pair {
            (Item::Map(map), Datum::Map(shape, values)) if map.is_grid => {
                // A row of spaces would read as the blank line that ends the grid, and a column of them would be trimmed.
                let is_blank = |line: &mut dyn Iterator<Item = &i64>| {
                    map.size.is_empty()
                        && map.token == Token::Glyph
                        && line.filter(|&&value| value != ' ' as i64).count() == 0
                };
                let cols = shape.cols.max(1) as usize;
                let loses_cells = values.chunks(cols).any(|row| is_blank(&mut row.iter()))
                    || is_blank(&mut values.iter().skip(cols - 1).step_by(cols));
                !loses_cells && check_tiles(&self.program.tiles, &field(map, *shape, values), "", &|_| None).is_ok()
            }
            _ => true,
        })
    }

    /// Changes the grid on the cells that break a requirement, each to a value at which it no longer does.
    fn mend(
        &mut self,
        broken: &Expr,
        items: &[Item],
        data: &mut [Datum],
        loaded: &dyn Fn(&[Datum]) -> Instance<'p>,
        spread: i64,
    ) -> bool {
        let offenders = |data: &[Datum]| -> Vec<Cell> {
            let (case, mut part) = (loaded(data), broken);
            while let Kind::If(parts) = &part.kind {
                part =
                    if case.with_eval(|eval| eval.truth(&parts[0])).unwrap_or(false) { &parts[1] } else { &parts[0] };
            }
            case.with_eval(|eval| if eval.truth(part)? { Ok(vec![]) } else { eval.counterexamples(part, usize::MAX) })
                .unwrap_or_default()
                .iter()
                .filter_map(Value::cell)
                .collect()
        };
        let Some((at, map)) = items
            .iter()
            .enumerate()
            .rev()
            .find_map(|(at, item)| if let Item::Map(map) = item { Some((at, map)) } else { None })
        else {
            return false;
        };
        let (mut cells, Ok(palette)) = (offenders(data), self.palette(map, &loaded(data))) else { return false };
        let has_offenders = !cells.is_empty();
        let mut ranges = palette.common.clone();
        self.dice.shuffle(&mut ranges);
        for range in ranges.into_iter().chain([(palette.plain(), palette.plain())]).take(12) {
            let Datum::Map(shape, values) = &mut data[at] else { return false };
            cells
                .iter()
                .filter_map(|&cell| shape.index(cell))
                .for_each(|index| values[index] = pick(range, spread, &mut self.dice));
            let still = offenders(data);
            cells.retain(|cell| still.contains(cell));
        }
        if let Datum::Map(_, values) = &mut data[at] {
            palette.restore_counts(values, &mut self.dice);
        }
        has_offenders
    }

    pub fn palette(&self, map: &MapRead, case: &Instance) -> Result<Palette<'p>, Stop> {
        let range = map
            .range
            .as_ref()
            .map(|range| case.fixed(range))
            .transpose()?
            .map(|range| ranges_of(&range))
            .or((map.token == Token::Digit).then(|| vec![(0, 9)]));
        let tiles = if map.is_grid { &self.program.tiles[..] } else { &[] };
        if tiles.is_empty() && range.is_none() {
            let help = match map.token {
                Token::Glyph => "declare `tiles`, or give it a range: `of glyph in 'A'..'Z'`",
                _ => "declare `tiles`, or give it a range: `of int in 0..9`",
            };
            return Err(cannot("nothing says what this map's cells may hold".to_string(), map.span, help));
        }
        let is_closing = |tile: &Tile| {
            self.program.rules.passable.iter().any(|rule| {
                self.program.reaches(rule.expr(), &mut |part| matches!(part.kind, Kind::Const(id) if id == tile.cells))
            })
        };
        Ok(Palette::new(tiles, range, is_closing))
    }

    /// `None` if the values drawn so far leave this item no valid one.
    pub(super) fn item(
        &mut self,
        item: &Item,
        all: &[Item],
        case: &Instance,
        reach: i64,
        spread: i64,
    ) -> Result<Option<Datum>, Stop> {
        Ok(match item {
            Item::Field(id, field) => {
                let is_used = |size: &Expr| {
                    self.program.reaches(size, &mut |part| matches!(part.kind, Kind::Const(used) if used == *id))
                };
                let is_in_sizes = all.iter().chain(&self.input.case).any(|item| match item {
                    Item::Map(map) => map.size.iter().any(is_used),
                    Item::Field(_, field) => matches!(&field.form, Form::Repeated(count, _) if is_used(count)),
                    _ => false,
                });
                let is_size = is_in_sizes
                    || self
                        .program
                        .grid
                        .as_ref()
                        .and_then(|grid| self.program.constants[grid.cells].definition.as_ref())
                        .is_some_and(is_used);
                let is_a_range_of = |form: &Form| matches!(form, Form::Single(_, Some(range)) if is_used(range));
                let is_a_bound =
                    |item: &Item| matches!(item, Item::Field(_, other) if other.form.contains(&is_a_range_of));
                let is_reached =
                    self.takes_the_most && spread > 1 && (is_size || all.iter().any(is_a_bound) || self.dice.bool());
                let own = match is_size {
                    true => reach,
                    false if is_reached => reach.max(spread.min(reach.saturating_mul(reach))),
                    false => spread.min(1 << self.dice.u32(0..=spread.max(1).ilog2() + 1).min(62)),
                };
                let reach = Reach { own, inner: spread, is_reached };
                let mut drawn = Drawn { case, fields: vec![] };
                self.value(&field.form, field, &mut drawn, reach)?.map(Datum::Value)
            }
            Item::Map(map) => {
                let mut side = || match self.takes_the_most {
                    true => reach.min(MOST_UNSTATED_LENGTH - 1) + 1,
                    false if self.dice.u8(..8) == 0 => 1,
                    false => self.dice.i64(1..=reach + 1),
                };
                let shape = if map.size.is_empty() { Shape::new(1, side(), side()) } else { stated_shape(map, case) };
                let Some(shape) = shape else {
                    // At full size, it is likely to have more cells than any grid may.
                    return if self.takes_the_most && reach > 10_000 {
                        Err(Stop::Limit(Limit::Memory))
                    } else {
                        Ok(None)
                    };
                };
                if self.takes_the_most && shape.size() > MOST_FULL_CELLS {
                    return Err(Stop::Limit(Limit::Memory));
                }
                self.budget.reserve(shape.size() * 24)?;
                let palette = self.palette(map, case)?;
                let mut values = palette.fill(shape, spread, &mut self.dice);
                // A map with a range and no tiles may as well hold heights, which repeat.
                let pieces = palette.pieces(shape.size()).filter(|_| !palette.tiles.is_empty() || self.dice.bool());
                if let Some(pieces) = pieces {
                    values = pieces;
                    (0..self.dice.i64(0..=reach)).for_each(|_| {
                        values.swap(self.dice.usize(..shape.size().min(6)), self.dice.usize(..shape.size().min(6)))
                    });
                }
                Some(Datum::Map(shape, values))
            }
            _ => Some(Datum::Nothing),
        })
    }
}

//! The grid, and further maps: from their rows to a checked value.

use super::fields::Wanted;
use super::rows::Rows;
use super::scanner::Piece;
use super::tiles::keep_tiles;
use super::{Once, Reader, place_name, table};
use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::eval::Instance;
use crate::ir::{MapRead, Token, check_tiles};
use crate::limits;
use crate::value::{CellSet, Field, Map, PackedNumbers, Scalar, Set, Shape, is_glyph_modifier};

/// Short rows are copied in blocks, which may run past the last cell.
const SPARE_BYTES: usize = 32;

impl<'p> Reader<'p> {
    /// `is_last`: nothing in the input can follow this map.
    pub(super) fn map(&mut self, map: &MapRead, case: &mut Instance<'p>, is_last: bool) -> Result<(), Stop> {
        let shape = self.stated_shape(map, case)?;
        let is_by_line = map.is_grid && map.token == Token::Glyph && self.is_space_a_glyph;
        let data =
            PackedNumbers::Narrow(Vec::with_capacity(shape.map_or(0, |shape| shape.size().min(1 << 24) + SPARE_BYTES)));
        let mut places = std::mem::take(&mut self.row_places);
        places.clear();
        let mut rows = Rows { map, data, places, shape, is_by_line, sheet: None, packed: None, are_cells_placed: true };
        let read = self.checked_map(&mut rows, case, is_last);
        if let Some(grid_rows) = self.grid_rows.as_mut().filter(|_| map.is_grid) {
            let start = |row: &Piece| (self.scanner.sources.locate(row.start.line).line, row.start.column());
            *grid_rows = rows.places.iter().map(start).collect();
        }
        self.row_places = rows.places;
        let Some(packed) = rows.packed else { return read };
        let help = "if each digit is a cell, read the grid `of digit`; otherwise put spaces between the numbers";
        if let Err(Stop::Error(error)) = read {
            return Err(error
                .note(format!("the row on line {} is one number; {help}", self.scanner.line_of(packed)))
                .into());
        }
        let advice = Diagnostic::advice(Code::PackedDigits, "a row of digits was read as one number")
            .label_if(self.scanner.excerpt(packed), "one cell")
            .label(map.span, "read here")
            .advise(help);
        self.say_once(Once::PackedDigits, advice);
        read
    }

    fn checked_map(&mut self, rows: &mut Rows, case: &mut Instance<'p>, is_last: bool) -> Result<(), Stop> {
        let map = rows.map;
        let is_empty = rows.shape.is_some_and(|shape| shape.size() == 0);
        let nesting = if is_empty { None } else { self.nesting(map)? };
        let shape = match rows.shape {
            _ if let Some(nesting) = nesting => self.nested_rows(rows, nesting, case)?,
            Some(shape) => self.sized_rows(rows, shape, case).map(|()| shape)?,
            None => self.unsized_rows(rows, case, is_last)?,
        };
        let kind = if map.token == Token::Glyph { Scalar::Glyph } else { Scalar::Int };
        let mut field = Field { shape, kind, data: std::mem::replace(&mut rows.data, PackedNumbers::Narrow(vec![])) };
        if map.token == Token::Digit {
            self.take_digits(&mut field, rows)?;
        }
        if let Some(range) = &map.range {
            let allowed = case.borrowed(range)?;
            let stray = match allowed.set() {
                Some(&Set::Range(_, low, high)) => field.first_outside(low, high),
                allowed => (0..shape.size())
                    .find(|&index| allowed.is_none_or(|allowed| !allowed.contains(&kind.value(field.data.get(index))))),
            };
            let wanted = Wanted { name: "a cell of the map", span: map.span };
            stray.map_or(Ok(()), |index| {
                self.check_range(
                    &kind.value(field.data.get(index)),
                    range,
                    &wanted,
                    self.locate(rows, shape, index),
                    case,
                )
            })?;
        }
        if map.is_grid {
            self.find_tiles(&mut field, rows, case).map_err(|stop| self.with_likely_cause(stop, rows))?;
        }
        case.keep(map.target, Map::Field(field).into());
        Ok(())
    }

    /// A tile may be missing because a blank line cut the grid short, and a glyph be unknown because it is a separator.
    fn with_likely_cause(&mut self, stop: Stop, rows: &Rows) -> Stop {
        let is_separator = |sign| (sign == '\t' || table::SEPARATORS.contains(&sign)) && !self.is_glyph(sign);
        let has_separators = rows.places.last().is_some_and(|&last| self.scanner.text(last).contains(is_separator));
        let may_be_cut = rows.shape.is_none() && !self.is_typed;
        match (stop, rows.places.last()) {
            (Stop::Error(error), Some(last))
                if may_be_cut && error.is(Code::TileCount) && matches!(self.has_more(), Ok(true)) =>
            {
                let line = self.scanner.sources.locate(last.start.line + 1).line;
                let note = format!(
                    "the blank line {line} ends the grid, and more follows; if it is the same grid, remove that line"
                );
                error.note(note).into()
            }
            (Stop::Error(error), _) if rows.is_by_line && has_separators && error.is(Code::UnknownGlyph) =>
            {
                error.note("a tile names the space, so every character of a line is a cell; if this is a table, take its separators out").into()
            }
            (stop, _) => stop,
        }
    }

    fn stated_shape(&self, map: &MapRead, case: &Instance) -> Result<Option<Shape>, Stop> {
        if !matches!(map.size.len(), 2 | 3) {
            return Ok(None);
        }
        let mut all = [1; 3];
        let unstated = all.len() - map.size.len();
        for (side, stated) in all[unstated..].iter_mut().zip(&map.size) {
            *side = case.fixed_int(stated)?;
        }
        let (shape, sides) = (Shape::new(all[0], all[1], all[2]), &all[unstated..]);
        shape.map(Some).ok_or_else(|| {
            let size = sides.iter().map(i64::to_string).collect::<Vec<_>>().join(" by ");
            let message = match sides.iter().any(|&side| side < 0) {
                true => format!("a grid cannot be {size}"),
                false => format!("a grid of {size} is past the limit of {} cells", limits::GRID_CELLS),
            };
            let diagnostic =
                Diagnostic::error(Code::TooLarge, message).label_if(self.origin_of(&map.size[0], case), "the size");
            diagnostic
                .label(map.span, "read here")
                .advise("check that these numbers are the size, and in the order that the spec reads them")
                .into()
        })
    }

    fn take_digits(&self, field: &mut Field, rows: &Rows) -> Result<(), Stop> {
        match (field.first_outside('0' as i64, '9' as i64), &mut field.data) {
            (None, PackedNumbers::Narrow(bytes)) => bytes.iter_mut().for_each(|byte| *byte -= b'0'),
            (stray, _) => {
                let place = stray.and_then(|index| self.locate(rows, field.shape, index)).unwrap_or_default();
                return Err(self
                    .mismatch(
                        "a digit",
                        place,
                        &Wanted { name: "a cell of the grid", span: rows.map.span },
                        "for larger numbers, read the grid `of int`",
                    )
                    .into());
            }
        }
        Ok(())
    }

    /// Gives the case the cells of each tile, if the grid keeps to the tiles.
    fn find_tiles(&mut self, field: &mut Field, rows: &Rows, case: &mut Instance) -> Result<(), Stop> {
        if !keep_tiles(field, case) {
            let mended = self.mend_tiles(field, rows, case)?;
            self.program.tiles.iter().zip(mended).for_each(|(tile, cells)| case.keep(tile.cells, cells.into()));
        }
        Ok(())
    }

    /// The cells of each tile once the letters are in the spec's case, or else what is wrong with the grid.
    #[cold]
    fn mend_tiles(&mut self, field: &mut Field, rows: &Rows, case: &Instance) -> Result<Vec<CellSet>, Stop> {
        let (tiles, shape) = (&self.program.tiles, field.shape);
        let excerpt =
            |this: &Self, index: usize| -> Option<Excerpt> { this.scanner.excerpt(this.locate(rows, shape, index)?) };
        let check = |this: &Self, field: &Field| {
            check_tiles(tiles, field, &place_name(case), &|index| excerpt(this, index).map(Into::into))
        };
        let mut sets = check(self, field);
        if sets.as_ref().is_err_and(|fault| fault.is(Code::UnknownGlyph)) && field.kind == Scalar::Glyph {
            let mend = |code: i64| {
                let glyph = char::from_u32(code as u32).filter(|&glyph| !self.is_glyph(glyph));
                glyph.and_then(|glyph| self.in_other_case(glyph)).map_or(code, |other| other as i64)
            };
            if let Some(first) = (0..shape.size()).find(|&index| mend(field.data.get(index)) != field.data.get(index)) {
                field.data = (0..shape.size()).map(|index| mend(field.data.get(index))).collect();
                sets = check(self, field);
                if sets.is_ok() {
                    self.allow_letter_case(excerpt(self, first))?;
                }
            }
        }
        Ok(sets?)
    }

    /// Where a cell stands in the input.
    fn locate(&self, rows: &Rows, shape: Shape, index: usize) -> Option<Piece> {
        let (row, col) = (*rows.places.get(index.checked_div(shape.cols as usize)?)?, index % shape.cols as usize);
        let (true, Ok(text)) = (rows.are_cells_placed, std::str::from_utf8(self.scanner.bytes(row))) else {
            return Some(row);
        };
        let found = if rows.map.token == Token::Int {
            let word = table::words(text).nth(col);
            word.map(|word| (word.as_ptr() as usize - text.as_ptr() as usize, word.len()))
        } else {
            let is_punctuated = !rows.is_by_line && self.punctuated_glyphs(text, rows.map).is_some();
            let is_separator = |c: char| is_punctuated && table::SEPARATORS.contains(&c);
            text.char_indices()
                .filter(|&(_, c)| (rows.is_by_line || !c.is_whitespace()) && !is_glyph_modifier(c) && !is_separator(c))
                .nth(col)
                .map(|(at, c)| (at, c.len_utf8()))
        };
        Some(found.map_or(row, |(at, length)| row.part(at, length)))
    }
}

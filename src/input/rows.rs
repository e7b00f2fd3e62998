//! The grid, and further maps, row by row.

use super::fields::Wanted;
use super::scanner::Piece;
use super::{Reader, place_name};
use crate::budget::Stop;
use crate::diagnostic::words::counted;
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::eval::Instance;
use crate::ir::{MapRead, Token, check_tiles};
use crate::limits;
use crate::value::{Field, FieldData, Map, Scalar, Set, Shape, is_glyph_modifier};

/// A map being read.
struct Rows<'m> {
    map: &'m MapRead,
    data: FieldData,
    /// Where each row was.
    places: Vec<Piece>,
    /// Known from the start only if the spec gives a size.
    shape: Option<Shape>,
    /// A tile names the space, so a row is a line.
    is_by_line: bool,
}

impl<'p> Reader<'p> {
    /// `is_last`: nothing in the input can follow this map.
    pub(super) fn map(&mut self, map: &MapRead, case: &Instance<'p>, is_last: bool) -> Result<(), Stop> {
        let shape = self.stated_shape(map, case)?;
        let is_by_line = map.is_grid && map.token == Token::Glyph && self.is_glyph(' ');
        let data = FieldData::Narrow(Vec::with_capacity(shape.map_or(0, |shape| shape.size().min(1 << 24))));
        let mut rows = Rows { map, data, places: vec![], shape, is_by_line };
        let shape = match shape {
            Some(shape) => self.sized_rows(&mut rows, shape, case).map(|()| shape)?,
            None => self.unsized_rows(&mut rows, case, is_last)?,
        };
        let kind = if map.token == Token::Glyph { Scalar::Glyph } else { Scalar::Int };
        let mut field = Field { shape, kind, data: std::mem::replace(&mut rows.data, FieldData::Narrow(vec![])) };
        if map.token == Token::Digit {
            self.take_digits(&mut field, &rows)?;
        }
        if let Some(range) = &map.range {
            let allowed = case.fixed(range)?;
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
                    self.locate(&rows, shape, index),
                    case,
                )
            })?;
        }
        if map.is_grid {
            self.find_tiles(&mut field, &rows, case)?;
        }
        case.supply(map.target, Map::Field(field).into());
        Ok(())
    }

    fn stated_shape(&self, map: &MapRead, case: &Instance) -> Result<Option<Shape>, Stop> {
        let sides =
            case.with_eval(|eval| map.size.iter().map(|side| eval.int(side)).collect::<Result<Vec<i64>, Stop>>())?;
        let shape = match sides[..] {
            [rows, cols] => Shape::new(1, rows, cols),
            [layers, rows, cols] => Shape::new(layers, rows, cols),
            _ => return Ok(None),
        };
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

    fn sized_rows(&mut self, rows: &mut Rows, shape: Shape, case: &Instance) -> Result<(), Stop> {
        let (count, cols) =
            (if shape.size() == 0 { 0 } else { shape.size() / shape.cols as usize }, shape.cols as usize);
        let wanted = Wanted { name: "a cell of the grid", span: rows.map.span };
        let mut is_plain = !rows.is_by_line && rows.map.token != Token::Int;
        while rows.places.len() < count {
            let done = rows.places.len();
            let has_row = if rows.is_by_line {
                self.begin_line(done > 0 || self.last.is_some())?
            } else {
                self.scanner.skip_space(true)?
            };
            if !has_row {
                return Err(self.ended(
                    format!("the input ends after {done} of the {} of {}", counted(count, "row"), place_name(case)),
                    rows.map.span,
                ));
            }
            if is_plain && let FieldData::Narrow(bytes) = &mut rows.data {
                is_plain = self.scanner.plain_lines(cols, count - done, bytes, &mut rows.places);
                if rows.places.len() > done {
                    self.last = rows.places.last().copied();
                    continue;
                }
            }
            let place = match (rows.map.token, &mut rows.data) {
                (Token::Int, data) => {
                    let start = Piece { start: self.scanner.cursor, length: 1 };
                    for _ in 0..cols {
                        data.push(self.int(&wanted, case)?.0);
                    }
                    self.last
                        .filter(|last| last.start.line == start.start.line)
                        .map_or(start, |last| start.through(last))
                }
                (_, FieldData::Narrow(bytes))
                    if !rows.is_by_line
                        && let Some(word) = self.scanner.plain_word(cols)? =>
                {
                    bytes.extend_from_slice(self.scanner.bytes(word));
                    word
                }
                _ => {
                    let (glyphs, place) = self.glyph_row(rows, Some(cols))?;
                    self.keep_row(rows, &glyphs, cols, place, case)?;
                    place
                }
            };
            rows.places.push(place);
            self.last = Some(place);
        }
        Ok(())
    }

    /// Moves to the start of a row that is a whole line. Returns false if there is none.
    fn begin_line(&mut self, follows_data: bool) -> Result<bool, Stop> {
        let start = self.scanner.cursor;
        if !follows_data && self.scanner.is_at_line_start() || self.scanner.skip_space(false)? {
            self.scanner.rewind(start);
            return Ok(true);
        }
        self.scanner.next_line()
    }

    /// Rows up to a blank line or the end.
    fn unsized_rows(&mut self, rows: &mut Rows, case: &Instance, is_last: bool) -> Result<Shape, Stop> {
        if !self.scanner.skip_space(true)? {
            return Err(self.ended(format!("the input ends before the grid of {}", place_name(case)), rows.map.span));
        }
        if rows.is_by_line && self.last.is_none_or(|last| last.start.line != self.scanner.cursor.line) {
            self.scanner.rewind_to_line_start();
        }
        let (mut lines, mut cells, mut is_double_spaced) = (Vec::<Vec<i64>>::new(), 0, false);
        loop {
            let (row, place) =
                if rows.map.token == Token::Int { self.number_row(rows, case)? } else { self.glyph_row(rows, None)? };
            cells += row.len();
            if cells as u64 > limits::GRID_CELLS {
                return Err(past_the_limit(rows));
            }
            match lines.first().map(Vec::len) {
                Some(cols) if !rows.is_by_line => self.keep_row(rows, &row, cols, place, case)?,
                None if !rows.is_by_line => {
                    self.keep_row(rows, &row, row.len(), place, case).map(|()| lines.push(row))?
                }
                _ => lines.push(row),
            }
            rows.places.push(place);
            self.last = Some(place);
            let mut start = None;
            // A grid that was pasted with a blank line after every row has one reading, if nothing can follow it.
            for blanks in 0..=usize::from(is_last && !self.is_typed && (rows.places.len() == 1 || is_double_spaced)) {
                self.scanner.skip_space(false)?;
                if start.is_none() && self.scanner.next_line()? {
                    let line = self.scanner.cursor;
                    start = self.scanner.skip_space(false)?.then_some(line);
                    is_double_spaced |= start.is_some() && blanks > 0;
                    if start.is_some() {
                        break;
                    }
                }
            }
            match start.filter(|_| !self.scanner.is_at(b"```") || self.is_glyph('`')) {
                Some(line) => self.scanner.rewind(line),
                None => break,
            }
        }
        let cols = lines.iter().map(Vec::len).max().unwrap_or(0);
        let shape = Shape::new(1, rows.places.len() as i64, cols as i64).ok_or_else(|| past_the_limit(rows))?;
        for (line, place) in lines.iter().zip(rows.places.clone()).filter(|_| rows.is_by_line).collect::<Vec<_>>() {
            self.keep_row(rows, line, cols, place, case)?;
        }
        Ok(shape)
    }

    fn number_row(&mut self, rows: &Rows, case: &Instance) -> Result<(Vec<i64>, Piece), Stop> {
        self.scanner.skip_space(false)?;
        let (mut row, mut place) = (Vec::new(), Piece { start: self.scanner.cursor, length: 0 });
        while let Some(word) = self.number_word(false)? {
            row.push(self.int_in(word, &Wanted { name: "a cell of the grid", span: rows.map.span }, case)?);
            place = place.through(word);
        }
        Ok((row, place))
    }

    /// A row in any of its forms: a line, one word, or single glyphs spaced out on one line.
    fn glyph_row(&mut self, rows: &Rows, cols: Option<usize>) -> Result<(Vec<i64>, Piece), Stop> {
        if rows.is_by_line {
            let line = self.scanner.rest_of_line()?;
            let text = self.scanner.text(line).replace(['\u{a0}', '\u{3000}'], " ");
            return Ok((
                codes(
                    text.trim_start_matches('\u{feff}').trim_end_matches(|c: char| c.is_whitespace() || c == '\u{1a}'),
                ),
                line,
            ));
        }
        let is_separator = |this: &Self, glyph: i64| {
            [',' as i64, ';' as i64].contains(&glyph)
                && (rows.map.token == Token::Digit
                    || rows.map.is_grid && !this.program.tiles.is_empty() && !this.is_glyph(glyph as u8 as char))
        };
        self.scanner.skip_space(false)?;
        let (mut row, mut place) = (Vec::new(), Piece { start: self.scanner.cursor, length: 0 });
        while cols.is_none_or(|cols| row.len() < cols) {
            let before = self.scanner.cursor;
            let Some(word) = self.scanner.word(false, false)? else { break };
            let mut glyphs = codes(&self.scanner.text(word));
            if glyphs.len() > 1 && glyphs.iter().skip(1).step_by(2).all(|&glyph| is_separator(self, glyph)) {
                glyphs = glyphs.into_iter().step_by(2).collect();
                let warning = Diagnostic::warning(Code::InputAllowance, "commas between values were read as spaces");
                self.warn(
                    "comma",
                    warning.label_if(self.scanner.excerpt(word), "the first").advise("a judge's input has none"),
                )?;
            }
            if glyphs.len() != 1 && !row.is_empty() {
                self.scanner.rewind(before);
                break;
            }
            place = place.through(word);
            row.extend(&glyphs);
            if glyphs.len() != 1 {
                break;
            }
        }
        if cols.is_none() && self.scanner.skip_space(false)? {
            let rest = self.scanner.rest_of_line()?;
            let diagnostic =
                Diagnostic::error(Code::RowLength, format!("the row on line {} has a gap in it", place.start.line))
                    .label_if(self.scanner.excerpt(rest), "apart from the rest");
            return Err(diagnostic.label(rows.map.span, "read here").advise("write a row as one word, or with a space after every glyph; if the space is a glyph, name it in `tiles`").into());
        }
        Ok((row, place))
    }

    fn keep_row(&self, rows: &mut Rows, row: &[i64], cols: usize, place: Piece, case: &Instance) -> Result<(), Stop> {
        if row.len() > cols
            || row.len() < cols && !rows.is_by_line
            || row.contains(&('…' as i64))
                && rows.map.is_grid
                && rows.map.token == Token::Glyph
                && self.is_glyph('.')
                && !self.is_glyph('…')
        {
            return Err(self.wrong_length(rows, row, cols, place, case).into());
        }
        self.budget.reserve(cols)?;
        row.iter().copied().chain(std::iter::repeat(' ' as i64)).take(cols).for_each(|value| rows.data.push(value));
        Ok(())
    }

    #[cold]
    fn wrong_length(&self, rows: &Rows, row: &[i64], cols: usize, place: Piece, case: &Instance) -> Diagnostic {
        let (source, excerpt, line) = (&self.program.source, self.scanner.excerpt(place), place.start.line);
        if row.contains(&('…' as i64)) && rows.map.token != Token::Int {
            let diagnostic =
                Diagnostic::error(Code::UnknownGlyph, format!("the row on line {line} has an ellipsis, `…`, in it"))
                    .label_if(excerpt, "this row");
            return diagnostic.label(rows.map.span, "read here").advise("a web page or an editor has joined several dots into one character, and how many is lost; retype the row");
        }
        let has = format!("the row on line {line} has {}", counted(row.len(), "cell"));
        let (Some(shape), [.., height, width]) = (rows.shape, &rows.map.size[..]) else {
            let diagnostic = Diagnostic::error(Code::RowLength, format!("{has}, and the first has {cols}"))
                .label_if(excerpt, "this row");
            return diagnostic
                .label(rows.map.span, "read here")
                .advise("make the rows equally long; a grid with no size ends at a blank line");
        };
        let (height_name, width_name) = (source.quote(height.span), source.quote(width.span));
        let help = match () {
            _ if rows.places.is_empty() && row.len() == shape.rows as usize => {
                format!("`{height_name}` is {}: are the two sizes swapped? Rows come first", shape.rows)
            }
            _ if !rows.places.is_empty() && self.scanner.text(place).parse::<i64>().is_ok() => {
                format!("this looks like the next case; are there fewer rows than `{height_name}` says?")
            }
            _ => "mend the row or the size; a row is one word, or single glyphs with spaces between them".to_string(),
        };
        let wanted = if width.literal().is_some() {
            format!("where {cols} are needed")
        } else {
            format!("where `{width_name}` is {cols}")
        };
        let diagnostic = Diagnostic::error(Code::RowLength, format!("{has}, {wanted}")).label_if(excerpt, "this row");
        diagnostic.label_if(self.origin_of(width, case), "the width").label(rows.map.span, "read here").advise(help)
    }

    fn take_digits(&self, field: &mut Field, rows: &Rows) -> Result<(), Stop> {
        match (field.first_outside('0' as i64, '9' as i64), &mut field.data) {
            (None, FieldData::Narrow(bytes)) => bytes.iter_mut().for_each(|byte| *byte -= b'0'),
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

    fn find_tiles(&mut self, field: &mut Field, rows: &Rows, case: &Instance) -> Result<(), Stop> {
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
                glyph
                    .and_then(|glyph| {
                        glyph.to_lowercase().chain(glyph.to_uppercase()).find(|&other| self.is_glyph(other))
                    })
                    .map_or(code, |other| other as i64)
            };
            if let Some(first) = (0..shape.size()).find(|&index| mend(field.data.get(index)) != field.data.get(index)) {
                field.data = (0..shape.size()).map(|index| mend(field.data.get(index))).collect();
                sets = check(self, field);
                if sets.is_ok() {
                    self.allow_letter_case(excerpt(self, first))?;
                }
            }
        }
        tiles.iter().zip(sets?).for_each(|(tile, cells)| case.supply(tile.cells, cells.into()));
        Ok(())
    }

    /// Where a cell stands in the input.
    fn locate(&self, rows: &Rows, shape: Shape, index: usize) -> Option<Piece> {
        let (row, col) = (*rows.places.get(index.checked_div(shape.cols as usize)?)?, index % shape.cols as usize);
        let Ok(text) = std::str::from_utf8(self.scanner.bytes(row)) else { return Some(row) };
        let found = if rows.map.token == Token::Int {
            let word = text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty()).nth(col);
            word.map(|word| (word.as_ptr() as usize - text.as_ptr() as usize, word.len()))
        } else {
            text.char_indices()
                .filter(|&(_, c)| (rows.is_by_line || !c.is_whitespace()) && !is_glyph_modifier(c))
                .nth(col)
                .map(|(at, c)| (at, c.len_utf8()))
        };
        Some(found.map_or(row, |(at, length)| row.part(at, length)))
    }
}

fn codes(text: &str) -> Vec<i64> {
    text.chars().filter(|&c| !is_glyph_modifier(c)).map(|c| c as i64).collect()
}

fn past_the_limit(rows: &Rows) -> Stop {
    let diagnostic =
        Diagnostic::error(Code::TooLarge, format!("the grid is past the limit of {} cells", limits::GRID_CELLS));
    diagnostic.label(rows.map.span, "read here").advise("check that this is the right file").into()
}

//! A grid written as nested lists: `[[0,1],[1,0]]`, `["S.#","..G"]` or `[["a","b"]]`.

use super::Reader;
use super::fields::Wanted;
use super::literals::{Labelled, QUOTES};
use super::parts::Bounds;
use super::rows::{Rows, codes};
use super::scanner::Piece;
use crate::budget::Stop;
use crate::diagnostic::words::counted;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Instance;
use crate::ir::{MapRead, Token};
use crate::value::Shape;

fn wanted(map: &MapRead) -> Wanted<'static> {
    Wanted { name: "a cell of the grid", span: map.span }
}

/// How a grid is written with brackets.
#[derive(Clone, Copy)]
pub enum Nesting {
    /// One literal, which has so many axes.
    Axes(usize),
    /// Each row in brackets, and none around them all.
    Rows,
}

impl Reader<'_> {
    /// If the map is written with brackets, moves to its start.
    #[inline]
    pub(super) fn nesting(&mut self, map: &MapRead) -> Result<Option<Nesting>, Stop> {
        if self.scanner.is_plainly_no_literal() {
            return Ok(None);
        }
        let start = self.scanner.cursor;
        let is_labelled = self.skip_label(Labelled::BracketOrQuote(None), &wanted(map))?;
        self.skip_to_value()?;
        let opening = self.opening()?;
        let has_strings = opening.inside.is_some_and(|next| QUOTES.contains(&next));
        let has_rows = opening.count > 1 || opening.count == 1 && has_strings;
        if is_labelled {
            return Ok(Some(Nesting::Axes(if has_rows { map.size.len().max(2) } else { 1 })));
        }
        if !has_rows && opening.count == 1 && map.token == Token::Int && map.size.len() < 3 {
            return Ok(Some(Nesting::Rows));
        }
        if has_rows && opening.first.is_some_and(|sign| self.is_punctuation(sign, map)) {
            // With no tiles a bracket may be a cell, so more must speak for a list.
            let line = self.scanner.peek_whole_line()?;
            let line = self.scanner.text(line);
            if self.knows_cells(map) || has_strings || line.contains(',') || line.trim() == "[" {
                return Ok(Some(Nesting::Axes(map.size.len().max(2))));
            }
        }
        self.scanner.rewind(start);
        Ok(None)
    }

    pub(super) fn nested_rows(&mut self, rows: &mut Rows, nesting: Nesting, case: &Instance) -> Result<Shape, Stop> {
        rows.are_cells_placed = false;
        let first = Piece { start: self.scanner.cursor, length: 1 };
        match nesting {
            Nesting::Axes(axes) => self.nested_axis(rows, axes, case)?,
            Nesting::Rows => self.bracketed_rows(rows, case)?,
        }
        let (count, cells) = (rows.places.len(), rows.data.len());
        match rows.shape {
            Some(shape) if cells == shape.size() => Ok(shape),
            None if cells > 0 => rows.check_size(count, cells / count),
            _ => Err(self.wrong_count(rows, first, format!("the grid has {}", counted(count, "row")))),
        }
    }

    /// As many rows as the size says; with no size, those up to a blank line or to something else.
    fn bracketed_rows(&mut self, rows: &mut Rows, case: &Instance) -> Result<(), Stop> {
        loop {
            self.nested_row(rows, case)?;
            if self.scanner.skip_space(false)? && self.scanner.is_at(b",") {
                self.scanner.take(1);
            }
            let end = self.scanner.cursor;
            self.scanner.skip_space(true)?;
            let wants_more = match rows.shape {
                Some(shape) => rows.data.len() < shape.size(),
                None => self.scanner.cursor.line <= end.line + 1,
            };
            if !wants_more || self.opening()?.count == 0 {
                self.scanner.rewind(end);
                return Ok(());
            }
        }
    }

    /// A row, a list of rows, or a list of layers.
    fn nested_axis(&mut self, rows: &mut Rows, axes: usize, case: &Instance) -> Result<(), Stop> {
        if axes == 1 {
            return self.nested_row(rows, case);
        }
        let wanted = wanted(rows.map);
        let Some(bracket) = self.open()? else { return Err(self.unexpected("a list of rows", &wanted, case)) };
        let mut count = 0;
        while self.has_item(bracket, count == 0, &wanted)? {
            self.nested_axis(rows, axes - 1, case)?;
            count += 1;
        }
        match rows.shape {
            Some(shape) if rows.map.size.len() == 3 && axes == 2 && count != shape.rows => {
                Err(self.wrong_count(rows, bracket.place, format!("this layer has {}", counted(count, "row"))))
            }
            _ => Ok(()),
        }
    }

    fn nested_row(&mut self, rows: &mut Rows, case: &Instance) -> Result<(), Stop> {
        let (wanted, first) = (wanted(rows.map), Piece { start: self.scanner.cursor, length: 1 });
        let mut row = Vec::new();
        if let Some(bracket) = self.open()? {
            while self.has_item(bracket, row.is_empty(), &wanted)? {
                let token = if rows.map.token == Token::Int { Token::Int } else { Token::Glyph };
                row.extend(self.token_part(token, Bounds::BRACKETED, &wanted, case)?.number());
            }
        } else if let Some((text, _)) = self.quoted(&wanted)?.filter(|_| rows.map.token != Token::Int) {
            row = codes(&text);
        } else {
            self.scanner.rewind(first.start);
            return Err(self.unexpected("a row in brackets", &Wanted { name: "a row of the grid", ..wanted }, case));
        }
        let place =
            self.last.filter(|last| last.start.line == first.start.line).map_or(first, |last| first.through(last));
        if self.keep_whole_board(rows, &row, place) {
            return Ok(());
        }
        let known = rows.shape.map(|shape| shape.cols as usize).or(rows.data.len().checked_div(rows.places.len()));
        let cols = known.unwrap_or(row.len());
        rows.check_size(rows.places.len() + 1, cols)?;
        self.keep_row(rows, &row, cols, place, case)?;
        rows.places.push(place);
        Ok(())
    }

    fn wrong_count(&self, rows: &Rows, place: Piece, has: String) -> Stop {
        let message = match rows.shape {
            Some(shape) => format!("{has}, where its size says {}", shape.rows),
            None => "the grid has no cells".to_string(),
        };
        Diagnostic::error(Code::RowLength, message)
            .label_if(self.scanner.excerpt(place), "from here")
            .label(rows.map.span, "read here")
            .advise("mend the rows or the size")
            .into()
    }
}

//! The rows of a grid or a further map.

use super::drawing::visible_width;
use super::fields::Wanted;
use super::scanner::Piece;
use super::sheet::{Sheet, glyph_count};
use super::{Once, Reader, place_name, table};
use crate::budget::Stop;
use crate::diagnostic::words::counted;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Instance;
use crate::ir::{MapRead, Token};
use crate::limits;
use crate::value::{PackedNumbers, Shape, is_glyph_modifier};

const SPACE_AS_A_CELL: &str = "a space is a cell only if `tiles` names it, as in `floor ' '`";

/// A map being read.
pub struct Rows<'m> {
    pub map: &'m MapRead,
    pub data: PackedNumbers,
    /// Where each row was.
    pub places: Vec<Piece>,
    /// Known from the start only if the spec gives a size.
    pub shape: Option<Shape>,
    /// A tile names the space, so a row is a line.
    pub is_by_line: bool,
    pub sheet: Option<Sheet>,
    /// The first row, if the rows look like digits with nothing between them and are read as numbers.
    pub packed: Option<Piece>,
    /// A cell can be found in its row's text by counting.
    pub are_cells_placed: bool,
}

impl Rows<'_> {
    pub fn check_size(&self, rows: usize, cols: usize) -> Result<Shape, Stop> {
        Shape::new(1, rows as i64, cols as i64).ok_or_else(|| {
            let message = format!("the grid is past the limit of {} cells", limits::GRID_CELLS);
            let diagnostic = Diagnostic::error(Code::TooLarge, message).label(self.map.span, "read here");
            diagnostic.advise("check that this is the right file").into()
        })
    }
}

impl<'p> Reader<'p> {
    pub(super) fn sized_rows(&mut self, rows: &mut Rows, shape: Shape, case: &Instance) -> Result<(), Stop> {
        let (count, cols) =
            (if shape.size() == 0 { 0 } else { shape.size() / shape.cols as usize }, shape.cols as usize);
        let wanted = Wanted { name: "a cell of the grid", span: rows.map.span };
        let mut is_plain = !rows.is_by_line && rows.map.token != Token::Int;
        let mut numbers = vec![0; if rows.map.token == Token::Int { cols.min(1 << 16) } else { 0 }];
        while rows.places.len() < count {
            let done = rows.places.len();
            let has_row =
                if rows.is_by_line { self.begin_line(done > 0 || self.last.is_some())? } else { self.begin_row(rows)? };
            if !has_row {
                return Err(self.ended(
                    format!("the input ends after {done} of the {} of {}", counted(count, "row"), place_name(case)),
                    rows.map.span,
                ));
            }
            if numbers.len() == cols
                && let Some(place) = self.scanner.plain_numbers(&mut numbers)
            {
                rows.data.extend(&numbers, shape.size());
                rows.places.push(place);
                self.last = Some(place);
                continue;
            }
            if rows.map.token == Token::Int && self.scanner.indent().is_some() {
                self.vet_line(rows)?;
            }
            if is_plain && let PackedNumbers::Narrow(bytes) = &mut rows.data {
                is_plain = self.scanner.plain_lines(cols, count - done, bytes, &mut rows.places);
                if rows.places.len() > done {
                    self.last = rows.places.last().copied();
                    continue;
                }
            }
            let place = match (rows.map.token, &mut rows.data) {
                (Token::Int, data) => {
                    let start = Piece { start: self.scanner.cursor, length: 1 };
                    if done == 0 && cols > 1 && self.scanner.is_at_line_of_digits(cols) {
                        rows.packed = Some(start.part(0, cols));
                    }
                    for _ in 0..cols {
                        data.push(self.int(&wanted, case)?.0);
                    }
                    self.last
                        .filter(|last| last.start.line == start.start.line)
                        .map_or(start, |last| start.through(last))
                }
                (_, PackedNumbers::Narrow(bytes))
                    if !rows.is_by_line
                        && let Some(word) = self.scanner.plain_word(cols)? =>
                {
                    bytes.extend_from_slice(self.scanner.bytes(word));
                    word
                }
                _ if rows.is_by_line => {
                    let (glyphs, place) = self.drawn_row()?;
                    if self.keep_whole_board(rows, &glyphs, place) {
                        return Ok(());
                    }
                    self.keep_row(rows, &glyphs[..visible_width(&glyphs)], cols, place, case)?;
                    place
                }
                _ => {
                    if self.scanner.indent().is_some() {
                        self.vet_line(rows)?;
                    }
                    let (glyphs, place) = self.glyph_row(rows, Some(cols))?;
                    if self.keep_whole_board(rows, &glyphs, place) {
                        return Ok(());
                    }
                    self.keep_row(rows, &glyphs, cols, place, case)?;
                    place
                }
            };
            rows.places.push(place);
            self.last = Some(place);
        }
        Ok(())
    }

    /// Keeps a first row as all the rows, if it has just as many cells as they have. Returns whether it did.
    pub(super) fn keep_whole_board(&mut self, rows: &mut Rows, cells: &[i64], place: Piece) -> bool {
        let is_whole = |shape: &Shape| cells.len() == shape.size() && cells.len() > shape.cols as usize;
        let Some(shape) = rows.shape.filter(is_whole).filter(|_| rows.places.is_empty()) else { return false };
        // Spaces at its end may pad a short first row just so far.
        if rows.is_by_line && visible_width(cells) <= shape.cols as usize {
            return false;
        }
        cells.iter().for_each(|&cell| rows.data.push(cell));
        rows.places.resize(shape.size() / shape.cols as usize, place);
        (rows.are_cells_placed, self.last) = (false, Some(place));
        true
    }

    /// Whether ignored lines part the grid so far from another: both have a tile that may occur only once.
    pub(super) fn begins_another_grid(&mut self, so_far: impl FnOnce() -> Vec<i64>) -> Result<bool, Stop> {
        const MOST_ROWS: usize = 1 << 10;
        if !self.scanner.sources.follows_a_gap(self.scanner.cursor.line) {
            return Ok(false);
        }
        let so_far = so_far();
        let ahead = codes(&self.scanner.peek_lines(MOST_ROWS, table::is_blank)?.concat());
        let mut singles = self.program.tiles.iter().filter(|tile| tile.at_most_once);
        Ok(singles.any(|tile| [&so_far, &ahead].iter().all(|cells| cells.iter().any(|&cell| tile.has(cell)))))
    }

    /// Moves to the first value of a row. Returns false if there is none.
    #[inline]
    fn begin_row(&mut self, rows: &Rows) -> Result<bool, Stop> {
        let is_touching = self.scanner.is_at_any(b",;") && !self.scanner.is_at_line_start();
        if !self.scanner.skip_space(true)? {
            return Ok(false);
        }
        if self.scanner.is_at_any(b",;\"") && (is_touching || self.knows_cells(rows.map) || self.is_sheet()) {
            self.skip_padding()?;
            return self.scanner.skip_space(true);
        }
        Ok(true)
    }

    /// Moves to the start of a row that is a whole line. Returns false if there is none.
    pub(super) fn begin_line(&mut self, follows_data: bool) -> Result<bool, Stop> {
        let start = self.scanner.cursor;
        if !follows_data && self.scanner.is_at_line_start() || self.scanner.skip_space(false)? {
            self.scanner.rewind(start);
            return Ok(true);
        }
        self.scanner.next_line()
    }

    /// Rows up to a blank line or the end.
    pub(super) fn unsized_rows(&mut self, rows: &mut Rows, case: &Instance, is_last: bool) -> Result<Shape, Stop> {
        let start = self.scanner.cursor;
        if !self.begin_row(rows)? {
            return Err(self.ended(format!("the input ends before the grid of {}", place_name(case)), rows.map.span));
        }
        if rows.is_by_line {
            self.scanner.rewind(start);
            let cols = self.drawn_rows(rows, case, is_last)?;
            return rows.check_size(rows.places.len(), cols);
        }
        rows.sheet = self.survey(rows.map)?;
        let mut known_cols = None;
        let mut is_double_spaced = false;
        loop {
            let (cols, place) = self.unsized_row(rows, known_cols, case)?;
            known_cols = Some(cols);
            let shape = rows.check_size(rows.places.len() + 1, cols)?;
            rows.places.push(place);
            self.last = Some(place);
            if self.enter_next_row(rows)? {
                let cells = || (0..rows.data.len()).map(|index| rows.data.get(index)).collect();
                if rows.map.is_grid && rows.map.token == Token::Glyph && self.begins_another_grid(cells)? {
                    return Ok(shape);
                }
                if is_double_spaced {
                    self.doubt_blank_line(rows, rows.places[0]);
                }
                continue;
            }
            // A grid that was pasted with a blank line after every row has one reading, if nothing can follow it.
            let may_go_on = is_last && !self.is_typed && (rows.places.len() == 1 || is_double_spaced);
            if !may_go_on || !self.enter_next_row(rows)? {
                return Ok(shape);
            }
            is_double_spaced = true;
        }
    }

    /// For a grid in which a blank line follows the first row, and not every row.
    pub(super) fn doubt_blank_line(&mut self, rows: &Rows, first_row: Piece) {
        let message = format!(
            "the blank line {} was skipped, and the lines around it are one grid",
            self.scanner.sources.locate(first_row.start.line + 1).line
        );
        let advice = Diagnostic::advice(Code::SkippedBlankLine, message)
            .label_if(self.scanner.excerpt(first_row), "this is its first row")
            .label(rows.map.span, "read here")
            .advise("if the blank line is a row, fill it in; if this line is no row, `read` it before the grid");
        self.say_once(Once::BlankLine, advice);
    }

    /// Reads and keeps a row, and returns the grid's width. `cols` is that width, unless this row is the first.
    fn unsized_row(&mut self, rows: &mut Rows, cols: Option<usize>, case: &Instance) -> Result<(usize, Piece), Stop> {
        if let Some(cols) = cols
            && let Some(place) = self.plain_row(rows, cols)?
        {
            return Ok((cols, place));
        }
        self.vet_line(rows)?;
        let is_numbers = rows.map.token == Token::Int;
        let (row, place) = if is_numbers { self.number_row(rows, case)? } else { self.glyph_row(rows, None)? };
        let cols = cols.unwrap_or(row.len());
        self.keep_row(rows, &row, cols, place, case)?;
        if is_numbers && cols == 1 {
            self.note_if_packed(rows, place);
        }
        Ok((cols, place))
    }

    /// Keeps the usual row of glyphs, one word of ASCII on a line of its own, as a block.
    fn plain_row(&mut self, rows: &mut Rows, cols: usize) -> Result<Option<Piece>, Stop> {
        let PackedNumbers::Narrow(bytes) = &mut rows.data else { return Ok(None) };
        if rows.map.token == Token::Int || rows.sheet.is_some() {
            return Ok(None);
        }
        let Some(word) = self.scanner.plain_word(cols)? else { return Ok(None) };
        if !self.scanner.is_at_any(b"\r\n") {
            self.scanner.rewind(word.start);
            return Ok(None);
        }
        self.budget.reserve(cols)?;
        bytes.extend_from_slice(self.scanner.bytes(word));
        Ok(Some(word))
    }

    /// Moves to the next line, and returns whether it holds a row. A line of empty cells counts as blank.
    fn enter_next_row(&mut self, rows: &Rows) -> Result<bool, Stop> {
        if self.scanner.skip_space(false)? || !self.scanner.next_line()? || !self.scanner.skip_space(false)? {
            return Ok(false);
        }
        if rows.sheet.is_some() && self.is_sheet() {
            let line = self.scanner.peek_whole_line()?;
            if table::is_padding(&self.scanner.text(line)) {
                return self.scanner.rest_of_line().map(|_| false);
            }
        }
        Ok(!self.scanner.is_at(b"```") || self.is_glyph('`'))
    }

    /// Keeps `rows.packed` while every row of a one-column grid has the same number of digits.
    fn note_if_packed(&self, rows: &mut Rows, row: Piece) {
        let is_digits = row.length > 1 && self.scanner.bytes(row).iter().all(u8::is_ascii_digit);
        if is_digits && rows.places.is_empty() {
            rows.packed = Some(row);
        } else if !is_digits || rows.packed.is_some_and(|first| first.length != row.length) {
            rows.packed = None;
        }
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

    /// A row as one word, or as single glyphs spaced out on one line.
    fn glyph_row(&mut self, rows: &Rows, cols: Option<usize>) -> Result<(Vec<i64>, Piece), Stop> {
        self.scanner.skip_space(false)?;
        let (mut row, mut place) = (Vec::new(), Piece { start: self.scanner.cursor, length: 0 });
        while cols.is_none_or(|cols| row.len() < cols) {
            let before = self.scanner.cursor;
            let Some(word) = self.scanner.word(false, false)? else { break };
            let cells = self.cells_of(word, rows)?;
            let text = self.scanner.text(word);
            let is_spaced = match &cells {
                Some(cells) => cells.len() <= 1 || table::words(&text).count() > 1,
                None => glyph_count(&text) == 1,
            };
            if !is_spaced && !row.is_empty() {
                self.scanner.rewind(before);
                break;
            }
            place = place.through(word);
            match cells {
                Some(cells) => row.extend(cells.into_iter().map(|glyph| glyph as i64)),
                None => row.extend(codes(&text)),
            }
            if !is_spaced {
                break;
            }
        }
        if self.scanner.bytes(place).contains(&b' ')
            && !self.knows_cells(rows.map)
            && !self.is_punctuation(' ', rows.map)
        {
            self.doubt_skipped_spaces(rows, place);
        }
        if cols.is_none() && self.scanner.skip_space(false)? {
            let rest = self.scanner.rest_of_line()?;
            let diagnostic = Diagnostic::error(
                Code::RowLength,
                format!("the row on line {} has a gap in it", self.scanner.line_of(place)),
            )
            .label_if(self.scanner.excerpt(rest), "apart from the rest");
            return Err(diagnostic.label(rows.map.span, "read here").advise("write a row as one word, or with a space after every glyph; if the space is a glyph, name it in `tiles`").into());
        }
        Ok((row, place))
    }

    fn doubt_skipped_spaces(&mut self, rows: &Rows, place: Piece) {
        let advice =
            Diagnostic::advice(Code::StraySpaces, "the spaces in a row were skipped, though the spec speaks of `' '`")
                .label_if(self.scanner.excerpt(place), "this row")
                .label(rows.map.span, "read here")
                .advise(SPACE_AS_A_CELL);
        self.say_once(Once::StraySpaces, advice);
    }

    /// The glyphs of a word that has separators, quotes or brackets among them; `None` if it is all glyphs.
    fn cells_of(&mut self, word: Piece, rows: &Rows) -> Result<Option<Vec<char>>, Stop> {
        let text = self.scanner.text(word);
        let is_lone_sign =
            glyph_count(&text) == 1 && !rows.sheet.as_ref().is_some_and(|sheet| text.contains(sheet.separator));
        let may_separate = text.contains(table::SEPARATORS) && self.knows_cells(rows.map);
        if !text.contains(table::is_table_sign) || is_lone_sign && !may_separate {
            return Ok(None);
        }
        // With no tiles, only the size or the other rows can show that a sign is no cell.
        let is_certain = self.knows_cells(rows.map);
        let misses_the_size = rows.shape.is_some_and(|shape| glyph_count(&text) != shape.cols as usize);
        if !is_certain && !misses_the_size && rows.sheet.is_none() {
            return Ok(None);
        }
        match self.punctuated_glyphs(&text, rows.map) {
            Some(cells) => self.allow_punctuation(word).map(|()| Some(cells)),
            None if rows.sheet.as_ref().is_some_and(|sheet| text.contains(sheet.separator)) => {
                let wanted = Wanted { name: "a row of the grid", span: rows.map.span };
                let help =
                    "write one row on each line, with one glyph between separators; a grid of numbers is read `of int`";
                Err(self.mismatch("single glyphs", word, &wanted, help).into())
            }
            None => Ok(None),
        }
    }

    pub(super) fn keep_row(
        &self,
        rows: &mut Rows,
        row: &[i64],
        cols: usize,
        place: Piece,
        case: &Instance,
    ) -> Result<(), Stop> {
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
        let (source, excerpt, line) = (&self.program.source, self.scanner.excerpt(place), self.scanner.line_of(place));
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
            let has_spaces = rows.map.token == Token::Glyph
                && !rows.is_by_line
                && self.scanner.bytes(place).windows(2).any(|pair| pair == b"  ");
            let help = if has_spaces {
                SPACE_AS_A_CELL
            } else {
                "make the rows equally long; a grid with no size ends at a blank line"
            };
            return diagnostic.label(rows.map.span, "read here").advise(help);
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
}

pub fn codes(text: &str) -> Vec<i64> {
    text.chars().filter(|&c| !is_glyph_modifier(c)).map(|c| c as i64).collect()
}

//! A grid with no size in which the space is a glyph, so that white space is data.

use super::rows::{Rows, codes};
use super::scanner::Piece;
use super::{Once, Reader, table};
use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Instance;

/// A line's glyphs. Spaces at its end count, unless a tab among them shows them to be padding.
pub fn drawn_line(text: &str) -> Vec<i64> {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace(['\u{a0}', '\u{3000}'], " ");
    let visible = text.trim_end_matches(table::is_space);
    let is_floor_to_the_end = text[visible.len()..].bytes().all(|byte| byte == b' ');
    codes(if is_floor_to_the_end { &text } else { visible })
}

/// The length of a row without the spaces at its end.
pub fn visible_width(row: &[i64]) -> usize {
    row.iter().rposition(|&glyph| glyph != ' ' as i64).map_or(0, |last| last + 1)
}

/// Whether a row is a wall from end to end, as the first and last of a level are.
fn is_solid(row: &[i64]) -> bool {
    let indent = row.iter().take_while(|&&glyph| glyph == ' ' as i64).count();
    let glyphs = row.get(indent..visible_width(row)).unwrap_or_default();
    glyphs.len() > 2 && glyphs.iter().all(|&glyph| glyph == glyphs[0])
}

type Line = (Vec<i64>, Piece);

impl Reader<'_> {
    /// Reads the rows, and returns the grid's width. `is_last`: nothing in the input can follow this grid.
    pub(super) fn drawn_rows(&mut self, rows: &mut Rows, case: &Instance, is_last: bool) -> Result<usize, Stop> {
        let mut lines = self.first_drawn_lines(is_last)?;
        let mut width = lines.iter().map(|(row, _)| visible_width(row)).max().unwrap_or(0);
        let mut is_double_spaced = false;
        while self.scanner.next_line()? {
            if self.begins_another_grid(|| lines.iter().flat_map(|(row, _)| row).copied().collect())? {
                break;
            }
            let start = self.scanner.cursor;
            let (mut row, mut place) = self.drawn_row()?;
            // A line of spaces is a row if it spans the grid, unless it may stand between two walled levels.
            let is_walled = lines.last().is_some_and(|(above, _)| is_solid(above));
            let is_floor = row.len() >= width.max(1) && (is_last || !is_walled);
            if visible_width(&row) == 0 && !is_floor {
                if !row.is_empty() && !is_walled {
                    self.doubt_spaces(rows, place, "a line of spaces that is shorter than the rows counts as blank");
                }
                // A level's top wall is no grid by itself, so the blank line after it cannot end one.
                let is_top_wall = is_walled && self.lacks_a_tile(&lines[0].0);
                let may_go_on = !self.is_typed && (lines.len() == 1 && (is_last || is_top_wall) || is_double_spaced);
                if !may_go_on || !self.scanner.next_line()? {
                    break;
                }
                (row, place) = self.drawn_row()?;
                if visible_width(&row) == 0 {
                    break;
                }
                is_double_spaced = true;
            } else if is_double_spaced && !self.scanner.text(place).trim_start().starts_with("```") {
                self.doubt_blank_line(rows, lines[0].1);
            }
            if self.scanner.text(place).trim_start().starts_with("```") && !self.is_glyph('`') {
                self.scanner.rewind(start);
                break;
            }
            width = width.max(visible_width(&row));
            rows.check_size(lines.len() + 1, width.max(row.len()))?;
            lines.push((row, place));
        }
        let cols = lines.iter().map(|(row, _)| row.len()).max().unwrap_or(0);
        rows.check_size(lines.len(), cols)?;
        let is_open = !lines.first().is_some_and(|(top, _)| is_solid(top));
        if is_open
            && cols > width
            && lines.iter().any(|(row, _)| row.len() < cols)
            && let Some((_, place)) = lines.iter().find(|(row, _)| row.len() == cols)
        {
            self.doubt_spaces(rows, *place, "spaces at the end of a line make the grid wider than its other lines");
        }
        for (row, place) in lines {
            self.keep_row(rows, &row, cols, place, case)?;
            rows.places.push(place);
            self.last = Some(place);
        }
        Ok(cols)
    }

    fn lacks_a_tile(&self, row: &[i64]) -> bool {
        self.program.tiles.iter().any(|tile| tile.at_least_once && !row.iter().any(|&glyph| tile.has(glyph)))
    }

    /// The first line with a visible glyph, and the rows of spaces just above it.
    fn first_drawn_lines(&mut self, is_last: bool) -> Result<Vec<Line>, Stop> {
        let mut lines: Vec<Line> = Vec::new();
        let mut has_line = self.begin_line(false)?;
        while has_line {
            let (row, place) = self.drawn_row()?;
            let width = visible_width(&row);
            if width > 0 {
                let is_floor = |(above, _): &&Line| above.len() >= width && (is_last || !is_solid(&row));
                let floors = lines.iter().rev().take_while(is_floor).count();
                lines.drain(..lines.len() - floors);
                lines.push((row, place));
                break;
            }
            if row.is_empty() {
                lines.clear();
            } else {
                lines.push((row, place));
            }
            has_line = self.scanner.next_line()?;
        }
        Ok(lines)
    }

    pub(super) fn drawn_row(&mut self) -> Result<Line, Stop> {
        let line = self.scanner.rest_of_line()?;
        Ok((drawn_line(&self.scanner.text(line)), line))
    }

    fn doubt_spaces(&mut self, rows: &Rows, place: Piece, message: &str) {
        let advice = Diagnostic::advice(Code::StraySpaces, message)
            .label_if(self.scanner.excerpt(place), "this line")
            .label(rows.map.span, "read here")
            .advise("a tile names the space, so it counts as a cell; make every line as long as the grid is wide");
        self.say_once(Once::StraySpaces, advice);
    }
}

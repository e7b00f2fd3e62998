//! The grid and its tiles.

use super::names::{GlobalKind, Progress};
use super::{Checker, cell_set, const_id, int, literal, op, unknown};
use crate::diagnostic::words::counted;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Grid, Kind, Op, Tile, Type};
use crate::syntax::ast::{self, Decl, ExprKind};
use crate::value::{Field, Map, Scalar, Shape};

#[derive(Default)]
pub struct GridFacts<'a> {
    pub span: Option<Span>,
    pub layered: bool,
    pub wraps: bool,
    /// The sizes of `grid R by C`.
    size: Option<&'a [ast::Expr]>,
    pub values: Option<Expr>,
    cells: Progress,
    /// Where each glyph of an inline grid stands in the spec.
    pub glyph_spans: Vec<Span>,
    row_starts: Vec<usize>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_grid(&mut self) {
        let tiles: Vec<&ast::Tile> = self
            .declarations()
            .flat_map(|(declaration, _)| if let Decl::Tiles(tiles) = declaration { &tiles[..] } else { &[] })
            .collect();
        tiles.iter().for_each(|tile| self.declare_tile(tile));
        let of_numbers =
            tiles.first().is_some_and(|tile| tile.values.iter().all(|(low, _)| matches!(*low.kind, ExprKind::Int(_))));
        self.declare_input();
        for (declaration, span) in self.declarations() {
            match declaration {
                Decl::GridWraps => self.grid.wraps = true,
                Decl::GridBlank(size) if self.claim_grid(span) => {
                    (self.grid.size, self.grid.layered) = (Some(&size[..]), size.len() == 3)
                }
                Decl::GridText(text) if self.claim_grid(Span { end: span.start + 4, ..span }) => {
                    self.grid.values = Some(self.inline_grid(text, of_numbers))
                }
                _ => {}
            }
        }
        if let Some((_, span)) = self
            .declarations()
            .find(|(declaration, _)| matches!(declaration, Decl::GridWraps))
            .or(self.grid.span.map(|span| (&Decl::GridWraps, span)))
        {
            let cells = const_id(&self.cells(span));
            self.program.grid = Some(Grid {
                cells,
                values: self.grid.values.as_ref().map(const_id),
                wraps: self.grid.wraps,
                layered: self.grid.layered,
                drawn_rows: self.grid.row_starts.clone(),
            });
        }
        let held = self
            .grid
            .values
            .as_ref()
            .and_then(|values| if let Type::Map(_, held) = &values.ty { Some((**held).clone()) } else { None });
        let ends = tiles.iter().flat_map(|tile| &tile.values).flat_map(|(low, high)| [low, high]);
        let is_foreign = |end: &&ast::Expr| {
            matches!((&*end.kind, &held), (ExprKind::Int(_), Some(Type::Glyph)) | (ExprKind::Glyph(_), Some(Type::Int)))
        };
        if let Some(end) = ends.into_iter().find(is_foreign) {
            let (message, help) = match held {
                Some(Type::Glyph) => (
                    "this tile is a number, but the grid holds glyphs",
                    "put the glyph in single quotes, or read the grid `of int`",
                ),
                _ => ("this tile is a glyph, but the grid holds numbers", "drop the quotes, or the grid's `of int`"),
            };
            self.report(
                Diagnostic::error(Code::TypeMismatch, message)
                    .label(end.span, "here")
                    .label_if(self.grid.span, "the grid")
                    .advise(help),
            );
        }
    }

    /// Notes where the grid is declared; false if there already is one.
    pub(super) fn claim_grid(&mut self, span: Span) -> bool {
        let Some(first) = self.grid.span else {
            self.grid.span = Some(span);
            return true;
        };
        self.declared_twice(
            "the grid",
            first.min(span),
            first.max(span),
            "a spec has one grid; read any further map under a name of its own: `read heat R by C of int`",
        );
        false
    }

    fn declare_tile(&mut self, tile: &'a ast::Tile) {
        let number = |end: &ast::Expr| match *end.kind {
            ExprKind::Int(number) => number,
            ExprKind::Glyph(glyph) => glyph as i64,
            _ => 0,
        };
        if let Some((low, high)) = tile.values.iter().find(|(low, high)| number(low) > number(high)) {
            let diagnostic = Diagnostic::error(Code::BadLiteral, "this range is empty")
                .label(low.span.to(high.span), "runs backwards");
            self.report(
                diagnostic
                    .advise("the lower end comes first:")
                    .fix(low.span.to(high.span), format!("{}..{}", self.text(high.span), self.text(low.span))),
            );
        }
        let ranges = tile.values.iter().map(|(low, high)| (number(low), number(high))).collect();
        self.declare(&tile.name, GlobalKind::Tile(self.program.tiles.len()), Progress::Waiting);
        self.program.tiles.push(Tile {
            name: tile.name.text.clone(),
            span: tile.span,
            ranges,
            at_least_once: tile.at_least_once,
            at_most_once: tile.at_most_once,
            cells: 0,
        });
    }

    pub(super) fn tile_cells(&mut self, index: usize) -> Expr {
        let (name, span) = (self.program.tiles[index].name.clone(), self.program.tiles[index].span);
        let values = self.grid_values(span);
        let cells = self.define(&name, op(Op::Tile(index), [values], cell_set(), span));
        self.program.tiles[index].cells = const_id(&cells);
        cells
    }

    /// Rows of glyphs, or of numbers if the tiles are numbers. A blank line begins another layer.
    fn inline_grid(&mut self, block: &ast::Expr, of_numbers: bool) -> Expr {
        let ExprKind::Text(text) = &*block.kind else { return unknown(block.span) };
        let source = self.program.source.clone();
        let names_space = !of_numbers && self.program.tiles.iter().any(|tile| tile.has(' ' as i64));
        let (mut layers, mut searched) = (vec![Vec::<Vec<(i64, Span)>>::new()], block.span.start as usize + 3);
        for line in text.lines() {
            if line.trim().is_empty() {
                layers.extend(layers.last().is_some_and(|layer| !layer.is_empty()).then(Vec::new));
                continue;
            }
            let start =
                source.text.get(searched..).and_then(|rest| rest.find(line)).map_or(searched, |at| searched + at);
            searched = start + line.len();
            let place = |piece: &str| {
                let at = start + piece.as_ptr() as usize - line.as_ptr() as usize;
                Span::new(at, at + piece.len())
            };
            let row: Result<Vec<(i64, Span)>, Span> = if of_numbers {
                line.split_whitespace()
                    .map(|word| word.parse().map(|number| (number, place(word))).map_err(|_| place(word)))
                    .collect()
            } else {
                let glyphs = line.trim_end().char_indices().filter(|&(_, glyph)| {
                    (names_space || !glyph.is_whitespace()) && !crate::value::is_glyph_modifier(glyph)
                });
                Ok(glyphs.map(|(at, glyph)| (glyph as i64, place(&line[at..at + glyph.len_utf8()]))).collect())
            };
            match row {
                Ok(row) => layers.last_mut().into_iter().for_each(|layer| layer.push(row.clone())),
                Err(word) => {
                    return self.bad_grid(
                        "the tiles are numbers, and this is not one",
                        word,
                        "write numbers with spaces between them, or put the tiles' glyphs in single quotes",
                    );
                }
            }
        }
        layers.retain(|layer| !layer.is_empty());
        let Some(first) = layers.first() else {
            return self.bad_grid("the grid is empty", block.span, "draw its rows between the two `\"\"\"`");
        };
        let (rows, cols) = (
            first.len(),
            if names_space { layers.iter().flatten().map(Vec::len).max().unwrap_or(0) } else { first[0].len() },
        );
        let extent = |row: &Vec<(i64, Span)>| row.iter().map(|glyph| glyph.1).reduce(Span::to).unwrap_or(block.span);
        if let Some(row) = layers.iter().flatten().find(|row| row.len() != cols && !names_space) {
            return self.bad_grid(
                &format!("this row has {}, and the first has {cols}", counted(row.len(), "cell")),
                extent(row),
                "make every row the same length",
            );
        }
        if let Some(layer) = layers.iter().find(|layer| layer.len() != rows) {
            let message = format!("this layer has {}, and the first has {rows}", counted(layer.len(), "row"));
            return self.bad_grid(
                &message,
                extent(&layer[0]),
                "a blank line begins another layer; remove it, or make the layers the same height",
            );
        }
        let Some(shape) = Shape::new(layers.len() as i64, rows as i64, cols as i64) else {
            return self.bad_grid("the grid is past the limit on cells", block.span, "make it smaller");
        };
        let padded = layers
            .iter()
            .flatten()
            .flat_map(|row| row.iter().copied().chain(std::iter::repeat((' ' as i64, extent(row)))).take(cols));
        let (data, spans): (Vec<i64>, Vec<Span>) = padded.unzip();
        self.grid.row_starts = layers.iter().flatten().map(|row| extent(row).start as usize).collect();
        (self.grid.layered, self.grid.glyph_spans) = (layers.len() > 1, spans);
        let (kind, held) = if of_numbers { (Scalar::Int, Type::Int) } else { (Scalar::Glyph, Type::Glyph) };
        let field = Field { shape, kind, data: data.into_iter().collect() };
        if let Some(fault) = crate::ir::check_tiles(&self.program.tiles, &field, "the grid", &|index| {
            Some(self.grid.glyph_spans[index].into())
        })
        .err()
        .filter(|_| self.doubtful.is_empty())
        {
            self.report(fault);
        }
        self.define("grid", literal(Map::Field(field).into(), Type::map(Type::Cell, held), block.span))
    }

    fn bad_grid(&mut self, message: &str, span: Span, help: &str) -> Expr {
        self.fail(Diagnostic::error(Code::BadGrid, message).label(span, "here").advise(help))
    }

    pub(super) fn grid_values(&mut self, span: Span) -> Expr {
        match (&self.grid.values, self.grid.size) {
            (Some(values), _) => Expr { span, ..values.clone() },
            (None, Some(_)) => self.missing(
                "this grid has a size but no glyphs",
                span,
                "draw it with `grid \"\"\"…\"\"\"`, or read it with `read grid R by C`",
                &["grid"],
            ),
            (None, None) => self.no_grid(span),
        }
    }

    fn no_grid(&mut self, span: Span) -> Expr {
        self.missing(
            "this needs a grid, and the spec has none",
            span,
            "add `input { read grid }`, `grid 8 by 8`, or the rows themselves in `grid \"\"\"…\"\"\"`",
            &["grid"],
        )
    }

    /// Reports a missing declaration once, unless text that did not parse has one of `words`.
    pub(super) fn missing(&mut self, message: &str, span: Span, help: &str, words: &[&str]) -> Expr {
        let may_be_there = |word: &&str| {
            self.doubtful.iter().any(|seen| seen == word || crate::diagnostic::words::closest(seen, [*word]).is_some())
        };
        if words.iter().any(may_be_there) || self.diagnostics.iter().any(|seen| seen.message() == message) {
            return unknown(span);
        }
        self.fail(Diagnostic::error(Code::MissingDeclaration, message).label(span, "needed here").advise(help))
    }

    pub(super) fn cells(&mut self, span: Span) -> Expr {
        let Some(declared_at) = self.grid.span else { return self.no_grid(span) };
        let cells = match std::mem::replace(&mut self.grid.cells, Progress::Checking) {
            Progress::Done(cells) => cells,
            Progress::Checking => return self.circular("the size of the grid", span, declared_at),
            Progress::Waiting => {
                let value = self.at_top_level(|this| match (this.grid.values.clone(), this.grid.size) {
                    (Some(values), _) => op(Op::Keys, [values], cell_set(), declared_at),
                    (None, size) => {
                        let sides = size.unwrap_or_default().iter().map(|side| this.typed(side, &Type::Int));
                        let sides: Vec<Expr> =
                            (size.map_or(0, <[_]>::len)..3).map(|_| int(1, declared_at)).chain(sides).collect();
                        this.before_search(op(Op::Blank, sides, cell_set(), declared_at), "the size of the grid")
                    }
                });
                self.define("cells", value)
            }
        };
        self.grid.cells = Progress::Done(cells.clone());
        Expr { span, ..cells }
    }

    pub(super) fn pos(&mut self, span: Span) -> Expr {
        if !self.declarations().any(|(declaration, _)| matches!(declaration, Decl::Start(_))) {
            self.missing(
                "this needs a walker, and the spec has no `start`",
                span,
                "say where the walker begins, as in `start at you` or `start at (0, 0)`",
                &["start"],
            );
        }
        Expr::new(Kind::Pos, Type::Cell, span)
    }
}

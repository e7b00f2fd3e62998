//! Tiles, and the check that a grid keeps to them.

use super::ConstId;
use crate::diagnostic::words::{clip, counted};
use crate::diagnostic::{Code, Diagnostic, Place, Span};
use crate::simd::count_ones;
use crate::value::{CellSet, Field, Scalar, Value};

#[derive(Debug)]
pub struct Tile {
    pub name: String,
    pub span: Span,
    /// Of glyph codes or of numbers, both ends included.
    pub ranges: Vec<(i64, i64)>,
    pub at_least_once: bool,
    pub at_most_once: bool,
    pub cells: ConstId,
}

impl Tile {
    pub fn has(&self, value: i64) -> bool {
        self.ranges.iter().any(|&(low, high)| (low..=high).contains(&value))
    }

    /// Whether it may occur on just the cells with these bits.
    #[inline]
    pub fn allows(&self, cells: &[u64]) -> bool {
        if !self.at_least_once && !self.at_most_once {
            return true;
        }
        match count_ones(cells) {
            0 => !self.at_least_once,
            count => count == 1 || !self.at_most_once,
        }
    }

    /// Its glyphs or numbers, for a message.
    pub fn values(&self, kind: Scalar) -> String {
        let range = |&(low, high): &(i64, i64)| {
            if low == high { drawn(kind, low) } else { format!("{} to {}", drawn(kind, low), drawn(kind, high)) }
        };
        self.ranges.iter().map(range).collect::<Vec<_>>().join(" or ")
    }
}

fn drawn(kind: Scalar, value: i64) -> String {
    match kind.value(value) {
        Value::Glyph(glyph) if glyph.is_control() || glyph.is_whitespace() && glyph != ' ' => format!("U+{value:04X}"),
        Value::Glyph(glyph) => format!("`{glyph}`"),
        _ => format!("`{value}`"),
    }
}

/// The cells of each tile, if the grid keeps to the tiles. `locate` finds a cell in the text that it came from.
pub fn check_tiles(
    tiles: &[Tile],
    field: &Field,
    grid: &str,
    locate: &dyn Fn(usize) -> Option<Place>,
) -> Result<Vec<CellSet>, Diagnostic> {
    let sets: Vec<CellSet> = tiles.iter().map(|tile| field.cells_in(&tile.ranges)).collect();
    let (Some(first), Some(last)) = (tiles.first(), tiles.last()) else { return Ok(sets) };
    let strays = sets.iter().fold(CellSet::full(field.shape), CellSet::without);
    if let Some(index) = strays.first_in(&strays) {
        let known: Vec<String> =
            tiles.iter().map(|tile| format!("{} ({})", tile.values(field.kind), tile.name)).collect();
        let at = field.shape.cell(index).show(field.shape.layers > 1);
        return Err(Diagnostic::error(
            Code::UnknownGlyph,
            format!("{} at {at} in {grid} belongs to no tile", drawn(field.kind, field.data.get(index))),
        )
        .label_if(
            locate(index),
            if field.kind == Scalar::Glyph { "not a glyph of this spec" } else { "not a number of this spec" },
        )
        .label(first.span.to(last.span), "the tiles")
        .advise(format!("use one of {}; or add it to `tiles`", clip(&known.join(", "), 400))));
    }
    for (tile, cells) in tiles.iter().zip(&sets).filter(|(tile, _)| tile.at_least_once || tile.at_most_once) {
        let count = cells.len();
        if count == 1 {
            continue;
        }
        let found: Vec<usize> = cells.indices().take(2).collect();
        let often = match (tile.at_least_once, tile.at_most_once) {
            (true, true) => "once",
            (true, false) => "at least once",
            _ => "at most once",
        };
        let fault = |has: String| {
            Diagnostic::error(
                Code::TileCount,
                format!("{grid} has {has} {}, and `{}` must occur {often}", tile.values(field.kind), tile.name),
            )
        };
        let help = "mend the grid, or change the count in `tiles`";
        match found[..] {
            [] if tile.at_least_once => {
                return Err(fault("no".into())
                    .label_if(locate(0), "the grid begins here")
                    .label(tile.span, "declared here")
                    .advise(help));
            }
            [one, another] if tile.at_most_once => {
                let fault = fault(format!("{} with", counted(count, "cell")))
                    .label_if(locate(another), "another")
                    .label_if(locate(one), "one");
                return Err(fault.label(tile.span, "declared here").advise(help));
            }
            _ => {}
        }
    }
    Ok(sets)
}

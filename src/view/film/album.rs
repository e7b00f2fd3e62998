//! The looks that the maze takes, each kept once however often it comes again.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;

use crate::budget::Stop;
use crate::eval::State;
use crate::value::{Cell, CellSet};
use crate::view::scenery::{Moment, Scenery};

/// Past either of these an album takes no new looks, and the viewer says so.
const MOST_WORK: usize = 6_000_000;
const MOST_BYTES: usize = 3_000_000;

/// Gives each distinct item a number.
pub type Numbered<T> = IndexSet<T, FxBuildHasher>;

/// A set of cells: six to a character, from `?` up, the first in the lowest bit.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Plane(String);

impl Plane {
    pub fn of(cells: &CellSet) -> Self {
        let mut digits = Vec::new();
        for index in cells.indices() {
            digits.resize(index / 6 + 1, 0);
            digits[index / 6] |= 1 << (index % 6);
        }
        Plane(digits.into_iter().map(|digit: u8| char::from(b'?' + digit)).collect())
    }
}

#[derive(Serialize)]
pub struct Album {
    planes: Vec<Plane>,
    pieces: Vec<Piece>,
    looks: Vec<Look>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
struct Piece {
    owner: usize,
    kind: usize,
    label: String,
    cells: Vec<usize>,
    is_one_body: bool,
}

/// Planes and pieces are named by their places in the album.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct Look {
    /// Without the walls.
    closed: usize,
    deadly: usize,
    spent: Vec<usize>,
    pieces: Vec<usize>,
    /// Rows and columns.
    headings: Vec<[i32; 2]>,
}

pub struct AlbumMaker<'a, 'p> {
    scenery: &'a Scenery<'p>,
    has_a_grid: bool,
    planes: Numbered<Plane>,
    pieces: Numbered<Piece>,
    looks: Numbered<Look>,
    by_essence: FxHashMap<State, usize>,
    work_before: usize,
    bytes: usize,
}

impl<'a, 'p> AlbumMaker<'a, 'p> {
    pub fn new(scenery: &'a Scenery<'p>, has_a_grid: bool) -> Self {
        let (planes, pieces, looks, by_essence) = Default::default();
        AlbumMaker { scenery, has_a_grid, planes, pieces, looks, by_essence, work_before: scenery.work(), bytes: 0 }
    }

    /// `None` if there is no grid, or no room for another look.
    pub fn look(&mut self, state: &State) -> Result<Option<usize>, Stop> {
        let essence = self.scenery.essence(state);
        if let Some(&known) = self.by_essence.get(&essence) {
            return Ok(Some(known));
        }
        if !self.has_a_grid || self.bytes > MOST_BYTES || self.scenery.work() - self.work_before > MOST_WORK {
            return Ok(None);
        }
        let look = self.add(self.scenery.moment(state)?);
        self.by_essence.insert(essence, look);
        Ok(Some(look))
    }

    pub fn add(&mut self, moment: Moment) -> usize {
        const BYTES_PER_NUMBER: usize = 5;
        const BYTES_PER_OBJECT: usize = 60;
        let shape = self.scenery.shape;
        let indices = |cells: &[Cell]| cells.iter().map(|&cell| shape.delta(cell) as usize).collect::<Vec<_>>();
        let mut count = |(number, is_new): (usize, bool), bytes: usize| {
            self.bytes += if is_new { bytes } else { 0 };
            number
        };
        let [closed, deadly] = [moment.closed.without(&self.scenery.walls), moment.deadly]
            .map(|cells| count(self.planes.insert_full(Plane::of(&cells)), shape.size() / 6));
        let mut pieces = Vec::new();
        for piece in moment.pieces {
            let bytes = BYTES_PER_OBJECT + BYTES_PER_NUMBER * piece.cells.len();
            let (cells, kind) = (indices(&piece.cells), piece.kind());
            let piece = Piece { owner: piece.owner, kind, label: piece.label, cells, is_one_body: piece.is_one_body };
            pieces.push(count(self.pieces.insert_full(piece), bytes));
        }
        let bytes = BYTES_PER_OBJECT + BYTES_PER_NUMBER * (pieces.len() + moment.spent.len());
        let headings = moment.headings.iter().map(|way| [way.row, way.col]).collect();
        count(self.looks.insert_full(Look { closed, deadly, spent: indices(&moment.spent), pieces, headings }), bytes)
    }

    pub fn finish(self) -> Album {
        Album {
            planes: self.planes.into_iter().collect(),
            pieces: self.pieces.into_iter().collect(),
            looks: self.looks.into_iter().collect(),
        }
    }
}

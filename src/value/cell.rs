//! Cells, and the geometry of a grid.

/// A cell of the grid, or an offset between two cells. Cells are ordered as they are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Cell {
    /// From 0; always 0 on a flat grid.
    pub layer: i32,
    /// From 0 at the top.
    pub row: i32,
    /// From 0 at the left.
    pub col: i32,
}

impl Cell {
    pub(crate) const fn flat(row: i32, col: i32) -> Cell {
        Cell { layer: 0, row, col }
    }

    #[inline]
    pub(crate) fn from_axes([layer, row, col]: [i32; 3]) -> Cell {
        Cell { layer, row, col }
    }

    #[inline]
    pub(crate) fn axes(self) -> [i32; 3] {
        [self.layer, self.row, self.col]
    }

    /// Combines two cells axis by axis; `None` on overflow.
    #[inline]
    pub(crate) fn zip(self, other: Cell, combine: impl Fn(i32, i32) -> Option<i32>) -> Option<Cell> {
        Some(Cell {
            layer: combine(self.layer, other.layer)?,
            row: combine(self.row, other.row)?,
            col: combine(self.col, other.col)?,
        })
    }

    #[inline]
    pub(crate) fn plus(self, other: Cell) -> Option<Cell> {
        self.zip(other, i32::checked_add)
    }

    #[inline]
    pub(crate) fn minus(self, other: Cell) -> Option<Cell> {
        self.zip(other, i32::checked_sub)
    }

    #[inline]
    pub(crate) fn manhattan(self, other: Cell) -> i64 {
        [self.layer.abs_diff(other.layer), self.row.abs_diff(other.row), self.col.abs_diff(other.col)]
            .map(i64::from)
            .iter()
            .sum()
    }

    /// Whether, taken as an offset, it leads to a neighbour.
    pub(crate) fn is_a_direction(self) -> bool {
        self.axes().map(i32::unsigned_abs).into_iter().max() == Some(1)
    }

    pub(crate) fn show(self, layered: bool) -> String {
        let Cell { layer, row, col } = self;
        if layered { format!("({layer}, {row}, {col})") } else { format!("({row}, {col})") }
    }
}

/// The size of a grid. Its cells are numbered in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub layers: i32,
    pub rows: i32,
    pub cols: i32,
}

impl Shape {
    /// A number that grows with a cell's distance from the middle of the grid.
    pub fn remoteness(self, cell: Cell) -> i64 {
        let from_middle = |(place, side): (i32, i32)| (2 * i64::from(place) + 1 - i64::from(side)).pow(2);
        cell.axes().into_iter().zip(self.sides()).map(from_middle).sum()
    }

    /// `None` if a side is negative or the grid is past the limit.
    pub fn new(layers: i64, rows: i64, cols: i64) -> Option<Shape> {
        let most = crate::limits::GRID_CELLS as i64;
        let sides_fit = [layers, rows, cols].iter().all(|side| (0..=most).contains(side));
        let fits = sides_fit && (layers.max(1) * rows.max(1)).checked_mul(cols.max(1))? <= most;
        fits.then_some(Shape { layers: layers as i32, rows: rows as i32, cols: cols as i32 })
    }

    #[inline]
    /// The offset from one cell of the grid to another. On a torus it is the shorter way round.
    pub fn offset(self, from: Cell, to: Cell, wraps: bool) -> Cell {
        let along = |distance: i32, side: i32| match wraps && 2 * distance.abs() > side {
            true => distance - distance.signum() * side,
            false => distance,
        };
        Cell::from_axes([
            to.layer - from.layer,
            along(to.row - from.row, self.rows),
            along(to.col - from.col, self.cols),
        ])
    }

    pub fn sides(self) -> [i32; 3] {
        [self.layers, self.rows, self.cols]
    }

    #[inline]
    pub fn size(self) -> usize {
        self.layers as usize * self.rows as usize * self.cols as usize
    }

    #[inline]
    pub fn index(self, cell: Cell) -> Option<usize> {
        let inside = (cell.layer as u32) < self.layers as u32
            && (cell.row as u32) < self.rows as u32
            && (cell.col as u32) < self.cols as u32;
        inside.then(|| self.delta(cell) as usize)
    }

    /// How far an offset moves a cell's number.
    #[inline]
    pub fn delta(self, offset: Cell) -> isize {
        (offset.layer as isize * self.rows as isize + offset.row as isize) * self.cols as isize + offset.col as isize
    }

    #[inline]
    pub fn cell(self, index: usize) -> Cell {
        let (line, col) = (index as i32 / self.cols, index as i32 % self.cols);
        if self.layers == 1 {
            Cell::flat(line, col)
        } else {
            Cell { layer: line / self.rows, row: line % self.rows, col }
        }
    }

    pub fn area(self) -> Area {
        Area { corner: [0; 3], sides: self.sides() }
    }

    /// Where `cell` is on the grid: itself, or its image if the grid wraps.
    #[inline]
    pub fn place(self, cell: Cell, wraps: bool) -> Option<Cell> {
        match self.index(cell) {
            Some(_) => Some(cell),
            None => (wraps && self.size() > 0).then(|| self.area().wrap(cell)),
        }
    }

    /// Where `offset` leads from `cell`, if onto the grid. Round a torus the sum may pass 32 bits.
    #[inline]
    pub fn step(self, cell: Cell, offset: Cell, wraps: bool) -> Option<Cell> {
        match cell.plus(offset) {
            Some(target) => self.place(target, wraps),
            None => (wraps && self.size() > 0).then(|| self.area().drifted(cell, offset, 1)),
        }
    }
}

/// A box of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub corner: [i32; 3],
    pub sides: [i32; 3],
}

impl Area {
    pub fn is_empty(self) -> bool {
        self.sides.iter().any(|&side| side <= 0)
    }

    pub fn contains(self, cell: Cell) -> bool {
        (0..3).all(|axis| (self.corner[axis]..self.corner[axis] + self.sides[axis]).contains(&cell.axes()[axis]))
    }

    /// The cell of this area that `cell` wraps to. The area must not be empty.
    pub fn wrap(self, cell: Cell) -> Cell {
        self.drifted(cell, Cell::default(), 1)
    }

    /// Where `cell + offset * sign` wraps to.
    pub fn drifted(self, cell: Cell, offset: Cell, sign: i64) -> Cell {
        Cell::from_axes(std::array::from_fn(|axis| {
            let moved =
                i64::from(cell.axes()[axis]) + sign * i64::from(offset.axes()[axis]) - i64::from(self.corner[axis]);
            self.corner[axis] + moved.rem_euclid(self.sides[axis].into()) as i32
        }))
    }

    /// Splits a move by `offset` inside this area into plain shifts, each with the box that it lands in.
    pub fn pieces(self, offset: Cell, wraps: bool) -> Vec<(Cell, Area)> {
        let mut pieces = if self.is_empty() { vec![] } else { vec![([0; 3], self)] };
        for (axis, by) in offset.axes().into_iter().enumerate().filter(|&(_, by)| by != 0 && !self.is_empty()) {
            let side = self.sides[axis];
            let ways = if wraps { vec![by.rem_euclid(side), by.rem_euclid(side) - side] } else { vec![by] };
            let split = |(mut shift, mut area): ([i32; 3], Area), by: i32| {
                shift[axis] = by;
                area.corner[axis] += by.max(0);
                area.sides[axis] -= by.abs();
                (shift, area)
            };
            let ways: Vec<i32> = ways.into_iter().filter(|by| by.unsigned_abs() < side as u32).collect();
            pieces = pieces.iter().flat_map(|&piece| ways.iter().map(move |&by| split(piece, by))).collect();
        }
        pieces.into_iter().map(|(shift, area)| (Cell::from_axes(shift), area)).collect()
    }
}

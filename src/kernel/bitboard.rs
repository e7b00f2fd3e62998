//! Whether a route of side steps, of an exact length, that visits no cell twice leads from one cell to another.
//!
//! A depth-first search on a bitboard settles nearly every case at once. The few that it does not go, in turns of
//! growing length, to the same search in a fresh order and to the count in `profile`.

use std::ops::{BitAnd, BitOr, Not};

use super::profile;
use crate::budget::Stop;
use crate::graph::Meter;
use crate::value::{Cell, CellSet};

/// Which rules run, each with how many states it has cut.
#[derive(Clone, Copy, Default)]
pub struct BoardRules {
    pub distance: Option<u64>,
    pub parity: Option<u64>,
    pub room: Option<u64>,
}

/// Counts a cut if the rule is on and `applies`.
#[inline(always)]
fn cuts(rule: &mut Option<u64>, applies: impl FnOnce() -> bool) -> bool {
    rule.as_mut().filter(|_| applies()).map(|count| *count += 1).is_some()
}

/// A grid turned so that its rows are its shorter side, with an empty column after each row.
pub struct PathProblem {
    pub(super) width: usize,
    pub(super) height: usize,
    /// By `row * (width + 1) + col`. The start is always open.
    pub(super) open: Vec<bool>,
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) steps: i64,
}

const MOST_BITS: usize = 512;

impl PathProblem {
    pub fn fits(shape: crate::value::Shape) -> bool {
        shape.layers == 1
            && (shape.rows.min(shape.cols) as usize + 1) * shape.rows.max(shape.cols) as usize <= MOST_BITS
    }

    pub fn new(open: &CellSet, from: Cell, to: Cell, steps: i64) -> Self {
        let shape = open.shape();
        let (width, height) = (shape.rows.min(shape.cols) as usize, shape.rows.max(shape.cols) as usize);
        let bit = |cell: Cell| {
            if shape.cols <= shape.rows {
                cell.row as usize * (width + 1) + cell.col as usize
            } else {
                cell.col as usize * (width + 1) + cell.row as usize
            }
        };
        let mut cells = vec![false; height * (width + 1)];
        open.cells().for_each(|cell| cells[bit(cell)] = true);
        // A route stands on its start even if that is impassable, and a search from the goal must be able to end there.
        cells[bit(from)] = true;
        PathProblem { width, height, open: cells, from: bit(from), to: bit(to), steps }
    }

    pub(super) fn colour(&self, bit: usize) -> usize {
        (bit / (self.width + 1) + bit % (self.width + 1)) % 2
    }

    pub fn is_solvable(&self, rules: &mut BoardRules, meter: &mut Meter) -> Result<bool, Stop> {
        if self.from == self.to || self.steps <= 0 || !self.open[self.to] {
            return Ok(self.from == self.to && self.steps == 0);
        }
        if cuts(&mut rules.parity, || (self.colour(self.from) + self.colour(self.to) + self.steps as usize) % 2 == 1) {
            return Ok(false);
        }
        match self.open.len().div_ceil(64) {
            1 => self.take_turns::<1>(rules, meter),
            2 => self.take_turns::<2>(rules, meter),
            3 | 4 => self.take_turns::<4>(rules, meter),
            _ => self.take_turns::<8>(rules, meter),
        }
    }

    /// How many routes there are of just so many steps, or else of at most so many. It saturates.
    pub fn count(&self, is_exact: bool, meter: &mut Meter) -> Result<u128, Stop> {
        if self.from == self.to || self.steps <= 0 {
            return Ok((self.from == self.to && (self.steps == 0 || self.steps > 0 && !is_exact)).into());
        }
        profile::count_paths(self, if is_exact { self.steps } else { 0 }, meter)
    }

    fn take_turns<const N: usize>(&self, rules: &mut BoardRules, meter: &mut Meter) -> Result<bool, Stop> {
        let mut dice = fastrand::Rng::with_seed(1);
        let mut allowance = if rules.room.is_some() { 4 * self.open.len() as u64 } else { u64::MAX };
        loop {
            for (from, to) in [(self.from, self.to), (self.to, self.from)] {
                if let Some(answer) = crate::simd::wide(
                    #[inline(always)]
                    || self.search::<N>(from, to, allowance, &mut dice, rules, meter),
                )? {
                    return Ok(answer);
                }
            }
            if let Some(answer) = profile::has_path(self, allowance.saturating_mul(16), meter)? {
                meter.kernel = Some("profile");
                cuts(&mut rules.room, || !answer);
                return Ok(answer);
            }
            allowance = allowance.saturating_mul(3);
        }
    }

    /// `None` if `allowance` states do not settle it.
    #[inline(always)]
    fn search<const N: usize>(
        &self,
        from: usize,
        to: usize,
        allowance: u64,
        dice: &mut fastrand::Rng,
        rules: &mut BoardRules,
        meter: &mut Meter,
    ) -> Result<Option<bool>, Stop> {
        let stride = self.width + 1;
        let (mut open, mut dark, door, mut distances) =
            (Board::<N>::EMPTY, Board::EMPTY, Board::only(to), [0u16; MOST_BITS]);
        let (door_row, door_col) = (to / stride, to % stride);
        for row in 0..self.height {
            for (col, bit) in (0..self.width).zip(row * stride..) {
                open.0[bit / 64] |= u64::from(self.open[bit] && bit != from) << (bit % 64);
                dark.0[bit / 64] |= ((row + col) as u64 % 2) << (bit % 64);
                distances[bit] = (row.abs_diff(door_row) + col.abs_diff(door_col)) as u16;
            }
        }
        // Each entry is a cell to step on, the cells that are then still free, and the steps that are then left.
        let mut stack = vec![(from, open, self.steps)];
        for _ in 0..allowance {
            let Some((here, mut free, left)) = stack.pop() else { return Ok(Some(false)) };
            meter.visit(1)?;
            if here == to || left == 0 {
                if here == to && left == 0 {
                    return Ok(Some(true));
                }
                continue;
            }
            let head = Board::only(here);
            if cuts(&mut rules.distance, || i64::from(distances[here]) > left) {
                continue;
            }
            let is_cramped = || {
                free = usable(free, head, door, stride);
                let (same, other) = if (head & dark).is_empty() { (!dark, dark) } else { (dark, !dark) };
                (free & door).is_empty() || (free & other).len() < left - left / 2 || (free & same).len() < left / 2
            };
            if cuts(&mut rules.room, is_cramped) {
                continue;
            }
            // The cell with the fewest ways on is tried first, so it is pushed last.
            let (mut options, mut count, mut around) = ([(0, 0); 4], 0, head.neighbours(stride) & free);
            while let Some(next) = around.pop() {
                options[count] =
                    ((Board::only(next).neighbours(stride) & free & !door).len() * 256 + i64::from(dice.u8(..)), next);
                count += 1;
            }
            options[..count].sort_unstable();
            stack.extend(options[..count].iter().rev().map(|&(_, next)| (next, free & !Board::only(next), left - 1)));
        }
        Ok(None)
    }
}

/// The free cells that a route from `head` to `door` could use: not dead ends, and not cut off.
#[inline(always)]
fn usable<const N: usize>(mut free: Board<N>, head: Board<N>, door: Board<N>, stride: usize) -> Board<N> {
    loop {
        let all = free | head;
        let [a, b, c, d] = [all.up(1), all.down(1), all.up(stride), all.down(stride)];
        let kept = free & (a & b | c & d | (a | b) & (c | d) | door);
        if std::mem::replace(&mut free, kept) == kept {
            break;
        }
    }
    let mut reached = head;
    loop {
        let grown = reached | (reached & !door).neighbours(stride) & free;
        if std::mem::replace(&mut reached, grown) == grown {
            return reached & free;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Board<const N: usize>([u64; N]);

impl<const N: usize> Board<N> {
    const EMPTY: Self = Board([0; N]);

    #[inline(always)]
    fn only(bit: usize) -> Self {
        Board(std::array::from_fn(|word| u64::from(word == bit / 64) << (bit % 64)))
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    #[inline(always)]
    fn len(self) -> i64 {
        self.0.iter().map(|word| i64::from(word.count_ones())).sum()
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        let bit = self.0[word].trailing_zeros() as usize;
        self.0[word] &= self.0[word] - 1;
        Some(word * 64 + bit)
    }

    /// `by` is from 1 to 63.
    #[inline(always)]
    fn up(self, by: usize) -> Self {
        Board(std::array::from_fn(|word| self.0[word] << by | if word > 0 { self.0[word - 1] >> (64 - by) } else { 0 }))
    }

    #[inline(always)]
    fn down(self, by: usize) -> Self {
        Board(std::array::from_fn(|word| {
            self.0[word] >> by | if word + 1 < N { self.0[word + 1] << (64 - by) } else { 0 }
        }))
    }

    #[inline(always)]
    fn neighbours(self, stride: usize) -> Self {
        self.up(1) | self.down(1) | self.up(stride) | self.down(stride)
    }
}

impl<const N: usize> BitAnd for Board<N> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Board(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const N: usize> BitOr for Board<N> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Board(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const N: usize> Not for Board<N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Board(self.0.map(|word| !word))
    }
}

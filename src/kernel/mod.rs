//! Bit-parallel searches over plain data: offsets, planes of cells and a clock. They know nothing of the language.
//!
//! Every move takes one tick. A *mode* is a number for the values of a walker's variables.

mod bitboard;
mod profile;
mod ticks;
mod tiles;
mod vectors;

use std::rc::Rc;

pub use bitboard::{BoardRules, PathProblem};

use crate::budget::Stop;
use crate::graph::Meter;
use crate::value::{CellSet, Shift};

/// How much of a clock a state keeps: all of it below `start`, and from there on its place in a period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub start: i64,
    pub length: i64,
}

impl Period {
    pub const NONE: Period = Period { start: 0, length: 1 };

    #[inline]
    pub fn fold(self, time: i64) -> i64 {
        if time < self.start + self.length { time } else { self.start + (time - self.start) % self.length }
    }

    /// How many folded values there are.
    pub fn phases(self) -> i64 {
        self.start + self.length
    }
}

/// The moves from one mode that end in `mode`, before the rules of arrival.
pub struct Hop {
    pub mode: usize,
    /// No two have the same offset.
    pub shifts: Rc<Vec<Shift>>,
}

/// The cells on which a walker may land, and so end up in `mode`.
pub struct Landing {
    pub mode: usize,
    pub cells: Rc<CellSet>,
}

/// Why a kernel gives no answer.
pub enum Halt {
    /// The rules turned out not to fit; another back end must take over.
    Unfit,
    Stopped(Stop),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        match stop {
            // Planes cover cells that no route reaches, so only a plain search can tell whether an error is real.
            Stop::Error(_) => Halt::Unfit,
            limit => Halt::Stopped(limit),
        }
    }
}

/// A spec's rules, a plane at a time. Times are folded, and the walker starts in mode 0.
pub trait Planes {
    fn hops(&mut self, mode: usize, departure: i64) -> Result<Rc<Vec<Hop>>, Halt>;
    fn landings(&mut self, mode: usize, arrival: i64) -> Result<Rc<Vec<Landing>>, Halt>;
    /// Must be called for every mode that a walker lands in, since it is what finds a variable outside its domain.
    fn goals(&mut self, mode: usize, time: i64) -> Result<Rc<CellSet>, Halt>;
}

pub struct Flood {
    pub starts: CellSet,
    /// `None` if the rules never repeat.
    pub period: Option<Period>,
    pub has_one_mode: bool,
    /// If the moves are just the four side steps on a flat grid, with no condition: whether there is a wait as well.
    pub free_sides: Option<bool>,
    pub latest: i64,
    pub is_exact: bool,
}

/// With more phases than this, a plane for each is no longer worth keeping.
pub const MOST_PHASES: i64 = 256;

impl Flood {
    /// The cells on which routes end. The arrival must be exact.
    pub fn ends(
        &self,
        planes: &mut dyn Planes,
        meter: &mut Meter,
        reached: &mut Option<CellSet>,
    ) -> Result<CellSet, Halt> {
        meter.kernel = Some("ticks");
        let arrival = ticks::run(self, planes, meter, reached)?;
        Ok(arrival.map_or_else(|| CellSet::empty(self.starts.shape()), |(_, ends)| ends))
    }

    /// The time of the earliest arrival. `reached` is left holding the front, if the search is stopped.
    pub fn run(
        &self,
        planes: &mut dyn Planes,
        meter: &mut Meter,
        reached: &mut Option<CellSet>,
    ) -> Result<Option<i64>, Halt> {
        let Some(period) = self.period.filter(|period| period.phases() <= MOST_PHASES && !self.is_exact) else {
            meter.kernel = Some("ticks");
            return Ok(ticks::run(self, planes, meter, reached)?.map(|(time, _)| time));
        };
        match vectors::run(self, period, planes, meter, reached) {
            Ok(arrival) => Ok(arrival),
            Err(vectors::Failure::Halted(halt)) => Err(halt),
            Err(vectors::Failure::Unsuited) => {
                meter.kernel = Some("tiles");
                tiles::run(self, period, planes, meter, reached)
            }
        }
    }
}

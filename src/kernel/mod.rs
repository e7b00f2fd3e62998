//! Bit-parallel searches over plain data: offsets, planes of cells and a clock. They know nothing of the language.
//!
//! A *mode* is a number for the values of a walker's variables. A move's *weight* is what it adds to the clock that a
//! question wants least of.

mod bitboard;
mod counts;
mod digits;
mod profile;
mod ticks;
mod tiles;
mod vectors;

use std::rc::Rc;

pub use bitboard::{BoardRules, PathProblem};
pub use counts::count_routes;
pub use tiles::{BestStates, Tiles};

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

/// The moves from one mode that end in `mode`, before the rules of arrival, and are alike in duration and weight.
#[derive(Clone)]
pub struct Hop {
    pub mode: usize,
    pub duration: i64,
    pub weight: i64,
    /// Each move is in just one. Two have the same offset only if some cell has two moves by it.
    pub shifts: Rc<Vec<Shift>>,
}

/// What the rules of arrival do. No cell is listed twice, and a walker cannot land on one that is not listed.
#[derive(Default)]
pub struct Landings {
    /// No two have the same mode.
    pub areas: Vec<Landing>,
    pub jumps: Vec<Jump>,
}

/// The cells on which a walker may land and stay, and so end up in `mode`.
pub struct Landing {
    pub mode: usize,
    pub cells: Rc<CellSet>,
}

/// A walker that lands on the cell `from` is carried on to `to`, and ends up in `mode`.
pub struct Jump {
    pub from: usize,
    pub to: usize,
    pub mode: usize,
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
    fn landings(&mut self, mode: usize, arrival: i64) -> Result<Rc<Landings>, Halt>;
    /// Must be called for every mode that a walker lands in, since it is what finds a variable outside its domain.
    fn goals(&mut self, mode: usize, time: i64) -> Result<Rc<CellSet>, Halt>;
}

pub struct Flood {
    pub starts: CellSet,
    /// `None` if the rules never repeat.
    pub period: Option<Period>,
    pub has_one_mode: bool,
    /// Every move takes one tick, and weighs 1.
    pub is_plain: bool,
    /// If the moves are plain, and just the four free side steps on a flat grid: whether there is a wait as well.
    pub free_sides: Option<bool>,
    /// If there is a deadline, the weight is the time.
    pub latest: i64,
    pub is_exact: bool,
    /// A search whose sets of cells are too thin to pay is to leave the question to another back end.
    pub may_give_up: bool,
}

/// With more phases than this, a plane for each is no longer worth keeping.
pub const MOST_PHASES: i64 = 256;

impl Flood {
    /// The cells on which routes end. The moves must be plain, and the arrival exact.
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

    /// The least weight of a route. `reached` is left holding the front, if the search is stopped.
    pub fn run(
        &self,
        planes: &mut dyn Planes,
        meter: &mut Meter,
        reached: &mut Option<CellSet>,
    ) -> Result<Option<i64>, Halt> {
        if !self.is_plain {
            return Tiles::new(self, planes, meter, reached)?.least();
        }
        let Some(period) = self.period.filter(|period| period.phases() <= MOST_PHASES && !self.is_exact) else {
            meter.kernel = Some("ticks");
            return Ok(ticks::run(self, planes, meter, reached)?.map(|(time, _)| time));
        };
        match vectors::run(self, period, planes, meter, reached) {
            Ok(arrival) => Ok(arrival),
            Err(vectors::Failure::Halted(halt)) => Err(halt),
            Err(vectors::Failure::Unsuited) => Tiles::new(self, planes, meter, reached)?.least(),
        }
    }
}

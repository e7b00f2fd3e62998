//! What a generated spec, or one place in it, may use.
//!
//! Each spec draws only some features. The fast back ends each take a narrow kind of spec, which one that drew from the
//! whole language would hardly ever be.

pub type Features = u32;

pub const ALWAYS: Features = 0;

// What the spec has.
pub const GRID: Features = 1;
pub const GLYPH_GRID: Features = 1 << 1;
pub const NUMBER_GRID: Features = 1 << 2;
pub const LAYERS: Features = 1 << 3;
pub const TORUS: Features = 1 << 4;
pub const INPUT: Features = 1 << 5;
pub const RECORDS: Features = 1 << 6;
/// An `arrive` rule bounds the time.
pub const BOUNDED: Features = 1 << 7;
/// The grid is small enough to run through in every step.
pub const SMALL: Features = 1 << 8;

// What may be read here.
pub const WALKER: Features = 1 << 9;
pub const CLOCKS: Features = 1 << 10;

// What the spec has drawn.
pub const VARIABLES: Features = 1 << 11;
pub const COLLECTIONS: Features = 1 << 12;
pub const LOOPS: Features = 1 << 13;
pub const TEXT: Features = 1 << 14;
pub const FUNCTIONS: Features = 1 << 15;
pub const DURATIONS: Features = 1 << 16;
pub const COSTS: Features = 1 << 17;
pub const LIST_COSTS: Features = 1 << 18;
pub const JUMPS: Features = 1 << 19;
pub const LARGE_NUMBERS: Features = 1 << 20;
/// Rules that may fail at run time.
pub const FAULTS: Features = 1 << 21;
/// Whatever depends on the order of cells, and so changes when the grid is turned over.
pub const ORDERED: Features = 1 << 22;
pub const OPPONENT: Features = 1 << 23;
pub const CHANCE: Features = 1 << 24;

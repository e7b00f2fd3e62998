//! Routines as machine code, and the run-time library that they call.
//!
//! Compiled code never reports an error. It hands the state or the constant that it cannot deal with to the interpreter.

#![allow(unsafe_code)]

mod breadth;
mod cache;
mod constants;
mod hashed;
mod heap;
mod jit;
mod large;
mod machine;
mod objects;
mod order;
mod plane;
mod ranks;
mod read;
mod ready;
mod services;
mod spare;
mod translate;
mod twins;
mod write;

pub use constants::evaluate;
pub use jit::is_available;
pub use machine::Machine;
pub use plane::fill_plane;

/// In the crate's own tests, compiled code asks before each load and store whether the address is in one of its tables.
const CHECKS_ACCESSES: bool = cfg!(test);

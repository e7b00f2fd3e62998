//! Answers a case's outputs. This is the library's front door; it does no I/O of its own.

mod advice;
mod explain;
mod export;
mod faults;
mod shared;
mod solver;
mod spec;
mod stepping;

pub use advice::Adviser;
pub use explain::{Explanation, describe_clock, explain};
pub use export::{MoveInfo, StateInfo};
pub use solver::Solver;
pub use spec::{Answer, Case, Cases, Spec};
pub use stepping::{first_move_from, unpruned_reference};

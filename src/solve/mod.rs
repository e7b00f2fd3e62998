//! Answers a case's outputs. This is the library's front door; it does no I/O of its own.

mod advice;
mod backward;
mod case;
#[cfg(any(feature = "cli", feature = "playground"))]
mod explain;
mod export;
mod faults;
mod first_values;
mod load_error;
mod owned;
mod shared;
mod solver;
mod spec;
mod stepping;
mod values;

pub use advice::Adviser;
pub use case::{Answer, Case};
#[cfg(any(feature = "cli", feature = "playground"))]
pub use explain::{Explanation, describe_clock, explain};
pub use export::{MoveInfo, StateInfo};
pub use load_error::LoadError;
pub use owned::OwnedCase;
#[cfg(feature = "cli")]
pub use solver::Asking;
pub use solver::Solver;
pub use spec::{Cases, Spec};
pub use stepping::{first_move_from, unpruned_reference};
pub use values::Value;

//! Plans and runs the searches that a case's outputs ask for. This is the library's front door; it does no I/O of its own.

mod advice;
mod explain;
mod export;
mod fast;
mod hint;
mod options;
mod plan;
mod route;
mod shared;
mod solver;
mod spec;
mod stats;

pub use advice::Adviser;
pub use explain::{Explanation, describe_clock, explain, questions_asked};
pub use export::{MoveInfo, StateInfo};
pub use hint::first_move_from;
pub use options::{Backend, Options};
pub use route::{Route, RouteStep, closest, goal_cells, plain_reference};
pub use solver::{Progress, Solver};
pub use spec::{Answer, Case, Cases, Spec};
pub use stats::Stats;

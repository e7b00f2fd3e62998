//! A state-space search engine with a small language for maze problems.
//!
//! Load a [`Spec`], read its [`Case`]s, and ask each for its [`Answer`], its best [`Route`] or its graph.
//!
//! ```
//! use mazec::{Options, Spec, Value};
//!
//! let text = "
//!     input { read R, C; read grid R by C }
//!     tiles { floor '.', wall '#', you 'Y' once, friend 'G' once }
//!     start at you
//!     move orthogonal
//!     wall passable when t % 3 == 0
//!     goal friend
//!     output least(t) else -1
//! ";
//! let spec = Spec::new("stones.maze", text)?;
//! let options = Options::default();
//! let case = spec.case("1 4\nY.#G", &options)?;
//! let answer = case.answer()?;
//! assert_eq!(answer.lines, ["7"]);
//! assert_eq!(answer.values(), [Value::Int(7)]);
//! assert_eq!(case.best_route()?.map(|route| route.steps.len()), Some(8));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To search in a way of your own, or a graph of your own, see [`engine`].
//!
//! Two features are on by default: `cli` adds the `mazec` command, and `native` compiles specs to machine code. Without
//! them the library builds for `wasm32-unknown-unknown` too, and knows less about memory: see [`Budget::memory`]. The
//! feature `playground` serves the project's own web page, and adds nothing to this API.

// The core keeps some facts that only commands read. The default build still finds whatever nothing uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
#[cfg(any(feature = "cli", feature = "playground"))]
mod assist;
mod budget;
mod builtins;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod compile;
mod diagnostic;
mod engines;
mod eval;
mod execute;
#[cfg(any(feature = "cli", feature = "playground"))]
mod game;
#[cfg(all(test, feature = "cli"))]
#[path = "../tests/generated/mod.rs"]
mod generated;
mod graph;
mod input;
mod ir;
mod kernel;
mod layout;
mod limits;
#[cfg(feature = "native")]
mod lower;
#[cfg(feature = "cli")]
mod lsp;
#[cfg_attr(not(feature = "native"), path = "native/absent.rs")]
mod native;
#[cfg(any(feature = "cli", feature = "playground"))]
mod observe;
mod options;
mod plan;
#[cfg(feature = "playground")]
mod playground;
mod prune;
mod questions;
mod search;
mod shortcuts;
mod simd;
mod solve;
#[cfg(feature = "cli")]
mod stress;
mod syntax;
mod value;
#[cfg(feature = "cli")]
mod verify;
#[cfg(any(feature = "cli", feature = "playground"))]
mod view;

pub use budget::{Budget, Limit, Stop};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as cli_main;
pub use diagnostic::{Diagnostic, Severity};
pub use execute::{Route, RouteStep, Stats};
pub use graph::Cost;
pub use options::Options;
#[cfg(feature = "playground")]
#[doc(hidden)]
pub use playground::serve as playground_serve;
pub use solve::{Answer, Case, Cases, LoadError, MoveInfo, OwnedCase, Spec, StateInfo, Value};
pub use value::Cell;

/// The version of petgraph that [`Case::graph`] speaks.
pub use petgraph;

/// Engines, pruning rules and the graphs that they search.
///
/// Give an [`Engine`](engine::Engine) or a [`Prune`](engine::Prune) of your own to [`Options`], or run the stock
/// engines on a [`StateGraph`](engine::StateGraph) of your own.
pub mod engine {
    pub use crate::engines::{AStar, Abilities, Bfs, Dfs, Dijkstra, Engine, IdDfs, IdaStar};
    pub use crate::graph::{
        Batch, CellInfo, Cut, Edges, Facts, Links, Meter, Profile, StateGraph, StateView, States, Visited,
    };
    pub use crate::prune::Prune;
    pub use crate::search::{Aim, best_route};
}

/// Formats a spec's text, with `\n` for every line end; or says why the text does not parse.
pub fn format(name: &str, text: &str) -> Result<String, Vec<Diagnostic>> {
    let source = diagnostic::Source::new(name, text);
    limits::with_stack(|| syntax::format(&source.text))
        .map_err(|errors| errors.into_iter().map(|error| error.in_spec(&source)).collect())
}

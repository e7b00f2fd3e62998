//! How to search. None of it changes an answer.

use std::sync::Arc;

use crate::budget::Budget;
use crate::input::Rigour;
use crate::search::{AStar, Bfs, Dfs, Dijkstra, Engine, IdaStar, Prune};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    /// The fastest that fits the rules
    Auto,
    /// The plain interpreter, which defines what a spec means
    Reference,
    /// The rules as code over batches of states
    Batch,
    /// Breadth-first search over sets of cells
    Bitplane,
    /// Routes of an exact length under `no revisits`
    Bitboard,
    /// Any other routes under `no revisits`, if the rules depend on the cell alone
    Walk,
}

impl Backend {
    pub fn name(self) -> &'static str {
        ["auto", "reference", "batch", "bitplane", "bitboard", "walk"][self as usize]
    }
}

/// The table of engines.
pub fn stock_engine(name: &str) -> &'static dyn Engine {
    [&Bfs as &dyn Engine, &Dfs, &AStar, &IdaStar].into_iter().find(|engine| engine.name() == name).unwrap_or(&Dijkstra)
}

/// How cases are read and searched. The default lets the compiler choose everything.
#[derive(Clone)]
pub struct Options {
    pub(crate) engine_name: Option<String>,
    pub(crate) custom_engine: Option<Arc<dyn Engine>>,
    pub(crate) backend: Backend,
    /// The rules that are switched off; `all` for every one.
    pub(crate) rules_off: Vec<String>,
    pub(crate) custom_rules: Vec<Arc<dyn Prune>>,
    pub(crate) budget: Budget,
    pub(crate) rigour: Rigour,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            engine_name: None,
            custom_engine: None,
            backend: Backend::Auto,
            rules_off: vec![],
            custom_rules: vec![],
            budget: Budget::default(),
            rigour: Rigour::Lenient,
        }
    }
}

impl Options {
    /// Answers `solvable`, and `least` of `t`, `cost` or `moves`, with this engine. Other questions need every route, and use no engine.
    pub fn engine(mut self, engine: impl Engine + 'static) -> Self {
        self.custom_engine = Some(Arc::new(engine));
        self
    }

    /// Adds a pruning rule to every search but those for `reached`.
    pub fn prune(mut self, rule: impl Prune + 'static) -> Self {
        self.custom_rules.push(Arc::new(rule));
        self
    }

    /// Holds reading and searching to this budget.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.budget = budget;
        self
    }

    /// Refuses input that would otherwise be read with a warning.
    pub fn strict(mut self) -> Self {
        self.rigour = Rigour::Strict;
        self
    }

    pub(crate) fn allows(&self, rule: &str) -> bool {
        !self.rules_off.iter().any(|off| off == rule || off == "all")
    }

    pub(crate) fn is_customised(&self) -> bool {
        self.custom_engine.is_some() || !self.custom_rules.is_empty()
    }
}

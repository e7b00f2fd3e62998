//! How to search. None of it changes an answer.

use std::sync::Arc;

use crate::budget::Budget;
use crate::engines::Engine;
use crate::input::Rigour;
use crate::ir::{EngineId, RuleId};
use crate::prune::{self, Prune};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Backend {
    /// The fastest that fits the rules
    Auto,
    /// The plain interpreter, which defines what a spec means
    Reference,
    /// The rules compiled to machine code, and run on batches of states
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

/// What the author vouches for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    When,
    Dominated,
    Estimate,
}

impl Hint {
    pub const ALL: [Hint; 3] = [Hint::When, Hint::Dominated, Hint::Estimate];

    pub fn name(self) -> &'static str {
        ["when", "dominated", "estimate"][self as usize]
    }
}

/// What `--no-prune` can switch off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    All,
    Rule(RuleId),
    Hint(Hint),
}

impl Switch {
    pub fn all() -> impl Iterator<Item = Switch> {
        [Switch::All].into_iter().chain(prune::all().map(Switch::Rule)).chain(Hint::ALL.map(Switch::Hint))
    }

    pub fn name(self) -> &'static str {
        match self {
            Switch::All => "all",
            Switch::Rule(id) => prune::get(id).prune.name(),
            Switch::Hint(hint) => hint.name(),
        }
    }
}

/// How cases are read and searched. The default lets the compiler choose everything.
#[derive(Clone)]
pub struct Options {
    pub(crate) named_engine: Option<EngineId>,
    pub(crate) custom_engine: Option<Arc<dyn Engine>>,
    pub(crate) backend: Backend,
    pub(crate) switched_off: Vec<Switch>,
    pub(crate) custom_rules: Vec<Arc<dyn Prune>>,
    pub(crate) budget: Budget,
    pub(crate) rigour: Rigour,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            named_engine: None,
            custom_engine: None,
            backend: Backend::Auto,
            switched_off: vec![],
            custom_rules: vec![],
            budget: Budget::default(),
            rigour: Rigour::Lenient,
        }
    }
}

impl Options {
    /// Answers `solvable`, `route`, and `least` of `t`, `cost` or `moves` with this engine; if it
    /// [explores](crate::engine::Abilities::explores), also the questions about all states. The others need every
    /// route, and use no engine.
    pub fn engine(mut self, engine: impl Engine + 'static) -> Self {
        self.custom_engine = Some(Arc::new(engine));
        self
    }

    /// Adds a pruning rule to every search but those for `reached` and for [`Case::graph`](crate::Case::graph).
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

    pub(crate) fn allows(&self, switch: Switch) -> bool {
        !self.switched_off.iter().any(|&off| off == switch || off == Switch::All)
    }

    pub(crate) fn is_customised(&self) -> bool {
        self.custom_engine.is_some() || !self.custom_rules.is_empty()
    }
}

//! What the specs that were compared have reached: words and symbols of the language, engines, back ends and kernels.

use std::collections::BTreeMap;

use crate::check::built_ins;
use crate::execute::Stats;

const GRAMMAR: &str = include_str!("../../grammar/maze.pest");
const BACK_ENDS: [&str; 5] = ["reference", "batch", "bitplane", "bitboard", "walk"];
const KERNELS: [&str; 9] = ["rows", "stencil", "patches", "tiles", "layers", "dive", "counts", "ticks", "profile"];

#[derive(Default)]
pub struct Coverage(BTreeMap<String, usize>);

impl Coverage {
    pub fn count(&mut self, what: &str) {
        *self.0.entry(what.to_string()).or_default() += 1;
    }

    pub fn of(&self, what: &str) -> usize {
        self.0.get(what).copied().unwrap_or(0)
    }

    pub fn absorb(&mut self, other: Coverage) {
        for (what, count) in other.0 {
            *self.0.entry(what).or_default() += count;
        }
    }

    pub fn count_text(&mut self, text: &str) {
        // Questions stand inside strings, which the scanner would keep whole.
        for token in crate::syntax::scan(&text.replace('"', " ")) {
            self.count(token.text);
        }
    }

    pub fn count_search(&mut self, stats: &Stats) {
        stats.engine.split('+').for_each(|name| self.count(&format!("engine {name}")));
        stats.backend.split('+').for_each(|name| self.count(&format!("back end {name}")));
        stats.kernels.iter().for_each(|name| self.count(&format!("kernel {name}")));
        for (rule, cuts) in &stats.pruned {
            if *cuts > 0 {
                self.count(&format!("rule {rule}"));
            }
        }
    }

    /// The parts of the product that a run must reach.
    pub fn machinery() -> Vec<String> {
        let mut all: Vec<String> = Vec::new();
        all.extend(crate::engines::names().iter().map(|name| format!("engine {name}")));
        all.extend(BACK_ENDS.map(|name| format!("back end {name}")));
        all.extend(KERNELS.map(|name| format!("kernel {name}")));
        all.extend(crate::prune::names().iter().chain(&["when", "dominated"]).map(|name| format!("rule {name}")));
        all
    }

    /// The grammar and the table of built-ins say what the language has, so an addition is missed until it is generated.
    pub fn missed(&self) -> Vec<String> {
        let is_token = |line: &&str| {
            ["k_", "operator ", "range ", "add_assign", "sub_assign"].iter().any(|name| line.starts_with(name))
        };
        let tokens = GRAMMAR.lines().filter(is_token).flat_map(|line| line.split('"').skip(1).step_by(2));
        let mut wanted: Vec<String> =
            tokens.chain(built_ins().map(|built_in| built_in.name)).map(str::to_string).collect();
        wanted.extend(Self::machinery());
        wanted.retain(|what| self.of(what) == 0);
        wanted
    }
}

//! What the searches of a case did.

/// What the searches of one case did, added up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The engine, or several joined by `+`; empty if nothing was searched.
    pub engine: String,
    /// The back end, or several joined by `+`.
    pub backend: String,
    /// How many states were expanded.
    pub states: u64,
    /// How many states each rule cut.
    pub pruned: Vec<(String, u64)>,
    /// The bit-parallel kernels that gave an answer, in order of name.
    pub(crate) kernels: Vec<&'static str>,
}

impl Stats {
    pub(crate) fn ran(&mut self, engine: &str, backend: &str, states: u64) {
        for (all, new) in [(&mut self.engine, engine), (&mut self.backend, backend)] {
            if all.is_empty() {
                all.push_str(new);
            }
            if all == new {
                continue;
            }
            for name in new.split('+').filter(|name| !name.is_empty()) {
                if !all.split('+').any(|known| known == name) {
                    all.extend((!all.is_empty()).then_some('+'));
                    all.push_str(name);
                }
            }
        }
        self.states += states;
    }

    pub(crate) fn used(&mut self, kernel: &'static str) {
        if let Err(place) = self.kernels.binary_search(&kernel) {
            self.kernels.insert(place, kernel);
        }
    }

    pub(crate) fn cut(&mut self, rule: &str, count: u64) {
        match self.pruned.iter_mut().find(|(name, _)| name == rule) {
            Some((_, total)) => *total += count,
            None => self.pruned.push((rule.to_string(), count)),
        }
    }

    pub(crate) fn absorb(&mut self, other: &Stats) {
        self.ran(&other.engine, &other.backend, other.states);
        other.kernels.iter().for_each(|kernel| self.used(kernel));
        other.pruned.iter().for_each(|(rule, count)| self.cut(rule, *count));
    }
}

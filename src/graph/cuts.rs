//! The pruning rules of one search, prepared.

use super::StateView;

/// A prepared rule: says whether a state can be dropped.
pub type Cut = Box<dyn FnMut(&StateView<'_>) -> bool>;

struct Counted {
    name: String,
    cut: Cut,
    count: u64,
}

/// Rules, each with how many states it has cut.
#[derive(Default)]
pub struct Cuts(Vec<Counted>);

impl Cuts {
    pub fn add(&mut self, name: &str, cut: Cut) {
        self.0.push(Counted { name: name.to_string(), cut, count: 0 });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any rule cuts the state.
    #[inline]
    pub fn cut(&mut self, state: &StateView) -> bool {
        for rule in &mut self.0 {
            if (rule.cut)(state) {
                rule.count += 1;
                return true;
            }
        }
        false
    }

    /// What each rule has cut since the last call.
    pub fn take_counts(&mut self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter_mut().map(|rule| (rule.name.as_str(), std::mem::take(&mut rule.count)))
    }
}

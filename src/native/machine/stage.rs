//! One routine of a search, which is replaced by a better one once the search is long enough to pay for that.

use crate::layout::Searched;
use crate::lower::Task;
use crate::lower::routine::{Case, Routine};
use crate::native::cache::{Cache, STATES_PER_COMPILATION};
use crate::native::ready::Ready;
use crate::native::spare::set_aside;

/// So many states pay for a routine where the interpreter has been standing in.
const STATES_PER_FIRST_COMPILATION: usize = 500;
/// A state that takes more instructions than this counts as several.
const USUAL_EFFORT: usize = 1000;
/// Loops are long if they make this many rounds in the first so many states. In the crate's own tests all are.
const LONG_ROUNDS: usize = if cfg!(test) { 1 } else { 32 * STATES_MEASURED };
const STATES_MEASURED: usize = if cfg!(test) { 2 } else { 1 << 13 };

/// What is done when the states that a routine was given have run out.
#[derive(Clone, Copy, Default)]
enum Next {
    #[default]
    Fetch,
    Unroll,
    MeasureLoops,
    Branch,
    Tailor,
}

#[derive(Default)]
pub struct Stage {
    pub ready: Option<Box<Ready>>,
    next: Next,
    states_left: usize,
}

impl Drop for Stage {
    #[inline]
    fn drop(&mut self) {
        if let Some(ready) = self.ready.take() {
            set_aside(ready);
        }
    }
}

impl Stage {
    /// The routine for so many more states.
    #[inline]
    pub fn ready<'p>(
        &mut self,
        task: Task<'p>,
        search: Searched<'_, 'p>,
        cache: &Cache,
        states: usize,
    ) -> Option<&mut Ready> {
        if self.states_left <= states {
            self.advance(task, search, cache);
        }
        self.count(states);
        self.ready.as_deref_mut()
    }

    #[inline]
    pub fn count(&mut self, states: usize) {
        self.states_left = self.states_left.saturating_sub(states);
    }

    #[inline(never)]
    fn advance<'p>(&mut self, task: Task<'p>, search: Searched<'_, 'p>, cache: &Cache) {
        let case = Case { instance: &search.query.instance, shape: search.layout.shape, search: Some(search) };
        match (self.next, &self.ready) {
            (Next::Fetch, _) => self.fetch(task, &case, cache),
            // A search that outgrows its routine earns the unrolled one for all the cases.
            (Next::Unroll, _) => {
                cache.count_states(STATES_PER_COMPILATION);
                self.fetch(task, &case, cache);
            }
            (Next::MeasureLoops, Some(ready)) if ready.rounds() < LONG_ROUNDS => {
                (self.next, self.states_left) = (Next::Tailor, states_before_tailoring(&ready.compiled.routine, task));
            }
            (Next::MeasureLoops, _) => self.tailor(task, &case, cache, true),
            (Next::Branch, _) if !cache.breadth.is_thin() => self.states_left = usize::MAX,
            (Next::Branch | Next::Tailor, _) => self.tailor(task, &case, cache, false),
        }
    }

    fn fetch<'p>(&mut self, task: Task<'p>, case: &Case<'_, 'p>, cache: &Cache) {
        self.ready = cache.shared(task, case);
        (self.next, self.states_left) = match self.ready.as_ref().map(|ready| &ready.compiled.routine) {
            None => (Next::Tailor, STATES_PER_FIRST_COMPILATION),
            Some(routine) if routine.could_unroll_more => {
                (Next::Unroll, STATES_PER_COMPILATION / 4 / (1 + routine.effort / USUAL_EFFORT))
            }
            Some(routine) if routine.could_share_ends => (Next::MeasureLoops, STATES_MEASURED),
            Some(routine) if routine.could_branch && !routine.is_general => (Next::Branch, 2 * STATES_PER_COMPILATION),
            Some(routine) => (Next::Tailor, states_before_tailoring(routine, task)),
        };
    }

    #[cold]
    fn tailor<'p>(&mut self, task: Task<'p>, case: &Case<'_, 'p>, cache: &Cache, shares_ends: bool) {
        self.ready = cache.tailored(task, case, shares_ends, cache.breadth.is_thin()).or(self.ready.take());
        self.states_left = usize::MAX;
    }
}

/// Compiling takes as long as the code is, and a state as long as the code runs, so loops pay for it sooner.
fn states_before_tailoring(routine: &Routine, task: Task) -> usize {
    match (routine.is_general, routine.has_loops) {
        (true, true) => 2 * STATES_PER_COMPILATION / (routine.effort / routine.size.max(1)).clamp(1, 16).pow(2).min(32),
        (true, false) if !matches!(task, Task::Probe(_)) => 2 * STATES_PER_COMPILATION,
        _ => usize::MAX,
    }
}

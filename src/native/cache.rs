//! The routines of a program. One is compiled for all of its cases, or else a few that each fit many.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::ready::{Compiled, Ready};
use super::spare;
use crate::ir::{CaseCount, ConstId, Program};
use crate::lower::repr::Repr;
use crate::lower::routine::{Case, Filter, Seen};
use crate::lower::{Probe, Specialisation, Task, lower};

const MOST_VARIANTS: usize = 24;
/// After so many routines that did not last, the input itself is taken to vary: the spec is being run on many.
const MISSES_BEFORE_GENERALISING: usize = 2;
/// Past `MOST_VARIANTS`, a routine is compiled only for each so many that are asked for.
const USES_PER_COMPILATION: usize = 16;
/// About how many states pay for compiling a routine once more.
pub const STATES_PER_COMPILATION: usize = 200_000;

/// With the address of the question or of the expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Expand(usize, Filter),
    ExpandUntilGoal(usize, Filter),
    RunQueue(usize, Filter),
    RunStack(usize, Seen),
    Probe(usize, Probe),
    Constant(usize),
    Plane(usize),
}

#[derive(Clone, Default)]
struct Variants {
    /// The newest first.
    compiled: Arc<[Arc<Compiled>]>,
    compilations: usize,
    uses: usize,
}

#[derive(Default)]
struct Shelves {
    variants: FxHashMap<Key, Variants>,
    seen: FxHashMap<ConstId, Repr>,
    /// For each loop that reads no state, about how many instructions it has been asked to run.
    work: FxHashMap<usize, usize>,
}

pub struct Cache {
    /// It is never locked while a constant is worked out, since that may need a routine too.
    shelves: Mutex<Shelves>,
    /// How many states all searches have expanded.
    states: AtomicUsize,
    /// No other cache has it. An address would not do, since a later program may get the same.
    number: usize,
}

impl Default for Cache {
    fn default() -> Self {
        static CACHES: AtomicUsize = AtomicUsize::new(0);
        Cache { shelves: Mutex::default(), states: AtomicUsize::new(0), number: CACHES.fetch_add(1, Relaxed) }
    }
}

/// What a routine is for, among those of all programs.
#[derive(Clone, Copy, PartialEq)]
pub struct Label {
    cache: usize,
    key: Key,
}

fn key(task: Task, case: &Case) -> Key {
    let question = case.search.map_or(0, |search| std::ptr::from_ref(search.query.question) as usize);
    match task {
        Task::Expand(filter) => Key::Expand(question, filter),
        Task::ExpandUntilGoal(filter) => Key::ExpandUntilGoal(question, filter),
        Task::RunQueue(filter) => Key::RunQueue(question, filter),
        Task::RunStack(seen) => Key::RunStack(question, seen),
        Task::Probe(probe) => Key::Probe(question, probe),
        Task::Plane(condition) => Key::Plane(std::ptr::from_ref(condition) as usize),
        Task::Constant(expr) => Key::Constant(std::ptr::from_ref(expr) as usize),
    }
}

fn is_worthy(compiled: &Compiled, is_large: bool) -> bool {
    !(is_large && compiled.routine.could_unroll_more)
}

fn has_many_cases(program: &Program) -> bool {
    program.input.as_ref().is_some_and(|input| !matches!(input.count, CaseCount::One))
}

impl Cache {
    fn lock(&self) -> MutexGuard<'_, Shelves> {
        self.shelves.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count_states(&self, states: usize) {
        // Past the threshold the count no longer matters, and threads need not fight over it.
        if self.states.load(Relaxed) < STATES_PER_COMPILATION {
            self.states.fetch_add(states, Relaxed);
        }
    }

    /// Adds to the work of a loop, and gives the total.
    pub fn count_work(&self, site: usize, work: usize) -> usize {
        let mut shelves = self.lock();
        let total = shelves.work.entry(site).or_default();
        *total = total.saturating_add(work);
        *total
    }

    /// A routine that other cases share. Give it to `set_aside` afterwards.
    pub fn shared<'p>(&self, task: Task<'p>, case: &Case<'_, 'p>) -> Option<Box<Ready>> {
        let label = Label { cache: self.number, key: key(task, case) };
        let is_large = case.search.is_some() && self.states.load(Relaxed) >= STATES_PER_COMPILATION;
        spare::take(label, case, |ready| is_worthy(&ready.compiled, is_large))
            .or_else(|| self.fetch(task, case, label, is_large))
    }

    #[inline(never)]
    fn fetch<'p>(&self, task: Task<'p>, case: &Case<'_, 'p>, label: Label, is_large: bool) -> Option<Box<Ready>> {
        let key = label.key;
        let known = {
            let mut shelves = self.lock();
            let variants = shelves.variants.entry(key).or_default();
            variants.uses += 1;
            variants.clone()
        };
        let mut worthy = known.compiled.iter().filter(|compiled| is_worthy(compiled, is_large));
        if let Some(ready) = worthy.find_map(|compiled| Ready::new(compiled, case, Some(label))) {
            return Some(ready);
        }
        if known.compilations >= MOST_VARIANTS + known.uses / USES_PER_COMPILATION {
            return None;
        }
        let program = case.instance.program;
        let is_general = known.compilations >= MISSES_BEFORE_GENERALISING;
        let has_settings = case.search.is_some_and(|search| !search.query.question.settings.is_empty());
        let mut seen = self.lock().seen.clone();
        let specialisation = Specialisation {
            input_varies: is_general,
            case_varies: is_general || has_many_cases(program),
            params_vary: is_general || has_settings,
            is_large,
            shares_ends: false,
            seen: &mut seen,
        };
        let compiled = Compiled::new(lower(task, *case, specialisation), case).map(Arc::new);
        {
            let mut shelves = self.lock();
            shelves.seen.extend(seen);
            let variants = shelves.variants.entry(key).or_default();
            variants.compilations += 1;
            variants.compiled = compiled.iter().chain(variants.compiled.iter()).take(MOST_VARIANTS).cloned().collect();
        }
        Ready::new(&compiled?, case, Some(label))
    }
}

/// A routine for this search alone, with all of its constants compiled in.
pub fn tailored<'p>(task: Task<'p>, case: &Case<'_, 'p>, shares_ends: bool) -> Option<Box<Ready>> {
    let seen = &mut FxHashMap::default();
    let specialisation = Specialisation {
        input_varies: false,
        case_varies: false,
        params_vary: false,
        is_large: true,
        shares_ends,
        seen,
    };
    let compiled = Compiled::new(lower(task, *case, specialisation), case)?;
    Ready::new(&Arc::new(compiled), case, None)
}

//! The routines of a program. One is compiled for all of its cases, or else a few that each fit many.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::breadth::Breadth;
use super::large::LargeObjects;
use super::ready::{Compiled, Ready};
use super::spare;
use crate::ir::ConstId;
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
    pub breadth: Breadth,
    large: LargeObjects,
    /// No other cache has it. An address would not do, since a later program may get the same.
    number: usize,
}

impl Default for Cache {
    fn default() -> Self {
        static CACHES: AtomicUsize = AtomicUsize::new(0);
        let number = CACHES.fetch_add(1, Relaxed);
        Cache {
            shelves: Mutex::default(),
            states: AtomicUsize::new(0),
            breadth: Breadth::default(),
            large: LargeObjects::default(),
            number,
        }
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

/// What the searches so far have shown to be worth compiling for.
#[derive(Clone, Copy)]
struct Earned {
    is_large: bool,
    is_thin: bool,
}

impl Earned {
    fn is_met_by(self, Compiled { routine, .. }: &Compiled) -> bool {
        !(self.is_large && routine.could_unroll_more || self.is_thin && routine.could_branch)
    }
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
        let earned = Earned { is_large, is_thin: (is_large || cfg!(test)) && self.breadth.is_thin() };
        spare::take(label, case, |ready| earned.is_met_by(&ready.compiled))
            .or_else(|| self.fetch(task, case, label, earned))
    }

    #[inline(never)]
    fn fetch<'p>(&self, task: Task<'p>, case: &Case<'_, 'p>, label: Label, earned: Earned) -> Option<Box<Ready>> {
        let key = label.key;
        let known = {
            let mut shelves = self.lock();
            let variants = shelves.variants.entry(key).or_default();
            variants.uses += 1;
            variants.clone()
        };
        let mut worthy = known.compiled.iter().filter(|compiled| earned.is_met_by(compiled));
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
            case_varies: is_general || program.has_many_cases(),
            params_vary: is_general || has_settings,
            is_large: earned.is_large,
            is_brief: case.search.is_some() && case.instance.is_input_short && !earned.is_large,
            is_thin: earned.is_thin,
            shares_ends: false,
            seen: &mut seen,
            laid_out: &|value| self.large.repr_of(value),
        };
        let compiled = Compiled::new(lower(task, *case, specialisation), case, &self.large).map(Arc::new);
        {
            let mut shelves = self.lock();
            shelves.seen.extend(seen);
            let variants = shelves.variants.entry(key).or_default();
            variants.compilations += 1;
            variants.compiled = compiled.iter().chain(variants.compiled.iter()).take(MOST_VARIANTS).cloned().collect();
        }
        Ready::new(&compiled?, case, Some(label))
    }

    /// A routine for this search alone, with all of its constants compiled in.
    pub fn tailored<'p>(
        &self,
        task: Task<'p>,
        case: &Case<'_, 'p>,
        shares_ends: bool,
        is_thin: bool,
    ) -> Option<Box<Ready>> {
        let seen = &mut FxHashMap::default();
        let specialisation = Specialisation {
            input_varies: false,
            case_varies: false,
            params_vary: false,
            is_large: true,
            is_brief: false,
            is_thin,
            shares_ends,
            seen,
            laid_out: &|value| self.large.repr_of(value),
        };
        let compiled = Compiled::new(lower(task, *case, specialisation), case, &self.large)?;
        Ready::new(&Arc::new(compiled), case, None)
    }
}

//! The compiled routines of one search, run on batches of states.

mod frontier;

use std::sync::Arc;

use super::cache::{Cache, STATES_PER_COMPILATION, tailored};
use super::jit::is_available;
use super::ready::Ready;
use super::services::holds;
use super::spare::set_aside;
use crate::budget::Stop;
use crate::graph::{Advance, Batch, Edges, Fifo, Marks};
use crate::layout::{Probe, Searched};
use crate::lower::Task;
use crate::lower::routine::{Case, Exit, FUEL, Filter, SPARE_EDGES, slot};

/// The spare edges of wider states would take too much memory.
const MOST_WORDS: usize = 1 << 12;
/// The buffer of edges grows beyond this many words only for a single state.
const USUAL_BUFFER_WORDS: usize = 1 << 15;
const USUAL_SEARCH_ROOM: usize = 1 << 11;
/// A whole search pauses between two states, before its room is likely to run out.
const ROOM_PER_STATE: usize = 4;
/// So many states pay for a routine where the interpreter has been standing in.
const STATES_PER_FIRST_COMPILATION: usize = 500;
/// A state that takes more instructions than this counts as several.
const USUAL_EFFORT: usize = 1000;

/// Replaying so many steps of routes takes about as long as compiling. The crate's own tests compile for every one.
const STEPS_PER_COMPILATION: usize = if cfg!(test) { 0 } else { 500 };

/// A visited table: its kind, its bytes, and how many states it has room for.
type Table = (Filter, *mut [u8], usize);

#[inline]
fn table_of(marks: Option<Marks>) -> Table {
    match marks {
        None => (Filter::None, &mut [], 1),
        Some(Marks::Bits(bits)) => (Filter::Bits, bytemuck::cast_slice_mut(bits), bits.len() * 64),
        Some(Marks::SmallCosts(marks)) => (Filter::SmallCosts, bytemuck::cast_slice_mut(marks), marks.len()),
        Some(Marks::Ranks(marks)) => (Filter::Ranks, bytemuck::cast_slice_mut(marks), marks.len()),
        Some(Marks::Costs(marks)) => (Filter::Costs, bytemuck::cast_slice_mut(marks), marks.len()),
        Some(Marks::Lists(marks, items)) => (Filter::Lists, bytemuck::cast_slice_mut(marks), marks.len() / items),
    }
}

/// Which loop a routine that goes through many batches is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loop {
    Queue,
    Stack,
    Frontier(Filter),
}

/// One routine, which is replaced by a better one as the search goes on.
#[derive(Default)]
struct Stage {
    ready: Option<Box<Ready>>,
    has_been_fetched: bool,
    /// How many more states it takes before it is tailored to this search.
    states_left: usize,
}

pub struct Machine {
    cache: Arc<Cache>,
    expand: Stage,
    filter: Filter,
    /// A whole search.
    search: Stage,
    search_loop: Loop,
    probes: [Stage; Probe::COUNT],
    /// How many edges the buffer is given room for.
    room: usize,
    states: usize,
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
    #[inline]
    fn ready<'p>(
        &mut self,
        task: Task<'p>,
        search: Searched<'_, 'p>,
        cache: &Cache,
        states: usize,
    ) -> Option<&mut Ready> {
        if self.states_left <= states {
            self.advance(task, search, cache);
        }
        self.states_left = self.states_left.saturating_sub(states);
        self.ready.as_deref_mut()
    }

    #[cold]
    fn advance<'p>(&mut self, task: Task<'p>, search: Searched<'_, 'p>, cache: &Cache) {
        let case = Case { instance: &search.query.instance, shape: search.layout.shape, search: Some(search) };
        // A search that outgrows its routine earns the unrolled one for all the cases.
        if self.ready.as_ref().is_some_and(|ready| ready.compiled.routine.could_unroll_more) {
            cache.count_states(STATES_PER_COMPILATION);
        } else if std::mem::replace(&mut self.has_been_fetched, true) {
            self.ready = tailored(task, &case).or(self.ready.take());
            self.states_left = usize::MAX;
            return;
        }
        self.ready = cache.shared(task, &case);
        self.states_left = match self.ready.as_ref().map(|ready| &ready.compiled.routine) {
            None => STATES_PER_FIRST_COMPILATION,
            Some(routine) if routine.could_unroll_more => {
                STATES_PER_COMPILATION / 4 / (1 + routine.effort / USUAL_EFFORT)
            }
            Some(routine) if routine.is_general && (routine.has_loops || !matches!(task, Task::Probe(_))) => {
                2 * STATES_PER_COMPILATION
            }
            Some(_) => usize::MAX,
        };
    }
}

/// Gives the routine a batch, which must be of this search's states.
#[inline]
fn load_batch(ready: &mut Ready, search: Searched, batch: Batch, first: usize) {
    let cost_items = search.model.cost_items(search.query.rules());
    assert!(batch.data.len() == batch.len() * search.layout.words && batch.costs.len() == batch.len() * cost_items);
    assert!(batch.len() <= i32::MAX as usize);
    let words = [batch.data.as_ptr() as i64, batch.costs.as_ptr() as i64, batch.len() as i64, first as i64];
    ready.environment[slot::STATES..=slot::NEXT].copy_from_slice(&words);
}

/// After `Exit::Tired`. Returns whether the routine should go on: one state that needs all of the fuel may never end.
#[cold]
fn refuel(ready: &mut Ready, search: Searched, tired_at: &mut Option<usize>, state: usize) -> Result<bool, Stop> {
    search.query.instance.budget.check()?;
    ready.environment[slot::FUEL] = FUEL;
    Ok(tired_at.replace(state) != Some(state))
}

impl Machine {
    pub fn new(search: Searched) -> Option<Self> {
        if search.layout.words > MOST_WORDS || !is_available() {
            return None;
        }
        Some(Machine {
            cache: search.query.instance.program.compiled.get()?,
            expand: Stage::default(),
            filter: Filter::None,
            search: Stage::default(),
            search_loop: Loop::Queue,
            probes: Default::default(),
            room: 2 * SPARE_EDGES,
            states: 0,
        })
    }

    /// Forgets which jumps were tried, for a search that starts over or drops the edges that it was given.
    pub fn restart(&mut self) {
        self.expanders().for_each(|ready| ready.runtime.jumps.clear());
    }

    /// How many states `prune when` has cut since the last call.
    pub fn take_pruned(&mut self) -> u64 {
        self.expanders().map(|ready| std::mem::take(&mut ready.environment[slot::PRUNED]) as u64).sum()
    }

    /// How many states a table of ranks has cut since the last call.
    pub fn take_dominated(&mut self) -> u64 {
        self.expanders().map(|ready| std::mem::take(&mut ready.environment[slot::DOMINATED]) as u64).sum()
    }

    fn expanders(&mut self) -> impl Iterator<Item = &mut Box<Ready>> {
        self.expand.ready.iter_mut().chain(&mut self.search.ready)
    }

    /// See `StateGraph::run_queue`. A state must be one word, and its cost one item.
    pub fn run_queue(&mut self, search: Searched, queue: &mut Fifo, visited: &mut [u64]) -> Result<Advance, Stop> {
        let first = queue.next;
        let pause_at = first + self.room / ROOM_PER_STATE;
        let inputs = [(slot::NEXT, first), (slot::COUNT, pause_at), (slot::LAYER_END, queue.layer_end)];
        let Some((exit, results)) = self.run_search(Task::RunQueue, search, &mut queue.reached, visited, &inputs)?
        else {
            return Ok(Advance::Stuck);
        };
        (queue.next, queue.layer_end) = (results[slot::NEXT] as usize, results[slot::LAYER_END] as usize);
        Ok(self.after_search(exit, queue.next - first))
    }

    /// See `StateGraph::run_stack`. A state must be one word, and its cost one item.
    pub fn run_stack(
        &mut self,
        search: Searched,
        stack: &mut Edges,
        visited: &mut [u64],
    ) -> Result<(Advance, usize), Stop> {
        let inputs = [(slot::COUNT, self.room / ROOM_PER_STATE)];
        let Some((exit, results)) = self.run_search(Task::RunStack, search, stack, visited, &inputs)? else {
            return Ok((Advance::Stuck, 0));
        };
        let (top, expanded) = (results[slot::NEXT] as usize, results[slot::EXPANDED] as usize);
        if exit != Exit::Done {
            stack.to.set_len(top + 1);
        }
        Ok((self.after_search(exit, expanded), expanded))
    }

    fn switch_to(&mut self, search_loop: Loop) {
        if search_loop != self.search_loop {
            (self.search, self.search_loop) = (Stage::default(), search_loop);
        }
    }

    /// Gives how the routine stopped, and its environment; `None` if it cannot run.
    fn run_search<'p>(
        &mut self,
        task: Task<'p>,
        search: Searched<'_, 'p>,
        reached: &mut Edges,
        visited: &mut [u64],
        inputs: &[(usize, usize)],
    ) -> Result<Option<(Exit, &[i64])>, Stop> {
        self.switch_to(if matches!(task, Task::RunStack) { Loop::Stack } else { Loop::Queue });
        let (count, capacity) = (reached.to.len(), reached.to.len() + self.room);
        let Some(ready) = self.search.ready(task, search, &self.cache, 0).filter(|_| capacity <= i32::MAX as usize)
        else {
            return Ok(None);
        };
        let (states, costs, sources) = reached.with_room(self.room);
        assert!(states.len() == capacity && costs.len() == capacity && search.layout.words == 1);
        assert!(search.model.cost_items(search.query.rules()) == 1 && !visited.is_empty());
        let (states, costs, sources): (*mut [u64], *mut [i64], *mut [u32]) = (states, costs, sources);
        let table: *mut [u64] = visited;
        let buffers = [states.cast::<u8>(), costs.cast(), sources.cast()].map(|buffer| buffer as i64);
        let environment = &mut ready.environment[..slot::FIRST_FREE];
        environment[slot::STATES..=slot::COSTS].copy_from_slice(&buffers[..2]);
        environment[slot::OUT_STATES..=slot::OUT_SOURCES].copy_from_slice(&buffers);
        (environment[slot::OUT_COUNT], environment[slot::OUT_CAPACITY]) = (count as i64, capacity as i64);
        (environment[slot::VISITED], environment[slot::VISITED_MASK]) =
            (table.cast::<u8>() as i64, table.len() as i64 * 64 - 1);
        inputs.iter().for_each(|&(slot, number)| environment[slot] = number as i64);
        let is_buffer = |a, b| holds(states, a, b) || holds(costs, a, b) || holds(sources, a, b) || holds(table, a, b);
        // SAFETY: the sizes were checked above.
        let exit = unsafe { ready.run(&search.query.instance, None, &is_buffer) }?;
        reached.to.set_len(ready.environment[slot::OUT_COUNT] as usize);
        if !matches!(exit, Exit::Done | Exit::AtGoal) {
            ready.tidy_up();
            ready.runtime.jumps.clear();
            ready.environment[slot::FUEL] = FUEL;
            search.query.instance.budget.check()?;
        }
        Ok(Some((exit, &ready.environment)))
    }

    fn after_search(&mut self, exit: Exit, expanded: usize) -> Advance {
        if self.room < USUAL_SEARCH_ROOM {
            self.room *= 2;
        }
        self.count_expanded(exit, expanded)
    }

    fn count_expanded(&mut self, exit: Exit, expanded: usize) -> Advance {
        self.states += expanded;
        self.search.states_left = self.search.states_left.saturating_sub(expanded);
        match exit {
            Exit::AtGoal => Advance::AtGoal,
            Exit::Done => Advance::Paused,
            Exit::Tired if expanded > 0 => Advance::Paused,
            _ => Advance::Stuck,
        }
    }

    /// Adds the edges of the states from `first` on, with their ranks and less those that `prune when` cuts. Given
    /// `marks`, it adds only those that improve on them.
    ///
    /// Returns the place of the first state that the interpreter must take, or else the length of the batch.
    #[inline]
    pub fn expand(
        &mut self,
        search: Searched,
        batch: Batch,
        first: usize,
        marks: Option<Marks>,
        out: &mut Edges,
    ) -> Result<usize, Stop> {
        self.expand_with(search, batch, first, table_of(marks), out)
    }

    /// Gives the edges of one state as `Filter::Numbered` says, or some of them; none until routes pay for compiling.
    pub fn number_edges(&mut self, search: Searched, state: Batch, out: &mut Edges) -> Result<(), Stop> {
        let question = std::ptr::from_ref(search.query.question) as usize;
        if self.filter == Filter::Numbered || self.cache.count_work(question, 1) > STEPS_PER_COMPILATION {
            self.expand_with(search, state, 0, (Filter::Numbered, &mut [], 1), out)?;
        }
        Ok(())
    }

    #[inline]
    fn expand_with(
        &mut self,
        search: Searched,
        batch: Batch,
        mut first: usize,
        (filter, table, states): Table,
        out: &mut Edges,
    ) -> Result<usize, Stop> {
        if filter != self.filter {
            (self.expand, self.filter) = (Stage::default(), filter);
        }
        self.states += batch.len() - first;
        let Some(ready) = self.expand.ready(Task::Expand(filter), search, &self.cache, batch.len() - first) else {
            return Ok(first);
        };
        let (words, cost_items) = (search.layout.words, search.model.cost_items(search.query.rules()));
        let mut tired_at = None;
        loop {
            load_batch(ready, search, batch, first);
            let (room, before) = (self.room, out.to.len());
            let (targets, costs, sources) = out.spare(room);
            assert!(targets.len() == room * words && costs.len() == room * cost_items && states > 0);
            let (targets, costs, sources): (*mut [u64], *mut [i64], *mut [u32]) = (targets, costs, sources);
            let buffers = [targets.cast::<u8>(), costs.cast(), sources.cast()].map(|buffer| buffer as i64);
            let environment = &mut ready.environment[..slot::FIRST_FREE];
            environment[slot::OUT_STATES..=slot::OUT_SOURCES].copy_from_slice(&buffers);
            (environment[slot::OUT_COUNT], environment[slot::OUT_CAPACITY]) = (0, room as i64);
            (environment[slot::VISITED], environment[slot::VISITED_MASK]) =
                (table.cast::<u8>() as i64, states as i64 - 1);
            let is_buffer = |a, b| {
                holds(batch.data, a, b)
                    || holds(batch.costs, a, b)
                    || holds(table, a, b)
                    || holds(targets, a, b)
                    || holds(costs, a, b)
                    || holds(sources, a, b)
            };
            // SAFETY: the sizes were checked above.
            let exit = unsafe { ready.run(&search.query.instance, None, &is_buffer) }?;
            out.to.set_len(before + ready.environment[slot::OUT_COUNT] as usize);
            if exit == Exit::Done {
                return Ok(batch.len());
            }
            let stopped_at = ready.environment[slot::NEXT] as usize;
            ready.tidy_up();
            // The state will be taken again. Edges that are marked already must stay, and will not come twice.
            while filter == Filter::None && out.to.len() > before && out.source(out.to.len() - 1) == stopped_at {
                out.to.set_len(out.to.len() - 1);
            }
            let goes_on = match exit {
                Exit::Tired => refuel(ready, search, &mut tired_at, stopped_at)?,
                Exit::Full if stopped_at > first && room * words >= USUAL_BUFFER_WORDS => true,
                Exit::Full if room < i32::MAX as usize / 2 => {
                    search.query.instance.budget.reserve(2 * room * (words + 2) * size_of::<u64>())?;
                    self.room *= 2;
                    true
                }
                _ => false,
            };
            if !goes_on {
                return Ok(stopped_at);
            }
            ready.runtime.jumps.clear();
            first = stopped_at;
        }
    }

    /// Writes a number for each state from `first` on. Returns as `expand` does.
    #[inline]
    pub fn probe(
        &mut self,
        probe: Probe,
        search: Searched,
        batch: Batch,
        mut first: usize,
        out: &mut [i64],
    ) -> Result<usize, Stop> {
        let stage = &mut self.probes[probe as usize];
        let Some(ready) = stage.ready(Task::Probe(probe), search, &self.cache, batch.len() - first) else {
            return Ok(first);
        };
        let out: *mut [i64] = &mut out[..batch.len()];
        let mut tired_at = None;
        loop {
            load_batch(ready, search, batch, first);
            ready.environment[slot::OUT_COSTS] = out.cast::<i64>() as i64;
            let is_buffer = |a, b| holds(batch.data, a, b) || holds(batch.costs, a, b) || holds(out, a, b);
            // SAFETY: the sizes were checked above.
            let exit = unsafe { ready.run(&search.query.instance, None, &is_buffer) }?;
            if exit == Exit::Done {
                return Ok(batch.len());
            }
            first = ready.environment[slot::NEXT] as usize;
            ready.tidy_up();
            if exit != Exit::Tired || !refuel(ready, search, &mut tired_at, first)? {
                return Ok(first);
            }
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.cache.count_states(self.states);
    }
}

//! The compiled routines of one search, run on batches of states.

mod frontier;
mod stage;
mod table;

use stage::Stage;
use table::Table;

use super::cache::Cache;
use super::jit::is_available;
use super::ready::Ready;
use super::services::holds;
use crate::budget::Stop;
use crate::graph::{Advance, Batch, Edges, Fifo, Marks};
use crate::layout::{Probe, Searched};
use crate::lower::Task;
use crate::lower::routine::{Exit, Filter, SPARE_EDGES, slot};

/// The spare edges of wider states would take too much memory.
const MOST_WORDS: usize = 1 << 12;
/// The buffer of edges grows beyond this many words only for a single state.
const USUAL_BUFFER_WORDS: usize = 1 << 15;
/// A whole search is given room for so many more edges on each run. The crate's own tests must often run out of it.
const SEARCH_ROOM: usize = if cfg!(test) { 2 * SPARE_EDGES } else { 1 << 11 };
/// It pauses after so many states, before that is likely to run out.
const STATES_PER_RUN: usize = SEARCH_ROOM / 4;
/// The room of a whole search would be too large for wider states.
const MOST_QUEUED_WORDS: usize = 4;

/// Replaying so many steps of routes takes about as long as compiling. The crate's own tests compile for every one.
const STEPS_PER_COMPILATION: usize = if cfg!(test) { 0 } else { 500 };

/// Which loop a routine that goes through many batches is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loop {
    Queue(Filter),
    Stack(Filter),
    Frontier(Filter),
}

pub struct Machine<'c> {
    cache: &'c Cache,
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
    ready.refuel();
    Ok(tired_at.replace(state) != Some(state))
}

impl<'c> Machine<'c> {
    #[inline]
    pub fn new(search: Searched<'_, 'c>) -> Option<Self> {
        if search.layout.words > MOST_WORDS || !is_available() {
            return None;
        }
        Some(Machine {
            cache: search.query.instance.program.compiled.peek()?,
            expand: Stage::default(),
            filter: Filter::None,
            search: Stage::default(),
            search_loop: Loop::Queue(Filter::None),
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

    /// See `StateGraph::run_queue`.
    pub fn run_queue(&mut self, search: Searched, queue: &mut Fifo, marks: Marks) -> Result<Advance, Stop> {
        let (first, table) = (queue.next, Table::of(Some(marks)));
        if search.layout.words > MOST_QUEUED_WORDS {
            return Ok(Advance::Stuck);
        }
        self.switch_to(Loop::Queue(table.filter));
        let pause_at = first + STATES_PER_RUN;
        let inputs = [(slot::NEXT, first), (slot::COUNT, pause_at), (slot::LAYER_END, queue.layer_end)];
        let task = Task::RunQueue(table.filter);
        let Some((exit, results)) = self.run_search(task, search, &mut queue.reached, table, &inputs)? else {
            return Ok(Advance::Stuck);
        };
        (queue.next, queue.layer_end) = (results[slot::NEXT] as usize, results[slot::LAYER_END] as usize);
        if let waiting @ 1.. = queue.reached.to.len() - queue.next {
            self.cache.breadth.note(1, waiting);
        }
        Ok(self.count_expanded(exit, queue.next - first))
    }

    /// See `StateGraph::run_stack`.
    pub fn run_stack(&mut self, search: Searched, stack: &mut Edges, marks: Marks) -> Result<(Advance, usize), Stop> {
        let table = Table::of(Some(marks));
        let Filter::Seen(seen) = table.filter else { return Ok((Advance::Stuck, 0)) };
        assert!(search.layout.words == 1);
        self.switch_to(Loop::Stack(table.filter));
        let inputs = [(slot::COUNT, STATES_PER_RUN)];
        let Some((exit, results)) = self.run_search(Task::RunStack(seen), search, stack, table, &inputs)? else {
            return Ok((Advance::Stuck, 0));
        };
        let (top, expanded) = (results[slot::NEXT] as usize, results[slot::EXPANDED] as usize);
        if exit != Exit::Done {
            stack.to.set_len(top + 1);
        }
        Ok((self.count_expanded(exit, expanded), expanded))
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
        table: Table,
        inputs: &[(usize, usize)],
    ) -> Result<Option<(Exit, &[i64])>, Stop> {
        let (count, capacity) = (reached.to.len(), reached.to.len() + SEARCH_ROOM);
        let Some(ready) = self.search.ready(task, search, self.cache, 0).filter(|_| capacity <= i32::MAX as usize)
        else {
            return Ok(None);
        };
        let (states, costs, sources) = reached.with_room(SEARCH_ROOM);
        assert!(states.len() == capacity * search.layout.words);
        assert!(costs.len() == capacity * search.model.cost_items(search.query.rules()));
        let (states, costs, sources): (*mut [u64], *mut [i64], *mut [u32]) = (states, costs, sources);
        let buffers = [states.cast::<u8>(), costs.cast(), sources.cast()].map(|buffer| buffer as i64);
        let environment = &mut ready.environment[..slot::FIRST_FREE];
        environment[slot::STATES..=slot::COSTS].copy_from_slice(&buffers[..2]);
        environment[slot::OUT_STATES..=slot::OUT_SOURCES].copy_from_slice(&buffers);
        (environment[slot::OUT_COUNT], environment[slot::OUT_CAPACITY]) = (count as i64, capacity as i64);
        table.lend(environment);
        inputs.iter().for_each(|&(slot, number)| environment[slot] = number as i64);
        let is_buffer = |a, b| holds(states, a, b) || holds(costs, a, b) || holds(sources, a, b) || table.holds(a, b);
        // SAFETY: the sizes were checked above.
        let exit = unsafe { ready.run(&search.query.instance, None, &is_buffer) }?;
        reached.to.set_len(ready.environment[slot::OUT_COUNT] as usize);
        if !matches!(exit, Exit::Done | Exit::AtGoal) {
            ready.recover();
            search.query.instance.budget.check()?;
        }
        Ok(Some((exit, &ready.environment)))
    }

    fn count_expanded(&mut self, exit: Exit, expanded: usize) -> Advance {
        self.states += expanded;
        self.search.count(expanded);
        match exit {
            Exit::AtGoal => Advance::AtGoal,
            Exit::Done => Advance::Paused,
            Exit::Tired | Exit::Full if expanded > 0 => Advance::Paused,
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
        self.expand_with(search, batch, first, Table::of(marks), out)
    }

    /// Gives the edges of one state as `Filter::Numbered` says, or some of them; none until routes pay for compiling.
    pub fn number_edges(&mut self, search: Searched, state: Batch, out: &mut Edges) -> Result<(), Stop> {
        let question = std::ptr::from_ref(search.query.question) as usize;
        if self.filter == Filter::Numbered || self.cache.count_work(question, 1) > STEPS_PER_COMPILATION {
            self.expand_with(search, state, 0, Table::numbering(), out)?;
        }
        Ok(())
    }

    #[inline]
    fn expand_with(
        &mut self,
        search: Searched,
        batch: Batch,
        mut first: usize,
        table: Table,
        out: &mut Edges,
    ) -> Result<usize, Stop> {
        let filter = table.filter;
        if filter != self.filter {
            (self.expand, self.filter) = (Stage::default(), filter);
        }
        self.states += batch.len() - first;
        let Some(ready) = self.expand.ready(Task::Expand(filter), search, self.cache, batch.len() - first) else {
            return Ok(first);
        };
        let (words, cost_items) = (search.layout.words, search.model.cost_items(search.query.rules()));
        let mut tired_at = None;
        loop {
            load_batch(ready, search, batch, first);
            let (room, before) = (self.room, out.to.len());
            let (targets, costs, sources) = out.spare(room);
            assert!(targets.len() == room * words && costs.len() == room * cost_items);
            let (targets, costs, sources): (*mut [u64], *mut [i64], *mut [u32]) = (targets, costs, sources);
            let buffers = [targets.cast::<u8>(), costs.cast(), sources.cast()].map(|buffer| buffer as i64);
            let environment = &mut ready.environment[..slot::FIRST_FREE];
            environment[slot::OUT_STATES..=slot::OUT_SOURCES].copy_from_slice(&buffers);
            (environment[slot::OUT_COUNT], environment[slot::OUT_CAPACITY]) = (0, room as i64);
            table.lend(environment);
            let is_buffer = |a, b| {
                holds(batch.data, a, b)
                    || holds(batch.costs, a, b)
                    || table.holds(a, b)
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
        let Some(ready) = stage.ready(Task::Probe(probe), search, self.cache, batch.len() - first) else {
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

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        self.cache.count_states(self.states);
    }
}

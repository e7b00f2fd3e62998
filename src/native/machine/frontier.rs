//! The loop of a best-first search. Where costs seldom tie its batches are tiny, so the routines are set up only once.

use super::{Loop, Machine, Table, USUAL_BUFFER_WORDS};
use crate::budget::Stop;
use crate::graph::{Advance, BATCH, Edges, Frontier, Meter, States};
use crate::layout::{Probe, Searched};
use crate::lower::Task;
use crate::lower::routine::{Exit, Filter, slot};
use crate::native::ready::Ready;
use crate::native::services::holds;
use crate::simd::wide;

/// So many words of states are expanded between two looks at the budget.
const WORDS_PER_RUN: usize = 1 << 12;

/// Runs a routine on the states of `batch`.
///
/// # Safety
/// They must be of the routine's search, and what it writes to must be as large as its environment says.
#[inline(always)]
unsafe fn run_on(
    ready: &mut Ready,
    search: Searched,
    batch: &States,
    is_output: impl Fn(i64, i64) -> bool,
) -> Result<Exit, Stop> {
    let (states, costs) = batch.buffers();
    let words = [states.as_ptr() as i64, costs.as_ptr() as i64, batch.len() as i64, 0];
    ready.environment[slot::STATES..=slot::NEXT].copy_from_slice(&words);
    let is_buffer = |a, b| holds(states, a, b) || holds(costs, a, b) || is_output(a, b);
    // SAFETY: the caller vouches for the sizes.
    unsafe { ready.run(&search.query.instance, None, &is_buffer) }
}

/// The state will be taken again. Edges that are marked already must stay, and will not come twice.
fn drop_unmarked_edges(edges: &mut Edges, filter: Filter, source: usize) {
    while filter == Filter::None && !edges.to.is_empty() && edges.source(edges.to.len() - 1) == source {
        edges.to.set_len(edges.to.len() - 1);
    }
}

impl Machine<'_> {
    /// See `StateGraph::run_frontier`. The frontier must have no edges. `note` is shown each batch.
    pub fn run_frontier(
        &mut self,
        search: Searched,
        frontier: &mut Frontier,
        meter: &mut Meter,
        note: impl FnMut(&States),
    ) -> Result<Advance, Stop> {
        wide(
            #[inline(always)]
            || self.advance_frontier(search, frontier, meter, note),
        )
    }

    #[inline(always)]
    fn advance_frontier(
        &mut self,
        search: Searched,
        frontier: &mut Frontier,
        meter: &mut Meter,
        mut note: impl FnMut(&States),
    ) -> Result<Advance, Stop> {
        let Frontier { queue, visited, batch, edges, estimates } = frontier;
        let table = Table::of(visited.marks());
        let filter = table.filter;
        self.switch_to(Loop::Frontier(filter));
        let Some(expander) = self.search.ready(Task::ExpandUntilGoal(filter), search, self.cache, 0) else {
            return Ok(Advance::Stuck);
        };
        let (room, mut estimator) = (self.room, None);
        if let Some(estimates) = estimates {
            let stage = &mut self.probes[Probe::Estimate as usize];
            let Some(ready) = stage.ready(Task::Probe(Probe::Estimate), search, self.cache, 0) else {
                return Ok(Advance::Stuck);
            };
            estimates.resize(room, 0);
            let numbers: *mut [i64] = estimates.as_mut_slice();
            ready.environment[slot::OUT_COSTS] = numbers.cast::<i64>() as i64;
            estimator = Some((ready, numbers));
        }
        let sizes = (search.layout.words, search.model.cost_items(search.query.rules()));
        assert!(batch.sizes() == sizes && edges.to.sizes() == sizes && edges.to.is_empty());
        assert!(batch.len() <= BATCH && room <= i32::MAX as usize);
        let (targets, costs, sources) = edges.spare(room);
        let (targets, costs, sources): (*mut [u64], *mut [i64], *mut [u32]) = (targets, costs, sources);
        let buffers = [targets.cast::<u8>(), costs.cast(), sources.cast()].map(|buffer| buffer as i64);
        let environment = &mut expander.environment[..slot::FIRST_FREE];
        environment[slot::OUT_STATES..=slot::OUT_SOURCES].copy_from_slice(&buffers);
        environment[slot::OUT_CAPACITY] = room as i64;
        table.lend(environment);
        let is_output = |a, b| table.holds(a, b) || holds(targets, a, b) || holds(costs, a, b) || holds(sources, a, b);

        let (mut batches, mut expanded, due) = (0, 0, WORDS_PER_RUN.div_ceil(sizes.0));
        let exit = loop {
            if batch.is_empty() {
                if !queue.take(BATCH, batch) {
                    break Exit::Done;
                }
                visited.settle(batch);
                if batch.is_empty() {
                    continue;
                }
            }
            if expanded >= due {
                break Exit::Done;
            }
            note(batch);
            expander.environment[slot::OUT_COUNT] = 0;
            // SAFETY: the sizes were checked above. `edges` only shrinks, and a table that the routine marks stays put.
            let exit = unsafe { run_on(expander, search, batch, is_output) }?;
            edges.to.set_len(expander.environment[slot::OUT_COUNT] as usize);
            let done = expander.environment[slot::NEXT] as usize;
            batches += 1;
            expanded += done;
            if exit == Exit::Done {
                batch.clear();
            } else {
                expander.recover();
                drop_unmarked_edges(edges, filter, done);
                batch.drop_first(done);
            }
            if filter == Filter::None {
                visited.sift(edges, meter)?;
            }
            if exit != Exit::Done {
                break exit;
            }
            if let Some((ready, numbers)) = &mut estimator {
                // SAFETY: there are as many numbers as there is room for edges.
                if unsafe { run_on(ready, search, &edges.to, |a, b| holds(*numbers, a, b)) }? != Exit::Done {
                    ready.recover();
                    break Exit::Done;
                }
            }
            queue.push_inline(edges.targets(), estimates.as_deref().map_or(&[], Vec::as_slice));
            edges.clear();
        };
        self.cache.breadth.note(batches, expanded);
        meter.dominated += self.take_dominated();
        meter.visit(expanded)?;
        search.query.instance.budget.check()?;
        self.probes[Probe::Estimate as usize].count(expanded);
        if exit == Exit::Full && room * sizes.0 < USUAL_BUFFER_WORDS {
            self.room *= 2;
            return Ok(self.count_expanded(Exit::Done, expanded));
        }
        Ok(self.count_expanded(exit, expanded))
    }
}

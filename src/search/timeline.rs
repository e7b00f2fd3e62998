//! The states at an exact time, found a tick at a time with only the coming ticks in memory.
//!
//! Once those repeat, it skips whole periods. The graph's costs must be times, and a state must fix its own future.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::BATCH;
use crate::budget::Stop;
use crate::graph::{Batch, Cost, Edges, Meter, Profile, StateGraph, States, Visited};
use crate::simd::wide;

struct Tick {
    visited: Visited,
    arrivals: Edges,
    /// Where the arrivals begin that `visited` has not seen, if there are any.
    unsifted: Option<usize>,
}

struct Calendar {
    profile: Profile,
    ticks: BTreeMap<i64, Tick>,
    /// Past ticks, emptied, whose tables have grown to the size that this search needs.
    spare: Vec<Tick>,
    /// The times that have unsifted arrivals.
    added_to: Vec<i64>,
    /// What most moves have taken lately.
    usual_duration: i64,
    /// The arrivals of those that took another time. It is kept for its memory.
    strays: States,
}

/// The coming ticks, each with how far off it is and the words of its states in order.
type Snapshot = Vec<(i64, Vec<u64>)>;

impl Calendar {
    fn tick(&mut self, time: i64) -> &mut Tick {
        let (profile, spare) = (self.profile, &mut self.spare);
        self.ticks.entry(time).or_insert_with(|| {
            spare.pop().unwrap_or_else(|| Tick {
                visited: Visited::for_one_cost(profile),
                arrivals: Edges::shaped(profile),
                unsifted: None,
            })
        })
    }

    fn add(&mut self, batch: Batch, meter: &mut Meter) -> Result<(), Stop> {
        let mut start = 0;
        for run in batch.costs.chunk_by(|a, b| a == b) {
            let tick = self.tick(run[0]);
            let is_first_run = tick.unsifted.is_none();
            tick.unsifted.get_or_insert(tick.arrivals.to.len());
            tick.arrivals.append_targets(batch.slice(start..start + run.len()));
            self.added_to.extend(is_first_run.then_some(run[0]));
            start += run.len();
        }
        while let Some(time) = self.added_to.pop() {
            let Tick { visited, arrivals, unsifted } = self.tick(time);
            visited.sift_from(arrivals, unsifted.take().unwrap_or_default(), meter)?;
        }
        Ok(())
    }

    /// Adds what a batch leads to, of the first of these times. The edges of the usual duration are made in their place.
    fn expand(
        &mut self,
        graph: &mut dyn StateGraph,
        batch: Batch,
        times: RangeInclusive<i64>,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let (now, mut strays) = (*times.start(), std::mem::replace(&mut self.strays, batch.alike()));
        let usual = now.saturating_add(self.usual_duration).min(*times.end());
        let Tick { visited, arrivals, .. } = self.tick(usual);
        let first = arrivals.to.len();
        graph.expand(batch, arrivals)?;
        strays.clear();
        wide(
            #[inline(always)]
            || arrivals.part_by_cost(first, usual, &mut strays),
        );
        let are_most_strays = strays.len() > arrivals.to.len() - first;
        visited.sift_from(arrivals, first, meter)?;
        if are_most_strays {
            self.usual_duration = strays.batch().spent(0) - now;
        }
        self.add(strays.batch(), meter)?;
        self.strays = strays;
        Ok(())
    }

    fn pass(&mut self, time: i64) {
        if let Some(mut tick) = self.ticks.remove(&time) {
            tick.visited.forget(tick.arrivals.targets());
            tick.arrivals.clear();
            self.spare.push(tick);
        }
    }

    fn sizes(&self, now: i64) -> impl Iterator<Item = (i64, usize)> {
        self.ticks.iter().map(move |(time, tick)| (time - now, tick.arrivals.to.len()))
    }

    /// Equal for equal snapshots, and far cheaper to take.
    fn digest(&self) -> u64 {
        let states = self.ticks.values().flat_map(|tick| tick.arrivals.to.batch().data.chunks(self.profile.words));
        states.fold(0, |sum: u64, state| {
            sum.wrapping_add(crate::graph::StateTable::hash(state).rotate_left(17).wrapping_mul(state[0] | 1))
        })
    }

    fn snapshot(&self, now: i64) -> Snapshot {
        let sorted = |tick: &Tick| {
            let mut states: Vec<&[u64]> = tick.arrivals.to.batch().data.chunks(self.profile.words).collect();
            states.sort_unstable();
            states.concat()
        };
        self.ticks.iter().map(|(time, tick)| (time - now, sorted(tick))).collect()
    }

    fn postpone(&mut self, by: i64, meter: &mut Meter) -> Result<(), Stop> {
        for (time, tick) in std::mem::take(&mut self.ticks) {
            let mut later = States::shaped(self.profile);
            tick.arrivals
                .to
                .batch()
                .data
                .chunks(self.profile.words)
                .for_each(|state| later.push(state, Cost::from(time.saturating_add(by))));
            self.add(later.batch(), meter)?;
        }
        Ok(())
    }
}

/// Shows `visit` the states at the time `end`, with whether each is a goal.
pub fn states_at<G: StateGraph>(
    graph: &mut G,
    end: i64,
    meter: &mut Meter,
    visit: &mut super::Visit<G>,
) -> Result<(), Stop> {
    let profile = graph.profile();
    let mut calendar = Calendar {
        profile,
        ticks: BTreeMap::new(),
        spare: vec![],
        added_to: vec![],
        usual_duration: 1,
        strays: States::new(graph),
    };
    let (mut batch, mut marks) = (States::new(graph), Vec::new());
    graph.starts(&mut batch)?;
    calendar.add(batch.batch(), meter)?;
    // Brent's method: compare with a snapshot that is taken afresh after twice as many ticks each time.
    let (mut earlier, mut steps, mut next_snapshot) = (None::<(i64, u64, Snapshot)>, 0u64, 64);
    while let Some(&now) = calendar.ticks.keys().next().filter(|&&now| now <= end) {
        if let Some((then, digest, snapshot)) = &earlier
            && calendar.sizes(now).eq(snapshot.iter().map(|(after, states)| (*after, states.len() / profile.words)))
            && calendar.digest() == *digest
            && calendar.snapshot(now) == *snapshot
        {
            calendar.postpone((end - now) / (now - then) * (now - then), meter)?;
            (earlier, next_snapshot) = (None, u64::MAX);
            continue;
        }
        steps += 1;
        if steps == next_snapshot {
            (earlier, next_snapshot) = (Some((now, calendar.digest(), calendar.snapshot(now))), steps * 2);
        }
        // Moves that take no time add to the tick that is being worked through.
        let mut done = 0;
        while let Some(tick) = calendar.ticks.get(&now).filter(|tick| done < tick.arrivals.to.len()) {
            let upto = tick.arrivals.to.len().min(done + BATCH);
            batch.clear();
            batch.append(tick.arrivals.to.batch().slice(done..upto));
            tick.visited.drop_bettered(&mut batch);
            done = upto;
            if now == end {
                super::cheapest_goal(graph, batch.batch(), &mut marks)?;
                visit(graph, batch.batch(), &marks)?;
                batch.retain_from(0, |index| !marks[index]);
            }
            meter.visit(batch.len())?;
            if let Some(arrival) =
                profile.uniform_cost.and_then(|duration| now.checked_add(duration)).filter(|&time| time <= end)
            {
                let Tick { visited, arrivals, .. } = calendar.tick(arrival);
                graph.expand_unseen(batch.batch(), visited, arrivals, meter)?;
                continue;
            }
            calendar.expand(graph, batch.batch(), now..=end, meter)?;
        }
        calendar.pass(now);
    }
    calendar.spare.into_iter().for_each(|tick| tick.visited.retire());
    Ok(())
}

//! A plain search by the reference rules, with nothing pruned, and all that it saw.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Query;
use crate::budget::Stop;
use crate::diagnostic::Span;
use crate::eval::{Attempt, State};
use crate::ir::Clock;
use crate::options::Options;
use crate::solve::unpruned_reference;
use crate::value::{Cell, CellSet, Value};

const MOST_TRAILS: usize = 1 << 17;
const MOST_TIMES: usize = 6;

pub struct Survey {
    pub reached: CellSet,
    /// For each cell that was reached, by its index, the fewest moves to it.
    pub moves_to: FxHashMap<u32, u32>,
    pub refusals: FxHashMap<Refusal, Tally>,
    pub goal_times: BTreeSet<i64>,
    pub states: usize,
    pub is_whole: bool,
    pub has_a_goal: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Refusal {
    pub from: Cell,
    /// The cell that the move was bound for.
    pub to: Cell,
    pub rule: Span,
}

pub struct Tally {
    pub count: u64,
    /// The first few at which the rule refused, as it saw them.
    pub times: Vec<i64>,
    /// As the rule saw them the first time.
    pub variables: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Moves {
    AsDeclared,
    /// It ends at the first goal.
    WithWaiting,
}

impl Survey {
    fn note_refusal(&mut self, refusal: Refusal, state: &State) {
        let first = || Tally { count: 0, times: vec![], variables: state.variables.clone() };
        let tally = self.refusals.entry(refusal).or_insert_with(first);
        let time = state.clocks[Clock::Time as usize];
        tally.count += 1;
        if tally.times.len() < MOST_TIMES && !tally.times.contains(&time) {
            tally.times.push(time);
        }
    }
}

/// It stops at `most` states, and says so.
pub fn survey<'p>(query: &Query<'p>, options: &'p Options, most: usize, moves: Moves) -> Result<Survey, Stop> {
    let (mut reference, shape) = (unpruned_reference(query, options)?, query.instance.shape()?);
    let mut survey = Survey {
        reached: CellSet::empty(shape),
        moves_to: FxHashMap::default(),
        refusals: FxHashMap::default(),
        goal_times: BTreeSet::new(),
        states: 0,
        is_whole: true,
        has_a_goal: false,
    };
    let (mut seen, mut queue) = (FxHashSet::<Box<[u64]>>::default(), VecDeque::<State>::new());
    reference.start_states(&mut |state, packed| queue.extend(seen.insert(packed.into()).then(|| state.clone())))?;
    let most = if reference.model.has_trail { most.min(MOST_TRAILS * 4 / (4 + reference.layout.words)) } else { most };
    while let Some(state) = queue.pop_front() {
        survey.states += 1;
        query.instance.budget.check()?;
        if reference.layout.has_walker && !survey.reached.contains(state.pos) {
            let index = shape.delta(state.pos) as usize;
            survey.reached.insert(index);
            survey.moves_to.insert(index as u32, state.clocks[Clock::Moves as usize] as u32);
        }
        let timely = State {
            clocks: [query.exactly_at.unwrap_or(state.clocks[0]), state.clocks[1], state.clocks[2]],
            ..state.clone()
        };
        if reference.is_goal(&timely).unwrap_or(false) {
            survey.goal_times.insert(state.clocks[Clock::Time as usize]);
        }
        survey.has_a_goal |= reference.is_goal(&state).unwrap_or(false);
        if moves == Moves::WithWaiting {
            if survey.has_a_goal {
                break;
            }
            if reference.attempt_to_wait(&state).unwrap_or(false)
                && seen.len() < most
                && seen.insert(reference.arrived().1.into())
            {
                queue.push_back(reference.arrived().0.clone());
            }
        }
        for choice in reference.choices(&state).unwrap_or_default().iter() {
            match reference.attempt(&state, choice) {
                Ok(Attempt::Made(_)) if seen.len() >= most => survey.is_whole &= seen.contains(reference.arrived().1),
                Ok(Attempt::Made(_)) if !seen.contains(reference.arrived().1) => {
                    seen.insert(reference.arrived().1.into());
                    queue.push_back(reference.arrived().0.clone());
                }
                Ok(Attempt::Refused(rule)) => {
                    let (from, refused) = (state.pos, reference.arrived().0);
                    let to = choice.bound_for(&query.instance, from, refused.pos);
                    survey.note_refusal(Refusal { from, to, rule }, refused);
                }
                Err(limit @ Stop::Limit(_)) => return Err(limit),
                _ => {}
            }
        }
    }
    Ok(survey)
}

//! Why there is no route.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scene;
use crate::analysis::{Query, cell_graph, uniform_step};
use crate::budget::Stop;
use crate::diagnostic::Span;
use crate::diagnostic::words::counted;
use crate::eval::{Attempt, State};
use crate::execute::{closest, goal_cells};
use crate::graph::{Facts, StateView};
use crate::ir::{Clock, Needs};
use crate::prune::{Parity, Prune};
use crate::solve::{Solver, unpruned_reference};
use crate::value::{Cell, CellSet};

/// The search for reasons stops here, and says so.
const MOST_STATES: usize = 1 << 21;
const MOST_TRAILS: usize = 1 << 17;
const MOST_TIMES: usize = 12;

pub struct WhyNot {
    pub reached: CellSet,
    pub closest: Option<Cell>,
    /// The explanation, a sentence a line. The first is the reason, if there is a simple one.
    pub lines: Vec<String>,
}

/// What a plain search saw.
struct Survey {
    reached: CellSet,
    /// By rule and by the cell that the move was bound for.
    refusals: FxHashMap<(Span, Cell), u64>,
    goal_times: BTreeSet<i64>,
    states: usize,
    is_whole: bool,
    has_a_goal: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Moves {
    AsDeclared,
    /// It ends at the first goal.
    WithWaiting,
}

/// Searches by the reference rules, with nothing pruned.
fn survey<'p>(
    solver: &Solver<'p>,
    query: &Query<'p>,
    scene: &Scene,
    most: usize,
    moves: Moves,
) -> Result<Survey, Stop> {
    let mut reference = unpruned_reference(query, solver.options)?;
    let mut survey = Survey {
        reached: CellSet::empty(scene.shape),
        refusals: FxHashMap::default(),
        goal_times: BTreeSet::new(),
        states: 0,
        is_whole: true,
        has_a_goal: false,
    };
    let (mut seen, mut queue) = (FxHashSet::<Box<[u64]>>::default(), VecDeque::<State>::new());
    reference.start_states(&mut |state, packed| queue.extend(seen.insert(packed.into()).then(|| state.clone())))?;
    let most = if reference.model.has_trail { MOST_TRAILS * 4 / (4 + reference.layout.words) } else { most };
    while let Some(state) = queue.pop_front() {
        survey.states += 1;
        query.instance.budget.check()?;
        if reference.layout.has_walker {
            survey.reached.insert(scene.shape.delta(state.pos) as usize);
        }
        let timely = State {
            clocks: [query.exactly_at.unwrap_or(state.clocks[0]), state.clocks[1], state.clocks[2]],
            ..state.clone()
        };
        if reference.is_goal(&timely).unwrap_or(false) {
            survey.goal_times.insert(state.clocks[Clock::Time as usize]);
        }
        if moves == Moves::WithWaiting {
            survey.has_a_goal = reference.is_goal(&state).unwrap_or(false);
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
                    *survey.refusals.entry((rule, reference.arrived().0.pos)).or_default() += 1
                }
                Err(limit @ Stop::Limit(_)) => return Err(limit),
                _ => {}
            }
        }
    }
    Ok(survey)
}

impl WhyNot {
    pub fn find<'p>(solver: &Solver<'p>, scene: &Scene<'p>) -> Result<Self, Stop> {
        let (query, source, layered) = (&scene.query, &scene.program.source, scene.program.is_layered());
        let seen = survey(solver, query, scene, MOST_STATES, Moves::AsDeclared)?;
        let mut lines: Vec<String> = simple_reason(query)?.into_iter().collect();
        let at_least = if seen.is_whole { "" } else { "at least " };
        lines.push(match query.rules().start {
            Some(_) => format!(
                "the walker can reach {at_least}{} of the {}",
                seen.reached.len(),
                counted(scene.shape.size(), "cell")
            ),
            None => format!("{at_least}{} can be reached, and none is a goal", counted(seen.states, "state")),
        });
        let nearest = closest(&seen.reached, &scene.goals);
        lines.extend(nearest.map(|(cell, steps)| match steps {
            0 => format!(
                "it gets to the goal's cell {}, but never as the goal or the arrival rules demand",
                cell.show(layered)
            ),
            _ => format!("its closest approach is {}, {} from the goal", cell.show(layered), counted(steps, "step")),
        }));
        let tally = |at_edge: bool| {
            let refusals = seen.refusals.iter().filter(|((_, cell), _)| !at_edge || !seen.reached.contains(*cell));
            refusals.fold(BTreeMap::<Span, u64>::new(), |mut counts, ((rule, _), count)| {
                *counts.entry(*rule).or_default() += count;
                counts
            })
        };
        let (counts, place) = Some(tally(true))
            .filter(|counts| !counts.is_empty() && query.rules().start.is_some())
            .map_or_else(|| (tally(false), ""), |counts| (counts, " at the edge of that region"));
        let mut counts: Vec<(Span, u64)> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        lines.extend(counts.iter().take(6).map(|&(rule, count)| {
            format!(
                "`{}` (line {}) blocked {}{place}",
                source.quote(rule),
                source.line_of(rule),
                counted(count, "move")
            )
        }));
        if let Some(latest) = query.latest {
            let horizon = latest.max(0).saturating_add(scene.shape.size().clamp(32, 4096) as i64);
            let later = survey(
                solver,
                &Query { latest: Some(horizon), exactly_at: None, ..query.clone() },
                scene,
                MOST_STATES / 4,
                Moves::AsDeclared,
            )?;
            let times: Vec<String> = later
                .goal_times
                .iter()
                .take(MOST_TIMES)
                .map(i64::to_string)
                .chain((later.goal_times.len() > MOST_TIMES || !later.is_whole).then(|| "…".to_string()))
                .collect();
            match later.goal_times.first() {
                Some(_) => lines.push(format!("the goal can be reached at t = {}", times.join(", "))),
                None if later.is_whole => lines.push(format!("the goal cannot be reached at any time up to {horizon}")),
                None => {}
            }
        }
        let has_time_rules = query.exactly_at.is_some() || query.first_reading(Needs::CLOCKS).is_some();
        if has_time_rules && survey(solver, query, scene, MOST_STATES / 4, Moves::WithWaiting)?.has_a_goal {
            lines.push("there would be a route if the walker could stand still, which `move wait` allows".to_string());
        }
        Ok(WhyNot { reached: seen.reached, closest: nearest.map(|(cell, _)| cell), lines })
    }
}

/// A reason that the graph of cells alone gives.
fn simple_reason(query: &Query) -> Result<Option<String>, Stop> {
    let Some(cells) = cell_graph(query)? else { return Ok(None) };
    let starts: Vec<Cell> = cells.starts.iter().map(|&start| cells.shape.cell(start as usize)).collect();
    let free = cells
        .links
        .iter()
        .map(|link| link.to)
        .filter(|to| cells.starts.len() > 1 || !cells.starts.contains(to))
        .collect::<FxHashSet<_>>()
        .len() as i64;
    let uses_cells_up = query.rules().no_revisits.is_some()
        && query.is_exact()
        && !cells.has_stays()
        && matches!(uniform_step(&query.instance, Clock::Time), Ok(Some(1)));
    let facts = std::sync::Arc::new(Facts::new(Some(cells), query.latest, query.is_exact()));
    let mut parity = Parity.prepare(&facts)?;
    let has_wrong_parity = starts
        .iter()
        .all(|&cell| parity(&StateView { cell: Some(cell), time: Some(0), trail: None, variable: &|_| None }));
    let word = |odd: bool| if odd { "odd" } else { "even" };
    Ok(match (starts.iter().filter_map(|&start| facts.time_to_goal(start)).min(), query.latest) {
        _ if starts.is_empty() => Some("there is no start that the rules allow".to_string()),
        (None, _) if goal_cells(query).is_some_and(|goals| goals.is_empty()) => {
            Some("the goal is on no cell of the grid; a cell is its row and then its column, from 0".to_string())
        }
        (None, _) => {
            Some("the goal is walled off: no moves lead there, even with every changing cell open".to_string())
        }
        (Some(needed), Some(latest)) if needed > latest => {
            Some(format!("the goal is at least {} away, and the time is up at {latest}", counted(needed, "tick")))
        }
        (_, Some(latest)) if has_wrong_parity => Some(format!(
            "the goal is an {} number of ticks away by every route, and the arrival time {latest} is {}",
            word(latest % 2 == 0),
            word(latest % 2 != 0)
        )),
        (_, Some(latest)) if uses_cells_up && latest > free => {
            Some(format!("the arrival time is {latest}, but only {} are free to step on", counted(free, "cell")))
        }
        _ => None,
    })
}

//! Why there is no route.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::{Moves, Refusal, Survey, Tally, survey};
use crate::analysis::{Query, cell_graph, uniform_step};
use crate::budget::Stop;
use crate::diagnostic::Span;
use crate::diagnostic::words::counted;
use crate::execute::{closest, goal_cells};
use crate::graph::{Facts, StateView};
use crate::ir::{Clock, Expr, Kind, Needs, Stmt};
use crate::options::Options;
use crate::prune::{Parity, Prune};
use crate::value::{Cell, CellSet};

/// The search for reasons stops here, and says so.
const MOST_STATES: usize = 1 << 21;
const MOST_TIMES: usize = 12;
const FALSE_HINT: &str =
    "there is a route, but `prune when` or `prune dominated` cuts it off, and so is false here; `--no-prune` shows it";

pub struct WhyNot {
    pub reached: CellSet,
    /// For each cell that was reached, by its index, the fewest moves to it.
    pub moves_to: FxHashMap<u32, u32>,
    /// The moves out of the region that was reached, which a rule refused: from, and to. Ascending.
    pub blocked: Vec<(Cell, Cell)>,
    pub closest: Option<Cell>,
    /// The explanation, a sentence a line. The first is the reason, if there is a simple one.
    pub lines: Vec<String>,
}

impl WhyNot {
    pub fn find<'p>(query: &Query<'p>, options: &'p Options, goals: &CellSet) -> Result<Self, Stop> {
        let (program, shape) = (query.instance.program, goals.shape());
        let (source, layered) = (&program.source, program.is_layered());
        let seen = survey(query, options, MOST_STATES, Moves::AsDeclared)?;
        if seen.has_a_goal {
            let lines = vec![FALSE_HINT.to_string()];
            return Ok(WhyNot {
                reached: seen.reached,
                moves_to: seen.moves_to,
                blocked: vec![],
                closest: None,
                lines,
            });
        }
        let mut lines: Vec<String> = simple_reason(query)?.into_iter().collect();
        let at_least = if seen.is_whole { "" } else { "at least " };
        lines.push(match query.rules().start {
            Some(_) => format!(
                "the walker can reach {at_least}{} of the {}",
                seen.reached.len(),
                counted(shape.size(), "cell")
            ),
            None => format!("{at_least}{} can be reached, and none is a goal", counted(seen.states, "state")),
        });
        let nearest = closest(&seen.reached, goals, program.wraps());
        lines.extend(nearest.map(|(cell, steps)| match steps {
            0 => format!(
                "it gets to the goal's cell {}, but never as the goal or the arrival rules demand",
                cell.show(layered)
            ),
            _ => format!("its closest approach is {}, {} from the goal", cell.show(layered), counted(steps, "step")),
        }));
        let tally = |at_edge: bool| {
            let refusals = seen.refusals.iter().filter(|(refusal, _)| !at_edge || !seen.reached.contains(refusal.to));
            refusals.fold(BTreeMap::<Span, u64>::new(), |mut counts, (refusal, tally)| {
                // A way from one cell to another counts once, as in the picture, however often it was tried.
                *counts.entry(refusal.rule).or_default() += if refusal.from != refusal.to { 1 } else { tally.count };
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
        lines.extend(nearest_miss(query, &seen, goals));
        if let Some(latest) = query.latest {
            let horizon = latest.max(0).saturating_add(shape.size().clamp(32, 4096) as i64);
            let unhurried = Query { latest: Some(horizon), exactly_at: None, ..query.clone() };
            let later = survey(&unhurried, options, MOST_STATES / 4, Moves::AsDeclared)?;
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
        if has_time_rules && survey(query, options, MOST_STATES / 4, Moves::WithWaiting)?.has_a_goal {
            lines.push("there would be a route if the walker could stand still, which `move wait` allows".to_string());
        }
        let mut blocked: Vec<(Cell, Cell)> =
            at_the_edge(&seen).map(|(refusal, _)| (refusal.from, refusal.to)).collect();
        blocked.sort_unstable();
        blocked.dedup();
        let closest = nearest.map(|(cell, _)| cell);
        Ok(WhyNot { reached: seen.reached, moves_to: seen.moves_to, blocked, closest, lines })
    }
}

fn at_the_edge(seen: &Survey) -> impl Iterator<Item = (&Refusal, &Tally)> {
    seen.refusals.iter().filter(|(refusal, _)| refusal.from != refusal.to && !seen.reached.contains(refusal.to))
}

/// Of the blocked moves that hung on the time or a variable, the nearest to the goal, with the numbers that decided it.
fn nearest_miss(query: &Query, seen: &Survey, goals: &CellSet) -> Option<String> {
    let (instance, program, layered) = (&query.instance, query.instance.program, query.instance.program.is_layered());
    let mut conditions = FxHashMap::<Span, &Expr>::default();
    program.rules.each_stmt(&mut |stmt| {
        if let Stmt::Require(condition, rule) = stmt
            && condition.needs.any_of(Needs::CLOCKS | Needs::VARIABLES)
        {
            conditions.insert(*rule, condition);
        }
    });
    let goals: Vec<Cell> = goals.cells().take(16).collect();
    let distance = |cell: Cell| goals.iter().map(|goal| goal.manhattan(cell)).min();
    let changing = at_the_edge(seen).filter(|(refusal, _)| conditions.contains_key(&refusal.rule));
    let (refusal, tally) = changing.min_by_key(|(refusal, _)| (distance(refusal.to), **refusal))?;
    let condition = conditions[&refusal.rule];

    let times: Vec<String> = tally.times.iter().map(i64::to_string).collect();
    let mut numbers = Vec::new();
    numbers.extend(condition.needs.any_of(Needs::CLOCKS).then(|| format!("t = {}", times.join(" or "))));
    for (index, (variable, value)) in program.rules.own_variables().iter().zip(&tally.variables).enumerate() {
        let is_read = condition.needs.any_of(Needs::variable(index));
        numbers.extend(is_read.then(|| format!("{} = {}", variable.name, value.show(layered))));
    }
    for (id, constant) in program.constants.iter().enumerate().filter(|(_, constant)| !constant.name.is_empty()) {
        let is_read = program.reaches(condition, &mut |part| matches!(part.kind, Kind::Const(read) if read == id));
        let number = is_read.then(|| instance.available(id)).flatten().filter(|value| value.scalar().is_some());
        numbers.extend(number.map(|number| format!("{} = {}", constant.name, number.show(layered))));
    }
    let (from, to, line) = (refusal.from.show(layered), refusal.to.show(layered), program.source.line_of(refusal.rule));
    Some(format!("line {line} blocked the move from {from} to {to} with {}", numbers.join(", ")))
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
            let rules = query.rules();
            let only_steps = rules.moves.iter().all(|step| step.name.is_empty());
            let reason = match only_steps && !rules.passable.is_empty() {
                true => "the goal is walled off: no moves lead there",
                false => "no moves lead to the goal",
            };
            let changes = rules.passable.iter().any(|rule| rule.expr().needs.any_of(Needs::CLOCKS | Needs::VARIABLES));
            Some(format!("{reason}{}", if changes { ", even with every changing cell open" } else { "" }))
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

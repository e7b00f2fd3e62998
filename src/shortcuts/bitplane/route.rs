//! Walks the first of the best routes under the reference rules, with the true clocks.

use crate::analysis::{PlaneRules, Query, initial_values};
use crate::compile::Trace;
use crate::eval::{Attempt, Eval, Frame, Namer, State};
use crate::graph::Cost;
use crate::ir::Clock;
use crate::kernel::{BestStates, Halt};

/// Ties go to the first start, then the first move that stays among the best states.
pub fn first(query: &Query, planes: &mut PlaneRules, best: &BestStates, measure: Clock) -> Result<Trace, Halt> {
    let (instance, shape) = (&*query.instance, query.instance.shape()?);
    let offsets = planes.free_steps()?.filter(|_| query.carried_on().is_none());
    let progress = |state: &State| (state.clocks[measure as usize], state.clocks[Clock::Moves as usize]);
    let is_best = |state: &State| {
        let (cell, time, (weight, moves)) =
            (shape.delta(state.pos), state.clocks[Clock::Time as usize], progress(state));
        planes.known_mode(&state.variables).is_some_and(|mode| best.has(cell as usize, mode, time, weight, moves))
    };
    let variables = initial_values(instance)?;
    let mut starts = query.starts.iter().map(|&pos| State { pos, variables: variables.clone(), ..State::default() });
    let (mut last, mut cost) = (starts.find(is_best).ok_or(Halt::Unfit)?, Cost::default());

    let are_choices_fixed =
        query.rules().moves.iter().flat_map(|step| &step.parameters).all(|(_, over)| over.is_fixed());
    let (mut trace, mut choices, mut namer) = (Trace::new(&last, 0), Vec::new(), Namer::default());
    let mut frame = Frame::new(instance.program);
    let mut eval = Eval::new(instance, &mut frame);
    'steps: while !best.ends_at(progress(&last)) {
        if trace.len() % 1024 == 1023 {
            instance.budget.check()?;
        }
        if choices.is_empty() || !are_choices_fixed {
            eval.enter(&last);
            choices = eval.choices(query.latest.unwrap_or(i64::MAX))?;
        }
        let (weight, moves) = progress(&last);
        let unlikely = offsets.as_ref().and_then(|offsets| {
            let targets = offsets.iter().map(|&offset| shape.index(last.pos.plus(offset)?));
            best.first_among(targets, (weight + 1, moves + 1))
        });
        for choice in choices.iter().skip(unlikely.unwrap_or(0)) {
            eval.enter(&last);
            if let Attempt::Made(step) = eval.attempt(choice, query.latest.unwrap_or(i64::MAX))?
                && is_best(&eval.frame.state)
            {
                cost = cost.checked_add(Cost(step.cost)).ok_or(Halt::Unfit)?;
                trace.push(namer.name(choice, instance, &last)?, &eval.frame.state, cost);
                std::mem::swap(&mut last, &mut eval.frame.state);
                continue 'steps;
            }
        }
        return Err(Halt::Unfit);
    }
    eval.enter(&last);
    for condition in query.goal_conditions() {
        if !eval.truth(condition)? {
            return Err(Halt::Unfit);
        }
    }
    Ok(trace)
}

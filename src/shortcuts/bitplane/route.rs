//! Walks the first of the best routes under the reference rules, with the true clocks.

use crate::analysis::{PlaneRules, Query, initial_values};
use crate::eval::{Attempt, Choice, Eval, Frame, State};
use crate::graph::Cost;
use crate::ir::Clock;
use crate::kernel::{BestStates, Halt};
use crate::shortcuts::Stage;

/// Ties go to the first start, then the first move that stays among the best states.
pub fn first(query: &Query, planes: &mut PlaneRules, best: &BestStates, measure: Clock) -> Result<Vec<Stage>, Halt> {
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
    let mut last =
        Stage { name: "start".to_string(), state: starts.find(is_best).ok_or(Halt::Unfit)?, cost: Cost::default() };

    let are_choices_fixed =
        query.rules().moves.iter().flat_map(|step| &step.parameters).all(|(_, over)| over.is_fixed());
    let (mut stages, mut choices) = (Vec::new(), Vec::<(Choice, Option<String>)>::new());
    let mut frame = Frame::new(instance.program);
    let mut eval = Eval::new(instance, &mut frame);
    'steps: while !best.ends_at(progress(&last.state)) {
        if stages.len() % 1024 == 1023 {
            instance.budget.check()?;
        }
        if choices.is_empty() || !are_choices_fixed {
            eval.enter(&last.state);
            choices = eval.choices()?.into_iter().map(|choice| (choice, None)).collect();
        }
        let (weight, moves) = progress(&last.state);
        let unlikely = offsets.as_ref().and_then(|offsets| {
            let targets = offsets.iter().map(|&offset| shape.index(last.state.pos.plus(offset)?));
            best.first_among(targets, (weight + 1, moves + 1))
        });
        for (choice, name) in choices.iter_mut().skip(unlikely.unwrap_or(0)) {
            eval.enter(&last.state);
            if let Attempt::Made(step) = eval.attempt(choice, query.latest.unwrap_or(i64::MAX))?
                && is_best(&eval.frame.state)
            {
                let said = name.clone().map_or_else(|| choice.name(instance, &last.state), Ok)?;
                if name.is_none() && choice.has_one_name(instance.program) {
                    *name = Some(said.clone());
                }
                let cost = last.cost.checked_add(Cost(step.cost)).ok_or(Halt::Unfit)?;
                stages.push(std::mem::replace(&mut last, Stage { name: said, state: eval.frame.state.clone(), cost }));
                continue 'steps;
            }
        }
        return Err(Halt::Unfit);
    }
    eval.enter(&last.state);
    for condition in query.goal_conditions() {
        if !eval.truth(condition)? {
            return Err(Halt::Unfit);
        }
    }
    stages.push(last);
    Ok(stages)
}

//! The cells that a route passes through. A step that a teleport or a belt carries on has two.

use super::Scene;
use crate::eval::{Attempt, Eval, Frame, State};
use crate::value::Cell;

/// On a longer route the cells between are not looked for, since each takes a trial of the moves.
const MOST_STEPS: usize = 50_000;

#[derive(Default)]
pub struct Way {
    /// None if there is no walker.
    pub cells: Vec<Cell>,
    /// For each step, the place among them of the cell on which it ends.
    pub places: Vec<usize>,
}

/// The cell on which the first move that leads from one state to the other ends, before the walker is carried on.
fn landing(scene: &Scene, from: &State, to: &State) -> Option<Cell> {
    let ((_, local), latest) = (scene.program.rules.landing()?, scene.query.latest.unwrap_or(i64::MAX));
    let mut frame = Frame::new(scene.program);
    let mut eval = Eval::new(&scene.query.instance, &mut frame);
    eval.enter(from);
    let choices = eval.choices(latest).ok()?;
    choices.iter().find(|choice| {
        eval.enter(from);
        matches!(eval.attempt(choice, latest), Ok(Attempt::Made(_))) && eval.frame.state == *to
    })?;
    frame.locals[local].cell()
}

impl Way {
    pub fn of(scene: &Scene) -> Self {
        let may_be_carried = scene.query.carried_on().is_some() && scene.steps.len() <= MOST_STEPS;
        let mut way = Way::default();
        for (index, step) in scene.steps.iter().enumerate() {
            if may_be_carried && index > 0 && !scene.is_opponents(index) {
                let landing = landing(scene, &scene.steps[index - 1].state, &step.state);
                way.cells.extend(landing.filter(|&cell| Some(cell) != step.cell));
            }
            way.places.push(way.cells.len());
            way.cells.extend(step.cell);
        }
        way
    }
}

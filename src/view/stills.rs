//! The few pictures that stand for a whole route where nothing can move: in the terminal, and in SVG.

use super::Scene;
use super::scenery::{Moment, Scenery};
use crate::budget::Stop;
use crate::eval::State;
use crate::value::CellSet;

pub struct Still {
    /// Empty if it is the only one.
    pub caption: String,
    pub state: State,
    pub moment: Moment,
    /// Otherwise it shows the one state.
    pub has_route: bool,
}

/// With no route, a gate that was never passed is shut, whatever it is at the start.
pub fn shut_unpassed_gates(scene: &Scene, scenery: &Scenery, moment: &mut Moment) {
    if let Some(why) = &scene.why {
        moment.closed = moment.closed.clone().or(&scenery.gates).without(&why.reached);
    }
}

/// The route on the maze as it begins, and then the end too if pieces have moved or been taken.
pub fn stills(scene: &Scene, scenery: &Scenery, cells: &CellSet) -> Result<Vec<Still>, Stop> {
    let state = scene.steps.first().map_or(&scenery.first, |step| &step.state).clone();
    let mut moment = scenery.moment_within(&state, cells)?;
    shut_unpassed_gates(scene, scenery, &mut moment);
    let has_route = scene.program.rules.start.is_some() && !scenery.owners.is_a_board();
    let mut stills = vec![Still { caption: String::new(), state, moment, has_route }];
    let Some(last) = scene.steps.last() else { return Ok(stills) };
    let (begun, ended) = (&stills[0].moment, scenery.moment_within(&last.state, cells)?);
    if (&begun.pieces, &begun.spent) != (&ended.pieces, &ended.spent) {
        stills[0].caption = if has_route { "the route, on the maze at the start" } else { "at the start" }.to_string();
        let caption = format!("at the end, t = {}", last.time);
        stills.push(Still { caption, state: last.state.clone(), moment: ended, has_route: false });
    }
    Ok(stills)
}

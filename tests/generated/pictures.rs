//! Every generated spec can be drawn and watched, and what is shown agrees with what is answered.

use super::compare::Failure;
use super::dice::Dice;
use super::specs::{Generated, generate};
use super::world::Size;
use super::writer::Rewrite;
use super::{setting, shrink};
use crate::budget::{Budget, Stop};
use crate::observe::{Ending, Step, observe, variants};
use crate::options::Options;
use crate::solve::{Solver, Spec};
use crate::view::{Scene, html, svg, terminal};

const USUAL_SPECS: u64 = 500;

/// What is untrue in the pictures, if anything.
fn untruth(solver: &Solver) -> Result<Option<Failure>, Stop> {
    let scene = Scene::solved(solver)?;
    let style = terminal::Style { has_colour: false, has_unicode: true, room: (50, 200) };
    terminal::still(&scene, style)?;
    svg::svg(&scene)?;
    html::html(&scene, solver)?;
    let (program, walls) = (scene.program, scene.scenery()?.walls);
    let cells = scene.cells();
    // A walker may begin in a wall, and lose in one.
    if program.rules.is_solitary() && cells.iter().skip(1).any(|&cell| walls.contains(cell)) {
        return Ok(Some("the route enters a cell that is drawn as a wall".to_string()));
    }
    // A drawn hint may be false.
    let has_hints = !program.hints.prune_when.is_empty() || !program.hints.ranks.is_empty();
    for variant in variants(solver)? {
        let log = observe(&variant, 20_000)?;
        let logged = log.steps.iter().filter(|step| matches!(step, Step::Expand(..))).count() as u64;
        let is_found = match log.ending {
            Ending::Found => true,
            Ending::Exhausted => false,
            Ending::Unknown | Ending::Failed(_) => continue,
        };
        if log.is_whole && logged != log.expanded {
            return Ok(Some(format!("{} expands {} states, and logs {logged}", variant.label, log.expanded)));
        }
        if log.is_whole && is_found != log.steps.iter().any(|step| matches!(step, Step::Goal(_))) {
            return Ok(Some(format!("the log of {} does not show how it ends", variant.label)));
        }
        if !has_hints && is_found == scene.steps.is_empty() {
            return Ok(Some(format!("{} disagrees with the route that is drawn", variant.label)));
        }
    }
    Ok(None)
}

/// `None` if the spec has a fault, or is too large.
fn examined(generated: &Generated) -> Option<Option<Failure>> {
    let spec = Spec::load("generated.maze", &generated.text).ok().filter(|_| generated.size == Size::Tiny)?;
    let options = Options::default().budget(Budget::default().states(2000).effort(20_000));
    let case = spec.case(&generated.input, &options).ok()?;
    let examine = std::panic::AssertUnwindSafe(|| case.with_solver(untruth).ok());
    std::panic::catch_unwind(examine).unwrap_or_else(|_| Some(Some("mazec panicked".to_string())))
}

#[test]
fn pictures_of_generated_specs_are_true() {
    let (first, count) = (setting("MAZEC_SEED").unwrap_or(0), setting("MAZEC_CASES").unwrap_or(USUAL_SPECS));
    let mut drawn = 0;
    for seed in first..first + count {
        let generated = generate(Dice::random(seed), Rewrite::Plain);
        let Some(failure) = examined(&generated) else { continue };
        drawn += 1;
        if let Some(failure) = failure {
            let (smallest, failure) = shrink(generated, failure, &|simpler| examined(simpler).flatten());
            panic!("seed {seed}: {failure}\n\n{}\non the input:\n{}", smallest.text, smallest.input);
        }
    }
    assert!(drawn > count / 3, "only {drawn} specs could be drawn");
}

//! `mazec show` and `mazec graph`.

use std::path::Path;
use std::time::Duration;

use crossterm::event::KeyCode;

use super::args::{GraphArgs, ShowArgs};
use super::console::{Console, Ended, Exit};
use super::files::{SpecText, chosen_case, write_whole};
use super::json;
use super::outcome::stats_text;
use super::screen::{Screen, style};
use super::watch::catch_interrupts;
use crate::budget::{Limit, Stop};
use crate::diagnostic::words::printable;
use crate::solve::Solver;
use crate::view::terminal::{self, Gates};
use crate::view::{Scene, dot, html, svg};

/// More changes of light in a second than three may bring on a seizure.
const SHORTEST_SAFE_PAUSE: Duration = Duration::from_millis(334);
pub const MOST_GRAPH_STATES: u64 = 5000;

pub fn show(args: &ShowArgs, console: &Console) -> Ended {
    let format = args
        .output
        .as_deref()
        .map(|path| path.extension().and_then(|extension| extension.to_str()).unwrap_or("").to_lowercase());
    if format.as_deref().is_some_and(|format| !matches!(format, "svg" | "html" | "htm")) {
        return Err(console.usage("`-o` takes a file whose name ends in .svg or .html"));
    }
    let (search, options) = (&args.case.search, args.case.search.options());
    catch_interrupts(&options.budget, Duration::from_millis(1000));
    let spec = SpecText::find(&args.case.spec, console)?.load(&search.set, &options, console)?;
    let case = chosen_case(&spec, &args.case, &options, console)?;
    let stopped = |stop: Stop| console.stopped(&stop, "the route");
    let scene = case.with_solver(Scene::solved).map_err(stopped)?;
    if search.stats {
        let (stats, _) = Solver::new(case.instance.clone(), case.options).first_search();
        console.note(&stats_text(&stats));
    }
    match args.output.as_deref() {
        Some(path) => {
            let picture = match format.as_deref() {
                Some("svg") => svg::svg(&scene),
                _ => case.with_solver(|solver| html::html(&scene, solver)),
            };
            save(path, &picture.map_err(stopped)?, &scene, console)
        }
        None if console.is_json => console.json(&json::Show::new(case.number(), &scene)),
        None => {
            if args.animate && !scene.steps.is_empty() {
                animate(&scene, &Screen::open(console, &options.budget)?, &stopped)?;
            }
            console.write(&(terminal::still(&scene, style(console, None)).map_err(stopped)?.join("\n") + "\n"))
        }
    }
}

fn save(path: &Path, text: &str, scene: &Scene, console: &Console) -> Ended {
    write_whole(path, text.as_bytes(), console)?;
    console.note(&format!("{}; drawn in {}", scene.headline, path.display()));
    Ok(())
}

fn animate(scene: &Scene, screen: &Screen, stopped: &dyn Fn(Stop) -> Exit) -> Ended {
    const MOST_FRAMES_A_MOVE: i64 = 8;
    // A long move gets frames of its own, so that the maze goes on changing tick by tick.
    let ticks = |step: usize| {
        scene.steps.get(step + 1).map_or(1, |next| (next.time - scene.steps[step].time).clamp(1, MOST_FRAMES_A_MOVE))
    };
    let frames: Vec<(usize, i64)> =
        (0..scene.steps.len()).flat_map(|step| (0..ticks(step)).map(move |tick| (step, tick))).collect();
    let (pause, mut frame, mut is_playing) =
        (Duration::from_millis((20_000 / frames.len() as u64).clamp(15, 350)), 0, true);
    let scenery = scene.scenery().map_err(stopped)?;
    loop {
        let (step, tick) = frames[frame];
        let mut shown = scene.steps[step].clone();
        (shown.time, shown.state.clocks[0]) = (shown.time + tick, shown.time + tick);
        let gates = if is_playing && pause < SHORTEST_SAFE_PAUSE { Gates::Steady } else { Gates::AsTheyAre };
        let mut lines =
            terminal::live((scene, &scenery), &shown.state, step, gates, screen.style(5)).map_err(stopped)?;
        lines.extend([
            String::new(),
            printable(&scene.status(&shown)),
            format!("move {step} of {}; space pauses, the arrow keys step, q quits", scene.steps.len() - 1),
        ]);
        screen.draw(&lines)?;
        let is_last = frame + 1 == frames.len();
        match screen.key(is_playing.then_some(if is_last { Duration::from_secs(1) } else { pause }))? {
            Some(KeyCode::Char('q') | KeyCode::Esc) => return Ok(()),
            None if is_playing && is_last => return Ok(()),
            None if is_playing => frame += 1,
            Some(KeyCode::Char(' ')) => is_playing = !is_playing,
            Some(KeyCode::Left) => (frame, is_playing) = (frame.saturating_sub(1), false),
            Some(KeyCode::Right) => (frame, is_playing) = (frame + usize::from(!is_last), false),
            _ => {}
        }
    }
}

pub fn graph(args: &GraphArgs, console: &Console) -> Ended {
    let (search, options) = (&args.case.search, args.case.search.options());
    catch_interrupts(&options.budget, Duration::from_millis(500));
    let spec = SpecText::find(&args.case.spec, console)?.load(&search.set, &options, console)?;
    let (case, most) =
        (chosen_case(&spec, &args.case, &options, console)?, search.max_states.unwrap_or(MOST_GRAPH_STATES));
    let (graph, route) =
        case.graph(most).and_then(|graph| Ok((graph, case.best_route()?))).map_err(|stop| match stop {
            Stop::Limit(Limit::States) => {
                console.note(&format!(
                    "the graph has more than {most} states, which is too many to draw; `--max-states` raises the limit"
                ));
                Exit::Unknown
            }
            stop => console.stopped(&stop, "the graph"),
        })?;
    // Under chance no one route is the best.
    let picture =
        dot::Picture::new(&graph, &spec.program, route.as_ref().filter(|_| spec.program.rules.chance.is_none()));
    let text = if console.is_json { console.json_text(&json::Graph::new(&picture))? + "\n" } else { picture.dot() };
    console.note(&picture.summary());
    args.output.as_deref().map_or_else(|| console.write(&text), |path| write_whole(path, text.as_bytes(), console))
}

//! Settles a `PathProblem` without searching routes, by sweeping the grid cell by cell.
//!
//! What matters of the part already swept is only how the route's pieces cross its edge (the *profile*) and how many
//! cells they have left out. The work grows with the grid's width and not with the number of routes, so this is quick
//! on just the crowded boards where a search gets lost.

use rustc_hash::FxHashMap;

use super::PathProblem;
use crate::budget::Stop;
use crate::graph::Meter;

// A profile has two bits for each place where a piece can cross. Pieces cannot cross one another, so their ends nest
// like brackets.
const OPENS: u64 = 1;
const CLOSES: u64 = 2;
/// A piece whose other end is the start or the goal.
const ANCHORED: u64 = 3;

fn plug(profile: u64, at: usize) -> u64 {
    profile >> (2 * at) & 3
}

/// Gives the other end of the piece that crosses at `at` the mark `mark`.
fn remark_partner(profile: u64, at: usize, mark: u64) -> u64 {
    let (own, mut place, mut depth) = (plug(profile, at), at, 1);
    while depth > 0 {
        place = if own == OPENS { place + 1 } else { place - 1 };
        depth += i32::from(plug(profile, place) == own) - i32::from(plug(profile, place) == (own ^ 3));
    }
    profile & !(3 << (2 * place)) | mark << (2 * place)
}

/// The cell that the sweep has come to.
struct Swept {
    col: usize,
    /// It is the start or the goal.
    is_end: bool,
    goes_down: bool,
    goes_right: bool,
}

/// What a route may do at a cell.
enum Way {
    /// It uses the cell, which leaves this profile.
    Through(u64),
    /// It leaves the cell out.
    Past,
    /// It uses the cell, and is then in one piece from the start to the goal.
    Whole,
}

impl Swept {
    fn at(problem: &PathProblem, bit: usize) -> Self {
        let (stride, is_open) = (problem.width + 1, |bit: usize| problem.open.get(bit) == Some(&true));
        let is_end = bit == problem.from || bit == problem.to;
        Swept { col: bit % stride, is_end, goes_down: is_open(bit + stride), goes_right: is_open(bit + 1) }
    }

    #[inline(always)]
    fn each_way(&self, profile: u64, mut take: impl FnMut(Way)) {
        let Swept { col, is_end, goes_down, goes_right } = *self;
        let (from_left, from_above, others) = (plug(profile, col), plug(profile, col + 1), !(15 << (2 * col)));
        let mut add = |profile: u64, down: u64, right: u64| {
            if (down == 0 || goes_down) && (right == 0 || goes_right) {
                take(Way::Through(profile & others | (down | right << 2) << (2 * col)));
            }
        };
        let (only, at) = if from_left == 0 { (from_above, col + 1) } else { (from_left, col) };
        match (from_left, from_above, is_end) {
            (0, 0, false) => {
                add(profile, OPENS, CLOSES);
                take(Way::Past);
            }
            (0, 0, true) | (0, _, false) | (_, 0, false) => {
                let carried = if is_end { ANCHORED } else { only };
                add(profile, carried, 0);
                add(profile, 0, carried);
            }
            (ANCHORED, ANCHORED, false) | (ANCHORED, 0, true) | (0, ANCHORED, true) => {
                if profile & others == 0 {
                    take(Way::Whole);
                }
            }
            (0, _, true) | (_, 0, true) => add(remark_partner(profile, at, ANCHORED), 0, 0),
            (_, _, true) | (OPENS, CLOSES, _) => {}
            (CLOSES, OPENS, _) => add(profile, 0, 0),
            (ANCHORED | OPENS, OPENS | CLOSES, _) => add(remark_partner(profile, col + 1, from_left), 0, 0),
            _ => add(remark_partner(profile, col, from_above), 0, 0),
        }
    }
}

/// `None` if `allowance` profiles do not settle it.
pub fn has_path(problem: &PathProblem, mut allowance: u64, meter: &mut Meter) -> Result<Option<bool>, Stop> {
    let stride = problem.width + 1;
    let is_open = |bit: usize| problem.open.get(bit) == Some(&true);
    // A route alternates colours, so how many cells of each it must leave out is known.
    let mut spare = [0i64; 2];
    (0..problem.open.len()).filter(|&bit| is_open(bit)).for_each(|bit| spare[problem.colour(bit)] += 1);
    let mut unswept = spare[0] + spare[1];
    spare[problem.colour(problem.from)] -= problem.steps / 2 + 1;
    spare[1 - problem.colour(problem.from)] -= problem.steps - problem.steps / 2;
    if spare.iter().any(|&count| count < 0) {
        return Ok(Some(false));
    }
    let slack = spare[0] + spare[1];
    if slack >= 128 {
        return Ok(None);
    }
    // For each profile, bit `n` says that it can be had with `n` cells left out.
    let (mut profiles, mut next) = (FxHashMap::from_iter([(0u64, 1u128)]), FxHashMap::default());
    for bit in 0..problem.height * stride {
        let col = bit % stride;
        if col == problem.width {
            next.extend(profiles.drain().map(|(profile, counts)| (profile << 2, counts)));
            std::mem::swap(&mut profiles, &mut next);
        }
        if !is_open(bit) {
            continue;
        }
        let Some(left) = allowance.checked_sub(profiles.len() as u64) else { return Ok(None) };
        (allowance, unswept) = (left, unswept - 1);
        meter.visit(profiles.len())?;
        let (cell, may_skip, fitting) = (Swept::at(problem, bit), spare[problem.colour(bit)] > 0, !0 >> (127 - slack));
        for (profile, counts) in profiles.drain() {
            let mut is_whole = false;
            cell.each_way(profile, |way| match way {
                Way::Through(profile) => *next.entry(profile).or_default() |= counts,
                Way::Past if may_skip && counts << 1 & fitting != 0 => {
                    *next.entry(profile).or_default() |= counts << 1 & fitting
                }
                Way::Past => {}
                Way::Whole => is_whole = true,
            });
            if is_whole && unswept <= slack && counts >> (slack - unswept) & 1 == 1 {
                return Ok(Some(true));
            }
        }
        std::mem::swap(&mut profiles, &mut next);
    }
    Ok(Some(false))
}

/// A small board has no more, and would spend much of its time in growing its tables.
const USUAL_PROFILES: usize = 28;

/// How many routes take from `fewest` steps up to the problem's own. It saturates. The start must not be the goal.
pub fn count_paths(problem: &PathProblem, fewest: i64, meter: &mut Meter) -> Result<u128, Stop> {
    meter.kernel = Some("profile");
    let mut unswept = problem.open.iter().filter(|&&is_open| is_open).count() as i64;
    let has_wrong_parity = (problem.colour(problem.from) + problem.colour(problem.to)) as i64 % 2 != fewest % 2;
    if !problem.open[problem.to] || fewest == problem.steps && has_wrong_parity {
        return Ok(0);
    }
    // Where any length will do, the steps so far are taken to stay 0.
    let step = i64::from(fewest > 0 || problem.steps < unswept - 1);
    // Each profile comes with the steps that its cells would make as one piece.
    let mut profiles = FxHashMap::with_capacity_and_hasher(USUAL_PROFILES, Default::default());
    let mut next = FxHashMap::with_capacity_and_hasher(USUAL_PROFILES, Default::default());
    profiles.insert((0u64, -step), 1u128);
    let mut routes = 0u128;
    for (bit, &is_open) in problem.open.iter().enumerate() {
        if bit % (problem.width + 1) == problem.width {
            next.extend(profiles.drain().map(|((profile, steps), count)| ((profile << 2, steps), count)));
            std::mem::swap(&mut profiles, &mut next);
        }
        if !is_open {
            continue;
        }
        unswept -= 1;
        meter.visit(profiles.len())?;
        let cell = Swept::at(problem, bit);
        for ((profile, steps), count) in profiles.drain() {
            cell.each_way(profile, |way| {
                let sum = match way {
                    Way::Through(profile) if steps + step < problem.steps => {
                        next.entry((profile, steps + step)).or_default()
                    }
                    Way::Past if steps + unswept >= fewest => next.entry((profile, steps)).or_default(),
                    Way::Whole if (fewest..=problem.steps).contains(&(steps + step)) => &mut routes,
                    _ => return,
                };
                *sum = sum.saturating_add(count);
            });
        }
        std::mem::swap(&mut profiles, &mut next);
    }
    Ok(routes)
}

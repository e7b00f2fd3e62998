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
        let (is_end, goes_down, goes_right) =
            (bit == problem.from || bit == problem.to, is_open(bit + stride), is_open(bit + 1));
        let may_skip = spare[problem.colour(bit)] > 0;
        for (profile, counts) in profiles.drain() {
            let (from_left, from_above) = (plug(profile, col), plug(profile, col + 1));
            let mut add = |profile: u64, down: u64, right: u64, counts: u128| {
                if counts != 0 && (down == 0 || goes_down) && (right == 0 || goes_right) {
                    *next.entry(profile & !(15 << (2 * col)) | (down | right << 2) << (2 * col)).or_default() |= counts;
                }
            };
            let (only, at) = if from_left == 0 { (from_above, col + 1) } else { (from_left, col) };
            match (from_left, from_above, is_end) {
                (0, 0, false) => {
                    add(profile, OPENS, CLOSES, counts);
                    add(profile, 0, 0, if may_skip { counts << 1 & !0 >> (127 - slack) } else { 0 });
                }
                (0, 0, true) | (0, _, false) | (_, 0, false) => {
                    let carried = if is_end { ANCHORED } else { only };
                    add(profile, carried, 0, counts);
                    add(profile, 0, carried, counts);
                }
                (ANCHORED, ANCHORED, false) | (ANCHORED, 0, true) | (0, ANCHORED, true) => {
                    if profile & !(15 << (2 * col)) == 0 && unswept <= slack && counts >> (slack - unswept) & 1 == 1 {
                        return Ok(Some(true));
                    }
                }
                (0, _, true) | (_, 0, true) => add(remark_partner(profile, at, ANCHORED), 0, 0, counts),
                (_, _, true) | (OPENS, CLOSES, _) => {}
                (CLOSES, OPENS, _) => add(profile, 0, 0, counts),
                (ANCHORED | OPENS, OPENS | CLOSES, _) => add(remark_partner(profile, col + 1, from_left), 0, 0, counts),
                _ => add(remark_partner(profile, col, from_above), 0, 0, counts),
            }
        }
        std::mem::swap(&mut profiles, &mut next);
    }
    Ok(Some(false))
}

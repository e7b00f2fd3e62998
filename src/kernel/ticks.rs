//! The set of states at each tick, with nothing remembered: for long periods, thresholds and exact arrivals.

use super::{Flood, Halt, Planes};
use crate::graph::Meter;
use crate::value::CellSet;

/// The cells that hold a walker, by mode, ascending; no plane is empty.
type Front = Vec<(usize, CellSet)>;

fn add(front: &mut Front, mode: usize, cells: CellSet) {
    match front.binary_search_by_key(&mode, |entry| entry.0) {
        Ok(at) => front[at].1.absorb(&cells),
        Err(at) if !cells.is_empty() => front.insert(at, (mode, cells)),
        Err(_) => {}
    }
}

fn advance(front: &Front, departure: i64, arrival: i64, planes: &mut dyn Planes) -> Result<Front, Halt> {
    let (mut moved, mut next) = (Front::new(), Front::new());
    for (mode, cells) in front {
        planes.hops(*mode, departure)?.iter().for_each(|hop| add(&mut moved, hop.mode, cells.spread(&hop.shifts)));
    }
    for (mode, cells) in moved {
        let landings = planes.landings(mode, arrival)?;
        for jump in landings.jumps.iter().filter(|jump| cells.has(jump.from)) {
            let mut target = CellSet::empty(cells.shape());
            target.insert(jump.to);
            add(&mut next, jump.mode, target);
        }
        if let Some((last, others)) = landings.areas.split_last() {
            others.iter().for_each(|landing| add(&mut next, landing.mode, cells.clone().and(&landing.cells)));
            add(&mut next, last.mode, cells.and(&last.cells));
        }
    }
    Ok(next)
}

/// The time of the earliest arrival, and the goals that are reached then.
pub fn run(
    flood: &Flood,
    planes: &mut dyn Planes,
    meter: &mut Meter,
    reached: &mut Option<CellSet>,
) -> Result<Option<(i64, CellSet)>, Halt> {
    let fold = |time: i64| flood.period.map_or(time, |period| period.fold(time));
    let (mut front, mut time) = (Front::new(), 0);
    add(&mut front, 0, flood.starts.clone());
    // Taken once a period: for an exact arrival one earlier front (Brent's method), otherwise the union of all.
    let (mut earlier, mut taken_at, mut periods) = (Front::new(), None, 0u64);
    while !front.is_empty() && time <= flood.latest {
        let mut ends: Option<CellSet> = None;
        for (mode, cells) in &front {
            let goals = planes.goals(*mode, fold(time))?;
            if (!flood.is_exact || time == flood.latest) && goals.meets(cells) {
                ends.get_or_insert_with(|| CellSet::empty(cells.shape())).absorb(&cells.clone().and(&goals));
            }
        }
        if let Some(ends) = ends {
            return Ok(Some((time, ends)));
        }
        meter.bound = Some(time);
        if let Err(stop) = meter.visit(front.iter().map(|(_, cells)| cells.len()).sum()).and_then(|()| meter.poll()) {
            *reached = front.into_iter().map(|(_, cells)| cells).reduce(|all, cells| all.or(&cells));
            return Err(stop.into());
        }
        if time == flood.latest {
            break;
        }
        if flood.period.is_some_and(|period| fold(time) == period.start) {
            periods += 1;
            match taken_at {
                _ if !flood.is_exact => {
                    let before = earlier.clone();
                    front.iter().for_each(|(mode, cells)| add(&mut earlier, *mode, cells.clone()));
                    if earlier == before {
                        break;
                    }
                }
                Some(then) if earlier == front && flood.latest - time >= time - then => {
                    time += (flood.latest - time) / (time - then) * (time - then);
                    taken_at = None;
                    continue;
                }
                _ if periods.is_power_of_two() => (earlier, taken_at) = (front.clone(), Some(time)),
                _ => {}
            }
        }
        front = advance(&front, fold(time), fold(time + 1), planes)?;
        time += 1;
    }
    Ok(None)
}

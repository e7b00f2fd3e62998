//! The spec's planes, laid out on the lattice.

use std::rc::Rc;

use super::Failure;
use super::front::{Front, Stencil};
use super::lattice::{Lattice, Order, Spot};
use crate::kernel::{Flood, Jump, Planes};
use crate::value::{CellSet, Shift};

/// Every exit is looked at in every tick.
const MOST_EXITS: usize = 64;

/// A mode's rules at one phase, and how far the search has come there.
pub struct Phase {
    /// The cells that a walker can land on, and has not yet.
    pub unseen: Vec<u64>,
    /// How many there were at first.
    pub open: usize,
    /// The cells that lead to another mode, and that mode.
    pub exits: Vec<(Spot, usize)>,
    /// The cells that lead to another cell, that cell, and the mode there.
    pub jumps: Vec<(Spot, Spot, usize)>,
    pub goals: Rc<Goals>,
    pub stencil: Rc<Stencil>,
}

/// A few goals are looked up in the front, and the front is looked up in many.
pub enum Goals {
    Few(Vec<Spot>),
    Many(Vec<u64>),
}

impl Goals {
    fn of(cells: &CellSet, lattice: &Lattice) -> Self {
        lattice.few_spots(cells).map_or_else(|| Goals::Many(lattice.lay(cells)), Goals::Few)
    }

    #[inline(always)]
    pub fn meet(&self, front: &mut impl Front) -> bool {
        match self {
            Goals::Few(goals) => goals.iter().any(|goal| front.words()[goal.word] & goal.bits != 0),
            Goals::Many(goals) => front.spots().any(|spot| goals[spot.word] & spot.bits != 0),
        }
    }
}

/// What was last made from a plane, since most phases have the same ones.
struct Recent<K, V>(Option<(Rc<K>, Rc<V>)>);

impl<K, V> Recent<K, V> {
    fn get(&mut self, key: &Rc<K>, is_same: fn(&Rc<K>, &Rc<K>) -> bool, make: impl FnOnce(&K) -> V) -> Rc<V> {
        let known = self.0.take().filter(|(known, _)| is_same(known, key));
        self.0.insert(known.unwrap_or_else(|| (key.clone(), Rc::new(make(key))))).1.clone()
    }
}

pub struct PhaseBuilder<'a> {
    planes: &'a mut dyn Planes,
    pub lattice: Lattice,
    sides: Option<Rc<Stencil>>,
    opens: Recent<CellSet, (Vec<u64>, usize)>,
    goals: Recent<CellSet, Goals>,
    stencils: Recent<Vec<Shift>, Stencil>,
}

impl<'a> PhaseBuilder<'a> {
    pub fn new(flood: &Flood, lattice: Lattice, planes: &'a mut dyn Planes) -> Self {
        let waits = flood.free_sides.filter(|_| lattice.order != Order::Reading);
        let sides = waits.map(|waits| Rc::new(Stencil::Sides { waits }));
        PhaseBuilder { planes, lattice, sides, opens: Recent(None), goals: Recent(None), stencils: Recent(None) }
    }

    #[inline(never)]
    pub fn phase(&mut self, mode: usize, phase: usize) -> Result<Phase, Failure> {
        let (lattice, time) = (&self.lattice, phase as i64);
        let goals = self.goals.get(&self.planes.goals(mode, time)?, Rc::ptr_eq, |goals| Goals::of(goals, lattice));
        let stencil = match &self.sides {
            Some(sides) => sides.clone(),
            None => match &self.planes.hops(mode, time)?[..] {
                [] => Rc::new(Stencil::of(&[], lattice)),
                [hop] if hop.mode == mode => {
                    self.stencils.get(&hop.shifts, Rc::ptr_eq, |shifts| Stencil::of(shifts, lattice))
                }
                _ => return Err(Failure::Unsuited),
            },
        };
        let (mut exits, mut own) = (Vec::new(), None);
        let landings = self.planes.landings(mode, time)?;
        for landing in &landings.areas {
            if landing.mode == mode {
                own = Some(self.opens.get(&landing.cells, Rc::eq, |cells| (lattice.lay(cells), cells.len())));
            } else {
                exits.extend(lattice.spots(&landing.cells).into_iter().map(|spot| (spot, landing.mode)));
            }
        }
        let locate = |jump: &Jump| (lattice.locate(jump.from), lattice.locate(jump.to), jump.mode);
        let jumps: Vec<_> = landings.jumps.iter().map(locate).collect();
        if exits.len() + jumps.len() > MOST_EXITS {
            return Err(Failure::Unsuited);
        }
        let (mut unseen, mut open) = own.map_or_else(|| (lattice.blank(), 0), |own| (*own).clone());
        for spot in exits.iter().map(|exit| exit.0).chain(jumps.iter().map(|jump| jump.0)) {
            unseen[spot.word] |= spot.bits;
            open += spot.bits.count_ones() as usize;
        }
        Ok(Phase { unseen, open, exits, jumps, goals, stencil })
    }
}

//! The spec's planes as a graph whose nodes are whole grids, built as far as a search goes.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::stencil::Stencil;
use super::tiling::{Patch, Plane, Tiling};
use crate::graph::Meter;
use crate::kernel::{Flood, Halt, Hop, Period, Planes};
use crate::value::{Cell, CellSet, Shift};

/// A mode at a phase.
pub struct Node {
    pub mode: usize,
    pub phase: i64,
    /// Empty until the node is opened.
    pub seen: Vec<u64>,
    pub goals: Goals,
    /// Empty until they are asked for.
    pub exits: Option<Rc<[Exit]>>,
    /// What becomes of the walkers that land in this mode at this phase.
    arrival: Option<Rc<Arrival>>,
}

/// A few goal tiles are looked up in `seen`; many are looked up from the front.
pub enum Goals {
    Few(Vec<Patch>),
    Many(Plane),
}

/// One hop from a node.
pub struct Exit {
    pub weight: i64,
    pub steps: Rc<Steps>,
    pub arrival: Rc<Arrival>,
}

pub struct Steps {
    pub stencil: Stencil,
    /// The cells from which a step can be made, if those are few.
    pub sources: Option<Plane>,
}

pub struct Arrival {
    /// The node that most cells lead to.
    pub main: usize,
    /// Those cells.
    pub open: Plane,
    /// In order of their tiles.
    pub detours: Vec<Detour>,
    /// A bit for each tile that has any.
    pub has_detours: Vec<u64>,
}

/// Cells of one tile that lead to another node than most, or to other cells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Detour {
    pub tile: u32,
    pub node: usize,
    pub to_tile: u32,
    pub rotation: u32,
    pub bits: u64,
}

impl Goals {
    #[inline(always)]
    pub fn among(&self, (tile, bits): Patch) -> u64 {
        match self {
            Goals::Few(goals) => goals.iter().filter(|goal| goal.0 == tile).fold(0, |all, goal| all | goal.1) & bits,
            Goals::Many(goals) => goals[tile as usize] & bits,
        }
    }
}

impl Arrival {
    /// The nodes and patches that the walkers who land on a patch are led off to.
    #[inline(always)]
    pub fn led_off(&self, (tile, bits): Patch) -> impl Iterator<Item = (usize, Patch)> {
        let from_here = &self.detours[self.detours.partition_point(|detour| detour.tile < tile)..];
        let taken = from_here.iter().take_while(move |detour| detour.tile == tile).filter(move |d| d.bits & bits != 0);
        taken.map(move |detour| (detour.node, (detour.to_tile, (bits & detour.bits).rotate_left(detour.rotation))))
    }
}

pub struct Nodes<'a> {
    pub tiling: Tiling,
    pub all: Vec<Node>,
    pub period: Period,
    pub planes: &'a mut dyn Planes,
    pub numbers: FxHashMap<(usize, i64), usize>,
    /// The planes last tiled. Most modes and phases share theirs with a recent one.
    tiled: Vec<(Rc<CellSet>, Plane)>,
    steps: Vec<(Rc<Vec<Shift>>, Rc<Steps>)>,
    free_sides: Option<Rc<Steps>>,
}

impl<'a> Nodes<'a> {
    /// The walkers start in this node.
    pub const FIRST: usize = 0;

    pub fn new(flood: &Flood, period: Period, planes: &'a mut dyn Planes) -> Self {
        let sides = |waits| Rc::new(Steps { stencil: Stencil::Sides { waits, onto: None }, sources: None });
        let mut nodes = Nodes {
            tiling: Tiling::new(flood.starts.shape()),
            all: vec![],
            period,
            planes,
            numbers: FxHashMap::default(),
            tiled: vec![],
            steps: vec![],
            free_sides: flood.free_sides.map(sides),
        };
        nodes.number(0, 0);
        nodes
    }

    fn number(&mut self, mode: usize, phase: i64) -> usize {
        *self.numbers.entry((mode, phase)).or_insert_with(|| {
            self.all.push(Node { mode, phase, seen: vec![], goals: Goals::Few(vec![]), exits: None, arrival: None });
            self.all.len() - 1
        })
    }

    fn plane(&mut self, cells: &Rc<CellSet>) -> Plane {
        let known = self.tiled.iter().position(|(known, _)| Rc::ptr_eq(known, cells) || known == cells);
        let entry = known.map_or_else(|| (cells.clone(), self.tiling.tile(cells).into()), |at| self.tiled.remove(at));
        self.tiled.truncate(7);
        self.tiled.insert(0, entry);
        self.tiled[0].1.clone()
    }

    /// The node, made ready for walkers to land in.
    #[inline(always)]
    pub fn open(&mut self, node: usize, meter: &mut Meter) -> Result<&mut Node, Halt> {
        if self.all[node].seen.is_empty() {
            self.find_goals(node, meter)?;
        }
        Ok(&mut self.all[node])
    }

    #[inline(never)]
    fn find_goals(&mut self, node: usize, meter: &mut Meter) -> Result<(), Halt> {
        const FEW: usize = 8;
        meter.poll()?;
        meter.budget.reserve(self.tiling.count * size_of::<u64>())?;
        let goals = self.planes.goals(self.all[node].mode, self.all[node].phase)?;
        let first: Vec<Patch> = goals.indices().take(FEW + 1).map(|index| self.tiling.locate(index)).collect();
        self.all[node].goals = if first.len() <= FEW { Goals::Few(first) } else { Goals::Many(self.plane(&goals)) };
        self.all[node].seen = vec![0; self.tiling.count];
        Ok(())
    }

    /// In the order of the node's hops.
    #[inline(always)]
    pub fn exits(&mut self, node: usize) -> Result<Rc<[Exit]>, Halt> {
        match &self.all[node].exits {
            Some(exits) => Ok(exits.clone()),
            None => self.find_exits(node),
        }
    }

    #[inline(never)]
    fn find_exits(&mut self, node: usize) -> Result<Rc<[Exit]>, Halt> {
        let Node { mode, phase, .. } = self.all[node];
        let mut exits = Vec::new();
        match self.free_sides.clone() {
            Some(steps) => exits.push(Exit { weight: 1, steps, arrival: self.arrival(mode, phase + 1)? }),
            None => {
                for hop in self.planes.hops(mode, phase)?.iter() {
                    let arrival = self.arrival(hop.mode, phase + hop.duration)?;
                    exits.push(Exit { weight: hop.weight, steps: self.steps(hop), arrival });
                }
            }
        }
        Ok(self.all[node].exits.insert(exits.into()).clone())
    }

    fn steps(&mut self, hop: &Hop) -> Rc<Steps> {
        let mut recent = self.steps.iter().rev().take(16);
        if let Some((_, steps)) = recent.find(|(shifts, _)| Rc::ptr_eq(shifts, &hop.shifts)) {
            return steps.clone();
        }
        let shape = self.tiling.shape;
        let is_rare = hop.shifts.iter().map(|shift| shift.onto.len()).sum::<usize>() < shape.size() / 2;
        let add_sources = |sources: CellSet, shift: &Shift| {
            let back = Cell::from_axes(shift.offset.axes().map(|by| -by));
            sources.or(&shift.onto.shifted(back, false))
        };
        let sources = is_rare.then(|| hop.shifts.iter().fold(CellSet::empty(shape), add_sources));
        let sources = sources.map(|cells| self.tiling.tile(&cells).into());
        let steps = Rc::new(Steps { stencil: Stencil::of(&hop.shifts, &self.tiling), sources });
        self.steps.push((hop.shifts.clone(), steps.clone()));
        steps
    }

    fn arrival(&mut self, mode: usize, time: i64) -> Result<Rc<Arrival>, Halt> {
        let phase = self.period.fold(time);
        let (own, tiling) = (self.number(mode, phase), self.tiling);
        if let Some(arrival) = &self.all[own].arrival {
            return Ok(arrival.clone());
        }
        let landings = self.planes.landings(mode, phase)?;
        let (main, open) = match &landings.areas[..] {
            [only] => (only.mode, only.cells.clone()),
            areas => match areas.iter().max_by_key(|area| area.cells.len()) {
                Some(largest) => (largest.mode, largest.cells.clone()),
                None => (mode, Rc::new(CellSet::empty(tiling.shape))),
            },
        };
        let mut detours = Vec::new();
        let mut add_detour = |from: usize, to: usize, node: usize| {
            let ((tile, bits), (to_tile, to_bit)) = (tiling.locate(from), tiling.locate(to));
            let rotation = (64 + to_bit.trailing_zeros() - bits.trailing_zeros()) % 64;
            detours.push(Detour { tile, node, to_tile, rotation, bits });
        };
        for area in landings.areas.iter().filter(|area| area.mode != main) {
            let node = self.number(area.mode, phase);
            area.cells.indices().for_each(|index| add_detour(index, index, node));
        }
        for jump in &landings.jumps {
            add_detour(jump.from, jump.to, self.number(jump.mode, phase));
        }
        detours.sort_unstable();
        detours.dedup_by(|next, kept| {
            let is_alike = Detour { bits: kept.bits, ..*next } == *kept;
            kept.bits |= if is_alike { next.bits } else { 0 };
            is_alike
        });
        detours.shrink_to_fit();
        let mut has_detours = vec![0; tiling.count.div_ceil(64)];
        detours.iter().for_each(|detour| has_detours[detour.tile as usize / 64] |= 1 << (detour.tile % 64));
        let arrival = Arrival { main: self.number(main, phase), open: self.plane(&open), detours, has_detours };
        Ok(self.all[own].arrival.insert(Rc::new(arrival)).clone())
    }
}

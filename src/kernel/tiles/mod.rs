//! Breadth-first search by tiles of 8×8 cells, for any moves and modes: only tiles on the front are touched.

mod scatter;
mod tiling;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use scatter::{Piece, Scatter, Stencil};
use tiling::{FIRST_COLUMN, Plane, Tiling};

use super::{Flood, Halt, Hop, Period, Planes};
use crate::graph::Meter;
use crate::simd::wide;
use crate::value::{CellSet, Shift};

/// A mode at a phase.
struct Node {
    mode: usize,
    phase: i64,
    /// Empty until the node is reached.
    seen: Vec<u64>,
    goals: Goals,
    /// The tiles reached at the present tick, and at the next. A tile may be listed twice.
    front: Vec<(u32, u64)>,
    next: Vec<(u32, u64)>,
    exits: Option<Rc<Vec<Exit>>>,
}

/// A few goal tiles are looked up in `seen`; many are looked up from the front.
enum Goals {
    Few(Vec<(u32, u64)>),
    Many(Plane),
}

/// One hop from a node, and where it lands.
struct Exit {
    stencil: Rc<Stencil>,
    /// The node that most cells lead to, and those cells.
    main: (usize, Plane),
    /// The cells that lead to other nodes, as tile, node and bits, ascending.
    others: Vec<(u32, usize, u64)>,
    /// A bit for each tile that `others` lists.
    has_others: Vec<u64>,
}

struct Search<'a> {
    tiling: Tiling,
    period: Period,
    planes: &'a mut dyn Planes,
    nodes: Vec<Node>,
    numbers: FxHashMap<(usize, i64), usize>,
    /// The planes last tiled. Most modes and phases share theirs with a recent one.
    tiled: Vec<(Rc<CellSet>, Plane)>,
    stencils: Vec<(Rc<Vec<Shift>>, Rc<Stencil>)>,
    free_sides: Option<bool>,
}

impl Search<'_> {
    fn node(&mut self, mode: usize, phase: i64) -> usize {
        *self.numbers.entry((mode, phase)).or_insert_with(|| {
            self.nodes.push(Node {
                mode,
                phase,
                seen: vec![],
                goals: Goals::Few(vec![]),
                front: vec![],
                next: vec![],
                exits: None,
            });
            self.nodes.len() - 1
        })
    }

    fn plane(&mut self, cells: &Rc<CellSet>) -> Plane {
        let known = self.tiled.iter().position(|(known, _)| Rc::ptr_eq(known, cells) || known == cells);
        let entry = known.map_or_else(|| (cells.clone(), self.tiling.tile(cells).into()), |at| self.tiled[at].clone());
        self.tiled.retain(|other| !Rc::ptr_eq(&other.1, &entry.1));
        self.tiled.truncate(7);
        self.tiled.insert(0, entry);
        self.tiled[0].1.clone()
    }

    fn open(&mut self, node: usize, meter: &Meter) -> Result<(), Halt> {
        if self.nodes[node].seen.is_empty() {
            meter.budget.reserve(self.tiling.count * size_of::<u64>())?;
            let goals = self.planes.goals(self.nodes[node].mode, self.nodes[node].phase)?;
            self.nodes[node].goals =
                match goals.indices().take(9).map(|index| self.tiling.locate(index)).collect::<Vec<_>>() {
                    few if few.len() <= 8 => Goals::Few(few),
                    _ => Goals::Many(self.plane(&goals)),
                };
            self.nodes[node].seen = vec![0; self.tiling.count];
        }
        Ok(())
    }

    fn known_stencil(&mut self, hop: &Hop) -> Rc<Stencil> {
        if let Some((_, stencil)) =
            self.stencils.iter().rev().take(16).find(|(shifts, _)| Rc::ptr_eq(shifts, &hop.shifts))
        {
            return stencil.clone();
        }
        let stencil = Rc::new(self.stencil(hop));
        self.stencils.push((hop.shifts.clone(), stencil.clone()));
        stencil
    }

    fn stencil(&mut self, hop: &Hop) -> Stencil {
        let shape = self.tiling.shape;
        let mut pieces = Vec::new();
        for shift in hop.shifts.iter() {
            let onto = self.plane(&Rc::new(shift.onto.clone()));
            let (down, across) = (shift.offset.layer * shape.rows + shift.offset.row, shift.offset.col);
            let (rows, cols) = (down.rem_euclid(8) as u32, across.rem_euclid(8) as u32);
            let (top, left) = (!0u64 >> (8 * rows), FIRST_COLUMN * (0xff >> cols));
            for (lower, further) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let keep = if lower == 0 { top } else { !top } & if further == 0 { left } else { !left };
                let tiles_on = (down.div_euclid(8) + lower) as isize * self.tiling.stride as isize
                    + (across.div_euclid(8) + further) as isize;
                pieces.extend((keep != 0).then(|| Piece {
                    tiles_on,
                    keep,
                    rotation: (8 * rows + cols + 64 - 8 * further as u32) % 64,
                    onto: onto.clone(),
                }));
            }
        }
        Stencil::Pieces(pieces)
    }

    fn exits(&mut self, node: usize) -> Result<Rc<Vec<Exit>>, Halt> {
        if let Some(exits) = &self.nodes[node].exits {
            return Ok(exits.clone());
        }
        let Node { mode, phase, .. } = self.nodes[node];
        let arrival = self.period.fold(phase + 1);
        let hops = match self.free_sides {
            Some(waits) => vec![(mode, Rc::new(Stencil::Sides { waits }))],
            None => self.planes.hops(mode, phase)?.iter().map(|hop| (hop.mode, self.known_stencil(hop))).collect(),
        };
        let mut exits = Vec::new();
        for (mode, stencil) in hops {
            let landings = self.planes.landings(mode, arrival)?;
            let Some(main) = landings.iter().max_by_key(|landing| landing.cells.len()) else { continue };
            let (mut others, mut has_others) =
                (Vec::<(u32, usize, u64)>::new(), vec![0; self.tiling.count.div_ceil(64)]);
            for landing in landings.iter().filter(|landing| landing.mode != main.mode) {
                let target = self.node(landing.mode, arrival);
                others.extend(
                    landing
                        .cells
                        .indices()
                        .map(|index| self.tiling.locate(index))
                        .map(|(tile, bit)| (tile, target, bit)),
                );
            }
            others.sort_unstable();
            others.dedup_by(|next, kept| {
                let is_same = (next.0, next.1) == (kept.0, kept.1);
                kept.2 |= if is_same { next.2 } else { 0 };
                is_same
            });
            others.shrink_to_fit();
            others.iter().for_each(|&(tile, ..)| has_others[tile as usize / 64] |= 1 << (tile % 64));
            exits.push(Exit {
                stencil,
                main: (self.node(main.mode, arrival), self.plane(&main.cells)),
                others,
                has_others,
            });
        }
        Ok(self.nodes[node].exits.insert(Rc::new(exits)).clone())
    }
}

pub fn run(
    flood: &Flood,
    period: Period,
    planes: &mut dyn Planes,
    meter: &mut Meter,
    reached: &mut Option<CellSet>,
) -> Result<Option<i64>, Halt> {
    let tiling = Tiling::new(flood.starts.shape());
    let mut search = Search {
        tiling,
        period,
        planes,
        nodes: vec![],
        numbers: FxHashMap::default(),
        tiled: vec![],
        stencils: vec![],
        free_sides: flood.free_sides,
    };
    let mut scatter = Scatter::new(tiling.count);
    let (mut active, mut coming, mut strays) = (vec![search.node(0, 0)], Vec::new(), Vec::new());
    search.open(0, meter)?;
    search.nodes[0].seen = tiling.tile(&flood.starts);
    search.nodes[0].front = (0..).zip(search.nodes[0].seen.iter().copied()).filter(|&(_, bits)| bits != 0).collect();
    for time in 0..=flood.latest {
        let mut size = 0;
        for node in active.iter().map(|&node| &search.nodes[node]) {
            let is_there = match &node.goals {
                Goals::Few(goals) => goals.iter().any(|&(tile, bit)| node.seen[tile as usize] & bit != 0),
                Goals::Many(goals) => node.front.iter().any(|&(tile, bits)| goals[tile as usize] & bits != 0),
            };
            if is_there {
                return Ok(Some(time));
            }
            size += wide(
                #[inline(always)]
                || node.front.iter().map(|(_, bits)| bits.count_ones() as usize).sum::<usize>(),
            );
        }
        meter.bound = Some(time);
        if let Err(stop) = meter.visit(size) {
            let cells = reached.insert(CellSet::empty(tiling.shape));
            active.iter().flat_map(|&node| &search.nodes[node].front).for_each(|&entry| tiling.add_cells(entry, cells));
            return Err(stop.into());
        }
        if size == 0 || time == flood.latest {
            break;
        }
        for &node in &active {
            for exit in search.exits(node)?.iter() {
                search.open(exit.main.0, meter)?;
                wide(
                    #[inline(always)]
                    || scatter.spread(&search.nodes[node].front, &exit.stencil, tiling.stride),
                );
                let target = &mut search.nodes[exit.main.0];
                let was_idle = target.next.is_empty();
                wide(
                    #[inline(always)]
                    || scatter.land(exit, target, &mut strays),
                );
                coming.extend((was_idle && !target.next.is_empty()).then_some(exit.main.0));
                for (tile, bits) in strays.drain(..) {
                    let here = exit.others[exit.others.partition_point(|other| other.0 < tile)..]
                        .iter()
                        .take_while(|other| other.0 == tile);
                    for (_, other, cells) in here.filter(|other| bits & other.2 != 0) {
                        search.open(*other, meter)?;
                        let target = &mut search.nodes[*other];
                        let fresh = bits & cells & !target.seen[tile as usize];
                        target.seen[tile as usize] |= fresh;
                        coming.extend((fresh != 0 && target.next.is_empty()).then_some(*other));
                        target.next.extend((fresh != 0).then_some((tile, fresh)));
                    }
                }
            }
        }
        active.drain(..).for_each(|node| search.nodes[node].front.clear());
        std::mem::swap(&mut active, &mut coming);
        for &node in &active {
            let Node { front, next, .. } = &mut search.nodes[node];
            std::mem::swap(front, next);
        }
    }
    Ok(None)
}

//! Breadth-first search by tiles of 8×8 cells, for a large grid or many modes: only tiles on the front are touched.
//!
//! Layers are stacked as further rows. A tile's bit `8 * row + col` is that cell of it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Flood, Halt, Hop, Period, Planes};
use crate::search::Meter;
use crate::simd::{prefetch, wide};
use crate::value::{CellSet, Shape, Shift};

const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// Tiles are numbered row by row, with one empty tile after each row and an empty row above and below.
#[derive(Clone, Copy)]
struct Tiling {
    shape: Shape,
    stride: usize,
    count: usize,
}

type Plane = Rc<[u64]>;

impl Tiling {
    fn new(shape: Shape) -> Self {
        let stride = (shape.cols as usize).div_ceil(8) + 1;
        Tiling { shape, stride, count: (((shape.layers * shape.rows) as usize).div_ceil(8) + 2) * stride + 1 }
    }

    fn tile(&self, cells: &CellSet) -> Vec<u64> {
        let (mut tiles, words, cols) = (vec![0; self.count], cells.words(), self.shape.cols as usize);
        for line in 0..(self.shape.layers * self.shape.rows) as usize {
            let row = &mut tiles[(line / 8 + 1) * self.stride..][..self.stride - 1];
            for (group, tiles) in row.chunks_mut(8).enumerate() {
                let (at, width) = (line * cols + group * 64, (cols - group * 64).min(64));
                let pair = u128::from(words[at / 64]) | u128::from(words.get(at / 64 + 1).copied().unwrap_or(0)) << 64;
                let bits = (pair >> (at % 64)) as u64 & !0 >> (64 - width);
                if bits != 0 {
                    tiles
                        .iter_mut()
                        .zip(bits.to_le_bytes())
                        .for_each(|(tile, byte)| *tile |= u64::from(byte) << (line % 8 * 8));
                }
            }
        }
        tiles
    }

    /// The tile that holds a cell, and its bit there.
    fn locate(&self, index: usize) -> (u32, u64) {
        let (line, col) = (index / self.shape.cols as usize, index % self.shape.cols as usize);
        (((line / 8 + 1) * self.stride + col / 8) as u32, 1 << (line % 8 * 8 + col % 8))
    }

    fn add_cells(&self, (tile, mut bits): (u32, u64), cells: &mut CellSet) {
        while bits != 0 {
            let (tile, bit) = (tile as usize, bits.trailing_zeros() as usize);
            cells.insert(
                ((tile / self.stride - 1) * 8 + bit / 8) * self.shape.cols as usize + tile % self.stride * 8 + bit % 8,
            );
            bits &= bits - 1;
        }
    }
}

/// The part of a shift that lands in one neighbouring tile.
struct Piece {
    tiles_on: isize,
    keep: u64,
    rotation: u32,
    onto: Plane,
}

enum Stencil {
    /// All four side steps wherever the grid allows, and perhaps a wait.
    Sides {
        waits: bool,
    },
    Pieces(Vec<Piece>),
}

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

/// Gathers the bits that land on each tile, and lists the tiles that got any.
struct Scatter {
    /// Both are a power of two long, so that a mask stands in for a bounds check.
    bits: Vec<u64>,
    touched: Vec<u32>,
    count: usize,
    fresh: Vec<(u32, u64)>,
}

impl Scatter {
    #[inline(never)]
    fn spread(&mut self, front: &[(u32, u64)], stencil: &Stencil, stride: usize) {
        let mask = self.bits.len() - 1;
        let (gathered, touched, mut count) = (&mut self.bits[..=mask], &mut self.touched[..=mask], 0);
        let mut put = |tile: usize, bits: u64| {
            let before = gathered[tile & mask];
            gathered[tile & mask] = before | bits;
            touched[count & mask] = tile as u32;
            count += usize::from((before == 0) & (bits != 0));
        };
        match stencil {
            Stencil::Sides { waits } => {
                let stays = if *waits { !0 } else { 0 };
                for &(tile, bits) in front {
                    let (tile, first, last) = (tile as usize, bits & FIRST_COLUMN, bits & FIRST_COLUMN << 7);
                    put(tile, bits << 8 | bits >> 8 | (bits ^ last) << 1 | (bits ^ first) >> 1 | bits & stays);
                    put(tile - 1, first << 7);
                    put(tile + 1, last >> 7);
                    put(tile - stride, bits << 56);
                    put(tile + stride, bits >> 56);
                }
            }
            Stencil::Pieces(pieces) => {
                for piece in pieces {
                    for &(tile, bits) in front {
                        let target = (tile as usize).wrapping_add_signed(piece.tiles_on);
                        if let Some(onto) = piece.onto.get(target) {
                            put(target, (bits & piece.keep).rotate_left(piece.rotation) & onto);
                        }
                    }
                }
            }
        }
        self.count = count;
    }

    /// Moves the new bits onto `node`'s next front, and those that lead elsewhere to `strays`. Leaves itself clear.
    #[inline(never)]
    fn land(&mut self, exit: &Exit, node: &mut Node, strays: &mut Vec<(u32, u64)>) {
        self.fresh.resize(self.fresh.len().max(self.count), (0, 0));
        let (open, gathered, fresh_tiles, mut filled) = (&exit.main.1[..], &mut self.bits[..], &mut self.fresh[..], 0);
        let (seen, gathered) = (&mut node.seen[..open.len()], &mut gathered[..open.len()]);
        for &tile in &self.touched[..self.count] {
            let bits = std::mem::take(&mut gathered[tile as usize]);
            let fresh = bits & open[tile as usize] & !seen[tile as usize];
            seen[tile as usize] |= fresh;
            fresh_tiles[filled] = (tile, fresh);
            filled += usize::from(fresh != 0);
            if !exit.others.is_empty() && exit.has_others[tile as usize / 64] >> (tile % 64) & 1 == 1 {
                strays.push((tile, bits));
            }
        }
        node.next.extend_from_slice(&fresh_tiles[..filled]);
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
    let room = (tiling.count + 1).next_power_of_two();
    let mut scatter = Scatter { bits: vec![0; room], touched: vec![0; room], count: 0, fresh: vec![] };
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
                let (seen, open) = (&search.nodes[exit.main.0].seen[..], &exit.main.1[..]);
                for &(tile, _) in &search.nodes[node].front {
                    prefetch(&seen[tile as usize]);
                    prefetch(&open[tile as usize]);
                }
                scatter.spread(&search.nodes[node].front, &exit.stencil, tiling.stride);
                let target = &mut search.nodes[exit.main.0];
                let was_idle = target.next.is_empty();
                scatter.land(exit, target, &mut strays);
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

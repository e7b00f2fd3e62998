//! Breadth-first search by tiles of 8×8 cells, for a large grid or many modes: only tiles on the front are touched.
//!
//! Layers are stacked as further rows. A tile's bit `8 * row + col` is that cell of it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Flood, Halt, Hop, Period, Planes};
use crate::search::Meter;
use crate::simd::{keep_rounds_apart, wide};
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
        let lines = (self.shape.layers * self.shape.rows) as usize;
        for (band, col) in (0..lines.div_ceil(8)).flat_map(|band| (0..cols).step_by(64).map(move |col| (band, col))) {
            let mut block: [u64; 8] = std::array::from_fn(|row| {
                let (line, at) = (band * 8 + row, (band * 8 + row) * cols + col);
                let word = |index: usize| u128::from(words.get(index).copied().filter(|_| line < lines).unwrap_or(0));
                ((word(at / 64) | word(at / 64 + 1) << 64) >> (at % 64)) as u64 & !0 >> (64 - (cols - col).min(64))
            });
            // Eight rows of eight bytes, transposed, are eight tiles.
            for (apart, low) in [(1, 0x00ff_00ff_00ff_00ff), (2, 0x0000_ffff_0000_ffff), (4, 0x0000_0000_ffff_ffffu64)]
            {
                for row in (0..8).filter(|row| row & apart == 0) {
                    let swapped = (block[row] >> (8 * apart) ^ block[row + apart]) & low;
                    (block[row], block[row + apart]) =
                        (block[row] ^ swapped << (8 * apart), block[row + apart] ^ swapped);
                }
            }
            let count = (cols - col).div_ceil(8).min(8);
            tiles[(band + 1) * self.stride + col / 8..][..count].copy_from_slice(&block[..count]);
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

/// Gathers the bits that land on each tile.
///
/// No store here has an address that depends on a slow load. Processors that do not let loads pass such stores would
/// otherwise take the tiles strictly one at a time.
struct Scatter {
    bits: Vec<u64>,
    /// A bit for each tile that got any.
    touched: Vec<u64>,
    landed: Vec<(u32, u64)>,
}

impl Scatter {
    #[inline(always)]
    fn spread(&mut self, front: &[(u32, u64)], stencil: &Stencil, stride: usize) {
        let (gathered, touched) = (&mut self.bits[..], &mut self.touched[..]);
        let put = |gathered: &mut [u64], touched: &mut [u64], tile: usize, bits: u64| {
            gathered[tile] |= bits;
            touched[tile / 64] |= u64::from(bits != 0) << (tile % 64);
        };
        match stencil {
            Stencil::Sides { waits } => {
                let stays = if *waits { !0 } else { 0 };
                for &(tile, bits) in front {
                    let (tile, first, last) = (tile as usize, bits & FIRST_COLUMN, bits & FIRST_COLUMN << 7);
                    let row = [
                        first << 7,
                        bits << 8 | bits >> 8 | (bits ^ last) << 1 | (bits ^ first) >> 1 | bits & stays,
                        last >> 7,
                    ];
                    for (gathered, bits) in gathered[tile - 1..tile + 2].iter_mut().zip(row) {
                        *gathered |= bits;
                        // As a vector, this would overlap the last tile's store and have to wait for it.
                        keep_rounds_apart();
                    }
                    // The three tiles of a row are nearly always marked in one word.
                    let (marks, at) = (u64::from(first != 0) | 2 | u64::from(last != 0) << 2, tile - 1);
                    touched[at / 64] |= marks << (at % 64);
                    if at % 64 > 61 {
                        touched[at / 64 + 1] |= marks >> (64 - at % 64);
                    }
                    put(gathered, touched, tile - stride, bits << 56);
                    put(gathered, touched, tile + stride, bits >> 56);
                }
            }
            Stencil::Pieces(pieces) => {
                for piece in pieces {
                    for &(tile, bits) in front {
                        let target = (tile as usize).wrapping_add_signed(piece.tiles_on);
                        if let Some(onto) = piece.onto.get(target) {
                            put(gathered, touched, target, (bits & piece.keep).rotate_left(piece.rotation) & onto);
                        }
                    }
                }
            }
        }
    }

    /// Moves the new bits onto `node`'s next front, and those that lead elsewhere to `strays`. Leaves itself clear.
    #[inline(always)]
    fn land(&mut self, exit: &Exit, node: &mut Node, strays: &mut Vec<(u32, u64)>) {
        let open = &exit.main.1[..];
        let (seen, gathered) = (&mut node.seen[..open.len()], &mut self.bits[..open.len()]);
        let mut count = 0;
        for (word, touched) in self.touched.iter_mut().enumerate().filter(|(_, touched)| **touched != 0) {
            let (mut tiles, has_others) = (std::mem::take(touched), exit.has_others[word]);
            self.landed.resize(self.landed.len().max(count + 64), (0, 0));
            let (landed, mut special) = (&mut self.landed[..], tiles & has_others);
            while special != 0 {
                let tile = word * 64 + special.trailing_zeros() as usize;
                strays.push((tile as u32, gathered[tile]));
                special &= special - 1;
            }
            while tiles != 0 {
                let tile = word * 64 + tiles.trailing_zeros() as usize;
                let fresh = std::mem::take(&mut gathered[tile]) & open[tile] & !seen[tile];
                seen[tile] |= fresh;
                landed[count] = (tile as u32, fresh);
                (count, tiles) = (count + 1, tiles & (tiles - 1));
            }
        }
        let (landed, mut kept) = (&mut self.landed[..count], 0);
        for index in 0..landed.len() {
            let entry = landed[index];
            landed[kept] = entry;
            kept += usize::from(entry.1 != 0);
        }
        node.next.extend_from_slice(&landed[..kept]);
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
    let mut scatter =
        Scatter { bits: vec![0; tiling.count], touched: vec![0; tiling.count.div_ceil(64)], landed: vec![] };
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

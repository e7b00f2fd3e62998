//! Counts the best routes, from the goals back: a state has as many as all the states that its moves lead to.

use num_bigint::BigUint;

use super::best::{BestStates, Entrance};
use super::nodes::Nodes;
use super::tiling::each_bit;
use crate::graph::Meter;
use crate::kernel::Halt;
use crate::kernel::digits::{MOST_ADDENDS, carry, total};

/// The counts of a layer's states, from place 1 on. Place 0 takes what is added to states that are on no best route.
#[derive(Default)]
struct Counts {
    /// For each digit from the lowest, that of every state.
    digits: Vec<Vec<u64>>,
}

pub fn count_routes(best: &BestStates, nodes: &mut Nodes, meter: &mut Meter) -> Result<BigUint, Halt> {
    let (tiling, layers, patches) = (nodes.tiling, &best.layers.all, &best.layers.patches);
    let (shape, cols) = (tiling.shape, tiling.shape.cols as usize);
    meter.budget.reserve(shape.size() * size_of::<u32>())?;
    // The place of each cell in the layer at hand, and that of the first state of each patch in its own.
    let (mut places, mut first_places) = (vec![0u32; shape.size()], Vec::with_capacity(patches.len()));
    let (mut counts, mut forgotten, mut longest) = (Vec::<Counts>::new(), 0, 0);
    let (mut cells, mut targets, mut edges) = (Vec::new(), Vec::new(), Vec::new());
    for node in &nodes.all {
        longest = node.exits.iter().flat_map(|exits| exits.iter()).fold(longest, |most, exit| most.max(exit.weight));
    }
    for (done, layer) in layers.iter().enumerate() {
        if done.is_multiple_of(16) {
            meter.poll()?;
        }
        for &(tile, bits) in &patches[layer.patches.clone()] {
            first_places.push(cells.len() as u32 + 1);
            let corner = tiling.corner(tile);
            cells.extend(each_bit(bits).map(|bit| corner + bit / 8 * cols + bit % 8));
        }
        cells.iter().zip(1..).for_each(|(&cell, place)| places[cell] = place);
        let mut own = Counts { digits: vec![vec![u64::from(layer.distance == best.distance); cells.len() + 1]] };
        if layer.distance < best.distance {
            let (mode, phase) = (nodes.all[layer.node].mode, nodes.all[layer.node].phase);
            let hops = nodes.planes.hops(mode, phase)?;
            if hops.iter().map(|hop| hop.shifts.len()).sum::<usize>() > MOST_ADDENDS {
                return Err(Halt::Unfit);
            }
            for (exit, hop) in nodes.exits(layer.node)?.iter().zip(hops.iter()) {
                // Each cell to land on, with the layer and the place of the state that it leads to.
                targets.clear();
                best.each_entrance(layer.distance, exit, |Entrance { tile, bits, layer, patch, rotation }| {
                    let corner = tiling.corner(tile);
                    targets.extend(each_bit(bits).map(|bit| {
                        let before = patches[patch].1 & !(!0 << ((bit as u32 + rotation) % 64));
                        (corner + bit / 8 * cols + bit % 8, layer, first_places[patch] + before.count_ones())
                    }));
                });
                for alike in targets.chunk_by(|a, b| a.1 == b.1) {
                    edges.clear();
                    for shift in hop.shifts.iter() {
                        let back = -shape.delta(shift.offset);
                        edges.extend(alike.iter().map(|&(cell, _, place)| {
                            let source = places.get(cell.wrapping_add_signed(back)).copied().unwrap_or(0);
                            (if shift.onto.has(cell) { source } else { 0 }, place)
                        }));
                    }
                    own.add(&counts[alike[0].1], &edges);
                }
            }
        }
        carry(&mut own.digits, 1..cells.len() + 1);
        counts.push(own);
        cells.drain(..).for_each(|cell| places[cell] = 0);
        while layers[forgotten].distance - layer.distance > longest {
            counts[forgotten] = Counts::default();
            forgotten += 1;
        }
    }
    Ok(counts.last().map_or(BigUint::ZERO, |starts| total(&starts.digits, 1..starts.digits[0].len())))
}

impl Counts {
    /// Each edge is a place here, and one in `onward`.
    fn add(&mut self, onward: &Counts, edges: &[(u32, u32)]) {
        let states = self.digits[0].len();
        self.digits.resize_with(self.digits.len().max(onward.digits.len()), || vec![0; states]);
        for (sums, addends) in self.digits.iter_mut().zip(&onward.digits) {
            for &(source, target) in edges {
                sums[source as usize] = sums[source as usize].wrapping_add(addends[target as usize]);
            }
        }
    }
}

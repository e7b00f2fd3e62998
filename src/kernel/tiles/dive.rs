//! Depth-first search by tiles.
//!
//! The first route is followed alone to its end. From then on, the states that wait in one tile take their step together.

use super::nodes::{Exit, Nodes};
use super::tiling::Patch;
use crate::graph::Meter;
use crate::kernel::Halt;
use crate::simd::wide;
use crate::value::CellSet;

pub struct Dive<'a> {
    nodes: Nodes<'a>,
    /// For each node and tile, the states that wait.
    waiting: Vec<Vec<u64>>,
    /// The nodes and tiles that have any, the deepest last.
    stack: Vec<(usize, u32)>,
    /// What the last step found.
    fresh: Vec<(usize, Patch)>,
}

impl<'a> Dive<'a> {
    pub fn new(nodes: Nodes<'a>) -> Self {
        Dive { nodes, waiting: vec![], stack: vec![], fresh: vec![] }
    }

    /// Whether a goal can be reached. `reached` is left holding the states that wait, if the search is stopped.
    pub fn run(mut self, starts: &CellSet, meter: &mut Meter, reached: &mut Option<CellSet>) -> Result<bool, Halt> {
        let tiling = self.nodes.tiling;
        tiling.patches(starts).into_iter().try_for_each(|patch| self.add(Nodes::FIRST, patch, meter))?;
        let found = wide(
            #[inline(always)]
            || self.go_deep(meter),
        );
        if let Err(Halt::Stopped(_)) = found {
            let cells = reached.insert(CellSet::empty(tiling.shape));
            for &(node, tile) in &self.stack {
                tiling.add_cells((tile, self.waiting[node][tile as usize]), cells);
            }
        }
        found
    }

    #[inline(always)]
    fn go_deep(&mut self, meter: &mut Meter) -> Result<bool, Halt> {
        while !self.fresh.is_empty() {
            let (node, patch) = self.fresh.remove(0);
            self.stack_fresh(meter)?;
            if self.visit(node, patch, meter)? {
                return Ok(true);
            }
        }
        while let Some((node, tile)) = self.stack.pop() {
            let bits = std::mem::take(&mut self.waiting[node][tile as usize]);
            if self.visit(node, (tile, bits), meter)? {
                return Ok(true);
            }
            self.stack_fresh(meter)?;
        }
        Ok(false)
    }

    /// Whether the patch has a goal. If not, its states take their step.
    #[inline(always)]
    fn visit(&mut self, node: usize, patch: Patch, meter: &mut Meter) -> Result<bool, Halt> {
        if self.nodes.all[node].goals.among(patch) != 0 {
            return Ok(true);
        }
        meter.visit(patch.1.count_ones() as usize)?;
        let stride = self.nodes.tiling.stride;
        for Exit { steps, arrival, .. } in self.nodes.exits(node)?.iter() {
            let (seen, fresh) = (&mut self.nodes.open(arrival.main, meter)?.seen, &mut self.fresh);
            steps.stencil.each_image(
                patch,
                stride,
                #[inline(always)]
                |tile, bits| {
                    let bits = bits & steps.stencil.mask(tile) & arrival.open[tile] & !seen[tile];
                    if bits != 0 {
                        seen[tile] |= bits;
                        fresh.push((arrival.main, (tile as u32, bits)));
                    }
                },
            );
            if !arrival.detours.is_empty() {
                let mut led_off = Vec::new();
                steps.stencil.each_image(patch, stride, |tile, bits| {
                    led_off.extend(arrival.led_off((tile as u32, bits & steps.stencil.mask(tile))));
                });
                led_off.into_iter().try_for_each(|(node, patch)| self.add(node, patch, meter))?;
            }
        }
        Ok(false)
    }

    fn add(&mut self, node: usize, (tile, bits): Patch, meter: &mut Meter) -> Result<(), Halt> {
        let seen = &mut self.nodes.open(node, meter)?.seen[tile as usize];
        self.fresh.extend((bits & !*seen != 0).then_some((node, (tile, bits & !*seen))));
        *seen |= bits;
        Ok(())
    }

    #[inline(always)]
    fn stack_fresh(&mut self, meter: &Meter) -> Result<(), Halt> {
        for (node, (tile, bits)) in self.fresh.drain(..) {
            if self.waiting.get(node).is_none_or(Vec::is_empty) {
                meter.budget.reserve(self.nodes.tiling.count * size_of::<u64>())?;
                self.waiting.resize_with(self.nodes.all.len(), Vec::new);
                self.waiting[node] = vec![0; self.nodes.tiling.count];
            }
            let waiting = &mut self.waiting[node][tile as usize];
            if *waiting == 0 {
                self.stack.push((node, tile));
            }
            *waiting |= bits;
        }
        Ok(())
    }
}

//! Solves the equations of one policy by sparse elimination.
//!
//! A pivot is the sum of the ways out of a node, and not 1 less the way back to it, so that nothing is subtracted
//! (Grassmann, Taksar and Heyman). The solution is then accurate however slowly play leaves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::number::Number;
use crate::budget::Stop;
use crate::graph::Meter;

/// The node's value, times the sum of `leaving` and its links' probabilities, is `gain` plus its links' shares.
pub struct Equation<'a, N> {
    pub links: &'a [(u32, N)],
    /// More than 0.
    pub leaving: N,
    pub gain: N,
}

/// An equation that links only to later nodes, with probabilities that add up to 1.
struct Row<N> {
    links: Vec<(u32, N)>,
    leaving: N,
    gain: N,
}

/// The links of the row that is being reduced.
struct Links<N> {
    own: u32,
    probabilities: Vec<Option<N>>,
    earlier: BinaryHeap<Reverse<u32>>,
    later: Vec<u32>,
}

impl<N: Number> Links<N> {
    #[inline]
    fn add(&mut self, node: u32, probability: N) {
        match &mut self.probabilities[node as usize] {
            Some(sum) => *sum = sum.plus(&probability),
            // A way back to the node itself only repeats the other ways.
            None if node == self.own => {}
            slot => {
                *slot = Some(probability);
                if node < self.own { self.earlier.push(Reverse(node)) } else { self.later.push(node) }
            }
        }
    }

    fn take(&mut self, node: u32) -> N {
        self.probabilities[node as usize].take().unwrap_or_default()
    }
}

/// Each node's value. It uses up `work`, and gives `None` if that runs out.
pub fn solve<'a, N: Number + 'a>(
    equations: impl ExactSizeIterator<Item = Equation<'a, N>>,
    work: &mut usize,
    meter: &mut Meter,
) -> Result<Option<Vec<N>>, Stop> {
    let probabilities = vec![None; equations.len()];
    let mut links = Links { own: 0, probabilities, earlier: BinaryHeap::new(), later: vec![] };
    let mut rows: Vec<Row<N>> = Vec::with_capacity(equations.len());
    for (own, Equation { links: given, mut leaving, mut gain }) in (0u32..).zip(equations) {
        if own.is_multiple_of(64) {
            meter.poll()?;
        }
        links.own = own;
        given.iter().for_each(|(node, probability)| links.add(*node, probability.clone()));
        while let Some(Reverse(node)) = links.earlier.pop() {
            let (share, row) = (links.take(node), &rows[node as usize]);
            let Some(left) = work.checked_sub(row.links.len() + 1) else { return Ok(None) };
            *work = left;
            row.links.iter().for_each(|(next, probability)| links.add(*next, share.times(probability)));
            (leaving, gain) = (leaving.plus(&share.times(&row.leaving)), gain.plus(&share.times(&row.gain)));
        }
        let later = std::mem::take(&mut links.later);
        let mut later: Vec<(u32, N)> = later.into_iter().map(|node| (node, links.take(node))).collect();
        let pivot = later.iter().fold(leaving.clone(), |sum, (_, probability)| sum.plus(probability));
        later.iter_mut().for_each(|(_, probability)| *probability = probability.over(&pivot));
        rows.push(Row { links: later, leaving: leaving.over(&pivot), gain: gain.over(&pivot) });
    }
    let mut values = vec![N::default(); rows.len()];
    for (node, row) in rows.into_iter().enumerate().rev() {
        let add = |sum: N, (next, probability): &(u32, N)| sum.plus(&probability.times(&values[*next as usize]));
        values[node] = row.links.iter().fold(row.gain, add);
    }
    Ok(Some(values))
}

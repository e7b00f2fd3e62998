//! Strongly connected components, by Tarjan's method.
//!
//! petgraph's needs a graph of its own, and either recursion or a vector for each component; here most of millions of
//! states are components alone.

const UNSEEN: u32 = u32::MAX;
const DONE: u32 = u32::MAX - 1;

/// Shows `visit` each component that `roots` lead to, after all those that it leads to. Stops at the first error.
pub fn each_component<I: Iterator<Item = u32>, E>(
    nodes: usize,
    roots: impl Iterator<Item = u32>,
    successors: impl Fn(u32) -> I,
    mut visit: impl FnMut(&mut [u32]) -> Result<(), E>,
) -> Result<(), E> {
    // A node's place on the stack stands for the time at which it was found.
    let (mut places, mut stack) = (vec![UNSEEN; nodes], Vec::new());
    let mut path: Vec<Visit<I>> = Vec::new();
    for root in roots {
        let mut entering = Some(root).filter(|&root| places[root as usize] == UNSEEN);
        loop {
            if let Some(node) = entering.take() {
                let place = stack.len() as u32;
                places[node as usize] = place;
                stack.push(node);
                path.push(Visit { place, lowest: place, successors: successors(node) });
            }
            let Some(top) = path.last_mut() else { break };
            entering = top.successors.find(|&next| {
                top.lowest = top.lowest.min(places[next as usize]);
                places[next as usize] == UNSEEN
            });
            if entering.is_some() {
                continue;
            }
            let (place, lowest) = (top.place as usize, top.lowest);
            path.pop();
            if lowest as usize == place {
                stack[place..].iter().for_each(|&node| places[node as usize] = DONE);
                visit(&mut stack[place..])?;
                stack.truncate(place);
            } else if let Some(parent) = path.last_mut() {
                parent.lowest = parent.lowest.min(lowest);
            }
        }
    }
    Ok(())
}

struct Visit<I> {
    place: u32,
    /// The lowest place that it is known to lead back to.
    lowest: u32,
    successors: I,
}

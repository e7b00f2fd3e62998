//! Follows a printed route through the rules. Several moves may print alike, so every way to read it is followed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::frame::{Frame, item_text, printed};
use super::{Reading, Tolerance, compare};
use crate::budget::Stop;
use crate::compile::{Reference, Trace};
use crate::diagnostic::words::{clip, counted};
use crate::eval::{self, Attempt, Choice, Eval, State};
use crate::execute::{RouteStep, describe_state};
use crate::graph::Cost;
use crate::solve::{Solver, unpruned_reference};

/// A state that the text up to `offset` can stand for.
struct Node {
    state: State,
    packed: Box<[u64]>,
    offset: usize,
    cost: Cost,
    steps: usize,
    /// The node before it, and the move from there.
    came_by: Option<(usize, Choice)>,
}

struct Walk<'a, 'p> {
    solver: &'a Solver<'p>,
    frame: &'a Frame,
    reference: Reference<'p>,
    locals: eval::Frame,
    text: &'a str,
    nodes: Vec<Node>,
    open: BinaryHeap<Reverse<(usize, Cost, usize)>>,
}

/// `best` is the cost that the route must have, if any. `None` if the text does not even begin as a route's does.
pub fn read(
    solver: &Solver,
    frame: &Frame,
    best: Option<Cost>,
    text: &str,
    tolerance: Tolerance,
) -> Result<Option<Reading>, Stop> {
    let Some(items) = frame.before.strip_from(text) else { return Ok(None) };
    let reference = unpruned_reference(&frame.query(solver)?, solver.options)?;
    let locals = eval::Frame::new(solver.case.program);
    let mut walk = Walk { solver, frame, reference, locals, text, nodes: vec![], open: BinaryHeap::new() };
    walk.begin(text.len() - items.len())?;
    let (mut seen, mut lengths, mut fault, mut furthest) = (FxHashSet::default(), Vec::new(), None, None);
    while let Some(Reverse((offset, _, index))) = walk.open.pop() {
        solver.case.budget.check()?;
        if !seen.insert((offset, std::mem::take(&mut walk.nodes[index].packed))) {
            continue;
        }
        furthest = furthest.filter(|&known: &usize| walk.nodes[known].offset == offset).or(Some(index));
        if !walk.reference.is_goal(&walk.nodes[index].state)? {
            walk.expand(index)?;
        } else if frame.after.strip_from(&text[offset..]).is_some() {
            match walk.finish(index, best, tolerance)? {
                Ok(length) => lengths.push(length),
                Err(reason) => fault = Some(reason),
            }
        }
    }
    Ok(Some(match (fault, furthest) {
        _ if !lengths.is_empty() => Reading::Right(lengths),
        (Some(reason), _) => Reading::Wrong(reason),
        (None, Some(index)) => Reading::Wrong(walk.why_stuck(index)?),
        (None, None) => Reading::Wrong(no_route(items)),
    }))
}

fn no_route(text: &str) -> String {
    format!("there is a route, and none begins as `{}` does", clip(text.lines().next().unwrap_or_default(), 40))
}

impl<'a> Walk<'a, '_> {
    /// `along` prints the start too, and `route` does not.
    fn prints_the_start(&self) -> bool {
        self.reference.query.question.subject.is_some()
    }

    fn begin(&mut self, offset: usize) -> Result<(), Stop> {
        let mut starts = Vec::new();
        self.reference.start_states(&mut |state, packed| starts.push((state.clone(), Box::from(packed))))?;
        for (state, packed) in starts {
            let offset = match self.value_at(&state)? {
                Some(item) => self.after_item(offset, &item),
                None => Some(offset),
            };
            if let Some(offset) = offset {
                self.push(Node { state, packed, offset, cost: Cost::default(), steps: 0, came_by: None });
            }
        }
        Ok(())
    }

    fn push(&mut self, node: Node) {
        self.open.push(Reverse((node.offset, node.cost, self.nodes.len())));
        self.nodes.push(node);
    }

    /// What `along` prints for a state; `None` for `route`.
    fn value_at(&mut self, state: &State) -> Result<Option<String>, Stop> {
        let query = &self.reference.query;
        let Some(subject) = &query.question.subject else { return Ok(None) };
        let mut eval = Eval::new(&query.instance, &mut self.locals);
        eval.enter(state);
        Ok(Some(item_text(&eval.value(subject)?, query.instance.program)))
    }

    /// What is printed for the move that was just tried.
    fn item_of(&mut self, choice: &Choice, from: &State) -> Result<String, Stop> {
        let arrived = self.reference.arrived().0.clone();
        self.value_at(&arrived)?.map_or_else(|| choice.name(&self.reference.query.instance, from), Ok)
    }

    /// Where the text goes on, if it has this very item at `offset`, and not a longer one.
    fn after_item(&self, offset: usize, item: &str) -> Option<usize> {
        let rest = self.text[offset..].strip_prefix(item)?;
        let is_whole = rest.starts_with(&self.frame.separator) || self.frame.after.strip_from(rest).is_some();
        is_whole.then_some(offset + item.len())
    }

    /// Where the item after a node's begins, if the text has a separator there.
    fn next_item(&self, node: &Node) -> Option<usize> {
        let separator = if node.steps == 0 && !self.prints_the_start() { "" } else { &self.frame.separator };
        self.text[node.offset..].starts_with(separator).then_some(node.offset + separator.len())
    }

    fn expand(&mut self, index: usize) -> Result<(), Stop> {
        let node = &self.nodes[index];
        let Some(start) = self.next_item(node) else { return Ok(()) };
        let (from, cost, steps) = (node.state.clone(), node.cost, node.steps + 1);
        for choice in self.reference.choices(&from)?.iter() {
            let Attempt::Made(step) = self.reference.attempt(&from, choice)? else { continue };
            let item = self.item_of(choice, &from)?;
            if let Some((offset, cost)) = self.after_item(start, &item).zip(cost.checked_add(Cost(step.cost))) {
                let (state, packed) = self.reference.arrived();
                let came_by = Some((index, choice.clone()));
                self.push(Node { state: state.clone(), packed: packed.into(), offset, cost, steps, came_by });
            }
        }
        Ok(())
    }

    /// For a route that has reached the goal: the length of its answer, or why that is wrong.
    fn finish(&self, last: usize, best: Option<Cost>, tolerance: Tolerance) -> Result<Result<usize, String>, Stop> {
        let (node, program) = (&self.nodes[last], self.solver.case.program);
        if let Some(best) = best.filter(|&best| node.cost > best) {
            let shown = |cost| RouteStep::new(String::new(), program, &node.state, cost).cost_text(program);
            let verb = if program.rules.cost_clock() == crate::ir::Clock::Cost { "costs" } else { "takes" };
            let (own, best) = (shown(node.cost), shown(best));
            return Ok(Err(format!("the route is legal, but it {verb} {own}, and the best {verb} {best}")));
        }
        let path = std::iter::successors(Some(node), |node| Some(&self.nodes[node.came_by.as_ref()?.0]));
        let path: Vec<&Node> = path.collect();
        let mut route = Trace::new(&path[path.len() - 1].state, path.len());
        for node in path.iter().rev() {
            let Some((before, choice)) = &node.came_by else { continue };
            let name = choice.name(&self.reference.query.instance, &self.nodes[*before].state)?;
            route.push(name.into(), &node.state, node.cost);
        }
        let made = counted(node.steps, "step");
        let compared = compare(&printed(self.solver, &route)?, self.text, tolerance);
        Ok(compared.map_err(|difference| format!("the route ends at the goal after {made}, but {difference}")))
    }

    fn why_stuck(&mut self, index: usize) -> Result<String, Stop> {
        let node = &self.nodes[index];
        let (from, step) = (node.state.clone(), node.steps + 1);
        let (place, made) = (describe_state(self.solver.case.program, &from), counted(node.steps, "step"));
        let may_end = self.frame.after.strip_from(&self.text[node.offset..]).is_some();
        let start = self.next_item(node).filter(|&start| !self.word(&self.text[start..]).is_empty());
        if self.reference.is_goal(&from)? {
            return Ok(format!(
                "the route ends at the goal after {made}, but the answer does not end there as it should"
            ));
        }
        let Some(start) = start else {
            return Ok(format!("the route ends short of the goal, at {place} after {made}"));
        };
        for choice in self.reference.choices(&from)?.iter() {
            let attempt = self.reference.attempt(&from, choice)?;
            // A refused move may stop before it has anything to print.
            let Ok(item) = self.item_of(choice, &from) else { continue };
            if let Some(refusal) = self.after_item(start, &item).and(self.reference.refusal(attempt)) {
                return Ok(format!("step {step}, `{}`, from {place}, {refusal}", clip(&item, 60)));
            }
        }
        let word = self.word(&self.text[start..]);
        let stuck = format!("step {step}, `{word}`, is not one that any move from {place} gives");
        Ok(match may_end {
            _ if start == self.nodes[index].offset && step == 1 => no_route(&self.text[start..]),
            true => format!("{stuck}; or the route ends short of the goal there"),
            false => stuck,
        })
    }

    /// The first item of a text, as far as that can be told without the rules.
    fn word(&self, text: &str) -> String {
        let line = text.lines().next().unwrap_or_default();
        let parts = line.split(self.frame.separator.as_str()).filter(|part| !part.is_empty());
        let is_cell = self.reference.query.question.subject.as_ref().is_some_and(|it| it.ty == crate::ir::Type::Cell);
        let count = if is_cell && self.frame.separator == " " { 2 } else { 1 };
        clip(&parts.take(count).collect::<Vec<_>>().join(" "), 40)
    }
}

//! Steers random cases towards those that chance seldom makes: with a long route, or one that does something rare.

use std::collections::BTreeMap;

use super::Generator;
use super::draft::{Datum, Draft};
use crate::budget::{Limit, Stop};
use crate::execute::Route;
use crate::ir::Item;
use crate::options::Options;
use crate::solve::Spec;
use crate::value::Cell;

/// Larger grids are slow to breed, and show little that these do not.
const MOST_CELLS: usize = 100;
const MOST_BYTES: usize = 2000;
const MOST_SIZE: i64 = 8;
const MOST_TRAITS: usize = 2000;
/// How much work a case may take, so that many can be tried.
const EFFORT: u64 = 5000;

/// Something that a best route does.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trait {
    /// It makes this move.
    Move(String),
    /// It makes one move straight after another.
    Turn(String, String),
    /// It enters a cell of this tile.
    Enters(usize),
    /// It changes this variable.
    Changes(usize),
    /// Its grid has this many rows and columns, halved.
    Spans(i32, i32),
}

/// The case with the longest route that has a trait, and how often the trait has been seen.
struct Champion {
    draft: Draft,
    cells: Vec<Cell>,
    length: usize,
    seen: usize,
    /// How often the trait's champion has been handed out, and whether this one has.
    tried: usize,
    is_tried: bool,
}

impl Trait {
    /// Whether it is the use of a rule of the spec, which a solution may have got wrong.
    fn is_a_rule(&self) -> bool {
        !matches!(self, Trait::Turn(..) | Trait::Spans(..))
    }
}

pub struct Breeder<'s> {
    spec: &'s Spec,
    options: Options,
    champions: BTreeMap<Trait, Champion>,
}

impl<'s> Breeder<'s> {
    /// `None` if the spec has no routes to steer by.
    pub fn new(spec: &'s Spec, options: &Options) -> Option<Self> {
        let rules = &spec.program.rules;
        let options = Options { budget: options.budget.clone().states(EFFORT), ..options.clone() };
        (!rules.moves.is_empty() && rules.is_solitary()).then(|| Breeder { spec, options, champions: BTreeMap::new() })
    }

    /// Tries this many cases, or fewer that are hard: mostly small changes to those that were kept, and some new ones.
    pub fn breed(&mut self, generator: &mut Generator, count: usize, most_size: i64) -> Result<(), Stop> {
        let (mut number, mut work) = (0, 0);
        while work < count {
            generator.size = generator.dice.i64(0..=most_size.min(MOST_SIZE));
            let child = if number % 10 == 0 { None } else { self.offspring(generator) };
            work += self.consider(&child.map_or_else(|| generator.draft(1), Ok)?)?;
            number += 1;
        }
        Ok(())
    }

    /// Up to `count` kept cases that have not been handed out, by turns for a rule and for any trait.
    pub fn untried(&mut self, count: usize) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for turn in 0..count {
            let fresh = self.champions.iter_mut().filter(|(_, champion)| !champion.is_tried);
            let next = fresh.min_by_key(|(own, it)| (turn % 2 == 0 && !own.is_a_rule(), it.tried, it.seen));
            let Some((_, champion)) = next else { break };
            (champion.tried, champion.is_tried) = (champion.tried + 1, true);
            if !drafts.contains(&champion.draft) {
                drafts.push(champion.draft.clone());
            }
        }
        drafts
    }

    /// Keeps an input's first case if it is the best so far in some trait. Returns how many easy cases it counts as.
    fn consider(&mut self, draft: &Draft) -> Result<usize, Stop> {
        let text = draft.text(&self.spec.program);
        if draft.cells() > MOST_CELLS || text.len() > MOST_BYTES {
            return Ok(1 + text.len() / 50);
        }
        let case = self.spec.cases("the generated input", text.as_bytes(), &self.options).next();
        let route = match case.map(|case| case?.best_route()) {
            Some(Ok(Some(route))) => route,
            Some(Err(stop @ Stop::Limit(Limit::Interrupted | Limit::Time))) => return Err(stop),
            Some(Err(Stop::Limit(_))) => return Ok(50),
            _ => return Ok(1),
        };
        let length = route.steps.len();
        let entrant = |seen, tried| {
            let cells = route.steps.iter().filter_map(|step| step.cell).collect();
            Champion { draft: draft.clone(), cells, length, seen, tried, is_tried: false }
        };
        for own in self.traits(draft, &route) {
            let has_room = self.champions.len() < MOST_TRAITS;
            match self.champions.get_mut(&own) {
                // An equal takes the place, so that the line can drift.
                Some(champion) if length >= champion.length => *champion = entrant(champion.seen + 1, champion.tried),
                Some(champion) => champion.seen += 1,
                None if has_room => drop(self.champions.insert(own, entrant(1, 0))),
                None => {}
            }
        }
        Ok(1)
    }

    fn traits(&self, draft: &Draft, route: &Route) -> Vec<Trait> {
        let (program, mut traits) = (&self.spec.program, Vec::new());
        let items = program.input.iter().flat_map(|input| &input.case);
        let grid = items.zip(draft.cases.iter().flatten()).find_map(|pair| match pair {
            (Item::Map(map), Datum::Map(shape, values)) if map.is_grid => Some((shape, values)),
            _ => None,
        });
        traits.extend(grid.map(|(shape, _)| Trait::Spans(shape.rows / 2, shape.cols / 2)));
        for pair in route.steps.windows(2) {
            let (before, step) = (&pair[0], &pair[1]);
            traits.extend([Trait::Move(step.name.clone()), Trait::Turn(before.name.clone(), step.name.clone())]);
            let value = grid.zip(step.cell).and_then(|((shape, values), cell)| Some(values[shape.index(cell)?]));
            traits.extend(
                value.and_then(|value| program.tiles.iter().position(|tile| tile.has(value))).map(Trait::Enters),
            );
            let variables = before.state.variables.iter().zip(&step.state.variables).enumerate();
            traits.extend(variables.filter(|(_, (old, new))| old != new).map(|(index, _)| Trait::Changes(index)));
        }
        traits.sort();
        traits.dedup();
        traits
    }

    /// A small change to a case that was kept, which may not be valid. Those with a rare trait are picked more often.
    fn offspring(&self, generator: &mut Generator) -> Option<Draft> {
        let rivals = (0..3).filter_map(|_| generator.dice.choice(self.champions.values()));
        let parent = rivals.min_by_key(|champion| champion.seen)?;
        generator.mutated(&parent.draft, &parent.cells)
    }

    /// The cases that were kept, each once: the longest route first, and then those with the rarest traits.
    pub fn kept(&self) -> Vec<(&Trait, &Draft)> {
        let longest = self.champions.values().map(|champion| champion.length).max();
        let mut all: Vec<_> = self.champions.iter().collect();
        all.sort_by_key(|(own, champion)| (Some(champion.length) != longest, !own.is_a_rule(), champion.seen));
        let mut kept: Vec<(&Trait, &Draft)> = Vec::new();
        for (own, champion) in all {
            if kept.iter().all(|(_, draft)| **draft != champion.draft) {
                kept.push((own, &champion.draft));
            }
        }
        kept
    }
}

impl Generator<'_> {
    /// Changes a cell of the route, to force a way round, and a few others, to open one; or draws one value anew.
    fn mutated(&mut self, parent: &Draft, route: &[Cell]) -> Option<Draft> {
        let (mut child, items) = (parent.clone(), &self.input.case);
        let case = self.loaded(parent)?;
        let data = child.cases.first_mut()?;
        let maps: Vec<usize> = (0..data.len()).filter(|&at| matches!(data[at], Datum::Map(..))).collect();
        let fields: Vec<usize> = (0..data.len()).filter(|&at| matches!(data[at], Datum::Value(_))).collect();
        let changes_a_field = maps.is_empty() || !fields.is_empty() && self.dice.u8(..10) == 0;
        let at = self.dice.choice(if changes_a_field { fields } else { maps })?;
        let (Item::Map(map), Datum::Map(shape, values)) = (&items[at], &mut data[at]) else {
            data[at] = self.item(&items[at], items, &case, self.size, 4 * self.size + 8).ok()??;
            return Some(child);
        };
        let palette = self.palette(map, &case).ok()?;
        if let Some(index) = self.dice.choice(route).and_then(|&cell| shape.index(cell)).filter(|_| self.dice.bool()) {
            values[index] = palette.obstacle(&mut self.dice);
        }
        for _ in 0..self.dice.u8(1..=3) {
            let index = self.dice.choice(0..values.len())?;
            values[index] = if self.dice.bool() { palette.plain() } else { palette.any(100, &mut self.dice) };
        }
        palette.restore_counts(values, &mut self.dice);
        Some(child)
    }
}

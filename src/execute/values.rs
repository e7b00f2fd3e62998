//! The values that a question's subject has, worked out once for all the states that it cannot tell apart.

use super::Search;
use crate::budget::Stop;
use crate::compile::SpecGraph;
use crate::engines::BFS;
use crate::graph::{Batch, StateTable};
use crate::ir::{Expr, Kind, Type, Wanted};
use crate::layout::Probe;
use crate::plan::Method;
use crate::search::{Aim, Exhaustive};
use crate::shortcuts::Found;
use crate::value::{CellSet, Value};

/// Past this many, states that look alike to the subject are no longer noted, unless they are being counted.
const MOST_NOTED: usize = 1 << 20;

/// The parts of states that a subject reads.
pub struct Projections {
    /// The places of the words that it reads, and the bits of each. `None` if it reads the cost too.
    masks: Option<Vec<(usize, u64)>>,
    seen: StateTable,
    projection: Vec<u64>,
}

impl Projections {
    pub fn new(graph: &SpecGraph, subject: &Expr) -> Self {
        let masks = graph.reference.layout.bits_read(subject.needs);
        let words = masks.as_ref().map_or(0, Vec::len);
        Projections { masks, seen: StateTable::new(words), projection: vec![0; words] }
    }

    /// Whether no earlier state is known to give the subject the same value.
    #[inline]
    pub fn is_new(&mut self, state: &[u64], graph: &SpecGraph) -> Result<bool, Stop> {
        let Some(masks) = &self.masks else { return Ok(true) };
        for (word, &(place, mask)) in self.projection.iter_mut().zip(masks) {
            *word = state[place] & mask;
        }
        self.seen.reserve(1, &graph.reference.query.instance.budget)?;
        Ok(self.seen.intern(&self.projection).1)
    }
}

impl Search<'_, '_> {
    /// Gives `take` the subject's value on the goal states, or on all states if the question wants those.
    pub fn each_value(&mut self, must_exist: bool, take: &mut dyn FnMut(Value)) -> Result<(), Stop> {
        let Some(subject) = &self.query.question.subject else { return Ok(()) };
        if let Some(cells) = self.goal_cells_by_shortcut()? {
            cells.cells().map(Value::Cell).for_each(take);
            return Ok(());
        }
        if subject.ty == Type::Int {
            return self.each_number(subject, must_exist, take);
        }
        let mut projections = None;
        self.each_wanted_state(&mut |graph, batch, index| {
            let projections = projections.get_or_insert_with(|| Projections::new(graph, subject));
            if projections.seen.len() > MOST_NOTED || projections.is_new(batch.state(index), graph)? {
                take(graph.reference.value(subject, batch, index, must_exist)?);
            }
            Ok(())
        })
    }

    /// As `each_value`, for a subject that compiled code works out sooner than a projection is looked up.
    fn each_number(&mut self, subject: &Expr, must_exist: bool, take: &mut dyn FnMut(Value)) -> Result<(), Stop> {
        let wants_all = self.query.question.demand.wanted == Wanted::AllStates;
        let (mut goals, mut numbers) = (None, Vec::new());
        self.each_state(&mut |graph, batch, is_goal| {
            let goals = goals.get_or_insert_with(|| batch.alike());
            if !wants_all {
                goals.pick_marked(batch, is_goal, true);
            }
            let wanted = if wants_all { batch } else { goals.batch() };
            graph.probe(Probe::Subject, wanted)?.clone_into(&mut numbers);
            for (index, &number) in numbers.iter().enumerate() {
                take(match number {
                    i64::MIN => graph.reference.value(subject, wanted, index, must_exist)?,
                    _ => Value::Int(number),
                });
            }
            Ok(())
        })
    }

    /// How many values `each_value` would give, if that can be told without working any out.
    pub fn count_values(&mut self) -> Result<Option<usize>, Stop> {
        let is_part_of_the_state = |subject: &&Expr| matches!(subject.kind, Kind::Pos | Kind::Var(_));
        let Some(subject) = self.query.question.subject.as_ref().filter(is_part_of_the_state) else { return Ok(None) };
        if let Some(cells) = self.goal_cells_by_shortcut()? {
            return Ok(Some(cells.len()));
        }
        let (plan, rules) = (&self.plan, self.query.rules());
        let shows_states_once =
            plan.method == Method::Explore && plan.engine.id == Some(BFS) && plan.model.measure.is_none();
        let parts = rules.variables.len() + usize::from(rules.start.is_some());
        let is_whole_state = parts == 1 && plan.model.keeps_only_pos_and_variables();
        let (mut projections, mut count) = (None, 0);
        self.each_wanted_state(&mut |graph, batch, index| {
            let is_new = shows_states_once && is_whole_state
                || projections
                    .get_or_insert_with(|| Projections::new(graph, subject))
                    .is_new(batch.state(index), graph)?;
            count += usize::from(is_new);
            Ok(())
        })?;
        Ok(Some(count))
    }

    fn each_wanted_state(
        &mut self,
        visit: &mut impl FnMut(&mut SpecGraph, Batch, usize) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let wants_all = self.query.question.demand.wanted == Wanted::AllStates;
        self.each_state(&mut |graph, batch, is_goal| {
            (0..batch.len())
                .filter(|&index| wants_all || is_goal[index])
                .try_for_each(|index| visit(graph, batch, index))
        })
    }

    fn goal_cells_by_shortcut(&mut self) -> Result<Option<CellSet>, Stop> {
        if let Some(cells) = self.cells_nearby()? {
            return Ok(Some(cells));
        }
        Ok(if let Some(Found::Cells(cells)) = self.shortcut()? { Some(cells) } else { None })
    }

    /// The cells of the wanted states, if the subject is `pos` and there are few states.
    fn cells_nearby(&mut self) -> Result<Option<CellSet>, Stop> {
        let question = self.query.question;
        let Some(subject) = question.subject.as_ref().filter(|subject| matches!(subject.kind, Kind::Pos)) else {
            return Ok(None);
        };
        let (engine, wants_all) = (self.plan.engine.engine, question.demand.wanted == Wanted::AllStates);
        self.nearby(|graph, meter| {
            let shape = graph.reference.query.instance.shape()?;
            let mut cells = CellSet::empty(shape);
            let mut note = |graph: &mut SpecGraph, batch: Batch, is_goal: &[bool]| {
                for index in (0..batch.len()).filter(|&index| wants_all || is_goal[index]) {
                    if let Value::Cell(cell) = graph.reference.value(subject, batch, index, true)?
                        && let Some(place) = shape.index(cell)
                    {
                        cells.insert(place);
                    }
                }
                Ok(())
            };
            engine.search(&mut Exhaustive::new(graph, &mut note), Aim::Any, meter)?;
            Ok(cells)
        })
    }
}

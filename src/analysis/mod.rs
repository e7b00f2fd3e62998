//! What can be learnt from a program and a case before searching. Nothing here knows the engines.

mod bounds;
mod cells;
mod classes;
mod clock;
mod free_starts;
mod planes;
mod regions;
mod steps;

use std::sync::Arc;

pub use cells::cell_graph;
pub use clock::{ClockUse, Readers, Used, clock_use};
pub use free_starts::FreeStarts;
pub use planes::PlaneRules;
pub use steps::uniform_step;

use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::eval::Instance;
use crate::ir::{Expr, Needs, Place, Question, Rules, Stmt, Variable, VariableForm, each_stmt};
use crate::value::{Cell, Map, Set, Value};

/// One question, asked of one case.
#[derive(Clone)]
pub struct Query<'p> {
    /// With the question's settings in force.
    pub instance: Arc<Instance<'p>>,
    pub question: &'p Question,
    /// The goal's own condition, without the `arrive` rules; `None` if no state is a goal.
    pub goal: Option<&'p Expr>,
    /// In reading order; empty if there is no walker.
    pub starts: Arc<[Cell]>,
    /// No state lies beyond this time.
    pub latest: Option<i64>,
    pub exactly_at: Option<i64>,
}

impl<'p> Query<'p> {
    /// `arguments` are those of the question's `Kind::Ask`.
    pub fn new(case: &Arc<Instance<'p>>, question: &'p Question, arguments: &[Value]) -> Result<Self, Stop> {
        let instance = if question.settings.is_empty() {
            case.clone()
        } else {
            Arc::new(case.with_settings(&question.settings, arguments))
        };
        let rules = &instance.program.rules;
        let exactly_at = rules.arrive_exactly.as_ref().map(|time| instance.fixed_int(time)).transpose()?;
        let mut latest = exactly_at;
        for deadline in &rules.arrive_by {
            latest = Some(instance.fixed_int(deadline)?.min(latest.unwrap_or(i64::MAX)));
        }
        let starts = match (&rules.start, arguments.last().filter(|_| question.has_start)) {
            (None, _) => Arc::default(),
            (Some(_), Some(own)) => start_cells(&instance, own, question.span)?,
            (Some(start), None) => start_cells(&instance, &*instance.borrowed(start)?, start.span)?,
        };
        let goal = question.goal.as_ref().or(rules.goal.as_ref());
        Ok(Query { goal, instance, question, starts, latest, exactly_at })
    }

    pub fn rules(&self) -> &'p Rules {
        &self.instance.program.rules
    }

    /// Whether routes end at the latest time, and only then.
    pub fn is_exact(&self) -> bool {
        self.exactly_at.is_some() && self.exactly_at == self.latest
    }

    /// The conditions that a goal state meets, apart from its time of arrival.
    pub fn goal_conditions(&self) -> impl Iterator<Item = &'p Expr> + use<'p> {
        self.goal.into_iter().chain(&self.rules().arrive_when)
    }

    /// The first part of the moves or the goal that reads any of `needs`.
    pub fn first_reading(&self, needs: Needs) -> Option<Span> {
        let mut parts: Vec<&Expr> =
            self.rules().moves.iter().flat_map(|step| &step.parameters).map(|(_, over)| over).collect();
        self.rules().each_stmt(&mut |stmt| parts.push(stmt.expr()));
        parts.into_iter().chain(self.goal_conditions()).find(|part| part.needs.any_of(needs)).map(|part| part.span)
    }

    /// The first thing that makes the moves or the goal depend on more than the walker's cell.
    pub fn beyond_the_cell(&self) -> Option<Span> {
        let variable = self.rules().variables.first().map(|variable| variable.span);
        variable.or(self.carried_on()).or_else(|| self.first_reading(Needs::CLOCKS))
    }

    /// The first rule of arrival that moves the walker.
    pub fn carried_on(&self) -> Option<Span> {
        let mut first = None;
        each_stmt(&self.rules().arrival, &mut |stmt| {
            if let Stmt::Assign(Place::Pos, _, span) = stmt {
                first.get_or_insert(*span);
            }
        });
        first
    }

    /// Whether the moves and the goal depend on nothing but the walker's cell.
    pub fn is_static(&self) -> bool {
        self.rules().start.is_some() && self.beyond_the_cell().is_none()
    }
}

fn start_cells(instance: &Instance, cells: &Value, span: Span) -> Result<Arc<[Cell]>, Stop> {
    let shape = instance.shape()?;
    let count = cells.size();
    instance.budget.reserve(count.saturating_mul(size_of::<Cell>()))?;
    let place = |member: Value| {
        member.cell().and_then(|cell| shape.place(cell, instance.program.wraps())).ok_or_else(|| {
            let diagnostic =
                Diagnostic::error(Code::BadValue, format!("the start {} is not on the grid", instance.show(&member)))
                    .label(span, "this start");
            Stop::from(
                diagnostic
                    .advise(format!("the grid is {} by {}, and rows and columns count from 0", shape.rows, shape.cols)),
            )
        })
    };
    let mut starts = match cells.set() {
        Some(Set::Cells(cells)) if cells.shape() == shape => {
            // An iterator of a known length is collected in one allocation.
            let mut members = cells.cells();
            return Ok((0..count).map(|_| members.next().unwrap_or_default()).collect());
        }
        Some(set) => set.iter().map(place).collect::<Result<Vec<_>, _>>()?,
        None => vec![place(cells.clone())?],
    };
    starts.sort_unstable();
    starts.dedup();
    Ok(starts.into())
}

pub fn initial_values(instance: &Instance) -> Result<Vec<Value>, Stop> {
    instance.program.rules.variables.iter().map(|variable| initial_value(instance, variable)).collect()
}

/// A table that is given one value holds it at every key.
#[inline]
pub fn initial_value(instance: &Instance, variable: &Variable) -> Result<Value, Stop> {
    let value = instance.fixed(&variable.initial)?;
    let VariableForm::Table(keys) = &variable.form else { return Ok(value) };
    let (keys, is_whole) = (table_keys(instance, keys)?, matches!(value, Value::List(_) | Value::Map(_)));
    Ok(match (keys, &value) {
        (TableKeys::Count(count), _) if !is_whole => vec![value; count].into(),
        (TableKeys::Count(_), _) => value,
        (TableKeys::Listed(keys), Value::Map(map)) => {
            Map::Pairs(keys.into_iter().map(|key| (key.clone(), map.get(&key))).collect()).into()
        }
        (TableKeys::Listed(keys), _) => Map::Pairs(keys.into_iter().map(|key| (key, value.clone())).collect()).into(),
    })
}

#[derive(Clone, Debug)]
pub enum TableKeys {
    Count(usize),
    Listed(Vec<Value>),
}

pub fn table_keys(instance: &Instance, keys: &Expr) -> Result<TableKeys, Stop> {
    let value = instance.borrowed(keys)?;
    match (value.number().map_or(Ok(value.size()), usize::try_from), &*value) {
        (Ok(count @ ..=crate::limits::STATE_BITS), Value::Int(_)) => Ok(TableKeys::Count(count)),
        (Ok(..=crate::limits::STATE_BITS), Value::Set(_)) => Ok(TableKeys::Listed(value.members().collect())),
        _ => {
            let diagnostic = Diagnostic::error(
                Code::TooLarge,
                format!("a table's size cannot be negative, and the limit is {}", crate::limits::STATE_BITS),
            );
            Err(diagnostic
                .label(keys.span, format!("this is {}", instance.show(&value)))
                .advise("use fewer keys")
                .into())
        }
    }
}

//! Under chance: the best move and the value in each cell, or with no walker in each of the first states.

use super::arrow;
use crate::budget::Stop;
use crate::builtins::rounded;
use crate::eval::{Choice, Frame, State};
use crate::execute::{Solved, Strategy, describe_state};
use crate::search::Objective;
use crate::value::{Cell, CellSet};

/// With no walker, no more states than this are listed.
const MOST_LISTED: usize = 200;

pub struct Policy {
    /// "probability 0.833333".
    pub headline: String,
    pub advice: Vec<Advice>,
    /// What the reader must know of the picture, a sentence a line.
    pub notes: Vec<String>,
}

pub struct Advice {
    pub state: String,
    pub cell: Option<Cell>,
    /// `None` where play is over or hopeless.
    pub name: Option<String>,
    /// Where the move aims, if it has a direction.
    pub way: Option<Cell>,
    pub value: Option<f64>,
}

impl Advice {
    /// Three figures or so.
    pub fn value_text(&self) -> String {
        match self.value {
            None => "-".to_string(),
            Some(value) if value >= 1e4 => format!("{value:.0e}"),
            Some(value) if value >= 100.0 || value == value.round() => format!("{value:.0}"),
            Some(value) if value >= 10.0 => format!("{value:.1}"),
            Some(value) => format!("{value:.2}"),
        }
    }

    /// "↑0.83".
    pub fn label(&self) -> String {
        format!("{}{}", self.way.map_or("", |way| arrow(way).0), self.value_text())
    }

    /// "(0, 1): step(up), 0.83".
    pub fn line(&self) -> String {
        format!("{}: {}, {}", self.state, self.name.as_deref().unwrap_or("no move"), self.value_text())
    }
}

impl Policy {
    /// `None` for a game.
    pub fn of(strategy: &mut Strategy) -> Result<Option<Self>, Stop> {
        let Solved::Chance(chances, _) = &strategy.solved else { return Ok(None) };
        let (layout, query) = (&strategy.reference.layout, strategy.reference.query.clone());
        let (program, measure) = (query.instance.program, measure(strategy));
        let mut has_advice = CellSet::empty(layout.shape);
        let mut is_first_in_its_cell = |&number: &usize| {
            let Some(cell) = layout.cell(chances.whole.states.state(number)) else { return number < MOST_LISTED };
            let is_first = !has_advice.contains(cell);
            has_advice.insert(layout.shape.delta(cell) as usize);
            is_first
        };
        let mut state = Frame::new(program).state;
        let shown = (0..chances.whole.states.len()).filter(|number| is_first_in_its_cell(number)).map(|number| {
            layout.unpack(chances.whole.states.state(number), 0, &mut state);
            (state.clone(), chances.value(number as u32))
        });
        let shown: Vec<(State, Option<f64>)> = shown.collect();
        let mut notes = vec![format!("the best move and the {measure} from there on")];
        notes.extend((shown.len() < chances.whole.states.len()).then(|| match layout.has_walker {
            true => "a cell has several states; this is the first in which the walker can be there".to_string(),
            false => format!("these are the first {} of {} states", shown.len(), chances.whole.states.len()),
        }));
        let mut headline = format!("{measure} ");
        match chances.answer.as_ref().and_then(|answer| rounded(answer, 6).ok()) {
            Some(answer) => drop(answer.print(false, &mut headline)),
            None => headline = "no way of playing reaches the goal for certain".to_string(),
        }
        let mut advice = Vec::new();
        for (state, value) in shown {
            query.instance.budget.check()?;
            let best = strategy.best_move(&state)?;
            advice.push(Advice {
                state: describe_state(program, &state),
                cell: program.rules.start.is_some().then_some(state.pos),
                name: best.as_ref().map(|best| best.name_before_draws(&query.instance, &state)).transpose()?,
                way: best.as_ref().and_then(Choice::direction),
                value,
            });
        }
        Ok(Some(Policy { headline, advice, notes }))
    }
}

/// "probability", or "expected t".
pub fn measure(strategy: &Strategy) -> String {
    let query = &strategy.reference.query;
    match (&strategy.solved, &query.question.subject) {
        (Solved::Chance(chances, _), Some(clock)) if chances.objective == Objective::MeanCost => {
            format!("expected {}", query.instance.program.source.quote(clock.span))
        }
        _ => "probability".to_string(),
    }
}

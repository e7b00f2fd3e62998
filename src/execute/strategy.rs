//! Games and chance: solving them, and reading the best moves off the solution.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::Search;
use crate::budget::Stop;
use crate::compile::{Reference, SpecGraph, Trace};
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::{Attempt, Choice, Namer, State};
use crate::graph::{Cost, Meter};
use crate::search::{Chances, Game, Liking, Objective, Verdict, Whole};

pub enum Solved {
    Game(Game),
    /// With the place of each state's best move among its possible ones.
    Chance(Chances, Vec<Option<u32>>),
}

/// A best move for every state that play can come to.
pub struct Strategy<'p> {
    pub reference: Reference<'p>,
    pub solved: Solved,
}

fn solve_game(graph: &mut SpecGraph, meter: &mut Meter) -> Result<Game, Stop> {
    let Reference { query, layout, .. } = &graph.reference;
    let turn = query.rules().opponent.as_ref().map(|opponent| layout.variables[opponent.turn].chunks[0]);
    Game::solve(graph, |state| turn.is_some_and(|turn| turn.get(state) == 1), meter)
}

impl<'p> Search<'_, 'p> {
    /// The least cost that the walker can be sure of, if it can be sure to win.
    pub(super) fn guaranteed_cost(&mut self) -> Result<Option<Cost>, Stop> {
        let Some(cost) = self.on_graph(solve_game)?.least_cost() else { return Ok(None) };
        let overflow = |_| {
            let error = Diagnostic::error(Code::Overflow, "the cost of best play overflows 64 bits");
            error.label_if(self.query.question.place(), "this question").advise("use smaller units")
        };
        Ok(Some(i64::try_from(cost).map_err(overflow)?.into()))
    }

    pub fn verdict(&mut self) -> Result<Verdict, Stop> {
        self.on_graph(|graph, meter| {
            let mut game = solve_game(graph, meter)?;
            if game.least_cost().is_none() {
                game.find_losses(meter)?;
            }
            Ok(game.best_start().map_or(Verdict::Lose, |start| game.verdict(start)))
        })
    }

    pub(super) fn winning_line(&mut self) -> Result<Option<Trace>, Stop> {
        let game = self.on_graph(solve_game)?;
        if game.least_cost().is_none() {
            return Ok(None);
        }
        self.strategy(Solved::Game(game))?.line()
    }

    pub fn chances(&mut self, objective: Objective) -> Result<Chances, Stop> {
        self.on_graph(|graph, meter| Chances::solve(graph, objective, meter))
    }

    pub fn game_strategy(&mut self) -> Result<Strategy<'p>, Stop> {
        let game = self.on_graph(|graph, meter| {
            let mut game = solve_game(graph, meter)?;
            game.find_losses(meter).map(|()| game)
        })?;
        self.strategy(Solved::Game(game))
    }

    pub fn chance_strategy(&mut self, objective: Objective) -> Result<Strategy<'p>, Stop> {
        let chances = self.chances(objective)?;
        let best_moves = chances.best_moves(&mut Meter::new(self.query.instance.budget.clone()))?;
        self.strategy(Solved::Chance(chances, best_moves))
    }

    fn strategy(&self, solved: Solved) -> Result<Strategy<'p>, Stop> {
        Ok(Strategy { reference: Reference::new(self.query.clone(), self.plan.model.clone())?, solved })
    }
}

impl Strategy<'_> {
    fn whole(&self) -> &Whole {
        match &self.solved {
            Solved::Game(game) => &game.whole,
            Solved::Chance(chances, _) => &chances.whole,
        }
    }

    /// The number of a state that play can come to.
    pub fn number(&self, state: &State) -> Option<u32> {
        let mut packed = vec![0; self.reference.layout.words];
        self.reference.layout.pack(state, &mut packed).ok()?;
        Some(self.whole().states.find(&packed)? as u32)
    }

    /// For whoever has the turn. `None` if play is over, or under chance if there is no hope.
    pub fn best_move(&mut self, state: &State) -> Result<Option<Choice>, Stop> {
        let Some(number) = self.number(state).filter(|&number| !self.whole().is_goal[number as usize]) else {
            return Ok(None);
        };
        let mut possible = Vec::new();
        for choice in self.reference.choices(state)?.iter().filter(|choice| choice.ticket == 0) {
            let attempt = self.reference.attempt(state, choice)?;
            if self.reference.is_an_outcome(attempt) {
                possible.push((choice.clone(), self.liking(attempt)));
            }
        }
        let mut possible = possible.into_iter();
        let best = match &self.solved {
            Solved::Chance(_, places) => places[number as usize].and_then(|place| possible.nth(place as usize)),
            _ if state.is_opponents_turn(self.reference.query.rules()) => possible.min_by_key(|(_, liking)| *liking),
            _ => possible.min_by_key(|(_, liking)| Reverse(*liking)),
        };
        Ok(best.map(|(choice, _)| choice))
    }

    /// In a game, how the walker likes the attempt that was just made.
    fn liking(&self, attempt: Attempt) -> Liking {
        let (Solved::Game(game), Attempt::Made(step)) = (&self.solved, attempt) else { return Liking::default() };
        let (target, cost) = (game.whole.states.find(self.reference.arrived().1), self.reference.edge_cost(&step));
        target.map_or(Liking::default(), |target| game.liking(target as u32, cost.number()))
    }

    /// Both sides' best moves, under the reference rules, until the game ends or a state comes again.
    ///
    /// `None` under chance, and if the rules allow no start.
    pub fn line(&mut self) -> Result<Option<Trace>, Stop> {
        let Solved::Game(game) = &self.solved else { return Ok(None) };
        let Some(best_start) = game.best_start() else { return Ok(None) };
        let mut start = None;
        self.reference.start_states(&mut |state, packed| {
            if start.is_none() && packed == game.whole.states.state(best_start as usize) {
                start = Some(state.clone());
            }
        })?;
        let Some(mut state) = start else { return Ok(None) };
        let (mut trace, mut namer, mut seen) = (Trace::new(&state, 0), Namer::default(), FxHashSet::default());
        while seen.insert(self.number(&state))
            && let Some(choice) = self.best_move(&state)?
        {
            self.reference.query.instance.budget.check()?;
            let name = namer.name(&choice, &self.reference.query.instance, &state)?;
            let attempt = self.reference.attempt(&state, &choice)?;
            state = self.reference.arrived().0.clone();
            trace.push(name, &state, state.clocks[crate::ir::Clock::Cost as usize].into());
            if !matches!(attempt, Attempt::Made(_)) {
                break;
            }
        }
        Ok(Some(trace))
    }
}

//! Games by plain minimax, and chance in exact fractions.

use num_rational::BigRational;
use num_traits::{One, Zero};

use super::oracle::{Edge, Graph, Outcome};
use crate::ir::{Clock, Rules};

/// Exact elimination is slow beyond this.
const MOST_STATES_UNDER_CHANCE: usize = 70;

/// A cost and the walker's moves.
type Effort = (i128, i128);

impl Graph {
    fn edge(&self, state: usize, outcome: &Outcome) -> Option<&Edge> {
        outcome.edge.map(|edge| &self.edges[state][edge])
    }

    /// The edge of each possible move, where there is no chance.
    fn options(&self, state: usize) -> impl Iterator<Item = Option<&Edge>> {
        self.moves[state].iter().map(move |outcomes| self.edge(state, &outcomes[0]))
    }

    /// Applies `value` to every state until nothing changes.
    fn settled<T: Clone + PartialEq>(&self, first: T, value: impl Fn(usize, &[T]) -> T) -> Vec<T> {
        let mut values = vec![first; self.states.len()];
        loop {
            let next: Vec<T> = (0..values.len()).map(|state| value(state, &values)).collect();
            if next == values {
                return values;
            }
            values = next;
        }
    }

    /// What the walker can guarantee from each state.
    fn efforts(&self, rules: &Rules, clock: Clock) -> Vec<Option<Effort>> {
        self.settled(None, |state, efforts| {
            let each = self.options(state).map(|edge| effort_by(edge?, clock, efforts));
            match self.states[state].is_opponents_turn(rules) {
                _ if self.is_goal[state] => Some((0, 0)),
                true => each.collect::<Option<Vec<_>>>()?.into_iter().max(),
                false => each.flatten().min(),
            }
        })
    }

    pub fn guaranteed(&self, rules: &Rules, clock: Clock) -> Option<i128> {
        let efforts = self.efforts(rules, clock);
        self.starts.iter().filter_map(|&start| efforts[start]).min().map(|effort| effort.0)
    }

    pub fn line_of_best_play(&self, rules: &Rules) -> Option<Vec<&Edge>> {
        let efforts = self.efforts(rules, Clock::Cost);
        let winning = self.starts.iter().copied().filter(|&start| efforts[start].is_some());
        let (mut state, mut line) = (winning.min_by_key(|&start| efforts[start])?, Vec::new());
        while !self.is_goal[state] {
            let is_best = |edge: &&Edge| effort_by(edge, Clock::Cost, &efforts) == efforts[state];
            let edge = self.edges[state].iter().find(is_best).unwrap();
            line.push(edge);
            state = edge.to;
        }
        Some(line)
    }

    pub fn outcome(&self, rules: &Rules) -> &'static str {
        let is_lost = self.settled(false, |state, is_lost| {
            let mut each = self.options(state).map(|edge| edge.is_none_or(|edge| is_lost[edge.to]));
            let is_opponents = self.states[state].is_opponents_turn(rules);
            !self.is_goal[state] && if is_opponents { each.any(|lost| lost) } else { each.all(|lost| lost) }
        });
        match self.guaranteed(rules, Clock::Time) {
            Some(_) => "win",
            None if self.starts.iter().all(|&start| is_lost[start]) => "lose",
            None => "draw",
        }
    }

    fn targets(&self, state: usize, choice: usize) -> impl Iterator<Item = Option<usize>> {
        self.moves[state][choice].iter().map(move |outcome| Some(self.edge(state, outcome)?.to))
    }

    /// For each state, an allowed move by which a goal may be reached, such that no play is caught in a circle.
    fn ways_to_a_goal(&self, is_allowed: &dyn Fn(usize, usize) -> bool) -> Vec<Option<usize>> {
        self.settled(None, |state, ways| {
            let leads_on = |target: usize| self.is_goal[target] || ways[target].is_some();
            let mut allowed = (0..self.moves[state].len()).filter(|&choice| is_allowed(state, choice));
            ways[state].or_else(|| allowed.find(|&choice| self.targets(state, choice).flatten().any(leads_on)))
        })
    }

    /// The probability with no clock, and otherwise the mean of that clock. The outer `None`: too many states.
    pub fn chance(&self, clock: Option<Clock>) -> Option<Option<BigRational>> {
        let count = Some(self.states.len()).filter(|&count| count <= MOST_STATES_UNDER_CHANCE)?;
        for outcomes in self.moves.iter().flatten() {
            assert!(outcomes.iter().map(|outcome| &outcome.probability).sum::<BigRational>().is_one());
        }
        let mut has_hope = vec![true; count];
        let is_allowed = |has_hope: &[bool], state, choice| {
            clock.is_none() || self.targets(state, choice).all(|target| target.is_some_and(|target| has_hope[target]))
        };
        let mut policy = Vec::new();
        for _ in 0..=count {
            policy = self.ways_to_a_goal(&|state, choice| is_allowed(&has_hope, state, choice));
            has_hope = (0..count).map(|state| self.is_goal[state] || policy[state].is_some()).collect();
        }
        // Only a strictly better move is taken, so play is never caught in a circle.
        let is_better = |a: &BigRational, b: &BigRational| if clock.is_some() { a < b } else { a > b };
        loop {
            let (values, before) = (self.evaluate(&policy, clock), policy.clone());
            for state in (0..count).filter(|&state| has_hope[state]) {
                let mut allowed = (0..self.moves[state].len()).filter(|&choice| is_allowed(&has_hope, state, choice));
                let value = |choice| {
                    let row = self.row(state, choice, clock);
                    &row[count] + row.iter().zip(&values).map(|(share, value)| share * value).sum::<BigRational>()
                };
                policy[state] = allowed.find(|&choice| is_better(&value(choice), &values[state])).or(policy[state]);
            }
            if policy == before {
                let each = self.starts.iter().filter(|&&start| has_hope[start]).map(|&start| values[start].clone());
                return Some(if clock.is_some() { each.min() } else { each.max().or(Some(BigRational::zero())) });
            }
        }
    }

    /// The probability of each state after a move, and then the move's mean cost.
    fn row(&self, state: usize, choice: usize, clock: Option<Clock>) -> Vec<BigRational> {
        let mut row = vec![BigRational::zero(); self.states.len() + 1];
        for outcome in &self.moves[state][choice] {
            let Some(edge) = self.edge(state, outcome) else { continue };
            let cost = BigRational::from_integer(clock.map_or(0, |clock| edge.step.advance(clock)).into());
            row[edge.to] += &outcome.probability;
            row[self.states.len()] += &outcome.probability * cost;
        }
        row
    }

    fn evaluate(&self, policy: &[Option<usize>], clock: Option<Clock>) -> Vec<BigRational> {
        let count = self.states.len();
        let row = |state: usize| {
            policy[state].map(|choice| self.row(state, choice, clock)).unwrap_or_else(|| {
                let value = u8::from(self.is_goal[state] && clock.is_none());
                [vec![BigRational::zero(); count], vec![BigRational::from_integer(value.into())]].concat()
            })
        };
        let mut rows: Vec<Vec<BigRational>> = (0..count).map(row).collect();
        for state in (0..count).rev() {
            let leaving = BigRational::one() - std::mem::take(&mut rows[state][state]);
            rows[state].iter_mut().for_each(|share| *share /= &leaving);
            let own = rows[state].clone();
            for row in rows.iter_mut().filter(|row| !row[state].is_zero()) {
                let factor = std::mem::take(&mut row[state]);
                let shares = row.iter_mut().zip(&own).filter(|(_, own)| !own.is_zero());
                shares.for_each(|(share, own)| *share += &factor * own);
            }
        }
        rows.into_iter().map(|mut row| row.swap_remove(count)).collect()
    }
}

fn effort_by(edge: &Edge, clock: Clock, efforts: &[Option<Effort>]) -> Option<Effort> {
    let (cost, moves) = efforts[edge.to]?;
    Some((cost + i128::from(edge.step.advance(clock)), moves + i128::from(edge.step.advance(Clock::Moves))))
}

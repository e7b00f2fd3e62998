//! The answer to each question, worked out from the oracle's graph in the plainest way there is.

use std::collections::BTreeSet;

use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use num_traits::{One, Signed};

use super::oracle::{Edge, Fault, Graph, explore, name_of, value_in};
use crate::eval::{Instance, State};
use crate::ir::{Accepted, Clock, Program, Question};
use crate::value::{Set, Value};

#[derive(Clone, Debug)]
pub enum Verdict {
    Is(Value),
    /// There are infinitely many routes, or no greatest.
    Endless,
    /// A rule fails in some state. Whether a search meets it may depend on the engine.
    Faulty,
    // The oracle saw only part of the graph.
    AtMost(Value),
    AtLeast(Value),
    Includes(BTreeSet<Value>),
    Unknown,
}

impl Verdict {
    pub fn admits(&self, answer: &Value) -> bool {
        match self {
            Verdict::Is(Value::Real(exact)) if let Value::Real(real) = answer => {
                // A probability of 0 or 1 must be exact.
                let error = (&**real - &**exact).abs() * BigInt::from(1_000_000_000);
                error <= **exact && (real.is_one() == exact.is_one() || **exact > BigRational::one())
            }
            Verdict::Is(value) => answer == value,
            Verdict::Endless => false,
            Verdict::AtMost(bound) => *answer != Value::None && answer <= bound,
            Verdict::AtLeast(bound) => answer >= bound,
            Verdict::Includes(members) => members.is_subset(&answer.members().collect()),
            Verdict::Faulty | Verdict::Unknown => true,
        }
    }
}

/// The items of a cost, and then a number of moves.
type Total = [i128; 5];

fn total(edge: &Edge, clock: Clock) -> Total {
    let mut total = [edge.step.advance(clock).into(), 0, 0, 0, 0];
    if clock == Clock::Cost {
        total[..4].copy_from_slice(&edge.step.cost.map(i128::from));
    }
    total
}

fn sum(a: Total, b: Total) -> Total {
    std::array::from_fn(|item| a[item] + b[item])
}

impl Graph {
    /// For each state, the best total of a route from there. `None` if that never settles.
    fn totals(
        &self,
        weight: &dyn Fn(&Edge) -> Option<Total>,
        best: fn(Total, Total) -> Total,
    ) -> Option<Vec<Option<Total>>> {
        let mut totals: Vec<Option<Total>> = vec![None; self.states.len()];
        for _ in 0..self.states.len() + 2 {
            let before = totals.clone();
            for (state, edges) in self.edges.iter().enumerate().rev() {
                let onwards = edges.iter().filter_map(|edge| Some(sum(weight(edge)?, totals[edge.to]?)));
                totals[state] = if self.is_goal[state] { Some([0; 5]) } else { onwards.reduce(best) };
            }
            if totals == before {
                return Some(totals);
            }
        }
        None
    }

    fn least_totals(&self, clock: Clock) -> Vec<Option<Total>> {
        self.totals(&|edge| Some(total(edge, clock)), Total::min).unwrap()
    }

    fn over_starts(&self, totals: &[Option<Total>], best: fn(Total, Total) -> Total) -> Option<Total> {
        self.starts.iter().filter_map(|&start| totals[start]).reduce(best)
    }

    /// The starts and the edges of the routes that count: all, or those of least cost.
    fn on_routes(&self, only_the_best: bool) -> (Vec<usize>, Vec<Vec<usize>>) {
        let totals = self.least_totals(Clock::Cost);
        let least = self.over_starts(&totals, Total::min);
        let counts = |total: Option<Total>, best: Option<Total>| total.is_some() && (!only_the_best || total == best);
        let starts = self.starts.iter().copied().filter(|&start| counts(totals[start], least)).collect();
        let onwards = |(state, edges): (usize, &Vec<Edge>)| {
            let through = |edge: &Edge| Some(sum(total(edge, Clock::Cost), totals[edge.to]?));
            edges.iter().filter(|edge| counts(through(edge), totals[state])).map(|edge| edge.to).collect()
        };
        (starts, self.edges.iter().enumerate().map(onwards).collect())
    }

    fn count_routes(&self, only_the_best: bool) -> Verdict {
        let (starts, onwards) = self.on_routes(only_the_best);
        let mut counts: Vec<Option<BigUint>> = vec![None; self.states.len()];
        // A state is counted once all that it leads to are, which never happens on a cycle.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for state in (0..counts.len()).rev() {
                if counts[state].is_none() {
                    let further: Option<BigUint> = onwards[state].iter().map(|&next| counts[next].as_ref()).sum();
                    counts[state] = further.map(|count| count + u8::from(self.is_goal[state]));
                    has_changed |= counts[state].is_some();
                }
            }
        }
        let all: Option<BigUint> = starts.iter().map(|&start| counts[start].as_ref()).sum();
        all.map_or(Verdict::Endless, |count| Verdict::Is(count.into()))
    }

    fn states_of_best_routes(&self) -> Vec<usize> {
        let (mut pending, onwards) = self.on_routes(true);
        let mut found = BTreeSet::new();
        while let Some(state) = pending.pop() {
            if found.insert(state) {
                pending.extend(&onwards[state]);
            }
        }
        found.into_iter().collect()
    }

    /// Ties go to the fewest moves, then the first start, then the first move.
    fn best_route(&self) -> Option<Vec<Visit<'_>>> {
        let weight = |edge: &Edge| sum(total(edge, Clock::Cost), [0, 0, 0, 0, 1]);
        let totals = self.totals(&|edge| Some(weight(edge)), Total::min).unwrap();
        let least = self.over_starts(&totals, Total::min)?;
        let mut here = Visit::start(*self.starts.iter().find(|&&start| totals[start] == Some(least)).unwrap());
        let mut visits = vec![here];
        while !self.is_goal[here.state] {
            let is_best = |edge: &&Edge| totals[edge.to].map(|rest| sum(weight(edge), rest)) == totals[here.state];
            here = here.then(self.edges[here.state].iter().find(is_best).unwrap());
            visits.push(here);
        }
        Some(visits)
    }

    /// Whether some route gives these items, where `item` gives at most one for each state of it.
    fn has_route(&self, items: &[Value], item: &dyn Fn(Visit) -> Result<Option<Value>, Fault>) -> Result<bool, Fault> {
        let mut pending: Vec<(Visit, usize)> = self.starts.iter().map(|&start| (Visit::start(start), 0)).collect();
        let mut seen = BTreeSet::new();
        while let Some((visit, mut matched)) = pending.pop() {
            if let Some(own) = item(visit)? {
                if items.get(matched) != Some(&own) {
                    continue;
                }
                matched += 1;
            }
            if self.is_goal[visit.state] && matched == items.len() {
                return Ok(true);
            }
            if seen.insert((visit.state, visit.clocks, matched)) {
                pending.extend(self.edges[visit.state].iter().map(|edge| (visit.then(edge), matched)));
            }
        }
        Ok(false)
    }
}

/// A state of a route, with the true clocks.
#[derive(Clone, Copy)]
struct Visit<'g> {
    state: usize,
    clocks: [i64; 3],
    by: Option<&'g Edge>,
}

impl<'g> Visit<'g> {
    fn start(state: usize) -> Self {
        Visit { state, clocks: [0; 3], by: None }
    }

    fn then(self, edge: &'g Edge) -> Self {
        let clocks = Clock::ALL.map(|clock| self.clocks[clock as usize].saturating_add(edge.step.advance(clock)));
        Visit { state: edge.to, clocks, by: Some(edge) }
    }
}

/// For `route` and `along`. Where any route is accepted, `given` is right if it is one.
fn judge_route(graph: &Graph, instance: &Instance, question: &Question, given: Option<&Value>) -> Result<Value, Fault> {
    let item = |visit: Visit| match &question.subject {
        Some(subject) => {
            let state = State { clocks: visit.clocks, ..graph.states[visit.state].clone() };
            value_in(instance, &state, subject).map(Some)
        }
        None => Ok(visit.by.map(|edge| edge.name.clone().into())),
    };
    if let (Accepted::Any, Some(given @ Value::List(items))) = (instance.program.accepted, given)
        && graph.has_route(&items.items(), &item)?
    {
        return Ok(given.clone());
    }
    let Some(visits) = graph.best_route() else { return Ok(Value::None) };
    Ok(visits.into_iter().filter_map(|visit| item(visit).transpose()).collect::<Result<Vec<_>, _>>()?.into())
}

/// `arguments` are those of the question's `Kind::Ask`, and `given` is the product's answer.
pub fn verdict(case: &Instance, question: &Question, arguments: &[Value], given: Option<&Value>) -> Verdict {
    let instance = case.with_settings(&question.settings, arguments);
    let own_start = if question.has_start { arguments.last() } else { None };
    explore(&instance, question, own_start)
        .and_then(|graph| judge(&graph, &instance, question, given))
        .unwrap_or(Verdict::Faulty)
}

fn judge(graph: &Graph, instance: &Instance, question: &Question, given: Option<&Value>) -> Result<Verdict, Fault> {
    let goals: Vec<usize> = (0..graph.edges.len()).filter(|&state| graph.is_goal[state]).collect();
    let values = |states: Vec<usize>| -> Result<BTreeSet<Value>, Fault> {
        let subject = question.subject.as_ref().unwrap();
        states.into_iter().map(|state| value_in(instance, &graph.states[state], subject)).collect()
    };
    let set = |members: BTreeSet<Value>| match graph.is_whole() {
        true => Verdict::Is(Set::from_iter(members).into()),
        false => Verdict::Includes(members),
    };
    let rules = &instance.program.rules;
    let is_played = matches!(name_of(question), "outcome" | "probability" | "expected");
    if is_played || rules.opponent.is_some() && name_of(question) != "reached" {
        return if graph.is_whole() { judge_play(graph, instance.program, question) } else { Ok(Verdict::Unknown) };
    }
    Ok(match name_of(question) {
        "solvable" if graph.is_whole() || !goals.is_empty() => {
            partly(graph, Verdict::AtLeast, Value::Bool(!goals.is_empty()))
        }
        "least" | "most" => {
            let is_least = name_of(question) == "least";
            let extreme = match question.subject.as_ref().unwrap().clock() {
                Some(clock) => {
                    let best = if is_least { Total::min } else { Total::max };
                    let Some(totals) = graph.totals(&|edge| Some(total(edge, clock)), best) else {
                        return Ok(Verdict::Endless);
                    };
                    graph
                        .over_starts(&totals, best)
                        .map(|total| cost_value(instance.program, clock, total))
                        .transpose()?
                }
                None => {
                    let values = values(goals)?;
                    if values.contains(&Value::None) {
                        return Err(Fault);
                    }
                    if is_least { values.first() } else { values.last() }.cloned()
                }
            };
            match extreme {
                Some(value) => partly(graph, if is_least { Verdict::AtMost } else { Verdict::AtLeast }, value),
                None if graph.is_whole() => Verdict::Is(Value::None),
                None => Verdict::Unknown,
            }
        }
        "ends" => set(values(goals)?),
        "reached" => set(values((0..graph.states.len()).collect())?),
        _ if !graph.is_whole() => Verdict::Unknown,
        "routes" => graph.count_routes(false),
        "best_routes" => graph.count_routes(true),
        "along_best" => set(values(graph.states_of_best_routes())?),
        // Another route may meet a fault in the subject that the best one does not.
        "along" if instance.program.accepted == Accepted::Any && given.is_none() => Verdict::Unknown,
        "route" | "along" => Verdict::Is(judge_route(graph, instance, question, given)?),
        other => panic!("the oracle does not know `{other}`"),
    })
}

fn judge_play(graph: &Graph, program: &Program, question: &Question) -> Result<Verdict, Fault> {
    let (rules, clock) = (&program.rules, question.clock());
    let value = match name_of(question) {
        "outcome" => Some(graph.outcome(rules).to_string().into()),
        "solvable" => Some(Value::Bool(graph.outcome(rules) == "win")),
        "least" => {
            let cost = graph.guaranteed(rules, clock.unwrap());
            cost.map(|cost| i64::try_from(cost).map(Value::Int).map_err(|_| Fault)).transpose()?
        }
        "route" => {
            let names = |line: Vec<&Edge>| line.iter().map(|edge| edge.name.clone().into()).collect::<Vec<Value>>();
            graph.line_of_best_play(rules).map(|line| names(line).into())
        }
        _ => match graph.chance(clock) {
            Some(real) => real.map(Value::from),
            None => return Ok(Verdict::Unknown),
        },
    };
    Ok(Verdict::Is(value.unwrap_or_default()))
}

fn partly(graph: &Graph, bound: fn(Value) -> Verdict, value: Value) -> Verdict {
    if graph.is_whole() { Verdict::Is(value) } else { bound(value) }
}

fn cost_value(program: &Program, clock: Clock, total: Total) -> Result<Value, Fault> {
    let item = |&item: &i128| i64::try_from(item).map(Value::Int).map_err(|_| Fault);
    match program.rules.cost_items {
        Some(items) if clock == Clock::Cost => {
            Ok(total[..items].iter().map(item).collect::<Result<Vec<_>, _>>()?.into())
        }
        _ => item(&total[0]),
    }
}

/// Whether `prune when` leaves the least cost of the spec's goal as it is, and the `estimate` is never too high.
pub fn hints_are_true(case: &Instance) -> Result<bool, Fault> {
    let hints = &case.program.hints;
    // Beside an opponent they lapse, so even false ones must change nothing.
    if hints.prune_when.is_empty() && hints.estimate.is_none() || case.program.rules.opponent.is_some() {
        return Ok(true);
    }
    let question = &case.program.questions[Program::LEAST_COST];
    // An estimate speaks of every state, wherever a question makes the walker start.
    let everywhere = case.program.grid.as_ref().map(|grid| case.constant(grid.cells)).transpose()?;
    let mut graph = explore(case, question, if hints.estimate.is_some() { everywhere } else { None })?;
    if !graph.is_whole() {
        return Ok(false);
    }
    let totals = graph.least_totals(Clock::Cost);
    let least = graph.over_starts(&totals, Total::min);
    for (number, state) in graph.states.iter().enumerate() {
        if let Some(estimate) = &hints.estimate {
            let estimate = value_in(case, state, estimate)?.number().ok_or(Fault)?;
            if totals[number].is_some_and(|left| i128::from(estimate) > left[0]) {
                return Ok(false);
            }
        }
        for condition in &hints.prune_when {
            if value_in(case, state, condition)? != Value::Bool(false) {
                graph.is_goal[number] = false;
                graph.edges[number].clear();
            }
        }
    }
    Ok(graph.over_starts(&graph.least_totals(Clock::Cost), Total::min) == least)
}

//! The graph of cells: the real moves, run from each cell with the time and the variables unknown.

use super::Query;
use crate::budget::Stop;
use crate::eval::{Attempt, Eval, Flow, Frame, Instance};
use crate::graph::{CellGraph, Link};
use crate::ir::{Expr, Kind, Local, Move, Needs, Op, Place, Program, Stmt, VariableForm};
use crate::value::{CellSet, Value};

const MOST_WORLDS: usize = 256;
const MOST_LINKS: usize = 1 << 24;
const MOST_LOOP_STEPS: usize = 1 << 14;

/// One way in which a move may go.
#[derive(Clone)]
struct World {
    frame: Frame,
    unknown_variables: u64,
    unknown_locals: Vec<Local>,
    duration: Option<i64>,
    cost: Option<i64>,
}

/// The walker may end up anywhere, for all that can be told.
struct Untraceable;

struct Follower<'a> {
    instance: &'a Instance<'a>,
    is_exact: bool,
    steps: usize,
}

/// `None` if the moves cannot be followed.
pub fn cell_graph(query: &Query) -> Result<Option<CellGraph>, Stop> {
    let (instance, shape) = (&*query.instance, query.instance.shape()?);
    if query.rules().start.is_none() || query.rules().opponent.is_some() {
        return Ok(None);
    }
    instance.budget.reserve(shape.size() * 64)?;
    let mut follower = Follower { instance, is_exact: query.is_static(), steps: 0 };
    let mut unknown = World {
        frame: Frame::new(instance.program),
        unknown_variables: !0,
        unknown_locals: vec![],
        duration: Some(1),
        cost: None,
    };
    let worlds = steering_values(instance, &unknown);
    let mut graph = CellGraph {
        shape,
        starts: vec![],
        goals: CellSet::empty(shape),
        runs: vec![(0, 0); shape.size()],
        links: vec![],
        is_exact: false,
    };
    for &start in query.starts.iter() {
        unknown.frame.state.pos = start;
        if query.rules().avoid.iter().all(|rule| follower.truth(rule.expr(), &mut unknown) != Some(false)) {
            graph.starts.push(shape.delta(start) as u32);
        }
    }
    let (mut seen, mut pending) = (CellSet::empty(shape), graph.starts.clone());
    pending.iter().for_each(|&start| seen.insert(start as usize));
    while let Some(cell) = pending.pop() {
        instance.budget.check()?;
        let first = graph.links.len();
        unknown.frame.state.pos = shape.cell(cell as usize);
        if query.goal.is_some()
            && query.goal_conditions().all(|condition| follower.truth(condition, &mut unknown) != Some(false))
        {
            graph.goals.insert(cell as usize);
        }
        if !follower.is_exact || add_known_links(instance, &mut unknown.frame, &mut graph).is_none() {
            graph.links.truncate(first);
            for (step, world) in
                query.rules().moves.iter().flat_map(|step| worlds.iter().map(move |world| (step, world)))
            {
                let mut world = world.clone();
                world.frame.state.pos = shape.cell(cell as usize);
                world.frame.locals[Program::ORIGIN] = Value::Cell(world.frame.state.pos);
                if follower.follow(step, 0, world, &mut graph).is_err() || graph.links.len() > MOST_LINKS {
                    return instance.budget.check().map(|()| None);
                }
            }
        }
        graph.runs[cell as usize] = (first as u32, graph.links.len() as u32);
        for link in &graph.links[first..] {
            pending.extend((!seen.has(link.to as usize)).then_some(link.to));
            seen.insert(link.to as usize);
        }
    }
    // Sums along a route must not overflow.
    let is_small = |amount: i64| (0..1 << 32).contains(&amount);
    graph.is_exact =
        follower.is_exact && graph.links.iter().all(|link| link.duration.is_some_and(is_small) && is_small(link.cost));
    instance.budget.check().map(|()| Some(graph))
}

/// Adds the links of the frame's cell, where the rules read nothing else. `None` if they fail, or make too many.
fn add_known_links(instance: &Instance, frame: &mut Frame, graph: &mut CellGraph) -> Option<()> {
    let (origin, has_lists) = (frame.state.clone(), instance.program.rules.cost_items.is_some());
    let mut eval = Eval::new(instance, frame);
    let choices =
        eval.choices(i64::MAX).ok().filter(|choices| graph.links.len() + choices.len() <= MOST_LINKS && !has_lists)?;
    for choice in choices {
        let attempt = eval.attempt(&choice, i64::MAX);
        let to = graph.shape.delta(eval.frame.state.pos) as u32;
        eval.enter(&origin);
        if let Attempt::Made(step) = attempt.ok()? {
            graph.links.push(Link { to, duration: Some(step.duration), cost: step.cost[0] });
        }
    }
    Some(())
}

/// A world for each value of the few variables, such as a facing, that decide where a move goes.
fn steering_values(instance: &Instance, unknown: &World) -> Vec<World> {
    let rules = &instance.program.rules;
    let mut steering =
        rules.moves.iter().flat_map(|step| &step.parameters).fold(0, |all, (_, over)| all | over.needs.variables);
    rules.each_stmt(&mut |stmt| {
        steering |=
            if matches!(stmt, Stmt::Assign(Place::Pos, ..) | Stmt::Takes(_)) { stmt.expr().needs.variables } else { 0 }
    });
    let mut worlds = vec![unknown.clone()];
    for (index, variable) in rules
        .variables
        .iter()
        .enumerate()
        .filter(|(index, variable)| steering >> index & 1 == 1 && matches!(variable.form, VariableForm::Single))
    {
        let Some(domain) = variable
            .domain
            .as_ref()
            .and_then(|domain| instance.fixed(domain).ok())
            .filter(|domain| domain.size().saturating_mul(worlds.len()) <= 32)
        else {
            continue;
        };
        let with = |world: &World, value: Value| {
            let mut world = World { unknown_variables: world.unknown_variables & !(1 << index), ..world.clone() };
            world.frame.state.variables[index] = value;
            world
        };
        worlds = worlds.iter().flat_map(|world| domain.members().map(move |value| with(world, value))).collect();
    }
    worlds
}

impl Follower<'_> {
    /// Counts a step, and gives up if the budget has run out.
    fn tick(&mut self) -> Result<(), Untraceable> {
        self.steps += 1;
        if self.steps.is_multiple_of(512) { self.instance.budget.check().map_err(|_| Untraceable) } else { Ok(()) }
    }

    fn value(&mut self, expr: &Expr, world: &mut World) -> Option<Value> {
        let is_unknown = expr.needs.any_of(Needs::CLOCKS)
            || expr.needs.variables & world.unknown_variables != 0
            || expr.free.iter().any(|local| world.unknown_locals.contains(local));
        let value = if is_unknown { None } else { Eval::new(self.instance, &mut world.frame).value(expr).ok() };
        self.is_exact &= value.is_some();
        value
    }

    fn truth(&mut self, condition: &Expr, world: &mut World) -> Option<bool> {
        match (self.value(condition, world), &condition.kind) {
            (Some(Value::Bool(truth)), _) => Some(truth),
            (None, Kind::Op(Op::Not, parts)) => self.truth(&parts[0], world).map(|truth| !truth),
            (None, Kind::If(parts)) => match self.truth(&parts[0], world) {
                Some(truth) => self.truth(&parts[if truth { 1 } else { 2 }], world),
                None => self.truth(&parts[1], world).filter(|&truth| self.truth(&parts[2], world) == Some(truth)),
            },
            _ => {
                self.is_exact = false;
                None
            }
        }
    }

    /// Adds the links of a move whose first `bound` parameters have their values.
    fn follow(
        &mut self,
        step: &Move,
        bound: usize,
        mut world: World,
        graph: &mut CellGraph,
    ) -> Result<(), Untraceable> {
        self.tick()?;
        if let Some((local, over)) = step.parameters.get(bound) {
            for member in self.members(over, &mut world)?.members() {
                let mut world = world.clone();
                world.frame.locals[*local] = member;
                self.follow(step, bound + 1, world, graph)?;
            }
            return Ok(());
        }
        let moved = self.run(&step.body, vec![world])?;
        for world in self.run(&self.instance.program.rules.arrival, moved)? {
            let to = graph.shape.delta(world.frame.state.pos) as u32;
            graph.links.push(Link { to, duration: world.duration, cost: world.cost.or(world.duration).unwrap_or(-1) });
        }
        Ok(())
    }

    /// A collection that holds at least the members of `over`.
    fn members(&mut self, over: &Expr, world: &mut World) -> Result<Value, Untraceable> {
        match (self.value(over, world), over.op()) {
            (Some(all @ (Value::Set(_) | Value::List(_) | Value::Map(_))), _) if all.size() <= MOST_LOOP_STEPS => {
                Ok(all)
            }
            (None, Some((Op::Difference | Op::Intersect, [whole, _]))) => self.members(whole, world),
            _ => Err(Untraceable),
        }
    }

    fn run(&mut self, block: &[Stmt], mut worlds: Vec<World>) -> Result<Vec<World>, Untraceable> {
        self.tick()?;
        for stmt in block {
            let mut after = Vec::new();
            worlds.into_iter().try_for_each(|world| self.statement(stmt, world, &mut after))?;
            worlds = if after.len() <= MOST_WORLDS { after } else { return Err(Untraceable) };
        }
        Ok(worlds)
    }

    fn statement(&mut self, stmt: &Stmt, mut world: World, after: &mut Vec<World>) -> Result<(), Untraceable> {
        match stmt {
            Stmt::Let(local, value) | Stmt::Assign(Place::Local(local), value, _) => {
                let value = self.value(value, &mut world);
                world.unknown_locals.retain(|other| other != local);
                world.unknown_locals.extend(value.is_none().then_some(*local));
                world.frame.locals[*local] = value.unwrap_or_default();
            }
            Stmt::Assign(Place::Var(index), value, _) => {
                let value = self.value(value, &mut world);
                world.unknown_variables = world.unknown_variables & !(1 << index) | u64::from(value.is_none()) << index;
                world.frame.state.variables[*index] = value.unwrap_or_default();
            }
            Stmt::Assign(Place::Pos, value, _) => {
                self.value(value, &mut world).as_ref().and_then(Value::cell).ok_or(Untraceable)?;
                if !matches!(Eval::new(self.instance, &mut world.frame).run(std::slice::from_ref(stmt)), Ok(Flow::Next))
                {
                    return Ok(());
                }
            }
            Stmt::If(condition, then, otherwise) => {
                let truth = self.truth(condition, &mut world);
                for branch in [(true, then), (false, otherwise)].into_iter().filter(|(when, _)| truth != Some(!when)) {
                    after.extend(self.run(branch.1, vec![world.clone()])?);
                }
                return Ok(());
            }
            Stmt::For(local, over, body) => {
                let all = self
                    .value(over, &mut world)
                    .filter(|all| *all != Value::None && all.size() <= MOST_LOOP_STEPS)
                    .ok_or(Untraceable)?;
                let mut worlds = vec![world];
                for member in all.members() {
                    worlds.iter_mut().for_each(|world| world.frame.locals[*local] = member.clone());
                    worlds = self.run(body, worlds)?;
                }
                after.extend(worlds);
                return Ok(());
            }
            Stmt::Draw(local, range) => {
                for number in self.members(range, &mut world)?.members() {
                    world.frame.locals[*local] = number;
                    after.push(world.clone());
                }
                return Ok(());
            }
            Stmt::While(condition, body) => {
                let mut running = vec![world];
                for _ in 0..MOST_LOOP_STEPS {
                    let Some(mut world) = running.pop() else { return Ok(()) };
                    let truth = self.truth(condition, &mut world);
                    after.extend((truth != Some(true)).then(|| world.clone()));
                    running.extend(if truth == Some(false) { vec![] } else { self.run(body, vec![world])? });
                }
                return Err(Untraceable);
            }
            Stmt::Require(condition, _) if self.truth(condition, &mut world) == Some(false) => return Ok(()),
            Stmt::Takes(duration) => {
                world.duration = self
                    .value(duration, &mut world)
                    .and_then(|duration| duration.number())
                    .filter(|&duration| duration >= 0)
            }
            Stmt::Costs(cost) => {
                world.cost = Some(self.value(cost, &mut world).and_then(|cost| cost.number()).unwrap_or(-1))
            }
            Stmt::Require(..) | Stmt::Visit(..) | Stmt::Odds(..) | Stmt::Return(_) => {}
        }
        after.push(world);
        Ok(())
    }
}

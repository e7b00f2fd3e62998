//! Runs the statements of a step on whole sets of cells, and so gives the bit-parallel kernels their planes.
//!
//! It works from the checked rules alone, so how a spec spells its moves or names its tiles makes no difference.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::regions::{PlaneCompiler, Regions};
use super::{Query, initial_values};
use crate::diagnostic::Span;
use crate::eval::{Eval, Flow};
use crate::ir::{Clock, Expr, Kind, Local, Move, Needs, Place, Program, Stmt, VariableForm};
use crate::kernel::{Halt, Hop, Jump, Landing, Landings, Planes};
use crate::value::{Cell, CellSet, Shift, Value};

/// With more modes, planes are mostly empty.
const MOST_MODES: usize = 1 << 12;
const MOST_BRANCHES: usize = 256;
/// Times stay far from overflowing.
const LONGEST_MOVE: i64 = 1 << 24;
/// The interpreter works out where walkers are carried on to, from a few cells and from one in so many more.
const FEW_JUMPS: usize = 16;
const CELLS_PER_JUMP: usize = 128;

/// The walkers on `cells` that have taken the same way through the statements so far.
#[derive(Clone)]
struct Branch {
    cells: CellSet,
    /// How far they have moved.
    offset: Cell,
    variables: Vec<Value>,
    locals: Vec<(Local, Value)>,
    anchors: Vec<(Local, Cell)>,
    takes: i64,
    costs: Option<i64>,
}

pub struct PlaneRules<'a> {
    query: &'a Query<'a>,
    regions: Regions<'a>,
    /// The clock that gives a move its weight.
    measure: Clock,
    /// While the rules of arrival run: the cells from which they may carry a walker on.
    carried: Option<Vec<usize>>,
    domains: Vec<Value>,
    modes: Vec<Vec<Value>>,
    mode_numbers: FxHashMap<Vec<Value>, usize>,
    /// What the moves, the arrival and the goal read.
    needs: [Needs; 3],
    /// Planes that do not depend on the time, by mode.
    hops: FxHashMap<usize, Rc<Vec<Hop>>>,
    landings: FxHashMap<usize, Rc<Landings>>,
    goals: FxHashMap<usize, Rc<CellSet>>,
    /// The rule that was worked on last, which is the one to blame if the rules turn out not to fit.
    pub last_rule: Option<Span>,
}

fn block_needs(block: &[Stmt]) -> Needs {
    let mut needs = Needs::NOTHING;
    crate::ir::each_stmt(block, &mut |stmt| {
        needs = needs
            | stmt.expr().needs
            | if let Stmt::Assign(Place::Var(index), ..) = stmt { Needs::variable(*index) } else { Needs::NOTHING };
    });
    needs
}

/// Whether the move begins by going where a parameter says, which no shift of a plane can do.
fn is_jump(step: &Move) -> bool {
    let Some(Stmt::Assign(Place::Pos, target, _)) = step.body.first() else { return false };
    let is_target = |(parameter, _): &(Local, _)| matches!(target.kind, Kind::Local(local) if local == *parameter);
    step.parameters.iter().any(is_target)
}

impl<'a> PlaneRules<'a> {
    /// No rule may read another clock than the time.
    pub fn new(query: &'a Query<'a>, measure: Clock, compiler: Option<PlaneCompiler>) -> Result<Self, Halt> {
        let (instance, rules, shape) = (&*query.instance, query.rules(), query.instance.shape()?);
        let (mut domains, mut modes) = (Vec::new(), 1usize);
        for variable in &rules.variables {
            let domain = instance.fixed(variable.domain.as_ref().ok_or(Halt::Unfit)?)?;
            modes = modes.saturating_mul(match variable.form {
                VariableForm::Single if domain.size() <= 64 => domain.size(),
                VariableForm::Subset => 1 << domain.size().min(32),
                _ => usize::MAX,
            });
            domains.push(domain);
        }
        if rules.start.is_none() || modes > MOST_MODES || shape.size() == 0 || rules.moves.iter().any(is_jump) {
            return Err(Halt::Unfit);
        }
        instance.budget.reserve(shape.size() * 2)?;
        let moves = rules.moves.iter().fold(Needs::NOTHING, |needs, step| {
            step.parameters.iter().fold(needs | block_needs(&step.body), |needs, (_, over)| needs | over.needs)
        });
        let needs = [
            moves,
            block_needs(&rules.arrival),
            query.goal_conditions().fold(Needs::NOTHING, |needs, condition| needs | condition.needs),
        ];
        let (mode_numbers, hops, landings, goals) = Default::default();
        let mut planes = PlaneRules {
            query,
            regions: Regions::new(instance, shape, compiler),
            measure,
            carried: None,
            domains,
            modes: vec![],
            mode_numbers,
            needs,
            hops,
            landings,
            goals,
            last_rule: None,
        };
        planes.mode(initial_values(instance)?)?;
        planes.check_domains(0)?;
        Ok(planes)
    }

    /// The starts that no `avoid` rules out.
    pub fn starts(&mut self) -> Result<CellSet, Halt> {
        let mut branch = self.begin_on(CellSet::empty(self.regions.shape), 0, 0);
        self.query.starts.iter().for_each(|&start| branch.cells.insert(self.regions.shape.delta(start) as usize));
        Ok(self
            .run(&self.query.rules().avoid, vec![branch])?
            .pop()
            .map_or_else(|| CellSet::empty(self.regions.shape), |branch| branch.cells))
    }

    /// See `Flood::free_sides`. Knowing it spares working out a plane for each move.
    pub fn free_sides(&mut self) -> Result<Option<bool>, Halt> {
        let Some(mut offsets) = self.free_steps()?.filter(|_| self.regions.shape.layers == 1) else { return Ok(None) };
        offsets.sort_unstable();
        // Two moves by one offset make two routes.
        let are_distinct = offsets.windows(2).all(|pair| pair[0] != pair[1]);
        let are_near = offsets.iter().all(|offset| offset.layer == 0 && offset.manhattan(Cell::default()) <= 1);
        let waits = offsets.contains(&Cell::default());
        Ok((are_distinct && are_near && offsets.len() == 4 + usize::from(waits)).then_some(waits))
    }

    /// If every move just steps by an offset, on a grid with edges: those offsets, in the order declared.
    pub fn free_steps(&mut self) -> Result<Option<Vec<Cell>>, Halt> {
        if self.needs[0].any_of(Needs::CLOCKS | Needs::VARIABLES) || self.query.instance.program.wraps() {
            return Ok(None);
        }
        let mut offsets = Vec::new();
        self.regions.anchors.clear();
        for step in &self.query.rules().moves {
            match (&step.parameters[..], &step.body[..]) {
                ([], []) => offsets.push(Some(Cell::default())),
                ([], [Stmt::Assign(Place::Pos, target, _)]) => offsets.push(self.regions.offset(target)?),
                ([(local, over)], [Stmt::Assign(Place::Pos, target, _)]) if over.is_fixed() => {
                    for member in Some(self.regions.value(over)?)
                        .filter(|all| (1..=MOST_BRANCHES).contains(&all.size()))
                        .ok_or(Halt::Unfit)?
                        .members()
                    {
                        self.regions.frame.locals[*local] = member;
                        offsets.push(self.regions.offset(target)?);
                    }
                }
                _ => return Ok(None),
            }
        }
        Ok(offsets.into_iter().collect())
    }

    /// The mode of these variables, if a plane has led to it.
    pub fn known_mode(&self, variables: &[Value]) -> Option<usize> {
        self.mode_numbers.get(variables).copied()
    }

    fn mode(&mut self, variables: Vec<Value>) -> Result<usize, Halt> {
        if self.modes.len() > 2 * MOST_MODES {
            return Err(Halt::Unfit);
        }
        Ok(*self.mode_numbers.entry(variables).or_insert_with_key(|variables| {
            self.modes.push(variables.clone());
            self.modes.len() - 1
        }))
    }

    /// A mode outside the domains is an error if a route gets there, which is for a plain search to find.
    fn check_domains(&self, mode: usize) -> Result<(), Halt> {
        let fits = |((value, domain), variable): ((&Value, &Value), &crate::ir::Variable)| match (
            domain.set(),
            value.set(),
            &variable.form,
        ) {
            (Some(domain), Some(members), VariableForm::Subset) => {
                members.iter().all(|member| domain.contains(&member))
            }
            (Some(domain), _, VariableForm::Single) => domain.contains(value),
            _ => false,
        };
        if self.modes[mode].iter().zip(&self.domains).zip(&self.query.rules().variables).all(fits) {
            Ok(())
        } else {
            Err(Halt::Unfit)
        }
    }

    fn begin(&mut self, mode: usize, time: i64) -> Branch {
        self.begin_on(CellSet::full(self.regions.shape), mode, time)
    }

    fn begin_on(&mut self, cells: CellSet, mode: usize, time: i64) -> Branch {
        self.regions.frame.state.clocks = [time; 3];
        let variables = self.modes[mode].clone();
        Branch { cells, offset: Cell::default(), variables, locals: vec![], anchors: vec![], takes: 1, costs: None }
    }

    fn load(&mut self, branch: &Branch) {
        self.regions.frame.state.variables.clone_from(&branch.variables);
        branch.locals.iter().for_each(|(local, value)| self.regions.frame.locals[*local] = value.clone());
        self.regions.anchors.clone_from(&branch.anchors);
    }

    fn run(&mut self, block: &[Stmt], mut branches: Vec<Branch>) -> Result<Vec<Branch>, Halt> {
        for stmt in block {
            let mut after = Vec::new();
            branches.into_iter().try_for_each(|branch| self.statement(stmt, branch, &mut after))?;
            after.retain(|branch| !branch.cells.is_empty());
            branches = if after.len() <= MOST_BRANCHES { after } else { return Err(Halt::Unfit) };
        }
        Ok(branches)
    }

    /// One branch for each value that the expression has.
    fn split(
        &mut self,
        expr: &Expr,
        mut branch: Branch,
    ) -> Result<impl Iterator<Item = (Value, Branch)> + use<>, Halt> {
        let cells = std::mem::replace(&mut branch.cells, CellSet::empty(Default::default()));
        Ok(self
            .regions
            .split(expr, cells)?
            .into_iter()
            .map(move |(value, cells)| (value, Branch { cells, ..branch.clone() })))
    }

    fn statement(&mut self, stmt: &Stmt, mut branch: Branch, after: &mut Vec<Branch>) -> Result<(), Halt> {
        self.load(&branch);
        self.last_rule = Some(stmt.expr().span);
        match stmt {
            Stmt::Let(local, value) | Stmt::Assign(Place::Local(local), value, _) => {
                branch.anchors.retain(|anchor| anchor.0 != *local);
                if let Some(offset) = self.regions.offset(value)? {
                    branch.anchors.push((*local, offset));
                    after.push(branch);
                } else {
                    after.extend(self.split(value, branch)?.map(|(value, branch)| branch.with_local(*local, value)));
                }
            }
            Stmt::Assign(Place::Var(index), value, _) => {
                after.extend(self.split(value, branch)?.map(|(value, mut branch)| {
                    branch.variables[*index] = value;
                    branch
                }))
            }
            Stmt::Assign(Place::Pos, ..) | Stmt::While(..) if let Some(carried) = &mut self.carried => {
                carried.extend(branch.cells.indices().take(most_jumps(self.regions.shape.size()) + 1));
            }
            Stmt::Assign(Place::Pos, value, _) => {
                let (offset, wraps) =
                    (self.regions.offset(value)?.ok_or(Halt::Unfit)?, self.query.instance.program.wraps());
                // Across the seam of a torus, an earlier cell is no longer the present one plus an offset.
                if wraps && !branch.anchors.is_empty() {
                    return Err(Halt::Unfit);
                }
                branch
                    .anchors
                    .iter_mut()
                    .try_for_each(|anchor| anchor.1.minus(offset).map(|moved| anchor.1 = moved))
                    .ok_or(Halt::Unfit)?;
                after.push(Branch {
                    cells: branch.cells.shifted(offset, wraps),
                    offset: branch.offset.plus(offset).ok_or(Halt::Unfit)?,
                    ..branch
                });
            }
            Stmt::If(condition, then, otherwise) => {
                let taken = Branch { cells: self.regions.holds(condition, branch.cells.clone())?, ..branch.clone() };
                let passed = Branch { cells: branch.cells.without(&taken.cells), ..branch };
                for (block, branch) in
                    [(then, taken), (otherwise, passed)].into_iter().filter(|(_, branch)| !branch.cells.is_empty())
                {
                    after.extend(self.run(block, vec![branch])?);
                }
            }
            Stmt::For(local, over, body) if self.regions.is_uniform(over) => {
                let over = Some(Eval::new(self.regions.instance, &mut self.regions.frame).collection(over)?)
                    .filter(|over| over.size() <= MOST_BRANCHES)
                    .ok_or(Halt::Unfit)?;
                let each = |branches: Vec<Branch>, member: Value| {
                    self.run(
                        body,
                        branches.into_iter().map(|branch| branch.with_local(*local, member.clone())).collect(),
                    )
                };
                after.extend(over.members().try_fold(vec![branch], each)?);
            }
            Stmt::Require(condition, _) => {
                after.push(Branch { cells: self.regions.holds(condition, branch.cells)?, ..branch })
            }
            Stmt::Takes(duration) => {
                for (value, branch) in self.split(duration, branch)? {
                    let Value::Int(takes @ 0..=LONGEST_MOVE) = value else { return Err(Halt::Unfit) };
                    after.push(Branch { takes, ..branch });
                }
            }
            Stmt::Costs(cost) => {
                for (value, branch) in self.split(cost, branch)? {
                    let Value::Int(costs @ 0..) = value else { return Err(Halt::Unfit) };
                    after.push(Branch { costs: Some(costs), ..branch });
                }
            }
            Stmt::Visit(..) => after.push(branch),
            Stmt::For(..) | Stmt::While(..) | Stmt::Return(_) | Stmt::Draw(..) | Stmt::Odds(..) => {
                return Err(Halt::Unfit);
            }
        }
        Ok(())
    }

    /// The branches at the end of a move's body, over all values of its parameters.
    fn moved(&mut self, step: &Move, start: &Branch) -> Result<Vec<Branch>, Halt> {
        let mut branches = vec![start.clone()];
        for (local, over) in &step.parameters {
            let mut bound = Vec::new();
            for branch in branches {
                self.load(&branch);
                for (members, branch) in self.split(over, branch)? {
                    if members == Value::None || bound.len().saturating_add(members.size()) > MOST_BRANCHES {
                        return Err(Halt::Unfit);
                    }
                    bound.extend(members.members().map(|member| branch.clone().with_local(*local, member)));
                }
            }
            branches = bound;
        }
        self.run(&step.body, branches)
    }

    fn find_hops(&mut self, mode: usize, departure: i64) -> Result<Vec<Hop>, Halt> {
        let (start, shape, mut hops) = (self.begin(mode, departure), self.regions.shape, Vec::<Hop>::new());
        for step in &self.query.rules().moves {
            for branch in self.moved(step, &start)? {
                let (duration, weight) = (branch.takes, branch.weight(self.measure));
                let mode = self.mode(branch.variables)?;
                let is_alike = |hop: &Hop| (hop.mode, hop.duration, hop.weight) == (mode, duration, weight);
                let at = hops.iter().position(is_alike).unwrap_or_else(|| {
                    hops.push(Hop { mode, duration, weight, shifts: Rc::default() });
                    hops.len() - 1
                });
                let pieces = match self.query.instance.program.wraps() {
                    true => Shift::within(shape, shape.area(), branch.offset, true)
                        .into_iter()
                        .map(|piece| Shift { onto: piece.onto.and(&branch.cells), ..piece })
                        .collect(),
                    false => vec![Shift { offset: branch.offset, onto: branch.cells }],
                };
                let shifts = Rc::make_mut(&mut hops[at].shifts);
                for piece in pieces {
                    match shifts.iter_mut().find(|shift| shift.offset == piece.offset && !shift.onto.meets(&piece.onto))
                    {
                        Some(shift) => shift.onto.absorb(&piece.onto),
                        None => shifts.push(piece),
                    }
                }
            }
        }
        Ok(hops)
    }

    fn find_landings(&mut self, mode: usize, arrival: i64) -> Result<Landings, Halt> {
        let (start, mut landings) = (self.begin(mode, arrival), Landings::default());
        self.carried = Some(vec![]);
        let branches = self.run(&self.query.rules().arrival, vec![start]);
        let carried = self.carried.take().unwrap_or_default();
        for branch in branches? {
            let mode = if branch.variables == self.modes[mode] { mode } else { self.mode(branch.variables)? };
            match landings.areas.iter_mut().find(|landing| landing.mode == mode) {
                Some(landing) => Rc::make_mut(&mut landing.cells).absorb(&branch.cells),
                None => landings.areas.push(Landing { mode, cells: Rc::new(branch.cells) }),
            }
        }
        if carried.len() > most_jumps(self.regions.shape.size()) {
            self.last_rule = self.query.carried_on();
            return Err(Halt::Unfit);
        }
        for from in carried {
            landings.jumps.extend(self.jump(from, mode)?);
        }
        Ok(landings)
    }

    /// Interprets the rules of arrival for one cell, at the time in the frame.
    fn jump(&mut self, from: usize, mode: usize) -> Result<Option<Jump>, Halt> {
        let Regions { instance, shape, frame, .. } = &mut self.regions;
        frame.state.pos = shape.cell(from);
        frame.state.variables.clone_from(&self.modes[mode]);
        frame.locals[Program::ORIGIN] = Value::Cell(frame.state.pos);
        let Flow::Next = Eval::new(instance, frame).run(&self.query.rules().arrival)? else { return Ok(None) };
        let (to, variables) = (shape.delta(frame.state.pos) as usize, frame.state.variables.clone());
        Ok(Some(Jump { from, to, mode: self.mode(variables)? }))
    }
}

fn most_jumps(cells: usize) -> usize {
    FEW_JUMPS + cells / CELLS_PER_JUMP
}

impl Branch {
    fn weight(&self, measure: Clock) -> i64 {
        match measure {
            Clock::Time => self.takes,
            Clock::Cost => self.costs.unwrap_or(self.takes),
            Clock::Moves => 1,
        }
    }

    fn with_local(mut self, local: Local, value: Value) -> Branch {
        self.locals.retain(|bound| bound.0 != local);
        self.locals.push((local, value));
        self
    }
}

impl Planes for PlaneRules<'_> {
    fn hops(&mut self, mode: usize, departure: i64) -> Result<Rc<Vec<Hop>>, Halt> {
        if let Some(hops) = self.hops.get(&mode) {
            return Ok(hops.clone());
        }
        let hops = match self.hops.get(&0).filter(|_| !self.needs[0].any_of(Needs::VARIABLES)) {
            Some(first) => Rc::new(first.iter().map(|hop| Hop { mode, ..hop.clone() }).collect()),
            None => Rc::new(self.find_hops(mode, departure)?),
        };
        if !self.needs[0].any_of(Needs::CLOCKS) {
            self.hops.insert(mode, hops.clone());
        }
        Ok(hops)
    }

    fn landings(&mut self, mode: usize, arrival: i64) -> Result<Rc<Landings>, Halt> {
        if let Some(landings) = self.landings.get(&mode) {
            return Ok(landings.clone());
        }
        let landings = Rc::new(self.find_landings(mode, arrival)?);
        if !self.needs[1].any_of(Needs::CLOCKS) && self.modes.len() <= 64 {
            self.landings.insert(mode, landings.clone());
        }
        Ok(landings)
    }

    fn goals(&mut self, mode: usize, time: i64) -> Result<Rc<CellSet>, Halt> {
        self.check_domains(mode)?;
        let key = if self.needs[2].any_of(Needs::VARIABLES) { mode } else { 0 };
        if let Some(goals) = self.goals.get(&key) {
            return Ok(goals.clone());
        }
        self.last_rule = self.query.goal.map(|goal| goal.span);
        let branch = self.begin(mode, time);
        self.load(&branch);
        let cells = if self.query.goal.is_some() { branch.cells } else { CellSet::empty(self.regions.shape) };
        let goals = Rc::new(
            self.query.goal_conditions().try_fold(cells, |cells, condition| self.regions.holds(condition, cells))?,
        );
        if !self.needs[2].any_of(Needs::CLOCKS) {
            self.goals.insert(key, goals.clone());
        }
        Ok(goals)
    }
}

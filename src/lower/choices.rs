//! The values of a move's parameters. Those that are sure to be refused, or to find nothing new, are not tried.

use super::Lowering;
use super::code::Label;
use super::conditions::conjuncts;
use super::interval::Interval;
use super::members::Visit;
use super::numbers::Num;
use super::routine::Service;
use super::step::Moving;
use super::symbol::{Data, Sym};
use crate::ir::{Expr, Kind, Local, Move, Op, Place, Program, Stmt, each_stmt};
use crate::value::Scalar;

/// Where to go when the move's first statement fails in a way that it would for every later value of the parameter too.
#[derive(Clone, Copy, Default)]
pub struct Cutoffs {
    /// If it leaves the grid.
    pub off_grid: Option<Label>,
    /// If it refuses the move for any reason.
    pub refused: Option<Label>,
}

/// A condition, and whether it must hold or fail.
pub type Guard<'p> = (&'p Expr, bool);

impl<'p> Lowering<'_, 'p> {
    /// Attempts the move with each value of its parameters from `bound` on.
    pub(super) fn each_choice(&mut self, moving: Moving<'p>, bound: usize, cutoffs: Cutoffs) {
        let Some((local, over)) = moving.step.parameters.get(bound) else { return self.each_outcome(moving, cutoffs) };
        let is_last = bound + 1 == moving.step.parameters.len();
        let heaviness = moving.heaviness * if is_last { 1 } else { 2 };
        let end = self.code.label();
        let is_ray = is_last && !self.program.wraps() && is_ray(moving.step, *local);
        let is_stepwise = is_last && is_stepwise(moving.step, *local);
        let mut choose = |this: &mut Self, member: Sym| {
            let recedes = is_ray && matches!(member.data, Data::Scalar(_, steps) if steps.bounds.low >= 0);
            this.bind(*local, member);
            let cutoffs = Cutoffs { off_grid: recedes.then_some(end), refused: is_stepwise.then_some(end) };
            this.each_choice(moving, bound + 1, cutoffs);
        };
        let frame = self.frame.clone();
        match self.jump_targets(moving.step, over) {
            Some(targets) => self.each_new_jump(targets, over, heaviness, &mut choose),
            None => {
                let guards = self.guards_before(moving.step, &moving.step.parameters[bound + 1..]);
                self.each_allowed(*local, over, &guards, heaviness, &mut choose)
            }
        }
        self.code.place(end);
        if is_ray || is_stepwise {
            self.end_stretch();
        }
        self.frame = frame;
    }

    /// The guards that can be tested before the later parameters have values, with no error of theirs hidden.
    fn guards_before(&mut self, step: &'p Move, later: &'p [(Local, Expr)]) -> Vec<Guard<'p>> {
        let is_testable = |(guard, _): &Guard| later.iter().all(|(local, _)| !guard.free.contains(local));
        let guards: Vec<Guard> = guards(step).into_iter().take_while(is_testable).collect();
        if guards.is_empty() || !later.iter().all(|(_, over)| matches!(over.kind, Kind::Const(_) | Kind::Lit(_))) {
            return Vec::new();
        }
        for (_, over) in later {
            let values = self.value(over);
            self.bail_if(values.is_none);
        }
        guards
    }

    /// Goes through at least the members that pass the guards.
    fn each_allowed(
        &mut self,
        local: Local,
        over: &'p Expr,
        guards: &[Guard<'p>],
        heaviness: usize,
        choose: Visit<Self>,
    ) {
        /// Fewer members are sooner tried than a guard is tested twice.
        const LEAST_GUARDED: usize = if cfg!(test) { 0 } else { 12 };
        if let Some(&guard) = guards.first()
            && self.each_unless_refused(local, over, guard, choose)
        {
            return;
        }
        let size = match over.kind {
            Kind::Const(id) => self.case.instance.available(id).map(|all| all.size()),
            _ => None,
        };
        match guards.split_first().filter(|_| size >= Some(LEAST_GUARDED)) {
            Some((&(guard, wanted), rest)) if !guard.free.contains(&local) => {
                let holds = self.is_as_wanted(guard, wanted);
                self.when(holds, &mut |this| this.each_allowed(local, over, rest, heaviness, choose));
            }
            Some((&(guard, true), _)) if let Some(grouping) = self.grouping(local, over, guard) => {
                self.each_in_group(&grouping, choose);
            }
            _ => self.each(over, heaviness, choose),
        }
    }

    /// For a move that lands where its parameter says, the look-up that gives the places. Many states may share those.
    fn jump_targets(&mut self, step: &'p Move, over: &'p Expr) -> Option<&'p Expr> {
        let ([(parameter, _)], Some(Stmt::Assign(Place::Pos, target, _))) = (&step.parameters[..], step.body.first())
        else {
            return None;
        };
        let origin = self.origin.as_ref()?;
        let is_narrow = origin.words == 1 && origin.cost.len() == 1;
        let targets = if let Kind::Else(parts) = &over.kind { &parts[0] } else { over };
        let is_shared = matches!(targets.op(), Some((Op::Index, [map, ..])) if map.is_fixed());
        let is_jump = matches!(target.kind, Kind::Local(local) if local == *parameter);
        (is_narrow && is_jump && is_shared && self.outline.wants_least_only).then_some(targets)
    }

    /// Trying the same jumps again, for no less and with the rest of the state the same, can find nothing new.
    fn each_new_jump(&mut self, targets: &'p Expr, over: &'p Expr, heaviness: usize, choose: Visit<Self>) {
        let (Some(origin), found) = (self.origin.clone(), self.value(targets)) else { return };
        let mut is_new = Num::TRUE;
        if let (Data::Object(object), Some(pos)) = (&found.data, origin.pos)
            && object.is_constant
        {
            let rest = self.repacked(&origin, 0, &pos.map(|bits| (bits, Num::constant(0))));
            let move_and_targets = self.code.add(object.address, ((self.inputs.reserve(1) as i64) << 48).into());
            let tried = self.branches(found.is_none, &mut |this, is_none| {
                let arguments = [move_and_targets, rest, origin.cost[0]];
                Sym::truth(if is_none {
                    Num::TRUE
                } else {
                    this.try_call(Service::IsNewJump, &arguments).within(Interval::TRUTH)
                })
            });
            is_new = self.scalar(tried, Scalar::Bool);
        }
        self.when(is_new, &mut |this| this.each(over, heaviness, choose));
    }
}

/// The parts of the `require`s with which a move begins, in the order in which they are tested.
fn guards(step: &Move) -> Vec<Guard<'_>> {
    fn add<'p>(guards: &mut Vec<Guard<'p>>, (condition, wanted): Guard<'p>) {
        match conjuncts(condition, wanted) {
            Some(parts) => parts.into_iter().for_each(|part| add(guards, part)),
            None => guards.push((condition, wanted)),
        }
    }
    let mut guards = Vec::new();
    for stmt in &step.body {
        match stmt {
            Stmt::Require(condition, _) if !condition.free.contains(&Program::ORIGIN) => {
                add(&mut guards, (condition, true))
            }
            _ => break,
        }
    }
    guards
}

fn is_last_ascending(step: &Move) -> bool {
    matches!(step.parameters.last(), Some((_, over)) if matches!(over.ty, crate::ir::Type::Set(_)))
}

/// Whether the move begins with `pos += d * steps`. Once that has left the grid, more steps cannot come back.
fn is_ray(step: &Move, steps: Local) -> bool {
    let Some(Stmt::Assign(Place::Pos, target, _)) = step.body.first() else { return false };
    let Some((Op::Add | Op::Sub, [Expr { kind: Kind::Pos, .. }, offset])) = target.op() else { return false };
    let Some((Op::Mul, [a, b])) = offset.op() else { return false };
    let is_scaled = |way: &Expr, factor: &Expr| {
        matches!(factor.kind, Kind::Local(local) if local == steps) && !way.free.contains(&steps)
    };
    is_last_ascending(step) && (is_scaled(a, b) || is_scaled(b, a))
}

/// Whether the move begins with `for i in a..steps`, and so with all that it would do for fewer steps.
fn is_stepwise(step: &Move, steps: Local) -> bool {
    let Some(Stmt::For(_, over, body)) = step.body.first() else { return false };
    let Some((Op::Range, [first, Expr { kind: Kind::Local(last), .. }])) = over.op() else { return false };
    let mut reads_steps = first.free.contains(&steps);
    each_stmt(body, &mut |stmt| reads_steps |= stmt.expr().free.contains(&steps));
    is_last_ascending(step) && *last == steps && !reads_steps
}

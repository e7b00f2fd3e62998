//! How much of a clock a state must remember.
//!
//! Every use of the clock is followed up to the operation that absorbs it. A remainder adds to the period, and a
//! comparison with something bounded raises the threshold. Past the threshold, an absorbed value is the same one period
//! later, so it can be treated as free of the clock. A use that nothing absorbs needs the whole clock.

mod arithmetic;
mod memo;
mod usage;

use arithmetic::{is_arithmetic, join};
use memo::{Fact, Key, Memo};
use rustc_hash::FxHashMap;
pub use usage::{ClockUse, Used};

use super::bounds::{Bounds, FAR, Line, Range, lcm};
use crate::diagnostic::Span;
use crate::eval::{Instance, apply};
use crate::ir::{Clock, Expr, FoldKind, Kind, Local, Op, Place, Program, Stmt, Type, VariableForm, each_stmt};
use crate::value::Value;

/// Whether a condition's being true can only help a route, only harm it, or either.
#[derive(Clone, Copy, PartialEq)]
enum Sense {
    Helps,
    Harms,
    Either,
}

impl Sense {
    fn flipped(self) -> Sense {
        match self {
            Sense::Helps => Sense::Harms,
            Sense::Harms => Sense::Helps,
            Sense::Either => Sense::Either,
        }
    }
}

/// Bounds are worked out only for the locals that some use of the clock needs.
#[derive(Clone)]
enum Binding<'p> {
    ValueOf(&'p Expr),
    MemberOf(&'p Expr),
    Known(Bounds),
}

struct Analysis<'p> {
    instance: &'p Instance<'p>,
    clock: Clock,
    found: ClockUse,
    locals: FxHashMap<Local, Binding<'p>>,
    /// The locals that some statement assigns.
    mutable: Vec<Local>,
    /// The variables that may be outside their domain at this point.
    unsettled: u64,
    /// The expression last scanned, whose own bounds nobody needs.
    scanned: *const Expr,
    facts: Vec<Fact>,
}

/// What may read a clock, besides the step and what the spec says of every question.
#[derive(Clone, Copy)]
pub struct Readers<'p> {
    pub goal: Option<&'p Expr>,
    pub subject: Option<&'p Expr>,
    pub prunes_when: bool,
}

/// The use of `clock` in a step, in the goal, in the hints and in the subject.
pub fn clock_use<'p>(instance: &Instance<'p>, clock: Clock, readers: Readers) -> Used<'p> {
    let Program { rules, hints, clock_uses, .. } = instance.program;
    let memo = clock_uses.peek::<Memo>();
    let goals = readers.goal.into_iter().chain(&rules.arrive_when).map(|goal| (goal, Sense::Helps));
    let cuts = hints.prune_when.iter().filter(|_| readers.prunes_when).map(|cut| (cut, Sense::Harms));
    let values = readers.subject.into_iter().chain(&hints.estimate).map(|value| (value, Sense::Either));
    let others = goals.chain(cuts).chain(values);
    let step_needs = memo.map_or_else(|| rules.needs(), |memo| memo.step_needs(rules));
    let is_read_by_moves = step_needs.any_of(clock.needs());
    if !is_read_by_moves && !others.clone().any(|(expr, _)| expr.needs.any_of(clock.needs())) {
        return Used::NOT;
    }
    let key = Key::new(clock, readers);
    if let Some(used) = memo.and_then(|memo| memo.recall(key, instance)) {
        return Used::Known(used);
    }
    let mut analysis = Analysis {
        instance,
        clock,
        found: ClockUse::UNUSED,
        locals: FxHashMap::default(),
        mutable: vec![],
        unsettled: 0,
        scanned: std::ptr::null(),
        facts: vec![],
    };
    if is_read_by_moves {
        analysis.unsettled =
            rules.moves.iter().fold(0, |all, step| all | assigned_twice(&[&step.body, rules.arrival_after(step)]));
        for step in &rules.moves {
            for (local, over) in &step.parameters {
                analysis.bind_member(*local, over);
            }
            analysis.body(&step.body);
        }
        analysis.body(&rules.arrival);
        rules.opponent.iter().for_each(|opponent| analysis.body(&opponent.arrival));
        analysis.unsettled = 0;
    }
    others.for_each(|(expr, sense)| analysis.scan(expr, sense));
    if let Some(memo) = memo {
        memo.remember(key, analysis.facts, &analysis.found);
    }
    Used::Found(Box::new(analysis.found))
}

/// A variable that is assigned once in a step is either in its domain or about to be an error.
fn assigned_twice(blocks: &[&[Stmt]]) -> u64 {
    let (mut once, mut twice) = (0u64, 0u64);
    let mut note = |stmt: &Stmt| {
        if let Stmt::Assign(Place::Var(index), ..) = stmt {
            twice |= once & 1 << index;
            once |= 1 << index;
        }
    };
    for block in blocks {
        each_stmt(block, &mut |stmt| match stmt {
            Stmt::For(_, _, body) | Stmt::While(_, body) => each_stmt(body, &mut note),
            _ => note(stmt),
        });
    }
    twice
}

impl<'p> Analysis<'p> {
    fn body(&mut self, block: &'p [Stmt]) {
        each_stmt(block, &mut |stmt| {
            self.mutable.extend(if let Stmt::Assign(Place::Local(local), ..) = stmt { Some(*local) } else { None })
        });
        each_stmt(block, &mut |stmt| match stmt {
            Stmt::Let(local, value) if !self.mutable.contains(local) => self.bind(*local, value),
            Stmt::For(local, over, _) | Stmt::Draw(local, over) => self.bind_member(*local, over),
            Stmt::Require(condition, _) => self.scan(condition, Sense::Helps),
            _ => self.scan(stmt.expr(), Sense::Either),
        });
    }

    fn bind(&mut self, local: Local, value: &'p Expr) {
        let slot = if self.reads_clock(value) {
            Binding::Known(self.bounds(value, Sense::Either))
        } else {
            Binding::ValueOf(value)
        };
        self.locals.insert(local, slot);
    }

    fn bind_member(&mut self, local: Local, over: &'p Expr) {
        self.scan(over, Sense::Either);
        self.locals.insert(local, Binding::MemberOf(over));
    }

    fn reads_clock(&self, expr: &Expr) -> bool {
        expr.needs.any_of(self.clock.needs())
            || expr
                .free
                .iter()
                .any(|local| matches!(self.locals.get(local), Some(Binding::Known(bounds)) if bounds.grows()))
    }

    /// Follows the uses of the clock in an expression whose value must not grow with it.
    fn scan(&mut self, expr: &'p Expr, sense: Sense) {
        if self.reads_clock(expr) {
            self.scanned = expr;
            self.free(expr, sense);
        }
    }

    fn free(&mut self, expr: &'p Expr, sense: Sense) -> Bounds {
        let bounds = self.bounds(expr, sense);
        self.settle(bounds, expr.span)
    }

    fn settle(&mut self, bounds: Bounds, span: Span) -> Bounds {
        if !bounds.grows() {
            return bounds;
        }
        self.found.unfolded.get_or_insert(span);
        Bounds::Unknown
    }

    fn repeat_after(&mut self, ticks: i128, span: Span) {
        self.found.period = lcm(self.found.period, ticks);
        if ticks > 1 {
            self.found.periodic_at.get_or_insert(span);
        }
    }

    /// Notes that a line is only ever compared with values within `bounds`.
    fn pass(&mut self, line: Line, bounds: Range, span: Span) {
        if line.slope.0 <= 0 && line.slope.1 >= 0 {
            self.repeat_after(line.ticks, span);
        }
        if line.leaves(bounds) > self.found.threshold {
            (self.found.threshold, self.found.threshold_at) = (line.leaves(bounds), Some(span));
        }
    }

    fn bounds(&mut self, expr: &'p Expr, sense: Sense) -> Bounds {
        if expr.is_fixed() {
            // What cannot be evaluated fails wherever it is used, so any value serves. With no input, that is most things.
            let value = self.fixed(expr);
            self.found.is_guess |= value.is_none();
            return value
                .or((expr.ty == Type::Int).then_some(Value::Int(2)))
                .map_or(Bounds::Unknown, |value| Bounds::among([value].into_iter()));
        }
        match &expr.kind {
            Kind::Clock(clock) if *clock == self.clock => Bounds::Line(Line::CLOCK),
            Kind::Clock(_) => Bounds::Within(Range(0, FAR)),
            Kind::Pos => self.shape().map_or(Bounds::Unknown, Bounds::of_grid),
            Kind::Var(index) => match &self.instance.program.rules.variables[*index] {
                variable if matches!(variable.form, VariableForm::Single) => self.domain(*index),
                _ => Bounds::Unknown,
            },
            Kind::Local(local) => {
                let bounds = match self.locals.get(local).cloned() {
                    Some(Binding::Known(bounds)) => return bounds,
                    Some(Binding::ValueOf(value)) => self.bounds(value, Sense::Either),
                    Some(Binding::MemberOf(over)) => self.members(over),
                    None => Bounds::Unknown,
                };
                self.locals.insert(*local, Binding::Known(bounds.clone()));
                bounds
            }
            Kind::Let(local, parts) => {
                self.bind(*local, &parts[0]);
                self.bounds(&parts[1], sense)
            }
            Kind::If(parts) => {
                let is = |branch: usize, truth: bool| parts[branch].literal() == Some(&Value::Bool(truth));
                self.scan(
                    &parts[0],
                    if is(1, true) || is(2, false) {
                        sense
                    } else if is(1, false) || is(2, true) {
                        sense.flipped()
                    } else {
                        Sense::Either
                    },
                );
                self.either(&parts[1], &parts[2], sense, expr)
            }
            Kind::Else(parts) => self.either(&parts[0], &parts[1], sense, expr),
            Kind::Fold(fold) => {
                self.bind_member(fold.local, &fold.over);
                fold.filter.iter().for_each(|filter| self.scan(filter, Sense::Either));
                match fold.kind {
                    FoldKind::Min | FoldKind::Max => return self.free(&fold.body, Sense::Either),
                    FoldKind::Any | FoldKind::All => self.scan(&fold.body, sense),
                    _ => self.scan(&fold.body, Sense::Either),
                }
                Bounds::Unknown
            }
            Kind::Block(block) => {
                self.body(block);
                Bounds::Unknown
            }
            Kind::Op(op, operands) => self.operation(*op, operands, sense, expr),
            Kind::Lit(_) | Kind::Const(_) | Kind::Ask(..) => Bounds::Unknown,
        }
    }

    fn domain(&mut self, index: usize) -> Bounds {
        match &self.instance.program.rules.variables[index].domain {
            Some(domain) if self.unsettled >> index & 1 == 0 => self.members(domain),
            _ => Bounds::Unknown,
        }
    }

    fn members(&mut self, over: &'p Expr) -> Bounds {
        match &over.kind {
            _ if over.is_fixed() => self.free(over, Sense::Either).members(),
            Kind::Op(Op::Range, ends) => Bounds::Within(Range(
                self.free(&ends[0], Sense::Either).range().0,
                self.free(&ends[1], Sense::Either).range().1,
            )),
            Kind::Op(Op::Difference | Op::Intersect, parts) => self.members(&parts[0]),
            Kind::Var(index) if matches!(self.instance.program.rules.variables[*index].form, VariableForm::Subset) => {
                self.domain(*index)
            }
            _ => self.free(over, Sense::Either).members(),
        }
    }

    fn either(&mut self, first: &'p Expr, second: &'p Expr, sense: Sense, whole: &Expr) -> Bounds {
        if whole.ty == Type::Bool {
            [first, second].into_iter().for_each(|branch| self.scan(branch, sense));
            return Bounds::Unknown;
        }
        let (first, second) = (self.bounds(first, Sense::Either), self.bounds(second, Sense::Either));
        join(first, second, whole.ty == Type::Cell)
    }

    fn operation(&mut self, op: Op, operands: &'p [Expr], sense: Sense, whole: &'p Expr) -> Bounds {
        let span = whole.span;
        match (op, operands) {
            (Op::Not, [condition]) => self.scan(condition, sense.flipped()),
            (Op::In | Op::Index, _) => return self.look_up(op, operands, whole),
            (Op::Shift | Op::Drift, [set, offset, area, ..]) => {
                [set, area].into_iter().for_each(|part| self.scan(part, Sense::Either));
                let offset =
                    if self.reads_clock(offset) { self.bounds(offset, Sense::Either) } else { Bounds::Unknown };
                let sides = match self.shape() {
                    Some(shape) if self.instance.program.is_the_grid(area) => (shape.size() > 0).then(|| shape.sides()),
                    Some(shape) if area.is_fixed() => {
                        self.fixed(area).and_then(|area| Some(area.set()?.on_grid(shape).bounds()?.sides))
                    }
                    _ => None,
                };
                let is_on_grid = self.is_on_grid(set);
                let reach = if is_on_grid { None } else { Some(self.members(set)) };
                for axis in 0..3 {
                    let side = sides.map_or(FAR, |sides| sides[axis].into());
                    match offset.axis(axis) {
                        Bounds::Line(line) if op == Op::Drift || self.instance.program.wraps() => {
                            self.repeat_after(line.ticks * side, span)
                        }
                        Bounds::Line(line) => self.pass(
                            line,
                            Range(0, side).plus(
                                reach.as_ref().map_or(Range(0, side), |reach| reach.axis(axis).range()).negated(),
                            ),
                            span,
                        ),
                        _ => {}
                    }
                }
            }
            // Nothing is learnt from the bounds of its sides, which might keep the result from serving the next case.
            (Op::Eq | Op::Ne, _) if !self.reads_clock(whole) => {}
            _ if is_arithmetic(op) => {
                let parts: Vec<Bounds> = operands.iter().map(|operand| self.bounds(operand, Sense::Either)).collect();
                let is_cell = operands.iter().any(|operand| operand.ty == Type::Cell)
                    || parts.iter().any(|part| matches!(part, Bounds::Cell(_)));
                return self.listed(op, &parts).unwrap_or_else(|| {
                    if is_cell || op == Op::MakeCell {
                        self.on_cells(op, &parts, operands, span)
                    } else {
                        self.on_numbers(op, &parts, sense, span)
                    }
                });
            }
            _ if std::ptr::eq(self.scanned, whole) => {
                operands.iter().for_each(|operand| self.scan(operand, Sense::Either))
            }
            _ => {
                let parts: Vec<Bounds> = operands.iter().map(|operand| self.free(operand, Sense::Either)).collect();
                return match (self.listed(op, &parts), op, operands.first().map(|operand| &operand.kind)) {
                    (Some(bounds), ..) => bounds,
                    (_, Op::Digit, _) => Bounds::Within(Range(0, 9)),
                    (_, Op::Size, Some(Kind::Var(index))) => match self.domain(*index) {
                        Bounds::Among(members) if matches!(operands[0].ty, Type::Set(_)) => {
                            Bounds::Within(Range(0, members.len() as i128 + 1))
                        }
                        _ => Bounds::Within(Range(0, FAR)),
                    },
                    _ => Bounds::Unknown,
                };
            }
        }
        Bounds::Unknown
    }

    /// The results over every choice of operands, if those can be listed.
    fn listed(&self, op: Op, parts: &[Bounds]) -> Option<Bounds> {
        let lists: Vec<&[Value]> = parts
            .iter()
            .map(|part| if let Bounds::Among(values) = part { Some(&values[..]) } else { None })
            .collect::<Option<_>>()?;
        let count = lists
            .iter()
            .try_fold(1usize, |count, list| count.checked_mul(list.len()))
            .filter(|&count| count <= 4096 || lists.len() == 1)?;
        // These give a value for `none`, which the lists leave out.
        if matches!(op, Op::Eq | Op::Ne | Op::MakeList | Op::MakeSet | Op::MakeMap | Op::Update) {
            return None;
        }
        Some(Bounds::among((0..count).filter_map(|mut choice| {
            let mut values = Vec::new();
            for list in &lists {
                values.push(&list[choice % list.len()]);
                choice /= list.len();
            }
            apply(op, &values, self.instance).ok()
        })))
    }

    /// Past the edge of a collection, every key gives the same.
    fn look_up(&mut self, op: Op, operands: &'p [Expr], whole: &Expr) -> Bounds {
        let (span, is_needed) = (whole.span, op == Op::Index && !std::ptr::eq(self.scanned, whole));
        let (key, collection) = if op == Op::In { (&operands[0], &operands[1]) } else { (&operands[1], &operands[0]) };
        self.scan(collection, Sense::Either);
        let key = self.bounds(key, Sense::Either);
        if key.grows() {
            let keys = match (&collection.ty, op) {
                (Type::List(_), Op::Index) => match self.free(collection, Sense::Either) {
                    Bounds::Among(lists) => {
                        Bounds::Within(Range(0, lists.iter().map(Value::size).max().unwrap_or(0) as i128))
                    }
                    _ => Bounds::Unknown,
                },
                _ => self.members(collection),
            };
            let torus = operands.get(2).map(|_| self.shape().map_or([i32::MAX; 3], |shape| shape.sides()));
            match key.clone() {
                Bounds::Line(line) => self.pass(line, keys.range(), span),
                cell => (0..3).for_each(|axis| {
                    if let Bounds::Line(line) = cell.axis(axis) {
                        self.pass(line, keys.axis(axis).range(), span);
                        torus.iter().for_each(|sides| self.repeat_after(line.ticks * i128::from(sides[axis]), span));
                    }
                }),
            }
        }
        match &collection.kind {
            _ if !is_needed => Bounds::Unknown,
            Kind::Var(index)
                if matches!(self.instance.program.rules.variables[*index].form, VariableForm::Table(_)) =>
            {
                self.domain(*index)
            }
            _ => {
                let collection = self.free(collection, Sense::Either);
                self.listed(op, &[collection.clone(), key])
                    .filter(|_| operands.len() == 2)
                    .unwrap_or_else(|| collection.entries())
            }
        }
    }
}

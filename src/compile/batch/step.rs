//! Statements and whole steps to batch code. A move with few parameter values is compiled once for each.

use rustc_hash::FxHashMap;

use super::call::Call;
use super::code::{Binary, Code, Instruction, Pure};
use super::numbers::{Num, Numbers};
use super::run::Routine;
use super::symbol::Symbol;
use crate::compile::layout::{Form, Slot};
use crate::compile::{Layout, Probe, Reference, estimate_of};
use crate::eval::{Frame, Instance};
use crate::ir::{Clock, Expr, Local, Move, Op, Place, Program, Stmt, each_stmt};
use crate::value::Value;

const MOST_INSTRUCTIONS: usize = 1 << 15;

/// The state, part way through a step.
#[derive(Clone)]
pub struct Env {
    pub pos: [Num; 3],
    pub clocks: [Num; 3],
    pub variables: Vec<Symbol>,
    pub locals: FxHashMap<Local, Symbol>,
    takes: Num,
    /// The lanes in which `costs` has run, and the cost's items.
    has_cost: Num,
    costs: Vec<Num>,
}

pub struct Compiler<'a, 'p> {
    reference: &'a Reference<'p>,
    pub instance: &'a Instance<'p>,
    pub layout: &'a Layout,
    pub numbers: Numbers,
    pub env: Env,
    pub calls: Vec<Call<'p>>,
    /// The least and greatest value of each field, by its table.
    pub extents: FxHashMap<usize, (i64, i64)>,
    pub frame: Frame,
    /// Each single variable as it was unpacked, with its code.
    unpacked: Vec<(Symbol, Num)>,
    effort: usize,
}

impl<'a, 'p> Compiler<'a, 'p> {
    /// Begins a routine by unpacking the state. `pinned` is a variable, and the code that it has in every lane.
    pub fn new(reference: &'a Reference<'p>, pinned: Option<(usize, u64)>) -> Option<Self> {
        let (layout, instance, mut numbers) = (&reference.layout, &*reference.query.instance, Numbers::new());
        let field = |numbers: &mut Numbers, slot: Slot| {
            let word = Num::of(numbers.pure(Pure::Word(slot.word)), i64::MIN, i64::MAX);
            let lowered = numbers.raw(Binary::Shr, word, Num::constant(slot.shift.into()));
            let field = numbers.raw(Binary::And, lowered, Num::constant(slot.mask() as i64));
            if slot.bits < 64 { field.within(0, slot.mask() as i64) } else { field }
        };
        let pos = std::array::from_fn(|axis| {
            field(&mut numbers, layout.pos[axis]).within(0, (layout.shape.sides()[axis] - 1).into())
        });
        let clocks = Clock::ALL.map(|clock| {
            let keep = layout.keeps[clock as usize];
            let latest = reference.query.latest.filter(|_| clock == Clock::Time).unwrap_or(i64::MAX);
            match keep.period {
                _ if keep.is_carried => Num::of(numbers.pure(Pure::Spent(0)), 0, i64::MAX).within(0, latest),
                period => field(&mut numbers, layout.clocks[clock as usize])
                    .within(0, period.map_or(latest, |period| period.phases() - 1)),
            }
        });
        let mut unpacked = Vec::new();
        for (index, packing) in layout.variables.iter().enumerate() {
            let known = pinned.filter(|pinned| pinned.0 == index).map(|pinned| Num::constant(pinned.1 as i64));
            let chunks: Vec<Num> =
                packing.chunks.iter().map(|&slot| known.unwrap_or_else(|| field(&mut numbers, slot))).collect();
            unpacked.push(match packing.form {
                Form::Single => (numbers.decode(chunks[0], &packing.domain)?, chunks[0]),
                _ => (Symbol::Packed(index, chunks), Num::FALSE),
            });
        }
        let (variables, costs) = (
            unpacked.iter().map(|variable| variable.0.clone()).collect(),
            vec![Num::FALSE; instance.program.rules.cost_items.unwrap_or(1)],
        );
        let env =
            Env { pos, clocks, variables, locals: FxHashMap::default(), takes: Num::TRUE, has_cost: Num::FALSE, costs };
        Some(Compiler {
            reference,
            instance,
            layout,
            numbers,
            env,
            calls: vec![],
            extents: FxHashMap::default(),
            frame: Frame::new(instance.program),
            unpacked,
            effort: 0,
        })
    }

    pub fn finish(self) -> Routine<'p> {
        Routine::new(
            Code::finish(self.numbers.instructions, self.numbers.registers as usize),
            self.numbers.tables,
            self.calls,
        )
    }

    /// Whether it is still worth going on. Unrolled loops can multiply.
    pub fn is_small(&mut self) -> bool {
        self.effort += 1;
        self.numbers.instructions.len() < MOST_INSTRUCTIONS
            && self.effort < 8 * MOST_INSTRUCTIONS
            && (!self.effort.is_multiple_of(256) || self.instance.budget.check().is_ok())
    }

    pub fn output(&mut self, number: Num) {
        let register = self.numbers.register(number);
        self.numbers.instructions.push(Instruction::Output(register));
    }

    pub fn probe(&mut self, probe: Probe) -> Option<Num> {
        let Reference { query, model, .. } = self.reference;
        match probe {
            Probe::Goal if query.goal.is_none() => Some(Num::FALSE),
            Probe::Goal => {
                let in_time = query.exactly_at.map_or(Num::TRUE, |time| {
                    self.numbers.equal(self.env.clocks[Clock::Time as usize], Num::constant(time))
                });
                query.goal_conditions().try_fold(in_time, |all, condition| {
                    self.when(all, |this| this.condition(condition)).map(|holds| self.numbers.and(all, holds))
                })
            }
            Probe::PruneWhen => self.instance.program.hints.prune_when.iter().try_fold(Num::FALSE, |any, condition| {
                self.condition(condition).map(|holds| self.numbers.or(any, holds))
            }),
            Probe::Estimate => {
                estimate_of(query, model).map_or(Some(Num::FALSE), |estimate| self.expr(estimate)?.number())
            }
            Probe::Rank(rank) => self.expr(&model.ranks[rank].measure)?.number(),
            Probe::GoalKey => {
                let key = self.expr(query.question.goal_key.as_ref()?)?;
                let Some(axes) = key.axes() else { return key.number() };
                let (inside, index) = self.numbers.place_on(axes, self.layout.shape);
                self.numbers.bail_unless(inside);
                Some(index)
            }
        }
    }

    /// Compiles a move for every value of its parameters after the first `bound`.
    pub fn each_choice(&mut self, step: &'p Move, bound: usize) -> Option<()> {
        let (env, alive) = (self.env.clone(), self.numbers.alive);
        match step.parameters.get(bound) {
            Some((local, over)) => {
                for (member, is_there) in self.members(over)? {
                    self.env.locals.insert(*local, Symbol::Known(member));
                    self.when(is_there, |this| this.each_choice(step, bound + 1))?;
                }
            }
            None => self.step(step)?,
        }
        (self.env, self.numbers.alive) = (env, alive);
        Some(())
    }

    fn step(&mut self, step: &'p Move) -> Option<()> {
        let Reference { query, model, .. } = self.reference;
        self.env.locals.insert(Program::ORIGIN, Symbol::Cell(self.env.pos));
        self.block(&step.body)?;
        let Env { takes, has_cost, .. } = self.env;
        let costs: Vec<Num> = self
            .env
            .costs
            .clone()
            .into_iter()
            .zip([takes].into_iter().chain([Num::FALSE; 8]))
            .map(|(set, default)| self.numbers.select(has_cost, set, default))
            .collect();
        let advance = [takes, costs[0], Num::TRUE];
        self.env.clocks =
            std::array::from_fn(|clock| self.numbers.checked(Binary::Add, self.env.clocks[clock], advance[clock]));
        if let Some(latest) = query.latest {
            let time = &mut self.env.clocks[Clock::Time as usize];
            let in_time = self.numbers.at_most(*time, Num::constant(latest));
            (self.numbers.alive, *time) = (self.numbers.and(self.numbers.alive, in_time), time.within(0, latest));
        }
        self.block(&query.rules().arrival)?;
        if self.numbers.alive.known() == Some(0) {
            return Some(());
        }
        let measured = match model.measure {
            Some(Clock::Cost) => costs,
            measure => vec![measure.map_or(Num::FALSE, |clock| advance[clock as usize])],
        };
        // The machine takes only batches whose costs are so small that adding these cannot overflow.
        let totals = measured.into_iter().enumerate().map(|(item, cost)| {
            let (spent, cost) = (
                Num::of(self.numbers.pure(Pure::Spent(item)), i64::MIN, i64::MAX),
                self.numbers.confine(cost, -super::MOST_COST, super::MOST_COST),
            );
            let total = self.numbers.raw(Binary::Add, spent, cost);
            self.numbers.as_sum(total)
        });
        let costs = totals.collect();
        let words = self.pack()?.into_iter().map(|word| self.numbers.as_sum(word)).collect();
        let mask = self.numbers.register(self.numbers.alive);
        self.numbers.instructions.push(Instruction::Emit { mask, words, costs });
        Some(())
    }

    fn pack(&mut self) -> Option<Vec<Num>> {
        let (layout, numbers) = (self.layout, &mut self.numbers);
        let mut fields: Vec<(Slot, Num)> = layout.pos.into_iter().zip(self.env.pos).collect();
        for ((slot, keep), reading) in
            layout.clocks.into_iter().zip(layout.keeps).zip(self.env.clocks).filter(|((slot, _), _)| slot.bits > 0)
        {
            let Some(period) = keep.period.filter(|period| reading.high >= period.phases()) else {
                fields.push((slot, reading));
                continue;
            };
            let is_early = numbers.less(reading, Num::constant(period.phases()));
            let folded = if reading.high - period.phases() < period.length {
                numbers.raw(Binary::Sub, reading, Num::constant(period.length))
            } else {
                let since = numbers.checked(Binary::Sub, reading, Num::constant(period.start));
                let phase = numbers.divide(Binary::Mod, since, Num::constant(period.length));
                numbers.raw(Binary::Add, phase, Num::constant(period.start))
            };
            fields.push((slot, numbers.select(is_early, reading, folded)));
        }
        for ((packing, value), (unpacked, code)) in layout.variables.iter().zip(&self.env.variables).zip(&self.unpacked)
        {
            match packing.form {
                Form::Single if value == unpacked => fields.push((packing.chunks[0], *code)),
                Form::Single => {
                    let (fits, code) = numbers.encode(value, &packing.domain)?;
                    numbers.bail_unless(fits);
                    fields.push((packing.chunks[0], code));
                }
                _ => fields.extend(packing.chunks.iter().copied().zip(
                    value.spread(unpacked, layout).filter(|value| value.is_like(unpacked))?.parts().iter().copied(),
                )),
            }
        }
        let mut words = vec![Num::FALSE; layout.words];
        for (slot, code) in fields.into_iter().filter(|(slot, _)| slot.bits > 0) {
            let raised = numbers.raw(Binary::Shl, code, Num::constant(slot.shift.into()));
            words[slot.word] = numbers.raw(Binary::Add, words[slot.word], raised);
        }
        Some(words)
    }

    fn block(&mut self, block: &'p [Stmt]) -> Option<()> {
        block
            .iter()
            .try_for_each(|stmt| if self.numbers.alive.known() == Some(0) { Some(()) } else { self.statement(stmt) })
    }

    fn statement(&mut self, stmt: &'p Stmt) -> Option<()> {
        self.is_small().then_some(())?;
        match stmt {
            Stmt::Let(local, value) | Stmt::Assign(Place::Local(local), value, _) => {
                let value = self.expr(value)?;
                self.env.locals.insert(*local, value);
            }
            Stmt::Assign(Place::Var(index), value, _) => self.env.variables[*index] = self.expr(value)?,
            Stmt::Assign(Place::Pos, value, _) => {
                let (axes, shape) = (self.expr(value)?.axes()?, self.layout.shape);
                let axes = if self.instance.program.wraps() { self.numbers.wrapped(axes, shape) } else { axes };
                let (inside, _) = self.numbers.place_on(axes, shape);
                self.numbers.alive = self.numbers.and(self.numbers.alive, inside);
                self.env.pos = std::array::from_fn(|axis| axes[axis].within(0, (shape.sides()[axis] - 1).into()));
            }
            Stmt::If(condition, then, otherwise) => {
                let condition = self.condition(condition)?;
                self.branch(condition, |this| this.block(then), |this| this.block(otherwise))?;
            }
            Stmt::For(local, over, body) => {
                for (member, is_there) in self.members(over)? {
                    self.env.locals.insert(*local, Symbol::Known(member));
                    self.branch(is_there, |this| this.block(body), |_| Some(()))?;
                }
            }
            Stmt::While(condition, body) => self.repeat(condition, body)?,
            Stmt::Require(condition, _) => {
                let holds = self.condition(condition)?;
                self.numbers.alive = self.numbers.and(self.numbers.alive, holds);
            }
            Stmt::Takes(duration) => {
                let duration = self.expr(duration)?.number()?;
                self.env.takes = self.numbers.confine(duration, 0, i64::MAX);
            }
            Stmt::Costs(cost) => {
                let mut items = self.cost_items(cost)?;
                let is_negative = items.iter().rev().fold(Num::FALSE, |later, &item| {
                    let (is_below, is_zero) =
                        (self.numbers.less(item, Num::FALSE), self.numbers.equal(item, Num::FALSE));
                    let is_tied = self.numbers.and(is_zero, later);
                    self.numbers.or(is_below, is_tied)
                });
                self.numbers.bail(is_negative);
                items[0] = items[0].within(0, i64::MAX);
                (self.env.has_cost, self.env.costs) = (Num::TRUE, items);
            }
            Stmt::Visit(..) => {}
            Stmt::Return(_) => return None,
        }
        Some(())
    }

    fn cost_items(&mut self, cost: &'p Expr) -> Option<Vec<Num>> {
        match cost.op() {
            Some((Op::MakeList, items)) => items.iter().map(|item| self.expr(item)?.number()).collect(),
            _ => match self.expr(cost)? {
                Symbol::Known(Value::List(items)) => {
                    items.iter().map(|item| item.number().map(Num::constant)).collect()
                }
                single => Some(vec![single.number()?]),
            },
        }
        .filter(|items: &Vec<Num>| items.len() == self.env.costs.len())
    }

    /// Runs both arms, each on its own lanes, and then takes every value from the arm that the lane was in.
    fn branch(
        &mut self,
        condition: Num,
        then: impl FnOnce(&mut Self) -> Option<()>,
        otherwise: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        match condition.known() {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let (before, alive) = (self.env.clone(), self.numbers.alive);
        let entered = [self.numbers.and(alive, condition), self.numbers.and_not(alive, condition)];
        self.numbers.alive = entered[0];
        then(self)?;
        let (taken, taken_alive) =
            (std::mem::replace(&mut self.env, before), std::mem::replace(&mut self.numbers.alive, entered[1]));
        otherwise(self)?;
        self.numbers.alive = if [taken_alive, self.numbers.alive] == entered {
            alive
        } else {
            self.numbers.or(taken_alive, self.numbers.alive)
        };
        let (env, numbers) = (&mut self.env, &mut self.numbers);
        let own = env.pos.iter_mut().chain([&mut env.takes, &mut env.has_cost]).chain(&mut env.costs);
        own.zip(taken.pos.iter().chain([&taken.takes, &taken.has_cost]).chain(&taken.costs))
            .for_each(|(own, &other)| *own = numbers.select(condition, other, *own));
        env.locals.retain(|local, _| taken.locals.contains_key(local));
        for (own, other) in env
            .variables
            .iter_mut()
            .zip(&taken.variables)
            .chain(env.locals.iter_mut().map(|(local, own)| (own, &taken.locals[local])))
        {
            *own = numbers.choose(condition, other, own, self.layout)?;
        }
        Some(())
    }

    /// Whatever the body assigns goes round in registers of its own, until no lane is left in the loop.
    fn repeat(&mut self, condition: &'p Expr, body: &'p [Stmt]) -> Option<()> {
        let (mut places, mut sets_clocks) = (Vec::new(), false);
        each_stmt(body, &mut |stmt| match stmt {
            Stmt::Assign(Place::Local(local), ..) if !self.env.locals.contains_key(local) => {}
            Stmt::Assign(place, ..) if !places.contains(place) => places.push(*place),
            Stmt::Takes(_) | Stmt::Costs(_) => sets_clocks = true,
            _ => {}
        });
        (!sets_clocks).then_some(())?;
        let mut carried = Vec::new();
        for &place in &places {
            let like =
                if let Place::Var(index) = place { self.unpacked[index].0.clone() } else { Symbol::Known(Value::None) };
            let first = self.read(place).spread(&like, self.layout)?;
            let range = |part: usize| match (&first, place) {
                (_, Place::Pos) => (0, (self.layout.shape.sides()[part] - 1).into()),
                (Symbol::Cell(_), _) => (i32::MIN.into(), i32::MAX.into()),
                (Symbol::Scalar(crate::value::Scalar::Bool, _), _) => (0, 1),
                _ => (i64::MIN, i64::MAX),
            };
            let parts = first
                .parts()
                .iter()
                .enumerate()
                .map(|(part, &number)| self.numbers.carried(number, range(part)))
                .collect();
            carried.push(first.with_parts(parts));
        }
        let alive = self.numbers.carried(self.numbers.alive, (0, 1));
        let enter = |this: &mut Self| {
            places.iter().zip(&carried).for_each(|(&place, symbol)| this.write(place, symbol.clone()));
            this.numbers.alive = alive;
        };
        enter(self);
        let (outside, mark) = (self.env.clone(), self.numbers.instructions.len());
        self.numbers.instructions.push(Instruction::LoopStart);
        let goes_on = self.condition(condition)?;
        let running = self.numbers.and(alive, goes_on);
        let running = self.numbers.register(running);
        self.numbers.instructions.push(Instruction::LoopTest(running));
        self.branch(goes_on, |this| this.block(body), |_| Some(()))?;
        let mut updates = vec![(alive, self.numbers.alive)];
        for (&place, symbol) in places.iter().zip(&carried) {
            let next = self.read(place).spread(symbol, self.layout).filter(|next| next.is_like(symbol))?;
            updates.extend(symbol.parts().iter().copied().zip(next.parts().iter().copied()));
        }
        // Copied first, since one carried value may be the next value of another.
        let updates: Vec<_> = updates
            .into_iter()
            .filter_map(|(own, next)| {
                Some(Instruction::Carry(own.reg?, self.numbers.carried(next, (i64::MIN, i64::MAX)).reg?))
            })
            .collect();
        self.numbers.instructions.extend(updates.into_iter().chain([Instruction::LoopEnd]));
        self.numbers.forget_from(mark);
        self.env = outside;
        enter(self);
        Some(())
    }

    fn read(&self, place: Place) -> Symbol {
        match place {
            Place::Pos => Symbol::Cell(self.env.pos),
            Place::Var(index) => self.env.variables[index].clone(),
            Place::Local(local) => self.env.locals[&local].clone(),
        }
    }

    fn write(&mut self, place: Place, symbol: Symbol) {
        match place {
            Place::Pos => self.env.pos = symbol.axes().unwrap_or(self.env.pos),
            Place::Var(index) => self.env.variables[index] = symbol,
            Place::Local(local) => drop(self.env.locals.insert(local, symbol)),
        }
    }
}

impl Numbers {
    /// A copy in a register that may be written again.
    fn carried(&mut self, first: Num, (low, high): (i64, i64)) -> Num {
        if low == high {
            return Num::constant(low);
        }
        let (source, target) = (self.register(first), self.fresh());
        self.instructions.push(Instruction::Carry(target, source));
        Num::of(target, low, high)
    }
}

//! Expressions to batch code. Whatever has no instructions of its own becomes a call of the tree interpreter.

use super::call::{Call, Input};
use super::code::{Binary, Instruction};
use super::numbers::Num;
use super::step::Compiler;
use super::symbol::Symbol;
use crate::eval::{Eval, apply};
use crate::ir::{Clock, Expr, Fold, FoldKind, Kind, Needs, Op, Type};
use crate::value::{Scalar, Value};

/// A loop with more rounds than this is not unrolled.
pub const MOST_UNROLLED: usize = 128;

impl<'p> Compiler<'_, 'p> {
    /// `None` if the expression cannot be compiled at all.
    pub fn expr(&mut self, expr: &'p Expr) -> Option<Symbol> {
        match &expr.kind {
            Kind::Local(local) => return self.env.locals.get(local).cloned(),
            Kind::Pos => return Some(Symbol::Cell(self.env.pos).simplified()),
            Kind::Clock(clock) => return Some(Symbol::int(self.env.clocks[*clock as usize])),
            Kind::Var(index) => return Some(self.env.variables[*index].clone()),
            _ => {}
        }
        let inputs = self.inputs(expr)?;
        if inputs.iter().all(|(_, symbol)| matches!(symbol, Symbol::Known(_))) {
            let call = Call::new(expr, inputs.clone());
            call.load(&mut |_| 0, self.layout, &[], &mut self.frame);
            if let Ok(value) = Eval::new(self.instance, &mut self.frame).value(expr) {
                return Some(Symbol::Known(value));
            }
        }
        // A loop over what the cell alone decides is better done once for each cell.
        let is_tabled = !expr.needs.any_of(Needs::CLOCKS | Needs::VARIABLES)
            && matches!(&expr.kind, Kind::Fold(fold) if fold.over.is_fixed() && self.instance.fixed(&fold.over).is_ok_and(|over| over.size() > 16));
        let (mark, calls, alive) = (self.numbers.instructions.len(), self.calls.len(), self.numbers.alive);
        if !is_tabled && let Some(symbol) = self.native(expr) {
            return Some(symbol.simplified());
        }
        self.numbers.forget_from(mark);
        self.numbers.instructions.truncate(mark);
        self.calls.truncate(calls);
        self.numbers.alive = alive;
        self.call(expr, inputs)
    }

    pub fn condition(&mut self, expr: &'p Expr) -> Option<Num> {
        self.expr(expr)?.scalar().filter(|(kind, _)| *kind == Scalar::Bool).map(|(_, truth)| truth)
    }

    /// What an expression reads of the state and the locals.
    pub fn inputs(&self, expr: &Expr) -> Option<Vec<(Input, Symbol)>> {
        let mut inputs: Vec<_> = expr
            .free
            .iter()
            .map(|local| Some((Input::Local(*local), self.env.locals.get(local)?.clone())))
            .collect::<Option<_>>()?;
        if expr.needs.any_of(Needs::STATE) {
            inputs.extend(expr.needs.any_of(Needs::POS).then(|| (Input::Pos, Symbol::Cell(self.env.pos).simplified())));
            inputs.extend(
                Clock::ALL
                    .into_iter()
                    .filter(|clock| expr.needs.any_of(clock.needs()))
                    .map(|clock| (Input::Clock(clock), Symbol::int(self.env.clocks[clock as usize]))),
            );
            inputs.extend(
                self.env
                    .variables
                    .iter()
                    .enumerate()
                    .filter(|(index, _)| expr.needs.any_of(Needs::variable(*index)))
                    .map(|(index, value)| (Input::Variable(index), value.clone())),
            );
        }
        Some(inputs)
    }

    pub fn call(&mut self, expr: &'p Expr, inputs: Vec<(Input, Symbol)>) -> Option<Symbol> {
        let (result, mut outputs) = self.fresh_symbol(&expr.ty, &mut |numbers, _| numbers.fresh())?;
        let call = Call::new(expr, inputs);
        let inputs = call.varying().map(|number| self.numbers.register(number)).collect();
        let (mask, failed) = (self.numbers.register(self.numbers.alive), self.numbers.fresh());
        outputs.push(failed);
        self.numbers
            .instructions
            .extend([Instruction::Call { call: self.calls.len(), mask, inputs, outputs }, Instruction::Bail(failed)]);
        self.calls.push(call);
        Some(result)
    }

    /// A symbol of this type about which nothing else is known, and its registers.
    pub fn fresh_symbol(
        &mut self,
        ty: &Type,
        register: &mut dyn FnMut(&mut super::numbers::Numbers, usize) -> u32,
    ) -> Option<(Symbol, Vec<u32>)> {
        let registers: Vec<u32> =
            (0..if *ty == Type::Cell { 3 } else { 1 }).map(|part| register(&mut self.numbers, part)).collect();
        let first = |low, high| Num::of(registers[0], low, high);
        let symbol = match ty {
            Type::Any | Type::Printable => return None,
            Type::Int => Symbol::Scalar(Scalar::Int, first(i64::MIN, i64::MAX)),
            Type::Bool => Symbol::Scalar(Scalar::Bool, first(0, 1)),
            Type::Glyph => Symbol::Scalar(Scalar::Glyph, first(0, char::MAX as i64)),
            Type::Cell => {
                let axis = |axis: usize| Num::of(registers[axis], i32::MIN.into(), i32::MAX.into());
                Symbol::Cell([if self.instance.program.is_layered() { axis(0) } else { Num::FALSE }, axis(1), axis(2)])
            }
            _ => Symbol::Pooled(first(0, i64::MAX)),
        };
        Some((symbol, registers))
    }

    /// Compiles `build` for just the living lanes on which `condition` holds.
    pub fn when<T>(&mut self, condition: Num, build: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let alive = self.numbers.alive;
        self.numbers.alive = self.numbers.and(alive, condition);
        let built = build(self);
        self.numbers.alive = alive;
        built
    }

    fn native(&mut self, expr: &'p Expr) -> Option<Symbol> {
        self.is_small().then_some(())?;
        match &expr.kind {
            Kind::Let(local, parts) => {
                let value = self.expr(&parts[0])?;
                self.env.locals.insert(*local, value);
                let result = self.expr(&parts[1]);
                self.env.locals.remove(local);
                result
            }
            Kind::If(parts) => {
                let condition = self.condition(&parts[0])?;
                if let Some(truth) = condition.known() {
                    return self.expr(&parts[if truth == 1 { 1 } else { 2 }]);
                }
                let opposite = self.numbers.not(condition);
                let (then, otherwise) = (
                    self.when(condition, |this| this.expr(&parts[1]))?,
                    self.when(opposite, |this| this.expr(&parts[2]))?,
                );
                match (&then, &otherwise) {
                    (_, Symbol::Known(Value::Bool(false))) => {
                        Some(Symbol::truth(self.numbers.and(condition, then.number()?)))
                    }
                    (Symbol::Known(Value::Bool(true)), _) => {
                        Some(Symbol::truth(self.numbers.or(condition, otherwise.number()?)))
                    }
                    (_, Symbol::Known(Value::Bool(true))) => {
                        Some(Symbol::truth(self.numbers.or(opposite, then.number()?)))
                    }
                    _ => self.numbers.choose(condition, &then, &otherwise, self.layout),
                }
            }
            Kind::Fold(fold) => self.fold(fold),
            // A lane in which a look-up gives `none` bails, so a test for it is left to the tree interpreter.
            Kind::Op(Op::Eq | Op::Ne, parts) if parts.iter().any(|part| part.literal() == Some(&Value::None)) => None,
            Kind::Op(op, operands) => {
                let symbols = operands.iter().map(|operand| self.expr(operand)).collect::<Option<Vec<_>>>()?;
                let known: Option<Vec<&Value>> = symbols
                    .iter()
                    .map(|symbol| if let Symbol::Known(value) = symbol { Some(value) } else { None })
                    .collect();
                match known {
                    Some(values) => apply(*op, &values, self.instance).ok().map(Symbol::Known),
                    None => self.arithmetic(*op, &symbols).or_else(|| self.on_collection(*op, &symbols)),
                }
            }
            _ => None,
        }
    }

    fn fold(&mut self, fold: &'p Fold) -> Option<Symbol> {
        let mut total = match fold.kind {
            FoldKind::Any | FoldKind::Sum => Num::FALSE,
            FoldKind::All => Num::TRUE,
            _ => return None,
        };
        for (member, is_there) in self.members(&fold.over)? {
            self.env.locals.insert(fold.local, Symbol::Known(member));
            // `any` and `all` stop early, so a later member's error must not count. Bailing on it is merely slow.
            let counts = self
                .when(is_there, |this| fold.filter.as_ref().map_or(Some(Num::TRUE), |filter| this.condition(filter)))?;
            let counts = self.numbers.and(is_there, counts);
            if counts.known() == Some(0) {
                continue;
            }
            let value = self.when(counts, |this| this.expr(&fold.body))?.number()?;
            total = if fold.kind == FoldKind::All {
                let fails = self.numbers.and_not(counts, value);
                self.numbers.and_not(total, fails)
            } else if fold.kind == FoldKind::Any {
                let holds = self.numbers.and(counts, value);
                self.numbers.or(total, holds)
            } else {
                let term = self.numbers.select(counts, value, Num::FALSE);
                self.numbers.checked(Binary::Add, total, term)
            };
        }
        self.env.locals.remove(&fold.local);
        Some(if fold.kind == FoldKind::Sum { Symbol::int(total) } else { Symbol::truth(total) })
    }

    /// The few values that a loop over `over` may run through, in order, each with the lanes in which it does.
    pub fn members(&mut self, over: &'p Expr) -> Option<Vec<(Value, Num)>> {
        let inputs = self.inputs(over)?;
        if let (Kind::Var(_), [(_, Symbol::Packed(variable, chunks))], Type::Set(_)) =
            (&over.kind, &inputs[..], &over.ty)
        {
            let packing = &self.layout.variables[*variable];
            let members = (0..packing.items as i64)
                .map(|code| (packing.domain.member(code as u64), self.item(*variable, chunks, Num::constant(code))));
            return (packing.items <= MOST_UNROLLED).then(|| members.collect());
        }
        // Evaluate it for every value of its inputs, if they have few.
        let call = Call::new(over, inputs);
        let varying: Vec<Num> = call.varying().collect();
        let (corner, sides): (Vec<i64>, Vec<i64>) =
            varying.iter().map(|number| (number.low, number.high.saturating_sub(number.low).saturating_add(1))).unzip();
        let count = sides
            .iter()
            .try_fold(1i64, |count, &side| count.checked_mul(side))
            .filter(|&count| count <= 256 && call.is_plain())?;
        let mut collections = Vec::new();
        for mut choice in 0..count {
            let mut values = vec![0; varying.len()];
            for part in (0..varying.len()).rev() {
                (values[part], choice) = (corner[part] + choice % sides[part], choice / sides[part]);
            }
            call.load(&mut |part| values[part], self.layout, &[], &mut self.frame);
            collections.push(
                Eval::new(self.instance, &mut self.frame)
                    .collection(over)
                    .ok()
                    .filter(|all| all.size() <= MOST_UNROLLED),
            );
        }
        if let [only] = &collections[..] {
            return Some(only.as_ref()?.members().map(|member| (member, Num::TRUE)).collect());
        }
        let sets = || collections.iter().map(|all| all.as_ref().and_then(Value::set));
        let candidates = crate::value::Set::from_iter(sets().flatten().flat_map(|set| set.iter()));
        if !matches!(over.ty, Type::Set(_)) || candidates.len() > 32 || sets().any(|set| set.is_none()) {
            return None;
        }
        let (_, index) = self.numbers.place(&varying, &corner, &sides);
        Some(
            candidates
                .iter()
                .map(|member| {
                    (
                        member.clone(),
                        self.numbers.look_up(
                            sets().map(|set| set.is_some_and(|set| set.contains(&member)).into()).collect(),
                            index,
                        ),
                    )
                })
                .collect(),
        )
    }

    fn arithmetic(&mut self, op: Op, operands: &[Symbol]) -> Option<Symbol> {
        let numbers = &mut self.numbers;
        let checked = match op {
            Op::Add => Binary::Add,
            Op::Mul => Binary::Mul,
            _ => Binary::Sub,
        };
        let mut cell = |axis: &mut dyn FnMut(&mut super::numbers::Numbers, usize) -> Num| {
            Some(Symbol::Cell(std::array::from_fn(|index| {
                let number = axis(numbers, index);
                numbers.confine(number, i32::MIN.into(), i32::MAX.into())
            })))
        };
        let (first, last) = (operands.first()?, operands.last()?);
        match (op, first.axes(), last.axes(), first.number(), last.number()) {
            (Op::Add | Op::Sub, Some(a), Some(b), ..) => {
                return cell(&mut |numbers, axis| numbers.checked(checked, a[axis], b[axis]));
            }
            (Op::Mul, Some(a), _, _, Some(by)) | (Op::Mul, _, Some(a), Some(by), _) => {
                return cell(&mut |numbers, axis| numbers.checked(checked, a[axis], by));
            }
            (Op::Neg, Some(a), ..) => return cell(&mut |numbers, axis| numbers.checked(checked, Num::FALSE, a[axis])),
            (Op::TurnLeft | Op::TurnRight, Some(a), ..) => {
                let (turned, negated) = ([a[0], a[2], a[1]], if op == Op::TurnLeft { 1 } else { 2 });
                return cell(&mut |numbers, axis| {
                    if axis == negated { numbers.checked(checked, Num::FALSE, turned[axis]) } else { turned[axis] }
                });
            }
            (Op::MakeCell, ..) => {
                let axes = operands.iter().map(Symbol::number).collect::<Option<Vec<_>>>()?;
                return cell(&mut |_, axis| axes[axis]);
            }
            (Op::Axis(axis), Some(a), ..) => return Some(Symbol::int(a[axis])),
            (Op::Manhattan, Some(a), Some(b), ..) => {
                return Some(Symbol::int((0..3).fold(Num::FALSE, |sum, axis| {
                    let apart = numbers.checked(Binary::Sub, a[axis], b[axis]);
                    let size = numbers.abs(apart);
                    numbers.checked(Binary::Add, sum, size)
                })));
            }
            (Op::Eq | Op::Ne, ..) => {
                let same = numbers.same(first, last, self.layout)?;
                return Some(Symbol::truth(if op == Op::Eq { same } else { numbers.not(same) }));
            }
            _ => {}
        }
        let ((kind, a), (other_kind, b)) = (first.scalar()?, last.scalar()?);
        let are_ints = kind == Scalar::Int && other_kind == Scalar::Int;
        Some(match op {
            Op::Add | Op::Mul if are_ints => Symbol::int(numbers.checked(checked, a, b)),
            Op::Sub if kind == other_kind && kind != Scalar::Bool => Symbol::int(numbers.checked(checked, a, b)),
            Op::Neg if are_ints => Symbol::int(numbers.checked(checked, Num::FALSE, a)),
            Op::Abs if are_ints => Symbol::int(numbers.abs(a)),
            Op::Div | Op::Mod if are_ints => {
                Symbol::int(numbers.divide(if op == Op::Div { Binary::Div } else { Binary::Mod }, a, b))
            }
            Op::Min | Op::Max if kind == other_kind => {
                Symbol::Scalar(kind, numbers.extreme(if op == Op::Min { Binary::Min } else { Binary::Max }, a, b))
            }
            Op::Lt => Symbol::truth(numbers.less(a, b)),
            Op::Gt => Symbol::truth(numbers.less(b, a)),
            Op::Le => Symbol::truth(numbers.at_most(a, b)),
            Op::Ge => Symbol::truth(numbers.at_most(b, a)),
            Op::Not if kind == Scalar::Bool => Symbol::truth(numbers.not(a)),
            _ => return None,
        })
    }
}

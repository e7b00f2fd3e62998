//! Cells and offsets that are wrapped as soon as they are worked out, and so may pass a coordinate's 32 bits.

use super::Eval;
use crate::budget::Stop;
use crate::diagnostic::Code;
use crate::ir::{Expr, Kind, Op, Type};
use crate::value::{Area, Cell, Value};

type WideCell = [i128; 3];

impl Eval<'_> {
    /// The value of a cell or offset of which only the remainders by the sides of `area` matter.
    pub(super) fn wrapping(&mut self, expr: &Expr, area: Option<Area>) -> Result<Value, Stop> {
        let overflow = match self.value(expr) {
            Err(Stop::Error(error)) if error.is(Code::Overflow) => Stop::Error(error),
            value => return value,
        };
        let axes = self.wide(expr).ok_or(overflow)?;
        let sides = area.map_or([1; 3], |area| area.sides);
        let reduced = std::array::from_fn(|axis| axes[axis].rem_euclid(sides[axis].max(1).into()) as i32);
        Ok(Value::Cell(Cell::from_axes(reduced)))
    }

    /// A number is spread over all three axes. `None` if the expression fails even so.
    fn wide(&mut self, expr: &Expr) -> Option<WideCell> {
        match &expr.kind {
            Kind::Op(Op::Add, parts) if expr.ty == Type::Cell => self.combined(parts, i128::checked_add),
            Kind::Op(Op::Sub, parts) if expr.ty == Type::Cell => self.combined(parts, i128::checked_sub),
            Kind::Op(Op::Mul, parts) if expr.ty == Type::Cell => self.combined(parts, i128::checked_mul),
            Kind::Op(Op::Neg, parts) => Some(self.wide(&parts[0])?.map(i128::saturating_neg)),
            Kind::Op(Op::MakeCell, parts) => {
                Some([self.wide(&parts[0])?[0], self.wide(&parts[1])?[0], self.wide(&parts[2])?[0]])
            }
            Kind::If(parts) => {
                let branch = if self.truth(&parts[0]).ok()? { 1 } else { 2 };
                self.wide(&parts[branch])
            }
            Kind::Let(local, parts) => {
                self.frame.locals[*local] = self.value(&parts[0]).ok()?;
                self.wide(&parts[1])
            }
            _ => match self.value(expr).ok()? {
                Value::Cell(cell) => Some(cell.axes().map(i128::from)),
                Value::Int(number) => Some([number.into(); 3]),
                _ => None,
            },
        }
    }

    fn combined(&mut self, parts: &[Expr], combine: fn(i128, i128) -> Option<i128>) -> Option<WideCell> {
        let left = self.wide(&parts[0])?;
        let right = self.wide(&parts[1])?;
        Some([combine(left[0], right[0])?, combine(left[1], right[1])?, combine(left[2], right[2])?])
    }

    /// An operation whose operand number `wrapped` is wrapped round the torus, or in `drift` round its area.
    pub(super) fn operate_wrapping(
        &mut self,
        expr: &Expr,
        op: Op,
        operands: &[Expr],
        wrapped: usize,
    ) -> Result<Value, Stop> {
        let shape = self.instance.shape()?;
        let mut values = Vec::with_capacity(operands.len());
        for (index, operand) in operands.iter().enumerate() {
            values.push(if index == wrapped { Value::None } else { self.value(operand)? });
        }
        let area = match op {
            Op::Drift => values[2].set().and_then(|area| area.on_grid(shape).bounds()),
            _ => Some(shape.area()),
        };
        values[wrapped] = self.wrapping(&operands[wrapped], area)?;
        self.finish(expr, op, &values.iter().collect::<Vec<_>>())
    }
}

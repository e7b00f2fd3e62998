//! How arithmetic and comparisons act on a number that grows with the clock.

use super::{Analysis, Sense};
use crate::analysis::bounds::{Bounds, FAR, Line, Range, lcm};
use crate::diagnostic::Span;
use crate::ir::{Expr, Op, Type};
use crate::value::Value;

impl Analysis<'_> {
    pub(super) fn on_cells(&mut self, op: Op, parts: &[Bounds], operands: &[Expr], span: Span) -> Bounds {
        let along = |axis: usize| -> Vec<Bounds> {
            parts
                .iter()
                .zip(operands)
                .map(|(part, operand)| if operand.ty == Type::Int { part.clone() } else { part.axis(axis) })
                .collect()
        };
        match op {
            Op::MakeCell => Bounds::cell(|axis| parts[axis].clone()),
            Op::Axis(axis) => parts[0].axis(axis),
            Op::Add | Op::Sub | Op::Mul | Op::Neg => {
                Bounds::cell(|axis| self.on_numbers(op, &along(axis), Sense::Either, span))
            }
            Op::Manhattan => (0..3).fold(Bounds::Within(Range(0, 0)), |sum, axis| {
                let apart = self.on_numbers(Op::Sub, &along(axis), Sense::Either, span);
                let size = self.on_numbers(Op::Abs, &[apart], Sense::Either, span);
                self.on_numbers(Op::Add, &[sum, size], Sense::Either, span)
            }),
            Op::Min | Op::Max => join(self.settle(parts[0].clone(), span), self.settle(parts[1].clone(), span), true),
            _ => {
                (0..3).for_each(|axis| drop(self.on_numbers(Op::Eq, &along(axis), Sense::Either, span)));
                Bounds::Unknown
            }
        }
    }

    pub(super) fn on_numbers(&mut self, op: Op, parts: &[Bounds], sense: Sense, span: Span) -> Bounds {
        let (a, b) = (parts[0].line(), parts.last().map_or(Line::CLOCK, Bounds::line));
        let (a_grows, b_grows) = (parts[0].grows(), parts.len() > 1 && parts[1].grows());
        let line = match op {
            Op::Add => sum(a, b),
            Op::Sub => sum(a, b.times(Range(-1, -1))),
            Op::Neg => a.times(Range(-1, -1)),
            Op::Mul if !b_grows => a.times(b.range),
            Op::Mul if !a_grows => b.times(a.range),
            Op::Div if !a_grows && !b_grows => Line::flat(if a.range.0 >= 0 && b.range.0 >= 0 {
                Range(0, a.range.1)
            } else {
                a.range.hull(a.range.negated())
            }),
            Op::Div
                if let Some(by) = b.range.single().filter(|&by| !b_grows && by != 0 && a.ticks * by.abs() < FAR) =>
            {
                let (a, by) = (a.times(Range::exactly(by.signum())), by.abs());
                let floor = |end: i128| if end.abs() >= FAR { end } else { end.div_euclid(by) };
                Line {
                    ticks: a.ticks * by,
                    offset: a.offset.plus(Range(a.ticks * (1 - by), 0)),
                    range: Range(floor(a.range.0), floor(a.range.1)),
                    ..a
                }
            }
            Op::Mod if !b_grows => {
                if a_grows {
                    self.repeat_after((a.ticks * common_multiple(&parts[1])).min(FAR), span);
                }
                Line::flat(Range(0, if b.range.magnitude() >= FAR { FAR } else { (b.range.magnitude() - 1).max(0) }))
            }
            Op::Abs => Line {
                range: Range(0, a.range.magnitude()),
                ..self.extreme(Op::Max, a, a.times(Range(-1, -1)), a_grows, span)
            },
            Op::Min | Op::Max => self.extreme(op, a, b, a_grows || b_grows, span),
            Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Eq | Op::Ne if a_grows || b_grows => {
                self.compare(op, sum(a, b.times(Range(-1, -1))), sense, span);
                return Bounds::Unknown;
            }
            _ => {
                parts.iter().for_each(|part| drop(self.settle(part.clone(), span)));
                return Bounds::Unknown;
            }
        };
        if line.slope != Range(0, 0) {
            return Bounds::Line(line);
        }
        self.repeat_after(line.ticks, span);
        Bounds::Within(line.range)
    }

    /// `gap` is the left side less the right.
    fn compare(&mut self, op: Op, gap: Line, sense: Sense, span: Span) {
        let helps_while_low = match op {
            Op::Lt | Op::Le => sense,
            Op::Gt | Op::Ge => sense.flipped(),
            _ => Sense::Either,
        };
        let only_worsens =
            helps_while_low == Sense::Helps && gap.slope.0 >= 0 || helps_while_low == Sense::Harms && gap.slope.1 <= 0;
        if !only_worsens || !gap.is_steady || gap.ticks > 1 && gap.slope.0 <= 0 && gap.slope.1 >= 0 {
            return self.pass(gap, Range(0, 0), span);
        }
        self.found.deadline = self.found.deadline.max(gap.leaves(Range(0, 0)));
        self.found.deadline_at.get_or_insert(span);
    }

    /// Once two lines have parted, the lesser or the greater is always the same one.
    fn extreme(&mut self, op: Op, a: Line, b: Line, grows: bool, span: Span) -> Line {
        let pick = if op == Op::Min { i128::min } else { i128::max };
        let range = Range(pick(a.range.0, b.range.0), pick(a.range.1, b.range.1));
        if !grows {
            return Line::flat(range);
        }
        let gap = sum(a, b.times(Range(-1, -1)));
        self.pass(gap, Range(0, 0), span);
        let line = match (gap.slope.0 > 0, gap.slope.1 < 0) {
            (false, false) => hull(a, b),
            (a_is_greater, _) if a_is_greater == (op == Op::Max) => a,
            _ => b,
        };
        Line { range, ..line }
    }
}

pub fn is_arithmetic(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Add | Sub
            | Mul
            | Div
            | Mod
            | Neg
            | Abs
            | Min
            | Max
            | Eq
            | Ne
            | Lt
            | Le
            | Gt
            | Ge
            | MakeCell
            | Axis(_)
            | Manhattan
    )
}

fn sum(a: Line, b: Line) -> Line {
    let ticks = lcm(a.ticks, b.ticks);
    let (is_steady, a, b) = (
        a.is_steady && b.is_steady && (ticks == 1 || a.slope == Range(0, 0) || b.slope == Range(0, 0)),
        a.over(ticks),
        b.over(ticks),
    );
    let offset = if ticks >= FAR { Range::ANY } else { a.offset.plus(b.offset) };
    Line { ticks, slope: a.slope.plus(b.slope), offset, range: a.range.plus(b.range), is_steady }
}

fn hull(a: Line, b: Line) -> Line {
    let ticks = lcm(a.ticks, b.ticks);
    let (a, b) = (a.over(ticks), b.over(ticks));
    let offset = if ticks >= FAR { Range::ANY } else { a.offset.hull(b.offset) };
    Line { ticks, slope: a.slope.hull(b.slope), offset, range: a.range.hull(b.range), is_steady: ticks == 1 }
}

pub fn join(first: Bounds, second: Bounds, is_cell: bool) -> Bounds {
    match (&first, &second) {
        (Bounds::Among(a), Bounds::Among(b)) => Bounds::among(a.iter().chain(b.iter()).cloned()),
        _ if is_cell || matches!(first, Bounds::Cell(_)) || matches!(second, Bounds::Cell(_)) => {
            Bounds::cell(|axis| join(first.axis(axis), second.axis(axis), false))
        }
        _ if first.grows() || second.grows() => Bounds::Line(hull(first.line(), second.line())),
        _ => Bounds::Within(first.range().hull(second.range())),
    }
}

/// A multiple of every modulus that is possible. A modulus of 0 is an error whatever the time.
fn common_multiple(moduli: &Bounds) -> i128 {
    let Range(low, high) = moduli.range();
    match moduli {
        Bounds::Among(values) => values
            .iter()
            .filter_map(Value::number)
            .filter(|&modulus| modulus != 0)
            .fold(1, |all, modulus| lcm(all, i128::from(modulus).abs().min(FAR))),
        _ if high - low > 256 => FAR,
        _ => (low..=high).filter(|&modulus| modulus != 0).fold(1, |all, modulus| lcm(all, modulus.abs())),
    }
}

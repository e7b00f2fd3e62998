//! Operators: their types, and their rewriting into the core.

use super::{Checker, and, bind, cell_set, glyphs_of, int, not, op, or, unknown};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Kind, Op, Type};
use crate::syntax::ast::{self, BinaryOp, UnaryOp};
use crate::value::Value;

/// The type of `a + b`, if that joins two sequences.
fn joined(a: &Type, b: &Type) -> Option<Type> {
    match (a, b) {
        (Type::Text, Type::Text | Type::Glyph | Type::Any) | (Type::Glyph | Type::Any, Type::Text) => Some(Type::Text),
        (Type::List(_), _) | (_, Type::List(_)) => a.unify(b),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOp, operand: &ast::Expr, span: Span) -> Expr {
        let operand = self.expr(operand);
        match (operator, operand.ty.clone()) {
            (UnaryOp::Not, _) => not(self.coerce(operand, &Type::Bool), span),
            (UnaryOp::Negate, Type::Int) if let Some(&Value::Int(number @ 0..)) = operand.literal() => {
                int(-number, span)
            }
            (UnaryOp::Negate, ty @ (Type::Cell | Type::Real | Type::Any)) => op(Op::Neg, [operand], ty, span),
            (UnaryOp::Negate, _) => op(Op::Neg, [self.coerce(operand, &Type::Int)], Type::Int, span),
            (UnaryOp::The, Type::Set(member) | Type::List(member)) => op(Op::The, [operand], (*member).clone(), span),
            (UnaryOp::The, Type::Any) => op(Op::The, [operand], Type::Any, span),
            (UnaryOp::The, _) => op(Op::The, [self.coerce(operand, &cell_set())], Type::Cell, span),
        }
    }

    pub(super) fn binary(&mut self, operator: BinaryOp, at: Span, left: Expr, right: Expr, span: Span) -> Expr {
        let (left, right) = self.widened(left, right);
        match operator {
            BinaryOp::And => and(self.coerce(left, &Type::Bool), self.coerce(right, &Type::Bool), span),
            BinaryOp::Or => or(self.coerce(left, &Type::Bool), self.coerce(right, &Type::Bool), span),
            BinaryOp::Else => {
                let (left, right, ty) = self.either(left, right);
                Expr::new(Kind::Else(Box::new([left, right])), ty, span)
            }
            BinaryOp::In => self.membership(left, right, span),
            BinaryOp::NotIn => not(self.membership(left, right, span), span),
            BinaryOp::Eq | BinaryOp::Ne => self.equality(operator == BinaryOp::Eq, at, left, right, span),
            BinaryOp::Lt => self.comparison(Op::Lt, left, right, span),
            BinaryOp::Le => self.comparison(Op::Le, left, right, span),
            BinaryOp::Gt => self.comparison(Op::Gt, left, right, span),
            BinaryOp::Ge => self.comparison(Op::Ge, left, right, span),
            BinaryOp::Range => {
                let ty = if left.ty == Type::Glyph || right.ty == Type::Glyph && left.ty == Type::Any {
                    Type::Glyph
                } else {
                    Type::Int
                };
                op(Op::Range, [self.coerce(left, &ty), self.coerce(right, &ty)], Type::set(ty), span)
            }
            BinaryOp::Union => self.set_operation(Op::Union, at, left, right, span),
            BinaryOp::Intersect => self.set_operation(Op::Intersect, at, left, right, span),
            BinaryOp::SymmetricDifference => self.symmetric_difference(at, left, right, span),
            BinaryOp::Sub if matches!(left.ty, Type::Set(_)) => {
                self.set_operation(Op::Difference, at, left, right, span)
            }
            BinaryOp::Add if left.ty == cell_set() && matches!(right.ty, Type::Cell | Type::Any) => {
                op(Op::Shift, [left, right, self.cells(span)], cell_set(), span)
            }
            BinaryOp::Add if let Some(ty) = joined(&left.ty, &right.ty) => op(Op::Concat, [left, right], ty, span),
            BinaryOp::Add => self.arithmetic(Op::Add, at, left, right, span),
            BinaryOp::Sub => self.arithmetic(Op::Sub, at, left, right, span),
            BinaryOp::Mul => self.arithmetic(Op::Mul, at, left, right, span),
            BinaryOp::Div => self.arithmetic(Op::Div, at, left, right, span),
            BinaryOp::Mod => self.arithmetic(Op::Mod, at, left, right, span),
        }
    }

    fn arithmetic(&mut self, operator: Op, at: Span, left: Expr, right: Expr, span: Span) -> Expr {
        let ty = match (operator, &left.ty, &right.ty) {
            (_, Type::Int, Type::Int) | (Op::Sub, Type::Glyph, Type::Glyph) => Type::Int,
            (Op::Add | Op::Sub, Type::Cell, Type::Cell)
            | (Op::Mul, Type::Cell, Type::Int)
            | (Op::Mul, Type::Int, Type::Cell) => Type::Cell,
            (Op::Add | Op::Sub, Type::Glyph, Type::Int) | (Op::Add, Type::Int, Type::Glyph) => Type::Glyph,
            (Op::Add | Op::Sub | Op::Mul | Op::Div, Type::Real, Type::Real | Type::Any) => Type::Real,
            (Op::Add | Op::Sub | Op::Mul | Op::Div, Type::Any, Type::Real) => Type::Real,
            (_, Type::Cell, Type::Any) => Type::Cell,
            (_, Type::Any, _) | (_, _, Type::Any) => Type::Any,
            (_, Type::Set(_), Type::Set(_)) if operator == Op::Add => {
                return self.wrong_operator(at, &left, &right, "sets are joined with `|`:", Some("|"));
            }
            (Op::Add, Type::List(_), Type::List(_)) => return self.coerce(right, &left.ty),
            (Op::Add, Type::List(item), other) if item.unify(other).is_some() => {
                let listed = format!("[{}]", self.program.source.slice(right.span));
                let diagnostic = Diagnostic::error(Code::TypeMismatch, "`+` joins two lists, and this is one item")
                    .label(right.span, format!("this is {other}"));
                return self.fail(diagnostic.advise("put it in a list of its own:").example(right.span, listed));
            }
            (Op::Add, Type::Text, Type::List(_)) | (Op::Add, Type::List(_), Type::Text) => {
                return self.wrong_operator(at, &left, &right, "make a string of the list first, with `join(…)`", None);
            }
            (_, Type::Text, _) | (_, _, Type::Text) => {
                return self.wrong_operator(
                    at,
                    &left,
                    &right,
                    "put values into a string with braces: \"Case {case}: {least(t)}\"",
                    None,
                );
            }
            (Op::Add | Op::Sub, Type::Cell, _) => return Expr { ty: Type::Cell, ..self.coerce(right, &Type::Cell) },
            (_, Type::Cell, _) => {
                return self.wrong_operator(
                    at,
                    &left,
                    &right,
                    "cells add, subtract, and multiply by a number; otherwise work on `.row` and `.col`",
                    None,
                );
            }
            (_, Type::Int, _) => return self.coerce(right, &Type::Int),
            _ => return self.coerce(left, &Type::Int),
        };
        op(operator, [left, right], ty, span)
    }

    fn wrong_operator(&mut self, at: Span, left: &Expr, right: &Expr, help: &str, instead: Option<&str>) -> Expr {
        let message = format!("`{}` does not go between {} and {}", self.text(at), left.ty, right.ty);
        let diagnostic = Diagnostic::error(Code::TypeMismatch, message).label(at, "this operator").advise(help);
        self.fail(match instead {
            Some(operator) => diagnostic.fix(at, operator),
            None => diagnostic,
        })
    }

    fn set_operation(&mut self, operator: Op, at: Span, left: Expr, right: Expr, span: Span) -> Expr {
        if left.ty == Type::Bool || right.ty == Type::Bool {
            let word = if operator == Op::Union { "or" } else { "and" };
            return self.wrong_operator(
                at,
                &left,
                &right,
                &format!("`|` and `&` are for sets; conditions are joined with `{word}`:"),
                Some(word),
            );
        }
        if left.ty == Type::Int && right.ty == Type::Int {
            let help =
                "`|` and `&` are for sets, and a spec has no bitwise operators: the lowest bit of `n` is `n % 2`";
            return self.wrong_operator(at, &left, &right, help, None);
        }
        if operator == Op::Difference && right.ty == Type::Cell {
            let cell = self.text(right.span);
            let diagnostic = Diagnostic::error(Code::TypeMismatch, "a set minus a cell could mean two things")
                .label(right.span, "a single cell");
            return self.fail(
                diagnostic
                    .advise(format!("to shift the set, write `+ -({cell})`; to leave the cell out:"))
                    .example(right.span, format!("{{{cell}}}")),
            );
        }
        let wanted = match (&left.ty, &right.ty) {
            (Type::Cell, _) | (_, Type::Cell) => cell_set(),
            (Type::Set(member), _) if **member != Type::Any => left.ty.clone(),
            (_, Type::Set(_)) => right.ty.clone(),
            _ => Type::set(Type::Any),
        };
        op(operator, [self.coerce(left, &wanted), self.coerce(right, &wanted)], wanted, span)
    }

    /// `(a - b) | (b - a)`.
    fn symmetric_difference(&mut self, at: Span, left: Expr, right: Expr, span: Span) -> Expr {
        let help = match (&left.ty, &right.ty) {
            (Type::Int, _) | (_, Type::Int) => {
                "`^` is for sets; a power is `pow(a, b)`, and bits differ by `xor(a, b)`"
            }
            (Type::Bool, _) | (_, Type::Bool) => "`^` is for sets; two conditions differ if `a != b`",
            _ => "",
        };
        if !help.is_empty() {
            return self.wrong_operator(at, &left, &right, help, None);
        }
        let Expr { kind: Kind::Op(_, sets), ty, .. } = self.set_operation(Op::Union, at, left, right, span) else {
            return unknown(span);
        };
        let mut bound = Vec::new();
        let name = |set: Expr| {
            if matches!(set.kind, Kind::Lit(_) | Kind::Const(_) | Kind::Local(_) | Kind::Var(_)) {
                return set;
            }
            if set.is_fixed() {
                return self.define("", set);
            }
            let local = self.new_local();
            let reference = Expr::new(Kind::Local(local), set.ty.clone(), set.span);
            bound.push((local, set));
            reference
        };
        let sets: Vec<Expr> = sets.into_iter().map(name).collect();
        let only_in = |own: usize| op(Op::Difference, [sets[own].clone(), sets[1 - own].clone()], ty.clone(), span);
        let either = op(Op::Union, [only_in(0), only_in(1)], ty.clone(), span);
        bound.into_iter().rev().fold(either, |body, (local, set)| bind(local, set, body))
    }

    fn comparison(&mut self, operator: Op, left: Expr, right: Expr, span: Span) -> Expr {
        let left = self.ordered(left);
        let right = self.coerce(right, &left.ty);
        self.lint_comparison(op(operator, [left, right], Type::Bool, span))
    }

    fn equality(&mut self, equal: bool, at: Span, left: Expr, right: Expr, span: Span) -> Expr {
        let membership = if equal { "in" } else { "not in" };
        if left.ty == Type::Cell && right.ty == cell_set() {
            return self.wrong_operator(
                at,
                &left,
                &right,
                "a tile is a set of cells, so ask whether the cell is in it:",
                Some(membership),
            );
        }
        if let (Some((Op::Index, [_, cell, ..])), true) = (left.op(), right.ty == cell_set())
            && left.ty.unify(&right.ty).is_none()
        {
            let repaired = format!("{} {membership} {}", self.text(cell.span), self.text(right.span));
            let diagnostic = Diagnostic::error(Code::TypeMismatch, format!("{} is compared with a tile", left.ty))
                .label(right.span, "a set of cells");
            return self.fail(
                diagnostic.advise("a tile is a set of cells, so ask whether the cell is in it:").fix(span, repaired),
            );
        }
        if let Some(tile) = self.tile_named_by(&right).filter(|_| left.ty == Type::Cell) {
            let diagnostic = Diagnostic::error(Code::TypeMismatch, format!("a cell is compared with {}", right.ty))
                .label(right.span, "not a cell");
            return self.fail(
                diagnostic
                    .advise("ask whether the cell is in the tile:")
                    .fix(at.to(right.span), format!("{membership} {tile}")),
            );
        }
        let left = if left.ty == Type::Printable { self.coerce(left, &Type::Int) } else { left };
        let right = self.coerce(right, &left.ty);
        self.lint_comparison(op(if equal { Op::Eq } else { Op::Ne }, [left, right], Type::Bool, span))
    }

    pub(super) fn membership(&mut self, member: Expr, within: Expr, span: Span) -> Expr {
        if member.ty == Type::Text && within.ty == Type::Text {
            return op(Op::In, [member, within], Type::Bool, span);
        }
        let within = glyphs_of(within);
        let Some(ty) = within.ty.member() else {
            let set = self.coerce(within, &Type::set(member.ty.clone()));
            return if set.ty == Type::Any { unknown(span) } else { self.test_member(member, set, span) };
        };
        if let Some((Op::Index, [_, cell, ..])) =
            member.op().filter(|_| ty == Type::Cell && matches!(member.ty, Type::Glyph | Type::Int))
        {
            let diagnostic =
                Diagnostic::error(Code::TypeMismatch, format!("a tile holds cells, and this is {}", member.ty))
                    .label(member.span, "not a cell");
            return self.fail(diagnostic.advise("ask about the cell itself:").fix(member.span, self.text(cell.span)));
        }
        let member = self.coerce(member, &ty);
        // A list that is looked into again and again is put in order once.
        let is_written_out = matches!(within.kind, Kind::Op(Op::MakeList, _));
        let is_dictionary = matches!(within.ty, Type::List(_)) && within.is_fixed() && !is_written_out;
        let within = if is_dictionary && !member.is_fixed() { self.members_as_set(within) } else { within };
        self.test_member(member, within, span)
    }

    /// Rewrites membership of a set that changes into tests on its parts, so that no step has to build the set.
    fn test_member(&mut self, member: Expr, within: Expr, span: Span) -> Expr {
        let is_flat = !self.grid.wraps || member.ty != Type::Cell;
        let splits = !within.is_fixed()
            && match &within.kind {
                Kind::Op(Op::Union | Op::Intersect | Op::Difference, _) | Kind::Let(..) | Kind::If(_) => true,
                Kind::Op(Op::Range, _) => true,
                Kind::Op(Op::Shift, parts) => {
                    is_flat && parts[0].find(&|part| matches!(part.kind, Kind::Op(Op::MakeSet, _))).is_none()
                }
                _ => false,
            };
        if !splits {
            let ty = member.ty.clone();
            return op(Op::In, self.with_torus(vec![member, within], &ty, span), Type::Bool, span);
        }
        if !matches!(
            member.kind,
            Kind::Lit(_) | Kind::Const(_) | Kind::Local(_) | Kind::Pos | Kind::Clock(_) | Kind::Var(_)
        ) {
            let local = self.new_local();
            let reference = Expr::new(Kind::Local(local), member.ty.clone(), member.span);
            return bind(local, member, self.test_member(reference, within, span));
        }
        let mut test =
            |set: Expr| stacker::maybe_grow(256 << 10, 4 << 20, || self.test_member(member.clone(), set, span));
        match within.kind {
            Kind::Let(local, parts) => {
                let [value, set] = *parts;
                bind(local, value, test(set))
            }
            Kind::If(parts) => {
                let [condition, then, otherwise] = *parts;
                super::choose(condition, test(then), test(otherwise), Type::Bool, span)
            }
            Kind::Op(operator, parts) => {
                let mut parts = parts.into_iter();
                let mut next = || parts.next().unwrap_or_else(|| unknown(span));
                let (first, second) = (next(), next());
                match operator {
                    Op::Union => or(test(first), test(second), span),
                    Op::Intersect => and(test(first), test(second), span),
                    Op::Difference => and(test(first), not(test(second), span), span),
                    Op::Range => and(
                        op(Op::Ge, [member.clone(), first], Type::Bool, span),
                        op(Op::Le, [member, second], Type::Bool, span),
                        span,
                    ),
                    _ => {
                        let on_grid = test(next());
                        and(
                            on_grid,
                            self.test_member(op(Op::Sub, [member, second], Type::Cell, span), first, span),
                            span,
                        )
                    }
                }
            }
            _ => unknown(span),
        }
    }
}

//! Real numbers: where a whole number becomes one, and where one may not go.

use super::{Checker, bind, op};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Kind, Op, Type};
use crate::syntax::ast;

impl Checker<'_> {
    pub(super) fn as_real(&mut self, whole: Expr) -> Expr {
        let span = whole.span;
        let is_ratio = |expr: &Expr| expr.op().is_some_and(|(operator, _)| operator == Op::Div);
        let named =
            if let Kind::Const(id) = whole.kind { self.program.constants[id].definition.as_ref() } else { None };
        if is_ratio(&whole) || named.is_some_and(is_ratio) {
            let warning =
                Diagnostic::warning(Code::FlooredDivision, "this division of whole numbers drops its fraction")
                    .label(span, "a whole number")
                    .advise("divide or multiply the real number instead, as in `probability * 2 > 1`");
            self.warn(warning);
        }
        op(Op::Real, [whole], Type::Real, span)
    }

    /// If one of two numbers is real, both are made so.
    pub(super) fn widened(&mut self, left: Expr, right: Expr) -> (Expr, Expr) {
        match (&left.ty, &right.ty) {
            (Type::Int, Type::Real) => (self.as_real(left), right),
            (Type::Real, Type::Int) => (left, self.as_real(right)),
            _ => (left, right),
        }
    }

    /// Checks a value that is about to become text.
    pub(super) fn printed(&mut self, value: Expr) -> Expr {
        if !value.ty.holds_a_real() {
            return value;
        }
        let error = Diagnostic::error(Code::TypeMismatch, "a real number is printed through `decimal`")
            .label(value.span, format!("this is {}", value.ty));
        let rounded = format!("decimal({}, 6)", self.program.source.slice(value.span));
        self.fail(match value.ty {
            Type::Real => error.advise("say how many places to print:").example(value.span, rounded),
            _ => error.advise("round each one, as in `list(x in xs: decimal(x, 6))`"),
        })
    }

    /// Checks a value that a search is about to be given.
    pub(super) fn searched(&mut self, value: Expr) -> Expr {
        if !value.ty.holds_a_real() {
            return value;
        }
        let error = Diagnostic::error(Code::Misplaced, "a search cannot use a real number");
        self.fail(error.label(value.span, "a real number").advise("compare it outside the question"))
    }

    /// `decimal(x, places)`; `None` for any other call.
    pub(super) fn real_call(&mut self, name: &str, arguments: &[ast::Argument], span: Span) -> Option<Expr> {
        let ("decimal", [number, places]) = (name, arguments) else { return None };
        let (number, places) = (self.expr(&number.value), self.typed(&places.value, &Type::Int));
        if number.ty == Type::Int {
            let error = Diagnostic::error(Code::WrongArguments, "for a whole number this takes 3 arguments, not 2");
            return Some(
                self.fail(error.label(span, "2 arguments").advise("write it like `decimal(n, unit, places)`")),
            );
        }
        Some(op(Op::Decimal, [self.coerce(number, &Type::Real), places], Type::Text, span))
    }

    pub(super) fn real_magnitude(&mut self, real: Expr, span: Span) -> Expr {
        let local = self.new_local();
        let named = Expr::new(Kind::Local(local), Type::Real, real.span);
        let negated = op(Op::Neg, [named.clone()], Type::Real, span);
        bind(local, real, op(Op::Max, [named, negated], Type::Real, span))
    }
}

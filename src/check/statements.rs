//! Statements, and where each may stand.

use super::names::GlobalKind;
use super::{Checker, glyphs_of, op, unknown};
use crate::builtins;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Kind, Op, Place, Program, Stmt, Type};
use crate::syntax::ast;

pub enum Within<'t> {
    Move,
    OpponentsMove,
    /// An `on` or `after each move` block.
    Trigger,
    /// With the type of what it has returned so far.
    Function(&'t mut Type),
}

/// The length of a list that is written out, in every branch.
pub fn list_length(expr: &ast::Expr) -> Option<usize> {
    match &*expr.kind {
        ast::ExprKind::List(items) => Some(items.len()),
        ast::ExprKind::If(_, then, otherwise) => {
            let length = list_length(then);
            if list_length(otherwise) == length { length } else { None }
        }
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &[ast::Statement], within: &mut Within) -> Vec<Stmt> {
        let mark = self.scope.len();
        let mut checked: Vec<Stmt> = block
            .iter()
            .flat_map(|statement| self.nested(statement.span, |this| this.desugared(statement, within)))
            .flatten()
            .collect();
        self.leave_scope(mark, true);
        if !matches!(within, Within::Function(_)) {
            for stmt in &mut checked {
                stmt.each_expr_mut(&mut |expr| {
                    if expr.needs.any_of(crate::ir::Needs::ANSWER) {
                        *expr = self.without_questions(expr.clone(), "a rule");
                    }
                });
            }
        }
        checked
    }

    fn desugared(&mut self, statement: &ast::Statement, within: &mut Within) -> Vec<Stmt> {
        match &statement.kind {
            ast::Stmt::Chance(drawn) => self.chance(drawn, within, statement.span),
            _ => self.statement(statement, within).into_iter().collect(),
        }
    }

    fn statement(&mut self, statement: &ast::Statement, within: &mut Within) -> Option<Stmt> {
        let span = statement.span;
        Some(match (&statement.kind, &mut *within) {
            (ast::Stmt::Bind { name, value, mutable }, _) => {
                let value = self.expr(value);
                let (local, value) = self.bind_name(name, value, *mutable)?;
                Stmt::Let(local, value)
            }
            (ast::Stmt::Assign { target, index, op, value }, _) => {
                self.assignment(target, index.as_ref(), *op, value, within, span)?
            }
            (ast::Stmt::Member { item, set, add }, _) => {
                let item = self.expr(item);
                let (place, current) = self.place(set, within)?;
                let current = self.coerce(current, &Type::set(Type::Any));
                let item = self.coerce(item, &current.ty.member().unwrap_or(Type::Any));
                let (member, ty) = (item.ty.clone(), Type::set(item.ty.clone()));
                self.refine(set, &ty);
                Stmt::Assign(
                    place,
                    op(
                        if *add { Op::With } else { Op::Without },
                        self.with_torus(vec![current, item], &member, span),
                        ty,
                        span,
                    ),
                    span,
                )
            }
            (ast::Stmt::If { condition, then, otherwise }, _) => {
                Stmt::If(self.condition(condition), self.block(then, within), self.block(otherwise, within))
            }
            (ast::Stmt::While(condition, body), _) => Stmt::While(self.condition(condition), self.block(body, within)),
            (ast::Stmt::For(binder, body), _) => {
                let mark = self.scope.len();
                let ((local, over), body) = (self.binder(binder), self.block(body, within));
                self.leave_scope(mark, false);
                Stmt::For(local, over, body)
            }
            (ast::Stmt::Require(condition), Within::Move | Within::OpponentsMove | Within::Trigger) => {
                Stmt::Require(self.condition(condition), span)
            }
            (ast::Stmt::Takes(duration), Within::Move) => Stmt::Takes(self.typed(duration, &Type::Int)),
            (ast::Stmt::Costs(cost), Within::Move | Within::OpponentsMove) => Stmt::Costs(self.cost(cost)),
            (ast::Stmt::Says(words), Within::Move | Within::OpponentsMove) => {
                let words = self.expr(words);
                Stmt::Assign(Place::Local(Program::SAID), op(Op::Format, [words], Type::Text, span), span)
            }
            (ast::Stmt::Return(value), Within::Function(returned)) => {
                let value = self.expr(value);
                let (_, value, ty) = self.either(Expr { ty: (**returned).clone(), ..unknown(span) }, value);
                **returned = ty;
                Stmt::Return(value)
            }
            (kind, _) => {
                let (word, home, help) = match kind {
                    ast::Stmt::Return(_) => ("return", "a `fn`", "to refuse a move, write `require CONDITION`"),
                    ast::Stmt::Require(_) => {
                        ("require", "a move or an `on` block", "return the condition, and `require` it in the move")
                    }
                    ast::Stmt::Says(_) => {
                        ("says", "a move", "in the move, write `says if pos in TILE then \"a\" else \"b\"`")
                    }
                    ast::Stmt::Takes(_) if matches!(within, Within::OpponentsMove) => (
                        "takes",
                        "a move of the walker",
                        "the opponent's move takes no time; to charge the walker for it, write `costs`",
                    ),
                    ast::Stmt::Takes(_) => (
                        "takes",
                        "a move",
                        "the clock has advanced before `on` blocks run; in the move, write `takes if pos in TILE then 2 else 1`",
                    ),
                    _ => (
                        "costs",
                        "a move",
                        "the cost has been added before `on` blocks run; in the move, write `costs if pos in TILE then 2 else 1`",
                    ),
                };
                self.report(
                    Diagnostic::error(Code::Misplaced, format!("`{word}` belongs in {home}"))
                        .label(span, "not allowed here")
                        .advise(help),
                );
                return None;
            }
        })
    }

    fn cost(&mut self, cost: &ast::Expr) -> Expr {
        let Some(items) = self.program.rules.cost_items else { return self.typed(cost, &Type::Int) };
        if list_length(cost) == Some(items) {
            return self.typed(cost, &Type::list(Type::Int));
        }
        let diagnostic = Diagnostic::error(
            Code::TypeMismatch,
            format!("every cost in this spec must be a list of {items}, as the first is"),
        );
        self.fail(
            diagnostic.label(cost.span, "not such a list").advise("write each cost out as `[a, b]`, all of one length"),
        )
    }

    fn assignment(
        &mut self,
        target: &ast::Name,
        index: Option<&ast::Expr>,
        operator: Option<ast::BinaryOp>,
        value: &ast::Expr,
        within: &Within,
        span: Span,
    ) -> Option<Stmt> {
        let (index, value) = (index.map(|index| self.expr(index)), self.expr(value));
        let (place, whole) = self.place(target, within)?;
        let current = match &index {
            Some(index) => self.index(whole.clone(), index.clone(), target.span.to(index.span)),
            None => whole.clone(),
        };
        let wanted = current.ty.clone();
        let value = match operator {
            Some(operator) => self.binary(operator, span, current, value, span),
            None => value,
        };
        let mut value = self.coerce(value, &wanted);
        if let Some(index) = index {
            let (is_text, whole) = (whole.ty == Type::Text, glyphs_of(whole));
            let (key, ty) = (index.ty.clone(), whole.ty.clone());
            value = op(Op::Update, self.with_torus(vec![whole, index, value], &key, span), ty, span);
            if is_text {
                value = op(builtins::named("join").first()?.1, [value, unknown(span)], Type::Text, span);
            }
        }
        self.refine(target, &value.ty);
        Some(Stmt::Assign(place, value, span))
    }

    /// A `var` that began as `none` or `{}` takes its type from what it is given.
    fn refine(&mut self, name: &ast::Name, ty: &Type) {
        if let Some(binding) = self.scope.iter_mut().rev().find(|binding| binding.name.text == name.text) {
            binding.value.ty = binding.value.ty.unify(ty).unwrap_or_else(|| binding.value.ty.clone());
        }
    }

    /// What a name lets a statement change, and its present value.
    fn place(&mut self, name: &ast::Name, within: &Within) -> Option<(Place, Expr)> {
        let current = self.resolve(&name.text, name.span);
        let local = self.scope.iter().rev().find(|binding| binding.name.text == name.text);
        let global = self.globals.get(name.text.as_str()).map(|global| global.kind);
        let help = match (local, &current.kind, global) {
            (Some(binding), Kind::Local(local), _) if binding.is_mutable => {
                return Some((Place::Local(*local), current));
            }
            (Some(_), ..) => format!("copy it into a variable first: `var copy = {}`", name.text),
            (None, Kind::Pos | Kind::Var(_), _) if matches!(within, Within::Function(_)) => {
                "a function changes nothing; return the new value, and assign it in the move".to_string()
            }
            (None, Kind::Pos, _) => return Some((Place::Pos, current)),
            (None, Kind::Var(index), _) => return Some((Place::Var(*index), current)),
            (None, Kind::Clock(_), _) => "a move sets its duration with `takes` and its cost with `costs`".to_string(),
            (None, _, Some(GlobalKind::Tile(_))) => format!(
                "a tile never changes; keep what moves in a variable: `state things subset of cells = {}`",
                name.text
            ),
            (None, Kind::Lit(_), _) if current.ty == Type::Any && name.text != "none" => return None,
            _ => "what changes along a route is declared with `state`, as in `state fuel in 0..9 = 9`".to_string(),
        };
        self.report(
            Diagnostic::error(Code::NotAssignable, format!("`{}` cannot be changed here", name.text))
                .label(name.span, "assigned here")
                .advise(help),
        );
        None
    }
}

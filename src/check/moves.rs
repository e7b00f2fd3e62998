//! Moves, short and long.

use super::statements::Within;
use super::{Checker, cell_set, op, unknown};
use crate::diagnostic::Span;
use crate::ir::{Expr, Fold, FoldKind, Kind, Local, Move, Mover, Needs, Op, Place, Program, Stmt, Type, each_stmt};
use crate::limits;
use crate::syntax::ast;

impl Checker<'_> {
    pub(super) fn short_move(&mut self, offsets: &ast::Expr, span: Span) -> Move {
        if offsets.name() == Some("wait") && !self.is_declared("wait") {
            return bare_move("wait", Mover::Walker, span);
        }
        let offsets = self.expr(offsets);
        let offsets = self.without_questions(offsets, "a rule");
        let local = self.new_local();
        let offset = Expr::new(Kind::Local(local), Type::Cell, span);
        let (offsets, telling) = match &offsets.ty {
            Type::Map(_, value) if **value == Type::Cell => self.labelled(offsets, offset.clone(), span),
            Type::List(item) if **item == Type::Cell => (offsets, vec![]),
            _ => (self.coerce(offsets, &cell_set()), vec![]),
        };
        let pos = if offsets.ty == Type::Any { unknown(span) } else { self.pos(span) };
        let body = vec![Stmt::Assign(Place::Pos, op(Op::Add, [pos, offset], Type::Cell, span), span)];
        Move { parameters: vec![(local, offsets)], body, telling, ..bare_move("", Mover::Walker, span) }
    }

    /// The offsets of a map in the order of its keys, and what says the key of one.
    ///
    /// The move runs over offsets, as any short move does, so that labels cost a search nothing.
    fn labelled(&mut self, ways: Expr, offset: Expr, span: Span) -> (Expr, Vec<Stmt>) {
        let ways = if ways.is_fixed() { self.define("", ways) } else { ways };
        let label_type = ways.ty.member().unwrap_or(Type::Any);
        let mut each_way = |kind: FoldKind, ty: Type, parts: &dyn Fn(Expr, Expr) -> (Option<Expr>, Expr)| {
            let local = self.new_local();
            let label = Expr::new(Kind::Local(local), label_type.clone(), span);
            let (filter, body) = parts(label.clone(), op(Op::Index, [ways.clone(), label], Type::Cell, span));
            Expr::new(Kind::Fold(Box::new(Fold { kind, local, over: ways.clone(), filter, body })), ty, span)
        };
        let offsets = each_way(FoldKind::List, Type::list(Type::Cell), &|_, way| (None, way));
        let is_taken = |way| op(Op::Eq, [way, offset.clone()], Type::Bool, span);
        let label = each_way(FoldKind::Min, label_type.clone(), &|label, way| (Some(is_taken(way)), label));
        (offsets, vec![Stmt::Assign(Place::Local(Program::SAID), op(Op::Format, [label], Type::Text, span), span)])
    }

    pub(super) fn long_move(
        &mut self,
        mover: Mover,
        name: &ast::Name,
        declared: &[ast::Parameter],
        statements: &[ast::Statement],
        span: Span,
    ) -> Move {
        if declared.len() > limits::BRACKET_DEPTH {
            self.too_deep(span);
        }
        let (mut parameters, mut filters) = (Vec::new(), Vec::new());
        for parameter in declared {
            let (local, over) = self.binder(&parameter.binder);
            parameters.push((local, self.without_questions(over, "a rule")));
            filters.push(parameter.filter.as_ref().map(|filter| self.rule_condition(filter)));
        }
        let mut body = Vec::new();
        for (place, filter) in filters.into_iter().enumerate() {
            let Some(filter) = filter else { continue };
            // As a `require` it can say why a move is refused, but later parameters would be worked out before it.
            if parameters[place + 1..].iter().all(|(_, over)| over.is_fixed()) {
                let span = filter.span;
                body.push(Stmt::Require(filter, span));
            } else {
                parameters[place].1 = self.filtered(&parameters[place], filter);
            }
        }
        let mut within = if mover == Mover::Walker { Within::Move } else { Within::OpponentsMove };
        body.extend(self.block(statements, &mut within));
        self.leave_scope(0, true);
        let telling = telling(&body, &parameters);
        silence(&mut body);
        Move { parameters, body, telling, ..bare_move(&name.text, mover, Span { end: name.span.end, ..span }) }
    }

    /// The values of a parameter for which a condition on it holds.
    pub(super) fn filtered(&mut self, (parameter, over): &(Local, Expr), mut condition: Expr) -> Expr {
        let (local, member) = (self.new_local(), over.ty.member().unwrap_or(Type::Any));
        condition.replace(&|kind| matches!(kind, Kind::Local(read) if read == parameter), &Kind::Local(local));
        let body = Expr::new(Kind::Local(local), member.clone(), over.span);
        let (kind, ty) = match over.ty {
            Type::Set(_) | Type::Map(..) => (FoldKind::Set, Type::set(member)),
            _ => (FoldKind::List, Type::list(member)),
        };
        let fold = Fold { kind, local, over: over.clone(), filter: Some(condition), body };
        Expr::new(Kind::Fold(Box::new(fold)), ty, over.span)
    }
}

/// A move that changes nothing.
pub fn bare_move(name: &str, mover: Mover, span: Span) -> Move {
    Move { mover, name: name.to_string(), span, parameters: vec![], body: vec![], telling: vec![] }
}

fn is_says(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Assign(Place::Local(Program::SAID), ..))
}

/// The `says` alone, if they need nothing else of the body; and otherwise all of it.
fn telling(body: &[Stmt], parameters: &[(Local, Expr)]) -> Vec<Stmt> {
    let is_parameter = |local: &Local| parameters.iter().any(|(parameter, _)| parameter == local);
    let stands_alone =
        |stmt: &&Stmt| !stmt.expr().needs.any_of(Needs::STATE) && stmt.expr().free.iter().all(is_parameter);
    let alone: Vec<Stmt> = body.iter().filter(|stmt| is_says(stmt)).filter(stands_alone).cloned().collect();
    let mut count = 0;
    each_stmt(body, &mut |stmt| count += usize::from(is_says(stmt)));
    if count == alone.len() { alone } else { body.to_vec() }
}

/// Takes every `says` out.
fn silence(block: &mut Vec<Stmt>) {
    block.retain(|stmt| !is_says(stmt));
    for stmt in block {
        match stmt {
            Stmt::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(silence),
            Stmt::For(_, _, body) | Stmt::While(_, body) => silence(body),
            _ => {}
        }
    }
}

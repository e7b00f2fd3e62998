//! `chance x in S`, as a draw of a number and the odds of that number.

use super::statements::Within;
use super::{Checker, int, op};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Fold, FoldKind, Kind, Local, OddsPart, Op, Stmt, Type};
use crate::syntax::ast;

/// The keys and values of a map that is written out.
fn entries(map: &Expr) -> impl Iterator<Item = (&Expr, &Expr)> {
    let parts = map.op().filter(|(operator, _)| *operator == Op::MakeMap).map_or(&[][..], |(_, parts)| parts);
    parts.chunks_exact(2).map(|entry| (&entry[0], &entry[1]))
}

pub(super) fn may_repeat_a_key(map: &Expr) -> bool {
    let (count, mut literals) =
        (entries(map).count(), Vec::from_iter(entries(map).filter_map(|(key, _)| key.literal())));
    literals.sort();
    literals.dedup();
    count > 1 && literals.len() < count
}

impl Checker<'_> {
    pub(super) fn chance(&mut self, drawn: &ast::Parameter, within: &Within, span: Span) -> Vec<Stmt> {
        let (member, over) = self.binder(&drawn.binder);
        let filter = drawn.filter.as_ref().map(|filter| self.condition(filter));
        if matches!(within, Within::Function(_)) {
            let error = Diagnostic::error(Code::Misplaced, "`chance` belongs in a move or an `on` block");
            self.report(
                error.label(span, "not allowed here").advise("draw in the move, and pass the function the value"),
            );
            return vec![];
        }
        self.program.rules.chance.get_or_insert(span);
        let mut statements = Vec::new();
        self.lint_weights(&over);
        match (&over.ty, filter) {
            (_, filter) if may_repeat_a_key(&over) => self.draw_by_entry(member, over, filter, &mut statements),
            (Type::Map(..), filter) => self.draw_by_weight(member, over, filter, &mut statements),
            (_, Some(filter)) => {
                let kept = self.filtered(&(member, over), filter);
                self.draw_alike(member, kept, &mut statements);
            }
            (_, None) => self.draw_alike(member, over, &mut statements),
        }
        statements
    }

    fn lint_weights(&mut self, over: &Expr) {
        let is_ratio = |weight: &&Expr| weight.op().is_some_and(|(operator, _)| operator == Op::Div);
        if let Some(ratio) = entries(over).map(|(_, weight)| weight).find(is_ratio) {
            let warning = Diagnostic::warning(Code::FlooredDivision, "this weight drops its fraction")
                .label(ratio.span, "a whole number")
                .advise("weights need not add up to 1: a third and two thirds are the weights 1 and 2");
            self.warn(warning);
        }
        let is_like_it = |(_, ty): &&(Span, Type)| *ty == over.ty && entries(over).next().is_none();
        if let Some(&(map, _)) = self.maps_that_may_merge.iter().find(is_like_it) {
            let advice =
                Diagnostic::advice(Code::MergedWeights, "a key that a map has twice keeps only its last weight")
                    .label(over.span, "this is drawn from")
                    .label(map, "two of these keys may be equal")
                    .advise("write the map in the `chance` itself, where the weights of equal keys add up");
            self.warn(advice);
        }
    }

    /// Draws the place of an entry, so that the weights of equal keys add up.
    fn draw_by_entry(&mut self, member: Local, written: Expr, filter: Option<Expr>, statements: &mut Vec<Stmt>) {
        let (span, key_type) = (written.span, written.ty.member().unwrap_or(Type::Any));
        self.maps_that_may_merge.retain(|(map, _)| *map != span);
        let keys: Vec<Expr> = entries(&written).map(|(key, _)| key.clone()).collect();
        let keys = self.named(op(Op::MakeList, keys, Type::list(key_type.clone()), span), statements);
        let mut weights = Vec::new();
        for (place, (_, weight)) in (0..).zip(entries(&written)) {
            weights.extend([int(place, span), self.coerce(weight.clone(), &Type::Int)]);
        }
        let place = self.new_local();
        let key = op(Op::Index, [keys, Expr::new(Kind::Local(place), Type::Int, span)], key_type, span);
        let filter = filter.map(|filter| super::bind(member, key.clone(), filter));
        self.draw_by_weight(place, op(Op::MakeMap, weights, Type::map(Type::Int, Type::Int), span), filter, statements);
        statements.push(Stmt::Let(member, key));
    }

    fn draw_alike(&mut self, member: Local, over: Expr, statements: &mut Vec<Stmt>) {
        let count = self.draw(member, over, statements);
        statements.push(Stmt::Odds(OddsPart::Total, count));
    }

    fn draw_by_weight(&mut self, member: Local, weights: Expr, filter: Option<Expr>, statements: &mut Vec<Stmt>) {
        let (span, key_type) = (weights.span, weights.ty.member().unwrap_or(Type::Any));
        let weights = self.coerce(weights, &Type::map(Type::Any, Type::Int));
        let weights = self.named(weights, statements);
        let weight_of = |key: Local| {
            let key = Expr::new(Kind::Local(key), key_type.clone(), span);
            op(Op::Index, [weights.clone(), key], Type::Int, span)
        };
        let is_possible = op(Op::Ne, [weight_of(member), int(0, span)], Type::Bool, span);
        let is_kept = filter.into_iter().fold(is_possible, |is_possible, filter| super::and(filter, is_possible, span));
        let keys = self.filtered(&(member, weights.clone()), is_kept);
        let keys = self.named(keys, statements);
        let key = self.new_local();
        let sum = Fold { kind: FoldKind::Sum, local: key, over: keys.clone(), filter: None, body: weight_of(key) };
        self.draw(member, keys, statements);
        statements.push(Stmt::Odds(OddsPart::Weight, weight_of(member)));
        statements.push(Stmt::Odds(OddsPart::Total, Expr::new(Kind::Fold(Box::new(sum)), Type::Int, span)));
    }

    /// Gives `member` one of a collection's members. Returns how many those are.
    fn draw(&mut self, member: Local, over: Expr, statements: &mut Vec<Stmt>) -> Expr {
        let (span, member_type) = (over.span, over.ty.member().unwrap_or(Type::Any));
        let size = |all: &Expr| op(Op::Size, [all.clone()], Type::Int, span);
        let (list, count) = match over.op() {
            Some((Op::Range, _)) if member_type == Type::Int => {
                let range = self.named(over, statements);
                let count = size(&range);
                statements.push(Stmt::Draw(member, range));
                return count;
            }
            Some((Op::MakeList, items)) => (over.clone(), int(items.len() as i64, span)),
            _ => {
                let list = self.fold_members(FoldKind::List, over, span);
                let list = self.named(list, statements);
                (list.clone(), size(&list))
            }
        };
        let last = op(Op::Sub, [count.clone(), int(1, span)], Type::Int, span);
        let place = self.new_local();
        statements.push(Stmt::Draw(place, op(Op::Range, [int(0, span), last], Type::set(Type::Int), span)));
        let place = Expr::new(Kind::Local(place), Type::Int, span);
        statements.push(Stmt::Let(member, op(Op::Index, [list, place], member_type, span)));
        count
    }

    /// A constant or a local that holds the value, so that it is worked out once.
    fn named(&mut self, value: Expr, statements: &mut Vec<Stmt>) -> Expr {
        if value.is_fixed() {
            return self.define("", value);
        }
        let local = self.new_local();
        let name = Expr::new(Kind::Local(local), value.ty.clone(), value.span);
        statements.push(Stmt::Let(local, value));
        name
    }
}

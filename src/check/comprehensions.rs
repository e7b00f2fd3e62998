//! Comprehensions: `sum(x in S where C: E)` and the like.

use std::sync::Arc;

use super::{Bisect, Checker, and, cell_set, choose, int, op, truth, unknown};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Fold, FoldKind, Kind, Local, Op, Place, Stmt, Type};
use crate::limits;
use crate::syntax::ast;

/// A local, and what it runs over.
type Bound = (Local, Expr);

/// The same, with the condition that its members must meet.
type Level = (Bound, Option<Expr>);

impl Checker<'_> {
    /// Checks what a binder runs over, and brings its name into scope.
    pub(super) fn binder(&mut self, binder: &ast::Binder) -> Bound {
        let over = super::glyphs_of(self.expr(&binder.over));
        let over = if over.ty == Type::Cell { self.coerce(over, &cell_set()) } else { over };
        let member = over.ty.member().unwrap_or_else(|| {
            let diagnostic =
                Diagnostic::error(Code::TypeMismatch, format!("{} has no members to run through", over.ty))
                    .label(over.span, format!("this is {}", over.ty))
                    .advise("give a set or a list; a range of numbers is `1..n`");
            self.fail(diagnostic).ty
        });
        (self.bind_local(&binder.name, member, false), over)
    }

    /// `{x in S where C}`.
    pub(super) fn filtered_set(&mut self, binder: &ast::Binder, filter: &ast::Expr, span: Span) -> Expr {
        let mark = self.scope.len();
        let bound = self.binder(binder);
        let (filter, member) = (self.condition(filter), self.last_bound(span));
        self.leave_scope(mark, false);
        self.nested_folds(FoldKind::Set, vec![(bound, Some(filter))], member, span)
    }

    pub(super) fn comprehension(&mut self, fold: &ast::Fold, span: Span) -> Expr {
        if let Some(fault) = self.misshapen(fold, span) {
            return self.fail(fault);
        }
        let (name, mark) = (fold.name.text.as_str(), self.scope.len());
        let mut levels: Vec<Level> = fold.binders.iter().map(|binder| self.level(binder)).collect();
        let key = fold.key.as_ref().map(|key| self.expr(key));
        let Some((innermost, filter)) = levels.pop() else { return unknown(span) };
        let after_key = fold.filter.as_ref().map(|filter| self.condition(filter));
        let mut filter = filter.into_iter().chain(after_key).reduce(|first, second| and(first, second, span));
        let is_test = matches!(name, "any" | "all" | "count" | "first" | "bisect");
        let body = match &fold.body {
            Some(body) if is_test => self.condition(body),
            Some(body) => self.expr(body),
            None if name == "all" => filter.take().unwrap_or_else(|| truth(true, span)),
            None if is_test => truth(true, span),
            None => self.last_bound(span),
        };
        self.leave_scope(mark, false);
        if matches!(name, "first" | "bisect") {
            let condition = filter.into_iter().fold(body, |body, filter| and(filter, body, span));
            return match name {
                "first" => first(innermost, condition, span),
                _ => self.bisect(innermost, condition, span),
            };
        }
        levels.push((innermost, filter));
        if let Some(key) = key {
            return self.keyed(name == "group", levels, [key, body], span);
        }
        let (kind, body) = match name {
            "any" => (FoldKind::Any, body),
            "all" => (FoldKind::All, body),
            "min" => (FoldKind::Min, self.ordered(body)),
            "max" => (FoldKind::Max, self.ordered(body)),
            "list" => (FoldKind::List, body),
            "set" => (FoldKind::Set, body),
            "map" => (FoldKind::Map, body),
            "count" => (FoldKind::Sum, choose(body, int(1, span), int(0, span), Type::Int, span)),
            _ if matches!(body.ty, Type::Cell | Type::Real) => (FoldKind::Sum, body),
            _ => (FoldKind::Sum, self.coerce(body, &Type::Int)),
        };
        self.nested_folds(kind, levels, body, span)
    }

    fn level(&mut self, parameter: &ast::Parameter) -> Level {
        let bound = self.binder(&parameter.binder);
        (bound, parameter.filter.as_ref().map(|filter| self.condition(filter)))
    }

    /// Why this comprehension cannot have the parts that it has, if it cannot.
    fn misshapen(&self, fold: &ast::Fold, span: Span) -> Option<Diagnostic> {
        let name = fold.name.text.as_str();
        let wrong = |message: String, at: Span, help: &str| {
            Some(Diagnostic::error(Code::WrongArguments, message).label(at, "here").advise(help))
        };
        let too_many = |help| wrong(format!("this `{name}` runs over too many sets"), span, help);
        match (name, &fold.key, fold.binders.len()) {
            ("group", None, _) => {
                wrong("`group` needs a key".into(), span, "write it like `group(x in S by KEY: VALUE)`")
            }
            ("group" | "map", Some(_), ..=limits::BRACKET_DEPTH) => None,
            ("map", None, 2..) => {
                too_many("a map is keyed by the members of one set; or give a key: `map(a in S, b in T by KEY: VALUE)`")
            }
            ("first" | "bisect", _, 2..) => {
                too_many("give it one; `first(list(a in S, b in T where …: …))` takes several")
            }
            (_, _, count) if count > limits::BRACKET_DEPTH => too_many("give the inner part a name with `fn`"),
            (_, Some(key), _) => wrong(
                format!("`{name}` takes no `by`"),
                key.span,
                "only `group` and `map` have keys; the member with the least key is `first(x in S: KEY == min(…))`",
            ),
            _ => None,
        }
    }

    fn last_bound(&self, span: Span) -> Expr {
        self.scope.last().map_or(unknown(span), |binding| binding.value.clone())
    }

    /// Several binders become nested folds.
    fn nested_folds(&mut self, kind: FoldKind, mut levels: Vec<Level>, mut body: Expr, span: Span) -> Expr {
        // An inner `min` may be of nothing, so the extreme of several binders is taken over the list of all values.
        let is_flattened = matches!(kind, FoldKind::Min | FoldKind::Max) && levels.len() > 1;
        let (item, inner_kind) = (body.ty.clone(), if is_flattened { FoldKind::List } else { kind });
        let mut is_innermost = true;
        while let Some(((local, over), filter)) = levels.pop() {
            let ty = match inner_kind {
                FoldKind::List => Type::list(item.clone()),
                FoldKind::Set => Type::set(item.clone()),
                FoldKind::Map => Type::map(over.ty.member().unwrap_or(Type::Any), item.clone()),
                _ => item.clone(),
            };
            let fold = Fold { kind: inner_kind, local, over, filter, body };
            body = Expr::new(Kind::Fold(Box::new(fold)), ty.clone(), span);
            if !std::mem::take(&mut is_innermost) && matches!(inner_kind, FoldKind::List | FoldKind::Set) {
                body = op(Op::Flatten, [body], ty, span);
            }
        }
        if is_flattened { self.fold_members(kind, body, span) } else { body }
    }

    /// `min(xs)` and the like: a fold over a collection's own members.
    pub(super) fn fold_members(&mut self, kind: FoldKind, over: Expr, span: Span) -> Expr {
        let (local, ty) = (self.new_local(), over.ty.member().unwrap_or(Type::Any));
        let member = Expr::new(Kind::Local(local), ty, over.span);
        let member = if matches!(kind, FoldKind::Min | FoldKind::Max) { self.ordered(member) } else { member };
        self.nested_folds(kind, vec![((local, over), None)], member, span)
    }

    /// The items of a list or a string, or the keys of a map, as a set. Anything else stays as it is.
    pub(super) fn members_as_set(&mut self, collection: Expr) -> Expr {
        let (span, collection) = (collection.span, super::glyphs_of(collection));
        if matches!(collection.ty, Type::List(_) | Type::Map(..)) {
            self.fold_members(FoldKind::Set, collection, span)
        } else {
            collection
        }
    }

    /// `group`, or `map` with a `by`.
    fn keyed(&mut self, is_group: bool, levels: Vec<Level>, pair: [Expr; 2], span: Span) -> Expr {
        let [key, value] = [&pair[0], &pair[1]].map(|part| part.ty.clone());
        let record = Type::Record(Arc::new(vec![("key".into(), key.clone()), ("value".into(), value.clone())]));
        let pairs = self.nested_folds(FoldKind::List, levels, op(Op::MakeList, pair, record, span), span);
        match is_group {
            true => op(Op::Group, [pairs], Type::map(key, Type::Group(Arc::new(value))), span),
            false => op(Op::MapOf, [pairs], Type::map(key, value), span),
        }
    }

    /// A loop that halves a range. Any other collection is listed, and the range is that of its places.
    fn bisect(&mut self, (member, over): Bound, condition: Expr, span: Span) -> Expr {
        self.program.hints.bisect.get_or_insert(span);
        let ty = over.ty.member().unwrap_or(Type::Any);
        let read = |local, ty: &Type| Expr::new(Kind::Local(local), ty.clone(), span);
        let [low, high, middle, found, items] = [(); 5].map(|()| self.new_local());
        let mut block = vec![Stmt::Let(found, unknown(span))];
        let (place, tried) = match self.ends_of(&over) {
            Some([first, last]) => {
                block.extend([Stmt::Let(low, first), Stmt::Let(high, last)]);
                (ty.clone(), read(middle, &ty))
            }
            None => {
                let list = read(items, &Type::list(ty.clone()));
                let size = op(Op::Size, [list.clone()], Type::Int, span);
                block.push(Stmt::Let(items, self.fold_members(FoldKind::List, over, span)));
                block.push(Stmt::Let(low, int(0, span)));
                block.push(Stmt::Let(high, op(Op::Sub, [size, int(1, span)], Type::Int, span)));
                (Type::Int, op(Op::Index, [list, read(middle, &Type::Int)], ty.clone(), span))
            }
        };
        let at = |local| read(local, &place);
        let width = op(Op::Sub, [at(high), at(low)], Type::Int, span);
        let half = match self.bisect {
            Bisect::Halves => op(Op::Div, [width, int(2, span)], Type::Int, span),
            Bisect::Scans => int(0, span),
        };
        let set = |local, value| Stmt::Assign(Place::Local(local), value, span);
        let beside = |way| op(way, [at(middle), int(1, span)], place.clone(), span);
        let round = vec![
            Stmt::Let(middle, op(Op::Add, [at(low), half], place.clone(), span)),
            Stmt::Let(member, tried),
            Stmt::If(
                condition,
                vec![set(found, read(member, &ty)), set(high, beside(Op::Sub))],
                vec![set(low, beside(Op::Add))],
            ),
        ];
        block.push(Stmt::While(op(Op::Le, [at(low), at(high)], Type::Bool, span), round));
        block.push(Stmt::Return(read(found, &ty)));
        Expr::new(Kind::Block(block), ty, span)
    }

    /// The ends of a range that is written out, here or in a `let`.
    pub(super) fn ends_of(&self, range: &Expr) -> Option<[Expr; 2]> {
        match &range.kind {
            Kind::Op(Op::Range, ends) => ends.clone().try_into().ok(),
            Kind::Const(id) if !self.is_param(&self.program.constants[*id].name) => {
                self.ends_of(self.program.constants[*id].definition.as_ref()?)
            }
            _ => None,
        }
    }
}

/// A loop that stops at the first member for which the condition holds.
fn first((local, over): Bound, condition: Expr, span: Span) -> Expr {
    let ty = over.ty.member().unwrap_or(Type::Any);
    let found = Stmt::Return(Expr::new(Kind::Local(local), ty.clone(), span));
    let search = Stmt::For(local, over, vec![Stmt::If(condition, vec![found], vec![])]);
    Expr::new(Kind::Block(vec![search, Stmt::Return(unknown(span))]), ty, span)
}

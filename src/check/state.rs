//! State variables.

use super::{Checker, cell_set, literal, op};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Kind, Op, Place, Stmt, Type, VariableForm};
use crate::syntax::ast::{self, Decl};
use crate::value::{Set, Value};

impl Checker<'_> {
    pub(super) fn state_variable(&mut self, state: &ast::State, index: usize) -> Expr {
        let domain = self.domain(state);
        let member = domain.as_ref().map_or(Type::Int, |domain| domain.ty.member().unwrap_or(Type::Any));
        let (form, ty) = self.variable_form(state, &member);
        let starts_anywhere = state.initial.name() == Some("any") && !self.is_declared("any");
        let mut initial = match (starts_anywhere, &form, &domain) {
            (true, VariableForm::Single, Some(domain)) => op(Op::First, [domain.clone()], member, state.initial.span),
            (true, ..) => self.fail(
                Diagnostic::error(Code::Misplaced, "`any` starts a single value from each member of a listed domain")
                    .label(state.initial.span, "not for a subset, a table or `int`")
                    .advise("give a first value, and choose the rest in a move that `takes 0`"),
            ),
            (false, ..) => self.first_value(&state.initial, &form, &member, &ty),
        };
        if let Some(sorted) = state.sorted {
            initial = self.sorted_at_first(initial, &ty, sorted);
        }
        let variable = &mut self.program.rules.variables[index];
        (variable.form, variable.domain, variable.initial) = (form, domain, initial);
        variable.starts_anywhere = starts_anywhere;
        Expr::new(Kind::Var(index), ty, state.name.span)
    }

    /// `None` for `in int`.
    fn domain(&mut self, state: &ast::State) -> Option<Expr> {
        match state.domain.name().filter(|name| !self.is_declared(name) && !state.is_subset) {
            Some("int") => None,
            Some("bool") => {
                let truths = Set::from_iter([false, true].map(Value::Bool));
                Some(literal(truths.into(), Type::set(Type::Bool), state.domain.span))
            }
            _ => {
                let domain = self.expr(&state.domain);
                let domain = self.members_as_set(domain);
                let wanted = if domain.ty == Type::Cell { cell_set() } else { Type::set(Type::Any) };
                let domain = self.coerce(domain, &wanted);
                Some(self.before_search(domain, "a domain"))
            }
        }
    }

    fn variable_form(&mut self, state: &ast::State, member: &Type) -> (VariableForm, Type) {
        let keys = state.keys.as_ref().map(|keys| self.expr(keys)).map(|keys| self.members_as_set(keys));
        match keys.map(|keys| self.before_search(keys, "a table's keys")) {
            None if state.is_subset => (VariableForm::Subset, Type::set(member.clone())),
            None => (VariableForm::Single, member.clone()),
            Some(keys) if state.is_subset => {
                let diagnostic = Diagnostic::error(Code::TypeMismatch, "a table cannot hold sets")
                    .label(keys.span, "this makes it a table");
                (VariableForm::Single, self.fail(diagnostic.advise("declare one `subset of` variable for each set")).ty)
            }
            Some(keys) => match keys.ty.clone() {
                Type::Set(key) => (VariableForm::Table(keys), Type::map((*key).clone(), member.clone())),
                Type::Any => (VariableForm::Table(keys), Type::Any),
                _ => (VariableForm::Table(self.coerce(keys, &Type::Int)), Type::list(member.clone())),
            },
        }
    }

    fn first_value(&mut self, initial: &ast::Expr, form: &VariableForm, member: &Type, ty: &Type) -> Expr {
        let initial = self.expr(initial);
        let initial = match (form, &initial.ty) {
            (VariableForm::Table(_), own) if own.unify(member).is_some() => initial,
            (VariableForm::Table(_), Type::Text) => self.coerce(super::glyphs_of(initial), ty),
            (VariableForm::Subset, _) => {
                let members = self.members_as_set(initial);
                self.coerce(members, ty)
            }
            _ => self.coerce(initial, ty),
        };
        self.before_search(initial, "a first value")
    }

    fn sorted_at_first(&mut self, initial: Expr, ty: &Type, word: Span) -> Expr {
        let span = initial.span;
        match (ty, &initial.ty) {
            (Type::List(_), Type::List(_)) => op(Op::Sort, [initial], ty.clone(), span),
            (Type::List(_) | Type::Any, _) => initial,
            _ => self.fail(
                Diagnostic::error(Code::Misplaced, "only a list can be `sorted`")
                    .label(word, format!("this variable is {ty}"))
                    .advise("give it a length, as in `state piece[3] sorted in cells = …`"),
            ),
        }
    }

    /// What puts the `sorted` variables in order.
    pub(super) fn sorting(&mut self) -> Vec<Stmt> {
        let mut statements = Vec::new();
        for (declaration, _) in self.declarations() {
            let Decl::State(ast::State { name, sorted: Some(span), .. }) = declaration else { continue };
            let list = self.global_value(&name.text, *span);
            if let Kind::Var(index) = list.kind {
                let ty = list.ty.clone();
                statements.push(Stmt::Assign(Place::Var(index), op(Op::Sort, [list], ty, *span), *span));
            }
        }
        statements
    }
}

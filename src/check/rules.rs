//! State, moves, goals and hints: the declarations that make up `Rules` and `Hints`.

use super::statements::{Within, list_length};
use super::{Checker, cell_set, literal, not, op, questions, truth, unknown};
use crate::diagnostic::words::{closest, one_of};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{self, Clock, Example, Expr, Kind, Move, Op, Place, Program, Rank, Stmt, Type, VariableForm};
use crate::questions::{LEAST, ROUTE, SOLVABLE};
use crate::syntax::ast::{self, Decl};
use crate::value::{Set, Value};
use crate::{engines, limits, prune};

impl Checker<'_> {
    /// `cost` is `t` unless a move has `costs`, and `moves` is `t` unless one has `takes`.
    pub(super) fn choose_clocks(&mut self) {
        let mut too_long = None;
        for (declaration, _) in self.declarations() {
            let (Decl::LongMove { body, .. }, rules) = (declaration, &mut self.program.rules) else { continue };
            ast::each_statement(body, &mut |statement| match &statement.kind {
                ast::Stmt::Takes(_) => rules.clocks[Clock::Moves as usize] = Clock::Moves,
                ast::Stmt::Costs(cost) => {
                    rules.clocks[Clock::Cost as usize] = Clock::Cost;
                    rules.cost_items = rules.cost_items.or(list_length(cost));
                    too_long = too_long.or(list_length(cost)
                        .filter(|length| !(1..=limits::COST_ITEMS).contains(length))
                        .map(|_| cost.span));
                }
                _ => {}
            });
        }
        if let Some(span) = too_long {
            let message = format!("a cost has at least one item, and the limit is {}", limits::COST_ITEMS);
            self.report(
                Diagnostic::error(Code::TooLarge, message)
                    .label(span, "this list")
                    .advise("fold items together, as in `1000 * a + b`"),
            );
        }
        self.program.questions = [ROUTE, SOLVABLE, LEAST].map(|kind| questions::plain(kind, Span::default())).into();
        self.program.questions[Program::LEAST_COST].subject = Some(self.clock(Clock::Cost, Span::default()));
    }

    pub(super) fn state_variable(&mut self, state: &ast::State, index: usize) -> Expr {
        let domain = match state.domain.name().filter(|name| !self.is_declared(name) && !state.is_subset) {
            Some("int") => None,
            Some("bool") => Some(literal(
                Set::from_iter([false, true].map(Value::Bool)).into(),
                Type::set(Type::Bool),
                state.domain.span,
            )),
            _ => {
                let domain = self.expr(&state.domain);
                let wanted = if domain.ty == Type::Cell { cell_set() } else { Type::set(Type::Any) };
                let domain = self.coerce(domain, &wanted);
                Some(self.before_search(domain, "a domain"))
            }
        };
        let member = domain.as_ref().map_or(Type::Int, |domain| domain.ty.member().unwrap_or(Type::Any));
        let keys =
            state.keys.as_ref().map(|keys| self.expr(keys)).map(|keys| self.before_search(keys, "a table's keys"));
        let (form, ty) = match keys {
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
        };
        let initial = self.expr(&state.initial);
        let fills_table = matches!(form, VariableForm::Table(_)) && initial.ty.unify(&member).is_some();
        let initial = if fills_table { initial } else { self.coerce(initial, &ty) };
        let initial = self.before_search(initial, "a first value");
        let variable = &mut self.program.rules.variables[index];
        (variable.form, variable.domain, variable.initial) = (form, domain, initial);
        Expr::new(Kind::Var(index), ty, state.name.span)
    }

    fn rule_condition(&mut self, condition: &ast::Expr) -> Expr {
        let condition = self.condition(condition);
        self.without_questions(condition, "a rule")
    }

    fn walker_in(&mut self, cells: &ast::Expr) -> Expr {
        let cells = self.expr(cells);
        let cells = self.without_questions(cells, "a rule");
        self.at_cells(cells)
    }

    /// Whether this is the first declaration of a kind that may occur once.
    fn is_first(&mut self, declaration: &Decl, span: Span, what: &str, help: &str) -> bool {
        let is_alike =
            |(other, _): &(&Decl, Span)| std::mem::discriminant(*other) == std::mem::discriminant(declaration);
        let first = self.declarations().find(is_alike).map_or(span, |(_, first)| first);
        if first != span {
            self.declared_twice(what, first, span, help);
        }
        first == span
    }

    pub(super) fn check_rules(&mut self) {
        let (landing, mut triggers) = (self.new_local(), Vec::new());
        for (declaration, span) in self.declarations() {
            match declaration {
                Decl::Input(_) => drop(self.is_first(declaration, span, "`input`", "put every `read` in one block")),
                Decl::Start(cells)
                    if self.is_first(
                        declaration,
                        span,
                        "`start`",
                        "for several starts, join them: `start at a | b`",
                    ) =>
                {
                    self.cells(span);
                    let cells = self.typed(cells, &cell_set());
                    self.program.rules.start = Some(self.before_search(cells, "the start"));
                }
                Decl::ShortMove(offsets) => self.short_move(offsets, span),
                Decl::LongMove { name, parameters, body } => {
                    let parameters = parameters.iter().map(|binder| {
                        let (local, over) = self.binder(binder);
                        (local, self.without_questions(over, "a rule"))
                    });
                    let (parameters, body) = (parameters.collect::<Vec<_>>(), self.block(body, &mut Within::Move));
                    self.leave_scope(0, true);
                    if parameters.len() > limits::BRACKET_DEPTH {
                        self.too_deep(span);
                    }
                    self.program.rules.moves.push(Move {
                        name: name.text.clone(),
                        span: Span { end: name.span.end, ..span },
                        parameters,
                        body,
                    });
                }
                Decl::Passability { cells, when } => {
                    let inside = self.walker_in(cells);
                    let allowed = match when {
                        Some(condition) => {
                            super::choose(inside, self.rule_condition(condition), truth(true, span), Type::Bool, span)
                        }
                        None => not(inside, span),
                    };
                    self.program.rules.passable.push(Stmt::Require(allowed, span));
                }
                Decl::NoRevisits => {
                    self.pos(span);
                    self.program.rules.no_revisits = Some(span);
                }
                Decl::Trigger { cells: None, body } => triggers.extend(self.block(body, &mut Within::Trigger)),
                Decl::Trigger { cells: Some(cells), body } => {
                    let mut picked = self.walker_in(cells);
                    at_landing(&mut picked, landing);
                    triggers.push(Stmt::If(picked, self.block(body, &mut Within::Trigger), vec![]));
                }
                Decl::Avoid(condition) => {
                    let condition = self.rule_condition(condition);
                    self.program.rules.avoid.push(Stmt::Require(not(condition, span), span));
                }
                Decl::Output(value) => {
                    let value = self.expr(value);
                    let value = self.without_state(value, "an output");
                    self.program.outputs.push(value);
                }
                Decl::Example { input, output } => {
                    let example = Example {
                        span: Span { end: span.start + "example".len() as u32, ..span },
                        input: input.as_ref().map_or(String::new(), |input| self.plain_text(input)),
                        output: self.plain_text(output),
                    };
                    self.program.examples.push(example);
                }
                _ => self.goal_or_hint(declaration, span),
            }
        }
        self.assemble_arrival(landing, triggers);
    }

    fn short_move(&mut self, offsets: &ast::Expr, span: Span) {
        if offsets.name() == Some("wait") && !self.is_declared("wait") {
            return self.program.rules.moves.push(Move {
                name: "wait".to_string(),
                span,
                parameters: vec![],
                body: vec![],
            });
        }
        let offsets = self.typed(offsets, &cell_set());
        let offsets = self.without_questions(offsets, "a rule");
        let offset = self.new_local();
        let pos = if offsets.ty == Type::Any { unknown(span) } else { self.pos(span) };
        let moved = op(Op::Add, [pos, Expr::new(Kind::Local(offset), Type::Cell, span)], Type::Cell, span);
        self.program.rules.moves.push(Move {
            name: String::new(),
            span,
            parameters: vec![(offset, offsets)],
            body: vec![Stmt::Assign(Place::Pos, moved, span)],
        });
    }

    /// Steps 3 to 5 of a move, as plain statements.
    fn assemble_arrival(&mut self, landing: usize, triggers: Vec<Stmt>) {
        let (rules, nowhere) = (&mut self.program.rules, Span::default());
        let (pos, local) =
            (Expr::new(Kind::Pos, Type::Cell, nowhere), |local| Expr::new(Kind::Local(local), Type::Cell, nowhere));
        let enter = |from| {
            rules
                .passable
                .iter()
                .cloned()
                .chain(rules.no_revisits.map(|span| Stmt::Visit(local(from), span)))
                .collect::<Vec<_>>()
        };
        let mut moves_on = false;
        ir::each_stmt(&triggers, &mut |stmt| moves_on |= matches!(stmt, Stmt::Assign(Place::Pos, ..)));
        let mut arrival = enter(Program::ORIGIN);
        arrival.extend((rules.start.is_some() && !triggers.is_empty()).then(|| Stmt::Let(landing, pos.clone())));
        arrival.extend(triggers);
        arrival.extend(
            moves_on.then(|| Stmt::If(op(Op::Ne, [pos, local(landing)], Type::Bool, nowhere), enter(landing), vec![])),
        );
        arrival.extend(rules.avoid.iter().cloned());
        rules.arrival = arrival;
    }

    fn goal_or_hint(&mut self, declaration: &Decl, span: Span) {
        match declaration {
            Decl::Goal { target, is_condition }
                if self.is_first(
                    declaration,
                    span,
                    "`goal`",
                    "join them with `|` or `or`; or give a question its own: `least(t, goal: …)`",
                ) =>
            {
                self.program.rules.goal =
                    Some(if *is_condition { self.rule_condition(target) } else { self.goal_cells(target) });
            }
            Decl::ArriveWhen(condition) => {
                let condition = self.rule_condition(condition);
                self.program.rules.arrive_when.push(condition);
            }
            Decl::ArriveBy(time) | Decl::ArriveExactly(time) => {
                let time = self.typed(time, &Type::Int);
                let time = self.before_search(time, "an arrival time");
                if matches!(declaration, Decl::ArriveBy(_)) {
                    self.program.rules.arrive_by.push(time);
                } else if self.is_first(
                    declaration,
                    span,
                    "`arrive exactly at`",
                    "for a choice of times, write `arrive when t in {a, b}`",
                ) {
                    self.program.rules.arrive_exactly = Some(time);
                }
            }
            Decl::Search(name)
                if self.is_first(declaration, span, "`search`", "keep one; `--engine` picks another for one run")
                    && self.is_one_of(name, &engines::names(), "an engine") =>
            {
                self.program.hints.engine = engines::named(&name.text).map(|id| (id, name.span));
            }
            Decl::Prune(names) => {
                for name in names {
                    if self.is_one_of(name, &prune::names(), "a built-in rule")
                        && let Some(rule) = prune::named(&name.text)
                        && !self.program.hints.rules.iter().any(|&(seen, _)| seen == rule)
                    {
                        self.program.hints.rules.push((rule, name.span));
                    }
                }
            }
            Decl::PruneWhen(condition) => {
                let condition = self.rule_condition(condition);
                self.program.hints.prune_when.push(condition);
            }
            Decl::Dominated(ranks) => {
                for (more_is_better, measure) in ranks {
                    let measure = self.typed(measure, &Type::Int);
                    let measure = self.without_questions(measure, "a rule");
                    self.program.hints.ranks.push(Rank { more_is_better: *more_is_better, measure });
                }
            }
            Decl::Estimate(bound)
                if self.is_first(declaration, span, "`estimate`", "take the larger: `estimate max(a, b)`") =>
            {
                let bound = self.typed(bound, &Type::Int);
                self.program.hints.estimate = Some(self.without_questions(bound, "a rule"));
            }
            _ => {}
        }
    }

    fn goal_cells(&mut self, target: &ast::Expr) -> Expr {
        let cells = self.expr(target);
        if cells.ty == Type::Bool {
            let diagnostic = Diagnostic::error(Code::TypeMismatch, "`goal` takes cells, and this is a condition")
                .label(target.span, "a condition");
            return self.fail(
                diagnostic
                    .advise("a condition goes after `goal when`:")
                    .fix(Span { end: target.span.start, ..target.span }, "when "),
            );
        }
        let cells = self.without_questions(cells, "a rule");
        if cells.ty == Type::Any { cells } else { self.at_cells(cells) }
    }

    fn is_one_of(&mut self, name: &ast::Name, known: &[&str], what: &str) -> bool {
        if known.contains(&name.text.as_str()) {
            return true;
        }
        let diagnostic = Diagnostic::error(Code::UnknownName, format!("`{}` is not {what}", name.text));
        let guess = closest(&name.text.replace('_', ""), known.iter().copied())
            .or(known.iter().copied().find(|word| *word == name.text.replace('_', "")));
        self.report(match guess {
            Some(guess) => diagnostic
                .label(name.span, format!("did you mean `{guess}`?"))
                .advise(format!("use {}", one_of(known)))
                .fix(name.span, guess),
            None => diagnostic.label(name.span, "unknown").advise(format!("use {}", one_of(known))),
        });
        false
    }
}

/// The cell of step 3 picks the `on` blocks, even if an earlier block has moved the walker.
fn at_landing(expr: &mut Expr, landing: usize) {
    if matches!(expr.kind, Kind::Pos) {
        expr.kind = Kind::Local(landing);
    }
    expr.each_child_mut(&mut |child| at_landing(child, landing));
    expr.refresh();
}

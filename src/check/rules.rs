//! The declarations that make up `Rules` and `Hints`, and the order of a step.

use super::statements::{Within, list_length};
use super::{Checker, cell_set, not, op, questions, truth};
use crate::diagnostic::words::{closest, one_of};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{self, Accepted, Clock, Example, Expr, Kind, Mover, Op, Output, Place, Program, Rank, Stmt, Type};
use crate::questions::{LEAST, PROBABILITY, ROUTE, SOLVABLE};
use crate::syntax::ast::{self, Decl};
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
        let always_asked = [ROUTE, SOLVABLE, LEAST, PROBABILITY];
        self.program.questions = always_asked.map(|kind| questions::plain(kind, Span::default())).into();
        self.program.questions[Program::LEAST_COST].subject = Some(self.clock(Clock::Cost, Span::default()));
    }

    pub(super) fn rule_condition(&mut self, condition: &ast::Expr) -> Expr {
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
                Decl::ShortMove(offsets) => {
                    let step = self.short_move(offsets, span);
                    self.program.rules.moves.push(step);
                }
                Decl::LongMove { is_opponents, name, parameters, body } => {
                    let mover = if *is_opponents { Mover::Opponent } else { Mover::Walker };
                    let step = self.long_move(mover, name, parameters, body, span);
                    self.program.rules.moves.push(step);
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
                    // The cell of step 3 picks the `on` blocks, even if an earlier block has moved the walker.
                    picked.replace(&|kind| matches!(kind, Kind::Pos), &Kind::Local(landing));
                    triggers.push(Stmt::If(picked, self.block(body, &mut Within::Trigger), vec![]));
                }
                Decl::Avoid(condition) => {
                    let condition = self.rule_condition(condition);
                    self.program.rules.avoid.push(Stmt::Require(not(condition, span), span));
                }
                Decl::Output { value, when } => {
                    let value = self.expr(value);
                    let value = self.printed(value);
                    let value = self.without_state(value, "an output");
                    let when = when.as_ref().map(|when| self.condition(when));
                    let when = when.map(|when| self.without_state(when, "an output"));
                    self.program.outputs.push(Output { value, when });
                }
                Decl::Accept { only_the_best } if self.is_first(declaration, span, "`accept`", "keep one") => {
                    self.program.accepted = if *only_the_best { Accepted::AnyBest } else { Accepted::Any };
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
        self.take_turns();
    }

    /// Steps 3 to 5 of a move, as plain statements.
    fn assemble_arrival(&mut self, landing: usize, triggers: Vec<Stmt>) {
        let sorting = self.sorting();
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
        arrival.extend(sorting);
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

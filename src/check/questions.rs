//! Questions, and what they may replace for themselves alone.

use super::{Checker, cell_set, const_id, op, unknown};
use crate::diagnostic::words::closest;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Clock, Demand, Expr, Kind, Local, Needs, Op, Question, QuestionId, Type};
use crate::questions::{self, Subject};
use crate::syntax::ast;

/// Its demand is settled once all of the rules are known.
pub fn plain(kind: QuestionId, span: Span) -> Question {
    let demand = Demand::default();
    Question {
        kind,
        demand,
        span,
        subject: None,
        goal: None,
        settings: vec![],
        subject_settings: 0..0,
        first_value_settings: vec![],
        has_start: false,
        shared_route: None,
        goal_key: None,
        is_only_counted: false,
        modulus: None,
    }
}

/// A question being put together, with the values that it will be asked with.
struct Draft {
    question: Question,
    values: Vec<Expr>,
    /// Locals below this belong to the expression around the question.
    first_own_local: Local,
}

impl Checker<'_> {
    /// `solvable` and the like, with no brackets.
    pub(super) fn bare_question(&mut self, name: &str, span: Span) -> Option<Expr> {
        if questions::get(questions::named(name)?).subject != Subject::Nothing {
            return None;
        }
        self.question(&ast::Name { text: name.to_string(), span }, &[], span)
    }

    pub(super) fn question(&mut self, name: &ast::Name, arguments: &[ast::Argument], span: Span) -> Option<Expr> {
        let id = questions::named(&name.text)?;
        let kind = questions::get(id);
        let has_subject = kind.subject != Subject::Nothing;
        let mut draft = Draft { question: plain(id, span), values: vec![], first_own_local: self.program.local_count };
        let (mut goal, mut start, mut seen) = (None, None, Vec::<&ast::Name>::new());
        let wrong = |message: String, at: Span| {
            let usage = format!("{}({}goal: CELL, start: CELL)", name.text, if has_subject { "VALUE, " } else { "" });
            Diagnostic::error(Code::WrongArguments, message)
                .label(at, "here")
                .advise(format!("write it like `{usage}`, with the labelled parts optional"))
        };
        for (position, argument) in arguments.iter().enumerate() {
            let Some(label) = &argument.label else {
                if position > 0 || !has_subject {
                    return Some(
                        self.fail(wrong(format!("`{}` does not take this value", name.text), argument.value.span)),
                    );
                }
                draft.question.subject = Some(self.subject(kind.subject, &argument.value));
                continue;
            };
            if let Some(first) = seen.iter().find(|first| first.text == label.text) {
                self.declared_twice(&format!("`{}:`", label.text), first.span, label.span, "remove one of them");
                continue;
            }
            seen.push(label);
            match label.text.as_str() {
                "goal" => goal = Some(self.expr(&argument.value)),
                "start" if self.grid.span.is_none() => {
                    let help = "let a `param` give the variable its first value, and set that in the question";
                    self.missing("`start:` places the walker, and the spec has no grid", label.span, help, &["grid"]);
                }
                "start" => {
                    self.pos(label.span);
                    let cells = self.typed(&argument.value, &cell_set());
                    start = Some(self.without_state(cells, "a question's start"));
                }
                _ => self.replace_param(label, &argument.value, &mut draft),
            }
        }
        let params = draft.values.len();
        let ty = match draft.question.subject.take() {
            Some(subject) => {
                let ty = (kind.ty)(subject.ty.clone());
                draft.question.subject = Some(self.closed(subject, &mut draft));
                ty
            }
            None if has_subject => {
                return Some(self.fail(wrong(format!("`{}` needs something to measure", name.text), span)));
            }
            None => (kind.ty)(Type::Any),
        };
        draft.question.subject_settings = params..draft.values.len();
        if let Some(goal) = goal {
            self.own_goal(goal, &mut draft);
        }
        draft.question.has_start = start.is_some();
        draft.values.extend(start);
        self.program.questions.push(draft.question);
        Some(Expr::new(Kind::Ask(self.program.questions.len() - 1, draft.values), ty, span))
    }

    pub(super) fn settle_demands(&mut self) {
        let mut uses = vec![None; self.program.questions.len()];
        let definitions = self.program.constants.iter().filter_map(|constant| constant.definition.as_ref());
        definitions
            .chain(self.program.outputs.iter().flat_map(|output| output.exprs()))
            .for_each(|expr| note_uses(expr, &mut uses));
        for (question, used) in self.program.questions.iter_mut().zip(uses) {
            match used {
                Some(Use::Counted) => question.is_only_counted = true,
                Some(Use::Modulo(modulus)) => question.modulus = Some(modulus),
                Some(Use::Whole) | None => {}
            }
        }
        for index in 0..self.program.questions.len() {
            let question = &self.program.questions[index];
            self.program.questions[index].demand = (questions::get(question.kind).demand)(&self.program, question);
        }
    }

    fn subject(&mut self, wanted: Subject, subject: &ast::Expr) -> Expr {
        if wanted == Subject::Clock {
            return self.clock_as_subject(subject);
        }
        let is_extreme = wanted == Subject::Measure;
        if is_extreme && subject.name() == Some("cost") && self.program.rules.cost_items.is_some() {
            return Expr::new(Kind::Clock(Clock::Cost), Type::list(Type::Int), subject.span);
        }
        let subject = self.expr(subject);
        if is_extreme { self.ordered(subject) } else { subject }
    }

    fn clock_as_subject(&mut self, subject: &ast::Expr) -> Expr {
        let subject = self.expr(subject);
        if subject.clock().is_some() || subject.ty == Type::Any {
            return subject;
        }
        let error = Diagnostic::error(Code::WrongArguments, "this question measures `t`, `cost` or `moves`");
        let help = "let each move say with `costs` what it adds, and ask about `cost`";
        self.fail(error.label(subject.span, "not a clock").advise(help))
    }

    fn replace_param(&mut self, label: &ast::Name, value: &ast::Expr, draft: &mut Draft) {
        if !self.is_param(&label.text) {
            let diagnostic =
                Diagnostic::error(Code::UnknownName, format!("a question cannot replace `{}`", label.text))
                    .label(label.span, "not `goal`, `start` or a `param`");
            if !self.doubtful.contains(label.text.as_str()) {
                self.report(match closest(&label.text, ["goal", "start"]) {
                    Some(guess) => diagnostic.advise(format!("with `{guess}` the line reads:")).fix(label.span, guess),
                    None => diagnostic.advise(self.params_help(&label.text)),
                });
            }
            draft.question.goal.get_or_insert(unknown(label.span));
            return;
        }
        let param = self.at_top_level(|this| this.resolve(&label.text, label.span));
        let value = self.typed(value, &param.ty);
        let value = self.searched(value);
        draft.values.push(self.without_state(value, "a question's setting"));
        draft.question.settings.push(const_id(&param));
    }

    /// `goal:` takes a cell, a set or a condition.
    fn own_goal(&mut self, goal: Expr, draft: &mut Draft) {
        let span = goal.span;
        let condition = match goal.ty {
            Type::Bool | Type::Any => goal,
            _ => self.at_cells(goal),
        };
        let has_settings = !draft.values.is_empty();
        let is_outer =
            |side: &Expr| !side.needs.any_of(if has_settings { Needs::STATE | Needs::PARAM } else { Needs::STATE });
        let is_own =
            |side: &Expr| side.free.is_empty() && side.needs.any_of(Needs::STATE) && !side.needs.any_of(Needs::ANSWER);
        let keyed = match condition.op() {
            Some((Op::Eq, [key, value])) if is_own(key) && is_outer(value) => Some((key.clone(), value.clone())),
            Some((Op::Eq, [value, key])) if is_own(key) && is_outer(value) => Some((key.clone(), value.clone())),
            _ => None,
        };
        draft.question.goal = Some(match keyed {
            Some((key, value)) => {
                draft.question.goal_key = Some(key.clone());
                op(Op::Eq, [key, self.capture(value, draft)], Type::Bool, span)
            }
            None => self.closed(condition, draft),
        });
    }

    /// The condition that the walker is on a cell, or on one of a set.
    pub(super) fn at_cells(&mut self, cells: Expr) -> Expr {
        let (span, pos) = (cells.span, self.pos(cells.span));
        if cells.ty == Type::Cell {
            return op(Op::Eq, [pos, cells], Type::Bool, span);
        }
        let cells = self.coerce(cells, &cell_set());
        self.membership(pos, cells, span)
    }

    /// Passes a value into the search as one more setting.
    fn capture(&mut self, value: Expr, draft: &mut Draft) -> Expr {
        let value = self.searched(value);
        let setting = self.supplied("", value.ty.clone(), value.span, Needs::PARAM);
        draft.question.settings.push(const_id(&setting));
        draft.values.push(value);
        setting
    }

    /// Makes an expression that the search evaluates independent of the expression around the question.
    fn closed(&mut self, mut expr: Expr, draft: &mut Draft) -> Expr {
        self.close(&mut expr, draft);
        expr
    }

    fn close(&mut self, expr: &mut Expr, draft: &mut Draft) {
        let is_outer = |local: &Local| *local < draft.first_own_local;
        match expr.kind {
            Kind::Local(_) if expr.free.iter().any(is_outer) => *expr = self.capture(expr.clone(), draft),
            Kind::Const(_) | Kind::Ask(..) if expr.needs.any_of(Needs::ANSWER) => {
                *expr = if expr.free.iter().all(is_outer) {
                    self.capture(expr.clone(), draft)
                } else {
                    self.without_questions(expr.clone(), "what a search evaluates")
                }
            }
            _ => {
                expr.each_child_mut(&mut |child| self.close(child, draft));
                expr.refresh();
            }
        }
    }
}

/// What becomes of a question's answer.
#[derive(Clone)]
enum Use {
    Counted,
    Modulo(Expr),
    Whole,
}

fn note_uses(expr: &Expr, uses: &mut [Option<Use>]) {
    let is_asking = |expr: &Expr| matches!(expr.kind, Kind::Ask(..));
    let is_named = |expr: &Expr| {
        matches!(expr.kind, Kind::Lit(_) | Kind::Const(_)) && !expr.needs.any_of(Needs::ANSWER | Needs::PARAM)
    };
    let (inner, used) = match expr.op() {
        Some((Op::Size, [counted])) if is_asking(counted) => (counted, Use::Counted),
        Some((Op::Mod, [count, modulus])) if is_asking(count) && is_named(modulus) => {
            (count, Use::Modulo(modulus.clone()))
        }
        _ => (expr, Use::Whole),
    };
    if let Kind::Ask(question, _) = inner.kind {
        uses[question] = Some(match (&uses[question], used) {
            (None, used) | (Some(Use::Counted), used @ Use::Counted) => used,
            _ => Use::Whole,
        });
    }
    inner.each_child(&mut |child| note_uses(child, uses));
}

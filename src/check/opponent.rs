//! Taking turns, and what cannot stand beside an opponent or chance.

use super::moves::bare_move;
use super::{Checker, int, literal, op};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Mover, Op, Opponent, Output, Place, Program, Stmt, Type, Variable, VariableForm, each_stmt};
use crate::value::{Scalar, Set};
use crate::{limits, questions};

impl Checker<'_> {
    /// If the spec has an opponent: adds the variable for whose turn it is, and the pass.
    pub(super) fn take_turns(&mut self) {
        let first = self.program.rules.moves.iter().find(|step| step.mover == Mover::Opponent);
        let Some(span) = first.map(|step| step.span) else { return };
        let turn = self.program.rules.variables.len();
        if turn == limits::STATE_VARIABLES {
            self.give_up(span, format!("beside an opponent, a spec's state variables are limited to {}", turn - 1));
            return;
        }
        let mut arrival = self.sorting();
        let rules = &mut self.program.rules;
        rules.variables.push(Variable {
            name: "whose turn it is".to_string(),
            span,
            form: VariableForm::Single,
            domain: Some(literal(Set::Range(Scalar::Int, 0, 1).into(), Type::set(Type::Int), span)),
            initial: int(0, span),
            starts_anywhere: false,
        });
        rules.moves.push(bare_move("pass", Mover::PassingOpponent, span));
        rules.arrival.push(Stmt::Assign(Place::Var(turn), int(1, span), span));
        arrival.push(Stmt::Assign(Place::Var(turn), int(0, span), span));
        arrival.extend(rules.avoid.iter().cloned());
        rules.opponent = Some(Opponent { span, turn, arrival });
    }

    pub(super) fn check_play(&mut self) {
        if self.program.outputs.is_empty() {
            self.output_by_default();
        }
        let mut faults = misfits(&self.program);
        // With both, which questions have a meaning cannot be told.
        if faults.is_empty() {
            faults.extend(self.program.questions[Program::FIRST_ASKED..].iter().filter_map(|question| {
                let kind = questions::get(question.kind);
                let (cause, at, help) = (kind.refusal)(&self.program.rules, question)?;
                let message = format!("`{}` has no meaning beside {cause}", self.text(question.span));
                let error = Diagnostic::error(Code::Misplaced, message).label(question.span, "this question");
                Some(error.label(at, cause).advise(help))
            }));
        }
        for fault in faults {
            self.report(fault);
        }
    }

    /// A route alone would not say who wins, or how likely it is.
    fn output_by_default(&mut self) {
        let rules = &self.program.rules;
        if let Some(span) = rules.opponent.as_ref().map(|opponent| opponent.span) {
            let [outcome, route, wins] = ["outcome", "route", "solvable"].map(|name| self.bare_question(name, span));
            let outputs = [(outcome, None), (route, wins)].into_iter();
            self.program.outputs.extend(outputs.filter_map(|(value, when)| Some(Output { value: value?, when })));
        } else if let Some(span) = rules.chance
            && let Some(probability) = self.bare_question("probability", span)
        {
            let value = op(Op::Decimal, [probability, int(6, span)], Type::Text, span);
            self.program.outputs.push(Output { value, when: None });
        }
    }
}

fn misfits(program: &Program) -> Vec<Diagnostic> {
    let rules = &program.rules;
    let Some(opponent) = &rules.opponent else { return vec![] };
    let misfit = |what: &str, span: Span, help: &str| {
        let error = Diagnostic::error(Code::Misplaced, format!("{what} cannot stand beside an opponent"));
        error.label(span, "here").label(opponent.span, "the opponent").advise(help)
    };
    let help =
        "let the opponent choose instead, which gives the worst case; or draw its moves too, in `after each move`";
    let mut faults = Vec::from_iter(rules.chance.map(|span| misfit("`chance`", span, help)));
    let mut list_cost = None;
    rules.each_stmt(&mut |stmt| {
        if let (Stmt::Costs(cost), Some(_)) = (stmt, rules.cost_items) {
            list_cost.get_or_insert(cost.span);
        }
    });
    let help = "fold its items into one number, as in `1000 * a + b`";
    faults.extend(list_cost.map(|span| misfit("a cost that is a list", span, help)));
    for step in rules.moves.iter().filter(|step| step.mover == Mover::Opponent && rules.no_revisits.is_some()) {
        each_stmt(&step.body, &mut |stmt| {
            if let Stmt::Assign(Place::Pos, _, span) = stmt {
                let error =
                    Diagnostic::error(Code::Misplaced, "under `no revisits` the opponent cannot move the walker");
                let help = "keep the cells that were visited in a variable: `state seen subset of cells = {}`";
                faults.push(error.label(*span, "moved here").advise(help));
            }
        });
    }
    faults
}

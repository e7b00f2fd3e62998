//! Which questions one route settles, so that a spec which prints it needs no other search.

use crate::ir::{Accepted, Expr, Kind, Needs, Program, Question, SharedRoute, Wanted};
use crate::questions;

pub fn share(program: &mut Program) {
    let own = Program::FIRST_ASKED..program.questions.len();
    let wants_a_route = |index: &usize| program.questions[*index].demand.wanted == Wanted::BestRoute;
    // Each question is held against every route, so a spec with a great many gets no more than these shared.
    let askers: Vec<usize> = own.clone().filter(wants_a_route).take(64).collect();
    if askers.is_empty() {
        return;
    }
    let expected = expected_questions(program);
    for index in own {
        let question = &program.questions[index];
        let mut alike = askers.iter().copied().filter(|&asker| are_alike(question, &program.questions[asker]));
        let Some(asker) = alike.clone().next().filter(|_| is_settled_by_a_route(question, program)) else { continue };
        let has_no_arguments = |question: &Question| question.settings.is_empty() && !question.has_start;
        // Whether an exact time can be met is often found much sooner than the best way to meet it.
        let is_no_harder = program.rules.arrive_exactly.is_none() || program.accepted == Accepted::Any;
        let is_worth_finding = question.demand.wanted == Wanted::BestRoute
            || has_no_arguments(&program.questions[asker]) && is_no_harder && alike.any(|asker| expected[asker]);
        program.questions[index].shared_route = Some(SharedRoute { asker, is_worth_finding });
    }
}

fn is_settled_by_a_route(question: &Question, program: &Program) -> bool {
    match question.demand.wanted {
        Wanted::BestRoute => true,
        Wanted::AnyRoute => question.kind == questions::SOLVABLE,
        Wanted::Least(clock) => clock == program.rules.cost_clock() && program.accepted != Accepted::Any,
        _ => false,
    }
}

/// For each question, whether nothing but the answers to others decides if it is asked.
fn expected_questions(program: &Program) -> Vec<bool> {
    let is_answer = |condition: &Expr| condition.needs.any_of(Needs::ANSWER);
    let outputs = program.outputs.iter().filter(|output| output.when.as_ref().is_none_or(is_answer));
    let mut pending: Vec<&Expr> = outputs.flat_map(|output| output.exprs()).collect();
    let (mut expected, mut seen) = (vec![false; program.questions.len()], vec![false; program.constants.len()]);
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            Kind::Ask(question, _) => expected[*question] = true,
            Kind::Const(id) if !std::mem::replace(&mut seen[*id], true) => {
                pending.extend(&program.constants[*id].definition);
            }
            Kind::If(parts) if !is_answer(&parts[0]) => {}
            _ => expr.each_child(&mut |child| pending.push(child)),
        }
    }
    expected
}

/// Whether two questions have the same routes when they are given the same values.
fn are_alike(a: &Question, b: &Question) -> bool {
    let [settings, others] = [a, b].map(|question| Vec::from_iter(question.situation(&question.settings).copied()));
    let mut stand_ins = Vec::new();
    let are_goals_alike = match (&a.goal, &b.goal) {
        (Some(a), Some(b)) => are_same(a, b, &mut stand_ins),
        (a, b) => a.is_none() && b.is_none(),
    };
    // A goal takes values from around its question, each into a constant of its own.
    let pairs: Vec<(usize, usize)> = settings.iter().copied().zip(others.iter().copied()).collect();
    let is_passed_alike = |pair: &(usize, usize)| pair.0 == pair.1 || stand_ins.contains(pair);
    are_goals_alike
        && a.has_start == b.has_start
        && settings.len() == others.len()
        && pairs.iter().all(is_passed_alike)
        && stand_ins.iter().all(|pair| pairs.contains(pair) && !is_param_pair(pair, a, b))
}

/// Two parameters may be set alike and still differ, since the rules read each by its name.
fn is_param_pair(pair: &(usize, usize), a: &Question, b: &Question) -> bool {
    a.settings[..a.subject_settings.start].contains(&pair.0) || b.settings[..b.subject_settings.start].contains(&pair.1)
}

/// Whether they are plainly the same but for their constants. Those that differ are added to `stand_ins`.
fn are_same(a: &Expr, b: &Expr, stand_ins: &mut Vec<(usize, usize)>) -> bool {
    let (parts, others): (&[Expr], &[Expr]) = match (&a.kind, &b.kind) {
        _ if std::ptr::eq(a, b) => return true,
        (Kind::Const(a), Kind::Const(b)) => {
            stand_ins.extend((a != b).then_some((*a, *b)));
            return true;
        }
        (Kind::Lit(a), Kind::Lit(b)) => return a == b,
        (Kind::Var(a), Kind::Var(b)) => return a == b,
        (Kind::Clock(a), Kind::Clock(b)) => return a == b,
        (Kind::Pos, Kind::Pos) => return true,
        (Kind::Op(op, parts), Kind::Op(other, others)) if op == other => (parts, others),
        (Kind::If(parts), Kind::If(others)) => (&**parts, &**others),
        _ => return false,
    };
    parts.len() == others.len() && parts.iter().zip(others).all(|(a, b)| are_same(a, b, stand_ins))
}

//! Moves every part of a rule that does not change during a search into a constant.

use crate::ir::{Constant, Expr, Kind, Program, Stmt, VariableForm};

pub fn define(constants: &mut Vec<Constant>, name: &str, value: Expr) -> Expr {
    let reference = Expr {
        kind: Kind::Const(constants.len()),
        ty: value.ty.clone(),
        span: value.span,
        needs: value.needs,
        free: vec![],
        depth: value.depth + 1,
    };
    constants.push(Constant { name: name.to_string(), span: value.span, needs: value.needs, definition: Some(value) });
    reference
}

pub fn hoist(program: &mut Program) {
    let Program { constants, rules, hints, questions, outputs, .. } = program;
    for index in 0..constants.len() {
        if let Some(mut definition) = constants[index].definition.take() {
            hoist_inside(&mut definition, constants);
            constants[index].definition = Some(definition);
        }
    }
    for output in outputs {
        output.when.iter_mut().chain([&mut output.value]).for_each(|expr| hoist_inside(expr, constants));
    }
    let mut lift = |expr: &mut Expr| hoist_whole(expr, constants);
    for step in &mut rules.moves {
        step.parameters.iter_mut().for_each(|(_, over)| lift(over));
    }
    let blocks = rules.moves.iter_mut().flat_map(|step| [&mut step.body, &mut step.telling]).chain([
        &mut rules.arrival,
        &mut rules.passable,
        &mut rules.avoid,
    ]);
    let blocks = blocks.chain(rules.opponent.iter_mut().map(|opponent| &mut opponent.arrival));
    blocks.flatten().for_each(|stmt: &mut Stmt| stmt.each_expr_mut(&mut lift));
    rules.start.iter_mut().chain(&mut rules.goal).chain(&mut rules.arrive_when).for_each(&mut lift);
    for variable in &mut rules.variables {
        variable.domain.iter_mut().chain([&mut variable.initial]).for_each(&mut lift);
        if let VariableForm::Table(keys) = &mut variable.form {
            lift(keys);
        }
    }
    hints
        .prune_when
        .iter_mut()
        .chain(&mut hints.estimate)
        .chain(hints.ranks.iter_mut().map(|rank| &mut rank.measure))
        .for_each(&mut lift);
    questions
        .iter_mut()
        .flat_map(|question| [&mut question.subject, &mut question.goal, &mut question.goal_key])
        .flatten()
        .for_each(&mut lift);
}

fn hoist_whole(expr: &mut Expr, constants: &mut Vec<Constant>) {
    hoist_inside(expr, constants);
    if expr.is_fixed() && !matches!(expr.kind, Kind::Lit(_) | Kind::Const(_)) {
        let value = std::mem::replace(expr, super::unknown(expr.span));
        *expr = define(constants, "", value);
    }
}

/// A fixed expression is evaluated once, so only the parts under its loops gain from being lifted.
fn hoist_inside(expr: &mut Expr, constants: &mut Vec<Constant>) {
    let runs_once = expr.is_fixed() && !matches!(expr.kind, Kind::Fold(_) | Kind::Block(_));
    expr.each_child_mut(&mut |child| {
        if runs_once { hoist_inside(child, constants) } else { hoist_whole(child, constants) }
    });
}

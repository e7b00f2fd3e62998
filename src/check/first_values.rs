//! Finds the settings of questions that do nothing but give variables their first values.

use crate::ir::{Expr, Kind, Program, VariableForm};

pub fn note_first_value_settings(program: &mut Program) {
    if program.questions.iter().all(|question| question.settings.is_empty()) {
        return;
    }
    let by_first_values = constants_read(program, program.rules.variables.iter().map(|variable| &variable.initial));
    let by_rules = constants_read(program, rules_but_first_values(program));
    for index in 0..program.questions.len() {
        let question = &program.questions[index];
        let by_question = constants_read(program, question.subject.iter().chain(&question.goal));
        let only_begins = |&place: &usize| {
            let id = question.settings[place];
            by_first_values[id] && !by_rules[id] && !by_question[id]
        };
        program.questions[index].first_value_settings = (0..question.settings.len()).filter(only_begins).collect();
    }
}

/// All that a search works out, apart from the first values and what its question brings.
fn rules_but_first_values(program: &Program) -> Vec<&Expr> {
    let Program { rules, hints, grid, constants, .. } = program;
    let mut all: Vec<&Expr> = rules.moves.iter().flat_map(|step| &step.parameters).map(|(_, over)| over).collect();
    rules.each_stmt(&mut |stmt| all.push(stmt.expr()));
    crate::ir::each_stmt(&rules.avoid, &mut |stmt| all.push(stmt.expr()));
    all.extend(rules.start.iter().chain(&rules.goal));
    all.extend(rules.arrive_when.iter().chain(&rules.arrive_by).chain(&rules.arrive_exactly));
    all.extend(hints.prune_when.iter().chain(&hints.estimate));
    all.extend(hints.ranks.iter().map(|rank| &rank.measure));
    all.extend(grid.iter().flat_map(|grid| &constants[grid.cells].definition));
    for variable in &rules.variables {
        all.extend(&variable.domain);
        if let VariableForm::Table(keys) = &variable.form {
            all.push(keys);
        }
    }
    all
}

/// For each constant, whether any of the expressions is made of it.
fn constants_read<'p>(program: &'p Program, exprs: impl IntoIterator<Item = &'p Expr>) -> Vec<bool> {
    let (mut pending, mut is_read) = (Vec::from_iter(exprs), vec![false; program.constants.len()]);
    while let Some(expr) = pending.pop() {
        if let Kind::Const(id) = expr.kind
            && !std::mem::replace(&mut is_read[id], true)
        {
            pending.extend(&program.constants[id].definition);
        }
        expr.each_child(&mut |child| pending.push(child));
    }
    is_read
}

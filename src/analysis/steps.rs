//! What the moves add to a clock.

use std::sync::OnceLock;

use crate::budget::Stop;
use crate::eval::Instance;
use crate::ir::{Clock, Expr, Mover, Needs, Rules, Stmt, each_stmt};
use crate::value::Value;

/// For each clock, what `uniform_step` gives, if that is the same for every case.
#[derive(Default)]
struct Settled([OnceLock<Option<i64>>; 3]);

/// What every move of the walker adds to a clock, if that is the same for all and the opponent's add nothing. Fails if
/// the budget runs out before that is known.
pub fn uniform_step(instance: &Instance, clock: Clock) -> Result<Option<i64>, Stop> {
    let settled = instance.program.uniform_steps.peek::<Settled>().map(|all| &all.0[clock as usize]);
    if let Some(&step) = settled.and_then(OnceLock::get) {
        return Ok(step);
    }
    let rules = &instance.program.rules;
    if clock == Clock::Cost && (rules.cost_items.is_some() || does_the_opponent_charge(rules)) {
        return Ok(None);
    }
    let amounts = amounts(rules, clock);
    let step = common_amount(&amounts, instance)?;
    let varies = |amount: &Expr| amount.needs.items_read > 0 || amount.needs.any_of(Needs::CASE | Needs::PARAM);
    let mut amounts = amounts.into_iter().flatten();
    let is_settled = amounts.clone().any(|amount| !amount.is_fixed()) || !amounts.any(varies);
    if let Some(settled) = settled.filter(|_| is_settled) {
        settled.get_or_init(|| step);
    }
    Ok(step)
}

fn does_the_opponent_charge(rules: &Rules) -> bool {
    let mut charges = false;
    for step in rules.moves.iter().filter(|step| step.mover == Mover::Opponent) {
        each_stmt(&step.body, &mut |stmt| charges |= matches!(stmt, Stmt::Costs(_)));
    }
    charges
}

/// All that a move may add to the clock. `None` stands for the usual 1.
fn amounts(rules: &Rules, clock: Clock) -> Vec<Option<&Expr>> {
    let mut amounts = Vec::new();
    for step in rules.moves.iter().filter(|step| step.mover == Mover::Walker) {
        let mut is_always_set = false;
        if clock == Clock::Cost {
            is_always_set = amounts_set(&step.body, |stmt| matches!(stmt, Stmt::Costs(_)), &mut amounts);
        }
        if clock != Clock::Moves && !is_always_set {
            is_always_set = amounts_set(&step.body, |stmt| matches!(stmt, Stmt::Takes(_)), &mut amounts);
        }
        if !is_always_set {
            amounts.push(None);
        }
    }
    amounts
}

/// Adds the amount of each `takes` or `costs` in a move's body. Returns whether the move is sure to meet one.
fn amounts_set<'p>(body: &'p [Stmt], is_setter: fn(&Stmt) -> bool, amounts: &mut Vec<Option<&'p Expr>>) -> bool {
    each_stmt(body, &mut |stmt| {
        if is_setter(stmt) {
            amounts.push(Some(stmt.expr()));
        }
    });
    body.iter().any(is_setter)
}

fn common_amount(amounts: &[Option<&Expr>], instance: &Instance) -> Result<Option<i64>, Stop> {
    let mut common = None;
    for amount in amounts {
        let number = match amount {
            None => 1,
            Some(amount) if !amount.is_fixed() => return Ok(None),
            Some(amount) => match instance.fixed(amount) {
                Ok(Value::Int(number)) => number,
                Err(limit @ Stop::Limit(_)) => return Err(limit),
                // The fault is reported if a search makes the move.
                _ => return Ok(None),
            },
        };
        if *common.get_or_insert(number) != number {
            return Ok(None);
        }
    }
    Ok(common.or(Some(1)))
}

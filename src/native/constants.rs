//! Loops that read no state but the clocks: in constants, outputs, the input's own checks and the planes of kernels.

use super::cache::Cache;
use super::spare::set_aside;
use crate::budget::Stop;
use crate::eval::{Instance, Oracle};
use crate::ir::{Expr, Kind, Needs, Op, Stmt};
use crate::lower::Task;
use crate::lower::routine::{Case, Exit, slot};
use crate::value::Value;

/// Interpreting so many nodes takes about as long as compiling a loop. The crate's own tests compile every one.
const WORK_PER_COMPILATION: usize = if cfg!(test) { 0 } else { 20_000 };
/// Fewer are interpreted sooner than a routine is given its inputs.
const WORK_PER_RUN: usize = if cfg!(test) { 0 } else { 60 };
/// The rounds that a loop is taken to make, if nothing tells.
const USUAL_ROUNDS: usize = 12;
const USUAL_ROUNDS_OF_WHILE: usize = 2000;

/// `None` if the interpreter must work it out: it is too quick to compile, or the compiled code gave up.
pub fn evaluate(
    expr: &Expr,
    clocks: [i64; 3],
    instance: &Instance,
    oracle: Option<&dyn Oracle>,
) -> Result<Option<Value>, Stop> {
    let Some(cache) = instance.program.compiled.peek::<Cache>() else { return Ok(None) };
    let work = work(expr, instance);
    let is_worth_it = || (WORK_PER_COMPILATION..).contains(&cache.count_work(std::ptr::from_ref(expr) as usize, work));
    if !(WORK_PER_RUN..).contains(&work) || !is_worth_it() {
        return Ok(None);
    }
    // A loop over real numbers spends its time on the questions that give them.
    if expr.needs.any_of(Needs::ANSWER) && expr.find(&|part| part.ty.holds_a_real()).is_some() {
        return Ok(None);
    }
    let Some(shape) = instance.available_shape() else { return Ok(None) };
    let Some(mut ready) = cache.shared(Task::Constant(expr), &Case { instance, shape, search: None }) else {
        return Ok(None);
    };
    ready.environment[slot::CLOCKS..][..clocks.len()].copy_from_slice(&clocks);
    // SAFETY: the routine of a constant uses no buffers.
    if unsafe { ready.run(instance, oracle, &|_, _| false) }? != Exit::Done {
        return Ok(None);
    }
    // SAFETY: it has just run to its end.
    let value = unsafe { ready.result() };
    set_aside(ready);
    Ok(Some(value))
}

/// About how many nodes the interpreter would visit.
fn work(expr: &Expr, instance: &Instance) -> usize {
    match &expr.kind {
        Kind::Fold(fold) => {
            let round =
                fold.filter.iter().chain([&fold.body]).map(|part| work(part, instance)).fold(1, usize::saturating_add);
            rounds(&fold.over, instance).saturating_mul(round)
        }
        Kind::Block(block) => block_work(block, instance),
        _ => {
            let mut total = 1usize;
            expr.each_child(&mut |child| total = total.saturating_add(work(child, instance)));
            total
        }
    }
}

fn block_work(block: &[Stmt], instance: &Instance) -> usize {
    let inner = |stmt: &Stmt| match stmt {
        Stmt::If(_, then, otherwise) => block_work(then, instance).max(block_work(otherwise, instance)),
        Stmt::For(_, over, body) => rounds(over, instance).saturating_mul(block_work(body, instance)),
        Stmt::While(_, body) => USUAL_ROUNDS_OF_WHILE.saturating_mul(block_work(body, instance)),
        _ => 0,
    };
    block.iter().map(|stmt| work(stmt.expr(), instance).saturating_add(inner(stmt))).fold(1, usize::saturating_add)
}

fn rounds(over: &Expr, instance: &Instance) -> usize {
    match &over.kind {
        Kind::Lit(all) => all.size(),
        Kind::Const(id) => instance.available(*id).map_or(USUAL_ROUNDS, Value::size),
        // As in `i + 1..n`.
        Kind::Op(Op::Range, ends) => ends.iter().map(|end| magnitude(end, instance)).fold(USUAL_ROUNDS, usize::max),
        _ => USUAL_ROUNDS,
    }
}

fn magnitude(end: &Expr, instance: &Instance) -> usize {
    let value = if let Kind::Const(id) = end.kind { instance.available(id) } else { end.literal() };
    value.and_then(Value::number).map_or(0, |number| number.unsigned_abs() as usize)
}

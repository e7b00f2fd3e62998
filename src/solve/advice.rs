//! Advice: what is legal in a case, but is likely to be why its answer surprises. It never changes an answer.
//!
//! To add some, write a function of a [`Search`] and list it in [`CHECKS`]. It runs for every case, so keep it cheap.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::eval::{Eval, Frame, Instance};
use crate::ir::{Expr, Kind, Needs, Op, Program, Question, Stmt};
use crate::value::{Cell, Set, Shape, Value};

/// A check finds nothing where it meets an error: the search reports those.
type Check = fn(&mut Search) -> Option<Diagnostic>;

const CHECKS: [Check; 2] = [goal_off_grid, impassable_start];
/// Bounds on the work for one case.
const MOST_ASKINGS: usize = 8;
const MOST_CELLS: usize = 16;

/// A question that the outputs ask, with arguments that are known before any search.
struct Asking<'p> {
    question: &'p Question,
    arguments: Vec<Expr>,
}

/// What a check looks at: one question, asked of one case.
struct Search<'a> {
    eval: Eval<'a>,
    shape: Shape,
    start: Option<&'a Expr>,
    goal: Option<&'a Expr>,
}

/// Gives each kind of advice for the first case that earns it.
pub struct Adviser<'p> {
    askings: Vec<Asking<'p>>,
    /// For each check, the earliest case that it has spoken of. Threads finish out of order, so an earlier one may
    /// still follow; whoever prints in order keeps the first.
    earliest: [AtomicUsize; CHECKS.len()],
}

impl<'p> Adviser<'p> {
    pub fn new(program: &'p Program) -> Self {
        let askings = if program.rules.start.is_some() { askings(program) } else { vec![] };
        Adviser { askings, earliest: CHECKS.map(|_| AtomicUsize::new(usize::MAX)) }
    }

    pub fn advise(&self, case: &Instance) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for asking in &self.askings {
            let settings = &asking.question.settings;
            if settings.is_empty() {
                self.check(case, asking, &mut found);
                continue;
            }
            let values = asking.arguments.iter().take(settings.len()).map(|argument| case.fixed(argument));
            if let Ok(values) = values.collect::<Result<Vec<Value>, _>>() {
                self.check(&case.with_settings(settings, &values), asking, &mut found);
            }
        }
        found
    }

    fn check(&self, case: &Instance, asking: &Asking, found: &mut Vec<Diagnostic>) {
        let Ok(shape) = case.shape() else { return };
        let program = case.program;
        let start = if asking.question.has_start { asking.arguments.last() } else { program.rules.start.as_ref() };
        let goal = asking.question.goal.as_ref().or(program.rules.goal.as_ref());
        // The checks read no variable.
        let mut frame = Frame::default();
        let mut search = Search { eval: Eval::new(case, &mut frame), shape, start, goal };
        for (check, earliest) in CHECKS.iter().zip(&self.earliest) {
            if earliest.load(Ordering::Relaxed) <= case.case {
                continue;
            }
            let Some(mut advice) = check(&mut search) else { continue };
            earliest.fetch_min(case.case, Ordering::Relaxed);
            if program.input.is_some() {
                advice = advice.note(format!("in case {}", case.case));
            }
            if !advice.is_silenced(&program.source) {
                let silencer = format!("if this is meant, end the line with `// allow({})`", advice.code());
                found.push(advice.note(silencer).in_spec(&program.source));
            }
        }
    }
}

fn askings(program: &Program) -> Vec<Asking<'_>> {
    let plain = || Asking { question: &program.questions[Program::BEST_ROUTE], arguments: vec![] };
    let is_known = |argument: &Expr| argument.is_fixed() && !argument.needs.any_of(Needs::ANSWER);
    let mut asks_plainly = program.outputs.is_empty();
    let mut askings = Vec::new();
    for output in program.outputs.iter().flat_map(|output| output.exprs()) {
        program.reaches(output, &mut |expr| {
            if let Kind::Ask(index, arguments) = &expr.kind {
                let question = &program.questions[*index];
                if arguments.is_empty() && question.goal.is_none() {
                    asks_plainly = true;
                } else if askings.len() < MOST_ASKINGS && arguments.iter().all(is_known) {
                    askings.push(Asking { question, arguments: arguments.clone() });
                }
            }
            false
        });
    }
    if asks_plainly {
        askings.insert(0, plain());
    }
    askings
}

fn goal_off_grid(search: &mut Search) -> Option<Diagnostic> {
    let goal = search.goal?;
    let cell = cell_off_grid(search, goal)?;
    let shape = search.shape;
    let is_layered = search.eval.instance.program.is_layered();
    let show = |cell: Cell| cell.show(is_layered);
    let last = Cell::from_axes(shape.sides().map(|side| side - 1));
    let from_zero = cell.minus(Cell { layer: i32::from(is_layered), row: 1, col: 1 });
    let swapped = Cell { row: cell.col, col: cell.row, ..cell };
    let mut advice = Diagnostic::advice(Code::GoalOffGrid, format!("the goal {} is off the grid", show(cell)))
        .label(goal.span, "this goal")
        .advise(format!("a cell is its row and then its column, from 0, and the last is {}", show(last)));
    if let Some(from_zero) = from_zero
        && shape.index(from_zero).is_some()
    {
        advice = advice.note(format!("if it was counted from 1, it is {}", show(from_zero)));
    }
    if shape.index(swapped).is_some() {
        advice = advice.note(format!("if x and y are swapped, it is {}", show(swapped)));
    }
    Some(advice)
}

/// A cell that `condition` wants the walker on, if all that it would accept are off the grid.
fn cell_off_grid(search: &mut Search, condition: &Expr) -> Option<Cell> {
    if let Kind::If(parts) = &condition.kind {
        let [first, second, otherwise] = &**parts;
        let is_conjunction = otherwise.literal() == Some(&Value::Bool(false));
        return if is_conjunction {
            cell_off_grid(search, first).or_else(|| cell_off_grid(search, second))
        } else {
            None
        };
    }
    let is_walker = |side: &Expr| matches!(side.kind, Kind::Pos);
    let target = match condition.op()? {
        (Op::Eq, [walker, target] | [target, walker]) if is_walker(walker) => target,
        // On a torus the look-up has a third operand, and wraps.
        (Op::In, [walker, target]) if is_walker(walker) => target,
        _ => return None,
    };
    if !target.is_fixed() {
        return None;
    }
    let is_off = |value: &Value| value.cell().is_some_and(|cell| search.shape.index(cell).is_none());
    let target = search.eval.instance.borrowed(target).ok()?;
    match target.set() {
        Some(Set::Items(cells)) if cells.iter().all(is_off) => cells.first()?.cell(),
        None if is_off(&target) => target.cell(),
        _ => None,
    }
}

fn impassable_start(search: &mut Search) -> Option<Diagnostic> {
    let program = search.eval.instance.program;
    // Under `no revisits`, an impassable start is how a spec says that the first tile sinks.
    if !program.rules.passable.iter().any(|rule| lasting_condition(rule).is_some())
        || program.rules.no_revisits.is_some()
    {
        return None;
    }
    let start = search.start?;
    let starts = search.eval.instance.borrowed(start).ok()?;
    let mut check = |start_value: Value| {
        let cell = search.shape.place(start_value.cell()?, program.wraps())?;
        let rule = refusing_rule(search, &program.rules.passable, cell)?;
        // `avoid` holds at the start too, so the spec has seen to this.
        if refusing_rule(search, &program.rules.avoid, cell).is_some() {
            return None;
        }
        let message =
            format!("the start {} is impassable, and routes leave it all the same", cell.show(program.is_layered()));
        let advice = Diagnostic::advice(Code::ImpassableStart, message).label(start.span, "this start");
        let help = "check the start's row and column; to allow no route from such a cell, say `avoid pos in …`";
        Some(advice.label(rule, "this holds only for cells that a move enters").advise(help))
    };
    match starts.set() {
        Some(cells) => cells.iter().take(MOST_CELLS).find_map(check),
        None => check(starts.into_owned()),
    }
}

/// The rule that keeps the walker off a cell, whatever the time and the variables.
fn refusing_rule(search: &mut Search, rules: &[Stmt], cell: Cell) -> Option<Span> {
    search.eval.frame.state.pos = cell;
    rules.iter().find_map(|rule| {
        let (condition, span) = lasting_condition(rule)?;
        matches!(search.eval.truth(condition), Ok(false)).then_some(span)
    })
}

/// The condition of a rule that reads nothing but the cell.
fn lasting_condition(rule: &Stmt) -> Option<(&Expr, Span)> {
    let Stmt::Require(condition, span) = rule else { return None };
    let is_lasting = condition.free.is_empty() && !condition.needs.any_of(Needs::CLOCKS | Needs::VARIABLES);
    is_lasting.then_some((condition, *span))
}

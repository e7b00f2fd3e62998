//! Advice: what is legal in a case, but is likely to be why its answer surprises. It never changes an answer.
//!
//! To add some, write a function of a [`Search`] and list it in [`CHECKS`]. It runs for every case, so keep it cheap.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::budget::Budget;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::eval::{Eval, Frame, Instance};
use crate::ir::{Expr, Kind, Needs, Op, Program, Question, Stmt};
use crate::value::{Cell, Set, Shape, Value};

/// A check finds nothing where it meets an error: the search reports those.
type Check = fn(&mut Search) -> Option<Diagnostic>;

const CHECKS: [Check; 4] = [goal_off_grid, goal_in_wall, empty_goal, impassable_start];
/// Bounds on the work for one case.
const MOST_ASKINGS: usize = 8;
const MOST_CELLS: usize = 16;

/// A question that the outputs ask, with arguments that are known before any search.
struct Asking<'p> {
    question: &'p Question,
    arguments: Vec<Expr>,
    /// Present if all cases get the same advice; it is set once one has been checked.
    is_done: Option<AtomicBool>,
}

impl<'p> Asking<'p> {
    fn new(program: &Program, question: &'p Question, arguments: Vec<Expr>) -> Self {
        let is_alike = arguments.is_empty() && goes_by_tiles_alone(program, question);
        Asking { question, arguments, is_done: is_alike.then(AtomicBool::default) }
    }
}

/// What a check looks at: one question, asked of one case.
struct Search<'a> {
    eval: Eval<'a>,
    shape: Shape,
    start: Option<&'a Expr>,
    goal: Option<&'a Expr>,
    /// Where the goal wants the walker, if that is on a few fixed cells.
    wanted: Option<&'a Wanted>,
}

struct Wanted {
    cells: Vec<Cell>,
    /// They wrap round a torus.
    wraps: bool,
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

    /// What the spec alone shows.
    pub fn without_input(program: &Program) -> Vec<Diagnostic> {
        if program.input.is_none() {
            return Adviser::new(program).advise(&Instance::new(program, Budget::for_a_glance()));
        }
        let goal = program.rules.goal.as_ref().filter(|goal| !program.wraps() && is_surely_off_grid(goal));
        let advice = goal.map(|goal| {
            Diagnostic::advice(Code::GoalOffGrid, "the goal is off every grid")
                .label(goal.span, "this goal")
                .advise("rows and columns count from 0, so the last cell is `(rows - 1, cols - 1)`")
        });
        advice.and_then(|advice| silenceable(advice, program)).into_iter().collect()
    }

    pub fn advise(&self, case: &Instance) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for asking in &self.askings {
            let settings = &asking.question.settings;
            if asking.is_done.as_ref().is_some_and(|is_done| is_done.load(Ordering::Relaxed)) {
                continue;
            }
            if settings.is_empty() {
                self.check(case, asking, &mut found);
                // Threads finish out of order, and advice must name the first case that earns it.
                if let Some(is_done) = asking.is_done.as_ref().filter(|_| case.case == 1) {
                    is_done.store(true, Ordering::Relaxed);
                }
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
        let wanted = goal.and_then(|goal| wanted_cells(case, goal));
        let mut search = Search { eval: Eval::new(case, &mut frame), shape, start, goal, wanted: wanted.as_ref() };
        for (check, earliest) in CHECKS.iter().zip(&self.earliest) {
            if earliest.load(Ordering::Relaxed) <= case.case {
                continue;
            }
            let Some(mut advice) = check(&mut search) else { continue };
            earliest.fetch_min(case.case, Ordering::Relaxed);
            if program.input.is_some() {
                advice = advice.note(format!("in case {}", case.case));
            }
            found.extend(silenceable(advice, program));
        }
    }
}

/// `None` if it is silenced.
fn silenceable(advice: Diagnostic, program: &Program) -> Option<Diagnostic> {
    let silencer = format!("if this is meant, end the line with `// allow({})`", advice.code());
    (!advice.is_silenced(&program.source)).then(|| advice.note(silencer).in_spec(&program.source))
}

/// Whether the goal is one cell with a negative coordinate, or with the grid's height as its row or its width as its column.
fn is_surely_off_grid(goal: &Expr) -> bool {
    let Some((Op::Eq, [_, cell])) = goal.op() else { return false };
    let is_off = |(axis, coordinate): (usize, &Expr)| {
        matches!(coordinate.literal(), Some(Value::Int(..0)))
            || coordinate.op().is_some_and(|(op, _)| op == Op::Side(axis))
    };
    matches!(cell.op(), Some((Op::MakeCell, axes)) if axes.iter().enumerate().any(is_off))
}

/// Whether the start and the goal are tiles of one glyph that every grid has, and only tiles say what is passable.
fn goes_by_tiles_alone(program: &Program, question: &Question) -> bool {
    let tile_of =
        |set: &Expr| program.tiles.iter().find(|tile| matches!(set.kind, Kind::Const(id) if id == tile.cells));
    let is_landmark = |set: &Expr| {
        tile_of(set).is_some_and(|tile| tile.at_least_once && matches!(tile.ranges[..], [(low, high)] if low == high))
    };
    let goal = question.goal.as_ref().or(program.rules.goal.as_ref());
    let is_goal_a_landmark = matches!(goal.and_then(Expr::op), Some((Op::In, [walker, set, ..])) if matches!(walker.kind, Kind::Pos) && is_landmark(set));
    let mut conditions = program.rules.passable.iter().chain(&program.rules.avoid).filter_map(lasting_condition);
    is_goal_a_landmark
        && program.rules.start.as_ref().is_some_and(is_landmark)
        && conditions.all(|(condition, _)| reads_only_tiles(program, condition))
}

fn reads_only_tiles(program: &Program, expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Pos | Kind::Lit(Value::Bool(_)) | Kind::Op(Op::Tile(_), _) => true,
        Kind::Const(id) => program.constants[*id].definition.as_ref().is_some_and(|it| reads_only_tiles(program, it)),
        Kind::Op(Op::In | Op::Not | Op::Union | Op::Intersect | Op::Difference, parts) => {
            parts.iter().all(|part| reads_only_tiles(program, part))
        }
        Kind::If(parts) => parts.iter().all(|part| reads_only_tiles(program, part)),
        _ => false,
    }
}

fn askings(program: &Program) -> Vec<Asking<'_>> {
    let plain = || Asking::new(program, &program.questions[Program::BEST_ROUTE], vec![]);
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
                    askings.push(Asking::new(program, question, arguments.clone()));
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
    let (shape, program) = (search.shape, search.eval.instance.program);
    let Wanted { cells, wraps } = search.wanted?;
    let cell = *cells.first().filter(|_| !wraps && cells.iter().all(|&cell| shape.index(cell).is_none()))?;
    let show = |cell: Cell| cell.show(program.is_layered());
    let last = Cell::from_axes(shape.sides().map(|side| side - 1));
    let advice = Diagnostic::advice(Code::GoalOffGrid, format!("the goal {} is off the grid", show(cell)))
        .label(goal.span, "this goal")
        .advise(format!("a cell is its row and then its column, from 0, and the last is {}", show(last)));
    Some(with_other_readings(advice, cell, search))
}

/// Notes which cell may have been meant.
fn with_other_readings(mut advice: Diagnostic, cell: Cell, search: &mut Search) -> Diagnostic {
    let program = search.eval.instance.program;
    let is_layered = program.is_layered();
    let from_zero = cell.minus(Cell { layer: i32::from(is_layered), row: 1, col: 1 });
    let swapped = Cell { row: cell.col, col: cell.row, ..cell };
    for (reading, other) in [("it was counted from 1", from_zero), ("x and y are swapped", Some(swapped))] {
        let on_grid = other.filter(|&other| search.shape.index(other).is_some());
        if let Some(other) = on_grid.filter(|&other| refusing_rule(search, &program.rules.passable, other).is_none()) {
            advice = advice.note(format!("if {reading}, it is {}", other.show(is_layered)));
        }
    }
    advice
}

fn goal_in_wall(search: &mut Search) -> Option<Diagnostic> {
    let (goal, program) = (search.goal?, search.eval.instance.program);
    program.rules.passable.iter().find_map(lasting_condition)?;
    let cells = &search.wanted?.cells;
    let mut rules = cells.iter().map(|&cell| {
        search.shape.index(cell)?;
        refusing_rule(search, &program.rules.passable, cell)
    });
    let rule = rules.next().flatten().filter(|_| rules.all(|rule| rule.is_some()))?;
    // A start is not entered, so it may be a goal all the same.
    let starts = search.eval.instance.borrowed(search.start?).ok()?;
    if starts.members().any(|start| start.cell().is_some_and(|start| cells.contains(&start))) {
        return None;
    }
    let message = format!("the goal {} is impassable, so no move can enter it", cells[0].show(program.is_layered()));
    let advice =
        Diagnostic::advice(Code::GoalInWall, message).label(goal.span, "this goal").label(rule, "this closes it");
    Some(with_other_readings(advice.advise("a cell is its row and then its column, from 0"), cells[0], search))
}

fn empty_goal(search: &mut Search) -> Option<Diagnostic> {
    let goal = search.goal?;
    search.wanted.filter(|wanted| wanted.cells.is_empty())?;
    let advice =
        Diagnostic::advice(Code::EmptyGoal, "the goal is empty, so there is no route").label(goal.span, "no cells");
    Some(advice.advise(
        "check that the grid has the goal's tile; `a & b` is the cells that are in both, and `a | b` in either",
    ))
}

fn wanted_cells(case: &Instance, condition: &Expr) -> Option<Wanted> {
    if let Kind::If(parts) = &condition.kind {
        let [first, second, otherwise] = &**parts;
        otherwise.literal().filter(|value| **value == Value::Bool(false))?;
        return wanted_cells(case, first).or_else(|| wanted_cells(case, second));
    }
    let is_walker = |side: &Expr| matches!(side.kind, Kind::Pos);
    let (target, wraps) = match condition.op()? {
        (Op::Eq, [walker, target] | [target, walker]) if is_walker(walker) => (target, false),
        // On a torus the look-up has a third operand.
        (Op::In, [walker, target, torus @ ..]) if is_walker(walker) => (target, !torus.is_empty()),
        _ => return None,
    };
    let target = case.borrowed(Some(target).filter(|target| target.is_fixed())?).ok()?;
    let cells = match target.set() {
        Some(Set::Cells(cells)) => cells.cells().take(MOST_CELLS + 1).collect(),
        Some(cells) => cells.iter().take(MOST_CELLS + 1).filter_map(|cell| cell.cell()).collect(),
        None => vec![target.cell()?],
    };
    (cells.len() <= MOST_CELLS).then_some(Wanted { cells, wraps })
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

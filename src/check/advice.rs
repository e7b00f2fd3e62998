//! Advice on a spec that is legal, but has something that is likely to be why its answer surprises.

use super::Checker;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Accepted, Clock, Expr, Kind, Op, Place, Program, Question, Stmt, Type, Wanted, each_stmt};
use crate::syntax::ast::Decl;
use crate::value::Value;

/// Tiles of these names are seldom mere floor.
const HAZARD_WORDS: [&str; 20] = [
    "door", "gate", "lock", "lava", "fire", "trap", "pit", "hole", "spike", "mine", "bomb", "poison", "monster",
    "guard", "enemy", "portal", "teleport", "key", "门", "陷阱",
];

impl Checker<'_> {
    pub(super) fn advise(&mut self) {
        let program = &self.program;
        let mut advice = unchanged_variables(program);
        advice.extend(idle_costs(program));
        advice.extend(least_of_another_route(program));
        advice.extend(offsets_as_cells(program));
        advice.extend(self.never_passable());
        advice.extend(self.drawn_spaces());
        advice.into_iter().for_each(|advice| self.warn(advice));
    }

    /// For a tile that nothing mentions.
    pub(super) fn advise_on_idle_tile(&mut self, index: usize) {
        let (program, tile) = (&self.program, &self.program.tiles[index]);
        let name = tile.name.to_lowercase();
        let values = program.grid.as_ref().and_then(|grid| grid.values);
        let mut reads_the_grid = false;
        program.rules.each_stmt(&mut |stmt| {
            reads_the_grid |=
                stmt.expr().find(&|part| matches!(part.kind, Kind::Const(id) if Some(id) == values)).is_some();
        });
        if is_hazard(&name) && !reads_the_grid {
            let name = &tile.name;
            let advice = Diagnostic::advice(
                Code::IdleTile,
                format!("no rule mentions `{name}`, so it is the same as floor"),
            )
            .label(tile.span, "it has no effect")
            .advise(format!(
                "a tile's name means nothing by itself; add a rule such as `{name} impassable` or `on {name} {{ … }}`"
            ));
            self.warn(advice);
        }
    }

    fn never_passable(&self) -> Vec<Diagnostic> {
        let rules = self.declarations().filter_map(|(declaration, span)| match declaration {
            Decl::Passability { cells, when } => Some((self.program.source.slice(cells.span), when.is_some(), span)),
            _ => None,
        });
        let (conditional, closing): (Vec<_>, Vec<_>) =
            rules.take(256).partition(|&(_, has_condition, _)| has_condition);
        let advice = conditional.iter().filter_map(|&(cells, _, span)| {
            let takes_in = |all: &str| all == cells || all.split('|').any(|part| part.trim() == cells);
            let (.., other) = closing.iter().find(|(all, ..)| takes_in(all))?;
            let message = format!("this has no effect, because `{cells}` is also impassable");
            let advice = Diagnostic::advice(Code::NeverPassable, message).label(span, "this rule");
            Some(
                advice
                    .label(*other, "this holds at all times")
                    .advise("keep the `passable when`, which alone closes it at other times"),
            )
        });
        advice.collect()
    }

    /// A drawn row that is all spaces is a blank line, even where the space is a tile.
    fn drawn_spaces(&self) -> Option<Diagnostic> {
        self.program.tiles.iter().find(|tile| tile.has(' ' as i64))?;
        let drawing = self.declarations().find_map(|(declaration, _)| match declaration {
            Decl::GridText(text) => Some(text.span),
            _ => None,
        })?;
        let lines: Vec<&str> = self.program.source.slice(drawing).split_inclusive('\n').collect();
        let rows = lines.get(1..lines.len() - 1)?;
        let indent_of = |row: &&str| row.len() - row.trim_start().len();
        let indent = rows.iter().filter(|row| !row.trim().is_empty()).map(indent_of).min()?;
        let place = 1 + rows.iter().position(|row| row.trim().is_empty() && row.len() > indent + 1)?;
        let start = drawing.start as usize + lines[..place].concat().len();
        let advice =
            Diagnostic::advice(Code::StraySpaces, "this row of spaces is taken for a blank line, and not for floor");
        let help = "draw the floor with a glyph that shows, such as `.`";
        Some(advice.label(Span::new(start, start + lines[place].len() - 1), "all spaces").advise(help))
    }
}

pub fn is_hazard(name: &str) -> bool {
    HAZARD_WORDS.contains(&name.strip_suffix('s').unwrap_or(name))
}

fn unchanged_variables(program: &Program) -> Vec<Diagnostic> {
    let (rules, mut is_changed) = (&program.rules, vec![false; program.rules.variables.len()]);
    rules.each_stmt(&mut |stmt| match stmt {
        // Keeping a list sorted changes nothing by itself.
        Stmt::Assign(_, value, _) if value.op().is_some_and(|(operator, _)| operator == Op::Sort) => {}
        Stmt::Assign(Place::Var(index), ..) => is_changed[*index] = true,
        _ => {}
    });
    let needs = rules.goal.iter().chain(&rules.arrive_when).fold(rules.needs(), |needs, goal| needs | goal.needs);
    let is_idle = |&index: &usize| !is_changed[index] && needs.variables >> index & 1 == 1;
    let idle = (0..is_changed.len()).filter(is_idle).map(|index| &rules.variables[index]);
    let advice = idle.filter(|variable| !variable.starts_anywhere).map(|variable| {
        let name = &variable.name;
        Diagnostic::advice(Code::NeverChanged, format!("nothing ever changes `{name}`, so it keeps its first value"))
            .label(variable.span, "this variable")
            .advise(format!(
                "change it in a move or an `on` block, as in `on TILE {{ {name} = … }}`; a constant is a `let`"
            ))
    });
    advice.collect()
}

fn idle_costs(program: &Program) -> Option<Diagnostic> {
    let (rules, asked) = (&program.rules, &program.questions[Program::FIRST_ASKED..]);
    let reads_the_cost = |expr: &Expr| expr.needs.any_of(Clock::Cost.needs());
    let is_of_the_cost = |question: &Question| {
        matches!(question.demand.wanted, Wanted::BestRoute | Wanted::BestRoutes | Wanted::Strategy(Some(Clock::Cost)))
            || question.subject.iter().chain(&question.goal).any(reads_the_cost)
    };
    let is_read =
        rules.needs().any_of(Clock::Cost.needs()) || rules.goal.iter().chain(&rules.arrive_when).any(reads_the_cost);
    if asked.is_empty() || is_read || asked.iter().any(is_of_the_cost) {
        return None;
    }
    let mut first = None;
    rules.each_stmt(&mut |stmt| first = first.or(matches!(stmt, Stmt::Costs(_)).then(|| stmt.expr().span)));
    let advice = Diagnostic::advice(Code::IdleCosts, "no question reads the cost, so `costs` has no effect");
    Some(
        advice
            .label(first?, "this cost")
            .advise("ask for `least(cost)`; or if the move is to take time, write `takes`"),
    )
}

/// Where several routes are accepted, a `least` need not be true of the one that is printed.
fn least_of_another_route(program: &Program) -> Option<Diagnostic> {
    let asked = &program.questions[Program::FIRST_ASKED..];
    asked.iter().find(|question| question.demand.wanted == Wanted::BestRoute)?;
    let least = asked.iter().find(|question| match (question.demand.wanted, program.accepted) {
        (Wanted::Least(_), Accepted::Any) => true,
        (Wanted::Least(clock), Accepted::AnyBest) => clock != program.rules.cost_clock(),
        _ => false,
    })?;
    let advice =
        Diagnostic::advice(Code::LeastOfAnotherRoute, "this may be of another route than the one that is printed");
    Some(
        advice
            .label(least.span, "the least over all routes")
            .advise("for the printed route, write `size(route)` or `last(along(cost))`"),
    )
}

/// `pos = d`, where `d` runs over directions.
fn offsets_as_cells(program: &Program) -> Vec<Diagnostic> {
    let points_back = |value: Value| value.cell().is_some_and(|cell| cell.axes().iter().any(|&axis| axis < 0));
    let has_directions = |over: &Expr| {
        let listed = over.op().map_or(&[][..], |(_, parts)| parts).iter().filter_map(|part| part.literal().cloned());
        over.ty.member() == Some(Type::Cell)
            && over.literal().into_iter().flat_map(Value::members).chain(listed).any(points_back)
    };
    let mut advice = Vec::new();
    for step in &program.rules.moves {
        each_stmt(&step.body, &mut |stmt| {
            if let Stmt::Assign(Place::Pos, Expr { kind: Kind::Local(local), span: value, .. }, span) = stmt
                && step.parameters.iter().any(|(parameter, over)| parameter == local && has_directions(over))
            {
                let stepping = format!("pos += {}", program.source.slice(*value));
                let own = Diagnostic::advice(Code::OffsetAsCell, "this takes an offset for the cell to go to");
                advice.push(own.label(*span, "here").advise("to step by an offset, add it:").example(*span, stepping));
            }
        });
    }
    advice
}

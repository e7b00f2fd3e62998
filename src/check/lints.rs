//! Warnings for specs that are legal but probably wrong.

use super::Checker;
use super::names::GlobalKind;
use crate::budget::Budget;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::eval::Instance;
use crate::ir::{self, Expr, Item, Kind, Op, Place, Stmt};
use crate::value::Value;

const WALL_WORDS: [&str; 14] = [
    "wall", "rock", "stone", "obstacle", "block", "blocked", "barrier", "forest", "tree", "void", "fence", "墙",
    "墙壁", "障碍",
];

impl Checker<'_> {
    pub(super) fn warn(&mut self, diagnostic: Diagnostic) {
        let code = diagnostic.code();
        self.report(diagnostic.note(format!("if this is meant, end the line with `// allow({code})`")));
    }

    pub(super) fn unused(&mut self, name: &str, span: Span) {
        if !name.starts_with('_') {
            self.warn(
                Diagnostic::warning(Code::Unused, format!("`{name}` is never used"))
                    .label(span, "declared here")
                    .advise("use it, remove it, or begin its name with `_`"),
            );
        }
    }

    pub(super) fn lint(&mut self) {
        let mut unused: Vec<_> = self
            .globals
            .iter()
            .filter(|(_, global)| !global.is_used)
            .map(|(name, global)| (global.span, *name, global.kind))
            .collect();
        unused.sort_by_key(|&(span, ..)| span);
        for (span, name, kind) in unused {
            match kind {
                GlobalKind::Tile(_) if self.program.rules.start.is_none() || self.names_the_floor() => {}
                GlobalKind::Tile(index) if self.looks_like_a_wall(index) => self.lint_open_wall(index),
                GlobalKind::Tile(index) => self.advise_on_idle_tile(index),
                GlobalKind::Read => {}
                _ => self.unused(name, span),
            }
        }
        self.lint_slides();
        self.lint_goal();
        self.advise();
    }

    /// Rules that say where the walker may go need not name the tiles where it may not.
    fn names_the_floor(&self) -> bool {
        let tiles = self.program.tiles.iter().enumerate();
        let mut plain = tiles.filter(|&(index, tile)| {
            !tile.at_most_once && !self.looks_like_a_wall(index) && !super::advice::is_hazard(&tile.name.to_lowercase())
        });
        let is_drawn_as_floor =
            |tile: &ir::Tile| ['.' as i64, ' ' as i64, '0' as i64, 0].into_iter().any(|value| tile.has(value));
        plain.any(|(index, tile)| {
            (index == 0 || is_drawn_as_floor(tile))
                && self.globals.get(tile.name.as_str()).is_some_and(|global| global.is_used)
        })
    }

    fn looks_like_a_wall(&self, index: usize) -> bool {
        let tile = &self.program.tiles[index];
        let name = tile.name.to_lowercase();
        let is_named_wall = WALL_WORDS.contains(&name.strip_suffix('s').unwrap_or(&name));
        is_named_wall || "#█".chars().any(|glyph| tile.ranges.contains(&(glyph as i64, glyph as i64)))
    }

    fn lint_open_wall(&mut self, index: usize) {
        let tile = &self.program.tiles[index];
        let message = format!("no rule mentions `{}`, so the walker goes straight through it", tile.name);
        let tiles =
            self.declarations().find(|(_, span)| span.to(tile.span) == *span).map_or(tile.span, |(_, span)| span);
        let line_end = self.program.source.line_around(Span { start: tiles.end, ..tiles }).end;
        let warning = Diagnostic::warning(Code::OpenWall, message)
            .label(tile.span, "looks like a wall")
            .advise("a tile's name means nothing by itself; add a rule:")
            .example(Span::new(line_end, line_end), format!("\n{} impassable", tile.name));
        self.warn(warning);
    }

    /// Warns if the comparison can only come out one way. Inside a function that may be so for one call alone.
    pub(super) fn lint_comparison(&mut self, comparison: Expr) -> Expr {
        let Some((op, [left, right])) = comparison.op().filter(|_| self.expanding.is_empty()) else {
            return comparison;
        };
        // A call has the span of its function's body, which says nothing of the arguments.
        let is_written_here = |side: &Expr| comparison.span.to(side.span) == comparison.span;
        let is_same = is_written_here(left)
            && is_written_here(right)
            && self.program.source.slice(left.span) == self.program.source.slice(right.span)
            && left.literal().is_none();
        let ranges = if is_same { Some(((0, 0), (0, 0))) } else { plain_range(left).zip(plain_range(right)) };
        let verdict = ranges.and_then(|((a, b), (c, d))| {
            let (always, never) = match op {
                Op::Lt | Op::Ge => (b < c, a >= d),
                Op::Gt | Op::Le => (a > d, b <= c),
                _ => (a == b && (a, b) == (c, d), b < c || a > d),
            };
            (always || never).then_some(always != matches!(op, Op::Ge | Op::Le | Op::Ne))
        });
        let stray_glyph = match (left.op(), right.literal(), &self.grid.values) {
            (Some((Op::Index, [map, ..])), Some(value), Some(grid))
                if matches!(op, Op::Eq | Op::Ne) && super::const_id(map) == super::const_id(grid) =>
            {
                value.number().is_some_and(|value| {
                    !self.program.tiles.is_empty() && !self.program.tiles.iter().any(|tile| tile.has(value))
                })
            }
            _ => false,
        };
        let is_outcome = matches!(left.kind, Kind::Ask(asked, _) if crate::questions::get(self.program.questions[asked].kind).name == "outcome");
        let stray_outcome = is_outcome
            && matches!(op, Op::Eq | Op::Ne)
            && matches!(right.literal(), Some(Value::Text(word)) if !["win", "lose", "draw"].contains(&word.as_str()));
        if let Some(verdict) = verdict.or((stray_glyph || stray_outcome).then_some(op == Op::Ne)) {
            let help = if stray_outcome {
                "an outcome is \"win\", \"lose\" or \"draw\""
            } else if stray_glyph {
                "no tile has this value, so no grid can hold it"
            } else {
                "check the numbers: `x % n` runs from 0 to n - 1, and `t` is never negative"
            };
            self.warn(
                Diagnostic::warning(Code::ConstantCondition, format!("this is always {verdict}"))
                    .label(comparison.span, format!("always {verdict}"))
                    .advise(help),
            );
        }
        comparison
    }

    /// `while pos + d not in wall` never stops at the edge: a cell off the grid is in no tile.
    fn lint_slides(&mut self) {
        let program = &self.program;
        let mentions_border = |item: &Item| matches!(item, Item::Require(condition) if program.reaches(condition, &mut |part| matches!(part.kind, Kind::Op(Op::Border, _))));
        if program.wraps()
            || program.input.as_ref().is_some_and(|input| input.header.iter().chain(&input.case).any(mentions_border))
        {
            return;
        }
        let mut conditions = Vec::new();
        program.rules.each_stmt(&mut |stmt| collect_loops(stmt, &mut conditions));
        let instance = Instance::new(program, Budget::for_a_glance());
        let is_fenced_by = |walls: &Expr| {
            let (Ok(Value::Set(walls)), Ok(shape)) = (instance.fixed(walls), instance.shape()) else { return false };
            let on_edge = |cell: &crate::value::Cell| {
                cell.row == 0 || cell.col == 0 || cell.row == shape.rows - 1 || cell.col == shape.cols - 1
            };
            (0..shape.size())
                .map(|index| shape.cell(index))
                .filter(on_edge)
                .all(|cell| walls.contains(&Value::Cell(cell)))
        };
        let mut warnings = Vec::new();
        for condition in conditions {
            let tests = conjuncts(condition);
            let ahead = |test: &'_ Expr| matches!(test.op(), Some((Op::In, [cell, _])) if cell.ty == ir::Type::Cell && matches!(cell.kind, Kind::Op(Op::Add | Op::Sub, _)));
            let open_ended = tests.iter().find_map(|test| match test.op() {
                Some((Op::Not, [inside])) if ahead(inside) => inside.op().map(|(_, parts)| (test.span, &parts[1])),
                _ => None,
            });
            if let Some((span, _)) = open_ended
                .filter(|(_, walls)| !(tests.iter().any(|test| ahead(test)) || walls.is_fixed() && is_fenced_by(walls)))
            {
                let help = "a cell off the grid is in no tile, so the slide runs off the edge and the move is lost; test for `in floor`, or state in `input` that `require all(c in border: c in wall)`";
                warnings.push(
                    Diagnostic::warning(Code::SlidesOffGrid, "nothing stops this slide at the edge of the grid")
                        .label(span, "also true off the grid")
                        .advise(help),
                );
            }
        }
        warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    fn lint_goal(&mut self) {
        let rules = &self.program.rules;
        let Some(goal) =
            rules.goal.as_ref().filter(|goal| goal.needs.any_of(ir::Needs::POS) && !rules.moves.is_empty())
        else {
            return;
        };
        let goal_tiles = self.tiles_tested_by(goal);
        let closing = rules.passable.iter().chain(&rules.avoid).find_map(|stmt| {
            let (Stmt::Require(_, rule), Some((Op::Not, [inside]))) = (stmt, stmt.expr().op()) else { return None };
            let closed: Vec<(i64, i64)> =
                self.tiles_tested_by(inside).iter().flat_map(|tile| tile.ranges.clone()).collect();
            let is_closed = |&(low, high): &(i64, i64)| closed.iter().any(|&(from, to)| from <= low && high <= to);
            (!goal_tiles.is_empty() && goal_tiles.iter().all(|tile| tile.ranges.iter().all(is_closed))).then_some(*rule)
        });
        let mut walks = false;
        rules.each_stmt(&mut |stmt| walks |= matches!(stmt, Stmt::Assign(Place::Pos, ..)));
        let diagnostic =
            Diagnostic::warning(Code::UnreachableGoal, "no move can enter the goal").label(goal.span, "the goal");
        match closing {
            Some(rule) => self.warn(
                diagnostic.label(rule, "this closes every cell of it").advise("leave the goal's tile out of that rule"),
            ),
            None if !walks => {
                self.warn(diagnostic.advise("no move changes `pos`; add `pos += d` to a move, or `move orthogonal`"))
            }
            None => {}
        }
    }

    /// The tiles of `pos in a | b`; none if the condition has another form.
    fn tiles_tested_by(&self, condition: &Expr) -> Vec<&ir::Tile> {
        let Some((Op::In, [Expr { kind: Kind::Pos, .. }, set, ..])) = condition.op() else { return vec![] };
        let (mut pending, mut tiles) = (vec![set], vec![]);
        while let Some(set) = pending.pop() {
            match (&set.kind, self.program.tiles.iter().find(|tile| tile.cells == super::const_id(set))) {
                (Kind::Op(Op::Union, parts), _) => pending.extend(parts),
                (Kind::Const(_), Some(tile)) => tiles.push(tile),
                _ => return vec![],
            }
        }
        tiles
    }
}

/// The range of a number that can be told without knowing any constant.
fn plain_range(expr: &Expr) -> Option<(i64, i64)> {
    match &expr.kind {
        Kind::Lit(Value::Int(number)) => Some((*number, *number)),
        Kind::Clock(_) | Kind::Op(Op::Abs | Op::Size | Op::Manhattan, _) => Some((0, i64::MAX)),
        Kind::Op(Op::Mod, parts) => Some((
            0,
            parts[1]
                .literal()
                .and_then(Value::number)
                .filter(|&modulus| modulus > 0)
                .map_or(i64::MAX, |modulus| modulus - 1),
        )),
        _ => None,
    }
}

fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match &condition.kind {
        Kind::If(parts) if parts[2].literal() == Some(&Value::Bool(false)) => {
            [conjuncts(&parts[0]), conjuncts(&parts[1])].concat()
        }
        _ => vec![condition],
    }
}

/// The conditions of `while` loops in a statement's own expression, functions included, and of the statement itself.
fn collect_loops<'e>(stmt: &'e Stmt, conditions: &mut Vec<&'e Expr>) {
    if let Stmt::While(condition, _) = stmt {
        conditions.push(condition);
    }
    let mut pending = vec![stmt.expr()];
    while let Some(expr) = pending.pop() {
        if let Kind::Block(block) = &expr.kind {
            ir::each_stmt(block, &mut |inner| {
                conditions.extend(matches!(inner, Stmt::While(..)).then(|| inner.expr()))
            });
        }
        expr.each_child(&mut |child| pending.push(child));
    }
}

//! The names that every spec starts with.

use super::{Checker, cell_set, literal, op, unknown};
use crate::builtins::FUNCTIONS;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Clock, Expr, Kind, Needs, Op, Program, Type};
use crate::questions;
use crate::value::{Cell, Set, Value};

#[derive(Clone, Copy)]
pub struct BuiltIn {
    pub name: &'static str,
    /// How it is written, with its arguments.
    pub usage: &'static str,
    pub about: &'static str,
}

macro_rules! built_ins {
    ($($name:literal $usage:literal $about:literal;)*) => { &[$(BuiltIn { name: $name, usage: $usage, about: $about }),*] };
}

/// Those that the checker itself gives a meaning. Functions and questions have tables of their own.
const NAMES: &[BuiltIn] = built_ins! {
    "t" "t" "The time: of departure in a move's body, of arrival everywhere else.";
    "pos" "pos" "The walker's cell.";
    "cost" "cost" "The cost of the route so far.";
    "moves" "moves" "The number of moves made so far.";
    "grid" "grid" "The map from each cell to its glyph or number.";
    "case" "case" "The number of the case, from 1.";
    "none" "none" "No value. `E else F` replaces it.";
    "true" "true" "The condition that always holds.";
    "false" "false" "The condition that never holds.";
    "cells" "cells" "Every cell of the grid.";
    "border" "border" "The outermost cells of the grid.";
    "rows" "rows" "The height of the grid.";
    "cols" "cols" "The width of the grid.";
    "layers" "layers" "The number of layers of the grid.";
    "up" "up" "The offset (-1, 0).";
    "down" "down" "The offset (1, 0).";
    "left" "left" "The offset (0, -1).";
    "right" "right" "The offset (0, 1).";
    "orthogonal" "orthogonal" "The offsets to the 4 side neighbours; 6 on a layered grid.";
    "diagonal" "diagonal" "The offsets to the 4 corner neighbours in a layer.";
    "king" "king" "The offsets to the 8 neighbours; 26 on a layered grid.";
    "knight" "knight" "The 8 offsets of a chess knight.";
    "min" "min(a, b)" "The least of its arguments; or `min(x in S: E)`.";
    "max" "max(a, b)" "The greatest of its arguments; or `max(x in S: E)`.";
    "any" "any(x in S: condition)" "Whether the condition holds for some member.";
    "all" "all(x in S: condition)" "Whether the condition holds for every member.";
    "count" "count(x in S: condition)" "For how many members the condition holds.";
    "sum" "sum(x in S: value)" "The values added up.";
    "list" "list(x in S: value)" "The values in order.";
    "set" "set(x in S: value)" "The set of the values.";
    "map" "map(x in S: value)" "A map from each member to its value; or with `by KEY`, from each key.";
    "group" "group(x in S by key: value)" "A map from each key to the list of its values; a missing key gives `[]`.";
    "bisect" "bisect(x in a..b: condition)" "The first member for which it holds, by halving. It must stay true from there.";
};

pub fn built_ins() -> impl Iterator<Item = BuiltIn> {
    let questions =
        questions::all().iter().map(|kind| BuiltIn { name: kind.name, usage: kind.usage, about: kind.about });
    let functions =
        FUNCTIONS.iter().map(|function| BuiltIn { name: function.name, usage: function.usage, about: function.about });
    NAMES.iter().copied().chain(questions).chain(functions)
}

pub fn built_in(name: &str) -> Option<BuiltIn> {
    built_ins().find(|built_in| built_in.name == name)
}

impl Checker<'_> {
    /// The value of a built-in name that needs no arguments.
    pub(super) fn built_in_value(&mut self, name: &str, span: Span) -> Option<Expr> {
        let way = |row, col| literal(Value::Cell(Cell::flat(row, col)), Type::Cell, span);
        let side = |this: &mut Self, axis| op(Op::Side(axis), [this.cells(span)], Type::Int, span);
        Some(match name {
            "t" => self.clock(Clock::Time, span),
            "moves" => self.clock(Clock::Moves, span),
            "cost" if self.program.rules.cost_items.is_some() => self.fail(
                Diagnostic::error(Code::Misplaced, "a cost that is a list can only be asked about")
                    .label(span, "a list here")
                    .advise("use `least(cost)` or `most(cost)`, and keep what the rules must read in a state variable"),
            ),
            "cost" => self.clock(Clock::Cost, span),
            "pos" => self.pos(span),
            "grid" => self.grid_values(span),
            "case" => Expr {
                kind: Kind::Const(Program::CASE),
                ty: Type::Int,
                span,
                needs: Needs::CASE,
                free: vec![],
                depth: 1,
            },
            "none" => unknown(span),
            "true" | "false" => super::truth(name == "true", span),
            "cells" => self.cells(span),
            "border" => op(Op::Border, [self.cells(span)], cell_set(), span),
            "layers" => side(self, 0),
            "rows" => side(self, 1),
            "cols" => side(self, 2),
            "up" => way(-1, 0),
            "down" => way(1, 0),
            "left" => way(0, -1),
            "right" => way(0, 1),
            "orthogonal" | "diagonal" | "king" | "knight" => self.offsets(name, span),
            _ => return None,
        })
    }

    pub(super) fn clock(&self, clock: Clock, span: Span) -> Expr {
        Expr::new(Kind::Clock(self.program.rules.clocks[clock as usize]), Type::Int, span)
    }

    pub(super) fn offsets(&self, name: &str, span: Span) -> Expr {
        let belongs = |cell: &Cell| match (name, cell.axes().map(i32::abs)) {
            ("orthogonal", sizes) => sizes.iter().sum::<i32>() == 1,
            ("diagonal", sizes) => sizes == [0, 1, 1],
            ("knight", sizes) => sizes == [0, 1, 2] || sizes == [0, 2, 1],
            (_, sizes) => sizes.iter().max() == Some(&1),
        };
        let depth = i32::from(self.grid.layered);
        let near = (-depth..=depth)
            .flat_map(|layer| (0..25).map(move |index| Cell { layer, row: index / 5 - 2, col: index % 5 - 2 }));
        literal(Set::from_iter(near.filter(belongs).map(Value::Cell)).into(), cell_set(), span)
    }
}

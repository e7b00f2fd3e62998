//! Blocks of statements, for moves, `on` blocks and functions.

use super::features::*;
use super::productions::Sort;
use super::writer::Writer;

#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Move,
    OpponentsMove,
    Trigger,
    /// A function that returns this sort.
    Function(Sort),
}

#[derive(Clone, Copy)]
enum Statement {
    Template(&'static str),
    Bind,
    ChangeLocal,
    ChangeVariable,
    If,
    Chance,
    For,
    While,
    Return(Sort),
}

use Statement::Template;

const ANYWHERE: &[(usize, Features, Statement)] = &[
    (2, ALWAYS, Statement::Bind),
    (3, ALWAYS, Statement::ChangeLocal),
    (3, ALWAYS, Statement::If),
    (2, LOOPS, Statement::For),
    (1, LOOPS, Statement::While),
];

const IN_RULES: &[(usize, Features, Statement)] = &[
    (3, ALWAYS, Template("require $bool or $bool")),
    (12, VARIABLES, Statement::ChangeVariable),
    (6, CHANCE, Statement::Chance),
    (1, WALKER, Template("pos += $way")),
    (1, WALKER | JUMPS, Template("pos = $place")),
    (1, WALKER | JUMPS, Template("pos -= $offset")),
];

const IN_OPPONENTS_MOVES: &[(usize, Features, Statement)] =
    &[(3, COSTS, Template("costs $int % 4")), (1, ORDERED, Template("says $int"))];

const IN_MOVES: &[(usize, Features, Statement)] = &[
    (1, WALKER | JUMPS, Template("for x0 in 1..3 { if pos + $way in floor { pos += $way } }")),
    (
        2,
        WALKER | JUMPS,
        Template(
            "for x0 in [$way] { while pos + x0 in floor and (pos + x0).row in 0..rows - 1 and (pos + x0).col in 0..cols - 1 { pos += x0 } }",
        ),
    ),
    (
        1,
        WALKER | JUMPS,
        Template(
            "for x0 in [$way] { while (pos + x0).row in 0..rows - 1 and (pos + x0).col in 0..cols - 1 and $bool { pos += x0; require $bool or $bool } }",
        ),
    ),
    (2, ORDERED, Template("says $int")),
    (2, TEXT, Template("says $glyph")),
    (5, DURATIONS, Template("takes 1 + $int % 3")),
    (2, DURATIONS, Template("takes $small")),
    (1, DURATIONS, Template("takes $int % 2")),
    (1, DURATIONS | LARGE_NUMBERS, Template("takes 3_000_000_001")),
    (5, COSTS, Template("costs $int % 4")),
    (2, COSTS, Template("costs $positive")),
    (1, COSTS, Template("costs 1 + $int % 3 * 2000")),
    (1, COSTS, Template("costs 20_000 * $positive")),
    (1, COSTS | LARGE_NUMBERS, Template("costs 1 + $int % 2 * 4_000_000_000_000_000")),
    (1, COSTS | FAULTS, Template("costs $int")),
    (4, LIST_COSTS, Template("costs [1 + $int % 2, $int % 3 - 1]")),
    (2, LIST_COSTS, Template("costs [$int % 2, $int % 3]")),
];

impl Writer {
    /// Up to `most` statements. The names that they bind stay in scope.
    pub fn statements(&mut self, within: Within, most: usize) -> Vec<String> {
        (0..most).filter_map(|_| self.perhaps(60, |this| this.statement(within))).collect()
    }

    pub fn block(&mut self, within: Within) -> String {
        self.without(ALWAYS, |this| {
            let mut statements = vec![this.part(|this| this.statement(within))];
            statements.extend(this.statements(within, 1));
            format!("{{ {} }}", statements.join("; "))
        })
    }

    pub fn function_block(&mut self, result: Sort) -> String {
        let first = self.expr(result);
        let name = self.bind("y", result, true);
        let mut statements = vec![format!("var {name} = {first}")];
        statements.extend(self.statements(Within::Function(result), 3));
        format!("{{ {}; return {name} }}", statements.join("; "))
    }

    fn statement(&mut self, within: Within) -> String {
        let mut options = ANYWHERE.to_vec();
        if self.depth == 0 {
            options.truncate(2);
        }
        match within {
            Within::Move => options.extend(IN_RULES.iter().chain(IN_MOVES)),
            Within::OpponentsMove => options.extend(IN_RULES.iter().chain(IN_OPPONENTS_MOVES)),
            Within::Trigger => options.extend(IN_RULES),
            Within::Function(result) => options.push((1, ALWAYS, Statement::Return(result))),
        }
        match self.choose(&options) {
            Template(template) => self.fill(template),
            Statement::Chance => self.chance(),
            Statement::ChangeVariable => self.change_variable(),
            Statement::Return(sort) => format!("if {} {{ return {} }}", self.expr(Sort::Bool), self.expr(sort)),
            Statement::ChangeLocal if self.scope.iter().any(|name| name.is_mutable) => self.change_local(),
            Statement::Bind | Statement::ChangeLocal => {
                let (sort, is_mutable) = (self.any_sort(), self.dice.chance(50));
                let value = self.expr(sort);
                format!("{} {} = {value}", if is_mutable { "var" } else { "let" }, self.bind("y", sort, is_mutable))
            }
            nesting => {
                self.depth -= 1;
                let text = self.without(ALWAYS, |this| this.nesting(nesting, within));
                self.depth += 1;
                text
            }
        }
    }

    /// A draw, and something that depends on it.
    pub fn chance(&mut self) -> String {
        let (over, sort, effect) = self.choose(&[
            (3, ALWAYS, ("0..$positive", Sort::Int, "require @ > 0 or $bool")),
            (2, ALWAYS, ("0..$int % 3", Sort::Int, "")),
            (2, ALWAYS, ("[0, 1, $small, 1]", Sort::Int, "")),
            (2, ALWAYS, ("{0: 1, 1: $small, 3: $int % 3 * 40}", Sort::Int, "require @ != 1 or $bool")),
            (1, ALWAYS, ("{0, $int % 3}", Sort::Int, "")),
            (1, ALWAYS, ("0..3 where @ == 1 or $bool", Sort::Int, "")),
            (1, FAULTS, ("$ints", Sort::Int, "")),
            (4, WALKER, ("[$way, $way, (0, 0)]", Sort::Offset, "if pos + @ in cells - wall { pos += @ }")),
            (2, WALKER, ("{$way: 1, (0, 0): 30}", Sort::Offset, "pos += @")),
        ]);
        let (over, filter) = over.split_once(" where ").map_or((over, None), |(over, filter)| (over, Some(filter)));
        let over = self.fill(over);
        let drawn = self.bind("d", sort, false);
        let filter =
            filter.map_or(String::new(), |filter| self.fill(&format!(" where {}", filter.replace('@', &drawn))));
        let effect = match effect {
            "" if self.has(VARIABLES) => format!("if {drawn} > 0 {{ {} }}", self.change_variable()),
            "" => format!("require {drawn} >= 0"),
            _ => self.fill(&effect.replace('@', &drawn)),
        };
        format!("chance {drawn} in {over}{filter}; {effect}")
    }

    fn nesting(&mut self, statement: Statement, within: Within) -> String {
        match statement {
            Statement::For => {
                let collection = self.choose(&[
                    (3, ALWAYS, Sort::Ints),
                    (2, COLLECTIONS, Sort::List),
                    (1, COLLECTIONS, Sort::Map),
                    (1, GRID | ORDERED, Sort::Offsets),
                    (1, GRID | ORDERED | SMALL, Sort::Places),
                    (1, RECORDS, Sort::Records),
                ]);
                let over = self.expr(collection);
                let member = self.bind("x", collection.member(), false);
                // Draws multiply a move's outcomes, so one in a loop could make millions.
                format!("for {member} in {over} {}", self.without(CHANCE, |this| this.block(within)))
            }
            Statement::While => {
                let rounds = self.bind("y", Sort::Int, false);
                let (condition, body) = (self.expr(Sort::Bool), self.part(|this| this.statement(within)));
                format!("var {rounds} = 0; while {rounds} < 3 and {condition} {{ {rounds} += 1; {body} }}")
            }
            _ => {
                let text = format!("if {} {}", self.expr(Sort::Bool), self.block(within));
                let otherwise = self.perhaps(40, |this| format!(" else {}", this.block(within)));
                text + &otherwise.unwrap_or_default()
            }
        }
    }

    fn change_local(&mut self) -> String {
        let locals: Vec<_> = self.scope.iter().filter(|name| name.is_mutable).cloned().collect();
        let local = self.dice.pick(&locals);
        let in_place: &[&str] = match local.sort {
            Sort::Int => &["@ += $int", "@ -= $int"],
            Sort::Place => &["@ += $offset"],
            Sort::Ints => &["add $int to @", "remove $int from @"],
            Sort::Places => &["add $place to @", "remove $place from @"],
            Sort::List => &["if size(@) > 0 { @[$int % size(@)] += $int }", "@ += [$int]", "@ += $list"],
            Sort::Text => &["@ += $glyph", "if size(@) > 0 { @[0] = $glyph }"],
            Sort::Lists => &["if size(@) > 0 { @[0] = $list }"],
            Sort::Map => &["@[$int] = $int"],
            Sort::Field => &["@[$place] = $int"],
            _ => &[],
        };
        if in_place.is_empty() || self.dice.chance(30) {
            return format!("{} = {}", local.text, self.expr(local.sort));
        }
        let template = self.dice.pick(in_place);
        self.fill(&template.replace('@', &local.text))
    }
}

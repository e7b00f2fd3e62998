//! State variables, and assignments that keep them inside their domains.

use super::features::*;
use super::productions::Sort;
use super::writer::Writer;

/// A kind of variable: how it is declared, and the statements that change it. `@` stands for its name.
#[derive(Clone, Copy)]
struct Kind {
    sort: Sort,
    declaration: &'static str,
    changes: &'static [(usize, Features, &'static str)],
}

const fn kind(sort: Sort, declaration: &'static str, changes: &'static [(usize, Features, &'static str)]) -> Kind {
    Kind { sort, declaration, changes }
}

#[rustfmt::skip]
const KINDS: &[(usize, Features, Kind)] = &[
    (8, ALWAYS, kind(Sort::Int, "@ in 0..3 = $small", &[
        (3, ALWAYS, "@ = $int % 4"),
        (3, ALWAYS, "@ = min(@ + 1, 3)"),
        (2, ALWAYS, "@ = (@ + 1) % 4"),
        (2, ALWAYS, "if @ > 0 { @ -= 1 }"),
        (1, ALWAYS, "@ += 5; @ = @ % 3"),
        (2, FAULTS, "@ += 1"),
    ])),
    (2, ALWAYS, kind(Sort::Int, "@ in -2..2 = 1", &[(1, ALWAYS, "@ = max(-2, min($int, 2))"), (1, ALWAYS, "@ = -@")])),
    (4, ALWAYS, kind(Sort::Int, "@ in 0..4 = origin", &[(1, ALWAYS, "@ = $int % 5"), (1, ALWAYS, "@ = max(@ - 1, 0)")])),
    (2, ALWAYS, kind(Sort::Int, "@ in 0..2 = any", &[(1, ALWAYS, "@ = $int % 3"), (1, ALWAYS, "@ = max(@ - 1, 0)")])),
    (2, COLLECTIONS, kind(Sort::List, "@[3] sorted in 0..2 = [2, 0, $small % 3]", &[(1, ALWAYS, "@[$int % 3] = $int % 3")])),
    (1, TEXT, kind(Sort::Text, "@ in [\"ab\", \"ba\"] = any", &[(1, ALWAYS, "@ = reverse(@)"), (1, ALWAYS, "@ = @[1..9] + @[0]")])),
    (1, ALWAYS, kind(Sort::Int, "@ in {1, 4, 9} = 4", &[(1, ALWAYS, "@ = [1, 4, 9][$int % 3]")])),
    (1, ALWAYS, kind(Sort::Int, "@ in int = $small", &[(1, ALWAYS, "@ = $int % 5 - 2")])),
    (1, GRID | SMALL, kind(Sort::Int, "@ in 0..rows + cols = 0", &[(1, ALWAYS, "@ = $int % (rows + cols)")])),
    (4, ALWAYS, kind(Sort::Bool, "@ in bool = false", &[(2, ALWAYS, "@ = $bool"), (1, ALWAYS, "@ = not @")])),
    (2, COLLECTIONS, kind(Sort::Maybe, "@ in {none, 0, 1} = none", &[(1, ALWAYS, "@ = $maybe % 2")])),
    (2, TEXT, kind(Sort::Glyph, "@ in 'a'..'c' = 'b'", &[(1, ALWAYS, "@ = 'a' + ($glyph - 'a') % 3")])),
    (1, TEXT, kind(Sort::Text, "@ in {\"a0\", \"a1\"} = \"a0\"", &[(1, ALWAYS, "@ = \"a{$int % 2}\"")])),
    (4, GRID, kind(Sort::Offset, "@ in orthogonal = $way", &[(2, ALWAYS, "@ = $turn(@)"), (1, ALWAYS, "@ = $way")])),
    (3, WALKER | SMALL, kind(Sort::Place, "@ in cells = $cell_on_grid", &[
        (1, ALWAYS, "@ = pos"),
        (1, ALWAYS, "@ = min({@ + $way} & cells) else @"),
    ])),
    (4, ALWAYS, kind(Sort::Ints, "@ subset of 0..2 = {}", &[
        (3, ALWAYS, "add $int % 3 to @"),
        (2, ALWAYS, "remove $int from @"),
        (1, COLLECTIONS, "@ = $ints & (0..2)"),
        (1, COLLECTIONS, "@ = (@ - {$int, $int}) | {$int % 3}"),
        (1, COLLECTIONS, "@ = (0..2) - @"),
        (1, COLLECTIONS, "@ = (@ ^ $ints) & (0..2)"),
        (1, COLLECTIONS, "@ = {$int % 3} ^ @ ^ [{0}, {1, 2}][$int % 2]"),
        (2, COLLECTIONS, "@ = ((@ - $ints) | ($ints - @)) & (0..2)"),
        (1, COLLECTIONS, "@ = (@ - ($int..$int)) | ($int % 3..2)"),
        (1, COLLECTIONS, "@ = @ | [{0}, {1, 2}, {}][$int % 3]"),
        (1, COLLECTIONS, "@ = if $bool then @ - $ints else @ | {$int % 3}"),
        (1, COLLECTIONS | FAULTS, "@ = @ | $ints"),
        (1, COLLECTIONS, "@ = @ & {0, 2, 5}"),
        (1, COLLECTIONS | FAULTS, "@ = (@ | {$int % 4}) - {$int % 4}"),
    ])),
    (1, COLLECTIONS, kind(Sort::Ints, "@ subset of -3..70 = {-3, 70}", &[
        (1, ALWAYS, "add $int % 3 + 60 to @"),
        (1, ALWAYS, "remove max(@) else 0 from @"),
        (1, ALWAYS, "@ = (@ | {$int % 2 + 60}) - {max(@) else 0}"),
        (1, ALWAYS, "@ = (@ - [{-3}, {60, 99}][$int % 2]) | ($ints & {0, 61})"),
    ])),
    (1, TEXT, kind(Sort::Glyphs, "@ subset of 'a'..'c' = {'a'}", &[
        (1, ALWAYS, "add 'a' + $int % 3 to @"),
        (1, ALWAYS, "remove $glyph from @"),
    ])),
    (3, WALKER | SMALL, kind(Sort::Places, "@ subset of mark = mark", &[(1, ALWAYS, "remove pos from @")])),
    (2, WALKER | SMALL, kind(Sort::Places, "@ subset of cells = mark", &[
        (2, ALWAYS, "if pos in @ and pos + $way in cells { remove pos from @; add $cell_on_grid to @ }"),
        (1, ALWAYS, "@ = @ + $way"),
        (1, COLLECTIONS, "@ = $places & cells"),
        (1, COLLECTIONS, "@ = (@ - {pos + $way}) | {$cell_on_grid}"),
        (1, COLLECTIONS, "@ = @ | ($places & cells)"),
    ])),
    (3, COLLECTIONS, kind(Sort::List, "@[3] in 0..2 = $small % 3", &[
        (3, ALWAYS, "@[$int % 3] = $int % 3"),
        (1, ALWAYS, "@ = [@[1], @[2], (@[0] + 1) % 3]"),
        (1, ALWAYS, "@[index(@, $int) else 0] = $int % 3"),
        (1, ALWAYS, "@ = reverse(@[-1..1]) + @[2..9]"),
        (1, ALWAYS, "@ = [$int % 3] + reverse(@)[1..2]"),
        (1, FAULTS, "@ = @[0..$int % 2] + @[1..2]"),
    ])),
    (1, COLLECTIONS, kind(Sort::List, "@[40] in -1..2 = 0", &[
        (2, ALWAYS, "@[$int % 3 * 16] = $int % 2 - 1"),
        (1, ALWAYS, "@ = reverse(@[0..32]) + @[33..39]"),
    ])),
    (1, COLLECTIONS, kind(Sort::Map, "@[{0, 2}] in 0..1 = 0", &[(1, ALWAYS, "@[$int % 2 * 2] = $int % 2")])),
    (1, COLLECTIONS | LOOPS, kind(Sort::Map, "@[set(key in 0..1: 2 * key)] in set(item in 1..2: item - 1) = 0", &[
        (1, ALWAYS, "@[$int % 2 * 2] = $int % 2"),
    ])),
    (1, COLLECTIONS, kind(Sort::List, "@ in {[0, 1], [1, 0], [2, 0, 1], [1, 0, 2]} = [0, 1]", &[
        (1, ALWAYS, "@ = reverse(@)"),
        (1, ALWAYS, "@ = if $bool then [2, 0, 1] else [1, 0]"),
    ])),
    (2, COLLECTIONS | WALKER | SMALL, kind(Sort::Field, "@[mark] in 0..1 = 0", &[
        (1, ALWAYS, "if pos in @ { @[pos] = 1 - @[pos] }"),
    ])),
];

/// Only first values read it.
const ORIGIN: &str = "param origin = 1";

#[derive(Clone)]
pub struct Variable {
    name: String,
    kind: Kind,
}

impl Writer {
    pub fn declare_variable(&mut self) {
        let kind = self.choose(KINDS);
        let name = self.bind("v", kind.sort, false);
        let declaration = self.fixed(|this| this.fill(&kind.declaration.replace('@', &name)));
        if declaration.ends_with("= origin") && !self.has_origin() {
            self.lines.push(ORIGIN.to_string());
        }
        self.lines.push(format!("state {declaration}"));
        self.variables.push(Variable { name, kind });
    }

    pub fn has_origin(&self) -> bool {
        self.lines.iter().any(|line| line == ORIGIN)
    }

    /// The spec must have a variable.
    pub fn change_variable(&mut self) -> String {
        let variable = self.dice.pick(&self.variables);
        let change = self.choose(variable.kind.changes);
        self.fill(&change.replace('@', &variable.name))
    }
}

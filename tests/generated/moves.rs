//! A spec's moves, and its opponent's.

use super::features::*;
use super::outline::{Family, Hint, Outline};
use super::productions::Sort;
use super::statements::Within;
use super::world::Size;
use super::writer::Writer;

impl Writer {
    pub fn moves(&mut self, outline: &Outline) {
        let is_plain = outline.size == Size::Board || outline.family != Family::General && self.dice.chance(50);
        if !self.has(WALKER) {
            self.part(Writer::long_move);
        } else if is_plain && outline.size != Size::Board && self.dice.chance(25) {
            self.line("move {'D': down, 'L': left, 'R': right, 'U': up}");
        } else if self.has(ORDERED) && !self.has(LIST_COSTS) && self.dice.chance(6) {
            self.line("move {2: $offset, 0: $offset, 1: $offset}");
        } else if is_plain {
            self.line("move orthogonal");
        } else if self.dice.chance(30) && !self.has(LIST_COSTS) {
            self.line("move $offsets");
        } else {
            self.part(|this| this.move_with("$offsets", Sort::Offset, Some("pos += @")));
        }
        if outline.size == Size::Board {
            return;
        }
        if self.has(CHANCE) {
            let body = self.without(ALWAYS, Writer::chance);
            let rule = if self.dice.chance(30) { "after each move" } else { "move gamble" };
            self.lines.push(format!("{rule} {{ {body} }}"));
        }
        if self.has(LIST_COSTS) {
            self.line("move pay { require $bool; costs [1, $small] }");
        }
        self.perhaps(if is_plain { 10 } else { 45 }, Writer::long_move);
        if outline.hint != Hint::Earlier {
            self.perhaps(20, |this| this.line("move wait"));
        }
    }

    pub fn opponent(&mut self, outline: &Outline) {
        if !self.has(OPPONENT) {
            return;
        }
        let chases = self.has(WALKER) && self.dice.chance(60);
        if chases {
            self.line("state hunter in cells = $cell_on_grid\navoid hunter == pos and $bool");
            self.line("opponent move hunt(p0 in $offsets) { hunter += p0; require hunter in {hunter} & cells - wall }");
        }
        self.perhaps(if chases { 30 } else { 100 }, |this| {
            let name = this.fresh("m");
            let line = this.without(if outline.has_trail { WALKER } else { ALWAYS }, |this| {
                let over = this.expr(Sort::Ints);
                let parameter = this.bind("p", Sort::Int, false);
                format!("opponent move {name}({parameter} in {over}) {}", this.block(Within::OpponentsMove))
            });
            this.lines.push(line);
        });
    }

    fn long_move(&mut self) {
        const GUARDED_JUMP: &str = "require $bool and count(x0 in mark: manhattan(x0, @) < 3) == $int % 2; pos = @";
        let (over, sort, step) = self.choose(&[
            (4, ALWAYS, ("", Sort::Int, None)),
            (3, ALWAYS, ("$ints", Sort::Int, None)),
            (1, COLLECTIONS, ("$list", Sort::Int, None)),
            (1, TEXT, ("$glyphs", Sort::Glyph, None)),
            (2, RECORDS, ("$records", Sort::Record, None)),
            (2, WALKER, ("$offsets", Sort::Offset, Some("pos += @"))),
            (2, WALKER | JUMPS, ("ray(pos, $way, through: $places, limit: $positive)", Sort::Place, Some("pos = @"))),
            (1, TEXT, ("$text", Sort::Glyph, None)),
            (1, WALKER | JUMPS, ("1..12", Sort::Int, Some("pos += $way * @"))),
            (1, WALKER | JUMPS, ("1..5", Sort::Int, Some("for x0 in 1..@ { pos += $way; require pos not in wall }"))),
            (2, WALKER | JUMPS | SMALL, ("$places", Sort::Place, Some("pos = @"))),
            (1, WALKER | JUMPS | SMALL, ("$tile", Sort::Place, Some(GUARDED_JUMP))),
        ]);
        self.move_with(over, sort, step);
    }

    /// A move whose first parameter runs over the template `over`. In `step`, `@` is that parameter.
    fn move_with(&mut self, over: &str, sort: Sort, step: Option<&str>) {
        let name = self.fresh("m");
        let line = self.without(ALWAYS, |this| {
            let (mut parameters, mut body) = (Vec::new(), Vec::new());
            if !over.is_empty() {
                let over = this.fill(over);
                let parameter = this.bind("p", sort, false);
                body.extend(step.map(|step| this.fill(&step.replace('@', &parameter))));
                let filter = this.perhaps(15, |this| this.fill(" where $bool or $bool")).unwrap_or_default();
                parameters.push(format!("{parameter} in {over}{filter}"));
                parameters.extend(this.perhaps(12, |this| {
                    let over = this.expr(Sort::Ints);
                    format!("{} in {over}", this.bind("p", Sort::Int, false))
                }));
            }
            if step.is_none() && this.has(VARIABLES) {
                body.push(this.part(Writer::change_variable));
            }
            let before = this.statements(Within::Move, 1);
            body.splice(0..0, before);
            body.extend(this.perhaps(60, |this| {
                let price = this.choose(&[
                    (1, ALWAYS, "require true"),
                    (9, DURATIONS, "takes 1 + $int % 3"),
                    (9, COSTS, "costs 1 + $int % 4"),
                    (9, COSTS | WALKER, "costs 1 + ($pos_axis * $positive + $int) % 5"),
                ]);
                this.fill(price)
            }));
            body.extend(this.statements(Within::Move, 2));
            if body.is_empty() {
                body.push(this.fill("require $bool"));
            }
            let parameters = if parameters.is_empty() { String::new() } else { format!("({})", parameters.join(", ")) };
            format!("move {name}{parameters} {{ {} }}", body.join("; "))
        });
        self.lines.push(line);
    }
}

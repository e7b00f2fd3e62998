//! A spec's outputs, and the questions that they ask.

use super::features::*;
use super::outline::{Family, Hint, Outline};
use super::productions::Sort;
use super::world::Size;
use super::writer::Writer;

impl Writer {
    pub fn outputs(&mut self, outline: &Outline) {
        if outline.size == Size::Board {
            return self.line("output list(x in size(cells - wall) - 12..size(cells - wall): solvable(k: x))");
        }
        if outline.accepts_any_route {
            self.line("accept any route");
        } else {
            self.perhaps(5, |this| this.line("accept any best route"));
        }
        self.part(|this| this.output(outline));
        for _ in 0..2 {
            self.perhaps(if outline.size == Size::Tiny { 55 } else { 15 }, |this| this.output(outline));
        }
        if self.has(SMALL) {
            self.perhaps(25, |this| {
                let sort = if this.has(ORDERED) { this.any_sort() } else { Sort::Int };
                let value = this.fixed(|this| this.expr(sort));
                this.lines.push(format!("output {value} else \"none\""));
            });
        }
        self.perhaps(5, |this| this.line("example \"\" gives \"\""));
    }

    fn output(&mut self, outline: &Outline) {
        let is_dominated = matches!(outline.hint, Hint::Fuel | Hint::Score | Hint::Earlier);
        let counts = usize::from(!is_dominated && outline.size == Size::Tiny);
        // Under these hints ties between routes are settled among those that are left.
        let prints_routes = usize::from(matches!(outline.hint, Hint::None | Hint::Estimate));
        let explores = usize::from(outline.size != Size::Huge);
        let is_finite = usize::from(self.has(BOUNDED) || outline.has_trail);
        let ranked = usize::from(matches!(outline.hint, Hint::Fuel | Hint::Score));
        let first = if outline.family == Family::Flood { 14 } else { 5 };
        let of_games = [
            (5, ALWAYS, "outcome("),
            (1, ALWAYS, "solvable("),
            (2, ALWAYS, "least(t"),
            (2, ALWAYS, "least(cost"),
            (1, ALWAYS, "least(moves"),
            (1, ALWAYS, "reached($int"),
            (3, ORDERED, "route("),
        ];
        let of_routes = [
            (40, CHANCE, "probability("),
            (12, CHANCE, "expected(t"),
            (12, CHANCE, "expected(cost"),
            (6, CHANCE, "expected(moves"),
            (usize::from(!self.has(CHANCE)), SMALL, "outcome("),
            (1, SMALL, "probability("),
            (first, ALWAYS, "least(t"),
            (first / 2, ALWAYS, "solvable("),
            (3 * explores, ALWAYS, "least(cost"),
            (2 * explores, ALWAYS, "least(moves"),
            (2 * explores, ALWAYS, "least($int"),
            (2 * explores, ALWAYS, "most($int"),
            (2 * explores, ALWAYS, "ends($int"),
            (2 * explores, ALWAYS, "reached($int"),
            (1, WALKER | ORDERED, "reached(pos"),
            (2, WALKER | ORDERED, "ends(pos"),
            (1, ORDERED, "ends($any_sort"),
            (3 * ranked, ALWAYS, "least(@"),
            (3 * ranked, ALWAYS, "most(@"),
            (2 * ranked, ALWAYS, "ends(@"),
            (2 * ranked, ALWAYS, "reached(@"),
            (explores * (1 + is_finite), ALWAYS, "most(t"),
            (explores * is_finite, ALWAYS, "most(cost"),
            (counts * (1 + 3 * is_finite), ALWAYS, "routes("),
            (2 * counts, ALWAYS, "best_routes("),
            (2 * counts, ALWAYS, "along_best($int"),
            (if outline.accepts_any_route { 30 } else { 5 } * prints_routes, ORDERED, "route("),
            (if outline.accepts_any_route { 20 } else { 3 } * prints_routes, ORDERED, "along($int"),
            (2 * prints_routes, ORDERED | WALKER, "along([pos.row, pos.col, t, moves]"),
        ];
        let question = self.choose(if self.has(OPPONENT) { &of_games } else { &of_routes });
        let question = question.replace('@', if outline.hint == Hint::Fuel { "fuel" } else { "score" });
        let usual = if outline.has_goal { 30 } else { 0 };
        let own_start = usize::from(outline.has_goal);
        let has_origin = usize::from(self.has_origin());
        // Around the question, and inside it.
        let (around, replaced) = self.choose(&[
            (usual, ALWAYS, ("", "")),
            (3, ALWAYS, ("", "goal: $bool")),
            (2, WALKER, ("", "goal: $tile")),
            (2 * own_start, WALKER, ("", "start: $cell_on_grid")),
            (2 * own_start, ALWAYS, ("", "k: $positive")),
            (1, WALKER, ("", "goal: mark, start: exit | home, k: 2")),
            (3, SMALL | ORDERED, ("x0 in cells", "goal: x0")),
            // A set is no key, so these askings share no search.
            (12, SMALL | ORDERED, ("x0 in cells", "goal: {x0}")),
            (2, SMALL, ("x0 in 0..3", "goal: $int == x0")),
            (2 * own_start, SMALL | ORDERED, ("x0 in cells", "start: x0")),
            (40 * own_start * has_origin, SMALL, ("x0 in 0..4", "origin: x0")),
            (20 * has_origin, SMALL, ("x0 in 0..7", "origin: x0 % 4, k: x0 / 4 + 1, goal: $bool")),
        ]);
        let separator = if question.ends_with('(') || replaced.is_empty() { "" } else { ", " };
        let asked = self.fill(&format!("{question}{separator}{replaced})")).replace("solvable()", "solvable");
        let gives_a_set = ["ends(", "reached("].iter().any(|name| asked.starts_with(name));
        let gives_a_count = ["routes(", "best_routes("].iter().any(|name| asked.starts_with(name));
        let may_differ = outline.accepts_any_route && ["route(", "along("].iter().any(|name| asked.starts_with(name));
        let gives_a_real = ["probability(", "expected("].iter().any(|name| asked.starts_with(name));
        let used = self.choose(&[
            (8 * usize::from(gives_a_real), ALWAYS, "decimal(@, 3)"),
            (2 * usize::from(gives_a_real), ALWAYS, "decimal(abs(1 - max(@ * 3 else 0, 1)) / 7, 2)"),
            (2 * usize::from(gives_a_real), ALWAYS, "[@ == 1, (@ else 0) > 0]"),
            (2 * usize::from(!gives_a_real), ALWAYS, if may_differ { "@ == none" } else { "@" }),
            (2 * usize::from(gives_a_set), ALWAYS, "size(@)"),
            (usize::from(gives_a_count), ALWAYS, "@ % 2"),
            (usize::from(gives_a_count), ALWAYS, "@ % 7"),
        ]);
        let asked = used.replace('@', &asked);
        let printed = format!("\"{{{asked} else \"none\"}}\"");
        let when = self.perhaps(8, |this| this.fixed(|this| this.fill(" when $bool"))).unwrap_or_default();
        self.lines.push(if around.is_empty() {
            format!("output {printed}{when}")
        } else {
            format!("output list({around}: {printed})")
        });
    }
}

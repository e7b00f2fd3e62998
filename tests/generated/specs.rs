//! Whole specs: their features, rules, hints and outputs.

use super::dice::{Choices, Dice};
use super::features::*;
use super::productions::Sort;
use super::statements::Within;
use super::world::Size;
use super::writer::{Name, Rewrite, Writer};

pub struct Generated {
    pub text: String,
    pub input: String,
    pub size: Size,
    /// Those that leave this spec's answers as they are.
    pub rewrites: Vec<Rewrite>,
    pub choices: Choices,
}

/// The broad kinds of spec. Each draws from all features, but makes those likely that some back end needs.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// Moves of one tick by offsets.
    Flood,
    /// `no revisits`.
    Trail,
    General,
    Gridless,
}

#[derive(Clone, Copy, PartialEq)]
enum Hint {
    None,
    /// These two are drawn at random, and the oracle says whether they are true.
    When,
    Estimate,
    /// These are true by construction.
    Fuel,
    Score,
    Earlier,
}

struct Outline {
    family: Family,
    size: Size,
    hint: Hint,
    has_goal: bool,
    has_trail: bool,
    accepts_any_route: bool,
}

pub fn generate(dice: Dice, rewrite: Rewrite) -> Generated {
    let mut writer = Writer::new(dice, rewrite);
    let outline = writer.part(Writer::outline);
    let has_one_home = outline.has_trail || !writer.dice.chance(20);
    let input = writer.part(|writer| writer.world(outline.size, has_one_home));
    writer.part(Writer::constants);
    writer.part(Writer::state);
    writer.part(|writer| writer.moves(&outline));
    writer.part(|writer| writer.opponent(&outline));
    writer.part(|writer| writer.arrival_rules(&outline));
    writer.part(|writer| writer.goal(&outline));
    writer.part(|writer| writer.hints(&outline));
    writer.part(|writer| writer.outputs(&outline));

    let mut rewrites = vec![Rewrite::ConditionsAsSets, Rewrite::RulesInFunctions];
    if !writer.has(ORDERED) {
        rewrites.extend([Rewrite::Transposed, Rewrite::Mirrored]);
    }
    if outline.size == Size::Board {
        rewrites = vec![Rewrite::StartImpassable, Rewrite::Transposed];
    }
    let text = writer.lines.join("\n") + "\n";
    Generated { text, input, size: outline.size, rewrites, choices: writer.dice.into_choices() }
}

impl Writer {
    fn outline(&mut self) -> Outline {
        use {Family::*, Size::*};
        let (family, size) = self.dice.weighted(&[
            (90, (Flood, Tiny)),
            (140, (General, Tiny)),
            (40, (Trail, Tiny)),
            (40, (Gridless, Tiny)),
            (12, (Trail, Board)),
            (40, (Flood, Wide)),
            (12, (General, Wide)),
            (3, (Flood, Huge)),
        ]);
        self.features = self.features_of(family, size);
        if size == Tiny {
            self.features |= self.dice.weighted(&[(80, ALWAYS), (9, OPPONENT), (11, CHANCE)]);
        }
        if self.has(OPPONENT) || self.has(CHANCE) {
            self.features &= !(LIST_COSTS | LARGE_NUMBERS);
        }
        if size == Huge {
            self.depth = 1;
        }
        let has_trail = family == Trail || family == General && size == Tiny && self.dice.chance(10);
        let hints = [Hint::When, Hint::Estimate, Hint::Fuel, Hint::Score, Hint::Earlier];
        let hint = match size {
            Tiny if self.dice.chance(if family == Flood { 10 } else { 35 }) => self.dice.pick(&hints),
            Wide if family == General => self.dice.pick(&[Hint::None, Hint::Fuel, Hint::Score]),
            _ => Hint::None,
        };
        match hint {
            Hint::Earlier => self.features &= !CLOCKS,
            Hint::Estimate => self.features &= !LIST_COSTS,
            _ => {}
        }
        let has_goal = size != Tiny || hint != Hint::None || !self.dice.chance(8);
        let accepts_any_route = size == Tiny && self.dice.chance(10);
        Outline { family, size, hint, has_goal, has_trail, accepts_any_route }
    }

    fn features_of(&mut self, family: Family, size: Size) -> Features {
        if size == Size::Board {
            return GRID | WALKER | GLYPH_GRID | BOUNDED;
        }
        // How likely each is, in a flood, in a trail and otherwise.
        let odds = [
            (CLOCKS, [70, 35, 55]),
            (VARIABLES, [35, 10, 70]),
            (COLLECTIONS, [15, 15, 55]),
            (LOOPS, [20, 15, 50]),
            (TEXT, [10, 5, 25]),
            (FUNCTIONS, [20, 15, 40]),
            (DURATIONS, [0, 25, 35]),
            (COSTS, [5, 20, 35]),
            (JUMPS, [0, 10, 35]),
            (LARGE_NUMBERS, [2, 2, 5]),
            (FAULTS, [4, 4, 8]),
            (BOUNDED, [35, 45, 40]),
            (TORUS, [15, 10, 15]),
            (LAYERS, [5, 5, 8]),
            (INPUT, [25, 20, 35]),
            (ORDERED, [60, 70, 70]),
        ];
        let mut features = ALWAYS;
        for (feature, percents) in odds {
            if self.dice.chance(percents[(family as usize).min(2)]) {
                features |= feature;
            }
        }
        if family == Family::Gridless {
            return features & !(TORUS | LAYERS) | VARIABLES | ORDERED;
        }
        features |= GRID | WALKER | self.dice.pick(&[GLYPH_GRID, GLYPH_GRID, NUMBER_GRID]);
        if size != Size::Tiny {
            let too_slow = if size == Size::Huge { COLLECTIONS | LOOPS | FUNCTIONS | LAYERS } else { ALWAYS };
            return features & !(ORDERED | FAULTS | LARGE_NUMBERS | too_slow) | INPUT;
        }
        if self.dice.chance(8) {
            features = features & !(GLYPH_GRID | NUMBER_GRID) | ORDERED;
        }
        if features & (INPUT | LAYERS) == INPUT && family == Family::General && self.dice.chance(50) {
            features |= RECORDS | COLLECTIONS | TEXT | ORDERED;
        }
        if features & COSTS != 0 && self.dice.chance(25) {
            features ^= COSTS | LIST_COSTS;
        }
        features | SMALL
    }

    fn line(&mut self, template: &str) {
        let line = self.fill(template);
        self.lines.push(line);
    }

    fn constants(&mut self) {
        let usual = self.dice.between(1, 3);
        self.lines.push(format!("param k = {usual}"));
        self.scope.push(Name { text: "k".to_string(), sort: Sort::Int, is_mutable: false });
        self.constants = self.scope.len();
        for _ in 0..3 {
            self.perhaps(30, |this| {
                let sort = this.any_sort();
                let value = this.fixed(|this| this.expr(sort));
                let name = this.bind("k", sort, false);
                this.lines.push(format!("let {name} = {value}"));
                this.constants += 1;
            });
        }
    }

    fn state(&mut self) {
        if self.has(WALKER) {
            self.line("start at home");
        }
        if self.has(VARIABLES) {
            self.part(Writer::declare_variable);
            self.perhaps(if self.has(WALKER) { 30 } else { 90 }, Writer::declare_variable);
            self.perhaps(if self.has(WALKER) { 5 } else { 50 }, Writer::declare_variable);
        }
    }

    fn moves(&mut self, outline: &Outline) {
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

    fn opponent(&mut self, outline: &Outline) {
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

    fn arrival_rules(&mut self, outline: &Outline) {
        if outline.has_trail {
            self.line("no revisits");
        }
        if outline.size == Size::Board {
            return self.line(if self.rewrite == Rewrite::StartImpassable {
                "wall | home impassable"
            } else {
                "wall impassable"
            });
        }
        if self.has(WALKER) {
            let rule = match self.dice.below(5) {
                0 => self.fill("wall impassable"),
                1 if !self.has(CLOCKS) => self.fill("wall impassable"),
                1 => format!("cells passable when {}", self.rule("$gate")),
                2 | 3 => format!("wall passable when {}", self.rule("$gate")),
                _ => format!("{} passable when {}", self.expr(Sort::Places), self.rule("$bool")),
            };
            self.lines.push(rule);
            self.perhaps(if self.has(VARIABLES) { 70 } else { 10 }, |this| {
                let cells = if this.dice.chance(30) { this.expr(Sort::Places) } else { this.fill("$tile") };
                let block = this.block(Within::Trigger);
                this.lines.push(format!("on {cells} {block}"));
            });
        }
        self.perhaps(15, |this| {
            let block = this.block(Within::Trigger);
            this.lines.push(format!("after each move {block}"));
        });
        self.perhaps(35, |this| {
            let template = this.choose(&[
                (2, ALWAYS, "$bool and $bool"),
                (1, WALKER, "$cell_condition"),
                (3, WALKER | CLOCKS, "pos in $tile and $gate"),
            ]);
            let condition = this.rule(template);
            this.lines.push(format!("avoid {condition}"));
        });
    }

    fn goal(&mut self, outline: &Outline) {
        if outline.size == Size::Board {
            return self.line("goal exit\narrive exactly at k");
        }
        if outline.has_goal && self.has(WALKER) && !self.dice.chance(25) {
            let cells = self.dice.pick(&["exit", "exit", "exit", "$places", "$cell_on_grid"]);
            self.line(&format!("goal {cells}"));
        } else if outline.has_goal {
            let condition = self.rule("$bool and $bool");
            self.lines.push(format!("goal when {condition}"));
        }
        self.perhaps(20, |this| {
            let condition = this.rule("$bool");
            this.lines.push(format!("arrive when {condition}"));
        });
        if self.has(BOUNDED) {
            let time = match outline.size {
                Size::Tiny if self.dice.chance(6) => self.dice.pick(&[70, 131, 5000]),
                Size::Tiny => self.dice.below(10),
                _ => self.dice.between(10, 150),
            };
            let rule =
                self.dice.pick(&["by #", "exactly at #", "exactly at # + k", "by # + k", "exactly at #\narrive by 7"]);
            self.line(&format!("arrive {}", rule.replace('#', &time.to_string())));
        }
    }

    fn hints(&mut self, outline: &Outline) {
        // Only the questions may read these variables, or the dominance would not be true.
        let mut declare =
            |text: &str| self.scope.push(Name { text: text.to_string(), sort: Sort::Int, is_mutable: false });
        match outline.hint {
            Hint::None => {}
            Hint::When | Hint::Estimate => {
                let template =
                    if outline.hint == Hint::When { "prune when $bool" } else { "estimate min($int, $positive)" };
                self.without(FAULTS | FUNCTIONS | LARGE_NUMBERS, |this| {
                    // One that read the `param` would have to be true for each of its values.
                    this.scope.drain(..this.constants);
                    let constants = std::mem::take(&mut this.constants);
                    this.line(template);
                    this.constants = constants;
                });
            }
            Hint::Fuel => {
                declare("fuel");
                let full = if outline.size == Size::Tiny { 5 } else { 25 };
                self.line(&format!(
                    "state fuel in 0..{full} = {full}\nafter each move {{ require fuel > 0; fuel -= 1 }}"
                ));
                if self.has(WALKER) && self.dice.chance(50) {
                    self.line(&format!("on mark {{ fuel = min(fuel + 2, {full}) }}"));
                }
                self.line("prune dominated by more fuel");
            }
            Hint::Score => {
                declare("score");
                let trigger = if self.has(WALKER) { "on mark" } else { "after each move" };
                self.line(&format!("state score in 0..4 = 0\n{trigger} {{ score = min(score + 1, 4) }}"));
                self.line("prune dominated by more score");
            }
            Hint::Earlier => self.line("prune dominated by less t"),
        }
        self.perhaps(15, |this| {
            let engine = this.dice.pick(&crate::engines::names());
            this.line(&format!("search {engine}"));
        });
        if self.has(WALKER) && outline.size == Size::Tiny {
            self.perhaps(20, |this| {
                let is_exact = this.lines.iter().any(|line| line.starts_with("arrive exactly"));
                let rules = [(true, "distance"), (is_exact, "parity"), (outline.has_trail, "room")];
                let rules: Vec<&str> = rules.iter().filter(|rule| rule.0).map(|rule| rule.1).collect();
                let rule = this.dice.pick(&rules);
                this.line(&format!("prune {rule}"));
            });
        }
    }

    fn outputs(&mut self, outline: &Outline) {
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

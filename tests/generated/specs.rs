//! Whole specs, part by part: their constants, state, rules, goal and hints.

use super::dice::{Choices, Dice};
use super::features::*;
use super::outline::{Hint, Outline};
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
    pub fn line(&mut self, template: &str) {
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
}

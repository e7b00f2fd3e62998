//! Writes expressions of a wanted sort, by filling in templates.

use super::dice::Dice;
use super::features::*;
use super::productions::{BRANCHES, GATES, GENERIC, LEAVES, Production, SORTS, Sort};
use super::variables::Variable;
use crate::builtins::{self, Function, Signature};

/// `None` for those that only the templates of `productions.rs` can give.
fn sort_of(signature: Signature) -> Option<Sort> {
    Some(match signature {
        Signature::Int | Signature::Item => Sort::Int,
        Signature::Glyph => Sort::Glyph,
        Signature::Text => Sort::Text,
        Signature::Cell => Sort::Place,
        Signature::Cells => Sort::Places,
        Signature::Field | Signature::CellMap => Sort::Field,
        Signature::Sized => Sort::Ints,
        Signature::Sequence | Signature::Rearranged => Sort::List,
        Signature::Line | Signature::Regions | Signature::Graph | Signature::Nodes | Signature::Steps => return None,
    })
}

/// A way to write the same spec, which must not change its answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    Plain,
    Transposed,
    Mirrored,
    ConditionsAsSets,
    RulesInFunctions,
    StartImpassable,
}

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub sort: Sort,
    pub is_mutable: bool,
}

pub struct Writer {
    pub dice: Dice,
    pub rewrite: Rewrite,
    pub features: Features,
    /// The names that may be read here: first the `constants`, then those of the state and the locals.
    pub scope: Vec<Name>,
    pub constants: usize,
    pub variables: Vec<Variable>,
    pub lines: Vec<String>,
    /// How many more levels an expression may have.
    pub depth: usize,
    /// What stands for `pos`.
    walker: String,
    names: usize,
}

/// The names that `chance` binds are `d` and a number.
fn is_a_draw(name: &str) -> bool {
    name.strip_prefix('d').is_some_and(|number| number.parse::<u32>().is_ok())
}

impl Writer {
    pub fn new(dice: Dice, rewrite: Rewrite) -> Self {
        Writer {
            dice,
            rewrite,
            features: ALWAYS,
            scope: vec![],
            constants: 0,
            variables: vec![],
            lines: vec![],
            depth: 2,
            walker: "pos".to_string(),
            names: 0,
        }
    }

    pub fn has(&self, features: Features) -> bool {
        self.features & features == features
    }

    /// Keeps the choices of `write` together, so that shrinking them leaves all others as they are.
    pub fn part<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.dice.enter();
        let written = write(self);
        self.dice.leave();
        written
    }

    pub fn perhaps<T>(&mut self, percent: usize, write: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.part(|this| this.dice.chance(percent).then(|| write(this)))
    }

    /// Runs `write` with some features off, and drops the names that it binds.
    pub fn without<T>(&mut self, features: Features, write: impl FnOnce(&mut Self) -> T) -> T {
        let (before, scope) = (self.features, self.scope.clone());
        self.features &= !features;
        let written = write(self);
        (self.features, self.scope) = (before, scope);
        written
    }

    /// Runs `write` where only constants can be read.
    pub fn fixed<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.without(WALKER | CLOCKS, |this| {
            this.scope.truncate(this.constants);
            write(this)
        })
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn bind(&mut self, stem: &str, sort: Sort, is_mutable: bool) -> String {
        let text = self.fresh(stem);
        self.scope.push(Name { text: text.clone(), sort, is_mutable });
        text
    }

    pub fn any_sort(&mut self) -> Sort {
        let sorts = SORTS.iter().map(|&(_, sort)| sort).filter(|&sort| sort != Sort::Time && self.has(sort.needs()));
        let weighted: Vec<_> = sorts.map(|sort| (if sort == Sort::Int { 4 } else { 1 }, sort)).collect();
        self.dice.weighted(&weighted)
    }

    pub fn expr(&mut self, sort: Sort) -> String {
        self.part(|this| {
            let is_leaf = this.depth == 0 || !this.dice.chance(65);
            let names: Vec<&Name> = this.scope.iter().filter(|name| name.sort == sort).collect();
            if is_leaf && !names.is_empty() && this.dice.chance(55) {
                // The latest names are the likeliest to matter.
                let weighted: Vec<_> = (1..).zip(names).collect();
                return this.dice.weighted(&weighted).text.clone();
            }
            let depth = this.depth;
            this.depth = depth.saturating_sub(1);
            let template = this.template(sort, is_leaf);
            let text = this.fill_as(template, sort);
            this.depth = depth;
            text
        })
    }

    fn template(&mut self, sort: Sort, is_leaf: bool) -> &'static str {
        let own = |production: &&Production| production.0 == sort;
        let mut options: Vec<(usize, Features, &str)> = Vec::new();
        let table = if is_leaf { LEAVES } else { BRANCHES };
        options.extend(table.iter().filter(own).map(|&(_, weight, needs, template)| (3 * weight, needs, template)));
        if !is_leaf {
            options.extend(GENERIC);
        }
        self.choose(&options)
    }

    /// One of the options that this spec allows, by weight.
    pub fn choose<T: Clone>(&mut self, options: &[(usize, Features, T)]) -> T {
        let allowed = options.iter().filter(|option| self.has(option.1));
        let weighted: Vec<(usize, T)> = allowed.map(|option| (option.0, option.2.clone())).collect();
        self.dice.weighted(&weighted)
    }

    pub fn fill(&mut self, template: &str) -> String {
        self.fill_as(template, Sort::Int)
    }

    fn fill_as(&mut self, template: &str, mut sort: Sort) -> String {
        let names = self.scope.len();
        let mut pieces = template.split('$');
        let mut text = self.with_walker(pieces.next().unwrap());
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_alphabetic() && c != '_').unwrap_or(piece.len());
            let (hole, rest) = piece.split_at(end);
            if hole == "any_sort" {
                sort = self.any_sort();
            }
            text += &self.hole(hole, sort);
            text += &self.with_walker(rest);
        }
        self.scope.truncate(names);
        text
    }

    fn with_walker(&self, text: &str) -> String {
        text.replace("pos", &self.walker)
    }

    fn hole(&mut self, hole: &str, sort: Sort) -> String {
        let named = |name: &str| SORTS.iter().find(|known| known.0 == name).map(|known| known.1);
        if let Some(sort) = named(hole) {
            return self.expr(sort);
        }
        if let Some(collection) = hole.strip_prefix("each_").and_then(named) {
            let over = self.expr(collection);
            return format!("{} in {over}", self.bind("x", collection.member(), false));
        }
        match hole {
            "T" | "any_sort" | "same_sort" => self.expr(sort),
            "it" => self.scope.last().unwrap().text.clone(),
            "gate" => {
                let template = self.choose(GATES);
                self.fill(template)
            }
            "built_in" => self.built_in_call(sort),
            "call" => self.call(sort),
            "cell_condition" => self.cell_condition(),
            "small" => self.dice.below(4).to_string(),
            "positive" => self.dice.between(1, 4).to_string(),
            "modulus" => self.dice.pick(&["2", "3", "4", "5", "2", "3", "7"]).to_string(),
            "threshold" => self.dice.between(1, 9).to_string(),
            "divisor" => self.dice.pick(&["2", "3", "4", "(-2)", "5", "(-3)"]).to_string(),
            "compares" => self.dice.pick(&["==", "!=", "<", "<=", ">", ">="]).to_string(),
            "equals" => self.dice.pick(&["==", "!="]).to_string(),
            "is_in" => self.dice.pick(&["in", "not in"]).to_string(),
            "joins" => self.dice.pick(&["|", "&", "-", "^"]).to_string(),
            "tile" => self.dice.pick(&["wall", "mark", "wall", "mark", "floor", "exit", "home"]).to_string(),
            "clock" if self.has(LIST_COSTS) => self.dice.pick(&["t", "t", "moves"]).to_string(),
            "clock" => self.dice.pick(&["t", "t", "t", "t", "cost", "moves"]).to_string(),
            _ => self.geometry(hole),
        }
    }

    /// A condition on the walker's cell alone, which can be rewritten as a set of cells.
    fn cell_condition(&mut self) -> String {
        let cell = self.fresh("c");
        let as_set = self.rewrite == Rewrite::ConditionsAsSets;
        let walker = self.walker.clone();
        if as_set {
            self.walker = cell.clone();
        }
        let condition = self.without(CLOCKS | FUNCTIONS, |this| {
            this.scope.truncate(this.constants);
            this.expr(Sort::Bool)
        });
        self.walker = walker;
        if as_set { format!("({} in {{{cell} in cells where {condition}}})", self.walker) } else { condition }
    }

    /// A call of any function in the table of built-ins that gives this sort. That is how a new one joins.
    fn built_in_call(&mut self, result: Sort) -> String {
        let fits = |function: &&&Function| {
            let mut sorts = function.parameters.iter().map(|parameter| sort_of(parameter.ty));
            sort_of(function.result) == Some(result)
                && sorts.all(|sort| sort.is_some_and(|sort| self.has(sort.needs())))
        };
        let functions: Vec<&Function> = builtins::FUNCTIONS.iter().filter(fits).copied().collect();
        if functions.is_empty() {
            return self.expr(result);
        }
        let function = self.dice.pick(&functions);
        let arguments: Vec<String> =
            function.parameters.iter().map(|parameter| self.expr(sort_of(parameter.ty).unwrap())).collect();
        let call = format!("{}({})", function.name, arguments.join(", "));
        if result == Sort::Int { format!("({call} else 0)") } else { call }
    }

    /// Declares a function, and gives a call of it.
    fn call(&mut self, result: Sort) -> String {
        let sorts: Vec<Sort> = (0..self.dice.below(3)).map(|_| self.any_sort()).collect();
        let arguments: Vec<String> = sorts.iter().map(|&sort| self.expr(sort)).collect();
        let name = self.fresh("f");
        let declaration = self.without(ALWAYS, |this| {
            this.scope.retain(|name| !name.text.starts_with(['x', 'y', 'p']) && !is_a_draw(&name.text));
            let parameters: Vec<String> = sorts.iter().map(|&sort| this.bind("p", sort, false)).collect();
            let body =
                if this.dice.chance(50) { this.function_block(result) } else { format!("= {}", this.expr(result)) };
            format!("fn {name}({}) {body}", parameters.join(", "))
        });
        self.lines.push(declaration);
        format!("{name}({})", arguments.join(", "))
    }

    /// The condition of a declaration.
    pub fn rule(&mut self, template: &str) -> String {
        let condition = self.fill(template);
        let name = self.fresh("rule");
        if self.rewrite != Rewrite::RulesInFunctions {
            return condition;
        }
        self.lines
            .push(format!("fn {name}() {{ var holds = false; if {condition} {{ holds = true }}; return holds }}"));
        format!("{name}()")
    }

    /// The holes whose text changes when the grid is turned over.
    fn geometry(&mut self, hole: &str) -> String {
        match hole {
            "side" => {
                let is_rows = self.dice.chance(50);
                self.side(is_rows).to_string()
            }
            "way" => {
                let ways = match self.rewrite {
                    Rewrite::Transposed => ["down", "right", "up", "left"],
                    Rewrite::Mirrored => ["left", "down", "right", "up"],
                    _ => ["right", "down", "left", "up"],
                };
                self.dice.pick(&ways).to_string()
            }
            "turn" => {
                let is_flipped = matches!(self.rewrite, Rewrite::Transposed | Rewrite::Mirrored);
                if self.dice.chance(50) == is_flipped { "turn_left" } else { "turn_right" }.to_string()
            }
            "small_offset" => {
                let [row, col] = [0; 2].map(|_| self.dice.pick(&["0", "1", "-1", "2", "-2", "3"]));
                self.pair(Sort::Offset, row, col)
            }
            "cell_on_grid" => {
                let row = format!("{} % {}", self.dice.below(7), self.side(true));
                let col = format!("{} % {}", self.dice.below(7), self.side(false));
                self.pair(Sort::Place, &row, &col)
            }
            "cell_at" => {
                let (row, col) = (self.fill("$int % 5"), self.fill("$int % 5"));
                self.pair(Sort::Place, &row, &col)
            }
            "pos_axis" => self.axis(Sort::Place, &self.walker.clone()),
            "place_axis" | "offset_axis" => {
                let sort = if hole == "place_axis" { Sort::Place } else { Sort::Offset };
                let cell = self.expr(sort);
                self.axis(sort, &cell)
            }
            _ => panic!("no hole is called `{hole}`"),
        }
    }

    fn side(&self, is_rows: bool) -> &'static str {
        if is_rows == (self.rewrite == Rewrite::Transposed) { "cols" } else { "rows" }
    }

    fn mirrored(sort: Sort, col: &str) -> String {
        if sort == Sort::Place { format!("(cols - 1 - ({col}))") } else { format!("(-({col}))") }
    }

    fn pair(&self, sort: Sort, row: &str, col: &str) -> String {
        match self.rewrite {
            Rewrite::Transposed => format!("({col}, {row})"),
            Rewrite::Mirrored => format!("({row}, {})", Self::mirrored(sort, col)),
            _ => format!("({row}, {col})"),
        }
    }

    fn axis(&mut self, sort: Sort, cell: &str) -> String {
        match (self.dice.chance(50), self.rewrite) {
            (true, Rewrite::Transposed) => format!("{cell}.col"),
            (true, _) | (false, Rewrite::Transposed) => format!("{cell}.row"),
            (false, Rewrite::Mirrored) => Self::mirrored(sort, &format!("{cell}.col")),
            (false, _) => format!("{cell}.col"),
        }
    }
}

//! The grid, the tiles and the input of a generated spec.

use std::fmt::Write;

use super::features::*;
use super::productions::Sort;
use super::writer::{Name, Rewrite, Writer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Few enough cells for the oracle.
    Tiny,
    /// A board on which routes of an exact length take some finding.
    Board,
    /// Past a word, a tile or a vector.
    Wide,
    /// Past the last threshold of any kernel.
    Huge,
}

const MARK: u8 = 6;
const HOME: u8 = 7;
const EXIT: u8 = 8;
const WALL: u8 = 9;

/// Layers of rows of digits.
struct Maze(Vec<Vec<Vec<u8>>>);

impl Maze {
    fn sides(&self) -> String {
        let layers = if self.0.len() > 1 { format!("{} ", self.0.len()) } else { String::new() };
        format!("{layers}{} {}", self.0[0].len(), self.0[0][0].len())
    }

    fn text(&self, separator: &str) -> String {
        let row = |row: &Vec<u8>| row.iter().map(u8::to_string).collect::<Vec<_>>().join(separator) + "\n";
        self.0.iter().map(|layer| layer.iter().map(row).collect::<String>()).collect::<Vec<_>>().join("\n")
    }
}

impl Writer {
    /// Declares the grid and the input. Returns the text of the input.
    pub fn world(&mut self, size: Size, has_one_home: bool) -> String {
        if self.has(TORUS) {
            self.lines.push("grid wraps".to_string());
        }
        if self.has(GLYPH_GRID) || self.has(NUMBER_GRID) {
            let count = if has_one_home { self.dice.pick(&["once", "at most once"]) } else { "at least once" };
            let tiles = format!("tiles {{ floor '0'..'4' '5', mark '6', home '7' {count}, exit '8', wall '9' }}");
            self.lines.push(if self.has(NUMBER_GRID) { tiles.replace('\'', "") } else { tiles });
        } else if self.has(GRID) {
            self.blank_grid();
        }
        if self.has(INPUT) {
            return self.input(size, has_one_home);
        }
        if self.has(GLYPH_GRID) || self.has(NUMBER_GRID) {
            let rows = self.maze(size, has_one_home).text(if self.has(NUMBER_GRID) { " " } else { "" });
            self.lines.push(format!("grid \"\"\"\n{rows}\"\"\""));
        }
        String::new()
    }

    fn blank_grid(&mut self) {
        let layers = if self.has(LAYERS) { "2 by " } else { "" };
        let (rows, cols) = (self.dice.between(1, 3), self.dice.between(1, 4));
        self.lines.push(format!("grid {layers}{rows} by {cols}"));
        for (name, members) in [
            ("home", "{$cell_on_grid}"),
            ("exit", "{$cell_on_grid}"),
            ("wall", "{c in cells where (c.row * $positive + c.col) % 4 == 3}"),
            ("mark", "{$cell_on_grid, $cell_on_grid}"),
            ("floor", "cells - wall - mark"),
        ] {
            let members = self.fill(members);
            self.lines.push(format!("let {name} = {members}"));
        }
    }

    fn maze(&mut self, size: Size, has_one_home: bool) -> Maze {
        let layers = if self.has(LAYERS) { 2 } else { 1 };
        let (rows, cols) = match size {
            Size::Tiny if layers > 1 => (self.dice.between(1, 3), self.dice.between(1, 3)),
            Size::Tiny => (self.dice.pick(&[1, 2, 2, 3, 3, 4]), self.dice.pick(&[1, 2, 3, 4, 4, 5, 5, 6])),
            Size::Board => (self.dice.between(3, 10), self.dice.between(3, 10)),
            Size::Wide => (self.dice.between(1, 19), self.dice.pick(&[7, 8, 9, 17, 31, 33, 63, 64, 65, 113, 130])),
            Size::Huge => self.dice.pick(&[(401, 400), (33, 4900), (416, 390)]),
        };
        let seed = self.dice.below(1 << 20) as u64;
        // Where walls are many, the rules about them decide the answer.
        let walls = self.dice.pick(if size == Size::Board { &[0, 3, 6, 10, 20] } else { &[0, 10, 25, 40, 55] });
        // A cell's digit does not depend on the size, so that a smaller maze is a corner of this one.
        let digit = |layer: usize, row: usize, col: usize| {
            let mut random = fastrand::Rng::with_seed(seed << 40 ^ (layer << 32 | row << 16 | col) as u64);
            if random.u8(..100) < walls { WALL } else { random.u8(..=MARK) }
        };
        let layer = |layer| (0..rows).map(|row| (0..cols).map(|col| digit(layer, row, col)).collect()).collect();
        let mut maze = Maze((0..layers).map(layer).collect());
        let exits = vec![EXIT; self.dice.pick(&[1, 1, 1, 2, 12]).min(1 + rows * cols / 8)];
        for tile in exits.into_iter().chain([HOME; 2].into_iter().skip(usize::from(has_one_home))) {
            maze.0[self.dice.below(layers)][self.dice.below(rows)][self.dice.below(cols)] = tile;
        }
        for layer in &mut maze.0 {
            match self.rewrite {
                Rewrite::Transposed => {
                    *layer = (0..cols).map(|col| layer.iter().map(|row| row[col]).collect()).collect()
                }
                Rewrite::Mirrored => layer.iter_mut().for_each(|row| row.reverse()),
                _ => {}
            }
        }
        maze
    }

    fn input(&mut self, size: Size, has_one_home: bool) -> String {
        let is_spaced = self.has(NUMBER_GRID) && self.dice.chance(50);
        let reads = self.reads(is_spaced);
        let count = if size == Size::Huge { 1 } else { self.dice.between(1, 3) };
        let cases: Vec<String> =
            (0..count).map(|_| self.part(|this| this.case(size, has_one_home, is_spaced))).collect();
        let all = cases.concat();
        let (block, text) = match self.dice.below(5) {
            0 => (reads, cases[0].clone()),
            1 => (format!("cases counted {{ {reads} }}"), format!("{count}\n{all}")),
            2 => (format!("cases until end {{ {reads} }}"), all),
            3 => (format!("cases until -1 {{ {reads} }}"), format!("{all}-1\n")),
            _ => (format!("read \"cases\", Q; cases Q times {{ {reads} }}"), format!("cases {count}\n{all}")),
        };
        self.lines.push(format!("input {{ {block} }}"));
        text
    }

    /// Declares what `case` writes.
    fn reads(&mut self, is_spaced: bool) -> String {
        let mut reads = "read n in 0..9; require n < 10".to_string();
        let mut declare = |text: &str, sort| self.scope.push(Name { text: text.to_string(), sort, is_mutable: false });
        declare("n", Sort::Int);
        if self.features & RECORDS != 0 {
            reads += "; read w: word, count_of_items, items: count_of_items of { n: digit, mark: glyph, spot: cell, pair: 2 of int }";
            reads += "; read arcs: 2 of { tail, head }";
            reads += "; read heat of digit; ignore line when \"note\" in line";
            reads += "; read \"from {corner: xy from 1} by {_}: {steps: list of int}\", table: list of list of int";
            reads += "; read runs: lines of { length, values: length of int }";
            reads += "; require size(runs) > 0";
            declare("corner", Sort::Place);
            declare("steps", Sort::List);
            declare("table", Sort::Lists);
            declare("w", Sort::Text);
            declare("heat", Sort::Field);
        }
        if self.has(GLYPH_GRID) || self.has(NUMBER_GRID) {
            let sides = if self.has(LAYERS) { "L, R, C; read grid L by R by C" } else { "R, C; read grid R by C" };
            let token = if is_spaced { " of int" } else { " of digit" };
            write!(reads, "; read {sides}{}", if self.has(NUMBER_GRID) { token } else { "" }).unwrap();
        }
        reads
    }

    fn case(&mut self, size: Size, has_one_home: bool, is_spaced: bool) -> String {
        let mut text = format!("{}\n", self.dice.below(6));
        if self.has(RECORDS) {
            let count = self.dice.between(1, 3);
            writeln!(text, "{} {count}", self.dice.pick(&["ab", "a1", "xyz"])).unwrap();
            for _ in 0..count {
                let [n, row, col, first] = [0; 4].map(|_| self.dice.below(4));
                let second = self.dice.pick(&["0", "1", "2", "-1", "-3"]);
                writeln!(text, "{n} {} {row} {col} {first} {second}", self.dice.pick(&['a', 'C', '3'])).unwrap();
            }
            let [tail, head, other] = [0; 3].map(|_| self.dice.below(3));
            writeln!(text, "{tail} {head}\n{other} {head}").unwrap();
            writeln!(text, "{}\n{}\n", self.dice.between(100, 999), self.dice.between(100, 999)).unwrap();
            let [a, b, c, d] = [0; 4].map(|_| self.dice.below(4));
            writeln!(text, "a note\nfrom {} {} by foot: {c}, {d}\n[[{a},{b}],[],[{c}]]\n2 {a} {d}\n0\n", a + 1, b + 1)
                .unwrap();
        }
        if self.has(GLYPH_GRID) || self.has(NUMBER_GRID) {
            let maze = self.maze(size, has_one_home);
            write!(text, "{}\n{}", maze.sides(), maze.text(if is_spaced { " " } else { "" })).unwrap();
        }
        text
    }
}

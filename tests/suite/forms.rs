//! Input as it comes: patterns, lists with no count, labelled values, nested lists, and several files.

use crate::harness::{Desk, mazec, run_spec};

fn spec(input: &str, output: &str) -> String {
    format!("input {{ {input} }}\noutput {output}")
}

#[test]
fn each_form_reads_its_values() {
    let cases = [
        ("read \"depth: {d} at {x},{y}\"", "[d, x, y]", "depth:  7\nat 1,200", "7 1 200"),
        ("read \"{a: word}-{b: word} {_} {ns: list of int}\"", "\"{b}{a}{ns}\"", "x-y to 1, 2", "yx1 2"),
        ("read ts: lines of \"{way: glyph}{n}\"; read last", "list(it in ts: it.n) + [last]", "R12\nL3\n\n5", "12 3 5"),
        ("read a: list of int; read b: list of int", "[size(a), size(b)]", "1 2 3\n4,5", "3 2"),
        ("read near: list of list of int", "list(vs in near: size(vs))", "[[1, 2],\n [], [0]]", "2 0 1"),
        ("read ws: list of word", "join(ws, \"|\")", "['a b', \"c\"]", "a b|c"),
        ("read ns: 2 of { k, to: k of int }", "list(n in ns: n.to)", "2 7 8\n1 9", "7 8\n9"),
        ("read m, es: m of { a, b }", "es", "3\n[1,2],[3,4], (5,6)", "1 2\n3 4\n5 6"),
        ("read m, ls: m of 2 of word", "ls", "2\n['a','b'],\n['c','d']", "a b\nc d"),
        ("read a: cell from 1, b: xy, c: xy from 1", "[a, b, c]", "1 2 1 2 1 2", "(0, 1) (2, 1) (1, 0)"),
        (
            "read n, es: list of { a, b }, w: word",
            "\"{n} {es[1].a} {w}\"",
            "n = 3, es = [[0,1],[1,2]], w = \"02\"",
            "3 1 02",
        ),
        ("ignore line when \";\" in line; read a, b", "a + b", "; 9\n1\n9 ; no\n2", "3"),
        ("read a: word, ws: list of word", "join([a] + ws, \"|\")", "a = hit, ws = [hot,cog]", "hit|hot|cog"),
        ("read a: word, ws: list of word", "join([a] + ws, \"|\")", "x = “a b”, y = [‘c’,“d”]", "a b|c|d"),
        ("read a: word, ws: list of word", "join([a] + ws, \"|\")", "S = x y", "S|=|x|y"),
        ("read heat of digit", "[height(heat), width(heat)]", "123\n456", "2 3"),
    ];
    for (input, output, text, printed) in cases {
        for text in [text.to_string(), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))] {
            assert_eq!(run_spec(&spec(input, output), text, &[]).ok(), format!("{printed}\n"), "{input}");
        }
    }
}

#[test]
fn a_grid_reads_alike_in_every_notation() {
    let rows = "list(r in 0..rows - 1: join(list(c in 0..cols - 1: grid[(r, c)])))";
    let of_numbers = ["[[0,1,1],[1,0,0]]", "grid = [\n  [0, 1, 1],\n  [1, 0, 0],\n]", "[0, 1, 1]\n[1, 0, 0]"];
    let of_glyphs =
        ["[\"011\",\"100\"]", "board = [[\"0\",\"1\",\"1\"],[\"1\",\"0\",\"0\"]]", "[['0','1','1'],\n['1','0','0']]"];
    let cases = [
        ("read grid of int", &of_numbers[..]),
        ("read grid 2 by 3 of int", &of_numbers),
        ("read grid", &of_glyphs),
        ("read grid 2 by 3", &of_glyphs),
        ("read grid 2 by 3", &["011100"]),
    ];
    for (input, texts) in cases {
        for text in texts {
            assert_eq!(run_spec(&spec(input, rows), text, &[]).ok(), "011 100\n", "{input}: {text}");
        }
    }
}

#[test]
fn input_that_does_not_fit_its_form_is_refused() {
    let cases = [
        ("read \"depth: {d}\"", "deep: 3"),
        ("read \"{d},{_e}\"", "1;2"),
        ("read d: lines of \"{x},{y}\"", "1,2\n3,\n4"),
        ("read d: list of int", "[1, 2"),
        ("read d: list of int", "[1, [2]]"),
        ("read d: list of { a, b }", "[[1, 2, 3]]"),
        ("read d: list of word", "[\"a, \"b\"]"),
        ("read d: list of word", "[\"a\", b\"]"),
        ("read d: word, ws: list of word", "d = b\", ws = []"),
        ("read d, k", "k = 1, d = 2"),
        ("read d of int", "[[1, 2], [3]]"),
        ("read d 2 by 2 of int", "[[1, 2]]"),
    ];
    for (input, text) in cases {
        let ran = run_spec(&spec(input, "1"), text, &[]);
        let is_about_input = ran.err.contains("error[input-") || ran.err.contains("error[row-length");
        assert!(ran.code == 1 && ran.out.is_empty() && is_about_input, "{input}: {ran:?}");
    }
}

#[test]
fn several_files_are_read_in_turn_and_a_fault_names_its_own() {
    let desk = Desk::new()
        .with("spec.maze", spec("read grid; read ns: lines of int", "[rows, size(ns)]"))
        .with("map", "ab\r\ncd")
        .with("good", "\u{feff}1\n2\n3\n")
        .with("bad", "1\nx\n");
    assert_eq!(desk.run(&["run", "spec.maze", "map", "good"], "").ok(), "2 3\n");
    let ran = desk.run(&["run", "spec.maze", "map", "bad"], "");
    assert!(ran.code == 1 && ran.err.contains("bad:2:1"), "{ran:?}");
}

#[test]
fn sokoban_reads_a_collection_as_it_is_published() {
    let plain = "#####\n#@$.#\n#####\n\n######\n#@ $.#\n######\n";
    let published = "; Two levels\n\n; 1\n#####\n#@$.#\n#####\nTitle: One\nAuthor: Nobody\n\n; 2\n--######\n__#@-$.#\n--######\nTitle: Two\n";
    for problem in ["sokoban", "microban-pushes"] {
        let expected = mazec(&["run", problem], plain).ok();
        assert_eq!(expected.lines().count(), 2);
        assert_eq!(mazec(&["run", problem, "--strict"], published).ok(), expected);
    }
}

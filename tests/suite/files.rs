//! Files as people have them. Each gets the right answer or a message that names the cause.

use std::io::Read;

use encoding_rs::{Encoding, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use mazec::{Options, Spec};

use crate::harness::{Desk, files, mazec, read, run_spec};

const TILES: &str = "tiles { _floor '.', _wall '#', _lava 'L', _a 'A', _b 'B' }";
const SPACES: &str = "tiles { _floor ' ', _wall '#', _a 'A', _b 'B' }";

/// A spec that prints the grid that it read.
fn echo(reads: &str, tiles: &str) -> String {
    format!("input {{ {reads} }}\n{tiles}\noutput \"{{rows}}x{{cols}} {{list(c in cells: grid[c])}}\"\n")
}

/// What a run must come to.
enum Reading {
    /// This output and no message, also under `--strict`.
    Clean(&'static str),
    /// This output with a warning that has these words; `--strict` refuses.
    Warned(&'static str, &'static str),
    /// This output with advice that has these words, also under `--strict`.
    Advised(&'static str, &'static str),
    /// No output, and an error that has these words.
    Refused(&'static str),
}
use Reading::{Advised, Clean, Refused, Warned};

#[track_caller]
fn assert_read(spec: &str, cases: &[(&str, Reading)]) {
    for (input, reading) in cases {
        let (code, strict_code, output, severity, words) = match *reading {
            Clean(output) => (0, 0, output, "", ""),
            Warned(output, words) => (0, 1, output, "warning[", words),
            Advised(output, words) => (0, 0, output, "advice[", words),
            Refused(words) => (1, 1, "", "error[", words),
        };
        for input in [input.to_string(), input.replace('\n', "\r\n"), format!("\u{feff}{input}")] {
            let ran = run_spec(spec, &input, &[]);
            assert_eq!((ran.code, ran.out.trim_end()), (code, output), "{input:?}: {}", ran.err);
            assert!(ran.err.contains(severity) && ran.err.contains(words), "{input:?}: {}", ran.err);
            assert_eq!(ran.err.is_empty(), severity.is_empty(), "{input:?}: {}", ran.err);
        }
        assert_eq!(run_spec(spec, input, &["--strict"]).code, strict_code, "{input:?}");
    }
}

#[test]
fn spaces_that_are_floor_are_kept() {
    assert_read(
        &echo("read grid", SPACES).replace("{list(c in cells: grid[c])}", "{size(_floor)}"),
        &[
            ("A  \n## \nB  \n", Clean("3x3 5")),
            ("A#B\n   \n", Clean("2x3 3")),
            ("\n   \nA#B\n", Clean("2x3 3")),
            ("#A#\n   \n   \n#B#\n\n", Clean("4x3 6")),
            (" A\n##B\n", Clean("2x3 2")),
            ("A#B \t\n # \t\n \t\n", Clean("2x3 2")),
            ("A#B\n\n # \n\n## \n", Clean("3x3 3")),
            ("A#B \n # \n", Advised("2x4 4", "wider")),
            ("A#B\n # \n \n", Advised("2x3 2", "shorter")),
        ],
    );
    assert_read(
        &echo("cases until end { read grid }", SPACES).replace(" {list(c in cells: grid[c])}", ""),
        &[("###\n#A#\n###\n    \n###\n###\n", Clean("3x3\n2x3")), ("#A#\n   \n#B#\n\n  \nAB\n", Clean("3x3\n2x2"))],
    );
}

#[test]
fn an_empty_cell_is_refused() {
    assert_read(
        &echo("read grid of int", ""),
        &[
            ("1,,7\n1,,9\n", Refused("line 1 has an empty cell, in column 2")),
            ("1;2;3\n;5;6\n", Refused("line 2 has an empty cell, in column 1")),
            ("1,2,\n4,5,6\n", Refused("line 1 has an empty cell, in column 3")),
            ("\"1\",\"\",\"3\"\n", Refused("empty cell")),
            ("1\t\t7\n1\t\t9\n", Refused("empty cell")),
            ("\t5\t7\n1\t\t9\n2\t3\n", Refused("empty cell")),
            ("\t1\t2\t\n\t3\t4\t\n", Clean("2x2 1 2 3 4")),
            ("1\t\t2\n1000\t3\n", Clean("2x2 1 2 1000 3")),
        ],
    );
    assert_read(
        &echo("read R, C; read grid R by C of int", ""),
        &[
            ("2 2\n1\t\n3\t4\n5\n", Refused("line 2 has an empty cell")),
            ("2 2\n1,,2\n3,,4\n", Refused("empty cell")),
            ("2,,2\n1 2\n3 4\n", Refused("empty cell")),
            ("2 2\n1\t\t2\n3\t\t4\n", Clean("2x2 1 2 3 4")),
        ],
    );
    for tiles in [TILES, ""] {
        let unsized_rows = ["A\t\t#\n#\t\tB\n", "A,,#\n#,,B\n", "A;.;\n;.;B\n"];
        assert_read(&echo("read grid", tiles), &unsized_rows.map(|input| (input, Refused("empty cell"))));
        assert_read(&echo("read grid 2 by 3", tiles), &unsized_rows.map(|input| (input, Refused("empty cell"))));
    }
}

#[test]
fn a_separator_inside_a_number_is_refused() {
    for reads in ["read grid of int", "read grid 1 by 4 of int"] {
        let rows = ["1,5;2,5\n", "1,200;2,500\n", "1,5\t2,5\n", "1,5 2,5\n", "1 200;2 500\n"];
        assert_read(&echo(reads, ""), &rows.map(|input| (input, Refused("thousands"))));
        assert_read(&echo(reads, ""), &[("\"1,5\",\"2,5\"\n", Refused("decimal comma"))]);
        assert_read(&echo(reads, ""), &[("1, 5,2 ,5\n", Warned("1x4 1 5 2 5", "commas"))]);
    }
    assert_read(
        &echo("read grid of int", ""),
        &[
            ("1\u{a0}200\t2\u{a0}500\n", Refused("thousands")),
            ("1 2\t3\n", Clean("1x3 1 2 3")),
            ("1 2,\n3 4,\n", Clean("2x2 1 2 3 4")),
        ],
    );
}

#[test]
fn a_sheet_is_read_without_its_separators_padding_and_quotes() {
    assert_read(
        &echo("read grid of int", ""),
        &[
            ("\"1\";\"-31\"\n\"1\";\"2\"\n", Warned("2x2 1 -31 1 2", "quotes")),
            ("Tolls,,\n,,\n1,5,\n1,2,\n,,\n,,\n", Warned("2x2 1 5 1 2", "title")),
            (",1,5\n,1,2\n", Warned("2x2 1 5 1 2", "empty cells")),
            ("1,5,\n1,2,\n", Warned("2x2 1 5 1 2", "empty cells")),
        ],
    );
    for tiles in [TILES, ""] {
        let same = |input| (input, Warned("2x2 A . # B", ""));
        let rows = ["A,.\n#,B\n", "A;.;\n#;B;\n", "A, .\n#, B\n", "\"A\",\".\"\n\"#\",\"B\"\n", "\"A.\"\n\"#B\"\n"];
        assert_read(&echo("read grid", tiles), &rows.map(same));
        assert_read(
            &echo("read grid", tiles),
            &[("[[A,.],\n [#,B]]\n", Clean("2x2 A . # B")), same("{A, .},\n{#, B},\n")],
        );
        assert_read(&echo("read grid", tiles), &["sep=;\nA;.\n#;B\n", "```csv\nA,.\n#,B\n```\n"].map(same));
        let sized = ["2,2,,\nA,.,,\n#,B,,\n,,,\n", "2;2\n;\nA;.\n#;B\n", "2,2\nA.,\n#B,\n"];
        assert_read(&echo("read R, C; read grid R by C", tiles), &sized.map(same));
    }
}

#[test]
fn without_tiles_a_comma_is_a_cell_only_where_it_cannot_be_a_separator() {
    assert_read(
        &echo("read grid", ""),
        &[
            (".,.\n..#\n", Clean("2x3 . , . . . #")),
            ("10,2\n3,40\n", Refused("of int")),
            ("[[0,1],[1,0]]\n", Clean("2x2 0 1 1 0")),
        ],
    );
    assert_read(&echo("read grid 1 by 3", ""), &[("a,b\n", Clean("1x3 a , b"))]);
    assert_read(&echo("read grid", "let _grass = ','"), &[("a,b\n", Clean("1x3 a , b"))]);
}

#[test]
fn packed_digits_get_advice() {
    assert_read(
        &echo("read grid of int", ""),
        &[("131\n011\n", Advised("2x1 131 11", "of digit")), ("13\n111\n", Clean("2x1 13 111"))],
    );
    let refused = [("101\n110\n", Refused("of digit"))];
    assert_read(&echo("read grid of int", "tiles { _bit 0 1 }"), &refused);
    assert_read(&echo("read grid 2 by 3 of int", ""), &refused);
}

#[test]
fn a_first_row_is_not_taken_for_a_title() {
    assert_read(
        &echo("read grid", TILES),
        &[
            ("x..xx\nLA#BL\n", Refused("no tile")),
            ("x.xx.\nx.xx.\nLA#BL\n", Refused("no tile")),
            ("x . x x\nA # # B\n", Refused("no tile")),
            ("lll\nA#B\n", Warned("2x3 L L L A # B", "wrong case")),
            ("my maze\nA#B\n", Warned("1x3 A # B", "title")),
            ("map\n\nA#B\n", Warned("1x3 A # B", "title")),
            ("```\nA#B\n```\n", Warned("1x3 A # B", "title")),
        ],
    );
    assert_read(
        &echo("read grid of int", ""),
        &[
            ("S 1 x\n1 2 3\n", Refused("found `S`")),
            ("about 1,2\n3,4\n", Refused("both")),
            ("west,east\n1,2\n", Warned("1x2 1 2", "title")),
        ],
    );
}

#[test]
fn a_blank_line_that_splits_a_grid_is_named() {
    let split = [("A.\n..\n\n.B\n", Refused("blank line"))];
    assert_read(&echo("read grid", TILES), &split);
    assert_read(&echo("read grid", &TILES.replace("'B'", "'B' once")), &split);
}

const WALK: &str = "input { cases until end { read from: cell, to: cell; read grid 2 by 3 } }
tiles { _floor '.', wall '#' }
start at from
move orthogonal
wall impassable
goal to
output least(t) else -1
";

#[test]
fn a_goal_off_the_grid_gets_advice() {
    let own_goal = WALK.replace("goal to\n", "").replace("least(t)", "least(t, goal: to)");
    for spec in [WALK, &own_goal, &WALK.replace("goal to", "goal when t < 9 and to == pos")] {
        assert_read(
            spec,
            &[
                ("0 0 2 3 ... ...", Advised("-1", "counted from 1, it is (1, 2)")),
                ("0 0 2 0 ... ...", Advised("-1", "swapped, it is (0, 2)")),
                ("0 0 1 2 ... ...", Clean("3")),
            ],
        );
    }
    assert_read(&WALK.replace("goal to", "goal to // allow(goal-off-grid)"), &[("0 0 2 3 ... ...", Clean("-1"))]);
}

#[test]
fn a_start_in_a_wall_gets_advice_unless_the_spec_means_it() {
    let input = "0 0 1 2 #.. ...";
    let with = |rule: &str| WALK.replace("wall impassable", rule);
    for rule in ["wall impassable", "cells passable when pos not in wall"] {
        assert_read(&with(rule), &[(input, Advised("3", "start (0, 0) is impassable"))]);
    }
    for rule in ["wall impassable\nno revisits", "wall passable when t % 2 == 1"] {
        assert_read(&with(rule), &[(input, Clean("3"))]);
    }
    assert_read(&with("wall impassable\navoid pos in wall"), &[(input, Clean("-1"))]);
}

#[test]
fn advice_is_given_once_for_the_first_case_that_earns_it() {
    let input = "0 0 1 2 ... ...\n".repeat(500) + &"0 0 9 9 ... ...\n".repeat(3000);
    let desk = Desk::new().with("spec.maze", WALK);
    for command in [&["run", "spec.maze", "--strict", "--json"][..], &["check", "spec.maze", "--input", "-", "--json"]]
    {
        let printed = desk.run(command, &input).ok();
        let advice: Vec<&str> = printed.lines().filter(|line| line.contains(r#""severity":"advice""#)).collect();
        assert!(advice.len() == 1 && advice[0].contains("in case 501"), "{advice:?}");
    }
}

#[test]
fn the_bundled_problems_get_no_advice_on_their_examples() {
    for path in files("problems", "maze") {
        let text = read(&path);
        let blocks = text.split("\nexample \"\"\"\n").skip(1).map(|rest| rest.split("\"\"\"").next().unwrap());
        let dedent = |block: &str| block.lines().map(|line| format!("{}\n", line.get(2..).unwrap_or(""))).collect();
        let mut inputs: Vec<String> = blocks.map(dedent).collect();
        if !text.contains("\ninput {") {
            inputs.push(String::new());
        }
        for input in inputs {
            assert_eq!(mazec(&["run", path.to_str().unwrap()], input).err, "", "{path:?}");
        }
    }
}

fn saved_as(encoding: &'static Encoding, text: &str) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

#[test]
fn a_legacy_encoding_is_read_and_named() {
    let words = "input { read words: 3 of word }\noutput words";
    let cases = [
        (WINDOWS_1252, words, "Länge Höhe Wände", "Länge Höhe Wände"),
        (WINDOWS_1251, words, "длина высота стены", "длина высота стены"),
        (GBK, words, "迷宫的入口 在左上角 出口在右边", "迷宫的入口 在左上角 出口在右边"),
        (WINDOWS_1252, &echo("read grid", "tiles { _all '·' '#' }"), "··#\n#··", "2x3 · · # # · ·"),
        (WINDOWS_1252, &echo("read grid", "let _dot = '¤'"), "¤¤¤¤", "1x4 ¤ ¤ ¤ ¤"),
        (GBK, &echo("read grid", "tiles { _all '迷' '宫' }"), "迷宫", "1x2 迷 宫"),
    ];
    for (encoding, spec, input, output) in cases {
        // The first bytes of a long file do not show its encoding.
        for blank_lines in [0, 4095, 100_000] {
            let ran = run_spec(spec, saved_as(encoding, &("\n".repeat(blank_lines) + input)), &[]);
            assert!(ran.out.trim_end() == output && ran.err.contains(encoding.name()), "{ran:?}");
        }
    }
    let refused = run_spec(&echo("read grid", TILES), b"A\xe9B", &[]);
    assert!(refused.code == 1 && refused.err.contains("not UTF-8"), "{refused:?}");
}

/// Gives one byte at a time, as a slow pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(1).read(out)
    }
}

#[test]
fn unicode_is_read_however_it_arrives() {
    let spec = Spec::load("spec.maze", &echo("read grid", "")).unwrap();
    let options = Options::default();
    let text = "\u{feff}a🧱\r\n墙·\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let mut cases = spec.cases("input", Trickle(&bytes), &options);
        assert_eq!(cases.next().unwrap().unwrap().answer().unwrap().lines, ["2x2 a 🧱 墙 ·"]);
        assert!(cases.take_warnings().is_empty());
    }
}

#[test]
fn fmt_changes_nothing_but_the_layout_in_any_encoding() {
    let format = |bytes: &[u8]| {
        let desk = Desk::new().with("spec.maze", bytes);
        let code = desk.run(&["fmt", "spec.maze"], "").code;
        (code, std::fs::read(desk.path("spec.maze")).unwrap())
    };
    for (encoding, comment) in [(WINDOWS_1252, "5 € für Wände"), (GBK, "迷宫"), (SHIFT_JIS, "迷路の入口と出口")]
    {
        let formatted = format(&saved_as(encoding, &format!("// {comment}\r\noutput   1\r\n")));
        assert_eq!(formatted, (0, saved_as(encoding, &format!("// {comment}\r\noutput 1\r\n"))));
    }
    let mut dice = fastrand::Rng::with_seed(12);
    for _ in 0..60 {
        let comment: Vec<u8> = (0..dice.usize(1..6)).map(|_| dice.u8(0x80..)).collect();
        let spec = |rule: &str| [b"// \xff", &comment[..], rule.as_bytes()].concat();
        let formatted = format(&spec("\noutput   1\n"));
        assert!(formatted == (0, spec("\noutput 1\n")) || formatted == (1, spec("\noutput   1\n")), "{comment:?}");
    }
    let lone_surrogate = "\u{feff}output   1 // ".encode_utf16().chain([0xd800, 10]);
    let malformed: Vec<u8> = lone_surrogate.flat_map(u16::to_le_bytes).collect();
    assert_eq!(format(&malformed), (1, malformed));
}

#[test]
fn a_grid_that_would_be_misread_is_refused_or_remarked_on() {
    let spaces = "input { read grid }\ntiles { floor ' ', wall '#', mark 'S' 'E' }\noutput rows";
    let numbers = "input { read grid of int }\noutput rows";
    let untiled = "input { read grid }\noutput count(c in cells: grid[c] == ' ')";
    for (spec, input, cause) in [
        (spaces, "S#E\n\n###\n###\n", "the blank line 2 was skipped"),
        (numbers, "2 3\n\n1 2\n3 4\n5 6\n", "the blank line 2 was skipped"),
        (numbers, "1,2\n,\n3,4\n5,6\n", "the blank line 2 was skipped"),
        (untiled, "S   #\n#   E\n", "only if `tiles` names it"),
        (untiled, "#####\nS   E\n#####\n", "only if `tiles` names it"),
        (spaces, "#,#,#\nS, ,E\n#,#,#\n", "take its separators out"),
    ] {
        let ran = run_spec(spec, input, &[]);
        assert!(ran.err.split_whitespace().collect::<Vec<_>>().join(" ").contains(cause), "{input:?}: {ran:?}");
    }
}

//! What each construct means: a few lines of spec, and what they print.

use crate::harness::{agreed, run_spec};

const CORRIDOR: &str = "grid \"\"\"\nS.a.G\n\"\"\"\ntiles { floor '.', a 'a', s 'S', g 'G' }\nstart at s\ngoal g\n";

#[test]
fn expressions_have_their_values() {
    let cases = [
        ("[-7 / 2, -7 % 3, 7 % -3, 2 + 3 * 4]", "-4 2 1 14"),
        ("[decimal(1, 8, 2), decimal(-1, 8, 2), decimal(5, 2, 0)]", "0.13 -0.12 3"),
        ("[gcd(12, -18), gcd(0, 0), gcd(0, 7), gcd(none, 2) else -1]", "6 0 7 -1"),
        ("({1, 2} | 2..4) - {3}", "1 2 4"),
        ("['c' - 'a', size('a'..'e'), digit('7')]", "2 5 7"),
        ("[turn_left(up), (1, 2) * 2 - right]", "(0, -1) (2, 3)"),
        ("{'a': 1}['b'] + 1 else \"gone\"", "gone"),
        ("if 1 > 2 then 1 else if 2 > 1 then 2 else 3", "2"),
        ("\"a{\"b{1 + 1}\"}\\{\"", "ab2{"),
        ("list(x in 1..2: list(y in 1..x: y))", "1\n1 2"),
        ("[count(x in 1..3, y in 1..x: y > 1), max(x in 1..3, y in 2..x: x * y), min(x in {}: x) else 0]", "3 9 0"),
        ("any(x in [1, 0]: 1 / x == 1)", "true"),
        ("(1\n + 2 // a comment\n)", "3"),
        ("[\"maze\"[1], last(\"maze\"), first(\"\") else '-']", "a e -"),
        ("[\"az\" in \"maze\", \"za\" in \"maze\", 'm' in \"maze\"]", "true false true"),
        ("reverse(\"ma\" + \"ze\"[0..5]) + sort(\"cab\")", "ezamabc"),
        ("([3, 1] + [2])[1..9] + [7][1..0] + sort([9, 8])", "1 2 8 9"),
        ("join([1, 2], \", \") + join([]) + join(['a', 'b'])", "1, 2ab"),
        ("[index([5, 6, 6], 6), index([5], 6) else -1, number(\"-12\"), number(\"1x\") else 0]", "1 -1 -12 0"),
        ("[pow(2, 10), pow(0, 0), lcm(4, -6), xor(6, 3)]", "1024 1 12 5"),
        ("{1, 2} ^ {2, 3}", "1 3"),
        ("lower(\"Ab1\") + upper(\"Ab1\")", "ab1AB1"),
        ("decimal(none, 10, 1) else \"none\"", "none"),
        ("[first(x in [3, 1, 0]: 1 / x == 1), first(x in 1..3: x > 3) else -1]", "1 -1"),
        ("[bisect(x in 0..4_000_000_000: x / 3 >= 1_000_000_000), bisect(x in 1..3: x > 3) else -1]", "3000000000 -1"),
        ("list(k in 0..2: size(group(x in [4, 1, 2] by x % 2: x * 10)[k]))", "2 1 0"),
        ("group(x in [4, 1, 2] by x % 2 where x > 0: x * 10)[0]", "40 20"),
        ("map(w in [\"a\", \"bb\", \"c\"] by size(w): w)[1]", "c"),
        ("list(a in 0..2 where a > 0, b in 1..2 / a where b != a: 10 * a + b)", "12 21"),
        ("list(v in 0..3: distance(from: 0, by: [[1], [2, 0], [], [0]])[v] else -1)", "0 1 2 -1"),
    ];
    for (expression, value) in cases {
        assert_eq!(run_spec(&format!("output {expression}"), "", &[]).ok(), format!("{value}\n"), "{expression}");
    }
}

#[test]
fn a_function_may_be_given_the_graph_or_the_steps_of_a_distance() {
    let uses = [
        ("", "from: 0, through: 0..2", "f([[1], [2], []], 0)[2]"),
        ("", "from: x, through: {x, x + 1, x + 2}", "f([[1], [2], []], 0)[2]"),
        ("grid 3 by 3", "from: 0, through: 0..2", "f([[1], [2], []], 0)[2]"),
        ("grid 3 by 3", "from: x, through: 0..2", "f([[1], [2], []], 0)[2]"),
        ("grid 3 by 3", "from: x, through: cells", "f(king, (0, 0))[(2, 2)]"),
    ];
    for (grid, nodes, steps) in uses {
        let spec = format!("{grid}\nfn f(ways, x) = distance({nodes}, by: ways)\noutput {steps}");
        assert_eq!(run_spec(&spec, "", &[]).ok(), "2\n", "{spec}");
    }
}

#[test]
fn rules_and_questions_mean_what_the_reference_says() {
    let cases = [
        ("move orthogonal\noutput route", "right right right right"),
        ("move {right, (0, 2)}\noutput [routes, best_routes, most(t)]", "5 1 4"),
        ("move {right, (0, 2)}\noutput along_best(pos.col)", "0 2 4"),
        (
            "move go(d in {right, (0, 2)}) { pos += d; costs [1, -pos.col] }\noutput least(cost)\noutput most(cost)",
            "2 -6\n4 -10",
        ),
        ("move orthogonal\non a { pos = the g }\non g { require false }\noutput least(t)", "2"),
        ("move orthogonal\noutput list(c in cells: least(t, start: c))", "4 3 2 1 0"),
        ("param k = 1\nmove go { pos += right; takes k }\noutput [least(t), least(t, k: 3)]", "4 12"),
        ("move orthogonal\nlet half = least(t, goal: a)\noutput least(t, goal: pos in s and t > half)", "4"),
        ("move orthogonal\noutput distance(from: g, through: cells - a)[(0, 0)] else -1", "-1"),
        ("move orthogonal\nprune when pos in a\noutput least(t, goal: (0, 3))", "3"),
        ("move go { pos += right; takes 3_000_000_001 }\navoid pos in drift(a, left * t)\noutput solvable", "false"),
        ("move go { pos += right; takes 3_000_000_001 }\navoid pos in drift(a, (0, t))\noutput route", "go go go go"),
        ("grid wraps\nmove go { pos += right * (t + 1); takes 5_000_000_000 }\noutput route", "go go go go"),
        (
            "grid wraps\nmove go { pos += right; takes 5_000_000_000 }\navoid pos + right * t in a\noutput route else 0",
            "0",
        ),
        ("move orthogonal\nmove wait\narrive exactly at 1000000000000\noutput ends(pos)", "(0, 4)"),
        ("move orthogonal\noutput list(part in regions(cells - a): size(part))", "2 2"),
        ("move go(c in ray(pos, right, limit: 3)) { pos = c }\noutput along(pos.col)", "0 1 4"),
        ("move go(c in ray(pos, right, through: cells - a)) { pos = c }\noutput reached(pos.col)", "0 1"),
        ("move go(n in 1..4 where n % 2 == 1) { pos += right * n }\noutput route", "go(1) go(3)"),
        ("state pace in 1..2 = any\nmove go { pos += right * pace }\noutput along(pace)", "2 2 2"),
        (
            "state n[2] sorted in 0..1 = 0\nmove flip(i in 0..1) { n[i] = 1 - n[i] }\noutput list(v in reached(n): join(v))",
            "00 01 11",
        ),
        (
            "fn far(p) { var n = 0; for c in cells { if c > p { n += 1 } }; return n }\nmove orthogonal\noutput most(far(pos), goal: t == 2)",
            "4",
        ),
    ];
    for (rules, printed) in cases {
        for backend in ["auto", "reference"] {
            assert_eq!(
                run_spec(&format!("{CORRIDOR}{rules}"), "", &["--backend", backend]).ok(),
                format!("{printed}\n"),
                "{rules}"
            );
        }
    }
}

#[test]
fn calls_are_not_taken_for_the_same_value_because_their_functions_read_alike() {
    for comparison in ["f(a) == f(b)", "f(a) != f(b)", "f(a) < g(b)", "h(a) == h(b)"] {
        let functions = "fn f(x) = x % 7\nfn g(x) = x % 7\nfn h(x) { return x }\noutput f(1) + g(1) + h(1)";
        run_spec(&format!("input {{ read a, b }}\n{functions}\noutput {comparison}"), "1 2", &["--strict"]).ok();
    }
}

#[test]
fn names_and_glyphs_may_be_in_any_script() {
    let spec = "input { read grid }\ntiles { 路 '·', 墙 '🧱' '墙', start '❤️' once, goal '┼' once }\nstart at start\nmove orthogonal\n墙 impassable\ngoal goal\noutput least(t)";
    assert_eq!(run_spec(spec, "❤️🧱┼\n···\n墙墙墙\n", &[]).ok(), "4\n");
    assert_eq!(run_spec(spec, "❤️ 🧱 ┼\n\n· · ·\n\n墙 墙 墙\n", &[]).ok(), "4\n");
}

#[test]
fn a_spec_with_gbk_comments_runs_with_a_warning() {
    let ran =
        crate::harness::Desk::new().with("spec.maze", b"// \xc3\xd4\xb9\xac\noutput 1").run(&["run", "spec.maze"], "");
    assert!(ran.out == "1\n" && ran.err.contains("warning[encoding]"), "{ran:?}");
}

#[test]
fn round_a_torus_an_offset_of_any_size_does_what_its_remainder_does() {
    let uses = [
        "output {(2, 2), (4, 6)} + leap",
        "output (cells - {(1, 1)}) + leap",
        "output drift({(4, 6)}, leap)",
        "output ray((4, 6), leap)",
        "output regions(cells - {(2, 2), (2, 3)}, by: {leap})",
        "output list(c in cells: distance({(4, 6)}, through: cells, by: {leap})[c] else -1)",
        "start at (4, 6)\nmove {leap}\noutput reached(pos)",
        "state s subset of cells = {(4, 6)}\nmove m { s = s + leap }\noutput reached(min(s))",
        "state s subset of {(4, 6), (3, 5)} = {}\nmove m { s = {(4, 6)} }\ngoal when size(s + leap) == 1\noutput solvable",
    ];
    for (row, col) in [(0, i32::MAX), (i32::MAX - 1, 1), (i32::MIN, i32::MIN)] {
        for usage in uses {
            let with = |row: i32, col: i32| {
                agreed(&format!("grid 5 by 7\ngrid wraps\nlet leap = ({row}, {col})\n{usage}"), "")
            };
            assert_eq!(with(row, col), with(row.rem_euclid(5), col.rem_euclid(7)), "({row}, {col}) in {usage}");
        }
    }
}

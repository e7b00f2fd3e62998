//! Chance: what a draw means, and that its real numbers are right.

use serde_json::Value;

use crate::harness::{Desk, mazec, run_spec};

#[track_caller]
fn assert_prints(spec: &str, printed: &str) {
    for backend in ["auto", "reference"] {
        assert_eq!(run_spec(spec, "", &["--backend", backend]).ok(), format!("{printed}\n"), "{spec}");
    }
}

#[test]
fn a_draw_has_the_odds_that_the_manual_gives() {
    let cases = [
        ("chance k in 1..4; n = k", "0.2500"),
        ("chance k in [1, 1, 2]; n = k", "0.6667"),
        ("chance k in {1: 3, 2: 0, 3: 5}; n = k", "0.3750"),
        ("chance k in 1..9 where k % 2 == 1; n = k", "0.2000"),
        // The weights of equal keys add up.
        ("chance k in {1: 3, 2: 4, 1: 1}; n = k", "0.5000"),
        ("chance k in {n + 1: 3, n: 4, 1: 1, 2: 0}; n = k", "0.5000"),
        ("chance k in {n + 1: 3, n: 4, 1: 1, 2: 1} where k > 0; n = k", "0.8000"),
        ("chance a in 1..3; chance b in 1..a; n = b", "0.6111"),
        ("for _throw in 1..3 { chance k in 0..1; n += k }", "0.3750"),
        ("chance k in 1..2; if k == 2 { chance j in 1..3; n = j }", "0.1667"),
        // A check that fails after a draw loses.
        ("chance k in 1..4; require k < 3; n = 1", "0.5000"),
        ("chance k in 1..2; n = 1; takes k", "0.5000"),
    ];
    for (body, probability) in cases {
        let spec = format!(
            "state n in 0..9 = 0\nmove go {{ {body} }}\ngoal when n == 1\narrive by 1\noutput decimal(probability, 4)"
        );
        assert_prints(&spec, probability);
    }
}

#[test]
fn the_walker_chooses_before_the_draw_and_never_stalls() {
    let cases = [
        ("move bet(guess in 1..3) { chance k in 1..3; require k == guess; n = 2 }\noutput solvable", "true"),
        ("move bet(guess in 1..3) { chance k in 1..3; require k == guess; n = 2 }", "0.333333"),
        ("move flip { n = 1 - n }\nmove leap { chance k in 0..2; require k <= n; n = 2 }", "0.666667"),
        (
            "move flip { n = 1 - n; costs 0 }\nmove try { chance k in 0..2; if k <= n { n = 2 } }\noutput decimal(expected(cost), 3)",
            "1.500",
        ),
        ("move try { chance k in 0..1; n = 2 * k; costs 0 }\noutput expected(cost) == 0", "true"),
        (
            "move risk { chance k in {0: 1, 2: 1_000_000_000_000_000_000}; require k > 0; n = k }\noutput [probability < 1, expected(t) == none]",
            "true true",
        ),
        ("move wait\nafter each move { chance k in 0..1; n += k }\noutput decimal(expected(t), 9)", "4.000000000"),
    ];
    for (rules, printed) in cases {
        assert_prints(&format!("state n in 0..2 = 0\ngoal when n == 2\n{rules}"), printed);
    }
}

#[test]
fn slow_play_and_tiny_chances_keep_their_digits() {
    let walk = |rules: &str| format!("state n in 0..400 = 1\ngoal when n == 400\n{rules}");
    assert_prints(
        &walk("move go { chance d in {-1, 1}; n += d; require n > 0 }\noutput decimal(probability, 12)"),
        "0.002500000000",
    );
    assert_prints(
        &walk("move go { chance d in {-1, 1}; n = abs(n + d) }\noutput decimal(expected(t), 4)"),
        "159999.0000",
    );
    // Nothing ends before some 2^400 moves, which no `f64` can tell from never.
    let uphill =
        "move go { chance d in [-1, -1, 1]; n = max(n + d, 0); if n == 400 { chance k in 1..3; require k == 1 } }";
    assert_prints(&walk(&format!("{uphill}\noutput probability * 3 == 1")), "true");
    assert_prints(&walk("move go { chance k in 1..100; require k == 1; n += 1 }\noutput probability > 0"), "true");
}

#[test]
fn real_numbers_are_exact_in_arithmetic_and_print_only_through_decimal() {
    let spec = |output: &str| {
        format!(
            "param k = 8\nstate n in 0..1 = 0\nmove go {{ chance d in 1..k; require d == 1; n = 1 }}\ngoal when n == 1\noutput {output}"
        )
    };
    for (output, printed) in [
        ("decimal(probability, 2)", "0.13"),
        ("decimal(1 - probability * 100 / 3, 3)", "-3.167"),
        ("[probability * 8 == 1, probability(k: 3) > probability, 1 <= probability]", "true true false"),
        ("decimal(sum(n in 1..3: probability(k: n)), 4)", "1.8333"),
        ("decimal(max(abs(-probability), 0), 3)", "0.125"),
        ("decimal(expected(t) else -1, 1)", "-1.0"),
    ] {
        assert_prints(&spec(output), printed);
    }
    for output in
        ["probability", "\"{probability}\"", "[probability]", "expected(t) else \"none\"", "join([probability])"]
    {
        let ran = run_spec(&spec(output), "", &[]);
        assert!(ran.code == 1 && ran.err.contains("printed through `decimal`"), "{ran:?}");
    }
    for output in ["outcome", "decimal(expected(n), 1)", "solvable(goal: n > probability)", "probability % 2 == 0"] {
        assert_eq!(run_spec(&spec(output), "", &[]).err.matches("error[").count(), 1, "{output}");
    }
}

#[test]
fn a_draw_that_cannot_be_made_is_an_error() {
    for (body, words) in [
        ("chance k in 1..n; n = k", "nothing to draw"),
        ("chance k in {0: 0}; n = k", "nothing to draw"),
        ("chance k in {0: -1, 1: 2}; n = k", "less than zero"),
        ("while n == 0 { chance k in 0..1; n = k }", "past the limit"),
    ] {
        let ran = run_spec(&format!("state n in 0..1 = 0\nmove go {{ {body} }}\ngoal when n == 1"), "", &[]);
        assert!(ran.code == 1 && ran.err.contains(words), "{ran:?}");
    }
}

#[test]
fn show_has_the_best_move_in_each_cell_and_graph_each_probability() {
    let shown = mazec(&["show", "frozen-lake"], "").ok();
    assert!(shown.starts_with("probability 0.833333") && shown.contains("H →0.83     G"), "{shown}");
    let graph: Value = serde_json::from_str(&mazec(&["graph", "frozen-lake", "--json"], "").ok()).unwrap();
    let from_the_start = graph["edges"].as_array().unwrap().iter().filter(|edge| edge["from"] == 0);
    let total: f64 = from_the_start.map(|edge| edge["probability"].as_f64().unwrap()).sum();
    assert!((total - 4.0).abs() < 1e-9, "{graph}");
}

#[test]
fn stress_allows_a_real_number_its_tolerance() {
    let spec = |output: &str| {
        format!(
            "input {{ read k in 3..3 }}\nstate n in 0..1 = 0\nmove go {{ chance d in 1..k; require d == 1; n = 1 }}\ngoal when n == 1\noutput \"p={{{output}}}.\""
        )
    };
    for (theirs, flags, code) in [
        ("decimal(probability, 9)", &[][..], 0),
        ("decimal(probability, 2)", &[], 1),
        ("decimal(probability, 2)", &["--tolerance", "0.01"], 0),
        ("decimal(probability, 9)", &["--tolerance", "0"], 1),
    ] {
        let desk = Desk::new().with("ours.maze", spec("decimal(probability, 4)")).with("theirs.maze", spec(theirs));
        let program = ["--time-limit", "500ms", "--timeout", "60s", "--", crate::harness::MAZEC, "run", "theirs.maze"];
        let ran = desk.run(&[&["stress", "ours.maze"], flags, &program].concat(), "");
        assert_eq!(ran.code, code, "{theirs} {flags:?}: {ran:?}");
    }
}

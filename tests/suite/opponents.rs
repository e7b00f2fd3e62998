//! Games: what they mean, and that nothing made for one chooser leaks into them.

use serde_json::Value;

use crate::harness::{mazec, run_spec};

/// Each side adds 1 or 2, and the walker must be the one who makes the sum.
const NIM: &str = "param sum = 5\nstate n in 0..99 = 0\nstate mine in bool = false\n\
    move take(k in 1..2 where n + k <= sum) { n += k; mine = true }\n\
    opponent move reply(k in 1..2 where n + k <= sum) { n += k; mine = false }\n";

#[track_caller]
fn assert_prints(spec: &str, printed: &str) {
    for flags in [&[][..], &["--backend", "reference"], &["--engine", "dfs"]] {
        assert_eq!(run_spec(spec, "", flags).ok(), format!("{printed}\n"), "{spec}");
    }
}

#[test]
fn both_sides_play_best() {
    let nim = |rest: &str| format!("{NIM}goal when n == sum and mine\n{rest}");
    assert_prints(&nim("output list(s in 1..6: outcome(sum: s))"), "win win lose win win lose");
    assert_prints(&nim("output [least(t), least(moves), least(t, sum: 3) else -1]"), "2 2 -1");
    assert_prints(&nim(""), "win\ntake(2) reply(1) take(2)");
    assert_prints(&nim("arrive by 1\noutput [outcome, outcome(sum: 2)]"), "lose win");
    assert_prints(&nim("output reached(n, sum: 2)"), "0 1 2");
}

#[test]
fn a_turn_goes_as_the_manual_says() {
    let cases = [
        // With no move it passes, and no block runs for its moves.
        ("opponent move stall { require false }\ngoal when n == 2\noutput route", "up pass up"),
        ("opponent move idle { n += 0 }\nafter each move { n += 1 }\ngoal when n == 4\noutput least(t)", "2"),
        // It sees the time after the walker's move, and takes none.
        ("opponent move undo { require t % 2 == 1; n -= 1 }\ngoal when n == 3\noutput least(t)", "5"),
        // Its move may end the game either way, and `avoid` comes first, even outside a domain.
        ("opponent move help { n += 1 }\ngoal when n == 2\noutput route", "up help"),
        ("opponent move push { n += 50 }\navoid n > 9\ngoal when n > 9\noutput outcome", "lose"),
        ("opponent move undo { n -= 1 }\ngoal when n == 2\noutput outcome", "draw"),
        ("opponent move toll(k in {1, 7}) { costs k }\ngoal when n == 2\noutput least(cost)", "9"),
    ];
    for (rules, printed) in cases {
        assert_prints(&format!("state n in 0..9 = 0\nmove up {{ n += 1 }}\n{rules}"), printed);
    }
}

#[test]
fn arriving_later_may_be_better_whatever_the_hints_say() {
    let spec = "state n in 0..2 = 0\nmove up { n += 1 }\nopponent move back { require t < 5; n = 0 }\ngoal when n == 2\n\
                output least(t)\noutput reached(n)\n";
    for hint in ["", "prune dominated by less t", "prune dominated by more n", "prune when t > 2", "estimate 99"] {
        assert_prints(&format!("{spec}{hint}"), "6\n0 1 2");
    }
}

#[test]
fn what_has_no_meaning_beside_an_opponent_is_refused_with_what_has() {
    for (line, instead) in [
        ("output routes", "`outcome`"),
        ("output most(t)", "`least`"),
        ("output least(n)", "`least(cost)`"),
        ("output ends(n)", "`reached`"),
        ("output along_best(n)", "`route`"),
        ("output decimal(probability, 2)", "`outcome`"),
        ("output decimal(expected(t), 2)", "`least`"),
        ("after each move { chance _k in 1..2 }", "worst case"),
        ("opponent move slow { takes 2 }", "`costs`"),
        ("move pay { costs [1, 2] }", "one number"),
    ] {
        let ran = run_spec(&format!("{NIM}goal when mine\n{line}"), "", &[]);
        assert!(ran.code == 1 && ran.err.matches("error[").count() == 1 && ran.err.contains(instead), "{ran:?}");
    }
}

#[test]
fn show_and_graph_tell_the_sides_apart() {
    for (case, outcome) in [("1", "win"), ("2", "draw"), ("3", "lose")] {
        let shown: Value =
            serde_json::from_str(&mazec(&["show", "pursuit", "--case", case, "--json"], "").ok()).unwrap();
        let steps = shown["route"].as_array().unwrap();
        let alternate =
            steps.iter().enumerate().skip(1).all(|(place, step)| (step["opponent"] == true) == (place % 2 == 0));
        assert!(shown["outcome"] == outcome && alternate, "{shown}");
    }
    let dot = mazec(&["graph", "cat-and-mouse"], "").ok();
    assert!(dot.contains("the opponent to move\" shape = hexagon") && dot.contains("\"lost\""), "{dot}");
}

//! The planner's decisions, each with a table of cases, as `explain` reports them.

use serde_json::Value;

use crate::harness::{Desk, read, run_spec};

const ROOM: &str = "grid 24 by 24\nstart at (0, 0)\ngoal (2, 3)\n";
const WEIGHTED: &str = "move step(d in orthogonal) { pos += d; takes 1 + pos.row % 2 }";

fn explained(rules: &str) -> Value {
    let desk = Desk::new().with("spec.maze", format!("{ROOM}{rules}"));
    serde_json::from_str(&desk.run(&["explain", "spec.maze", "--json"], "").ok()).unwrap()
}

#[track_caller]
fn assert_decides(field: &str, cases: &[(&str, &str)]) {
    for (rules, decision) in cases {
        let explanation = explained(&rules.replace("WEIGHTED", WEIGHTED));
        let found = explanation[field].to_string();
        assert!(found.contains(decision), "{field} is {found}, not {decision}, for:\n{rules}");
    }
}

#[test]
fn the_method_follows_what_the_question_wants() {
    assert_decides(
        "method",
        &[
            ("move orthogonal\noutput solvable", "any route"),
            ("move orthogonal", "a least route"),
            ("move orthogonal\narrive exactly at 9\noutput solvable", "tick by tick"),
            ("move orthogonal\narrive exactly at 9\nsearch bfs\noutput solvable", "any route"),
            ("move orthogonal\narrive exactly at 9000\nsearch bfs\noutput solvable", "tick by tick"),
            ("move orthogonal\noutput reached(pos)", "every reachable state"),
            ("move orthogonal\narrive by 9\noutput most(t)", "every route"),
            ("move orthogonal\noutput best_routes", "least-cost routes"),
        ],
    );
}

#[test]
fn a_trail_is_kept_only_where_it_matters() {
    let keeps_trail = |rules: &str| {
        explained(&format!("move orthogonal\nno revisits\n{rules}"))["state"].to_string().contains("visited")
    };
    let cases = [
        ("output least(t)", false),
        ("output route", false),
        ("prune room\noutput least(t)", true),
        ("output routes", true),
        ("arrive exactly at 9\noutput solvable", true),
        ("avoid t % 3 == 1 and pos.row == 1\noutput least(t)", true),
    ];
    for (rules, is_kept) in cases {
        assert_eq!(keeps_trail(rules), is_kept, "{rules}");
    }
}

#[test]
fn a_state_keeps_as_little_of_the_time_as_it_can() {
    assert_decides(
        "t",
        &[
            ("move orthogonal\noutput least(t)", "keeps nothing"),
            ("move orthogonal\navoid t % 3 == 2 and pos.row == 1\noutput least(t)", "keeps t % 3"),
            ("move orthogonal\navoid t > 50\noutput least(t)", "an earlier arrival is searched again"),
            ("move orthogonal\navoid t > 50\noutput reached(pos)", "keeps min(t, 51)"),
            ("move orthogonal\narrive by 9\noutput routes", "up to the arrival at 9"),
            (
                "move step(d in king) { pos += d; takes 1 + t * t % 2 }\nprune dominated by less t\noutput least(t)",
                "`prune dominated`",
            ),
        ],
    );
}

#[test]
fn the_engine_is_chosen_for_a_reason() {
    assert_decides(
        "engine_reason",
        &[
            ("move orthogonal\noutput least(t)", "all moves cost the same"),
            ("WEIGHTED\noutput least(t)", "the moves differ in cost"),
            ("WEIGHTED\noutput solvable", "needs no costs"),
            ("move orthogonal\nestimate manhattan(pos, (2, 3))\noutput route", "has an `estimate`"),
            ("move orthogonal\nsearch iddfs", "it was asked for"),
            ("move orthogonal\nsearch idastar\noutput reached(pos)", "`idastar` does not run"),
            ("state n in int = 0\nmove king\nafter each move { n += 1 }\nsearch dfs", "might never turn back"),
        ],
    );
}

#[test]
fn rules_are_added_where_they_pay() {
    assert_decides(
        "rules",
        &[
            ("move orthogonal\noutput least(t)", "none"),
            ("move orthogonal\narrive by 100\noutput routes", "distance (added"),
            (
                "move orthogonal\nno revisits\narrive exactly at 9\noutput routes",
                "parity (added by the compiler), room (added",
            ),
            ("move orthogonal\nno revisits\narrive exactly at 9\nsearch dfs\noutput solvable", "none"),
            ("move orthogonal\narrive by 9\nprune distance\noutput reached(pos)", "none"),
        ],
    );
}

#[test]
fn the_line_that_rules_out_a_faster_back_end_is_named() {
    assert_decides(
        "ruled_out",
        &[
            ("WEIGHTED\noutput least(t)", "bitplane, by `1 + pos.row % 2` (line 4)"),
            (
                "move step(d in orthogonal) { pos += d; costs 2 }\navoid cost == 4 and pos.row == 1\noutput least(t)",
                "(line 5)",
            ),
            ("move orthogonal\nstate _n in 0..9999 = 0\noutput least(t)", "(line 5): the variables"),
            ("move orthogonal\noutput ends(t % 2)", "bitplane, by `ends(t % 2)` (line 5)"),
            ("move orthogonal\nsearch iddfs\noutput solvable", "bitplane, by `iddfs` (line 5)"),
            ("move orthogonal\nno revisits\navoid t == 3 and pos.row == 0\noutput routes", "walk, by `avoid t == 3"),
        ],
    );
}

#[test]
fn a_named_engine_runs_or_the_user_is_told_why_not() {
    for engine in ["bfs", "dfs", "dijkstra", "astar", "idastar", "iddfs"] {
        for output in [
            "",
            "output route",
            "output solvable",
            "output size(reached(pos))",
            "output ends(pos)",
            "output best_routes",
        ] {
            let spec = format!("grid 3 by 4\nstart at (0, 0)\ngoal (2, 3)\nmove king\n{output}\n");
            let ran = run_spec(&format!("{spec}search {engine}"), "", &["--stats", "--strict"]);
            let has_run = ran.err.contains(&format!("engine: {engine}\n"));
            let is_told = ran.err.contains("advice[engine-not-used]");
            let finds_one_route = !output.contains('(') && !output.contains("best");
            assert!(
                if finds_one_route { has_run && !is_told } else { has_run || is_told },
                "{engine}, {output}: {ran:?}"
            );
            assert_eq!(ran.ok(), run_spec(&spec, "", &[]).ok(), "{engine}, {output}");
        }
    }
}

#[test]
fn stats_explain_and_the_page_report_the_same_search() {
    for rules in ["move king\nsearch dfs\noutput solvable", "move king\nsearch astar", "WEIGHTED\noutput reached(pos)"]
    {
        let rules = rules.replace("WEIGHTED", WEIGHTED);
        let desk = Desk::new().with("spec.maze", format!("{ROOM}{rules}"));
        let ran: Value = serde_json::from_str(&desk.run(&["run", "spec.maze", "--json"], "").ok()).unwrap();
        let (engine, states) = (ran["stats"]["engine"].as_str().unwrap(), &ran["stats"]["states"]);
        assert_eq!(explained(&rules)["engine"], engine);
        let shown = desk.run(&["show", "spec.maze", "--stats", "-o", "page.html"], "");
        assert!(
            shown.err.contains(&format!("engine: {engine}\n")) && shown.err.contains(&format!("states: {states}\n")),
            "{shown:?}"
        );
        assert!(read(desk.path("page.html")).contains(&format!("{engine}, {states} states")), "{rules}");
    }
}

#[test]
fn dfs_follows_one_route_to_its_end() {
    // Going right first, it walks the top row and the last column, and expands nothing else.
    let spec = "grid 3000 by 3000\nstart at (0, 0)\nmove {right, down}\ngoal (2999, 2999)\nsearch dfs\noutput solvable";
    assert!(run_spec(spec, "", &["--stats"]).err.contains("states: 5998\n"));
}

#[test]
fn astar_takes_the_deepest_of_equally_promising_states() {
    for start in ["(0, 0)", "(0, 7)", "(5, 0)", "(5, 7)"] {
        let spec = format!(
            "grid 6 by 8\nstart at {start}\nstate dots subset of cells = cells - {{{start}}}\nmove orthogonal\n\
             after each move {{ remove pos from dots }}\ngoal when dots == {{}}\nestimate size(dots)\noutput least(t)"
        );
        assert_eq!(run_spec(&spec, "", &["--max-states", "200000"]).ok(), "47\n", "{start}");
        let route = run_spec(&spec.replace("least(t)", "size(route)"), "", &["--max-states", "2000000"]);
        assert_eq!(route.ok(), "47\n", "{start}");
    }
}

#[test]
fn the_user_is_told_of_just_the_engines_that_do_not_run() {
    let trail = "grid 3 by 3\nstart at (0, 0)\ngoal (2, 2)\nmove orthogonal\nno revisits\n";
    let on_the_walk = run_spec(&format!("{trail}output routes"), "", &["--engine", "dfs", "--stats"]);
    assert!(on_the_walk.err.contains("engine: dfs") && !on_the_walk.err.contains("engine-not-used"), "{on_the_walk:?}");
    let forced = ["--engine", "bfs", "--backend", "bitboard"];
    assert!(
        run_spec(&format!("{trail}arrive exactly at 6\noutput solvable"), "", &forced).err.contains("engine-not-used")
    );
    assert_decides(
        "engine_reason",
        &[("move orthogonal\nsearch dfs\noutput list(c in cells: least(t, goal: c))", "share one `bfs`")],
    );
}

#[test]
fn a_question_on_either_side_of_an_if_is_explained() {
    let desk = Desk::new()
        .with("spec.maze", format!("{ROOM}move orthogonal\noutput if solvable then least(t) else size(reached(pos))"));
    let explanation = desk.run(&["explain", "spec.maze"], "").ok();
    assert!(
        ["solvable (", "least(t) (", "reached(pos) ("].iter().all(|question| explanation.contains(question)),
        "{explanation}"
    );
}

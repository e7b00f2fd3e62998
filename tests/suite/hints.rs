//! Where the author's hints apply, and where they lapse.

use std::sync::Arc;

use mazec::engine::{Cut, Facts, Prune};
use mazec::{Diagnostic, Options, Spec};

use crate::harness::{Desk, run_spec};

const FUELLED: &str = "grid 1 by 4\nstart at (0, 0)\nparam pace = 1\nstate fuel in 0..9 = 9\n\
    move step(d in orthogonal) { require fuel > 0; fuel -= 1; pos += d; takes pace }\n";

fn applied_hints(rules: &str) -> Vec<&'static str> {
    let explained = Desk::new().with("spec.maze", format!("{FUELLED}{rules}")).run(&["explain", "spec.maze"], "").ok();
    let is_applied = |hint: &&str| explained.contains(&format!("{hint} (the author vouches"));
    ["when", "dominated", "estimate"].into_iter().filter(is_applied).collect()
}

#[test]
fn a_hint_applies_only_to_the_questions_that_it_speaks_of() {
    let cases: [(&str, &[&str]); 13] = [
        ("solvable", &["when", "dominated", "estimate"]),
        ("least(t)", &["when", "dominated", "estimate"]),
        ("most(fuel)", &["when", "dominated"]),
        ("least(10 - 2 * fuel)", &["when", "dominated"]),
        ("least(t, start: (0, 1))", &["dominated", "estimate"]),
        ("least(t, pace: 2)", &["dominated"]),
        ("least(t, goal: (0, 2))", &[]),
        ("least(moves)", &[]),
        ("least(fuel)", &[]),
        ("most(fuel % 4)", &[]),
        ("most(t)", &[]),
        ("ends(pos)", &[]),
        ("reached(pos)", &[]),
    ];
    let hints = "goal (0, 3)\nprune when t > 3\nprune dominated by more fuel\nestimate 3 - pos.col";
    for (question, applied) in cases {
        assert_eq!(applied_hints(&format!("{hints}\noutput {question}")), applied, "{question}");
    }
}

#[test]
fn with_no_goal_dominance_holds_for_goals_that_never_prefer_the_dominated() {
    for (goal, is_applied) in
        [("(0, 3)", true), ("pos.col == 3 and fuel >= 2", true), ("fuel == 0", false), ("fuel < 3", false)]
    {
        let applied = applied_hints(&format!("prune dominated by more fuel\noutput solvable(goal: {goal})"));
        assert_eq!(applied == ["dominated"], is_applied, "{goal}");
    }
}

#[test]
fn dominance_that_lets_a_search_end_is_kept() {
    let spec = "grid 1 by 4\nstart at (0, 0)\nmove step(d in orthogonal) { pos += d; takes 1 + t * t / 100 }\n\
        avoid pos.col == 2\ngoal (0, 1)\nprune dominated by less t\noutput list(c in cells: least(t, goal: c) else -1)";
    assert_eq!(run_spec(spec, "", &["--max-states", "100"]).ok(), "0 1 -1 -1\n");
}

struct Everything;

impl Prune for Everything {
    fn name(&self) -> &str {
        "everything"
    }

    fn prepare(&self, _: &Arc<Facts>) -> Result<Cut, Diagnostic> {
        Ok(Box::new(|_| true))
    }
}

#[test]
fn the_graph_of_a_case_is_cut_by_nothing() {
    let size = |hints: &str, options: &Options| {
        let spec = Spec::load("spec.maze", &format!("{FUELLED}goal (0, 3)\n{hints}")).unwrap();
        spec.case("", options).unwrap().graph(1000).unwrap().node_count()
    };
    let hints = "prune when t > 3\nprune dominated by more fuel\nprune distance";
    assert_eq!(size(hints, &Options::default().prune(Everything)), size("", &Options::default()));
}

#[test]
fn a_slow_constant_is_no_reason_to_refuse_a_spec() {
    let spec = |other: &str| {
        format!(
            "grid 1 by 3\nstart at (0, 0)\ngoal (0, 2)\nlet pace = 1 + sum(i in 1..600_000: i) % 2\n\
             move go {{ pos += right; takes pace }}\n{other}\nsearch bfs\noutput least(t)"
        )
    };
    assert_eq!(run_spec(&spec(""), "", &["--strict"]).ok(), "2\n");
    assert!(run_spec(&spec("move rest { takes 2 }"), "", &[]).err.contains("wrong-engine"));
}

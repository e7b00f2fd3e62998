//! `gen` and `stress`, against solvers with the faults that people's solvers have.

use std::path::Path;

use serde_json::Value;

use crate::harness::{Desk, MAZEC, mazec, read, root};

fn hunt(problem: &str, fault: &str, flags: &[&str]) -> Value {
    let solver = Path::new(MAZEC).with_file_name("examples").join("faulty_solver");
    let ran = mazec(
        &[&["stress", problem, "--json", "--seed", "1"], flags, &["--", solver.to_str().unwrap(), problem, fault]]
            .concat(),
        "",
    );
    let verdict: Value = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"));
    assert_eq!(ran.code, i32::from(verdict["status"] == "failed"));
    verdict
}

/// The cells of each case of a founding problem's input.
fn cells(verdict: &Value) -> Vec<usize> {
    let headers = verdict["input"]
        .as_str()
        .unwrap_or_else(|| panic!("{verdict}"))
        .lines()
        .map(|line| line.split(' ').filter_map(|word| word.parse().ok()).collect::<Vec<usize>>());
    headers.filter(|numbers| numbers.len() == 3 && numbers[0] > 0).map(|numbers| numbers[0] * numbers[1]).collect()
}

#[test]
fn faults_in_the_founding_problems_shrink_to_a_few_cells() {
    let faults = [
        ("vanishing-stones", "forgets"),
        ("vanishing-stones", "departure"),
        ("vanishing-stones", "waits"),
        ("tempter-of-the-bone", "within"),
        ("tempter-of-the-bone", "memo"),
    ];
    for (problem, fault) in faults {
        let verdict = hunt(problem, fault, &[]);
        assert!(matches!(cells(&verdict)[..], [..=8]) && verdict["expected"] != verdict["found"], "{fault}: {verdict}");
    }
    assert_eq!(cells(&hunt("tempter-of-the-bone", "stale", &[])), [4, 4]);
}

#[test]
fn faults_in_other_problems_are_found() {
    for (problem, fault) in [
        ("keys-and-doors", "forgets"),
        ("wall-breaker", "forgets"),
        ("bomb-reset", "late"),
        ("turning-stairs", "floor"),
    ] {
        assert_eq!(hunt(problem, fault, &[])["fault"], "the program gave a wrong answer", "{problem}");
    }
}

#[test]
fn correct_solvers_pass() {
    for problem in ["vanishing-stones", "keys-and-doors", "wall-breaker", "bomb-reset", "tempter-of-the-bone"] {
        let verdict = hunt(problem, "none", &["--time-limit", "400ms", "--timeout", "60s"]);
        assert!(verdict["status"] == "passed" && verdict["cases"].as_u64() > Some(0), "{problem}: {verdict}");
    }
}

#[test]
fn a_program_that_misbehaves_is_reported_as_such() {
    for (fault, timeout, report) in [
        ("crash", "9s", "crashed"),
        ("hang", "50ms", "timed out"),
        ("flood", "9s", "endless output"),
        ("deaf", "9s", "never read its input"),
    ] {
        let verdict = hunt("vanishing-stones", fault, &["--timeout", timeout]);
        assert!(verdict["fault"].as_str().unwrap().contains(report), "{verdict}");
    }
}

#[test]
fn a_false_claim_is_named_with_a_saved_input() {
    let claims = [
        ("more breaks", "less breaks", "prune dominated"),
        ("goal (", "prune when pos.row > pos.col\ngoal (", "prune when"),
        ("prune dominated by less t, more breaks", "estimate 9 * breaks", "estimate"),
    ];
    for (sound, unsound, rule) in claims {
        let desk = Desk::new().with("spec.maze", read(root("problems/wall-breaker.maze")).replacen(sound, unsound, 1));
        let ran = desk.run(&["stress", "spec.maze", "--seed", "1", "-o", "failing.txt"], "");
        assert!(
            ran.code == 1
                && ran.out.starts_with(&format!("`{rule}"))
                && ran.out.contains(&read(desk.path("failing.txt"))),
            "{ran:?}"
        );
    }
    assert!(mazec(&["stress", "wall-breaker", "--time-limit", "400ms"], "").ok().starts_with("no fault found"));
}

#[test]
fn with_no_program_and_no_claim_the_back_ends_are_compared() {
    let passed = mazec(&["stress", "vanishing-stones", "--time-limit", "400ms"], "").ok();
    assert!(passed.starts_with("no fault found in"), "{passed}");
    let no_ranges = "input { read n }\noutput n\nexample \"1\" gives \"1\"";
    let ran = Desk::new().with("spec.maze", no_ranges).run(&["stress", "spec.maze"], "");
    assert!(ran.code == 0 && ran.err.contains("only the examples") && ran.out.contains("1 case"), "{ran:?}");
}

#[test]
fn gen_repeats_pins_mixes_and_filters() {
    let generate = |flags: &[&str]| {
        mazec(&[&["gen", "tempter-of-the-bone", "--seed", "7", "--cases", "40"], flags].concat(), "").ok()
    };
    let yes = |input: String| mazec(&["run", "tempter-of-the-bone", "--strict"], input).ok().matches("YES").count();
    assert_eq!(generate(&[]), generate(&[]));
    assert!((12..=28).contains(&yes(generate(&[]))));
    assert_eq!(
        [yes(generate(&["--where", "solvable"])), yes(generate(&["--where", "not solvable", "--hardest"]))],
        [40, 0]
    );
    assert_eq!(generate(&["--set", "N=3", "--set", "M=5..5"]).matches("3 5 ").count(), 40);
}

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
fn a_bisect_whose_condition_does_not_stay_true_is_found_and_its_input_shrunk() {
    for (input, numbers) in [
        ("read xs: list of int in 0..9", "xs"),
        ("read items: lines of \"item {n in 0..9}: {_}\"", "list(item in items: item.n)"),
        ("read items: list of list of int in 0..9", "list(item in items: sum(n in item: n))"),
    ] {
        let spec = |order: &str| {
            format!(
                "input {{ {input} }}\nlet all = {order}({numbers})\noutput bisect(i in 0..size(all) - 1: all[i] > 4) else -1"
            )
        };
        let stress = |spec: String, time: &str| {
            Desk::new().with("spec.maze", spec).run(&["stress", "spec.maze", "--seed", "1", "--time-limit", time], "")
        };
        let found = stress(spec("reverse"), "20s");
        assert!(found.code == 1 && found.out.contains("`bisect`"), "{found:?}");
        assert!(stress(spec("sort"), "200ms").ok().starts_with("no fault found"));
    }
}

#[test]
fn gen_writes_every_form_so_that_it_reads_back() {
    for (input, example, sign) in [
        ("read \"depth: {d in 1..9} at {x in 0..5},{y in 0..5}\"", "depth: 3 at 1,2", "depth: "),
        ("read ends: lines of \"{a in 1..9}-{b in 1..9}\"", "1-2", "-"),
        ("read near: list of list of int in 0..3", "[[1],[0]]", "["),
        ("read n in 1..9, words: list of word in {\"ab\", \"c\"}", "n = 1, words = [\"c\"]", "words = ["),
        ("read n in 1..3, near: n of { k in 0..3, to: k of int in 1..n }", "1\n1 1", "\n"),
        ("read grid of int in 0..1; read at: xy from 1 in cells", "grid = [[0,1]], at = [2,1]", "grid = [["),
        ("read grid 2 by 2 of digit; read heat of digit", "12\n34\n5", "\n"),
    ] {
        let spec = format!("input {{ {input} }}\noutput 1\nexample \"\"\"\n{example}\n\"\"\" gives \"1\"");
        let desk = Desk::new().with("spec.maze", spec);
        for seed in ["1", "2", "3"] {
            let written = desk.run(&["gen", "spec.maze", "--seed", seed], "").ok();
            let checked = desk.run(&["run", "spec.maze"], &written);
            assert!(written.contains(sign) && checked.code == 0, "{input}: {written}{checked:?}");
            assert!(!checked.err.contains("input-") && !checked.err.contains("out-of-range"), "{written}{checked:?}");
        }
    }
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

//! `gen` and `stress`, against solvers with the faults that people's solvers have.

use std::path::Path;

use serde_json::Value;

use crate::harness::{Desk, MAZEC, mazec, read, root};

const KING: &str = "input { read R in 1..30, C in 1..30; read grid R by C; require (0, 0) in floor }\n\
    tiles { floor '.', wall '#' }\nstart at (0, 0)\nmove king\nwall impassable\nlet corner = (rows - 1, cols - 1)\n\
    goal corner\n";
const KINGS_WAY: &str = "accept any best route\noutput along(pos) else \"none\"\n";

/// The verdict of a hunt with these further arguments. It ends at a fault, so the time is only a bound.
fn hunt_in(spec: &str, seed: u64, arguments: &[&str]) -> Value {
    let solver = Path::new(MAZEC).with_file_name("examples").join("faulty_solver");
    let arguments: Vec<&str> =
        arguments.iter().map(|&word| if word == "SOLVER" { solver.to_str().unwrap() } else { word }).collect();
    let seed = seed.to_string();
    let ran = Desk::new()
        .with("spec.maze", spec)
        .run(&[&["stress", "spec.maze", "--json", "--seed", &seed], &arguments[..]].concat(), "");
    serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"))
}

#[test]
fn another_best_route_is_no_fault() {
    let with = |outputs: &str| {
        hunt_in(&format!("{KING}{outputs}"), 1, &["--time-limit", "2s", "--", "SOLVER", "king", "none"])
    };
    assert_eq!(with(KINGS_WAY)["status"], "passed");
    assert_eq!(with("output along(pos) else \"none\"")["status"], "failed");
}

#[test]
fn faults_that_need_a_winding_route_are_found() {
    for missing in 0..8 {
        let arguments = ["--time-limit", "100s", "--", "SOLVER", "king", &missing.to_string()];
        let verdict = hunt_in(&format!("{KING}{KINGS_WAY}"), missing, &arguments);
        assert!(verdict["status"] == "failed" && verdict["reason"].is_string(), "{missing}: {verdict}");
    }
    let high = "fn left_to_go(c) = max(corner.row - c.row, corner.col - c.col) * 5 / 4\nestimate left_to_go(pos)\noutput least(t) else -1";
    assert_eq!(
        hunt_in(&format!("{KING}{high}"), 1, &["--time-limit", "100s"])["fault"],
        "`estimate left_to_go(pos)` (line 9) changes the answer"
    );
}

#[test]
fn a_seed_repeats_the_hunt_whatever_the_time() {
    let spec = format!("{KING}prune when t > 999\nprune when pos.row > pos.col + 3\noutput least(t) else -1");
    let (hurried, slow) = (hunt_in(&spec, 3, &["--time-limit", "100s"]), hunt_in(&spec, 3, &["--time-limit", "9999s"]));
    assert!(hurried == slow && slow["fault"].as_str().unwrap().contains("(line 9)"), "{hurried}\n{slow}");
}

#[test]
fn a_test_set_runs_from_tiny_to_full_size_and_overwrites_nothing() {
    let desk = Desk::new().with("spec.maze", format!("{KING}{KINGS_WAY}"));
    let arguments = ["gen", "spec.maze", "--seed", "1", "--tests", "12", "-o", "set"];
    let listed = desk.run(&arguments, "").ok();
    let inputs: Vec<String> = (1..=12).map(|number| read(desk.path(&format!("set/{number:02}.in")))).collect();
    for number in 1..=12 {
        let [input, answer] = ["in", "ans"].map(|extension| format!("set/{number:02}.{extension}"));
        assert_eq!(desk.run(&["run", "spec.maze", "--strict", &input], "").ok(), read(desk.path(&answer)));
    }
    assert!(
        inputs[0].starts_with("1 1\n") && inputs[11].starts_with("30 30\n") && listed.contains("long route"),
        "{listed}"
    );
    assert_eq!(desk.run(&arguments, "").code, 1);
    // A number that bounds others is a size too.
    let desk = Desk::new()
        .with("spec.maze", "input { read n in 1..900, m in 1..800; read xs: m of int in 1..n }\noutput xs[0]");
    desk.run(&["gen", "spec.maze", "--tests", "1", "-o", "set"], "").ok();
    assert!(read(desk.path("set/01.in")).starts_with("900 800\n"));
}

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

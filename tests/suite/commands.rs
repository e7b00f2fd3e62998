//! The contract of the command line.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::harness::{Desk, finish, mazec, run_spec};

const STONES: &str = "2\n1 4 3\nY.#G\n1 6 2\nY.#.#G\n";

fn objects(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn json_has_the_promised_fields() {
    let cases = objects(&mazec(&["run", "vanishing-stones", "--json"], STONES).ok());
    assert_eq!(
        (&cases[1]["case"], &cases[1]["status"], &cases[1]["output"]),
        (&json!(2), &json!("answered"), &json!(["5"]))
    );
    assert_eq!(
        (&cases[0]["stats"]["engine"], &cases[0]["stats"]["backend"], &cases[0]["stats"]["pruned"]),
        (&json!("bfs"), &json!("batch"), &json!({}))
    );
    let error = &objects(&run_spec("output \"墙\" + wal", "", &["--json"]).out)[0];
    assert_eq!(
        [&error["severity"], &error["code"], &error["file"], &error["line"], &error["column"]],
        [&json!("error"), &json!("unknown-name"), &json!("spec.maze"), &json!(1), &json!(14)]
    );
}

#[test]
fn a_limit_gives_unknown_after_the_answers_before_it() {
    let input = "2\n1 2 3\nYG\n1 9 3\nY.......G\n";
    for backend in ["auto", "batch", "reference"] {
        let ran = mazec(&["run", "vanishing-stones", "--max-states", "3", "--backend", backend], input);
        assert!(
            ran.code == 3
                && ran.out == "1\n"
                && ran.err.contains("case 2 is unknown")
                && ran.err.contains("closest approach"),
            "{ran:?}"
        );
    }
    assert_eq!(
        objects(&mazec(&["run", "vanishing-stones", "--max-states", "3", "--json"], input).out)[1]["status"],
        "limit"
    );
}

#[test]
fn bad_usage_exits_with_2() {
    for arguments in [
        &["run"][..],
        &["run", "first-maze", "--set", "j=1"],
        &["run", "first-maze", "--set", "k=up"],
        &["run", "first-maze", "--time-limit", "soon"],
        &["show", "first-maze", "-o", "x.png"],
        &["play", "first-maze"],
    ] {
        assert_eq!(mazec(arguments, "").code, 2, "{arguments:?}");
    }
}

#[test]
fn stats_show_what_a_rule_is_worth() {
    let stats = |flags: &[&str]| {
        objects(
            &mazec(
                &[&["run", "tempter-of-the-bone", "--json"], flags].concat(),
                "4 4 14\nS...\n....\n.X..\n...D\n0 0 0\n",
            )
            .ok(),
        )[0]["stats"]
            .clone()
    };
    let (with, without) = (stats(&[]), stats(&["--no-prune", "room"]));
    assert!(
        with["pruned"]["room"].as_u64() > Some(0)
            && without["pruned"]["room"].is_null()
            && without["states"].as_u64() > with["states"].as_u64(),
        "{with} {without}"
    );
}

#[test]
fn output_is_the_same_at_every_thread_count() {
    let input = mazec(&["gen", "vanishing-stones", "--seed", "1", "--cases", "1500", "--size", "20"], "").ok();
    let run = |threads| mazec(&["run", "vanishing-stones", "--json", "--threads", threads], &input).ok();
    assert_eq!(run("1"), run("4"));
}

#[test]
fn each_answer_appears_as_soon_as_its_case_is_typed() {
    let desk = Desk::new();
    let mut child = desk.command(&["run", "vanishing-stones"]).spawn().unwrap();
    let (mut stdin, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (typed, answer) in [("2\n1 4 3\nY.#G\n", "7"), ("1 6 2\nY.#.#G\n", "5")] {
        stdin.write_all(typed.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::new();
    let mut child = desk.command(&["run", "vanishing-stones"]).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(STONES.as_bytes()).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), String::from_utf8_lossy(&ended.stderr).lines().count()), (Some(1), 0));
}

#[test]
fn messages_keep_to_ascii_under_an_ascii_locale() {
    let desk = Desk::new().with("spec.maze", "output wal");
    let ran = finish(desk.command(&["check", "spec.maze"]).env("LC_ALL", "C"), b"");
    assert!(ran.code == 1 && ran.err.is_ascii() && ran.err.contains("wal"), "{ran:?}");
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let help = mazec(&["--help"], "").ok();
    let commands = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .map_while(|line| line.split_whitespace().next())
        .filter(|command| *command != "help");
    assert_eq!(
        commands
            .inspect(|command| assert!(
                mazec(&[command, "--help"], "").ok().contains(&format!("  mazec {command}")),
                "{command}"
            ))
            .count(),
        15
    );
    assert!(mazec(&["completions", "bash"], "").ok().contains("--time-limit"));
}

//! Runs what the README and the docs show.
//!
//! A `maze` block is a whole spec, and must pass its examples. A block whose fence names a file (`text input.txt`) is
//! saved under that name. In a `console` block each `$ mazec …` line must print the lines after it.

use std::path::Path;

use crate::harness::{Desk, MAZEC, files, read, root};

fn check_page(path: &Path) -> usize {
    let (mut desk, mut checked) = (Desk::new(), 0);
    let solver = Path::new(MAZEC).with_file_name("examples").join("faulty_solver");
    for (fence, body) in read(path).split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        let (language, name) = fence.split_once(' ').unwrap_or((fence, "block.maze"));
        desk = desk.with(name, body);
        if language == "maze" {
            desk.run(&["test", name], "").ok();
            checked += 1;
        }
        for (command, expected) in body
            .split("$ mazec ")
            .skip(1)
            .filter(|_| language == "console")
            .map(|entry| entry.split_once('\n').unwrap())
        {
            let words: Vec<&str> = command
                .split(' ')
                .map(|word| if word == "./faulty_solver" { solver.to_str().unwrap() } else { word })
                .collect();
            let ran = desk.run(&words, "");
            assert_eq!((ran.err + &ran.out).trim_end(), expected.trim_end(), "{path:?}: mazec {command}");
            checked += 1;
        }
    }
    checked
}

#[test]
fn every_spec_and_command_in_the_docs_runs_as_shown() {
    let checked: usize = files("docs", "md").iter().chain([&root("README.md")]).map(|page| check_page(page)).sum();
    assert!(checked >= 15, "only {checked} blocks were found");
}

#[test]
fn the_readme_picture_is_current() {
    let desk = Desk::new();
    desk.run(&["show", "first-maze", "-o", "route.svg"], "").ok();
    assert_eq!(read(desk.path("route.svg")), read(root("docs/first-maze.svg")));
}

#[test]
fn the_library_examples_run() {
    for (example, printed) in [
        ("custom_engine", "7 by cheapest-first"),
        ("own_graph", "idastar: Some(14)"),
        ("typed_answers", "(\"large\", Int(4))], for [10, 6]"),
        ("with_petgraph", "goat"),
        ("custom_parity", "(\"own-parity\", 1)"),
    ] {
        let output =
            std::process::Command::new(Path::new(MAZEC).with_file_name("examples").join(example)).output().unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains(printed),
            "{example}: {output:?}"
        );
    }
}
